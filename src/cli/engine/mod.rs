//! The arguments that name an engine, or a whole program from which one is discovered.

mod flags;

use std::path::{Path, PathBuf};

use anyhow::{Context, bail};

use self::flags::BackEnd;
pub use self::flags::EngineFlags;
use super::discover::{self, PlayArgs};
use super::options;
use super::outputs::Outputs;
use super::program::{MachineArgs, OwnCore, ProgramArgs};
use crate::chess::Rules;
use crate::diagnostic::Diagnostics;
use crate::engine::{self, Factory, Purpose};
use crate::finding::Invocation;

/// The `--help` text for an engine's name.
pub const ENGINE_HELP: &str = "A bundled engine (see `retroperft engines`) or a manifest's path, \
    either with @VARIANT; `reference`; `uci:COMMAND`; `xboard:COMMAND`; `perftree:COMMAND`; \
    or `nodes:COMMAND`";
/// The extra `--help` text for commands that also take a whole program.
const PROGRAM_HELP: &str = "Or a whole program, for which `discover` is run first";

/// One engine and its flags.
#[derive(clap::Args)]
pub struct EngineArgs {
    #[arg(value_name = "ENGINE", help = format!("{ENGINE_HELP}. {PROGRAM_HELP}"))]
    pub name: String,
    #[command(flatten)]
    pub flags: EngineFlags,
    #[command(flatten, next_help_heading = "Whole program")]
    machine: MachineArgs,
    #[command(flatten, next_help_heading = "Whole program")]
    play: PlayArgs,
    #[command(flatten, next_help_heading = None)]
    end_of_heading: NoArgs,
}

/// An empty group of flags, which ends the previous heading in `--help`.
#[derive(clap::Args)]
struct NoArgs {}

impl EngineArgs {
    /// Loads the engine, prints its warnings, and makes sure that it can be run.
    pub fn open(&self, purpose: Purpose) -> anyhow::Result<Box<dyn Factory>> {
        let engine = self.load()?;
        dry_run(&*engine, purpose)?;
        Ok(engine)
    }

    /// Loads the engine, and prints its warnings.
    pub fn load(&self) -> anyhow::Result<Box<dyn Factory>> {
        if self.flags.emulator == Some(BackEnd::UnicornBare) {
            bail!("`--emulator unicorn-bare` leaves out the guards, and is only for `perft`");
        }
        self.open_to_count()
    }

    /// Loads the engine for `perft`, which alone may run without the emulator's guards.
    pub fn open_to_count(&self) -> anyhow::Result<Box<dyn Factory>> {
        if self.program().is_some() {
            return self.discover(None);
        }
        let factory = self.flags.open(&self.name)?;
        if self.flags.emulator.is_some() && factory.emulated().is_none() {
            bail!("{} is not emulated, so `--emulator` does not apply", self.name);
        }
        if self.flags.rules() != Rules::STANDARD && factory.rules() != self.flags.rules() {
            bail!("{} has its rules from its manifest, which flags cannot change", self.name);
        }
        Ok(factory)
    }

    /// The program's arguments, if the name is that of a whole program and not of an engine.
    pub fn program(&self) -> Option<ProgramArgs> {
        let has_flags = !self.machine.words().is_empty()
            || !self.machine.keys.0.is_empty()
            || !self.play.words().is_empty();
        let image = PathBuf::from(&self.name);
        let symbols = self.flags.symbols.clone();
        (has_flags || engine::is_program(&image)).then(|| ProgramArgs {
            image,
            symbols,
            machine: self.machine.clone(),
            emulator: match self.flags.emulator {
                Some(BackEnd::Interpreter) => OwnCore::Interpreter,
                _ => OwnCore::Native,
            },
        })
    }

    /// Runs discovery on the named program, and writes its manifest if `-o` was given.
    pub fn discover(
        &self,
        manifest: Option<(&mut Outputs, &Path)>,
    ) -> anyhow::Result<Box<dyn Factory>> {
        let program = self
            .program()
            .context("`-o` writes the manifest of a whole program, which needs `--machine`")?;
        let mut others = self.flags.with_files(self.flags.image.clone(), None);
        others.emulator.take_if(|it| *it == BackEnd::Native);
        if let Some(flag) = others.invocation("").engine.get(1) {
            bail!(
                "{} is a whole program, so `{flag}` does not apply; `discover` writes a manifest to edit",
                self.name
            );
        }
        let computer = program.load()?;
        let mut kept = None;
        if let Some((outputs, path)) = manifest {
            outputs.add_inputs(computer.files());
            discover::claim(outputs, path)?;
            kept = Some(path);
        }
        let draft = self.play.discover(&program, &computer)?;
        if let Some(path) = kept {
            discover::write(&draft, path)?;
        }
        Ok(Box::new(draft.compile()?.named(&self.name)))
    }

    /// The files that the engine may be loaded from.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.flags.files().chain([Path::new(engine::without_variant(&self.name))])
    }

    /// The arguments that name this engine in a `repeat` command.
    pub fn invocation(&self) -> Invocation {
        let mut invocation = self.flags.invocation(&self.name);
        let keys = (!self.machine.keys.0.is_empty()).then(|| self.machine.keys.to_string());
        let flags = [self.machine.words(), options::words([("--keys", keys)]), self.play.words()];
        invocation.engine.extend(flags.concat());
        invocation
    }

    /// The arguments that name this program in a `run` command, if it is a whole program.
    pub fn run_invocation(&self) -> Invocation {
        let words =
            self.program().map(|_| [vec![self.name.clone()], self.machine.words()].concat());
        Invocation { engine: words.unwrap_or_default() }
    }
}

/// Refuses an emulated engine that does not boot, or whose hooks are misplaced.
pub fn dry_run(engine: &dyn Factory, purpose: Purpose) -> Result<(), Diagnostics> {
    Ok(engine.emulated().map_or(Ok(()), |engine| engine.dry_run(purpose))?)
}
