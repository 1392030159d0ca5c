//! `retroperft perft`.

use super::engine::{EngineArgs, dry_run};
use super::options::{FormatArgs, RunArgs};
use super::{Verdict, options, terminal};
use crate::chess::Position;
use crate::engine::{Factory, Purpose};
use crate::explain::confirm::confirm_jobs;
use crate::job::perft::perft;
use crate::report::perft::{PerftDetail, json, text};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    engine: EngineArgs,
    /// The position
    #[arg(long, value_name = "FEN", value_parser = options::fen, default_value = "startpos")]
    fen: Position,
    /// Plies to count
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(0..=options::DEEPEST))]
    depth: u32,
    /// Print the count below each move, as Stockfish does
    #[arg(long)]
    divide: bool,
    /// Print the reference's count beside each, and exit 1 if any differs
    #[arg(long)]
    compare: bool,
    #[command(flatten)]
    run: RunArgs,
    #[command(flatten)]
    output: FormatArgs,
}

pub fn run(args: &Args) -> anyhow::Result<Verdict> {
    let engine = args.engine.open_to_count()?;
    dry_run(&*engine, Purpose::Moves)?;
    let run = |engine: &dyn Factory| {
        perft(engine, &args.fen, args.depth, args.run.jobs(), &args.engine.invocation())
    };
    let mut count = run(&*engine)?;
    confirm_jobs(&*engine, &mut count.findings, |engine, _| Some(run(engine).ok()?.findings));
    if args.compare {
        count.compare(&args.fen, engine.rules(), args.depth);
    }
    let detail = if args.divide { PerftDetail::Divide } else { PerftDetail::Total };
    terminal::note(&*engine);
    let as_json = || json(engine.name(), &args.fen, args.depth, &count);
    args.output.print(|| text(&count, detail), as_json)?;
    Ok(if count.differs() { Verdict::Findings } else { Verdict::of(&count.findings) })
}
