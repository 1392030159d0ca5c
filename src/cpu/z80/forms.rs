//! The instruction set as data.
//!
//! An opcode's bits are split into the fields `xxyyyzzz`, and `yyy` into `ppq`. The table holds
//! every documented instruction, and the undocumented ones that programs commonly use and
//! assemblers take: `sll` and the halves of IX and IY.

use std::sync::LazyLock;

use Z80Operand::{AtPort, AtWord, Byte, Indexed, Name, Number, Relative, Word};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Z80Operand {
    /// A register, a register in brackets, or a condition.
    Name(&'static str),
    /// A number that is part of the opcode: a bit, a restart address or an interrupt mode.
    Number(u8),
    /// An 8-bit immediate, `n`.
    Byte,
    /// A 16-bit immediate, `nn`.
    Word,
    /// A target within reach of a signed byte.
    Relative,
    /// A port address, `(n)`.
    AtPort,
    /// A direct memory address, `(nn)`.
    AtWord,
    /// An indexed memory operand, `(ix+d)` or `(iy+d)`.
    Indexed(&'static str),
}

impl Z80Operand {
    /// How many bytes the operand adds to the instruction.
    pub fn width(self) -> usize {
        match self {
            Name(_) | Number(_) => 0,
            Byte | Relative | AtPort | Indexed(_) => 1,
            Word | AtWord => 2,
        }
    }
}

/// One opcode.
#[derive(Clone, Debug)]
pub struct Form {
    /// The bytes before the opcode.
    pub prefix: Vec<u8>,
    /// The opcode byte, after any prefix.
    pub opcode: u8,
    /// Zilog's mnemonic for the instruction.
    pub mnemonic: &'static str,
    /// The operands, in the order of both the text and the bytes.
    pub operands: Vec<Z80Operand>,
}

impl Form {
    /// The instruction's total length in bytes.
    pub fn length(&self) -> usize {
        self.prefix.len() + 1 + self.operands.iter().map(|operand| operand.width()).sum::<usize>()
    }

    /// Where the opcode lies. After two prefixes it follows the displacement.
    pub fn opcode_offset(&self) -> usize {
        if self.prefix.len() == 2 { 3 } else { self.prefix.len() }
    }

    /// Each operand, with the offset of its bytes.
    pub fn fields(&self) -> impl Iterator<Item = (Z80Operand, usize)> {
        let first = (self.prefix.len() + 1).min(2);
        self.operands.iter().scan(first, |next, &operand| {
            Some((operand, std::mem::replace(next, *next + operand.width())))
        })
    }
}

/// Every form, sorted by prefix and opcode.
pub static FORMS: LazyLock<Vec<Form>> = LazyLock::new(|| {
    let mut forms = Vec::new();
    let mut add = |prefix: &[u8], opcode, meaning: Option<MnemonicAndOperands>| {
        forms.extend(meaning.map(|(mnemonic, operands)| Form {
            prefix: prefix.to_vec(),
            opcode,
            mnemonic,
            operands,
        }));
    };
    for opcode in 0..=u8::MAX {
        add(&[], opcode, unprefixed(opcode));
        add(&[0xCB], opcode, Some(bits(opcode)));
        add(&[0xED], opcode, extended(opcode));
        for index in [IX, IY] {
            add(&[index.prefix], opcode, unprefixed(opcode).and_then(|form| index.apply(form)));
            add(
                &[index.prefix, 0xCB],
                opcode,
                index.apply(bits(opcode)).filter(|_| opcode & 7 == 6),
            );
        }
    }
    forms.sort_by(|a, b| (&a.prefix, a.opcode).cmp(&(&b.prefix, b.opcode)));
    forms
});

/// The form of the instruction that `bytes` start with, if they hold all of it.
pub fn form_of(bytes: &[u8]) -> Option<&'static Form> {
    let key = match *bytes {
        [0xDD | 0xFD, 0xCB, _, opcode, ..] => (&bytes[..2], opcode),
        [0xCB | 0xDD | 0xED | 0xFD, opcode, ..] => (&bytes[..1], opcode),
        [opcode, ..] => (&bytes[..0], opcode),
        [] => return None,
    };
    let found = FORMS.binary_search_by_key(&key, |form| (form.prefix.as_slice(), form.opcode));
    Some(&FORMS[found.ok()?]).filter(|form| form.length() <= bytes.len())
}

type MnemonicAndOperands = (&'static str, Vec<Z80Operand>);

const A: Z80Operand = Name("a");
const HL: Z80Operand = Name("hl");
const AT_HL: Z80Operand = Name("(hl)");
const AT_C: Z80Operand = Name("(c)");

const REGISTERS: [&str; 8] = ["b", "c", "d", "e", "h", "l", "(hl)", "a"];
const PAIRS: [&str; 4] = ["bc", "de", "hl", "sp"];
const PUSHED_PAIRS: [&str; 4] = ["bc", "de", "hl", "af"];
const CONDITIONS: [&str; 8] = ["nz", "z", "nc", "c", "po", "pe", "p", "m"];
const ARITHMETIC: [&str; 8] = ["add", "adc", "sub", "sbc", "and", "xor", "or", "cp"];
const ON_ACCUMULATOR: [&str; 8] = ["rlca", "rrca", "rla", "rra", "daa", "cpl", "scf", "ccf"];
const SHIFTS: [&str; 8] = ["rlc", "rrc", "rl", "rr", "sla", "sra", "sll", "srl"];
const BLOCKS: [[&str; 4]; 4] = [
    ["ldi", "cpi", "ini", "outi"],
    ["ldd", "cpd", "ind", "outd"],
    ["ldir", "cpir", "inir", "otir"],
    ["lddr", "cpdr", "indr", "otdr"],
];

/// An opcode's fields `xx`, `yyy` and `zzz`.
#[inline(always)]
pub const fn split(opcode: u8) -> (u8, u8, u8) {
    (opcode >> 6, opcode >> 3 & 7, opcode & 7)
}

/// Whether Intel documents this opcode. The Z80's additions lie in the twelve gaps.
#[inline(always)]
pub fn is_8080_opcode(opcode: u8) -> bool {
    !matches!(split(opcode), (0, 1.., 0) | (3, 1, 3) | (3, 3, 1) | (3, 3 | 5 | 7, 5))
}

/// An opcode's bit fields, as indices into the operand tables.
fn indices(opcode: u8) -> (usize, usize, usize) {
    let (x, y, z) = split(opcode);
    (x.into(), y.into(), z.into())
}

fn arithmetic(y: usize, source: Z80Operand) -> MnemonicAndOperands {
    match ARITHMETIC[y] {
        mnemonic @ ("add" | "adc" | "sbc") => (mnemonic, vec![A, source]),
        mnemonic => (mnemonic, vec![source]),
    }
}

/// A store if `q` is 0, and the matching load if it is 1.
fn transfer(q: usize, memory: Z80Operand, register: Z80Operand) -> MnemonicAndOperands {
    ("ld", if q == 0 { vec![memory, register] } else { vec![register, memory] })
}

fn unprefixed(opcode: u8) -> Option<MnemonicAndOperands> {
    let (x, y, z) = indices(opcode);
    let p = y >> 1;
    let q = y & 1;
    let register = Name(REGISTERS[y]);
    let pair = Name(PAIRS[p]);
    let condition = Name(CONDITIONS[y]);
    Some(match (x, y, z) {
        (0, 0, 0) => ("nop", vec![]),
        (0, 1, 0) => ("ex", vec![Name("af"), Name("af'")]),
        (0, 2, 0) => ("djnz", vec![Relative]),
        (0, 3, 0) => ("jr", vec![Relative]),
        (0, _, 0) => ("jr", vec![Name(CONDITIONS[y - 4]), Relative]),
        (0, _, 1) if q == 0 => ("ld", vec![pair, Word]),
        (0, _, 1) => ("add", vec![HL, pair]),
        (0, 0 | 1, 2) => transfer(q, Name("(bc)"), A),
        (0, 2 | 3, 2) => transfer(q, Name("(de)"), A),
        (0, 4 | 5, 2) => transfer(q, AtWord, HL),
        (0, _, 2) => transfer(q, AtWord, A),
        (0, _, 3) => (["inc", "dec"][q], vec![pair]),
        (0, _, 4) => ("inc", vec![register]),
        (0, _, 5) => ("dec", vec![register]),
        (0, _, 6) => ("ld", vec![register, Byte]),
        (0, _, 7) => (ON_ACCUMULATOR[y], vec![]),
        (1, 6, 6) => ("halt", vec![]),
        (1, _, _) => ("ld", vec![register, Name(REGISTERS[z])]),
        (2, _, _) => arithmetic(y, Name(REGISTERS[z])),
        (3, _, 0) => ("ret", vec![condition]),
        (3, 1, 1) => ("ret", vec![]),
        (3, 3, 1) => ("exx", vec![]),
        (3, 5, 1) => ("jp", vec![AT_HL]),
        (3, 7, 1) => ("ld", vec![Name("sp"), HL]),
        (3, _, 1) => ("pop", vec![Name(PUSHED_PAIRS[p])]),
        (3, _, 2) => ("jp", vec![condition, Word]),
        (3, 0, 3) => ("jp", vec![Word]),
        (3, 2, 3) => ("out", vec![AtPort, A]),
        (3, 3, 3) => ("in", vec![A, AtPort]),
        (3, 4, 3) => ("ex", vec![Name("(sp)"), HL]),
        (3, 5, 3) => ("ex", vec![Name("de"), HL]),
        (3, 6, 3) => ("di", vec![]),
        (3, 7, 3) => ("ei", vec![]),
        (3, _, 4) => ("call", vec![condition, Word]),
        (3, 1, 5) => ("call", vec![Word]),
        (3, _, 5) if q == 0 => ("push", vec![Name(PUSHED_PAIRS[p])]),
        (3, _, 6) => arithmetic(y, Byte),
        (3, _, 7) => ("rst", vec![Number(opcode & 0x38)]),
        _ => return None,
    })
}

/// The meaning of an opcode after the prefix CB.
fn bits(opcode: u8) -> MnemonicAndOperands {
    let (x, y, z) = indices(opcode);
    match x {
        0 => (SHIFTS[y], vec![Name(REGISTERS[z])]),
        _ => (["bit", "res", "set"][x - 1], vec![Number(y as u8), Name(REGISTERS[z])]),
    }
}

/// The meaning of an opcode after the prefix ED.
fn extended(opcode: u8) -> Option<MnemonicAndOperands> {
    let (x, y, z) = indices(opcode);
    let pair = Name(PAIRS[y >> 1]);
    let q = y & 1;
    Some(match (x, y, z) {
        (1, 0..=5 | 7, 0) => ("in", vec![Name(REGISTERS[y]), AT_C]),
        (1, 0..=5 | 7, 1) => ("out", vec![AT_C, Name(REGISTERS[y])]),
        (1, _, 2) => (["sbc", "adc"][q], vec![HL, pair]),
        (1, _, 3) => transfer(q, AtWord, pair),
        (1, 0, 4) => ("neg", vec![]),
        (1, 0, 5) => ("retn", vec![]),
        (1, 1, 5) => ("reti", vec![]),
        (1, 0, 6) => ("im", vec![Number(0)]),
        (1, 2, 6) => ("im", vec![Number(1)]),
        (1, 3, 6) => ("im", vec![Number(2)]),
        (1, 0..=3, 7) => transfer(y >> 1, Name(["i", "r"][q]), A),
        (1, 4, 7) => ("rrd", vec![]),
        (1, 5, 7) => ("rld", vec![]),
        (2, 4..=7, 0..=3) => (BLOCKS[y - 4][z], vec![]),
        _ => return None,
    })
}

/// An index register, whose prefix puts it in HL's place.
#[derive(Clone, Copy)]
struct Index {
    prefix: u8,
    whole: &'static str,
    high: &'static str,
    low: &'static str,
    at: &'static str,
}

const IX: Index = Index { prefix: 0xDD, whole: "ix", high: "ixh", low: "ixl", at: "(ix)" };
const IY: Index = Index { prefix: 0xFD, whole: "iy", high: "iyh", low: "iyl", at: "(iy)" };

impl Index {
    /// An instruction with IX or IY in HL's place, or `None` if the prefix does not affect it.
    fn apply(self, (mnemonic, operands): MnemonicAndOperands) -> Option<MnemonicAndOperands> {
        let uses_memory = operands.contains(&AT_HL);
        let replace = |&operand: &Z80Operand| match operand {
            AT_HL if mnemonic == "jp" => Name(self.at),
            AT_HL => Indexed(self.whole),
            HL if mnemonic != "ex" || operands[0] != Name("de") => Name(self.whole),
            Name("h") if !uses_memory => Name(self.high),
            Name("l") if !uses_memory => Name(self.low),
            other => other,
        };
        let indexed: Vec<Z80Operand> = operands.iter().map(replace).collect();
        (indexed != operands).then_some((mnemonic, indexed))
    }
}
