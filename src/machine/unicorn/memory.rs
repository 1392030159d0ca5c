//! The bytes that Unicorn runs on, with a byte of flags beside each for the guards.
//!
//! Unicorn maps whole pages and knows nothing of holes, mirrors or unwritten RAM. So the pages
//! are ours, and it is given pointers to them. A mirror has bytes of its own, which are brought
//! up to date just before the guest reads or runs them.

use std::cell::Cell;
use std::ops::Range;

use crate::cpu::{MemoryMap, RegionKind, Trap};
use crate::image::Address;

/// The size of the pages that are mapped, saved and restored.
pub const PAGE: usize = 4096;

/// It is ROM, or RAM that has been written.
const READABLE: u8 = 1 << 0;
const ROM: u8 = 1 << 1;
const RAM: u8 = 1 << 2;
/// It has been written at some time, whatever was restored since.
const USED: u8 = 1 << 3;

/// What has been done with a page.
#[derive(Clone, Copy, Default)]
pub struct PageUse {
    /// Unicorn may keep translations of it.
    pub is_code: bool,
    /// It is put back by each restore, and so may be written.
    pub is_saved: bool,
}

/// A run of whole pages.
struct Span {
    start: u32,
    /// Unicorn changes these through a pointer.
    bytes: Vec<Cell<u8>>,
    flags: Vec<u8>,
    pages: Vec<PageUse>,
}

/// Where a byte is kept.
#[derive(Clone, Copy)]
struct Slot {
    span: usize,
    offset: usize,
}

/// A page as it was at the snapshot.
struct SavedPage {
    first: Slot,
    bytes: Vec<u8>,
    flags: Vec<u8>,
}

/// A machine's memory.
pub struct Memory {
    map: MemoryMap,
    /// The bits of an address that reach the memory.
    address_mask: u32,
    spans: Vec<Span>,
    saved: Vec<SavedPage>,
    /// Bytes that have changed behind Unicorn's back, on pages that it has run.
    pub stale: Vec<Range<u64>>,
}

impl Memory {
    /// Memory laid out by `map`, all zero.
    pub fn new(map: &MemoryMap, address_mask: u32) -> Self {
        let span = |pages: Range<usize>| Span {
            start: (pages.start * PAGE) as u32,
            bytes: vec![Cell::new(0); pages.len() * PAGE],
            flags: vec![0; pages.len() * PAGE],
            pages: vec![PageUse::default(); pages.len()],
        };
        let spans = page_runs(map).into_iter().map(span).collect();
        let mut memory =
            Self { map: map.clone(), address_mask, spans, saved: vec![], stale: vec![] };
        for region in &map.regions {
            memory.flags_of(&region.range).fill(match region.kind {
                RegionKind::Rom => ROM | READABLE,
                RegionKind::Ram => RAM,
                RegionKind::Mirror { .. } => 0,
            });
        }
        for range in &map.zeroed {
            let ram = memory.flags_of(range).iter_mut().filter(|flags| **flags & RAM != 0);
            ram.for_each(|flags| *flags |= READABLE);
        }
        memory
    }

    fn flags_of(&mut self, range: &Range<Address>) -> &mut [u8] {
        let Some(Slot { span, offset }) = self.slot(range.start) else { return &mut [] };
        &mut self.spans[span].flags[offset..][..(range.end.0 - range.start.0) as usize]
    }

    /// What is wired to the CPU.
    pub fn map(&self) -> &MemoryMap {
        &self.map
    }

    /// Each run of pages, with its address. The bytes never move.
    pub fn spans(&self) -> impl Iterator<Item = (Address, &[Cell<u8>])> {
        self.spans.iter().map(|span| (Address(span.start), &span.bytes[..]))
    }

    /// The addresses before, between and after those runs.
    pub fn gaps(&self) -> Vec<Range<u64>> {
        let ends = self.spans.iter().map(|span| u64::from(span.start) + span.bytes.len() as u64);
        let starts = self.spans.iter().map(|span| u64::from(span.start)).chain([1 << u32::BITS]);
        let gaps = [0].into_iter().chain(ends).zip(starts).map(|(from, to)| from..to);
        gaps.filter(|gap| !gap.is_empty()).collect()
    }

