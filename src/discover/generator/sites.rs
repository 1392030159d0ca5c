//! Finds where moves appear in one run: the registers and bytes whose values go through the probe
//! position's moves.
//!
//! A reading need only give most of the right moves and little else, so that a buggy generator is
//! found as readily as a correct one.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::super::encoding::Encoding;
use super::super::layout::Layout;
use super::super::memory::{Ram, Variable, View};
use super::super::samples;
use super::entries::Point;
use super::harness::{Harness, Next};
use super::reading::{Coding, Field, Length, Operand, Reading, Source};
use super::trace::Trace;
use crate::chess::{Bitboard, Color, Legality, Move, Square};
use crate::image::Address;

/// The most times that one instruction may see the same move.
const MOST_REPEATS: usize = 4;
/// How many stack depths are tried as the boundary between the root ply and deeper plies.
const FLOORS: usize = 3;
/// The most instructions that are examined in one run. Compiled code has thousands, and adjacent
/// ones see the same values, so an even sample is enough.
const MOST_SITES: usize = 500;
/// The most bytes of memory that are sampled at each candidate instruction.
const MOST_VARIABLES: usize = 400;
/// A byte that holds a move's square is written at least this often in the probe position's run.
const FEWEST_WRITES: u32 = 4;
/// Bytes written more often than this are sampled last, as they belong to inner loops.
const MOST_LIKELY_WRITES: u32 = 125;
/// How many bytes above the stack pointer are sampled as locals and arguments.
pub const FRAME_BYTES: i32 = 64;
/// How many bytes on each side of where a register points are sampled as a move's record or a
/// local.
const REGISTER_REACH: i32 = 16;
/// How many bytes around where a pointer in memory points are sampled.
const POINTER_REACH: i32 = 8;
/// The most pointers in memory that are followed.
const MOST_POINTERS: usize = 48;
/// The most candidates that are tried for a square's file, and for its rank.
const MOST_AXES: usize = 24;
/// The most addresses that are tried as the start of a list, for each entry size.
const MOST_LIST_STARTS: usize = 2_000;
/// The most variables that are tried as the length of one list.
const MOST_LENGTHS: usize = 12;
/// This many long king moves show that we have mistaken the queen for the king.
const FEWEST_SLIDES: usize = 3;
/// The most readings that are kept for one instruction or list.
const KEPT: usize = 4;
/// The entry sizes, in bytes, that are tried for a move list.
const ENTRY_SIZES: [u32; 10] = [1, 2, 3, 4, 5, 6, 8, 10, 12, 16];
/// The entry sizes that are also tried with both squares packed into a word, which a score may follow.
const PACKED_SIZES: [u32; 3] = [2, 4, 8];

/// The result of searching one run for the probe position's moves.
pub enum Sighting {
    Nothing,
    /// The moves were found, but the king moves like a queen.
    SlidingKing,
    Moves(Color, Vec<Reading>),
}

/// The origin squares, or the target squares, of the probe position's moves.
struct Ends {
    numbers: Vec<u8>,
    /// For each square number, whether it is one of `numbers`.
    is_wanted: [bool; 256],
    files: usize,
    ranks: usize,
}

/// The probe position's moves, which the search looks for.
struct Wanted<'w> {
    layout: &'w Layout,
    squares: [Option<Square>; 256],
    moves: Vec<Move>,
    /// The moves' target squares, indexed by origin square.
    targets: [Bitboard; 64],
    king: Square,
    ends: [Ends; 2],
    /// For each piece list, its coding and the square in each slot.
    slots: Vec<(Coding, Vec<Option<Square>>)>,
    /// A cache of each column's analysis. Most columns are the same from one instruction to the
    /// next.
    known: RefCell<FxHashMap<Vec<u8>, Rc<Known>>>,
}

/// The analysis of a column's values, independent of the operand that held them.
struct Known {
    /// The distinct values, sorted.
    seen: Vec<u8>,
    /// The codings that make the values origin squares, and those that make them target squares,
    /// each with the squares that result.
    codings: [Vec<(Coding, Squares)>; 2],
}

