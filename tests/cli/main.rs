//! Tests that run the `retroperft` binary as a user would.

#![allow(dead_code)]

mod asm;
mod c_example;
mod search_6502;
mod support;
