//! Logging reads and writes for an observer. Bytes that are not watched keep their fast path.

use std::ops::Range;

use super::{Bus, READ, VALID, WRITE};
use crate::cpu::map::Region;
use crate::image::Address;

/// Whether a byte is read or written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Read,
    Write,
}

/// One read of memory by the guest, or one write by the guest or the host.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Transfer {
    pub direction: Direction,
    /// The address accessed, after resolving any mirror.
    pub at: Address,
    pub value: u8,
}

impl Bus {
    /// Starts logging the reads and writes in these ranges, and stops logging any others. The
    /// ranges must not overlap.
    pub fn watch(&mut self, ranges: &[Range<Address>]) {
        for range in std::mem::take(&mut self.watched) {
            self.change_flags(
                &range,
                |flags| if flags & VALID != 0 { flags | READ } else { flags },
            );
        }
        let mapped = self.map.regions.iter().flat_map(|Region { range: region, .. }| {
            ranges.iter().map(|range| range.start.max(region.start)..range.end.min(region.end))
        });
        let mut watched: Vec<_> = mapped.filter(|range| !range.is_empty()).collect();
        watched.sort_by_key(|range| range.start);
        watched.iter().for_each(|range| self.change_flags(range, |flags| flags & !(READ | WRITE)));
        self.watched = watched;
        self.transfers.get_mut().clear();
    }

    /// Whether any byte is watched.
    #[inline]
    pub fn is_watched(&self) -> bool {
        !self.watched.is_empty()
    }

    /// Logs a transfer if its byte is watched, and says whether it is.
    #[inline]
    pub(super) fn log(&self, direction: Direction, at: Address, value: u8) -> bool {
        let next = self.watched.partition_point(|range| range.end <= at);
        let is_watched = self.watched.get(next).is_some_and(|range| range.start <= at);
        if is_watched {
            self.transfers.borrow_mut().push(Transfer { direction, at, value });
        }
        is_watched
    }

    /// Takes the reads and writes logged since the previous call, in order.
    pub fn take_transfers(&mut self) -> impl Iterator<Item = Transfer> {
        self.transfers.get_mut().drain(..)
    }
}