/// The square that a field decoded to at each sample.
type Squares = Rc<[Option<Square>]>;

/// An operand, with its value at each sample that may hold a move.
type Column = (Operand, Vec<u8>);
/// A field, with the square that it decoded to at each sample.
type Decoded = (Field, Squares);

/// Whether `part` is at least three quarters of `whole`. The margin allows for moves lost to a bug
/// or a search cut-off.
fn is_most(part: usize, whole: usize) -> bool {
    4 * part >= 3 * whole
}

impl<'w> Wanted<'w> {
    fn new(layout: &'w Layout, side: Color, view: &View<'_>) -> Self {
        let probe = samples::probe(side);
        let (moves, squares) =
            (samples::expected(&probe, Legality::Legal), layout.numbering.squares());
        let ends = [|mv: &Move| mv.from, |mv: &Move| mv.to].map(|end: fn(&Move) -> Square| {
            let set = |part: &dyn Fn(Square) -> u8| values(moves.iter().map(|mv| part(end(mv))));
            let numbers = set(&|square| layout.numbering.number(square) as u8);
            let is_wanted = std::array::from_fn(|number| numbers.contains(&(number as u8)));
            Ends {
                numbers,
                is_wanted,
                files: set(&Square::file).len(),
                ranks: set(&Square::rank).len(),
            }
        });
        let slots = layout.lists.iter().map(|list| {
            let holds = |slot| squares[usize::from(view.byte(list.cell(slot)))];
            (Coding::Slot { at: list.at, stride: list.stride }, (0..32).map(holds).collect())
        });
        let targets = targets_of(moves.iter().copied());
        let (king, slots, known) = (probe.king(side), slots.collect(), RefCell::default());
        Self { layout, squares, king, moves, targets, ends, slots, known }
    }

    fn study(&self, column: &[u8]) -> Rc<Known> {
        if let Some(known) = self.known.borrow().get(column) {
            return known.clone();
        }
        let seen = values(column.iter().copied());
        let codings = [0, 1].map(|end| self.codings(column, &seen, end));
        let known = Rc::new(Known { seen, codings });
        self.known.borrow_mut().insert(column.to_vec(), known.clone());
        known
    }

    /// The codings that decode `column` to the moves' origin squares (`end` 0) or targets (1).
    fn codings(&self, column: &[u8], seen: &[u8], end: usize) -> Vec<(Coding, Squares)> {
        let Ends { numbers, is_wanted, .. } = &self.ends[end];
        let mut found = Vec::new();
        if !is_most(seen.len(), numbers.len()) || seen.len() > 2 * numbers.len() {
            return found;
        }
        let anchors = [seen[seen.len() / 3], seen[seen.len() / 2]];
        let biases = anchors.iter().flat_map(|seen| numbers.iter().map(|n| seen.wrapping_sub(*n)));
        for bias in values(biases) {
            let number = |value: &u8| usize::from(value.wrapping_sub(bias));
            if is_most(seen.iter().filter(|value| is_wanted[number(value)]).count(), numbers.len())
            {
                let squares = column.iter().map(|value| self.squares[number(value)]);
                found.push((Coding::Number(bias), squares.collect()));
            }
        }
        for (coding, holds) in self.slots.iter().filter(|_| end == 0 && seen[seen.len() - 1] < 32) {
            let squares: Squares = column.iter().map(|&slot| holds[usize::from(slot)]).collect();
            let is_source = |at: &&Square| is_wanted[self.layout.numbering.number(**at) as usize];
            if is_most(squares.iter().flatten().filter(is_source).count(), column.len()) {
                found.push((*coding, squares));
            }
        }
        found
    }

