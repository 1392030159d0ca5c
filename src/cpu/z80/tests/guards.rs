//! The core inside a machine.

use super::syntax::encode;
use crate::cpu::z80::Z80;
use crate::cpu::{Device, MemoryMap, Region, RegionKind, Trap};
use crate::image::{Address, Image};
use crate::machine::{self, Emulator, Event, Guard, Machine};

/// A machine with 256 bytes of ROM at 0 and 256 of RAM at 8000h, about to run `lines`.
fn calling(lines: &[&str]) -> Box<dyn Machine> {
    let map = MemoryMap {
        regions: vec![
            Region { range: Address(0)..Address(0x100), kind: RegionKind::Rom },
            Region { range: Address(0x8000)..Address(0x8100), kind: RegionKind::Ram },
        ],
        stack: Some(Address(0x80FC)..Address(0x8100)),
        ports: [(0x10, Device::constant(0x5A))].into(),
        ..MemoryMap::default()
    };
    let mut code = Vec::new();
    for line in lines {
        code.extend(hex::decode(line).unwrap_or_else(|_| encode(line, code.len() as i64).unwrap()));
    }
    let mut image = Image::default();
    image.place(Address(0), &code).unwrap();
    let mut machine = machine::build(Emulator::Native, &Z80, &map, &image).unwrap();
    set(&mut *machine, "sp", 0x8100);
    machine.set_budget(1000);
    machine.call(0).unwrap();
    machine
}

fn set(machine: &mut dyn Machine, name: &str, value: u32) {
    machine.set_register(Z80.register(name).unwrap(), value);
}

fn get(machine: &dyn Machine, name: &str) -> u32 {
    machine.register(Z80.register(name).unwrap())
}

#[test]
fn a_call_returns_after_the_data_books_t_states() {
    let mut machine = calling(&["ld b,3", "djnz 2", "ret"]);
    assert_eq!(machine.run(), Ok(Event::Returned));
    assert_eq!(machine.cost().cycles, 7 + 13 + 13 + 8 + 10);
    assert_eq!(get(&*machine, "sp"), 0x8100);
}

#[test]
fn each_guard_stops_on_the_instruction_at_fault() {
    for (line, guard, at) in [
        ("ld (10h),a", Guard::Trap(Trap::RomWrite(Address(0x10))), 1),
        ("ld (4000h),hl", Guard::Trap(Trap::UnmappedWrite(Address(0x4000))), 1),
        ("ld a,(4000h)", Guard::Trap(Trap::UnmappedRead(Address(0x4000))), 1),
        ("ld a,(8000h)", Guard::Trap(Trap::UnwrittenRead(Address(0x8000))), 1),
        ("jp 4000h", Guard::Trap(Trap::UnmappedFetch(Address(0x4000))), 0x4000),
        ("out (11h),a", Guard::Trap(Trap::Port(0x11)), 1),
        ("ed00", Guard::Trap(Trap::BadOpcode(0xED00)), 1),
        ("jr 1", Guard::Budget(1000), 1),
    ] {
        let fault = calling(&["nop", line]).run().unwrap_err();
        assert_eq!((fault.guard, fault.at), (guard, Some(Address(at))), "{line}");
    }
}

#[test]
fn only_a_push_can_overrun_the_stack() {
    let mut machine = calling(&["ld sp,8010h", "ld sp,80feh", "push bc", "pop bc", "ret"]);
    assert_eq!(machine.run(), Ok(Event::Returned));
    assert_eq!((machine.take_overflow(), machine.usage().stack), (None, Some(4)));

    let mut machine = calling(&["push bc", "push bc", "pop bc", "pop bc", "ret"]);
    assert_eq!(machine.run(), Ok(Event::Returned));
    let overflow = Guard::StackOverflow { lowest: Address(0x80FA), size: 4 };
    assert_eq!(machine.take_overflow().unwrap().guard, overflow);
}

#[test]
fn a_port_answers_whatever_the_high_byte() {
    let mut machine = calling(&["ld a,77h", "in a,(10h)", "halt"]);
    assert_eq!(machine.run(), Ok(Event::Halted));
    assert_eq!((get(&*machine, "a"), machine.pc()), (0x5A, Address(5)));
}

#[test]
fn a_hook_can_force_a_return() {
    let mut machine = calling(&["call 4", "ret", "halt"]);
    machine.hook(Address(4));
    assert_eq!(machine.run(), Ok(Event::Hook(Address(4))));
    machine.force_return().unwrap();
    assert_eq!(machine.run(), Ok(Event::Returned));
}

#[test]
fn a_restored_run_repeats_with_its_refresh_counter_and_other_bank() {
    let mut machine = calling(&["ld a,r", "exx", "inc hl", "ret"]);
    set(&mut *machine, "r", 40);
    set(&mut *machine, "hl_", 0x1234);
    machine.snapshot();
    for _ in 0..2 {
        assert_eq!(machine.run(), Ok(Event::Returned));
        assert_eq!(["a", "hl", "hl_"].map(|name| get(&*machine, name)), [42, 0x1235, 0]);
        machine.restore();
    }
}
