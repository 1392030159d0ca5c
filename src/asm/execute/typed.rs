//! Rewrites MASM instructions for the encoder, using symbol types to decide operand sizes and
//! modes.

use std::ops::RangeInclusive;

use super::{Assembler, Halt};
use crate::asm::amount::Amount;
use crate::asm::doubt::Doubt;
use crate::asm::evaluate::placeholder;
use crate::asm::line::Line;
use crate::diagnostic::{Flaw, Text};
use crate::syntax::spelling::masm::{self, MasmOperand, SEGMENTS};
use crate::syntax::{Parser, Statement, token};

/// The instructions whose immediate operand has the width of their other operand.
const SIZED_BY_NUMBER: [&str; 10] =
    ["mov", "add", "adc", "sub", "sbb", "and", "or", "xor", "cmp", "test"];

/// The largest useful shift count: 16 bits and the carry.
const MOST_SHIFTS: usize = 17;

/// The words that a sign-extended byte can stand for, besides those below 80h.
const NEGATIVE_BYTES: RangeInclusive<i64> = 0xFF80..=0xFFFF;

/// An operand that has been evaluated.
struct Typed<'a> {
    text: Text<'a>,
    parts: MasmOperand,
    value: Option<Amount>,
    /// Whether the operand is a memory reference only because it is in brackets.
    is_indirect: bool,
}

impl Typed<'_> {
    fn is_memory(&self) -> bool {
        let MasmOperand { registers, segment, is_offset, .. } = &self.parts;
        let is_variable = self.value.is_some_and(|it| it.ty.size > 0 && it.addresses != 0);
        !registers.is_empty()
            || !is_offset && (segment.is_some() || self.is_indirect || is_variable)
    }

    /// Whether the operand is an immediate that must be 16 bits wide.
    fn is_word(&self) -> bool {
        let is_large = self.value.is_some_and(|value| !(-0x100..=0xFF).contains(&value.number));
        is_large || self.parts.is_offset || self.parts.size == Some(2)
    }

    /// The operand's size in bytes, or 0 if it is unknown.
    fn size(&self) -> u16 {
        self.parts.size.or(self.value.map(|value| value.ty.size)).unwrap_or(0)
    }
}

impl Assembler {
    pub(super) fn masm_instruction(
        &mut self,
        statement: &Statement<'_>,
        line: &Line,
    ) -> Result<(), Halt> {
        let Statement { body, word, operands, .. } = *statement;
        if let Some(parts) = masm::several_operands(&word, operands) {
            let each =
                |operands| self.masm_instruction(&Statement { operands, ..*statement }, line);
            return parts.into_iter().try_for_each(each);
        }
        if let Some(code) = self.for_8086(statement)? {
            return self.run_for(line, code.iter().map(String::as_str));
        }
        let typed = self.typed_instruction(statement, line);
        let (text, values) = typed.inspect_err(|_| self.keep_room(body))?;
        self.encode((*text).into(), &values, statement, line)
    }

    /// The instructions that TASM writes for a shift or a push that the 8086 lacks.
    fn for_8086(&self, statement: &Statement<'_>) -> Result<Option<Vec<String>>, Flaw> {
        let Statement { word, operands, .. } = *statement;
        if !self.dialect.is_borland || self.pass.names_later_cpu {
            return Ok(None);
        }
        Ok(match token::split(operands, self.dialect.syntax)[..] {
            [target, count] if masm::is_shift(&word) && masm::register(&count).is_none() => {
                let count = self.count(count)?;
                (2..=MOST_SHIFTS)
                    .contains(&count)
                    .then(|| vec![format!("{word} {target},1"); count])
            }
            [pushed] if word.eq_ignore_ascii_case("push") && masm::register(&pushed).is_none() => {
                (!self.typed(pushed)?.is_memory()).then(|| masm::push_of_number(&pushed).into())
            }
            _ => None,
        })
    }

