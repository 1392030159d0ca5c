//! A place in a machine's memory.

use std::fmt;
use std::ops::Add;

/// A byte's place in the one flat address space of a machine.
///
/// On an 8086 it is the physical address. On an AVR, flash starts at 0 and the data space at
/// the model's data origin. It prints as four or more hex digits.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Address(pub u32);

impl Add<u32> for Address {
    type Output = Self;

    #[inline]
    fn add(self, offset: u32) -> Self {
        Self(self.0.wrapping_add(offset))
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{:04X}", self.0))
    }
}

impl fmt::Debug for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Address({self})")
    }
}
