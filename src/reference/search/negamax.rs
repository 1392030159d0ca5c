//! One iteration of the contract's search. [`Negamax::score`] follows the pseudocode for `node` in
//! `docs/search.md` line by line.

use std::ops::ControlFlow::{self, Continue};

use super::{Contract, Event, Node, Observer, order};
use crate::chess::{Move, Position, Rules};
use crate::reference;

/// What an iteration found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Iteration {
    /// The nodes entered, the root included.
    pub nodes: u64,
    /// The root's score, or `None` if the observer broke the search off.
    pub score: Option<i32>,
    /// The best move so far.
    pub best: Option<Move>,
}

/// Searches a position to a fixed depth. It tries only legal moves, even if `rules` are
/// pseudo-legal.
pub fn iterate(
    contract: &Contract,
    rules: Rules,
    position: &Position,
    depth: u32,
    observer: Observer<'_>,
) -> Iteration {
    let root = NodeArguments {
        ply: 0,
        last: None,
        depth: depth.min(contract.ply_cap).cast_signed(),
        alpha: -contract.infinity,
        beta: contract.infinity,
    };
    let mut search = Negamax { contract, rules: rules.legal(), observer, nodes: 0, best: None };
    let score = search.node(position, root).continue_value();
    Iteration { nodes: search.nodes, score, best: search.best }
}

#[derive(Clone, Copy)]
struct NodeArguments {
    ply: u32,
    last: Option<Move>,
    depth: i32,
    alpha: i32,
    beta: i32,
}

struct Negamax<'a> {
    contract: &'a Contract,
    rules: Rules,
    observer: Observer<'a>,
    nodes: u64,
    best: Option<Move>,
}

impl Negamax<'_> {
    /// Counts and scores a node, and reports its entry and its return to the observer.
    fn node(&mut self, position: &Position, call: NodeArguments) -> ControlFlow<(), i32> {
        self.nodes += 1;
        (self.observer)(Event::Enter(Node {
            ply: call.ply,
            mv: call.last,
            depth: Some(call.depth),
            alpha: Some(call.alpha),
            beta: Some(call.beta),
        }))?;
        let score = self.score(position, call)?;
        (self.observer)(Event::Leave { score: Some(score) })?;
        Continue(score)
    }

    fn score(&mut self, position: &Position, call: NodeArguments) -> ControlFlow<(), i32> {
        let NodeArguments { ply, last, mut depth, mut alpha, beta } = call;
        let contract = self.contract;
        if ply == contract.ply_cap {
            return Continue(contract.evaluation.of(position));
        }

        let checked = depth >= 0 && position.in_check();
        if checked && contract.check_extension {
            depth += 1;
        }

        if depth <= 0 {
            let score = contract.evaluation.of(position);
            if !contract.quiescence {
                return Continue(score);
            }
            if score >= beta {
                return Continue(beta);
            }
            alpha = alpha.max(score);
        }

        let moves = self.moves(position, depth, last);
        if depth > 0 && moves.is_empty() {
            return Continue(if checked { ply.cast_signed() - contract.mate } else { 0 });
        }
        if depth > 0 && ply > 0 && self.is_drawn(position) {
            return Continue(0);
        }

        for mv in moves {
            let child = NodeArguments {
                ply: ply + 1,
                last: Some(mv),
                depth: depth - 1,
                alpha: -beta,
                beta: -alpha,
            };
            let score = -self.node(&position.after(mv), child)?;
            if score >= beta {
                return Continue(beta);
            }
            if score > alpha {
                alpha = score;
                if ply == 0 {
                    self.best = Some(mv);
                }
            }
        }
        Continue(alpha)
    }

    /// The legal moves that a node of this depth tries, in order.
    fn moves(&self, position: &Position, depth: i32, last: Option<Move>) -> Vec<Move> {
        let any_capture = depth > -i32::from(self.contract.capture_plies);
        let is_tried = |mv: &Move| {
            let recaptures = last.is_some_and(|last| last.to == mv.to);
            depth > 0 || recaptures || any_capture && position.captured(*mv).is_some()
        };
        let mut moves: Vec<Move> =
            reference::moves(position, self.rules).iter().copied().filter(is_tried).collect();
        moves.sort_by_cached_key(|&mv| order::key(self.contract, position, mv));
        moves
    }

    fn is_drawn(&self, position: &Position) -> bool {
        self.contract.fifty_move && self.rules.fifty_move && position.has_had_fifty_moves()
    }
}
