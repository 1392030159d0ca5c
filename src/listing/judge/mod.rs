//! Whether one statement fits its bytes.

mod data;
mod instruction;
mod mend;
mod sequence;

pub use data::{MARKED, PATTERN, RECODED, Table, WIDE_TEXT};
pub use mend::{Mend, Reach};

use super::evaluate::{Evaluator, Notes, Trust, dialects};
use super::notation;
use super::read::{Entry, Layout, Operation, Statement};
use super::symbols::Symbols;
use crate::diagnostic::Text;
use crate::syntax::Parameters;

/// The length of the longest statement that is checked.
const LONGEST: usize = 4096;

/// The reason given for not checking a macro call that cannot be expanded.
const CALL: &str = "it calls a macro";
/// The reason given for not checking abbreviated repeated data that the addresses do not confirm.
const ABRIDGED: &str = "the listing abbreviates its repeated bytes";
/// The reason given for not checking a line that is truncated at the page's edge.
const CUT: &str = "its source is cut short";

/// The result of comparing a statement with its printed bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Source and bytes agree. Holds the bytes, with any unknown ones filled in from the source.
    Agrees(Vec<u8>),
    /// Source and bytes disagree. Holds the bytes that the source assembles to.
    Differs(Vec<u8>),
    /// The source could not be assembled, for this reason.
    Unchecked(String),
}

/// The value that one line's bytes imply for an undefined name.
#[derive(Clone, Debug)]
pub struct Vote {
    /// The name, in lower case.
    pub name: String,
    /// The values that fit, such as 255 and -1.
    pub values: Vec<i64>,
}

/// The verdict on a statement, with the evidence gathered on the way.
#[derive(Clone, Debug)]
pub struct Comparison {
    pub verdict: Verdict,
    pub notes: Notes,
    pub votes: Vec<Vote>,
}

impl Comparison {
    /// A comparison that could not be made.
    pub fn unchecked(reason: impl Into<String>) -> Self {
        Self::of(Verdict::Unchecked(reason.into()))
    }

    /// A comparison with this verdict, and no evidence about any name.
    pub fn of(verdict: Verdict) -> Self {
        Self { verdict, notes: Notes::default(), votes: Vec::new() }
    }

    /// Whether statement and bytes agree.
    pub fn agrees(&self) -> bool {
        matches!(self.verdict, Verdict::Agrees(_))
    }
}

/// The word taken as the operation of an unrecognised statement: `BSS` in `ROOM BSS 2`.
fn unknown_word<'a>(statement: &Statement<'a>) -> Text<'a> {
    let (second, rest) = statement.operands.first_word();
    let is_operation = statement.label.is_none()
        && second.chars().all(|c| c.is_ascii_alphabetic() || c == '.')
        && rest.starts_with(|c: char| c.is_alphanumeric() || "$#'\"(".contains(c));
    if is_operation { second } else { statement.word }
}

/// Compares statements with their bytes.
#[derive(Clone, Copy)]
pub struct Judge<'s> {
    pub layout: &'s Layout,
    pub symbols: &'s Symbols<'s>,
    suspended: Option<&'s str>,
    /// Whether bytes that look like a later CPU's instruction are accepted as one.
    allows_later: bool,
    /// Whether expressions are read by the rules of the layout's dialect alone.
    is_exact: bool,
}

impl<'s> Judge<'s> {
    pub fn new(layout: &'s Layout, symbols: &'s Symbols<'s>) -> Self {
        Self { layout, symbols, suspended: None, allows_later: true, is_exact: false }
    }

    /// This judge, changed to treat a later CPU's instruction as a misprint.
    pub fn strict(self) -> Self {
        Self { allows_later: false, ..self }
    }

    /// This judge, changed to read expressions only by the rules of the layout's dialect.
    pub fn exact(self) -> Self {
        Self { is_exact: true, ..self }
    }

    /// This judge, changed to treat `name` as undefined, so that its value can be inferred from a
    /// line.
    pub fn without(self, name: &'s str) -> Self {
        Self { suspended: Some(name), ..self }
    }

