//! All that the processor remembers between instructions.

use super::flags::{CF, DF, IF, OF, PF, SF, Status, TF, ZF};
use super::instruction::Condition;
use super::registers::{Reg, Registers, Segment, Width};
use crate::cpu::Cost;
use crate::image::Address;

/// The bits of FLAGS that always read as 1: first before the 386, then on the 386.
const ALWAYS_SET: [u16; 2] = [0xF002, 0x0002];

/// The bits that a 386 keeps even in real mode, by which programs tell it from a 286.
const IOPL_AND_NT: u16 = 0x7000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Chip {
    I8086,
    I80186,
    I386,
}

/// A processor's state.
#[derive(Clone, Copy, Debug)]
pub struct Cpu {
    pub chip: Chip,
    pub registers: Registers,
    /// Bits 16 to 31 of a 386's general registers, in the order of their codes.
    pub upper_halves: [u16; 8],
    pub ip: u16,
    pub status: Status,
    /// TF, IF, DF and a 386's IOPL and NT, at their places in FLAGS.
    pub control: u16,
    pub cost: Cost,
}

impl Cpu {
    /// A processor with every register and flag 0. That includes CS, as no BIOS will run.
    pub fn new(chip: Chip) -> Self {
        let registers = Registers::ZERO;
        let status = Status::from_bits(0);
        Self {
            chip,
            registers,
            upper_halves: [0; 8],
            ip: 0,
            status,
            control: 0,
            cost: Cost::default(),
        }
    }

    pub fn flags(&self) -> u16 {
        ALWAYS_SET[usize::from(self.chip == Chip::I386)] | self.control | self.status.bits()
    }

    pub fn set_flags(&mut self, bits: u16) {
        let later = if self.chip == Chip::I386 { IOPL_AND_NT } else { 0 };
        self.control = bits & (TF | IF | DF | later);
        self.status = Status::from_bits(bits);
    }

    /// Whether each instruction is to be followed by interrupt 1.
    #[inline]
    pub fn is_single_stepping(&self) -> bool {
        self.control & TF != 0
    }

    /// The physical address of an offset in the code segment.
    #[inline]
    pub fn code_address(&self, offset: u16) -> Address {
        self.registers.physical(Segment::Cs, offset)
    }

    /// What a string instruction adds to SI and DI.
    #[inline(always)]
    pub fn stride(&self, width: Width) -> i16 {
        let size = width.bytes() as i16;
        if self.control & DF == 0 { size } else { -size }
    }

    /// Whether a conditional transfer is taken. The loops count CX down first.
    #[inline(always)]
    pub fn decide(&mut self, condition: Condition) -> bool {
        let status = self.status;
        let less = status.has(SF) != status.has(OF);
        match condition {
            Condition::O => status.has(OF),
            Condition::No => !status.has(OF),
            Condition::B => status.has(CF),
            Condition::Ae => !status.has(CF),
            Condition::E => status.has(ZF),
            Condition::Ne => !status.has(ZF),
            Condition::Be => status.has(CF) | status.has(ZF),
            Condition::A => !(status.has(CF) | status.has(ZF)),
            Condition::S => status.has(SF),
            Condition::Ns => !status.has(SF),
            Condition::P => status.has(PF),
            Condition::Np => !status.has(PF),
            Condition::L => less,
            Condition::Ge => !less,
            Condition::Le => less | status.has(ZF),
            Condition::G => !(less | status.has(ZF)),
            Condition::Loopne => self.registers.advance(Reg::Cx, -1) != 0 && !status.has(ZF),
            Condition::Loope => self.registers.advance(Reg::Cx, -1) != 0 && status.has(ZF),
            Condition::Loop => self.registers.advance(Reg::Cx, -1) != 0,
            Condition::Cxz => self.registers.word(Reg::Cx) == 0,
        }
    }
}
