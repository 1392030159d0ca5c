//! Every x86 mnemonic with every kind of operand, and tangles of jumps, beside NASM.

use std::collections::BTreeSet;
use std::fs;

use super::peers::peer;
use super::{assembled, model};
use crate::asm::assemble_text;

const PRELUDE: &str = "org 0x20\nback:\nsmall equ 5\n";

const BARE: &str = "aaa aad aam aas cbw clc cld cli cmc cmpsb cmpsw cwd daa das fwait hlt insb \
    insw int3 into iret iretw lahf leave lodsb lodsw movsb movsw nop outsb outsw popa popaw popf \
    popfw pusha pushaw pushf pushfw ret retf retfw retn retnw retw sahf salc scasb scasw stc std \
    sti stosb stosw wait xlat xlatb lock rep repne cs";
const UNARY: &str = "aad aam call dec div idiv imul inc int jmp mul neg not pop push ret retf";
const BRANCHES: &str = "ja jae jb jbe jc je jg jge jl jle jna jnae jnb jnbe jnc jne jng jnge jnl \
    jnle jno jnp jns jnz jo jp jpe jpo js jz jcxz loop loope loopne loopnz loopz jmp call";
const BINARY: &str = "adc add and bound cmp enter imul in lds lea les mov or out rcl rcr rol ror \
    sal sar sbb shl shr sub test xchg xor";

const OPERANDS: &str = "al, cl, bh, ax, dx, si, es, ds, [bx], [0x1234], [es:bp+di-2], byte [si+1], \
    word [back], 0, 1, small, -1, 127, 128, -129, 0xFF80, 0x1234, back, byte 5, word 5, \
    strict word 5, strict byte -3";
const TARGETS: &str = "$, $+129, $+130, $-126, $-127, short $+9, near $+9, back, 0x4321";
const FAR_TARGETS: &str = "far [bx], near [bx], far [cs:0x10], 0xF000:0xFFF0, 1:back, word $";
const REGISTERS: &str =
    "al, cl, dl, bl, ah, ch, dh, bh, ax, cx, dx, bx, sp, bp, si, di, es, ss, ds";
const BASES: &str = "bx, bp, si, di, bx+si, di+bx, bp+si, bp+di, cs:bx, ss:bp, ds:si, byte bx, \
    word bp+di, 2*3+bx, bx-4+si, (bx+1), ax, bx+bp, si+di, bx-si";
const DISPLACEMENTS: &str = "+0, +127, +128, -128, -129, +0xFFFF, +0x8000, +back, +back-$$, +small";
const PREFIXED: &str = "rep movsb, repne scasw, repz cmpsb, es lodsb, cs rep movsw, rep es movsw, \
    lock inc word [es:bx], es xlatb, cs jmp [bx], es jmp $, cs call $, mov ds:[bx] ax, push cs";

fn forms() -> Vec<String> {
    let list = |text: &'static str| text.split(", ");
    let words = str::split_whitespace;
    let mut forms: Vec<String> =
        words(BARE).chain(list(PREFIXED)).map(|form| form.replace("] ", "], ")).collect();
    for mnemonic in words(UNARY) {
        let operands = list(OPERANDS).chain(list(REGISTERS));
        forms.extend(operands.map(|operand| format!("{mnemonic} {operand}")));
    }
    for mnemonic in words(BRANCHES) {
        forms.extend(list(TARGETS).map(|target| format!("{mnemonic} {target}")));
    }
    forms.extend(list(FAR_TARGETS).flat_map(|to| [format!("jmp {to}"), format!("call {to}")]));
    for (mnemonics, operands) in [(BINARY, OPERANDS), ("mov xchg test sub", REGISTERS)] {
        for (mnemonic, a) in words(mnemonics).flat_map(|m| list(operands).map(move |a| (m, a))) {
            forms.extend(list(operands).map(|b| format!("{mnemonic} {a}, {b}")));
        }
    }
    for a in list(OPERANDS) {
        forms.extend(list(OPERANDS).map(|b| format!("imul cx, {a}, {b}")));
    }
    for base in list(BASES) {
        forms.push(format!("mov ax, [{base}]"));
        forms.extend(list(DISPLACEMENTS).map(|plus| format!("mov [{base}{plus}], cl")));
    }
    forms
}

/// Each form stands alone in 16 bytes, so that no difference has echoes.
fn source(forms: &[&String]) -> String {
    let lines = forms.iter().map(|form| format!("{form}\nalign 16, db 0\n"));
    lines.fold(PRELUDE.to_owned(), |text, line| text + &line)
}

/// The forms that NASM takes without a word of doubt, and its bytes for them.
fn nasm_takes<'a>(cpu: &str, forms: &'a [String]) -> (Vec<&'a String>, Vec<u8>) {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut taken: Vec<_> = forms.iter().collect();
    loop {
        fs::write(&file, source(&taken)).unwrap();
        let (bytes, messages) = peer(cpu, file.path(), &[]);
        let numbers = messages.lines().filter_map(|line| line.split(':').nth(1)?.parse().ok());
        let first = PRELUDE.lines().count() + 1;
        let refused: BTreeSet<usize> = numbers.map(|number: usize| (number - first) / 2).collect();
        if refused.is_empty() {
            return (taken, bytes.expect(&messages));
        }
        taken = (0..)
            .zip(taken)
            .filter(|(at, _)| !refused.contains(at))
            .map(|(_, form)| form)
            .collect();
    }
}

#[test]
#[ignore = "needs nasm"]
fn every_form_gives_nasms_bytes_or_is_refused_as_nasm_refuses_it() {
    let forms = forms();
    let mut differences = Vec::new();
    for cpu in ["8086", "80186"] {
        let (taken, bytes) = nasm_takes(cpu, &forms);
        println!("{cpu}: NASM takes {} of {} forms", taken.len(), forms.len());
        assert!(taken.len() > 3000);
        let mut theirs = (0..).step_by(16).zip(taken.iter().zip(bytes.chunks(16))).peekable();
        for form in &forms {
            let found = theirs.next_if(|(_, (taken, _))| **taken == form);
            let (offset, expected) = found.map_or((0, None), |(at, (_, bytes))| (at, Some(bytes)));
            let text = format!("{PRELUDE}resb {offset}\n{form}\nalign 16, db 0");
            let ours =
                assemble_text(&text, model(cpu)).ok().map(|ours| ours.binary().split_off(offset));
            if ours.as_deref() != expected {
                let [ours, nasm] =
                    [ours.as_deref(), expected].map(|bytes| bytes.map(|b| hex::encode(&b[..7])));
                differences.push(format!("{cpu}: {form}: ours {ours:?}, NASM {nasm:?}"));
            }
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

#[test]
#[ignore = "needs nasm"]
fn tangles_of_jumps_are_sized_as_nasm_sizes_them() {
    const LABELS: usize = 120;
    let file = tempfile::NamedTempFile::new().unwrap();
    for seed in 0..60 {
        let mut random = fastrand::Rng::with_seed(seed);
        let line = |at: usize| {
            let to = random.usize(at.saturating_sub(20)..(at + 20).min(LABELS));
            let form = ["jmp ", "jz ", "jl ", "add bx, $-"][random.usize(..4)];
            format!("at{at}: {form}at{to}\ntimes {} nop\n", random.usize(..12))
        };
        let text: String = (0..LABELS).map(line).collect();
        fs::write(&file, &text).unwrap();
        assert!(
            Some(assembled("8086", &text).binary()) == peer("8086", file.path(), &[]).0,
            "seed {seed}"
        );
    }
}
