//! Runs period chess engines in a CPU emulator beside a native reference, and explains where
//! they differ.

#![allow(dead_code)]

#[cfg(test)]
mod testing;
