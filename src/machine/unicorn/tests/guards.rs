//! Small x86 programs, which must fare alike on our core and on Unicorn.

use std::cell::RefCell;
use std::rc::Rc;

use super::{get, region, set};
use crate::asm::assemble_text;
use crate::cpu::x86::{I386, I8086};
use crate::cpu::{Device, MemoryMap, Model, RegionKind, Trap};
use crate::image::Address;
use crate::machine::{self, Crash, Emulator, Event, Guard, Machine, Unobtrusive};

const GUARDED: [Emulator; 3] = [Emulator::Native, Emulator::Unicorn, Emulator::Both];
const START: u32 = 0x100;

/// A machine that has been called into `source`, whose lines are separated by `|`. The program lies
/// in RAM, with a stack of 32 bytes below 200h. ROM is at 300h, and the RAM again at 2000h.
fn called_on(model: &'static Model, emulator: Emulator, source: &str) -> Box<dyn Machine> {
    let mut regions =
        vec![region(0, 0x200, RegionKind::Ram), region(0x300, 0x400, RegionKind::Rom)];
    let mirror = region(0x2000, 0x2400, RegionKind::Mirror { of: Address(0), length: 0x200 });
    regions.extend((emulator != Emulator::UnicornBare).then_some(mirror));
    let map = MemoryMap {
        regions,
        stack: Some(Address(0x1E0)..Address(0x200)),
        ports: [(0x40, Device::constant(0x5A))].into(),
        stubbed_interrupts: [0x10].into(),
        ..MemoryMap::default()
    };
    let source = format!("org {START}\n{}", source.replace('|', "\n"));
    let image = assemble_text(&source, &I8086).unwrap().image;
    let mut machine = machine::build(emulator, model, &map, &image).unwrap();
    set(&mut *machine, "sp", 0x200);
    machine.set_budget(10_000);
    machine.call(START).unwrap();
    machine
}

fn called(emulator: Emulator, source: &str) -> Box<dyn Machine> {
    called_on(&I8086, emulator, source)
}

fn observed(emulator: Emulator, source: &str) -> Box<dyn Machine> {
    let mut machine = called(emulator, source);
    machine.observe(Some(Rc::new(RefCell::new(Unobtrusive))));
    machine
}

#[test]
fn each_guard_fires_at_the_same_instruction() {
    let cases = [
        ("nop|mov al, [0x200]", Trap::UnmappedRead(Address(0x200)), 0x101),
        ("nop|mov al, [0x8123]", Trap::UnmappedRead(Address(0x8123)), 0x101),
        ("nop|mov [0x1FF], ax", Trap::UnmappedWrite(Address(0x200)), 0x101),
        ("nop|mov [0x8123], al", Trap::UnmappedWrite(Address(0x8123)), 0x101),
        ("nop|mov [0x300], al", Trap::RomWrite(Address(0x300)), 0x101),
        ("mov [0x10], al|mov ax, [0x10]", Trap::UnwrittenRead(Address(0x11)), 0x103),
        ("jmp 0x250", Trap::UnmappedFetch(Address(0x250)), 0x250),
        ("jmp 0x9000:5", Trap::UnmappedFetch(Address(0x90005)), 0x90005),
        ("in al, 0x40|out 0x41, al", Trap::Port(0x41), 0x102),
        ("nop|int 0x21", Trap::Interrupt(0x21), 0x101),
        ("nop|div bl", Trap::Interrupt(0), 0x101),
        ("nop|db 0x0F, 0x0B", Trap::BadOpcode(0x0F), 0x101),
    ];
    for (source, trap, at) in cases {
        for emulator in GUARDED {
            let Crash { guard, at: found, .. } = called(emulator, source).run().unwrap_err();
            assert_eq!(
                (guard, found),
                (Guard::Trap(trap), Some(Address(at))),
                "{emulator:?}: {source}"
            );
        }
    }
}

#[test]
fn programs_leave_the_same_result_after_as_many_instructions() {
    let cases = [
        ("in al, 0x40|ret", 0x5A),
        ("mov byte [0x2210], 7|mov al, [0x10]|add al, [0x2010]|ret", 14),
        ("mov bx, 0xFFFF|mov es, bx|mov byte [es:0x20], 9|mov al, [0x10]|ret", 9),
        ("mov byte [next + 1], 3|next: mov al, 1|ret", 3),
        ("call 0x2000 + f|mov byte [f + 1], 4|call 0x2000 + f|ret|f: add al, 1|ret", 5),
        ("mov cx, 5|mov di, 0x10|rep stosb|rep stosb|mov ax, di|ret", 0x15),
        // Flags that are worked out late must survive the guards on these writes.
        ("mov cl, 2|cmp cl, 3|rep stosb|adc al, 0|ret", 1),
        ("cmp cl, 3|pushf|jmp on|on: adc al, 0|pop cx|ret", 1),
        ("inc cx|add bl, 0xF0|sub bl, 0xF1|loopne on|on: adc al, 0|ret", 1),
        ("call 0x10:f - 0x100|inc ax|ret|f: mov al, 2|retf", 3),
        ("mov word [0x84], h|mov [0x86], cs|int 0x21|inc ax|ret|h: mov al, 6|iret", 7),
        // Each of three divide errors is interrupt 0.
        ("mov word [0], h|mov [2], cs|h: inc ax|mov sp, 0x1FE|cmp al, 4|je e|div bl|e: ret", 4),
    ];
    for (source, ax) in cases {
        let native = (called(Emulator::Native, source), observed(Emulator::Unicorn, source));
        let counts = [native.0, native.1, called(Emulator::Unicorn, source)].map(|mut machine| {
            assert_eq!(
                (machine.run(), get(&*machine, "ax")),
                (Ok(Event::Returned), ax),
                "{source}"
            );
            machine.cost().instructions
        });
        assert_eq!(counts, [counts[0]; 3], "{source}");
    }
}

