//! The command line: arguments, printing, progress and exit codes.
//!
//! Each command is a file with an `Args` and a `run`. A `run` gives the `Verdict` of a job that
//! was done, or the error that kept it from being done.

mod asm;
mod check;
mod completions;
mod discover;
mod engine;
mod engines;
mod feed;
mod gdb;
mod init;
mod listing;
mod moves;
mod mutate;
mod options;
mod outputs;
mod perft;
mod play;
mod positions;
mod program;
mod regression;
mod replay;
mod reports;
mod run;
mod search;
mod signals;
mod terminal;
mod trace;
mod uci;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::finding::Finding;

/// Runs period chess engines in a CPU emulator beside a native reference, and explains where they
/// differ.
#[derive(Parser)]
#[command(name = "retroperft", version, max_term_width = 100, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

const AFTER_HELP: &str = "\
Try: retroperft check gen-8086@pawn-and

Exit codes: 0 no finding, 1 findings, 2 no verdict could be reached.";

#[derive(Subcommand)]
enum Command {
    // Comparing
    /// Compare an engine's moves with the reference's on many positions, and explain each bug
    Check(check::Args),
    /// Show an engine's move list beside the reference's
    Moves(moves::Args),
    /// Count the leaves of an engine's move tree
    Perft(perft::Args),
    /// Plant bugs in an engine, and count how many a set of positions catches
    Mutate(mutate::Args),
    /// Show the instructions that an engine executes, and what they change
    Trace(trace::Args),
    /// Be a GDB server on standard input and output, for `target remote | retroperft gdb ...`
    Gdb(gdb::Args),

    // Searching
    /// Compare two searches node for node, or follow one move for move
    Search(search::Args),

    // Assembling
    /// Assemble a source file
    Asm(asm::Args),
    /// Check a printed listing's bytes against its source, and find the repair by running it
    Listing(listing::Args),

    // Playing
    /// Referee games between two engines, or play one yourself
    Play(play::Args),
    /// Be a UCI engine, for a GUI or a match runner
    Uci(uci::Args),

    // Setting up
    /// Run a whole program at the terminal, with its own prompts
    Run(run::Args),
    /// Play a program, find its board and its move generator, and write its manifest
    Discover(discover::Args),
    /// List the bundled engines and their variants
    Engines(engines::Args),
    /// Write a manifest and a small engine to start from
    Init(init::Args),
    /// Print a completion script for a shell
    Completions(completions::Args),
}

impl Command {
    fn run(self) -> anyhow::Result<Verdict> {
        match self {
            Self::Check(args) => check::run(&args),
            Self::Moves(args) => moves::run(&args),
            Self::Perft(args) => perft::run(&args),
            Self::Mutate(args) => mutate::run(&args),
            Self::Trace(args) => trace::run(&args),
            Self::Gdb(args) => gdb::run(&args),
            Self::Search(args) => search::run(&args),
            Self::Asm(args) => asm::run(&args),
            Self::Listing(args) => listing::run(&args),
            Self::Play(args) => play::run(&args),
            Self::Uci(args) => uci::run(&args),
            Self::Run(args) => run::run(&args),
            Self::Discover(args) => discover::run(&args),
            Self::Engines(args) => engines::run(&args),
            Self::Init(args) => init::run(&args),
            Self::Completions(args) => completions::run(&args),
        }
    }
}

/// How a job ended, as its exit code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Verdict {
    /// The job finished, and found nothing wrong.
    Clean = 0,
    /// The job finished, and has findings.
    Findings = 1,
    /// The job could not be done, or not all of it. The cause has been printed.
    Incomplete = 2,
}

impl Verdict {
    fn of(findings: &[Finding]) -> Self {
        if findings.is_empty() { Self::Clean } else { Self::Findings }
    }

    /// The verdict of a job that was cut short. Any findings still count.
    fn of_part(findings: &[Finding]) -> Self {
        if findings.is_empty() { Self::Incomplete } else { Self::Findings }
    }
}

/// Runs the command that the process was started with.
pub fn run() -> ExitCode {
    let verdict = Cli::parse().command.run().unwrap_or_else(|error| {
        terminal::fail(&error);
        Verdict::Incomplete
    });
    ExitCode::from(verdict as u8)
}
