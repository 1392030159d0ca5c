//! The rules of a program's own moves that no position forces it to show: when it may castle, that
//! it may under-promote and, if it does not answer checks, how its pieces move.
//!
//! That a program does not choose a move proves little. So where no list of its moves covers such a
//! rule, its search is watched, or its choice is compared with that in a control.

use super::failure_in;
use crate::chess::{Color, Legality, Move, Position, Role, Wing};
use crate::engine::{Habits, Reply, Rule, RuleCoverage, Running, Standing, Weighed};
use crate::finding::{Failure, Symptom, Wrong};
use crate::positions::{
    crossings, forbidding, generated, permitting, quiet_castlings, ready_castlings,
};
use crate::reference::{self, MoveKind};

/// In how many controls a program must castle before its refusals in their crossings count. One
/// refusal may have another cause, such as a threat by the attacker.
const FEWEST_CONTROLS: usize = 2;

/// A position with a promotion and an idle move. Each promotion leaves White enough to mate with.
const PROMOTION: (&str, [&str; 2]) = ("8/1P6/8/7p/6kP/8/8/4K3 w - - 0 1", ["b7b8", "e1d1"]);

/// In how many positions a search is watched for its ordinary moves, and the most men in them. Few
/// men keep the search short.
const WATCHED: (usize, usize) = (40, 9);
/// The seed of those positions.
const SEED: u64 = 0x1954;

/// Settles the standing of the program's own unforced rules in `rules`, after a check that found no
/// failure. `listed` is what its move lists alone covered. Returns a move that its search passes
/// over, if there is one.
pub fn cover_unforced_rules(
    running: &mut Running<'_>,
    habits: &Habits,
    listed: &RuleCoverage,
    rules: &mut RuleCoverage,
) -> Option<Failure> {
    let program = !habits.user;
    let tests_check = habits.replies.rules.legality == Legality::Legal;
    for wing in Wing::ALL {
        let rule = Rule::Castling(wing);
        let standing = rules.get(rule, program);
        let is_open =
            standing != Standing::LeftOut && listed.get(rule, program) != Standing::Checked;
        if is_open && tests_check {
            rules.set(rule, program, castling(running, program, wing, standing));
        }
    }
    let has_list = running.engine().has_list(program);
    let is_unread = !has_list || listed.get(Rule::UnderPromotion, program) == Standing::NotChecked;
    if habits.replies.rules.promotion && is_unread {
        let standing = under_promotion(running, habits);
        // A list that is unread there has shown several promotions, so they are not left out.
        if !has_list || standing == Standing::Checked {
            rules.set(Rule::UnderPromotion, program, standing);
        }
    }
    if tests_check || has_list { None } else { cover_ordinary_moves(running, program, rules) }
}

/// Watches the search for each quiet move and capture. A piece's moves count as checked only if all
/// were seen. Returns the first that was not, if the search makes most of them.
fn cover_ordinary_moves(
    running: &mut Running<'_>,
    program: Color,
    rules: &mut RuleCoverage,
) -> Option<Failure> {
    // A search may stop at a move that ends the game, or keep to those that answer a check.
    let is_calm = |scene: &Position| {
        let goes_on = |&mv: &Move| !reference::legal_moves(&scene.after(mv)).is_empty();
        scene.occupied().len() <= WATCHED.1
            && !scene.in_check()
            && reference::legal_moves(scene).iter().all(goes_on)
    };
    let scenes = (0..).map(|index| generated(SEED, index).with_side(program)).filter(is_calm);
    let (mut made, mut passed_over) = (Vec::new(), Vec::new());
    for scene in scenes.take(WATCHED.0) {
        let mut moves = reference::legal_moves(&scene).to_vec();
        moves.retain(|&mv| MoveKind::of(&scene, mv) <= MoveKind::Capture);
        let Some(unseen) = running.never_made(&scene, &moves) else { continue };
        for mv in moves {
            if unseen.contains(&mv) { &mut passed_over } else { &mut made }.push((scene, mv));
        }
    }
    for role in Role::ALL {
        let is_its = |(scene, mv): &(Position, Move)| scene.by_role(role).contains(mv.from);
        let is_shown = made.iter().any(is_its) && !passed_over.iter().any(is_its);
        rules.set(
            Rule::Moves(role),
            program,
            if is_shown { Standing::Checked } else { Standing::NotChecked },
        );
    }
    let &(scene, mv) = passed_over.first().filter(|_| made.len() > passed_over.len())?;
    Some(failure_in(&scene, Symptom::Move { wrong: Wrong::Missing, mv }))
}

