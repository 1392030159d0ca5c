//! The two players' names, and which of them `--image` is for.

use std::path::{Path, PathBuf};

use anyhow::bail;

use crate::cli::engine::{ENGINE_HELP, EngineFlags};
use crate::cli::terminal;
use crate::diagnostic::Diagnostic;
use crate::engine;
use crate::engine::without_variant;
use crate::job::play::{Entrant, capabilities_of};

/// The name of a side that is played at the terminal.
pub const HUMAN: &str = "human";

#[derive(clap::Args)]
pub struct PlayerArgs {
    #[arg(value_name = "WHITE", help = format!("`{HUMAN}`, or an engine. {ENGINE_HELP}"))]
    white: String,
    /// Black's player, named as White's is
    #[arg(value_name = "BLACK")]
    black: String,
    #[command(flatten)]
    flags: EngineFlags,
    /// Black's image, where both engines need one
    #[arg(long, value_name = "FILE", help_heading = "Engine")]
    black_image: Option<PathBuf>,
    /// Black's symbols
    #[arg(long, value_name = "FILE", help_heading = "Engine")]
    black_symbols: Option<PathBuf>,
}

impl PlayerArgs {
    /// The files that the engines may be loaded from.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let black = self.black_image.iter().chain(&self.black_symbols).map(PathBuf::as_path);
        let manifests = [&self.white, &self.black].map(|name| Path::new(without_variant(name)));
        self.flags.files().chain(black).chain(manifests)
    }

    /// Loads White's engine and Black's. A person has none.
    pub fn open(&self) -> anyhow::Result<[Option<Entrant>; 2]> {
        let enter = |name: &str, flags: &EngineFlags| -> anyhow::Result<_> {
            if name == HUMAN {
                return Ok(None);
            }
            let engine = flags.open(name)?;
            capabilities_of(&*engine)?;
            Ok(Some(Entrant { engine, invocation: flags.invocation(name) }))
        };
        let [white, black] = self.share_files()?;
        Ok([enter(&self.white, &white)?, enter(&self.black, &black)?])
    }

    /// Each side's flags. `--image` and `--symbols` go to the engine that cannot do without them,
    /// or else to the first that is emulated.
    fn share_files(&self) -> anyhow::Result<[EngineFlags; 2]> {
        let with = self.flags.clone();
        let black = with.with_files(self.black_image.clone(), self.black_symbols.clone());
        if !with.names_program_files() || black.names_program_files() {
            return Ok([with, black]);
        }
        let without = black;
        let need = |name: &str| match name {
            HUMAN => ImageNeed::None,
            _ => match engine::open(name, &without.options()) {
                Ok(opened) if opened.factory.emulated().is_none() => ImageNeed::None,
                Ok(_) => ImageNeed::Optional,
                Err(_) => ImageNeed::Required,
            },
        };
        Ok(match (need(&self.white), need(&self.black)) {
            (ImageNeed::None, ImageNeed::None) => {
                bail!("neither side is an emulated engine, which --image and --symbols are for")
            }
            (ImageNeed::Required, ImageNeed::Required)
                if without_variant(&self.white) == without_variant(&self.black) =>
            {
                [with.clone(), with]
            }
            (ImageNeed::Required, ImageNeed::Required) => {
                let hint =
                    format!("--image is for {}; give Black's with --black-image", self.white);
                terminal::tell(&Diagnostic::warning(hint));
                [with, without]
            }
            (white, black) if white >= black => [with, without],
            _ => [without, with],
        })
    }
}

/// Whether a player needs an `--image`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum ImageNeed {
    None,
    Optional,
    Required,
}
