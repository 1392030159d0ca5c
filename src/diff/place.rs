//! A place in a guest's program, as a report shows it.

use std::fmt;

use super::coverage::LONGEST_INSTRUCTION;
use crate::engine::Program;
use crate::image::Address;

/// An instruction or a line of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// Its address, as the CPU's listings write it.
    pub address: Option<Address>,
    /// The file's name and the line's number.
    pub line: Option<(String, usize)>,
    /// The line's text or, with no source, the disassembly.
    pub text: String,
}

impl Place {
    /// The source line of the byte at `at`, or else the instruction there.
    pub fn in_program(program: &Program, at: Address) -> Self {
        let model = program.model;
        let real = program.map.resolve(at).unwrap_or(at);
        let address = Some(model.listed(at));
        if let Some(origin) = program.image.origin(real) {
            let line = Some((origin.line.file.name().to_owned(), origin.line.number));
            let text = origin.line.text().split_whitespace().collect::<Vec<_>>().join(" ");
            return Self { address, line, text };
        }
        let instruction =
            (model.decode)(&program.image.bytes(real, LONGEST_INSTRUCTION), at.0 / model.code_unit);
        Self { address, line: None, text: instruction.map(|known| known.text).unwrap_or_default() }
    }

    /// `file:line`, or else the address.
    pub fn label(&self) -> String {
        match (&self.line, self.address) {
            (Some((file, number)), _) => format!("{file}:{number}"),
            (None, Some(address)) => address.to_string(),
            (None, None) => String::new(),
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(format!("{}   {}", self.label(), self.text).trim())
    }
}
