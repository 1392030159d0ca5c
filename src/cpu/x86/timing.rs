//! Clock counts, as the data books of the 8086 and the 80186 give them.
//!
//! Each figure is a pair, the 8086's first. Where a book gives a range, the middle is taken.
//! For the 8086's returns, AAA, AAS and LAHF the book is wrong, and the figures are from the
//! SingleStepTests traces of a real chip.
//!
//! Like the books, these counts assume a full prefetch queue and no wait states.

use iced_x86::Mnemonic;

use super::alu::Alu;
use super::instruction::{Condition, Decoded, LOCK, Memory, Operand, Operation, Primitive};
use super::registers::{Reg, Width};
use super::state::Chip;

/// The clocks that something takes on an 8086 and on an 80186.
pub type Clocks = (u16, u16);

/// Added for each word moved to or from an odd address or port.
pub const ODD_WORD: Clocks = (4, 4);
/// The clocks charged for each instruction that the 386 added. Otherwise a 386 is timed as an
/// 80186.
pub const ADDED_BY_386: Clocks = (0, 4);
/// Added when an interrupt is taken.
pub const INTERRUPT: Clocks = (49, 44);

impl Chip {
    /// Picks this chip's figure from a pair.
    #[inline]
    pub fn clocks(self, (i8086, i80186): Clocks) -> u16 {
        match self {
            Self::I8086 => i8086,
            Self::I80186 | Self::I386 => i80186,
        }
    }
}

/// An instruction's base clock count, which does not depend on its operands' values.
pub fn cycles(chip: Chip, decoded: &Decoded, prefixes: &[u8], opcode: u8, modrm: u8) -> u16 {
    let memory = decoded.operands.iter().find_map(|operand| match operand {
        Operand::Memory(memory) | Operand::FarMemory(memory) => Some(*memory),
        _ => None,
    });
    // MOV between the accumulator and memory, and XLAT, have no ModR/M byte and no effective
    // address time.
    let memory = memory.filter(|_| !matches!(opcode, 0xA0..=0xA3 | 0xD7));
    // The 80186 has a dedicated address adder, so only the 8086 pays for the effective address.
    let address = memory.map_or(0, |memory| effective_address(memory, modrm));
    // A string instruction's figure includes its repeat prefix.
    let is_string = matches!(decoded.operation, Operation::String(_));
    let prefixes = prefixes.iter().filter(|&&prefix| !(is_string && prefix > LOCK)).count();
    chip.clocks(base(decoded, opcode, memory)) + chip.clocks((address, 0)) + 2 * prefixes as u16
}

/// The 8086's clocks for computing an effective address: "EA" in its timing tables.
fn effective_address(memory: Memory, modrm: u8) -> u16 {
    let displacement = if modrm >> 6 == 0 { 0 } else { 4 };
    match (memory.base, memory.index) {
        (Reg::Zero, _) => 6,
        (_, Reg::Zero) => 5 + displacement,
        (Reg::Bp, Reg::Di) | (Reg::Bx, Reg::Si) => 7 + displacement,
        _ => 8 + displacement,
    }
}

fn base(decoded: &Decoded, opcode: u8, memory: Option<Memory>) -> Clocks {
    use Operand::{Far, FarMemory, Immediate, Register, Relative, Segment};

    let place = |in_register, in_memory| if memory.is_some() { in_memory } else { in_register };
    let size = |byte, word| if decoded.width == Width::Byte { byte } else { word };
    let slow = |(a, b): Clocks| place((a, b), (a + 6, b + 6));
    let [first, second, third] = decoded.operands;
    match decoded.operation {
        Operation::Alu(alu) => match (alu, first, second) {
            (Alu::Inc | Alu::Dec, ..) if opcode < 0x50 => (2, 3),
            (Alu::Inc | Alu::Dec, ..) => place((3, 3), (15, 15)),
            (Alu::Neg | Alu::Not, ..) => place((3, 3), (16, 10)),
            (_, _, Immediate(_)) if opcode < 0x40 || opcode & 0xFE == 0xA8 => size((4, 3), (4, 4)),
            (Alu::Cmp, _, Immediate(_)) => place((4, 3), (10, 10)),
            (Alu::Test, _, Immediate(_)) => place((5, 4), (11, 10)),
            (_, _, Immediate(_)) => place((4, 4), (17, 16)),
            (Alu::Cmp | Alu::Test, ..) | (_, Register(_), _) => place((3, 3), (9, 10)),
            _ => (16, 10),
        },
        Operation::Shift(_) if second == Operand::None => place((2, 2), (15, 15)),
        Operation::Shift(_) => place((8, 5), (20, 17)),
        Operation::Branch(condition) => branch(condition).0,
        Operation::String(primitive) if decoded.repeat.is_some() => string(primitive).start,
        Operation::String(primitive) => string(primitive).alone,
        Operation::Set(_) => ADDED_BY_386,
        Operation::Escape => place((2, 6), (8, 6)),
        Operation::Other(mnemonic) => match (mnemonic, first, second) {
            (Mnemonic::Mov, ..) if matches!(opcode, 0xA0 | 0xA1) => (10, 8),
            (Mnemonic::Mov, ..) if matches!(opcode, 0xA2 | 0xA3) => (10, 9),
            (Mnemonic::Mov, _, Immediate(_)) => {
                place(size((4, 3), (4, 4)), size((10, 12), (10, 13)))
            }
            (Mnemonic::Mov, Register(_) | Segment(_), _) => place((2, 2), (8, 9)),
            (Mnemonic::Mov, _, Segment(_)) => (9, 11),
            (Mnemonic::Mov, ..) => (9, 12),
            (Mnemonic::Push, Segment(_), _) => (10, 9),
            (Mnemonic::Push, ..) => place((11, 10), (16, 16)),
            (Mnemonic::Pop, Segment(_), _) => (8, 8),
            (Mnemonic::Pop, ..) => place((8, 10), (17, 20)),
            (Mnemonic::Xchg, ..) if opcode >= 0x90 => (3, 3),
            (Mnemonic::Xchg, ..) => place((4, 4), (17, 17)),
            (Mnemonic::In, _, Immediate(_)) => (10, 10),
            (Mnemonic::In, ..) => (8, 8),
            (Mnemonic::Out, Immediate(_), _) => (10, 9),
            (Mnemonic::Out, ..) => (8, 7),
            (Mnemonic::Mul, ..) => slow(size((74, 27), (126, 36))),
            (Mnemonic::Imul, ..) if third != Operand::None => place((0, 24), (0, 31)),
            (Mnemonic::Imul, ..) => slow(size((89, 27), (141, 36))),
            (Mnemonic::Div, ..) => slow(size((85, 29), (153, 38))),
            (Mnemonic::Idiv, ..) => slow(size((107, 48), (175, 57))),
            (Mnemonic::Call, Relative(_), _) => (19, 15),
            (Mnemonic::Call, Far { .. }, _) => (28, 23),
            (Mnemonic::Call, FarMemory(_), _) => (37, 38),
            (Mnemonic::Call, ..) => place((16, 13), (21, 19)),
            (Mnemonic::Jmp, Relative(_) | Far { .. }, _) => (15, 14),
            (Mnemonic::Jmp, FarMemory(_), _) => (24, 26),
            (Mnemonic::Jmp, ..) => place((11, 11), (18, 17)),
            (Mnemonic::Ret, Immediate(_), _) => (21, 18),
            (Mnemonic::Retf, Immediate(_), _) => (28, 25),
            (Mnemonic::Enter, _, Immediate(level)) => match level % 32 {
                0 => (0, 15),
                1 => (0, 25),
                level => (0, 22 + 16 * (level - 1)),
            },
            _ => fixed(mnemonic),
        },
    }
}

