//! Just enough scanning to find names, commas and comments outside strings.

use std::borrow::Cow;
use std::iter;

use super::limits::Limit;
use crate::diagnostic::Text;
use crate::expr::Syntax;
use crate::files::SIZE_LIMIT;

/// The string, name, number or single character that `text` starts with.
pub fn first(text: Text<'_>, syntax: Syntax) -> Text<'_> {
    let length = match text.as_bytes() {
        [] => 0,
        [b'\'' | b'"' | b'`', ..] => syntax.string_token(text).map_or(1, |string| string.len()),
        [b'0'..=b'9' | b'$', ..] => syntax.number_token(text).map_or(1, |number| number.len()),
        [b'a' | b'A', b'f' | b'F', b'\'', ..] if syntax == Syntax::Zilog => 3,
        _ => syntax.name_length(&text).max(text.ceil_char_boundary(1)),
    };
    text.slice(..length)
}

/// Every token of `text`, white space included, with its offset in `text`.
pub fn tokens(text: Text<'_>, syntax: Syntax) -> impl Iterator<Item = (usize, Text<'_>)> {
    let mut end = 0;
    iter::from_fn(move || {
        let (at, token) = (end, first(text.slice(end..), syntax));
        end += token.len();
        (!token.is_empty()).then_some((at, token))
    })
}

/// The trimmed parts between commas that stand outside brackets and strings.
pub fn split(text: Text<'_>, syntax: Syntax) -> Vec<Text<'_>> {
    let mut parts = Vec::new();
    let (mut from, mut depth) = (0, 0usize);
    for (at, token) in tokens(text, syntax) {
        match token.as_str() {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth = depth.saturating_sub(1),
            "," if depth == 0 => {
                parts.push(text.slice(from..at).trim());
                from = at + 1;
            }
            _ => {}
        }
    }
    if !text.trim().is_empty() {
        parts.push(text.slice(from..).trim());
    }
    parts
}

/// Whether all of `text` is one name.
pub fn is_name(text: &str, syntax: Syntax) -> bool {
    !text.is_empty() && syntax.name_length(text) == text.len()
}

/// Text to put in the place of some bytes.
pub struct Replacement<'a> {
    /// How many bytes go.
    pub length: usize,
    /// What comes.
    pub text: Cow<'a, str>,
}

impl<'a> Replacement<'a> {
    /// `text` in the place of `length` bytes.
    pub fn new(length: usize, text: impl Into<Cow<'a, str>>) -> Self {
        Self { length, text: text.into() }
    }
}

/// Offers `replace` each token with the text from there on. `None` if it took none.
pub fn rewrite<'a>(
    text: Text<'a>,
    syntax: Syntax,
    mut replace: impl FnMut(Text<'a>, Text<'a>) -> Result<Option<Replacement<'a>>, Limit>,
) -> Result<Option<String>, Limit> {
    let mut rewritten = String::new();
    let (mut copied, mut at) = (0, 0);
    while at < text.len() {
        let rest = text.slice(at..);
        let token = first(rest, syntax);
        let Some(replacement) = replace(token, rest)? else {
            at += token.len();
            continue;
        };
        rewritten.extend([&text[copied..at], &replacement.text]);
        if rewritten.len() > SIZE_LIMIT {
            return Err(Limit::Size);
        }
        at += replacement.length;
        copied = at;
    }
    Ok((copied > 0).then(|| rewritten + &text[copied..]))
}
