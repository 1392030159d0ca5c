//! Guarded memory and devices, as a core sees them.
//!
//! Each byte of memory has a byte of flags, so that all the guards together cost one test per
//! access. If its [`READ`] or [`WRITE`] flag is set, the access needs nothing more. Anything rare
//! clears those flags and is handled on a slow path: a guard, a mirror, a device, an observer, a
//! write to code, or a page's first write since the snapshot.
//!
//! The 32-bit address space is kept in [banks](bank) of 1 MiB, and only those with memory exist.
//! The 8- and 16-bit cores live in the first, and reach it without a look-up.

mod bank;
mod cell;
mod compiled;
mod console;
mod device;
#[cfg(feature = "unicorn")]
mod foreign;
mod host;
mod snapshot;
#[cfg(test)]
mod tests;
mod watch;
mod wide;

use std::cell::{Cell, RefCell};
use std::ops::Range;

use self::bank::{Bank, BankTables, index};
pub use self::compiled::BankLayout;
pub use self::console::Console;
pub use self::device::{DeviceAccess, DeviceSite};
pub use self::snapshot::MemoryMark;
use self::snapshot::SavedPage;
pub use self::watch::{Direction, Transfer};
use super::{MemoryMap, RegionKind, Trap};
use crate::image::Address;

/// The flag of a byte that can be read on the fast path, with no further check.
const READ: u8 = 1 << 0;
/// The flag of a byte that can be written on the fast path, with no further check.
const WRITE: u8 = 1 << 1;
const ROM: u8 = 1 << 2;
const RAM: u8 = 1 << 3;
/// The flag of a byte that a core has decoded and cached, so that a write to it must be reported.
const CODE: u8 = 1 << 4;
const HOOK: u8 = 1 << 5;
/// The byte has been written at some time. A restore does not clear this.
const USED: u8 = 1 << 6;
/// The byte holds a value: it is ROM, or RAM that has been written.
const VALID: u8 = 1 << 7;

/// The size of a CPU's address space.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AddressSpace {
    /// Addresses wrap at 1 MiB, as an 8086's do.
    Narrow,
    /// Addresses have 32 bits.
    Wide,
}

impl AddressSpace {
    /// The bits of an address that reach the memory.
    pub fn mask(self) -> u32 {
        if self == Self::Narrow { bank::SIZE as u32 - 1 } else { u32::MAX }
    }
}

/// A machine's memory, devices, hooks and stack mark.
pub struct Bus {
    low: Bank,
    /// The banks by number, up to the last that exists. Bank 0 is kept in `low`.
    high: Vec<Option<Bank>>,
    mask: u32,
    map: MemoryMap,
    /// The console is in a cell because polling it, through a shared borrow, may press the next
    /// key.
    console: RefCell<Console>,
    /// The access that has just trapped, if it did so only to ask the host.
    unserved: Cell<Option<DeviceAccess>>,
    /// The host's answers to the device accesses of the instruction about to be retried.
    served: Vec<(DeviceAccess, u32)>,
    last_device_read: Cell<Option<DeviceSite>>,
    saved: Vec<SavedPage>,
    saved_console: Console,
    saved_answers: Vec<(DeviceAccess, u32)>,
    stale_code: Vec<Address>,
    /// A second copy of what is added to `stale_code`, once the JIT has asked for one.
    stale_for_jit: Option<Vec<Address>>,
    stack_mark: Address,
    /// The ranges whose reads and writes are logged, in order and not overlapping.
    watched: Vec<Range<Address>>,
    transfers: RefCell<Vec<Transfer>>,
}

impl Bus {
    /// Creates a bus with the memory of `map`, zeroed except for the map's initial contents.
    pub fn new(map: MemoryMap, space: AddressSpace) -> Self {
        let mut bus = Self {
            low: Bank::new(),
            high: Vec::new(),
            mask: space.mask(),
            map: map.clone(),
            console: RefCell::default(),
            unserved: Cell::new(None),
            served: Vec::new(),
            last_device_read: Cell::new(None),
            saved: Vec::new(),
            saved_answers: Vec::new(),
            saved_console: Console::default(),
            stale_code: Vec::new(),
            stale_for_jit: None,
            stack_mark: Address(u32::MAX),
            watched: Vec::new(),
            transfers: RefCell::default(),
        };
        for region in &map.regions {
            let kind = match region.kind {
                RegionKind::Rom => ROM | VALID | READ,
                RegionKind::Ram => RAM,
                RegionKind::Mirror { .. } => 0,
            };
            bus.change_flags(&region.range, |_| kind);
        }
        let initialised = |flags| if flags & RAM != 0 { flags | VALID | READ } else { flags };
        for range in &map.zeroed {
            bus.change_flags(range, initialised);
        }
        for (range, _) in &map.devices {
            bus.change_flags(range, |_| 0);
        }
        for (start, bytes) in &map.contents {
            for (at, &byte) in (start.0..).map(Address).zip(bytes.iter()) {
                bus.bank_mut(at).bytes[index(at)] = byte;
            }
            bus.change_flags(&(*start..*start + bytes.len() as u32), initialised);
        }
        bus
    }

