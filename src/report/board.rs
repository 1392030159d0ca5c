//! A chess board in plain characters.

use crate::chess::{Piece, Position, Square};

/// The nine lines of a diagram, from White's side. All are equally wide.
pub fn diagram(position: &Position) -> Vec<String> {
    let rank = |rank: u8| {
        let squares = (0..8).filter_map(|file| Square::new(file, rank));
        let men = squares.map(|square| position.piece_at(square).map_or('.', Piece::letter));
        men.fold(format!("{} ", rank + 1), |line, man| format!("{line} {man}"))
    };
    (0..8).rev().map(rank).chain(["   a b c d e f g h".to_owned()]).collect()
}

/// A diagram, indented, with `beside` written down its right side.
pub fn with_caption(position: &Position, beside: &[String]) -> String {
    let mut beside = beside.iter().map(String::as_str);
    let line = |line| format!("  {line}    {}", beside.next().unwrap_or("")).trim_end().to_owned();
    diagram(position).into_iter().map(line).map(|line| line + "\n").collect()
}
