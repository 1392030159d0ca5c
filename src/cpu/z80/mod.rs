//! The Zilog Z80, and the Intel 8080 whose instructions it extends.
//!
//! One core runs both. [`execute`] decodes an opcode by its bit fields, and is compiled once for
//! each opcode and chip; [`alu`] and [`timing`] hold what differs between the chips.
//!
//! [`forms`] is the instruction set as data: the disassembler reads it from opcode to text, and
//! the encoder from text to opcode. [`intel`] is the same for Intel's mnemonics.

mod access;
mod alu;
mod core;
mod decode;
mod encode;
mod execute;
mod flags;
mod forms;
mod intel;
mod mutate;
mod prefixed;
mod registers;
#[cfg(test)]
mod tests;
mod timing;

use super::{AddressSpace, ByteOrder, Model, Role, Stack};
use crate::image::Address;

pub static Z80: Model = Model {
    name: "z80",
    aliases: &["z80a", "u880"],
    registers: &registers::info(registers::ZILOG_NAMES),
    roles: &[
        ("sp", Role::StackPointer),
        ("f", Role::Flags),
        ("af", Role::Flags),
        ("i", Role::Control),
        ("r", Role::Control),
        ("wz", Role::Control),
        ("im", Role::Control),
        ("iff1", Role::Control),
        ("iff2", Role::Control),
    ],
    byte_order: ByteOrder::LowFirst,
    pointer_bytes: 2,
    stack: Stack::FULL,
    has_reset_vector: false,
    arguments: &[],
    code_unit: 1,
    data_origin: Address(0),
    address_space: AddressSpace::Narrow,
    unicorn: None,
    core: Some(|_| Box::new(core::Z80Core::new())),
    encoder: Some(&encode::ZILOG),
    decode: decode::decode,
    mutations: mutate::mutations,
};

pub static I8080: Model = Model {
    name: "8080",
    aliases: &["8080a", "i8080"],
    registers: &registers::info(registers::INTEL_NAMES),
    roles: &[
        ("sp", Role::StackPointer),
        ("f", Role::Flags),
        ("af", Role::Flags),
        ("psw", Role::Flags),
        ("inte", Role::Control),
    ],
    core: Some(|_| Box::new(core::I8080Core::new())),
    encoder: Some(&intel::INTEL),
    decode: intel::decode,
    mutations: intel::mutations,
    ..Z80
};