    /// The memory map that the bus was built from.
    pub fn map(&self) -> &MemoryMap {
        &self.map
    }

    /// Wraps a CPU address to the size of the address space.
    #[inline(always)]
    pub fn wrap(&self, at: Address) -> Address {
        Address(at.0 & self.mask)
    }

    /// An 8- or 16-bit core reads a byte.
    #[inline(always)]
    pub fn read(&self, at: Address) -> Result<u8, Trap> {
        if self.low.flags[index(at)] & READ != 0 {
            Ok(self.low.bytes[index(at)])
        } else {
            self.read_slowly(at)
        }
    }

    #[cold]
    fn read_slowly(&self, at: Address) -> Result<u8, Trap> {
        let at = self.wrap(at);
        if !self.is_memory(at)
            && let Some(value) = self.read_mapped(self.behind_mirror(at))
        {
            return value;
        }
        let (real, value) = self.load(at, Trap::UnmappedRead)?;
        self.log(Direction::Read, real, value);
        Ok(value)
    }

    /// The real address and the value of a byte that the guest may read.
    fn load(&self, at: Address, unmapped: fn(Address) -> Trap) -> Result<(Address, u8), Trap> {
        let real = self.resolve(at).filter(|&real| self.is_memory(real)).ok_or(unmapped(at))?;
        if self.flags(real) & VALID == 0 {
            return Err(Trap::UnwrittenRead(at));
        }
        Ok((real, self.byte(real)))
    }

    /// An 8- or 16-bit core fetches a byte of an instruction. This is not logged as a read.
    #[inline(always)]
    pub fn fetch(&self, at: Address) -> Result<u8, Trap> {
        self.read_plain(at).map_or_else(|| self.fetch_slowly(at), Ok)
    }

    #[cold]
    fn fetch_slowly(&self, at: Address) -> Result<u8, Trap> {
        Ok(self.load(self.wrap(at), Trap::UnmappedFetch)?.1)
    }

    /// An 8- or 16-bit core writes a byte.
    #[inline(always)]
    pub fn write(&mut self, at: Address, value: u8) -> Result<(), Trap> {
        if self.low.flags[index(at)] & WRITE != 0 {
            self.low.bytes[index(at)] = value;
            Ok(())
        } else {
            self.write_slowly(at, value)
        }
    }

    #[cold]
    fn write_slowly(&mut self, at: Address, value: u8) -> Result<(), Trap> {
        let at = self.wrap(at);
        if !self.is_memory(at)
            && let Some(outcome) = self.write_mapped(self.behind_mirror(at), 1, value.into())
        {
            return outcome;
        }
        let real = self.resolve(at).ok_or(Trap::UnmappedWrite(at))?;
        if self.flags(real) & ROM != 0 {
            return Err(Trap::RomWrite(at));
        }
        self.store(real, value);
        Ok(())
    }

    /// Reads a byte on the fast path. `None` if the slow path is needed.
    #[inline(always)]
    pub fn read_plain(&self, at: Address) -> Option<u8> {
        let BankTables { bytes, flags, .. } = &*self.low;
        if flags[index(at)] & READ != 0 { Some(bytes[index(at)]) } else { None }
    }

    /// Writes a byte on the fast path. `None` if the slow path is needed.
    #[inline(always)]
    pub fn write_plain(&mut self, at: Address, value: u8) -> Option<()> {
        let BankTables { bytes, flags, .. } = &mut *self.low;
        if flags[index(at)] & WRITE == 0 {
            return None;
        }
        bytes[index(at)] = value;
        Some(())
    }

