//! `retroperft discover`: from a program's bytes and a few keystrokes to a manifest.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use sha2::{Digest, Sha256};

use super::outputs::{ForceArgs, Outputs};
use super::program::{OutputFilter, ProgramArgs, address};
use super::{Verdict, terminal};
use crate::chess::{Color, Move, Position};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::discover::{Cause, Draft, Failure, Output, SLOW_REPLY, Script, TypedMove, discover};
use crate::engine::{Computer, Keys};
use crate::files::write_whole;
use crate::finding::Invocation;
use crate::reference;

/// The start of the first line of a manifest that `discover` wrote. A checksum of the rest follows.
const HEADING: &str =
    "# Written by `retroperft discover`, which replaces it only while it is unedited:";
/// The length of the manifest's checksum, in hex digits.
const CHECKSUM_DIGITS: usize = 12;
/// How many of a program's last output lines an error shows, and the most characters of each.
const LAST_LINES: usize = 12;
const LAST_COLUMNS: usize = 100;
/// The width of a manifest's comments.
const COMMENT_COLUMNS: usize = 100;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    program: ProgramArgs,
    #[command(flatten)]
    play: PlayArgs,
    /// The manifest to write [default: the program's name with .toml, in this folder]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    force: ForceArgs,
}

/// The flags that say how to make a program move.
#[derive(Clone, clap::Args)]
pub struct PlayArgs {
    /// One of your moves, and the keys that make it and have it answered, such as
    /// 'a2a3=A2-A3\r'. Give more to get out of an opening book [default: the usual spellings]
    #[arg(long = "move", value_name = "UCI=KEYS", value_parser = typed_move)]
    typed_moves: Vec<TypedMove>,
    /// For firmware with no console: the routine that generates or searches White's moves. Any
    /// given before it are called first, to set up a new game
    #[arg(long = "call", value_name = "ROUTINE", conflicts_with_all = ["typed_moves", "keys"])]
    calls: Vec<String>,
}

fn typed_move(text: &str) -> Result<TypedMove, String> {
    let (mv, keys) =
        text.split_once('=').ok_or("expected a move and its keys, as in a2a3=A2-A3")?;
    let mv = mv.parse::<Move>().map_err(|error| error.to_string())?;
    Ok(TypedMove { mv, keys: Keys::parse(keys)?.0 })
}

pub fn run(args: &Args) -> anyhow::Result<Verdict> {
    let named =
        || Path::new(args.program.image.file_name().unwrap_or_default()).with_extension("toml");
    let output = args.output.clone().unwrap_or_else(named);
    let computer = args.program.load()?;
    claim(&mut args.force.outputs(computer.files()), &output)?;
    let draft = args.play.discover(&args.program, &computer)?;
    write(&draft, &output)?;

    let mut report = String::new();
    for note in &draft.notes {
        writeln!(report, "{:>14}  {}", note.topic, note.words)?;
    }
    let name = output.display().to_string();
    let check = Invocation { engine: vec![name.clone()] }.command("check", [""; 0]);
    terminal::print(&format!("{report}\nWrote {name}. Try:\n\n  {check}\n"))?;
    Ok(Verdict::Clean)
}

impl PlayArgs {
    /// Runs discovery on a program.
    pub fn discover<'a>(
        &self,
        program: &ProgramArgs,
        computer: &'a Computer,
    ) -> anyhow::Result<Draft<'a>> {
        if let Some(TypedMove { mv, .. }) = self.typed_moves.first() {
            let start = Position::start();
            let replies =
                reference::legal_moves(&start).into_iter().map(|first| start.after(first));
            let is_first =
                replies.chain([start]).any(|position| reference::is_legal(&position, *mv));
            ensure!(is_first, "{mv} is not a first move for White or for Black");
        }
        let calls =
            self.calls.iter().map(|name| routine(name, computer)).collect::<Result<_, _>>()?;
        let script =
            Script { keys: program.machine.keys.0.clone(), moves: self.typed_moves.clone(), calls };
        let explained = |failure| Diagnostics::from(explain(&failure, self, program, computer));
        let draft = discover(computer, &script, warn_of_slowness).map_err(explained)?;
        let shortfall = match &draft.play {
            None if self.calls.is_empty() => {
                Some("the program could not be played, so only its move lists are checked")
            }
            Some(play) if !play.habits.answers => {
                Some("the program made no move of its own, so only typed moves are checked")
            }
            _ => None,
        };
        if let Some(message) = shortfall {
            let help = "if it answers only after a command, add that to your first move: \
                        `--move 'a2a3=a2a3\\rgo\\r'`";
            terminal::tell(&Diagnostic::warning(message).with_help(help.to_owned()));
        }
        Ok(draft)
    }

    /// These flags as command-line words.
    pub fn words(&self) -> Vec<String> {
        let moves = self.typed_moves.iter().map(|typed| {
            ["--move".to_owned(), format!("{}={}", typed.mv, Keys(typed.keys.clone()))]
        });
        moves
            .chain(self.calls.iter().map(|name| ["--call".to_owned(), name.clone()]))
            .flatten()
            .collect()
    }
}

