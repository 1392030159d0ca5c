//! `retroperft check`.

use std::time::Duration;

use super::engine::EngineArgs;
use super::options::{self, Format, FormatArgs, RunArgs};
use super::positions::{PositionArgs, Problems};
use super::reports::{RegressionArgs, ReportArgs, check_outputs};
use super::{Verdict, terminal};
use crate::diff::Limit;
use crate::diff::check::{self, Ending, Progress, Settings};
use crate::report;
use crate::report::page::Page;
use crate::report::text::thousands;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    engine: EngineArgs,
    /// Plies to compare below each position; it caps the depths that a file gives
    /// [default: 1, with a sample at 3; for a process, 1 to 3]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=options::DEEPEST))]
    depth: Option<u32>,
    /// Go on for this long, shrinking included, in place of 10,000 positions
    #[arg(long, value_name = "SECONDS", value_parser = options::seconds)]
    time: Option<Duration>,
    #[command(flatten)]
    run: RunArgs,
    #[command(flatten)]
    output: FormatArgs,
    #[command(flatten)]
    positions: PositionArgs,
    #[command(flatten)]
    reports: ReportArgs,
    #[command(flatten)]
    regression: RegressionArgs,
}

pub fn run(args: &Args) -> anyhow::Result<Verdict> {
    let inputs = args.engine.files().chain(args.positions.files()).chain(args.regression.files());
    check_outputs(args.reports.outputs(), inputs)?;
    let mut regression = args.regression.open()?;
    let limit = Limit { deadline: None, interrupt: Some(terminal::catch_interrupt()) };
    let settings = Settings {
        depth: args.depth,
        seed: args.run.seed,
        jobs: args.run.jobs(),
        limit: args.time.map_or(limit, |time| limit.within(time)),
        invocation: args.engine.invocation(),
    };
    let plan = args.positions.plan(args.run.seed, args.time.is_none().then_some(check::POSITIONS));
    let entries = plan.entries()?;
    let engine = args.engine.open()?;

    let bar = terminal::progress(plan.length(), "positions");
    let mut problems = Problems::default();
    let mut results = check::check(&*engine, entries, &settings, |progress| match progress {
        Progress::Counted(tally) => {
            bar.set_position(tally.positions + tally.skipped);
            if tally.failing > 0 {
                bar.set_message(format!("({} failing)", thousands(tally.failing)));
            }
        }
        Progress::Problem(problem) => problems.add(problem, &bar),
        Progress::Explaining => bar.set_message("(explaining the failures)"),
    })?;
    bar.finish_and_clear();
    let has_problems = problems.finish();

    regression.apply(&mut results.findings, &results.failing)?;
    match args.output.format {
        Format::Text => {
            terminal::print(&(report::check::text(&*engine, &results) + &regression.text()))?
        }
        Format::Json => {
            terminal::print_json(&regression.json(report::check::json(&*engine, &results)))?
        }
    }
    let page = report::check::page(&*engine, &results);
    args.reports.write(&Page { accepted: &regression.accepted, ..page })?;
    let is_incomplete = has_problems || results.ending == Ending::Interrupted;
    Ok(match Verdict::of(&results.findings) {
        Verdict::Clean if is_incomplete => Verdict::Incomplete,
        verdict => verdict,
    })
}
