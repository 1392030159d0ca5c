//! The `retroperft` command.

fn main() {}
