//! Numbers as text, and text as numbers.

use crate::cpu::basic::{Cell, Kind};

/// How a family of interpreters prints a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    /// `.5`, and `1E+07` where the digits would not be exact.
    Microsoft,
    /// `.5`, and `5E-03` below a hundredth.
    Commodore,
    /// `0.5`, and `1e+06` from a million on.
    MmBasic,
}

/// Enough decimals to show whether a number lies exactly halfway between two printable ones.
const EXACT_DIGITS: usize = 40;

/// The least whole number that any [`Notation`] prints with an exponent.
const LEAST_WITH_EXPONENT: f64 = 1e6;

/// `value`, nudged upward if it lies exactly halfway. The interpreters round a tie up, where Rust
/// rounds it to even. `exact` is the number with [`EXACT_DIGITS`], of which `decimals` will be
/// kept.
fn past_tie(value: f64, exact: &str, decimals: usize) -> f64 {
    let fraction = exact.split(['.', 'e']).nth(1).unwrap_or("");
    let is_tie = fraction.get(decimals..).is_some_and(|rest| rest.trim_end_matches('0') == "5");
    if is_tie { value.next_up() } else { value }
}

/// The significant digits of a positive number, and the power of ten of the first.
fn digits_of(value: f64, most: usize) -> (String, i32) {
    let exact = format!("{value:.EXACT_DIGITS$e}");
    let text = format!("{:.*e}", most - 1, past_tie(value, &exact, most - 1));
    let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    (mantissa.replace('.', "").trim_end_matches('0').to_owned(), exponent.parse().unwrap_or(0))
}

/// Inserts the decimal point among significant digits whose first has the power of ten `exponent`.
/// A fraction gets no leading zero.
fn with_point(digits: &str, exponent: i32) -> String {
    match usize::try_from(exponent + 1) {
        Err(_) => format!(".{}{digits}", "0".repeat(exponent.unsigned_abs() as usize - 1)),
        Ok(whole) if whole >= digits.len() => format!("{digits:0<whole$}"),
        Ok(whole) => format!("{}.{}", &digits[..whole], &digits[whole..]),
    }
}

impl Notation {
    pub(super) fn from_number(number: u32) -> Self {
        [Self::Microsoft, Self::Commodore, Self::MmBasic][number as usize % 3]
    }

    /// A number as PRINT shows it, after a space or a minus sign.
    pub(super) fn spell(self, number: Cell, kind: Kind) -> String {
        let value = number.float(kind);
        let sign = if value < 0.0 { '-' } else { ' ' };
        let is_short_and_whole = value.fract() == 0.0 && value.abs() < LEAST_WITH_EXPONENT;
        if kind.is_integer() || is_short_and_whole {
            let whole = if kind.is_integer() { number.integer() } else { value as i64 };
            return format!("{sign}{}", whole.unsigned_abs());
        }
        let (most, letter): (i32, char) = match (self, kind) {
            (Self::MmBasic, _) => (10, 'e'),
            (Self::Commodore, _) => (9, 'E'),
            (_, Kind::Double) => (16, 'D'),
            _ => (7, 'E'),
        };
        let (digits, exponent) = digits_of(value.abs(), most as usize);
        let is_plain = match self {
            Self::Microsoft => exponent < most && digits.len() as i32 - exponent <= most + 1,
            Self::Commodore => (-2..most).contains(&exponent),
            Self::MmBasic => (-4..6).contains(&exponent),
        };
        if !is_plain {
            return format!("{sign}{}{letter}{exponent:+03}", with_point(&digits, 0));
        }
        let zero = if self == Self::MmBasic && exponent < 0 { "0" } else { "" };
        format!("{sign}{zero}{}", with_point(&digits, exponent))
    }
}

/// A number that is not negative, with so many decimals. A tie is rounded up.
pub(super) fn fixed(value: f64, decimals: usize) -> String {
    format!("{:.decimals$}", past_tie(value, &format!("{value:.EXACT_DIGITS$}"), decimals))
}

/// MMBasic's STR$: at least `width` characters before the point.
pub(super) fn spell_padded(
    number: Cell,
    kind: Kind,
    width: usize,
    decimals: Option<usize>,
    padding: u8,
) -> Vec<u8> {
    let value = number.float(kind);
    let digits = match decimals {
        Some(decimals) if decimals > 0 || !kind.is_integer() => fixed(value.abs(), decimals),
        _ => Notation::MmBasic.spell(number, kind)[1..].to_owned(),
    };
    let sign: &[u8] = if value < 0.0 { b"-" } else { b"" };
    let used = sign.len() + digits.find(['.', 'e']).unwrap_or(digits.len());
    let fill = vec![padding; width.saturating_sub(used)];
    let [first, second] = if padding == b'0' { [sign, &fill] } else { [&fill, sign] };
    [first, second, digits.as_bytes()].concat()
}

/// The number that a text starts with, or 0, and whether that is all of the text. Spaces do not
/// count.
pub fn leading_number(text: &[u8]) -> (f64, bool) {
    let text = String::from_utf8_lossy(text).replace([' ', '\t'], "").to_ascii_uppercase();
    for (prefix, base) in [("&H", 16), ("&O", 8), ("&B", 2), ("&", 8)] {
        if let Some(rest) = text.strip_prefix(prefix) {
            let digits = Vec::from_iter(rest.chars().map_while(|digit| digit.to_digit(base)));
            let add = |value: f64, &digit: &u32| value * f64::from(base) + f64::from(digit);
            return (digits.iter().fold(0.0, add), digits.len() == rest.len());
        }
    }
    let text = text.replace('D', "E");
    let is_numeric = |character: char| character.is_ascii_digit() || "+-.E".contains(character);
    let longest = text.find(|character| !is_numeric(character)).unwrap_or(text.len());
    let parsed = (1..=longest).rev().find_map(|end| Some((text[..end].parse().ok()?, end)));
    let (value, end) = parsed.unwrap_or((0.0, 0));
    (value, matches!(&text[end..], "" | "!" | "#" | "%"))
}
