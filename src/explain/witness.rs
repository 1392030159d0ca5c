//! A witness is a failure that has been shrunk and diagnosed. This module also decides which
//! witnesses share a cause.

use std::collections::BTreeSet;

use super::diagnose::{after_earlier_count, diagnose, first_count};
use super::shrink::shrink;
use super::test_case::TestCase;
use super::threat::plain_reply;
use crate::chess::{Legality, Move, Position, Role, Rules, Wing};
use crate::compare::Harness;
use crate::finding::{
    Case, Class, Diagnosis, Failure, Field, MakeError, Relation, Symptom, Topic, Wrong,
};
use crate::reference;
use crate::reference::{Attack, Exposure, MoveKind, Obstacle};

/// The most leaves in a tree that shrinking tries, unless the failure had more. Removing a blocker
/// can make a deep tree far larger.
const MOST_LEAVES: u64 = 500_000;

/// A shrunk failure, with its diagnosis.
#[derive(Clone, Debug)]
pub struct Witness {
    pub failure: Failure,
    pub diagnosis: Option<Diagnosis>,
    /// The parts of the engine that the failure concerns, the main one first.
    pub topics: Vec<Topic>,
    class: Class,
}

impl Witness {
    /// Shrinks and diagnoses a failure.
    pub fn of(harness: &mut Harness<'_>, example: &Failure) -> Self {
        if let Some(step) = plain_reply(harness, example) {
            return Self::of(harness, &step);
        }
        let (failure, diagnosis) = match shrink_repeatably(harness, example) {
            Some(failure) => {
                if let Some(cause) = illegal_move_above(harness, &failure) {
                    return Self::of(harness, &cause);
                }
                let failure = first_count(harness, &failure).unwrap_or(failure);
                // Discard the diagnosis if time ran out: it assumes that shrinking and every
                // experiment finished.
                let diagnosis = diagnose(harness, &failure).filter(|_| !harness.must_stop());
                (failure, diagnosis)
            }
            None if harness.must_stop() => (example.clone(), None),
            None => match after_earlier_count(harness, example) {
                Some((failure, diagnosis)) => (failure, Some(diagnosis)),
                None => (example.clone(), Some(Diagnosis::Unrepeatable)),
            },
        };
        let class = Class::of(&failure, harness.rules);
        let topics = topics(&failure, diagnosis.as_ref(), harness.rules);
        Self { failure, diagnosis, topics, class }
    }

    /// What a faulty make or move parser does to the position, if that is known.
    pub fn make_error(&self) -> Option<MakeError> {
        match self.diagnosis {
            Some(Diagnosis::Make { error, .. } | Diagnosis::Reader(error)) => error,
            _ => None,
        }
    }

    /// For a missing castling or en passant move: the relation of the piece that suppresses it.
    pub fn relation(&self) -> Option<Relation> {
        let is_special = matches!(self.topics[0], Topic::CastlingSafety | Topic::EnPassantSafety);
        let mv = self
            .failure
            .symptom
            .mv()
            .filter(|_| is_special && self.wrong() == Some(Wrong::Missing))?;
        Some(match Relation::foremost(&self.failure.scene(), mv)? {
            Relation::ChecksAndIsCaptured => Relation::Checks,
            Relation::AttacksHomeRank(_) => Relation::AttacksTarget,
            other => other,
        })
    }

    /// A sort key. Of two witnesses of one bug, the one with the lower key is shown.
    pub fn plainness(&self) -> impl Ord + use<> {
        let it = &self.failure;
        let is_vague = [
            self.diagnosis == Some(Diagnosis::Unrepeatable),
            matches!(self.diagnosis, Some(Diagnosis::Undecided { .. })),
            matches!(
                self.diagnosis,
                Some(Diagnosis::Table(_) | Diagnosis::Make { may_be_reader: true, .. })
            ),
        ];
        // A wrong make or notation is shown in preference to its effects.
        let is_cause = self.make_error().is_some()
            || self.diagnosis == Some(Diagnosis::Residue)
            || matches!(self.class, Class::Notation);
        let size = (it.case.depth, it.line.len(), it.pieces());
        // Prefer an ordinary move. A bug in ordinary moves shows in special ones too, and would
        // look like a bug in those.
        let scene = it.scene();
        let is_special =
            it.symptom.mv().is_some_and(|mv| MoveKind::of(&scene, mv) >= MoveKind::Promotion);
        // A line's pattern describes its first move, and a promotion would wrongly narrow it to
        // pawns.
        let starts_by_promoting = it.line.first().is_some_and(|mv| mv.promotion.is_some());
        (
            is_vague,
            !is_cause,
            self.make_error(),
            starts_by_promoting,
            size,
            is_special,
            scene.en_passant().is_some(),
            self.class.clone(),
            scene.in_check(),
        )
    }

