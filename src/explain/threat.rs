//! Shows that a played program overlooks an attack, by tempting its king to step into it.
//!
//! A program that is judged by its replies answers only where it has one legal move, so shrinking
//! cannot reduce its illegal moves to a king's step. Here a position is composed for that step.

use fastrand::Rng;

use super::candidate::Candidate;
use crate::chess::{Bitboard, Move, Piece, Position, Role, Setup, Square, attacks};
use crate::compare::Harness;
use crate::engine::Method;
use crate::finding::{Class, Failure, Symptom, Wrong};
use crate::positions::with_one_move_beside;
use crate::reference::{Attack, Exposure, MoveKind, Obstacle};

/// How many positions the king is tempted in. A program may prefer its legal move by chance, and
/// each position costs it a search.
const TEMPTATIONS: usize = 3;

/// A piece's attack on a square.
pub struct Threat {
    piece: Piece,
    from: Square,
    target: Square,
}

impl Threat {
    /// The attack of `piece` from one square on another, if it has one on an empty board.
    pub fn new(piece: Piece, from: Square, target: Square) -> Option<Self> {
        let reach = attacks::of(piece, from, Bitboard::EMPTY);
        reach.contains(target).then_some(Self { piece, from, target })
    }

    /// A failure in which the enemy king steps into this attack, to take a knight.
    pub fn step_into(&self, harness: &mut Harness<'_>) -> Option<Failure> {
        let rules = harness.rules;
        let line = attacks::between(self.from, self.target).with(self.from).with(self.target);
        let origins = attacks::king(self.target) & !line;
        let tests = origins.filter_map(|origin| self.step_from(origin).test_case(rules));
        let tests = tests.filter_map(|mut test| {
            let step = test.mv?;
            let rng = &mut Rng::with_seed(0);
            test.case.root =
                with_one_move_beside(&test.case.root, line.with(step.from), step, rng)?;
            Some(test)
        });
        tests.take(TEMPTATIONS).find_map(|test| harness.reproduce(&test))
    }

    fn step_from(&self, origin: Square) -> Candidate {
        let side = !self.piece.color;
        let empty = Setup { board: [None; 64], side, ..Position::start().setup() };
        let mut setup = Setup { castling: Default::default(), ..empty };
        setup.board[self.from.index()] = Some(self.piece);
        setup.board[self.target.index()] = Some(Role::Knight.of(!side));
        setup.board[origin.index()] = Some(Role::King.of(side));
        let class = Class::Move(Wrong::Extra, Some(Obstacle::Attack(Exposure::Step)));
        Candidate { mv: Some(Move::new(origin, self.target)), ..Candidate::at(setup, class) }
    }
}

/// For a reply by another piece that leaves the king attacked: a failure in which the king steps
/// into the very same attack. The bug is then in that attack, whichever piece moves.
pub fn plain_reply(harness: &mut Harness<'_>, failure: &Failure) -> Option<Failure> {
    let Symptom::Move { wrong: Wrong::Extra, mv } = failure.symptom else { return None };
    let scene = failure.scene();
    let attack = Attack::against(&scene, mv).filter(|attack| attack.exposure != Exposure::Step)?;
    let is_reply = harness.factory.emulated()?.methods() == [Method::Replies];
    if !is_reply || MoveKind::of(&scene, mv) == MoveKind::Castling {
        return None;
    }
    Threat::new(scene.piece_at(attack.attacker)?, attack.attacker, attack.target)?
        .step_into(harness)
}
