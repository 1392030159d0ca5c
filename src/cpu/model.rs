//! The description of one CPU.

use std::fmt;

use super::{AddressSpace, Core, Encoder, Instruction, MemoryMap, Mutation};
use crate::image::Address;

/// A register, by its place in [`Model::registers`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Register(pub usize);

/// What a manifest or a trace knows of a register.
#[derive(Clone, Copy, Debug)]
pub struct RegisterInfo {
    /// The register's name in the data book, in lower case.
    pub name: &'static str,
    /// The register's width in bits.
    pub bits: u32,
    /// Whether the register is only a view of other registers' bits, as AL, AVR's Z and the carry
    /// flag are. Traces omit these.
    pub is_alias: bool,
}

impl RegisterInfo {
    /// Describes a register that is not an alias.
    pub const fn new(name: &'static str, bits: u32) -> Self {
        Self { name, bits, is_alias: false }
    }

    /// Another name for bits of other registers.
    pub const fn alias(name: &'static str, bits: u32) -> Self {
        Self { name, bits, is_alias: true }
    }
}

/// What a register is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The register holds the program's own data.
    General,
    StackPointer,
    /// The link register, in which a call leaves the return address.
    Link,
    /// The register holds the flags, alone or paired with another register.
    Flags,
    CodeSegment,
    DataSegment,
    StackSegment,
    ExtraSegment,
    /// The register controls the CPU, as the Z80's I and R do.
    Control,
}

/// The order of a number's bytes in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ByteOrder {
    LowFirst,
    HighFirst,
}

impl ByteOrder {
    /// The number that up to four bytes hold.
    pub fn join(self, bytes: &[u8]) -> u32 {
        let append = |number: u32, byte: &u8| number << 8 | u32::from(*byte);
        match self {
            Self::LowFirst => bytes.iter().rev().fold(0, append),
            Self::HighFirst => bytes.iter().fold(0, append),
        }
    }
}

/// How a CPU keeps its stack.
#[derive(Clone, Copy, Debug)]
pub struct Stack {
    /// What is added to the stack pointer to get the data pointer of the last byte pushed.
    pub top: u32,
    /// The order of a return address's bytes, if it is not that of the CPU's data.
    pub return_order: Option<ByteOrder>,
    /// What a return adds to the address that a call has pushed.
    pub return_bias: u32,
}

impl Stack {
    /// A full descending stack: its pointer addresses the last byte pushed.
    pub const FULL: Self = Self { top: 0, return_order: None, return_bias: 0 };
}

/// A kind of CPU that Unicorn runs for us.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// The 8086 and 80186, whose addresses wrap at 1 MB.
    I8086,
    /// The 386, in real mode.
    I386,
    CortexM,
}

/// Makes a core in its reset state, for a machine with this memory.
pub type CoreBuilder = fn(&MemoryMap) -> Box<dyn Core>;

/// One CPU. A *code pointer* is a value of its program counter, and of a label in its code.
pub struct Model {
    /// The CPU's name for manifests and `--cpu`.
    pub name: &'static str,
    /// Other accepted names for the CPU.
    pub aliases: &'static [&'static str],
    /// The CPU's registers and flags, including `sp` but not the program counter.
    pub registers: &'static [RegisterInfo],
    /// The registers that are not [`Role::General`]. Of several names with one role, the first is
    /// the one that pointers are taken from.
    pub roles: &'static [(&'static str, Role)],
    /// The byte order of the CPU's data.
    pub byte_order: ByteOrder,
    /// The bytes in a data pointer.
    pub pointer_bytes: u32,
    /// The CPU's stack conventions.
    pub stack: Stack,
    /// Whether a program starts from a reset vector of its own, as firmware does.
    pub has_reset_vector: bool,
    /// The registers in which C compilers pass each argument of a function, the lowest bits
    /// first. Empty if arguments go on the stack, or if the compilers agree on no one place.
    pub arguments: &'static [&'static [&'static str]],
    /// Bytes in one step of a code pointer: 2 on an AVR, else 1.
    pub code_unit: u32,
    /// The flat address of data pointer 0. It is 0 unless data has its own address space.
    pub data_origin: Address,
    /// The size of the CPU's address space.
    pub address_space: AddressSpace,
    /// The Unicorn family that can run this CPU, if any.
    pub unicorn: Option<Family>,
    /// Builds our own emulator core for this CPU, if we have one.
    pub core: Option<CoreBuilder>,
    /// The CPU's instruction encoder for the assembler, if we have one.
    pub encoder: Option<&'static dyn Encoder>,
    /// Reads the instruction that `bytes` start with, at a code pointer. `None` if they start
    /// no documented instruction, or stop short of a whole one.
    pub decode: fn(bytes: &[u8], pointer: u32) -> Option<Instruction>,
    /// The bugs that can be planted in the instruction that `bytes` start with.
    pub mutations: fn(bytes: &[u8], pointer: u32) -> Vec<Mutation>,
}

impl Model {
    /// The register with this name, in either case.
    pub fn register(&self, name: &str) -> Option<Register> {
        self.registers.iter().position(|info| info.name.eq_ignore_ascii_case(name)).map(Register)
    }

    pub fn role(&self, register: Register) -> Role {
        let name = self.registers[register.0].name;
        let listed = self.roles.iter().find(|(known, _)| *known == name);
        listed.map_or(Role::General, |&(_, role)| role)
    }

    /// The register that has a role, if the CPU has one.
    pub fn register_for(&self, role: Role) -> Option<Register> {
        let (name, _) = self.roles.iter().find(|(_, known)| *known == role)?;
        self.register(name)
    }

    pub fn stack_pointer(&self) -> Register {
        self.register_for(Role::StackPointer).expect("every CPU has a stack pointer")
    }

    /// Whether the CPU's pointers are offsets within segments.
    pub fn has_segments(&self) -> bool {
        self.roles.iter().any(|&(_, role)| role == Role::DataSegment)
    }

    /// A pointer to `segment:offset` that is independent of the segment registers. Only our own
    /// cores understand it. On a CPU without segments it is just the offset.
    pub fn far_pointer(&self, segment: u32, offset: u32) -> u32 {
        if self.has_segments() {
            Address::POINTER_TAG | (segment << 4).wrapping_add(offset)
        } else {
            offset
        }
    }

    /// The instruction that `bytes` start with, when they lie at an address.
    pub fn instruction(&self, bytes: &[u8], at: Address) -> Option<Instruction> {
        (self.decode)(bytes, at.0 / self.code_unit)
    }

    /// An address as this CPU's listings write it: AVR code in words, AVR data from 0.
    pub fn listed(&self, at: Address) -> Address {
        if self.data_origin.0 > 0 && at >= self.data_origin {
            Address(at.0 - self.data_origin.0)
        } else {
            Address(at.0 / self.code_unit)
        }
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

#[cfg(test)]
mod tests {
    use crate::cpu::MODELS;

    #[test]
    fn every_role_names_a_register_and_every_cpu_has_a_stack_pointer() {
        for model in MODELS {
            for (name, role) in model.roles {
                let register = model.register(name).unwrap_or_else(|| panic!("{model:?}: {name}"));
                assert_eq!(model.role(register), *role);
            }
            assert!(model.registers[model.stack_pointer().0].bits >= 8);
        }
    }
}
