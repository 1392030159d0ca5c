//! A diagnosis in words: first what was seen, then what follows from it.

use super::listed;
use super::moves::action;
use crate::chess::{Move, Rules, spaced};
use crate::finding::{Diagnosis, Failure, MakeError, Omitted, RightLoss, Symptom};
use crate::reference::reason_against;

/// The lines of a finding's `why`.
pub fn lines(diagnosis: &Diagnosis, witness: &Failure, rules: Rules) -> Vec<String> {
    let error =
        |error: &Option<MakeError>| error.map_or(String::new(), |error| make_error(error, witness));
    let text = match diagnosis {
        // For a wrong move list, the summary needs no addition.
        Diagnosis::List => String::new(),
        Diagnosis::Make { .. } if matches!(witness.symptom, Symptom::State { .. }) => String::new(),
        Diagnosis::SetUp(before, mv) => format!(
            "it is wrong only straight after set-up, and right when the position is played into\n\
             (by {mv} from {before}), so set-up leaves something out"
        ),
        Diagnosis::Rights(given) => format!(
            "it is wrong when {given} is set up,\n\
             and right there when it starts with all rights and gives some up by moves,\n\
             so set-up gets the castling rights wrong"
        ),
        Diagnosis::Make { error: known, may_be_reader } => {
            let culprit = if *may_be_reader { "make, or the reader of moves," } else { "make" };
            format!(
                "{}it is right when that position is set up afresh,\n\
                 so {culprit} leaves something wrong behind",
                error(known)
            )
        }
        Diagnosis::Reader(known) => format!(
            "{}it is wrong only when the move is sent, not when perft makes it,\n\
             so the bug is in the reader of `position ... moves`",
            error(known)
        ),
        Diagnosis::Length => format!(
            "it needs a line of {} plies, and another game as long fails too,\n\
             so a buffer or the history of moves may be too short",
            witness.case.path.len()
        ),
        Diagnosis::Unmake => {
            "it is right when the same moves are played without trying others first,\n\
             so trying a move changes something that unmake does not restore"
                .to_owned()
        }
        Diagnosis::Residue => {
            "once it has counted here, it lists other moves until the position is sent again,\n\
             so making some move and taking it back does not restore the position"
                .to_owned()
        }
        Diagnosis::RightNotRestored(loss) => {
            let cause = match loss {
                RightLoss::Capture => "the capture of its rook",
                RightLoss::RookMove => "a move of its rook",
                RightLoss::KingMove => "a move of its king",
                RightLoss::Any => "any move",
            };
            format!(
                "the counts are exactly those of an unmake that does not give back\n\
                 a castling right that was lost by {cause}"
            )
        }
        Diagnosis::LeafCounter { moves } => leaf_counter(witness, moves, rules),
        Diagnosis::Transposition { lines: [one, other], omitted } => {
            let part = match omitted {
                Omitted::Castling => "the castling rights",
                Omitted::EnPassant => "the en passant square",
                Omitted::Promotion => "the promoted piece",
                Omitted::Depth => "the depth that is left",
            };
            format!(
                "it is wrong only where two lines transpose, such as\n  {}\n  {}\n\
                 whose ends differ only in {part};\n\
                 the counts are exactly those of a hash table whose key lacks that",
                spaced(one),
                spaced(other)
            )
        }
        Diagnosis::Table(earlier) => format!(
            "a fresh engine is right, unless it has first counted {earlier},\n\
             so it keeps something from one call to the next"
        ),
        Diagnosis::Unrepeatable => "a fresh engine is right here, so no command repeats it;\n\
             possible causes: something kept from earlier calls, or chance"
            .to_owned(),
        Diagnosis::Notation => {
            "the count below it is right, so only the notation is wrong".to_owned()
        }
        Diagnosis::PlaysOn { is_mate, failed, tried } => {
            let ending = if *is_mate { "mated" } else { "stalemated" };
            format!("it plays on when it is {ending}, as it did in {failed} of {tried} positions")
        }
        Diagnosis::Stops { is_in_check } => {
            let ending = if *is_in_check { "mated" } else { "stalemated" };
            format!("it makes no move, as if it were {ending}")
        }
        Diagnosis::IgnoresCheck { failed, tried } => format!(
            "its own moves ignore check, as they did in {failed} of {tried} positions;\n\
             if it has levels, have `--keys` choose one that looks further ahead"
        ),
        Diagnosis::Crowd => {
            "it is right if any one piece is removed, so a move or piece list may be too short"
                .to_owned()
        }
        Diagnosis::Undecided { is_first } => {
            let unmake =
                if *is_first { "" } else { "an unmake that does not restore everything, " };
            format!(
                "the count is wrong, but every move list in its tree is right when asked for;\n\
                 possible causes: {unmake}code that only perft uses, or other state that it keeps"
            )
        }
    };
    text.lines().map(str::to_owned).collect()
}

/// A make error as one line of text, with its newline.
fn make_error(error: MakeError, witness: &Failure) -> String {
    let Some(&first) = witness.line.first() else { return String::new() };
    let Move { from, to, .. } = first;
    let action = action(&witness.case.root, first);
    let as_if = "it lists the moves as if";
    match error {
        MakeError::RightAfterKingMove => {
            "the right comes back after these moves, though the king has moved\n".to_owned()
        }
        MakeError::RightAfterRookMove => {
            "the right comes back after these moves, though the rook has moved\n".to_owned()
        }
        MakeError::RightAfterCapture => {
            format!("the right survives the rook's capture, as when {action} on {to}\n")
        }
        MakeError::RightGained => format!("a right that was not there appears when {action}\n"),
        MakeError::RightLost => format!("castling is lost when {action}\n"),
        MakeError::PassantKept => format!("{as_if} the en passant square had outlasted {first}\n"),
        MakeError::PassantLost => format!("{as_if} {first} had set no en passant square\n"),
        MakeError::VictimStays => {
            format!("{as_if} the pawn captured en passant were still on {}\n", to.on_rank_of(from))
        }
        MakeError::MoverStays => format!("{as_if} {first} had also left the piece on {from}\n"),
        MakeError::RookStays => format!("{as_if} castling had not moved the rook\n"),
        MakeError::RookCopied => format!("{as_if} castling had also left a rook in the corner\n"),
        MakeError::RookConjured => format!("{as_if} {first} had been castling\n"),
        MakeError::AlwaysQueen => format!("{as_if} {first} had made a queen\n"),
        MakeError::PromotesToEnemy => format!("{as_if} {first} had made an enemy piece\n"),
        MakeError::KingSquareKept => format!("{as_if} the check test still looked at {from}\n"),
    }
}

fn leaf_counter(witness: &Failure, moves: &[Move], rules: Rules) -> String {
    let Symptom::Count { under: Some(under), .. } = witness.symptom else { return String::new() };
    let position = witness.scene().after(under.mv);
    let difference = moves.first().map_or(String::new(), |&first| {
        let what =
            reason_against(&position, first, rules).unwrap_or_else(|| action(&position, first));
        let verb = if under.counted > under.expected { "counting" } else { "leaving out" };
        format!(
            ";\n{verb} {} would make the difference ({what})",
            listed(moves.iter().map(Move::to_string))
        )
    });
    format!(
        "after {} it counts {} replies, but lists {} when asked;\n\
         one ply deeper the two agree, so the bug is in the code that only counts the last ply{difference}",
        under.mv, under.counted, under.expected
    )
}
