//! The start of a scanned statement: the specks before it, and a label in several pieces.

use super::style::Style;
use crate::syntax::directive::Directive;

/// The most words into which OCR may have split one label.
const LONGEST_LABEL: usize = 4;

/// What stands in a line's margin.
#[derive(Clone, Copy)]
pub enum MarginContent {
    Nothing,
    /// An address but no bytes, so the line may hold just a label.
    Empty,
    /// An address and bytes.
    Filled,
}

/// How many of a statement's words are its label.
fn label_length(words: &[&str], place: MarginContent, style: Style) -> Option<usize> {
    let first = || words.iter().take(LONGEST_LABEL + 1);
    let is_equate = |word: &&str| word.eq_ignore_ascii_case("equ") || *word == "=";
    if let Some(last) = first().position(|word| word.ends_with(':') && word.len() > 1) {
        // Tell a label's colon from a segment override's, as in `MOV AL,CS: [SI]` (which has a
        // comma) and `REP ES: MOVSB` (a long word follows).
        let next = words.get(last + 1).filter(|next| !next.starts_with(';') && !is_equate(next));
        let is_label = last == 0 || next.is_none_or(|it| it.len() <= 4 && words[last].len() > 3);
        return is_label.then_some(last + 1);
    }
    let is_directive =
        |word: &str| word.starts_with('.') && Directive::printed(word, None).is_some();
    // A line with no bytes has no instruction, so a leading mnemonic may be part of its label.
    let is_operation =
        |word: &str| matches!(place, MarginContent::Filled) && style.is_mnemonic(word);
    let ends_label =
        |word: &&str| is_operation(word) || is_directive(word) || word.starts_with(';');
    let end = first().position(ends_label);
    match (first().position(is_equate), place) {
        (Some(end), _) => Some(end),
        (None, MarginContent::Empty) => {
            end.or(Some(words.len()).filter(|&all| all <= LONGEST_LABEL))
        }
        (None, MarginContent::Filled) => end.filter(|&end| !words[end].starts_with(';')),
        (None, MarginContent::Nothing) => None,
    }
}

/// Source without the specks before it, and with its label in one piece.
pub fn tidied(source: &str, place: MarginContent, style: Style) -> String {
    let source = source.replace(['‘', '’'], "'").replace(['“', '”'], "\"");
    let source = source.replace(['«', '»'], ".").replace(" . ", " .").replace(" ~ ", " - ");
    let source = match (place, source.split_once(" :"), source.split_once('=')) {
        (MarginContent::Empty, Some((label, "")), _) => format!("{label}:"),
        // A line with bytes cannot be an equate.
        (MarginContent::Filled, _, Some((label, rest)))
            if !label.contains(' ')
                && rest.split(' ').next().is_some_and(|it| style.is_mnemonic(it)) =>
        {
            format!("{label} {rest}")
        }
        _ => source,
    };
    let mut words: Vec<&str> = source.split_whitespace().collect();
    let is_speck = |word: &str| !word.contains(|c: char| c.is_alphanumeric() || ";*=".contains(c));
    let specks = words.iter().take_while(|word| is_speck(word)).count();
    let speck = words.drain(..specks).next_back();
    let undotted = words.first().map(|it| (it.strip_prefix('-'), *it));
    let directive = match (speck, undotted) {
        (_, Some((Some(word), _))) | (Some("." | "-"), Some((_, word))) => format!(".{word}"),
        _ => String::new(),
    };
    if Directive::printed(&directive, None).is_some_and(|it| it.effect().is_data()) {
        return [&[directive.as_str()], &words[1..]].concat().join(" ");
    }
    let Some(end @ 1..) = label_length(&words, place, style) else { return words.join(" ") };
    // An underscore is often read as a space, and the dot of a local label as any small mark.
    let first = words[0].trim_start_matches(|c: char| !c.is_alphanumeric() && !"_@;".contains(c));
    let mark = match speck {
        Some("_") => "_",
        Some("." | "-" | ",") => ".",
        _ if first.len() < words[0].len() => ".",
        _ => "",
    };
    let parts: Vec<_> = [first].into_iter().chain(words[1..end].iter().copied()).collect();
    let is_name =
        |word: &str| !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || c == '_');
    let is_directive = |word: &str| Directive::printed(word, None).is_some();
    let is_data =
        |word: &str| word.len() <= 4 && word.starts_with(['d', 'D']) && is_directive(word);
    let has_colon = words[end - 1].ends_with(':');
    if !parts.iter().all(|part| is_name(part.trim_end_matches(':')))
        || !has_colon && is_directive(words[0])
        || words[1..end].iter().any(|word| is_data(word))
    {
        return words.join(" ");
    }
    let label = format!("{mark}{}", parts.join("_")).replace("___", "_").replace("__", "_");
    [label.as_str()].into_iter().chain(words[end..].iter().copied()).collect::<Vec<_>>().join(" ")
}
