//! `[[board]]`: an array with a cell for each square.

use std::ops::Range;
use std::sync::LazyLock;

use super::{Array, Owner, Squares, read_codes};
use crate::chess::{Bitboard, Color, Piece, Position, Role, Square, Wing};
use crate::diagnostic::Flaw;
use crate::engine::EngineError;
use crate::engine::emulated::manifest::Node;
use crate::engine::emulated::script::{Guest, Scope, Width};

const KEYS: &[&str] = &[
    "at", "white", "black", "mover", "opponent", "empty", "width", "stride", "moved", "unmoved",
    "ignore",
];

/// The most bytes from a board's first cell to its last.
const LONGEST: i64 = 0x1_0000;

/// All that a square can hold: White's six men, Black's six, and nothing.
pub const CONTENTS: [Option<Piece>; 13] = {
    let mut contents = [None; 13];
    let mut index = 0;
    while index < EMPTY {
        contents[index] = Some(Role::ALL[index % 6].of(Color::ALL[index / 6]));
        index += 1;
    }
    contents
};
const EMPTY: usize = 12;

/// Some of the [`CONTENTS`], a bit for each.
pub type Candidates = u16;

/// What a board's cells say besides their men: whether each has moved.
#[derive(Clone, Copy, Debug, Default)]
struct Marks {
    moved: u32,
    unmoved: u32,
}

/// A board as it is when one side is to move.
#[derive(Debug, PartialEq)]
struct View {
    /// The code of each of the [`CONTENTS`].
    codes: [u32; 13],
    /// Where each square's cell lies in the board's extent.
    offsets: [usize; 64],
    /// What each cell below 256 may stand for.
    meanings: [Candidates; 256],
    /// The square, if any, that each byte of the extent belongs to.
    owners: Vec<Bitboard>,
    /// The unbroken runs of such bytes.
    runs: Vec<Range<usize>>,
}

/// One plane of the board.
#[derive(Debug)]
pub struct Board {
    extent: Range<u32>,
    width: Width,
    marks: Marks,
    /// The bits of a cell that say what it holds.
    significant: u32,
    views: [View; 2],
    /// Whether the two views differ.
    pub(super) turns_with_the_side: bool,
}

impl Board {
    pub(super) fn read(node: &Node, squares: &Squares, scope: &Scope<'_>) -> Result<Self, Flaw> {
        let table = node.table(KEYS)?;
        let array = Array::read(table, scope)?;
        let width = array.width;
        let bits =
            |key| Ok(table.optional(key, |node| scope.code(node, width.bits()))?.unwrap_or(0));
        table.any_of(&["moved", "unmoved"])?;
        let marks = Marks { moved: bits("moved")?, unmoved: bits("unmoved")? };
        let (empty, ignored): (u32, u32) = (bits("empty")?, bits("ignore")?);

        let [white, black, mover, opponent] = Owner::NAMED;
        let is_relative = table.one_of(&["white", "mover"])?.0 == "mover";
        let (owners, other) =
            if is_relative { ([mover, opponent], black) } else { ([white, black], opponent) };
        table.forbid(&[other.0], &format!("with `{}`", owners[0].0))?;
        let mut codes = [[empty; 13]; 2];
        for (key, owner) in owners {
            let own = read_codes(table.require(key)?, width, scope)?;
            for side in Color::ALL {
                codes[side.index()][6 * owner.color(side).index()..][..6].copy_from_slice(&own);
            }
        }

        let (numbers, stride) = (squares.numbers(), i64::from(array.stride));
        let start = i64::from(array.at) + numbers.start() * stride;
        let length = (numbers.end() - numbers.start()) * stride + width.bytes() as i64;
        if length > LONGEST || start + length > u32::MAX.into() {
            return Err(table.flaw("the cells of this board lie too far apart"));
        }
        let significant = !(marks.moved | marks.unmoved | ignored);
        let views = Color::ALL.map(|side| {
            let mut offsets = [0; 64];
            for (offset, square) in offsets.iter_mut().zip(Square::all()) {
                *offset = ((squares.of(side).number(square) - numbers.start()) * stride) as usize;
            }
            View::new(codes[side.index()], significant, offsets, width, length as usize)
        });
        Ok(Self {
            extent: start as u32..(start + length) as u32,
            width,
            marks,
            significant,
            turns_with_the_side: views[0] != views[1],
            views,
        })
    }

    /// The data pointers from its first cell to its last.
    pub fn extent(&self) -> Range<u32> {
        self.extent.clone()
    }

    /// The size of a cell.
    pub fn width(&self) -> Width {
        self.width
    }

    /// Each code with the kind of man that it stands for.
    pub(super) fn role_codes(&self) -> Vec<(i64, Role)> {
        let codes = self.views[0].codes.iter().zip(CONTENTS);
        codes.filter_map(|(&code, content)| Some((code.into(), content?.role))).collect()
    }

