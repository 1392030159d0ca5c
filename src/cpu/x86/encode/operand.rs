//! Operands as NASM writes them.

use iced_x86::Register;

use crate::cpu::{Scope, Value};
use crate::diagnostic::{Flaw, Text};
use crate::expr::{self, BinaryOp, Expr, Syntax, UnaryOp};

/// One operand with its keywords.
#[derive(Clone, Copy, Debug)]
pub struct NasmOperand<'a> {
    pub kind: Kind,
    /// The operand's size in bytes, if `byte`, `word` or `dword` states it.
    pub size: Option<usize>,
    /// Whether `strict` forbids a shorter form than `size`.
    pub is_strict: bool,
    pub reach: Option<JumpDistance>,
    pub text: Text<'a>,
}

/// What an operand is.
#[derive(Clone, Copy, Debug)]
pub enum Kind {
    Register(Register),
    Memory(NasmAddress),
    Immediate(Value),
    /// A far pointer, written `segment:offset`.
    Pointer(Value, Value),
}

/// The distance keyword of a jump, such as `short` or `far`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JumpDistance {
    Short,
    Near,
    Far,
}

/// A memory operand: `[segment: base + index + displacement]`.
#[derive(Clone, Copy, Debug)]
pub struct NasmAddress {
    pub segment_prefix: Option<u8>,
    /// A lone SI or DI counts as the base.
    pub base: Register,
    pub index: Register,
    pub displacement: u16,
    /// The bytes that the displacement takes.
    pub displacement_size: u32,
}

impl<'a> NasmOperand<'a> {
    /// An operand with no keywords.
    pub fn plain(kind: Kind, text: Text<'a>) -> Self {
        Self { kind, size: None, is_strict: false, reach: None, text }
    }

    /// Reads an operand and evaluates what is in it.
    pub fn parse(text: Text<'a>, scope: &dyn Scope) -> Result<Self, Flaw> {
        let mut size = None;
        let mut is_strict = false;
        let mut reach = None;
        let mut rest = text;
        loop {
            let (word, after) = leading_word(rest);
            let is = |keyword: &str| word.eq_ignore_ascii_case(keyword);
            match size_named(&word) {
                Some(named) => size = Some(named),
                None if is("strict") => is_strict = true,
                None if is("short") => reach = Some(JumpDistance::Short),
                None if is("near") => reach = Some(JumpDistance::Near),
                None if is("far") => reach = Some(JumpDistance::Far),
                None if (is("ptr") || is("offset"))
                    && after.starts_with(|c: char| c == '[' || c.is_alphabetic()) =>
                {
                    return Err(
                        word.flaw(format!("`{word}` is MASM's; NASM's syntax leaves it out"))
                    );
                }
                None => break,
            }
            rest = after;
        }
        Ok(Self { kind: Kind::parse(rest, scope)?, size, is_strict, reach, text })
    }

    /// Whether the operand is explicitly 32 bits wide.
    pub fn is_wide(&self) -> bool {
        self.size == Some(4) || matches!(self.kind, Kind::Register(it) if it.is_gpr32())
    }

    /// Whether the operand is a register that the 386 added.
    pub fn is_later_register(&self) -> bool {
        matches!(self.kind, Kind::Register(_))
            && register(&self.text).is_none()
            && any_register(&self.text).is_some()
    }

    /// Whether the operand is a memory reference in brackets.
    pub fn is_memory(&self) -> bool {
        matches!(self.kind, Kind::Memory(_))
    }
}

impl Kind {
    fn parse(text: Text<'_>, scope: &dyn Scope) -> Result<Self, Flaw> {
        if let Some(register) = any_register(&text) {
            return Ok(Self::Register(register));
        }
        let (prefix, rest) = split_segment(text);
        if rest.starts_with('[') {
            if !rest.ends_with(']') {
                return Err(rest.flaw("expected the operand to end in `]`"));
            }
            return NasmAddress::parse(rest.slice(1..rest.len() - 1).trim(), prefix, scope)
                .map(Self::Memory);
        }
        // A colon separates segment and offset only if it is not part of a character constant or of
        // `?:`.
        match text.find(':').filter(|&at| expr::parse(text.slice(..at), Syntax::Nasm).is_ok()) {
            Some(at) => Ok(Self::Pointer(
                scope.value(text.slice(..at))?,
                scope.value(text.slice(at + 1..))?,
            )),
            None => scope.value(text).map(Self::Immediate),
        }
    }
}

impl NasmAddress {
    /// A direct memory operand, `[offset]`.
    pub fn direct(offset: u16) -> Self {
        let base = Register::None;
        let index = Register::None;
        Self { segment_prefix: None, base, index, displacement: offset, displacement_size: 2 }
    }

