//! Assembles instructions, and tracks their lengths from pass to pass.

use std::cell::Cell;

use super::{Assembler, Halt, encodings};
use crate::asm::amount::Amount;
use crate::asm::defines::bracketed;
use crate::asm::doubt::Doubt;
use crate::asm::evaluate::InstructionScope;
use crate::asm::line::Line;
use crate::asm::{foreign, undocumented};
use crate::cpu::{Flow, MODELS, Model};
use crate::diagnostic::{Flaw, Text};
use crate::expr::{self, Kind, Syntax};
use crate::image::Content;
use crate::syntax::spelling::{Spelling, intel, masm};
use crate::syntax::{LongAddresses, Notation, Statement, token};

/// The number of passes in which an instruction may shrink as well as grow. Keeping lengths from
/// rough early values would waste bytes, but only growth is sure to converge.
const FREE_PASSES: usize = 24;

/// The length of an instruction with an address of two bytes.
const ABSOLUTE_LENGTH: usize = 3;

/// The length of each instruction, in the order that they are met.
#[derive(Debug, Default)]
pub struct Lengths {
    last: Vec<usize>,
    this: Vec<usize>,
    only_grow: bool,
}

impl Lengths {
    /// Starts the pass with this number.
    pub fn begin_pass(&mut self, number: usize) {
        self.last = std::mem::take(&mut self.this);
        self.only_grow = number > FREE_PASSES;
    }
}

impl Assembler {
    /// Whether `word` is a mnemonic or prefix, as the source spells them.
    pub(super) fn is_mnemonic(&self, word: &str) -> bool {
        self.pass.spelling.knows(word, self.pass.encoder)
            || self.dialect.has_undocumented && undocumented::knows(word)
    }

    pub(super) fn instruction(
        &mut self,
        statement: &Statement<'_>,
        line: &Line,
    ) -> Result<(), Halt> {
        let Statement { body, word, operands, .. } = *statement;
        self.layout.section_mut().has_code = true;
        // Intel and Zilog both have these mnemonics, for different instructions.
        let is_shared = || ["jp", "cp"].iter().any(|it| it.eq_ignore_ascii_case(&word));
        match self.pass.spelling.with(self.pass.encoder) {
            Spelling::Masm => return self.masm_instruction(statement, line),
            Spelling::Seattle => return self.seattle_instruction(statement, line),
            Spelling::Mos | Spelling::Kim if word.eq_ignore_ascii_case("jmp") => {
                let inside = bracketed(operands, self.dialect.syntax);
                self.doubt_if(
                    inside.is_some_and(|it| it.len() + 2 < operands.len()),
                    Doubt::BracketedJump,
                );
            }
            Spelling::Zilog if self.dialect.syntax == Syntax::Pasmo => {
                self.doubt_if(operands.operands().into_iter().any(outlasts_its_sign), Doubt::Sign);
            }
            Spelling::Intel if self.dialect.syntax == Syntax::Zmac && !self.pass.names_spelling => {
                self.doubt_if(is_shared(), Doubt::AmbiguousMnemonic);
            }
            Spelling::Native
                if self.pass.names_spelling && self.pass.spelling != Spelling::Intel =>
            {
                let is_8080 = intel::is_native_to(self.pass.encoder);
                self.doubt_if(is_8080 && is_shared(), Doubt::ZilogOn8080);
            }
            _ => {}
        }
        if self.dialect.has_undocumented
            && let Some((text, change)) =
                undocumented::documented_kin(&word, &operands, self.pass.encoder)
        {
            let start = self.pass.output.bytes.len();
            self.encode((*text).into(), &[], statement, line)?;
            self.pass.output.bytes[start..].iter_mut().take(1).for_each(|opcode| *opcode ^= change);
            return Ok(());
        }
        let renamed = self.pass.aliases.expand(operands, &mut self.pass.budget)?;
        let respelled = match renamed {
            Some(renamed) => Some(vec![format!("{word} {renamed}")]),
            None => self.pass.spelling.respell(word, operands, self.pass.encoder)?,
        };
        let Some(texts) = respelled else { return self.encode(body, &[], statement, line) };
        // Detect a bracketed name that respelling prefixed with `+`: it looks like a memory
        // operand, but is an immediate.
        let last = operands.operands().pop().unwrap_or(operands);
        let inside = bracketed(last, self.dialect.syntax).map(Text::trim);
        let is_name = inside.is_some_and(|inside| token::is_name(&inside, self.dialect.syntax));
        let is_signed = |text: &String| text.ends_with(&format!("+{last}"));
        let is_branch =
            ["jp", "jr", "call", "djnz"].iter().any(|it| it.eq_ignore_ascii_case(&word));
        if is_name
            && !is_branch
            && self.pass.spelling != Spelling::Intel
            && texts.iter().any(is_signed)
        {
            self.warn(last.flaw("no such instruction reads memory, so this is a number"), line);
        }
        texts.iter().try_for_each(|text| self.encode((**text).into(), &[], statement, line))
    }