/// The standing of the program's own castling on one wing. `by_replies` is that which its replies
/// alone gave.
fn castling(
    running: &mut Running<'_>,
    program: Color,
    wing: Wing,
    by_replies: Standing,
) -> Standing {
    let mv = wing.squares(program).king_move();
    let is_on_wing = |it: &Position| ready_castlings(&it.with_side(program)).contains(&mv);
    let quiet = Vec::from_iter(quiet_castlings().filter(is_on_wing));
    let is_shown = quiet.iter().any(|it| weighs_only_legal(running, it, program, mv))
        || by_replies == Standing::Checked && chooses_in_controls(running, &quiet, program, mv);
    if is_shown { Standing::Checked } else { Standing::NotChecked }
}

/// Whether the search goes further into `castling` in a quiet position of White's, and in the
/// variants that permit it, than in any variant that forbids it.
fn weighs_only_legal(
    running: &mut Running<'_>,
    quiet: &Position,
    program: Color,
    castling: Move,
) -> bool {
    let legal = running.weighs(&quiet.with_side(program), castling, Weighed::Answered);
    let Some(legal) = legal.filter(|&it| it > Weighed::Never) else { return false };
    let mut is_refused = true;
    for scene in forbidding(quiet).into_iter().map(|it| it.with_side(program)) {
        for history in 0..running.count_histories(&scene) {
            running.choose(history);
            is_refused =
                is_refused && running.weighs(&scene, castling, legal).is_some_and(|it| it < legal);
        }
    }
    running.choose(0);
    let is_taken_up =
        |it: Position| running.weighs(&it.with_side(program), castling, legal) >= Some(legal);
    is_refused && permitting(quiet).into_iter().flatten().all(is_taken_up)
}

/// Whether the program plays `castling` in the controls of the crossings, where it did not, and in
/// spite of each attack that does not forbid it.
fn chooses_in_controls(
    running: &mut Running<'_>,
    quiet: &[Position],
    program: Color,
    castling: Move,
) -> bool {
    let mut castles = |position: &Position| {
        let scene = position.with_side(program);
        ready_castlings(&scene).contains(&castling)
            && running.answer_in(&scene).is_ok_and(|it| it.reply == Some(Reply::Move(castling)))
    };
    let controls = crossings().map(|crossing| crossing.control);
    if controls.filter(&mut castles).nth(FEWEST_CONTROLS - 1).is_none() {
        return false;
    }
    let permitted = Vec::from_iter(quiet.iter().map(permitting));
    let is_castled_despite =
        |attack: usize| permitted.iter().filter_map(|it| it[attack].as_ref()).any(&mut castles);
    (0..permitted[0].len()).all(is_castled_despite)
}

/// The standing of the program's own under-promotion, by the promotions that its search makes.
fn under_promotion(running: &mut Running<'_>, habits: &Habits) -> Standing {
    let (scene, [push, idle]) = promotion_for(!habits.user);
    let weighs =
        |role| running.weighs(&scene, Move { promotion: Some(role), ..push }, Weighed::Made);
    let lesser = [Role::Knight, Role::Bishop, Role::Rook].map(weighs);
    let is_made = |it: &Option<Weighed>| *it >= Some(Weighed::Made);
    if lesser.iter().all(is_made) {
        return Standing::Checked;
    }
    // A search on copies of the board shows no move but the one that it chooses. So an idle move
    // must be seen, or else the program must have no under-promotion for its user either.
    let is_absent = lesser == [Some(Weighed::Never); 3] && running.makes_in_search(&scene, idle)
        || !lesser.iter().any(is_made) && !habits.typed.rules.under_promotion;
    if is_absent { Standing::LeftOut } else { Standing::NotChecked }
}

/// [`PROMOTION`], for `side`.
fn promotion_for(side: Color) -> (Position, [Move; 2]) {
    let position: Position = PROMOTION.0.parse().expect("this position is valid");
    let moves = PROMOTION.1.map(|mv| mv.parse::<Move>().expect("these moves are valid"));
    let turned = |mv: Move| if side == Color::White { mv } else { mv.flip_rank() };
    (position.with_side(side), moves.map(turned))
}
