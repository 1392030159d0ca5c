//! What most lines of a scan are like: where their numbers stand, and how their bytes are spaced.

use super::confusion::hex_digit;
use super::run::{Fit, is_mnemonic, solid};
use crate::listing::read::{Layout, notation, words};

/// What most lines of the scan are like.
#[derive(Clone, Copy)]
pub struct Style {
    /// Whether a line number precedes the address.
    pub number_first: bool,
    /// Whether a line number stands between the bytes and the source.
    pub number_after_bytes: bool,
    /// Whether the bytes are printed singly, with spaces between them.
    pub single_bytes: bool,
    /// The listing's layout and CPU, once known.
    pub layout: Option<Layout>,
}

impl Style {
    /// Works out the style from the lines recognised as code.
    pub fn of(fits: &[Option<Fit<'_>>], layout: Option<Layout>) -> Self {
        let code = || fits.iter().flatten().filter(|fit| fit.length > 0);
        let have = |test: fn(&&Fit<'_>) -> bool| 2 * code().filter(test).count() > code().count();
        let long = || code().filter(|fit| fit.length > 1);
        let single_bytes = 4 * long().filter(|fit| words(fit.hex).count() == fit.length).count()
            > 3 * long().count();
        Self {
            single_bytes,
            layout,
            number_first: have(|fit| fit.has_prefix),
            // Short mnemonics such as `ld` and `or` must not be counted as line numbers.
            number_after_bytes: have(|fit| {
                let first = fit.source.first_word().0;
                is_number(&first) && first.contains(char::is_numeric)
            }),
        }
    }

    /// Whether a word is a mnemonic of the listing's CPU, or of any CPU while that is unknown.
    pub fn is_mnemonic(&self, word: &str) -> bool {
        self.layout.map_or_else(|| is_mnemonic(word), |layout| notation::knows(word, &layout))
    }
}

/// Whether a word could be a line number.
pub fn is_number(word: &str) -> bool {
    let digits =
        word.chars().filter(|&c| hex_digit(c).is_some_and(|it| it.is_ascii_digit())).count();
    let is_short = word.len() <= 2 && word != ";" && !word.contains('=');
    !word.contains(';')
        && (is_short
            || (1..=5).contains(&digits)
                && digits + 1 >= solid(word).count()
                && word.contains(char::is_numeric))
}