    /// The address that the memory sees when the CPU gives this one.
    #[inline]
    pub fn wrap(&self, address: u64) -> Address {
        Address(address as u32 & self.address_mask)
    }

    #[inline]
    fn slot(&self, at: Address) -> Option<Slot> {
        self.spans.iter().enumerate().find_map(|(span, Span { start, flags, .. })| {
            let offset = at.0.wrapping_sub(*start) as usize;
            (offset < flags.len()).then_some(Slot { span, offset })
        })
    }

    /// The first of some bytes, if they lie side by side and each has one of `any`.
    #[inline]
    fn plain(&self, start: Address, length: usize, any: u8) -> Option<Slot> {
        let slot = self.slot(start)?;
        let flags = self.spans[slot.span].flags.get(slot.offset..slot.offset + length)?;
        flags.iter().fold(true, |all, flags| all & (flags & any != 0)).then_some(slot)
    }

    /// Where a byte really lies, if there is memory for it.
    fn real(&self, at: Address) -> Option<Slot> {
        self.plain(at, 1, ROM | RAM).or_else(|| self.slot(self.map.resolve(at)?))
    }

    fn each(&self, start: Address, length: usize) -> impl Iterator<Item = Address> + use<> {
        let mask = self.address_mask;
        (0..length as u32).map(move |offset| Address((start + offset).0 & mask))
    }

    #[inline]
    fn get(&self, slot: Slot) -> u8 {
        self.spans[slot.span].bytes[slot.offset].get()
    }

    /// Changes a byte, which Unicorn does not notice by itself.
    #[inline]
    fn put(&mut self, slot: Slot, value: u8) {
        let span = &self.spans[slot.span];
        if span.bytes[slot.offset].replace(value) != value && span.pages[slot.offset / PAGE].is_code
        {
            let at = u64::from(span.start) + slot.offset as u64;
            match self.stale.last_mut() {
                Some(last) if last.end == at && !at.is_multiple_of(PAGE as u64) => last.end += 1,
                _ => self.stale.push(at..at + 1),
            }
        }
    }

    #[inline]
    fn store(&mut self, slot: Slot, value: u8) {
        self.save(slot);
        self.put(slot, value);
        self.spans[slot.span].flags[slot.offset] |= READABLE | USED;
    }

    /// The host looks at a byte.
    #[inline]
    pub fn peek(&self, at: Address) -> Option<u8> {
        self.real(at).map(|slot| self.get(slot))
    }

    /// The host looks at a run of bytes.
    pub fn peek_all(&self, start: Address, into: &mut [u8]) -> Result<(), Trap> {
        if let Some(Slot { span, offset }) = self.plain(start, into.len(), ROM | RAM) {
            let bytes = &self.spans[span].bytes[offset..];
            into.iter_mut().zip(bytes).for_each(|(copy, byte)| *copy = byte.get());
            return Ok(());
        }
        for (at, byte) in self.each(start, into.len()).zip(into) {
            *byte = self.peek(at).ok_or(Trap::UnmappedRead(at))?;
        }
        Ok(())
    }

    /// The host puts bytes in RAM or ROM.
    pub fn poke_all(&mut self, start: Address, bytes: &[u8]) -> Result<(), Trap> {
        for (at, &byte) in self.each(start, bytes.len()).zip(bytes) {
            self.store(self.real(at).ok_or(Trap::UnmappedWrite(at))?, byte);
        }
        Ok(())
    }

    /// The guest is about to read some bytes.
    #[inline]
    pub fn admit_read(&mut self, start: Address, length: usize) -> Result<(), Trap> {
        if self.plain(start, length, READABLE).is_some() {
            return Ok(());
        }
        for at in self.each(start, length) {
            let (real, own) = self.real(at).zip(self.slot(at)).ok_or(Trap::UnmappedRead(at))?;
            if self.spans[real.span].flags[real.offset] & READABLE == 0 {
                return Err(Trap::UnwrittenRead(at));
            }
            self.put(own, self.get(real));
        }
        Ok(())
    }

    /// The guest is about to run an instruction.
    #[inline]
    pub fn admit_fetch(&mut self, start: Address, length: usize) -> Result<(), Trap> {
        self.admit_read(start, length).map_err(|trap| match trap {
            Trap::UnmappedRead(at) => Trap::UnmappedFetch(at),
            other => other,
        })
    }

