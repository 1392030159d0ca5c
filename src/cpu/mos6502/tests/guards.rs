//! Small programs on a whole machine.

use super::super::MOS_6502;
use super::encode;
use crate::cpu::{Device, MemoryMap, Region, RegionKind, Trap};
use crate::image::{Address, Image};
use crate::machine::{self, Emulator, Event, Guard, Machine};

const ROM: u32 = 0x1000;
const TIMER: u16 = 0x1704;

/// A machine with 1 KiB of RAM, about to run instructions separated by `/`.
fn called(program: &str) -> Box<dyn Machine> {
    let mut code = Vec::new();
    for text in program.split('/') {
        code.extend(encode(text, ROM + code.len() as u32).unwrap());
    }
    let mut image = Image::default();
    image.place(Address(ROM), &code).unwrap();
    let regions = vec![
        Region { range: Address(0)..Address(0x400), kind: RegionKind::Ram },
        Region { range: Address(ROM)..Address(ROM + code.len() as u32), kind: RegionKind::Rom },
    ];
    let map = MemoryMap {
        regions,
        ports: [(TIMER, Device::constant(42))].into(),
        ..MemoryMap::default()
    };
    let mut machine = machine::build(Emulator::Native, &MOS_6502, &map, &image).unwrap();
    machine.set_register(MOS_6502.register("sp").unwrap(), 0xFF);
    machine.set_budget(10_000);
    machine.call(ROM).unwrap();
    machine
}

fn accumulator_after(program: &str) -> u32 {
    let mut machine = called(program);
    assert_eq!(machine.run(), Ok(Event::Returned));
    machine.register(MOS_6502.register("a").unwrap())
}

#[test]
fn each_guard_stops_on_the_instruction_at_fault() {
    for (text, trap) in [
        ("lda $10", Trap::UnwrittenRead(Address(0x10))),
        ("lda $0400", Trap::UnmappedRead(Address(0x400))),
        ("sta $0400", Trap::UnmappedWrite(Address(0x400))),
        ("inc $1000", Trap::RomWrite(Address(ROM))),
        ("brk", Trap::Interrupt(0)),
    ] {
        let fault = called(&format!("nop / {text}")).run().unwrap_err();
        assert_eq!((fault.guard, fault.at), (Guard::Trap(trap), Some(Address(ROM + 1))));
    }
    let guard = |program| called(program).run().unwrap_err().guard;
    assert_eq!(guard("lda #2 / jmp $1001"), Guard::Trap(Trap::BadOpcode(2)));
    assert_eq!(guard("jmp $2000"), Guard::Trap(Trap::UnmappedFetch(Address(0x2000))));
    assert_eq!(guard("jmp $1000"), Guard::Budget(10_000));
}

#[test]
fn the_chip_s_idle_reads_trip_no_guard() {
    // The chip would read 0200, 0300 and 0010, and the byte after the `rts`.
    let program = "ldx #1 / stx $11 / txa / sta $02ff,x / lda $02ff,x / adc $10,x / rts";
    assert_eq!(accumulator_after(program), 2);
}

#[test]
fn ports_lie_in_memory() {
    assert_eq!(accumulator_after("sta $1704 / lda $1704 / rts"), 42);
}

#[test]
fn decimal_mode_carries_at_ten() {
    assert_eq!(accumulator_after("sed / sec / lda #$58 / adc #$46 / rts"), 0x05);
    assert_eq!(accumulator_after("sed / sec / lda #$12 / sbc #$21 / rts"), 0x91);
}

#[test]
fn a_stack_that_wraps_is_an_overrun_and_a_full_one_is_not() {
    let overflow = |pushes: u8| {
        let mut machine = called(&format!("ldx #{pushes} / pha / dex / bne $1002 / nop"));
        machine.hook(Address(ROM + 6));
        assert_eq!(machine.run(), Ok(Event::Hook(Address(ROM + 6))));
        machine.take_overflow().map(|fault| fault.guard)
    };
    assert_eq!(overflow(254), None);
    assert_eq!(overflow(255), Some(Guard::StackOverflow { lowest: Address(0xFF), size: 256 }));
}

#[test]
fn a_hook_can_stand_in_for_a_missing_rom() {
    let mut machine = called("jsr $1f1f / rts");
    machine.hook(Address(0x1F1F));
    assert_eq!(machine.run(), Ok(Event::Hook(Address(0x1F1F))));
    machine.force_return().unwrap();
    assert_eq!(machine.run(), Ok(Event::Returned));
    assert_eq!((machine.cost().instructions, machine.cost().cycles), (2, 12));
}
