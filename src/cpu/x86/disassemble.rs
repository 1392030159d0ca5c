//! From bytes to NASM source.

use iced_x86::{Decoder, DecoderOptions, Formatter, Mnemonic, NasmFormatter, OpKind};

use super::decode::{decode, split_prefixes};
use super::instruction::{Decoded, Operand, Operation};
use super::state::Chip;
use crate::cpu::{Flow, Instruction};

/// Reads the instruction that `bytes` start with, at an offset in its segment.
pub fn disassemble(chip: Chip, bytes: &[u8], pointer: u32) -> Option<Instruction> {
    let decoded = decode(chip, bytes).ok()?;
    let bytes = &bytes[..usize::from(decoded.length)];
    // The core runs these as the 8086 does, but no assembler for it writes them.
    let is_unwritable = match split_prefixes(bytes).1 {
        [0x8C, modrm, ..] => modrm & 0x20 != 0,
        [0x8E, modrm, ..] => modrm & 0x20 != 0 || modrm & 0x18 == 0x08,
        _ => decoded.operation == Operation::Escape,
    };
    let ip = pointer as u16;
    let flow = flow(&decoded, ip);
    (!is_unwritable).then(|| Instruction { length: bytes.len(), text: text(bytes, ip), flow })
}

fn text(bytes: &[u8], ip: u16) -> String {
    let options = DecoderOptions::NO_INVALID_CHECK | DecoderOptions::NO_PAUSE;
    let mut parsed = Decoder::with_ip(16, bytes, ip.into(), options).decode();
    let are_registers = parsed.op_count() == 2 && parsed.op_kinds().all(|k| k == OpKind::Register);
    if are_registers && matches!(parsed.mnemonic(), Mnemonic::Xchg | Mnemonic::Test) {
        // Assemblers differ in which of the two they put in the reg field.
        let (a, b) = (parsed.op0_register(), parsed.op1_register());
        parsed.set_op0_register(a.min(b));
        parsed.set_op1_register(a.max(b));
    }

    let mut formatter = NasmFormatter::new();
    let options = formatter.options_mut();
    options.set_hex_prefix("0x");
    options.set_hex_suffix("");
    options.set_uppercase_hex(false);
    options.set_branch_leading_zeros(false);
    options.set_show_branch_size(false);
    options.set_space_after_operand_separator(true);
    let mut text = String::new();
    formatter.format(&parsed, &mut text);
    text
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
