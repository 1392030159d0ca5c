//! Repeat blocks, and the other directives that control which lines are assembled.

use std::rc::Rc;

use super::{Assembler, Halt, Leave, Nesting, unmatched};
use crate::asm::doubt::Doubt;
use crate::asm::limits::Budget;
use crate::asm::line::Line;
use crate::asm::macros::{self, Call, Macro};
use crate::asm::scope::Binding;
use crate::diagnostic::{Flaw, Text};
use crate::expr::Syntax;
use crate::image::Address;
use crate::syntax::directive::{Control, Directive};
use crate::syntax::{Statement, token};

/// The expansion budget charged for each iteration of a repeat block, even an empty one.
const ROUND_COST: usize = 8;

impl Assembler {
    pub(super) fn control(
        &mut self,
        control: Control,
        statement: &Statement<'_>,
        line: &Line,
        rest: &mut &[Line],
    ) -> Result<(), Halt> {
        let Statement { word, operands, .. } = *statement;
        let opens_block = Directive::Control(control).opens_block();
        let body = if opens_block { self.take_block(word, rest)? } else { &[] };
        match control {
            Control::Include => self.include(operands, line)?,
            Control::Macro => self.define_macro(statement, body)?,
            Control::Repeat => self.repeat(statement, line, body)?,
            Control::Each | Control::EachCharacter => self.each(control, operands, line, body)?,
            Control::For => self.count_through(operands, line, body)?,
            Control::EndBlock => return Err(unmatched(word).into()),
            Control::ExitRepeat | Control::ExitMacro => return Err(self.exit(control, word)),
            Control::Rotate => {
                let by = self.number(operands)?.unwrap_or(0);
                let call = self.call().ok_or_else(|| word.flaw("this is not in a macro"))?;
                let by = by.checked_rem_euclid(call.arguments.len() as i64).unwrap_or(0);
                call.arguments.rotate_left(by as usize);
            }
            Control::EndFile | Control::EndSource | Control::EndPart => {
                if !operands.is_empty() {
                    self.pass.entry = self.number(operands)?.map(|entry| Address(entry as u32));
                }
                match control {
                    Control::EndFile => return Err(Halt::Leave(Leave::File)),
                    Control::EndSource => return Err(Halt::Leave(Leave::Source)),
                    _ => {}
                }
                if rest.iter().any(|line| !line.text().is_empty()) {
                    self.warn(
                        word.flaw("the source goes on after this, and the rest is assembled too"),
                        line,
                    );
                }
            }
            Control::Error => self.error(statement.body.flaw(self.message(operands)), line),
            Control::Warning => self.warn(statement.body.flaw(self.message(operands)), line),
            Control::ErrorIf | Control::WarningIf | Control::Assert => {
                let test =
                    token::split(operands, self.dialect.syntax).first().map_or(operands, |&t| t);
                if self
                    .number(test)?
                    .is_some_and(|number| (number == 0) == (control == Control::Assert))
                {
                    let words = operands.slice(test.len()..).trim();
                    let flaw = test.flaw(self.message(words.slice(words.len().min(1)..)));
                    if control != Control::WarningIf && !words.contains("warning,") {
                        self.error(flaw, line)
                    } else {
                        self.warn(flaw, line)
                    }
                }
            }
        }
        Ok(())
    }