    /// Reads an aligned little-endian word on the fast path. `None` if the slow path is needed.
    #[inline(always)]
    pub fn read_plain_word(&self, at: Address) -> Option<u16> {
        let bytes = &self.low.bytes;
        let low = self.plain_word(at, READ)?;
        Some(u16::from_le_bytes([bytes[low], bytes[low + 1]]))
    }

    /// Writes an aligned little-endian word on the fast path. `None` if the slow path is needed.
    #[inline(always)]
    pub fn write_plain_word(&mut self, at: Address, value: u16) -> Option<()> {
        let low = self.plain_word(at, WRITE)?;
        let bytes = &mut self.low.bytes;
        [bytes[low], bytes[low + 1]] = value.to_le_bytes();
        Some(())
    }

    /// The index of an aligned word, if both its bytes have `flag`.
    #[inline(always)]
    fn plain_word(&self, at: Address, flag: u8) -> Option<usize> {
        let flags = &self.low.flags;
        let low = index(at) & !1;
        let missing = !u16::from_le_bytes([flags[low], flags[low + 1]]);
        if at.0 & 1 == 0 && missing & u16::from_le_bytes([flag; 2]) == 0 { Some(low) } else { None }
    }

    /// Whether ROM or RAM answers at an address, and no device or mirror.
    #[inline]
    fn is_memory(&self, at: Address) -> bool {
        self.flags(at) & (ROM | RAM) != 0
    }

    /// Resolves a mirrored address to the original, unless a device hides the mirror.
    fn behind_mirror(&self, at: Address) -> Address {
        if self.map.device(at).is_some() { at } else { self.map.resolve(at).unwrap_or(at) }
    }

    /// Where a byte really lies, if there is memory or a device's latch for it.
    #[inline]
    fn resolve(&self, at: Address) -> Option<Address> {
        let at = self.wrap(at);
        if self.is_memory(at) || self.map.device(at).is_some() {
            return Some(at);
        }
        self.map.resolve(at)
    }

    /// Stores a byte on the slow path, and enables the fast path for later accesses where that is
    /// safe.
    #[inline]
    fn store(&mut self, real: Address, value: u8) {
        self.save_page(real);
        let is_watched = self.log(Direction::Write, real, value);
        if self.flags(real) & CODE != 0 && self.byte(real) != value {
            self.report_stale(real);
        }
        let BankTables { bytes, flags, .. } = self.bank_mut(real);
        let flags = &mut flags[index(real)];
        let fast = if *flags & (CODE | ROM) == 0 { READ | WRITE } else { READ };
        // A device's latch has no fast path.
        if *flags & (ROM | RAM) != 0 {
            *flags |= USED | VALID | if is_watched { 0 } else { fast };
        }
        bytes[index(real)] = value;
    }

    /// Whether a core must stop before the instruction at an address.
    #[inline(always)]
    pub fn is_hooked(&self, at: Address) -> bool {
        self.low.flags[index(at)] & HOOK != 0
    }

    /// Marks a byte as one that a core has decoded and cached.
    pub fn mark_code(&mut self, at: Address) {
        if let Some(real) = self.resolve(at) {
            self.change_flags(&(real..real + 1), |flags| flags & !WRITE | CODE);
        }
    }

    /// Notes that a marked byte or a hook has changed.
    fn report_stale(&mut self, at: Address) {
        self.stale_code.push(at);
        if let Some(stale) = &mut self.stale_for_jit {
            stale.push(at);
        }
    }

    /// Whether a marked byte or a hook has changed since [`Bus::take_stale_code`].
    #[inline(always)]
    pub fn has_stale_code(&self) -> bool {
        !self.stale_code.is_empty()
    }

    /// Takes the addresses, behind any mirror, of the marked bytes and hooks that have changed.
    pub fn take_stale_code(&mut self) -> Vec<Address> {
        std::mem::take(&mut self.stale_code)
    }

    /// Records that the stack now reaches down to this byte.
    #[inline(always)]
    pub fn note_stack(&mut self, lowest: Address) {
        self.stack_mark = self.stack_mark.min(lowest);
    }

    /// Takes the lowest stack address used since the previous call.
    pub fn take_stack_mark(&mut self) -> Option<Address> {
        let mark = std::mem::replace(&mut self.stack_mark, Address(u32::MAX));
        (mark.0 < u32::MAX).then_some(mark)
    }
}
