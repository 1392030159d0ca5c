//! The variables in which a program remembers where the kings are.

use std::collections::BTreeSet;

use super::super::draft::{Draft, KingCache};
use super::super::layout::Layout;
use super::super::memory::Variable;
use super::super::samples;
use super::games::Sample;
use crate::chess::{Color, Position};
use crate::engine::{EngineError, Prompt};

/// A variable must track the king on this fraction of the squares that it moves to. A bug may leave
/// it stale after a whole kind of move, such as every capture.
const LEAST_FOLLOWED: f64 = 0.3;
/// The fewest distinct values that a variable must take while the king is away from home, unless it
/// holds the square's own number. This excludes a "king has moved" flag.
const FEWEST_VALUES: usize = 2;
/// The most variables that are kept for one king. Any more are copies on a stack.
const MOST_PER_KING: usize = 6;

/// Positions and White moves after which one king has moved, and the other is at home. Black's king
/// is made to take a queen, to step out of check, or to move as the only piece that can.
const KINGS_MOVES: [(&str, &str); 13] = [
    ("r3k2r/p6p/8/8/8/Q7/PP5P/R3K2R w KQkq - 0 1", "a3e7"),
    ("r3k2r/p3p2p/8/8/8/3Q4/PP5P/R3K2R w KQkq - 0 1", "d3d7"),
    ("4k3/p2pp3/8/8/8/8/P7/4K2R w - - 0 1", "h1h8"),
    ("4k3/p3pp2/8/8/8/8/P7/4K2R w - - 0 1", "h1h8"),
    ("8/p7/P7/8/3k4/8/7P/4K3 w - - 0 1", "h2h3"),
    ("8/p5k1/P7/8/8/8/7P/4K3 w - - 0 1", "h2h3"),
    ("r3k2r/p6p/8/8/8/8/PP5P/R3K2R w KQkq - 0 1", "e1d2"),
    ("r3k2r/p6p/8/8/8/8/PP5P/R3K2R w KQkq - 0 1", "e1f1"),
    ("r3k2r/p6p/8/8/8/8/PP5P/R3K2R w KQkq - 0 1", "e1e2"),
    ("r3k2r/p6p/8/8/8/2K5/PP5P/R6R w kq - 0 1", "c3b4"),
    ("r3k2r/p6p/8/8/8/6K1/PP5P/R6R w kq - 0 1", "g3g4"),
    // A king that comes home tells its square from a flag or a count of its moves.
    ("4k3/p7/8/8/8/8/P3K3/8 w - - 0 1", "e2e1"),
    ("3k4/7R/8/8/8/8/P7/2R1K3 w - - 0 1", "a2a3"),
];

/// Finds the variables that track each king's square in `samples`, and stores them in the draft.
pub fn learn<'s>(draft: &mut Draft<'_>, samples: impl IntoIterator<Item = &'s Sample> + Clone) {
    let caches =
        Color::ALL.into_iter().flat_map(|color| find(&draft.layout, color, samples.clone()));
    draft.played().kings = Vec::from_iter(caches);
}

/// Finds the kings' variables again, with extra samples in which each king is forced to move. The
/// program's king may never move in ordinary games.
pub fn learn_from_captures(draft: &mut Draft<'_>, games: &[Sample]) -> Result<(), EngineError> {
    let (engine, user) = (draft.compile()?, draft.layout.user());
    let mut running = engine.boot()?;
    let mut samples = Vec::new();
    for (fen, mv) in KINGS_MOVES {
        let (position, mv) = samples::with_move(fen, mv, user);
        let answer = running.prompt_in(&position).and_then(|prompt| running.answer(&prompt, mv));
        let ram = draft.space.copy(running.machine());
        // Skip a sample whose king was set up off its home square and has not moved since, as the
        // program has not updated its king variable yet.
        let is_followed = |next: &Prompt| {
            Color::ALL.into_iter().all(|color| {
                let king = next.position.king(color);
                king != position.king(color) || king == Position::start().king(color)
            })
        };
        let next = answer.ok().and_then(|answer| answer.next).filter(is_followed);
        samples.extend(next.map(|next| Sample { position: next.position, line: Vec::new(), ram }));
    }
    learn(draft, games.iter().chain(&samples));
    let variables = Vec::from_iter(draft.played().kings.iter().map(|it| it.variable));
    if !variables.is_empty() {
        let names = Vec::from_iter(variables.into_iter().map(|it| draft.variable(it))).join(", ");
        draft.note(
            "kings' squares",
            format!("{names}; they followed the kings at {} prompts", games.len() + samples.len()),
        );
    }
    Ok(())
}

/// The file and rank strides that a king's variable may use.
fn steps(layout: &Layout) -> Vec<(i32, i32)> {
    let (file, rank) = (layout.numbering.file, layout.numbering.rank);
    let pointers =
        layout.boards.iter().map(|board| (file * board.stride as i32, rank * board.stride as i32));
    let others = [8, 10, 12, 16].into_iter().flat_map(|row| [(1, row), (1, -row), (row, 1)]);
    let coordinates = [(1, 0), (-1, 0), (0, 1), (0, -1)];
    [(file, rank)].into_iter().chain(pointers).chain(coordinates).chain(others).collect()
}

