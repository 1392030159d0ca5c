//! The engines of a comparison, and one iteration on one of them.

use std::ops::{Index, IndexMut};

use crate::chess::{Move, Position, Role, Rules};
use crate::diff::Limit;
use crate::engine::search::{Iteration, Offer, Request};
use crate::engine::{Access, Blueprint, Driver, EngineError};
use crate::reference::{self, search::Observer};

/// One of the two engines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Side {
    /// The engine under test.
    Ours,
    /// The engine that it is compared with.
    Theirs,
}

impl Side {
    pub const BOTH: [Side; 2] = [Side::Ours, Side::Theirs];

    pub fn other(self) -> Side {
        match self {
            Side::Ours => Side::Theirs,
            Side::Theirs => Side::Ours,
        }
    }
}

impl<T> Index<Side> for [T; 2] {
    type Output = T;

    fn index(&self, side: Side) -> &T {
        &self[side as usize]
    }
}

impl<T> IndexMut<Side> for [T; 2] {
    fn index_mut(&mut self, side: Side) -> &mut T {
        &mut self[side as usize]
    }
}

/// One iteration to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Task {
    pub root: Position,
    pub depth: u32,
    pub max_nodes: u64,
}

/// An engine that gave no answer.
#[derive(Clone, Debug)]
pub struct Mishap {
    pub side: Side,
    pub error: EngineError,
}

/// How an engine's move list differs from the rules that it means to follow.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct WrongMoves {
    pub missing: Vec<Move>,
    pub extra: Vec<Move>,
}

/// A running engine that searches.
pub struct Seat<'a> {
    pub side: Side,
    pub offer: Offer,
    pub rules: Rules,
    pub driver: Box<dyn Driver + 'a>,
    /// Once this is reached, every iteration ends in an error.
    pub limit: Limit,
}

impl<'a> Seat<'a> {
    /// Starts an instance of `engine`.
    pub fn start(side: Side, engine: &'a dyn Blueprint, limit: Limit) -> Result<Self, EngineError> {
        let offer = engine.search().ok_or_else(|| no_search(engine.name()))?;
        Ok(Self { side, offer, rules: engine.rules(), driver: engine.start()?, limit })
    }

    /// Runs one iteration.
    pub fn run(&mut self, task: Task, observer: Option<Observer<'_>>) -> Result<Iteration, Mishap> {
        let (side, limit) = (self.side, self.limit);
        let should_stop = |_| limit.is_reached();
        let mut request = Request { max_nodes: task.max_nodes, ..Request::to_depth(task.depth) };
        request.should_stop = Some(&should_stop);
        if let Some(observer) = observer {
            request.observer = Some(observer);
        }
        let searcher = self.driver.searcher().ok_or_else(|| no_search("the engine"));
        let mut outcome = searcher.and_then(|searcher| searcher.iterate(&task.root, request));
        if limit.is_reached() {
            // Half a search would differ from a whole one.
            outcome = Err(EngineError::Failed("the search was interrupted".to_owned()));
        }
        outcome.map_err(|error| Mishap { side, error })
    }

    /// What the engine's move generator gets wrong after `path`, outside any search.
    pub fn wrong_moves(&mut self, root: &Position, path: &[Move]) -> Option<WrongMoves> {
        let position = root.after_line(path);
        if self.driver.access() >= Access::MakeUnmake {
            self.driver.set_position(root).ok()?;
            for &mv in path {
                self.driver.moves().ok()?.contains(&mv).then_some(())?;
                self.driver.make(mv).ok()?;
            }
        } else {
            self.driver.set_position(&position).ok()?;
        }
        let listed = self.driver.moves().ok()?;
        let right = reference::moves(&position, self.rules);
        let only_in = |these: &[Move], those: &[Move]| {
            let mut moves: Vec<_> =
                these.iter().copied().filter(|mv| !those.contains(mv)).collect();
            moves.sort();
            moves
        };
        let wrong =
            WrongMoves { missing: only_in(&right, &listed), extra: only_in(&listed, &right) };
        (wrong != WrongMoves::default()).then_some(wrong)
    }

    /// Whether the engine's moves go wrong once the side to move has a spare knight. Which of that
    /// knight's moves it lists shows whether it takes its king to be in check.
    pub fn misjudges_check(&mut self, position: &Position) -> bool {
        let with_knight = (!position.occupied()).filter_map(|square| {
            let mut setup = position.setup();
            setup.board[square.index()] = Some(Role::Knight.of(position.side()));
            Position::try_from(setup).ok().filter(|it| it.checkers() == position.checkers())
        });
        with_knight.take(4).any(|position| self.wrong_moves(&position, &[]).is_some())
    }
}

fn no_search(name: &str) -> EngineError {
    EngineError::Failed(format!("{name} has no search entry"))
}
