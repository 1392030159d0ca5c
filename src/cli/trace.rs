//! `retroperft trace`.

use super::engine::EngineArgs;
use super::options::{Format, FormatArgs};
use super::replay::ReplayArgs;
use super::{Verdict, terminal};
use crate::explain::recording::Excerpt;
use crate::job::trace::{pass, trace};
use crate::report;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    engine: EngineArgs,
    #[command(flatten)]
    replay: ReplayArgs,
    /// The most instructions to show
    #[arg(long, value_name = "N", default_value_t = 1000, conflicts_with = "at")]
    limit: u64,
    /// How many instructions to skip first
    #[arg(long, value_name = "N", default_value_t = 0, conflicts_with = "at")]
    skip: u64,
    #[command(flatten)]
    output: FormatArgs,
}

pub fn run(args: &Args) -> anyhow::Result<Verdict> {
    let engine = args.engine.load()?;
    let replay = args.replay.replay(engine.rules())?;
    if let Some(wanted) = args.replay.pass() {
        let pass = pass(&*engine, replay, wanted, args.replay.beside(engine.rules())?)?;
        let json = || report::json::object(report::pass::json(&pass));
        args.output.print(|| report::pass::text(&pass), json)?;
        return Ok(Verdict::Clean);
    }
    let mut trace = trace(&*engine, &replay, Excerpt { skip: args.skip, limit: args.limit })?;
    for finding in &mut trace.findings {
        finding.repro = args.engine.invocation().command("trace", replay.flags());
    }
    terminal::stream(|stdout| match args.output.format {
        Format::Text => report::trace::text(&trace, stdout),
        Format::Json => report::trace::json(engine.name(), &replay.root, &trace, stdout),
    })?;
    Ok(Verdict::of(&trace.findings))
}
