//! Printed listings: reading one, and checking its two columns against each other.
//!
//! A listing says everything twice, as bytes and as source. [`audit`] finds its columns and its
//! CPU, assembles each statement with the CPU's encoder, and compares the result with the printed
//! bytes by what both disassemble to. A fault is a [`Misprint`], with the [`Reading`]s that would
//! mend it; an error means that there is no listing to audit.
//!
//! | Part | Its job |
//! | --- | --- |
//! | `survey` | which CPU, byte order and habits fit the file best |
//! | `wraps` | lines that a narrow page has broken, in one piece |
//! | `read/` | from text to statements with their addresses and bytes |
//! | `read/notation/` | other assemblers' operands, as our encoders take them |
//! | `symbols`, `evaluate` | the names that the listing defines, and expressions |
//! | `judge/` | whether one statement fits its bytes |
//! | `audit/` | all statements together: addresses, inferred symbols, and corrections |
//! | `misreading` | whether the fault is more likely ours than the listing's |
//! | `scan/` | from raw OCR text to a listing that can be audited |
//! | `dump` | a separate dump of the same bytes, as a third witness |
//! | `program`, `input`, `binary`, `segments` | the listing as an image, and as a raw binary |
//! | `holes`, `unseen` | bytes that such an image would lack, or that nothing confirms |
//! | `correction`, `rewrite` | the listing as corrected text |

mod audit;
mod binary;
mod correction;
mod dump;
mod evaluate;
mod glyphs;
mod holes;
mod input;
mod judge;
mod misprint;
mod misreading;
mod program;
mod read;
mod rewrite;
mod scan;
mod segments;
mod survey;
mod symbols;
#[cfg(test)]
mod tests;
mod unseen;
mod wraps;

use std::sync::Arc;

pub use correction::{Correction, Undecided};
pub use dump::Coverage;
pub use input::{Loaded, is_listing, load, refuse_picture};
pub use misprint::{Edit, Misprint, Origin, Patch, Reading};
pub use program::{Column, Overlap};
pub use read::Columns;
pub use scan::Restoration;

use self::read::{Layout, notation};
use self::rewrite::rewrite;
use self::scan::Scan;
use crate::cpu::Model;
use crate::diagnostic::{Diagnostic, SourceFile};
use crate::files::source_file;
use crate::image::Image;
use crate::syntax::Dialect;
use crate::syntax::spelling::intel;

/// If fewer than one line in this many is doubtful, no other layout is tried.
const NEARLY_CLEAN: u64 = 100;
/// If fewer than one line in this many is doubtful, the text is not tested for being an OCR scan.
const LEGIBLE: u64 = 16;

/// What the audit made of one line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LineStatus {
    /// The line's source was compared with its bytes.
    Checked,
    /// The line has bytes or an instruction, but could not be checked, for this reason.
    Unchecked(String),
    /// The line has no bytes and no instruction: it is a comment, a label, a heading or prose.
    Ignored,
}

/// How many lines have each [`LineStatus`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub checked: u64,
    pub unchecked: u64,
    pub ignored: u64,
}

/// An audited listing.
#[derive(Debug)]
pub struct Audit {
    /// The text that was audited. For a scan it is the restored text, line for line.
    pub file: Arc<SourceFile>,
    /// The changes made to restore the text, if the listing is an OCR scan.
    pub scan: Option<Restoration>,
    /// The result of [comparing](Self::compare_dump) the listing with a dump, if that was done.
    pub dump: Option<Coverage>,
    /// The CPU that the listing is for.
    pub model: &'static Model,
    /// The status of each line of the file, from the first.
    pub lines: Vec<LineStatus>,
    /// The misprints, one for each cause, in line order.
    pub misprints: Vec<Misprint>,
    /// The symbols that the listing uses but never defines, with the values inferred from their
    /// uses.
    pub inferred: Vec<(String, i64)>,
    program: program::Program,
    layout: Layout,
    options: Options,
    /// How many of the unchecked lines have a known, harmless reason, such as a macro call.
    excused: usize,
}

impl Audit {
    /// How many lines were checked, could not be, and were ignored.
    pub fn tally(&self) -> Tally {
        let mut tally = Tally::default();
        for status in &self.lines {
            match status {
                LineStatus::Checked => tally.checked += 1,
                LineStatus::Unchecked(_) => tally.unchecked += 1,
                LineStatus::Ignored => tally.ignored += 1,
            }
        }
        tally
    }

    /// How many misprints and unchecked lines there are.
    fn doubts(&self) -> u64 {
        self.misprints.len() as u64 + self.tally().unchecked
    }

    /// How many lines were checked and have no misprint.
    fn agreeing(&self) -> u64 {
        self.tally().checked.saturating_sub(self.misprints.len() as u64)
    }

    /// Returns `other` if it has over `margin` more agreeing lines than this audit, and else this
    /// one.
    fn or_better(self, other: Self, margin: u64) -> Self {
        if other.agreeing() > self.agreeing() + margin { other } else { self }
    }

    /// Whether the misprints may be SCP's notation, which the layout's sample misses if a program
    /// has little of it. The signs are SCP's last line, or `JP` in several disputed lines.
    fn may_be_scps(&self) -> bool {
        let is_jump = |misprint: &&Misprint| {
            let mut words = self.file.line(misprint.line).into_iter().flat_map(read::words);
            words.any(|word| word.eq_ignore_ascii_case("jp"))
        };
        self.layout.is_x86()
            && !self.misprints.is_empty()
            && (self.file.text().contains("\nError Count =")
                || self.misprints.iter().filter(is_jump).count() > 1)
    }

