//! `perft`: an engine's own count of the leaves below a position, compared with nothing.

use std::num::NonZeroUsize;
use std::ops::ControlFlow;

use super::explain::add_crash;
use super::{Finding, FindingKind, Invocation, parallel};
use crate::chess::{Move, Position, Role};
use crate::cpu::Cost;
use crate::engine::{Access, Blueprint, Divide, Driver, EngineError, EngineFault};

/// The deepest perft that can be asked for. No deeper one would end.
pub const DEEPEST: u32 = 32;

/// What came of counting.
#[derive(Debug, Default)]
pub struct Count {
    /// The leaves, as far as they were counted before any fault.
    pub divide: Divide,
    /// Whether all were counted.
    pub is_complete: bool,
    /// The guest's work.
    pub cost: Cost,
    /// The first fault, if there was one.
    pub findings: Vec<Finding>,
}

/// Counts the leaves `depth` plies below `root`. The host walks the tree, with one task for each
/// move of the root, unless the engine walks its own.
pub fn perft(
    engine: &dyn Blueprint,
    root: &Position,
    depth: u32,
    jobs: NonZeroUsize,
    invocation: &Invocation,
) -> Result<Count, EngineError> {
    perft_until(engine, root, depth, jobs, invocation, &|| false)
}

/// The same, but the host's walk fails as soon as `should_stop` holds.
pub fn perft_until(
    engine: &dyn Blueprint,
    root: &Position,
    depth: u32,
    jobs: NonZeroUsize,
    invocation: &Invocation,
    should_stop: &(dyn Fn() -> bool + Sync),
) -> Result<Count, EngineError> {
    let mut count = Count { is_complete: true, ..Count::default() };
    if depth == 0 {
        count.divide = Divide { moves: Some(Vec::new()), total: 1 };
        return Ok(count);
    }
    let mut driver = engine.start()?;
    let is_native = driver.counts_for_itself() && driver.access() == Access::ReadBack;
    let mut fault = None;
    if driver.counts_for_itself() && !is_native {
        match driver.divide(root, &[], depth) {
            Ok(divide) => count.divide = divide,
            Err(EngineError::Fault(found)) => {
                (fault, count.is_complete) = (Some((*found, vec![])), false)
            }
            Err(error) => return Err(error),
        }
    } else {
        let mut moves = Vec::new();
        let listed = Walk::new(&mut *driver).attempt(|walk| {
            walk.driver.set_position(root)?;
            moves = walk.driver.moves()?;
            Ok(0)
        })?;
        (count.cost, count.is_complete, fault) =
            (listed.cost, listed.leaves.is_some(), listed.fault);
        let mut counts = Vec::new();
        let work = |driver: &mut Box<dyn Driver + '_>, mv| {
            let walk = Walk { should_stop, ..Walk::new(&mut **driver) };
            Ok((mv, walk.attempt(|walk| walk.below_root(root, mv, depth))?))
        };
        let take = |(mv, branch): (Move, Branch)| {
            count.cost += branch.cost;
            counts.extend(branch.leaves.map(|leaves| (mv, leaves)));
            fault = fault.take().or(branch.fault);
            count.is_complete &= branch.leaves.is_some();
            if count.is_complete { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        parallel::in_order::<_, _, _, EngineError>(
            jobs,
            moves.into_iter(),
            || engine.start(),
            work,
            take,
        )?;
        count.divide =
            Divide { total: counts.iter().map(|(_, leaves)| leaves).sum(), moves: Some(counts) };
    }

    if let Some((fault, path)) = fault {
        let mut finding = Finding::new(FindingKind::Fault, &fault.what);
        let again = engine.program().and_then(|_| observed(&mut *driver, root, &path));
        add_crash(&mut finding, engine, &again.unwrap_or(fault));
        finding.repro = invocation
            .command("perft", ["--fen", &root.to_string(), "--depth", &depth.to_string()]);
        (finding.position, finding.path) = (Some(*root), path);
        count.findings.push(finding);
    }
    Ok(count)
}

/// A fault once more, on an observed machine, which remembers how it got there.
fn observed(driver: &mut dyn Driver, root: &Position, path: &[Move]) -> Option<EngineFault> {
    driver.keep_history();
    let replayed = Walk::new(driver).attempt(|walk| {
        let position = root.after_line(path);
        let makes_moves = walk.driver.access() > Access::Lists;
        walk.driver.set_position(if makes_moves { root } else { &position })?;
        for &mv in path.iter().filter(|_| makes_moves) {
            walk.driver.moves()?;
            walk.driver.make(mv)?;
        }
        walk.leaves(&position, if makes_moves { 2 } else { 1 })
    });
    replayed.ok()?.fault.map(|(fault, _)| fault)
}

/// What came of one task.
struct Branch {
    /// `None` if a fault cut the count short.
    leaves: Option<u64>,
    cost: Cost,
    /// The first fault, and the moves that lead to it.
    fault: Option<(EngineFault, Vec<Move>)>,
}

struct Walk<'d> {
    driver: &'d mut dyn Driver,
    should_stop: &'d dyn Fn() -> bool,
    line: Vec<Move>,
    lapse: Option<(EngineFault, Vec<Move>)>,
}

impl<'d> Walk<'d> {
    fn new(driver: &'d mut dyn Driver) -> Self {
        Self { driver, should_stop: &|| false, line: Vec::new(), lapse: None }
    }

    fn attempt(
        mut self,
        count: impl FnOnce(&mut Self) -> Result<u64, EngineError>,
    ) -> Result<Branch, EngineError> {
        let before = self.driver.cost();
        let counted = count(&mut self);
        self.note_lapse();
        let (leaves, fault) = match counted {
            Ok(leaves) => (Some(leaves), self.lapse),
            Err(EngineError::Fault(fault)) => (None, Some((*fault, self.line))),
            Err(error) => return Err(error),
        };
        Ok(Branch { leaves, cost: self.driver.cost() - before, fault })
    }

    fn note_lapse(&mut self) {
        if let Some(fault) = self.driver.take_lapse() {
            self.lapse.get_or_insert_with(|| (fault, self.line.clone()));
        }
    }

    fn below_root(&mut self, root: &Position, mv: Move, depth: u32) -> Result<u64, EngineError> {
        if depth == 1 {
            return Ok(1);
        }
        if self.driver.counts_for_itself() {
            return Ok(self.driver.divide(root, &[mv], depth - 1)?.total);
        }
        self.driver.set_position(root)?;
        self.driver.moves()?;
        self.below(root, mv, depth - 1)
    }

    fn leaves(&mut self, position: &Position, depth: u32) -> Result<u64, EngineError> {
        if (self.should_stop)() {
            return Err(EngineError::Failed("the count was stopped".to_owned()));
        }
        let moves = self.driver.moves()?;
        self.note_lapse();
        if depth == 1 {
            return Ok(moves.len() as u64);
        }
        moves.into_iter().map(|mv| self.below(position, mv, depth - 1)).sum()
    }

    fn below(&mut self, position: &Position, mv: Move, depth: u32) -> Result<u64, EngineError> {
        if position.piece_at(mv.to).is_some_and(|victim| victim.role == Role::King) {
            return Ok(0);
        }
        let child = position.after(mv);
        let makes_moves = self.driver.access() > Access::Lists;
        self.line.push(mv);
        if makes_moves {
            self.driver.make(mv)?
        } else {
            self.driver.set_position(&child)?
        }
        let leaves = self.leaves(&child, depth)?;
        if makes_moves {
            self.driver.unmake(mv)?;
        }
        self.line.pop();
        Ok(leaves)
    }
}
