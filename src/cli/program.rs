//! The flags that name a whole program and its machine, and its output for a terminal.

use std::path::PathBuf;

use super::options;
use crate::diagnostic::Diagnostic;
use crate::engine::{Computer, EngineError, Keys, MACHINES, Target};
use crate::image::Origin;
use crate::machine::Emulator;
use crate::{basic, syntax};

#[derive(clap::Args)]
pub struct ProgramArgs {
    /// The program: a raw binary, .COM, .EXE, .prg, .p, hex records, ELF, UF2, a source or BASIC
    #[arg(value_name = "IMAGE")]
    pub image: PathBuf,
    /// A symbol file for the program
    #[arg(long, value_name = "FILE")]
    pub symbols: Option<PathBuf>,
    #[command(flatten)]
    pub machine: MachineArgs,
    /// What runs the program
    #[arg(long, value_name = "NAME", default_value = "native")]
    pub emulator: OwnCore,
}

/// The emulators that can run a whole program.
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum OwnCore {
    /// retroperft's own core, which compiles hot code
    Native,
    /// The same core, with nothing compiled
    Interpreter,
}

/// The computer that a whole program runs on, and what is typed first.
#[derive(Clone, clap::Args)]
pub struct MachineArgs {
    #[arg(long = "machine", id = "machine", value_name = "M")]
    #[arg(help = format!("The computer: a machine file's path, or one of {}", MACHINES.join(", ")))]
    pub name: Option<String>,
    /// The CPU, if not the machine's
    #[arg(long, value_name = "NAME")]
    cpu: Option<String>,
    /// Where a raw binary's first byte goes, if not where the machine puts it
    #[arg(long, value_name = "ADDRESS", value_parser = address)]
    base: Option<u32>,
    /// The first instruction, if not where the machine starts a program
    #[arg(long, value_name = "ADDRESS", value_parser = address)]
    start: Option<u32>,
    /// The dialect of a BASIC listing or an assembly source, if it is not to be worked out from it
    #[arg(long, value_name = "NAME", value_parser = dialect_name)]
    dialect: Option<String>,
    /// Keys to type first, with the escapes \r, \n, \e, \\ and \xNN
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    #[arg(value_parser = Keys::parse, allow_hyphen_values = true)]
    pub keys: Keys,
}

/// Parses the name of a dialect of BASIC or of assembly.
fn dialect_name(name: &str) -> Result<String, String> {
    let basics = basic::Dialect::NAMES;
    if !basics.contains(&name) {
        let with_basics = |error| format!("{error}; those of BASIC are {}", basics.join(", "));
        syntax::Dialect::named(name).map_err(with_basics)?;
    }
    Ok(name.to_owned())
}

impl MachineArgs {
    /// These flags as they are typed, without `--keys`.
    pub fn words(&self) -> Vec<String> {
        let hex = |number: Option<u32>| number.map(|value| format!("{value:#06X}"));
        options::words([
            ("--machine", self.name.clone()),
            ("--cpu", self.cpu.clone()),
            ("--base", hex(self.base)),
            ("--start", hex(self.start)),
            ("--dialect", self.dialect.clone()),
        ])
    }
}

impl ProgramArgs {
    /// Loads the program, and prints its warnings.
    pub fn load(&self) -> anyhow::Result<Computer> {
        let computer = Computer::load(&Target {
            image: self.image.clone(),
            machine: self.machine.name.clone(),
            cpu: self.machine.cpu.clone(),
            base: self.machine.base,
            start: self.machine.start,
            symbols: self.symbols.clone(),
            dialect: self.machine.dialect.clone(),
            emulator: match self.emulator {
                OwnCore::Native => Emulator::Native,
                OwnCore::Interpreter => Emulator::Interpreter,
            },
        })?;
        computer.warnings.iter().for_each(super::terminal::tell);
        Ok(computer)
    }

    /// The error for a program that crashed. It suggests lines for the machine file where they
    /// could help.
    pub fn crash(&self, error: &EngineError, computer: &Computer) -> Diagnostic {
        let EngineError::Fault(fault) = error else { return Diagnostic::error(error.to_string()) };
        let at = fault.guard.as_ref().and_then(|crash| crash.at);
        if let Some(Origin { line, .. }) = at.and_then(|at| computer.program().image.origin(at))
            && let Some(text) = line.file.line(line.number).filter(|_| fault.remedy.is_none())
        {
            let error = Diagnostic::error(format!("the program {}", fault.what));
            return error.at(&line.file, text.trim().span(), "");
        }
        let at = at.map(|at| format!(" (at {at})")).unwrap_or_default();
        let help = fault.remedy.as_ref().map(|lines| match computer.machine_name() {
            Some(name) if !MACHINES.contains(&name) => format!("add to {name}:\n{lines}"),
            name => {
                let under = name.map(|name| format!("machine = \"{name}\"\n")).unwrap_or_default();
                format!("give `--machine` a file with these lines:\nformat = 1\n{under}{lines}")
            }
        });
        Diagnostic::error(format!("the program {}{at}", fault.what)).with_help(help)
    }
}

/// A number in decimal, or in hex after `0x`.
pub fn address(text: &str) -> Result<u32, String> {
    let hex = text.strip_prefix("0x").or(text.strip_prefix("0X"));
    hex.map_or_else(|| text.parse(), |digits| u32::from_str_radix(digits, 16))
        .map_err(|_| "expected an address such as 0x1000".to_owned())
}

/// A filter for a program's output. It drops bit 7, and turns a carriage return with no line feed
/// into a new line, as the period's terminals would.
#[derive(Default)]
pub struct OutputFilter {
    is_after_return: bool,
}

impl OutputFilter {
    pub fn show(&mut self, output: &[u8]) -> String {
        let mut text = String::new();
        for character in output.iter().map(|byte| char::from(byte & 0x7F)) {
            match character {
                '\0' | '\x7F' => continue,
                '\r' | '\n' if self.is_after_return => {}
                '\r' => text.push('\n'),
                _ => text.push(character),
            }
            self.is_after_return = character == '\r';
        }
        text
    }
}