    /// The pairs of columns that decode, as file and rank, to the moves' origin squares (`end` 0)
    /// or targets (1).
    fn coordinates(&self, small: &[(&Column, &[u8])], end: usize) -> Vec<Decoded> {
        let Ends { numbers, is_wanted, files, ranks } = &self.ends[end];
        // A program may count files and ranks from 0, 1 or 2 in either direction, or keep the typed
        // ASCII characters.
        let counts = [(0, 1), (1, 1), (2, 1), (7, -1), (8, -1), (9, -1)];
        let counts = [&counts[..], &[(b'a', 1), (b'A', 1), (b'1', 1)]].concat();
        let axis = |wanted: usize, part: fn(Square) -> u8| {
            let target =
                values(numbers.iter().filter_map(|&n| self.squares[usize::from(n)]).map(part));
            let mut fits = Vec::new();
            for ((operand, column), seen) in small.iter().filter(|(_, seen)| seen.len() == wanted) {
                for &(first, step) in &counts {
                    let count = |value: &u8| value.wrapping_sub(first).wrapping_mul(step as u8);
                    if seen.iter().all(|value| target.contains(&count(value))) {
                        fits.push((
                            *operand,
                            first,
                            step,
                            column.iter().map(count).collect::<Vec<_>>(),
                        ));
                    }
                }
            }
            fits.truncate(MOST_AXES);
            fits
        };
        let (files, ranks) = (axis(*files, Square::file), axis(*ranks, Square::rank));
        let mut found = Vec::new();
        for (file, rank) in files.iter().flat_map(|file| ranks.iter().map(move |rank| (file, rank)))
        {
            let squares: Squares =
                file.3.iter().zip(&rank.3).map(|(&f, &r)| Square::new(f, r)).collect();
            let number = |at: &Square| self.layout.numbering.number(*at) as u8;
            let hits = squares.iter().flatten().filter(|at| is_wanted[usize::from(number(at))]);
            let hits = hits.count();
            if is_most(hits, squares.len()) {
                let (first, step) = ([file.1, rank.1], [file.2, rank.2]);
                let coding = Coding::Coordinates { rank: rank.0, first, step };
                found.push((Field { operand: file.0, coding }, squares));
            }
        }
        found
    }

    /// The pairs of fields that give the wanted moves, the best first, each with whether the king
    /// moved like a queen.
    fn pairs(
        &self,
        columns: &[Column],
        may_pair: impl Fn(&Field, &Field) -> bool,
    ) -> Vec<(Field, Field, bool)> {
        let known = Vec::from_iter(columns.iter().map(|it| (it, self.study(&it.1))));
        let mut small = Vec::from_iter(known.iter().map(|(column, it)| (*column, &it.seen[..])));
        small.retain(|(_, seen)| seen.len() > 2 && seen[seen.len() - 1] - seen[0] < 8);
        let fields = |end: usize| {
            let whole = known.iter().flat_map(|((operand, _), it)| {
                it.codings[end].iter().map(|(coding, squares)| {
                    (Field { operand: *operand, coding: *coding }, squares.clone())
                })
            });
            let whole: Vec<_> = whole.collect();
            if whole.is_empty() || end == 0 {
                [whole, self.coordinates(&small, end)].concat()
            } else {
                whole
            }
        };
        let targets = fields(1);
        let sources = if targets.is_empty() { Vec::new() } else { fields(0) };
        let mut pairs = Vec::new();
        for ((from, froms), (to, tos)) in
            sources.iter().flat_map(|it| targets.iter().map(move |to| (it, to)))
        {
            let ends = || froms.iter().zip(tos.iter());
            let shown = || ends().filter_map(|(from, to)| Some(Move::new((*from)?, (*to)?)));
            let hits = || shown().filter(|mv| self.targets[mv.from.index()].contains(mv.to));
            if !may_pair(from, to) || 2 * hits().count() < tos.len() {
                continue;
            }
            let is_slide = |mv: &Move| {
                mv.from == self.king
                    && mv
                        .to
                        .rank()
                        .abs_diff(mv.from.rank())
                        .max(mv.to.file().abs_diff(mv.from.file()))
                        > 2
            };
            let slides = count_distinct(shown().filter(is_slide)) >= FEWEST_SLIDES;
            let distinct = count_distinct(hits());
            if is_most(distinct, self.moves.len()) && (slides || is_most(hits().count(), tos.len()))
            {
                pairs.push((distinct + hits().count(), *from, *to, slides));
            }
        }
        pairs.sort_by_key(|&(score, ..)| std::cmp::Reverse(score));
        pairs.into_iter().map(|(_, from, to, slides)| (from, to, slides)).collect()
    }
}

