//! A program's bytes, with its symbols and the lines that they came from.
//!
//! The assembler, the listing reader and the file loaders all give an [`Image`], and everything
//! above them takes one.

mod address;
pub mod debug;
mod labels;
mod launcher;
mod load;
mod rewrite;
mod symbol_file;
mod symbols;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

pub use address::Address;
pub use labels::Labels;
pub use launcher::entry_from_basic;
pub use load::{Format, Home, LoadOptions, load, to_intel_hex};
pub use rewrite::{Likelihood, Rewrite, RewriteKind, Rewriter};
pub use symbol_file::load_symbols;
pub use symbols::Symbols;

use crate::diagnostic::SourceLine;

/// Whether a line holds instructions or data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    /// One instruction, with its prefixes.
    Code,
    /// A data directive.
    Data,
}

/// A run of bytes in the image, and the source line that produced it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    /// The address of the first byte.
    pub address: Address,
    /// The number of bytes.
    pub length: u32,
    /// Whether the bytes are code or data.
    pub content: Content,
    /// The source line. For a macro expansion, it is the line in the macro's body.
    pub line: SourceLine,
}

/// Why bytes could not be added to an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PlaceError {
    /// The bytes overlap some that are already in the image.
    #[error("the image overlaps itself at {first}-{last}")]
    Overlap { first: Address, last: Address },
    /// The bytes extend past the highest address.
    #[error("the bytes at {0} run past the end of the address space")]
    TooHigh(Address),
}

/// The memory that a file says its program has.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MemoryLayout {
    /// The RAM ranges, which do not overlap each other.
    pub ram: Vec<Range<Address>>,
    /// The ROM ranges. Where one overlaps a RAM range, the RAM wins.
    pub rom: Vec<Range<Address>>,
}

/// Bytes at addresses, with symbols and source lines where they are known.
#[derive(Clone, Debug, Default)]
pub struct Image {
    /// Runs of bytes by start address. They never overlap.
    segments: BTreeMap<Address, Vec<u8>>,
    /// The source line of each run of bytes. The map is shared, so that a patched copy is cheap.
    origins: Arc<BTreeMap<Address, Origin>>,
    /// The names that the program defines.
    pub symbols: Symbols,
    /// Names for places that have no source line.
    pub labels: Labels,
    /// Where the file says that execution starts.
    pub entry: Option<Address>,
    /// The CPU that the file says it is for, by a name that manifests use.
    pub cpu: Option<&'static str>,
    /// Supplies candidate source edits, if the program's compiler can apply them in place.
    pub rewriter: Option<Arc<dyn Rewriter>>,
    /// The RAM and ROM layout that the file declares.
    pub memory: Option<MemoryLayout>,
    /// The machine's own ROMs, which are not part of the program. Later ones override earlier ones.
    pub roms: Vec<(Address, Arc<[u8]>)>,
}

impl Image {
    /// Adds `bytes` at `start`, where the image must have none yet.
    pub fn place(&mut self, start: Address, bytes: &[u8]) -> Result<(), PlaceError> {
        if bytes.is_empty() {
            return Ok(());
        }
        let end = u32::try_from(bytes.len()).ok().and_then(|length| start.0.checked_add(length));
        let end = Address(end.ok_or(PlaceError::TooHigh(start))?);
        if let Some((&before, old)) = self.segments.range_mut(..end).next_back() {
            let old_end = before + old.len() as u32;
            if old_end > start {
                let last = Address(old_end.min(end).0 - 1);
                return Err(PlaceError::Overlap { first: before.max(start), last });
            }
            if old_end == start {
                old.extend_from_slice(bytes);
                return Ok(());
            }
        }
        self.segments.insert(start, bytes.to_vec());
        Ok(())
    }

