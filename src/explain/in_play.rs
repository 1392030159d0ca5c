//! Confirming a finding in a program that is played.
//!
//! A finding comes from a position that we wrote into memory, and a manifest that writes it wrongly
//! looks just like a bug. So we try to reproduce each finding in a game from the start. Failing
//! that, another method must show it, or it must recur after a line that the program played itself.

use crate::chess::{CastlingTest, Legality, Move, Position, Role, Rules, Square};
use crate::compare::play::{
    Game, Judgement, Opinion, Question, cross_examine, failure_in, force, is_garbled, is_telling,
};
use crate::compare::{Harness, Limit};
use crate::engine::{Emulated, EngineError, Habits, Method, Prompt, Running, Weighed};
use crate::finding::{
    Case, Class, Confirmation, Doubt, Failure, Finding, Observation, Symptom, Wrong,
};
use crate::positions::{Aim, is_sound, near_misses};
use crate::reference::{self, Attack, MoveKind, Obstacle};

/// The instruction budget for the games that try to reproduce one finding.
const GAMES_ALLOWANCE: u64 = 300_000_000;
/// The most games for one finding. This limits a program that answers too quickly to use up the
/// budget.
const MOST_GAMES: u64 = 24;
/// How many moves of the finding's kind are typed at each prompt.
const TYPED_PER_TURN: usize = 6;
/// The instruction budget for making the program play into the finding's position.
const LINES_ALLOWANCE: u64 = 200_000_000;
/// The most lines that are tried for that. This limits a program that answers quickly.
const MOST_LINES: usize = 400;
/// How many alternative moves are tried at each ply of such a line.
const WAYS_PER_PLY: usize = 4;
/// How many of a finding's failures the program is led to, if the first cannot be reached.
const MOST_PLAYED_INTO: usize = 3;
/// Squares for a spare piece, early and late in any order in which a board is scanned.
const SPARE_SQUARES: [Square; 6] =
    [Square::A3, Square::H3, Square::D3, Square::E6, Square::A6, Square::H6];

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

/// Whether misreading a correct program's list could cause this failure. If so, reading the list
/// again after a played line would confirm nothing.
fn may_be_misread(
    running: &Running<'_>,
    habits: &Habits,
    finding: &Finding,
    witness: &Failure,
) -> bool {
    let side = witness.scene().side();
    let is_extra = matches!(witness.symptom, Symptom::Move { wrong: Wrong::Extra, .. });
    let is_tested_later =
        habits.replies.rules.legality == Legality::Legal && !running.engine().has_legal_list(side);
    let may_be_pruned = running.is_hooked_in_search(side)
        && !lacks_one_promotion(finding)
        && !lacks_only_those(running.engine(), finding, witness);
    // A generator that tests the king's path for attacks does not leave that test for later.
    let tests_path =
        running.engine().profile(Method::Lists).rules.castling_test != CastlingTest::None;
    let has_bad_path = |(scene, mv): &(Position, Move)| {
        scene.castling_wing(*mv).is_some()
            && Attack::against(scene, *mv).is_some()
            && is_king_safe(scene, *mv)
    };
    let is_final = tests_path && small_cases(finding, witness).iter().any(has_bad_path);
    is_garbled(witness) || may_be_pruned || is_extra && is_tested_later && !is_final
}

/// Whether a king's move ends on a square that is not attacked.
fn is_king_safe(scene: &Position, mv: Move) -> bool {
    scene.after(mv).attackers(mv.to, !scene.side()).is_empty()
}

/// Whether the program's search takes up a listed move that its piece cannot make at all, or castling
/// that is forbidden. A test for check may try out a move that leaves the king attacked, so such a
/// move proves nothing.
fn searches_wrong_move(running: &mut Running<'_>, witness: &Failure) -> bool {
    let (&Symptom::Move { wrong: Wrong::Extra, mv }, scene) = (&witness.symptom, witness.scene())
    else {
        return false;
    };
    if is_garbled(witness) {
        return false;
    }
    if scene.castling_wing(mv).is_some() {
        // Castling too may be made in order to test it, so a reply to it must be seen.
        let weighed = running.weighs(&scene, mv, Weighed::Answered);
        return is_king_safe(&scene, mv) && weighed == Some(Weighed::Answered);
    }
    let is_impossible = !scene.by_role(Role::King).contains(mv.from)
        && MoveKind::of(&scene, mv) <= MoveKind::Capture
        && Attack::against(&scene, mv).is_none();
    is_impossible && running.makes_in_search(&scene, mv)
}

/// Whether a list still lacks the finding's moves and no others, when its side is given one more
/// piece in various places. A cut-off would lose that piece's moves too, in some of them.
fn lacks_only_those(engine: &Emulated, finding: &Finding, witness: &Failure) -> bool {
    let (scene, lists) = (witness.scene(), engine.by(Method::Lists));
    let (Some(lost), Ok(mut harness)) =
        (finding.missing.first(), Harness::start(&lists, Limit::default()))
    else {
        return false;
    };
    let is_pawns = scene.by_role(Role::Pawn).contains(lost.from);
    let spare = if is_pawns { Role::Knight } else { Role::Pawn }.of(scene.side());
    let with_spare = |square: Square| {
        let mut setup = scene.setup();
        let is_free = setup.board[square.index()].replace(spare).is_none();
        let position = Position::try_from(setup).ok().filter(|_| is_free)?;
        let legal = reference::legal_moves(&position);
        let has_all = finding.missing.iter().all(|mv| legal.contains(mv));
        (has_all && legal.iter().any(|mv| mv.from == square)).then_some(position)
    };
    let variants = Vec::from_iter(SPARE_SQUARES.into_iter().filter_map(with_spare));
    let is_lost =
        |failure: &Failure| failure.symptom.mv().is_some_and(|mv| finding.missing.contains(&mv));
    let lacks_those = |position: &Position| {
        let failures = harness.failures(&Case::new(*position, 1), None).unwrap_or_default();
        !failures.is_empty() && failures.iter().all(is_lost)
    };
    2 * variants.len() >= SPARE_SQUARES.len() && variants.iter().all(lacks_those)
}

/// Whether a list lacks nothing but one of a pawn's four promotions. The other three show that the
/// search reaches that pawn, and that the promoted piece is read.
fn lacks_one_promotion(finding: &Finding) -> bool {
    matches!(finding.missing[..], [mv] if mv.promotion.is_some()) && finding.extra.is_empty()
}

/// Whether a move may be missing only because the search stopped at another that ends the game.
fn may_be_cut_off(witness: &Failure) -> bool {
    let scene = witness.scene();
    let ends_game = |&mv: &Move| reference::legal_moves(&scene.after(mv)).is_empty();
    matches!(witness.symptom, Symptom::Move { wrong: Wrong::Missing, .. })
        && reference::legal_moves(&scene).iter().any(ends_game)
}

/// The result of searching for a game that reproduces a finding.
enum Search {
    Found(Confirmation),
    /// The program is correct in this position of a game, but fails when the position is written
    /// into memory.
    Disproved(Position),
    NotFound,
}

/// The small positions in which a finding shows, each with its move.
fn small_cases(finding: &Finding, witness: &Failure) -> Vec<(Position, Move)> {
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
fn find_game(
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
fn play_into(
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
