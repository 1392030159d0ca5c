//! From many failures to a few findings.
//!
//! Failures that look alike share a [signature]. A few of each are [shrunk](shrink) until every
//! piece left matters. Such a smallest failure is a [witness], and the rule that it concerns is its
//! [topic]. Each witness is [diagnosed](diagnose), and those with a common topic are one bug unless
//! they need different mistakes. [Experiments](experiment) on a bug's smallest witness show where
//! else it fails, which gives its [pattern], and the [relation] of each other piece to the move.
//! A bug that only [echoes] another joins it. The pattern is then tested on [fresh] positions.
//!
//! All of this uses only the engine's answers, and has no knowledge of any particular bug.

mod blame;
mod bugs;
mod candidate;
mod conditions;
pub mod confirm;
pub mod coverage;
mod diagnose;
mod echoes;
mod echoes_in_play;
mod effort;
mod endings;
mod evidence;
mod experiment;
mod fresh;
mod group;
mod in_play;
pub mod mutant;
mod neighbours;
pub mod passage;
mod pattern;
pub mod recording;
mod relation;
mod search;
mod shrink;
mod signature;
mod stand_ins;
mod test_case;
#[cfg(test)]
mod tests;
mod threat;
mod topic;
mod twins;
mod witness;
mod writeup;

pub use bugs::{Explanation, explain};
pub use echoes_in_play::absorb_echoes;
pub use effort::{Effort, Extent};
pub use endings::{ending, plays_on, with_stops_joined};
pub use evidence::Evidence;
pub use in_play::confirm_in_play;
pub use search::explain_search;
pub use twins::{with_ignored_checks_joined, with_repaired_joined};
pub use witness::Witness;
pub use writeup::as_found;