fn find<'s>(
    layout: &Layout,
    color: Color,
    samples: impl IntoIterator<Item = &'s Sample>,
) -> Vec<KingCache> {
    let home = Position::start().king(color);
    let (at_home, away): (Vec<_>, Vec<_>) =
        samples.into_iter().partition(|it| it.position.king(color) == home);
    let Some(first) = at_home.first() else { return Vec::new() };
    let (cells, steps, mut found) = (layout.bytes(), steps(layout), Vec::new());
    for at in first.ram.pointers() {
        let value = first.ram.get(at, 1);
        if cells.contains(&at)
            || away.iter().all(|it| it.ram.get(at, 1) == value)
            || at_home.iter().any(|it| it.ram.get(at, 1) != value)
        {
            continue;
        }
        let fitted = steps.iter().filter_map(|&(file, rank)| {
            let base = value as i32 - file * i32::from(home.file()) - rank * i32::from(home.rank());
            let cache = KingCache { variable: Variable::byte(at), color, base, file, rank };
            let moved = Vec::from_iter(
                away.iter().filter(|it| cache.value(it.position.king(color)) != value),
            );
            let follows =
                |it: &&&&Sample| cache.value(it.position.king(color)) % 256 == it.ram.get(at, 1);
            let followed =
                Vec::from_iter(moved.iter().filter(follows).map(|it| it.position.king(color)));
            let is_plain = value == layout.numbering.number(home) && file * rank != 0;
            let values = BTreeSet::from_iter(followed.iter().map(|&square| cache.value(square)));
            let is_shown = values.len() >= if is_plain { 1 } else { FEWEST_VALUES };
            let right = followed.len()
                + away
                    .iter()
                    .filter(|it| {
                        it.ram.get(at, 1) == value && cache.value(it.position.king(color)) == value
                    })
                    .count();
            // Count each square once, so that a king that stays long on a square where a bug left
            // the variable stale cannot outvote the rest.
            let squares = BTreeSet::from_iter(moved.iter().map(|it| it.position.king(color))).len();
            let share = BTreeSet::from_iter(&followed).len() as f64 / squares as f64;
            (is_shown && share >= LEAST_FOLLOWED).then_some((right, cache))
        });
        found.extend(fitted.rev().max_by_key(|(right, _)| *right));
    }
    let likely = without_chance_coordinates(&found).take(MOST_PER_KING);
    likely.map(|cache| widened(cache, layout, first)).collect()
}

/// Drops the files and ranks that may follow the king by chance, as a count of the moves from a square
/// does. A true one comes with its other coordinate, and is right as often as any. Each variable is
/// given with the number of samples in which it was right.
fn without_chance_coordinates(found: &[(usize, KingCache)]) -> impl Iterator<Item = KingCache> {
    let best = |is_of_axis: fn(&KingCache) -> bool| {
        found.iter().filter(|(_, cache)| is_of_axis(cache)).map(|&(right, _)| right).max()
    };
    let pair = best(|cache| cache.rank == 0).zip(best(|cache| cache.file == 0));
    let is_likely = move |(right, cache): &&(usize, KingCache)| match (cache.file, cache.rank) {
        (_, 0) => pair.is_some_and(|(best_file, _)| *right == best_file),
        (0, _) => pair.is_some_and(|(_, best_rank)| *right == best_rank),
        _ => true,
    };
    found.iter().filter(is_likely).map(|&(_, cache)| cache)
}

/// Widens a variable to a whole pointer, if it is the low byte of a pointer to the king's cell.
fn widened(cache: KingCache, layout: &Layout, at_home: &Sample) -> KingCache {
    let home = at_home.position.king(cache.color);
    let (Some(at), Some(board)) = (cache.variable.address(), layout.boards.first()) else {
        return cache;
    };
    let cell = board.cell(layout.numbering.number(home));
    match [4, 2].into_iter().find(|&width| cell > 255 && at_home.ram.get(at, width) == cell) {
        Some(width) => {
            let base = cache.base + (cell - cache.value(home)) as i32;
            KingCache { variable: Variable::Memory { at, width }, base, ..cache }
        }
        None => cache,
    }
}

#[cfg(test)]
mod tests {
    use super::super::super::layout::tests::{plain_layout, ram_with};
    use super::{Color, Position, Sample, Variable, find};

    #[test]
    fn a_square_a_file_and_a_rank_follow_the_king_and_a_counter_does_not() {
        let sample = |(count, fen): (usize, &str)| {
            let position: Position = format!("4k3/8/8/8/8/{fen} w - -").parse().unwrap();
            let (king, mut ram) = (position.king(Color::White), ram_with(&position));
            let values =
                [21 + king.file() + 10 * king.rank(), king.file(), 7 - king.rank(), count as u8];
            ram.bytes[0x100..0x104].copy_from_slice(&values);
            Sample { position, line: Vec::new(), ram }
        };
        let samples = Vec::from_iter(
            ["8/8/4K3", "8/8/4K3", "8/3K4/8", "8/8/5K2", "6K1/8/8"]
                .into_iter()
                .enumerate()
                .map(sample),
        );
        let found = find(&plain_layout(), Color::White, &samples);
        let forms = Vec::from_iter(found.iter().map(|it| (it.variable, it.base, it.file, it.rank)));
        let byte = Variable::byte;
        assert_eq!(
            forms,
            [(byte(0x100), 21, 1, 10), (byte(0x101), 0, 1, 0), (byte(0x102), 7, 0, -1)]
        );

        // A rank with no file beside it has followed the king by chance.
        let mut samples = samples;
        samples.iter_mut().for_each(|sample| sample.ram.bytes[0x101] = 0);
        let found = find(&plain_layout(), Color::White, &samples);
        assert_eq!(Vec::from_iter(found.iter().map(|it| it.variable)), [byte(0x100)]);
    }
}
