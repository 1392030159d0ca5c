//! Comparing a program's play with the rules.
//!
//! | Part | Its job |
//! | --- | --- |
//! | `typed` | which moves to type, and what each outcome means |
//! | `replies` | judging the program's own move, or the lack of one |
//! | `castling` | the program's own castling, as its search makes it |
//! | `unforced` | the program's own rules that no position forces it to show |
//! | `games` | games from the start, which also prove the way that positions are written |
//! | `sequels` | the turn after a special move, where a fault of make shows |
//! | `cross` | asking another kind of evidence about a failure |

mod castling;
mod cross;
mod games;
mod replies;
mod sequels;
mod typed;
mod unforced;

pub use castling::misplayed_castling;
pub use cross::{Opinion, cross_examine, force, is_garbled};
pub use games::{Disproof, Game, GameFailure, Question};
pub use replies::judge_reply;
pub use sequels::Sequel;
pub use typed::{is_telling, judge_typed, moves_to_type};
pub use unforced::cover_unforced_rules;

use super::harness::{Harness, Outcome};
use crate::chess::{Move, Position};
use crate::engine::{Engine, EngineError, Method, Running};
use crate::finding::{Case, Failure, Stage, Symptom, Wrong};
use crate::reference::{self, MoveKind};

/// The verdict on one action of a program.
#[derive(Clone, Debug)]
pub enum Judgement {
    Right,
    Wrong(Symptom),
    /// The action shows neither that the program is right nor that it is wrong.
    Void,
}

impl Judgement {
    /// Turns a crash into a wrong answer, and passes other errors on.
    fn of_error(error: EngineError, stage: Stage) -> Result<Self, EngineError> {
        match error {
            EngineError::Fault(fault) => {
                Ok(Self::Wrong(Symptom::Crash { fault: *fault, stage: Some(stage) }))
            }
            error => Err(error),
        }
    }

    /// The symptom, if the verdict is that the program was wrong.
    pub fn symptom(self) -> Option<Symptom> {
        if let Self::Wrong(symptom) = self { Some(symptom) } else { None }
    }
}

/// A failure that shows in `position` itself, with no moves leading to it.
pub fn failure_in(position: &Position, symptom: Symptom) -> Failure {
    Failure { case: Case::new(*position, 1), line: Vec::new(), symptom }
}

/// How the move list that the program has just generated differs from the reference's. A
/// pseudo-legal list may omit illegal moves.
pub fn judge_list(
    running: &mut Running<'_>,
    scene: &Position,
) -> Result<Vec<Symptom>, EngineError> {
    let rules = running.engine().profile(Method::Lists).rules;
    let differences = super::lists::differences(&running.moves()?, &reference::moves(scene, rules));
    let symptoms = differences.into_iter().map(|(wrong, mv)| Symptom::Move { wrong, mv });
    let is_excused = |it: &Symptom| it.is_missing_but_illegal(scene) || misses_last_move(scene, it);
    Ok(symptoms.filter(|symptom| !is_excused(symptom)).collect())
}

/// Whether a list lacks every quiet move, as one for a quiescence search does.
fn has_only_captures(scene: &Position, failures: &[Failure]) -> bool {
    let is_missing = |mv: &Move| {
        failures.iter().any(|it| matches!(it.symptom, Symptom::Move { wrong: Wrong::Missing, mv: lost } if lost == *mv))
    };
    let mut quiet = reference::legal_moves(scene);
    quiet.retain(|&mv| MoveKind::of(scene, mv) == MoveKind::Quiet);
    !quiet.is_empty() && quiet.iter().all(is_missing)
}

/// Whether a missing move ends the game. A search scores such a move apart from the others, and so may
/// not bring it past the instruction at which moves are read.
fn misses_last_move(scene: &Position, symptom: &Symptom) -> bool {
    matches!(*symptom, Symptom::Move { wrong: Wrong::Missing, mv }
        if reference::legal_moves(&scene.after(mv)).is_empty())
}

impl Harness<'_> {
    /// Runs a case by each method that the manifest supports: move lists, typed moves and replies.
    pub(super) fn run_by_play(
        &mut self,
        case: &Case,
        focus: Option<Move>,
    ) -> Result<Outcome, EngineError> {
        let Some(engine) = self.factory.emulated() else { return self.visit(case, focus) };
        let usual_rules = self.rules;
        let mut outcome = Outcome::Skipped("nothing could be asked there".to_owned());
        for method in engine.methods() {
            let is_played = method != Method::Lists || engine.lists_in_play();
            let running = self.engine.guest().filter(|_| is_played);
            for history in 0..running.map_or(1, |it| it.count_histories(&case.root)) {
                self.engine.guest().into_iter().for_each(|it| it.choose(history));
                self.rules = engine.profile(method).rules;
                let more = self.run_method(method, case, focus);
                self.rules = usual_rules;
                outcome = match (outcome, more?) {
                    (Outcome::Compared(all), Outcome::Compared(more)) => {
                        Outcome::Compared([all, more].concat())
                    }
                    (compared @ Outcome::Compared(_), _) => compared,
                    (_, more) => more,
                };
                if matches!(&outcome, Outcome::Compared(failures) if !failures.is_empty()) {
                    break;
                }
            }
        }
        Ok(outcome)
    }

    fn run_method(
        &mut self,
        method: Method,
        case: &Case,
        focus: Option<Move>,
    ) -> Result<Outcome, EngineError> {
        let symptoms = match method {
            Method::Lists => return self.run_lists(case, focus),
            _ if !case.path.is_empty() => return Ok(Outcome::Skipped("it has a line".to_owned())),
            Method::Typed => self.type_moves(&case.root, focus),
            Method::Replies => self.ask_reply(&case.root),
        };
        match symptoms {
            Ok(all) => Ok(Outcome::Compared(
                all.into_iter().map(|it| failure_in(&case.root, it)).collect(),
            )),
            Err(EngineError::Unrepresentable(why)) => Ok(Outcome::Skipped(why)),
            Err(error) => Err(error),
        }
    }

    fn run_lists(&mut self, case: &Case, focus: Option<Move>) -> Result<Outcome, EngineError> {
        let mut outcome = self.visit(case, focus)?;
        let is_in_search = self.engine.guest().is_some_and(|running| {
            running.engine().lists_in_play() && !running.is_read_after_prompt(case.root.side())
        });
        if let Outcome::Compared(failures) = &mut outcome {
            if is_in_search && has_only_captures(&case.root, failures) {
                return Ok(Outcome::Skipped("the search looked only for captures".to_owned()));
            }
            let is_played = self.factory.emulated().is_some_and(|engine| engine.lists_in_play());
            failures.retain(|it| !it.symptom.is_missing_but_illegal(&it.scene()));
            failures.retain(|it| !is_played || !misses_last_move(&it.scene(), &it.symptom));
            self.work.exercised.add_all(&case.root, self.rules);
        }
        Ok(outcome)
    }
}
