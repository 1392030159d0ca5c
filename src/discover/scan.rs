//! Searching memory for the start position.
//!
//! Apart from its king and queen, the start position is symmetrical, so each match gives four
//! candidate layouts. A typed move, or the way that the pieces move, selects one.

use super::layout::{Board, Layout, Numbering, PieceList, SlotBoard};
use super::memory::Ram;
use crate::chess::{Color, Move, Position, Role, Square};
use crate::reference;

/// The row lengths, in cells, that are tried for a board.
pub const ROWS: std::ops::RangeInclusive<i32> = 8..=32;
/// The distances in bytes between cells that are tried.
pub const STRIDES: [u32; 5] = [1, 2, 3, 4, 8];

/// How far from Black's piece list, in bytes, White's is looked for once a move has been made.
const FURTHEST_LIST: u32 = 512;

/// Every way in which `ram` can be read as the start position, with boards first, and then the
/// boards on which White has made one move.
pub fn layouts(ram: &Ram) -> Vec<Layout> {
    let mut arrays = arrays(ram);
    arrays.retain(|array| has_black_men(ram, array));
    let after = |first_move: Option<Move>| {
        let read = |array: &Array| Some((array.numbering, read_board(ram, array, first_move)?));
        let boards = Vec::from_iter(arrays.iter().filter_map(read));
        let lists = match first_move {
            None => list_pairs(ram),
            Some(mv) => boards.iter().flat_map(|(it, _)| lists_after(ram, *it, mv)).collect(),
        };
        combine(ram, &boards, lists, first_move)
    };
    let moves = reference::legal_moves(&Position::start());
    [None].into_iter().chain(moves.into_iter().map(Some)).flat_map(after).collect()
}

/// The pairs of piece lists that hold the position after White's first move, for a board with this
/// numbering. They are found by undoing the move and searching for the start position.
fn lists_after(ram: &Ram, board: Numbering, mv: Move) -> Vec<Layout> {
    let mut found = Vec::new();
    let is_alike = |it: &Numbering| (it.file, it.rank) == (board.file, board.rank);
    // Black's list is still that of the start position, and shows how the lists number the squares.
    for black in ranks(ram) {
        let upper =
            Numbering { a1: black.numbering.a1 - 6 * black.numbering.rank, ..black.numbering };
        let images = [black.numbering, upper].into_iter().flat_map(Numbering::mirror_images);
        for numbering in
            images.filter(|it| is_alike(it) && Square::all().all(|at| it.number(at) < 256))
        {
            let [from, to] = [mv.from, mv.to].map(|square| numbering.number(square) as u8);
            let mut before = ram.around(black.at, FURTHEST_LIST);
            before.bytes.iter_mut().filter(|byte| **byte == to).for_each(|byte| *byte = from);
            let is_new = |it: &Layout| it.numbering == numbering && !found.contains(it);
            found.extend(Vec::from_iter(list_pairs(&before).into_iter().filter(is_new)));
        }
    }
    found
}

/// Combines the boards and the pairs of piece lists that were found into candidate layouts.
fn combine(
    ram: &Ram,
    boards: &[(Numbering, Board)],
    lists: Vec<Layout>,
    first_move: Option<Move>,
) -> Vec<Layout> {
    let mut layouts = Vec::new();
    for (numbering, board) in boards.iter().filter(|(_, board)| tells_roles(board)) {
        let alike =
            |other: &Numbering| (other.file, other.rank) == (numbering.file, numbering.rank);
        let mut planes = vec![board.clone()];
        if board.codes[0] == board.codes[1] {
            // This board has no colours, so look for them in a second board, such as one for
            // display.
            let cells =
                |it: &Board| Vec::from_iter(Square::all().map(|at| it.cell(numbering.number(at))));
            let taken = cells(board);
            let is_apart = |it: &Board| {
                cells(it)
                    .iter()
                    .all(|at| taken.iter().all(|cell| at.wrapping_sub(*cell) >= board.width))
            };
            let colors = boards
                .iter()
                .filter(|(other, it)| other == numbering && has_colors(it) && is_apart(it));
            // Any zeros beside another array pass for a board on which a colour looks like an empty
            // square, so such a board comes last.
            let is_vague = |it: &Board| it.codes.iter().any(|codes| it.empty.contains(&codes[0]));
            let nearest = colors
                .min_by_key(|(_, it)| (!is_colors(it), is_vague(it), it.at.abs_diff(board.at)));
            let Some((_, colors)) = nearest else { continue };
            planes.push(colors.clone());
        }
        // Renumber the board to match the piece lists, which hold the program's own square numbers.
        for with_lists in lists.iter().filter(|layout| alike(&layout.numbering)) {
            let shift = numbering.a1 - with_lists.numbering.a1;
            let renumbered = planes.iter().map(|board| {
                let at = board.at.checked_add_signed(shift * board.stride as i32)?;
                Some(Board { at, ..board.clone() })
            });
            let boards = renumbered.collect::<Option<_>>();
            let layout = boards.map(|boards| Layout { boards, first_move, ..with_lists.clone() });
            layouts.extend(layout.map(|it| with_slot_board(ram, &it).unwrap_or(it)));
        }
        layouts.push(Layout {
            numbering: *numbering,
            boards: planes,
            lists: Vec::new(),
            first_move,
        });
    }
    if first_move.is_none() {
        layouts.extend(lists.iter().filter_map(|layout| with_slot_board(ram, layout)));
        layouts.extend(lists);
    }
    layouts
}

