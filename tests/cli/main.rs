//! Tests that run the `retroperft` binary as a user would.

#![allow(dead_code)]

mod asm;
mod c_example;
mod gen_8086;
mod mailbox;
mod process;
mod search_6502;
mod search_avr;
mod support;
mod z80;
