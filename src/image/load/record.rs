//! What Intel HEX, S-records and paper tape share: lines of a mark, hex bytes and a checksum.

use crate::diagnostic::{Flaw, SourceFile, Text};
use crate::image::{Address, Image};

/// One line of a file, decoded.
pub struct HexRecord<'a> {
    /// The text of the record's line.
    pub text: Text<'a>,
    /// The record's decoded bytes, including the checksum.
    pub bytes: Vec<u8>,
}

/// White space, and the NUL, XON, XOFF and Ctrl-Z that tapes and terminals leave around a line.
pub fn is_padding(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\0' | '\u{11}' | '\u{13}' | '\u{1A}')
}

/// The lines of a file without their padding, leaving out blank ones and comments.
pub fn lines(file: &SourceFile) -> impl Iterator<Item = Text<'_>> {
    let is_comment = |line: &Text<'_>| {
        // A paper tape record with a count of A0 or more looks like a `;` comment. Ten hex digits
        // in a row tell it from a word.
        let is_tape = |rest: &str| {
            rest.starts_with(|c: char| c.is_ascii_digit())
                || rest.bytes().take_while(u8::is_ascii_hexdigit).count() >= 10
        };
        line.starts_with('#')
            || line.starts_with("//")
            || line.strip_prefix(';').is_some_and(|rest| !is_tape(rest))
    };
    file.lines()
        .map(|(_, line)| line.slice(line.len() - line.trim_start_matches(is_padding).len()..))
        .map(|line| line.slice(..line.trim_end_matches(is_padding).len()))
        .filter(move |line| !line.is_empty() && !is_comment(line))
}

/// The error for a truncated file, whose last record is not the end record.
pub fn cut_short(file: &SourceFile, closing: &str) -> Flaw {
    let last = lines(file).last().unwrap_or(file.text());
    last.flaw(format!("the file ends without {closing}, so it may be cut short"))
}

/// Decodes pairs of hex digits into bytes.
pub fn hex_bytes(digits: Text<'_>) -> Result<Vec<u8>, Flaw> {
    if let Some((at, wrong)) = digits.char_indices().find(|(_, c)| !c.is_ascii_hexdigit()) {
        let place = digits.slice(at..at + wrong.len_utf8());
        return Err(place.flaw(format!("`{}` is not a hex digit", wrong.escape_debug())));
    }
    hex::decode(digits.as_str()).map_err(|_| digits.flaw("this has an odd number of hex digits"))
}

/// The number in up to four bytes, high byte first.
pub fn big_endian(bytes: &[u8]) -> u32 {
    bytes.iter().fold(0, |number, &byte| number << 8 | u32::from(byte))
}

pub fn sum(bytes: &[u8]) -> u32 {
    bytes.iter().copied().map(u32::from).sum()
}

impl<'a> HexRecord<'a> {
    /// Decodes the hex digits after `mark`. The first byte is a length, which excludes `uncounted`
    /// of the record's bytes.
    pub fn parse(text: Text<'a>, mark: &str, uncounted: usize) -> Result<Self, Flaw> {
        if !text.get(..mark.len()).is_some_and(|start| start.eq_ignore_ascii_case(mark)) {
            return Err(text.flaw(format!("this is not a record: it does not start with `{mark}`")));
        }
        let bytes = hex_bytes(text.slice(mark.len()..))?;
        let wanted = usize::from(bytes.first().copied().unwrap_or(0)) + uncounted;
        if bytes.len() != wanted {
            let found = bytes.len();
            let message = format!("this record has {found} bytes, but its count asks for {wanted}");
            return Err(text.flaw(message));
        }
        Ok(Self { text, bytes })
    }

    /// Checks that the record's last `width` bytes match `checksum` applied to the bytes before
    /// them.
    pub fn verify(&self, width: usize, checksum: fn(&[u8]) -> u32) -> Result<(), Flaw> {
        let (body, stated) = self.bytes.split_at(self.bytes.len() - width);
        let stated = big_endian(stated);
        let computed = checksum(body) % (1 << (8 * width));
        if stated == computed {
            return Ok(());
        }
        let digits = 2 * width;
        Err(self.text.slice(self.text.len() - digits..).flaw(format!("bad checksum: the record says {stated:0digits$X}, but its bytes give {computed:0digits$X}")))
    }

    /// Adds this record's `data` to an image.
    pub fn place(&self, image: &mut Image, start: u32, data: &[u8]) -> Result<(), Flaw> {
        image.place(Address(start), data).map_err(|error| self.text.flaw(error.to_string()))
    }

    /// Checks a record that says how many data records came before it.
    pub fn verify_count(&self, stated: u32, found: u32) -> Result<(), Flaw> {
        if stated == found {
            return Ok(());
        }
        Err(self
            .text
            .flaw(format!("this record counts {stated} data records, but there are {found}")))
    }
}