/// The target squares of some moves, indexed by origin square.
fn targets_of(moves: impl Iterator<Item = Move>) -> [Bitboard; 64] {
    let mut targets = [Bitboard::EMPTY; 64];
    moves.for_each(|mv| targets[mv.from.index()] |= Bitboard::of(mv.to));
    targets
}

fn count_distinct(moves: impl Iterator<Item = Move>) -> usize {
    targets_of(moves).iter().map(|it| it.len()).sum()
}

/// The distinct values, sorted.
fn values(all: impl Iterator<Item = u8>) -> Vec<u8> {
    let mut set = [0_u64; 4];
    all.for_each(|value| set[usize::from(value / 64)] |= 1 << (value % 64));
    let part = |(high, bits): (u8, u64)| {
        Bitboard(bits).into_iter().map(move |low| 64 * high + low.index() as u8)
    };
    (0..4).zip(set).flat_map(part).collect()
}

/// Looks for the probe's moves, for any of `sides`, in the run that `trace` records.
pub fn find(harness: &mut Harness<'_, '_>, trace: &Trace, sides: &[Color]) -> Sighting {
    let (encoding, probe) = (Encoding::default(), samples::probe(sides[0]));
    let operands = operands(harness, trace);
    harness.set_up(&encoding, &probe, &[]);
    let view = harness.space.view(harness.machine());
    let wanted = Vec::from_iter(sides.iter().map(|&side| Wanted::new(harness.layout, side, &view)));
    let count = wanted[0].moves.len();
    let at_entry = harness.is_in_search().then(|| harness.space.copy(harness.machine()));

    let sites = sites(trace, count);
    let last = trace.steps.last().filter(|&&(_, is_return)| is_return && !trace.is_over);
    let end = last.map(|&(point, _)| point);
    type Rows = Vec<(u32, Vec<u8>)>;
    let mut rows: FxHashMap<Address, (u32, Rows)> = FxHashMap::default();
    for &(at, floor, _) in &sites {
        let (lowest, _) = rows.entry(at).or_insert((floor, Vec::new()));
        *lowest = floor.min(*lowest);
    }
    let hooks: Vec<_> = rows.keys().copied().chain(end.map(|end| end.at)).collect();
    let mut found = vec![Vec::new(); sides.len()];
    harness.budget = trace.cost.cycles + 1;
    harness.run(&hooks, |point, view| {
        if point == end {
            for (found, wanted) in found.iter_mut().zip(&wanted) {
                found.extend(lists(wanted, trace, view, at_entry.as_ref(), end));
            }
        } else if let Some(Point { at, sp }) = point
            && let Some((_, rows)) = rows.get_mut(&at).filter(|(lowest, _)| sp >= *lowest)
        {
            rows.push((sp, operands.iter().map(|operand| operand.get(view, 0)).collect()));
        }
        if point == end { Next::Stop } else { Next::Continue }
    });
    for (at, floor, stop) in sites {
        let rows: Vec<_> =
            rows[&at].1.iter().filter(|(sp, _)| *sp >= floor).map(|it| &it.1).collect();
        let varies = |&(index, _): &(usize, _)| rows.iter().any(|row| row[index] != rows[0][index]);
        let column = |(index, &operand): (usize, &Operand)| {
            (operand, rows.iter().map(|row| row[index]).collect())
        };
        let columns: Vec<Column> = operands.iter().enumerate().filter(varies).map(column).collect();
        for (found, wanted) in found.iter_mut().zip(&wanted) {
            let source = Source::Hook { at, floor };
            let mut pairs = wanted.pairs(&columns, |_, _| true);
            // Also keep readings that take both squares from one move struct, as only that struct
            // is sure to hold the promotion piece.
            let mut records = pairs.split_off(KEPT.min(pairs.len()));
            records.retain(|(from, to, _)| from.operand.shares_pointer_with(to.operand));
            let pairs = pairs.into_iter().chain(records.into_iter().take(KEPT));
            found.extend(pairs.map(|(from, to, slides)| {
                (Reading { source, from, to, promotion: None, stop }, slides)
            }));
        }
    }
    // If a routine handles both sides' moves, choose the side for which more operands give its moves.
    let most = (0..sides.len()).rev().max_by_key(|&index| found[index].len()).unwrap_or(0);
    let side = sides[most];
    match &found[most] {
        found if found.is_empty() => Sighting::Nothing,
        found if 2 * found.iter().filter(|(_, slides)| *slides).count() > found.len() => {
            Sighting::SlidingKing
        }
        found => Sighting::Moves(side, found.iter().map(|&(reading, _)| reading).collect()),
    }
}