    /// Writes the 64 cells of the guest's position.
    pub(super) fn write(&self, guest: &mut Guest<'_>) -> Result<(), EngineError> {
        let position = guest.position;
        let view = &self.views[position.side().index()];
        let mut cells = [view.codes[EMPTY]; 64];
        let unmoved = if self.has_marks() { unmoved_men(&position) } else { Bitboard::EMPTY };
        for (&code, piece) in view.codes.iter().zip(CONTENTS.into_iter().flatten()) {
            for square in position.pieces(piece.color, piece.role) {
                let mark =
                    if unmoved.contains(square) { self.marks.unmoved } else { self.marks.moved };
                cells[square.index()] = code | mark;
            }
        }
        let mut buffer = [0; 64 * Width::Dword.bytes()];
        for run in &view.runs {
            let bytes = &mut buffer[..run.len()];
            for offset in (0..run.len()).step_by(self.width.bytes()) {
                let cell = view.owners[run.start + offset]
                    .first()
                    .map_or(0, |square| cells[square.index()]);
                self.width.store(cell, &mut bytes[offset..]);
            }
            guest.write(self.extent.start + run.start as u32, bytes)?;
        }
        Ok(())
    }

    /// The square, if any, whose cell includes each byte of the extent.
    #[inline]
    pub(super) fn owners(&self, side: Color) -> &[Bitboard] {
        &self.views[side.index()].owners
    }

    /// The data pointer of a square's cell.
    pub fn pointer(&self, side: Color, square: Square) -> u32 {
        self.extent.start + self.views[side.index()].offsets[square.index()] as u32
    }

    /// A square's cell, out of the `bytes` of the extent.
    #[inline]
    pub fn cell(&self, side: Color, square: Square, bytes: &[u8]) -> u32 {
        self.width.load(&bytes[self.views[side.index()].offsets[square.index()]..])
    }

    /// What a cell may stand for.
    #[inline]
    pub(super) fn candidates(&self, side: Color, cell: u32) -> Candidates {
        let view = &self.views[side.index()];
        let known = view.meanings.get(cell as usize).copied();
        known.unwrap_or_else(|| matching(&view.codes, self.significant, cell))
    }

    /// Whether cells say which men have moved.
    #[inline]
    pub(super) fn has_marks(&self) -> bool {
        self.marks.moved | self.marks.unmoved != 0
    }

    /// Whether a cell says that its man has not moved.
    pub(super) fn is_unmoved(&self, cell: u32) -> bool {
        cell & (self.marks.moved | self.marks.unmoved) == self.marks.unmoved
    }
}

impl View {
    fn new(
        codes: [u32; 13],
        significant: u32,
        offsets: [usize; 64],
        width: Width,
        length: usize,
    ) -> Self {
        let mut owners = vec![Bitboard::EMPTY; length];
        for square in Square::all() {
            owners[offsets[square.index()]..][..width.bytes()].fill(Bitboard::of(square));
        }
        let (mut runs, mut start) = (Vec::new(), 0);
        for alike in owners.chunk_by(|a, b| a.is_empty() == b.is_empty()) {
            runs.extend((!alike[0].is_empty()).then_some(start..start + alike.len()));
            start += alike.len();
        }
        let meanings = std::array::from_fn(|cell| matching(&codes, significant, cell as u32));
        Self { codes, offsets, meanings, owners, runs }
    }
}

/// The contents whose codes equal a cell in its `significant` bits.
fn matching(codes: &[u32; 13], significant: u32, cell: u32) -> Candidates {
    let is_match = |code: &u32| Candidates::from((code ^ cell) & significant == 0);
    codes.iter().rev().fold(0, |set, code| set << 1 | is_match(code))
}

/// The men that stand where they start the game, less the kings and rooks that cannot castle.
fn unmoved_men(position: &Position) -> Bitboard {
    static START: LazyLock<Position> = LazyLock::new(Position::start);
    let mut unmoved = Bitboard::EMPTY;
    for color in Color::ALL {
        for role in [Role::Pawn, Role::Knight, Role::Bishop, Role::Queen] {
            unmoved |= position.pieces(color, role) & START.pieces(color, role);
        }
        for wing in Wing::ALL.into_iter().filter(|&wing| position.castling().has(color, wing)) {
            let squares = wing.squares(color);
            unmoved = unmoved.with(squares.king_from).with(squares.rook_from);
        }
    }
    unmoved
}

/// Two things that no board tells apart, in words.
pub fn confusion(boards: &[Board]) -> Option<String> {
    let name = |index: usize| match CONTENTS[index] {
        Some(piece) => format!("a {piece}"),
        None => "an empty square".to_owned(),
    };
    (0..CONTENTS.len()).find_map(|index| {
        let alike = |board: &Board| board.candidates(Color::White, board.views[0].codes[index]);
        let others = boards.iter().map(alike).fold(!(1 << index), |all: Candidates, set| all & set);
        let other = others.trailing_zeros() as usize;
        (others != 0).then(|| format!("{} and {} have the same code", name(index), name(other)))
    })
}
