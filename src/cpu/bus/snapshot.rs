//! Snapshots of memory, by copy on write: a page is saved when it is first written after the
//! snapshot.

use super::bank::{BankTables, PAGE, index};
use super::{Bus, CODE, READ, VALID, WRITE};
use crate::image::Address;

/// A page as it was at the snapshot.
pub struct SavedPage {
    start: Address,
    bytes: [u8; PAGE],
    flags: [u8; PAGE],
}

/// A copy of the pages written since the snapshot, against which later changes can be found.
#[derive(Default)]
pub struct MemoryMark(Vec<[u8; PAGE]>);

impl Bus {
    /// Takes a snapshot of memory and devices, for [`Bus::restore`] to go back to.
    pub fn snapshot(&mut self) {
        for SavedPage { start, .. } in std::mem::take(&mut self.saved) {
            let BankTables { flags, is_saved, .. } = self.bank_mut(start);
            is_saved[index(start) / PAGE] = false;
            flags[index(start)..][..PAGE].iter_mut().for_each(|flags| *flags &= !WRITE);
        }
        self.saved_console.clone_from(self.console.get_mut());
        self.saved_answers.clone_from(&self.served);
    }

    /// Records the current memory in `mark`, which stays valid until the next snapshot or restore.
    pub fn mark(&self, mark: &mut MemoryMark) {
        mark.0.clear();
        mark.0.extend(self.saved.iter().map(|page| *self.page(page.start)));
    }

    /// The bytes that differ from what they were at a mark.
    pub fn changes_since<'a>(&'a self, mark: &'a MemoryMark) -> impl Iterator<Item = Address> + 'a {
        let pages = self.saved.iter().enumerate().map(|(number, page)| {
            // A page that was first written after the mark still had its snapshot contents at the
            // mark.
            (page.start, mark.0.get(number).unwrap_or(&page.bytes), self.page(page.start))
        });
        pages.filter(|(_, old, new)| old != new).flat_map(|(start, old, new)| {
            (0..PAGE).filter(|&i| old[i] != new[i]).map(move |i| start + i as u32)
        })
    }

    fn page(&self, start: Address) -> &[u8; PAGE] {
        let bank = self.bank(start).expect("a page that has been written has a bank");
        &bank.bytes.as_chunks().0[index(start) / PAGE]
    }

    /// Copies the page of an address that is about to be written, unless that has been done.
    #[inline]
    pub(super) fn save_page(&mut self, at: Address) {
        let bank = self.bank_mut(at);
        let page = index(at) / PAGE;
        if !std::mem::replace(&mut bank.is_saved[page], true) {
            let [bytes, flags] = [&bank.bytes, &bank.flags].map(|table| table.as_chunks().0[page]);
            self.saved.push(SavedPage { start: Address(at.0 & !(PAGE as u32 - 1)), bytes, flags });
        }
    }

    /// Puts back the devices, and the pages that have been written since the snapshot.
    pub fn restore(&mut self) {
        let saved = std::mem::take(&mut self.saved);
        let mut stale = Vec::new();
        for page in &saved {
            let BankTables { bytes, flags, .. } = self.bank_mut(page.start);
            let [bytes, flags] = [bytes, flags]
                .map(|table| &mut table.as_chunks_mut::<PAGE>().0[index(page.start) / PAGE]);
            if flags.iter().fold(0, |all, flags| all | flags) & CODE != 0 {
                let differs = |i: usize| bytes[i] != page.bytes[i] || page.flags[i] & VALID == 0;
                let changed =
                    (0..PAGE).filter(|&i| flags[i] & (CODE | VALID) == CODE | VALID && differs(i));
                stale.extend(changed.map(|i| page.start + i as u32));
            }
            *bytes = page.bytes;
            for (now, then) in flags.iter_mut().zip(&page.flags) {
                // Bytes that were unwritten at the snapshot become unwritten again.
                *now &= if then & VALID == 0 { !(VALID | READ | WRITE) } else { !0 };
            }
        }
        self.saved = saved;
        stale.into_iter().for_each(|at| self.report_stale(at));
        self.console.get_mut().clone_from(&self.saved_console);
        self.served.clone_from(&self.saved_answers);
    }
}
