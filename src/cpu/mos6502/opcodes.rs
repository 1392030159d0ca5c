//! The instruction set, as the data book tabulates it.

use std::sync::LazyLock;

use Mode::{
    Absolute as ABS, AbsoluteX as ABX, AbsoluteY as ABY, Accumulator as ACC, Immediate as IMM,
    Implied as IMP, Indirect as IND, IndirectX as IZX, IndirectY as IZY, Relative as REL,
    ZeroPage as ZP, ZeroPageX as ZPX, ZeroPageY as ZPY,
};

/// An operation, by its name in the data book.
#[rustfmt::skip]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mnemonic {
    Adc, And, Asl, Bcc, Bcs, Beq, Bit, Bmi, Bne, Bpl, Brk, Bvc, Bvs, Clc,
    Cld, Cli, Clv, Cmp, Cpx, Cpy, Dec, Dex, Dey, Eor, Inc, Inx, Iny, Jmp,
    Jsr, Lda, Ldx, Ldy, Lsr, Nop, Ora, Pha, Php, Pla, Plp, Rol, Ror, Rti,
    Rts, Sbc, Sec, Sed, Sei, Sta, Stx, Sty, Tax, Tay, Tsx, Txa, Txs, Tya,
}

/// An addressing mode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Implied,
    Accumulator,
    Immediate,
    Relative,
    ZeroPage,
    ZeroPageX,
    ZeroPageY,
    Absolute,
    AbsoluteX,
    AbsoluteY,
    Indirect,
    IndirectX,
    IndirectY,
}

impl Mode {
    /// The bytes of an instruction in this mode.
    pub const fn length(self) -> usize {
        match self {
            IMP | ACC => 1,
            IMM | REL | ZP | ZPX | ZPY | IZX | IZY => 2,
            ABS | ABX | ABY | IND => 3,
        }
    }

    /// What source has before and after the operand's value.
    pub fn brackets(self) -> (&'static str, &'static str) {
        match self {
            IMP | REL | ZP | ABS => ("", ""),
            ACC => ("a", ""),
            IMM => ("#", ""),
            ZPX | ABX => ("", ",x"),
            ZPY | ABY => ("", ",y"),
            IND => ("(", ")"),
            IZX => ("(", ",x)"),
            IZY => ("(", "),y"),
        }
    }
}

/// A mode, its opcode, and its cycles when no branch is taken and no page is crossed.
type Form = (Mode, u8, u8);

