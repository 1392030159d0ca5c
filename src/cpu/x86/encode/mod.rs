//! The 8086's, 80186's and 386's instructions in NASM's syntax.
//!
//! The forms come from iced-x86's tables, and iced-x86 encodes them. Every form of a mnemonic is
//! tried on the operands, and the shortest that fits wins, with NASM's choice in a tie. The bytes
//! are those of `nasm -f bin` under `cpu 8086`, `cpu 186` or `cpu 486`. Addresses have 16 bits.

mod fit;
mod forms;
mod operand;
#[cfg(test)]
mod tests;

use iced_x86::{Code, Instruction, Mnemonic, Register};

use self::fit::{Misfit, Placement};
use self::forms::{Form, Generation};
use self::operand::{Kind, NasmAddress, NasmOperand, segment_prefix, sized};
use crate::cpu::{Encoder, Scope, Value};
use crate::diagnostic::{Flaw, Text};
use crate::expr::Syntax;

pub static I8086: Nasm = Nasm(Generation::I8086);
pub static I80186: Nasm = Nasm(Generation::I80186);
pub static I386: Nasm = Nasm(Generation::I386);

/// Encodes the instructions of one generation and those before it.
#[derive(Debug)]
pub struct Nasm(Generation);

/// An instruction's prefixes, in the order that NASM stores them: repeat, lock and segment.
#[derive(Debug, Default)]
struct Prefixes([Option<u8>; 3]);

impl Prefixes {
    const SEGMENT: usize = 2;

    /// Whether a prefix is FS or GS, which the 386 added.
    fn is_later(byte: u8) -> bool {
        matches!(byte, 0x64 | 0x65)
    }

    /// The place and byte of the prefix that `word` names.
    fn named(word: &str) -> Option<(usize, u8)> {
        let is = |names: &[&str]| names.iter().any(|name| name.eq_ignore_ascii_case(word));
        match () {
            () if is(&["rep", "repe", "repz"]) => Some((0, 0xF3)),
            () if is(&["repne", "repnz"]) => Some((0, 0xF2)),
            () if is(&["lock"]) => Some((1, 0xF0)),
            () => Some((Self::SEGMENT, segment_prefix(operand::any_register(word)?)?)),
        }
    }

    fn add(&mut self, (place, byte): (usize, u8), at: Text<'_>) -> Result<(), Flaw> {
        match self.0[place].replace(byte) {
            Some(old) if old != byte => Err(at.flaw("this conflicts with an earlier prefix")),
            _ => Ok(()),
        }
    }
}

impl Encoder for Nasm {
    fn syntax(&self) -> Syntax {
        Syntax::Nasm
    }

    fn knows(&self, word: &str) -> bool {
        // Before the 386, its mnemonics and prefixes are not reserved, and may be used as labels.
        let is_late = self.0 == Generation::I386;
        forms::of(word).is_some_and(|forms| {
            is_late || forms.iter().any(|form| form.generation < Generation::I386)
        }) || Prefixes::named(word).is_some_and(|(_, byte)| is_late || !Prefixes::is_later(byte))
    }

    fn is_relative(&self, word: &str) -> bool {
        forms::is_any_mnemonic(word)
    }

    fn encode(&self, instruction: Text<'_>, scope: &dyn Scope) -> Result<Vec<u8>, Flaw> {
        let mut prefixes = Prefixes::default();
        let (mut mnemonic, mut rest) = operand::leading_word(instruction.trim());
        while let Some(prefix) = Prefixes::named(&mnemonic) {
            prefixes.add(prefix, mnemonic)?;
            let after = rest.slice(usize::from(rest.starts_with(':'))..).trim();
            if after.is_empty() {
                return Ok(prefixes.0.into_iter().flatten().collect());
            }
            (mnemonic, rest) = operand::leading_word(after);
        }
        let unknown = || instruction.flaw(format!("`{mnemonic}` is not a known instruction"));
        let forms = forms::of(&mnemonic).ok_or_else(unknown)?;
        let operands = rest.operands().into_iter().map(|text| NasmOperand::parse(text, scope));
        let mut operands = operands.collect::<Result<Vec<_>, _>>()?;
        for operand in &operands {
            if let Kind::Memory(memory) = operand.kind
                && let Some(byte) = memory.segment_prefix
            {
                prefixes.add((Prefixes::SEGMENT, byte), operand.text)?;
            }
        }
        if self.0 < Generation::I386 {
            if let Some(NasmOperand { text, .. }) =
                operands.iter().find(|operand| operand.is_later_register())
            {
                return Err(text.flaw(format!("`{text}` needs an 80386")));
            }
            if prefixes.0[Prefixes::SEGMENT].is_some_and(Prefixes::is_later) {
                return Err(instruction.flaw("this needs an 80386"));
            }
        }
        complete(&mut operands, forms[0].code, mnemonic);

        let mut bytes: Vec<u8> = prefixes.0.into_iter().flatten().collect();
        let here = scope.here().wrapping_add(bytes.len() as i64);
        let placement = Placement { here, least: scope.least_length().saturating_sub(bytes.len()) };
        bytes.extend(self.choose(forms, &operands, placement).map_err(|misfit| match misfit {
            Misfit::Value(flaw) => flaw,
            Misfit::Shape => {
                instruction.flaw(format!("`{mnemonic}` has no form with these operands"))
            }
            Misfit::TooLate(Generation::I386) => instruction.flaw("this needs an 80386"),
            Misfit::TooLate(_) => {
                instruction.flaw("this needs an 80186").with_help(later_help(forms[0]))
            }
        })?);
        Ok(bytes)
    }
}

