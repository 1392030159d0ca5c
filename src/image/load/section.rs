//! Finds the sections of an ELF file.

use goblin::elf::{Elf, SectionHeader};

/// The header of the section with this name.
pub fn named<'e>(elf: &'e Elf<'_>, name: &str) -> Option<&'e SectionHeader> {
    elf.section_headers.iter().find(|header| elf.shdr_strtab.get_at(header.sh_name) == Some(name))
}

/// A section's part of the file's `bytes`. `None` if the file is cut short.
pub fn contents<'b>(header: &SectionHeader, bytes: &'b [u8]) -> Option<&'b [u8]> {
    bytes.get(header.sh_offset as usize..)?.get(..header.sh_size as usize)
}
