//! The flags that say which positions to take.

use std::path::PathBuf;

use super::options;
use crate::chess::Position;
use crate::positions::{Plan, Shard};

#[derive(clap::Args)]
#[command(next_help_heading = "Positions")]
pub struct PositionArgs {
    /// A position, in place of the built-in ones; may be repeated
    #[arg(long, value_name = "FEN", value_parser = options::fen)]
    fen: Vec<Position>,
    /// A file of FENs, perft EPD, CSV or PGN, or - for standard input; may be repeated
    #[arg(long, value_name = "FILE")]
    positions: Vec<PathBuf>,
    /// The most positions to take
    #[arg(long, value_name = "N")]
    count: Option<u64>,
    /// Take only part I of N equal parts, for a CI matrix
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
}

impl PositionArgs {
    /// The plan. Without `--count`, the built-in positions end after `built_in_count`.
    pub fn plan(&self, seed: u64, built_in_count: Option<u64>) -> Plan {
        let (given, files) = (self.fen.clone(), self.positions.clone());
        let shard = self.shard.unwrap_or_default();
        let plan = Plan { given, files, count: self.count, seed, shard };
        Plan { count: plan.count.or(built_in_count.filter(|_| plan.is_built_in())), ..plan }
    }
}
