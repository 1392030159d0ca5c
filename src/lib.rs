//! Runs period chess engines in a CPU emulator beside a native reference, and explains where
//! they differ.

mod asm;
pub mod chess;
#[doc(hidden)]
pub mod cli;
mod cpu;
mod diagnostic;
mod diff;
mod engine;
mod expr;
mod files;
mod image;
mod library;
mod listing;
mod machine;
mod play;
mod positions;
mod reference;
mod report;
#[cfg(test)]
mod testing;

pub use diff::{Finding, FindingKind};
pub use engine::{Access, Engine, EngineError, EngineFault, Readout};
pub use library::{Check, Report};
