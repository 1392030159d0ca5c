//! From bytes to a [`Decoded`] instruction.
//!
//! iced-x86 decodes as a modern processor does. So this module reads the prefixes itself, refuses
//! instructions that are newer than the chip, and rewrites the few encodings that an 8086 reads
//! differently before iced-x86 sees them.

use arrayvec::ArrayVec;
use iced_x86::{Decoder, DecoderError, DecoderOptions, Instruction, Mnemonic, OpKind, Register};

use super::alu::{Alu, Shift};
use super::instruction::{Condition, Decoded, LOCK, Memory, Operand, Operation, Primitive, Repeat};
use super::registers::{Reg, Segment, Width};
use super::state::Chip;
use super::{i386, timing};

/// The longest instruction taken. Only redundant prefixes could make a longer one.
pub const MAX_LENGTH: usize = 15;

/// The reg field of a ModR/M byte.
pub const REG_FIELD: u8 = 0b0011_1000;

/// Why bytes cannot be decoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecodeError {
    /// The bytes end before the instruction does.
    Truncated,
    /// The chip has no such instruction. This is the first byte after any prefixes.
    Undefined(u8),
}

/// Splits an instruction into its prefixes and the rest.
pub fn split_prefixes(bytes: &[u8]) -> (&[u8], &[u8]) {
    let is_prefix = |byte: &&u8| matches!(byte, 0x26 | 0x2E | 0x36 | 0x3E | 0xF0 | 0xF2 | 0xF3);
    bytes.split_at(bytes.iter().take_while(is_prefix).count())
}

/// Decodes the instruction that `bytes` start with.
pub fn decode(chip: Chip, bytes: &[u8]) -> Result<Decoded, DecodeError> {
    let (prefixes, body) = split_prefixes(&bytes[..bytes.len().min(MAX_LENGTH)]);
    let &opcode = body.first().ok_or(DecodeError::Truncated)?;
    let modrm = body.get(1).copied().unwrap_or(0);
    if chip == Chip::I386 && is_later(opcode, (modrm & REG_FIELD) >> 3) {
        return decode_later(&bytes[..bytes.len().min(MAX_LENGTH)], opcode);
    }
    if !is_defined(chip, opcode, (modrm & REG_FIELD) >> 3) {
        return Err(DecodeError::Undefined(opcode));
    }
    let parsed = parse(body)?;

    let mut segment = None;
    let mut repeat = None;
    for &prefix in prefixes {
        match prefix {
            LOCK => {} // LOCK has no effect with a single processor.
            0xF2 => repeat = Some(Repeat::WhileUnequal),
            0xF3 => repeat = Some(Repeat::WhileEqual),
            _ => segment = Some(Segment::from_bits(prefix)),
        }
    }
    let mut operands = [0, 1, 2].map(|number| operand(&parsed, number, segment));
    match opcode {
        0x8C => operands[1] = Operand::Segment(Segment::from_bits(modrm)),
        0x8E => operands[0] = Operand::Segment(Segment::from_bits(modrm)),
        0xD0 | 0xD1 => operands[1] = Operand::None, // Shifts by 1 have no count operand.
        _ => {}
    }
    let mut decoded = Decoded {
        operation: operation(opcode, parsed.mnemonic()),
        width: width(&parsed),
        operands,
        segment: segment.unwrap_or(Segment::Ds),
        repeat,
        length: (prefixes.len() + parsed.len()) as u8,
        cycles: 0,
        later: None,
    };
    decoded.cycles = timing::cycles(chip, &decoded, prefixes, opcode, modrm);
    Ok(decoded)
}

/// Whether this opcode or prefix, with this reg field, exists on a 386 but not on an 80186.
fn is_later(opcode: u8, reg: u8) -> bool {
    matches!((opcode, reg), (0x0F | 0x64..=0x67 | 0xD8..=0xDF, _) | (0x8C | 0x8E, 4..))
}

