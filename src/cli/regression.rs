//! The flags that compare a run with a baseline, and save failing positions.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, bail};
use serde_json::Value;

use super::options::Format;
use super::outputs::{self, Outputs};
use crate::chess::{Move, Position, spaced};
use crate::compare::Limit;
use crate::diagnostic::SourceFile;
use crate::files::{Location, decode, is_stream, update};
use crate::finding::{Case, Finding};
use crate::job::baseline::{Review, Sorted, Subject, record};
use crate::report::baseline::{Baseline, suite};
use crate::report::text::counted;
use crate::report::{json, text, wording};

/// The share of `--time` that may go to running the known bugs again.
const REVIEWING_SHARE: f64 = 0.4;

#[derive(clap::Args)]
#[command(next_help_heading = "Reports")]
pub struct RegressionArgs {
    /// Add the failing positions to a suite that --positions reads
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Accept the findings of this JSON report or saved suite, and fail only on new ones
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Add this run's findings to the baseline, and create it if need be
    #[arg(long, requires = "baseline")]
    update_baseline: bool,
}

impl RegressionArgs {
    /// The flags of a command that has a baseline, and no positions to save.
    pub fn of_baseline(baseline: Option<PathBuf>, update_baseline: bool) -> Self {
        Self { save: None, baseline, update_baseline }
    }

    /// The baseline's path, if it is an input only and is not updated.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.baseline.as_deref().filter(|_| !self.update_baseline).into_iter()
    }

    /// Whether `--baseline` was given.
    pub fn has_baseline(&self) -> bool {
        self.baseline.is_some()
    }

    /// The baseline's path, if `--update-baseline` was given.
    fn updated(&self) -> Option<&Path> {
        self.baseline.as_deref().filter(|_| self.update_baseline)
    }

    /// Reads the files, so that a mistake in one shows before the run.
    pub fn open(&self, outputs: &mut Outputs, format: Format) -> anyhow::Result<Regression<'_>> {
        self.save.iter().try_for_each(|path| outputs.share(path))?;
        self.updated().into_iter().try_for_each(|path| outputs.reserve(path))?;
        let saved = self.save.as_deref().filter(|path| !is_stream(path));
        let saved = saved.map(read_if_there).transpose()?.flatten();
        let is_foreign = |text: &str| !text.trim().is_empty() && !suite::is_suite(text);
        if let Some(file) = saved.filter(|file| is_foreign(&file.text())) {
            bail!("{} is not a suite that --save wrote, so it is left as it is", file.name());
        }
        let baseline = self.baseline.as_deref().map(|path| self.read(path)).transpose()?;
        Ok(Regression {
            args: self,
            // A JSON report may serve as a baseline later.
            is_recorded: self.save.is_some() || self.update_baseline || format == Format::Json,
            baseline: baseline.unwrap_or_default(),
            review: Review::default(),
            accepted: Vec::new(),
            entries: Vec::new(),
            regressions: Vec::new(),
            altered: None,
        })
    }

    fn read(&self, path: &Path) -> anyhow::Result<Baseline> {
        match read_if_there(path)?
            .filter(|file| !self.update_baseline || !file.text().trim().is_empty())
        {
            Some(file) if self.update_baseline && suite::is_suite(&file.text()) => {
                bail!("{} is a saved suite: add to it with --save", file.name());
            }
            Some(file) => Baseline::parse(&file.text())
                .with_context(|| format!("{} is not a baseline", file.name())),
            None if self.update_baseline => Ok(Baseline::default()),
            None => bail!("there is no baseline {}; --update-baseline creates it", path.display()),
        }
    }
}

fn read_if_there(path: &Path) -> anyhow::Result<Option<Arc<SourceFile>>> {
    Ok(path.exists().then(|| Location::from(path).read_text()).transpose()?)
}

/// A run's baseline and saved suite.
pub struct Regression<'a> {
    args: &'a RegressionArgs,
    /// Whether findings are stored, in which case they need fingerprints.
    is_recorded: bool,
    baseline: Baseline,
    review: Review,
    /// The findings that the baseline accepts, after they have been removed from the results.
    pub accepted: Vec<Finding>,
    /// For each accepted finding, the index of its baseline entry. One that this run adds has none.
    entries: Vec<Option<usize>>,
    /// The cases that passed when the baseline was made, and fail now.
    regressions: Vec<Case>,
    /// A case that fails now in another way than when the baseline was made.
    altered: Option<Case>,
}

/// A callback that reruns the job on other positions, after the given moves. It runs to the given
/// depth, or else to the first depth with a finding.
pub type Again<'a> = dyn Fn(&[Position], &[Move], Option<u32>) -> Vec<Finding> + 'a;

/// A finished job, with what is needed to rerun it on other positions.
pub struct Done<'a> {
    pub subject: &'a Subject<'a>,
    /// How many positions the job compared.
    pub positions: u64,
    pub limit: Limit,
    pub again: &'a Again<'a>,
}

