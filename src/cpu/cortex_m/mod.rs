//! Arm's Cortex-M. Our core is ARMv6-M, as the Cortex-M0+ has it; larger ones run on Unicorn.
//!
//! `decode` says what each instruction does, and [`wide`](super::wide) runs it. Code pointers are
//! plain byte addresses, without the Thumb bit. [`thumb`] disassembles all of ARMv6-M, and prints
//! most instructions of larger cores as raw numbers.

mod alu;
mod decode;
mod mutate;
mod state;
#[cfg(test)]
mod tests;
mod thumb;
mod transfer;

use super::wide::WideCore;
use super::{AddressSpace, ByteOrder, Family, Model, Role, Stack};
use crate::image::Address;

/// A Cortex-M0 or M0+, without its peripherals.
pub static CORTEX_M: Model = Model {
    name: "cortex-m",
    aliases: &["cortex-m0", "cortex-m0+", "cortex-m0plus"],
    core: Some(|_| Box::new(WideCore::<state::V6m>::new())),
    ..THUMB_2
};

/// Any Cortex-M that has Thumb-2.
pub static CORTEX_M3: Model = THUMB_2;

const THUMB_2: Model = Model {
    name: "cortex-m3",
    aliases: &["cortex-m4", "cortex-m33"],
    registers: &state::REGISTERS,
    roles: &[("sp", Role::StackPointer), ("lr", Role::Link), ("apsr", Role::Flags)],
    byte_order: ByteOrder::LowFirst,
    pointer_bytes: 4,
    stack: Stack::FULL,
    has_reset_vector: true,
    arguments: &[&["r0"], &["r1"], &["r2"], &["r3"]],
    code_unit: 1,
    data_origin: Address(0),
    address_space: AddressSpace::Wide,
    unicorn: Some(Family::CortexM),
    core: None,
    encoder: None,
    decode: thumb::disassemble,
    mutations: mutate::mutations,
};