    /// An instruction in NASM's notation, and the values that its placeholders stand for.
    fn typed_instruction(
        &mut self,
        statement: &Statement<'_>,
        line: &Line,
    ) -> Result<(String, Vec<Option<Amount>>), Flaw> {
        let (mut text, mut statement) = (String::new(), *statement);
        while masm::is_prefix(&statement.word) || masm::register(&statement.word).is_some() {
            text += &format!("{} ", statement.word);
            let rest = statement.operands;
            let rest = rest.slice(usize::from(rest.starts_with(':'))..).trim();
            statement = Parser::of(self.dialect).unlabelled(rest);
        }
        let mnemonic = statement.word.to_ascii_lowercase();
        let operands = token::split(statement.operands, self.dialect.syntax);
        let mut values = Vec::new();
        let is_string = ["b", "w"]
            .iter()
            .any(|size| mnemonic.strip_suffix(size).is_some_and(masm::is_string_instruction));
        if is_string || masm::is_string_instruction(&mnemonic) || mnemonic.starts_with("xlat") {
            return Ok((text + &self.implicit(&mnemonic, &operands, &statement)?, values));
        }
        if mnemonic == "int" && self.number(statement.operands)? == Some(3) {
            return Ok((text + "int3", values));
        }
        text += if mnemonic == "ret" && self.is_in_far_procedure() { "retf" } else { &mnemonic };
        for (index, &operand) in operands.iter().enumerate() {
            text += if index == 0 { " " } else { "," };
            text += &match masm::register(&operand) {
                Some(register) => register.to_owned(),
                None => {
                    let mut operand = self.typed(operand)?;
                    self.read_brackets(&mut operand, &mnemonic, index, line);
                    self.spelled(&mnemonic, &operand, &text, &mut values, line)
                }
            };
        }
        Ok((text, values))
    }

