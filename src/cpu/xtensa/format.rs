//! Where an instruction keeps its operands, and what their bits stand for.

use crate::cpu::wide::{Reg, sign_extend};

/// A 4-bit register field, by its lowest bit. The names are the ISA manual's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RegisterField {
    T = 4,
    S = 8,
    R = 12,
}

impl RegisterField {
    pub fn register(self, word: u32) -> Reg {
        Reg::new(word >> self as u32)
    }
}

/// How the bits of a constant are read.
#[derive(Clone, Copy)]
pub enum ConstantEncoding {
    /// The field is unsigned, and is multiplied by this scale.
    Scaled(u32),
    /// The field is signed, and is multiplied by this scale.
    Signed(u32),
    /// 32 minus the field's value, as in SLLI.
    From32,
    /// The field's value plus one, as in EXTUI.
    PlusOne,
    /// The field encodes a value from -32 to 95, as in MOVI.N.
    Narrow,
    /// An index into a table.
    Among(&'static [i32; 16]),
}

/// The runs of bits that make up a field, each as its lowest bit and its width. The first run holds
/// the value's lowest bits.
pub type BitRuns = &'static [(u32, u32)];

#[derive(Clone, Copy)]
pub enum XtensaOperand {
    /// The register that is set, loaded or stored.
    D(RegisterField),
    /// The first source, or the base of an address.
    N(RegisterField),
    /// The second source.
    M(RegisterField),
    Constant(BitRuns, ConstantEncoding),
    /// A branch target, relative to the instruction's address plus 4.
    Label(BitRuns, ConstantEncoding),
    /// CALL0's target, as a distance in words from the next word boundary after its first byte.
    Routine,
    /// L32R's distance in words, which is always backward.
    Literal,
    /// A special register's number.
    Special,
}

impl XtensaOperand {
    /// The bits that hold this operand.
    pub const fn bits(self) -> BitRuns {
        match self {
            Self::D(field) | Self::N(field) | Self::M(field) => match field {
                RegisterField::T => &[(4, 4)],
                RegisterField::S => &[(8, 4)],
                RegisterField::R => &[(12, 4)],
            },
            Self::Constant(bits, _) | Self::Label(bits, _) => bits,
            Self::Routine => &[(6, 18)],
            Self::Literal => &[(8, 16)],
            Self::Special => &[(8, 8)],
        }
    }

    /// The bits that hold this operand, as a mask.
    pub fn mask(self) -> u32 {
        self.bits().iter().map(|&(low, width)| ((1 << width) - 1) << low).sum()
    }

    /// The operand's bits gathered into one number, and their count.
    fn raw(self, word: u32) -> (u32, u32) {
        self.bits().iter().fold((0, 0), |(value, filled), &(low, width)| {
            (value | (word >> low & ((1 << width) - 1)) << filled, filled + width)
        })
    }

    /// The instruction with `step` added to this operand's bits, which wrap round.
    pub fn nudged(self, word: u32, step: i32) -> u32 {
        let mut value = self.raw(word).0.wrapping_add_signed(step);
        self.bits().iter().fold(word & !self.mask(), |word, &(low, width)| {
            let part = value & ((1 << width) - 1);
            value >>= width;
            word | part << low
        })
    }

    /// The operand's value, a number or an address, in the instruction at `pc`.
    pub fn value(self, word: u32, pc: u32) -> u32 {
        let (raw, width) = self.raw(word);
        let read = |reading| match reading {
            ConstantEncoding::Scaled(unit) => raw * unit,
            ConstantEncoding::Signed(unit) => sign_extend(raw, width).wrapping_mul(unit),
            ConstantEncoding::From32 => 32 - raw,
            ConstantEncoding::PlusOne => raw + 1,
            ConstantEncoding::Narrow if raw >= 96 => sign_extend(raw, width),
            ConstantEncoding::Narrow => raw,
            ConstantEncoding::Among(table) => table[raw as usize] as u32,
        };
        match self {
            Self::Constant(_, reading) => read(reading),
            Self::Label(_, reading) => pc.wrapping_add(4).wrapping_add(read(reading)),
            Self::Routine => {
                (pc & !3).wrapping_add(4).wrapping_add(read(ConstantEncoding::Signed(4)))
            }
            Self::Literal => (pc.wrapping_add(3) & !3).wrapping_add((raw | !0xFFFF) << 2),
            _ => raw,
        }
    }
}

/// The length in bytes of the instruction whose first byte is `first`.
pub fn length(first: u32) -> u32 {
    if first & 8 == 0 { 3 } else { 2 }
}
