//! Chess engines, however they run.
//!
//! [`Engine`] is the least that a check needs, and all that a library user implements. A
//! [`Factory`] is what the user names on the command line. Each thread starts an [`Instance`] from
//! it, whose variant says what else the engine can do: count, search, or show its machine.

mod catalogue;
mod emulated;
mod error;
mod factory;
mod incremental;
mod instance;
mod interface;
mod keys;
mod library;
mod open;
pub mod process;
mod reference;
mod rule_coverage;
pub mod search;

pub use catalogue::{Bundled, bundled, is_program, without_variant};
pub(crate) use emulated::LARGEST_STRIDE;
pub use emulated::{
    Answer, Computer, Emulated, Fill, Habits, LaterTest, ListEntry, MACHINES, Method, Moment,
    Pause, Pieces, Profile, Program, Prompt, Purpose, Reply, Running, Sampling, Session, Target,
    Typed, Unchecked, Weighed,
};
pub use error::{CrashKind, EngineError, EngineFault};
pub use factory::Factory;
pub use incremental::{Content, Incremental};
#[cfg(test)]
pub use instance::Perft;
pub use instance::{Divide, Instance};
pub use interface::{Access, Engine, Readout};
pub use keys::Keys;
pub use library::LibraryFactory;
pub use open::{Options, open};
pub use reference::ReferenceFactory;
pub use rule_coverage::{Exercised, Rule, RuleCoverage, Standing};
