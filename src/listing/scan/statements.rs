//! Restoring each line's source and bytes from each other.
//!
//! Readings of the source are tried from the cheapest up. Each is assembled, and its bytes are
//! costed against those that were read. The pair with the least cost in all is taken, unless it
//! needs a change that no scanner would make, or another pair is as cheap. Then each column is
//! left to say what it says, and the audit reports the line.
//!
//! A digit that was read as a hex digit is changed only on proof: no reading of the source gives
//! it, and the reading that is taken rests on no guessed name or address.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::confusion::{ALIKE, CLOSE, Confusions, LOST, OTHER, SIMILAR};
use super::run::{Fit, solid};
use super::trial::{Candidate, Trial};
use super::vocabulary::{Slot, UNKNOWN, Vocabulary};
use crate::listing::audit::Auditor;
use crate::listing::read::{Comments, Entry, Operation};
use crate::listing::rewrite::edited;
use crate::listing::{Edit, Patch, notation};

/// For each equate's line, the values that explain the evidence about as well as the best one.
pub type Contenders = BTreeMap<usize, Vec<i64>>;

/// The longest statement that is restored.
pub const LONGEST: usize = 120;
/// The most bytes that a statement may have and still be restored.
const MOST_BYTES: usize = 256;
/// How many readings of one line are kept for the engine to try.
const MOST_VERSIONS: usize = 4;
/// The highest cost allowed for changing a line's bytes, beyond the cost of making them legible.
const MOST_IN_BYTES: usize = 2 * OTHER;

/// The result of restoring a scan's lines.
#[derive(Default)]
pub struct Restored {
    pub edits: Vec<Edit>,
    /// The lines with an operand whose value is known only from their bytes.
    pub unconfirmed: Vec<usize>,
    /// The lines whose address is not sure.
    pub unplaced: Vec<usize>,
    /// The lines whose bytes needed repair, and are not confirmed by any reading of their source.
    pub unproven: Vec<usize>,
    /// For each line that has several readings about as likely, the one that was taken and the
    /// others.
    pub rivals: Vec<Vec<Version>>,
    /// The other likely readings of each line whose bytes were left as they were read.
    pub suggestions: Vec<Vec<Version>>,
    pub contenders: Contenders,
    /// The hex digits of each line as they were read, and as its source gives them.
    pub bytes: Vec<(String, String)>,
}

/// A statement in one of its readings.
pub struct Version {
    /// The line number and full text of each of the statement's lines.
    pub rows: BTreeMap<usize, String>,
    pub patch: Patch,
    pub cost: usize,
}

/// Restores the lines of a scan whose margins are plain.
pub struct Restorer<'r> {
    pub auditor: &'r Auditor<'r>,
    pub vocabulary: Vocabulary<'r>,
    /// Every word followed by a colon, even on unreadable lines, without any leading dot.
    labels: HashSet<&'r str>,
}

impl<'r> Restorer<'r> {
    pub fn new(auditor: &'r Auditor<'r>, confusions: &'r Confusions) -> Self {
        let symbols = &auditor.symbols;
        let mut words: BTreeSet<String> =
            symbols.definitions.iter().map(|it| it.name.to_string()).collect();
        for entry in auditor
            .entries
            .iter()
            .filter(|it| it.takes_memory() && it.statement.operation != Operation::Unknown)
        {
            words.insert(entry.statement.word.to_string());
            let names = notation::words(&entry.statement.operands).map(|(_, word)| word);
            words.extend(
                names
                    .filter(|it| symbols.inferred.contains_key(&it.to_ascii_lowercase()))
                    .map(str::to_owned),
            );
        }
        let labels =
            auditor.file.text().as_str().split_whitespace().filter_map(|it| it.strip_suffix(':'));
        Self {
            auditor,
            labels: labels.map(|label| label.trim_start_matches('.')).collect(),
            vocabulary: Vocabulary { layout: auditor.layout, symbols, confusions, words },
        }
    }

