//! An engine's count of leaves, as text and JSON.

use serde_json::{Map, Value, json};

use super::{json, text};
use crate::chess::Position;
use crate::engine::Divide;
use crate::job::perft::Count;

/// Whether the count below each move is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PerftDetail {
    Total,
    Divide,
}

/// The count in Stockfish's form, which other tools can read, or else the crash that ended it.
pub fn text(count: &Count, detail: PerftDetail) -> String {
    let mut report = match &count.reference {
        Some(right) => side_by_side(count, right.total, detail),
        None => alone(count, detail),
    };
    for finding in &count.findings {
        report += if count.is_complete { "\n" } else { "" };
        report += &text::finding(finding);
    }
    report
}

fn alone(count: &Count, detail: PerftDetail) -> String {
    let mut report = String::new();
    if let Some(moves) = count.divide.moves.as_ref().filter(|_| detail == PerftDetail::Divide) {
        report.extend(moves.iter().map(|(mv, leaves)| format!("{mv}: {leaves}\n")));
        report += "\n";
    }
    if count.is_complete {
        report += &format!("Nodes searched: {}\n", count.divide.total);
    }
    report
}

/// A table of both counts, in which each row that differs says how.
fn side_by_side(count: &Count, right: u64, detail: PerftDetail) -> String {
    let row = |name: &str, counts: [Option<u64>; 2]| {
        let [own, right] =
            counts.map(|count| count.map_or("-".to_owned(), |leaves| leaves.to_string()));
        let line = format!("{name:<5} {own:>12} {right:>12}");
        let remark = match counts {
            [Some(own), Some(right)] if own == right => return line + "\n",
            [Some(own), Some(right)] => format!("{:+}", i128::from(own) - i128::from(right)),
            [None, _] => "missing".to_owned(),
            [_, None] => "extra".to_owned(),
        };
        text::styled(text::BAD, format!("{line}  {remark}")) + "\n"
    };
    let mut report = format!("{:<5} {:>12} {:>12}\n", "", "engine", "reference");
    for (mv, counts @ [own, right]) in count.rows() {
        if detail == PerftDetail::Divide || own != right {
            report += &row(&mv.to_string(), counts);
        }
    }
    if count.is_complete {
        report += &row("total", [Some(count.divide.total), Some(right)]);
    }
    report
}

pub fn json(name: &str, position: &Position, depth: u32, count: &Count) -> Value {
    let by_move = |divide: &Divide| {
        let moves = divide.moves.as_ref()?.iter();
        Some(moves.map(|(mv, leaves)| (mv.to_string(), json!(leaves))).collect::<Map<_, _>>())
    };
    let facts = json!({
        "engine": name,
        "positions": 1,
        "skipped": 0,
        "fen": position.to_string(),
        "depth": depth,
        "nodes": count.is_complete.then_some(count.divide.total),
        "divide": by_move(&count.divide),
        "instructions": count.cost.instructions,
        "cycles": count.cost.cycles,
    });
    let mut object = json::verdict(facts, &count.findings);
    if let Some(right) = &count.reference {
        object["reference"] = json!({ "nodes": right.total, "divide": by_move(right) });
    }
    if count.differs() {
        object["verdict"] = json!("differ");
    }
    object
}
