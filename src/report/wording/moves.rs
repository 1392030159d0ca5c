//! Failures in words.

use crate::chess::{Move, Piece, Position, Rules, Square, spaced};
use crate::engine::Content;
use crate::finding::{Discrepancy, Failure, Field, Miscount, Stage, Symptom, Wrong};
use crate::reference::{MoveKind, piece_name, reason_against};
use crate::report::text::and_more;

/// The most moves that a sentence names.
const MOVES_NAMED: usize = 12;
/// The most wrong squares that a sentence names. One move changes two.
const SQUARES_NAMED: usize = 2;

pub fn field_name(field: Field) -> &'static str {
    match field {
        Field::Board => "the board",
        Field::Side => "the side to move",
        Field::Castling => "the castling rights",
        Field::EnPassant => "the en passant square",
        Field::Clock => "the halfmove clock",
        Field::Key => "the hash key",
        Field::Incremental => "an incremental value",
    }
}

/// What a shrunk failure shows the engine to do, as a sentence without its subject.
pub fn summary(witness: &Failure, rules: Rules) -> String {
    let scene = witness.scene();
    let what = match &witness.symptom {
        &Symptom::Move { wrong: Wrong::Missing, mv } => {
            format!("misses a legal move: {mv} ({})", action(&scene, mv))
        }
        &Symptom::Move { wrong, mv } => {
            // A played program's other symptoms may have been judged by stricter rules than its list.
            let stricter = (wrong == Wrong::Extra).then_some(Rules::STANDARD);
            let mut all = [rules].into_iter().chain(stricter);
            match all.find_map(|rules| reason_against(&scene, mv, rules)) {
                Some(reason) => format!("allows an illegal move: {mv} ({reason})"),
                None if wrong == Wrong::Extra => {
                    format!("plays {mv}, by a rule that it leaves out")
                }
                None => format!("lists a move twice: {mv} ({})", action(&scene, mv)),
            }
        }
        Symptom::State { discrepancy: Discrepancy::Incremental { held, right }, stage } => {
            let name = &held.name;
            let held = content(&held.content);
            let right = content(&right.content);
            let measure = match stage {
                Stage::SetUp => "the same set-up gave",
                Stage::Make(_) => "a fresh set-up gives",
                Stage::Generate | Stage::Unmake(_) => "it was",
            };
            format!(
                "has its {name} wrong after {}: {held}, where {measure} {right}",
                activity(*stage)
            )
        }
        Symptom::SameKey { field, twin } => {
            let twin = match (field, twin.castling) {
                (Field::Side, _) => format!("with {} to move", twin.side),
                (Field::Castling, rights) => format!("with the rights {rights}"),
                _ => "with no en passant square".to_owned(),
            };
            format!("leaves {} out of its hash key: the key is the same {twin}", field_name(*field))
        }
        Symptom::State { discrepancy, stage } => {
            let field = field_name(discrepancy.field());
            format!("has {field} wrong after {}: {}", activity(*stage), details(discrepancy))
        }
        &Symptom::Notation { mv, written } => {
            let how = match MoveKind::of(&scene, mv) {
                MoveKind::Castling => "castling in the notation of king takes rook",
                MoveKind::EnPassant => "en passant in a notation that ends on the captured pawn",
                _ => "a promotion in a notation without its piece",
            };
            format!("writes {how}: {written} for {mv}")
        }
        Symptom::Count { depth, under: Some(Miscount { mv, counted, expected }), .. } => {
            let leaves = if *counted == 1 { "leaf" } else { "leaves" };
            let verb = if *expected == 1 { "is" } else { "are" };
            format!(
                "counts {counted} {leaves} below {mv} at depth {depth}, where there {verb} {expected}"
            )
        }
        Symptom::Count { counted, expected, depth: 1, .. } => {
            format!("counts {counted} moves where there are {expected}")
        }
        Symptom::Count { counted, expected, depth, .. } => {
            format!("counts {counted} leaves at depth {depth} where there are {expected}")
        }
        Symptom::Crash { fault, stage: Some(stage @ (Stage::Make(_) | Stage::Unmake(_))) } => {
            format!("{} when {}", fault.what, activity(*stage))
        }
        Symptom::Crash { fault, .. } => fault.what.clone(),
        Symptom::Search { .. } => unreachable!("a case runs no search"),
    };
    match &witness.line[..] {
        [] => what,
        line if line.len() > MOVES_NAMED => format!("after {} plies, {what}", line.len()),
        line => format!("after {}, {what}", spaced(line)),
    }
}

/// What a move does, as a clause.
pub fn action(scene: &Position, mv: Move) -> String {
    let name = |square| piece_name(scene, square);
    let mover = format!("the {} on {}", name(mv.from), mv.from);
    let action = match (MoveKind::of(scene, mv), mv.promotion) {
        (MoveKind::Castling, _) => "castling".to_owned(),
        (MoveKind::EnPassant, _) => format!("{mover} captures en passant"),
        (MoveKind::DoubleStep, _) => format!("{mover} steps twice"),
        (_, Some(role)) => format!("{mover} promotes to a {role}"),
        _ if scene.piece_at(mv.to).is_some() => format!("{mover} takes the {}", name(mv.to)),
        _ => format!("{mover} moves to {}", mv.to),
    };
    match scene.checkers().first() {
        Some(checker) => format!("{action}, out of check from the {} on {checker}", name(checker)),
        None => action,
    }
}

fn activity(stage: Stage) -> String {
    match stage {
        Stage::SetUp => "setting up".to_owned(),
        Stage::Generate => "listing its moves".to_owned(),
        Stage::Make(mv) => format!("making {mv}"),
        Stage::Unmake(mv) => format!("unmaking {mv}"),
    }
}

fn details(discrepancy: &Discrepancy) -> String {
    let piece = |piece: Option<Piece>| piece.map_or("nothing".into(), |piece| format!("a {piece}"));
    let square = |square: Option<Square>| square.map_or("none".into(), |square| square.to_string());
    match discrepancy {
        Discrepancy::Board(squares) => {
            let shown = squares.iter().take(SQUARES_NAMED).map(|&(at, held, right)| {
                format!("{at} holds {}, not {}", piece(held), piece(right))
            });
            shown.chain(and_more(squares.len(), SQUARES_NAMED)).collect::<Vec<_>>().join("; ")
        }
        Discrepancy::Side(held) => format!("{held}, not {}", !*held),
        Discrepancy::Castling { held, right } => format!("{held}, not {right}"),
        Discrepancy::EnPassant { held, right } => {
            format!("{}, not {}", square(*held), square(*right))
        }
        Discrepancy::Clock { held, right } => format!("{held}, not {right}"),
        Discrepancy::Incremental { held, right } => {
            format!("{}, not {}", content(&held.content), content(&right.content))
        }
    }
}

fn content(content: &Content) -> String {
    match content {
        Content::Key(key) => format!("{key:#X}"),
        Content::Value(value) => value.to_string(),
        Content::List(items) => format!("{items:?}"),
    }
}
