//! Where test positions come from.
//!
//! [`suite`] is built in, [`generated`] makes any number from a seed, and [`varied`] makes a
//! neighbour of a position that proved interesting. All three give only positions that pass
//! [`is_sound`]. [`file`](mod@file) reads those of users, and [`lines`] gives moves to play
//! from them.

mod aim;
mod draft;
pub mod file;
mod forced;
mod games;
mod generate;
mod lines;
mod near_misses;
mod plan;
mod rules;
mod sound;
mod suite;
mod tempting;
#[cfg(test)]
mod tests;
mod themes;
mod vary;

pub use self::{
    aim::{Aim, is_reached, steer},
    forced::{forced, with_no_move_but, with_one_move_beside, with_only_move},
    generate::generated,
    lines::{home_ranks, long_game, short_line},
    near_misses::near_misses,
    rules::rule_positions,
    sound::is_sound,
    suite::{is_counted_deep, line_probes, probes, search_suite, suite},
    tempting::{
        crossings, forbidding, permitting, quiet_castlings, ready_castlings, tempting,
        tempting_with_queen,
    },
    vary::varied,
};
pub use plan::{Entry, Plan, Shard};
