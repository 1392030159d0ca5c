//! Typed moves: each legal one must be accepted and made rightly, and each other one refused.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::super::harness::Harness;
use super::Judgement;
use crate::chess::{Move, Position, Role};
use crate::engine::{EngineError, Habits, Pieces, Readout, Typed, Unchecked};
use crate::finding::{Discrepancy, Stage, Symptom, Wrong};
use crate::positions::near_misses;
use crate::reference::{self, Attack, MoveKind, Obstacle};

/// Whether typing this move is a fair test. It is not if the move's legality depends on a rule that
/// the program leaves out.
pub fn is_telling(position: &Position, mv: Move, habits: &Habits) -> bool {
    let (rules, unchecked) = (habits.typed.rules, &habits.typed.unchecked);
    let is_promotion = MoveKind::of(position, mv) == MoveKind::Promotion;
    if unchecked.iter().any(|rule| rule.covers(mv, position, &[]))
        || is_promotion && unchecked.contains(&Unchecked::Promotion)
    {
        return false;
    }
    match Obstacle::to(position, mv, rules) {
        None => Attack::against(position, mv).is_none(),
        Some(Obstacle::LeftOut) => false,
        // Test an illegal promotion with a queen only, not with all four pieces.
        Some(_) => habits.tests_moves && !mv.under_promotes(),
    }
}

/// At most `most` test moves to type in a position. They are picked round-robin from each kind of
/// move and each reason for illegality, with the rarest kinds first.
pub fn moves_to_type(position: &Position, habits: &Habits, most: usize) -> Vec<Move> {
    let rules = habits.typed.rules;
    let mut moves = near_misses(position);
    if !rules.promotion {
        moves.iter_mut().for_each(|mv| mv.promotion = None);
        moves.dedup();
    }
    Rng::with_seed(position.occupied().0).shuffle(&mut moves);
    let mut turns: BTreeMap<_, usize> = BTreeMap::new();
    let mut ranked = Vec::new();
    for mv in moves.into_iter().filter(|&mv| is_telling(position, mv, habits)) {
        let (kind, obstacle) = (MoveKind::of(position, mv), Obstacle::to(position, mv, rules));
        let role = position.piece_at(mv.from).map(|piece| piece.role);
        let turn = turns.entry((kind, obstacle, role)).or_default();
        *turn += 1;
        let is_rare = match obstacle {
            None => kind >= MoveKind::DoubleStep || position.in_check() || role == Some(Role::King),
            Some(Obstacle::Attack(_) | Obstacle::NoRight) => true,
            Some(Obstacle::NothingToCapture) => position.en_passant().is_some(),
            Some(Obstacle::Blocked) => kind >= MoveKind::DoubleStep,
            Some(_) => false,
        };
        // Rank the moves so that rare kinds are typed three times as often as common kinds.
        ranked.push((if is_rare { *turn } else { 3 * *turn + 1 }, mv));
    }
    ranked.sort_by_key(|&(turn, _)| turn);
    ranked.into_iter().take(most).map(|(_, mv)| mv).collect()
}

/// Judges how a program responded to a typed move.
pub fn judge_typed(
    position: &Position,
    mv: Move,
    habits: &Habits,
    outcome: Result<Typed, EngineError>,
) -> Result<Judgement, EngineError> {
    let rules = habits.typed.rules;
    let is_legal = reference::moves(position, rules).contains(&mv);
    let compare = |pieces: Pieces, right: &Position, stage| {
        let discrepancy = Discrepancy::between(&Readout::new(pieces), right, rules);
        discrepancy.map_or(Judgement::Right, |discrepancy| {
            Judgement::Wrong(Symptom::State { discrepancy, stage })
        })
    };
    Ok(match outcome {
        Err(EngineError::Unrepresentable(_)) => Judgement::Void,
        Err(error) => {
            Judgement::of_error(error, if is_legal { Stage::Make(mv) } else { Stage::Generate })?
        }
        Ok(Typed::Accepted(_)) if !is_legal => {
            Judgement::Wrong(Symptom::Move { wrong: Wrong::Extra, mv })
        }
        Ok(Typed::Accepted(Some(pieces))) => compare(pieces, &position.after(mv), Stage::Make(mv)),
        Ok(Typed::Accepted(None)) => Judgement::Void,
        Ok(_) if reference::lacks_mating_material(position) && is_legal => Judgement::Void,
        Ok(_) if is_legal => Judgement::Wrong(Symptom::Move { wrong: Wrong::Missing, mv }),
        Ok(Typed::Refused(pieces)) => compare(pieces, position, Stage::Generate),
        Ok(Typed::GameOver) => Judgement::Void,
    })
}

impl Harness<'_> {
    /// Writes a position into memory, types test moves there, and returns what the program gets
    /// wrong.
    pub(super) fn type_moves(
        &mut self,
        position: &Position,
        focus: Option<Move>,
    ) -> Result<Vec<Symptom>, EngineError> {
        let skip = |why: &str| Err(EngineError::Unrepresentable(why.to_owned()));
        let habits = self.factory.emulated().and_then(|engine| engine.habits());
        let Some((running, habits)) = self.engine.guest().zip(habits) else {
            return skip("it is not played");
        };
        if !habits.is_typed(position.side())
            || reference::moves(position, self.rules.legal()).is_empty()
        {
            return skip("the user has no move to type");
        }
        let moves = match focus {
            Some(mv) => Vec::from_iter(is_telling(position, mv, habits).then_some(mv)),
            None => moves_to_type(position, habits, self.most_typed),
        };
        let prompt = running.prompt_in(position)?;
        let (mut symptoms, mut is_told) = (Vec::new(), false);
        for mv in moves {
            match judge_typed(position, mv, habits, running.type_move(&prompt, mv))? {
                Judgement::Void => continue,
                Judgement::Right => {}
                Judgement::Wrong(symptom) => symptoms.push(symptom),
            }
            is_told = true;
            self.work.typed += 1;
            self.work.exercised.add(position, mv, Obstacle::to(position, mv, self.rules));
            let has_crashed = symptoms.last().is_some_and(|it| it.crash().is_some());
            if has_crashed || self.stops_at_once && !symptoms.is_empty() || self.limit.is_reached()
            {
                break;
            }
        }
        if is_told { Ok(symptoms) } else { skip("no typed move could tell anything") }
    }
}
