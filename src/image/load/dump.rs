//! Hex dumps, as monitors, magazines, `xxd`, `hexdump -C` and DOS DEBUG print them.
//!
//! A line is an optional address, then bytes, then an optional column of characters or a
//! comment. A line without an address goes on where the one before it ended.

use super::record::{self, hex_bytes};
use crate::diagnostic::{Flaw, SourceFile, Text};
use crate::files::SIZE_LIMIT;
use crate::image::{Address, Image};

/// The most bytes in a row that may be followed by a text column. It bounds the work for one line.
const WIDEST_ROW: usize = 256;

pub fn read(file: &SourceFile) -> Result<Image, Flaw> {
    let mut image = Image::default();
    let mut next = Address(0);
    let mut row = Vec::new();
    let mut has_addresses = false;
    let mut repeat = None;
    let mut repeated = 0;
    for line in record::lines(file).filter(|line| !line.starts_with(';')) {
        if line.as_str() == "*" {
            repeat = Some(line);
            continue;
        }
        let (address, rest) = split_address(line, has_addresses.then_some(next))?;
        // `hexdump -C` ends with the final address alone on a line. Any other lone number is
        // ambiguous.
        if repeat.is_none() && address.is_some_and(|at| at != next && number(&line) == Some(at)) {
            return Err(ambiguous(line));
        }
        let mut place =
            |at, bytes: &[u8]| image.place(at, bytes).map_err(|error| line.flaw(error.to_string()));
        if let Some(star) = repeat.take() {
            let gap = address.and_then(|address| address.0.checked_sub(next.0));
            let gap = gap.filter(|_| !row.is_empty()).ok_or_else(|| lone_star(star))? as usize;
            repeated += gap;
            if repeated > SIZE_LIMIT {
                return Err(star.flaw("this repeats the image past the limit of 16 MiB"));
            }
            place(next, &row.iter().copied().cycle().take(gap).collect::<Vec<_>>())?;
        }
        has_addresses |= address.is_some();
        let start = address.unwrap_or(next);
        row = bytes_of(rest).map_err(|flaw| flaw.with_help(HELP.to_owned()))?;
        place(start, &row)?;
        next = start + row.len() as u32;
    }
    repeat.map_or(Ok(image), |star| Err(lone_star(star)))
}

/// Whether a file is a hex dump with no start address.
pub fn is_bare(file: &SourceFile) -> bool {
    let first = record::lines(file).find(|line| !line.starts_with(';'));
    first.is_some_and(|line| matches!(split_address(line, None), Ok((None, _))))
        && read(file).is_ok()
}

const HELP: &str = "this file is read as a hex dump, with lines such as `0200: A9 00 85 10`";

fn lone_star(star: Text<'_>) -> Flaw {
    star.flaw("`*` needs a row of bytes before it and a later address after it")
}

/// Splits a line into its address, if any, and the rest. `expected` is the address after the
/// previous line's bytes, if earlier lines had addresses.
fn split_address(
    line: Text<'_>,
    expected: Option<Address>,
) -> Result<(Option<Address>, Text<'_>), Flaw> {
    let (word, rest) = line.first_word();
    // DOS DEBUG prints `segment:offset`. The segment is wherever DOS had room, so use only the
    // offset.
    if let Some((segment, offset)) = word.split_once(':')
        && (segment.len(), offset.len()) == (4, 4)
        && number(segment).is_some()
        && let Some(offset) = number(offset)
    {
        return Ok((Some(offset), rest));
    }
    if let Some(end) = word.find(':').or(word.strip_suffix('-').map(str::len)) {
        let address = number(&word[..end]);
        return Ok(address.map_or((None, line), |at| (Some(at), line.slice(end + 1..).trim())));
    }
    let Some(address) = number(&word).filter(|_| word.len() > 2 && !word.ends_with(',')) else {
        return Ok((None, line));
    };
    let second = rest.first_word().0;
    if word.len() == 7 && !second.is_empty() {
        let message = "`od` and plain `hexdump` print octal addresses or swapped bytes";
        return Err(word.flaw(message).with_help("dump with `xxd` or `hexdump -C`".to_owned()));
    }
    if has_prefix(&word) && word.len() <= 4 && second.len() == word.len() {
        return Ok((None, line));
    }
    match second.len() {
        2 => Ok((Some(address), rest)),
        0 if expected.is_some() => Ok((Some(address), rest)),
        0 => Ok((None, line)),
        _ => Err(ambiguous(word)),
    }
}

fn ambiguous(word: Text<'_>) -> Flaw {
    let help = "end an address with a colon, or put a space between bytes".to_owned();
    word.flaw("this could be an address or bytes").with_help(help)
}

fn without_prefix(word: &str) -> &str {
    ["$", "0x", "0X"].iter().find_map(|prefix| word.strip_prefix(prefix)).unwrap_or(word)
}

fn has_prefix(word: &str) -> bool {
    without_prefix(word).len() < word.len()
}

fn number(word: &str) -> Option<Address> {
    let digits = Some(without_prefix(word)).filter(|digits| digits.len() <= 8);
    u32::from_str_radix(digits?, 16).ok().map(Address)
}

fn bytes_of(mut rest: Text<'_>) -> Result<Vec<u8>, Flaw> {
    let is_separator = |c: char| c.is_whitespace() || matches!(c, ',' | '-');
    let mut bytes = Vec::new();
    while !is_character_column(&rest, &bytes) {
        rest = rest.slice(rest.len() - rest.trim_start_matches(is_separator).len()..);
        if rest.is_empty() || rest.starts_with(['|', ';', '#']) || rest.starts_with("//") {
            break;
        }
        let end = rest.find(is_separator).unwrap_or(rest.len());
        bytes.extend(hex_bytes(rest.slice(end - without_prefix(&rest[..end]).len()..end))?);
        rest = rest.slice(end..);
    }
    Ok(bytes)
}

/// Whether `rest` is a dump's text column: set apart, and showing `bytes` as characters.
fn is_character_column(rest: &str, bytes: &[u8]) -> bool {
    let shown = |&byte: &u8| if matches!(byte, b' '..=b'~') { char::from(byte) } else { '.' };
    rest.starts_with("  ")
        && bytes.len() <= WIDEST_ROW
        && rest.trim() == bytes.iter().map(shown).collect::<String>().trim()
}
