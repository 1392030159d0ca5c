//! Two move lists side by side, as text and JSON.

use serde_json::{Value, json};

use super::text::{BAD, STRONG, counted, printable, styled};
use super::{board, json, text};
use crate::chess::{Color, Move, Position};
use crate::finding::{Finding, FindingKind};
use crate::job::moves::{Lists, Row};
use crate::report::wording;

/// The board, then a line for each move with the differences marked.
pub fn text(name: &str, position: &Position, lists: &Lists) -> String {
    let name = printable(name);
    let listed = engine_moves(lists).len() as u64;
    let expected = reference_moves(lists).len() as u64;
    let mut caption =
        vec![position.to_string(), format!("{} to move", position.side()), String::new()];
    caption.push(format!("reference: {}", counted(expected, "move")));
    caption.extend(lists.is_listed.then(|| format!("{name}: {}", counted(listed, "move"))));
    let mut report = board::with_caption(position, Color::White, &caption);

    let width = name.chars().count().max(5);
    let heading =
        if lists.is_listed { format!("reference  {name}") } else { "reference".to_owned() };
    report += &format!("\n  {}\n", styled(STRONG, heading));
    for Row { mv, times, objection } in &lists.rows {
        let left = if objection.is_none() { mv.to_string() } else { String::new() };
        let right = if *times > 0 { mv.to_string() } else { String::new() };
        let remark = match (times, objection) {
            (_, Some(objection)) => styled(BAD, format!("extra: {objection}")),
            (0, None) if lists.is_listed => styled(BAD, "missing"),
            (0 | 1, None) => String::new(),
            (times, None) => styled(BAD, format!("listed {times} times")),
        };
        report += format!("  {left:9}  {right:width$}  {remark}").trim_end();
        report += "\n";
    }
    let is_shown = |finding: &&Finding| finding.key.kind == FindingKind::Moves && lists.is_listed;
    for (label, lines) in lists.findings.iter().filter(is_shown).flat_map(wording::notes) {
        report += &format!("\n{}", text::field(label, lines));
    }
    let others = lists.findings.iter().filter(|finding| !is_shown(finding));
    report + &others.map(|finding| format!("\n{}", text::finding(finding))).collect::<String>()
}

fn engine_moves(lists: &Lists) -> Vec<Move> {
    lists.rows.iter().flat_map(|row| std::iter::repeat_n(row.mv, row.times)).collect()
}

fn reference_moves(lists: &Lists) -> Vec<Move> {
    lists.rows.iter().filter(|row| row.objection.is_none()).map(|row| row.mv).collect()
}

/// The JSON object of `moves`.
pub fn json(name: &str, position: &Position, lists: &Lists) -> Value {
    let facts = json!({
        "engine": name,
        "positions": 1,
        "skipped": 0,
        "fen": position.to_string(),
        "moves": lists.is_listed.then(|| json::moves(&engine_moves(lists))),
        "reference": json::moves(&reference_moves(lists)),
    });
    json::verdict(facts, &lists.findings)
}
