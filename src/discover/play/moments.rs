//! Finds two breakpoints in a turn: where the user's turn begins, and where a typed move has been
//! accepted.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::super::draft::Draft;
use super::super::generator::{Point, entries};
use super::super::samples;
use super::super::start::{quiet_moves, run_for};
use super::commit;
use super::trials::{
    CASTLINGS, EN_PASSANTS, ILLEGAL_BY_CHECK, ILLEGAL_CASTLINGS, MISSHAPEN, PROMOTIONS,
};
use crate::chess::{Move, Position};
use crate::compare::play::is_telling;
use crate::cpu::Register;
use crate::engine::{Emulated, EngineError, Pause, Prompt, Running, Typed};
use crate::image::Address;
use crate::machine::{Machine, Observer};
use crate::reference;

/// How many instructions before a prompt the user's turn may begin: enough to list legal moves and
/// print a board.
const BEFORE_PROMPT: u64 = 1_500_000;
/// The most places that are tried as the start of the user's turn.
const MOST_TURNS_TRIED: usize = 10;
/// The most instructions that are recorded while a move is refused.
const LONGEST_REFUSAL: u64 = 3_000_000;
/// The instruction limit for accepting a move: a factor on the longest refusal, and a constant to
/// add.
const UNTIL_ACCEPTED: (u64, u64) = (2, 60_000);
/// How many cycles run between checks of the instruction count.
const SLICE: u64 = 20_000;

/// Ordinary moves that any program accepts: a quiet move, a capture, a king move and a check
/// evasion.
const ORDINARY: [(&str, &str); 4] = [
    ("4k3/p7/8/8/8/8/P7/4K1N1 w - - 0 1", "g1f3"),
    ("4k3/p7/8/3n4/4P3/8/8/4K3 w - - 0 1", "e4d5"),
    ("4k3/p7/8/8/8/2K5/P7/8 w - - 0 1", "c3d4"),
    ("4k3/p3r3/8/8/8/8/P7/4KB2 w - - 0 1", "f1e2"),
];

/// The points at which a written position is taken up by the program, the likeliest first. `None`
/// is the prompt. The others come before it, as the program may list the user's moves or copy its
/// board before it waits. They are looked for only when they are asked for.
pub fn turns<'d>(
    draft: &'d Draft<'_>,
) -> impl Iterator<Item = Result<Option<Point>, EngineError>> + 'd {
    let earlier = std::iter::once_with(|| turn_candidates(draft)).flat_map(|found| match found {
        Ok(points) => Vec::from_iter(points.into_iter().map(|point| Ok(Some(point)))),
        Err(error) => vec![Err(error)],
    });
    let if_taken = |turn: Result<Option<Point>, EngineError>| {
        let (mut draft, turn) = (draft.clone(), turn?);
        draft.played().turn = turn;
        Ok(takes_positions(&draft)?.then_some(turn))
    };
    std::iter::once(Ok(None)).chain(earlier).map(if_taken).filter_map(Result::transpose)
}

fn takes_positions(draft: &Draft<'_>) -> Result<bool, EngineError> {
    // Test that writing a position works. The prompt is reached by a set-up turn whose move is
    // legal only in the written position.
    let position = Position::start().with_side(draft.layout.user());
    Ok(draft.compile()?.boot()?.prompt_in(&position).is_ok())
}

