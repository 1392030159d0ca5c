//! `retroperft check`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::bail;

use super::engine::EngineArgs;
use super::options::{FormatArgs, RunArgs};
use super::outputs::{self, ForceArgs};
use super::positions::{PositionArgs, ProblemCount};
use super::regression::{Done, RegressionArgs};
use super::reports::ReportArgs;
use super::{Verdict, feed, options, signals, terminal};
use crate::chess::Move;
use crate::compare::Limit;
use crate::diagnostic::Diagnostic;
use crate::engine::{Emulated, Factory, Purpose};
use crate::explain::Extent;
use crate::explain::confirm::confirm_cases;
use crate::explain::coverage::Detail;
use crate::files::write_whole;
use crate::finding::Invocation;
use crate::job::baseline::Subject;
use crate::job::check::{self, Progress, Results, Settings};
use crate::positions::Plan;
use crate::report;
use crate::report::page::Page;
use crate::report::text::thousands;

/// The default of `--explore` when coverage is measured on the built-in positions.
const EXPLORED: u64 = 1_000;

/// The values of `--explain`, which stand for an [`Extent`].
#[derive(Clone, Copy, clap::ValueEnum)]
enum Explain {
    /// Show one failure as it was found
    None,
    /// Give each bug's smallest position, diagnosis and pattern
    Pattern,
    /// Also name the source lines that are likely at fault
    Suspects,
    /// Try 30 times as many edits to find those lines
    Thorough,
}

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    engine: EngineArgs,
    /// Plies to compare below each position; it caps the depths that a file gives
    /// [default: 1, with a sample at 3; for a process, 1 to 3]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=options::DEEPEST))]
    depth: Option<u32>,
    /// Have the engine play these moves from the one --fen first, such as "e1d1 e8d7"
    #[arg(long, value_name = "MOVES", value_delimiter = ' ', requires = "fen")]
    moves: Vec<Move>,
    /// Run for this long, including the shrinking of failures, instead of checking 10,000 positions
    #[arg(long, value_name = "SECONDS", value_parser = options::seconds)]
    time: Option<Duration>,
    /// Pass even if the engine can represent under a tenth of the built-in positions
    #[arg(long)]
    allow_skips: bool,
    /// Pass even if a rule is not checked
    #[arg(long)]
    allow_unchecked: bool,
    /// For a whole program: write the discovered manifest to this file
    #[arg(short = 'o', long = "output", value_name = "FILE")]
    manifest: Option<PathBuf>,
    /// How far to explain failures
    #[arg(long, value_name = "EXTENT", default_value = "suspects", conflicts_with = "baseline")]
    explain: Explain,
    /// Say which of the program's lines and branch directions never ran
    #[arg(long, help_heading = "Coverage")]
    coverage: bool,
    /// Write the program's coverage as an lcov tracefile
    #[arg(long, value_name = "FILE", help_heading = "Coverage")]
    lcov: Option<PathBuf>,
    /// Also check N variations of the positions that reached new branches [default with --coverage:
    /// 1,000 after the built-in positions, none after yours]
    #[arg(long, value_name = "N", help_heading = "Coverage")]
    explore: Option<u64>,
    #[command(flatten)]
    run: RunArgs,
    #[command(flatten)]
    output: FormatArgs,
    #[command(flatten)]
    force: ForceArgs,
    #[command(flatten)]
    positions: PositionArgs,
    #[command(flatten)]
    reports: ReportArgs,
    #[command(flatten)]
    regression: RegressionArgs,
}

impl Args {
    fn settings(&self, plan: &Plan, limit: Limit) -> Settings {
        let measures = self.coverage || self.lcov.is_some();
        let usual_explored = if plan.is_built_in() { EXPLORED } else { 0 };
        Settings {
            depth: self.depth,
            path: self.moves.clone(),
            limit,
            has_baseline: self.regression.has_baseline(),
            invocation: match &self.manifest {
                Some(path) => Invocation { engine: vec![path.display().to_string()] },
                None => self.engine.invocation(),
            },
            extent: match self.explain {
                Explain::None => Extent::None,
                Explain::Pattern => Extent::Pattern,
                Explain::Suspects => Extent::Suspects,
                Explain::Thorough => Extent::Thorough,
            },
            detail: if self.lcov.is_some() { Detail::Counts } else { Detail::Steps },
            explore: self.explore.or(measures.then_some(usual_explored)),
            built_in: plan.is_built_in().then(|| plan.length().unwrap_or(u64::MAX)),
            is_usual_size: self.time.is_none() && plan.count == Some(check::POSITIONS),
            ..Settings::new(self.run.seed, self.run.jobs())
        }
    }

