//! Constants, variables, defines and scopes.

use super::stack::Slots;
use super::{Assembler, Halt, Stretch};
use crate::asm::defines::{Definition, bracketed};
use crate::asm::doubt::Doubt;
use crate::asm::limits::{DEPTH_LIMIT, Limit};
use crate::asm::line::Line;
use crate::asm::output::Margin;
use crate::asm::scope::{Binding, HIDDEN};
use crate::diagnostic::{Flaw, Text};
use crate::expr::{self, Syntax};
use crate::syntax::directive::{Directive, Name, Segment};
use crate::syntax::spelling::masm::MasmOperand;
use crate::syntax::{LongAddresses, Statement, token};

/// How many underscore-separated parts of a name are examined. This bounds the work for a long
/// name.
const MOST_PARTS: usize = 16;
/// How many characters of a name M80 and CP/M's ASM keep.
const KEPT_CHARACTERS: usize = 16;

impl Assembler {
    pub(super) fn name(
        &mut self,
        directive: Name,
        statement: &Statement<'_>,
        line: &Line,
    ) -> Result<(), Halt> {
        let Statement { word, operands, label, .. } = *statement;
        match directive {
            Name::Text => self.define_text(statement)?,
            Name::Expression => {
                let text = format!("[{operands}]");
                self.define_text(&Statement { operands: (*text).into(), ..*statement })?;
            }
            Name::ConstantOrText if self.is_text(operands) => self.define_text(statement)?,
            Name::Constant | Name::ConstantOrText | Name::Variable => {
                let is_weak = self.pass.open.iter().any(|opened| opened.stretch == Stretch::Weak);
                let binding = match directive {
                    Name::Variable => Binding::Variable,
                    _ if is_weak => Binding::Weak,
                    _ => Binding::Constant,
                };
                let (name, value) = match label {
                    _ if self.dialect.name_follows_equate => self.assignment(operands)?,
                    Some(name) => (self.check_name(name)?, operands),
                    None => {
                        return Err(word.flaw(format!("`{word}` needs a name before it")).into());
                    }
                };
                let may_be_other =
                    self.pass.marks.shows("option") && self.symbols.is_in_other_case(&name);
                self.doubt_if(may_be_other, Doubt::NameCase);
                if binding == Binding::Variable {
                    self.check_namesake(&name);
                }
                // In Ideal mode every `EQU` is text.
                let is_text = directive == Name::ConstantOrText && self.dialect.is_ideal;
                self.assign(name, value, if is_text { Binding::Variable } else { binding }, line)?;
                if is_text {
                    self.define_text(statement)?;
                } else if self.dialect.has_types {
                    self.check_equate(directive, name, value);
                }
            }
            Name::DefineMore => {
                let is_added = self.pass.defines.extend(&self.pass.last_define, &operands);
                is_added.then_some(()).ok_or_else(|| word.flaw("there is no define to add to"))?;
            }
            Name::Alias => {
                let (name, register) = self.assignment(operands)?;
                let text = self.check_name(register)?.to_string();
                self.pass.aliases.insert(&name, Definition { parameters: None, text });
            }
            Name::Define | Name::DefineExpanded | Name::DefineValue => {
                self.define(directive, statement)?
            }
            Name::Undefine => {
                self.check_name(operands)?;
                self.pass.defines.remove(&operands);
                self.pass.aliases.remove(&operands);
            }
            Name::Purge => {
                for name in token::split(operands, self.dialect.syntax) {
                    self.pass.macros.remove(&*self.macro_key(name.as_str()));
                }
            }
            Name::Scope | Name::Procedure => {
                if !operands.is_empty() {
                    return Err(operands.flaw(format!("`{word}` takes no operand")).into());
                }
                let is_unused = label.is_some_and(|name| !self.symbols.is_used(&name));
                self.doubt_if(directive == Name::Procedure && is_unused, Doubt::UnusedProcedure);
                let is_named = |_: &Text<'_>| self.dialect.has_named_scopes;
                self.open_procedure(label.filter(is_named).as_deref(), Stretch::Scope, line)?;
            }
            Name::NamedScope | Name::NamedProcedure => {
                let name =
                    Some(operands.slice(..operands.find(':').unwrap_or(operands.len())).trim());
                let name = name
                    .filter(|name| !name.is_empty())
                    .map(|name| self.check_name(name))
                    .transpose()?;
                if let Some(name) = name.filter(|_| directive == Name::NamedProcedure) {
                    self.symbols.bind(
                        name,
                        Some(self.layout.here()),
                        Binding::Label,
                        &line.source,
                    )?;
                }
                self.open_procedure(name.as_deref(), Stretch::Scope, line)?;
                if self.dialect.syntax == Syntax::Sjasm {
                    self.symbols.hide_enclosing_scopes();
                }
            }
            Name::Routine => {
                self.pass.serial += 1;
                let serial = self.pass.serial;
                self.symbols
                    .begin_routine(label.map_or(format!("{HIDDEN}{serial}"), |it| it.to_string()));
            }
            Name::ZeroPage => {
                for part in token::split(operands, self.dialect.syntax) {
                    let name = self.check_name(token::first(part, self.dialect.syntax))?;
                    self.pass.zero_page.insert(name.to_string());
                    if part.contains('=') {
                        self.assign(name, self.assignment(part)?.1, Binding::Constant, line)?;
                    }
                }
            }
            Name::EndScope => {
                self.close(word, |stretch| *stretch == Stretch::Scope)?;
                self.symbols.close_to(self.symbols.depth().saturating_sub(1));
            }
            Name::Local if self.dialect.has_types && operands.contains(':') => {
                self.name_slots(Slots::Variables, statement, line)?;
            }
            Name::Local => {
                for name in token::split(operands, self.dialect.syntax) {
                    self.symbols.make_local(self.check_name(name)?)?;
                }
            }
            Name::Weak => self.open(Stretch::Weak, line),
            Name::EndWeak => drop(self.close(word, |stretch| *stretch == Stretch::Weak)?),
        }
        Ok(())
    }

