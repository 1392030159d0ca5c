//! Guarded memory, as a core sees it.
//!
//! Each byte has a second byte of flags beside it, so that all the guards together cost one
//! test per access. [`READ`] and [`WRITE`] say that nothing else need be done. Whatever is
//! rare (a guard, a mirror, a write to code, a page's first write since the snapshot) clears
//! them, and is dealt with out of line.

use std::cell::RefCell;
use std::ops::Range;

use super::{MemoryMap, RegionKind, Trap};
use crate::image::Address;

/// A read needs no more than the load.
const READ: u8 = 1 << 0;
/// A write needs no more than the store.
const WRITE: u8 = 1 << 1;
const ROM: u8 = 1 << 2;
const RAM: u8 = 1 << 3;
/// A core keeps a decoded instruction that depends on this byte.
const CODE: u8 = 1 << 4;
const HOOK: u8 = 1 << 5;
/// It has been written at some time, whatever was restored since.
const USED: u8 = 1 << 6;
/// It may be read, but each read is logged.
const WATCHED: u8 = 1 << 7;

const SIZE: usize = Bus::SIZE as usize;
const PAGE: usize = 256;

/// A page as it was at the snapshot.
struct SavedPage {
    start: usize,
    bytes: [u8; PAGE],
    flags: [u8; PAGE],
}

/// Both tables in one allocation, so that one pointer reaches them.
type Tables = [[u8; SIZE]; 2];
const BYTES: usize = 0;
const FLAGS: usize = 1;

/// A machine's memory, ports, hooks and stack mark.
pub struct Bus {
    tables: Box<Tables>,
    map: MemoryMap,
    saved: Vec<SavedPage>,
    is_saved: Vec<bool>,
    stale_code: Vec<Address>,
    stack_mark: Address,
    watched: Vec<usize>,
    watched_reads: RefCell<Vec<Address>>,
}

#[inline(always)]
fn index(at: Address) -> usize {
    at.0 as usize % SIZE
}

impl Bus {
    /// The size of the address space. Addresses wrap at it, as an 8086's do.
    pub const SIZE: u32 = 1 << 20;

    /// Memory laid out by `map`, all zero.
    pub fn new(map: MemoryMap) -> Self {
        // The tables come zeroed from the system, which commits only the pages in use. Every safe
        // way builds one on the stack first, and overflows a thread's in an unoptimised build.
        // SAFETY: they are arrays of bytes, for which all zeros is a value.
        #[allow(unsafe_code)]
        let mut tables = unsafe { Box::<Tables>::new_zeroed().assume_init() };
        let within = |range: &Range<Address>| {
            let end = range.end.0.min(Self::SIZE) as usize;
            (range.start.0 as usize).min(end)..end
        };
        for region in &map.regions {
            tables[FLAGS][within(&region.range)].fill(match region.kind {
                RegionKind::Rom => ROM | READ,
                RegionKind::Ram => RAM,
                RegionKind::Mirror { .. } => 0,
            });
        }
        for range in &map.zeroed {
            let ram = tables[FLAGS][within(range)].iter_mut().filter(|flags| **flags & RAM != 0);
            ram.for_each(|flags| *flags |= READ);
        }
        Self {
            tables,
            map,
            saved: Vec::new(),
            is_saved: vec![false; SIZE / PAGE],
            stale_code: Vec::new(),
            watched: Vec::new(),
            watched_reads: RefCell::default(),
            stack_mark: Address(u32::MAX),
        }
    }

    /// What is wired to the CPU.
    pub fn map(&self) -> &MemoryMap {
        &self.map
    }

    /// The guest reads a byte.
    #[inline(always)]
    pub fn read(&self, at: Address) -> Result<u8, Trap> {
        if self.tables[FLAGS][index(at)] & READ != 0 {
            Ok(self.tables[BYTES][index(at)])
        } else {
            self.read_slowly(at)
        }
    }

    #[cold]
    fn read_slowly(&self, at: Address) -> Result<u8, Trap> {
        let at = Address(index(at) as u32);
        let real = self.resolve(at).ok_or(Trap::UnmappedRead(at))?;
        match self.tables[FLAGS][real] & (READ | WATCHED) {
            0 => return Err(Trap::UnwrittenRead(at)),
            WATCHED => self.watched_reads.borrow_mut().push(Address(real as u32)),
            _ => {}
        }
        Ok(self.tables[BYTES][real])
    }

    /// The guest fetches a byte of an instruction.
    #[inline(always)]
    pub fn fetch(&self, at: Address) -> Result<u8, Trap> {
        self.read(at).map_err(|trap| match trap {
            Trap::UnmappedRead(at) => Trap::UnmappedFetch(at),
            other => other,
        })
    }

