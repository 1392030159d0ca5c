//! The registers by name, for manifests and traces.

use super::data::{Cpu, EIND, RAMPZ};
use super::flags::Flags;
use super::syntax::{X, Y, Z};
use crate::cpu::{Register, RegisterInfo};

/// Where a named register's bits are held.
#[derive(Clone, Copy)]
enum AvrRegister {
    /// A byte register at this data address.
    Byte(u16),
    /// A 16-bit pair: this register and the next.
    Pair(u8),
    Sp,
    Sreg,
    /// A flag: this bit of SREG.
    Flag(u8),
}

#[rustfmt::skip]
const GENERAL: [&str; 32] = [
    "r0", "r1", "r2", "r3", "r4", "r5", "r6", "r7", "r8", "r9", "r10", "r11", "r12", "r13", "r14",
    "r15", "r16", "r17", "r18", "r19", "r20", "r21", "r22", "r23", "r24", "r25", "r26", "r27",
    "r28", "r29", "r30", "r31",
];

/// The names of r26 to r31 as halves of the pointers.
pub const HALVES: [&str; 6] = ["xl", "xh", "yl", "yh", "zl", "zh"];

/// The pair that avr-gcc gives to each argument of up to 16 bits.
#[rustfmt::skip]
pub const ARGUMENTS: [&[&str]; 9] = [
    &["r24", "r25"], &["r22", "r23"], &["r20", "r21"], &["r18", "r19"], &["r16", "r17"],
    &["r14", "r15"], &["r12", "r13"], &["r10", "r11"], &["r8", "r9"],
];

const SPECIAL: &[(RegisterInfo, AvrRegister)] = &[
    (RegisterInfo::new("sp", 16), AvrRegister::Sp),
    (RegisterInfo::new("sreg", 8), AvrRegister::Sreg),
    (RegisterInfo::new("rampz", 8), AvrRegister::Byte(RAMPZ)),
    (RegisterInfo::new("eind", 8), AvrRegister::Byte(EIND)),
    (RegisterInfo::alias("x", 16), AvrRegister::Pair(X)),
    (RegisterInfo::alias("y", 16), AvrRegister::Pair(Y)),
    (RegisterInfo::alias("z", 16), AvrRegister::Pair(Z)),
    (RegisterInfo::alias("cf", 1), AvrRegister::Flag(0)),
    (RegisterInfo::alias("zf", 1), AvrRegister::Flag(1)),
    (RegisterInfo::alias("nf", 1), AvrRegister::Flag(2)),
    (RegisterInfo::alias("vf", 1), AvrRegister::Flag(3)),
    (RegisterInfo::alias("sf", 1), AvrRegister::Flag(4)),
    (RegisterInfo::alias("hf", 1), AvrRegister::Flag(5)),
    (RegisterInfo::alias("tf", 1), AvrRegister::Flag(6)),
    (RegisterInfo::alias("if", 1), AvrRegister::Flag(7)),
];

/// r0 to r31, their other names, and then the special registers.
const fn named(index: usize) -> (RegisterInfo, AvrRegister) {
    match index {
        ..32 => (RegisterInfo::new(GENERAL[index], 8), AvrRegister::Byte(index as u16)),
        32..38 => (RegisterInfo::alias(HALVES[index - 32], 8), AvrRegister::Byte(index as u16 - 6)),
        38.. => SPECIAL[index - 38],
    }
}

/// Every register that has a name.
pub static REGISTERS: [RegisterInfo; GENERAL.len() + HALVES.len() + SPECIAL.len()] = {
    let mut all = [named(0).0; _];
    let mut index = 1;
    while index < all.len() {
        all[index] = named(index).0;
        index += 1;
    }
    all
};

impl Cpu {
    /// A named register's value.
    pub fn register(&self, register: Register) -> u32 {
        match named(register.0).1 {
            AvrRegister::Byte(at) => self.file[usize::from(at)].into(),
            AvrRegister::Pair(low) => self.pair(low).into(),
            AvrRegister::Sp => self.sp.into(),
            AvrRegister::Sreg => self.flags.to_byte().into(),
            AvrRegister::Flag(bit) => (self.flags.to_byte() >> bit & 1).into(),
        }
    }

    pub fn set_register(&mut self, register: Register, value: u32) {
        match named(register.0).1 {
            AvrRegister::Byte(at) => self.file[usize::from(at)] = value as u8,
            AvrRegister::Pair(low) => self.set_pair(low, value as u16),
            AvrRegister::Sp => self.sp = value as u16,
            AvrRegister::Sreg => self.flags = Flags::from_byte(value as u8),
            AvrRegister::Flag(bit) => {
                let others = self.flags.to_byte() & !(1 << bit);
                self.flags = Flags::from_byte(others | (value as u8 & 1) << bit);
            }
        }
    }
}
