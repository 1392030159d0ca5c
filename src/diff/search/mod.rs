//! Comparing two searches node for node, and following one move for move.
//!
//! [`run`] deepens each position on a [`Bench`](bench::Bench). Where an iteration goes wrong it
//! has a [`Trouble`](bench::Trouble): `locate` finds the first event at which two node streams
//! part and `divergence` names the difference, or `follow` finds the first move that breaks the
//! rules. Troubles are grouped by symptom, and the cheapest of each group is shrunk and explained.

mod bench;
mod divergence;
mod explain;
mod follow;
mod job;
mod lens;
mod locate;
mod seat;
mod shrink;
mod tally;
#[cfg(test)]
mod tests;

pub use job::{Job, Method, run};
pub use tally::{Report, Row, Work};