    /// The guest writes a byte.
    #[inline(always)]
    pub fn write(&mut self, at: Address, value: u8) -> Result<(), Trap> {
        if self.tables[FLAGS][index(at)] & WRITE != 0 {
            self.tables[BYTES][index(at)] = value;
            Ok(())
        } else {
            self.write_slowly(at, value)
        }
    }

    #[cold]
    fn write_slowly(&mut self, at: Address, value: u8) -> Result<(), Trap> {
        let at = Address(index(at) as u32);
        let real = self.resolve(at).ok_or(Trap::UnmappedWrite(at))?;
        if self.tables[FLAGS][real] & ROM != 0 {
            return Err(Trap::RomWrite(at));
        }
        self.store(real, value);
        Ok(())
    }

    /// The guest reads a byte, if that needs no more than the load.
    #[inline(always)]
    pub fn read_plain(&self, at: Address) -> Option<u8> {
        let [bytes, flags] = &*self.tables;
        if flags[index(at)] & READ != 0 { Some(bytes[index(at)]) } else { None }
    }

    /// The guest writes a byte, if that needs no more than the store.
    #[inline(always)]
    pub fn write_plain(&mut self, at: Address, value: u8) -> Option<()> {
        let [bytes, flags] = &mut *self.tables;
        if flags[index(at)] & WRITE == 0 {
            return None;
        }
        bytes[index(at)] = value;
        Some(())
    }

    /// The guest reads a little-endian word, if it is aligned and needs no more than the load.
    #[inline(always)]
    pub fn read_plain_word(&self, at: Address) -> Option<u16> {
        let (bytes, low) = (&self.tables[BYTES], self.plain_word(at, READ)?);
        Some(u16::from_le_bytes([bytes[low], bytes[low + 1]]))
    }

    /// The guest writes a little-endian word, if it is aligned and needs no more than the store.
    #[inline(always)]
    pub fn write_plain_word(&mut self, at: Address, value: u16) -> Option<()> {
        let low = self.plain_word(at, WRITE)?;
        let bytes = &mut self.tables[BYTES];
        [bytes[low], bytes[low + 1]] = value.to_le_bytes();
        Some(())
    }

    /// The index of an aligned word, if both its bytes have `flag`.
    #[inline(always)]
    fn plain_word(&self, at: Address, flag: u8) -> Option<usize> {
        let (flags, low) = (&self.tables[FLAGS], index(at) & !1);
        let missing = !u16::from_le_bytes([flags[low], flags[low + 1]]);
        if at.0 & 1 == 0 && missing & u16::from_le_bytes([flag; 2]) == 0 { Some(low) } else { None }
    }

    /// Where a byte really lies, if there is memory for it.
    #[inline]
    fn resolve(&self, at: Address) -> Option<usize> {
        if self.tables[FLAGS][index(at)] & (ROM | RAM) != 0 {
            return Some(index(at));
        }
        self.map.resolve(Address(index(at) as u32)).map(index)
    }

    /// Stores a byte with all the book-keeping, and opens the fast path for it if it may.
    #[inline]
    fn store(&mut self, real: usize, value: u8) {
        if !self.is_saved[real / PAGE] {
            self.save_page(real / PAGE);
        }
        let [bytes, flags] = &mut *self.tables;
        if flags[real] & CODE != 0 && bytes[real] != value {
            self.stale_code.push(Address(real as u32));
        }
        flags[real] |= USED | if flags[real] & (CODE | ROM) == 0 { READ | WRITE } else { READ };
        bytes[real] = value;
    }

    /// The host looks at a byte. No guard applies, but there must be memory.
    #[inline]
    pub fn peek(&self, at: Address) -> Option<u8> {
        self.resolve(at).map(|real| self.tables[BYTES][real])
    }

    /// The host looks at a run of bytes in place, if they lie in one region that is no mirror.
    #[inline]
    pub fn lend(&self, start: Address, length: usize) -> Option<&[u8]> {
        let region = self.map.region(start)?;
        let is_real = matches!(region.kind, RegionKind::Rom | RegionKind::Ram);
        let rest = self.tables[BYTES].get(start.0 as usize..region.range.end.0 as usize)?;
        rest.get(..length).filter(|_| is_real)
    }

    /// The host copies a run of bytes.
    pub fn peek_all(&self, start: Address, into: &mut [u8]) -> Result<(), Trap> {
        if let Some(bytes) = self.lend(start, into.len()) {
            into.copy_from_slice(bytes);
            return Ok(());
        }
        for (offset, byte) in (0..).zip(into) {
            *byte = self.peek(start + offset).ok_or(Trap::UnmappedRead(start + offset))?;
        }
        Ok(())
    }

