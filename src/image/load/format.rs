//! The formats of image files, and how they are recognised.

use std::path::Path;

use super::{dump, exe, foreign, home_computers, record, uf2};
use crate::diagnostic::SourceFile;
use crate::files::decode;

/// A kind of image file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// A raw binary, with no header.
    Binary,
    /// A DOS or CP/M .COM program: a raw binary loaded at offset 0100h.
    Com,
    /// A Commodore program: a load address followed by the raw bytes.
    Prg,
    /// Bytes in hex, with or without addresses.
    Dump,
    IntelHex,
    SRecords,
    /// The MOS Technology format that a KIM-1 punches.
    PaperTape,
    /// A linked ELF executable.
    Elf,
    /// A DOS program with a header and relocations.
    Exe,
    /// A program as a ZX81 saves it.
    Zx81,
    /// An Apple II program with its load address.
    AppleSingle,
    /// UF2: flash contents in blocks, as a USB bootloader accepts them.
    Uf2,
    /// A recognised but unsupported format, with its name for messages.
    Foreign(&'static str),
}

const NAMES: [(&str, Format); 12] = [
    ("binary", Format::Binary),
    ("com", Format::Com),
    ("prg", Format::Prg),
    ("dump", Format::Dump),
    ("intel-hex", Format::IntelHex),
    ("s-records", Format::SRecords),
    ("paper-tape", Format::PaperTape),
    ("elf", Format::Elf),
    ("exe", Format::Exe),
    ("zx81", Format::Zx81),
    ("apple-single", Format::AppleSingle),
    ("uf2", Format::Uf2),
];

/// How much of a file is looked at to tell its format.
const SAMPLE: usize = 4096;

impl Format {
    /// The format that a manifest calls `name`.
    pub fn named(name: &str) -> Option<Self> {
        NAMES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|&(_, format)| format)
    }

    /// What manifests call the formats.
    pub fn names() -> impl Iterator<Item = &'static str> {
        NAMES.iter().map(|&(name, _)| name)
    }

    /// The format of a file that `--image` substitutes for one of this format: the same format,
    /// unless the file clearly has another.
    pub fn unless_evident(self, name: &str, bytes: &[u8]) -> Self {
        match Self::of(name, bytes) {
            Self::Binary | Self::Com if matches!(self, Self::Binary | Self::Com | Self::Prg) => {
                self
            }
            Self::Dump if dump::read(&SourceFile::new(name, decode(bytes))).is_err() => {
                // A text file is never a raw program. The dump reader will say what is wrong with
                // it.
                if matches!(self, Self::Binary | Self::Com) { Self::Dump } else { self }
            }
            evident => evident,
        }
    }

    /// The format of the file called `name`. Content decides where it can. Text is never taken
    /// for machine code unless the name says so: a source file given by mistake must not run.
    pub fn of(name: &str, bytes: &[u8]) -> Self {
        if let Some(format) = Self::of_signature(bytes) {
            return format;
        }
        let text = decode(&bytes[..bytes.len().min(SAMPLE)]);
        if let Some(format) = text.lines().find_map(Self::of_record) {
            return format;
        }
        let extension = Path::new(name).extension().unwrap_or_default().to_ascii_lowercase();
        let extension = extension.to_str().unwrap_or_default();
        match extension {
            // DOS treats a file that starts with `MZ` as an EXE, whether it is named .COM or .EXE.
            "com" | "exe" if bytes.starts_with(b"MZ") => Self::Exe,
            "exe" => Self::Exe,
            "uf2" => Self::Uf2,
            "com" => Self::Com,
            "prg" => Self::Prg,
            "bin" | "rom" | "img" => Self::Binary,
            "elf" => Self::Elf,
            "ihx" | "ihex" => Self::IntelHex,
            "s19" | "s28" | "s37" | "srec" | "mot" => Self::SRecords,
            "ptp" | "pap" => Self::PaperTape,
            "hex" if text.trim_start().starts_with(':') => Self::IntelHex,
            "hex" | "txt" | "dump" => Self::Dump,
            _ if is_text(&text) => Self::Dump,
            "p" | "81" => Self::Zx81,
            _ if home_computers::starts_with_sys(bytes) => Self::Prg,
            _ => foreign::by_extension(extension, bytes).map_or(Self::Binary, Self::Foreign),
        }
    }

    fn of_signature(bytes: &[u8]) -> Option<Self> {
        let signatures = [
            (&b"\x7FELF"[..], Self::Elf),
            (uf2::MAGIC, Self::Uf2),
            (home_computers::APPLE_SINGLE, Self::AppleSingle),
        ];
        let signed = signatures.into_iter().find(|(start, _)| bytes.starts_with(start));
        (signed.map(|(_, format)| format))
            .or_else(|| exe::has_header(bytes).then_some(Self::Exe))
            .or_else(|| foreign::by_signature(bytes).map(Self::Foreign))
    }

    /// The record format that `line` looks like, if any.
    fn of_record(line: &str) -> Option<Self> {
        let (mark, digits) = line.trim_matches(record::is_padding).split_at_checked(1)?;
        if digits.len() < 9 || !digits.bytes().all(|digit| digit.is_ascii_hexdigit()) {
            return None;
        }
        match mark {
            ":" => Some(Self::IntelHex),
            "S" | "s" => Some(Self::SRecords),
            ";" => Some(Self::PaperTape),
            _ => None,
        }
    }
}

fn is_text(text: &str) -> bool {
    let is_plain = |c: &char| c.is_ascii_graphic() || c.is_ascii_whitespace();
    let has_controls = text.chars().any(|c| c.is_ascii_control() && !c.is_ascii_whitespace());
    let plain = text.chars().filter(is_plain).count();
    !has_controls && plain > 0 && plain * 10 >= text.chars().count() * 9
}