    /// Whether two witnesses are treated as the same bug.
    pub fn meets(&self, other: &Self) -> bool {
        let share_a_topic = self.topics.iter().any(|a| other.topics.iter().any(|b| a.meets(b)));
        share_a_topic && !self.is_apart_from(other)
            || self.exposes_alike(other)
            || self.misreads_alike(other)
            || self.misplaces_alike(other)
            || self.needs_same_clock(other)
            || self.accounts_for(other)
            || other.accounts_for(self)
    }

    /// Whether both witnesses need an en passant square that is set up directly. A misread square
    /// causes both missing and extra captures.
    fn misreads_alike(&self, other: &Self) -> bool {
        [self, other].iter().all(|witness| {
            matches!(witness.diagnosis, Some(Diagnosis::SetUp(..)))
                && witness.failure.case.root.en_passant().is_some()
        })
    }

    /// Whether both witnesses come from the same wrong board update by make, whichever rule it
    /// breaks.
    fn misplaces_alike(&self, other: &Self) -> bool {
        let is_board_error = self.make_error().is_some_and(|error| error > MakeError::PassantLost);
        is_board_error && self.diagnosis == other.diagnosis
    }

    /// Whether both witnesses have a move wrong in the same way, and need the same non-zero
    /// halfmove clock.
    fn needs_same_clock(&self, other: &Self) -> bool {
        let clock = |it: &Self| {
            let is_shrunk =
                it.failure.line.is_empty() && it.diagnosis != Some(Diagnosis::Unrepeatable);
            let plies = it.failure.case.root.halfmove_clock();
            it.wrong().filter(|_| is_shrunk && plies > 0).map(|wrong| (wrong, plies))
        };
        clock(self).is_some() && clock(self) == clock(other)
    }

    /// Whether both witnesses leave the king attacked, and need a third piece in the same relation
    /// to the move. That piece is then a better sign of one cause than the kind of move is.
    fn exposes_alike(&self, other: &Self) -> bool {
        let roles = |it: &Self| {
            let (scene, mv) = (it.failure.scene(), it.failure.symptom.mv()?);
            let attack =
                Attack::against(&scene, mv).filter(|_| it.wrong() == Some(Wrong::Extra))?;
            let is_list = it.failure.line.is_empty() && mv.from != scene.king(scene.side());
            is_list.then(|| Relation::of_bystanders(&scene, mv, attack.attacker))
        };
        roles(self).zip(roles(other)).is_some_and(|(a, b)| a.iter().any(|role| b.contains(role)))
    }

    /// Whether one witness shows make losing a castling right, and the other shows make keeping it.
    pub fn contradicts(&self, other: &Self) -> bool {
        let is_opposite = self.make_error().zip(other.make_error()).is_some_and(|(a, b)| {
            a.min(b) <= MakeError::RightAfterCapture && a.max(b) == MakeError::RightLost
        });
        is_opposite && !self.mixes_up_corners() && !other.mixes_up_corners()
    }

    /// Whether a castling right is lost by a move to or from the corner of its owner's other rook.
    fn mixes_up_corners(&self) -> bool {
        let (scene, line) = (self.failure.scene(), &self.failure.line);
        let lost = self.failure.symptom.mv().and_then(|mv| scene.castling_wing(mv));
        let is_touched = |wing: Wing| {
            let corner = wing.squares(scene.side()).rook_from;
            line.first().is_some_and(|mv| [mv.from, mv.to].contains(&corner))
        };
        self.make_error() == Some(MakeError::RightLost)
            && lost.is_some()
            && Wing::ALL.into_iter().any(is_touched)
    }

    fn wrong(&self) -> Option<Wrong> {
        if let Class::Move(wrong, _) = self.class { Some(wrong) } else { None }
    }

