//! The flags that say how an engine is loaded and run, and which rules it follows.

use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::chess::{CastlingTest, Legality, Rules};
use crate::cli::{options, outputs, signals, terminal};
use crate::engine::{self, Factory};
use crate::finding::Invocation;
use crate::machine::Emulator;

#[derive(Clone, clap::Args)]
pub struct EngineFlags {
    /// The ROM or listing that the manifest names but does not ship
    #[arg(long, value_name = "FILE", help_heading = "Engine")]
    pub(super) image: Option<PathBuf>,
    /// The symbol file for that image, if it is a different build from the manifest's
    #[arg(long, value_name = "FILE", help_heading = "Engine")]
    pub(super) symbols: Option<PathBuf>,
    /// What runs the engine. Unicorn needs a build with `--features unicorn`
    /// [default: native, or unicorn for a CPU that has no native core]
    #[arg(long, value_name = "NAME", help_heading = "Engine")]
    pub(super) emulator: Option<BackEnd>,
    /// Without a manifest: moves may leave the king attacked. The value says which of the king's
    /// squares are tested before castling
    #[arg(long, value_name = "CASTLING", help_heading = "Engine")]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "all")]
    pseudo_legal: Option<CastlingTestFlag>,
    /// Without a manifest: rules that the engine leaves out on purpose
    #[arg(long, value_name = "RULES", value_delimiter = ',', help_heading = "Engine")]
    without: Vec<RuleFlag>,
    /// For a process: the time for each answer [default: 10, and ten times as much for each ply
    /// beyond 3]
    #[arg(long, value_name = "SECONDS", value_parser = options::seconds)]
    #[arg(help_heading = "Engine")]
    timeout: Option<Duration>,
    /// For a process: log its input and output to this file
    #[arg(long, value_name = "FILE", help_heading = "Engine")]
    log: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(super) enum BackEnd {
    /// retroperft's own core, which counts cycles, and compiles hot code
    Native,
    /// The same core, with nothing compiled
    Interpreter,
    /// Unicorn, with the same guards
    Unicorn,
    /// Both side by side; it is a finding if they disagree
    Both,
    /// For `perft`: Unicorn with a budget, and no guard on memory or the stack
    UnicornBare,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum CastlingTestFlag {
    All,
    StartAndPath,
    Start,
    None,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum RuleFlag {
    Castling,
    EnPassant,
    Promotion,
    UnderPromotion,
    DoubleStep,
}

impl EngineFlags {
    /// Loads the engine called `name`, and prints its warnings.
    pub fn open(&self, name: &str) -> anyhow::Result<Box<dyn Factory>> {
        if engine::process::is_named(name) {
            signals::handle_interrupt();
        }
        self.log.as_deref().map_or(Ok(()), outputs::keep_log)?;
        let opened = engine::open(name, &self.options())?;
        opened.warnings.iter().for_each(terminal::tell);
        Ok(opened.factory)
    }

    /// The files that the flags name.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.image.iter().chain(&self.symbols).chain(&self.log).map(PathBuf::as_path)
    }

    /// Whether `--image` or `--symbols` was given.
    pub fn names_program_files(&self) -> bool {
        self.image.is_some() || self.symbols.is_some()
    }

    /// A copy of these flags with another engine's `--image` and `--symbols`.
    pub fn with_files(&self, image: Option<PathBuf>, symbols: Option<PathBuf>) -> Self {
        Self { image, symbols, ..self.clone() }
    }

    /// The options that these flags stand for.
    pub fn options(&self) -> engine::Options {
        engine::Options {
            image: self.image.clone(),
            listing: Default::default(),
            symbols: self.symbols.clone(),
            rules: self.rules(),
            timeout: self.timeout,
            emulator: self.emulator.map(|back_end| match back_end {
                BackEnd::Native => Emulator::Native,
                BackEnd::Interpreter => Emulator::Interpreter,
                BackEnd::Unicorn => Emulator::Unicorn,
                BackEnd::Both => Emulator::Both,
                BackEnd::UnicornBare => Emulator::UnicornBare,
            }),
        }
    }

    pub(super) fn rules(&self) -> Rules {
        let mut rules = Rules::STANDARD;
        if let Some(squares) = self.pseudo_legal {
            rules.legality = Legality::PseudoLegal;
            rules.castling_test = match squares {
                CastlingTestFlag::All => CastlingTest::All,
                CastlingTestFlag::StartAndPath => CastlingTest::StartAndPath,
                CastlingTestFlag::Start => CastlingTest::Start,
                CastlingTestFlag::None => CastlingTest::None,
            };
        }
        for rule in &self.without {
            match rule {
                RuleFlag::Castling => rules.castling = false,
                RuleFlag::EnPassant => rules.en_passant = false,
                RuleFlag::Promotion => rules.promotion = false,
                RuleFlag::UnderPromotion => rules.under_promotion = false,
                RuleFlag::DoubleStep => rules.double_step = false,
            }
        }
        rules
    }

    /// The arguments that name the engine `name` with these flags, for a `repeat` command.
    pub fn invocation(&self, name: &str) -> Invocation {
        let mut engine = vec![name.to_owned()];
        let shown = |path: &Option<PathBuf>| path.as_ref().map(|path| path.display().to_string());
        engine.extend(options::words([
            ("--image", shown(&self.image)),
            ("--symbols", shown(&self.symbols)),
        ]));
        engine
            .extend(self.pseudo_legal.map(|squares| format!("--pseudo-legal={}", word(&squares))));
        // The JIT changes no result, so a report is the same without it.
        let emulator = self.emulator.iter().filter(|&&name| name != BackEnd::Interpreter);
        engine.extend(emulator.flat_map(|name| ["--emulator".to_owned(), word(name)]));
        engine.extend(self.without.iter().flat_map(|rule| ["--without".to_owned(), word(rule)]));
        engine.extend(self.timeout.map(|time| format!("--timeout={}", time.as_secs_f64())));
        Invocation { engine }
    }
}

/// A flag's value as it is spelled on the command line.
fn word(value: &impl clap::ValueEnum) -> String {
    value.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}