    /// Compares an entry's bytes with a statement, which is the entry's own or a candidate
    /// correction.
    pub fn compare(
        &self,
        index: usize,
        entry: &Entry<'_>,
        statement: &Statement<'_>,
    ) -> Comparison {
        if let Some(reason) = self.obstacle(entry, statement) {
            let comparison = match reason {
                // In some assemblers, an instruction takes priority over a macro of the same name.
                CALL => (statement.operation == Operation::Instruction && entry.takes_memory())
                    .then(|| self.compare_instruction(index, entry, statement))
                    .filter(Comparison::agrees)
                    .or_else(|| self.compare_call(index, entry, statement)),
                ABRIDGED => self.compare_abridged(index, entry),
                _ => None,
            };
            return comparison.unwrap_or_else(|| Comparison::unchecked(reason));
        }
        // To M80, `$AC` is a name. It would be evaluated as a number.
        let is_external = |(_, word): (usize, &str)| {
            word.starts_with('$') && self.symbols.spelling(word).is_some()
        };
        if entry.object.is_external && notation::words(&statement.operands).any(is_external) {
            return Comparison::unchecked("it uses an external name that looks like a number");
        }
        let mut best: Option<Comparison> = None;
        for ending in statement.endings(self.layout.comments) {
            let comparison = match ending.operation {
                Operation::Instruction => self.compare_instruction(index, entry, &ending),
                _ if ending.is_data() => self.compare_data(index, entry, &ending),
                Operation::Blank => Comparison::unchecked("it has no source"),
                _ => Comparison::unchecked(format!(
                    "`{}` is not a known instruction or data",
                    unknown_word(&ending)
                )),
            };
            // A truncated line may match by chance, if a cut-off keyword is read as an undefined
            // name.
            let is_chance = entry.is_cut && !comparison.notes.undefined.is_empty();
            if comparison.agrees() && !is_chance {
                return comparison;
            }
            if best.as_ref().is_none_or(|best| matches!(best.verdict, Verdict::Unchecked(_))) {
                best = Some(comparison);
            }
        }
        if entry.is_cut {
            let differing = best.filter(|best| matches!(best.verdict, Verdict::Differs(_)));
            return match differing.zip(self.differing_before_cut(index, entry, statement)) {
                Some((best, bytes)) => Comparison { verdict: Verdict::Differs(bytes), ..best },
                None => Comparison::unchecked(CUT),
            };
        }
        best.expect("a statement has at least one ending")
    }

    /// A reason, other than a misprint, why a statement cannot be assembled.
    pub fn obstacle(&self, entry: &Entry<'_>, statement: &Statement<'_>) -> Option<&'static str> {
        let sign = match self.layout.dialect.parameters {
            Parameters::Percent => b'%',
            Parameters::At => b'@',
            Parameters::Braces => b'{',
            Parameters::Named
            | Parameters::Angled
            | Parameters::Ampersand
            | Parameters::Backslash => b'\\',
        };
        let is_parameter = |pair: &[u8]| {
            pair[0] == sign && (pair[1].is_ascii_digit() || b"%{$".contains(&pair[1]))
        };
        match () {
            () if statement.code.len().max(entry.object.span.len()) > LONGEST => {
                Some("it is too long")
            }
            () if self.symbols.is_macro(&statement.word) => Some(CALL),
            () if !entry.takes_memory() => Some("it has no bytes"),
            () if entry.object.is_abridged => Some(ABRIDGED),
            () if !statement.body.contains(['\'', '"'])
                && statement.body.as_bytes().windows(2).any(is_parameter) =>
            {
                Some("it has a macro's parameter")
            }
            () => None,
        }
    }

    fn evaluator(&self, index: usize, entry: &Entry<'_>, trust: Trust) -> Evaluator<'s> {
        let mut evaluator =
            Evaluator::new(self.symbols, self.layout, index, Some(entry.here(self.layout)));
        evaluator.suspended = self.suspended;
        let mut evaluator = evaluator.trusting(trust, self.layout);
        if self.is_exact {
            evaluator.exact = Some(self.layout.dialect);
        }
        evaluator
    }

    /// Tries the likeliest values of the names, then each dialect's rules for expressions, and then
    /// whatever other values the names may have.
    fn with_each_trust(
        &self,
        entry: &Entry<'_>,
        attempt: impl Fn(Trust) -> Comparison,
    ) -> Comparison {
        let first = attempt(Trust::Likeliest);
        if first.agrees() {
            return first;
        }
        if first.notes.depends_on_dialect && !self.is_exact {
            let attempts = (0..dialects(self.layout).count()).map(Trust::Dialect).map(&attempt);
            // In another syntax, an operator or a number may pass for an undefined name.
            let mut fitting = attempts.filter(|other| {
                other.agrees()
                    && other.notes.undefined == first.notes.undefined
                    && other.notes.has_unknown == first.notes.has_unknown
            });
            if let Some(other) = fitting.next() {
                return other;
            }
        }
        let others = [
            (Trust::Rival, first.notes.has_rival),
            (Trust::Firm, first.notes.has_guess),
            (Trust::Nothing, entry.object.is_unlinked()),
        ];
        let mut others =
            others.into_iter().filter(|&(_, applies)| applies).map(|(trust, _)| attempt(trust));
        // Prefer any verdict to `Differs`: a line that needs a guess is not known to be wrong.
        let is_decisive = |other: &Comparison| !matches!(other.verdict, Verdict::Differs(_));
        others.find(is_decisive).unwrap_or(first)
    }
}
