//! From many failures to a few findings.
//!
//! Failures that look alike share a [signature]. A few of each are [shrunk](shrink) until
//! everything left on the board matters; what is left then names the rule concerned, its
//! [topic]. Witnesses with a topic in common are one fault. [Experiments](experiment) on
//! its smallest witness show where else it fails, which gives its [pattern].
//!
//! All of this goes by the engine's answers alone, and knows no particular fault.

mod experiment;
mod group;
mod lab;
mod neighbours;
mod obstacle;
mod pattern;
mod shrink;
mod signature;
mod sketch;
#[cfg(test)]
mod tests;
mod topic;
mod wording;
mod writeup;

pub use group::{Evidence, Explanation, explain};
pub use obstacle::reason_against;
pub use signature::Class;
pub use writeup::{add_crash, as_found};
