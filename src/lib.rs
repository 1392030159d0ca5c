//! Runs period chess engines in a CPU emulator beside a native reference, and explains where
//! they differ.

#![allow(dead_code)]

pub mod chess;
mod reference;
#[cfg(test)]
mod testing;
