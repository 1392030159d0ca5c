//! The reference searcher: the contract of `docs/search.md` as plain recursive Rust.
//!
//! A [`Contract`] holds the options that a manifest picks. [`iterate`] runs one iteration under
//! it, and tells an observer of each [`Event`] on the way.

mod contract;
mod evaluation;
mod negamax;
mod order;
mod stream;
#[cfg(test)]
mod tests;

pub use contract::Contract;
pub use negamax::iterate;
pub use stream::{Event, Node, Observer};
