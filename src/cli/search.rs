//! `retroperft search`.

use anyhow::bail;

use super::engine::{EngineArgs, dry_run};
use super::options::{FormatArgs, RunArgs};
use super::outputs::{self, ForceArgs};
use super::positions::{PositionArgs, ProblemCount};
use super::regression::{Done, RegressionArgs};
use super::reports::ReportArgs;
use super::{Verdict, feed, options, signals, terminal};
use crate::compare::Limit;
use crate::compare::search::Counting;
use crate::engine::search::Request;
use crate::engine::{Factory, Purpose, ReferenceFactory};
use crate::explain::confirm::confirm_jobs;
use crate::finding::Invocation;
use crate::job::baseline::Subject;
use crate::job::search::{self, Job};
use crate::positions::{Plan, search_suite};
use crate::report::page::Page;
use crate::{engine, report};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    engine: EngineArgs,
    /// The engine to compare with [default: the reference, under the engine's contract]
    #[arg(long, value_name = "ENGINE")]
    against: Option<String>,
    /// Instead of comparing two searches, check that each move made in the search is legal. This is
    /// the default for an engine with no search contract
    #[arg(long, conflicts_with = "against")]
    follow: bool,
    /// The deepest iteration
    #[arg(long, short, value_name = "N", default_value_t = 3)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=255))]
    depth: u32,
    /// The depth from which the engine must play a mate in one. Implies --follow
    #[arg(long, value_name = "N", conflicts_with = "against")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=255))]
    mate_depth: Option<u32>,
    /// Stop an iteration after this many nodes
    #[arg(long, value_name = "N", default_value_t = Request::USUAL_MAX_NODES)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    max_nodes: u64,
    /// Which nodes are counted for each depth [default: cumulative if a manifest or a node stream
    /// deepens by itself, else iteration]
    #[arg(long, value_name = "WAY")]
    counting: Option<CountingFlag>,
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

#[derive(Clone, Copy, clap::ValueEnum)]
enum CountingFlag {
    /// Only the nodes of that depth's iteration
    Iteration,
    /// The nodes of all iterations up to that depth
    Cumulative,
    /// Each engine's own count, exactly as it reports it
    Reported,
}

impl From<CountingFlag> for Counting {
    fn from(way: CountingFlag) -> Self {
        match way {
            CountingFlag::Iteration => Self::Iteration,
            CountingFlag::Cumulative => Self::Cumulative,
            CountingFlag::Reported => Self::Reported,
        }
    }
}

