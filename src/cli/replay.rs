//! The flags that select an engine call to replay, and one execution of an instruction in it.

use std::num::NonZeroUsize;

use anyhow::bail;

use super::options;
use crate::chess::{Move, Position, Rules};
use crate::finding::{Case, Replay, Stage};
use crate::image::Address;
use crate::job::trace::PassNumber;
use crate::reference::reason_against;

#[derive(clap::Args)]
pub struct ReplayArgs {
    /// The position
    #[arg(long, value_name = "FEN", value_parser = options::fen, default_value = "startpos")]
    fen: Position,
    /// Have the engine play these moves from it first, such as "e1d1 e8d7"
    #[arg(long, value_name = "MOVES", value_delimiter = ' ', conflicts_with = "setup")]
    moves: Vec<Move>,
    /// Trace the engine as it makes this move, such as e2e4, instead of its move generation
    #[arg(long, value_name = "MOVE", group = "work")]
    make: Option<Move>,
    /// Trace the engine as it takes this move back
    #[arg(long, value_name = "MOVE", group = "work")]
    unmake: Option<Move>,
    /// Trace the manifest's [setup], or a [boot] that fails
    #[arg(long, group = "work")]
    setup: bool,
    /// Go to the instruction at this address, in hexadecimal as listings give it
    #[arg(long, value_name = "ADDRESS", value_parser = address)]
    at: Option<Address>,
    /// Which execution of that instruction, counted from the start of the set-up [default: 1]
    #[arg(long, value_name = "N", requires = "at")]
    pass: Option<NonZeroUsize>,
    /// A position to compare with, as "FEN" or "FEN moves e2e4". Its most similar execution is
    /// shown alongside. With --make or --unmake, its last move is the one traced
    #[arg(long, value_name = "POSITION", requires = "at", value_parser = line)]
    beside: Option<(Position, Vec<Move>)>,
}

fn address(text: &str) -> Result<Address, String> {
    let digits = text.trim_start_matches("0x").trim_start_matches('$');
    u32::from_str_radix(digits, 16)
        .map(Address)
        .map_err(|_| "expected a hexadecimal address".into())
}

fn line(text: &str) -> Result<(Position, Vec<Move>), String> {
    let (fen, moves) = text.split_once(" moves ").unwrap_or((text, ""));
    let moves = moves.split_whitespace().map(|mv| mv.parse().map_err(|error| format!("{error}")));
    Ok((options::fen(fen)?, moves.collect::<Result<_, _>>()?))
}

impl ReplayArgs {
    /// The call to replay, or an error if its moves are illegal under `rules`.
    pub fn replay(&self, rules: Rules) -> anyhow::Result<Replay> {
        let stage = match (self.make, self.unmake) {
            (Some(mv), _) => Stage::Make(mv),
            (_, Some(mv)) => Stage::Unmake(mv),
            _ if self.setup => Stage::SetUp,
            _ => Stage::Generate,
        };
        playable(Replay { root: self.fen, path: self.moves.clone(), stage }, rules)
    }

    /// The replayed request, applied to the position of `--beside`.
    pub fn beside(&self, rules: Rules) -> anyhow::Result<Option<Replay>> {
        let Some((root, mut path)) = self.beside.clone() else { return Ok(None) };
        let own = self.replay(rules)?;
        let focus = own.stage.mv().map(|mv| path.pop().unwrap_or(mv));
        let replay = own.in_case(&Case { root, path, depth: 1 }, focus);
        replay.map(|replay| playable(replay, rules)).transpose()
    }

    /// The execution that `--at` and `--pass` select, if any.
    pub fn pass(&self) -> Option<PassNumber> {
        Some(PassNumber { at: self.at?, number: self.pass.map_or(1, NonZeroUsize::get) })
    }
}

fn playable(replay: Replay, rules: Rules) -> anyhow::Result<Replay> {
    let mut position = replay.root;
    for &mv in &replay.path {
        if let Some(reason) = reason_against(&position, mv, rules) {
            bail!("{mv} is illegal in {position}: {reason}");
        }
        position.play(mv);
    }
    Ok(replay)
}
