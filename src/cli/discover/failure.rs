//! Explains why `discover` could not write a manifest.

use super::PlayArgs;
use crate::chess::Color;
use crate::cli::program::{OutputFilter, ProgramArgs};
use crate::diagnostic::Diagnostic;
use crate::discover::{Cause, Failure, Output};
use crate::engine::Computer;

/// How many of a program's last output lines an error shows, and the most characters of each.
const LAST_LINES: usize = 12;
const LAST_COLUMNS: usize = 100;

/// The error for a failed discovery, with advice on the flags and the end of the program's output.
pub fn explain(
    failure: &Failure,
    args: &PlayArgs,
    program: &ProgramArgs,
    computer: &Computer,
) -> Diagnostic {
    let (keys, moves) = if args.calls.is_empty() {
        (
            "`--keys` must start a new game and stop at the prompt for your first move; `retroperft run` shows what to type",
            "give that move with `--move UCI=KEYS`, with every key that the program needs before it answers",
        )
    } else {
        (
            "the start position must be in memory before the last `--call`; name a routine that sets it up in an earlier one",
            "the last `--call` must generate or search White's moves, and take no arguments",
        )
    };
    let error = |message: &str, help: &str| Diagnostic::error(message).with_help(help.to_owned());
    let diagnostic = match &failure.cause {
        Cause::Crash(crash) => program.crash(crash, computer),
        Cause::Ended => error("the program ended before a game began", keys),
        Cause::NeverWaits(whereabouts) => {
            error(&format!("the program never came to wait for a move: {whereabouts}"), keys)
        }
        Cause::NoAnswer => {
            error("the program took the first move, but no answer showed on its board", moves)
        }
        Cause::NoBoard => {
            error("the start position of chess is nowhere in the program's memory", keys)
        }
        Cause::NoSpelling(mv) => error(
            &format!("the program has a board, but accepted none of the usual ways to type {mv}"),
            moves,
        )
        .with_help(keys.to_owned()),
        Cause::OtherSide(Color::White) => {
            error("the board has White to move, but the first `--move` is Black's", keys)
        }
        Cause::OtherSide(Color::Black) => error(
            "the program has made White's first move, and the first `--move` is not a legal reply",
            "give one of Black's, such as `--move a7a6=KEYS`",
        ),
        Cause::MoveNotMade(mv) => error(
            &format!("the program has a board, but the keys for {mv} did not make that move"),
            moves,
        )
        .with_help(keys.to_owned()),
        Cause::Mirrored => error(
            "judging by the first `--move`, the board's king moves like a queen",
            "its keys probably make the move on the other wing, such as h2h3 for a2a3",
        ),
        Cause::NoGenerator => error(
            "the board was found, but no move generator was seen to run on a position written to it",
            if args.calls.is_empty() {
                "if the program answered from a book, give more moves with `--move`"
            } else {
                moves
            },
        ),
        Cause::Unproved(reason) => Diagnostic::error(format!(
            "a generator was found, but its manifest does not work: {reason}"
        )),
    };
    let last = last_lines(&failure.output);
    diagnostic.with_help(match last.is_empty() {
        true => args.calls.is_empty().then(|| "the program printed nothing".to_owned()),
        false => Some(format!("the program's last output was:\n{}", last.join("\n"))),
    })
}

/// The last lines that the program printed or showed, without control characters.
fn last_lines(output: &Output) -> Vec<String> {
    let output = match output {
        Output::Printed(codes) => OutputFilter::default().show(codes),
        Output::Screen(text) => text.clone(),
    };
    let output =
        console::strip_ansi_codes(&output).replace(|c: char| c.is_control() && c != '\n', " ");
    let lines: Vec<_> = output.lines().map(str::trim_end).filter(|line| !line.is_empty()).collect();
    let last = &lines[lines.len().saturating_sub(LAST_LINES)..];
    let line_end = |line: &&str| {
        String::from_iter(line.chars().skip(line.chars().count().saturating_sub(LAST_COLUMNS)))
    };
    last.iter().map(line_end).collect()
}