impl Nasm {
    /// The bytes of the best form for these operands.
    fn choose(
        &self,
        forms: &[Form],
        operands: &[NasmOperand<'_>],
        at: Placement,
    ) -> Result<Vec<u8>, Misfit> {
        let mut encodings = Vec::new();
        let mut misfit = Misfit::Shape;
        let mut memory_size = None;
        // A 32-bit form is tried only if an operand or the mnemonic asks for one.
        let may_be_wide =
            operands.iter().any(NasmOperand::is_wide) || forms.iter().all(|form| form.is_wide());
        for form in forms.iter().filter(|form| may_be_wide || !form.is_wide()) {
            let fitted = form.fit(operands, at);
            if !matches!(fitted, Err(Misfit::Shape))
                && let Some(memory) = operands.iter().find(|operand| operand.is_memory())
                && *memory_size.get_or_insert(form.memory_size()) != form.memory_size()
            {
                let help = "put `byte` or `word` before it".to_owned();
                return Err(memory
                    .text
                    .flaw("the size of this operand is not known")
                    .with_help(help)
                    .into());
            }
            match fitted {
                Ok(_) if form.generation > self.0 => misfit = Misfit::TooLate(form.generation),
                Ok(instruction) => {
                    encodings.extend(lengthened(instruction, at).filter_map(bytes_of))
                }
                Err(Misfit::Shape) => {}
                Err(other) => misfit = other,
            }
        }
        if let [NasmOperand { kind: Kind::Immediate(target), reach: None, size: None, .. }] =
            operands
            && forms[0].code.is_jcc_short()
            && self.0 < Generation::I386
        {
            encodings.extend(long_branch(forms[0].code, *target, at));
        }
        let longest = encodings.iter().map(Vec::len).max().unwrap_or(0);
        let long_enough =
            encodings.into_iter().filter(|bytes| bytes.len() >= at.least.min(longest));
        long_enough.min_by_key(Vec::len).ok_or(misfit)
    }
}

/// Writes out the operands that NASM lets a source leave unsaid, in the order of iced-x86's forms.
fn complete<'a>(operands: &mut Vec<NasmOperand<'a>>, family: Code, mnemonic: Text<'a>) {
    use Mnemonic::{Aad, Aam, Imul, Lea, Test, Xchg};
    let is_register = |operand: &NasmOperand<'_>| matches!(operand.kind, Kind::Register(_));
    let is_ax = |operand: &NasmOperand<'_>| {
        matches!(operand.kind, Kind::Register(Register::AX | Register::EAX))
    };
    match (family.mnemonic(), &mut operands[..]) {
        (Aam | Aad, []) => {
            let ten = Value { number: 10, is_known: true, is_address: false };
            operands.push(NasmOperand::plain(Kind::Immediate(ten), mnemonic));
        }
        (Imul, [first, NasmOperand { kind: Kind::Immediate(_), .. }]) => {
            let source = *first;
            operands.insert(1, source);
        }
        (Lea, [_, address]) => {
            if let Kind::Immediate(value) = address.kind
                && let Ok(offset) = sized(value, 16, address.text)
            {
                address.kind = Kind::Memory(NasmAddress::direct(offset as u16));
            }
        }
        (Test, [a, b]) if is_register(a) && b.is_memory() => std::mem::swap(a, b),
        (Xchg, [a, b]) if is_register(a) && !is_ax(b) => std::mem::swap(a, b),
        // In `mov [bx], byte 5` the immediate gives the operand size. A shift count does not.
        (_, [memory, NasmOperand { kind: Kind::Immediate(_), size, .. }])
            if memory.is_memory() && !is_shift(family) =>
        {
            memory.size = memory.size.or(*size);
        }
        _ => {}
    }
}

/// An instruction, followed by its variants with longer displacements if a least length is set.
fn lengthened(shortest: Instruction, at: Placement) -> impl Iterator<Item = Instruction> {
    let can_grow = at.least > 0
        && shortest.memory_base() != Register::None
        && shortest.code() != Code::Xlat_m8;
    let sizes = shortest.memory_displ_size() + 1..=if can_grow { 2 } else { 0 };
    [shortest].into_iter().chain(sizes.map(move |size| {
        let mut longer = shortest;
        longer.set_memory_displ_size(size);
        longer
    }))
}

/// Encodes an instruction at address 0, which is enough because branch targets are kept relative.
fn bytes_of(instruction: Instruction) -> Option<Vec<u8>> {
    let mut encoder = iced_x86::Encoder::new(16);
    encoder.encode(&instruction, 0).ok()?;
    Some(encoder.take_buffer())
}

/// Encodes a conditional jump that is out of short range. Before the 386, that takes the opposite
/// condition jumping over a near JMP.
fn long_branch(code: Code, target: Value, at: Placement) -> Option<Vec<u8>> {
    const SHORT: u64 = 2;
    const NEAR: u64 = 3;
    let distance = target.number.wrapping_sub(at.here).wrapping_sub(SHORT as i64) as u16;
    let skip = Instruction::with_branch(code.negate_condition_code(), SHORT + NEAR).ok()?;
    let jump = Instruction::with_branch(Code::Jmp_rel16, distance.into()).ok()?;
    Some([bytes_of(skip)?, bytes_of(jump)?].concat())
}

fn is_shift(code: Code) -> bool {
    use Mnemonic::{Rcl, Rcr, Rol, Ror, Sar, Shl, Shr};
    matches!(code.mnemonic(), Rol | Ror | Rcl | Rcr | Shl | Shr | Sar)
}

fn later_help(family: Form) -> Option<String> {
    match family.code.mnemonic() {
        Mnemonic::Push => Some("an 8086 pushes only registers and memory".into()),
        _ => is_shift(family.code).then(|| "an 8086 shifts only by 1 or by `cl`".into()),
    }
}