    /// Whether two witnesses about the same rule must come from different bugs.
    pub fn is_apart_from(&self, other: &Self) -> bool {
        use Diagnosis::{List, SetUp, Transposition};
        use MakeError::{RightAfterCapture, RightAfterKingMove, RightAfterRookMove, RightGained};
        match (&self.diagnosis, &other.diagnosis) {
            (Some(List), Some(SetUp(..))) | (Some(SetUp(..)), Some(List)) => return true,
            (Some(Transposition { omitted: a, .. }), Some(Transposition { omitted: b, .. })) => {
                return a != b;
            }
            _ => {}
        }
        if let Some((a, b)) = self.make_error().zip(other.make_error()) {
            // An engine that stores no castling rights, and only checks that king and rook are at
            // home, keeps the right after a rook move, a king move and a capture alike.
            let is_placement_only = a.min(b) == RightAfterRookMove
                && matches!(a.max(b), RightAfterKingMove | RightAfterCapture | RightGained);
            // An engine that clears the wrong right keeps one and loses another with the same move.
            let [x, y] = [self, other]
                .map(|it| it.failure.line.first().copied().or(it.failure.symptom.mv()));
            let is_one_move = x.zip(y).is_some_and(|(x, y)| x.from == y.from || x.to == y.to);
            let is_mixed_up = a.min(b) == RightAfterRookMove
                && (self.mixes_up_corners() || other.mixes_up_corners());
            let is_wrong_right = a.max(b) == MakeError::RightLost && is_one_move || is_mixed_up;
            // A move list that only shows the rook still in its corner fits `RookCopied` and
            // `RookStays`.
            let is_rook_left =
                (a.min(b), a.max(b)) == (MakeError::RookCopied, MakeError::RookStays);
            return a != b && !is_placement_only && !is_wrong_right && !is_rook_left;
        }
        // Engines test each condition of a special move separately, so different conditions mean
        // different bugs.
        let clause = |it: &Self| match it.class {
            Class::Move(wrong, Some(Obstacle::Attack(_))) => Some((wrong, None, None)),
            Class::Move(wrong, obstacle) => Some((wrong, obstacle, it.relation())),
            _ => None,
        };
        let is_special =
            |it: &Self| (Topic::EnPassant..=Topic::CastlingSafety).contains(&it.topics[0]);
        (is_special(self) || is_special(other)) && clause(self) != clause(other)
    }

    /// Whether the bug that this witness shows would also cause `other`.
    fn accounts_for(&self, other: &Self) -> bool {
        let (it, scene) = (&other.failure, other.failure.scene());
        if let Topic::Notation(kind) = self.topics[0] {
            // An engine that misspells a kind of move will also misread it.
            let is_of_kind =
                |ply| MoveKind::of(&it.case.root.after_line(&it.line[..ply]), it.line[ply]) == kind;
            return (0..it.line.len()).any(is_of_kind);
        }
        if let (
            Some(Diagnosis::Reader(error)),
            Some(Diagnosis::Make { error: same, may_be_reader: true }),
        ) = (&self.diagnosis, &other.diagnosis)
        {
            let first = MoveKind::of(&it.case.root, it.line[0]);
            return (same.is_none() || error == same) && self.topics[0] == Topic::SentMove(first);
        }
        if self.diagnosis == Some(Diagnosis::Residue) {
            let is_open = matches!(other.diagnosis, None | Some(Diagnosis::List));
            // Suspect double steps last, as nearly every position with pawns at home has some.
            let rarity =
                |&(kind, role): &(MoveKind, Role)| (kind != MoveKind::DoubleStep, kind, role);
            let suspect = moves_made(&self.failure.case).into_iter().max_by_key(rarity);
            return is_open
                && other.wrong().is_some()
                && suspect.is_some_and(|sort| moves_made(&it.case).contains(&sort));
        }
        // A make bug can also corrupt a move list, as most generators test legality by making the
        // move.
        let error =
            self.make_error().filter(|_| matches!(self.diagnosis, Some(Diagnosis::Make { .. })));
        if error == Some(MakeError::KingSquareKept) {
            return self.is_tested_on_old_square(other);
        }
        let after = error.zip(it.symptom.mv()).and_then(|(error, mv)| error.apply(&scene, mv));
        let seems_legal = after
            .filter(|_| matches!(error, Some(MakeError::VictimStays | MakeError::PromotesToEnemy)))
            .map(|it| Position::try_from(it).is_ok());
        matches!(
            (&other.class, seems_legal),
            (Class::Move(Wrong::Missing, _), Some(false))
                | (Class::Move(_, Some(Obstacle::Attack(_))), Some(true))
        )
    }

    /// Given that make does not update the king's square: whether `other`'s wrong king move is
    /// exactly what a check test on the king's old square would give.
    fn is_tested_on_old_square(&self, other: &Self) -> bool {
        let (ours, scene) = (&self.failure, other.failure.scene());
        let is_step = |&mv: &Move| MoveKind::of(&ours.case.root, mv) != MoveKind::Castling;
        let castles_into_check = |mv: Move| {
            let attack = Attack::against(&scene, mv);
            attack.is_some_and(|attack| attack.exposure == Exposure::CastleInto)
        };
        let kings_move =
            other.failure.symptom.mv().filter(|mv| mv.from == scene.king(scene.side()));
        let is_forgotten =
            |&mv: &Move| ours.line.first().is_some_and(is_step) || castles_into_check(mv);
        let Some(mv) = kings_move.filter(is_forgotten) else { return false };
        let seems_legal = scene.after(mv).attackers(mv.from, !scene.side()).is_empty();
        if seems_legal { other.exposes_king() } else { other.wrong() == Some(Wrong::Missing) }
    }