#[test]
fn endless_loops_use_up_the_budget() {
    for source in ["jmp $", "again: mov cx, 64|mov di, 0|rep stosb|jmp again"] {
        for emulator in [Emulator::Unicorn, Emulator::UnicornBare] {
            let fault = called(emulator, source).run().unwrap_err();
            assert_eq!(fault.guard, Guard::InstructionBudget(10_000), "{emulator:?}: {source}");
        }
    }
}

#[test]
fn a_stack_overrun_is_recorded_and_the_run_goes_on() {
    let source = "mov cx, 17|more: push ax|loop more|add sp, 34|ret";
    for emulator in GUARDED {
        let mut machine = observed(emulator, source);
        assert_eq!(machine.run(), Ok(Event::Returned));
        let fault = machine.take_overflow().unwrap();
        assert_eq!(fault.guard, Guard::StackOverflow { lowest: Address(0x1DC), size: 32 });
        assert_eq!((fault.at, machine.usage().stack), (Some(Address(0x103)), Some(36)));
    }
}

#[test]
fn hooks_and_stubs_stop_a_run_that_then_goes_on() {
    let source = "mov cl, 2|again: inc ax|inc ax|loop again|int 0x10|call 0x7000|hlt|ret";
    let (inner, rom_call) = (Address(0x103), Address(0x7000));
    for emulator in GUARDED.into_iter().chain([Emulator::UnicornBare]) {
        let mut machine = called(emulator, source);
        machine.hook(inner);
        machine.hook(rom_call);
        for ax in [1, 3] {
            assert_eq!((machine.run(), get(&*machine, "ax")), (Ok(Event::Hook(inner)), ax));
        }
        assert_eq!(machine.run(), Ok(Event::Interrupt(0x10)), "{emulator:?}");
        assert_eq!(machine.run(), Ok(Event::Hook(rom_call)), "{emulator:?}");
        machine.force_return().unwrap();
        assert_eq!([machine.run(), machine.run()], [Ok(Event::Halted), Ok(Event::Returned)]);
    }
}

#[test]
fn restoring_brings_back_registers_code_and_unwritten_ram() {
    for emulator in GUARDED {
        let mut machine = called(emulator, "add al, 1|mov bl, [0x10]|ret");
        machine.snapshot();
        machine.write(Address(0x10), &[0]).unwrap();
        machine.write(Address(START + 1), &[5]).unwrap();
        assert_eq!((machine.run(), get(&*machine, "al")), (Ok(Event::Returned), 5));
        machine.restore();
        let guard = machine.run().unwrap_err().guard;
        assert_eq!(
            (guard, get(&*machine, "al")),
            (Guard::Trap(Trap::UnwrittenRead(Address(0x10))), 1)
        );
    }
}

#[test]
fn code_runs_from_a_mirror_whatever_was_there_before() {
    // The mirror first holds the same opcode with an operand that no x86 has.
    let source = "mov word [0x10], 0xC08D|mov ax, [0x2010]|mov word [0x10], 0x078D|\
                  mov byte [0x12], 0xC3|mov bx, 7|jmp 0x2010";
    for emulator in GUARDED {
        let mut machine = called(emulator, source);
        assert_eq!((machine.run(), get(&*machine, "ax")), (Ok(Event::Returned), 7), "{emulator:?}");
    }
}

#[test]
fn the_instruction_pointer_wraps_round_its_segment() {
    // The segment ends at 10Fh, and starts where there is no memory.
    let source = "jmp 0xF011:0xFFFF|times 10 db 0|nop|hlt";
    for emulator in GUARDED {
        let guard = called(emulator, source).run().unwrap_err().guard;
        assert_eq!(guard, Guard::Trap(Trap::UnmappedFetch(Address(0xF0110))), "{emulator:?}");
    }
}

#[test]
fn a_386_has_wide_registers() {
    // shl eax, 16
    let mut machine = called_on(&I386, Emulator::Unicorn, "db 0x66, 0xC1, 0xE0, 16|ret");
    set(&mut *machine, "ax", 0x1234);
    assert_eq!((machine.run(), get(&*machine, "eax")), (Ok(Event::Returned), 0x1234_0000));
}

#[test]
fn a_disagreement_names_the_instruction_from_which_the_two_stay_apart() {
    let cases = [
        ("pushf|popf|push sp|pop ax|ret", 0x102, "PUSH SP"),
        ("pushf|pop ax|ret", 0x100, "top four bits"),
        ("inc ax|mov cl, 32|shl ax, cl|ret", 0x103, "all of CL"),
        ("nop|db 0x60, 0x61|ret", 0x101, "another meaning"),
        (
            "mov di, fill|mov al, 0x90|mov cx, 2|fill: rep stosb|mov ax, cx|ret",
            0x108,
            "overwrites itself",
        ),
    ];
    for (source, at, reason) in cases {
        let mut machine = observed(Emulator::Both, source);
        let told = machine.run().err();
        get(&*machine, "ax");
        let fault = told.or(machine.take_overflow()).unwrap();
        assert_eq!((fault.guard, fault.at), (Guard::Disagreement, Some(Address(at))), "{source}");
        assert!(fault.detail.last().unwrap().contains(reason), "{source}: {:?}", fault.detail);
    }
}

#[test]
fn a_difference_that_the_host_never_sees_is_no_disagreement() {
    let mut machine = called(Emulator::Both, "push sp|pop bx|mov al, 1|ret");
    assert_eq!((machine.run(), get(&*machine, "ax")), (Ok(Event::Returned), 1));
    assert_eq!(machine.take_overflow(), None);
}
