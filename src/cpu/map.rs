//! The memory map: the memory, devices and timer that are wired to a CPU.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use super::device::{Device, Input, Output};
use crate::image::Address;

/// The kind of memory in a range of addresses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RegionKind {
    /// Memory that the guest can read and run, but not write.
    Rom,
    /// Memory that the guest can read, run and write.
    Ram,
    /// A mirror of the `length` bytes at `of`, repeated to fill the region.
    Mirror { of: Address, length: u32 },
}

/// A range of addresses and the memory there.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Region {
    pub range: Range<Address>,
    pub kind: RegionKind,
}

/// A timer that ticks at a steady rate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timer {
    /// The cycles from one tick to the next.
    pub period: u64,
    /// The interrupt that each tick raises; see [`Core::interrupt`](super::Core::interrupt).
    /// Without one, the host is told of the tick.
    pub vector: Option<u32>,
}

/// Where a key lies in a key matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MatrixKey {
    pub row: u8,
    pub column: u8,
}

/// Keys that a program sees as switches, which are held down for a time and then let go.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Keypad {
    /// The key that each typed character presses.
    pub keys: BTreeMap<u8, MatrixKey>,
    /// The cycles for which a key is held down, and also the pause before the next.
    pub hold: u64,
}

/// A machine's memory, ports and stubs. Whatever it leaves out trips a guard when it is used.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MemoryMap {
    /// The regions, which do not overlap.
    pub regions: Vec<Region>,
    /// RAM that may be read before it is written, and then reads as 0.
    pub zeroed: Vec<Range<Address>>,
    /// The bytes set aside for the stack. A push below them is an overflow.
    pub stack: Option<Range<Address>>,
    pub ports: BTreeMap<u16, Device>,
    /// The memory-mapped devices. They hide any memory at their addresses, and the first match
    /// wins.
    pub devices: Vec<(Range<Address>, Device)>,
    /// What memory holds before a program is loaded, such as the machine's own ROMs.
    pub contents: Vec<(Address, Arc<[u8]>)>,
    /// The key matrix, which may have no keys.
    pub keypad: Keypad,
    /// How many cycles a busy program may poll the keyboard before it is assumed to be pondering,
    /// and is given input.
    pub longest_work: Option<u64>,
    /// What raises the interrupt line, if anything does.
    pub timer: Option<Timer>,
    /// Software interrupts that stop the core instead of going through their vectors.
    pub stubbed_interrupts: BTreeSet<u8>,
}

impl MemoryMap {
    /// A machine with nothing but `size` bytes of zeroed RAM.
    #[cfg(test)]
    pub fn all_ram(size: u32) -> Self {
        let range = Address(0)..Address(size);
        let regions = vec![Region { range: range.clone(), kind: RegionKind::Ram }];
        Self { regions, zeroed: vec![range], ..Self::default() }
    }

    /// The device at an address, with the address of the register that the byte belongs to.
    pub fn device(&self, at: Address) -> Option<(Address, Device)> {
        let (range, device) = self.devices.iter().find(|(range, _)| range.contains(&at))?;
        Some((Address(at.0 - (at.0 - range.start.0) % device.width), *device))
    }

    /// This map with fixed values for its served devices, for an emulator that cannot ask the host.
    #[cfg_attr(not(feature = "unicorn"), allow(dead_code))]
    pub fn without_served_devices(&self) -> Self {
        let mut map = self.clone();
        for device in map.ports.values_mut().chain(map.devices.iter_mut().map(|(_, it)| it)) {
            if let Input::Served { unserved, .. } = device.input {
                device.input = Input::Constant(unserved);
            }
            if let Output::Served(_) = device.output {
                device.output = Output::Ignored;
            }
        }
        map
    }

    #[inline]
    pub fn region(&self, at: Address) -> Option<&Region> {
        self.regions.iter().find(|region| region.range.contains(&at))
    }

    /// The address behind any mirror, if there is memory at it.
    pub fn resolve(&self, at: Address) -> Option<Address> {
        let region = self.region(at)?;
        let RegionKind::Mirror { of, length } = region.kind else { return Some(at) };
        let real = of + (at.0 - region.range.start.0).checked_rem(length)?;
        matches!(self.region(real)?.kind, RegionKind::Rom | RegionKind::Ram).then_some(real)
    }
}
