//! Defining macros and calling them.

use std::borrow::Cow;
use std::rc::Rc;

use super::{Assembler, Halt, Leave, Nesting};
use crate::asm::doubt::Doubt;
use crate::asm::line::Line;
use crate::asm::macros::{self, Call, Macro};
use crate::diagnostic::{Flaw, Text};
use crate::expr::Syntax;
use crate::syntax::directive::{Directive, Name};
use crate::syntax::{Notation, Parameters, Parser, Statement, token};

impl Assembler {
    pub(super) fn define_macro(
        &mut self,
        statement: &Statement<'_>,
        body: &[Line],
    ) -> Result<(), Flaw> {
        let (operands, syntax) = (statement.operands, self.dialect.syntax);
        let (name, header) = statement.label.map(|label| (label, operands)).unwrap_or_else(|| {
            let name = token::first(operands, syntax);
            let rest = operands.slice(name.len()..).trim();
            (name, rest.slice(usize::from(rest.starts_with(','))..))
        });
        let key = self.macro_key(self.check_name(name)?.as_str()).into_owned();
        let statements = body.iter().map(|line| Parser::of(self.dialect).parse(line.text()));
        let declarations =
            statements.take_while(|it| it.directive == Some(Directive::Name(Name::Local)));
        let locals = declarations.flat_map(|it| token::split(it.operands, syntax));
        let locals = locals.map(|name| name.to_string()).collect();
        let mut definition = Macro { body: body.to_vec(), locals, ..Macro::default() };
        if self.dialect.parameters == Parameters::Percent {
            self.read_arity(header, &mut definition)?;
        } else {
            for parameter in token::split(header, syntax) {
                let parameter = parameter.slice(
                    ..parameter.to_ascii_lowercase().find(":req").unwrap_or(parameter.len()),
                );
                let (name, default) = if parameter.contains('=') {
                    self.assignment(parameter)?
                } else {
                    (self.check_name(parameter)?, "".into())
                };
                definition.parameters.push(name.to_string());
                definition.defaults.push(token::unangled(default).to_string());
            }
        }
        self.check_body(&definition);
        let is_other = |old: &Rc<Macro>| {
            !old.body
                .iter()
                .map(|it| it.text().as_str())
                .eq(body.iter().map(|it| it.text().as_str()))
        };
        let is_redefined = self.pass.macros.get(&key).is_some_and(|all| all.iter().any(is_other));
        // x86 and Z80 assemblers use a macro's latest definition; 6502 and AVR ones may keep the
        // first.
        let may_keep_first =
            matches!(self.dialect.habits.notation, Notation::Mos | Notation::Atmel);
        self.doubt_if(
            may_keep_first && (is_redefined || self.is_mnemonic(&name)),
            Doubt::Redefinition,
        );
        // M80 keeps a macro for its second pass, in which it also replaces earlier instructions.
        let follows_use = self.pass.marks.shows(&name.to_ascii_lowercase());
        let hides_instruction = syntax == Syntax::Intel && self.is_mnemonic(&name) && follows_use;
        self.doubt_if(hides_instruction, Doubt::Redefinition);
        let namesakes = self.pass.macros.entry(key).or_default();
        namesakes.retain(|old| old.arity != definition.arity);
        namesakes.push(Rc::new(definition));
        Ok(())
    }

    /// Parses a NASM macro's argument count (`2`, `1-3`, `1-*` or `2+`) and its default arguments.
    fn read_arity(&self, header: Text<'_>, definition: &mut Macro) -> Result<(), Flaw> {
        let (counts, defaults) = header.first_word();
        let range = counts.trim_end_matches(".nolist");
        definition.is_greedy = range.ends_with('+');
        let range = range.trim_end_matches('+');
        let (least, most) = range.split_once('-').unwrap_or((range, range));
        let most = if most == "*" { Ok(usize::MAX) } else { most.parse() };
        let (Ok(least), Ok(most)) = (least.parse::<u8>().map(usize::from), most) else {
            return Err(counts.flaw("expected the number of arguments, such as `2` or `1-3`"));
        };
        definition.arity = Some(least..=most);
        definition.defaults = vec![String::new(); least];
        definition
            .defaults
            .extend(token::split(defaults, self.dialect.syntax).iter().map(Text::to_string));
        Ok(())
    }