impl Regression<'_> {
    /// Replays the baseline's bugs. Under `--time` this comes first, so that there is time for it.
    pub fn review(&mut self, subject: &Subject<'_>, limit: Limit) -> anyhow::Result<()> {
        self.review =
            Review::of(subject, self.baseline.fingerprints(), limit.share(REVIEWING_SHARE))?;
        Ok(())
    }

    /// Takes the known findings out of `findings`.
    pub fn apply(&mut self, findings: &mut Vec<Finding>, done: &Done<'_>) {
        let explain = |cases: &[Case]| {
            let roots: Vec<_> = cases.iter().map(|case| case.root).collect();
            (done.again)(&roots, &cases[0].path, Some(cases[0].depth))
        };
        let Sorted { new, accepted, regressions, altered } =
            self.review.sort(done.subject, std::mem::take(findings), explain);
        if !new.is_empty() {
            let is_search = done.subject.max_nodes.is_some();
            self.baseline.migrate(is_search, |position| (done.again)(&[position], &[], None));
        }
        let old = new
            .into_iter()
            .map(|finding| (self.baseline.entry_without_fingerprint(&finding), finding));
        let (entries, mut all): (Vec<_>, Vec<_>) =
            accepted.into_iter().map(|(entry, it)| (Some(entry), it)).chain(old).unzip();
        if self.is_recorded {
            // The report is still printed if the engine can no longer be started.
            let _ = record(done.subject, &mut all, done.positions, done.limit.with_grace());
        }
        for (entry, finding) in entries.into_iter().zip(all) {
            findings.extend(self.accept(entry, finding));
        }
        self.regressions = if self.args.update_baseline { Vec::new() } else { regressions };
        self.altered = altered.filter(|_| !self.args.update_baseline);
    }

    /// Removes the findings that the baseline accepts from a listing's findings, and returns for
    /// each whether it was known before this run. One baseline entry accepts one finding.
    pub fn apply_to_listing(&mut self, findings: &mut Vec<Finding>) -> Vec<bool> {
        let mut were_known = Vec::new();
        for finding in std::mem::take(findings) {
            let is_free = |entry: &usize| !self.entries.contains(&Some(*entry));
            let entry = self.baseline.entries_like(&finding).find(is_free);
            were_known.push(entry.is_some());
            findings.extend(self.accept(entry, finding));
        }
        were_known
    }

    /// Accepts a finding that has a baseline `entry`, or is about to get one. Returns any other.
    fn accept(&mut self, entry: Option<usize>, finding: Finding) -> Option<Finding> {
        if entry.is_none() && !self.args.update_baseline {
            return Some(finding);
        }
        self.entries.push(entry);
        self.accepted.push(finding);
        None
    }

    /// Rereads the saved suite and the baseline before adding to them, as another run may have
    /// changed them.
    pub fn store(&self, findings: &[Finding], failing: &[Case]) -> anyhow::Result<()> {
        let all = || findings.iter().chain(&self.accepted);
        let save = |path| update(path, |old| Ok(suite::extended(&decode(old), all(), failing)));
        let add = |path| {
            update(path, |old| {
                let mut stored = match decode(old).trim() {
                    "" => Baseline::default(),
                    text => Baseline::parse(text)?,
                };
                for (entry, finding) in self.entries.iter().zip(&self.accepted) {
                    match entry {
                        Some(entry) => stored.complete(&self.baseline.entries()[*entry], finding),
                        None => stored.add(finding),
                    }
                }
                Ok(stored.to_json())
            })
        };
        let suite = self.args.save.as_deref().filter(|_| all().next().is_some());
        outputs::all(suite.map(save).into_iter().chain(self.args.updated().map(add)))
    }

    /// Lines for the end of a text report: what the baseline accepted, and what it did not.
    pub fn text(&self) -> String {
        let entries = self.baseline.entries().iter().enumerate();
        let unseen = entries.filter(|(entry, _)| !self.entries.contains(&Some(*entry)));
        let regressed = self
            .regressions
            .iter()
            .map(|it| (it, "passed when the baseline was made, and fails now"));
        let altered =
            self.altered.iter().map(|it| (it, "failed in another way when the baseline was made"));
        let changed = regressed.chain(altered).map(|(Case { root, path, .. }, how)| {
            let moves = if path.is_empty() { "" } else { " moves " };
            format!("{root}{moves}{} {how}", spaced(path))
        });
        let left_out = Some(self.review.left_out as u64).filter(|&count| count > 0);
        let left_out = left_out.map(|count| {
            format!("{} of the baseline, as the time ran out", counted(count, "passing case"))
        });
        text::field("known", self.accepted.iter().map(wording::summary))
            + &text::field("changed", changed)
            + &text::field("left out", left_out)
            + &text::field(
                "not seen",
                unseen.map(|(_, it)| format!("{} (in the baseline)", it.cause)),
            )
    }

    /// A JSON report with the key `accepted`.
    pub fn json(&self, mut report: Value) -> Value {
        report["accepted"] = self.accepted.iter().map(json::finding).collect();
        report
    }
}
