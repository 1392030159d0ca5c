//! The 8080's instructions in Intel's mnemonics.

use std::sync::LazyLock;

use super::decode::disassemble;
use super::encode::{Mnemonics, NotationEncoder, WrittenOperand};
use super::forms::Z80Operand::{Byte, Name, Number, Word};
use super::forms::{Form, Z80Operand, is_8080_opcode, split};
use crate::cpu::{Instruction, Mutation};
use crate::diagnostic::Text;

const REGISTERS: [&str; 8] = ["b", "c", "d", "e", "h", "l", "m", "a"];
const PAIRS: [&str; 4] = ["b", "d", "h", "sp"];
const PUSHED_PAIRS: [&str; 4] = ["b", "d", "h", "psw"];
const ARITHMETIC: [&str; 8] = ["add", "adc", "sub", "sbb", "ana", "xra", "ora", "cmp"];
const IMMEDIATE: [&str; 8] = ["adi", "aci", "sui", "sbi", "ani", "xri", "ori", "cpi"];
const ON_ACCUMULATOR: [&str; 8] = ["rlc", "rrc", "ral", "rar", "daa", "cma", "stc", "cmc"];
const JUMPS: [&str; 8] = ["jnz", "jz", "jnc", "jc", "jpo", "jpe", "jp", "jm"];
const CALLS: [&str; 8] = ["cnz", "cz", "cnc", "cc", "cpo", "cpe", "cp", "cm"];
const RETURNS: [&str; 8] = ["rnz", "rz", "rnc", "rc", "rpo", "rpe", "rp", "rm"];

/// The form of each byte that is an opcode.
static FORMS: LazyLock<[Option<Form>; 256]> = LazyLock::new(|| {
    std::array::from_fn(|opcode| {
        let opcode = Some(opcode as u8).filter(|&opcode| is_8080_opcode(opcode))?;
        let (mnemonic, operands) = meaning(opcode);
        Some(Form { prefix: Vec::new(), opcode, mnemonic, operands })
    })
});

static MNEMONICS: LazyLock<Mnemonics> =
    LazyLock::new(|| Mnemonics::new("8080", FORMS.iter().flatten()));

fn meaning(opcode: u8) -> (&'static str, Vec<Z80Operand>) {
    let (x, y, z) = split(opcode);
    let y = usize::from(y);
    let z = usize::from(z);
    let p = y >> 1;
    let q = y & 1;
    let register = Name(REGISTERS[y]);
    let pair = Name(PAIRS[p]);
    match (x, y, z) {
        (0, _, 0) => ("nop", vec![]),
        (0, _, 1) if q == 0 => ("lxi", vec![pair, Word]),
        (0, _, 1) => ("dad", vec![pair]),
        (0, 0..=3, 2) => (["stax", "ldax"][q], vec![pair]),
        (0, _, 2) => (["shld", "lhld", "sta", "lda"][y - 4], vec![Word]),
        (0, _, 3) => (["inx", "dcx"][q], vec![pair]),
        (0, _, 4) => ("inr", vec![register]),
        (0, _, 5) => ("dcr", vec![register]),
        (0, _, 6) => ("mvi", vec![register, Byte]),
        (0, _, _) => (ON_ACCUMULATOR[y], vec![]),
        (1, 6, 6) => ("hlt", vec![]),
        (1, _, _) => ("mov", vec![register, Name(REGISTERS[z])]),
        (2, _, _) => (ARITHMETIC[y], vec![Name(REGISTERS[z])]),
        (_, _, 0) => (RETURNS[y], vec![]),
        (_, 1, 1) => ("ret", vec![]),
        (_, 5, 1) => ("pchl", vec![]),
        (_, 7, 1) => ("sphl", vec![]),
        (_, _, 1) => ("pop", vec![Name(PUSHED_PAIRS[p])]),
        (_, _, 2) => (JUMPS[y], vec![Word]),
        (_, 0, 3) => ("jmp", vec![Word]),
        (_, 2 | 3, 3) => (["out", "in"][q], vec![Byte]),
        (_, _, 3) => (["xthl", "xchg", "di", "ei"][y - 4], vec![]),
        (_, _, 4) => (CALLS[y], vec![Word]),
        (_, 1, 5) => ("call", vec![Word]),
        (_, _, 5) => ("push", vec![Name(PUSHED_PAIRS[p])]),
        (_, _, 6) => (IMMEDIATE[y], vec![Byte]),
        _ => ("rst", vec![Number(y as u8)]),
    }
}

fn form_of(bytes: &[u8]) -> Option<&'static Form> {
    FORMS[usize::from(*bytes.first()?)].as_ref().filter(|form| form.length() <= bytes.len())
}

/// Disassembles the instruction that `bytes` start with. Its control flow is the same as on a Z80.
pub fn decode(bytes: &[u8], pointer: u32) -> Option<Instruction> {
    let text = disassemble(form_of(bytes)?, bytes, pointer).text;
    Some(Instruction { text, ..super::decode::decode(bytes, pointer)? })
}

/// The Z80's mutations. None of them turns an 8080 instruction into one that only a Z80 has.
pub fn mutations(bytes: &[u8], pointer: u32) -> Vec<Mutation> {
    form_of(bytes).map_or_else(Vec::new, |_| super::mutate::mutations(bytes, pointer))
}

pub static INTEL: NotationEncoder = NotationEncoder { mnemonics: &MNEMONICS, read: read_intel };

/// Reads operands in Intel's notation, where the mnemonic determines which are registers, and
/// brackets only group.
fn read_intel<'a>(form: &Form, operands: Vec<Text<'a>>) -> Vec<WrittenOperand<'a>> {
    let read = |(index, text): (usize, Text<'a>)| match form.operands.get(index) {
        Some(Name(_)) if let Some(name) = MNEMONICS.name(&text) => WrittenOperand::Name(name),
        _ => WrittenOperand::Value(text),
    };
    operands.into_iter().enumerate().map(read).collect()
}
