//! Finds the entry point of a home computer's machine code, from the line of BASIC that starts it:
//! `SYS 2061`, or `RAND USR 16514`.

use super::{Address, Image};

/// The entry address of the machine code, if the image is a BASIC program that launches some.
/// `offset` is added to the image's addresses. The error says why no launch line was found.
pub fn entry_from_basic(image: &Image, offset: u32) -> Result<Option<Address>, &'static str> {
    let Some((start, bytes)) = image.segments().next().filter(|_| image.entry.is_none()) else {
        return Ok(None);
    };
    let start = start.0.wrapping_add(offset);
    let (entry, why) = if let Some(lines) = commodore::lines(start, bytes) {
        let why = "this is a Commodore BASIC program, and no line of it is `SYS` with a number";
        (lines.into_iter().find_map(commodore::sys), why)
    } else if let Some(program) = zx81::SavedProgram::read(start, bytes) {
        (program.usr(), "this is a ZX81 BASIC program, and no line of it has `USR` with a number")
    } else {
        return Ok(None);
    };
    entry.map(|entry| Some(Address(entry.into()))).ok_or(why)
}

fn word(bytes: &[u8], at: usize) -> Option<u16> {
    Some(u16::from_le_bytes(*bytes.get(at..)?.first_chunk()?))
}

mod commodore {
    use super::word;

    /// Where BASIC's text starts on a PET, a C64, each size of VIC-20, and a C128.
    const TEXT_STARTS: [u32; 5] = [0x0401, 0x0801, 0x1001, 0x1201, 0x1C01];
    const SYS: u8 = 0x9E;
    const REM: u8 = 0x8F;
    /// The size of a BASIC line's header: its link pointer and its line number.
    const LINE_HEAD: usize = 4;

    /// The text of each line, if the bytes are a BASIC program. The line links are ignored, as LOAD
    /// rebuilds them.
    pub fn lines(start: u32, mut bytes: &[u8]) -> Option<Vec<&[u8]>> {
        let first_link = u32::from(word(bytes, 0)?);
        let is_basic = TEXT_STARTS.iter().any(|text| (*text..text + 0x100).contains(&first_link));
        if !TEXT_STARTS.contains(&start) || !is_basic {
            return None;
        }
        let mut lines = Vec::new();
        while bytes.get(1).is_some_and(|&link_page| link_page != 0) {
            let Some(text) = bytes.get(LINE_HEAD..) else { break };
            let Some(length) = text.iter().position(|&byte| byte == 0) else { break };
            lines.push(&text[..length]);
            bytes = &text[length + 1..];
        }
        Some(lines)
    }

    /// The plain number after a line's SYS.
    pub fn sys(line: &[u8]) -> Option<u16> {
        let code = line.split(|&byte| byte == REM).next()?;
        let unquoted = code.split(|&byte| byte == b'"').step_by(2);
        let operand = unquoted.filter_map(|part| part.split(|&byte| byte == SYS).nth(1)).next()?;
        let mut operand = operand.iter().copied().filter(|byte| !b" ()".contains(byte)).peekable();
        let digits = std::iter::from_fn(|| operand.next_if(u8::is_ascii_digit)).map(char::from);
        let number = String::from_iter(digits).parse().ok()?;
        // If an operator's token (`+` to `OR`) follows, the number is only part of an expression.
        operand.next().is_none_or(|next| !(0xAA..=0xB0).contains(&next)).then_some(number)
    }
}

pub(super) mod zx81 {
    use super::word;

    /// Where a saved program starts: at the system variable VERSN.
    pub const START: u32 = 0x4009;
    /// The address of the ZX81 system variable that points to the display file.
    const D_FILE: usize = 0x400C;
    /// The address of the ZX81 system variable that points to BASIC's variables.
    const VARS: usize = 0x4010;
    /// The address of the ZX81 system variable that points to the end of the saved data.
    pub const E_LINE: usize = 0x4014;
    const FIRST_LINE: usize = 0x407D;
    /// The bytes of system variables that a saved program starts with.
    pub const SYSTEM_BYTES: usize = FIRST_LINE - START as usize;
    const REM: u8 = 0xEA;
    const USR: u8 = 0xD4;
    const VAL: u8 = 0xC5;
    const QUOTE: u8 = 0x0B;
    const NEWLINE: u8 = 0x76;
    const ZERO: u8 = 0x1C;
    const LETTERS: std::ops::RangeInclusive<u8> = 0x26..=0x3F;
    /// The ZX81 marks a numeric variable with a one-letter name by these bits in the letter.
    const NUMBER_TAG: u8 = 0x40;

    /// A saved program, from [`START`] on.
    pub struct SavedProgram<'a> {
        lines: &'a [u8],
        variables: &'a [u8],
    }

    /// Reads the pointer in a system variable, and returns it as an offset from [`START`].
    pub fn pointer(bytes: &[u8], variable: usize) -> Option<usize> {
        usize::from(word(bytes, variable - START as usize)?).checked_sub(START as usize)
    }

    impl<'a> SavedProgram<'a> {
        pub fn read(start: u32, bytes: &'a [u8]) -> Option<Self> {
            let display = pointer(bytes, D_FILE).filter(|_| start == START)?;
            let lines = bytes.get(SYSTEM_BYTES..display)?;
            Some(Self { lines, variables: bytes.get(pointer(bytes, VARS)?..)? })
        }

        /// The operand of the first USR that is a number, `VAL` of one, or a variable.
        pub fn usr(&self) -> Option<u16> {
            let mut rest = self.lines;
            loop {
                let (text, after) = rest.get(4..)?.split_at_checked(word(rest, 2)?.into())?;
                let operands = text.split(|&byte| byte == USR).skip(1);
                let entry = operands.filter_map(|operand| self.number(operand)).next();
                if text.first() != Some(&REM) && entry.is_some() {
                    return entry;
                }
                rest = after;
            }
        }

        fn number(&self, operand: &[u8]) -> Option<u16> {
            if let &[letter, NEWLINE] = operand
                && LETTERS.contains(&letter)
            {
                let mut numbers = self.variables.as_chunks::<6>().0.iter();
                return whole_number(
                    &numbers.find(|variable| variable[0] == letter | NUMBER_TAG)?[1..],
                );
            }
            let digits = operand.strip_prefix(&[VAL, QUOTE]).unwrap_or(operand).iter();
            let digits =
                digits.map_while(|code| char::from_digit(code.wrapping_sub(ZERO).into(), 10));
            String::from_iter(digits).parse().ok()
        }
    }

    /// The value of a five-byte float: an exponent, and a mantissa with the sign in its top bit.
    fn whole_number(float: &[u8]) -> Option<u16> {
        let bits = u32::from(float[0].checked_sub(0x80).filter(|bits| (1..=16).contains(bits))?);
        (float[1] < 0x80).then(|| u16::from_be_bytes([float[1] | 0x80, float[2]]) >> (16 - bits))
    }
}
