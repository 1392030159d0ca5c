//! Image files: telling their formats apart, and reading each.
//!
//! [`load`] takes a file's bytes and gives an [`Image`]. A file that is damaged, cut short or
//! overlaps itself is refused, with its line if it has lines.

mod cpp_names;
mod dump;
mod dwarf;
mod elf;
mod elf_cpu;
mod elf_memory;
mod exe;
mod foreign;
mod format;
mod home;
mod home_computers;
mod intel;
mod paper_tape;
mod record;
mod section;
mod srecords;
mod stabs;
#[cfg(test)]
mod tests;
mod uf2;

pub use format::Format;
pub use home::Home;
pub use intel::to_intel_hex;

use super::{Address, Image};
use crate::diagnostic::{Diagnostic, Flaw, SourceFile};
use crate::files::decode;

/// Where DOS and CP/M put a .COM file in its segment.
const COM_START: u32 = 0x100;
/// The size limit of a .COM file: the rest of its 64 KiB segment.
const COM_LIMIT: usize = 0xFF00;

/// What a loader must be told, because a file does not say it.
#[derive(Clone, Copy, Debug)]
pub struct LoadOptions {
    /// The format, or `None` to tell it from the file.
    pub format: Option<Format>,
    /// The flat address that the CPU's data pointer 0 refers to.
    pub data_origin: Address,
    /// Bytes per unit of a code pointer: 2 for AVR.
    pub code_unit: u32,
}

impl Default for LoadOptions {
    fn default() -> Self {
        Self { format: None, data_origin: Address(0), code_unit: 1 }
    }
}

/// Reads the image in `bytes`, which came from the file called `name`.
pub fn load(name: &str, bytes: &[u8], options: &LoadOptions) -> Result<Image, Diagnostic> {
    let refuse = |why: String| Diagnostic::error(format!("{name}: {why}"));
    let raw = |start: u32, bytes: &[u8]| {
        let mut image = Image::default();
        image.place(Address(start), bytes).map_err(|error| refuse(error.to_string()))?;
        Ok(image)
    };
    let text = |read: fn(&SourceFile) -> Result<Image, Flaw>| {
        let file = SourceFile::new(name, decode(bytes));
        read(&file).map_err(|flaw| flaw.in_file(&file))
    };
    let image = match options.format.unwrap_or_else(|| Format::of(name, bytes)) {
        Format::Binary => raw(0, bytes),
        Format::Prg => match bytes.split_first_chunk() {
            Some((&start, rest)) => raw(u16::from_le_bytes(start).into(), rest),
            None => Ok(Image::default()),
        },
        Format::Exe => exe::read(bytes).map_err(|error| refuse(error.to_string())),
        Format::Uf2 => uf2::read(bytes).map_err(|error| refuse(error.to_string())),
        Format::Zx81 => {
            home_computers::read_zx81(bytes).map_err(refuse).and_then(|(at, bytes)| raw(at, bytes))
        }
        Format::AppleSingle => {
            let fork = home_computers::read_apple_single(bytes);
            fork.map_err(refuse).and_then(|(at, bytes)| raw(at, bytes))
        }
        Format::Foreign(what) => {
            let help = "take the program out of it with an emulator's or archiver's tools";
            Err(refuse(format!("this is {what}, which cannot be loaded"))
                .with_help(help.to_owned()))
        }
        Format::Com if bytes.len() > COM_LIMIT => {
            Err(refuse(format!("a .COM file holds at most {COM_LIMIT} bytes")))
        }
        Format::Com => {
            raw(COM_START, bytes).map(|image| Image { entry: Some(Address(COM_START)), ..image })
        }
        Format::Dump => text(dump::read),
        Format::IntelHex => text(intel::read),
        Format::SRecords => text(srecords::read),
        Format::PaperTape => text(paper_tape::read),
        Format::Elf => elf::read(name, bytes, options).map_err(|error| refuse(error.to_string())),
    }?;
    if image.size() == 0 {
        return Err(refuse("there are no bytes to load".into()));
    }
    Ok(image)
}
