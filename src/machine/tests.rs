//! Interrupts, observers and hooks, on each of our cores.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use super::{Emulator, Event, Link, Machine, Observer, Unobtrusive, build};
use crate::asm::assemble_text;
use crate::cpu::{self, MemoryMap, Region, RegionKind, Timer, Transfer};
use crate::image::Address;

fn machine(name: &str, source: &str, timer: Option<Timer>) -> Box<dyn Machine> {
    let model = cpu::model(name).unwrap();
    let image = assemble_text(&format!(" {}", source.replace('|', "\n ")), model).unwrap().image;
    let mut map = MemoryMap { timer, ..MemoryMap::all_ram(0x1_0000) };
    if model.data_origin.0 > 0 {
        map.regions[0].kind = RegionKind::Rom;
        map.regions.push(Region {
            range: model.data_origin + 0x100..model.data_origin + 0x500,
            kind: RegionKind::Ram,
        });
    }
    let mut machine = build(Emulator::Native, model, &map, &image).unwrap();
    machine.set_budget(1_000_000);
    machine
}

#[test]
fn a_timer_interrupts_the_same_instruction_in_every_run() {
    for (name, vector, handler, counter, source) in [
        ("z80", 0xFF, 0x38, "hl", "im 1|ei|it: inc hl|jr it|org 0x38|ei|ret"),
        (
            "6502",
            0,
            0x38,
            "x",
            "* = 0|ldx #$FF|txs|cli|it: inx|jmp it|* = $38|rti|* = $FFFE|.word $38",
        ),
        (
            "8086",
            8,
            0x38,
            "bx",
            "sti|it: inc bx|jmp it|times 0x20-($-$$) nop|dw 0x38, 0|times 20 nop|iret",
        ),
        ("avr", 0x1C, 0x38, "r16", "sei|it: inc r16|rjmp it|.org 0x1C|reti"),
    ] {
        let mut machine =
            machine(name, source, Some(Timer { period: 30_001, vector: Some(vector) }));
        machine.hook(Address(handler));
        machine.snapshot();
        let runs = [None, Some(Rc::new(RefCell::new(Unobtrusive)) as _)].map(|observer| {
            machine.restore();
            machine.observe(observer);
            let start = machine.cost();
            (0..3).for_each(|_| {
                assert_eq!(machine.run(), Ok(Event::Hook(Address(handler))), "{name}")
            });
            (machine.cost() - start, machine.register(machine.model().register(counter).unwrap()))
        });
        assert_eq!(runs[0], runs[1], "{name}");
        assert!((90_003..90_300).contains(&runs[0].0.cycles), "{name}: {runs:?}");
    }
}

#[test]
fn an_observer_hears_of_calls_and_of_a_table_beside_the_code() {
    #[derive(Default)]
    struct Ears(Vec<Link>, Vec<(u32, u8)>);

    impl Observer for Ears {
        fn executed(&mut self, _: Address, _: &dyn Machine) {}
        fn follows_calls(&self) -> bool {
            true
        }
        fn linked(&mut self, link: Link, _: Address, _: &dyn Machine) {
            self.0.push(link);
        }
        fn watched(&self) -> &[Range<Address>] {
            &[Address(0)..Address(0x100), Address(0x100)..Address(0x200)]
        }
        fn transferred(&mut self, transfer: Transfer) {
            self.1.push((transfer.at.0, transfer.value));
        }
    }

    let mut machine = machine(
        "z80",
        "xor a|call nz, 0|call z, it|halt|it: ld a, (table)|ret z|table: db 42",
        None,
    );
    let ears = Rc::new(RefCell::new(Ears::default()));
    machine.observe(Some(ears.clone()));
    machine.hook(Address(8));
    machine.unhook(Address(8));
    assert_eq!(machine.run(), Ok(Event::Halted));
    assert_eq!(
        (&ears.borrow().0[..], &ears.borrow().1[..]),
        (&[Link::Call, Link::Return][..], &[(12, 42)][..])
    );
}