pub fn run(args: &Args) -> anyhow::Result<Verdict> {
    if let Some(depth) = args.mate_depth.filter(|&depth| depth > args.depth) {
        bail!("no iteration reaches --mate-depth {depth}; give --depth {depth} too");
    }
    let inputs = args.engine.files().chain(args.positions.files()).chain(args.regression.files());
    let mut outputs = args.force.outputs(inputs);
    let mut regression = args.regression.open(&mut outputs, args.output.format)?;
    args.reports.claim(&mut outputs)?;
    let suite = search_suite();
    let plan = args.positions.plan(args.run.seed, Some(suite.len() as u64));
    let plan = Plan { suite: Some(suite), ..plan };
    let limit = signals::catch_interrupt();
    let watchdog = signals::enforce(limit);
    let entries = feed::open(&plan, limit)?.take_while(|_| !limit.is_reached()).flatten();
    let ours = args.engine.open(Purpose::Search)?;
    let theirs = args.opponent(ours.as_ref())?;
    theirs.iter().try_for_each(|theirs| dry_run(&**theirs, Purpose::Search))?;
    let job = Job {
        ours: ours.as_ref(),
        theirs: theirs.as_deref(),
        depth: args.depth,
        max_nodes: args.max_nodes,
        counting: args.counting.map(Counting::from),
        mate_depth: args.mate_depth,
        jobs: args.run.jobs(),
        limit,
        invocation: args.invocation(),
    };

    let bar = terminal::progress(plan.length(), "positions");
    let mut problems = ProblemCount::default();
    let positions = entries
        .filter_map(|(_, entry)| entry.position().map_err(|bad| problems.add(bad, &bar)).ok());
    let report = search::run(&job, positions, || bar.inc(1));
    bar.finish_and_clear();
    let has_problems = problems.finish();
    let mut report = report?;
    report.is_interrupted |= limit.is_interrupted();
    if report.positions == 0 {
        match &report.skip_reason {
            _ if report.is_interrupted => bail!("nothing was searched before the interrupt"),
            Some(why) => {
                bail!("nothing was searched, as the engine cannot represent the position: {why}")
            }
            None => bail!("there is no position to search"),
        }
    }
    if !job.limit.is_interrupted() {
        confirm_jobs(job.ours, &mut report.findings, |ours, finding| {
            let job =
                Job { ours, limit: Limit::default(), invocation: Invocation::default(), ..job };
            Some(search::run(&job, finding.position.into_iter(), || {}).ok()?.findings)
        });
    }
    let again = &|positions: &[_], _path: &[_], depth: Option<u32>| {
        let job = Job { depth: depth.unwrap_or(job.depth), invocation: args.invocation(), ..job };
        search::run(&job, positions.iter().copied(), || {})
            .map_or(Vec::new(), |report| report.findings)
    };
    let subject = Subject {
        engines: job.engines().collect(),
        max_nodes: Some(job.max_nodes),
        counting: job.counting(),
        mate_depth: job.mate_depth,
    };
    regression.review(&subject, limit)?;
    let done = Done { subject: &subject, positions: report.positions, limit, again };
    regression.apply(&mut report.findings, &done);
    drop(watchdog);
    terminal::note(job.ours);

    let printed = args.output.print(
        || report::search::text(&job, &report) + &regression.text(),
        || regression.json(report::search::json(&job, &report)),
    );
    let unread = has_problems.then_some("a file of positions has records that were not read");
    let shortfall = report.is_interrupted.then_some("the run was interrupted").or(unread);
    let verdict = if shortfall.is_some() { Verdict::of_part } else { Verdict::of };
    let shortfall = shortfall.map(str::to_owned);
    let page = report::search::page(&job, &report);
    outputs::all([
        printed,
        regression.store(&report.findings, &[]),
        args.reports.write(&Page { accepted: &regression.accepted, shortfall, ..page }),
    ])?;
    Ok(verdict(&report.findings))
}

impl Args {
    /// The engine to compare `ours` with, or none if its search is to be followed.
    fn opponent(&self, ours: &dyn Factory) -> anyhow::Result<Option<Box<dyn Factory>>> {
        let rules = ours.rules();
        let contract = ours.search().and_then(|search| search.contract);
        match (self.against.as_deref(), contract) {
            _ if self.follow || self.mate_depth.is_some() => Ok(None),
            (None, None) => Ok(None),
            (None | Some("reference"), contract) => Ok(Some(Box::new(ReferenceFactory {
                rules,
                contract: contract.unwrap_or_default(),
            }))),
            (Some(name), _) => {
                // `--image`, `--symbols` and `--emulator` belong to the engine under test.
                let options = engine::Options {
                    image: None,
                    symbols: None,
                    emulator: None,
                    ..self.engine.flags.options()
                };
                let opened = engine::open(name, &options)?;
                opened.warnings.iter().for_each(terminal::tell);
                Ok(Some(opened.factory))
            }
        }
    }

    fn invocation(&self) -> Invocation {
        let mut invocation = self.engine.invocation();
        let words = &mut invocation.engine;
        words.extend(options::words([("--against", self.against.clone())]));
        words.extend(self.follow.then(|| "--follow".to_owned()));
        let is_capped = self.max_nodes != Request::USUAL_MAX_NODES;
        words.extend(options::words([
            ("--mate-depth", self.mate_depth.map(|depth| depth.to_string())),
            ("--counting", self.counting.map(|way| report::search::name_of(way.into()).to_owned())),
            ("--max-nodes", is_capped.then(|| self.max_nodes.to_string())),
        ]));
        invocation
    }
}
