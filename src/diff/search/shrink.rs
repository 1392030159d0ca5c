//! Making a troubled iteration smaller: a root nearer the trouble, less depth and fewer men.

use super::bench::{Bench, Trouble};
use super::seat::Task;
use crate::chess::{Position, Role, Rules, Setup, Square};
use crate::engine::EngineError;
use crate::{positions, reference};

/// The nodes that shrinking one case may search.
const NODE_BUDGET: u64 = 60_000;
/// What a try is charged at least, and from an engine that counts no nodes.
const LEAST_CHARGE: u64 = 100;

/// An iteration that goes wrong.
#[derive(Clone, Debug)]
pub struct Case {
    pub task: Task,
    pub trouble: Trouble,
    /// The nodes that it takes to run, if they are known.
    pub nodes: Option<u64>,
}

impl Case {
    /// What shrinking lowers, most important first.
    fn size(&self) -> (usize, u32, usize, u16, u16) {
        let Task { root, depth, .. } = self.task;
        let path = self.trouble.path().len();
        (root.occupied().len(), depth, path, root.halfmove_clock(), root.fullmove())
    }
}

/// The smallest case found with the same symptom as `case`.
pub fn shrink(bench: &mut Bench<'_>, case: Case) -> Result<Case, EngineError> {
    let mut shrinker = Shrinker { bench, case, spent: 0 };
    loop {
        let before = shrinker.case.size();
        while shrinker.descend()? {}
        for square in shrinker.case.task.root.occupied() {
            shrinker.try_setup(|setup| remove(setup, square))?;
        }
        shrinker.try_setup(|setup| (setup.halfmove_clock, setup.fullmove) = (0, 1))?;
        if shrinker.case.size() == before {
            return Ok(shrinker.case);
        }
    }
}

struct Shrinker<'a, 'b> {
    bench: &'a mut Bench<'b>,
    case: Case,
    spent: u64,
}

impl Shrinker<'_, '_> {
    /// Moves the root toward the trouble, or lowers the depth. Returns whether it could.
    fn descend(&mut self) -> Result<bool, EngineError> {
        let Task { root, depth, .. } = self.case.task;
        let path = self.case.trouble.path();
        let mut tries = Vec::new();
        for plies in (1..=path.len()).rev() {
            let left = depth.saturating_sub(plies as u32).max(1);
            tries.extend([1, left].map(|depth| (root.after_line(&path[..plies]), depth)));
        }
        tries.extend((1..depth).map(|depth| (root, depth)));
        if matches!(self.case.trouble, Trouble::Totals(_) | Trouble::Fault(..)) {
            // Nothing says where it is, so it may lie below any move.
            let children = reference::moves(&root, Rules::STANDARD).into_iter();
            let children = children.filter(|&mv| depth > 1 || root.captured(mv).is_some());
            tries.extend(children.map(|mv| (root.after(mv), depth.saturating_sub(1).max(1))));
        }
        tries.dedup();
        for (root, depth) in tries {
            if self.attempt(root.setup(), depth)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn try_setup(&mut self, edit: impl FnOnce(&mut Setup)) -> Result<(), EngineError> {
        let before = self.case.task.root.setup();
        let mut setup = before;
        edit(&mut setup);
        if setup != before {
            self.attempt(setup, self.case.task.depth)?;
        }
        Ok(())
    }

    /// Takes up another root and depth, if they are smaller and show the same symptom.
    fn attempt(&mut self, setup: Setup, depth: u32) -> Result<bool, EngineError> {
        let root = Position::try_from(setup).ok().filter(positions::is_sound);
        let can_go_on = self.spent < NODE_BUDGET && !self.bench.is_stopped();
        let Some(root) = root.filter(|_| can_go_on) else { return Ok(false) };
        let task = Task { root, depth, ..self.case.task };
        let trial = match self.bench.examine(task) {
            Err(EngineError::Unrepresentable(_)) => return Ok(false),
            Err(_) if self.bench.is_stopped() => return Ok(false),
            trial => trial?,
        };
        let nodes = trial.nodes();
        self.spent += nodes.or(self.case.nodes).unwrap_or(0).max(LEAST_CHARGE);
        let is_alike = |trouble: &Trouble| trouble.symptom() == self.case.trouble.symptom();
        let found = trial.trouble.filter(is_alike).map(|trouble| Case { task, trouble, nodes });
        let Some(found) = found.filter(|found| found.size() < self.case.size()) else {
            return Ok(false);
        };
        self.case = found;
        Ok(true)
    }
}

/// Takes away the man on a square, unless it is a king, and the rights that depend on it.
fn remove(setup: &mut Setup, square: Square) {
    if setup.board[square.index()].take_if(|piece| piece.role != Role::King).is_some() {
        setup.castling = setup.castling.after_touching(square);
        if Position::try_from(*setup).is_err() {
            setup.en_passant = None;
        }
    }
}