/// Finds the instructions that run about once for each of `count` moves. Returns each with the
/// lowest stack pointer at which it counts, and the point at which the run may stop.
fn sites(trace: &Trace, count: usize) -> Vec<(Address, u32, Option<Point>)> {
    let mut times: FxHashMap<Address, Vec<u32>> = FxHashMap::default();
    for (time, (point, _)) in (0..).zip(&trace.steps) {
        times.entry(point.at).or_default().push(time);
    }
    let sp = |time: usize| trace.steps[time].0.sp;
    // The times of all returns, which are the candidate stop points, by their stack pointers.
    let mut returns: BTreeMap<u32, Vec<usize>> = BTreeMap::new();
    for time in (0..trace.steps.len()).filter(|&time| trace.steps[time].1) {
        returns.entry(sp(time)).or_default().push(time);
    }
    // The first return to each stack pointer from a time on, in order of time.
    let returns_from = |start: usize| {
        let firsts =
            returns.values().filter_map(|all| all.get(all.partition_point(|&it| it < start)));
        BTreeSet::from_iter(firsts.copied())
    };
    let mut sites = Vec::new();
    for (&at, times) in times.iter().filter(|(_, times)| is_most(times.len(), count)) {
        let times = Vec::from_iter(times.iter().map(|&time| time as usize));
        let mut floors: Vec<_> = times.iter().map(|&time| sp(time)).collect();
        floors.sort_unstable_by(|a, b| b.cmp(a));
        floors.dedup();
        for (index, &floor) in floors.iter().enumerate().take(FLOORS) {
            let passes: Vec<_> = times.iter().copied().filter(|&time| sp(time) >= floor).collect();
            if !is_most(passes.len(), count) || passes.len() > MOST_REPEATS * count {
                continue;
            }
            let (first, last) = (passes[0], passes[passes.len() - 1]);
            let between = returns_from(first).into_iter().filter(|&time| time < last);
            let mut height = between.map(sp).chain([floors[0]]).max().unwrap_or(floor);
            // Prefer a later return if it comes soon, as castling may be generated separately.
            let mut stop = None;
            for time in returns_from(last + 1) {
                if sp(time) > height && (stop.is_none() || time <= last + last / 4) {
                    (height, stop) = (sp(time), Some(trace.steps[time].0));
                }
            }
            if stop.is_some() || trace.is_over {
                // Allow a slightly deeper stack, as other positions may reach the instruction from
                // there, for castling say.
                let floor = floors.get(index + 1).map_or(0, |next| next + 1);
                sites.push((at, floor, stop));
            }
        }
    }
    sites.sort_by_key(|&(at, floor, _)| (at, floor));
    let step = sites.len().div_ceil(MOST_SITES).max(1);
    sites.into_iter().step_by(step).collect()
}

