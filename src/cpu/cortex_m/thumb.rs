//! From Thumb code to text.

use crate::cpu::wide::sign_extend;
use crate::cpu::{Flow, Instruction};

#[rustfmt::skip]
const REGISTERS: [&str; 16] = [
    "r0", "r1", "r2", "r3", "r4", "r5", "r6", "r7", "r8", "r9", "r10", "r11", "r12", "sp", "lr", "pc",
];
#[rustfmt::skip]
const OPERATIONS: [&str; 16] = [
    "ands", "eors", "lsls", "lsrs", "asrs", "adcs", "sbcs", "rors",
    "tst", "negs", "cmp", "cmn", "orrs", "muls", "bics", "mvns",
];
const TRANSFERS: [&str; 8] = ["str", "strh", "strb", "ldrsb", "ldr", "ldrh", "ldrb", "ldrsh"];
#[rustfmt::skip]
const SPECIAL_REGISTERS: [(u32, &str); 11] = [
    (0, "apsr"), (1, "iapsr"), (2, "eapsr"), (3, "xpsr"), (5, "ipsr"), (6, "epsr"), (7, "iepsr"),
    (8, "msp"), (9, "psp"), (16, "primask"), (20, "control"),
];
const CONDITIONS: [&str; 14] =
    ["eq", "ne", "cs", "cc", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le"];

/// The lowest halfword that starts a 32-bit instruction.
pub const FIRST_WIDE: u32 = 0xE800;
const BX_LR: u32 = 0x4770;

/// Reads the instruction that `bytes` start with.
pub fn disassemble(bytes: &[u8], pointer: u32) -> Option<Instruction> {
    let half = |at: usize| Some(u32::from(u16::from_le_bytes(*bytes.get(at..)?.first_chunk()?)));
    // In Thumb code, PC reads as the instruction's address plus 4.
    let first = half(0)?;
    let pc = pointer.wrapping_add(4);
    let (length, (text, flow)) = match first {
        ..FIRST_WIDE => (2, branch(first, pc).unwrap_or_else(|| (plain(first), Flow::Next))),
        _ => (4, wide(first, half(2)?, pc)),
    };
    Some(Instruction { length, text, flow })
}

/// `width` bits of `word`, from bit `low` up.
fn field(word: u32, low: u32, width: u32) -> usize {
    (word >> low & ((1 << width) - 1)) as usize
}

/// The target of a branch whose offset from `pc` is `count` halfwords, a signed number of `width`
/// bits.
fn target(pc: u32, count: u32, width: u32) -> u32 {
    pc.wrapping_add(sign_extend(count, width) << 1)
}

fn list(registers: usize) -> String {
    let names = REGISTERS.iter().enumerate().filter(|(number, _)| registers >> number & 1 != 0);
    format!("{{{}}}", names.map(|(_, name)| *name).collect::<Vec<_>>().join(", "))
}

/// Disassembles a 16-bit instruction that can change the flow of control.
fn branch(word: u32, pc: u32) -> Option<(String, Flow)> {
    let source = REGISTERS[field(word, 3, 4)];
    let byte = field(word, 0, 8);
    Some(match word {
        0x4400..=0x44FF | 0x4600..=0x46FF if word & 0x87 == 0x87 => (plain(word), Flow::Jump(None)),
        BX_LR => ("bx lr".to_owned(), Flow::Return),
        0x4700..=0x477F => (format!("bx {source}"), Flow::Jump(None)),
        0x4780..=0x47FF => (format!("blx {source}"), Flow::Call(None)),
        _ if word & 0xF500 == 0xB100 => {
            let to = pc.wrapping_add(2 * (field(word, 9, 1) << 5 | field(word, 3, 5)) as u32);
            let name = ["cbz", "cbnz"][field(word, 11, 1)];
            let tested = REGISTERS[field(word, 0, 3)];
            (format!("{name} {tested}, {to:#x}"), Flow::Branch(Some(to)))
        }
        0xBD00..=0xBDFF => (format!("pop {}", list(byte | 1 << 15)), Flow::Return),
        0xD000..=0xDDFF => {
            let to = target(pc, word, 8);
            (format!("b{} {to:#x}", CONDITIONS[field(word, 8, 4)]), Flow::Branch(Some(to)))
        }
        0xDF00..=0xDFFF => (format!("svc {byte}"), Flow::Call(None)),
        0xE000..=0xE7FF => {
            let to = target(pc, word, 11);
            (format!("b {to:#x}"), Flow::Jump(Some(to)))
        }
        _ => return None,
    })
}

/// Disassembles a 16-bit instruction that does not branch, in the order of the architecture manual.
fn plain(word: u32) -> String {
    let bits = |low, width| field(word, low, width);
    let [d, n, m, high] = [0, 3, 6, 8].map(|low| REGISTERS[bits(low, 3)]);
    let byte = bits(0, 8);
    let small = bits(6, 5);
    let loads = bits(11, 1);
    let way = ["str", "ldr"][loads];
    let sum = ["adds", "subs"][bits(9, 1)];
    match word {
        0x0000..=0x003F => format!("movs {d}, {n}"),
        0x0040..=0x17FF => {
            let name = ["lsls", "lsrs", "asrs"][bits(11, 2)];
            format!("{name} {d}, {n}, #{}", if small == 0 { 32 } else { small })
        }
        0x1800..=0x1BFF => format!("{sum} {d}, {n}, {m}"),
        0x1C00..=0x1FFF => format!("{sum} {d}, {n}, #{}", bits(6, 3)),
        0x2000..=0x3FFF => {
            format!("{} {high}, #{byte}", ["movs", "cmp", "adds", "subs"][bits(11, 2)])
        }
        0x4000..=0x43FF => format!("{} {d}, {n}", OPERATIONS[bits(6, 4)]),
        0x4400..=0x46FF => {
            let to = REGISTERS[bits(7, 1) << 3 | bits(0, 3)];
            let from = REGISTERS[bits(3, 4)];
            format!("{} {to}, {from}", ["add", "cmp", "mov"][bits(8, 2)])
        }
        0x4800..=0x4FFF => format!("ldr {high}, [pc, #{}]", 4 * byte),
        0x5000..=0x5FFF => format!("{} {d}, [{n}, {m}]", TRANSFERS[bits(9, 3)]),
        0x6000..=0x6FFF => format!("{way} {d}, [{n}, #{}]", 4 * small),
        0x7000..=0x7FFF => format!("{way}b {d}, [{n}, #{small}]"),
        0x8000..=0x8FFF => format!("{way}h {d}, [{n}, #{}]", 2 * small),
        0x9000..=0x9FFF => format!("{way} {high}, [sp, #{}]", 4 * byte),
        0xA000..=0xAFFF => format!("add {high}, {}, #{}", ["pc", "sp"][loads], 4 * byte),
        0xB000..=0xB0FF => format!("{} sp, #{}", ["add", "sub"][bits(7, 1)], 4 * bits(0, 7)),
        0xB200..=0xB2FF => format!("{} {d}, {n}", ["sxth", "sxtb", "uxth", "uxtb"][bits(6, 2)]),
        0xB400..=0xB5FF => format!("push {}", list(byte | bits(8, 1) << 14)),
        0xB662 | 0xB672 => format!("{} i", ["cpsie", "cpsid"][bits(4, 1)]),
        0xBA00..=0xBA7F => format!("{} {d}, {n}", ["rev", "rev16"][bits(6, 1)]),
        0xBAC0..=0xBAFF => format!("revsh {d}, {n}"),
        0xBC00..=0xBCFF => format!("pop {}", list(byte)),
        0xBE00..=0xBEFF => format!("bkpt {byte}"),
        0xBF00 | 0xBF10 | 0xBF20 | 0xBF30 | 0xBF40 => {
            ["nop", "yield", "wfe", "wfi", "sev"][bits(4, 3)].to_owned()
        }
        0xC000..=0xCFFF => {
            let back = if loads == 1 && byte >> bits(8, 3) & 1 != 0 { "" } else { "!" };
            format!("{} {high}{back}, {}", ["stmia", "ldmia"][loads], list(byte))
        }
        0xDE00..=0xDEFF => format!("udf #{byte}"),
        _ => format!(".inst.n {word:#06x}"),
    }
}

/// The target of BL or B.W. `pc` is the instruction's address plus 4.
pub fn far_target(first: u32, second: u32, pc: u32) -> u32 {
    let sign = first >> 10 & 1;
    let j1 = second >> 13 & 1;
    let j2 = second >> 11 & 1;
    let high = sign << 23 | (j1 ^ sign ^ 1) << 22 | (j2 ^ sign ^ 1) << 21 | (first & 0x3FF) << 11;
    target(pc, high | second & 0x7FF, 24)
}

/// MSR, MRS, a barrier or UDF.W.
fn system(first: u32, second: u32) -> Option<String> {
    let special =
        || SPECIAL_REGISTERS.iter().find(|entry| entry.0 == second & 0xFF).map(|entry| entry.1);
    let source = REGISTERS[field(first, 0, 4)];
    let destination = REGISTERS[field(second, 8, 4)];
    Some(match (first, second) {
        (0xF380..=0xF38F, 0x8800..=0x88FF) => format!("msr {}, {source}", special()?),
        (0xF3EF, 0x8000..=0x8FFF) => format!("mrs {destination}, {}", special()?),
        (0xF3BF, 0x8F40..=0x8F6F) => {
            let name = ["dsb", "dmb", "isb"][field(second, 4, 2)];
            match field(second, 0, 4) {
                15 => format!("{name} sy"),
                option => format!("{name} #{option}"),
            }
        }
        (0xF7F0..=0xF7FF, 0xA000..=0xAFFF) => {
            format!("udf.w #{}", field(first, 0, 4) << 12 | field(second, 0, 12))
        }
        _ => return None,
    })
}

/// Disassembles a 32-bit instruction. Of those that ARMv6-M lacks, only branches get a mnemonic.
fn wide(first: u32, second: u32, pc: u32) -> (String, Flow) {
    const POP: u32 = 0xE8BD;
    let number = format!(".inst.w {:#010x}", first << 16 | second);
    let sign = first >> 10 & 1;
    let j1 = second >> 13 & 1;
    let j2 = second >> 11 & 1;
    let far = far_target(first, second, pc);
    let near =
        target(pc, sign << 19 | j2 << 18 | j1 << 17 | (first & 0x3F) << 11 | second & 0x7FF, 20);
    match (first & 0xF800, second & 0xD000, CONDITIONS.get(field(first, 6, 4))) {
        (0xF000, 0xD000, _) => (format!("bl {far:#x}"), Flow::Call(Some(far))),
        (0xF000, 0x9000, _) => (format!("b.w {far:#x}"), Flow::Jump(Some(far))),
        (0xF000, 0x8000, Some(when)) => (format!("b{when}.w {near:#x}"), Flow::Branch(Some(near))),
        _ if first == POP && second & 0x8000 != 0 => (number, Flow::Return),
        _ => (system(first, second).unwrap_or(number), Flow::Next),
    }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::process::Command;

    use super::disassemble;

    #[test]
    fn any_halfword_is_read_at_any_address() {
        for word in 0..=u16::MAX {
            let bytes = [word.to_le_bytes(), word.to_be_bytes()].concat();
            let instruction = disassemble(&bytes, u32::MAX - 1).unwrap();
            assert_eq!(disassemble(&bytes[..instruction.length - 1], 0), None);
        }
    }

    #[test]
    #[ignore = "needs arm-none-eabi-objdump"]
    fn what_is_spelled_is_spelled_as_by_objdump() {
        // IT would change the spelling of what follows it, and the rest have unused bits set.
        let is_left_out = |word: &u16| {
            matches!(word, 0xBF01..=0xBFFF | 0x46C0 | 0xBE00..=0xBEFF)
                || word & 0xFF00 == 0x4700 && word & 7 != 0
        };
        let mut words: Vec<u16> = (0..0xE800).filter(|word| !is_left_out(word)).collect();
        words.extend([0xF7FF, 0xFF80, 0xF001, 0xF802, 0xF7FF, 0xBF00, 0xF43F, 0xAF00]);
        words.extend([0xF383, 0x8810, 0xF3EF, 0x8209, 0xF3BF, 0x8F5F, 0xF7F1, 0xA234]);
        let bytes: Vec<u8> = words.into_iter().flat_map(u16::to_le_bytes).collect();
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, &bytes).unwrap();
        let mut objdump = Command::new("arm-none-eabi-objdump");
        objdump
            .args("-D -b binary -m arm -M force-thumb,reg-names-std --no-show-raw-insn".split(' '));
        let listing = String::from_utf8(objdump.arg(file.path()).output().unwrap().stdout).unwrap();
        let mut compared = 0;
        for (address, text) in listing.lines().filter_map(|line| line.split_once(":\t")) {
            let at = usize::from_str_radix(address.trim(), 16).unwrap();
            let ours = disassemble(&bytes[at..], at as u32).unwrap().text;
            let theirs =
                text.split(['@', ';']).next().unwrap().replace(".n", "").replace('\t', " ");
            if !ours.starts_with(".inst") {
                assert_eq!(ours, theirs.trim().to_lowercase(), "at {at:#x}");
                compared += 1;
            }
        }
        assert!(compared > 57_000, "{compared}");
    }
}