/// Adds to a pair of piece lists the board that maps each square to its slot, if there is one.
fn with_slot_board(ram: &Ram, layout: &Layout) -> Option<Layout> {
    let (numbering, start) = (layout.numbering, layout.start());
    let has_board = !layout.boards.is_empty();
    let now = |home| layout.first_move.filter(|mv| mv.from == home).map_or(home, |mv| mv.to);
    let read = |at: u32, stride: u32, list: &PieceList| {
        let whole = |square| ram.get(at.wrapping_add(numbering.number(square) * stride), 1) as u8;
        // The cells of the centre squares may carry an extra flag bit.
        let kept = Some(whole(Square::A5) ^ whole(Square::E5)).filter(|it| it.count_ones() <= 1)?;
        let cell = |square| whole(square) & !kept;
        let (first, empty) = (cell(now(list.homes[0]?)), cell(Square::A5));
        let step = cell(now(list.homes[1]?)).wrapping_sub(first) as i8;
        let board = SlotBoard { at, stride, first, step, empty, kept };
        let is_board = step != 0
            && list.starters().all(|(slot, home)| {
                cell(now(home)) == board.value(slot) && (has_board || cell(now(home)) != empty)
            })
            && Square::all()
                .all(|at| has_board || start.occupied().contains(at) || cell(at) == empty);
        is_board.then_some(board)
    };
    let starts = ram.start.saturating_sub(256)..ram.start + ram.bytes.len() as u32;
    let mut places = [1, 2, 4].into_iter().flat_map(|it| starts.clone().map(move |at| (at, it)));
    let lists = places.find_map(|(at, stride)| {
        let with_board =
            |list| Some(PieceList { board: Some(read(at, stride, list)?), ..list.clone() });
        layout.lists.iter().map(with_board).collect()
    })?;
    Some(Layout { lists, ..layout.clone() })
}

fn tells_roles(board: &Board) -> bool {
    let are_distinct = |codes: &[u32; 6]| {
        (0..6).all(|index| !codes[..index].contains(&codes[index]))
            && codes.iter().all(|code| !board.empty.contains(code))
    };
    board.codes.iter().all(are_distinct) && (board.codes[0] == board.codes[1] || has_colors(board))
}

fn has_colors(board: &Board) -> bool {
    board.codes[0].iter().all(|code| !board.codes[1].contains(code))
}

/// Whether a board holds only the pieces' colours.
fn is_colors(board: &Board) -> bool {
    has_colors(board) && board.codes.iter().all(|codes| codes.iter().all(|&code| code == codes[0]))
}

/// An array in memory that may be a board.
struct Array {
    numbering: Numbering,
    /// The address of square number 0.
    at: u32,
    stride: u32,
}

/// The arrays whose edges look like those of the start position.
fn arrays(ram: &Ram) -> Vec<Array> {
    let mut found = Vec::new();
    for (stride, row) in STRIDES.into_iter().flat_map(|stride| ROWS.map(move |row| (stride, row))) {
        for (file, rank) in [(1, row), (row, 1)] {
            let [across, up] = [file, rank].map(|step| step as usize * stride as usize);
            let last = 7 * (across + up);
            for (corner, cells) in (ram.start..).zip(ram.bytes.windows(last + 1)) {
                let cell = |file: usize, rank: usize| cells[file * across + rank * up];
                // At least one side's pawns must differ from the squares in front of them. Each
                // test has two pairs, as White's first move may have changed one.
                let may_fit = (cell(0, 1) != cell(0, 2) || cell(7, 6) != cell(7, 5))
                    && cell(0, 0) == cell(7, 0)
                    && (cell(0, 1) == cell(7, 1) || cell(1, 1) == cell(6, 1))
                    && (cell(0, 2) == cell(7, 5) || cell(1, 2) == cell(6, 5))
                    && (cell(0, 6) == cell(7, 6) || cell(1, 6) == cell(6, 6))
                    && cell(2, 7) == cell(5, 7)
                    && cell(0, 7) == cell(7, 7)
                    && cell(2, 0) == cell(5, 0);
                if may_fit {
                    // A 10x12 board's squares are numbered from its border.
                    let a1 = if row == 10 && corner >= 21 * stride { 21 } else { 0 };
                    let images = Numbering { a1, file, rank }.mirror_images();
                    let at = corner - a1 as u32 * stride;
                    found.extend(images.map(|numbering| Array { numbering, at, stride }));
                }
            }
        }
    }
    found
}