    fn typed<'a>(&self, text: Text<'a>) -> Result<Typed<'a>, Flaw> {
        let parts = self.evaluator().operand(text)?;
        if parts.has_attribute && !parts.registers.is_empty() && parts.size.is_none() {
            return Err(text.flaw("an operator such as `TYPE` cannot stand before a register"));
        }
        let is_indirect = parts.is_bracketed && self.dialect.is_ideal;
        Ok(Typed { text, value: self.evaluator().typed(&parts, text)?, parts, is_indirect })
    }

    /// Decides whether a bracketed number or code label is a memory operand. MASM ignores the
    /// brackets.
    fn read_brackets(
        &mut self,
        operand: &mut Typed<'_>,
        mnemonic: &str,
        index: usize,
        line: &Line,
    ) {
        let Some(value) = operand.value else { return };
        let is_jump =
            mnemonic.starts_with('j') || mnemonic.starts_with("loop") || mnemonic == "call";
        let is_label = value.addresses != 0 && value.ty.size == 0 && !operand.parts.is_offset;
        let MasmOperand { segment, registers, size, is_bracketed, is_offset, .. } = &operand.parts;
        let is_source =
            index > 0 && !matches!(mnemonic, "lea" | "lds" | "les") || mnemonic == "push";
        if is_source && is_label && registers.is_empty() {
            // A constant defined with `OFFSET` has no segment, and so is not an ambiguous label.
            let is_bare = value.ty.frame.is_some() && !self.dialect.is_ideal;
            self.doubt_if(is_bare, Doubt::LabelAsOperand);
            self.doubt_if(segment.is_some(), Doubt::SegmentedLabel);
        }
        if !is_bracketed || *is_offset || operand.is_memory() || is_jump && size.is_none() {
            return;
        }
        // Where an immediate is not allowed, the brackets can only mean a memory operand.
        operand.is_indirect = !is_source;
        self.doubt_if(is_source && !self.is_stated, Doubt::BracketedNumber);
        if is_source && self.is_stated {
            let (cause, help) = Doubt::BracketedNumber.wording();
            self.warn(operand.text.flaw(cause).with_help(help.to_owned()), line);
        }
    }

    /// One operand in NASM's notation, which is to follow the text `before`.
    fn spelled(
        &mut self,
        mnemonic: &str,
        operand: &Typed<'_>,
        before: &str,
        values: &mut Vec<Option<Amount>>,
        line: &Line,
    ) -> String {
        let mut name = |value| {
            values.push(value);
            placeholder(values.len() - 1)
        };
        let ty = operand.value.map(|value| value.ty).unwrap_or_default();
        let (value, reach) = (name(operand.value), operand.parts.reach);
        let is_transfer = matches!(mnemonic, "jmp" | "call");
        let is_unsized = before.ends_with("],") && before.contains(&format!("{mnemonic}  ["));
        // JWasm does not take 0FFFFh for -1 when it shortens a displacement or a pushed number.
        let is_unsigned = !self.dialect.is_borland
            && operand.value.is_some_and(|value| NEGATIVE_BYTES.contains(&value.number));
        if !operand.is_memory() {
            let is_far = is_transfer && reach.map_or(ty.is_far, |reach| reach == "far");
            let frame = ty.frame.filter(|_| is_far || ty.is_paragraph);
            let is_in_segment = ty.frame == self.layout.section().frame;
            let may_be_shortened = reach.is_none() || self.dialect.is_borland;
            self.doubt_if(is_far && may_be_shortened && is_in_segment, Doubt::FarInSegment);
            let is_elsewhere = ty.frame.is_some() && !is_in_segment
                || mnemonic == "jmp" && self.symbols.is_in_other_section(&operand.text);
            self.doubt_if(is_transfer && !is_far && is_elsewhere, Doubt::OtherSegment);
            self.note_frame(frame, operand.text, line);
            return match reach {
                _ if is_far => format!("{}:{value}", name(frame.map(|frame| frame.value()))),
                // TASM shortens a jump that reaches, even after `NEAR PTR`.
                Some("near") if mnemonic == "jmp" && self.dialect.is_borland => value,
                _ if mnemonic == "push" && is_unsigned => format!("strict word {value}"),
                Some(reach) if is_transfer => format!("{reach} {value}"),
                // In `mov [bx], offset x`, the immediate determines the operand size.
                _ if is_unsized && operand.parts.size == Some(1) => format!("byte {value}"),
                _ if is_unsized && SIZED_BY_NUMBER.contains(&mnemonic) => {
                    let is_open = !operand.is_word() && !ty.is_paragraph && operand.value.is_some();
                    self.doubt_if(is_open && !self.dialect.is_borland, Doubt::Size);
                    if is_open {
                        let flaw = operand
                            .text
                            .flaw("nothing gives this a size, so it is taken as a word");
                        self.warn(flaw.with_help("`BYTE PTR` makes it a byte".to_owned()), line);
                    }
                    format!("word {value}")
                }
                _ if operand.parts.size == Some(2) && !self.dialect.is_borland => {
                    format!("strict word {value}")
                }
                _ => value,
            };
        }
        let size = match operand.size() {
            _ if matches!(mnemonic, "lea" | "lds" | "les") => "",
            4 if is_transfer => "far",
            _ if reach == Some("far") => "far",
            size => masm::size_name(size).unwrap_or_default(),
        };
        let segment = if mnemonic == "lea" { None } else { self.segment_override(operand) };
        let segment = segment.map(|segment| format!("{segment}:")).unwrap_or_default();
        let registers: String =
            operand.parts.registers.iter().flat_map(|name| [name, "+"]).collect();
        let width = if is_unsigned && !registers.is_empty() { "word " } else { "" };
        format!("{size} [{width}{segment}{registers}{value}]")
    }

    /// The segment override prefix that an operand needs, or `None` if the default segment serves.
    fn segment_override(&self, operand: &Typed<'_>) -> Option<&'static str> {
        let usual = if operand.parts.registers.contains(&"bp") { "ss" } else { "ds" };
        let assumed = || {
            let frame = operand.value?.ty.frame?;
            let reaches = |register: &&str| self.pass.assumed.get(register) == Some(&frame);
            let register = [usual].into_iter().chain(SEGMENTS).find(reaches);
            let is_in_code = Some(frame) == self.layout.section().frame;
            self.doubt_if(register.is_none() && is_in_code, Doubt::Unassumed);
            register
        };
        operand.parts.segment.or_else(assumed).filter(|&segment| segment != usual)
    }

    /// A string instruction or XLAT, whose operands only give a size and the source's segment.
    fn implicit(
        &self,
        mnemonic: &str,
        operands: &[Text<'_>],
        statement: &Statement<'_>,
    ) -> Result<String, Flaw> {
        let operands = operands.iter().filter(|text| masm::register(text).is_none());
        let operands = operands.map(|&text| self.typed(text)).collect::<Result<Vec<_>, _>>()?;
        let source = match mnemonic.get(..4) {
            Some("movs") => operands.get(1),
            Some("cmps" | "lods" | "outs" | "xlat") => operands.first(),
            _ => None,
        };
        let segment = source.and_then(|source| self.segment_override(source)).unwrap_or_default();
        let suffix = match operands.iter().map(Typed::size).max() {
            _ if !masm::is_string_instruction(mnemonic) => "",
            Some(1) => "b",
            Some(2) => "w",
            _ => return Err(statement.body.flaw("this needs an operand that is a byte or a word")),
        };
        Ok(format!("{segment} {mnemonic}{suffix}"))
    }
}