    fn scope(&self) -> InstructionScope<'_> {
        // At the edge of the zero page, both lengths of an address may fit the labels that they
        // give. 64tass and dasm start with the long one, and so keep it.
        let starts_long = self.dialect.habits.notation == Notation::Mos
            && matches!(self.dialect.long_addresses, LongAddresses::None);
        InstructionScope {
            evaluator: self.evaluator(),
            here: self.layout.here().number,
            least_length: 0,
            unknown_length: if starts_long { ABSOLUTE_LENGTH } else { 0 },
            has_unknown: Cell::new(false),
            values: &[],
            narrow: Vec::new(),
            was_cut: Cell::new(false),
        }
    }

    /// Whether a 6502's mnemonic has any form with an operand.
    pub(super) fn takes_operand(&self, word: &str) -> bool {
        let fits = |operand| {
            self.pass.encoder.encode((*format!("{word} {operand}")).into(), &self.scope()).is_ok()
        };
        !fits("") || fits("0")
    }

    /// Encodes and emits `text`: the statement, or a rewriting of it with placeholders for
    /// `values`.
    pub(super) fn encode(
        &mut self,
        text: Text<'_>,
        values: &[Option<Amount>],
        statement: &Statement<'_>,
        line: &Line,
    ) -> Result<(), Halt> {
        let mut scope =
            InstructionScope { least_length: self.least_length(statement), values, ..self.scope() };
        let mut cut = None;
        let encoded = self.pass.encoder.encode(text, &scope).or_else(|flaw| {
            let is_immediate = self.dialect.immediate_mark.is_none_or(|mark| text.contains(mark));
            // Never truncate a jump's operand: an out-of-range jump must stay an error.
            let goes_on = |bytes: &Vec<u8>| {
                (self.model.decode)(bytes, 0).is_some_and(|it| it.flow == Flow::Next)
            };
            let mut widths =
                [16, 8].into_iter().filter(|_| is_immediate && flaw.span != text.span());
            let bytes = widths.find_map(|bits| {
                scope.narrow = vec![(flaw.span.clone(), bits)];
                scope.was_cut.set(false);
                let encoded = self.pass.encoder.encode(text, &scope).or_else(|second| {
                    if bits != 8 || second.span == text.span() {
                        return Err(second);
                    }
                    // An instruction such as `ld (ix-1),-1` has a second operand to truncate.
                    scope.narrow.push((second.span, bits));
                    self.pass.encoder.encode(text, &scope)
                });
                encoded.ok().filter(goes_on)
            });
            cut = scope.was_cut.get().then(|| flaw.clone());
            bytes.ok_or(flaw)
        });
        match encoded {
            Ok(mut bytes) => {
                if let Some(flaw) = cut {
                    self.warn_of_cut(relocated(flaw, text, statement), line);
                }
                let is_jump_over_jump = matches!(bytes[..], [0x70..=0x7F, 3, 0xE9, _, _]);
                self.doubt_if(is_jump_over_jump && self.pass.names_386, Doubt::LongBranch);
                // A forward jump that was long in an early pass can keep its own target out of
                // short range.
                let is_needless =
                    matches!(bytes[..], [0xE9, 0..=0x7F, 0] | [0x70..=0x7F, 3, 0xE9, 0..=0x7F, 0]);
                let is_chosen = self.dialect.has_types && !text.contains("near");
                self.doubt_if(is_needless && is_chosen, Doubt::JumpLength);
                self.lengths.this.push(bytes.len());
                if matches!(self.pass.spelling, Spelling::Masm | Spelling::Seattle) {
                    encodings::reencode(&mut bytes, self.dialect);
                }
                Ok(self.emit(&bytes, Content::Code, statement.body)?)
            }
            Err(flaw) => {
                self.keep_room(statement.body);
                Err(relocated(flaw, text, statement).into())
            }
        }
    }

    /// Warns that the oversized value which `flaw` points at has been truncated.
    pub(super) fn warn_of_cut(&mut self, flaw: Flaw, line: &Line) {
        let message = match self.dialect.cuts_numbers {
            true => "only the low bits of this value are used",
            false => "only the low byte of this address is used",
        };
        self.warn(Flaw::new(flaw.span, message), line);
    }

    fn last_length(&self) -> usize {
        self.lengths.last.get(self.lengths.this.len()).copied().unwrap_or(0)
    }

    /// Reserves a faulty instruction's length. Otherwise a branch that is just out of range would
    /// alternate between valid and invalid on each pass.
    pub(super) fn keep_room(&mut self, at: Text<'_>) {
        let length = self.last_length();
        self.lengths.this.push(length);
        // Ignore any error from advancing: the instruction's own error is the one to report.
        let _ = self.advance(length, at);
    }

    fn least_length(&self, statement: &Statement<'_>) -> usize {
        let Statement { word, operands, .. } = *statement;
        let syntax = self.dialect.syntax;
        let is_long = match self.dialect.long_addresses {
            // NASM does not shorten a jump to another section.
            LongAddresses::None if syntax == Syntax::Nasm && word.starts_with(['j', 'J']) => {
                token::tokens(operands, syntax)
                    .any(|(_, name)| self.symbols.is_in_other_section(&name))
            }
            LongAddresses::None => false,
            LongAddresses::Ahead => {
                let address = token::split(operands, syntax).first().copied();
                address.is_some_and(|address| self.is_absolute_address(address))
            }
            LongAddresses::Labels => token::tokens(operands, syntax).any(|(_, token)| {
                self.symbols.is_label(&token) || token.starts_with('$') && token.len() > "$FF".len()
            }),
        };
        match () {
            () if is_long => ABSOLUTE_LENGTH,
            () if self.lengths.only_grow => self.last_length(),
            () => 0,
        }
    }

    /// The error for a word that is a mnemonic of some CPU, if it is one.
    pub(super) fn instruction_of_any(word: Text<'_>) -> Option<Flaw> {
        let model = MODELS.iter().find(|model| model.encoder.is_some_and(|it| it.knows(&word)));
        let owner = model.map(|model| model.name).or_else(|| foreign::cpu_of(&word))?;
        Some(word.flaw(format!("`{word}` is an instruction of the {}", owner.to_uppercase())))
    }

    /// The error for a leading word that parsed as a label but is probably not one: a later x86's
    /// prefix, an indented mnemonic of the CPU's family, or an indented unsupported directive.
    pub(super) fn foreign_prefix(&self, word: Text<'_>) -> Option<Flaw> {
        if word.span().start > 0 && !self.is_mnemonic(&word) && self.pass.encoder.knows(&word) {
            return self.foreign_mnemonic(word);
        }
        // An unused, indented `.word` may not be a label: in sjasmplus, `.3 nop` repeats `nop`.
        let is_unused = self.symbols.exists(&word) && !self.symbols.is_used(&word);
        if word.span().start > 0 && word.starts_with('.') && is_unused && !self.is_stated {
            return Some(word.flaw(format!("`{word}` is not known, and nothing uses it")));
        }
        let is_prefix = || foreign::cpu_of(&word) == Some("386") || masm::register(&word).is_some();
        let is_foreign = self.dialect.habits.notation == Notation::X86 && is_prefix();
        is_foreign.then(|| word.flaw(format!("`{word}` is a prefix that cannot be assembled here")))
    }

    /// The error for a word that is a mnemonic, but of another CPU of the family.
    pub(super) fn foreign_mnemonic(&self, word: Text<'_>) -> Option<Flaw> {
        let has_it = |model: &&&Model| {
            model.encoder.is_some_and(|other| {
                other.syntax() == self.pass.encoder.syntax() && other.knows(&word)
            })
        };
        let Some(owner) = MODELS.iter().find(has_it).map(|model| model.name) else {
            if foreign::cpu_of(&word).is_some() {
                return Self::instruction_of_any(word);
            }
            let is_known = self.pass.encoder.is_relative(&word);
            return is_known.then(|| {
                word.flaw(format!("`{word}` is an instruction of the x87 or of a later x86"))
            });
        };
        let flaw = word.flaw(format!("`{word}` is an instruction of the {}", owner.to_uppercase()));
        Some(flaw.with_help(if owner == self.model.name {
            "the source has chosen an earlier CPU, or has Intel's mnemonics".to_owned()
        } else {
            format!("`--cpu {owner}` takes it")
        }))
    }
}

