//! Tests that run the `retroperft` binary as a user would.

#![allow(dead_code)]

mod asm;
mod support;