    /// The host puts bytes in RAM or ROM.
    pub fn poke_all(&mut self, start: Address, bytes: &[u8]) -> Result<(), Trap> {
        if self.poke_data(start, bytes).is_some() {
            return Ok(());
        }
        for (offset, &byte) in (0..).zip(bytes) {
            let real = self.resolve(start + offset).ok_or(Trap::UnmappedWrite(start + offset))?;
            self.store(real, byte);
        }
        Ok(())
    }

    /// Does so in one go, if they all lie in one saved page, in RAM that holds no decoded code.
    #[inline]
    fn poke_data(&mut self, start: Address, values: &[u8]) -> Option<()> {
        let (page, offset) = (index(start) / PAGE, index(start) % PAGE);
        let [bytes, flags] =
            self.tables.each_mut().map(|table| &mut table.as_chunks_mut::<PAGE>().0[page]);
        let flags = flags[offset..].get_mut(..values.len())?;
        if !self.is_saved[page] || flags.iter().any(|flags| flags & (RAM | CODE) != RAM) {
            return None;
        }
        flags.iter_mut().for_each(|flags| *flags |= USED | READ | WRITE);
        bytes[offset..][..values.len()].copy_from_slice(values);
        Some(())
    }

    /// The guest reads a port.
    pub fn input(&self, port: u16) -> Result<u8, Trap> {
        self.map.ports.get(&port).copied().ok_or(Trap::Port(port))
    }

    /// The guest writes to a port, which must exist and takes no notice.
    pub fn output(&self, port: u16) -> Result<(), Trap> {
        self.input(port).map(drop)
    }

    /// Whether a core must stop before the instruction at an address.
    #[inline(always)]
    pub fn is_hooked(&self, at: Address) -> bool {
        self.tables[FLAGS][index(at)] & HOOK != 0
    }

    /// Makes cores stop before the instruction at an address, mapped or not.
    pub fn hook(&mut self, at: Address) {
        if !self.is_hooked(at) {
            self.tables[FLAGS][index(at)] |= HOOK;
            self.stale_code.push(at);
        }
    }

    /// Undoes [`Bus::hook`].
    #[cfg(test)]
    pub fn unhook(&mut self, at: Address) {
        if self.is_hooked(at) {
            self.tables[FLAGS][index(at)] &= !HOOK;
            self.stale_code.push(at);
        }
    }

    /// A core says that it keeps something decoded from this byte.
    pub fn mark_code(&mut self, at: Address) {
        if let Some(real) = self.resolve(at) {
            self.tables[FLAGS][real] = self.tables[FLAGS][real] & !WRITE | CODE;
        }
    }

    /// Whether a marked byte or a hook has changed since [`Bus::take_stale_code`].
    #[inline(always)]
    pub fn has_stale_code(&self) -> bool {
        !self.stale_code.is_empty()
    }

    /// The addresses of those bytes (behind any mirror) and hooks.
    pub fn take_stale_code(&mut self) -> Vec<Address> {
        std::mem::take(&mut self.stale_code)
    }

    /// Logs the guest's reads of these bytes, in place of any others.
    pub fn watch(&mut self, ranges: &[Range<Address>]) {
        let flags = &mut self.tables[FLAGS];
        for real in self.watched.drain(..) {
            flags[real] = flags[real] & !WATCHED | READ;
            // A page saved meanwhile must not take the byte for unwritten.
            let page = self.saved.iter_mut().find(|page| page.start == real / PAGE * PAGE);
            page.into_iter().for_each(|page| page.flags[real % PAGE] |= READ);
        }
        for real in
            ranges.iter().flat_map(|range| range.start.0..range.end.0).map(|at| index(Address(at)))
        {
            if flags[real] & READ != 0 {
                flags[real] = flags[real] & !(READ | WRITE) | WATCHED;
                self.watched.push(real);
            }
        }
    }

    /// The watched bytes that were read since this was last asked.
    pub fn take_watched_reads(&mut self) -> impl Iterator<Item = Address> {
        self.watched_reads.get_mut().drain(..)
    }

    /// A core says that the stack now reaches down to this byte.
    #[inline(always)]
    pub fn note_stack(&mut self, lowest: Address) {
        self.stack_mark = self.stack_mark.min(lowest);
    }

    /// The lowest byte of stack used since this was last asked.
    pub fn take_stack_mark(&mut self) -> Option<Address> {
        Some(std::mem::replace(&mut self.stack_mark, Address(u32::MAX)))
            .filter(|at| at.0 < u32::MAX)
    }

