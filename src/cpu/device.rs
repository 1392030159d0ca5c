//! How a device's registers behave. The memory map places them, and the bus accesses them.

/// A register of a device, or a range of registers that behave alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Device {
    pub input: Input,
    pub output: Output,
    /// The bytes in one register. An access to any of them is one request to the host.
    pub width: u32,
}

/// The index of the host's handler for an access.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Handler(pub u32);

/// What a register reads as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    Constant(u8),
    /// The register reads as the last value written. Only a memory-mapped register can do this.
    Latch,
    /// A value that the host computes. On an emulator that cannot ask the host, it is `unserved`.
    Served {
        handler: Handler,
        unserved: u8,
    },
}

/// What becomes of a value that is written to a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Output {
    Ignored,
    /// The value is printed as a character.
    Character,
    /// The value is passed to a handler of the host's.
    Served(Handler),
}

impl Device {
    /// A register that always reads as `value`, and ignores writes.
    pub fn constant(value: u8) -> Self {
        Self { input: Input::Constant(value), output: Output::Ignored, width: 1 }
    }
}