    /// Reads what stands between the brackets.
    fn parse(inside: Text<'_>, outer_prefix: Option<u8>, scope: &dyn Scope) -> Result<Self, Flaw> {
        let (early_prefix, rest) = split_segment(inside);
        let (word, after) = leading_word(rest);
        let size = size_named(&word);
        let (late_prefix, sum) = split_segment(if size.is_some() { after } else { rest });

        let mut registers = Vec::new();
        added_registers(&expr::parse(sum, Syntax::Nasm)?, &mut registers);
        // With a zero in each register's place, what is left is the displacement.
        let mut constant = sum.to_string();
        for (_, name) in &registers {
            let at = name.span().start - sum.span().start;
            constant.replace_range(at..at + name.len(), " 0");
        }
        let impossible = || {
            let help = "an address adds `bx` or `bp`, `si` or `di`, and a number".to_owned();
            sum.flaw("an 8086 cannot form this address").with_help(help)
        };
        let value = scope.value(Text::new(&constant, sum.span().start)).map_err(|flaw| {
            let culprit =
                constant.get(flaw.span.start.saturating_sub(sum.span().start)..).unwrap_or("");
            let culprit = leading_word(culprit.into()).0;
            if any_register(&culprit).is_some() { impossible() } else { flaw }
        })?;

        use Register::{BP, BX, DI, SI};
        let (base, index) = match registers[..] {
            [] => (Register::None, Register::None),
            [(base @ (BX | BP | SI | DI), _)] => (base, Register::None),
            [(base @ (BX | BP), _), (index @ (SI | DI), _)]
            | [(index @ (SI | DI), _), (base @ (BX | BP), _)] => (base, index),
            _ => return Err(impossible()),
        };
        let displacement = if value.is_known { sized(value, 16, sum)? as u16 } else { 0 };
        let fits_byte = i8::try_from(displacement as i16).is_ok();
        let displacement_size = match size {
            _ if base == Register::None => 2,
            Some(1) if fits_byte => 1,
            Some(2) => 2,
            Some(_) => return Err(inside.flaw("the displacement cannot have this size")),
            None if value.is_address || !fits_byte => 2,
            None => u32::from(displacement != 0 || (base, index) == (BP, Register::None)),
        };
        let segment_prefix = late_prefix.or(early_prefix).or(outer_prefix);
        Ok(Self { segment_prefix, base, index, displacement, displacement_size })
    }
}

/// Finds the registers that are terms of a sum.
fn added_registers<'a>(sum: &Expr<'a>, found: &mut Vec<(Register, Text<'a>)>) {
    match &sum.kind {
        // Skip `$bx`, which is a symbol and not a register: its span is one longer than its name.
        expr::Kind::Name(name) if sum.span.len() != name.len() + 1 => {
            found.extend(register(name).map(|register| (register, *name)));
        }
        expr::Kind::Unary(UnaryOp::Plus, term) => added_registers(term, found),
        expr::Kind::Chain(first, links) => {
            let is_sum = |op: &BinaryOp| matches!(op, BinaryOp::Add | BinaryOp::Subtract);
            let terms = links.iter().rposition(|(op, _)| !is_sum(op)).map_or(0, |last| last + 1);
            if terms == 0 {
                added_registers(first, found);
            }
            for (_, term) in links[terms..].iter().filter(|(op, _)| *op == BinaryOp::Add) {
                added_registers(term, found);
            }
        }
        _ => {}
    }
}

/// A value's number, or an error if it does not fit in `bits`. A byte may be as low as -256, so
/// that `~0x80` fits.
pub fn sized(value: Value, bits: u32, text: Text<'_>) -> Result<i64, Flaw> {
    if !value.is_known || matches!(value.number >> bits, 0 | -1) {
        return Ok(value.number);
    }
    Err(text.flaw(format!("{} does not fit in {bits} bits", value.number)))
}

/// The name that `text` starts with, and the trimmed rest.
pub fn leading_word(text: Text<'_>) -> (Text<'_>, Text<'_>) {
    let length = Syntax::Nasm.name_length(&text);
    (text.slice(..length), text.slice(length..).trim())
}

/// Takes `es:` off the front of `text`.
fn split_segment(text: Text<'_>) -> (Option<u8>, Text<'_>) {
    let (word, rest) = leading_word(text);
    match any_register(&word).and_then(segment_prefix).filter(|_| rest.starts_with(':')) {
        Some(prefix) => (Some(prefix), rest.slice(1..).trim()),
        None => (None, text),
    }
}

/// The byte that makes an instruction use a segment register.
pub fn segment_prefix(register: Register) -> Option<u8> {
    register.is_segment_register().then(|| [0x26, 0x2E, 0x36, 0x3E, 0x64, 0x65][register.number()])
}

fn size_named(word: &str) -> Option<usize> {
    let sizes = [("byte", 1), ("word", 2), ("dword", 4)];
    sizes.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(word)).map(|(_, size)| size)
}

/// The 8086's register with this name, in either case.
fn register(name: &str) -> Option<Register> {
    const NAMES: [(Register, &[&str]); 3] = [
        (Register::AL, &["al", "cl", "dl", "bl", "ah", "ch", "dh", "bh"]),
        (Register::AX, &["ax", "cx", "dx", "bx", "sp", "bp", "si", "di"]),
        (Register::ES, &["es", "cs", "ss", "ds"]),
    ];
    NAMES.iter().filter(|_| name.len() == 2).find_map(|&(first, names)| {
        let number = names.iter().position(|known| known.eq_ignore_ascii_case(name))?;
        Some(first + number as u32)
    })
}

/// The register with this name, including those that the 386 added.
pub fn any_register(name: &str) -> Option<Register> {
    let narrow = name.strip_prefix(['e', 'E']).and_then(register).filter(|found| found.is_gpr16());
    let mut segments = [("fs", Register::FS), ("gs", Register::GS)].into_iter();
    register(name)
        .or(narrow.map(Register::full_register32))
        .or(segments.find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|found| found.1))
}
