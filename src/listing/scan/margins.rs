//! Rewrites a scan's lines as a plain listing: corrected address, legible bytes, and source as
//! read.

use super::confusion::{ALIKE, Confusions, hex_digit};
use super::labels::{MarginContent, tidied};
use super::run::{Fit, Shape, digit_cost, solid};
use super::style::{Style, is_number};
use crate::diagnostic::Text;
use crate::listing::read::words;

fn without_number(text: Text<'_>) -> Text<'_> {
    let (first, rest) = text.trim().first_word();
    if is_number(&first) { rest.trim() } else { text.trim() }
}

/// A line's bytes as clean hex digits, adjusted to the length that the address sequence requires.
fn legible(fit: &Fit<'_>, style: Style, confusions: &Confusions) -> String {
    let mut words: Vec<Vec<char>> = words(fit.hex).map(|word| solid(&word).collect()).collect();
    let mut spare = fit.length - words.iter().map(|word| word.len() / 2).sum::<usize>();
    // Among words with an odd number of digits, assume the shortest lost a digit and the rest
    // gained one.
    let mut odd: Vec<_> = words.iter_mut().filter(|word| word.len() % 2 == 1).collect();
    odd.sort_by_key(|word| word.len());
    for word in odd {
        if spare > 0 {
            spare -= 1;
            word.insert(0, '0');
        } else if let Some(worst) =
            (0..word.len()).rev().max_by_key(|&at| (confusions.digit_cost(word[at]), at == 1))
        {
            word.remove(worst);
        }
    }
    let digits = |word: &[char]| word.iter().map(|&c| confusions.digit(c)).collect::<String>();
    let size = if style.single_bytes { 2 } else { usize::MAX };
    words.iter().flat_map(|word| word.chunks(size)).map(digits).collect::<Vec<_>>().join(" ")
}

/// The cleaned-up text of a line that has an address in the sequence.
pub fn of_code(fit: &Fit<'_>, shape: Shape, style: Style, confusions: &Confusions) -> String {
    let source = if style.number_after_bytes { without_number(fit.source) } else { fit.source };
    let (width, address) = (shape.width, fit.address);
    // MASM's relocation flags belong to the byte column, not the source.
    let (hex, source) = match source.first_word() {
        (flag, rest) if matches!(flag.as_str(), "R" | "E") => {
            (format!("{} {flag}", legible(fit, style, confusions)), rest)
        }
        _ => (legible(fit, style, confusions), source),
    };
    let place = if fit.length == 0 { MarginContent::Empty } else { MarginContent::Filled };
    format!("{address:0width$X}  {hex:<18}  {}", tidied(&source, place, style))
        .trim_end()
        .to_owned()
}

/// The cleaned-up text of a line that is not code: a comment, an equate or a heading.
pub fn of_other(line: Text<'_>, shape: Shape, style: Style) -> String {
    let is_value = |word: &str| {
        solid(word).count() == shape.width.min(4)
            && solid(word).all(|c| digit_cost(c) <= ALIKE)
            && word.contains(['0', 'O', 'F'])
    };
    let digits = |word: &str| solid(word).filter_map(hex_digit).collect::<String>();
    let is_numbered =
        style.number_first || style.number_after_bytes && !is_value(&line.trim().first_word().0);
    let mut rest = if is_numbered { without_number(line) } else { line.trim() };
    let mut margin = String::new();
    let (sign, after) = rest.first_word();
    let (value, source) = after.trim().first_word();
    if sign.ends_with('=') && sign.len() <= 2 && value.chars().count().abs_diff(4) <= 1 {
        let minus = if value.starts_with('-') { "-" } else { "" };
        let value: String = solid(&value).map(|c| hex_digit(c).unwrap_or('0')).collect();
        (margin, rest) = (format!("= {minus}{value}"), source);
    } else if is_value(&sign) && sign.contains(char::is_numeric) {
        (margin, rest) = (digits(&sign), after);
    }
    let rest = if style.number_after_bytes && !margin.is_empty() {
        without_number(rest)
    } else {
        rest.trim()
    };
    let source = if rest.starts_with(';') {
        rest.to_string()
    } else {
        tidied(&rest, MarginContent::Nothing, style)
    };
    format!("{margin:<width$}{source}", width = shape.width + 22).trim_end().to_owned()
}
