//! `retroperft mutate`.

use super::engine::EngineArgs;
use super::options::{FormatArgs, RunArgs};
use super::positions::{PositionArgs, ProblemCount};
use super::{Verdict, options, signals, terminal};
use crate::engine::Purpose;
use crate::job::check::{self, Settings};
use crate::job::mutate::Job;
use crate::positions::Entry;
use crate::report::mutate::{json, text};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    engine: EngineArgs,
    /// Plies to compare below every position [default: as `check` does]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=options::DEEPEST))]
    depth: Option<u32>,
    /// Also measure how often the line with the planted bug is named as a suspect
    #[arg(long)]
    blame: bool,
    /// Plant only every Nth bug, for a quicker estimate
    #[arg(long, value_name = "N", default_value = "1")]
    every: std::num::NonZeroUsize,
    #[command(flatten)]
    run: RunArgs,
    #[command(flatten)]
    output: FormatArgs,
    #[command(flatten)]
    positions: PositionArgs,
}

pub fn run(args: &Args) -> anyhow::Result<Verdict> {
    let entries = args.positions.plan(args.run.seed, Some(check::POSITIONS)).entries()?;
    let engine = args.engine.open(Purpose::Moves)?;
    let engine = engine.emulated().ok_or_else(|| {
        anyhow::anyhow!("no bug can be planted in {}: it is not emulated", engine.name())
    })?;
    let bar = terminal::progress(None, "mutants");
    let mut problems = ProblemCount::default();
    let positions = entries.filter_map(|(_, entry)| {
        let position = entry.position().map_err(|bad| problems.add(bad, &bar)).ok()?;
        let Entry::Record(_, record) = &entry else { return Some((position, None)) };
        let deepest = record.expected.iter().map(|(depth, _)| *depth.max(&1)).max();
        Some((position, deepest.filter(|_| args.depth.is_none())))
    });
    // Until the positions have been read, Ctrl-C simply ends the process.
    let positions = positions.collect();
    let limit = signals::catch_interrupt();
    let job = Job {
        engine,
        positions,
        settings: Settings {
            depth: args.depth,
            limit,
            ..Settings::new(args.run.seed, args.run.jobs())
        },
        grades_blame: args.blame,
    };

    let mutants: Vec<_> = job.mutants()?.into_iter().step_by(args.every.get()).collect();
    let planted = mutants.len();
    bar.set_message(format!("of {planted}"));
    let grades = job.grade(mutants, || bar.inc(1))?;
    bar.finish_and_clear();
    let has_problems = problems.finish();
    args.output.print(|| text(&job, &grades), || json(&job, &grades))?;
    let tried = grades.results.len();
    anyhow::ensure!(tried == planted, "stopped after {tried} of {planted} mutants");
    Ok(if has_problems { Verdict::Incomplete } else { Verdict::Clean })
}
