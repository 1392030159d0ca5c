//! Searches for a game from the start that shows a finding, with nothing written to memory.

use crate::chess::{Move, Position};
use crate::compare::play::{
    Game, Judgement, Opinion, Question, cross_examine, failure_in, is_telling,
};
use crate::compare::{Harness, Limit};
use crate::engine::{Emulated, EngineError, Habits, Method, Running};
use crate::finding::{Case, Class, Confirmation, Failure, Finding, Symptom};
use crate::positions::{Aim, near_misses};
use crate::reference::{MoveKind, Obstacle};

/// The instruction budget for the games that try to reproduce one finding.
const GAMES_ALLOWANCE: u64 = 300_000_000;
/// The most games for one finding. This limits a program that answers too quickly to use up the
/// budget.
const MOST_GAMES: u64 = 24;
/// How many moves of the finding's kind are typed at each prompt.
const TYPED_PER_TURN: usize = 6;

/// The result of searching for a game that reproduces a finding.
pub enum Search {
    Found(Confirmation),
    /// The program is correct in this position of a game, but fails when the position is written
    /// into memory.
    Disproved(Position),
    NotFound,
}

/// The small positions in which a finding shows, each with its move.
pub fn small_cases(finding: &Finding, witness: &Failure) -> Vec<(Position, Move)> {
    let trials = finding.study().into_iter().flat_map(|study| &study.experiments.trials);
    let failing = trials
        .filter(|it| it.fails && it.case.path.is_empty())
        .filter_map(|it| Some((it.case.root, it.mv?)));
    witness.symptom.mv().map(|mv| (witness.scene(), mv)).into_iter().chain(failing).collect()
}

/// Those of a finding's [`small_cases`] that are for the user's colour.
fn users_cases(
    engine: &Emulated,
    habits: &Habits,
    finding: &Finding,
    witness: &Failure,
) -> Vec<(Position, Move)> {
    let all = small_cases(finding, witness);
    if all.iter().any(|(position, _)| position.side() == habits.user) {
        return all.into_iter().filter(|(position, _)| position.side() == habits.user).collect();
    }
    let is_shared = cross_examine(engine, Method::Typed, witness) == Opinion::Agrees;
    let swapped =
        all.into_iter().map(|(position, mv)| (position.with_colors_swapped(), mv.flip_rank()));
    swapped.filter(|_| is_shared).collect()
}

/// Steers games toward the finding's positions, and types moves of the same kind as its wrong move.
pub fn find_game(
    running: &mut Running<'_>,
    habits: &Habits,
    finding: &Finding,
    witness: &Failure,
    limit: Limit,
) -> Result<Search, EngineError> {
    let (engine, rules) = (running.engine(), habits.typed.rules);
    let cases = users_cases(engine, habits, finding, witness);
    let Some(&(example, model)) =
        cases.first().filter(|(position, mv)| is_telling(position, *mv, habits))
    else {
        return Ok(Search::NotFound);
    };
    let typed = engine.by(Method::Typed);
    let failures = Harness::start(&typed, limit)?.failures(&Case::new(example, 1), Some(model));
    let Some(class) = failures.iter().flatten().next().map(|it| Class::of(it, rules)) else {
        return Ok(Search::NotFound);
    };
    let sort = |position: &Position, mv| {
        (Obstacle::to(position, mv, rules), MoveKind::of(position, mv).max(MoveKind::Capture))
    };
    let aims = Vec::from_iter(cases.iter().map(|(position, mv)| Aim::of(position, *mv)));
    let end = running.machine().cost().instructions + GAMES_ALLOWANCE;
    for seed in 0..MOST_GAMES {
        let mut game = Game::toward(running, habits.user, aims.clone(), seed)?;
        loop {
            let (prompt, position) = (game.prompt.clone(), game.prompt.position);
            let mut alike = near_misses(&position);
            alike.retain(|&mv| {
                is_telling(&position, mv, habits) && sort(&position, mv) == sort(&example, model)
            });
            alike.sort_by_key(|&mv| {
                !cases.iter().any(|(it, known)| {
                    *known == mv && it.piece_at(mv.from) == position.piece_at(mv.from)
                })
            });
            for mv in alike.into_iter().take(TYPED_PER_TURN) {
                let is_sought =
                    |symptom: Symptom| Class::of(&failure_in(&position, symptom), rules) == class;
                match Question::Typed(mv).ask_surely(running, &prompt)? {
                    Judgement::Wrong(symptom) if is_sought(symptom.clone()) => {
                        let (keys, line) = (
                            running.keys_through(&prompt, mv)?,
                            [&prompt.line[..], &[mv]].concat(),
                        );
                        return Ok(Search::Found(Confirmation::Game { keys, line }));
                    }
                    Judgement::Right
                        if Question::Typed(mv)
                            .disproof(running, &prompt)?
                            .is_some_and(|it| is_sought(it.symptom)) =>
                    {
                        return Ok(Search::Disproved(position));
                    }
                    _ => {}
                }
            }
            if running.machine().cost().instructions > end || limit.is_reached() {
                return Ok(Search::NotFound);
            }
            let answer = game.choose_move(rules).map(|mv| running.answer(&prompt, mv));
            if !answer.is_some_and(|answer| game.follow(answer)) {
                break;
            }
        }
    }
    Ok(Search::NotFound)
}