/// Whether the last two ranks may hold Black's men or their colour, as they do before and after
/// White's first move. This spares reading each of a program's symmetrical tables 21 times.
fn has_black_men(ram: &Ram, array: &Array) -> bool {
    let cell = |square| ram.get(array.at + array.numbering.number(square) * array.stride, 1);
    let pawn = cell(Square::A7);
    let mut pawns = Position::start().pieces(Color::Black, Role::Pawn);
    if pawn == cell(Square::A6) || pawns.any(|square| cell(square) != pawn) {
        return false;
    }
    let pieces = [Square::A8, Square::B8, Square::C8, Square::D8, Square::E8].map(cell);
    let is_new = |index: usize| pieces[index] != pawn && !pieces[..index].contains(&pieces[index]);
    pieces == [pawn; 5] || (0..pieces.len()).all(is_new)
}

/// Reads an array as a board. Each cell is read at full width if that fits, and otherwise as its
/// first byte.
fn read_board(ram: &Ram, array: &Array, first_move: Option<Move>) -> Option<Board> {
    let narrow = read_cells(ram, array, 1, first_move)?;
    // For 8-byte cells, read only the first four bytes, which hold the piece code.
    let (is_word, width) = ([2, 4, 8].contains(&array.stride), array.stride.min(4));
    is_word.then(|| read_cells(ram, array, width, first_move)).flatten().or(Some(narrow))
}

/// An array as a board with cells of one width, if equal pieces of the start position have equal
/// codes in it.
fn read_cells(ram: &Ram, array: &Array, width: u32, first_move: Option<Move>) -> Option<Board> {
    let Array { numbering, at, stride } = *array;
    let cell = |square| at + numbering.number(square) * stride;
    let (start, mut codes, mut empty) = (Position::start(), [[None; 6]; 2], Vec::new());
    let moved = Vec::from_iter(first_move.iter().flat_map(|mv| [mv.from, mv.to]));
    for square in Square::all().filter(|square| !moved.contains(square)) {
        let value = ram.get(cell(square), width);
        match start.piece_at(square) {
            Some(piece) => {
                let code = codes[piece.color.index()][piece.role.index()].get_or_insert(value);
                (*code == value).then_some(())?;
            }
            None if empty.contains(&value) => {}
            // Allow two codes for an empty square, as light and dark squares may differ.
            None if empty.len() < 2 => empty.push(value),
            None => return None,
        }
    }
    let codes = codes.map(|codes| codes.map(Option::unwrap_or_default));
    if let [from, to] = moved[..] {
        // The moved piece may have gained a flag bit, and so may the square that it left.
        let code = codes[Color::White.index()][start.piece_at(from)?.role.index()];
        let [left, arrived] = [from, to].map(|square| ram.get(cell(square), width));
        let has_moved = (arrived ^ code).count_ones() <= 1 && !empty.contains(&arrived);
        (has_moved && !codes.as_flattened().contains(&left)).then_some(())?;
    }
    let board = Board {
        at,
        width,
        stride,
        codes,
        empty,
        moved: 0,
        unmoved: 0,
        marked: Role::ALL.to_vec(),
        ignored: 0,
    };
    (tells_roles(&board) || is_colors(&board) && board.empty.len() == 1).then_some(board)
}

/// A candidate piece list: sixteen cells that hold the square numbers of two whole ranks.
#[derive(Clone, Copy)]
struct Ranks {
    at: u32,
    stride: u32,
    numbering: Numbering,
    /// The index of an unused slot inside the list, if it has one.
    spare: Option<u32>,
}

