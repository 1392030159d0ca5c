//! Judges the program's own move: it must be legal and made correctly, and the program must move if
//! it can.

use super::super::harness::Harness;
use super::Judgement;
use crate::chess::{Color, Move, Position, Role};
use crate::engine::{Answer, CrashKind, EngineError, Habits, Readout, Reply};
use crate::finding::{Discrepancy, Stage, Symptom, Wrong};
use crate::positions::ready_castlings;
use crate::reference::{self, Obstacle};

/// Words that a program prints when it resigns or claims a draw, though it has a move. Published
/// programs have both spellings of "concede".
const WAYS_TO_STOP: [&str; 8] =
    ["resign", "give up", "gives up", "conced", "conceed", "surrender", "draw", "repetition"];
/// Words that a program prints when it finds no legal move, in English and in German.
const NO_MOVE: [&str; 3] = ["mate", "matt", "patt"];

/// Judges the program's reply in the position `scene`.
pub fn judge_reply(
    scene: &Position,
    habits: &Habits,
    answer: &Result<Answer, EngineError>,
) -> Result<Judgement, EngineError> {
    let rules = habits.replies.rules;
    let legal = reference::moves(scene, rules.legal());
    // A program that does not detect the end of a game may play anything once it is lost. One
    // that does not answer has had its reply typed.
    if !habits.answers || !habits.ends_games && reference::is_doomed(scene) {
        return Ok(Judgement::Void);
    }
    let Answer { reply, output, .. } = match answer {
        Ok(answer) => answer,
        Err(error) => return Judgement::of_error(error.clone(), Stage::Generate),
    };
    let is_legal = |mv| legal.contains(&mv) || reference::is_legal(scene, mv);
    Ok(match *reply {
        None => Judgement::Void,
        Some(Reply::Move(mv)) if is_legal(mv) => Judgement::Right,
        Some(Reply::Misplayed(mv, pieces)) if is_legal(mv) => {
            let discrepancy = Discrepancy::between(&Readout::new(pieces), &scene.after(mv), rules);
            let symptom = discrepancy
                .map(|discrepancy| Symptom::State { discrepancy, stage: Stage::Make(mv) });
            symptom.map_or(Judgement::Right, Judgement::Wrong)
        }
        Some(Reply::Move(mv) | Reply::Misplayed(mv, _)) => {
            match reference::moves(scene, rules).contains(&mv) {
                true => Judgement::Void,
                false => Judgement::Wrong(Symptom::Move { wrong: Wrong::Extra, mv }),
            }
        }
        Some(Reply::Garbled(_)) => {
            let crash =
                EngineError::crash(CrashKind::BadState, "leaves a board that no one move leads to");
            Judgement::of_error(crash, Stage::Generate)?
        }
        Some(Reply::None | Reply::NewGame) if legal.is_empty() => Judgement::Right,
        Some(Reply::None | Reply::NewGame) if may_stop(scene, habits, output) => Judgement::Void,
        // The program's move may have ended the game, and the board may then have been reset.
        Some(Reply::NewGame) if can_end_game(scene, &legal) => Judgement::Void,
        Some(Reply::None | Reply::NewGame) => {
            let mv = legal.iter().find(|mv| mv.promotion == Some(Role::Queen)).unwrap_or(&legal[0]);
            Judgement::Wrong(Symptom::Move { wrong: Wrong::Missing, mv: *mv })
        }
    })
}

/// Whether a move ends the game: one of `moves`, or a move by a rule that the program was not known
/// to have.
fn can_end_game(scene: &Position, moves: &[Move]) -> bool {
    moves.iter().chain(reference::legal_moves(scene).iter()).any(|&mv| {
        let after = scene.after(mv);
        reference::legal_moves(&after).is_empty() || reference::lacks_mating_material(&after)
    })
}

/// Whether a program may have resigned or claimed a draw.
fn may_stop(scene: &Position, habits: &Habits, output: &[u8]) -> bool {
    let text =
        String::from_iter(output.iter().map(|&code| char::from(code & 0x7F).to_ascii_lowercase()));
    let says = |words: &[&str]| words.iter().any(|word| text.contains(word));
    let is_by_choice = says(&WAYS_TO_STOP) || habits.resigns && is_behind(scene);
    reference::lacks_mating_material(scene)
        || reference::is_doomed(scene)
        || is_by_choice && !says(&NO_MOVE)
}

fn is_behind(position: &Position) -> bool {
    const PAWNS_WORTH: [usize; 6] = [1, 3, 3, 5, 9, 0];
    let worth = |color: Color| -> usize {
        Role::ALL
            .iter()
            .map(|&role| position.pieces(color, role).len() * PAWNS_WORTH[role.index()])
            .sum()
    };
    worth(position.side()) < worth(!position.side())
}

impl Harness<'_> {
    /// The faults in the program's reply, in a position where it has at most one legal move or may
    /// be tempted to castle. Other positions are skipped, as one correct reply says nothing about
    /// the moves not chosen.
    pub(super) fn ask_reply(&mut self, scene: &Position) -> Result<Vec<Symptom>, EngineError> {
        let skip = |why: &str| Err(EngineError::Unrepresentable(why.to_owned()));
        let habits = self.factory.emulated().and_then(|engine| engine.habits());
        let Some((running, habits)) = self.engine.guest().zip(habits) else {
            return skip("it is not played");
        };
        let moves = reference::legal_moves(scene);
        let is_forced = moves.iter().all(|mv| (mv.from, mv.to) == (moves[0].from, moves[0].to));
        let is_left_out =
            moves.is_empty() != reference::moves(scene, self.rules.legal()).is_empty();
        let castlings = if self.rules.castling { ready_castlings(scene) } else { Vec::new() };
        if scene.side() == habits.user || !is_forced && castlings.is_empty() || is_left_out {
            return skip("the program's answer is not forced");
        }
        if !habits.ends_games && moves.is_empty() {
            return skip("the program does not detect mate or stalemate");
        }
        let answer = running.answer_in(scene);
        let symptom = match judge_reply(scene, habits, &answer)? {
            Judgement::Void => return skip("the program's answer tells nothing"),
            judgement => judgement.symptom(),
        };
        self.work.replies += 1;
        if is_forced {
            self.work.exercised.add_all(scene, self.rules);
        }
        let reply = answer.ok().and_then(|answer| answer.reply);
        for mv in castlings {
            let obstacle = Obstacle::to(scene, mv, self.rules);
            if obstacle.is_some() || reply == Some(Reply::Move(mv)) {
                self.work.exercised.add(scene, mv, obstacle);
            }
        }
        Ok(Vec::from_iter(symptom))
    }
}