    /// Takes the lines up to the end of the block that `word` opens.
    fn take_block<'a>(
        &mut self,
        word: Text<'_>,
        rest: &mut &'a [Line],
    ) -> Result<&'a [Line], Flaw> {
        let mut depth = 1;
        let end = rest.iter().position(|line| {
            match self.peek(line) {
                Some(Directive::Control(Control::EndBlock)) => depth -= 1,
                directive => depth += usize::from(directive.is_some_and(Directive::opens_block)),
            }
            depth == 0
        });
        let lines = std::mem::take(rest);
        let end = end.ok_or_else(|| word.flaw(format!("this `{word}` is never closed")))?;
        *rest = &lines[end + 1..];
        lines[..=end].iter().for_each(|line| self.list(line));
        Ok(&lines[..end])
    }

    fn exit(&self, control: Control, word: Text<'_>) -> Halt {
        let leaves_repeat = control == Control::ExitRepeat || self.dialect.repeats_as_macro;
        let frames = self.pass.frames.iter().rev();
        let leave =
            frames.take_while(|frame| !matches!(frame, Nesting::File(_))).find_map(|frame| {
                match frame {
                    Nesting::Repeat => leaves_repeat.then_some(Leave::Repeat),
                    _ => (control == Control::ExitMacro).then_some(Leave::Macro),
                }
            });
        leave
            .map_or_else(|| word.flaw(format!("`{word}` has nothing to leave")).into(), Halt::Leave)
    }

    /// The message of an error directive: its strings and, in 64tass, the values between them.
    fn message(&self, operands: Text<'_>) -> String {
        let syntax = self.dialect.syntax;
        let said = |part: Text<'_>| match syntax.string_token(part) {
            Some(string) if string == part => Some(part[1..part.len() - 1].to_owned()),
            _ if self.dialect.messages_have_values => Some(self.number(part).ok()??.to_string()),
            _ => None,
        };
        let message: Option<String> =
            token::split(operands, syntax).into_iter().map(said).collect();
        let message = message.unwrap_or_else(|| operands.to_string());
        if message.is_empty() { "the source's own check fails".to_owned() } else { message }
    }

    /// Runs a repeat block. The operands are a count and, in pasmo, a counter, its start and its
    /// step.
    fn repeat(
        &mut self,
        statement: &Statement<'_>,
        line: &Line,
        body: &[Line],
    ) -> Result<(), Halt> {
        let (count, [counter, first, step]) = self.operands(statement)?;
        let count = self.count(count)?;
        let [first, step] =
            [first, step].map(|text| text.map_or(Ok(None), |text| self.number(text)));
        let (mut value, step) = (first?.unwrap_or(0), step?.unwrap_or(1));
        let is_exit = |line: &Line| {
            matches!(
                self.peek(line),
                Some(Directive::Control(Control::ExitRepeat | Control::ExitMacro))
            )
        };
        if !body.iter().any(is_exit) {
            let size: usize = body.iter().map(|line| line.text().len() + 1).sum();
            Budget::default().spend(count.saturating_mul(size + ROUND_COST))?;
        }
        for _ in 0..count {
            if let Some(counter) = counter {
                let counter = self.check_name(counter)?;
                self.symbols.bind(counter, Some(value.into()), Binding::Variable, &line.source)?;
                value = value.wrapping_add(step);
            }
            if self.round(body)?.is_some() {
                break;
            }
        }
        Ok(())
    }

    /// Runs 64tass's counted loop, `.for i = 0, i < 8, i += 1`.
    fn count_through(
        &mut self,
        operands: Text<'_>,
        line: &Line,
        body: &[Line],
    ) -> Result<(), Halt> {
        let [start, test, step] = token::split(operands, self.dialect.syntax)[..] else {
            return Err(operands.flaw("expected a start, a condition and a step").into());
        };
        let (name, first) = self.assignment(start)?;
        self.assign(name, first, Binding::Variable, line)?;
        // Rewrite a compound step such as `i += 1` as `i = i + (1)`.
        let spelled_out = step.split_once('=').and_then(|(left, right)| {
            let name = left.strip_suffix(['+', '-', '*', '/'])?;
            Some(format!("{name} = {left} ({right})"))
        });
        let next = spelled_out.as_deref().map_or(step, Text::from);
        while self.number(test)?.is_some_and(|holds| holds != 0) && self.round(body)?.is_none() {
            let stepped = self
                .assignment(next)
                .and_then(|(name, value)| self.assign(name, value, Binding::Variable, line));
            stepped.map_err(|flaw| Flaw { span: step.span(), ..flaw })?;
        }
        Ok(())
    }

    /// Runs a repeated block once, and says whether it was left early.
    fn round(&mut self, body: &[Line]) -> Result<Option<Leave>, Halt> {
        self.pass.budget.spend(ROUND_COST)?;
        let depth = self.symbols.depth();
        if self.dialect.repeats_as_macro {
            self.open_scope(None);
        }
        let left = self.run_in(Nesting::Repeat, body, Leave::Repeat);
        self.symbols.close_to(depth);
        left
    }

    /// Runs `IRP name, a, b` or `IRPC name, ab`: the block is expanded once for each item.
    fn each(
        &mut self,
        control: Control,
        operands: Text<'_>,
        line: &Line,
        body: &[Line],
    ) -> Result<(), Halt> {
        let comma = operands.find(',').unwrap_or(operands.len());
        let name = operands.slice(..comma).trim();
        let written = operands.slice(operands.len().min(comma + 1)..).trim();
        let mut list = token::unangled(written);
        let is_microsoft = self.dialect.has_types || self.dialect.syntax == Syntax::Intel;
        if control == Control::Each {
            self.check_arguments(written);
            // MASM 5 and TASM keep a space before a comma, which shows in a string.
            let fills_string = body.iter().any(|line| line.text().contains('&'));
            self.doubt_if(is_microsoft && fills_string && list.contains(" ,"), Doubt::Argument);
        } else if is_microsoft && list == written {
            // Characters with no `<` and `>` end at a space, and in M80 at a comma too.
            let is_end = |c: char| c.is_whitespace() || c == ',' && !self.dialect.has_types;
            list = list.slice(..list.find(is_end).unwrap_or(list.len()));
        }
        let arguments: Vec<String> = match control {
            // M80 runs the block once for an empty list.
            _ if list.is_empty() && self.dialect.syntax == Syntax::Intel => vec![String::new()],
            Control::EachCharacter => list.chars().map(String::from).collect(),
            _ => macros::arguments(list, self.dialect).iter().map(Text::to_string).collect(),
        };
        // The block can also use the parameters of an enclosing macro.
        let (mut parameters, outer) = self.call().map_or_else(Default::default, |call| {
            (call.definition.parameters.clone(), call.arguments.clone())
        });
        parameters.insert(0, self.check_name(name)?.to_string());
        let definition = Rc::new(Macro { parameters, body: body.to_vec(), ..Macro::default() });
        self.check_body(&definition);
        self.record_doubt(line);
        for argument in arguments {
            let arguments = [argument].into_iter().chain(outer.clone()).collect();
            let call =
                Call { definition: Rc::clone(&definition), arguments, serial: self.pass.serial };
            if self.run_call(call, None, line)?.is_some() {
                break;
            }
        }
        Ok(())
    }
}
