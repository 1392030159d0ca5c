//! `retroperft run`: a whole program at the terminal.

use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use anyhow::Context;
use console::{Key, Term};

use super::program::{OutputFilter, ProgramArgs};
use super::{Verdict, options, signals, terminal};
use crate::diagnostic::Diagnostic;
use crate::engine::{Keys, Pause, Session};

/// How many cycles the program runs before its output is next printed: some milliseconds' worth.
const SLICE: u64 = 4_000_000;
/// The cycles between two prints under `--real-speed`: a tenth of a second at 1 MHz.
const PACED_SLICE: u64 = 100_000;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    program: ProgramArgs,
    /// Run at the speed of the real machine
    #[arg(long)]
    real_speed: bool,
    /// Give up if the program runs for this long without waiting for a key
    #[arg(long, value_name = "SECONDS", value_parser = options::seconds)]
    timeout: Option<Duration>,
}

pub fn run(args: &Args) -> anyhow::Result<Verdict> {
    let computer = args.program.load()?;
    let clock_hz = computer.program().clock_hz;
    let pace = args.real_speed.then(|| clock_hz.context("the machine file has no `clock-hz`"));
    let pace = pace.transpose()?;
    let mut session = computer.start()?;
    if io::stdin().is_terminal() {
        signals::restore_terminal_on_exit();
    }
    let mut typed = args.program.machine.keys.clone();
    session.type_keys(&typed.0);

    let mut screen = OutputFilter::default();
    // The time and the cycle count at the last key.
    let mut resumed_at = Instant::now();
    let mut resumed_cycles = 0;
    let mut shown = None;
    let failure = loop {
        let pause = session.run(if pace.is_some() { PACED_SLICE } else { SLICE });
        let output = session.take_output();
        let cycles = session.machine().cost().cycles;
        terminal::print(&screen.show(&output))?;
        if let Some(hz) = pace {
            let due = Duration::from_secs_f64((cycles - resumed_cycles) as f64 / hz as f64);
            std::thread::sleep(due.saturating_sub(resumed_at.elapsed()));
        }
        if !matches!(pause, Ok(Pause::OutOfCycles)) {
            show_screen(&mut session, &mut shown)?;
        }
        match pause {
            Err(error) => break Some(args.program.crash(&error, &computer)),
            Ok(Pause::Waiting) => {
                let Some(key) = next_key()? else { break None };
                typed.0.push(key);
                session.type_keys(&[key]);
                resumed_at = Instant::now();
                resumed_cycles = cycles;
            }
            Ok(Pause::Ended) => break None,
            Ok(_) if args.timeout.is_some_and(|timeout| resumed_at.elapsed() > timeout) => {
                show_screen(&mut session, &mut shown)?;
                let error = Diagnostic::error("the program did not wait for a key in time");
                break Some(error.with_help(session.whereabouts()));
            }
            Ok(_) => {}
        }
    };
    terminal::print("\n")?;
    if typed != args.program.machine.keys {
        terminal::print(&recording(&typed))?;
    }
    failure.iter().for_each(terminal::tell);
    Ok(if failure.is_some() { Verdict::Incomplete } else { Verdict::Clean })
}

/// Prints the machine's screen, unless it is as it was last shown.
fn show_screen(session: &mut Session<'_>, shown: &mut Option<String>) -> anyhow::Result<()> {
    let screen = session.screen();
    if let Some(text) = screen.as_ref().filter(|_| screen != *shown) {
        terminal::print(&format!("\n{text}\n"))?;
    }
    *shown = screen;
    Ok(())
}

/// The next key that the user presses; `None` for Ctrl-C, or if there is no terminal.
fn next_key() -> io::Result<Option<u8>> {
    let terminal = [Term::stdout(), Term::stderr()].into_iter().find(Term::is_term);
    let Some(terminal) = terminal.filter(|_| io::stdin().is_terminal()) else { return Ok(None) };
    loop {
        return Ok(Some(match terminal.read_key_raw()? {
            Key::CtrlC => return Ok(None),
            Key::Enter => b'\r',
            Key::Backspace => 0x08,
            Key::Tab => b'\t',
            Key::Escape => 0x1B,
            // The terminal library reports Ctrl-A as Home, and Ctrl-E as End.
            Key::Home => 0x01,
            Key::End => 0x05,
            // Send the arrow keys as Ctrl-P, N, B and F, which a machine file can map to its own
            // codes.
            Key::ArrowUp => 0x10,
            Key::ArrowDown => 0x0E,
            Key::ArrowLeft => 0x02,
            Key::ArrowRight => 0x06,
            Key::Char(character) if character.is_ascii() => character as u8,
            _ => continue,
        }));
    }
}

fn recording(typed: &Keys) -> String {
    let keys = typed.to_string();
    format!("To type the same again, here or in `discover`: --keys {}\n", shell_words::quote(&keys))
}
