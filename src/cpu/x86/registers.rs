//! The general and segment registers.

use crate::image::Address;

/// The size of an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    Byte,
    Word,
}

impl Width {
    /// The operand size in bytes.
    #[inline(always)]
    pub const fn bytes(self) -> u16 {
        match self {
            Self::Byte => 1,
            Self::Word => 2,
        }
    }

    /// The operand size in bits.
    #[inline(always)]
    pub const fn bits(self) -> u16 {
        8 * self.bytes()
    }

    /// A mask of all the bits of this width.
    #[inline(always)]
    pub const fn mask(self) -> u16 {
        u16::MAX >> (16 - self.bits())
    }

    #[inline(always)]
    pub const fn sign_bit(self) -> u16 {
        1 << (self.bits() - 1)
    }

    /// A value of this width, read as two's complement.
    #[inline(always)]
    pub const fn signed(self, value: u16) -> i32 {
        match self {
            Self::Byte => value as i8 as i32,
            Self::Word => value as i16 as i32,
        }
    }
}

/// How far a register's high byte lies from its low byte in [`Registers`].
const HIGH: usize = 2;

/// A general register, by its place in [`Registers`]. At [`Width::Byte`], `Ax` is AL, and so on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Reg {
    Ax = 1,
    Ah = 3,
    Cx = 5,
    Ch = 7,
    Dx = 9,
    Dh = 11,
    Bx = 13,
    Bh = 15,
    Sp = 17,
    Bp = 21,
    Si = 25,
    Di = 29,
    /// Always 0: the base or index of an address that has none.
    Zero = 33,
}

impl Reg {
    /// The word registers, in the order of their codes.
    pub const WORDS: [Self; 8] =
        [Self::Ax, Self::Cx, Self::Dx, Self::Bx, Self::Sp, Self::Bp, Self::Si, Self::Di];

    /// The byte registers, in the order of their codes.
    pub const BYTES: [Self; 8] =
        [Self::Ax, Self::Cx, Self::Dx, Self::Bx, Self::Ah, Self::Ch, Self::Dh, Self::Bh];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Segment {
    Es,
    Cs,
    Ss,
    Ds,
    Fs,
    Gs,
}

impl Segment {
    /// The registers, in the order of their codes.
    pub const ALL: [Self; 6] = [Self::Es, Self::Cs, Self::Ss, Self::Ds, Self::Fs, Self::Gs];

    /// The register whose code is in bits 4 and 3 of a prefix or a ModR/M byte.
    pub fn from_bits(byte: u8) -> Self {
        Self::ALL[usize::from(byte >> 3 & 3)]
    }
}

/// The values of the general and segment registers.
#[derive(Clone, Copy, Debug)]
pub struct Registers {
    /// The bytes of the registers. Each lies alone at an odd index, so that the compiler cannot
    /// merge two loads. Guests often write BL and then read BX, and a host CPU stalls when it loads
    /// a word of which it has just stored one byte.
    halves: [u8; Reg::Zero as usize + HIGH + 1],
    /// Each segment register times 16.
    bases: [u32; Segment::ALL.len()],
}

impl Registers {
    /// A register file with every register 0.
    pub const ZERO: Self = Self { halves: [0; _], bases: [0; _] };

    /// A byte or word register.
    #[inline(always)]
    pub fn get(&self, width: Width, reg: Reg) -> u16 {
        let low = u16::from(self.halves[reg as usize]);
        match width {
            Width::Byte => low,
            Width::Word => low | u16::from(self.halves[reg as usize + HIGH]) << 8,
        }
    }

    /// Sets a byte or word register.
    #[inline(always)]
    pub fn set(&mut self, width: Width, reg: Reg, value: u16) {
        self.halves[reg as usize] = value as u8;
        if let Width::Word = width {
            self.halves[reg as usize + HIGH] = (value >> 8) as u8;
        }
    }

    #[inline(always)]
    pub fn word(&self, reg: Reg) -> u16 {
        self.get(Width::Word, reg)
    }

    #[inline(always)]
    pub fn set_word(&mut self, reg: Reg, value: u16) {
        self.set(Width::Word, reg, value);
    }

    /// Adds to a word register, and gives the sum.
    #[inline(always)]
    pub fn advance(&mut self, reg: Reg, step: i16) -> u16 {
        let sum = self.word(reg).wrapping_add_signed(step);
        self.set_word(reg, sum);
        sum
    }

    #[inline]
    pub fn segment(&self, segment: Segment) -> u16 {
        (self.bases[segment as usize] >> 4) as u16
    }

    pub fn set_segment(&mut self, segment: Segment, value: u16) {
        self.bases[segment as usize] = u32::from(value) << 4;
    }

    /// The physical address of an offset in a segment. It wraps at 1 MB.
    #[inline(always)]
    pub fn physical(&self, segment: Segment, offset: u16) -> Address {
        Address(self.bases[segment as usize].wrapping_add(offset.into()) & 0xF_FFFF)
    }
}
