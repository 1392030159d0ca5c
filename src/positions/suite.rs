//! The built-in suite.

use std::sync::LazyLock;

use crate::chess::Position;

static SUITE: LazyLock<Vec<Position>> = LazyLock::new(|| {
    let lines = include_str!("suite.fen").lines();
    let fens = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
    let twins = fens.flat_map(|fen| {
        let position: Position = fen.parse().expect("the suite holds valid positions");
        let twin = position.setup().swap_colors().try_into();
        [position, twin.expect("the rules are the same for both colours")]
    });
    twins.collect()
});

/// Small and classic positions, each followed by its twin with the colours exchanged. Those that
/// find the most faults come first.
pub fn suite() -> &'static [Position] {
    &SUITE
}
