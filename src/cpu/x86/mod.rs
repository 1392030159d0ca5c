//! The Intel 8086, 8088 and 80186, and the 386 in real mode.
//!
//! [`decode`] turns bytes into a compact instruction, priced by [`timing`], and [`execute`]
//! says what it does. That alone is a whole emulator, and it is what a single step uses.
//! A free run goes through [`threaded`], which strings the common instructions into blocks of
//! specialised handlers and leaves all that is rare to `execute`.

mod access;
mod alu;
mod core;
mod decode;
mod disassemble;
mod encode;
mod execute;
mod fetch;
mod flags;
mod i386;
mod instruction;
mod mutate;
mod registers;
mod state;
mod strings;
#[cfg(test)]
mod tests;
mod threaded;
mod timing;

use state::Chip;

#[cfg(feature = "unicorn")]
pub use self::core::EXIT;
use self::core::X86;
#[cfg(feature = "unicorn")]
pub use self::decode::MAX_LENGTH;
use super::{AddressSpace, ByteOrder, Family, Model, Role, Stack};
use crate::image::Address;

/// The roles of the 8086's six special registers, and then of those that the 386 added.
const ROLES: &[(&str, Role)] = &[
    ("sp", Role::StackPointer),
    ("flags", Role::Flags),
    ("cs", Role::CodeSegment),
    ("ds", Role::DataSegment),
    ("ss", Role::StackSegment),
    ("es", Role::ExtraSegment),
    ("esp", Role::StackPointer),
    ("fs", Role::ExtraSegment),
    ("gs", Role::ExtraSegment),
];

/// The 8086. The 8088 runs the same code.
pub static I8086: Model = Model {
    name: "8086",
    aliases: &["8088"],
    registers: &self::core::REGISTERS,
    roles: ROLES.split_at(6).0,
    byte_order: ByteOrder::LowFirst,
    pointer_bytes: 2,
    stack: Stack::FULL,
    has_reset_vector: false,
    arguments: &[],
    code_unit: 1,
    data_origin: Address(0),
    address_space: AddressSpace::Narrow,
    unicorn: Some(Family::I8086),
    core: Some(|_| Box::new(X86::new(Chip::I8086))),
    encoder: Some(&encode::I8086),
    decode: |bytes, pointer| disassemble::disassemble(Chip::I8086, bytes, pointer),
    mutations: |bytes, _| mutate::mutations(Chip::I8086, bytes),
};

/// The 80186, without its on-chip peripherals. The 80188 runs the same code.
pub static I80186: Model = Model {
    name: "80186",
    aliases: &["80188", "186"],
    core: Some(|_| Box::new(X86::new(Chip::I80186))),
    encoder: Some(&encode::I80186),
    decode: |bytes, pointer| disassemble::disassemble(Chip::I80186, bytes, pointer),
    mutations: |bytes, _| mutate::mutations(Chip::I80186, bytes),
    ..I8086
};

/// The 386 in real mode. It runs a 486's instructions too.
pub static I386: Model = Model {
    name: "386",
    aliases: &["80386", "486", "80486"],
    registers: &i386::REGISTERS,
    roles: ROLES,
    address_space: AddressSpace::Wide,
    unicorn: Some(Family::I386),
    core: Some(|_| Box::new(X86::new(Chip::I386))),
    encoder: Some(&encode::I386),
    decode: i386::disassemble,
    mutations: |bytes, _| mutate::mutations(Chip::I386, bytes),
    ..I8086
};
