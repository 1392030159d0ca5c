//! The instruction set, as the data book tabulates it.

use Mode::{
    Absolute as ABS, AbsoluteIndirectX as IAX, AbsoluteX as ABX, AbsoluteY as ABY,
    Accumulator as ACC, Immediate as IMM, Implied as IMP, Indirect as IND, IndirectX as IZX,
    IndirectY as IZY, Relative as REL, ZeroPage as ZP, ZeroPageIndirect as IZP,
    ZeroPageRelative as ZPR, ZeroPageX as ZPX, ZeroPageY as ZPY,
};

/// An operation, by its name in the data book.
#[rustfmt::skip]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mnemonic {
    Adc, And, Asl, Bcc, Bcs, Beq, Bit, Bmi, Bne, Bpl, Brk, Bvc, Bvs, Clc,
    Cld, Cli, Clv, Cmp, Cpx, Cpy, Dec, Dex, Dey, Eor, Inc, Inx, Iny, Jmp,
    Jsr, Lda, Ldx, Ldy, Lsr, Nop, Ora, Pha, Php, Pla, Plp, Rol, Ror, Rti,
    Rts, Sbc, Sec, Sed, Sei, Sta, Stx, Sty, Tax, Tay, Tsx, Txa, Txs, Tya,
    Bbr, Bbs, Bra, Phx, Phy, Plx, Ply, Rmb, Smb, Stp, Stz, Trb, Tsb, Wai,
}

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
    ZeroPageIndirect,
    AbsoluteIndirectX,
    /// A byte in the zero page to test, and a branch.
    ZeroPageRelative,
}

impl Mode {
    /// The bytes of an instruction in this mode.
    pub const fn length(self) -> usize {
        match self {
            IMP | ACC => 1,
            IMM | REL | ZP | ZPX | ZPY | IZX | IZY | IZP => 2,
            ABS | ABX | ABY | IND | IAX | ZPR => 3,
        }
    }

    /// The text before and after the operand's value in source, such as `(` and `),y`.
    pub fn brackets(self) -> (&'static str, &'static str) {
        match self {
            IMP | REL | ZP | ABS | ZPR => ("", ""),
            ACC => ("a", ""),
            IMM => ("#", ""),
            ZPX | ABX => ("", ",x"),
            ZPY | ABY => ("", ",y"),
            IND | IZP => ("(", ")"),
            IZX | IAX => ("(", ",x)"),
            IZY => ("(", "),y"),
        }
    }
}

/// A mode, its opcode, and its cycles when no branch is taken and no page is crossed.
type ModeEntry = (Mode, u8, u8);

