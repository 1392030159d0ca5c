//! Seeded random 8086 programs, on both emulators.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use fastrand::Rng;

use super::{region, set};
use crate::cpu::x86::I8086;
use crate::cpu::{Device, Flow, MemoryMap, RegionKind, Register};
use crate::image::{Address, Image};
use crate::machine::native::Native;
use crate::machine::unicorn::lockstep::{LockstepDivergence, LockstepObserver};
use crate::machine::unicorn::{Guards, Unicorn};
use crate::machine::{Event, Guard, Machine, Observer};

const RAM: u32 = 0x800;
const ROM: u32 = 0xFF000;
const HLT: u8 = 0xF4;

/// A little RAM that is seen nearly everywhere, and a page of ROM.
fn map() -> MemoryMap {
    let mirror = RegionKind::Mirror { of: Address(0), length: RAM };
    let regions = vec![
        region(0, RAM, RegionKind::Ram),
        region(RAM, ROM, mirror),
        region(ROM, ROM + 0x1000, RegionKind::Rom),
    ];
    let ports = (0..=0xFF).map(|port| (port, Device::constant(port as u8))).collect();
    MemoryMap { regions, ports, ..MemoryMap::default() }
}

/// Documented instructions with random operands. A branch skips the next instruction, and only the
/// last may go anywhere else.
fn program(rng: &mut Rng) -> Vec<u8> {
    const LENGTH: usize = 40;
    let mut instructions: Vec<Vec<u8>> = Vec::new();
    while instructions.len() < LENGTH {
        let mut bytes: Vec<u8> = (0..8).map(|_| rng.u8(..)).collect();
        let Some(instruction) = (I8086.decode)(&bytes, 0) else { continue };
        bytes.truncate(instruction.length);
        match (instruction.flow, instructions.last()) {
            (Flow::Branch(Some(_)), Some(next)) => *bytes.last_mut().unwrap() = next.len() as u8,
            (Flow::Next, Some(_)) if bytes != [HLT] => {}
            (Flow::Next, _) | (_, Some(_)) => continue,
            (_, None) => {}
        }
        instructions.push(bytes);
    }
    instructions.into_iter().rev().flatten().chain([HLT]).collect()
}

/// Puts the program and the state of a seed into a machine.
fn prepare(machine: &mut dyn Machine, seed: u64) {
    let mut rng = Rng::with_seed(seed);
    machine.restore();
    machine.write(Address(0), &(0..RAM).map(|_| rng.u8(..)).collect::<Vec<_>>()).unwrap();
    machine.write(Address(ROM), &program(&mut rng)).unwrap();
    for name in ["ax", "bx", "dx", "si", "di", "bp", "sp", "ds", "es", "ss", "flags"] {
        set(machine, name, rng.u32(..) >> rng.choice([16, 16, 22]).unwrap());
    }
    for (name, value) in [("cx", rng.u32(..40)), ("tf", 0), ("cs", ROM / 16)] {
        set(machine, name, value);
    }
    machine.jump(0);
}

/// A follower that keeps the first divergence, even if it heals.
struct Strict {
    follower: LockstepObserver,
    first: Option<LockstepDivergence>,
    steps: u64,
}

impl Observer for Strict {
    fn resumed(&mut self, native: &dyn Machine) {
        self.follower.resumed(native);
    }

    fn executed(&mut self, at: Address, native: &dyn Machine) {
        if self.first.is_none() {
            self.follower.executed(at, native);
            self.first.clone_from(&self.follower.divergence);
            self.steps += 1;
        }
    }
}

fn state(machine: &dyn Machine) -> (Vec<u32>, Vec<u8>) {
    let mut ram = vec![0; RAM as usize];
    machine.read(Address(0), &mut ram).unwrap();
    ((0..I8086.registers.len()).map(|index| machine.register(Register(index))).collect(), ram)
}

fn run_in_lock_step(programs: u64) {
    let (map, image) = (map(), Image::default());
    let unicorn = || Unicorn::new(Guards::All, &I8086, &map, &image).unwrap();
    let (mut native, mut free) = (Native::new(&I8086, &map, &image).unwrap(), unicorn());
    let follower = LockstepObserver::new(unicorn(), &map);
    let strict = Rc::new(RefCell::new(Strict { follower, first: None, steps: 0 }));
    native.observe(Some(strict.clone()));
    let (mut known, mut unknown) = (BTreeMap::new(), Vec::new());
    for seed in 0..programs {
        let before = {
            let Strict { follower, first, .. } = &mut *strict.borrow_mut();
            (*first, follower.ending) = (None, None);
            follower.forget();
            prepare(&mut follower.unicorn, seed);
            follower.unicorn.set_budget(u64::MAX);
            follower.unicorn.cost()
        };
        prepare(&mut native, seed);
        native.set_budget(1500);
        let ours = native.run();

        let Strict { follower, first, .. } = &mut *strict.borrow_mut();
        if first.is_none() {
            // Unicorn must come to the same state when it does not stop after each instruction.
            prepare(&mut free, seed);
            free.set_budget(u64::MAX);
            let outcome = free.run_for((follower.unicorn.cost() - before).instructions);
            if outcome.is_err() || state(&free) != state(&follower.unicorn) {
                unknown.push(format!("seed {seed}: a free run differs"));
            }
        }
        let guard = ours.as_ref().err().map(|fault| fault.guard);
        if first.is_none() && matches!(guard, Some(Guard::Trap(_))) {
            let theirs = follower.unicorn.step();
            if theirs.as_ref().err().map(|fault| fault.guard) != guard {
                follower.end_apart(native.pc(), &ours, &theirs.map(|_| Event::Halted));
                first.clone_from(&follower.divergence);
            }
        }
        match first.take() {
            Some(LockstepDivergence { known: Some(reason), .. }) => {
                *known.entry(reason).or_insert(0) += 1
            }
            Some(LockstepDivergence { fault, known: None }) => {
                let mut bytes = [0; 8];
                let _ = native.read(fault.at.unwrap(), &mut bytes);
                let text = (I8086.decode)(&bytes, 0).map(|instruction| instruction.text);
                unknown.push(format!("seed {seed}: {text:?} {:?}", fault.detail));
            }
            None => {}
        }
    }
    let steps = strict.borrow().steps;
    println!("{programs} programs, {steps} instructions in step; diverged at {known:?}");
    assert!(unknown.is_empty(), "{}", unknown.join("\n"));
    assert!(steps > 20 * programs);
}

#[test]
fn the_two_part_only_where_the_cpus_are_known_to_differ() {
    let programs = std::env::var("RANDOM_PROGRAMS").map_or(300, |count| count.parse().unwrap());
    run_in_lock_step(programs);
}
