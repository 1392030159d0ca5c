//! Confirming a finding in a program that is played.
//!
//! A finding comes from a position that we wrote into memory, and a manifest that writes it wrongly
//! looks just like a bug. So we try to reproduce each finding in a game from the start. Failing
//! that, another method must show it, or it must recur after a line that the program played itself.
//!
//! | Part | Its job |
//! | --- | --- |
//! | `game` | searching for a game from the start that shows a finding |
//! | `misreading` | whether a wrong move list could be our own misreading |
//! | `line` | having the program play into a finding's position |

mod game;
mod line;
mod misreading;

use game::{Search, find_game};
use line::play_into;
use misreading::{may_be_cut_off, may_be_misread, searches_wrong_move};

use crate::chess::Rules;
use crate::compare::Limit;
use crate::compare::play::{Opinion, cross_examine, force};
use crate::engine::{Emulated, EngineError, Habits, Method};
use crate::finding::{Confirmation, Doubt, Finding, Observation};
use crate::reference::Obstacle;

/// How many of a finding's failures the program is led to, if the first cannot be reached.
const MOST_PLAYED_INTO: usize = 3;

/// The evidence that confirms a finding made by `method`, or else the reason to doubt it.
pub fn confirm_in_play(
    engine: &Emulated,
    method: Method,
    finding: &Finding,
    is_set_up_proved: bool,
    limit: Limit,
) -> Result<Result<Confirmation, Doubt>, EngineError> {
    let (Some(habits), Observation::Case { witness, .. }) = (engine.habits(), &finding.observation)
    else {
        return Ok(Err(Doubt::NotPlayedInto));
    };
    let habits = &Habits { user: habits.user_for(witness.scene().side()), ..habits.clone() };
    let mut running = engine.boot()?;
    match find_game(&mut running, habits, finding, witness, limit)? {
        Search::Found(confirmation) => return Ok(Ok(confirmation)),
        Search::Disproved(position) => return Ok(Err(Doubt::RightWhenPlayed(position))),
        Search::NotFound if !is_set_up_proved => return Ok(Err(Doubt::SetUpUnproved)),
        Search::NotFound => {}
    }
    let is_users = witness.scene().side() == habits.user;
    let others =
        engine.methods().into_iter().filter(|&other| other != method && other != Method::Replies);
    let mut opinions =
        Vec::from_iter(others.map(|other| (other, cross_examine(engine, other, witness))));
    if method == Method::Lists && !is_users {
        opinions.insert(0, (Method::Replies, force(engine, witness)));
    }
    // Trust the program's play over a move list that we read from its memory.
    if method == Method::Lists && opinions.iter().any(|(_, it)| *it == Opinion::Contradicts) {
        return Ok(Err(Doubt::ListContradicted));
    }
    if let Some(&(other, _)) = opinions.iter().find(|(_, it)| *it == Opinion::Agrees) {
        return Ok(Ok(Confirmation::Method(other)));
    }
    if method == Method::Lists && may_be_cut_off(witness) {
        return Ok(Err(Doubt::CutOff));
    }
    if method == Method::Lists && may_be_misread(&running, habits, finding, witness) {
        if !searches_wrong_move(&mut running, witness) {
            return Ok(Err(Doubt::OnlyInList));
        }
        // The list is read rightly, but a castling right may still have been set up wrongly.
        let obstacle = |mv| Obstacle::to(&witness.scene(), mv, Rules::STANDARD);
        if witness.symptom.mv().and_then(obstacle) != Some(Obstacle::NoRight) {
            return Ok(Ok(Confirmation::Searched));
        }
    }
    for failure in finding.failures().take(MOST_PLAYED_INTO) {
        if let Some(confirmation) = play_into(&mut running, habits, method, failure)? {
            return Ok(Ok(confirmation));
        }
    }
    Ok(Err(Doubt::NotPlayedInto))
}
