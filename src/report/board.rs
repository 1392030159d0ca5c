//! A chess board in plain characters.

use crate::chess::{Color, Piece, Position, Square};

/// The nine lines of a diagram, as the player of `side` sees it. All are equally wide.
pub fn diagram(position: &Position, side: Color) -> Vec<String> {
    let files = (0..8).map(move |file| side.relative_rank(file));
    let letters: String = files.clone().flat_map(|file| [' ', (b'a' + file).into()]).collect();
    let rank = |rank: u8| {
        let rank = side.relative_rank(rank);
        let squares = files.clone().filter_map(|file| Square::new(file, rank));
        let pieces = squares.map(|square| position.piece_at(square).map_or('.', Piece::letter));
        pieces.fold(format!("{} ", rank + 1), |line, piece| format!("{line} {piece}"))
    };
    (0..8).rev().map(rank).chain([format!("  {letters}")]).collect()
}

/// A [`diagram`], indented, with `beside` written down its right side.
pub fn with_caption(position: &Position, side: Color, beside: &[String]) -> String {
    let mut beside = beside.iter().map(String::as_str);
    let line = |line| format!("  {line}    {}", beside.next().unwrap_or("")).trim_end().to_owned();
    diagram(position, side).into_iter().map(line).map(|line| line + "\n").collect()
}
