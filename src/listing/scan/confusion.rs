//! The cost of OCR misreading one text as another. Lower is likelier: each unit is a factor of
//! about e.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::listing::glyphs::{BLURS, NEAR_SHAPES, SHAPES, shape_of};

/// The cost of misreading a character as one of the same shape, such as `O` for 0.
pub const ALIKE: usize = 1;
/// The cost of a speck read as punctuation, a lost underscore, or an error common in this scan.
pub const SPECK: usize = 2;
/// The cost of confusing characters that look alike when blurred, such as 8 and B.
pub const SIMILAR: usize = 3;
/// The cost of a lost or added letter or digit.
pub const LOST: usize = 5;
/// The cost of any other character substitution.
pub const OTHER: usize = 6;
/// A reading is a rival if it costs at most this much more than the cheapest.
pub const CLOSE: usize = 3;

/// The weight of the generic OCR error costs, as a number of observations of a digit in this scan.
const PRIOR_WEIGHT: f64 = 20.0;
const HEX_DIGITS: &str = "0123456789ABCDEF";

/// The characters in the confusion table: ASCII, and then the others in [`SHAPES`].
static ALPHABET: LazyLock<Vec<char>> = LazyLock::new(|| {
    let others = SHAPES.iter().flat_map(|shape| shape.chars()).filter(|c| !c.is_ascii());
    ('\0'..='\x7F').chain(others).collect()
});

/// A character's index in the [`ALPHABET`], after lower-casing. Unknown characters share index 0.
fn code(character: char) -> usize {
    if character.is_ascii() {
        return character.to_ascii_lowercase() as usize;
    }
    ALPHABET.iter().position(|&it| character.to_lowercase().eq([it])).unwrap_or(0)
}

/// A character's index in the [`ALPHABET`], keeping its case. A scanner that often reads 0 as `e`
/// may never read it as `E`.
fn code_as_read(character: char) -> usize {
    if character.is_ascii() { character as usize } else { code(character) }
}

/// The hex digit that a character is or has the shape of.
pub fn hex_digit(character: char) -> Option<char> {
    static DIGITS: LazyLock<Vec<Option<char>>> = LazyLock::new(|| {
        let digit = |&character: &char| {
            Some(shape_of(character).to_ascii_uppercase()).filter(char::is_ascii_hexdigit)
        };
        ALPHABET.iter().map(digit).collect()
    });
    DIGITS[code(character)]
}

/// The character confusion costs for one scan.
pub struct Confusions {
    /// For each character that is read, the cost of each that may have been meant.
    costs: Vec<Vec<usize>>,
}

impl Confusions {
    /// Starts from the generic OCR costs, and adjusts them by `known` pairs of scanned text and the
    /// hex digits that were meant.
    pub fn new(known: &[(String, String)]) -> Self {
        let mut costs = Self::usual();
        let mut seen: HashMap<(usize, usize), usize> = HashMap::new();
        for (read, meant) in known.iter().filter(|it| it.0.chars().count() == it.1.len()) {
            let pairs = read.chars().map(code_as_read).zip(meant.chars().map(code));
            pairs.for_each(|pair| *seen.entry(pair).or_default() += 1);
        }
        let count = |read: usize, meant: usize| seen.get(&(read, meant)).copied().unwrap_or(0);
        for digit in HEX_DIGITS.chars() {
            let meant = code(digit);
            let right = count(meant, meant).max(count(code_as_read(digit), meant));
            for (read, character) in ALPHABET.iter().enumerate() {
                let cost = &mut costs[read][meant];
                // Discount one observation: it may be a misprint in the original, which must not
                // lower its own cost.
                let sightings = count(read, meant).saturating_sub(1) as f64;
                let expected = PRIOR_WEIGHT * (-(*cost as f64)).exp();
                let odds = (sightings + expected) / (right as f64 + PRIOR_WEIGHT);
                let learnt = ((-odds.ln()).round() as usize).clamp(ALIKE, OTHER);
                // Costs are directional: a scan that reads 0 as 6 may never read 6 as 0. A
                // non-digit was certainly misread, so its cost never rises.
                *cost = match character {
                    _ if *cost == 0 => 0,
                    '0'..='9' | 'A'..='F' => learnt,
                    _ => learnt.min(*cost),
                };
            }
        }
        // A look-alike of a digit, such as `O` for 0, inherits that digit's confusions.
        for (read, &character) in ALPHABET.iter().enumerate() {
            let digit = hex_digit(character).filter(|_| !character.is_ascii_hexdigit());
            let of_digit = digit.map(|digit| costs[code_as_read(digit)].clone());
            for (cost, other) in costs[read].iter_mut().zip(of_digit.unwrap_or_default()) {
                *cost = (*cost).min(other + ALIKE);
            }
        }
        Self { costs }
    }

