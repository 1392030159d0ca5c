//! The mnemonics of Intel and TDL, and the operands of ASxxxx and sjasmplus, as Zilog's.

use super::split;
use crate::syntax::spelling::{Spelling, intel, zilog};

/// Removes the `&` that M80 leaves in a listed macro line where it joined an argument to other
/// text.
fn joined(text: &str) -> String {
    text.replace('&', "")
}

/// Whether `word` is one of Intel's or TDL's mnemonics.
pub fn knows(word: &str) -> bool {
    intel::knows(word) || word.contains('&') && intel::knows(&joined(word))
}

/// The spellings in Zilog's notation that an instruction may stand for.
pub fn respellings(text: &str) -> Vec<String> {
    let in_zilog = |text: &str| {
        let (mnemonic, operands) = split(text);
        intel::as_zilog((*mnemonic).into(), operands.into()).ok()
    };
    let joined = text.contains('&').then(|| joined(text));
    let texts = [in_zilog(text), joined.as_deref().and_then(in_zilog), joined, from_asxxxx(text)];
    let mut texts: Vec<_> = texts.into_iter().flatten().collect();
    texts.extend(shorthand(text, 1).filter(|parts| parts.len() == 1).unwrap_or_default());
    let all = texts.iter().map(String::as_str).chain([text]);
    let wrapped: Vec<_> = all.filter_map(wrapped_displacement).collect();
    [texts, wrapped].concat()
}

/// The instructions that one of sjasmplus's shorthands stands for.
pub fn shorthand(text: &str, count: usize) -> Option<Vec<String>> {
    let (mnemonic, operands) = split(text);
    let spelling = Spelling::Sjasm { has_argument_lists: count > 1 };
    zilog::shorthand(spelling, &mnemonic, operands.into())
        .filter(|_| !operands.contains([':', '!']))
}

/// Rewrites a Z80 index displacement that old assemblers would wrap to a negative 16-bit value.
fn wrapped_displacement(text: &str) -> Option<String> {
    let lower = text.to_ascii_lowercase();
    let at = lower.find("(ix+").or(lower.find("(iy+"))? + "(ix".len();
    Some(format!("{}-65536{}", &text[..at], &text[at..]))
}

/// Converts notation such as `ld 2 (ix),#5` or `ld a,[hl]` to Zilog's. `None` if nothing changes.
pub fn from_asxxxx(text: &str) -> Option<String> {
    // `#(x)` becomes `+(x)`, since brackets alone would mean a memory operand.
    let bare = match text.contains(['\'', '"']) {
        true => text.replacen('#', "", 1),
        false => text.replace("#(", "+(").replace('#', "").replace('[', "(").replace(']', ")"),
    };
    let (mnemonic, operands) = split(&bare);
    zilog::respell(Spelling::Asxxxx, &mnemonic, operands.into())
        .or(Some(bare))
        .filter(|it| it != text)
}
