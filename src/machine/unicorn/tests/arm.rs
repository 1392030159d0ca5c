//! Small Thumb programs.

use super::{get, region};
use crate::cpu::cortex_m::CORTEX_M;
use crate::cpu::{MemoryMap, RegionKind, Trap};
use crate::image::{Address, Image};
use crate::machine::{self, Emulator, Event, Guard, Machine};

const FLASH: u32 = 0x1000_0000;
const START: u32 = FLASH + 8;
const STACK_TOP: u32 = 0x2000_0400;
const BX_LR: u16 = 0x4770;

/// A machine in its reset state, with `code` behind a vector table and a stack of 64 bytes.
fn reset(code: &[u16]) -> Box<dyn Machine> {
    let regions = vec![
        region(FLASH, FLASH + 0x100, RegionKind::Rom),
        region(0x2000_0000, STACK_TOP, RegionKind::Ram),
    ];
    let stack = Some(Address(STACK_TOP - 64)..Address(STACK_TOP));
    let map = MemoryMap { regions, stack, stubbed_interrupts: [7].into(), ..MemoryMap::default() };
    let mut bytes = [STACK_TOP, START | 1].map(u32::to_le_bytes).concat();
    bytes.extend(code.iter().flat_map(|half| half.to_le_bytes()));
    let mut image = Image::default();
    image.place(Address(FLASH), &bytes).unwrap();
    let mut machine = machine::build(Emulator::Unicorn, &CORTEX_M, &map, &image).unwrap();
    machine.set_budget(1000);
    machine
}

fn called(code: &[u16]) -> Box<dyn Machine> {
    let mut machine = reset(code);
    machine.call(START).unwrap();
    machine
}

#[test]
fn it_starts_from_its_vector_table() {
    // mov r0, sp; svc 7; wfi
    let mut machine = reset(&[0x4668, 0xDF07, 0xBF30]);
    assert_eq!([machine.run(), machine.run()], [Ok(Event::Interrupt(7)), Ok(Event::Halted)]);
    assert_eq!(get(&*machine, "r0"), STACK_TOP);
}

#[test]
fn each_guard_fires() {
    let trap = |trap| Guard::Trap(trap);
    let cases: [(&[u16], Guard); 6] = [
        (&[0xE7FE], Guard::InstructionBudget(1000)), // b .
        (&[0x2041, 0x4700], trap(Trap::UnmappedFetch(Address(0x40)))), // movs r0, #0x41; bx r0
        (&[0x4700], trap(Trap::UnmappedFetch(Address(0)))), // bx r0
        (&[0x6840], trap(Trap::UnmappedRead(Address(4)))), // ldr r0, [r0, #4]
        (&[0xB081, 0x9800], trap(Trap::UnwrittenRead(Address(STACK_TOP - 4)))), // sub sp; ldr
        (&[0xDE01], trap(Trap::BadOpcode(0xDE01))),  // udf 1
    ];
    for (code, guard) in cases {
        assert_eq!(called(code).run().unwrap_err().guard, guard, "{code:04X?}");
    }
}

#[test]
fn a_frame_too_large_for_the_stack_is_an_overrun() {
    // sub sp, #68; add sp, #68
    let mut machine = called(&[0xB091, 0xB011, BX_LR]);
    assert_eq!(machine.run(), Ok(Event::Returned));
    let overflow = Guard::StackOverflow { lowest: Address(STACK_TOP - 68), size: 64 };
    assert_eq!(machine.take_overflow().unwrap().guard, overflow);
}

#[test]
fn hints_do_nothing() {
    // sev; wfe; yield; yield.w; movs r0, #5
    let mut machine = called(&[0xBF40, 0xBF20, 0xBF10, 0xF3AF, 0x8001, 0x2005, BX_LR]);
    assert_eq!((machine.run(), get(&*machine, "r0")), (Ok(Event::Returned), 5));
}

#[test]
fn a_guarded_write_in_an_it_block_leaves_no_condition_behind() {
    // cmp r0, #0; it eq; pusheq {r0}; cmp r0, #1; b next; next: movs r0, #5; pop {r1}
    let mut machine = called(&[0x2800, 0xBF08, 0xB401, 0x2801, 0xE7FF, 0x2005, 0xBC02, BX_LR]);
    assert_eq!((machine.run(), get(&*machine, "r0")), (Ok(Event::Returned), 5));
}
