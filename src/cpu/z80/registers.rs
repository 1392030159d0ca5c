//! The registers by name, and where `rustzx-z80` keeps each.

use rustzx_z80::{
    FLAG_CARRY, FLAG_HALF_CARRY, FLAG_PV, FLAG_SIGN, FLAG_SUB, FLAG_ZERO, RegName8, RegName16,
    Regs, Z80,
};

use crate::cpu::{Register, RegisterInfo};

#[derive(Clone, Copy)]
enum Place {
    Byte(RegName8),
    Word(RegName16),
    /// The pair in the other bank, which `ex af,af'` and `exx` bring in.
    Alternate(RegName16),
    Flag(u8),
    InterruptMode,
    Iff1,
    Iff2,
}

const TABLE: &[(RegisterInfo, Place)] = &[
    (RegisterInfo::new("a", 8), Place::Byte(RegName8::A)),
    (RegisterInfo::new("f", 8), Place::Byte(RegName8::F)),
    (RegisterInfo::new("bc", 16), Place::Word(RegName16::BC)),
    (RegisterInfo::new("de", 16), Place::Word(RegName16::DE)),
    (RegisterInfo::new("hl", 16), Place::Word(RegName16::HL)),
    (RegisterInfo::new("ix", 16), Place::Word(RegName16::IX)),
    (RegisterInfo::new("iy", 16), Place::Word(RegName16::IY)),
    (RegisterInfo::new("sp", 16), Place::Word(RegName16::SP)),
    (RegisterInfo::new("af_", 16), Place::Alternate(RegName16::AF)),
    (RegisterInfo::new("bc_", 16), Place::Alternate(RegName16::BC)),
    (RegisterInfo::new("de_", 16), Place::Alternate(RegName16::DE)),
    (RegisterInfo::new("hl_", 16), Place::Alternate(RegName16::HL)),
    (RegisterInfo::new("i", 8), Place::Byte(RegName8::I)),
    (RegisterInfo::new("im", 2), Place::InterruptMode),
    (RegisterInfo::new("iff1", 1), Place::Iff1),
    (RegisterInfo::new("iff2", 1), Place::Iff2),
    // These two change on nearly every instruction. Calling them aliases keeps them out of traces.
    (RegisterInfo::alias("r", 8), Place::Byte(RegName8::R)),
    (RegisterInfo::alias("wz", 16), Place::Word(RegName16::MemPtr)),
    // The state ends here.
    (RegisterInfo::alias("af", 16), Place::Word(RegName16::AF)),
    (RegisterInfo::alias("b", 8), Place::Byte(RegName8::B)),
    (RegisterInfo::alias("c", 8), Place::Byte(RegName8::C)),
    (RegisterInfo::alias("d", 8), Place::Byte(RegName8::D)),
    (RegisterInfo::alias("e", 8), Place::Byte(RegName8::E)),
    (RegisterInfo::alias("h", 8), Place::Byte(RegName8::H)),
    (RegisterInfo::alias("l", 8), Place::Byte(RegName8::L)),
    (RegisterInfo::alias("ixh", 8), Place::Byte(RegName8::IXH)),
    (RegisterInfo::alias("ixl", 8), Place::Byte(RegName8::IXL)),
    (RegisterInfo::alias("iyh", 8), Place::Byte(RegName8::IYH)),
    (RegisterInfo::alias("iyl", 8), Place::Byte(RegName8::IYL)),
    (RegisterInfo::alias("sf", 1), Place::Flag(FLAG_SIGN)),
    (RegisterInfo::alias("zf", 1), Place::Flag(FLAG_ZERO)),
    (RegisterInfo::alias("hf", 1), Place::Flag(FLAG_HALF_CARRY)),
    (RegisterInfo::alias("pf", 1), Place::Flag(FLAG_PV)),
    (RegisterInfo::alias("nf", 1), Place::Flag(FLAG_SUB)),
    (RegisterInfo::alias("cf", 1), Place::Flag(FLAG_CARRY)),
];

/// How many registers, from the first, hold all the state but the program counter.
pub const STATE: usize = 18;

/// The registers, as the model lists them.
pub static INFO: [RegisterInfo; TABLE.len()] = {
    let mut info = [TABLE[0].0; TABLE.len()];
    let mut index = 0;
    while index < TABLE.len() {
        info[index] = TABLE[index].0;
        index += 1;
    }
    info
};

/// Does `action` with the banks exchanged. The crate has no setters for the other bank, and its
/// getters for H' and L' give H and L.
fn in_other_bank(regs: &mut Regs, action: impl FnOnce(&mut Regs) -> u16) -> u16 {
    let exchange = |regs: &mut Regs| {
        regs.swap_af_alt();
        regs.exx();
    };
    exchange(regs);
    let value = action(regs);
    exchange(regs);
    value
}

/// A register's value. The CPU is left as it was.
pub fn get(cpu: &mut Z80, register: Register) -> u16 {
    match TABLE[register.0].1 {
        Place::Byte(name) => cpu.regs.get_reg_8(name).into(),
        Place::Word(name) => cpu.regs.get_reg_16(name),
        Place::Alternate(name) => in_other_bank(&mut cpu.regs, |regs| regs.get_reg_16(name)),
        Place::Flag(mask) => (cpu.regs.get_flags() & mask != 0).into(),
        Place::InterruptMode => u8::from(cpu.get_im()).into(),
        Place::Iff1 => cpu.regs.get_iff1().into(),
        Place::Iff2 => cpu.regs.get_iff2().into(),
    }
}

/// Sets a register to as many low bits of `value` as it has.
pub fn set(cpu: &mut Z80, register: Register, value: u16) {
    let (regs, is_set) = (&mut cpu.regs, value & 1 != 0);
    match TABLE[register.0].1 {
        Place::Byte(name) => _ = regs.set_reg_8(name, value as u8),
        Place::Word(name) => _ = regs.set_reg_16(name, value),
        Place::Alternate(name) => _ = in_other_bank(regs, |regs| regs.set_reg_16(name, value)),
        Place::Flag(mask) => {
            regs.set_reg_8(RegName8::F, regs.get_flags() & !mask | if is_set { mask } else { 0 });
        }
        Place::InterruptMode => cpu.set_im((value as u8 & 3).min(2)),
        Place::Iff1 => _ = regs.set_iff1(is_set),
        Place::Iff2 => _ = regs.set_iff2(is_set),
    }
}
