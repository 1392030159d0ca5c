//! The banks of 1 MiB into which the address space is divided.

use std::ops::{Deref, DerefMut, Range};
use std::ptr::NonNull;

use super::Bus;
use crate::image::Address;

/// The bytes in a bank.
pub const SIZE: usize = 1 << 20;
/// The bytes that are saved and restored together.
pub const PAGE: usize = 256;

/// The zero padding on each side of the flags. Compiled code that adds a small offset to a pointer
/// may read it, and then takes the slow path. The size also keeps a byte and its flags from being a
/// multiple of 4 KiB apart, which would cause false aliasing on the host CPU.
pub const MARGIN: usize = 2048;

/// A bank's tables, in one allocation so that one pointer reaches them.
#[repr(C)]
pub struct BankTables {
    pub bytes: [u8; SIZE],
    margin_before: [u8; MARGIN],
    pub flags: [u8; SIZE],
    margin_after: [u8; MARGIN],
    /// Whether each page has been copied since the snapshot.
    pub is_saved: [bool; SIZE / PAGE],
}

/// One bank of memory. It owns its tables like a `Box`, but lets Unicorn and compiled code keep a
/// pointer to the bytes.
pub struct Bank(pub(super) NonNull<BankTables>);

// SAFETY, for all of these: the pointer comes from a box that only `drop` frees, and references
// to the tables follow the borrows of the bank. All zeros is a value of bytes and of `bool`.
#[allow(unsafe_code, clippy::undocumented_unsafe_blocks)]
mod owner {
    use super::{Bank, BankTables, Deref, DerefMut, NonNull};

    impl Bank {
        /// Allocates zeroed tables, of which the system commits only the pages in use. Every safe
        /// constructor builds them on the stack first, which overflows it in an unoptimised build.
        pub fn new() -> Self {
            Self(NonNull::from(Box::leak(unsafe { Box::new_zeroed().assume_init() })))
        }
    }

    impl Deref for Bank {
        type Target = BankTables;

        #[inline(always)]
        fn deref(&self) -> &BankTables {
            unsafe { self.0.as_ref() }
        }
    }

    impl DerefMut for Bank {
        #[inline(always)]
        fn deref_mut(&mut self) -> &mut BankTables {
            unsafe { self.0.as_mut() }
        }
    }

    impl Drop for Bank {
        fn drop(&mut self) {
            drop(unsafe { Box::from_raw(self.0.as_ptr()) });
        }
    }
}

/// Where an address lies in its bank.
#[inline(always)]
pub fn index(at: Address) -> usize {
    at.0 as usize % SIZE
}

impl Bus {
    #[inline(always)]
    pub(super) fn bank(&self, at: Address) -> Option<&Bank> {
        match at.0 as usize / SIZE {
            0 => Some(&self.low),
            number => self.high.get(number)?.as_ref(),
        }
    }

    /// The bank of an address, which is made if it is not there.
    #[inline]
    pub(super) fn bank_mut(&mut self, at: Address) -> &mut BankTables {
        let number = at.0 as usize / SIZE;
        if number == 0 {
            return &mut self.low;
        }
        self.high.resize_with(self.high.len().max(number + 1), || None);
        self.high[number].get_or_insert_with(Bank::new)
    }

    #[inline(always)]
    pub(super) fn flags(&self, at: Address) -> u8 {
        self.bank(at).map_or(0, |bank| bank.flags[index(at)])
    }

    #[inline(always)]
    pub(super) fn byte(&self, at: Address) -> u8 {
        self.bank(at).map_or(0, |bank| bank.bytes[index(at)])
    }

    pub(super) fn change_flags(&mut self, range: &Range<Address>, change: impl Fn(u8) -> u8) {
        let mut at = range.start;
        while at < range.end {
            let length = (SIZE - index(at)).min((range.end.0 - at.0) as usize);
            let flags = &mut self.bank_mut(at).flags[index(at)..][..length];
            flags.iter_mut().for_each(|flags| *flags = change(*flags));
            at = at + length as u32;
        }
    }
}
