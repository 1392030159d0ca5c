//! The words to the left of the source: line numbers, addresses and an assembler's marks.

use std::ops::Range;

use super::Base;
use crate::diagnostic::Text;
use crate::listing::glyphs::hex_digit;

/// An upper bound on the length of the count in a NASM note such as `<rep 28h>`.
const LONGEST_NOTE: usize = 24;
/// The columns in which CP/M's ASM prints up to five bytes. The source follows with no space.
const CPM_BYTES: Range<usize> = 6..16;

/// The words of a line. NASM's `<rep 28h>` stays in one piece with the bytes before it, and the
/// Apple II's `0300:A9` is two words.
pub fn words(line: Text<'_>) -> impl Iterator<Item = Text<'_>> {
    let mut rest = line.trim();
    std::iter::from_fn(move || {
        let mut end = rest.find(char::is_whitespace).unwrap_or(rest.len());
        if matches!(rest.as_bytes()[..end], [.., b'<', _, _, _])
            && ["<rep", "<res", "<bin"].iter().any(|note| rest[..end].ends_with(note))
        {
            let close = rest.bytes().skip(end).take(LONGEST_NOTE).position(|byte| byte == b'>');
            end += close.map_or(0, |close| close + 1);
        }
        // pasmo prints `address:bytes`. In `segment:offset`, by contrast, more bytes follow.
        let is_before_source = |after: &str| match after.split_whitespace().next() {
            Some(next) => after.starts_with('\t') && (next == "DEFB" || hex::decode(next).is_err()),
            None => true,
        };
        if end > 5
            && rest.as_bytes()[4] == b':'
            && let (address, bytes) = (&rest[..4], &rest[5..end])
            && address.bytes().all(|digit| digit.is_ascii_hexdigit())
            && (bytes.len() == 2
                || bytes.len() > 2 && hex::decode(bytes).is_ok() && is_before_source(&rest[end..]))
        {
            end = 5;
        }
        end = match rest.as_bytes()[..end] {
            // DASM's `*`, which marks a truncated row of bytes, may touch the label.
            [b'0'..=b'9' | b'a'..=b'f', _, b'*', b'A'..=b'z' | b'.', ..] => 3,
            // sjasmplus's marks of nested includes may touch the address.
            [b'0'..=b'9', .., b'+', b'+', _, _, _, b'0'..=b'9' | b'A'..=b'F'] => end - 4,
            _ => end,
        };
        if rest.span().start - line.span().start == CPM_BYTES.start
            && touches_cpm_bytes(&line, &rest[..end])
        {
            end = CPM_BYTES.len();
        }
        // ASL joins a line number to an address that fills its column.
        if rest[end..].starts_with(" :")
            && let Some((number, _)) = rest[..end].split_once('/').filter(|it| it.1.len() >= 4)
        {
            end = number.len() + 1;
        }
        let word = rest.slice(..end);
        rest = rest.slice(rest.len() - rest[end..].trim_start().len()..);
        (end > 0).then_some(word)
    })
}

/// Whether `word` is a full column of bytes in a line of CP/M's ASM, and the label after it.
fn touches_cpm_bytes(line: &str, word: &str) -> bool {
    let is_hex = |text: &str| text.bytes().all(|digit| digit.is_ascii_hexdigit());
    let Some((bytes, label)) = word.split_at_checked(CPM_BYTES.len()) else { return false };
    let is_name = label.contains(|c| hex_digit(c).is_none())
        || !is_hex(label) && line.contains(&format!("{word}\t"));
    line.starts_with(' ') && is_hex(bytes) && label.starts_with(char::is_alphabetic) && is_name
}

/// The words of a line up to the one that starts its comment.
pub fn code_words(line: Text<'_>) -> impl Iterator<Item = Text<'_>> {
    let mut is_code = true;
    words(line).take_while(move |word| std::mem::replace(&mut is_code, !word.starts_with(';')))
}

/// Whether more than one space stands before a word of `line`.
pub fn is_apart(line: Text<'_>, word: Text<'_>) -> bool {
    let before = &line[..word.span().start - line.span().start];
    ["\t", "\t ", "  "].iter().any(|gap| before.ends_with(gap))
}

/// Whether a word is a byte with DASM's `*`, which marks a truncated row.
pub fn is_cut_mark(word: &str) -> bool {
    word.strip_suffix('*').is_some_and(|byte| byte.len() == 2 && hex::decode(byte).is_ok())
}

/// The value of a line number, which may carry marks as in `12:`, `12+` and `12/`.
pub fn line_number(word: &str) -> Option<u32> {
    let digits =
        word.trim_start_matches(['(', '=', '+']).trim_end_matches([':', '+', '>', ')', '/']);
    digits.bytes().all(|digit| digit.is_ascii_digit()).then(|| digits.parse().ok())?
}

/// Whether a word could be the depth of an included file or a macro, before a line number.
pub fn is_depth(word: &str) -> bool {
    matches!(word.as_bytes(), [b'1'..=b'9'] | [b'(', b'1'..=b'9', b')'])
}

/// Whether a word is one of the notes that ASL and others put in the place of bytes, such as
/// `=1FH`, `=>TRUE`, `(MACRO)` and `[12]`.
pub fn is_note(word: &str) -> bool {
    match word.as_bytes() {
        [b'=', next, ..] => *next != b'=',
        [b'[', b'1'..=b'9', .., b']'] => true,
        _ => word.starts_with("(MACRO") || word.starts_with("(macro"),
    }
}

/// Whether a word could be a line number with one wrong character.
pub fn is_like_a_line_number(word: &str) -> bool {
    let digits = word.bytes().filter(u8::is_ascii_digit).count();
    (1..6).contains(&digits) && word.len() <= digits + 1 && !word.starts_with(';')
}

/// Whether a word only marks a line as included, expanded or skipped.
pub fn is_mark(word: &str) -> bool {
    match word.as_bytes() {
        [b'+' | b'>' | b'~' | b'|' | b'&' | b'0'..=b'9'] => true,
        [b'=' | b'+', b'1'..=b'9'] => true,
        [b'<', depth @ .., b'>'] => !depth.is_empty() && depth.iter().all(u8::is_ascii_digit),
        _ => false,
    }
}

/// Which memory an address lies in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    /// The memory that holds the program.
    Program,
    /// An AVR's SRAM or EEPROM, which avra marks `D:` and `E:`, or DASM's `SEG.U`.
    Data,
}

/// The address column of one line.
#[derive(Clone, Copy, Debug)]
pub struct PrintedAddress<'a> {
    /// The digits, without the marks around them.
    pub digits: Text<'a>,
    /// The address's value, or `None` if a digit is illegible.
    pub value: Option<u32>,
    /// The address at which the line's code runs, if a second column gives it.
    pub runs_at: Option<u32>,
    pub space: Space,
    /// What stands before the digits, such as 64tass's `.` or DEBUG's segment.
    pub prefix: &'a str,
    /// Whether a colon follows, as in objdump, whose addresses have no fixed width.
    pub has_colon: bool,
    base: Base,
}

