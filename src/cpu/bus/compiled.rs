//! The bus as compiled code uses it: through pointers to the banks, with the same flags.

use std::mem::offset_of;

use super::bank::{Bank, BankTables, MARGIN, SIZE, index};
use super::{Bus, CODE, HOOK, RAM, READ, ROM, USED, VALID, WRITE};
use crate::image::Address;

/// Where compiled code finds a byte's flags, and what they mean.
pub struct BankLayout;

impl BankLayout {
    /// The bytes in a bank.
    pub const SIZE: u32 = SIZE as u32;
    /// The distance from a byte to its flags.
    pub const TO_FLAGS: i32 = offset_of!(BankTables, flags) as i32;
    /// How far outside its bank an address may be for its flags still to be readable, as 0.
    pub const MARGIN: u32 = MARGIN as u32;
    /// The flag of a byte that can be read with no further check.
    pub const READ: u8 = READ;
    /// The flag of a byte that can be written with no further check. It can also be read.
    pub const WRITE: u8 = WRITE;
    /// The flag of a hooked instruction.
    pub const HOOK: u8 = HOOK;
}

impl Bus {
    /// A pointer to the first byte of the bank with this number, which stays where it is for as
    /// long as the bus does. It may be written through while no method of the bus runs.
    #[inline]
    pub fn bank_pointer(&self, number: u32) -> Option<*mut u8> {
        self.bank(Address(number * SIZE as u32)).map(|Bank(tables)| tables.as_ptr().cast())
    }

    /// A byte that can be read on the fast path.
    pub fn plain_byte(&self, at: Address) -> Option<u8> {
        (self.flags(at) & READ != 0).then(|| self.byte(at))
    }

    pub fn is_rom(&self, at: Address) -> bool {
        self.flags(at) & ROM != 0
    }

    /// Opens the fast path for `size` bytes that the guest is about to write, if they are plain
    /// RAM. No byte may be watched.
    pub fn admit_store(&mut self, start: Address, size: u32) {
        if (0..size).all(|offset| self.flags(start + offset) & (RAM | CODE) == RAM) {
            for at in (0..size).map(|offset| start + offset) {
                self.save_page(at);
                self.bank_mut(at).flags[index(at)] |= USED | VALID | READ | WRITE;
            }
        }
    }

    /// Undoes [`Bus::mark_code`]. A core that has cached the byte is told to drop it.
    pub fn unmark_code(&mut self, at: Address) {
        self.change_flags(&(at..at + 1), |flags| flags & !CODE);
        self.stale_code.push(at);
    }

    /// Takes the JIT's list of code bytes and hooks that changed since the last call. Unlike
    /// [`Bus::take_stale_code`], this leaves the core's list intact.
    #[inline]
    pub fn take_stale_for_jit(&mut self) -> Vec<Address> {
        std::mem::take(self.stale_for_jit.get_or_insert_default())
    }
}
