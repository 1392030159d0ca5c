//! Flags that several commands share.

use std::num::NonZeroUsize;
use std::time::Duration;

use serde_json::Value;

use super::terminal;
use crate::chess::Position;
use crate::compare::parallel;
use crate::cpu::{self, Model};
use crate::job::perft;

/// [`perft::DEEPEST`] as the `i64` that clap's ranges need.
pub const DEEPEST: i64 = perft::DEEPEST as i64;
/// The upper limit of `--jobs`. More threads would cost more to start than they save.
const MOST_JOBS: NonZeroUsize = NonZeroUsize::new(1024).unwrap();

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
}

#[derive(clap::Args)]
pub struct FormatArgs {
    /// How to print the results
    #[arg(long, value_enum, default_value = "text")]
    pub format: Format,
}

impl FormatArgs {
    /// Prints a command's results in the format that was asked for.
    pub fn print(
        &self,
        text: impl FnOnce() -> String,
        json: impl FnOnce() -> Value,
    ) -> anyhow::Result<()> {
        match self.format {
            Format::Text => terminal::print(&text()),
            Format::Json => terminal::print_json(&json()),
        }
    }
}

#[derive(clap::Args)]
pub struct RunArgs {
    /// Threads to run on [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// The seed for every random choice
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
}

impl RunArgs {
    pub fn jobs(&self) -> NonZeroUsize {
        self.jobs.map_or_else(parallel::cores, |jobs| jobs.min(MOST_JOBS))
    }
}

/// Reads the name of a CPU that we have an encoder for.
pub fn assembling_cpu(name: &str) -> Result<&'static Model, String> {
    cpu::model(name).filter(|model| model.encoder.is_some()).ok_or_else(|| {
        let known = cpu::MODELS.iter().filter(|model| model.encoder.is_some());
        format!("expected one of {}", known.map(|model| model.name).collect::<Vec<_>>().join(", "))
    })
}

/// The command-line words for those flags that have a value.
pub fn words<'a>(flags: impl IntoIterator<Item = (&'a str, Option<String>)>) -> Vec<String> {
    flags
        .into_iter()
        .filter_map(|(flag, value)| Some([flag.to_owned(), value?]))
        .flatten()
        .collect()
}

/// Reads a `--fen` value.
pub fn fen(text: &str) -> Result<Position, String> {
    match text.trim() {
        "startpos" => Ok(Position::start()),
        fen => fen.parse().map_err(|error| format!("{error}")),
    }
}

/// Reads a time in seconds, which may have a fraction.
pub fn seconds(text: &str) -> Result<Duration, String> {
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|time| !time.is_zero()).ok_or_else(|| "expected a number of seconds above 0".into())
}
