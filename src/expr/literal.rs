//! Numbers and strings.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use super::Syntax;
use super::grammar::{Grammar, OtherEscapes, Quoting};
use crate::diagnostic::{Flaw, Text};

/// The private-use characters with which [`verbatim`] represents the bytes 80h to FFh.
const VERBATIM: RangeInclusive<char> = '\u{F780}'..='\u{F7FF}';

/// Bytes as text from which [`Syntax::string`] recovers exactly those bytes.
pub fn verbatim(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::X_USER_DEFINED.decode_without_bom_handling(bytes).0
}

impl Syntax {
    /// The number that `text` starts with, as written, if it starts with one.
    pub fn number_token(self, text: Text<'_>) -> Option<Text<'_>> {
        let is_plain = text.as_bytes().first()?.is_ascii_digit() && self.name_length(&text) == 0;
        let sigil = if is_plain { 0 } else { self.sigil(&text)?.0.len() };
        let is_part =
            |b: &u8| b.is_ascii_alphanumeric() || self.grammar().digit_spacers.contains(b);
        let token = text.slice(..sigil + text.bytes().skip(sigil).take_while(is_part).count());
        // In a syntax where names may start with `$`, `$DONE` is a name and not a bad hex number.
        let is_name = self.name_length(&text) > 0 && self.number(token, 10).is_err();
        (!is_name).then_some(token)
    }

    /// The radix prefix that `text` starts with, if a digit of that radix follows it.
    fn sigil(self, text: &str) -> Option<(&'static str, u32)> {
        let grammar = self.grammar();
        grammar.sigils.iter().copied().find(|&(sigil, radix)| {
            let radix = if grammar.has_dollar_names { 10 } else { radix };
            text.split_at_checked(sigil.len()).is_some_and(|(start, rest)| {
                start.eq_ignore_ascii_case(sigil) && rest.starts_with(|c: char| c.is_digit(radix))
            })
        })
    }

    /// The value of a [number token](Self::number_token). It is read in `radix` unless it has a
    /// radix prefix or suffix.
    pub(super) fn number(self, token: Text<'_>, radix: u32) -> Result<i64, Flaw> {
        let (digits, radix) = self.digits(token.as_str(), radix);
        let malformed = || token.flaw(format!("`{token}` is not a number in base {radix}"));
        let mut value = None;
        for digit in digits.bytes().filter(|digit| !self.grammar().digit_spacers.contains(digit)) {
            let digit = char::from(digit).to_digit(radix).ok_or_else(malformed)?;
            let more = value.unwrap_or(0u64).checked_mul(radix.into());
            let more = more.and_then(|more| more.checked_add(digit.into()));
            value = Some(more.ok_or_else(|| token.flaw("this number does not fit in 64 bits"))?);
        }
        value.map(u64::cast_signed).ok_or_else(malformed)
    }

    /// A number's digits and radix.
    fn digits(self, token: &str, usual: u32) -> (&str, u32) {
        if let Some((sigil, radix)) = self.sigil(token) {
            return (&token[sigil.len()..], radix);
        }
        let radix_of = |letter: u8| match letter.to_ascii_lowercase() {
            digit if char::from(digit).is_digit(usual) => None,
            b'h' | b'x' => Some(16),
            b'd' | b't' => Some(10),
            b'o' | b'q' => Some(8),
            b'b' | b'y' => Some(2),
            _ => None,
        };
        let bytes = token.as_bytes();
        let prefixed = match bytes {
            [b'0', letter, _, ..] => radix_of(*letter).map(|radix| (&token[2..], radix)),
            _ => None,
        };
        let suffix = bytes.last().copied().and_then(radix_of);
        let suffixed = suffix.map(|radix| (&token[..token.len() - 1], radix));
        // `0bh` and `0x1b` each have a radix prefix and a suffix. The larger radix is the one
        // meant.
        let marked = [suffixed, prefixed].into_iter().flatten().max_by_key(|&(_, radix)| radix);
        let is_octal = self.grammar().has_octal_zero && token.starts_with('0');
        marked.unwrap_or((token, if is_octal { 8 } else { usual }))
    }

    /// The string that `text` starts with, quotes included, if it starts with a whole one.
    pub fn string_token(self, text: Text<'_>) -> Option<Text<'_>> {
        let bytes = text.as_bytes();
        let quote = *bytes.first()?;
        let quoting = self.quoting(quote)?;
        if quoting == Quoting::Open && is_open_character(bytes) {
            return Some(text.slice(..2));
        }
        let doubles = matches!(quoting, Quoting::Doubled | Quoting::Open);
        let mut at = 1;
        loop {
            match *bytes.get(at)? {
                b'\\' if quoting == Quoting::Escaped => at += 2,
                byte if byte != quote => at += 1,
                _ if doubles && bytes.get(at + 1) == Some(&quote) => at += 2,
                _ => return Some(text.slice(..=at)),
            }
        }
    }

    /// The bytes of a [string token](Self::string_token).
    pub fn string(self, token: Text<'_>) -> Result<Vec<u8>, Flaw> {
        let quote = token.as_bytes()[0];
        let saved = |c: char| {
            if VERBATIM.contains(&c) { vec![c as u8] } else { c.to_string().into_bytes() }
        };
        let inside = token[1..].strip_suffix(char::from(quote)).unwrap_or(&token[1..]);
        let inside: Vec<u8> = inside.chars().flat_map(saved).collect();
        let mut rest = &inside[..];
        let mut bytes = Vec::new();
        while let Some(&byte) = rest.first() {
            let (byte, length) = match byte {
                b'\\' if self.quoting(quote) == Some(Quoting::Escaped) => {
                    escape(rest, self.grammar())
                        .ok_or_else(|| token.flaw("this string has an unknown escape"))?
                }
                _ => (byte, if byte == quote { 2 } else { 1 }),
            };
            bytes.push(byte);
            rest = &rest[length..];
        }
        Ok(bytes)
    }

    /// The quoting rules for a string that opens with `byte`, or `None` if that is not a quote.
    pub(super) fn quoting(self, byte: u8) -> Option<Quoting> {
        self.grammar().quotes.iter().find(|(quote, _)| *quote == byte).map(|&(_, quoting)| quoting)
    }
}

/// Whether `text` starts with a character constant that has no closing quote, such as `'A`.
fn is_open_character(text: &[u8]) -> bool {
    let [quote, character, rest @ ..] = text else { return false };
    let mut code = rest.iter().take_while(|&&byte| byte != b';');
    let is_listed = rest.strip_prefix(b",").is_some_and(|next| {
        next.first() == Some(quote) && !matches!(next.get(1), None | Some(b',' | b' ' | b'\t'))
    });
    let is_followed = rest.first().is_none_or(|next| !next.is_ascii_alphanumeric());
    character.is_ascii()
        && character != quote
        && is_followed
        && (is_listed || !code.any(|byte| byte == quote))
}

/// The byte that the backslash escape at the start of `text` stands for, and the escape's length.
fn escape(text: &[u8], grammar: &Grammar) -> Option<(u8, usize)> {
    let coded = |from: usize, most: usize, radix: u32| {
        let digits = text[from..].iter().take(most).map_while(|&b| char::from(b).to_digit(radix));
        let (value, count) = digits.fold((0, 0), |(sum, n), digit| (sum * radix + digit, n + 1));
        Some((u8::try_from(value).ok().filter(|_| count > 0)?, from + count))
    };
    let has = |letter: u8| grammar.escapes.as_bytes().contains(&letter);
    let is_escape = |&next: &u8| has(next) || matches!(next, b'0'..=b'7' | b'"');
    if grammar.other_escapes == OtherEscapes::Literal && !text.get(1).is_some_and(is_escape) {
        return Some((b'\\', 1));
    }
    let written = *text.get(1)?;
    let byte = match written.to_ascii_lowercase() {
        b'0'..=b'7' if has(b'7') => return coded(1, 3, 8),
        b'\\' | b'\'' | b'"' | b'?' => written,
        letter if !has(letter) => match grammar.other_escapes {
            OtherEscapes::Kept | OtherEscapes::Literal => return Some((b'\\', 1)),
            OtherEscapes::Dropped => written,
            OtherEscapes::Refused => written.is_ascii_punctuation().then_some(written)?,
        },
        b'x' => return coded(2, 2, 16),
        b'0' => 0,
        b'a' => 7,
        b'b' => 8,
        b't' => 9,
        b'n' => 10,
        b'v' => 11,
        b'f' => 12,
        b'r' => 13,
        b'e' => 27,
        b'd' => 127,
        _ => return None,
    };
    // Only sjasmplus, which keeps a stray backslash, reads `\N` as `\n`.
    let is_capital = written.is_ascii_uppercase() && has(written.to_ascii_lowercase());
    match grammar.other_escapes {
        OtherEscapes::Dropped if is_capital => Some((written, 2)),
        OtherEscapes::Refused if is_capital => None,
        _ => Some((byte, 2)),
    }
}
