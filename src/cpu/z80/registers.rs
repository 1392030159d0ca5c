//! The Z80's register state, and the registers' names.

use super::flags::{CARRY, HALF, PARITY, SIGN, SUBTRACT, ZERO, as_8080_flags};
use crate::cpu::RegisterInfo;
use crate::cpu::domain::{Concrete, Domain, Int, Slots, Value};

/// A pair of general registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pair {
    Bc,
    De,
    Hl,
    Ix,
    Iy,
}

/// All of a Z80's state. An 8080 uses a part of it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Registers<D: Domain = Concrete> {
    pub a: D::U8,
    pub f: D::U8,
    /// The high bytes of the pairs, kept apart from the low ones. Side by side they would be loaded
    /// as one word, and a host CPU stalls on that after a store to one half, as in `ld l,a` and `ld
    /// a,(hl)`.
    pub high: [D::U8; 5],
    pub low: [D::U8; 5],
    pub sp: D::U16,
    pub pc: u16,
    /// BC', DE', HL' and AF'.
    pub alternate: [D::U16; 4],
    pub i: D::U8,
    /// Counts opcode fetches. Its low seven bits are those of R.
    pub refresh: D::U8,
    /// The value last loaded into R. Only its top bit is used, which fetches never change.
    pub r_written: D::U8,
    /// The hidden address latch, also called MEMPTR.
    pub wz: D::U16,
    /// The hidden Q latch: F if the last instruction computed flags, and else 0. It affects the
    /// undocumented flags of `scf` and `ccf`.
    pub q: D::U8,
    pub interrupt_mode: D::U8,
    pub iff1: D::Bit,
    pub iff2: D::Bit,
}

/// Where AF' is in [`Registers::alternate`].
pub const ALTERNATE_AF: usize = 3;

impl<D: Domain> Slots<D> for Registers<D> {
    #[inline]
    fn visit_slots(&mut self, visit: &mut impl FnMut(D::U32, u32) -> D::U32) {
        let Self { a, f, high, low, sp, pc: _, alternate, i, refresh, r_written, .. } = self;
        let singles = [a, f, i, refresh, r_written, &mut self.q, &mut self.interrupt_mode];
        singles.into_iter().chain(high).chain(low).for_each(|byte| byte.visit(visit));
        [sp, &mut self.wz].into_iter().chain(alternate).for_each(|word| word.visit(visit));
        self.iff1.visit(visit);
        self.iff2.visit(visit);
    }
}

impl<D: Domain> Registers<D> {
    #[inline(always)]
    pub fn pair(&self, pair: Pair) -> D::U16 {
        D::join(self.high[pair as usize], self.low[pair as usize])
    }

    #[inline(always)]
    pub fn set_pair(&mut self, pair: Pair, value: D::U16) {
        self.high[pair as usize] = value.high();
        self.low[pair as usize] = value.u8();
    }

    /// Adds to a pair, and gives its new value.
    #[inline(always)]
    pub fn advance(&mut self, pair: Pair, step: u16) -> D::U16 {
        let new = self.pair(pair).wrapping_add(step);
        self.set_pair(pair, new);
        new
    }

    #[inline(always)]
    pub fn af(&self) -> D::U16 {
        D::join(self.a, self.f)
    }

    #[inline(always)]
    pub fn set_af(&mut self, value: D::U16) {
        self.a = value.high();
        self.f = value.u8();
    }

    /// The byte register that three bits of an opcode name, with the halves of `hl` for H and L.
    /// `number` must not be 6, which stands for memory.
    #[inline(always)]
    pub fn byte(&mut self, number: u8, hl: Pair) -> &mut D::U8 {
        let pair = if number < 4 { usize::from(number >> 1) } else { hl as usize };
        match number {
            7 => &mut self.a,
            _ if number & 1 == 0 => &mut self.high[pair],
            _ => &mut self.low[pair],
        }
    }

