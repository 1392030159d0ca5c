//! Which pages of memory Unicorn has been given, and how it has used them.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::cpu::{Bus, MemoryMap};
use crate::image::Address;

/// The size of the pages that are mapped.
pub const PAGE: usize = 4096;

/// The pages mapped into Unicorn and how it uses them, by page number.
pub struct Pages {
    pub mapped: Vec<Range<usize>>,
    /// The pages of which Unicorn may hold translations.
    pub code: BTreeSet<usize>,
    /// The pages that Unicorn may write without a callback.
    pub writable: BTreeSet<usize>,
}

impl Pages {
    pub fn new(map: &MemoryMap) -> Self {
        Self { mapped: page_runs(map), code: BTreeSet::new(), writable: BTreeSet::new() }
    }

    /// The addresses before, between and after the mapped pages.
    pub fn gaps(&self) -> Vec<Range<u64>> {
        let starts = [0].into_iter().chain(self.mapped.iter().map(|run| (run.end * PAGE) as u64));
        let ends = self.mapped.iter().map(|run| (run.start * PAGE) as u64).chain([1 << u32::BITS]);
        starts.zip(ends).map(|(from, to)| from..to).filter(|gap| !gap.is_empty()).collect()
    }

    /// Takes a snapshot of the bus, and saves the pages that Unicorn may write without a callback.
    pub fn snapshot(&self, bus: &mut Bus) {
        bus.snapshot();
        self.writable.iter().for_each(|&page| bus.save(addresses(page)));
    }
}

pub fn addresses(page: usize) -> Range<Address> {
    Address((page * PAGE) as u32)..Address(((page + 1) * PAGE) as u32)
}

/// The numbers of the pages that hold any of a map's regions, in runs that do not touch.
fn page_runs(map: &MemoryMap) -> Vec<Range<usize>> {
    let devices = map.devices.iter().map(|(range, _)| range.clone());
    let ranges = map.regions.iter().map(|region| region.range.clone()).chain(devices);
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
