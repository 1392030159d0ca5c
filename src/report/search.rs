//! The report of `retroperft search`: a table of iterations, then the findings.

use serde_json::{Value, json};

use super::page::{Page, Table, TableRow, plain};
use super::text::{BAD, GOOD, STRONG, counted, styled, thousands};
use super::{board, json, text};
use crate::chess::Color;
use crate::compare::search::Counting;
use crate::engine::search::{Ending, Stream};
use crate::engine::{Emulated, Factory};
use crate::finding::Finding;
use crate::job::search::{Job, LateMate, Method, Report, Row, Work};
use crate::report::wording;

pub fn text(job: &Job<'_>, report: &Report) -> String {
    let facts = facts(job, report).into_iter().map(|(label, line)| text::field(label, [line]));
    let mut parts = vec![headline(job, report), table(job, report), facts.collect()];
    parts.extend(report.findings.iter().map(|finding| self::finding(finding, report)));
    parts.retain(|part| !part.is_empty());
    parts.join("\n")
}

/// What the JUnit and HTML reports show.
pub fn page<'a>(job: &Job<'_>, report: &'a Report) -> Page<'a> {
    let table = |(index, engine): (usize, &dyn Factory)| {
        let columns: Vec<TableColumn> =
            [depths(job, report)].into_iter().chain(columns(engine, index, report)).collect();
        let row = |(number, row): (usize, &Row)| TableRow {
            cells: columns
                .iter()
                .map(|column| column.cells[number].clone().unwrap_or("-".into()))
                .collect(),
            is_wrong: row.differing > 0,
        };
        Table {
            caption: engine.name().to_owned(),
            headings: columns.iter().map(|column| column.heading.to_owned()).collect(),
            rows: report.rows.iter().enumerate().map(row).collect(),
        }
    };
    Page {
        job: "search",
        subject: job.ours.name().to_owned(),
        headline: plain(headline(job, report).trim_end()),
        facts: facts(job, report),
        findings: &report.findings,
        tables: job.engines().enumerate().map(table).collect(),
        ..Page::default()
    }
}

/// The report as one JSON object.
pub fn json(job: &Job<'_>, report: &Report) -> Value {
    let work = |work: &Work| {
        json!({
            "nodes": work.nodes,
            "cycles": work.cycles,
            "score": work.only.and_then(|only| only.score),
            "best": work.only.and_then(|only| only.best).map(|best| best.to_string()),
            "stack": work.stack.filter(|_| report.positions == 1),
        })
    };
    let row = |row: &Row| {
        json!({
            "depth": row.depth,
            "differing": row.differing,
            "engine": work(&row.engines[0]),
            "against": row.engines.get(1).map(work),
        })
    };
    let facts = json!({
        "engine": job.ours.name(),
        "against": job.theirs.map(Factory::name),
        "method": match job.method() {
            Method::Streams => "streams",
            Method::Totals => "totals",
            Method::Follow => "follow",
            Method::BestMove => "best-move",
        },
        "counting": name_of(job.counting()),
        "ending": if report.is_interrupted { "interrupted" } else { "complete" },
        "positions": report.positions,
        "skipped": report.skipped,
        "capped": report.capped,
        "late_mates": report.late_mates.map_or(0, |(positions, _)| positions),
        "nodes": report.nodes(),
        "stack": report.stack_peak(),
        "iterations": report.rows.iter().map(row).collect::<Value>(),
    });
    json::verdict(facts, &report.findings)
}

/// The name of a node-counting mode in `--counting` and in JSON.
pub fn name_of(counting: Counting) -> &'static str {
    match counting {
        Counting::Iteration => "iteration",
        Counting::Cumulative => "cumulative",
        Counting::Reported => "reported",
    }
}

/// A line on how nodes were counted, unless all ways of counting give the same result.
fn counting(job: &Job<'_>, report: &Report) -> Option<String> {
    let deepening: Vec<&str> = job
        .engines()
        .filter(|engine| engine.search().is_some_and(|search| search.deepens))
        .map(Factory::name)
        .collect();
    let mut line = match job.counting() {
        Counting::Iteration if deepening.is_empty() => return None,
        Counting::Iteration => {
            let names = deepening.join(" and ");
            format!(
                "each iteration alone: for {names}, the total at the previous depth is subtracted"
            )
        }
        Counting::Cumulative => "each depth includes the iterations before it".to_owned(),
        Counting::Reported => return Some("each engine's own count for the depth".to_owned()),
    };
    if job.theirs.is_some() && deepening.len() == 1 && report.failing > 0 {
        line += "; if both engines count alike, use --counting reported";
    }
    Some(line)
}