    /// The generic OCR confusion costs, before anything is learnt from a scan.
    fn usual() -> Vec<Vec<usize>> {
        let mut costs = vec![vec![OTHER; ALPHABET.len()]; ALPHABET.len()];
        for (groups, cost) in [(&BLURS[..], SIMILAR), (&NEAR_SHAPES, SIMILAR), (&SHAPES, ALIKE)] {
            for group in groups {
                for read in group.chars() {
                    group.chars().for_each(|meant| costs[code(read)][code(meant)] = cost);
                }
            }
        }
        (0..ALPHABET.len()).for_each(|it| costs[it][it] = 0);
        ALPHABET.iter().map(|&read| costs[code(read)].clone()).collect()
    }

    /// The hex digit that a character most likely was.
    pub fn digit(&self, read: char) -> char {
        let costs = &self.costs[code_as_read(read)];
        let nearest = || HEX_DIGITS.chars().min_by_key(|&it| costs[code(it)]);
        hex_digit(read).or_else(nearest).unwrap_or('0')
    }

    /// The hex digit that a character is, has the shape of, or often stands for in this scan.
    pub fn legible_digit(&self, read: char) -> Option<char> {
        let digit = self.digit(read);
        (hex_digit(read).is_some() || self.costs[code_as_read(read)][code(digit)] <= SPECK)
            .then_some(digit)
    }

    /// The lowest cost of reading `character` as any hex digit in this scan.
    pub fn digit_cost(&self, character: char) -> usize {
        match hex_digit(character) {
            Some(_) => usize::from(!character.is_ascii_hexdigit()) * ALIKE,
            None if self.legible_digit(character).is_some() => ALIKE,
            None => OTHER,
        }
    }

    /// Whether two characters side by side may be two readings of one glyph.
    pub fn is_echo(&self, one: char, other: char) -> bool {
        let is_near = |a, b| (ALIKE..=SIMILAR).contains(&self.costs[code_as_read(a)][code(b)]);
        is_near(one, other) || is_near(other, one)
    }

    /// The cost of reading `meant` as `read`, in either case.
    pub fn cost(&self, read: &str, meant: &str) -> usize {
        if read.eq_ignore_ascii_case(meant) {
            return 0;
        }
        let gap = |c: char| if c.is_alphanumeric() { LOST } else { SPECK };
        let meant: Vec<_> = meant.chars().map(|c| (code(c), gap(c))).collect();
        let read: Vec<_> = read.chars().collect();
        let mut row = vec![0; meant.len() + 1];
        for (column, &(_, lost)) in meant.iter().enumerate() {
            row[column + 1] = row[column] + lost;
        }
        for (at, &character) in read.iter().enumerate() {
            let costs = &self.costs[code_as_read(character)];
            // One glyph is often read twice, as in `O04`.
            let mut beside = read[at.saturating_sub(1)..read.len().min(at + 2)].iter();
            let echo = beside.clone().map(|&it| costs[code(it)]).filter(|&cost| cost > 0).min();
            let added = match echo {
                Some(..=SPECK) => SPECK,
                _ if beside.any(|&it| self.is_echo(character, it)) => gap(character).min(SIMILAR),
                _ => gap(character),
            };
            let mut diagonal = row[0];
            row[0] += added;
            for (column, &(other, lost)) in meant.iter().enumerate() {
                let swapped = diagonal + costs[other];
                diagonal = row[column + 1];
                row[column + 1] = swapped.min(diagonal + added).min(row[column] + lost);
            }
        }
        row[meant.len()]
    }
}