    /// Puts `bytes` at `start`, over whatever is there. Source lines are kept.
    pub fn patch(&mut self, start: Address, bytes: &[u8]) -> Result<(), PlaceError> {
        for (offset, &byte) in (0..).zip(bytes) {
            let at = Address(start.0.checked_add(offset).ok_or(PlaceError::TooHigh(start))?);
            let segment = self.segments.range_mut(..=at).next_back();
            match segment.and_then(|(from, old)| old.get_mut((at.0 - from.0) as usize)) {
                Some(old) => *old = byte,
                None => self.place(at, &[byte])?,
            }
        }
        Ok(())
    }

    /// Copies the bytes and source lines of `other` over this image, with `offset` added to
    /// addresses.
    pub fn overlay(&mut self, other: &Image, offset: u32) -> Result<(), PlaceError> {
        for (from, bytes) in other.segments() {
            let start = Address(from.0.checked_add(offset).ok_or(PlaceError::TooHigh(from))?);
            self.place(start, bytes).or_else(|_| self.patch(start, bytes))?;
            Arc::make_mut(&mut self.origins)
                .extract_if(start..start + bytes.len() as u32, |_, _| true)
                .for_each(drop);
        }
        for origin in other.origins() {
            self.attribute(Origin { address: origin.address + offset, ..origin.clone() });
        }
        self.labels.overlay(&other.labels, offset);
        self.entry = other.entry.map(|entry| entry + offset).or(self.entry);
        self.cpu = self.cpu.or(other.cpu);
        self.memory = self.memory.take().or_else(|| other.memory.clone().filter(|_| offset == 0));
        Ok(())
    }

    /// Records the line that some bytes came from, in place of any other for those bytes.
    pub fn attribute(&mut self, origin: Origin) {
        let covered = origin.address..Address(origin.address.0.saturating_add(origin.length));
        Arc::make_mut(&mut self.origins).extract_if(covered, |_, _| true).for_each(drop);
        Arc::make_mut(&mut self.origins).insert(origin.address, origin);
    }

    /// The runs of bytes, in order of address.
    pub fn segments(&self) -> impl Iterator<Item = (Address, &[u8])> {
        self.segments.iter().map(|(&start, bytes)| (start, bytes.as_slice()))
    }

    /// The total number of bytes in the image.
    pub fn size(&self) -> usize {
        self.segments.values().map(Vec::len).sum()
    }

    pub fn byte(&self, at: Address) -> Option<u8> {
        let (start, bytes) = self.segments.range(..=at).next_back()?;
        bytes.get((at.0 - start.0) as usize).copied()
    }

    /// Up to `count` bytes from `start`; fewer if the image has a gap there.
    pub fn bytes(&self, start: Address, count: u32) -> Vec<u8> {
        (0..count).map_while(|offset| self.byte(start + offset)).collect()
    }

    /// Every line that gave bytes, in order of address.
    pub fn origins(&self) -> impl Iterator<Item = &Origin> {
        self.origins.values()
    }

    /// The line that gave the byte at an address.
    pub fn origin(&self, at: Address) -> Option<&Origin> {
        let (_, origin) = self.origins.range(..=at).next_back()?;
        (at.0 - origin.address.0 < origin.length).then_some(origin)
    }
}

#[cfg(test)]
mod tests {
    use super::{Address, Image};

    #[test]
    fn an_overlap_is_refused_with_its_addresses() {
        let mut image = Image::default();
        image.place(Address(0x100), &[0; 16]).unwrap();
        let error = image.place(Address(0xFC), &[0; 8]).unwrap_err();
        assert_eq!(error.to_string(), "the image overlaps itself at 0100-0103");
    }

    #[test]
    fn a_patch_replaces_bytes_and_fills_gaps() {
        let mut image = Image::default();
        image.place(Address(0), &[1, 2]).unwrap();
        image.place(Address(3), &[4, 5]).unwrap();
        image.patch(Address(1), &[7, 8, 9]).unwrap();
        assert_eq!(image.bytes(Address(0), 9), [1, 7, 8, 9, 5]);
    }
}