impl<'a> PrintedAddress<'a> {
    /// Parses a word as an address, allowing for a misprinted digit.
    pub fn read(word: Text<'a>, base: Base) -> Option<Self> {
        let bare = word.trim_end_matches([':', '\'', '"', '!', '*', '-']);
        let has_colon = word[bare.len()..].starts_with(':');
        // ca65 marks a relocatable address with `r`, and DASM an uninitialised one with `U`.
        let bare = bare.strip_suffix('r').filter(|digits| digits.len() == 6).unwrap_or(bare);
        // In a structure, TASM's `*` takes the place of the first digit.
        let is_marked = bare.starts_with(['.', '>', '$'])
            || matches!(bare.as_bytes(), [b'U', _, _, _, _] | [b'*', b'0'..=b'9', _, _]);
        let start = bare.rfind(':').map_or(usize::from(is_marked), |colon| colon + 1);
        let (prefix, digits) = (&bare[..start], word.slice(start..bare.len()));
        let is_stranger = |&digit: &char| hex_digit(digit).is_none() && !base.separates(digit);
        let strangers = digits.chars().filter(is_stranger).count();
        if !(1..=9).contains(&digits.len()) || strangers > 1 || prefix.len() > 5 {
            return None;
        }
        let value = base.address(&digits);
        let is_data = ["D:", "E:", "U"].iter().any(|mark| mark.eq_ignore_ascii_case(prefix));
        let space = if is_data { Space::Data } else { Space::Program };
        let prefix = &word.as_str()[..start];
        Some(Self { digits, value, runs_at: None, space, prefix, has_colon, base })
    }

    /// Whether the address has 64tass's mark of code or of data.
    pub fn is_of_64tass(&self) -> bool {
        matches!(self.prefix, "." | ">")
    }

    /// Parses the address at the start of `words`, and returns how many words it takes: its colon
    /// may be a separate word, and so may the two bytes of split octal.
    pub fn among(line: Text<'a>, words: &[Text<'a>], base: Base) -> Option<(Self, usize)> {
        match *words {
            [word, colon, ..] if colon.as_str() == ":" => {
                Some((Self { has_colon: true, ..Self::read(word, base)? }, 2))
            }
            [high, low, ..]
                if base == Base::SplitOctal
                    && (high.len(), low.len()) == (3, 3)
                    && !is_apart(line, low) =>
            {
                let start = line.span().start;
                let both = line.slice(high.span().start - start..low.span().end - start);
                Some((Self::read(both, base)?, 2))
            }
            _ => Some((Self::read(*words.first()?, base)?, 1)),
        }
    }

    /// Whether the address is legible and has the listing's address `width`. With `None`, any width
    /// is accepted if a colon follows.
    pub fn is_sound(&self, width: Option<usize>) -> bool {
        // An address may overflow its column by one digit, but is never shorter than the column.
        let has_outgrown = |width| self.digits.len() == width + 1 && self.digits.starts_with('1');
        let length = self.digits.len() + usize::from(self.prefix == "*");
        let fits = |width| length == width || has_outgrown(width) && width == 4;
        self.value.is_some() && width.map_or(self.has_colon, fits)
    }

    /// The value with look-alikes taken for the digits that they resemble.
    pub fn guess(&self) -> Option<u32> {
        let digit = |c| hex_digit(c).and_then(|it| char::from_digit(it.into(), 16)).unwrap_or(c);
        self.value
            .or_else(|| self.base.address(&self.digits.chars().map(digit).collect::<String>()))
    }

    /// Formats `address` in the same style as this printed address.
    pub fn respell(&self, address: u32, width: Option<usize>) -> String {
        let padded = self.digits.starts_with('0').then_some(self.digits.len());
        self.base.spell_address(address, width.or(padded).unwrap_or(0), &self.digits)
    }
}
