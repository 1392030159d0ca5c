//! The virtual CPU that BASIC listings are compiled for.
//!
//! It has an accumulator, a stack and a frame pointer. Every value is one 8-byte [`Cell`], and
//! every [`Instruction`] has 16 bytes and takes one cycle. It knows no dialect: an instruction
//! says how it rounds, which number type it works in, and what true is.
//!
//! All its state is in registers and bus memory, as `layout` describes, so snapshots, hooks and
//! observers work as for any other core. What an interpreter's ROM would do, such as strings and
//! console I/O, is done by the [`Function`]s that one instruction, [`Op::Library`], calls.

mod core;
mod execute;
mod fault;
mod instruction;
pub mod layout;
mod library;
mod number;
mod overflow;

pub use fault::{Limitation, RuntimeError};
pub use instruction::{BasicOperand, EmptyLoop, Instruction, Op, OperandMode, Relation};
pub use library::{FILE_NOT_FOUND, Function, Notation, leading_number};
pub use number::{Cell, Kind, Rounding, calculate, convert};
pub use overflow::AfterOverflow;

use super::{AddressSpace, ByteOrder, Model, Role, Stack};
use crate::image::Address;

/// The CPU of every BASIC listing.
pub static BASIC: Model = Model {
    name: "basic",
    aliases: &[],
    registers: &core::REGISTERS,
    roles: &[
        ("sp", Role::StackPointer),
        ("high", Role::Control),
        ("fp", Role::Control),
        ("link", Role::Control),
    ],
    byte_order: ByteOrder::LowFirst,
    pointer_bytes: 4,
    stack: Stack::FULL,
    has_reset_vector: true,
    arguments: &[],
    code_unit: 1,
    data_origin: Address(0),
    address_space: AddressSpace::Wide,
    unicorn: None,
    core: Some(|_| Box::<core::BasicCore>::default()),
    encoder: None,
    decode: instruction::disassemble,
    mutations: instruction::mutations,
};
