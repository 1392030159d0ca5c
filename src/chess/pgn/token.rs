//! The PGN tokeniser. It skips comments, annotation glyphs, move numbers and variations.

use super::PgnError;
use crate::files::TextStream;

/// The size limit of a word, in bytes. No move is this long.
const LONGEST_WORD: usize = 64;
/// The size limit of a tag, in bytes: four times what the standard allows.
const LONGEST_TAG: usize = 1024;
const QUOTES: [char; 3] = ['"', '“', '”'];
const RESULTS: [&str; 8] = ["1-0", "0-1", "1/2-1/2", "½-½", "1/2", "0.5-0.5", "1:0", "0:1"];

/// A token that affects the game's main line.
pub enum PgnToken {
    Tag { name: String, value: String },
    Move(String),
    Result,
}

/// Whether the text opens with a tag such as `[Event "`.
pub fn starts_tag(text: &str) -> bool {
    let Some(name) = text.strip_prefix('[').map(str::trim_start) else { return false };
    let value = name.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
    // Curly quotes in an 8-bit character set are not UTF-8, so the stream has made them spaces.
    value.len() < name.len() && (value.trim_start().starts_with(QUOTES) || value.starts_with("  "))
}

/// Reads one word, tag, comment or variation, which starts at the next character. Gives `None` if
/// the main line has no use for it.
pub fn read(text: &mut TextStream) -> Result<Option<PgnToken>, PgnError> {
    match text.peek() {
        Some('[') => return read_tag(text).map(Some),
        Some('{') => skip_comment(text)?,
        Some('(') => skip_variation(text)?,
        Some(';' | '%') => text.pass(|c| c != '\n'),
        Some(closer @ (')' | '}' | ']')) => {
            text.next();
            return Err(PgnError::Unopened(closer));
        }
        Some('$') => {
            text.next();
            text.pass(|c| c.is_ascii_digit());
        }
        _ => {
            let word = text.gather(LONGEST_WORD, |c| !c.is_whitespace() && !"[]{}();$".contains(c));
            return Ok(classify(&word));
        }
    }
    Ok(None)
}

fn classify(word: &str) -> Option<PgnToken> {
    if word == "*" || RESULTS.contains(&word.replace(['–', '—'], "-").as_str()) {
        return Some(PgnToken::Result);
    }
    let word = without_number(word);
    let is_null_move = word == "--";
    let is_glyph = !word.contains(char::is_alphanumeric) || matches!(word, "N" | "ep" | "e.p.");
    (is_null_move || !is_glyph).then(|| PgnToken::Move(word.to_owned()))
}

/// The word without a leading move number (`12.`, `12...` or `...`). `0-0` is left whole.
fn without_number(word: &str) -> &str {
    let dots = ['.', '…'];
    let rest = word.trim_start_matches(|c: char| c.is_ascii_digit());
    if rest.is_empty() || rest.starts_with(dots) { rest.trim_start_matches(dots) } else { word }
}

fn read_tag(text: &mut TextStream) -> Result<PgnToken, PgnError> {
    text.next();
    let mut tag = String::new();
    loop {
        // Tag values may hold stray quotes and brackets, so only `"]` closes a tag.
        let may_close = !tag.contains(QUOTES) || tag.trim_end().ends_with(QUOTES);
        match text.next() {
            Some(']') if may_close && !is_escaped(&tag, text.ahead()) => break,
            Some('\n') if text.peek() == Some('[') => return Err(PgnError::Unclosed("tag")),
            Some(character) if tag.len() < LONGEST_TAG => tag.push(character),
            _ => return Err(PgnError::Unclosed("tag")),
        }
    }
    let (name, value) = tag.split_once(QUOTES).or(tag.split_once(' ')).unwrap_or((&tag, ""));
    let value = value.trim().trim_end_matches(QUOTES);
    Ok(PgnToken::Tag { name: name.trim().to_ascii_lowercase(), value: value.to_owned() })
}

/// Whether the quote before a `]` is escaped. In `"C:\"]` it is not, as no later quote ends the
/// value.
fn is_escaped(tag: &str, ahead: &str) -> bool {
    let rest = ahead.lines().next().unwrap_or_default().trim();
    tag.trim_end().ends_with("\\\"") && rest.contains("\"]") && !starts_tag(rest)
}

/// Skips a comment in braces. One that runs into the next game is reported as unclosed.
pub fn skip_comment(text: &mut TextStream) -> Result<(), PgnError> {
    loop {
        match text.next() {
            Some('}') => return Ok(()),
            Some('\n') if text.ahead().starts_with("[Event \"") => break,
            Some(_) => {}
            None => break,
        }
    }
    Err(PgnError::Unclosed("comment"))
}

fn skip_variation(text: &mut TextStream) -> Result<(), PgnError> {
    let mut depth = 0u64;
    while !starts_tag(text.ahead()) {
        match text.next() {
            Some('(') => depth += 1,
            Some(')') if depth == 1 => return Ok(()),
            Some(')') => depth -= 1,
            Some('{') => skip_comment(text)?,
            Some(';') => text.pass(|c| c != '\n'),
            Some('\n') if text.peek() == Some('%') => text.pass(|c| c != '\n'),
            Some(_) => {}
            None => break,
        }
    }
    Err(PgnError::Unclosed("variation"))
}
