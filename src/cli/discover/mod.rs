//! `retroperft discover`: from a program's bytes and a few keystrokes to a manifest.

mod failure;

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use sha2::{Digest, Sha256};

use super::outputs::{ForceArgs, Outputs};
use super::program::{ProgramArgs, address};
use super::{Verdict, terminal};
use crate::chess::{Move, Position};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::discover::{Draft, SLOW_REPLY, Script, TypedMove, discover};
use crate::engine::{Computer, Keys};
use crate::files::write_whole;
use crate::finding::Invocation;
use crate::reference;

/// The start of the first line of a manifest that `discover` wrote. A checksum of the rest follows.
const HEADING: &str =
    "# Written by `retroperft discover`, which replaces it only while it is unedited:";
/// The length of the manifest's checksum, in hex digits.
const CHECKSUM_DIGITS: usize = 12;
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
    /// A move of yours, and the keys that enter it and make the program reply, such as
    /// 'a2a3=A2-A3\r'. Give several to get out of an opening book [default: try the usual ways to
    /// type a move]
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
        let explained =
            |failure| Diagnostics::from(failure::explain(&failure, self, program, computer));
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