/// The operands that may hold a square: registers, often-written bytes, and the bytes that either
/// points to.
pub fn operands(harness: &Harness<'_, '_>, trace: &Trace) -> Vec<Operand> {
    let (model, cells) = (harness.machine().model(), harness.layout.bytes());
    let mut often: Vec<_> =
        trace.writes.iter().filter(|&(at, &n)| n >= FEWEST_WRITES && !cells.contains(at)).collect();
    often.sort_by_key(|&(&at, &count)| (count > MOST_LIKELY_WRITES, at));
    often.truncate(MOST_VARIABLES);
    let bytes = often.iter().map(|&(&at, _)| Variable::byte(at));
    let mut operands: Vec<_> =
        Variable::registers(model).chain(bytes).map(Operand::Direct).collect();

    let sp = Variable::Register(harness.space.sp);
    let page = if sp.bits(model) == 8 { 0x100 } else { 0 };
    operands.extend((0..FRAME_BYTES).map(|offset| Operand::Indirect(sp, page + offset)));
    for register in Variable::registers(model).filter(|register| register.bits(model) >= 16) {
        operands.extend(
            (-REGISTER_REACH..REGISTER_REACH).map(|offset| Operand::Indirect(register, offset)),
        );
    }
    let (view, width) = (harness.space.view(harness.machine()), model.pointer_bytes);
    let pointers = often.iter().map(|&(&at, _)| Variable::Memory { at, width });
    let leads_to_data = |pointer: &Variable| {
        (-POINTER_REACH..POINTER_REACH).any(|offset| {
            trace.writes.contains_key(&view.get(*pointer).wrapping_add_signed(offset))
        })
    };
    for pointer in pointers.filter(leads_to_data).take(MOST_POINTERS) {
        operands.extend(
            (-POINTER_REACH / 2..POINTER_REACH).map(|offset| Operand::Indirect(pointer, offset)),
        );
    }
    operands
}

/// Readings of the move lists that a run has left in memory. `at_entry` is the memory before the
/// run, if the lists of earlier plies may lie below.
fn lists(
    wanted: &Wanted<'_>,
    trace: &Trace,
    view: &View<'_>,
    at_entry: Option<&Ram>,
    stop: Option<Point>,
) -> Vec<(Reading, bool)> {
    let mut written: Vec<_> = trace.writes.keys().copied().collect();
    written.sort_unstable();
    let mut found = Vec::new();
    for size in ENTRY_SIZES {
        let is_written = |at: u32| trace.writes.contains_key(&at);
        let run =
            |first: u32| (0..256).take_while(|index| is_written(first + index * size)).count();
        let count = wanted.moves.len();
        let is_first = |&&at: &&u32| {
            is_most(run(at), count) && (!is_written(at.wrapping_sub(size)) || run(at) < 256)
        };
        let firsts: Vec<_> =
            written.iter().filter(is_first).copied().take(MOST_LIST_STARTS).collect();
        let pairs_of = |operand: &dyn Fn(i32) -> Vec<Operand>| {
            let mut columns: Vec<Column> = Vec::new();
            for &at in &firsts {
                let entries = 0..run(at).min(count) as u32;
                let values =
                    |it: Operand| entries.clone().map(move |index| it.get(view, index * size));
                columns.extend(operand(at as i32).into_iter().map(|it| (it, values(it).collect())));
            }
            wanted.pairs(&columns, |from, to| from.operand != to.operand)
        };
        let mut pairs = pairs_of(&|offset| vec![Operand::Listed(offset)]);
        if pairs.is_empty() && PACKED_SIZES.contains(&size) {
            pairs = pairs_of(&|offset| packed_squares(offset, wanted.layout.numbering.bits()));
        }
        // Keep the best two, as a list also matches when read from one entry too early or too late.
        for (from, to, slides) in pairs.into_iter().take(2) {
            let Some(at) = from.operand.offset_in_entry() else { continue };
            let relative = |field: Field| {
                let coding = match field.coding {
                    Coding::Coordinates { rank, first, step } => {
                        Coding::Coordinates { rank: rank.beside(-at).unwrap_or(rank), first, step }
                    }
                    coding => coding,
                };
                Field { operand: field.operand.beside(-at).unwrap_or(field.operand), coding }
            };
            let (from, to, at) = (relative(from), relative(to), at as u32);
            let reading = |length| Reading {
                source: Source::List { at, size, length },
                from,
                to,
                promotion: None,
                stop,
            };
            // The list ends at the first entry that does not start from one of the mover's pieces.
            let whole = reading(Length::Until(0));
            let is_move = |index: &u32| {
                let entry = at + index * size;
                let (mv, _) = whole.get(view, entry, &wanted.squares);
                is_written(entry)
                    && wanted.moves.iter().any(|known| known.from == mv.from && mv.from != mv.to)
            };
            let length = (0..256).take_while(is_move).count() as u32;
            let tops = at_entry.map(|before| stack_tops(before, view, &written, size, length));
            let lengths =
                tops.into_iter().flatten().chain(lengths(view, &written, at, size, length));
            found.extend(lengths.map(|length| (reading(length), slides)));
        }
    }
    found
}

