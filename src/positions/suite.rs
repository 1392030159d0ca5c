//! The built-in suite.

use std::sync::LazyLock;

use crate::chess::{Move, Position};

static SEARCH_SUITE: LazyLock<Vec<Position>> =
    LazyLock::new(|| read(include_str!("search.fen")).collect());

static DEEP: LazyLock<Vec<Position>> =
    LazyLock::new(|| with_twins(include_str!("deep.fen")).collect());

static SUITE: LazyLock<Vec<Position>> =
    LazyLock::new(|| with_twins(include_str!("suite.fen")).chain(DEEP.iter().copied()).collect());

/// Small and classic positions, each followed by its twin with the colours exchanged. Those that
/// find the most bugs come first.
pub fn suite() -> &'static [Position] {
    &SUITE
}

/// The few positions that a search is tried on first.
pub fn search_suite() -> &'static [Position] {
    &SEARCH_SUITE
}

/// The fixed positions on which a baseline records what an engine gets right. They must never
/// change.
pub fn probes() -> &'static [Position] {
    static PROBES: LazyLock<Vec<Position>> =
        LazyLock::new(|| read(include_str!("probes.fen")).collect());
    &PROBES
}

/// A position, the moves to play from it, and the depth to count to from there.
pub type LineProbe = (Position, Vec<Move>, u32);

/// The fixed probes for bugs that need a line of moves or a deep count. Like [`probes`], they must
/// never change.
pub fn line_probes() -> &'static [LineProbe] {
    static PROBES: LazyLock<Vec<LineProbe>> = LazyLock::new(|| {
        let probe = |record: &str| {
            let [root, path, depth] = record.split(';').collect::<Vec<_>>().try_into().ok()?;
            let path = path.split_whitespace().map(|mv| mv.parse().ok()).collect::<Option<_>>()?;
            Some((root.parse().ok()?, path, depth.parse().ok()?))
        };
        let records = records(include_str!("line_probes.txt"));
        records.map(|record| probe(record).expect("the probes are valid")).collect()
    });
    &PROBES
}

/// Whether this is one of the suite's positions that are counted to a greater depth.
pub fn is_counted_deep(position: &Position) -> bool {
    DEEP.contains(position)
}

fn with_twins(text: &str) -> impl Iterator<Item = Position> {
    read(text).flat_map(|position| [position, position.with_colors_swapped()])
}

fn read(text: &str) -> impl Iterator<Item = Position> {
    records(text).map(|fen| fen.parse().expect("the suites hold valid positions"))
}

fn records(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
}