    /// Normalises a macro's name into its key in the macro table.
    pub(super) fn macro_key<'a>(&self, name: &'a str) -> Cow<'a, str> {
        match self.dialect.folds_macro_names {
            true => name.to_ascii_lowercase().into(),
            false => self.dialect.key(name),
        }
    }

    pub(super) fn macros_named(&self, word: &str) -> Option<&[Rc<Macro>]> {
        let name = word.strip_prefix(self.dialect.call_marks).unwrap_or(word);
        self.pass.macros.get(&*self.macro_key(name)).map(Vec::as_slice)
    }

    /// The macro that a statement calls. If a macro is named after an instruction, the instruction
    /// is used inside the macro's body and wherever the argument count does not match.
    pub(super) fn macro_for(&self, statement: &Statement<'_>) -> Result<Option<Rc<Macro>>, Flaw> {
        let Statement { word, operands, body, .. } = *statement;
        let Some(namesakes) = self.macros_named(&word) else { return Ok(None) };
        let arguments = macros::arguments(operands, self.dialect);
        let count = arguments.len();
        let taking = |count| namesakes.iter().rfind(|definition| definition.takes(count));
        let mut found = taking(count);
        if self.dialect.syntax == Syntax::Nasm && arguments.last().is_some_and(|it| it.is_empty()) {
            self.doubt_if(found.is_some_and(|it| !it.takes(count - 1)), Doubt::TrailingComma);
            found = found.or_else(|| taking(count - 1));
        }
        if self.is_mnemonic(&word) {
            let is_running = |definition: &Rc<Macro>| {
                self.pass.frames.iter().any(|frame| matches!(frame, Nesting::Macro { call, .. } if Rc::ptr_eq(&call.definition, definition)))
            };
            return Ok(found.filter(|definition| !is_running(definition)).cloned());
        }
        let plural = if count == 1 { "" } else { "s" };
        let misfit =
            || body.flaw(format!("the macro `{word}` does not take {count} argument{plural}"));
        found.cloned().ok_or_else(misfit).map(Some)
    }

    pub(super) fn expand(
        &mut self,
        definition: Rc<Macro>,
        statement: &Statement<'_>,
        line: &Line,
    ) -> Result<(), Halt> {
        let mut call = Call::new(definition, statement.operands, self.pass.serial, self.dialect);
        self.check_arguments(statement.operands);
        // An argument written `%name` is passed as its numeric value, not as text.
        for argument in
            call.arguments.iter_mut().filter(|_| self.dialect.parameters == Parameters::Ampersand)
        {
            if let Some(text) = argument.strip_prefix('%') {
                let is_binary = text.len() > 1 && text.bytes().all(|it| matches!(it, b'0' | b'1'));
                self.doubt_if(is_binary || self.pass.radix != 10, Doubt::Argument);
                let value = self
                    .number(text.into())
                    .map_err(|flaw| Flaw { span: statement.operands.span(), ..flaw })?;
                *argument = value.unwrap_or(0).to_string();
            }
        }
        self.record_doubt(line);
        // In 64tass, the label on a macro call names the scope that holds the macro's labels.
        let is_name = |label: &Text<'_>| {
            self.dialect.has_named_scopes && token::is_name(label, self.dialect.syntax)
        };
        self.run_call(call, statement.label.filter(is_name).as_deref(), line).map(drop)
    }

    /// Runs a macro's body in a scope of its own, and says whether it was left early.
    pub(super) fn run_call(
        &mut self,
        call: Call,
        scope: Option<&str>,
        line: &Line,
    ) -> Result<Option<Leave>, Halt> {
        let (depth, definition) = (self.symbols.depth(), Rc::clone(&call.definition));
        self.open_scope(scope);
        let left = self.run_in(
            Nesting::Macro { call, caller: line.clone() },
            &definition.body,
            Leave::Macro,
        );
        self.symbols.close_to(depth);
        left
    }
}