/// The clocks of the instructions whose timing does not depend on their operands.
fn fixed(mnemonic: Mnemonic) -> Clocks {
    match mnemonic {
        Mnemonic::Pusha => (0, 36),
        Mnemonic::Popa => (0, 51),
        Mnemonic::Pushf => (10, 9),
        Mnemonic::Popf => (8, 8),
        Mnemonic::Lahf => (2, 2),
        Mnemonic::Sahf => (4, 3),
        Mnemonic::Xlatb => (11, 11),
        Mnemonic::Lea => (2, 6),
        Mnemonic::Lds | Mnemonic::Les => (16, 18),
        Mnemonic::Aaa => (8, 8),
        Mnemonic::Aas => (8, 7),
        Mnemonic::Daa | Mnemonic::Das => (4, 4),
        Mnemonic::Aam => (83, 19),
        Mnemonic::Aad => (60, 15),
        Mnemonic::Cwd => (5, 4),
        Mnemonic::Ret => (16, 16),
        Mnemonic::Retf => (26, 22),
        Mnemonic::Leave => (0, 8),
        Mnemonic::Bound => (0, 34),
        // With INTERRUPT added, the 8086 and 80186 totals are 51 and 47 for INT, 52 and 45 for INT
        // 3, and 53 and 48 for INTO.
        Mnemonic::Int => (2, 3),
        Mnemonic::Int3 => (3, 1),
        Mnemonic::Into => (4, 4),
        Mnemonic::Iret => (32, 28),
        Mnemonic::Wait => (3, 6),
        Mnemonic::Nop => (3, 3),
        // CBW, HLT, and those that set, clear or complement a flag.
        _ => (2, 2),
    }
}

/// A conditional transfer's clocks when it is not taken, and when it is.
fn branch(condition: Condition) -> (Clocks, Clocks) {
    match condition {
        Condition::Loop => ((5, 6), (17, 16)),
        Condition::Loope => ((6, 6), (18, 16)),
        Condition::Loopne => ((5, 6), (19, 16)),
        Condition::Cxz => ((6, 5), (18, 15)),
        _ => ((4, 4), (16, 13)),
    }
}

/// Added when a conditional transfer is taken.
pub fn taken(condition: Condition) -> Clocks {
    let (passed, taken) = branch(condition);
    (taken.0 - passed.0, taken.1 - passed.1)
}

/// Added for a shift by CL or by an immediate count.
pub fn shifted(bits: u16) -> Clocks {
    (4 * bits, bits)
}

pub struct StringClocks {
    /// The clocks with no repeat prefix.
    alone: Clocks,
    /// With a repeat prefix, the clocks before the first repetition.
    start: Clocks,
    /// Added for each repetition.
    pub each: Clocks,
}

pub fn string(primitive: Primitive) -> StringClocks {
    let (alone, start, each) = match primitive {
        Primitive::Movs => ((18, 14), (9, 8), (17, 8)),
        Primitive::Cmps => ((22, 22), (9, 5), (22, 22)),
        Primitive::Scas => ((15, 15), (9, 5), (15, 15)),
        Primitive::Lods => ((12, 12), (9, 6), (13, 11)),
        Primitive::Stos => ((11, 10), (9, 6), (10, 9)),
        Primitive::Ins | Primitive::Outs => ((0, 14), (0, 8), (0, 8)),
    };
    StringClocks { alone, start, each }
}
