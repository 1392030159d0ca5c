//! The Atmel AVR, as the ATmega has it: from the ATmega88 up to the ATmega2560.
//!
//! `opcodes` is the data book's instruction summary as a table, from which the decoder, the
//! encoder, the disassembler and the mutations all work. `program` decodes each flash word once,
//! `execute` runs what it decoded, and `core` is the loop around the two.
//!
//! Flash lies at address 0, and the data space at [`DATA_ORIGIN`]. The core itself holds the
//! registers and the I/O space, which is everything below the first RAM. Its only peripherals are
//! the memory map's devices.

mod chip;
mod core;
mod data;
mod disassemble;
mod encode;
mod execute;
mod flags;
mod mutate;
mod opcodes;
mod program;
mod registers;
mod syntax;
#[cfg(test)]
mod tests;

use super::{AddressSpace, ByteOrder, Model, Role, Stack};
use crate::image::Address;

/// Where the data space lies: past the largest flash.
const DATA_ORIGIN: Address = Address(0x4_0000);

pub static AVR: Model = Model {
    name: "avr",
    aliases: &["atmega"],
    registers: &registers::REGISTERS,
    roles: &[
        ("sp", Role::StackPointer),
        ("sreg", Role::Flags),
        ("rampz", Role::Control),
        ("eind", Role::Control),
    ],
    byte_order: ByteOrder::LowFirst,
    pointer_bytes: 2,
    stack: Stack { top: 1, return_order: Some(ByteOrder::HighFirst), return_bias: 0 },
    has_reset_vector: true,
    arguments: &registers::ARGUMENTS,
    code_unit: 2,
    data_origin: DATA_ORIGIN,
    address_space: AddressSpace::Narrow,
    unicorn: None,
    core: Some(|map| Box::new(core::Avr::new(map))),
    encoder: Some(&encode::Avrasm),
    decode: disassemble::disassemble,
    mutations: mutate::mutations,
};