/// The two squares of a word at `offset` that has them side by side in its low bits. `bits` are those
/// that square numbers use.
fn packed_squares(offset: i32, bits: u8) -> Vec<Operand> {
    let width = (u8::BITS - bits.leading_zeros()) as u8;
    let mask = u8::MAX >> bits.leading_zeros();
    Vec::from([0, width].map(|shift| Operand::Packed { offset, shift, mask }))
}

/// The variables that could be the top of a move stack, as they grew by `length` entries of `size`
/// bytes. The widest come first, as a low byte alone may wrap.
fn stack_tops(
    before: &Ram,
    view: &View<'_>,
    written: &[u32],
    size: u32,
    length: u32,
) -> Vec<Length> {
    let widths = [4, 2, 1].into_iter().filter(|&it| it <= view.machine.model().pointer_bytes);
    let cells = widths.flat_map(|width| written.iter().map(move |&at| (at, width)));
    let top = |(at, width)| {
        let (variable, zero) = (Variable::Memory { at, width }, before.get(at, width));
        let growth = view.get(variable).wrapping_sub(zero);
        let unit = [size, 1].into_iter().find(|unit| growth == length * unit)?;
        (zero != 0).then_some(Length::Stacked { variable, zero, unit })
    };
    cells.filter_map(top).take(MOST_LENGTHS).collect()
}

/// The variables or terminator that could record that a list has `length` entries.
fn lengths(view: &View<'_>, written: &[u32], at: u32, size: u32, length: u32) -> Vec<Length> {
    let cells =
        written.iter().flat_map(|&at| [1, 2, 4].map(|width| Variable::Memory { at, width }));
    let mut lengths = Vec::new();
    for variable in Variable::registers(view.machine.model()).chain(cells) {
        let value = view.get(variable);
        let is_wide = matches!(variable, Variable::Memory { width: 2.., .. });
        for unit in if size == 1 { vec![1] } else { vec![1, size] } {
            let zero = value.wrapping_sub(length * unit);
            let is_count = zero.wrapping_add(1) <= 1 && (!is_wide || unit > 1);
            if is_count || unit == size && zero.abs_diff(at) <= size {
                lengths.push(Length::Counted { variable, zero, unit });
            }
        }
    }
    // Prefer a whole end pointer to its low byte, which looks like a count until a list gets long.
    let all = lengths.clone();
    let word_at = |length: &Length, size| match *length {
        Length::Counted { variable: Variable::Memory { at, width }, unit, .. } if width == size => {
            Some((at, unit))
        }
        _ => None,
    };
    lengths.retain(|it| {
        word_at(it, 1).is_none_or(|low| all.iter().all(|it| word_at(it, 2) != Some(low)))
    });
    lengths.truncate(MOST_LENGTHS);
    if written.contains(&(at + length * size)) {
        lengths.push(Length::Until(view.byte(at + length * size)));
    }
    lengths
}