    /// Notes an equate that versions of MASM read differently.
    ///
    /// MASM 6 takes an `EQU` for text if it has a name from further down, and MASM 5 and TASM if
    /// it is just another name. Only a use whose value depends on that is refused.
    fn check_equate(&mut self, directive: Name, name: Text<'_>, value: Text<'_>) {
        let syntax = self.dialect.syntax;
        let words = || token::tokens(value, syntax).map(|(_, word)| word);
        let is_microsoft = !self.dialect.is_borland;
        let has_offset = is_microsoft && words().any(|word| word.eq_ignore_ascii_case("offset"));
        if directive == Name::Variable {
            let is_data = |word: Text<'_>| {
                let value = self.symbols.exists(&word).then(|| self.symbols.value(word));
                matches!(value, Some(Ok(Some(value))) if value.ty.size > 0 && value.addresses != 0)
            };
            let is_address = matches!(self.symbols.value(name), Ok(Some(it)) if it.addresses != 0);
            self.doubt_if(has_offset && is_address && words().any(is_data), Doubt::AssignedOffset);
            return;
        }
        let looks_ahead = is_microsoft && words().any(|word| self.symbols.is_ahead(&word));
        if looks_ahead || has_offset || self.symbols.exists(&value) {
            let definition = Definition { parameters: None, text: value.to_string() };
            self.pass.equate_texts.insert(&name, definition);
        }
    }

    /// Records a doubt if the original assembler may resolve a name in the operands differently.
    pub(super) fn check_names(&mut self, statement: &Statement<'_>) {
        let syntax = self.dialect.syntax;
        let names = token::tokens(statement.operands, syntax).map(|(_, name)| name);
        match statement.directive {
            Some(Directive::Ignored | Directive::Segment(Segment::Group)) => {}
            _ if syntax == Syntax::Sjasm => {
                for name in names.filter(|name| name.contains('_') && token::is_name(name, syntax))
                {
                    let is_replaced = self.has_replaced_part(&name);
                    self.doubt_if(is_replaced, Doubt::PartOfName);
                }
            }
            _ if self.dialect.has_types && self.pass.marks.shows("group") => {
                for name in names {
                    let is_member = self.layout.is_inner_member(&name.to_ascii_lowercase());
                    self.doubt_if(is_member, Doubt::GroupMember);
                }
                for operand in token::split(statement.operands, syntax) {
                    self.doubt_if(self.is_offset_in_group(operand, statement), Doubt::GroupOffset);
                }
            }
            _ => {}
        }
    }

    /// Whether an operand is the offset of a label whose segment and group start at different
    /// paragraphs, and does not say which of them it counts from.
    fn is_offset_in_group(&self, operand: Text<'_>, statement: &Statement<'_>) -> bool {
        let names = || token::tokens(operand, self.dialect.syntax).map(|(_, name)| name);
        let is_offset = matches!(statement.directive, Some(Directive::Data(_)))
            || names().any(|name| name.eq_ignore_ascii_case("offset"));
        let is_displaced = |name: Text<'_>| {
            self.symbols.section_of(&name).is_some_and(|section| self.layout.is_displaced(section))
        };
        let is_number = || {
            let value = self.evaluator().evaluate(operand);
            value.is_ok_and(|value| value.is_none_or(|value| value.addresses == 0))
        };
        is_offset
            && !self.dialect.is_ideal
            && !operand.contains(':')
            && !self.pass.marks.shows(".model")
            && names().any(is_displaced)
            && !is_number()
    }

    /// Records a doubt if the original assembler would confuse two variable names: pasmo ignores
    /// `$` in a name, and M80 and ASM keep only the first 16 characters.
    fn check_namesake(&mut self, name: &str) {
        let key = self.dialect.key(name);
        let key = self.dialect.name_spacer.map_or(key.to_string(), |it| key.replace(it, ""));
        let kept = match self.dialect.syntax {
            Syntax::Pasmo => key.replace('$', ""),
            Syntax::Intel | Syntax::Cpm => key.chars().take(KEPT_CHARACTERS).collect(),
            _ => return,
        };
        let is_other = *self.pass.variables.entry(kept).or_insert_with(|| key.clone()) != key;
        self.doubt_if(is_other, Doubt::Namesake);
    }

    /// Whether a name becomes that of another symbol when sjasmplus replaces a part of it. The
    /// parts are divided by underscores.
    fn has_replaced_part(&mut self, name: &str) -> bool {
        let dialect = self.dialect;
        let gaps = || name.match_indices('_').map(|(at, _)| at);
        let starts = [0].into_iter().chain(gaps().map(|at| at + 1)).take(MOST_PARTS);
        let ends = || gaps().chain([name.len()]).take(MOST_PARTS);
        let mut parts = starts
            .flat_map(|start| ends().filter(move |&end| end > start).map(move |end| start..end));
        parts.any(|part| {
            let word = &name[part.clone()];
            let argument =
                self.call().and_then(|call| call.named(word, dialect)).map(str::to_owned);
            let text = argument.as_deref().or(self.pass.defines.text(word));
            text.is_some_and(|text| {
                self.symbols.exists(&[&name[..part.start], text, &name[part.end..]].concat())
            })
        })
    }

    /// Opens a procedure's symbol scope, which lasts until the directive that closes `stretch`.
    pub(super) fn open_procedure(
        &mut self,
        name: Option<&str>,
        stretch: Stretch,
        line: &Line,
    ) -> Result<(), Limit> {
        if self.symbols.depth() >= 2 * DEPTH_LIMIT {
            return Err(Limit::Depth);
        }
        self.pass.serial += 1;
        let nameless = format!("{HIDDEN}{}", self.pass.serial);
        self.symbols.open(name.unwrap_or(&nameless), self.dialect.procedure_privacy);
        self.open(stretch, line);
        Ok(())
    }

    /// Whether the operand of MASM's `EQU` is anything but a number or an address.
    fn is_text(&self, text: Text<'_>) -> bool {
        let is_value = |operand: MasmOperand| {
            let tree = expr::parse_in_radix(
                (*operand.expression).into(),
                self.dialect.syntax,
                self.pass.radix,
            );
            tree.is_ok()
                && operand.registers.is_empty()
                && operand.segment.is_none()
                && !operand.is_bracketed
        };
        let is_string =
            self.dialect.syntax.string_token(text) == Some(text) && text.len() > "'AB'".len();
        is_string || self.is_mnemonic(&text) || !self.evaluator().operand(text).is_ok_and(is_value)
    }

    /// Defines the statement's label as a text macro that expands to the operands.
    fn define_text(&mut self, statement: &Statement<'_>) -> Result<(), Flaw> {
        let Statement { word, operands, label, .. } = *statement;
        let name = label.ok_or_else(|| word.flaw(format!("`{word}` needs a name before it")))?;
        let text = token::unangled(operands).to_string();
        self.pass.defines.insert(&name, Definition { parameters: None, text });
        Ok(())
    }

    /// Opens a scope for a macro, if the dialect has them.
    pub(super) fn open_scope(&mut self, name: Option<&str>) {
        self.pass.serial += 1;
        let Some(privacy) = self.dialect.privacy else { return };
        self.symbols.open(name.unwrap_or(&format!("{HIDDEN}{}", self.pass.serial)), privacy);
    }

    /// Gives `name` the value of an expression.
    pub(super) fn assign(
        &mut self,
        name: Text<'_>,
        value: Text<'_>,
        binding: Binding,
        line: &Line,
    ) -> Result<(), Flaw> {
        let amount = self.evaluator().evaluate(value);
        if self.dialect.long_addresses == LongAddresses::Ahead && !value.starts_with(['<', '>']) {
            let mut names = token::tokens(value, self.dialect.syntax).map(|(_, name)| name);
            let awaited = names.find(|name| self.symbols.is_ahead(name));
            self.pass.unresolved.extend(awaited.map(|it| (name.to_string(), it.to_string())));
            if matches!(amount, Ok(Some(it)) if it.number <= 0xFF) && self.may_be_widened(value) {
                self.pass.widened.insert(name.to_string());
            }
        }
        match amount {
            Ok(Some(amount)) => self.pass.output.mark(Margin::Value(amount.number)),
            Ok(None) if self.pass.problems.last_resorts.is_empty() => {
                let flaw = value.flaw(format!("the value of `{name}` is defined in a circle"));
                self.pass.problems.last_resorts.push(self.located(flaw, line));
            }
            _ => {}
        }
        // Define the name even if its expression has an error, so that its uses cause no more
        // errors.
        self.symbols.bind(name, amount.clone().unwrap_or(None), binding, &line.source)?;
        amount.map(drop)
    }

    /// The two sides of `name = value`.
    pub(super) fn assignment<'a>(&self, text: Text<'a>) -> Result<(Text<'a>, Text<'a>), Flaw> {
        let sign = text.find('=').ok_or_else(|| text.flaw("expected `name = value`"))?;
        let name = text.slice(..text[..sign].trim_end_matches(':').len()).trim();
        Ok((self.check_name(name)?, text.slice(sign + 1..).trim()))
    }

    /// Returns `text` if it is a single valid name, and an error otherwise.
    pub(super) fn check_name<'a>(&self, text: Text<'a>) -> Result<Text<'a>, Flaw> {
        if token::is_name(&text, self.dialect.syntax) {
            Ok(text)
        } else {
            Err(text.flaw("expected a name"))
        }
    }

    fn define(&mut self, directive: Name, statement: &Statement<'_>) -> Result<(), Halt> {
        let (operands, syntax) = (statement.operands, self.dialect.syntax);
        let name = self.check_name(token::first(operands, syntax))?;
        let mut body = operands.slice(name.len()..);
        let mut parameters = None;
        if let Some(list) = bracketed(body, syntax) {
            if syntax == Syntax::EarlyMos && statement.word.starts_with('.') {
                return Err(list.flaw("only ca65 has a `.define` with parameters").into());
            }
            let names = token::split(list, syntax).into_iter();
            let names = names.map(|name| self.check_name(name).map(|name| name.to_string()));
            parameters = Some(names.collect::<Result<_, _>>()?);
            body = body.slice(list.len() + 2..);
        }
        let body = body.trim();
        let text = match directive {
            // avra's `.define NAME` is a constant of 1.
            Name::DefineValue if body.is_empty() && statement.word.starts_with('.') => {
                "1".to_owned()
            }
            Name::DefineValue => self.expanded(body, Self::number)?.unwrap_or(0).to_string(),
            Name::DefineExpanded => self.expanded(body, |_, text| Ok(text.to_string()))?,
            _ => body.to_string(),
        };
        self.pass.defines.insert(&name, Definition { parameters, text });
        self.pass.last_define = name.to_string();
        Ok(())
    }
}