fn warn_of_slowness() {
    let message = format!(
        "the program has not answered the first move after {} million instructions, so this may \
         take many minutes",
        SLOW_REPLY / 1_000_000
    );
    let help = "unless it hangs, lower its level with `--keys`, or its depth in its source";
    terminal::tell(&Diagnostic::warning(message).with_help(help.to_owned()));
}

/// Refuses to overwrite a file unless it is an unedited manifest that [`write`] produced.
pub fn claim(outputs: &mut Outputs, path: &Path) -> anyhow::Result<()> {
    let is_unedited = |old: &str| {
        old.split_once('\n').is_some_and(|(first, rest)| first.trim_end() == heading(rest))
    };
    outputs.claim([path], "a manifest as `discover` wrote it", is_unedited)
}

fn heading(rest: &str) -> String {
    let lines = Vec::from_iter(rest.lines()).join("\n");
    format!("{HEADING} {}", &hex::encode(Sha256::digest(lines))[..CHECKSUM_DIGITS])
}

/// Writes a discovered manifest, with its notes as comments.
pub fn write(draft: &Draft<'_>, path: &Path) -> anyhow::Result<()> {
    let mut text = String::new();
    for note in &draft.notes {
        let mut line = "#".to_owned();
        for word in format!("{}: {}.", note.topic, note.words).split_whitespace() {
            if line.len() + word.len() >= COMMENT_COLUMNS {
                writeln!(text, "{}", std::mem::replace(&mut line, "#  ".to_owned()))?;
            }
            write!(line, " {word}")?;
        }
        writeln!(text, "{line}")?;
    }
    write!(text, "\n{}", draft.computer.manifest(draft.document(), &|file| seen_from(path, file)))?;
    Ok(write_whole(path, format!("{}\n{text}", heading(&text)).as_bytes())?)
}

/// The code pointer that an address or a symbol stands for.
fn routine(name: &str, computer: &Computer) -> anyhow::Result<u32> {
    let symbol = computer.program().image.symbols.get(name).and_then(|value| value.try_into().ok());
    let known = symbol.or(address(name).ok());
    known
        .with_context(|| format!("`{name}` is neither one of the program's symbols nor an address"))
}

/// A file's path relative to the manifest, so that the two can be moved together. A bundled file
/// keeps its name, and an absolute path stays absolute unless it lies below the manifest's folder.
fn seen_from(manifest: &Path, file: &Path) -> String {
    let folder =
        Path::new(".").join(manifest).parent().and_then(|parent| parent.canonicalize().ok());
    let way = folder
        .zip(file.canonicalize().ok())
        .and_then(|(folder, whole)| pathdiff::diff_paths(whole, folder));
    let way = way.filter(|way| file.is_relative() || !way.starts_with(".."));
    way.as_deref().unwrap_or(file).display().to_string()
}

fn explain(
    failure: &Failure,
    args: &PlayArgs,
    program: &ProgramArgs,
    computer: &Computer,
) -> Diagnostic {
    let (keys, moves) = if args.calls.is_empty() {
        (
            "`--keys` must lead to a new game with your first move awaited; `retroperft run` shows what to type",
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
            "the program has made White's first move, and the first `--move` is no answer to it",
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
    let output = match &failure.output {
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
    let last = Vec::from_iter(last.iter().map(line_end));
    diagnostic.with_help(match last.is_empty() {
        true => args.calls.is_empty().then(|| "the program printed nothing".to_owned()),
        false => Some(format!("the program's last output was:\n{}", last.join("\n"))),
    })
}
