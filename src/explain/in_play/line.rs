//! Has a program play into a finding's position, so that it sets up its own state there.

use crate::chess::{Move, Position, Role, Square};
use crate::compare::play::{Question, failure_in};
use crate::engine::{EngineError, Habits, Method, Prompt, Running};
use crate::finding::{Class, Confirmation, Failure};
use crate::positions::is_sound;
use crate::reference::{self};

/// The instruction budget for making the program play into the finding's position.
const LINES_ALLOWANCE: u64 = 200_000_000;
/// The most lines that are tried for that. This limits a program that answers quickly.
const MOST_LINES: usize = 400;
/// How many alternative moves are tried at each ply of such a line.
const WAYS_PER_PLY: usize = 4;

/// The sound positions and moves that lead to `scene`, the likeliest to be played first. Captures
/// of a piece come first. Then come moves of the piece on `mover`, which cannot have made the
/// witness's move a turn early, and then king moves, as a king's square is the likeliest to be
/// written wrongly.
fn likeliest_ways(scene: &Position, mover: Option<Square>) -> Vec<(Position, Move)> {
    let mut ways =
        Vec::from_iter(reference::ways_into(scene).filter(|(before, _)| is_sound(before)));
    ways.sort_by_cached_key(|(before, mv)| {
        let is_tempting = before.captured(*mv).is_some_and(|it| it.role != Role::Pawn);
        let is_kings = mv.from == before.king(before.side());
        (!is_tempting, Some(mv.to) != mover, !is_kings, reference::legal_moves(before).len())
    });
    ways.truncate(WAYS_PER_PLY);
    ways
}

/// The witness's position, plus copies with a spare pawn for the program to have just moved. These
/// help where any other last move would change the castling rights.
fn with_spare_pawns(scene: &Position, habits: &Habits) -> Vec<Position> {
    let program = !habits.user;
    let squares =
        !scene.occupied() & Square::all().filter(|it| (2..6).contains(&it.rank())).collect();
    let with_pawn = |square: Square| {
        let mut setup = scene.setup();
        setup.board[square.index()] = Some(Role::Pawn.of(program));
        Position::try_from(setup).ok()
    };
    [*scene].into_iter().chain(squares.step_by(7).filter_map(with_pawn)).collect()
}

/// Writes a position from which the program's own move leads to the witness's position, and repeats
/// the test there.
pub fn play_into(
    running: &mut Running<'_>,
    habits: &Habits,
    method: Method,
    witness: &Failure,
) -> Result<Option<Confirmation>, EngineError> {
    let rules = running.engine().profile(method).rules;
    let class = Class::of(witness, rules);
    let (mut lines, mover) = (Vec::new(), witness.symptom.mv().map(|mv| mv.from));
    for scene in with_spare_pawns(&witness.scene(), habits) {
        let is_users = scene.side() == habits.user;
        let prompts = if is_users {
            vec![(scene, None)]
        } else {
            // The failure was found after the first of all ways, and may depend on that last move.
            let ways = reference::ways_into(&scene).take(1).chain(likeliest_ways(&scene, None));
            ways.map(|(it, mv)| (it, Some(mv))).collect()
        };
        for (at_prompt, last) in prompts {
            for (before_reply, reply) in likeliest_ways(&at_prompt, mover) {
                let first = reference::ways_into(&before_reply).next();
                lines.extend(first.map(|(root, mv)| (root, mv, reply, last)));
            }
        }
    }
    fastrand::Rng::with_seed(0).shuffle(&mut lines);
    let end = running.machine().cost().instructions + LINES_ALLOWANCE;
    for (root, first, reply, last) in lines.into_iter().take(MOST_LINES) {
        if running.machine().cost().instructions > end {
            break;
        }
        for history in 0..running.count_histories(&witness.scene()) {
            running.choose(history);
            let Ok(start) = running.prompt_with_history_of(&witness.scene(), &root) else {
                continue;
            };
            let (prompt, question) = match (method, last) {
                (Method::Lists, None) if !running.is_read_after_prompt(habits.user) => {
                    (start, Question::Search(first, reply))
                }
                _ => {
                    let Some(prompt) = answered(running, &start, [first, reply], last) else {
                        break;
                    };
                    let question = match (method, last.or(witness.symptom.mv())) {
                        (Method::Lists, _) => Question::List(last),
                        (Method::Replies, Some(mv)) => Question::Reply(mv),
                        (_, Some(mv)) => Question::TypedInFull(mv),
                        (_, None) => Question::AllTyped,
                    };
                    (prompt, question)
                }
            };
            let scene = question.scene(&prompt);
            if question
                .ask(running, &prompt)?
                .symptom()
                .is_some_and(|it| Class::of(&failure_in(&scene, it), rules) == class)
            {
                let line = [first, prompt.line.get(1).copied().unwrap_or(reply)]
                    .into_iter()
                    .chain(last)
                    .collect();
                return Ok(Some(Confirmation::PlayedInto { root, line }));
            }
        }
    }
    Ok(None)
}

/// The prompt after the program has answered `first`, with `reply` if that can be chosen, provided
/// that `last` can still be played there.
fn answered(
    running: &mut Running<'_>,
    start: &Prompt,
    [first, reply]: [Move; 2],
    last: Option<Move>,
) -> Option<Prompt> {
    let next = running.answer_wanting(start, first, &|it| it == reply).ok()?.next?;
    let is_fair = reference::is_legal(&start.position.after(first), next.line[1]);
    (is_fair && last.is_none_or(|mv| reference::is_legal(&next.position, mv))).then_some(next)
}