/// The routines that read the whole board between the program's move and the next prompt, the
/// outermost first, and then the return from that move's make.
fn turn_candidates(draft: &Draft<'_>) -> Result<Vec<Point>, EngineError> {
    let engine = draft.compile()?;
    let mut running = engine.boot()?;
    let prompt = running.first_prompt()?;
    let mut quiet = quiet_moves(prompt.position.side()).into_iter();
    let Some(mv) = quiet.find(|&mv| reference::is_legal(&prompt.position, mv)) else {
        return Ok(Vec::new());
    };
    let before = running.machine().cost().instructions;
    let next = match draft.answers() {
        true => running.answer(&prompt, mv)?.next,
        false => running.type_ply(&prompt, mv)?,
    };
    let Some(next) = next else { return Ok(Vec::new()) };
    let skipped = (running.machine().cost().instructions - before).saturating_sub(BEFORE_PROMPT);
    let run_to_the_last_part = |running: &mut Running<'_>| {
        running.resume(&prompt)?;
        running.press(&prompt.position, mv)?;
        if skipped > 0 { run_for(running.session(), skipped).map(drop) } else { Ok(()) }
    };
    run_to_the_last_part(&mut running)?;
    let beginnings =
        entries::watch(running.session(), &draft.space, &draft.layout, 2 * BEFORE_PROMPT);
    let points = FxHashSet::from_iter(beginnings.iter().map(|it| it.point));

    // Use the last time that each point is reached, and only if the program has moved by then.
    run_to_the_last_part(&mut running)?;
    let mut last_passes = FxHashMap::default();
    let wanted = next.position.setup().board;
    visit(&mut running, &points, 2 * BEFORE_PROMPT, |running, point, time| {
        let is_made = running.pieces(&next.position).is_ok_and(|pieces| pieces == wanted);
        last_passes.insert(point, is_made.then_some(time));
        true
    })?;
    let mut found =
        Vec::from_iter(last_passes.into_iter().filter_map(|(point, time)| Some((point, time?))));
    found.sort_by_key(|&(point, time)| (Reverse(point.sp), Reverse(time)));
    let mut points = Vec::from_iter(found.into_iter().take(MOST_TURNS_TRIED).map(|it| it.0));

    if let (Some(board), Some(reply)) = (draft.layout.boards.first(), next.line.last()) {
        let left = draft.space.origin + board.cell(draft.layout.numbering.number(reply.from));
        run_to_the_last_part(&mut running)?;
        points.extend(commit::return_from_write(&mut running, left, 2 * BEFORE_PROMPT)?);
    }
    Ok(points)
}

