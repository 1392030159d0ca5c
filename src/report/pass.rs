//! A pass: one execution of a suspect instruction, with the instructions around it. The failing
//! position's run is shown beside that of a similar position that passes.

use serde_json::{Value, json};

use super::page::{Table, TableRow};
use super::text::{STRONG, field, printable, styled};
use super::trace::{changes, instruction, registers, registers_json, row_json};
use super::wording;
use crate::finding::{Pass, Passage, TraceRow};

/// The maximum column width in text. A longer cell pushes the next one aside.
const WIDEST: usize = 44;
/// The placeholder for a row that only the other run executes, before the two runs rejoin.
const NOT_RUN: &str = "(not run)";
/// The placeholder for a row that only the other run shows, if the runs do not rejoin within the
/// excerpts. This run may still execute it later.
const ELSEWHERE: &str = "(elsewhere)";

/// One run's half of a table line: its trace row, or a placeholder text.
type Half<'r> = Result<&'r TraceRow, &'static str>;

/// Both runs' rows, side by side where they run the same line. The suspect execution's row is
/// highlighted.
pub fn table(pass: &Pass) -> Table {
    let own = &pass.own;
    let row = |(ours, theirs): (Half<'_>, Half<'_>)| {
        let place = &ours.or(theirs).ok()?.place;
        let cell = |half: Half<'_>| half.map_or_else(str::to_owned, changes);
        let mut cells = vec![place.label(), instruction(place), cell(ours)];
        cells.extend(pass.neighbour.as_ref().map(|_| cell(theirs)));
        let is_marked = ours.is_ok_and(|row| row.number == own.rows[own.marked].number);
        Some(TableRow { cells, is_wrong: is_marked })
    };
    let pairs = match &pass.neighbour {
        None => own.rows.iter().map(|row| (Ok(row), Err(NOT_RUN))).collect(),
        Some(other) => {
            let ours = own.rows.split_at(own.marked);
            let theirs = other.rows.split_at(other.marked);
            let mut before =
                aligned(ours.0.iter().rev().collect(), theirs.0.iter().rev().collect());
            before.reverse();
            [before, aligned(ours.1.iter().collect(), theirs.1.iter().collect())].concat()
        }
    };
    let beside = pass.neighbour.as_ref().map(|_| "beside");
    Table {
        caption: wording::pass(pass),
        headings: ["line", "code", "here"].into_iter().chain(beside).map(str::to_owned).collect(),
        rows: pairs.into_iter().filter_map(row).collect(),
    }
}

/// Pairs the rows of two runs, which start at the same moment. Where the runs branch apart, each
/// one's rows stand alone until the next line that both run.
fn aligned<'r>(ours: Vec<&'r TraceRow>, theirs: Vec<&'r TraceRow>) -> Vec<(Half<'r>, Half<'r>)> {
    let mut ours = &ours[..];
    let mut theirs = &theirs[..];
    let mut pairs = Vec::new();
    loop {
        let meetings = ours.iter().enumerate().filter_map(|(index, row)| {
            let is_same = |other: &&TraceRow| {
                row.place.address == other.place.address || row.place.shares_c_line(&other.place)
            };
            Some((index, theirs.iter().position(is_same)?))
        });
        let meeting = meetings.min_by_key(|(a, b)| a + b);
        let (a, b) = meeting.unwrap_or((ours.len(), theirs.len()));
        // Stop when either excerpt ends, as that run may go on to execute what the other still
        // shows.
        if ours.is_empty() || theirs.is_empty() {
            return pairs;
        }
        let absent = Err(if meeting.is_some() { NOT_RUN } else { ELSEWHERE });
        pairs.extend(ours[..a].iter().map(|&row| (Ok(row), absent)));
        pairs.extend(theirs[..b].iter().map(|&row| (absent, Ok(row))));
        if meeting.is_none() {
            return pairs;
        }
        pairs.push((Ok(ours[a]), Ok(theirs[b])));
        ours = &ours[a + 1..];
        theirs = &theirs[b + 1..];
    }
}

/// For each run: its position, and its registers just before the pass.
pub fn runs(pass: &Pass) -> Vec<(&'static str, [String; 2])> {
    let describe = |passage: &Passage| [passage.replay.line(), registers(&passage.registers)];
    let beside = pass.neighbour.as_ref().map(|other| ("beside", describe(other)));
    [("here", describe(&pass.own))].into_iter().chain(beside).collect()
}

/// The pass for a terminal. Its row is marked with `>`.
pub fn text(pass: &Pass) -> String {
    let Table { caption, headings, rows } = table(pass);
    let mut text = styled(STRONG, caption) + "\n";
    text.extend(runs(pass).into_iter().map(|(label, lines)| field(label, lines)));
    let lines = || [&headings].into_iter().chain(rows.iter().map(|row| &row.cells));
    let width = |column: usize| lines().map(|cells| cells[column].chars().count()).max();
    let marks = [false].into_iter().chain(rows.iter().map(|row| row.is_wrong));
    text += "\n";
    for (cells, is_marked) in lines().zip(marks) {
        let padded = cells.iter().enumerate().map(|(column, cell)| {
            format!("{cell:width$}", width = width(column).unwrap_or(0).min(WIDEST))
        });
        let mark = if is_marked { '>' } else { ' ' };
        let line = format!("{mark} {}", padded.collect::<Vec<_>>().join("  "));
        text += &(printable(line.trim_end()) + "\n");
    }
    text
}

/// The pass as the keys of a JSON object.
pub fn json(pass: &Pass) -> Value {
    let passage = |passage: &Passage| {
        json!({
            "fen": passage.replay.root.to_string(),
            "registers": registers_json(&passage.registers),
            "marked": passage.marked,
            "steps": passage.rows.iter().map(row_json).collect::<Value>(),
        })
    };
    json!({
        "pass": pass.number,
        "passes": pass.count,
        "here": passage(&pass.own),
        "beside": pass.neighbour.as_ref().map(passage),
    })
}

#[cfg(test)]
mod tests {
    use super::{ELSEWHERE, NOT_RUN, TraceRow, aligned};
    use crate::finding::Place;
    use crate::image::Address;

    #[test]
    fn a_row_is_called_not_run_only_if_the_runs_meet_again() {
        let row = |at| TraceRow {
            number: 1,
            place: Place {
                address: Some(Address(at)),
                line: None,
                symbol: None,
                text: String::new(),
            },
            registers: Vec::new(),
            writes: Vec::new(),
        };
        let (ours, theirs) = ([1, 2, 3, 4].map(row), [1, 3, 5].map(row));
        let pairs = aligned(ours.iter().collect(), theirs.iter().collect());
        let words = Vec::from_iter(pairs.into_iter().filter_map(|(a, b)| a.and(b).err()));
        assert_eq!(words, [NOT_RUN, ELSEWHERE, ELSEWHERE]);
    }
}
