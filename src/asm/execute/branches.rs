//! Conditional assembly.

use super::{Assembler, Halt, unmatched};
use crate::asm::doubt::Doubt;
use crate::asm::line::Line;
use crate::asm::macros;
use crate::diagnostic::{Flaw, Text};
use crate::expr::Syntax;
use crate::syntax::directive::{Branch, Test};
use crate::syntax::spelling::masm;
use crate::syntax::{Defined, Parameters, Precision, Statement, token};

/// Lower-case prefixes of the symbols that assemblers predefine for conditionals to test.
const PREDEFINED: &str = "__? __nasm __output_format __bits__ __pass__ __date__ __time__ __file__ \
    __line__ __sjasmplus _sjasmplus __version__ __avrasm __atmega __attiny __at90 __part_ \
    __device__ __core_ __ca65 __dasm @version ??version @cpu @model @codesize @datasize @wordsize \
    ??date ??time ??filename @filename @filecur @curseg @interface";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum State {
    /// The current branch is being assembled.
    Taking,
    /// No branch has been taken yet.
    Seeking,
    /// A branch was already taken, or the whole conditional is skipped.
    Done,
}

#[derive(Debug)]
struct Condition {
    state: State,
    has_else: bool,
    line: Line,
    /// The output length when the conditional opened. Set only if the original assembler takes
    /// different branches in different passes.
    bytes_before: Option<usize>,
}

/// The conditionals that are open in one file or block.
#[derive(Debug, Default)]
pub struct Conditions(Vec<Condition>);

impl Conditions {
    /// Whether the current line is in a branch that is not taken.
    pub fn is_skipping(&self) -> bool {
        self.0.last().is_some_and(|condition| condition.state != State::Taking)
    }

    /// Whether the branch being skipped is one that the original assembler takes in some pass.
    pub fn is_skipping_a_pass(&self) -> bool {
        self.0.iter().any(|it| it.bytes_before.is_some() && it.state != State::Taking)
    }

    /// The opening lines of the conditionals that were never closed.
    pub fn unclosed(self) -> impl Iterator<Item = Line> {
        self.0.into_iter().map(|condition| condition.line)
    }
}

impl Assembler {
    pub(super) fn branch(
        &mut self,
        branch: Branch,
        statement: &Statement<'_>,
        line: &Line,
        conditions: &mut Conditions,
    ) -> Result<(), Halt> {
        let Statement { word, operands, .. } = *statement;
        if let Branch::If(_) = branch {
            let state = if conditions.is_skipping() { State::Done } else { State::Seeking };
            conditions.0.push(Condition {
                state,
                has_else: false,
                line: line.clone(),
                bytes_before: None,
            });
        }
        let condition = conditions.0.last_mut().ok_or_else(|| unmatched(word))?;
        if condition.has_else && branch != Branch::End {
            return Err(word.flaw("this conditional has had its last branch").into());
        }
        // Mark the conditional done first: if its test has an error, no branch runs and adds more
        // errors.
        let is_seeking = std::mem::replace(&mut condition.state, State::Done) == State::Seeking;
        match branch {
            Branch::If(test) | Branch::ElseIf(test) => {
                if is_seeking {
                    if self.depends_on_pass(test, operands) {
                        condition.bytes_before = Some(self.pass.output.bytes.len());
                    }
                    condition.state = self.decide(test, operands)?;
                }
                return Ok(());
            }
            Branch::Else if is_seeking => {
                condition.state = State::Taking;
                condition.has_else = true;
            }
            Branch::Else => condition.has_else = true,
            Branch::End => {
                let before = conditions.0.pop().and_then(|closed| closed.bytes_before);
                let has_bytes = before.is_some_and(|count| count != self.pass.output.bytes.len());
                self.doubt_if(has_bytes, Doubt::PassDependent);
            }
        }
        if operands.is_empty() {
            return Ok(());
        }
        Err(operands.flaw(format!("`{word}` takes no operand")).into())
    }

    /// Whether a test has another result in the original's later passes: `IF1`, `IF2`, and in M80,
    /// MASM, TASM and dasm a test for a name that is defined further down.
    fn depends_on_pass(&self, test: Test, operands: Text<'_>) -> bool {
        let keeps_names =
            self.dialect.has_types || matches!(self.dialect.syntax, Syntax::Intel | Syntax::Dasm);
        match test {
            Test::Always | Test::Never => true,
            Test::Defined | Test::Undefined => keeps_names && self.symbols.is_ahead(&operands),
            _ => false,
        }
    }

    /// Whether the original assembler predefines this name and the source has not defined it.
    fn is_predefined(&self, name: &str) -> bool {
        let lower = name.to_ascii_lowercase();
        PREDEFINED.split(' ').any(|start| lower.starts_with(start))
            && !self.symbols.exists(name)
            && !self.pass.defines.contains(name)
    }

