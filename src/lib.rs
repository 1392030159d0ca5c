//! Runs period chess engines in a CPU emulator beside a native reference, and explains where
//! they differ.

#![allow(dead_code, unused_imports)]

pub mod chess;
mod cpu;
mod diagnostic;
mod engine;
mod expr;
mod files;
mod image;
mod machine;
mod positions;
mod reference;
#[cfg(test)]
mod testing;

pub use engine::{Access, Engine, EngineError, EngineFault, Readout};
