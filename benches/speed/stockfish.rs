//! The reference's perft against Stockfish's: one thread, and no hash table.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};

use crate::run::{Job, KIWIPETE, Run, binary, race};
use crate::table::{Row, Target, rounded};

const START: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";
const TARGET: Target = Target::AtLeast(3.0);

/// Both positions.
pub fn compare() -> Result<Vec<Row>> {
    let cases = [
        ("reference perft 6 of the start position, against Stockfish", START, 6),
        ("reference perft 5 of Kiwipete, against Stockfish", KIWIPETE, 5),
    ];
    // Debian keeps it off root's path.
    let program = ["stockfish", "/usr/games/stockfish"].into_iter().find(|p| Job::of(p).works());
    let row = |(work, fen, depth)| match program {
        Some(program) => measure(program, work, fen, depth),
        None => Ok(Row::missing(work, "Stockfish", "x", TARGET)),
    };
    cases.into_iter().map(row).collect()
}

fn measure(program: &str, work: &str, fen: &str, depth: u32) -> Result<Row> {
    let ours = |depth: u32| {
        let words = ["perft", "reference", "--divide", "--jobs", "1", "--fen", fen, "--depth"];
        words.into_iter().fold(Job::of(binary()), Job::with).with(depth.to_string())
    };
    let theirs = |depth: u32| Job {
        input: format!("position fen {fen}\ngo perft {depth}\nquit\n"),
        ..Job::of(program)
    };
    // Stockfish is slow to start, so each side is let off what it takes to count one ply.
    let [ours, theirs, our_start, their_start] =
        race(5, [ours(depth), theirs(depth), ours(1), theirs(1)])?;
    ensure!(counts(&ours).len() > 1 && counts(&ours) == counts(&theirs), "the counts differ");
    let (ours, theirs) = (ours.cpu - our_start.cpu, theirs.cpu - their_start.cpu);
    let detail = format!("{} s against {} s", rounded(ours), rounded(theirs));
    Ok(Row::new(work, theirs / ours, "x", TARGET).from(detail))
}

/// The count below each move, and the total.
fn counts(run: &Run) -> BTreeSet<(&str, u64)> {
    let lines = run.output.lines().filter_map(|line| line.split_once(": "));
    lines.filter_map(|(label, count)| Some((label, count.parse().ok()?))).collect()
}
