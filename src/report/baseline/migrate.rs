//! Reads the baseline entries of release 0.1.0, which hold only a cause in words and a position.
//!
//! To match such an entry, its position is run again. A finding there counts as the recorded bug if
//! it has the same kind, has any wrong move or crash that the entry names, and fails only within
//! the entry's pattern. The strings in this file are those that release 0.1.0 stored, so they must
//! never change.

use std::cmp::Ordering;

use super::{Baseline, BaselineEntry};
use crate::chess::{Castling, Move, Position};
use crate::finding::{Finding, Trial, share_a_suspect};
use crate::machine::GuardKind;

/// The cause texts that release 0.1.0 stored for each kind of guard crash.
const GUARDS: [(GuardKind, &str); 11] = [
    (GuardKind::UnmappedRead, "unmapped read"),
    (GuardKind::UnmappedWrite, "unmapped write"),
    (GuardKind::UnmappedFetch, "wild jump"),
    (GuardKind::RomWrite, "write to ROM"),
    (GuardKind::UnwrittenRead, "unwritten RAM"),
    (GuardKind::Port, "unknown port"),
    (GuardKind::Interrupt, "unknown interrupt"),
    (GuardKind::BadOpcode, "bad opcode"),
    (GuardKind::Budget, "cycle budget"),
    (GuardKind::Disagreement, "emulators disagree"),
    (GuardKind::StackOverflow, "stack overflow"),
];

impl Baseline {
    /// For each entry without a fingerprint, looks for its bug among the findings that `replay`
    /// gives in its position. `is_search` selects the entries that this job can replay.
    pub fn migrate(&mut self, is_search: bool, replay: impl Fn(Position) -> Vec<Finding>) {
        let is_due = |known: &&mut BaselineEntry| {
            known.fingerprint.is_none() && known.cause.starts_with("search: ") == is_search
        };
        for known in self.0.iter_mut().filter(is_due) {
            let position = known.fen.as_ref().and_then(|fen| fen.parse().ok());
            let mut found = position.into_iter().flat_map(&replay);
            known.replayed = found.find(|finding| is_recorded(known, finding)).map(Box::new);
        }
    }

    /// The index of the entry without a fingerprint that matches this finding.
    pub fn entry_without_fingerprint(&self, finding: &Finding) -> Option<usize> {
        let found = BaselineEntry::from(finding);
        let is_about_it = |known: &BaselineEntry| match &known.replayed {
            Some(bug) => {
                // With another seed, the same bug shows in another position and may have another
                // pattern.
                let is_alike = bug.key.topic == finding.key.topic
                    && bug.key.wrong == finding.key.wrong
                    && bug
                        .study()
                        .zip(finding.study())
                        .is_some_and(|(a, b)| a.roles() == b.roles())
                    && is_within_pattern(known, finding);
                // One wrong line can break several rules, and release 0.1.0 did not always tell
                // them apart.
                let is_other_symptom = bug.key.topic != finding.key.topic
                    && finding.crash.is_none()
                    && share_a_suspect(&bug.suspects, &finding.suspects);
                (bug.key == finding.key || is_alike) && needs_as_much(known, finding)
                    || is_other_symptom
            }
            // An entry with no position can be matched only by its words.
            None if known.fen.is_none() => {
                known.reads_as(&BaselineEntry { fen: None, ..found.clone() })
            }
            None => known.reads_as(&found) && known.summary == found.summary,
        };
        self.0.iter().position(|known| known.fingerprint.is_none() && is_about_it(known))
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split([' ', ',', ':'])
}

fn is_recorded(known: &BaselineEntry, finding: &Finding) -> bool {
    let named = known
        .summary
        .as_ref()
        .and_then(|summary| words(summary.split_once(": ")?.1).next()?.parse().ok());
    let has_move = |mv: Move| {
        [&finding.missing, &finding.extra, &finding.duplicate].iter().any(|all| all.contains(&mv))
    };
    let guard = GUARDS.iter().find(|(_, name)| known.cause.contains(name));
    known.kind == finding.key.kind.to_string()
        && named.is_none_or(has_move)
        && guard.is_none_or(|&(guard, _)| {
            finding.crash.as_ref().is_some_and(|crash| crash.is_guard(guard))
        })
        && is_within_pattern(known, finding)
        && needs_as_much(known, finding)
}

fn is_within_pattern(known: &BaselineEntry, finding: &Finding) -> bool {
    finding.study().is_none_or(|study| study.failing().all(|trial| fits(&known.cause, trial)))
}

/// Whether a crash still needs everything that the recorded shrunk position had: an en passant
/// square, castling rights, or pieces besides the kings.
fn needs_as_much(known: &BaselineEntry, finding: &Finding) -> bool {
    let features = |position: Position| {
        let has_rights = position.castling() != Castling::NONE;
        [position.en_passant().is_some(), has_rights, position.occupied().len() > 2]
    };
    let recorded = known.fen.as_ref().and_then(|fen| fen.parse().ok());
    let both = recorded.zip(finding.position).filter(|_| finding.crash.is_some());
    both.is_none_or(|(then, now)| features(then).iter().zip(features(now)).all(|(&a, b)| b || !a))
}

/// Whether a trial matches the colour, direction, files and ranks named in a stored cause text.
fn fits(cause: &str, trial: &Trial) -> bool {
    let files = trial.to.file().cmp(&trial.from.file());
    let ranks = trial.to.rank().cmp(&trial.from.rank());
    let way = |names: [&str; 3], way: Ordering| {
        !names.iter().any(|name| cause.contains(name))
            || cause.contains(names[(way as i8 + 1) as usize])
    };
    let among = |lead: &str, value: u8| {
        cause.split_once(lead).is_none_or(|(_, list)| {
            let mut values =
                words(list).skip(1).take_while(|word| word.len() < 2 || *word == "and");
            values.any(|word| word.as_bytes() == [value])
        })
    };
    !cause.contains(&format!("{} only", !trial.color))
        && way(["toward the a-file", "along the file", "toward the h-file"], files)
        && way(["toward rank 1", "along the rank", "toward rank 8"], ranks)
        && among(" on file", b'a' + trial.from.file())
        && among(" on rank", b'1' + trial.from.rank())
        && among(" own rank", b'1' + trial.color.relative_rank(trial.from.rank()))
        && among(" onto file", b'a' + trial.to.file())
        && among(" onto rank", b'1' + trial.to.rank())
}
