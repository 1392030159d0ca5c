//! Seeded random programs, run with the JIT and without.
//!
//! Each program is entered many times with new registers. In between, the host sets and clears
//! hooks, patches the code, and takes and restores snapshots. Now and then the JIT is moved to a new
//! machine.

use std::ops::Range;

use fastrand::Rng;

use super::super::Jit;
use super::super::tier::Policy;
use crate::cpu::{
    self, Bus, Core, Cost, Flow, MemoryMap, Model, Region, RegionKind, Register, Stop,
};
use crate::image::Address;

/// Compiles whatever a short sample meets.
const EAGER: Policy = Policy { least_debt: 300, sample: 400, price: 0, move_cost: 0 };
const PROGRAM_BYTES: u32 = 160;
const ROUNDS: usize = 1000;
const ROUNDS_PER_MACHINE: usize = 300;
const RAM_BYTES: u32 = 0x1000;
/// The end of RAM is left unwritten, for its guard.
const UNWRITTEN_BYTES: u32 = 0x100;

/// Where a CPU's memory lies.
struct Layout {
    model: &'static Model,
    rom: Range<Address>,
    ram: Range<Address>,
    /// The data pointer of the first byte of RAM.
    ram_pointer: u32,
    /// Whether the CPU can run code in RAM, and so rewrite it.
    runs_ram: bool,
}

impl Layout {
    fn new(cpu: &str, rom: u32, ram_pointer: u32) -> Self {
        let model = cpu::model(cpu).unwrap();
        let ram = model.data_origin + ram_pointer;
        let (rom, ram) = (Address(rom)..Address(rom + 0x2000), ram..ram + RAM_BYTES);
        Self { model, rom, ram, ram_pointer, runs_ram: model.data_origin == Address(0) }
    }

    fn map(&self) -> MemoryMap {
        let regions = [(&self.rom, RegionKind::Rom), (&self.ram, RegionKind::Ram)];
        let regions = regions.map(|(range, kind)| Region { range: range.clone(), kind }).into();
        MemoryMap { regions, ..MemoryMap::default() }
    }

    /// A value that is often a pointer, and else at the edge of a flag's range.
    fn value(&self, rng: &mut Rng, code: &[u32]) -> u32 {
        const EDGES: [u32; 12] =
            [0, 1, 9, 0x10, 31, 32, 0x7F, 0x80, 0xFF, 0x7FFF_FFFF, 0x8000_0000, u32::MAX];
        match rng.u8(..16) {
            0..=8 => self.ram_pointer + (rng.u32(..RAM_BYTES) & !3),
            9 => self.ram_pointer + rng.u32(..RAM_BYTES),
            10 => code[rng.usize(..code.len())] | rng.u32(..2),
            11..=13 => rng.choice(EDGES).unwrap(),
            _ => rng.u32(..),
        }
    }

    /// An instruction for the address `at`, whose fixed target, if it has one, is in `program`.
    fn instruction(&self, rng: &mut Rng, at: Address, program: &Range<Address>) -> Vec<u8> {
        let page = (program.start.0 >> 8) as u8;
        loop {
            let mut bytes: [u8; 6] = std::array::from_fn(|_| rng.u8(..));
            // An absolute address is seldom in memory by chance.
            bytes[2] = [bytes[2], page, bytes[2] % 16][rng.usize(..3)];
            let Some(instruction) = self.model.instruction(&bytes, at) else { continue };
            if let Flow::Jump(Some(to)) | Flow::Branch(Some(to)) | Flow::Call(Some(to)) =
                instruction.flow
                && !program.contains(&Address(to * self.model.code_unit))
            {
                continue;
            }
            return bytes[..instruction.length].to_vec();
        }
    }
}

struct Guest {
    core: Box<dyn Core>,
    bus: Bus,
    jit: Jit,
}

/// All that the host can see after a run, but for memory.
#[derive(Debug, PartialEq)]
struct Outcome {
    stop: Stop,
    pc: Address,
    cost: Cost,
    stack_mark: Option<Address>,
    registers: Vec<(&'static str, u32)>,
}

impl Guest {
    fn new(layout: &Layout, jit: Jit) -> Self {
        let map = layout.map();
        let core = layout.model.core.unwrap()(&map);
        Self { core, bus: Bus::new(map, layout.model.address_space), jit }
    }

    fn ram(&self, start: Address) -> [u8; RAM_BYTES as usize] {
        let mut bytes = [0; _];
        self.bus.peek_all(start, &mut bytes).unwrap();
        bytes
    }

    fn run(&mut self, model: &Model, cycles: u64) -> Outcome {
        let deadline = self.core.cost().cycles + cycles;
        let stop = self.jit.run(&mut *self.core, &mut self.bus, deadline);
        let named = model.registers.iter().enumerate();
        Outcome {
            stop,
            pc: self.core.pc(),
            cost: self.core.cost(),
            stack_mark: self.bus.take_stack_mark(),
            registers: named.map(|(i, it)| (it.name, self.core.register(Register(i)))).collect(),
        }
    }
}

/// A program on two machines, of which the second has the JIT.
struct Twins<'a> {
    layout: &'a Layout,
    rng: Rng,
    guests: [Guest; 2],
    program: Range<Address>,
    /// The code pointer of each instruction.
    code: Vec<u32>,
}

