//! Every x86 mnemonic with every kind of operand, and tangles of jumps, beside NASM.

use std::collections::BTreeSet;
use std::fs;

use super::peers::peer;
use super::{assembled, model};
use crate::asm::assemble_text;

/// Each form stands alone in this many bytes, so that no difference has echoes.
const SLOT: usize = 8;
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
const TARGETS: &str = "$, $+129, $+130, $-126, $-127, short $+9, near $+9";
const FAR_TARGETS: &str =
    "far [bx], near [bx], far [cs:0x10], 0xF000:0xFFF0, 1:back, word $, back, 0x21";
const REGISTERS: &str =
    "al, cl, dl, bl, ah, ch, dh, bh, ax, cx, dx, bx, sp, bp, si, di, es, ss, ds";
const BASES: &str = "bx, bp, si, di, bx+si, di+bx, bp+si, bp+di, cs:bx, ss:bp, ds:si, byte bx, \
    word bp+di, 2*3+bx, bx-4+si, (bx+1), ax, bx+bp, si+di, bx-si";
const DISPLACEMENTS: &str = "+0, +127, +128, -128, -129, +0xFFF0, +0x8000, +back, +back-$$, +small";
const PREFIXED: &str = "rep movsb, repne scasw, repz cmpsb, es lodsb, cs rep movsw, rep es movsw, \
    lock inc word [es:bx], es xlatb, cs jmp [bx], es jmp $, cs call $, mov ds:[bx] ax, push cs, jz 0x21";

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

fn source(forms: &[&String]) -> String {
    let lines = forms.iter().map(|form| format!("{form}\nalign {SLOT}, db 0\n"));
    lines.fold(PRELUDE.to_owned(), |text, line| text + &line)
}

/// A form that NASM takes.
struct Taken<'a> {
    form: &'a str,
    bytes: Vec<u8>,
    has_warning: bool,
}

fn nasm_takes<'a>(cpu: &str, forms: &'a [String]) -> Vec<Taken<'a>> {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut left: Vec<_> = forms.iter().collect();
    loop {
        fs::write(&file, source(&left)).unwrap();
        let (bytes, messages) = peer(cpu, file.path(), &[]);
        let with = |severity: &str| -> BTreeSet<usize> {
            let lines = messages.lines().filter(|line| line.contains(severity));
            let numbers = lines.filter_map(|line| line.split(':').nth(1)?.parse().ok());
            numbers.map(|number: usize| (number - PRELUDE.lines().count() - 1) / 2).collect()
        };
        let (refused, doubted) = (with(" error: "), with(" warning: "));
        let numbered = left.into_iter().enumerate();
        if refused.is_empty() {
            let bytes = bytes.expect(&messages);
            let taken = numbered.zip(bytes.chunks(SLOT)).map(|((at, form), bytes)| Taken {
                form,
                bytes: bytes.to_vec(),
                has_warning: doubted.contains(&at),
            });
            return taken.collect();
        }
        left = numbered.filter(|(at, _)| !refused.contains(at)).map(|(_, form)| form).collect();
    }
}

/// Forms that have one meaning, which we take although NASM does not.
fn is_lenient(form: &str) -> bool {
    let has = |start, words: &[&str]| {
        form.starts_with(start) && words.iter().any(|word| form.contains(word))
    };
    form.starts_with("push [")
        || form.starts_with("pop [")
        || has("enter", &["byte ", "word "])
        || has("loop", &["short"])
        || has("jcxz", &["short"])
}

#[test]
#[ignore = "needs nasm"]
fn every_form_gives_nasms_bytes_or_is_refused_as_nasm_refuses_it() {
    let forms = forms();
    let mut differences = Vec::new();
    for cpu in ["8086", "80186"] {
        let taken = nasm_takes(cpu, &forms);
        println!("{cpu}: NASM takes {} of {} forms", taken.len(), forms.len());
        assert!(taken.len() > 3000);
        let mut taken = (0..).step_by(SLOT).zip(&taken).peekable();
        for form in &forms {
            let (offset, theirs) = taken.next_if(|(_, taken)| taken.form == form).unzip();
            let offset = offset.unwrap_or(0);
            let text = format!("{PRELUDE}resb {offset}\n{form}\nalign {SLOT}, db 0");
            let ours =
                assemble_text(&text, model(cpu)).ok().map(|ours| ours.binary().split_off(offset));
            let agrees = match (&ours, theirs) {
                (Some(ours), Some(theirs)) => *ours == theirs.bytes,
                // Where NASM cuts a value short with a warning, we refuse.
                (None, Some(theirs)) => theirs.has_warning,
                (Some(_), None) => is_lenient(form),
                (None, None) => true,
            };
            if !agrees {
                let theirs = theirs.map(|theirs| &theirs.bytes);
                differences.push(format!("{cpu}: {form}: ours {ours:02X?}, NASM {theirs:02X?}"));
            }
        }
    }
    assert!(differences.is_empty(), "\n{}", differences.join("\n"));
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
