//! Games, as text, JSON and a page.

use serde_json::{Value, json};

use super::page::{Page, Table, TableRow, plain};
use super::text::{BAD, GOOD, STRONG, counted, printable, styled};
use super::{board as diagram, json, text};
use crate::chess::Color;
use crate::finding::Finding;
use crate::job::play::Game;
use crate::job::play::series::Series;

/// One line for a game, out of `rounds`.
pub fn line(game: &Game, rounds: u64) -> String {
    let round = game.round;
    let width = rounds.to_string().len();
    let [white, black] = &game.names;
    let result = game.result();
    let moves = counted(game.length(), "move");
    let outcome = game.outcome();
    printable(&format!("{round:width$}  {white} - {black}  {result:7}  {moves:>9}  {outcome}"))
        + "\n"
}

/// What follows the lines of the games: the score, and the findings.
pub fn summary(series: &Series, all: &[Finding]) -> String {
    let facts: String =
        facts(series).iter().map(|(label, fact)| text::field(label, [fact])).collect();
    let gap = if all.is_empty() { "" } else { "\n" };
    format!("\n{}\n{facts}{gap}{}", headline(series, all), findings(all)).trim_end().to_owned()
        + "\n"
}

/// Each finding, with a blank line after it.
pub fn findings(findings: &[Finding]) -> String {
    findings.iter().map(|finding| text::finding(finding) + "\n").collect()
}

fn headline(series: &Series, findings: &[Finding]) -> String {
    let verdict = match findings.len() as u64 {
        0 => styled(GOOD, "no bug"),
        bugs => styled(BAD, counted(bugs, "bug")),
    };
    let games = counted(series.games.len() as u64, "game");
    let moves = counted(series.judged(), "engine move");
    format!("{}: {verdict} in {games}, {moves}", styled(STRONG, series.names.join(" against ")))
}

fn facts(series: &Series) -> Vec<(&'static str, String)> {
    let [first, second] = points(series);
    let mut facts = vec![("score", format!("{first} - {second}"))];
    if let skipped @ 1.. = series.skipped().count() as u64 {
        let games = counted(skipped, "game");
        facts.push(("left", format!("{games}, in a position that an engine cannot represent")));
    }
    facts
}

fn points(series: &Series) -> [f64; 2] {
    series.half_points.map(|halves| halves as f64 / 2.0)
}

/// The board as the player of `side` sees it.
pub fn board(game: &Game, side: Color) -> String {
    let position = game.position();
    let check = if position.in_check() { ", in check" } else { "" };
    let turn = game.ending.is_none().then(|| format!("{} to move{check}", position.side()));
    let last = game.last_move().map(|mv| format!("after {mv}"));
    let caption: Vec<_> = [position.to_string()].into_iter().chain(last).chain(turn).collect();
    format!("\n{}\n", diagram::with_caption(position, side, &caption))
}

/// The move just played, with its comment.
pub fn last_move(game: &Game) -> String {
    let comment = game.plies().last().and_then(|ply| ply.comment.as_ref());
    let comment = comment.map(|comment| format!("  ({comment})")).unwrap_or_default();
    format!("{}{comment}\n", styled(STRONG, game.last_move().unwrap_or_default()))
}

/// How a game ended.
pub fn result(game: &Game) -> String {
    styled(STRONG, format!("{}: {}", game.result(), game.outcome())) + "\n"
}

pub fn json(series: &Series, findings: &[Finding]) -> Value {
    let game = |game: &Game| {
        json!({
            "round": game.round,
            "white": game.names[0],
            "black": game.names[1],
            "result": game.result(),
            "ending": game.ending.as_ref().map_or("unfinished", |ending| ending.name()),
            "fen": game.start().to_string(),
            "moves": game.plies().iter().map(|ply| ply.mv.to_string()).collect::<Value>(),
        })
    };
    let facts = json!({
        "players": series.names,
        "score": points(series),
        "positions": series.judged(),
        "skipped": series.skipped().count(),
        "games": series.games.iter().map(game).collect::<Value>(),
    });
    json::verdict(facts, findings)
}

/// The games as a `Page` for the JUnit and HTML reports.
pub fn page<'a>(series: &Series, findings: &'a [Finding]) -> Page<'a> {
    let row = |game: &Game| {
        let [white, black] = game.names.clone();
        let round = game.round.to_string();
        let moves = game.length().to_string();
        let cells = vec![round, white, black, game.result().to_owned(), moves, game.outcome()];
        TableRow { cells, is_wrong: !game.findings.is_empty() }
    };
    let headings = ["game", "White", "Black", "result", "moves", "ending"].map(str::to_owned);
    let rows = series.games.iter().map(row).collect();
    Page {
        job: "play",
        subject: series.names.join(" against "),
        headline: plain(&headline(series, findings)),
        facts: facts(series),
        findings,
        tables: vec![Table { caption: "Games".to_owned(), headings: headings.into(), rows }],
        ..Page::default()
    }
}
