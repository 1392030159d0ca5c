//! The forms of each mnemonic, drawn from iced-x86's tables.

use std::collections::HashMap;
use std::sync::LazyLock;

use arrayvec::ArrayString;
use iced_x86::{Code, CpuidFeature, OpCodeOperandKind};

/// The first CPU that has an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Generation {
    I8086,
    I80186,
}

/// One opcode, with its kinds of operand.
#[derive(Clone, Copy, Debug)]
pub struct Form {
    pub code: Code,
    pub generation: Generation,
}

impl Form {
    /// What each operand may be.
    pub fn slots(self) -> &'static [OpCodeOperandKind] {
        self.code.op_code().op_kinds()
    }

    /// The bytes of memory that it reads or writes.
    pub fn memory_size(self) -> usize {
        self.code.op_code().memory_size().size()
    }
}

/// iced-x86's mnemonics, each with the other names that NASM has for it.
const SYNONYMS: &[(&str, &[&str])] = &[
    ("jb", &["jc", "jnae"]),
    ("jae", &["jnc", "jnb"]),
    ("je", &["jz"]),
    ("jne", &["jnz"]),
    ("jbe", &["jna"]),
    ("ja", &["jnbe"]),
    ("jp", &["jpe"]),
    ("jnp", &["jpo"]),
    ("jl", &["jnge"]),
    ("jge", &["jnl"]),
    ("jle", &["jng"]),
    ("jg", &["jnle"]),
    ("loope", &["loopz"]),
    ("loopne", &["loopnz"]),
    // This replaces iced-x86's own SAL, an undocumented copy of SHL.
    ("shl", &["sal"]),
    ("ret", &["retn", "retw", "retnw"]),
    ("retf", &["retfw"]),
    ("iret", &["iretw"]),
    ("pushf", &["pushfw"]),
    ("popf", &["popfw"]),
    ("pusha", &["pushaw"]),
    ("popa", &["popaw"]),
    ("xlatb", &["xlat"]),
    ("wait", &["fwait"]),
    ("int3", &["int03"]),
];

static FORMS: LazyLock<HashMap<String, Vec<Form>>> = LazyLock::new(|| {
    let mut table = HashMap::<_, Vec<_>>::new();
    for code in Code::values() {
        let generation = match code.cpuid_features() {
            [CpuidFeature::INTEL8086] => Generation::I8086,
            [CpuidFeature::INTEL186] => Generation::I80186,
            _ => continue,
        };
        let info = code.op_code();
        if info.is_instruction() && info.mode16() && info.operand_size() <= 16 {
            let mnemonic = format!("{:?}", code.mnemonic()).to_lowercase();
            table.entry(mnemonic).or_default().push(Form { code, generation });
        }
    }
    // The first of two equally short forms wins. NASM takes them in order of opcode too, but
    // for `add ax, 1` it prefers the sign-extended byte to the accumulator's own form.
    for forms in table.values_mut() {
        forms.sort_by_key(|form| !form.slots().contains(&OpCodeOperandKind::imm8sex16));
    }
    for (mnemonic, synonyms) in SYNONYMS {
        let forms = table[*mnemonic].clone();
        table.extend(synonyms.iter().map(|synonym| (synonym.to_string(), forms.clone())));
    }
    table
});

/// The forms of a mnemonic in either case: one at least, the preferred first.
pub fn of(mnemonic: &str) -> Option<&'static [Form]> {
    let mut mnemonic = ArrayString::<8>::from(mnemonic).ok()?;
    mnemonic.make_ascii_lowercase();
    FORMS.get(mnemonic.as_str()).map(Vec::as_slice)
}