    /// Why the run tested too little to pass, unless a flag or the manifest allows that.
    fn shortfall(&self, engine: &dyn Factory, plan: &Plan, results: &Results) -> Option<String> {
        let emulated = engine.emulated();
        let allows_skips = self.allow_skips || emulated.is_some_and(Emulated::allows_skips);
        if plan.is_built_in() && results.tally.mostly_skips() && !allows_skips {
            return Some(report::check::too_few(&results.tally));
        }
        let allows_unchecked =
            self.allow_unchecked || emulated.is_some_and(Emulated::allows_unchecked);
        report::check::unchecked(results).filter(|_| !allows_unchecked)
    }
}

pub fn run(args: &Args) -> anyhow::Result<Verdict> {
    let inputs = args.engine.files().chain(args.positions.files()).chain(args.regression.files());
    let mut outputs = args.force.outputs(inputs);
    let mut regression = args.regression.open(&mut outputs, args.output.format)?;
    args.reports.claim(&mut outputs)?;
    outputs.claim(&args.lcov, "an lcov file", |old| {
        old.starts_with("SF:") || old.starts_with("TN:")
    })?;
    // Discovery runs before `--time` and Ctrl-C are handled, as it has no partial report to give.
    let is_discovered = args.manifest.is_some() || args.engine.program().is_some();
    let kept = args.manifest.as_deref().map(|path| (&mut outputs, path));
    let discovered = is_discovered.then(|| args.engine.discover(kept)).transpose()?;
    let limit = signals::catch_interrupt();
    let limit = args.time.map_or(limit, |time| limit.within(time));
    let watchdog = signals::enforce(limit);
    let plan = args.positions.plan(args.run.seed, args.time.is_none().then_some(check::POSITIONS));
    let settings = args.settings(&plan, limit);
    let entries = feed::open(&plan, limit)?;
    let engine = discovered.map_or_else(|| args.engine.open(Purpose::Moves), Ok)?;
    if !args.moves.is_empty() {
        check::vet_path(&*engine, &plan, &args.moves)?;
    }
    match engine.emulated().map(Emulated::program) {
        None if settings.explore.is_some() => bail!("coverage needs an emulated engine"),
        Some(program) if args.lcov.is_some() && program.image.origins().next().is_none() => {
            bail!("lcov needs source lines, and {} has none; try --coverage", engine.name());
        }
        _ => {}
    }
    let subject = Subject::moves_of(&*engine);
    regression.review(&subject, limit)?;

    let bar = terminal::progress(
        plan.length().map(|length| length.saturating_add(settings.explore.unwrap_or(0))),
        "positions",
    );
    let mut problems = ProblemCount::default();
    let mut results = check::check(&*engine, entries, &settings, |progress| match progress {
        Progress::Counted(tally) => {
            bar.set_position(tally.positions + tally.skipped);
            if tally.failing > 0 {
                bar.set_message(format!("(found a bug: {} failing)", thousands(tally.failing)));
            }
        }
        Progress::Problem(problem) => problems.add(problem, &bar),
        Progress::Explaining => bar.set_message("(found a bug: explaining it)"),
    })?;
    bar.finish_and_clear();
    problems.finish();

    for finding in &mut results.findings {
        finding.add_game_command(&args.engine.run_invocation());
    }
    if !limit.is_reached() && results.played.is_none() {
        confirm_cases(&*engine, &mut results.findings);
    }
    let again = &|positions: &[_], path: &[_], depth| {
        let settings = Settings { path: path.to_vec(), ..settings.clone() };
        check::replay(&*engine, positions, depth, &settings)
    };
    let done = Done { subject: &subject, positions: results.tally.positions, limit, again };
    regression.apply(&mut results.findings, &done);
    drop(watchdog);

    let printed = args.output.print(
        || report::check::text(&*engine, &results) + &regression.text(),
        || regression.json(report::check::json(&*engine, &results)),
    );
    let lcov = args.lcov.as_ref().zip(results.coverage_by_line(&*engine));
    let page = report::check::page(&*engine, &results);
    let shortfall = page.shortfall.clone().or_else(|| args.shortfall(&*engine, &plan, &results));
    outputs::all([
        printed,
        regression.store(&results.findings, &results.failing),
        args.reports.write(&Page {
            accepted: &regression.accepted,
            shortfall: shortfall.clone(),
            ..page
        }),
        lcov.map_or(Ok(()), |(path, summary)| {
            Ok(write_whole(path, report::coverage::lcov(&summary).as_bytes())?)
        }),
    ])?;
    let Some(shortfall) = shortfall else { return Ok(Verdict::of(&results.findings)) };
    if results.findings.is_empty() {
        terminal::tell(&Diagnostic::error(shortfall));
    }
    Ok(Verdict::of_part(&results.findings))
}
