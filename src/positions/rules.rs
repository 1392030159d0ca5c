//! A few small positions that together exercise every rule, for programs too slow to check on more.

use crate::chess::Position;

/// The positions as FENs.
const FENS: [&str; 16] = [
    "r3k2r/p6p/8/8/8/8/P6P/R3K2R w KQkq - 0 1",
    "4k3/p7/8/8/8/8/P6P/R3K2R w - - 0 1",
    "4k3/p7/8/8/8/8/P6P/R3K2R w K - 0 1",
    "4k3/p7/8/8/8/8/P6P/R3K2R w Q - 0 1",
    "k3r3/p7/8/8/8/8/P6P/R3K2R w KQ - 0 1",
    "k2r1r2/p7/8/8/8/8/P6P/R3K2R w KQ - 0 1",
    "k1r3r1/p7/8/8/8/8/P6P/R3K2R w KQ - 0 1",
    "kr6/p7/8/8/8/8/P6P/R3K2R w KQ - 0 1",
    "4k3/p7/8/8/8/8/P6P/RN2K1NR w KQ - 0 1",
    "4k3/8/8/2PpP3/8/8/8/4K3 w - d6 0 1",
    "4k3/8/8/2PpP3/8/8/8/4K3 w - - 0 1",
    "4k3/8/8/K2pP2r/8/8/8/8 w - d6 0 1",
    "2n5/1P6/8/7p/7k/8/8/4K3 w - - 0 1",
    "4k3/7p/8/8/8/n7/P3P3/2B1KQ2 w - - 0 1",
    "4k3/7p/8/b7/8/8/3N4/4K1N1 w - - 0 1",
    "4k3/4r3/8/8/8/8/P7/R3KB2 w - - 0 1",
];

/// The positions, with White to move.
pub fn rule_positions() -> impl Iterator<Item = Position> + Send {
    FENS.iter().map(|fen| fen.parse().expect("these positions are valid"))
}