    /// BC, DE, `hl` or SP, by two bits of an opcode.
    #[inline(always)]
    pub fn word(&self, number: u8, hl: Pair) -> D::U16 {
        if number == 3 { self.sp } else { self.pair([Pair::Bc, Pair::De, hl][usize::from(number)]) }
    }

    #[inline(always)]
    pub fn set_word(&mut self, number: u8, hl: Pair, value: D::U16) {
        match number {
            3 => self.sp = value,
            _ => self.set_pair([Pair::Bc, Pair::De, hl][usize::from(number)], value),
        }
    }

    #[inline(always)]
    pub fn r(&self) -> D::U8 {
        self.r_written & 0x80 | self.refresh & 0x7F
    }

    #[inline(always)]
    pub fn set_r(&mut self, value: D::U8) {
        self.r_written = value;
        self.refresh = value;
    }
}

impl Registers {
    pub fn get(&self, place: Z80Register) -> u16 {
        match place {
            Z80Register::A => self.a.into(),
            Z80Register::F => self.f.into(),
            Z80Register::Af => self.af(),
            Z80Register::High(pair) => self.high[pair as usize].into(),
            Z80Register::Low(pair) => self.low[pair as usize].into(),
            Z80Register::Whole(pair) => self.pair(pair),
            Z80Register::Sp => self.sp,
            Z80Register::Alternate(index) => self.alternate[index],
            Z80Register::I => self.i.into(),
            Z80Register::R => self.r().into(),
            Z80Register::Wz => self.wz,
            Z80Register::Flag(mask) => (self.f & mask != 0).into(),
            Z80Register::InterruptMode => self.interrupt_mode.into(),
            Z80Register::Iff1 => self.iff1.into(),
            Z80Register::Iff2 => self.iff2.into(),
        }
    }

    /// Sets a register to as many low bits of `value` as it has.
    pub fn set<const INTEL: bool>(&mut self, place: Z80Register, value: u16) {
        let byte = value as u8;
        let is_set = value & 1 != 0;
        match place {
            Z80Register::A => self.a = byte,
            Z80Register::F => self.f = byte,
            Z80Register::Af => self.set_af(value),
            Z80Register::High(pair) => self.high[pair as usize] = byte,
            Z80Register::Low(pair) => self.low[pair as usize] = byte,
            Z80Register::Whole(pair) => self.set_pair(pair, value),
            Z80Register::Sp => self.sp = value,
            Z80Register::Alternate(index) => self.alternate[index] = value,
            Z80Register::I => self.i = byte,
            Z80Register::R => self.set_r(byte),
            Z80Register::Wz => self.wz = value,
            Z80Register::Flag(mask) => self.f = self.f & !mask | if is_set { mask } else { 0 },
            Z80Register::InterruptMode => self.interrupt_mode = (byte & 3).min(2),
            Z80Register::Iff1 => self.iff1 = is_set,
            Z80Register::Iff2 => self.iff2 = is_set,
        }
        if INTEL {
            self.f = as_8080_flags::<Concrete>(self.f);
        }
    }
}

/// What a register's name stands for.
#[derive(Clone, Copy)]
pub enum Z80Register {
    A,
    F,
    Af,
    High(Pair),
    Low(Pair),
    Whole(Pair),
    Sp,
    Alternate(usize),
    I,
    R,
    Wz,
    Flag(u8),
    InterruptMode,
    Iff1,
    Iff2,
}

