//! `retroperft search`.

use std::path::PathBuf;

use anyhow::bail;

use super::engine::{ENGINE_HELP, EngineArgs};
use super::options::{self, Format, FormatArgs, RunArgs};
use super::{Verdict, terminal};
use crate::chess::Position;
use crate::diff::Invocation;
use crate::diff::search::{self, Job};
use crate::engine::search::Request;
use crate::engine::{self, Blueprint, ReferenceBlueprint};
use crate::{positions, report};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    engine: EngineArgs,
    /// The engine to compare with [default: the reference, under the engine's contract]
    #[arg(long, value_name = "ENGINE")]
    against: Option<String>,
    /// Compare nothing, but check each move made in the search against the rules. This is the
    /// default for an engine with no search contract
    #[arg(long, conflicts_with = "against")]
    follow: bool,
    /// The deepest iteration
    #[arg(long, short, value_name = "N", default_value_t = 3)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=255))]
    depth: u32,
    /// The most nodes of one iteration
    #[arg(long, value_name = "N", default_value_t = Request::USUAL_MAX_NODES)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    max_nodes: u64,
    #[arg(long, value_parser = options::fen)]
    fen: Option<Position>,
    #[command(flatten)]
    run: RunArgs,
    #[command(flatten)]
    output: FormatArgs,
}

pub fn run(args: &Args) -> anyhow::Result<Verdict> {
    let ours = args.engine.open()?;
    let theirs = args.opponent(ours.as_ref())?;
    let job = Job {
        ours: ours.as_ref(),
        theirs: theirs.as_deref(),
        depth: args.depth,
        max_nodes: args.max_nodes,
        jobs: args.run.jobs(),
        invocation: args.invocation(),
    };
    let positions = args.fen.into_iter();
    let progress = terminal::progress(None, "positions");
    let report = search::run(&job, positions, || progress.inc(1));
    progress.finish_and_clear();
    let report = report?;
    if report.positions == 0 {
        match &report.skip_reason {
            Some(why) => {
                bail!("nothing was searched, as the engine cannot represent the position: {why}")
            }
            None => bail!("there is no position to search"),
        }
    }
    match args.output.format {
        Format::Text => terminal::print(&report::search::as_text(&job, &report))?,
        Format::Json => terminal::print_json(&report::search::as_json(&job, &report))?,
    }
    Ok(Verdict::of(&report.findings))
}

impl Args {
    /// The engine to compare `ours` with, or none if its search is to be followed.
    fn opponent(&self, ours: &dyn Blueprint) -> anyhow::Result<Option<Box<dyn Blueprint>>> {
        let rules = ours.rules();
        let contract = ours.search().and_then(|offer| offer.contract);
        match (self.against.as_deref(), contract) {
            _ if self.follow => Ok(None),
            (None, None) => Ok(None),
            (None | Some("reference"), contract) => Ok(Some(Box::new(ReferenceBlueprint {
                rules,
                contract: contract.unwrap_or_default(),
            }))),
            (Some(name), _) => {
                // The files of `--image` and `--symbols` belong to the engine under test.
                let options =
                    engine::Options { image: None, symbols: None, ..self.engine.flags.options() };
                let opened = engine::open(name, &options)?;
                opened.warnings.iter().for_each(terminal::tell);
                Ok(Some(opened.blueprint))
            }
        }
    }

    fn invocation(&self) -> Invocation {
        let mut invocation = self.engine.invocation();
        let words = &mut invocation.engine;
        words.extend(self.against.iter().flat_map(|name| ["--against".to_owned(), name.clone()]));
        words.extend(self.follow.then(|| "--follow".to_owned()));
        if self.max_nodes != Request::USUAL_MAX_NODES {
            words.extend(["--max-nodes".to_owned(), self.max_nodes.to_string()]);
        }
        invocation
    }
}
