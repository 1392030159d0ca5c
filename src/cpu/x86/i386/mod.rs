//! What the 386 adds in real mode: its registers, and reading and running its instructions.

mod arithmetic;
mod execute;
mod operands;

use iced_x86::{Decoder, DecoderOptions, FlowControl, Formatter, OpKind, Register};

pub use self::execute::is_supported;
use super::core::REGISTERS as NARROW;
use super::disassemble::{disassemble as disassemble_early, formatter};
use super::state::Chip;
use crate::cpu::{Flow, Instruction, RegisterInfo};

const WIDE: [&str; 8] = ["eax", "ebx", "ecx", "edx", "esi", "edi", "ebp", "esp"];
const SEGMENTS: [&str; 2] = ["fs", "gs"];

/// The 386's registers: its eight 32-bit ones, then the 8086's, then FS and GS.
pub static REGISTERS: [RegisterInfo; WIDE.len() + SEGMENTS.len() + NARROW.len()] = {
    let mut registers = [RegisterInfo::new("", 0); _];
    let mut index = 0;
    while index < registers.len() {
        registers[index] = match index.checked_sub(WIDE.len()) {
            None => RegisterInfo::new(WIDE[index], 32),
            Some(old) if old < WIDE.len() => RegisterInfo::alias(NARROW[old].name, 16),
            Some(old) if old < NARROW.len() => NARROW[old],
            Some(new) => RegisterInfo::new(SEGMENTS[new - NARROW.len()], 16),
        };
        index += 1;
    }
    registers
};

/// The 386's own register at an index into [`REGISTERS`], or else the index among the 8086's.
pub fn register(index: usize) -> Result<Register, usize> {
    use Register::{EAX, EBP, EBX, ECX, EDI, EDX, ESI, ESP, FS, GS};
    match index.checked_sub(WIDE.len()) {
        None => Ok([EAX, EBX, ECX, EDX, ESI, EDI, EBP, ESP][index]),
        Some(old) if old < NARROW.len() => Err(old),
        Some(new) => Ok([FS, GS][new - NARROW.len()]),
    }
}

/// Reads the instruction that `bytes` start with, at an offset in its segment.
pub fn disassemble(bytes: &[u8], pointer: u32) -> Option<Instruction> {
    disassemble_early(Chip::I80186, bytes, pointer).or_else(|| {
        let ip = u64::from(pointer as u16);
        let parsed = Decoder::with_ip(16, bytes, ip, DecoderOptions::NONE).decode();
        let is_direct = matches!(parsed.op0_kind(), OpKind::NearBranch16 | OpKind::NearBranch32);
        let target = is_direct.then(|| parsed.near_branch_target() as u32);
        let flow = match parsed.flow_control() {
            FlowControl::UnconditionalBranch | FlowControl::IndirectBranch => Flow::Jump(target),
            FlowControl::ConditionalBranch => Flow::Branch(target),
            FlowControl::Call | FlowControl::IndirectCall => Flow::Call(target),
            FlowControl::Return => Flow::Return,
            _ => Flow::Next,
        };
        let mut text = String::new();
        formatter().format(&parsed, &mut text);
        (!parsed.is_invalid()).then_some(Instruction { length: parsed.len(), text, flow })
    })
}

#[cfg(test)]
mod tests {
    use super::{Flow, disassemble};

    #[test]
    fn wide_operands_and_near_conditional_jumps_are_read() {
        let wide = disassemble(&[0x66, 0x0F, 0xB6, 0xC3], 0).unwrap();
        assert_eq!((wide.length, &*wide.text), (4, "movzx eax, bl"));
        let jump = disassemble(&[0x0F, 0x84, 0x00, 0x01], 0x7C00).unwrap();
        assert_eq!(jump.flow, Flow::Branch(Some(0x7D04)));
        assert_eq!(disassemble(&[0x0F, 0x84, 0x00], 0), None);
    }
}
