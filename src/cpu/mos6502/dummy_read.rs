//! Detects dummy reads: reads whose value cannot affect the program.
//!
//! Programs hide a two-byte instruction in the operand of a BIT or a compare, so as to skip it. The
//! operand is then a wild address. Such a read sets only flags, so it is harmless if no path from
//! it looks at them before they are set again.

use super::opcodes::{Chip, Mnemonic, Mode, Opcode};
use super::registers::{Registers, STACK_PAGE};
use crate::cpu::Bus;
use crate::cpu::eight_bit::on_bus;

const CARRY: u8 = 1 << 0;
const ZERO: u8 = 1 << 1;
const OVERFLOW: u8 = 1 << 6;
const NEGATIVE: u8 = 1 << 7;

/// The most instructions to follow over all paths. N and Z are usually overwritten within three.
const FOLLOWED: usize = 64;

/// One path of execution after the read.
#[derive(Clone)]
struct FlagPath {
    pc: u16,
    /// The flags that still depend on the read.
    unknown: u8,
    /// The path's own stack: the return address of each call on it, and `None` for each byte
    /// pushed.
    pushed: Vec<Option<u16>>,
    /// The real stack pointer, adjusted for the bytes that the path has pulled.
    s: u8,
}

/// The address of the next instruction, if the one at the program counter only sets flags that the
/// program does not use.
pub fn after_dummy_read(chip: Chip, cpu: &Registers, bus: &Bus) -> Option<u16> {
    let opcode_at = |pc| chip.meaning(bus.peek(on_bus(pc))?);
    let Opcode { mnemonic, mode, .. } = opcode_at(cpu.pc)?;
    let is_test = matches!(mnemonic, Mnemonic::Bit | Mnemonic::Cmp | Mnemonic::Cpx | Mnemonic::Cpy);
    if !is_test || !matches!(mode, Mode::Absolute | Mode::ZeroPage) {
        return None;
    }
    let next = cpu.pc.wrapping_add(mode.length() as u16);
    let unknown = flags_set(mnemonic);
    let mut paths = vec![FlagPath { pc: next, unknown, pushed: Vec::new(), s: cpu.s() }];
    for _ in 0..FOLLOWED {
        let Some(path) = paths.pop() else { break };
        // An address with no code is a hooked ROM routine. Those do not take N, Z or V as input.
        let Some(opcode) = opcode_at(path.pc).filter(|opcode| opcode.mnemonic != Mnemonic::Brk)
        else {
            if path.unknown & CARRY != 0 {
                return None;
            }
            continue;
        };
        if flags_used(opcode.mnemonic) & path.unknown != 0 {
            return None;
        }
        paths.splice(..0, path.follow(opcode, bus)?.into_iter().filter(|next| next.unknown != 0));
    }
    // V may stay unknown: few instructions set it, and a program that needs it tests it at once.
    paths.iter().all(|path| path.unknown == OVERFLOW).then_some(next)
}

impl FlagPath {
    /// The paths that continue after this one's next instruction; `None` if they cannot be
    /// determined.
    fn follow(mut self, Opcode { mnemonic, mode, .. }: Opcode, bus: &Bus) -> Option<Vec<Self>> {
        let byte = |at: u16| bus.peek(on_bus(at));
        let operand = |offset| byte(self.pc.wrapping_add(offset));
        let low = operand(1).unwrap_or(0);
        let high = operand(2).unwrap_or(0);
        let next = self.pc.wrapping_add(mode.length() as u16);
        self.unknown &= !flags_set(mnemonic);
        self.pc = next;
        match (mnemonic, mode) {
            (_, Mode::Relative | Mode::ZeroPageRelative) => {
                let offset = if mode == Mode::Relative { low } else { high };
                let pc = next.wrapping_add_signed(offset.cast_signed().into());
                return Some(vec![Self { pc, ..self.clone() }, self]);
            }
            (Mnemonic::Jmp, Mode::Absolute) => self.pc = u16::from_le_bytes([low, high]),
            (Mnemonic::Jmp, _) => return (self.unknown == OVERFLOW).then(Vec::new),
            (Mnemonic::Jsr, _) => {
                self.pushed.push(Some(next));
                self.pc = u16::from_le_bytes([low, high]);
            }
            (Mnemonic::Pha | Mnemonic::Phx | Mnemonic::Phy, _) => self.pushed.push(None),
            (Mnemonic::Pla | Mnemonic::Plx | Mnemonic::Ply, _) if self.pushed.is_empty() => {
                self.s = self.s.wrapping_add(1);
            }
            (Mnemonic::Pla | Mnemonic::Plx | Mnemonic::Ply, _) => _ = self.pushed.pop(),
            (Mnemonic::Rts, _) if self.pushed.is_empty() => {
                let pulled = |depth| byte(STACK_PAGE | u16::from(self.s.wrapping_add(depth)));
                self.pc = u16::from_le_bytes([pulled(1)?, pulled(2)?]).wrapping_add(1);
                self.s = self.s.wrapping_add(2);
            }
            (Mnemonic::Rts, _) => self.pc = self.pushed.pop()??,
            _ => {}
        }
        Some(vec![self])
    }
}

fn flags_used(mnemonic: Mnemonic) -> u8 {
    use Mnemonic::{Adc, Bcc, Bcs, Beq, Bmi, Bne, Bpl, Bvc, Bvs, Php, Rol, Ror, Sbc};
    match mnemonic {
        Bcc | Bcs | Adc | Sbc | Rol | Ror => CARRY,
        Beq | Bne => ZERO,
        Bmi | Bpl => NEGATIVE,
        Bvc | Bvs => OVERFLOW,
        Php => u8::MAX,
        _ => 0,
    }
}

fn flags_set(mnemonic: Mnemonic) -> u8 {
    use Mnemonic::{
        Adc, And, Asl, Bit, Clc, Clv, Cmp, Cpx, Cpy, Dec, Dex, Dey, Eor, Inc, Inx, Iny, Lda, Ldx,
        Ldy, Lsr, Ora, Pla, Plp, Plx, Ply, Rol, Ror, Rti, Sbc, Sec, Tax, Tay, Tsx, Txa, Tya,
    };
    match mnemonic {
        Adc | Sbc | Plp | Rti => u8::MAX,
        Asl | Lsr | Rol | Ror | Cmp | Cpx | Cpy => NEGATIVE | ZERO | CARRY,
        Bit => NEGATIVE | ZERO | OVERFLOW,
        And | Ora | Eor | Inc | Inx | Iny | Dec | Dex | Dey | Lda | Ldx | Ldy | Pla | Plx | Ply
        | Tax | Tay | Tsx | Txa | Tya => NEGATIVE | ZERO,
        Clc | Sec => CARRY,
        Clv => OVERFLOW,
        _ => 0,
    }
}