fn headline(job: &Job<'_>, report: &Report) -> String {
    let name = styled(STRONG, job.ours.name());
    let against = job
        .theirs
        .map_or(String::new(), |theirs| format!(" against {}", styled(STRONG, theirs.name())));
    let mut scope = counted(report.positions, "position");
    if !job.has_fixed_depth() {
        let reached = report.rows.last().filter(|_| report.is_interrupted || report.capped > 0);
        scope += &format!(" to depth {}", reached.map_or(job.depth, |row| row.depth));
    }
    let good = match job.method() {
        _ if report.failing > 0 => "no new bug",
        Method::Streams => "every node agrees",
        Method::Totals => "the totals agree",
        Method::Follow => "every move searched is allowed",
        Method::BestMove => "every move chosen is allowed",
    };
    let bugs = styled(BAD, counted(report.findings.len() as u64, "bug"));
    let verdict = match report.failing {
        _ if report.findings.is_empty() => format!("{} in {scope}", styled(GOOD, good)),
        0 => format!("{bugs}, seen in the baseline's probes"),
        _ if report.positions == 1 => format!("{bugs} in {scope}"),
        failing => format!("{bugs}, seen in {} of {scope}", thousands(failing)),
    };
    format!("{name}{against}: {verdict}\n")
}

/// A table column: a heading and its cells. An empty column is left out.
struct TableColumn {
    heading: &'static str,
    cells: Vec<Option<String>>,
}

impl TableColumn {
    fn width(&self) -> usize {
        let widths = self.cells.iter().flatten().map(|cell| cell.chars().count());
        widths.fold(self.heading.len(), usize::max)
    }

    /// The column's heading and then its cells, padded to equal width.
    fn lines(&self) -> impl Iterator<Item = String> {
        let width = self.width();
        let cells = self.cells.iter().map(|cell| cell.as_deref().unwrap_or("-"));
        [self.heading].into_iter().chain(cells).map(move |cell| format!("  {cell:>width$}"))
    }
}

fn depths(job: &Job<'_>, report: &Report) -> TableColumn {
    let depth = |row: &Row| (!job.has_fixed_depth()).then(|| row.depth.to_string());
    TableColumn { heading: "depth", cells: report.rows.iter().map(depth).collect() }
}

/// The columns of the job's engine number `index`.
fn columns(engine: &dyn Factory, index: usize, report: &Report) -> Vec<TableColumn> {
    let column = |heading, cell: &dyn Fn(&Work) -> Option<String>| TableColumn {
        heading,
        cells: report.rows.iter().map(|row| cell(&row.engines[index])).collect(),
    };
    let clock_hz = engine.emulated().map(Emulated::program).and_then(|program| program.clock_hz);
    let best = |work: &Work| {
        let only = work.only?;
        Some(match only.ending {
            Ending::Complete => only.best.map_or("none".to_owned(), |best| best.to_string()),
            Ending::NodeCap | Ending::Stopped => "cut short".to_owned(),
        })
    };
    let mut columns = vec![column("nodes", &|work| work.nodes.map(thousands))];
    if report.positions == 1 {
        columns.push(column("score", &|work| Some(work.only?.score?.to_string())));
        columns.push(column("best", &best));
    }
    columns.push(column("cycles", &|work| work.cycles.map(thousands)));
    columns.push(column("time", &|work| Some(text::time_at(work.cycles?, clock_hz?))));
    if report.positions == 1 {
        columns.push(column("stack", &|work| Some(work.stack?.to_string())));
    }
    columns.retain(|column| column.cells.iter().any(Option::is_some));
    columns
}