    /// Makes the memory as it is now what [`Bus::restore`] goes back to.
    pub fn snapshot(&mut self) {
        for page in self.saved.drain(..) {
            self.is_saved[page.start / PAGE] = false;
            self.tables[FLAGS][page.start..][..PAGE].iter_mut().for_each(|flags| *flags &= !WRITE);
        }
    }

    #[cold]
    fn save_page(&mut self, page: usize) {
        let start = page * PAGE;
        let [bytes, flags] = self.tables.each_ref().map(|table| table.as_chunks().0[page]);
        self.saved.push(SavedPage { start, bytes, flags });
        self.is_saved[page] = true;
    }

    /// Puts back the pages that have been written since the snapshot.
    pub fn restore(&mut self) {
        let [bytes, flags] = &mut *self.tables;
        for page in &self.saved {
            let bytes: &mut [u8; PAGE] = &mut bytes.as_chunks_mut().0[page.start / PAGE];
            let flags: &mut [u8; PAGE] = &mut flags.as_chunks_mut().0[page.start / PAGE];
            if flags.iter().fold(0, |all, flags| all | flags) & CODE != 0 {
                let changed =
                    (0..PAGE).filter(|&i| flags[i] & CODE != 0 && bytes[i] != page.bytes[i]);
                self.stale_code.extend(changed.map(|i| Address((page.start + i) as u32)));
            }
            *bytes = page.bytes;
            for (now, then) in flags.iter_mut().zip(&page.flags) {
                // What was unwritten then is unwritten again.
                *now &= if then & READ == 0 { !(READ | WRITE) } else { !0 };
            }
        }
    }

    /// How many bytes of RAM have been written at any time since the bus was made.
    pub fn ram_used(&self) -> usize {
        let ram = self.map.regions.iter().filter(|region| region.kind == RegionKind::Ram);
        let addresses = ram.flat_map(|region| region.range.start.0..region.range.end.0);
        addresses.filter(|&at| self.tables[FLAGS][index(Address(at))] & USED != 0).count()
    }
}

#[cfg(test)]
mod tests {
    use super::{Address, Bus, MemoryMap, RegionKind, Trap};
    use crate::cpu::Region;

    const ROM: Address = Address(0);
    const RAM: Address = Address(0x100);
    const MIRROR: Address = Address(0x200);
    const NOTHING: Address = Address(0x400);

    fn bus() -> Bus {
        let regions = vec![
            Region { range: ROM..RAM, kind: RegionKind::Rom },
            Region { range: RAM..MIRROR, kind: RegionKind::Ram },
            Region { range: MIRROR..NOTHING, kind: RegionKind::Mirror { of: RAM, length: 0x100 } },
        ];
        Bus::new(MemoryMap { regions, ..MemoryMap::default() })
    }

    #[test]
    fn each_guard_names_the_address() {
        let mut bus = bus();
        assert_eq!(bus.write(ROM, 1), Err(Trap::RomWrite(ROM)));
        assert_eq!(bus.write(NOTHING, 1), Err(Trap::UnmappedWrite(NOTHING)));
        assert_eq!(bus.read(NOTHING), Err(Trap::UnmappedRead(NOTHING)));
        assert_eq!(bus.fetch(NOTHING), Err(Trap::UnmappedFetch(NOTHING)));
        assert_eq!(bus.read(RAM), Err(Trap::UnwrittenRead(RAM)));
        assert_eq!(bus.input(0x40), Err(Trap::Port(0x40)));
    }

    #[test]
    fn a_mirror_repeats_its_memory() {
        let mut bus = bus();
        bus.write(MIRROR + 0x105, 7).unwrap();
        assert_eq!((bus.read(RAM + 5), bus.read(MIRROR + 5)), (Ok(7), Ok(7)));
    }

    #[test]
    fn restoring_brings_back_values_and_unwritten_bytes() {
        let mut bus = bus();
        bus.write(RAM, 1).unwrap();
        bus.snapshot();
        for _ in 0..2 {
            bus.write(RAM, 2).unwrap();
            bus.write(RAM + 1, 3).unwrap();
            bus.restore();
            assert_eq!(bus.read(RAM), Ok(1));
            assert_eq!(bus.read(RAM + 1), Err(Trap::UnwrittenRead(RAM + 1)));
        }
    }

    #[test]
    fn code_goes_stale_when_it_is_written_and_when_it_is_restored() {
        let mut bus = bus();
        bus.write(RAM, 1).unwrap();
        bus.snapshot();
        bus.mark_code(RAM);
        bus.write(RAM, 2).unwrap();
        assert_eq!(bus.take_stale_code(), [RAM]);
        bus.restore();
        assert_eq!(bus.take_stale_code(), [RAM]);
    }
}
