//! Comparing an engine with the reference, and explaining where they differ.
//!
//! Every comparison ends in [`Finding`]s, which say all that a report needs. Nothing here knows
//! any one CPU or engine.

mod blame;
pub mod check;
pub mod confirm;
pub mod coverage;
mod explain;
mod finding;
mod invocation;
mod limit;
pub mod lists;
pub mod mutate;
pub mod parallel;
pub mod perft;
mod place;
mod probe;
pub mod repair;
pub mod search;
pub mod trace;

pub use explain::{add_crash, reason_against};
pub use finding::{Finding, FindingKind, Note, SquareMap};
pub use invocation::Invocation;
pub use limit::Limit;
pub use place::Place;
pub use probe::Case;
