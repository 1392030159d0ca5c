//! Tests of the core, alone and in a machine.

mod blocks;
mod guards;
mod i386;
mod instructions;
mod tools;
mod vectors;

use crate::asm::assemble_text;
use crate::cpu::{Device, MemoryMap, Model, Region, RegionKind};
use crate::image::{Address, Image};
use crate::machine::{self, Emulator, Event, Machine};

/// A program in a small machine. It lies in the first 256 bytes, which are RAM as a boot sector's
/// are. More RAM follows, unwritten, with a stack of 32 bytes below 200h. ROM is at 300h.
struct Guest {
    machine: Box<dyn Machine>,
    image: Image,
}

impl Guest {
    /// Assembles `source`, whose lines are separated by `|`, and calls its first instruction.
    fn new(model: &'static Model, source: &str) -> Self {
        let map = MemoryMap {
            regions: vec![
                Region { range: Address(0)..Address(0x200), kind: RegionKind::Ram },
                Region { range: Address(0x300)..Address(0x400), kind: RegionKind::Rom },
            ],
            stack: Some(Address(0x1E0)..Address(0x200)),
            ports: [(0x40, Device::constant(0x5A))].into(),
            stubbed_interrupts: [0x10].into(),
            ..MemoryMap::default()
        };
        let image = assemble_text(&source.replace('|', "\n"), model).unwrap().image;
        let machine = machine::build(Emulator::Native, model, &map, &image).unwrap();
        let mut guest = Self { machine, image };
        guest.set("sp", 0x200);
        guest.machine.set_budget(100_000);
        guest.machine.call(0).unwrap();
        guest
    }

    /// Runs the program until it returns.
    #[track_caller]
    fn finish(mut self) -> Self {
        assert_eq!(self.machine.run(), Ok(Event::Returned));
        self
    }

    fn label(&self, name: &str) -> Address {
        Address(self.image.symbols.get(name).unwrap() as u32)
    }

    fn get(&self, name: &str) -> u32 {
        self.machine.register(self.machine.model().register(name).unwrap())
    }

    fn set(&mut self, name: &str, value: u32) {
        self.machine.set_register(self.machine.model().register(name).unwrap(), value);
    }
}
