//! `retroperft listing`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::options::{Format, FormatArgs, RunArgs, assembling_cpu};
use super::outputs::{self, ForceArgs};
use super::regression::RegressionArgs;
use super::reports::ReportArgs;
use super::{Verdict, options, terminal};
use crate::cpu::Model;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::engine::Emulated;
use crate::files::{Location, source_file, write_whole};
use crate::finding::Invocation;
use crate::job::repair::{self, Repair};
use crate::listing::{Audit, Columns, Correction, Undecided};
use crate::report::listing::ListingResults;
use crate::report::page::Page;
use crate::syntax::Dialect;
use crate::{engine, listing, report};

#[derive(clap::Args)]
pub struct Args {
    /// The listing. `sample-8086.lst` is bundled, and has three misprints
    file: PathBuf,
    /// The CPU: 8086, 80186, avr, z80 or 6502 [default: the one that fits the file]
    #[arg(long, value_parser = assembling_cpu)]
    cpu: Option<&'static Model>,
    /// The assembler that printed the listing [default: any for its CPU]
    #[arg(long, value_name = "NAME", value_parser = Dialect::named)]
    dialect: Option<&'static Dialect>,
    /// Where the address, the bytes and the source stand in a line, such as 1-4,6-14,20- [default:
    /// worked out from the file]
    #[arg(long, value_name = "A,B,S", conflicts_with = "scan")]
    columns: Option<Columns>,
    /// The file is raw OCR text: restore it first [default: if it has a scanner's faults]
    #[arg(long)]
    scan: bool,
    /// Compare it with a separate dump of its bytes: printed rows, or an image file
    #[arg(long, value_name = "FILE")]
    dump: Option<PathBuf>,
    /// Test each possible correction of the misprints in this engine, whose manifest loads a
    /// listing
    #[arg(long, value_name = "ENGINE")]
    engine: Option<String>,
    /// Write a corrected copy: with the corrections that play correctly or, without --engine, those
    /// that the listing itself settles
    #[arg(long, value_name = "OUT")]
    write: Option<PathBuf>,
    /// List the lines of these kinds
    #[arg(long, value_name = "KINDS", value_delimiter = ',')]
    #[arg(value_parser = ["checked", "unchecked", "ignored"])]
    lines: Vec<String>,
    #[command(flatten)]
    run: RunArgs,
    #[command(flatten)]
    output: FormatArgs,
    #[command(flatten)]
    force: ForceArgs,
    #[command(flatten)]
    reports: ReportArgs,
    /// Accept the findings of this JSON report, and fail only on new ones
    #[arg(long, value_name = "FILE", help_heading = "Reports")]
    baseline: Option<PathBuf>,
    /// Add this run's findings to the baseline, and create it if need be
    #[arg(long, requires = "baseline", help_heading = "Reports")]
    update_baseline: bool,
}