/// The pairs of lists, close together, that hold the first two and the last two ranks.
fn list_pairs(ram: &Ram) -> Vec<Layout> {
    let all = ranks(ram);
    let mut layouts = Vec::new();
    for low in &all {
        let Numbering { a1, rank, .. } = low.numbering;
        let is_opposite = |high: &&Ranks| {
            (high.stride, high.spare) == (low.stride, low.spare)
                && high.numbering == Numbering { a1: a1 + 6 * rank, ..low.numbering }
        };
        let mut highs: Vec<_> = all.iter().filter(is_opposite).collect();
        highs.sort_by_key(|high| high.at.abs_diff(low.at));
        // Keep every list at the least distance, as a table for setting up the game may be as near
        // as the other side's list.
        let distance = highs.first().map(|high| high.at.abs_diff(low.at));
        highs.retain(|high| Some(high.at.abs_diff(low.at)) == distance);
        for high in highs {
            for numbering in low.numbering.mirror_images() {
                let mut lists = [low, high].map(|ranks| read_list(ram, ranks, numbering)).to_vec();
                lists.sort_by_key(|list| list.color.index());
                layouts.push(Layout { numbering, boards: Vec::new(), lists, first_move: None });
            }
        }
    }
    layouts
}

fn ranks(ram: &Ram) -> Vec<Ranks> {
    let mut found = Vec::new();
    for stride in STRIDES {
        for (at, cells) in (ram.start..).zip(ram.bytes.windows(15 * stride as usize + 1)) {
            if cells[0] != cells[stride as usize] {
                let values = std::array::from_fn(|slot| cells[slot * stride as usize]);
                let ranks = |numbering| Ranks { at, stride, numbering, spare: None };
                found.extend(numberings(values).map(ranks));
            }
        }
    }
    for (at, cells) in (ram.start..).zip(ram.bytes.windows(17)).filter(|(_, it)| it[0] != it[1]) {
        // An unused slot's code is outside the range of square numbers, so try the extreme values.
        let inner = || 1..16;
        let extremes = [inner().min_by_key(|&it| cells[it]), inner().max_by_key(|&it| cells[it])];
        for spare in extremes.into_iter().flatten() {
            let values = std::array::from_fn(|slot| cells[slot + usize::from(slot >= spare)]);
            let is_unused = |it: &Numbering| it.squares()[usize::from(cells[spare])].is_none();
            let ranks = |numbering| Ranks { at, stride: 1, numbering, spare: Some(spare as u32) };
            found.extend(numberings(values).filter(is_unused).map(ranks));
        }
    }
    // Discard runs within a table of ascending numbers, which match two ranks only by chance.
    let counts = |ranks: &Ranks| {
        let value = |slot: u32| ram.get(ranks.at + slot * ranks.stride, 1);
        ranks.numbering.rank * ranks.numbering.file == 8 && (0..15).all(|n| value(n) < value(n + 1))
    };
    let tables: Vec<_> = found.iter().filter(|ranks| counts(ranks)).map(|ranks| ranks.at).collect();
    found.retain(|it| !tables.iter().any(|&at| at.abs_diff(it.at) == it.stride) || !counts(it));
    found
}

/// The square numberings under which `values` are the squares of the first two ranks.
fn numberings(mut values: [u8; 16]) -> impl Iterator<Item = Numbering> {
    values.sort_unstable();
    let values = values.map(i32::from);
    let a1 = values[0];
    let fits = move |&Numbering { file, rank, .. }: &Numbering| {
        let number = |slot: i32| match file {
            1 => a1 + slot % 8 + slot / 8 * rank,
            _ => a1 + slot / 2 * file + slot % 2,
        };
        ROWS.contains(&file.max(rank)) && (0..16).map(number).eq(values)
    };
    let steps = [(1, values[8] - a1), (values[2] - a1, 1)];
    steps.into_iter().map(move |(file, rank)| Numbering { a1, file, rank }).filter(fits)
}

fn read_list(ram: &Ram, ranks: &Ranks, numbering: Numbering) -> PieceList {
    let squares = numbering.squares();
    let home = |slot: u32| squares[ram.get(ranks.at + slot * ranks.stride, 1) as usize];
    let homes: Vec<_> = (0..16 + u32::from(ranks.spare.is_some())).map(home).collect();
    let white_king = Position::start().pieces(Color::White, Role::King);
    let is_white = homes.iter().flatten().any(|&home| white_king.contains(home));
    let color = if is_white { Color::White } else { Color::Black };
    let role = |home: &Option<Square>| match *home {
        Some(home) => Position::start().piece_at(home).map(|it| it.role),
        None => Some(Role::Queen),
    };
    let takes = homes.iter().map(role).collect();
    let (at, stride) = (ranks.at, ranks.stride);
    let absent = vec![ranks.spare.map_or(0xFF, |slot| ram.get(at + slot * stride, 1))];
    PieceList {
        at,
        width: 1,
        stride,
        color,
        homes,
        absent,
        takes,
        board: None,
        kinds: None,
        count: None,
    }
}
