//! Comparing an engine with the reference, and explaining where they differ.
//!
//! Every comparison ends in [`Finding`]s, which say all that a report needs. Nothing here knows
//! any one CPU or engine.

mod finding;
mod invocation;
mod limit;
pub mod parallel;
mod place;
pub mod search;

pub use finding::{Finding, FindingKind, Note, SquareMap};
pub use invocation::Invocation;
pub use limit::Limit;
pub use place::Place;
