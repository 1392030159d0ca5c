mod dialects;
mod echoes;
mod habits;
mod holes;
mod inputs;
mod losses;
mod misprints;
mod opinions;
mod robustness;

use super::{Audit, Options, audit};
use crate::asm::{self, Assembly};
use crate::cpu;
use crate::diagnostic::SourceFile;
use crate::files::Location;

/// The main source of each of our engines, with its CPU.
const ENGINES: [(&str, &str); 4] = [
    ("asm/8086/main.asm", "8086"),
    ("asm/avr/search.asm", "avr"),
    ("asm/z80/search.asm", "z80"),
    ("asm/6502/search.asm", "6502"),
];

fn assemble((path, cpu): (&str, &str)) -> Assembly {
    asm::assemble(&Location::Bundled(path.to_owned()), cpu::model(cpu).unwrap(), &[]).unwrap()
}

#[track_caller]
fn audited(text: &str) -> Audit {
    audit(&SourceFile::new("test.lst", text), &Options::default())
        .unwrap_or_else(|error| panic!("{error}"))
}

/// Each misprint's line and sentence.
fn summaries(audit: &Audit) -> Vec<(usize, &str)> {
    audit.misprints.iter().map(|misprint| (misprint.line, misprint.summary.as_str())).collect()
}

/// `text` as a web page shows it, with one space for each run.
fn collapsed(text: &str) -> String {
    text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ") + "\n").collect()
}
