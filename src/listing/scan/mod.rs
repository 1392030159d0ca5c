//! Raw OCR text, in which most lines have a fault and many have several.
//!
//! The audit takes each fault for a rare slip, and so cannot read a scan. This restores one to a
//! plain listing first, line for line, and the audit then reports what is still in doubt.
//!
//! | Part | Its job |
//! | --- | --- |
//! | `confusion` | what a scanner takes for what, partly learnt from this scan |
//! | `index` | the table of symbols, which is left as it was read |
//! | `run` | each line's address and number of bytes, from the run of addresses |
//! | `style` | where line numbers stand, and how bytes are spaced |
//! | `margins` | the lines with their addresses and bytes, and without line numbers and specks |
//! | `labels` | each label in one piece, though its underscores were read as spaces |
//! | `vocabulary` | the words that a misread one may have been |
//! | `names` | labels and equates, from their uses |
//! | `trial` | the readings of one statement, assembled and costed against its bytes |
//! | `statements` | the cheapest pair of source and bytes that agree |
//! | `rivals` | the other readings of lines and equates that are nearly as cheap |
//! | `findings` | the audit of the result, with what was restored and what is in doubt |

mod confusion;
mod findings;
mod index;
mod labels;
mod margins;
mod names;
mod rivals;
mod run;
mod statements;
mod style;
mod trial;
mod vocabulary;

use std::sync::Arc;

pub use self::run::is_mnemonic;

use self::confusion::{ALIKE, Confusions};
use self::names::Round;
use self::run::{Fit, Shape};
use self::statements::{Contenders, Restored, Restorer};
use self::style::Style;
use super::audit::Auditor;
use super::read::{Base, Comments, Counter, Layout, Margin};
use super::{Edit, Options, rewrite, survey};
use crate::diagnostic::{Diagnostic, SourceFile, Text};
use crate::files::decode;

/// The most lines of a scan.
pub const MOST_LINES: usize = 20_000;
/// How many lines are sampled to test each address format.
const SAMPLE: usize = 600;
/// A text is a scan if this many lines, and one line of code in this many, have a letter such as
/// `O` for a digit of their address or bytes.
const SIGNS_OF_OCR: (usize, usize) = (8, 12);
/// The widths and units of addresses that are tried.
const SHAPES: [(usize, usize); 5] = [(4, 1), (4, 2), (6, 1), (6, 2), (8, 1)];

/// An OCR scan whose sequence of addresses has been found.
pub struct Scan<'a> {
    file: &'a SourceFile,
    shape: Shape,
    /// Each line's address and bytes, or `None` for a line outside the address sequence.
    fits: Vec<Option<Fit<'a>>>,
    /// For each line, whether it is part of a table of symbols.
    is_index: Vec<bool>,
    confusions: Confusions,
}

/// What restoring a scan did.
#[derive(Debug)]
pub struct Restoration {
    /// The raw OCR text, before restoration.
    pub original: Arc<SourceFile>,
    /// The lines whose address, bytes or statement were changed.
    pub changed: Vec<usize>,
}

/// A file's lines, clipped to the width that code can have, and which of them belong to a symbol
/// table. Symbol table lines are returned empty.
fn clipped(file: &SourceFile) -> (Vec<Text<'_>>, Vec<bool>) {
    let mut lines: Vec<_> =
        file.lines().map(|(_, line)| line.slice(..line.floor_char_boundary(400))).collect();
    let is_index = index::find(&lines);
    for (line, _) in lines.iter_mut().zip(&is_index).filter(|(_, is_index)| **is_index) {
        *line = line.slice(..0);
    }
    (lines, is_index)
}