/// Decodes an instruction that only a 386 runs.
fn decode_later(bytes: &[u8], first: u8) -> Result<Decoded, DecodeError> {
    let mut decoder = Decoder::new(16, bytes, DecoderOptions::NONE);
    let parsed = decoder.decode();
    let is_prefix =
        |byte: &u8| matches!(byte, 0x64..=0x67) || split_prefixes(&[*byte]).1.is_empty();
    let body = &bytes[bytes.iter().take_while(|byte| is_prefix(byte)).count()..];
    let operation = match (decoder.last_error(), body) {
        (DecoderError::NoMoreBytes, _) => return Err(DecodeError::Truncated),
        (DecoderError::None, &[0x0F, second, ..]) => match second {
            0x80..=0x8F => Operation::Branch(Condition::ALL[usize::from(second & 0xF)]),
            0x90..=0x9F => Operation::Set(Condition::ALL[usize::from(second & 0xF)]),
            0xA0..=0xCF => Operation::Other(parsed.mnemonic()),
            _ => return Err(DecodeError::Undefined(first)),
        },
        (_, &[0xF6 | 0xF7, modrm, ..]) if modrm & REG_FIELD == 1 << 3 => {
            return Err(DecodeError::Undefined(first));
        }
        (DecoderError::None, &[opcode, ..]) => operation(opcode, parsed.mnemonic()),
        _ => return Err(DecodeError::Undefined(first)),
    };
    if !i386::is_supported(operation, &parsed) {
        return Err(DecodeError::Undefined(first));
    }
    // A near conditional jump is decoded like a short one, so that it gets the same fast handler.
    let is_jump = parsed.is_jcc_near() && parsed.op0_kind() == OpKind::NearBranch16;
    let target = if is_jump { operand(&parsed, 0, None) } else { Operand::None };
    Ok(Decoded {
        operation,
        width: Width::Word,
        operands: [target, Operand::None, Operand::None],
        segment: Segment::Ds,
        repeat: None,
        length: parsed.len() as u8,
        cycles: Chip::I386.clocks(timing::ADDED_BY_386),
        later: (!is_jump).then_some(parsed),
    })
}

/// Whether this chip defines an opcode with this reg field.
fn is_defined(chip: Chip, opcode: u8, reg: u8) -> bool {
    match (opcode, reg) {
        (0x0F | 0x63..=0x67 | 0xD6 | 0xF1, _) => false,
        (0x8F | 0xC6 | 0xC7, 1..) | (0xF6 | 0xF7, 1) => false,
        (0xC0 | 0xC1 | 0xD0..=0xD3, 6) => false,
        (0x60..=0x6F | 0xC0 | 0xC1 | 0xC8 | 0xC9, _) => chip != Chip::I8086,
        (0x8C, 4..) | (0x8E, 1 | 4..) => chip == Chip::I8086,
        _ => true,
    }
}

/// Hands an instruction without prefixes to iced-x86.
fn parse(body: &[u8]) -> Result<Instruction, DecodeError> {
    let mut plain: ArrayVec<u8, MAX_LENGTH> = body.iter().copied().collect();
    match plain.as_mut_slice() {
        // The 8086 looks at only two bits of a segment field, and lets MOV load CS.
        [0x8C | 0x8E, modrm, ..] => *modrm &= !REG_FIELD,
        // To the CPU, ESC only decodes a ModR/M operand, so parse it as a MOV.
        [opcode @ 0xD8..=0xDF, ..] => *opcode = 0x8B,
        _ => {}
    }
    let mut decoder = Decoder::new(16, &plain, DecoderOptions::NONE);
    let parsed = decoder.decode();
    // On later processors, these three opcodes with a register operand are vector prefixes.
    let is_vector = matches!(body, [0x62 | 0xC4 | 0xC5, 0xC0..=0xFF, ..]);
    match decoder.last_error() {
        DecoderError::None if !is_vector => Ok(parsed),
        DecoderError::NoMoreBytes if !is_vector => Err(DecodeError::Truncated),
        _ => Err(DecodeError::Undefined(body[0])),
    }
}

