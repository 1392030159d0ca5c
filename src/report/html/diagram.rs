//! The geometry of a board drawn in SVG, one unit to a square.

use crate::chess::{Color, Move, Piece, Position, Square};
use crate::finding::{Finding, SquareMap};

/// A board with pieces, marked squares and arrows.
#[derive(Default)]
pub struct Diagram {
    pub caption: String,
    pub pieces: Vec<Figure>,
    pub marks: Vec<Mark>,
    pub arrows: Vec<Arrow>,
}

/// A piece, by the top left corner of its square.
pub struct Figure {
    pub x: u8,
    pub y: u8,
    pub glyph: char,
    pub color: Color,
}

/// A square that is marked as right or wrong in a bug's pattern.
pub struct Mark {
    pub x: u8,
    pub y: u8,
    pub square: Square,
    /// `wrong` or `right`.
    pub class: &'static str,
}

/// A move, as the outline of an arrow.
pub struct Arrow {
    pub mv: Move,
    /// `path`, `missing`, `extra` or `twice`.
    pub class: &'static str,
    /// The value of a polygon's `points`.
    pub points: String,
}

fn corner(square: Square) -> (u8, u8) {
    (square.file(), 7 - square.rank())
}

impl Diagram {
    /// A finding's diagrams: the starting position if there is a path, the position that shows the
    /// bug, and the map of failing squares.
    pub fn all_of(finding: &Finding) -> Vec<Self> {
        let mut diagrams = Vec::new();
        if let Some(root) = finding.position.filter(|_| !finding.path.is_empty()) {
            let mut diagram = Self::of(&root, "At first");
            diagram.draw("path", &finding.path);
            diagrams.push(diagram);
        }
        if let Some(scene) = finding.scene() {
            let mut diagram = Self::of(&scene, "Where it shows");
            diagram.draw("missing", &finding.missing);
            diagram.draw("extra", &finding.extra);
            diagram.draw("twice", &finding.duplicate);
            diagrams.push(diagram);
        }
        diagrams.extend(finding.study().map(|study| Self::map(study.squares())));
        diagrams
    }

    fn of(position: &Position, moment: &str) -> Self {
        let piece = |(square, piece): (Square, Piece)| {
            let (x, y) = corner(square);
            Figure {
                x,
                y,
                glyph: ['♟', '♞', '♝', '♜', '♛', '♚'][piece.role.index()],
                color: piece.color,
            }
        };
        let caption = format!("{moment}: {} to move", position.side());
        Self { caption, pieces: position.men().map(piece).collect(), ..Self::default() }
    }

    fn map(map: SquareMap) -> Self {
        let mark = |square| {
            let (x, y) = corner(square);
            Mark { x, y, square, class: if map.wrong.contains(square) { "wrong" } else { "right" } }
        };
        let caption = "Squares tried: ✕ fails, ● is right".to_owned();
        Self { caption, marks: map.tried.map(mark).collect(), ..Self::default() }
    }

    fn draw(&mut self, class: &'static str, moves: &[Move]) {
        let moves = moves.iter().filter(|mv| mv.from != mv.to);
        self.arrows.extend(moves.map(|&mv| Arrow { mv, class, points: outline(mv) }));
    }
}

/// An arrow from near the centre of a move's first square to the centre of its last.
fn outline(mv: Move) -> String {
    const GAP: f64 = 0.3;
    const SHAFT: f64 = 0.07;
    const HEAD: f64 = 0.36;
    const BARB: f64 = 0.22;
    let centre = |square| {
        let (x, y) = corner(square);
        (f64::from(x) + 0.5, f64::from(y) + 0.5)
    };
    let (x, y) = centre(mv.from);
    let (to_x, to_y) = centre(mv.to);
    let length = (to_x - x).hypot(to_y - y);
    let dx = (to_x - x) / length;
    let dy = (to_y - y) / length;
    let half = [(GAP, SHAFT), (length - HEAD, SHAFT), (length - HEAD, BARB)];
    let other_half = half.into_iter().rev().map(|(along, across)| (along, -across));
    let points =
        half.into_iter().chain([(length, 0.0)]).chain(other_half).map(|(along, across)| {
            format!("{:.2},{:.2}", x + along * dx - across * dy, y + along * dy + across * dx)
        });
    points.collect::<Vec<_>>().join(" ")
}
