//! From bytes to NASM source.

use iced_x86::{Code, Decoder, DecoderOptions, Formatter, Mnemonic, NasmFormatter, Register};

use super::decode::{REG_FIELD, decode, split_prefixes};
use super::instruction::{Decoded, LOCK, Operand, Operation, Primitive, Repeat};
use super::registers::Segment;
use super::state::Chip;
use crate::cpu::{Flow, Instruction};

/// Reads the instruction that `bytes` start with, at an offset in its segment.
pub fn disassemble(chip: Chip, bytes: &[u8], pointer: u32) -> Option<Instruction> {
    let decoded = decode_source(chip, bytes)?;
    let length = usize::from(decoded.length);
    let ip = pointer as u16;
    let text = text(&decoded, &bytes[..length], ip);
    Some(Instruction { length, text, flow: flow(&decoded, ip) })
}

/// Decodes an instruction for disassembly. `None` also if it runs but cannot be written in source.
pub fn decode_source(chip: Chip, bytes: &[u8]) -> Option<Decoded> {
    decode(chip, bytes).ok().filter(|decoded| match split_prefixes(bytes).1 {
        _ if decoded.later.is_some() => true,
        [0x8C | 0x8E, modrm, ..] if modrm & REG_FIELD >= 4 << 3 => false,
        [0x8E, ..] => decoded.operands[0] != Operand::Segment(Segment::Cs),
        _ => decoded.operation != Operation::Escape,
    })
}

fn text(decoded: &Decoded, bytes: &[u8], ip: u16) -> String {
    // Later processors gave other meanings to prefixes, so iced-x86 is not left to read them.
    let (prefixes, body) = split_prefixes(bytes);
    let ip = ip.wrapping_add(prefixes.len() as u16);
    let mut parsed = Decoder::with_ip(16, body, ip.into(), DecoderOptions::NONE).decode();
    if prefixes.iter().any(|&prefix| prefix < LOCK) {
        parsed.set_segment_prefix(Register::ES + decoded.segment as u32);
    }
    let mut text = String::from(if prefixes.contains(&LOCK) { "lock " } else { "" });
    text += match (decoded.repeat, decoded.operation) {
        (None, _) => "",
        (Some(Repeat::WhileUnequal), _) => "repne ",
        (_, Operation::String(Primitive::Cmps | Primitive::Scas)) => "repe ",
        _ => "rep ",
    };
    if let [Operand::Register(_), Operand::Register(_), _] = decoded.operands
        && matches!(parsed.mnemonic(), Mnemonic::Xchg | Mnemonic::Test)
    {
        // Assemblers differ in which of XCHG's two registers they put in the reg field.
        let a = parsed.op0_register();
        let b = parsed.op1_register();
        if parsed.code() == Code::Xchg_r16_AX {
            parsed.set_code(Code::Xchg_rm16_r16);
        }
        // iced-x86's formatter swaps the operands of XCHG.
        let is_turned = parsed.mnemonic() == Mnemonic::Xchg;
        parsed.set_op_register(u32::from(is_turned), a.min(b));
        parsed.set_op_register(u32::from(!is_turned), a.max(b));
    }

    formatter().format(&parsed, &mut text);
    text
}

/// Writes instructions as our assembler takes them.
pub fn formatter() -> NasmFormatter {
    let mut formatter = NasmFormatter::new();
    let options = formatter.options_mut();
    options.set_hex_prefix("0x");
    options.set_hex_suffix("");
    options.set_uppercase_hex(false);
    options.set_branch_leading_zeros(false);
    options.set_show_branch_size(false);
    options.set_space_after_operand_separator(true);
    formatter
}

fn flow(decoded: &Decoded, ip: u16) -> Flow {
    let target = match decoded.operands[0] {
        Operand::Relative(distance) => {
            Some(ip.wrapping_add(decoded.length.into()).wrapping_add(distance).into())
        }
        _ => None,
    };
    match decoded.operation {
        Operation::Branch(_) => Flow::Branch(target),
        Operation::Other(Mnemonic::Into) => Flow::Branch(None),
        Operation::Other(Mnemonic::Jmp) => Flow::Jump(target),
        Operation::Other(Mnemonic::Call | Mnemonic::Int | Mnemonic::Int3) => Flow::Call(target),
        Operation::Other(Mnemonic::Ret | Mnemonic::Retf | Mnemonic::Iret) => Flow::Return,
        _ => Flow::Next,
    }
}