fn table(job: &Job<'_>, report: &Report) -> String {
    if report.rows.is_empty() {
        return String::new();
    }
    let depths = depths(job, report);
    let mut lines: Vec<String> =
        [" ".repeat(2 + depths.width())].into_iter().chain(depths.lines()).collect();
    for (index, engine) in job.engines().enumerate() {
        let mut block = vec![String::new(); lines.len()];
        block[0] = format!("  {}", text::printable(engine.name()));
        for column in columns(engine, index, report) {
            block[1..].iter_mut().zip(column.lines()).for_each(|(line, cell)| *line += &cell);
        }
        let width = block.iter().map(|line| line.chars().count()).max().unwrap_or(0);
        for (line, part) in lines.iter_mut().zip(block) {
            *line += &format!("  |{part:width$}");
        }
    }
    for (line, row) in lines[2..].iter_mut().zip(&report.rows) {
        match (row.differing, report.positions) {
            (0, _) => {}
            (_, 1) => *line += &format!("  {}", styled(BAD, "differs")),
            (count, _) => *line += &format!("  {}", styled(BAD, format!("differs in {count}"))),
        }
    }
    lines.iter().map(|line| line.trim_end().to_owned() + "\n").collect()
}

/// Labelled lines on the method, the limits of the result, and the stack's peak.
fn facts(job: &Job<'_>, report: &Report) -> Vec<(&'static str, String)> {
    let is_silent =
        |engine: &&dyn Factory| engine.search().is_none_or(|search| search.stream.is_none());
    let mut method = match job.method() {
        Method::Streams => job.engines().filter_map(left_out).collect(),
        Method::Totals => {
            let silent = job.engines().filter(is_silent);
            silent
                .map(|engine| format!("{} offers only totals, and no node stream", engine.name()))
                .collect()
        }
        Method::Follow => {
            vec!["followed: each move made in the search was played on the reference board".into()]
        }
        Method::BestMove => {
            vec!["the engine does not report the moves of its search, only its choice".into()]
        }
    };
    method.dedup();
    if job.theirs.is_none() {
        method.push("any principal variation, mate or depth that it claims is checked".into());
    }
    let room =
        job.ours.emulated().map(Emulated::program).and_then(|program| program.map.stack.as_ref());
    let stack = report.stack_peak().zip(room).map(|(peak, room)| {
        let used = counted(peak.into(), "byte");
        let size = room.end.0 - room.start.0;
        match peak.checked_sub(size) {
            None | Some(0) => format!("at most {used} of {size} in use"),
            Some(over) => format!("up to {used} in use, {over} more than it has"),
        }
    });
    let skipped = report.skip_reason.as_ref().map(|why| {
        format!(
            "{} that cannot be represented, such as: {why}",
            counted(report.skipped, "position")
        )
    });
    let capped = (report.capped > 0).then(|| {
        let cap = counted(job.max_nodes, "node");
        format!("{} stopped at {cap}; see --max-nodes", counted(report.capped, "position"))
    });
    let stopped = report.is_interrupted.then(|| "interrupted before the end".to_owned());
    let late_mate = report.late_mates.map(|(positions, LateMate { root, depth, best, mate })| {
        format!(
            "at depth {depth} it plays {best} in {root}, where {mate} mates; it is slow to see a \
             mate in one in {}, which `--mate-depth {depth}` makes a finding",
            counted(positions, "position")
        )
    });
    let others = [
        ("late mate", late_mate),
        ("counting", counting(job, report)),
        ("stack", stack),
        ("skipped", skipped),
        ("capped", capped),
        ("stopped", stopped),
    ];
    let others = others.into_iter().filter_map(|(label, line)| Some((label, line?)));
    method.into_iter().map(|line| ("method", line)).chain(others).collect()
}

/// What an engine's node stream lacks, and so cannot be compared.
fn left_out(engine: &dyn Factory) -> Option<String> {
    let Stream { root, moves, depth, window, scores, .. } = engine.search()?.stream?;
    let fields = [
        (root, "the root"),
        (moves, "moves"),
        (depth, "depths"),
        (window, "windows"),
        (scores, "scores"),
    ];
    let lacking: Vec<&str> = fields.iter().filter(|field| !field.0).map(|field| field.1).collect();
    let name = engine.name();
    let lacking = lacking.join(", ");
    (!lacking.is_empty()).then(|| format!("not compared, as {name} does not give them: {lacking}"))
}

/// A finding, with the board of its node as well as that of its root.
fn finding(finding: &Finding, report: &Report) -> String {
    let mut notes = wording::notes(finding);
    if let Some(scene) = finding.scene().filter(|_| !finding.path.is_empty()) {
        let mut lines = board::diagram(&scene, Color::White);
        lines[0] += &format!("    {scene}");
        notes.insert(0, ("node", lines));
    }
    let seen = finding.seen.filter(|_| report.findings.len() > 1);
    notes.extend(seen.map(|seen| ("seen in", vec![counted(seen, "position")])));
    text::with_notes(finding, &notes)
}