pub fn run(args: &Args) -> anyhow::Result<Verdict> {
    let source = Location::supplied(&args.file);
    let name = source.to_string();
    let bytes = source.read_bytes()?;
    listing::refuse_picture(&name, &bytes).map_err(Diagnostics::from)?;
    let file = source_file(name, &bytes);
    let mut stated = listing::Options {
        model: args.cpu,
        dialect: args.dialect,
        columns: args.columns,
        is_scan: args.scan,
    };
    let image = Some(args.file.clone());
    let options = engine::Options { image, listing: stated, ..engine::Options::default() };
    // The engine's warning about misprints is dropped, as this command reports them in full.
    let engine = args.engine.as_ref().map(|name| engine::open(name, &options)).transpose()?;
    let engine = engine.as_ref().map(|opened| &*opened.factory);
    let program = engine.and_then(|engine| engine.emulated().map(Emulated::program));
    let origins = program.into_iter().flat_map(|program| program.image.origins());
    let sources: BTreeSet<&Path> =
        origins.map(|origin| Path::new(origin.line.file.name())).collect();
    let inputs = [args.file.as_path()].into_iter().chain(args.engine.as_deref().map(Path::new));
    let baseline = RegressionArgs::of_baseline(args.baseline.clone(), args.update_baseline);
    let inputs = inputs.chain(args.dump.as_deref()).chain(baseline.files());
    let mut outputs = args.force.outputs(inputs.chain(sources));
    let mut regression = baseline.open(&mut outputs, args.output.format)?;
    args.reports.claim(&mut outputs)?;
    stated.model = args.cpu.or(program.map(|program| program.model));
    let mut audit = listing::audit(&file, &stated).map_err(Diagnostics::from)?;
    outputs.claim(&args.write, "a copy of this listing", |old| is_copy(old, &audit.file.text()))?;
    let lines: Vec<_> = args.lines.iter().map(String::as_str).collect();
    if let Some(error) = audit.misreading().map(Diagnostics::from) {
        if !lines.is_empty() && matches!(args.output.format, Format::Text) {
            terminal::print(&report::listing::lines(&audit, &lines))?;
        }
        return Err(error.into());
    }
    if let Some(path) = &args.dump {
        let contents = Location::supplied(path).read_bytes()?;
        audit.compare_dump(&path.display().to_string(), &contents).map_err(Diagnostics::from)?;
    }
    let repair = engine.map(|engine| {
        let bar = terminal::progress(None, "combinations");
        let mended = args.write.as_ref().unwrap_or(&args.file).display().to_string();
        let name = args.engine.clone().unwrap_or_default();
        let check = Invocation { engine: vec![name, "--image".to_owned(), mended] };
        let seed = args.run.seed;
        let jobs = args.run.jobs();
        let repair = repair::repair(engine, &audit, seed, jobs, &check, || bar.inc(1));
        bar.finish_and_clear();
        repair
    });
    let repair = repair.transpose()?;

    let mut findings = repair::findings(&audit, repair.as_ref(), &invocation(args));
    let accepted = regression.apply_to_listing(&mut findings);
    let written = args.write.as_ref().map(|path| write(path, &audit, repair.as_ref(), &accepted));
    let (written, is_written) = match written.transpose() {
        Ok(written) => (written.flatten(), Ok(())),
        Err(error) => (None, Err(error)),
    };
    let results =
        ListingResults { audit: &audit, repair: repair.as_ref(), findings: &findings, written };
    let text = || results.text(&lines) + &regression.text();
    let printed = args.output.print(text, || regression.json(results.json(&lines)));
    let page = || Page { accepted: &regression.accepted, ..results.page() };
    let reported = args.reports.outputs().next().map(|_| args.reports.write(&page()));
    let stored = regression.store(&findings, &[]);
    outputs::all([printed, is_written, stored].into_iter().chain(reported))?;
    Ok(Verdict::of(&findings))
}

/// Whether `old` is a copy of `listing`: most of its lines are equal, or differ by a misprint or
/// two.
fn is_copy(old: &str, listing: &str) -> bool {
    /// How many characters of a line are compared. Edit distance takes quadratic time.
    const COMPARED: usize = 100;
    /// The least share of a line that a corrected copy keeps.
    const LEAST_SIMILARITY: f64 = 0.8;
    let known: BTreeSet<&str> = listing.lines().collect();
    let start = |line: &str| line.chars().take(COMPARED).collect::<String>();
    let beside = listing.lines().chain(std::iter::repeat(""));
    let lines: Vec<_> = old.lines().zip(beside).filter(|(old, _)| !old.trim().is_empty()).collect();
    let is_kept = |(old, new): &&(&str, &str)| {
        known.contains(old)
            || strsim::normalized_levenshtein(&start(old), &start(new)) >= LEAST_SIMILARITY
    };
    lines.iter().filter(is_kept).count() * 2 > lines.len()
}

fn invocation(args: &Args) -> Invocation {
    let mut engine = vec![args.file.display().to_string()];
    engine.extend(options::words([
        ("--cpu", args.cpu.map(|model| model.name.to_owned())),
        ("--dialect", args.dialect.map(|dialect| dialect.name.to_owned())),
        ("--columns", args.columns.map(|columns| columns.to_string())),
        ("--dump", args.dump.as_ref().map(|path| path.display().to_string())),
        ("--engine", args.engine.clone()),
    ]));
    engine.extend(args.scan.then(|| "--scan".to_owned()));
    Invocation { engine }
}

/// Writes the corrected listing, unless no reading plays correctly. A misprint that has been
/// `accepted` is left as it is.
fn write(
    path: &Path,
    audit: &Audit,
    repair: Option<&Repair>,
    accepted: &[bool],
) -> anyhow::Result<Option<(String, Correction)>> {
    let played = repair.and_then(|repair| repair.correct.first());
    // A restored scan is written even if no repair of its disputed lines plays correctly.
    if repair.is_some() && played.is_none() && audit.scan.is_none() {
        let why = format!("{} is not written, as no reading plays correctly", path.display());
        terminal::tell(&Diagnostic::warning(why));
        return Ok(None);
    }
    let choices = audit.misprints.iter().enumerate().map(|(number, misprint)| match played {
        Some(combination) => Ok(combination[number]),
        None if accepted[number] => Err(Undecided::Accepted),
        None => misprint.decided(),
    });
    let correction = audit.corrected(choices);
    write_whole(path, &correction.bytes)?;
    Ok(Some((path.display().to_string(), correction)))
}