    /// The chosen correction of each misprint that has any. `choices` gives their indices.
    pub fn readings(&self, choices: &[usize]) -> impl Iterator<Item = &Reading> {
        self.misprints.iter().zip(choices).filter_map(|(it, &number)| it.readings.get(number))
    }

    /// The first address at which the bytes of two lines overlap.
    pub fn overlap(&self) -> Option<Overlap> {
        self.program.overlap()
    }

    /// Builds the program image from the listing's bytes or its source, with symbols and lines.
    pub fn image(&self, column: Column) -> Result<Image, Diagnostic> {
        self.program.image(column, &self.file)
    }
}

/// What the user says of a listing. The rest is worked out from the file.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    pub model: Option<&'static Model>,
    pub dialect: Option<&'static Dialect>,
    pub columns: Option<Columns>,
    /// Whether to treat the file as raw OCR text, however few faults it shows.
    pub is_scan: bool,
}

/// Audits a listing, or a scan of one once it is restored.
pub fn audit(file: &Arc<SourceFile>, options: &Options) -> Result<Audit, Diagnostic> {
    let file = &before_end_mark(file);
    let is_short = file.lines().count() <= scan::MOST_LINES;
    let audit = if options.is_scan {
        if !is_short {
            let message = format!("a scan may have at most {} lines", scan::MOST_LINES);
            return Err(Diagnostic::error(message));
        }
        Scan::new(file).audit(file, options)
    } else {
        let printed = audit_wrapped_or_not(file, options);
        let is_read = printed.as_ref().is_ok_and(|it| {
            it.doubts().saturating_sub(it.excused as u64) * LEGIBLE < it.tally().checked
        });
        let scan = (!is_read && is_short && options.columns.is_none()).then(|| Scan::new(file));
        match scan.filter(Scan::is_evident) {
            Some(scan) => scan.audit(file, options).or(printed),
            None => printed,
        }
    };
    Ok(Audit { options: *options, ..audit? })
}

/// `file` up to the Ctrl-Z that ends a text on CP/M. The rest of that record has stale rows.
fn before_end_mark(file: &Arc<SourceFile>) -> Arc<SourceFile> {
    let Some((end, _)) = file.lines().find(|(_, line)| line.starts_with('\u{1A}')) else {
        return Arc::clone(file);
    };
    let saved: Vec<u8> = (1..end).flat_map(|number| file.saved_line(number)).copied().collect();
    source_file(file.name(), &saved)
}

/// Audits a listing as it stands or, if it cannot be understood so, with wrapped lines joined.
fn audit_wrapped_or_not(file: &Arc<SourceFile>, options: &Options) -> Result<Audit, Diagnostic> {
    let is_understood =
        |audit: &Result<Audit, _>| audit.as_ref().is_ok_and(|it| it.misreading().is_none());
    let printed = audit_as_printed(file, options);
    let joined = (!is_understood(&printed)).then(|| wraps::unwrapped(file)).flatten();
    joined.map(|file| audit_as_printed(&file, options)).filter(is_understood).unwrap_or(printed)
}

/// Audits a listing in the layout under which its columns agree best.
fn audit_as_printed(file: &Arc<SourceFile>, options: &Options) -> Result<Audit, Diagnostic> {
    let mut best: Result<Audit, Option<Diagnostic>> = Err(None);
    for margin in survey::margins(file, options.columns) {
        best = match (best, survey::survey(file, margin, options)) {
            (Ok(best), Ok(layout)) => {
                // Require a clear gain: a wrong layout may win a line or two by overlooking their
                // misprints, or by losing a label, whose value is then inferred from a wrong use.
                let other = audit_in_family(file, layout, options);
                let loses_names = other.inferred.len() > best.inferred.len();
                let margin = best.agreeing() / NEARLY_CLEAN + u64::from(loses_names);
                Ok(best.or_better(other, margin))
            }
            (Err(_), Ok(layout)) => Ok(audit_in_family(file, layout, options)),
            (Err(None), Err(error)) => Err(Some(error)),
            (best, Err(_)) => best,
        };
        if best.as_ref().is_ok_and(|best| best.doubts() * NEARLY_CLEAN < best.tally().checked) {
            break;
        }
    }
    let name = file.name();
    let audit = best.map_err(|error| {
        error.unwrap_or_else(|| {
            let help = match options.columns {
                Some(columns) => format!("no line has an address, bytes and source at {columns}"),
                None => "a listing has lines with an address, bytes, and then source".to_owned(),
            };
            Diagnostic::error(format!("there is no listing in {name}")).with_help(help)
        })
    })?;
    if audit.tally().checked == 0 {
        let message = format!("no line of {name} could be checked as {} code", audit.model.name);
        return Err(Diagnostic::error(message));
    }
    Ok(audit)
}

/// Audits with each CPU of the family too, as the layout's sample may have missed the few
/// instructions that only one of them has.
fn audit_in_family(file: &Arc<SourceFile>, layout: Layout, options: &Options) -> Audit {
    let mut best = audit::audit(file, &layout);
    if best.may_be_scps() {
        best = best.or_better(audit::audit(file, &Layout { is_seattle: true, ..layout }), 0);
    }
    for other in survey::relatives(layout, options).filter(|_| options.model.is_none()) {
        if best.doubts() > 0 && best.program.has_instructions_of(other.model, best.model) {
            best = best.or_better(audit::audit(file, &other), 0);
        } else if best.model.name != other.model.name
            && intel::is_native_to(other.encoder)
            && !best.program.has_instructions_of(best.model, other.model)
        {
            // Intel's mnemonics, with no instruction of the Z80's own, are 8080 code.
            let earlier = audit::audit(file, &other);
            best = if earlier.doubts() <= best.doubts() { earlier } else { best };
        }
    }
    best
}