/// Runs for `instructions` or until the program waits, and calls `at_point` at each pass of one of
/// `points`, with the instruction count. A point is dropped once `at_point` returns false for it.
pub fn visit(
    running: &mut Running<'_>,
    points: &FxHashSet<Point>,
    instructions: u64,
    mut at_point: impl FnMut(&mut Running<'_>, Point, u64) -> bool,
) -> Result<(), EngineError> {
    let mut open: FxHashMap<Address, Vec<u32>> = FxHashMap::default();
    points.iter().for_each(|point| open.entry(point.at).or_default().push(point.sp));
    open.keys().for_each(|&at| running.session().hook(at));
    let (start, stack_pointer) =
        (running.machine().cost().instructions, running.machine().model().stack_pointer());
    let outcome = loop {
        let pause = running.session().run(SLICE);
        let time = running.machine().cost().instructions - start;
        match pause {
            Ok(Pause::Hook(at)) if time <= instructions => {
                let point = Point { at, sp: running.machine().register(stack_pointer) };
                let Some(depths) = open.get_mut(&at).filter(|it| it.contains(&point.sp)) else {
                    continue;
                };
                if !at_point(running, point, time) {
                    depths.retain(|&sp| sp != point.sp);
                }
                if depths.is_empty() {
                    running.session().unhook(at);
                }
            }
            Ok(Pause::OutOfCycles) if time <= instructions => {}
            other => break other.map(drop),
        }
    };
    open.keys().for_each(|&at| running.session().unhook(at));
    outcome
}

/// An observer that collects each instruction's address with its stack pointer.
struct Footprints {
    stack_pointer: Register,
    points: FxHashSet<Point>,
}

impl Observer for Footprints {
    fn executed(&mut self, _: Address, machine: &dyn Machine) {
        self.points.insert(Point { at: machine.pc(), sp: machine.register(self.stack_pointer) });
    }
}

/// The points that a typed move passes within `instructions`, and how many instructions ran.
fn footprints(
    running: &mut Running<'_>,
    prompt: &Prompt,
    mv: Move,
    instructions: u64,
) -> Result<(FxHashSet<Point>, u64), EngineError> {
    running.resume(prompt)?;
    running.press(&prompt.position, mv)?;
    let stack_pointer = running.machine().model().stack_pointer();
    let footprints =
        Rc::new(RefCell::new(Footprints { stack_pointer, points: FxHashSet::default() }));
    let start = running.machine().cost().instructions;
    running.observe(Some(footprints.clone()));
    // Ignore a crash: the points recorded before it are still valid.
    _ = run_for(running.session(), instructions);
    running.observe(None);
    Ok((
        std::mem::take(&mut footprints.borrow_mut().points),
        running.machine().cost().instructions - start,
    ))
}

/// Looks for an instruction that every accepted move reaches once it is made, and that no refused
/// move reaches. A typed move can be judged there, without waiting for the program's search.
pub fn find_accepted(draft: &mut Draft<'_>, known: &Emulated) -> Result<(), EngineError> {
    let engine = draft.compile()?.with_histories_of(known);
    let (mut running, habits) = (engine.boot()?, draft.played().habits.clone());
    let legal = ORDINARY.iter().chain(&CASTLINGS).chain(&EN_PASSANTS[..1]).chain(&PROMOTIONS[..2]);
    let illegal = MISSHAPEN.iter().chain(&ILLEGAL_BY_CHECK).chain(&ILLEGAL_CASTLINGS);
    let (mut accepted, mut refused, mut longest) = (Vec::new(), FxHashSet::default(), 0);
    for &(fen, mv) in legal.chain(illegal) {
        let (position, mv): (Position, Move) = samples::with_move(fen, mv, habits.user);
        let Some(prompt) =
            running.prompt_in(&position).ok().filter(|_| is_telling(&position, mv, &habits))
        else {
            continue;
        };
        match running.type_in_full(&prompt, mv) {
            Ok(Typed::Refused(_)) => {
                let (points, instructions) =
                    footprints(&mut running, &prompt, mv, LONGEST_REFUSAL)?;
                refused.extend(points);
                longest = longest.max(instructions);
            }
            Ok(Typed::Accepted(_)) if reference::is_legal(&position, mv) => {
                accepted.push((prompt, mv))
            }
            _ => {}
        }
    }
    let instructions = UNTIL_ACCEPTED.0 * longest + UNTIL_ACCEPTED.1;
    let mut common: Option<FxHashSet<Point>> = None;
    for (prompt, mv) in &accepted {
        let (points, _) = footprints(&mut running, prompt, *mv, instructions)?;
        common.get_or_insert_with(|| &points - &refused).retain(|point| points.contains(point));
    }
    let common = common.unwrap_or_default();
    // For each point: how many moves were correctly made at its first pass, and the total time to
    // reach it.
    let mut scores: FxHashMap<Point, (usize, u64)> = FxHashMap::default();
    for (prompt, mv) in &accepted {
        running.resume(prompt)?;
        running.press(&prompt.position, *mv)?;
        let after = prompt.position.after(*mv);
        // Ignore a crash in the program's search, which comes after the points that matter.
        _ = visit(&mut running, &common, instructions, |running, point, time| {
            let (made, total) = scores.entry(point).or_default();
            *made += usize::from(
                running.pieces(&after).is_ok_and(|pieces| pieces == after.setup().board),
            );
            *total += time;
            false
        });
    }
    // Prefer the outermost point, which is the likeliest to come after make has finished.
    let best = scores
        .into_iter()
        .max_by_key(|&(point, (made, time))| (made, point.sp, Reverse(time), point.at));
    draft.played().accepted =
        best.filter(|(_, (made, _))| 2 * made > accepted.len()).map(|(point, _)| point);
    Ok(())
}