#[rustfmt::skip]
const NMOS: &[(Mnemonic, &[ModeEntry])] = &[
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

/// What the 65C02 adds, or times differently. An instruction on a bit is listed for bit 0.
#[rustfmt::skip]
const CMOS: &[(Mnemonic, &[ModeEntry])] = &[
    (Mnemonic::Adc, &[(IZP, 0x72, 5)]),
    (Mnemonic::And, &[(IZP, 0x32, 5)]),
    (Mnemonic::Asl, &[(ABX, 0x1E, 6)]),
    (Mnemonic::Bbr, &[(ZPR, 0x0F, 5)]),
    (Mnemonic::Bbs, &[(ZPR, 0x8F, 5)]),
    (Mnemonic::Bit, &[(IMM, 0x89, 2), (ZPX, 0x34, 4), (ABX, 0x3C, 4)]),
    (Mnemonic::Bra, &[(REL, 0x80, 2)]),
    (Mnemonic::Cmp, &[(IZP, 0xD2, 5)]),
    (Mnemonic::Dec, &[(ACC, 0x3A, 2)]),
    (Mnemonic::Eor, &[(IZP, 0x52, 5)]),
    (Mnemonic::Inc, &[(ACC, 0x1A, 2)]),
    (Mnemonic::Jmp, &[(IND, 0x6C, 6), (IAX, 0x7C, 6)]),
    (Mnemonic::Lda, &[(IZP, 0xB2, 5)]),
    (Mnemonic::Lsr, &[(ABX, 0x5E, 6)]),
    (Mnemonic::Ora, &[(IZP, 0x12, 5)]),
    (Mnemonic::Phx, &[(IMP, 0xDA, 3)]),
    (Mnemonic::Phy, &[(IMP, 0x5A, 3)]),
    (Mnemonic::Plx, &[(IMP, 0xFA, 4)]),
    (Mnemonic::Ply, &[(IMP, 0x7A, 4)]),
    (Mnemonic::Rmb, &[(ZP, 0x07, 5)]),
    (Mnemonic::Rol, &[(ABX, 0x3E, 6)]),
    (Mnemonic::Ror, &[(ABX, 0x7E, 6)]),
    (Mnemonic::Sbc, &[(IZP, 0xF2, 5)]),
    (Mnemonic::Smb, &[(ZP, 0x87, 5)]),
    (Mnemonic::Sta, &[(IZP, 0x92, 5)]),
    (Mnemonic::Stp, &[(IMP, 0xDB, 3)]),
    (Mnemonic::Stz, &[(ZP, 0x64, 3), (ZPX, 0x74, 4), (ABS, 0x9C, 4), (ABX, 0x9E, 5)]),
    (Mnemonic::Trb, &[(ZP, 0x14, 5), (ABS, 0x1C, 6)]),
    (Mnemonic::Tsb, &[(ZP, 0x04, 5), (ABS, 0x0C, 6)]),
    (Mnemonic::Wai, &[(IMP, 0xCB, 3)]),
];

/// How far apart the opcodes for two neighbouring bits are.
pub const BIT_STEP: u8 = 0x10;

/// The number of the bit that an RMB, SMB, BBR or BBS opcode works on.
#[inline(always)]
pub fn bit_of(opcode: u8) -> u8 {
    opcode / BIT_STEP % 8
}

impl Mnemonic {
    /// The mnemonic's name in lower case, without a bit number.
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// Whether the mnemonic has a separate opcode for each of the eight bits.
    pub const fn takes_bit(self) -> bool {
        matches!(self, Self::Bbr | Self::Bbs | Self::Rmb | Self::Smb)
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

type OpcodeTable = [Option<Opcode>; 256];

const fn with(mut table: OpcodeTable, mut rows: &[(Mnemonic, &[ModeEntry])]) -> OpcodeTable {
    while let &[(mnemonic, mut forms), ref later_rows @ ..] = rows {
        while let &[(mode, opcode, cycles), ref later_forms @ ..] = forms {
            let mut bit = 0;
            while bit < if mnemonic.takes_bit() { 8 } else { 1 } {
                table[(opcode + bit * BIT_STEP) as usize] = Some(Opcode { mnemonic, mode, cycles });
                bit += 1;
            }
            forms = later_forms;
        }
        rows = later_rows;
    }
    table
}

/// The NMOS 6502 or the 65C02.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Chip {
    Nmos,
    Cmos,
}

impl Chip {
    /// The meaning of a byte, if it is a documented opcode.
    #[inline(always)]
    pub fn meaning(self, opcode: u8) -> Option<Opcode> {
        let table = match self {
            Self::Nmos => const { &with([None; 256], NMOS) },
            Self::Cmos => const { &with(with([None; 256], NMOS), CMOS) },
        };
        table[usize::from(opcode)]
    }

    /// The addressing modes of a mnemonic, each with its opcode. A mode may be listed twice.
    pub fn forms(self, mnemonic: Mnemonic) -> impl Iterator<Item = (Mode, u8)> {
        let rows = NMOS.iter().chain(if self == Self::Cmos { CMOS } else { &[] });
        let forms = rows.filter(move |row| row.0 == mnemonic).flat_map(|row| row.1);
        forms.map(|&(mode, opcode, _)| (mode, opcode))
    }

    /// A mnemonic's opcode in a mode, if it has that mode.
    pub fn opcode(self, mnemonic: Mnemonic, mode: Mode) -> Option<u8> {
        self.forms(mnemonic).find(|form| form.0 == mode).map(|form| form.1)
    }
}
