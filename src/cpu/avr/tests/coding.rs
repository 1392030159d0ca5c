//! The encoder, the disassembler and the mutations.

use proptest::prelude::{any, prop_assert, proptest};

use super::{AVR, assemble, encode};
use crate::cpu::avr::opcodes::FORMS;
use crate::cpu::avr::syntax::Bits;
use crate::cpu::{Flow, Instruction, MutationKind};
use crate::testing::seeded;

fn decode(bytes: &[u8], pointer: u32) -> Instruction {
    (AVR.decode)(bytes, pointer).unwrap()
}

#[test]
fn no_opcode_is_in_two_rows() {
    for opcode in 0..=0xFFFF {
        let rows = FORMS.iter().filter(|form| form.syntax.matches(Bits(opcode << 16)));
        assert!(rows.count() <= 1, "{opcode:04X}");
    }
}

#[test]
fn encoding_undoes_disassembly() {
    for opcode in (0..=0xFFFF).filter(|opcode| opcode % 13 == 0 || opcode >> 12 == 9) {
        let bytes = Bits(opcode << 16 | 0x1234).to_bytes(2);
        let Some(instruction) = (AVR.decode)(&bytes, 100) else { continue };
        let again = encode(&instruction.text, 100).unwrap();
        assert_eq!(decode(&again, 100), instruction);
        let has_two_encodings = ["lpm", "elpm"].contains(&instruction.text.as_str());
        assert!(has_two_encodings || again == bytes[..instruction.length], "{instruction:?}");
    }
}

#[test]
fn other_spellings_come_back_in_the_usual_one() {
    for (written, usual) in [
        ("LD R0, Y + 5", "ldd r0, y+5"),
        ("ldd r0, z+0", "ld r0, z"),
        ("st - X, ZH", "st -x, r31"),
        ("adiw r25:r24, 1", "adiw r24, 1"),
        ("sbiw ZH:ZL, 1", "sbiw r30, 1"),
        ("movw x, r17:16", "movw r26, r16"),
        ("cbr r16, 1", "andi r16, 0xfe"),
        ("ldi r16, -1", "ldi r16, 0xff"),
        ("brbc 1, 4", "brne 0x0004"),
        ("eor r1, r1", "clr r1"),
        ("lpm r0, z", "lpm"),
        ("bset 7", "sei"),
    ] {
        assert_eq!(decode(&assemble(written, 0), 0).text, usual);
    }
}

#[test]
fn an_error_points_at_its_cause() {
    for (source, marked, message) in [
        ("ldi r3, 1", "r3", "`ldi` takes a register from r16 to r31, not r3"),
        ("adiw r25, 1", "r25", "`adiw` takes an even register from r24 to r30, not r25"),
        ("mov r1, r32", "r32", "`r32` is not a register"),
        ("ldi r16, 256", "256", "`ldi` takes a byte from -256 to 255, not 256"),
        ("ldi r16, r17", "r17", "`ldi` takes a byte here, not a register"),
        ("ldd r0, y+64", "64", "`ldd` takes a displacement from 0 to 63, not 64"),
        ("sbi 32, 0", "32", "`sbi` takes a port from 0 to 31, not 32"),
        ("ldd r0, x+1", "r0, x+1", "`ldd` does not take these operands"),
        ("push", "push", "`push` needs operands"),
        ("breq 65", "65", "the target is 64 words away, and `breq` reaches from -64 to 63"),
        ("xch z, r0", "xch", "the ATmega has no instruction `xch`"),
    ] {
        let flaw = encode(source, 0).unwrap_err();
        assert_eq!((&source[flaw.span], flaw.message.as_str()), (marked, message));
    }
}

#[test]
fn flow_names_the_target_where_it_is_fixed() {
    for (source, flow) in [
        ("rjmp 7", Flow::Jump(Some(7))),
        ("rjmp -1", Flow::Jump(Some(0xFFF))),
        ("call 0x12345", Flow::Call(Some(0x12345))),
        ("icall", Flow::Call(None)),
        ("brlt 0", Flow::Branch(Some(0))),
        ("cpse r0, r1", Flow::Branch(None)),
        ("reti", Flow::Return),
        ("lds r0, 0x100", Flow::Next),
    ] {
        assert_eq!(decode(&assemble(source, 10), 10).flow, flow, "{source}");
    }
}

#[test]
fn half_an_instruction_is_none() {
    assert_eq!((AVR.decode)(&assemble("jmp 0", 0)[..3], 0), None);
    assert_eq!((AVR.decode)(&[0], 0), None);
}

#[test]
fn mutations_change_one_thing_each() {
    let faults = |source: &str| -> Vec<String> {
        let mutations = (AVR.mutations)(&assemble(source, 0), 0);
        let changes = mutations.iter().filter(|mutation| mutation.kind != MutationKind::Drop);
        changes.map(|mutation| decode(&mutation.bytes, 0).text).collect()
    };
    assert_eq!(faults("breq 5"), ["brne 0x0005"]);
    assert_eq!(faults("sbrc r1, 7"), ["sbrs r1, 7", "sbrc r1, 0"]);
    assert_eq!(faults("andi r16, 0x0f"), ["ori r16, 0x0f", "andi r16, 0x10"]);
    assert_eq!(faults("or r1, r2"), ["and r1, r2"]);
    assert_eq!(faults("ldd r1, y+7"), ["ldd r1, y+8"]);
    assert!(faults("tst r1").is_empty());
}

proptest! {
    #![proptest_config(seeded(512))]

    #[test]
    fn a_mutation_is_as_long_as_its_instruction_and_differs(bytes in any::<[u8; 4]>()) {
        for mutation in (AVR.mutations)(&bytes, 0) {
            let original = &bytes[..decode(&bytes, 0).length];
            prop_assert!(mutation.bytes.len() == original.len() && mutation.bytes != original);
        }
    }

    #[test]
    fn no_text_makes_the_encoder_panic(
        text in "(ld|std|adiw|movw|brbs|lpm|jmp|é) [rRxyz0-9:+\\-é' ]{0,6}(,[rxyz0-9+\\-é ]{0,6})?"
    ) {
        if let Err(flaw) = encode(&text, 0) {
            prop_assert!(text.get(flaw.span).is_some());
        }
    }
}