fn operation(opcode: u8, mnemonic: Mnemonic) -> Operation {
    let branch = |first: Condition| Condition::ALL[first as usize + usize::from(opcode & 0xF)];
    match (opcode, mnemonic) {
        (0x70..=0x7F, _) => Operation::Branch(branch(Condition::O)),
        (0xE0..=0xE3, _) => Operation::Branch(branch(Condition::Loopne)),
        (0xD8..=0xDF, _) => Operation::Escape,
        (0x6C | 0x6D, _) => Operation::String(Primitive::Ins),
        (0x6E | 0x6F, _) => Operation::String(Primitive::Outs),
        (0xA4 | 0xA5, _) => Operation::String(Primitive::Movs),
        (0xA6 | 0xA7, _) => Operation::String(Primitive::Cmps),
        (0xAA | 0xAB, _) => Operation::String(Primitive::Stos),
        (0xAC | 0xAD, _) => Operation::String(Primitive::Lods),
        (0xAE | 0xAF, _) => Operation::String(Primitive::Scas),
        (_, Mnemonic::Add) => Operation::Alu(Alu::Add),
        (_, Mnemonic::Or) => Operation::Alu(Alu::Or),
        (_, Mnemonic::Adc) => Operation::Alu(Alu::Adc),
        (_, Mnemonic::Sbb) => Operation::Alu(Alu::Sbb),
        (_, Mnemonic::And) => Operation::Alu(Alu::And),
        (_, Mnemonic::Sub) => Operation::Alu(Alu::Sub),
        (_, Mnemonic::Xor) => Operation::Alu(Alu::Xor),
        (_, Mnemonic::Cmp) => Operation::Alu(Alu::Cmp),
        (_, Mnemonic::Test) => Operation::Alu(Alu::Test),
        (_, Mnemonic::Inc) => Operation::Alu(Alu::Inc),
        (_, Mnemonic::Dec) => Operation::Alu(Alu::Dec),
        (_, Mnemonic::Neg) => Operation::Alu(Alu::Neg),
        (_, Mnemonic::Not) => Operation::Alu(Alu::Not),
        (_, Mnemonic::Rol) => Operation::Shift(Shift::Rol),
        (_, Mnemonic::Ror) => Operation::Shift(Shift::Ror),
        (_, Mnemonic::Rcl) => Operation::Shift(Shift::Rcl),
        (_, Mnemonic::Rcr) => Operation::Shift(Shift::Rcr),
        (_, Mnemonic::Shl) => Operation::Shift(Shift::Shl),
        (_, Mnemonic::Shr) => Operation::Shift(Shift::Shr),
        (_, Mnemonic::Sar) => Operation::Shift(Shift::Sar),
        (_, other) => Operation::Other(other),
    }
}

fn width(parsed: &Instruction) -> Width {
    let data = if parsed.mnemonic() == Mnemonic::Out { 1 } else { 0 };
    let is_byte = parsed.memory_size().size() == 1 || parsed.op_register(data).is_gpr8();
    if is_byte { Width::Byte } else { Width::Word }
}

fn operand(parsed: &Instruction, number: u32, segment: Option<Segment>) -> Operand {
    if number >= parsed.op_count() {
        return Operand::None;
    }
    match parsed.op_kind(number) {
        OpKind::Register => match parsed.op_register(number) {
            named if named.is_gpr() => Operand::Register(general(named)),
            named => Operand::Segment(Segment::from_bits((named.number() as u8) << 3)),
        },
        OpKind::Immediate8
        | OpKind::Immediate8_2nd
        | OpKind::Immediate8to16
        | OpKind::Immediate16 => Operand::Immediate(parsed.immediate(number) as u16),
        OpKind::NearBranch16 => {
            Operand::Relative(parsed.near_branch16().wrapping_sub(parsed.next_ip16()))
        }
        OpKind::FarBranch16 => {
            Operand::Far { segment: parsed.far_branch_selector(), offset: parsed.far_branch16() }
        }
        OpKind::Memory => {
            let base = general(parsed.memory_base());
            let index = general(parsed.memory_index());
            let segment =
                segment.unwrap_or(if base == Reg::Bp { Segment::Ss } else { Segment::Ds });
            let displacement = parsed.memory_displacement32() as u16;
            let memory = Memory { segment, base, index, displacement };
            if parsed.is_call_far_indirect() || parsed.is_jmp_far_indirect() {
                Operand::FarMemory(memory)
            } else {
                Operand::Memory(memory)
            }
        }
        _ => Operand::None, // The operands of a string instruction are implied.
    }
}

pub fn general(register: Register) -> Reg {
    match register {
        Register::None => Reg::Zero,
        _ if register.is_gpr8() => Reg::BYTES[register.number()],
        _ => Reg::WORDS[register.number()],
    }
}