    /// Whether the wrong move is pseudo-legal, but leaves the king attacked.
    pub fn exposes_king(&self) -> bool {
        matches!(self.class, Class::Move(Wrong::Extra, Some(Obstacle::Attack(_))))
    }
}

/// The kinds of non-quiet move that an engine makes in the first two plies of a case, even if only
/// to test their legality.
fn moves_made(case: &Case) -> BTreeSet<(MoveKind, Role)> {
    let lax = Rules { legality: Legality::PseudoLegal, ..Rules::STANDARD };
    let scene = case.root.after_line(&case.path);
    let mut positions = vec![scene];
    if case.depth > 1 {
        positions.extend(reference::legal_moves(&scene).into_iter().map(|mv| scene.after(mv)));
    }
    let sorts = positions.iter().flat_map(|position| {
        let sort = |mv: Move| Some((MoveKind::of(position, mv), position.piece_at(mv.from)?.role));
        reference::moves(position, lax).into_iter().filter_map(sort)
    });
    sorts.filter(|&(kind, _)| kind != MoveKind::Quiet).collect()
}

/// For a crash during perft: an illegal move that the engine lists at one ply less depth. Making
/// that move is then the cause of the crash.
fn illegal_move_above(harness: &mut Harness<'_>, crash: &Failure) -> Option<Failure> {
    if crash.symptom.crash().is_none() || !harness.is_self_counting() || crash.case.depth < 2 {
        return None;
    }
    let shallower = Case { depth: crash.case.depth - 1, ..crash.case.clone() };
    let is_extra = |it: &Failure| matches!(it.symptom, Symptom::Move { wrong: Wrong::Extra, .. });
    harness.failures(&shallower, None)?.into_iter().find(is_extra)
}

/// Shrinks a failure to one that also shows in a restarted engine. `None` if the example itself
/// does not.
fn shrink_repeatably(harness: &mut Harness<'_>, example: &Failure) -> Option<Failure> {
    let rules = harness.rules;
    // Starting a process is slow, so restart for each test only as a last resort. Deep counts
    // always need it, as each test would change a hash table.
    if !matches!(example.symptom, Symptom::Count { depth: 2.., .. }) {
        let small = shrink(example.clone(), rules, &mut |test| harness.reproduce(test));
        // An emulated engine needs no restart: its machine is restored for each case.
        if harness.machine().is_some()
            || harness.must_stop()
            || harness.reproduce_afresh(&TestCase::from(&small, rules)).is_some()
        {
            return Some(small);
        }
    }
    let test = TestCase::from(example, rules);
    let most = reference::perft(&test.scene(), rules, test.case.depth).max(MOST_LEAVES);
    let is_small = |test: &TestCase| {
        reference::perft_up_to(&test.scene(), rules, test.case.depth, most).is_some()
    };
    let mut reproduce = |test: &TestCase| {
        (test.is_fair(rules) && is_small(test)).then(|| harness.reproduce_afresh(test)).flatten()
    };
    Some(shrink(reproduce(&test)?, rules, &mut reproduce))
}

fn topics(failure: &Failure, diagnosis: Option<&Diagnosis>, rules: Rules) -> Vec<Topic> {
    let first = || MoveKind::of(&failure.case.root, failure.line[0]);
    vec![match diagnosis {
        _ if failure.symptom.crash().is_some() => return Topic::all_of(failure, rules),
        Some(Diagnosis::Length) => Topic::LongGame,
        Some(Diagnosis::Reader(_)) => Topic::SentMove(first()),
        Some(Diagnosis::LeafCounter { .. }) => Topic::LeafCounter,
        Some(Diagnosis::Rights(_)) => Topic::SetUp(Field::Castling),
        Some(Diagnosis::Transposition { .. }) => Topic::Table,
        Some(Diagnosis::Table(_) | Diagnosis::Unrepeatable | Diagnosis::Residue) => Topic::History,
        Some(Diagnosis::Make { error: Some(error), .. }) if *error <= MakeError::RightLost => {
            Topic::Make(Field::Castling, None)
        }
        Some(Diagnosis::Make { error: Some(error), .. }) if *error <= MakeError::PassantLost => {
            Topic::Make(Field::EnPassant, None)
        }
        _ => return Topic::all_of(failure, rules),
    }]
}