    /// The changes that restore each line. `fits` has the lines as they were read, and
    /// `is_placed` says which have a sure address.
    pub fn restore(&self, fits: &[Option<Fit<'_>>], is_placed: &[bool]) -> Restored {
        let mut restored = Restored::default();
        for (index, entry) in self.auditor.entries.iter().enumerate() {
            let lines = [entry.line].into_iter().chain(entry.other_lines.iter().copied());
            let rows = BTreeSet::from_iter(lines).into_iter().filter_map(|it| *fits.get(it - 1)?);
            let read: String = rows.flat_map(|fit| solid(fit.hex.as_str())).collect();
            let is_short = (1..=LONGEST).contains(&entry.statement.code.len());
            if !read.is_empty() && !is_placed[entry.line - 1] {
                restored.unplaced.push(entry.line);
            }
            if is_short && !read.is_empty() && (1..=MOST_BYTES).contains(&entry.object.len()) {
                self.restore_code(index, entry, &read, is_placed, &mut restored);
            }
        }
        restored
    }

    /// Where a line's code may end if its `;` was misread: each candidate length, with its cost.
    pub fn endings(&self, code: &str) -> Vec<(usize, usize)> {
        let spaces = code.match_indices(' ').map(|(at, _)| at);
        let cuts: Vec<_> = match self.auditor.layout.comments {
            Comments::Bare => {
                let ends_word = |&at: &usize| code[..at].ends_with(|c| !"+-*,".contains(c));
                spaces.filter(ends_word).take(4).map(|at| (at, 0)).collect()
            }
            Comments::Semicolon => {
                let is_semicolon = |&at: &usize| {
                    let word = code[at + 1..].split(' ').next().unwrap_or_default();
                    word.starts_with(':')
                        || word.chars().count() == 1 && !word.starts_with(['+', '-', '*', '/'])
                };
                spaces.filter(is_semicolon).take(3).map(|at| (at, SIMILAR)).collect()
            }
        };
        let is_whole = self.auditor.layout.comments == Comments::Semicolon || cuts.len() < 4;
        is_whole.then_some((code.len(), 0)).into_iter().chain(cuts).collect()
    }

    /// The hex digits that an entry would show for `bytes`, on all its rows.
    pub fn digits(&self, index: usize, entry: &Entry<'_>, bytes: &[u8]) -> String {
        if !entry.other_lines.is_empty() && !entry.object.has_words {
            return hex::encode_upper(bytes);
        }
        edited(self.auditor.hex(index), &self.auditor.respell(index, bytes)).replace([' ', 'R'], "")
    }

    /// The readings of a line whose bytes were `read`, from the cheapest up.
    fn candidates(&self, index: usize, entry: &Entry<'_>, read: &str) -> Vec<Candidate> {
        let (layout, code) = (self.auditor.layout, entry.statement.code);
        let meaning = entry.meaning(layout).map(|it| it.text).unwrap_or_default();
        let hints: Vec<_> = notation::words(&meaning).map(|(_, word)| word).collect();
        let legible = entry.bytes(layout).unwrap_or_default();
        let trial = Trial::new(self, index, read, &legible);
        let mut candidates: Vec<Candidate> = Vec::new();
        for (length, cost) in self.endings(&code) {
            let mut slots = self.vocabulary.slots(&code[..length], &hints);
            slots.iter_mut().for_each(Slot::favour_zero);
            let rest = match &code[length..] {
                rest if layout.comments == Comments::Bare || rest.is_empty() => rest.to_owned(),
                rest => format!(" ;{}", rest.trim_start().chars().skip(1).collect::<String>()),
            };
            trial.search(&slots, cost, &rest, &mut candidates);
        }
        let has_own_label =
            entry.statement.label.is_none_or(|it| it.span().start < code.span().start);
        if let Some(text) = self.auditor.transcribe(index, &legible).filter(|_| has_own_label) {
            let cost =
                self.vocabulary.confusions.cost(&code.replace(' ', ""), &text.replace(' ', ""));
            if cost <= UNKNOWN + code.len() / 2 {
                candidates.extend(trial.assemble(&text, cost.max(UNKNOWN), 0));
            }
        }
        candidates.sort_by_key(|it| (it.cost(), it.source_cost));
        candidates
    }

    fn restore_code(
        &self,
        index: usize,
        entry: &Entry<'_>,
        read: &str,
        is_placed: &[bool],
        restored: &mut Restored,
    ) {
        let (layout, code) = (self.auditor.layout, entry.statement.code);
        let mut candidates = self.candidates(index, entry, read);
        let legible = entry.bytes(layout).unwrap_or_default();
        let confusions = self.vocabulary.confusions;
        // The clearly scanned hex digits that a candidate reading would change.
        let overruled = |candidate: &Candidate| -> Vec<(usize, (char, char))> {
            let digits = self.digits(index, entry, &candidate.bytes);
            let pairs =
                read.chars().zip(digits.chars()).filter(|_| read.chars().count() == digits.len());
            pairs
                .enumerate()
                .filter(|(_, (old, new))| old.is_ascii_hexdigit() && !old.eq_ignore_ascii_case(new))
                .collect()
        };
        // Keep cleanly scanned bytes if some reading matches them; a cheaper one becomes the
        // alternative.
        let is_clean = read.chars().all(|digit| confusions.digit_cost(digit) <= ALIKE);
        let fits =
            |it: &Candidate| it.bytes == legible && it.source_cost < UNKNOWN && !it.is_unconfirmed;
        if is_clean
            && candidates.first().is_some_and(|best| !overruled(best).is_empty())
            && let Some(fitting) = candidates.iter().position(fits)
        {
            candidates[..=fitting].rotate_right(1);
        }
        let Some(best) = candidates.first() else { return };
        let is_tied = best.bytes != legible
            && candidates.iter().any(|it| it.cost() == best.cost() && it.bytes != best.bytes);
        let can_be_meant = entry.statement.is_data() || entry.meaning(layout).is_some();
        let digits = self.digits(index, entry, &best.bytes);
        let changes = overruled(best);
        let is_hard = |&(place, (old, new)): &(usize, (char, char))| {
            // If the opcode is invalid, its two digits were certainly misread, so changing them is
            // easy.
            (can_be_meant || place >= 2)
                && confusions.cost(&old.to_string(), &new.to_string()) >= LOST
        };
        let is_guessed = best.has_undefined || best.labels.iter().any(|&line| !is_placed[line - 1]);
        let lacks_proof = changes.iter().any(is_hard)
            || !changes.is_empty() && is_guessed && best.bytes.first() == legible.first();
        let is_too_far = best.bytes_cost > MOST_IN_BYTES + SIMILAR * legible.len();
        let is_list = entry.statement.is_data() && best.source.contains(',');
        let is_open = is_tied && !is_list || is_too_far || lacks_proof;
        let edits = |it: &Candidate, has_bytes: bool| {
            let source = (it.source != code.as_str())
                .then(|| Edit { span: code.span(), text: it.source.clone() });
            let bytes = has_bytes.then(|| self.auditor.respell(index, &it.bytes));
            bytes.into_iter().flatten().chain(source).collect::<Vec<_>>()
        };
        restored.edits.extend(edits(best, !is_open));
        if best.bytes != legible && (is_open || is_guessed)
            || read.chars().count() != digits.len() && is_guessed
        {
            restored.unproven.push(entry.line);
        }
        // A label whose defining line is lost is known only from its uses' bytes, which may all be
        // misread.
        let is_label = |(_, word): (_, &str)| self.labels.contains(word.trim_start_matches('.'));
        if best.is_unconfirmed || best.has_undefined && notation::words(&best.source).any(is_label)
        {
            return restored.unconfirmed.push(entry.line);
        }
        // If the source has a number or an equate, trust only the opcode's digits: the operand may
        // be misread in both columns.
        let has_number = notation::words(&best.source)
            .any(|(_, it)| it.starts_with(char::is_numeric) || it.starts_with('$'));
        let sure = if best.has_equate || has_number { 2 } else { digits.len() };
        if read.chars().count() == digits.len() && !entry.statement.is_data() {
            restored
                .bytes
                .push((read.chars().take(sure).collect(), digits.chars().take(sure).collect()));
        }

        let mut seen = HashSet::new();
        let close = candidates.iter().filter(|it| it.cost() <= best.cost() + CLOSE);
        let close: Vec<_> = close.filter(|it| seen.insert(&it.bytes)).collect();
        let rows = || entry.other_lines.iter().copied().chain([entry.line]);
        let version = |it: &&Candidate| {
            let edits = edits(it, true);
            let row = |number| Some((number, edited(self.auditor.file.line(number)?, &edits)));
            let patch = self.auditor.patch(index, &it.bytes);
            Version {
                rows: rows().filter_map(row).collect(),
                patch,
                cost: it.cost().saturating_sub(best.cost()),
            }
        };
        // Each item of a data list is a separate ambiguity.
        let groups = if is_list && !is_open { by_item(&close) } else { vec![close] };
        let versions = |group: &Vec<_>| group.iter().take(MOST_VERSIONS).map(version).collect();
        let rivals =
            if is_open && !is_tied { &mut restored.suggestions } else { &mut restored.rivals };
        rivals.extend(groups.iter().filter(|group| group.len() > 1).map(versions));
    }
}

/// Groups the readings that differ from the first in just one byte, by that byte's position. Each
/// group starts with the first reading.
fn by_item<'c>(readings: &[&'c Candidate]) -> Vec<Vec<&'c Candidate>> {
    let mut groups: BTreeMap<usize, Vec<&Candidate>> = BTreeMap::new();
    for &other in readings {
        let first = readings[0];
        let places = (0..first.bytes.len()).filter(|&at| first.bytes[at] != other.bytes[at]);
        if let [place] = places.collect::<Vec<_>>()[..] {
            groups.entry(place).or_insert_with(|| vec![first]).push(other);
        }
    }
    groups.into_values().collect()
}
