//! The Xtensa LX106, as the ESP8266 has it: sixteen registers without windows, the 16-bit
//! instructions, multiplication but no division.
//!
//! `opcodes` is the instruction set as a table, and the decoder, the disassembler and the
//! mutations are all read off it. [`wide`](super::wide) runs what is decoded.

mod disassemble;
mod format;
mod isa;
mod mutate;
mod opcodes;
mod state;
#[cfg(test)]
mod tests;

use super::wide::WideCore;
use super::{AddressSpace, ByteOrder, Model, Role, Stack};
use crate::image::Address;

/// The LX106, with the call0 ABI.
pub static XTENSA: Model = Model {
    name: "xtensa",
    aliases: &["lx106", "esp8266"],
    registers: &state::REGISTERS,
    roles: &[
        ("sp", Role::StackPointer),
        ("a1", Role::StackPointer),
        ("a0", Role::Link),
        ("sar", Role::Control),
    ],
    byte_order: ByteOrder::LowFirst,
    pointer_bytes: 4,
    stack: Stack::FULL,
    has_reset_vector: false,
    arguments: &[&["a2"], &["a3"], &["a4"], &["a5"], &["a6"], &["a7"]],
    code_unit: 1,
    data_origin: Address(0),
    address_space: AddressSpace::Wide,
    unicorn: None,
    core: Some(|_| Box::new(WideCore::<state::Lx106>::new())),
    encoder: None,
    decode: disassemble::disassemble,
    mutations: mutate::mutations,
};