    fn decide(&mut self, test: Test, operands: Text<'_>) -> Result<State, Halt> {
        let mut tokens = token::tokens(operands, self.dialect.syntax);
        self.doubt_if(tokens.any(|(_, name)| self.is_predefined(&name)), Doubt::Predefined);
        let holds = match test {
            Test::Defined => self.is_defined(operands)?,
            Test::Undefined => !self.is_defined(operands)?,
            Test::Always | Test::Never => test == Test::Always,
            Test::Blank | Test::NotBlank => {
                let inside = token::unangled(operands);
                // In M80 and TASM, an argument of only spaces is not blank.
                let keeps_spaces = self.dialect.syntax == Syntax::Intel || self.dialect.is_borland;
                let inside = if keeps_spaces { inside } else { inside.trim() };
                inside.is_empty() == (test == Test::Blank)
            }
            Test::Same | Test::Different | Test::SameIgnoringCase | Test::DifferentIgnoringCase => {
                // MASM expands no name between `<` and `>`.
                if self.dialect.has_types && operands.starts_with('<') && operands.ends_with('>') {
                    self.compare(test, operands)?
                } else {
                    self.expanded(operands, |this, operands| this.compare(test, operands))?
                }
            }
            _ => match self.expanded(operands, Self::condition)? {
                // CP/M's ASM tests only the lowest bit.
                Some(number) if self.dialect.syntax == Syntax::Cpm => passes(test, number & 1),
                Some(number) if self.dialect.precision == Precision::Word => {
                    passes(test, (number as i16).into())
                }
                Some(number) => {
                    let is_wide = number != 0 && number as u16 == 0;
                    self.doubt_if(self.dialect.has_types && is_wide, Doubt::WideCondition);
                    passes(test, number)
                }
                None => return Ok(State::Done),
            },
        };
        Ok(if holds { State::Taking } else { State::Seeking })
    }

    /// Evaluates a condition, including M80's `NUL`, which is true if nothing follows it.
    fn condition(&self, text: Text<'_>) -> Result<Option<i64>, Flaw> {
        let has_nul =
            self.dialect.parameters == Parameters::Ampersand && !self.symbols.exists("nul");
        let mut tokens = token::tokens(text, self.dialect.syntax).take_while(|_| has_nul);
        let Some((at, nul)) = tokens.find(|(_, token)| token.eq_ignore_ascii_case("nul")) else {
            return self.number(text);
        };
        let is_blank = text[at + nul.len()..].trim_matches([' ', '\t', '&']).is_empty();
        let decided = format!("{} ({})", &text[..at], self.dialect.truth * i64::from(is_blank));
        self.number((*decided).into()).map_err(|flaw| Flaw { span: text.span(), ..flaw })
    }

    fn is_defined(&self, name: Text<'_>) -> Result<bool, Flaw> {
        self.check_name(name)?;
        let defined = self.dialect.defined;
        self.doubt_if(
            defined == Defined::Constants && self.symbols.is_label(&name),
            Doubt::LabelDefined,
        );
        let is_text = self.pass.aliases.contains(&name)
            || self.dialect.syntax == Syntax::Ca65 && self.pass.defines.contains(&name)
            || self.dialect.has_types && masm::register(&name).is_some();
        self.doubt_if(is_text, Doubt::NameOfText);
        Ok(self.pass.defines.contains(&name)
            || defined != Defined::Defines && self.symbols.is_defined(&name))
    }

    fn compare(&self, test: Test, operands: Text<'_>) -> Result<bool, Flaw> {
        let syntax = self.dialect.syntax;
        let [a, b] = macros::arguments(operands, self.dialect)[..] else {
            return Err(operands.flaw("expected two operands to compare"));
        };
        let [a, b] = [a, b].map(|text| {
            if self.dialect.parameters == Parameters::Ampersand {
                return text.to_string();
            }
            // NASM compares token by token, and compares strings by content, ignoring the quote
            // style.
            let tokens = token::tokens(text, syntax).map(|(_, token)| token.trim().as_str());
            let tokens = tokens.filter(|token| !token.is_empty());
            tokens.map(|token| token.replace(['"', '`'], "'")).collect::<Vec<_>>().join(" ")
        });
        Ok(match test {
            Test::Same => a == b,
            Test::Different => a != b,
            _ => a.eq_ignore_ascii_case(&b) == (test == Test::SameIgnoringCase),
        })
    }

    /// Expands the defines in `text`, and passes the result to a callback.
    pub(super) fn expanded<T>(
        &mut self,
        text: Text<'_>,
        read: impl FnOnce(&Self, Text<'_>) -> Result<T, Flaw>,
    ) -> Result<T, Halt> {
        Ok(match self.pass.defines.expand(text, &mut self.pass.budget)? {
            Some(new) => {
                read(self, (*new).into()).map_err(|flaw| Flaw { span: text.span(), ..flaw })?
            }
            None => read(self, text)?,
        })
    }
}

/// Whether a number passes a conditional's comparison with zero.
fn passes(test: Test, number: i64) -> bool {
    match test {
        Test::Zero => number == 0,
        Test::Positive => number > 0,
        Test::NotPositive => number <= 0,
        Test::Negative => number < 0,
        Test::NotNegative => number >= 0,
        _ => number != 0,
    }
}
