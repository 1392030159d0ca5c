//! The host's accesses to guest memory. No guard applies, but the addresses must be mapped.

use super::bank::{BankTables, PAGE, index};
use super::{Bus, CODE, HOOK, RAM, READ, USED, VALID, WRITE};
use crate::cpu::core::Trap;
use crate::cpu::map::RegionKind;
use crate::image::Address;

impl Bus {
    /// Reads a byte for the host, with no guard.
    #[inline]
    pub fn peek(&self, at: Address) -> Option<u8> {
        self.resolve(at).map(|real| self.byte(real))
    }

    /// Borrows a range of bytes without copying, if they lie in one region that is not a mirror.
    #[inline]
    pub fn lend(&self, start: Address, length: usize) -> Option<&[u8]> {
        let region = self.map.region(start)?;
        let is_real = matches!(region.kind, RegionKind::Rom | RegionKind::Ram);
        let fits = is_real && length <= (region.range.end.0 - start.0) as usize;
        self.bank(start)?.bytes[index(start)..].get(..length).filter(|_| fits)
    }

    /// Copies bytes from memory into a buffer.
    pub fn peek_all(&self, start: Address, into: &mut [u8]) -> Result<(), Trap> {
        if let Some(bytes) = self.lend(start, into.len()) {
            into.copy_from_slice(bytes);
            return Ok(());
        }
        // The bytes span several banks or regions, but most halves of them do not.
        let [byte] = into else {
            let (low, high) = into.split_at_mut(into.len() / 2);
            if !low.is_empty() {
                self.peek_all(start, low)?;
                self.peek_all(start + low.len() as u32, high)?;
            }
            return Ok(());
        };
        *byte = self.peek(start).ok_or(Trap::UnmappedRead(start))?;
        Ok(())
    }

    /// Writes bytes to RAM or ROM.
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

    /// The fast path of [`Bus::poke_all`], for bytes that lie in one saved page of RAM without
    /// decoded code.
    #[inline]
    fn poke_data(&mut self, start: Address, values: &[u8]) -> Option<()> {
        let start = self.wrap(start);
        let page = index(start) / PAGE;
        if !self.watched.is_empty() || !self.bank(start)?.is_saved[page] {
            return None;
        }
        let offset = index(start) % PAGE;
        let BankTables { bytes, flags, .. } = self.bank_mut(start);
        let flags = flags.as_chunks_mut::<PAGE>().0[page][offset..].get_mut(..values.len())?;
        if flags.iter().any(|flags| flags & (RAM | CODE) != RAM) {
            return None;
        }
        flags.iter_mut().for_each(|flags| *flags |= USED | VALID | READ | WRITE);
        bytes[index(start)..][..values.len()].copy_from_slice(values);
        Some(())
    }

    /// Makes cores stop before the instruction at an address, mapped or not.
    #[inline]
    pub fn hook(&mut self, at: Address) {
        self.set_hook(at, HOOK);
    }

    /// Hooks every address that has memory.
    pub fn hook_all_memory(&mut self) {
        for region in self.map.regions.clone() {
            self.change_flags(&region.range, |flags| flags | HOOK);
            let addresses = (region.range.start.0..region.range.end.0).map(Address);
            let decoded = Vec::from_iter(addresses.filter(|&at| self.flags(at) & CODE != 0));
            decoded.into_iter().for_each(|at| self.report_stale(at));
        }
    }

    /// Undoes [`Bus::hook`].
    pub fn unhook(&mut self, at: Address) {
        self.set_hook(at, 0);
    }

    #[inline]
    fn set_hook(&mut self, at: Address, hook: u8) {
        let real = self.wrap(at);
        if self.flags(real) & HOOK != hook {
            self.bank_mut(real).flags[index(real)] ^= HOOK;
            self.report_stale(at);
        }
    }

    /// How many bytes of RAM have been written at any time since the bus was made.
    pub fn ram_used(&self) -> usize {
        let ram = self.map.regions.iter().filter(|region| region.kind == RegionKind::Ram);
        let addresses = ram.flat_map(|region| region.range.start.0..region.range.end.0);
        addresses.filter(|&at| self.flags(Address(at)) & USED != 0).count()
    }
}