#[rustfmt::skip]
const INSTRUCTIONS: [(Mnemonic, &[Form]); 56] = [
    (Mnemonic::Adc, &[(IMM, 0x69, 2), (ZP, 0x65, 3), (ZPX, 0x75, 4), (ABS, 0x6D, 4),
                      (ABX, 0x7D, 4), (ABY, 0x79, 4), (IZX, 0x61, 6), (IZY, 0x71, 5)]),
    (Mnemonic::And, &[(IMM, 0x29, 2), (ZP, 0x25, 3), (ZPX, 0x35, 4), (ABS, 0x2D, 4),
                      (ABX, 0x3D, 4), (ABY, 0x39, 4), (IZX, 0x21, 6), (IZY, 0x31, 5)]),
    (Mnemonic::Asl, &[(ACC, 0x0A, 2), (ZP, 0x06, 5), (ZPX, 0x16, 6), (ABS, 0x0E, 6),
                      (ABX, 0x1E, 7)]),
    (Mnemonic::Bcc, &[(REL, 0x90, 2)]),
    (Mnemonic::Bcs, &[(REL, 0xB0, 2)]),
    (Mnemonic::Beq, &[(REL, 0xF0, 2)]),
    (Mnemonic::Bit, &[(ZP, 0x24, 3), (ABS, 0x2C, 4)]),
    (Mnemonic::Bmi, &[(REL, 0x30, 2)]),
    (Mnemonic::Bne, &[(REL, 0xD0, 2)]),
    (Mnemonic::Bpl, &[(REL, 0x10, 2)]),
    (Mnemonic::Brk, &[(IMP, 0x00, 7)]),
    (Mnemonic::Bvc, &[(REL, 0x50, 2)]),
    (Mnemonic::Bvs, &[(REL, 0x70, 2)]),
    (Mnemonic::Clc, &[(IMP, 0x18, 2)]),
    (Mnemonic::Cld, &[(IMP, 0xD8, 2)]),
    (Mnemonic::Cli, &[(IMP, 0x58, 2)]),
    (Mnemonic::Clv, &[(IMP, 0xB8, 2)]),
    (Mnemonic::Cmp, &[(IMM, 0xC9, 2), (ZP, 0xC5, 3), (ZPX, 0xD5, 4), (ABS, 0xCD, 4),
                      (ABX, 0xDD, 4), (ABY, 0xD9, 4), (IZX, 0xC1, 6), (IZY, 0xD1, 5)]),
    (Mnemonic::Cpx, &[(IMM, 0xE0, 2), (ZP, 0xE4, 3), (ABS, 0xEC, 4)]),
    (Mnemonic::Cpy, &[(IMM, 0xC0, 2), (ZP, 0xC4, 3), (ABS, 0xCC, 4)]),
    (Mnemonic::Dec, &[(ZP, 0xC6, 5), (ZPX, 0xD6, 6), (ABS, 0xCE, 6), (ABX, 0xDE, 7)]),
    (Mnemonic::Dex, &[(IMP, 0xCA, 2)]),
    (Mnemonic::Dey, &[(IMP, 0x88, 2)]),
    (Mnemonic::Eor, &[(IMM, 0x49, 2), (ZP, 0x45, 3), (ZPX, 0x55, 4), (ABS, 0x4D, 4),
                      (ABX, 0x5D, 4), (ABY, 0x59, 4), (IZX, 0x41, 6), (IZY, 0x51, 5)]),
    (Mnemonic::Inc, &[(ZP, 0xE6, 5), (ZPX, 0xF6, 6), (ABS, 0xEE, 6), (ABX, 0xFE, 7)]),
    (Mnemonic::Inx, &[(IMP, 0xE8, 2)]),
    (Mnemonic::Iny, &[(IMP, 0xC8, 2)]),
    (Mnemonic::Jmp, &[(ABS, 0x4C, 3), (IND, 0x6C, 5)]),
    (Mnemonic::Jsr, &[(ABS, 0x20, 6)]),
    (Mnemonic::Lda, &[(IMM, 0xA9, 2), (ZP, 0xA5, 3), (ZPX, 0xB5, 4), (ABS, 0xAD, 4),
                      (ABX, 0xBD, 4), (ABY, 0xB9, 4), (IZX, 0xA1, 6), (IZY, 0xB1, 5)]),
    (Mnemonic::Ldx, &[(IMM, 0xA2, 2), (ZP, 0xA6, 3), (ZPY, 0xB6, 4), (ABS, 0xAE, 4),
                      (ABY, 0xBE, 4)]),
    (Mnemonic::Ldy, &[(IMM, 0xA0, 2), (ZP, 0xA4, 3), (ZPX, 0xB4, 4), (ABS, 0xAC, 4),
                      (ABX, 0xBC, 4)]),
    (Mnemonic::Lsr, &[(ACC, 0x4A, 2), (ZP, 0x46, 5), (ZPX, 0x56, 6), (ABS, 0x4E, 6),
                      (ABX, 0x5E, 7)]),
    (Mnemonic::Nop, &[(IMP, 0xEA, 2)]),
    (Mnemonic::Ora, &[(IMM, 0x09, 2), (ZP, 0x05, 3), (ZPX, 0x15, 4), (ABS, 0x0D, 4),
                      (ABX, 0x1D, 4), (ABY, 0x19, 4), (IZX, 0x01, 6), (IZY, 0x11, 5)]),
    (Mnemonic::Pha, &[(IMP, 0x48, 3)]),
    (Mnemonic::Php, &[(IMP, 0x08, 3)]),
    (Mnemonic::Pla, &[(IMP, 0x68, 4)]),
    (Mnemonic::Plp, &[(IMP, 0x28, 4)]),
    (Mnemonic::Rol, &[(ACC, 0x2A, 2), (ZP, 0x26, 5), (ZPX, 0x36, 6), (ABS, 0x2E, 6),
                      (ABX, 0x3E, 7)]),
    (Mnemonic::Ror, &[(ACC, 0x6A, 2), (ZP, 0x66, 5), (ZPX, 0x76, 6), (ABS, 0x6E, 6),
                      (ABX, 0x7E, 7)]),
    (Mnemonic::Rti, &[(IMP, 0x40, 6)]),
    (Mnemonic::Rts, &[(IMP, 0x60, 6)]),
    (Mnemonic::Sbc, &[(IMM, 0xE9, 2), (ZP, 0xE5, 3), (ZPX, 0xF5, 4), (ABS, 0xED, 4),
                      (ABX, 0xFD, 4), (ABY, 0xF9, 4), (IZX, 0xE1, 6), (IZY, 0xF1, 5)]),
    (Mnemonic::Sec, &[(IMP, 0x38, 2)]),
    (Mnemonic::Sed, &[(IMP, 0xF8, 2)]),
    (Mnemonic::Sei, &[(IMP, 0x78, 2)]),
    (Mnemonic::Sta, &[(ZP, 0x85, 3), (ZPX, 0x95, 4), (ABS, 0x8D, 4), (ABX, 0x9D, 5),
                      (ABY, 0x99, 5), (IZX, 0x81, 6), (IZY, 0x91, 6)]),
    (Mnemonic::Stx, &[(ZP, 0x86, 3), (ZPY, 0x96, 4), (ABS, 0x8E, 4)]),
    (Mnemonic::Sty, &[(ZP, 0x84, 3), (ZPX, 0x94, 4), (ABS, 0x8C, 4)]),
    (Mnemonic::Tax, &[(IMP, 0xAA, 2)]),
    (Mnemonic::Tay, &[(IMP, 0xA8, 2)]),
    (Mnemonic::Tsx, &[(IMP, 0xBA, 2)]),
    (Mnemonic::Txa, &[(IMP, 0x8A, 2)]),
    (Mnemonic::Txs, &[(IMP, 0x9A, 2)]),
    (Mnemonic::Tya, &[(IMP, 0x98, 2)]),
];