    /// The guest is about to write some bytes, which Unicorn will store at `start`.
    #[inline]
    pub fn admit_write(&mut self, start: Address, bytes: &[u8]) -> Result<(), Trap> {
        let Some(Slot { span, offset }) = self.plain(start, bytes.len(), RAM) else {
            return self.write(start, bytes);
        };
        let flags = &mut self.spans[span].flags[offset..][..bytes.len()];
        flags.iter_mut().for_each(|flags| *flags |= READABLE | USED);
        Ok(())
    }

    /// Writes some bytes for the guest.
    pub fn write(&mut self, start: Address, bytes: &[u8]) -> Result<(), Trap> {
        for (at, &byte) in self.each(start, bytes.len()).zip(bytes) {
            let real = self.real(at).ok_or(Trap::UnmappedWrite(at))?;
            if self.spans[real.span].flags[real.offset] & ROM != 0 {
                return Err(Trap::RomWrite(at));
            }
            self.store(real, byte);
        }
        Ok(())
    }

    /// Adds to what has been done with a page, and gives the sum. `None` if there is no page.
    pub fn use_page(&mut self, at: Address, more: PageUse) -> Option<PageUse> {
        let slot = self.slot(at)?;
        if more.is_saved {
            self.save(slot);
        }
        let page = &mut self.spans[slot.span].pages[slot.offset / PAGE];
        page.is_code |= more.is_code;
        Some(*page)
    }

    #[inline]
    fn save(&mut self, slot: Slot) {
        let page = &mut self.spans[slot.span].pages[slot.offset / PAGE];
        if !std::mem::replace(&mut page.is_saved, true) {
            let page = self.copy_page(Slot { offset: slot.offset / PAGE * PAGE, ..slot });
            // A page that is all mirror has nothing of its own to put back.
            self.saved
                .extend(page.flags.iter().any(|flags| flags & (ROM | RAM) != 0).then_some(page));
        }
    }

    #[cold]
    fn copy_page(&self, first: Slot) -> SavedPage {
        let (span, page) = (&self.spans[first.span], first.offset..first.offset + PAGE);
        let bytes = span.bytes[page.clone()].iter().map(Cell::get).collect();
        SavedPage { first, bytes, flags: span.flags[page].to_vec() }
    }

    /// Makes the memory as it is now what [`Memory::restore`] goes back to.
    pub fn snapshot(&mut self) {
        self.saved = self.saved.iter().map(|page| self.copy_page(page.first)).collect();
    }

    /// Puts back every page that has ever been written.
    pub fn restore(&mut self) {
        let saved = std::mem::take(&mut self.saved);
        for SavedPage { first, bytes, flags } in &saved {
            let span = &mut self.spans[first.span];
            for (now, then) in span.flags[first.offset..].iter_mut().zip(flags) {
                *now = *now & USED | then;
            }
            let pairs = span.bytes[first.offset..].iter().zip(bytes);
            if !span.pages[first.offset / PAGE].is_code {
                pairs.for_each(|(now, &then)| now.set(then));
            } else if pairs.fold(0, |changes, (now, then)| changes | now.get() ^ then) != 0 {
                for (offset, &then) in (first.offset..).zip(bytes) {
                    self.put(Slot { offset, ..*first }, then);
                }
            }
        }
        self.saved = saved;
    }

    /// How many bytes of RAM have been written at any time.
    pub fn ram_used(&self) -> usize {
        let flags = self.spans.iter().flat_map(|span| &span.flags);
        flags.filter(|&flags| flags & (RAM | USED) == RAM | USED).count()
    }
}

/// The numbers of the pages that hold any of a map's regions, in runs that do not touch.
fn page_runs(map: &MemoryMap) -> Vec<Range<usize>> {
    let ranges = map.regions.iter().map(|region| &region.range);
    let mut pages: Vec<_> =
        ranges.map(|r| r.start.0 as usize / PAGE..(r.end.0 as usize).div_ceil(PAGE)).collect();
    pages.sort_by_key(|run| run.start);
    pages.dedup_by(|next, run| {
        let touches = next.start <= run.end;
        if touches {
            run.end = run.end.max(next.end);
        }
        touches
    });
    pages
}
