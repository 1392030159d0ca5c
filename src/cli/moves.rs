//! `retroperft moves`.

use super::engine::EngineArgs;
use super::options::FormatArgs;
use super::{Verdict, options, terminal};
use crate::chess::Position;
use crate::engine::Purpose;
use crate::explain::confirm::confirm_cases;
use crate::job::moves::lists;
use crate::report::moves::{json, text};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    engine: EngineArgs,
    /// The position
    #[arg(long, value_name = "FEN", value_parser = options::fen, default_value = "startpos")]
    fen: Position,
    #[command(flatten)]
    output: FormatArgs,
}

pub fn run(args: &Args) -> anyhow::Result<Verdict> {
    let engine = args.engine.open(Purpose::Moves)?;
    let mut lists = lists(&*engine, &args.fen, &args.engine.invocation())?;
    confirm_cases(&*engine, &mut lists.findings);
    terminal::note(&*engine);
    let name = engine.name();
    args.output.print(|| text(name, &args.fen, &lists), || json(name, &args.fen, &lists))?;
    Ok(Verdict::of(&lists.findings))
}