/// The name of each mnemonic, at the index of its discriminant.
static NAMES: LazyLock<[String; INSTRUCTIONS.len()]> =
    LazyLock::new(|| INSTRUCTIONS.map(|(mnemonic, _)| format!("{mnemonic:?}").to_lowercase()));

impl Mnemonic {
    /// The mnemonic that `word` spells, in either case.
    pub fn named(word: &str) -> Option<Self> {
        NAMES.iter().position(|name| name.eq_ignore_ascii_case(word)).map(|row| INSTRUCTIONS[row].0)
    }

    /// Its name in lower case.
    pub fn name(self) -> &'static str {
        &NAMES[self as usize]
    }

    /// The modes that it has.
    pub fn modes(self) -> impl Iterator<Item = Mode> {
        INSTRUCTIONS[self as usize].1.iter().map(|&(mode, ..)| mode)
    }

    /// Its opcode in a mode, if it has that mode.
    pub fn opcode(self, mode: Mode) -> Option<u8> {
        INSTRUCTIONS[self as usize].1.iter().find(|form| form.0 == mode).map(|form| form.1)
    }
}

/// What an opcode means.
#[derive(Clone, Copy, Debug)]
#[repr(align(4))]
pub struct Opcode {
    pub mnemonic: Mnemonic,
    pub mode: Mode,
    pub cycles: u8,
}

/// The meaning of each byte that is a documented opcode.
pub static OPCODES: [Option<Opcode>; 256] = {
    let mut table = [None; 256];
    let mut row = 0;
    while row < INSTRUCTIONS.len() {
        let (mnemonic, mut forms) = INSTRUCTIONS[row];
        assert!(mnemonic as usize == row, "the table is in the order of the mnemonics");
        while let &[(mode, opcode, cycles), ref rest @ ..] = forms {
            table[opcode as usize] = Some(Opcode { mnemonic, mode, cycles });
            forms = rest;
        }
        row += 1;
    }
    table
};
