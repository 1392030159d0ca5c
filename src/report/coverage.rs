//! A guest's coverage, as text, JSON and lcov.

use serde_json::{Value, json};

use super::json;
use super::text::{and_more, field, places, thousands};
use crate::explain::coverage::{Line, Summary};
use crate::finding::Place;

/// How many gaps of each kind the text shows. The other formats have them all.
const SHOWN: usize = 12;

/// The totals in one line.
pub fn totals(summary: &Summary) -> String {
    let [(run, lines), (taken, directions)] = [summary.lines_run(), summary.directions_taken()]
        .map(|(part, whole)| (thousands(part), thousands(whole)));
    let lines = if summary.has_source() {
        format!("{run} of {lines} lines")
    } else {
        format!("{run} instructions")
    };
    format!("{lines} run, {taken} of {directions} branch directions taken")
}

/// The lines that never ran, grouped into consecutive ranges.
fn never_run(summary: &Summary) -> impl Iterator<Item = &[Line]> {
    let file = |line: &Line| line.place.line.as_ref().map(|(file, _)| file.clone());
    let runs =
        summary.lines.chunk_by(move |a, b| (a.runs == 0) == (b.runs == 0) && file(a) == file(b));
    runs.filter(|run| run[0].runs == 0)
}

/// The branches that ran but always went the same way, each with that direction.
fn one_way(summary: &Summary) -> impl Iterator<Item = (&Place, &'static str)> {
    summary.lines.iter().filter_map(|line| {
        let [taken, _] = line.branches.iter().find(|[taken, not]| (*taken == 0) != (*not == 0))?;
        Some((&line.place, if *taken == 0 { "never taken" } else { "always taken" }))
    })
}

/// The text that lists the lines and branch directions that never ran.
pub fn gaps(summary: &Summary) -> String {
    let remarked = |place: &Place, remark: String| {
        let code = place.code();
        Place { text: format!("{code}{remark}"), ..place.clone() }
    };
    let more = |run: &[Line]| {
        if run.len() > 1 { format!("   (and the next {})", run.len() - 1) } else { String::new() }
    };
    let never = never_run(summary).map(|run| remarked(&run[0].place, more(run))).collect();
    let one_way =
        one_way(summary).map(|(place, way)| remarked(place, format!("   ({way})"))).collect();
    let shown = |label, all: Vec<Place>| {
        let rest = and_more(all.len(), SHOWN);
        field(label, places(&all[..all.len().min(SHOWN)]).into_iter().chain(rest))
    };
    shown("not run", never) + &shown("one way", one_way)
}

/// The value of the key `coverage`.
pub fn json(summary: &Summary) -> Value {
    let (lines_run, lines) = summary.lines_run();
    let (directions_taken, directions) = summary.directions_taken();
    json!({
        "lines": lines,
        "lines_run": lines_run,
        "directions": directions,
        "directions_taken": directions_taken,
        "never_run": never_run(summary).flatten().map(|line| json::place(&line.place)).collect::<Value>(),
        "one_way": one_way(summary).map(|(place, _)| json::place(place)).collect::<Value>(),
    })
}

/// An lcov tracefile, with a record for each source file.
pub fn lcov(summary: &Summary) -> String {
    let located: Vec<_> =
        summary.lines.iter().filter_map(|line| Some((line.place.line.as_ref()?, line))).collect();
    let mut records = Vec::new();
    for lines in located.chunk_by(|(a, _), (b, _)| a.0 == b.0) {
        records.push(format!("SF:{}", super::text::printable(&lines[0].0.0)));
        for ((_, number), line) in lines {
            for (block, counts) in line.branches.iter().enumerate() {
                let count = |way: usize| {
                    if line.runs == 0 { "-".to_owned() } else { counts[way].to_string() }
                };
                records.extend(
                    [0, 1].map(|way| format!("BRDA:{number},{block},{way},{}", count(way))),
                );
            }
        }
        let file = Summary { lines: lines.iter().map(|(_, line)| (*line).clone()).collect() };
        let (run, all) = file.lines_run();
        let (taken, directions) = file.directions_taken();
        records.extend([format!("BRF:{directions}"), format!("BRH:{taken}")]);
        records
            .extend(lines.iter().map(|((_, number), line)| format!("DA:{number},{}", line.runs)));
        records.extend([format!("LF:{all}"), format!("LH:{run}"), "end_of_record".to_owned()]);
    }
    records.into_iter().map(|record| record + "\n").collect()
}
