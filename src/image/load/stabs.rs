//! Line numbers from stabs debug data, which Debian's avr-gcc writes for a plain `-g`. Types are
//! not read.

use goblin::elf::Elf;

use super::section;
use crate::image::debug::{DebugInfo, LineRange, SourcePath};

const ENTRY: usize = 12;
const FUNCTION: u8 = 0x24;
const LINE: u8 = 0x44;
const SOURCE: u8 = 0x64;
const INCLUDED_SOURCE: u8 = 0x84;

/// Adds the lines of a linked ELF file's stabs to `info`.
pub fn add_lines(elf: &Elf<'_>, bytes: &[u8], info: &mut DebugInfo) -> Option<()> {
    let entries = section::contents(section::named(elf, ".stab")?, bytes)?;
    let strings = section::contents(section::named(elf, ".stabstr")?, bytes)?;
    let mut folder = String::new();
    let mut source = None;
    let mut function = 0;
    // The line whose end is not yet known.
    let mut open: Option<LineRange> = None;
    for entry in entries.as_chunks::<ENTRY>().0 {
        let word = |index: usize| u32::from_le_bytes(entry.as_chunks().0[index]);
        let kind = word(1) as u8;
        let number = word(1) >> 16;
        let value = word(2);
        let text = strings.get(word(0) as usize..)?.split(|&byte| byte == 0).next()?;
        let text = String::from_utf8_lossy(text).into_owned();
        match kind {
            SOURCE if text.ends_with('/') => folder = text.trim_end_matches('/').to_owned(),
            SOURCE | INCLUDED_SOURCE if !text.is_empty() => {
                source = Some(info.add_source(SourcePath { path: text, folder: folder.clone() }));
            }
            FUNCTION if !text.is_empty() => {
                function = value;
                open = None;
            }
            // A function that the linker has dropped lies at 0. A nameless entry ends the previous
            // function.
            LINE | FUNCTION if function != 0 => {
                let at = function.saturating_add(value);
                let ended = open.take().filter(|line| line.bytes.start <= at);
                info.lines
                    .extend(ended.map(|line| LineRange { bytes: line.bytes.start..at, ..line }));
                let number = number as usize;
                let starts = source.filter(|_| kind == LINE);
                open = starts.map(|source| LineRange {
                    bytes: at..at,
                    source,
                    number,
                    is_statement: true,
                });
            }
            _ => {}
        }
    }
    Some(())
}
