//! Names for places in a program that has symbols and no source lines.

use std::collections::BTreeMap;

use super::{Address, Image};

/// How many bytes a label of unknown size is taken to cover. A symbol file may name only a few
/// routines, and a label far back would say nothing true about an address.
const USUAL_REACH: u32 = 1024;

/// Labels by address, each with the number of bytes that it covers.
#[derive(Clone, Debug, Default)]
pub struct Labels(BTreeMap<Address, (String, u32)>);

impl Labels {
    /// Makes labels of the symbols that point into `image`. Symbols may be relative to `base`, as
    /// an 8086's are to their segment.
    pub fn guess(image: &Image, code_unit: u32, base: u32) -> Self {
        let counted_from = |base: u32| {
            let mut labels = Self::default();
            for (name, value) in image.symbols.iter() {
                let offset =
                    u32::try_from(value).ok().and_then(|pointer| pointer.checked_mul(code_unit));
                let at = offset.and_then(|offset| offset.checked_add(base)).map(Address);
                if let Some(at) = at.filter(|&at| image.byte(at).is_some()) {
                    labels.add(at, name, None);
                }
            }
            labels
        };
        Some(counted_from(0))
            .filter(|labels| !labels.is_empty())
            .unwrap_or_else(|| counted_from(base))
    }

    /// Whether there are no labels.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Adds a label. It replaces an earlier label at the same address only if it has a size.
    pub fn add(&mut self, at: Address, name: &str, size: Option<u32>) {
        if size.is_some() || !self.0.contains_key(&at) {
            self.0.insert(at, (name.to_owned(), size.unwrap_or(USUAL_REACH)));
        }
    }

    /// Adds the labels of `other`, with their addresses increased by `offset`.
    pub(super) fn overlay(&mut self, other: &Self, offset: u32) {
        let moved = other
            .0
            .iter()
            .filter_map(|(at, label)| Some((Address(at.0.checked_add(offset)?), label.clone())));
        self.0.extend(moved);
    }

    /// An address as `name` or `name+0x12`, with the distance in units of `code_unit` bytes.
    pub fn describe(&self, at: Address, code_unit: u32) -> Option<String> {
        let (start, (name, reach)) = self.0.range(..=at).next_back()?;
        match at.0 - start.0 {
            0 => Some(name.clone()),
            distance => (distance < *reach).then(|| format!("{name}+{:#x}", distance / code_unit)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Address, Image, Labels};

    fn labels(symbols: &[(&str, i64)]) -> Labels {
        let mut image = Image::default();
        image.place(Address(0x8000), &[0; 0x1000]).unwrap();
        symbols.iter().for_each(|&(name, value)| image.symbols.insert(name, value));
        Labels::guess(&image, 1, 0x8000)
    }

    #[test]
    fn an_address_is_named_by_a_label_shortly_before_it_and_never_by_a_small_constant() {
        let labels = labels(&[("make", 0x8010), ("KING", 6), ("LOSS", -1)]);
        let named = [0x8008, 0x8010, 0x8022, 0x8F00].map(|at| labels.describe(Address(at), 1));
        assert_eq!(named, [None, Some("make".into()), Some("make+0x12".into()), None]);
    }

    #[test]
    fn symbols_may_count_from_a_segment() {
        assert_eq!(labels(&[("make", 0x10)]).describe(Address(0x8011), 1).unwrap(), "make+0x1");
    }
}