impl<'a> Twins<'a> {
    fn new(layout: &'a Layout, seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let is_in_ram = layout.runs_ram && rng.bool();
        let start = if is_in_ram { layout.ram.start } else { layout.rom.start } + 0x400;
        let program = start..start + PROGRAM_BYTES;
        let (mut code, mut bytes) = (Vec::new(), Vec::new());
        while bytes.len() < PROGRAM_BYTES as usize {
            let at = start + bytes.len() as u32;
            code.push(at.0 / layout.model.code_unit);
            bytes.extend(layout.instruction(&mut rng, at, &program));
        }
        let words = (RAM_BYTES - UNWRITTEN_BYTES) / 4;
        let data =
            Vec::from_iter((0..words).flat_map(|_| layout.value(&mut rng, &code).to_le_bytes()));
        let mut guests = [Jit::off(), Jit::with(EAGER)].map(|jit| Guest::new(layout, jit));
        for Guest { bus, .. } in &mut guests {
            bus.poke_all(layout.ram.start, &data).unwrap();
            bus.poke_all(layout.rom.start, &data).unwrap();
            bus.poke_all(start, &bytes).unwrap();
            bus.snapshot();
        }
        Self { layout, rng, guests, program, code }
    }

    fn on_both(&mut self, act: impl Fn(&mut dyn Core, &mut Bus)) {
        self.guests.iter_mut().for_each(|guest| act(&mut *guest.core, &mut guest.bus));
    }

    /// Does one of the things that a host may do between runs, or nothing.
    fn disturb(&mut self) {
        let pointer = self.code[self.rng.usize(..self.code.len())];
        let at = Address(pointer * self.layout.model.code_unit);
        match self.rng.u8(..100) {
            0 => {
                let bytes = self.layout.instruction(&mut self.rng, at, &self.program);
                self.on_both(|_, bus| bus.poke_all(at, &bytes).unwrap());
            }
            1..=2 => self.on_both(|_, bus| bus.hook(at)),
            3..=40 => self.on_both(|_, bus| bus.unhook(at)),
            41..=42 => self.on_both(|_, bus| bus.snapshot()),
            43..=70 => self.on_both(|_, bus| bus.restore()),
            _ => {}
        }
    }

    /// Replaces both machines with new ones that have the same memory, and one new hook.
    fn reboot(&mut self) {
        let hooked =
            Address(self.code[self.rng.usize(..self.code.len())] * self.layout.model.code_unit);
        for guest in &mut self.guests {
            let jit = std::mem::replace(&mut guest.jit, Jit::off()).for_next_machine(&*guest.core);
            let mut next = Guest::new(self.layout, jit);
            for start in [self.layout.rom.start, self.layout.ram.start] {
                let bytes = guest.ram(start);
                next.bus.poke_all(start, &bytes[..(RAM_BYTES - UNWRITTEN_BYTES) as usize]).unwrap();
            }
            next.bus.hook(hooked);
            next.bus.snapshot();
            *guest = next;
        }
    }

    fn enter_anew(&mut self) {
        for index in 0..self.layout.model.registers.len() {
            let value = self.layout.value(&mut self.rng, &self.code);
            self.on_both(|core, _| core.set_register(Register(index), value));
        }
        let top = self.layout.ram_pointer + 0x300 + 4 * self.rng.u32(..0x80);
        let stack_pointer = self.layout.model.stack_pointer();
        let entry = self.code[self.rng.usize(..self.code.len()) / 3 * 3];
        self.on_both(|core, _| {
            core.set_register(stack_pointer, top);
            core.jump(entry);
        });
    }

    fn play(&mut self, seed: u64) {
        let Layout { model, ram, .. } = self.layout;
        let mut is_stopped = true;
        for round in 0..ROUNDS {
            self.disturb();
            if round % ROUNDS_PER_MACHINE == ROUNDS_PER_MACHINE - 1 {
                self.reboot();
                is_stopped = true;
            }
            if is_stopped || self.rng.bool() {
                self.enter_anew();
            }
            let cycles = self.rng.u64(500..1500);
            let [wanted, got] = self.guests.each_mut().map(|guest| guest.run(model, cycles));
            assert_eq!(got, wanted, "{model:?}, seed {seed}, round {round}");
            let memory = self.guests.each_ref().map(|guest| guest.ram(ram.start));
            assert!(memory[0] == memory[1], "{model:?}, seed {seed}, round {round}");
            is_stopped = wanted.stop != Stop::OutOfCycles;
        }
        assert_eq!(self.guests[0].bus.ram_used(), self.guests[1].bus.ram_used());
    }
}

fn compare(seeds: Range<u64>) {
    let layouts = [
        Layout::new("z80", 0x2000, 0),
        Layout::new("8080", 0x2000, 0),
        Layout::new("6502", 0x2000, 0),
        Layout::new("65c02", 0x2000, 0),
        Layout::new("avr", 0, 0x100),
        Layout::new("cortex-m", 0x1000_0000, 0x2000_0000),
        // The RAM crosses from one bank to the next.
        Layout::new("xtensa", 0x4010_0000, 0x3FEF_F800),
    ];
    for layout in &layouts {
        let (mut compiled, mut all) = (0, 0);
        for seed in seeds.clone() {
            let mut twins = Twins::new(layout, seed);
            twins.play(seed);
            let Guest { core, jit, .. } = &twins.guests[1];
            compiled += jit.tier.as_ref().map_or(0, |tier| tier.ran_compiled);
            all += jit.inherited + core.cost().instructions;
        }
        println!("{:?}: {compiled} of {all} instructions ran compiled", layout.model);
        assert!(compiled > all / 10);
    }
}

#[test]
fn random_programs_run_as_in_the_interpreter() {
    compare(0..6);
}

#[test]
#[ignore = "takes a minute"]
fn many_random_programs_run_as_in_the_interpreter() {
    compare(6..100);
}
