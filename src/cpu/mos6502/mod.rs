//! The NMOS 6502 and the 65C02: their documented opcodes, decimal mode and the data books' cycles.
//!
//! [`opcodes`] is the one table that the core, the encoder and the disassembler all read.
//!
//! The real chip accesses memory on every cycle, often at an address that the program never meant.
//! The core leaves out these dummy accesses, so that a guard fires only for a bug in the program.

mod access;
mod alu;
mod core;
mod disassemble;
mod dummy_read;
mod encode;
mod execute;
mod opcodes;
mod registers;
#[cfg(test)]
mod tests;

use self::opcodes::Chip;
use super::{AddressSpace, ByteOrder, Model, Role, Stack};
use crate::image::Address;

pub static MOS_6502: Model = Model {
    name: "6502",
    aliases: &["mos6502"],
    registers: &registers::NAMES,
    roles: &[("sp", Role::StackPointer), ("s", Role::StackPointer), ("p", Role::Flags)],
    byte_order: ByteOrder::LowFirst,
    pointer_bytes: 2,
    stack: Stack { top: 0x101, return_bias: 1, ..Stack::FULL },
    has_reset_vector: false,
    arguments: &[],
    code_unit: 1,
    data_origin: Address(0),
    address_space: AddressSpace::Narrow,
    unicorn: None,
    core: Some(|_| Box::<core::Mos6502<false>>::default()),
    encoder: Some(&encode::MosEncoder(Chip::Nmos)),
    decode: |bytes, pointer| disassemble::decode(Chip::Nmos, bytes, pointer),
    mutations: |bytes, _| disassemble::mutations(Chip::Nmos, bytes),
};

/// The 65C02, with Rockwell's instructions on bits and WDC's `WAI` and `STP`.
pub static WDC_65C02: Model = Model {
    name: "65c02",
    aliases: &["w65c02", "r65c02", "65sc02"],
    core: Some(|_| Box::<core::Mos6502<true>>::default()),
    encoder: Some(&encode::MosEncoder(Chip::Cmos)),
    decode: |bytes, pointer| disassemble::decode(Chip::Cmos, bytes, pointer),
    mutations: |bytes, _| disassemble::mutations(Chip::Cmos, bytes),
    ..MOS_6502
};
