//! One fault, explained.

use std::fmt;

use super::{Case, Place};
use crate::chess::{Bitboard, Move, Position};

/// What sort of thing is wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FindingKind {
    /// A move list.
    Moves,
    /// The position that make or unmake leaves behind.
    State,
    /// A search's nodes, score or best move.
    Nodes,
    /// The engine crashed, hung or tripped a guard.
    Fault,
    /// A line of a printed listing.
    Listing,
}

impl fmt::Display for FindingKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Moves => "moves",
            Self::State => "state",
            Self::Nodes => "nodes",
            Self::Fault => "fault",
            Self::Listing => "listing",
        })
    }
}

/// Labelled lines that say more about a finding.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    /// One short word, such as `pattern`.
    pub label: &'static str,
    /// The lines.
    pub lines: Vec<String>,
}

/// Where on the board a fault shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SquareMap {
    /// The squares on which the man concerned was tried.
    pub tried: Bitboard,
    /// Those on which the engine went wrong.
    pub wrong: Bitboard,
}

/// One fault of an engine, with the smallest position found that shows it.
#[derive(Clone, Debug)]
pub struct Finding {
    pub(crate) kind: FindingKind,
    /// One sentence, with the engine as its unspoken subject.
    pub(crate) summary: String,
    /// A few words for the cause that do not depend on the seed, by which a baseline knows it.
    pub(crate) cause: String,
    /// A command that shows it again.
    pub(crate) repro: String,
    pub(crate) position: Option<Position>,
    pub(crate) path: Vec<Move>,
    /// For a finding of `check`, the smallest experiment that shows it.
    pub(crate) case: Option<Case>,
    pub(crate) missing: Vec<Move>,
    pub(crate) extra: Vec<Move>,
    pub(crate) duplicate: Vec<Move>,
    /// In how many of the positions compared it was seen.
    pub(crate) seen: Option<u64>,
    /// The line that is known to be at fault.
    pub(crate) place: Option<Place>,
    /// Lines that may be at fault, likeliest first.
    pub(crate) suspects: Vec<Place>,
    /// The instructions that ran just before `place`, oldest first.
    pub(crate) history: Vec<Place>,
    pub(crate) squares: Option<SquareMap>,
    /// Whether it shows on two emulators, if two can run the engine.
    pub(crate) confirmed: Option<bool>,
    pub(crate) notes: Vec<Note>,
}

impl Finding {
    /// A finding with nothing yet but its sentence, which stands for its cause too.
    pub(crate) fn new(kind: FindingKind, summary: impl Into<String>) -> Self {
        let summary = summary.into();
        Self {
            kind,
            cause: summary.clone(),
            summary,
            repro: String::new(),
            position: None,
            path: Vec::new(),
            case: None,
            missing: Vec::new(),
            extra: Vec::new(),
            duplicate: Vec::new(),
            seen: None,
            place: None,
            suspects: Vec::new(),
            history: Vec::new(),
            squares: None,
            confirmed: None,
            notes: Vec::new(),
        }
    }

    /// Adds a note, unless it has no lines.
    pub(crate) fn note(&mut self, label: &'static str, lines: impl IntoIterator<Item = String>) {
        let lines: Vec<_> = lines.into_iter().collect();
        if !lines.is_empty() {
            self.notes.push(Note { label, lines });
        }
    }

    /// The position at the end of the path, where the fault shows.
    pub(crate) fn scene(&self) -> Option<Position> {
        Some(self.position?.after_line(&self.path))
    }

    /// What sort of thing is wrong.
    pub fn kind(&self) -> FindingKind {
        self.kind
    }

    /// What the engine does wrong, in one sentence.
    pub fn summary(&self) -> &str {
        &self.summary
    }

    /// The smallest position found that shows it.
    pub fn position(&self) -> Option<Position> {
        self.position
    }

    /// The moves to play from that position first; often none.
    pub fn path(&self) -> &[Move] {
        &self.path
    }

    /// The moves that the engine should list, and does not.
    pub fn missing(&self) -> &[Move] {
        &self.missing
    }

    /// The moves that the engine lists, and should not.
    pub fn extra(&self) -> &[Move] {
        &self.extra
    }
}