/// Pairs of each address as scanned and as corrected.
fn addresses(fits: &[Option<Fit<'_>>], shape: Shape) -> Vec<(String, String)> {
    let pair =
        |fit: &Fit<'_>| (fit.printed.to_string(), format!("{:01$X}", fit.address, shape.width));
    fits.iter().flatten().map(pair).collect()
}

impl<'a> Scan<'a> {
    /// Follows the addresses through `file`.
    pub fn new(file: &'a SourceFile) -> Self {
        let (lines, _) = clipped(file);
        let confusions = Confusions::new(&[]);
        let sample = &lines[..lines.len().min(SAMPLE)];
        let trials = SHAPES
            .map(|(width, unit)| Shape { width, unit })
            .map(|shape| (run::follow(sample, shape, &confusions), shape));
        let ((_, fits), shape) =
            trials.into_iter().min_by_key(|((cost, _), _)| *cost).expect("there are shapes");
        Self::knowing(file, shape, &addresses(&fits, shape))
    }

    /// Reads a scan with a known address format, given `known` pairs of scanned and intended text.
    fn knowing(file: &'a SourceFile, shape: Shape, known: &[(String, String)]) -> Self {
        let confusions = Confusions::new(known);
        let (lines, is_index) = clipped(file);
        let (_, fits) = run::follow(&lines, shape, &confusions);
        Self { file, shape, fits, is_index, confusions }
    }

    /// Reads the scan again, with confusion costs learnt from a first restoration.
    fn relearnt(&self, layout: &Layout) -> Self {
        let (_, restored) = self.restored(&self.plain(Some(*layout)), layout);
        let known = [addresses(&self.fits, self.shape), restored.bytes].concat();
        Self::knowing(self.file, self.shape, &known)
    }

    /// Whether the text has OCR-style errors, and too many of them to be typing mistakes.
    pub fn is_evident(&self) -> bool {
        let code = || self.fits.iter().flatten().filter(|fit| fit.length > 0);
        let is_misread = |fit: &&Fit<'_>| {
            fit.printed.chars().chain(fit.hex.chars()).any(|c| run::digit_cost(c) == ALIKE)
        };
        let count = code().filter(is_misread).count();
        count >= SIGNS_OF_OCR.0 && count * SIGNS_OF_OCR.1 >= code().count()
    }

    /// The scan with plain margins, and its statements as they were read.
    fn plain(&self, layout: Option<Layout>) -> Arc<SourceFile> {
        let style = Style::of(&self.fits, layout);
        let lines = self.file.lines().zip(&self.fits).map(|((number, line), fit)| match fit {
            _ if self.is_index[number - 1] => format!("{line}\n"),
            Some(fit) => margins::of_code(fit, self.shape, style, &self.confusions) + "\n",
            None => margins::of_other(line, self.shape, style) + "\n",
        });
        SourceFile::new(self.file.name(), lines.collect::<String>())
    }

    /// The layout of the [plain](Self::plain) text.
    fn layout(&self, plain: &SourceFile, options: &Options) -> Result<Layout, Diagnostic> {
        let address_width = Some(self.shape.width);
        let margin =
            Margin { counter: Counter::Absent, address_width, base: Base::Hex, columns: None };
        let layout = survey::survey(plain, margin, options)?;
        // If the scan uses `;`, disallow bare comments: a name split by OCR would look like one.
        let code = || self.fits.iter().flatten();
        let has_semicolons =
            50 * code().filter(|fit| fit.source.contains(';')).count() > code().count();
        Ok(if has_semicolons { Layout { comments: Comments::Semicolon, ..layout } } else { layout })
    }

    /// The [plain](Self::plain) text with its statements restored, and a record of what is
    /// uncertain.
    fn restored(&self, plain: &Arc<SourceFile>, layout: &Layout) -> (Arc<SourceFile>, Restored) {
        let with = |file: &SourceFile, edits: &[Edit]| {
            SourceFile::new(file.name(), decode(&rewrite(file, edits)))
        };
        let step = |file: Arc<SourceFile>, edits: &mut dyn FnMut(&Restorer<'_>) -> Vec<Edit>| {
            with(&file, &edits(&Restorer::new(&Auditor::of_scan(&file, layout), &self.confusions)))
        };
        // Each restoration step sees the names that the previous step restored.
        let file = step(Arc::clone(plain), &mut |it| it.spaces());
        let mut file = step(file, &mut |it| it.labels());
        let mut contenders = Contenders::new();
        for round in [Round::Early, Round::Early, Round::Last] {
            file = step(file, &mut |it| it.equates(round, &mut contenders));
        }
        let auditor = Auditor::of_scan(&file, layout);
        let restored =
            Restorer::new(&auditor, &self.confusions).restore(&self.fits, &self.placed());
        (with(&file, &restored.edits), Restored { contenders, ..restored })
    }

    /// For each line, whether its address is certain: it was read cleanly, or lies between lines of
    /// the same sequence that were.
    fn placed(&self) -> Vec<bool> {
        let is_read = |fit: &Fit<'_>| {
            let meant = format!("{:01$X}", fit.address, self.shape.width);
            let is_shown =
                |(read, meant): (char, char)| self.confusions.legible_digit(read) == Some(meant);
            fit.printed.chars().count() == meant.len()
                && fit.printed.chars().zip(meant.chars()).all(is_shown)
        };
        let fits: Vec<_> = self
            .fits
            .iter()
            .enumerate()
            .filter_map(|(at, fit)| Some((at, fit.as_ref()?)))
            .collect();
        let follows = |(_, one): &(usize, &Fit<'_>), (_, next): &(usize, &Fit<'_>)| {
            one.address.wrapping_add((one.length / self.shape.unit) as u32) == next.address
        };
        let mut is_placed = vec![false; self.fits.len()];
        for run in fits.chunk_by(follows) {
            let read: Vec<_> =
                run.iter().filter(|(_, fit)| is_read(fit)).map(|&(at, _)| at).collect();
            if let [first, .., last] = read[..] {
                is_placed[first..=last].fill(true);
            }
        }
        is_placed
    }

    /// The lines of code of `restored` that are not as they were read, spacing and case aside.
    fn changed(&self, restored: &SourceFile) -> Vec<usize> {
        let squeezed = |text: &str| text.split_whitespace().collect::<String>().to_lowercase();
        let differs = |((_, line), fit): &((usize, Text<'_>), &Option<Fit<'_>>)| {
            fit.is_some_and(|fit| {
                squeezed(line) != squeezed(&[&*fit.printed, &fit.hex, &fit.source].concat())
            })
        };
        restored.lines().zip(&self.fits).filter(differs).map(|((number, _), _)| number).collect()
    }
}