/// Whether an operand such as `(ix-1 and 3)` has an operator that binds less tightly than the sign.
/// pasmo negates the whole displacement all the same.
fn outlasts_its_sign(operand: Text<'_>) -> bool {
    let inside = operand.strip_prefix(['(', '[']).and_then(|it| it.strip_suffix([')', ']']));
    let Some((register, rest)) = inside.and_then(|it| it.trim().split_at_checked(2)) else {
        return false;
    };
    let is_loose = |kind| matches!(kind, Kind::Chain(..) | Kind::Conditional(_));
    ["ix", "iy"].iter().any(|it| it.eq_ignore_ascii_case(register))
        && rest.trim_start().starts_with('-')
        && expr::parse(rest.into(), Syntax::Pasmo).is_ok_and(|tree| is_loose(tree.kind))
}

/// Maps an error's span in the rewritten `text` back to the original statement.
fn relocated(flaw: Flaw, text: Text<'_>, statement: &Statement<'_>) -> Flaw {
    let Statement { body, operands, .. } = *statement;
    if text == body {
        return flaw;
    }
    let culprit = text.get(flaw.span.clone()).unwrap_or_default();
    let same = operands.find(culprit).filter(|_| !culprit.is_empty());
    let (new, old) = (text.first_word().1.operands(), operands.operands());
    let index = new.iter().rposition(|part| part.span().start <= flaw.span.start);
    let operand = index.filter(|_| new.len() == old.len()).map(|index| old[index]);
    let place = same.map(|at| operands.slice(at..at + culprit.len())).or(operand);
    Flaw { span: place.unwrap_or(body).span(), ..flaw }
}