pub const ZILOG_NAMES: [(RegisterInfo, Z80Register); 35] = [
    (RegisterInfo::new("a", 8), Z80Register::A),
    (RegisterInfo::new("f", 8), Z80Register::F),
    (RegisterInfo::new("bc", 16), Z80Register::Whole(Pair::Bc)),
    (RegisterInfo::new("de", 16), Z80Register::Whole(Pair::De)),
    (RegisterInfo::new("hl", 16), Z80Register::Whole(Pair::Hl)),
    (RegisterInfo::new("ix", 16), Z80Register::Whole(Pair::Ix)),
    (RegisterInfo::new("iy", 16), Z80Register::Whole(Pair::Iy)),
    (RegisterInfo::new("sp", 16), Z80Register::Sp),
    (RegisterInfo::new("af_", 16), Z80Register::Alternate(ALTERNATE_AF)),
    (RegisterInfo::new("bc_", 16), Z80Register::Alternate(Pair::Bc as usize)),
    (RegisterInfo::new("de_", 16), Z80Register::Alternate(Pair::De as usize)),
    (RegisterInfo::new("hl_", 16), Z80Register::Alternate(Pair::Hl as usize)),
    (RegisterInfo::new("i", 8), Z80Register::I),
    (RegisterInfo::new("im", 2), Z80Register::InterruptMode),
    (RegisterInfo::new("iff1", 1), Z80Register::Iff1),
    (RegisterInfo::new("iff2", 1), Z80Register::Iff2),
    // R and WZ change on nearly every instruction. Marking them as aliases keeps them out of
    // traces.
    (RegisterInfo::alias("r", 8), Z80Register::R),
    (RegisterInfo::alias("wz", 16), Z80Register::Wz),
    (RegisterInfo::alias("af", 16), Z80Register::Af),
    (RegisterInfo::alias("b", 8), Z80Register::High(Pair::Bc)),
    (RegisterInfo::alias("c", 8), Z80Register::Low(Pair::Bc)),
    (RegisterInfo::alias("d", 8), Z80Register::High(Pair::De)),
    (RegisterInfo::alias("e", 8), Z80Register::Low(Pair::De)),
    (RegisterInfo::alias("h", 8), Z80Register::High(Pair::Hl)),
    (RegisterInfo::alias("l", 8), Z80Register::Low(Pair::Hl)),
    (RegisterInfo::alias("ixh", 8), Z80Register::High(Pair::Ix)),
    (RegisterInfo::alias("ixl", 8), Z80Register::Low(Pair::Ix)),
    (RegisterInfo::alias("iyh", 8), Z80Register::High(Pair::Iy)),
    (RegisterInfo::alias("iyl", 8), Z80Register::Low(Pair::Iy)),
    (RegisterInfo::alias("sf", 1), Z80Register::Flag(SIGN)),
    (RegisterInfo::alias("zf", 1), Z80Register::Flag(ZERO)),
    (RegisterInfo::alias("hf", 1), Z80Register::Flag(HALF)),
    (RegisterInfo::alias("pf", 1), Z80Register::Flag(PARITY)),
    (RegisterInfo::alias("nf", 1), Z80Register::Flag(SUBTRACT)),
    (RegisterInfo::alias("cf", 1), Z80Register::Flag(CARRY)),
];

#[rustfmt::skip]
pub const INTEL_NAMES: [(RegisterInfo, Z80Register); 20] = [
    zilog("a"), zilog("f"), zilog("bc"), zilog("de"), zilog("hl"), zilog("sp"),
    (RegisterInfo::new("inte", 1), Z80Register::Iff1),
    (RegisterInfo::alias("psw", 16), Z80Register::Af),
    zilog("af"), zilog("b"), zilog("c"), zilog("d"), zilog("e"), zilog("h"), zilog("l"),
    zilog("sf"), zilog("zf"), zilog("hf"), zilog("pf"), zilog("cf"),
];

const fn zilog(name: &str) -> (RegisterInfo, Z80Register) {
    let mut index = 0;
    while !ZILOG_NAMES[index].0.name.eq_ignore_ascii_case(name) {
        index += 1;
    }
    ZILOG_NAMES[index]
}

/// The registers as a model lists them.
pub const fn info<const N: usize>(names: [(RegisterInfo, Z80Register); N]) -> [RegisterInfo; N] {
    let mut info = [names[0].0; N];
    let mut index = 0;
    while index < N {
        info[index] = names[index].0;
        index += 1;
    }
    info
}
