//! What is tried on an engine, and what it can get wrong.

use super::Discrepancy;
use crate::chess::{Move, Position};
use crate::engine::EngineFault;

/// An experiment: set up `root`, play `path`, and compare everything `depth` plies further on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Case {
    /// The position that the engine is given.
    pub root: Position,
    /// Moves that the engine plays itself, without trying their siblings.
    pub path: Vec<Move>,
    /// At least 1, which compares one move list.
    pub depth: u32,
}

impl Case {
    /// A case with no path.
    pub fn new(root: Position, depth: u32) -> Self {
        Self { root, path: Vec::new(), depth }
    }

    /// How far below the root it reaches, its path included.
    pub fn plies(&self) -> u32 {
        self.path.len() as u32 + self.depth
    }
}

/// How a move can be wrong in a list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Wrong {
    /// It is there, and should not be.
    Extra,
    /// It should be there, and is not.
    Missing,
    /// It is there more than once.
    Duplicate,
}

/// What an engine was doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Taking up a position.
    SetUp,
    /// Listing or counting moves.
    Generate,
    /// Making a move.
    Make(Move),
    /// Taking a move back.
    Unmake(Move),
}

/// One wrong answer.
#[derive(Clone, Debug)]
pub enum Symptom {
    /// A move list is wrong about a move.
    Move { wrong: Wrong, mv: Move },
    /// The position read back after a stage is wrong.
    State { discrepancy: Discrepancy, stage: Stage },
    /// A count `depth` plies deep is wrong, and no one move list explains it.
    Count { counted: u64, expected: u64, depth: u32 },
    /// There was no answer. A fault that did not stop the engine has no stage.
    Fault { fault: EngineFault, stage: Option<Stage> },
}

impl Symptom {
    /// The move that it concerns.
    pub fn mv(&self) -> Option<Move> {
        match *self {
            Self::Move { mv, .. } => Some(mv),
            Self::State { stage, .. } | Self::Fault { stage: Some(stage), .. } => match stage {
                Stage::Make(mv) | Stage::Unmake(mv) => Some(mv),
                Stage::SetUp | Stage::Generate => None,
            },
            Self::Count { .. } | Self::Fault { .. } => None,
        }
    }
}

/// A symptom, and how to get it.
#[derive(Clone, Debug)]
pub struct Failure {
    /// The case that showed it.
    pub case: Case,
    /// The moves from the case's root to where it showed.
    pub line: Vec<Move>,
    /// What showed.
    pub symptom: Symptom,
}

impl Failure {
    /// The position at the end of the line.
    pub fn scene(&self) -> Position {
        self.case.root.after_line(&self.line)
    }

    /// How many men the root has.
    pub fn men(&self) -> usize {
        self.case.root.occupied().len()
    }
}

/// How `listed` differs from `expected`, which has no move twice. Sorted.
pub fn differences(listed: &[Move], expected: &[Move]) -> Vec<(Wrong, Move)> {
    if are_equal(listed, expected) {
        return Vec::new();
    }
    let missing = expected.iter().filter(|mv| !listed.contains(mv));
    let mut found: Vec<_> = missing.map(|&mv| (Wrong::Missing, mv)).collect();
    for (index, &mv) in listed.iter().enumerate() {
        if !expected.contains(&mv) {
            found.push((Wrong::Extra, mv));
        } else if listed[..index].contains(&mv) {
            found.push((Wrong::Duplicate, mv));
        }
    }
    found.sort_unstable();
    found.dedup();
    found
}

/// Whether two lists hold the same moves, in one pass over each.
fn are_equal(listed: &[Move], expected: &[Move]) -> bool {
    // One set of target squares for each origin and each choice of promotion.
    let mut pending = [[0u64; 64]; 7];
    let slot = |mv: &Move| (mv.promotion.map_or(6, |role| role.index()), mv.from.index());
    for mv in expected {
        pending[slot(mv).0][slot(mv).1] |= 1 << mv.to.index();
    }
    let strike_off = |mv: &Move| {
        let targets = &mut pending[slot(mv).0][slot(mv).1];
        *targets ^= 1 << mv.to.index();
        *targets & 1 << mv.to.index() == 0
    };
    listed.len() == expected.len() && listed.iter().all(strike_off)
}

#[cfg(test)]
mod tests {
    use super::{Move, Wrong, differences};

    fn moves(text: &str) -> Vec<Move> {
        text.split(' ').map(|mv| mv.parse().unwrap()).collect()
    }

    #[test]
    fn order_is_no_difference() {
        assert_eq!(differences(&moves("a7a8q e2e4 a7a8n"), &moves("e2e4 a7a8n a7a8q")), []);
    }

    #[test]
    fn a_duplicate_does_not_hide_a_missing_move() {
        let found = differences(&moves("a7a8q a7a8q"), &moves("a7a8q a7a8n"));
        assert_eq!(
            found,
            [(Wrong::Missing, moves("a7a8n")[0]), (Wrong::Duplicate, moves("a7a8q")[0])]
        );
    }
}
