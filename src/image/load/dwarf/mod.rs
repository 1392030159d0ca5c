//! An ELF file's DWARF, read through gimli into a [`DebugInfo`].

mod copies;
mod entries;
mod lines;
mod storage;

use gimli::{EndianSlice, LittleEndian, SectionId};
use goblin::elf::Elf;
use goblin::elf::section_header::SHF_COMPRESSED;

use super::section;
use crate::image::debug::{Absence, DebugInfo};

/// A slice of DWARF data. Every supported CPU is little-endian.
type Slice<'a> = EndianSlice<'a, LittleEndian>;
type DwarfUnit<'u, 'a> = gimli::UnitRef<'u, Slice<'a>>;

/// The facts from the ELF file that are needed to interpret its DWARF.
#[derive(Clone, Copy)]
struct ElfFacts {
    machine: u16,
    /// Whether a real function is at address 0, where the linker also puts discarded functions.
    has_code_at_zero: bool,
}

impl ElfFacts {
    /// A range of code, unless the linker has dropped it.
    fn code(self, start: u64, end: u64) -> Option<std::ops::Range<u32>> {
        let range = start.try_into().ok()?..end.try_into().ok()?;
        (start <= end && (start > 0 || self.has_code_at_zero)).then_some(range)
    }
}

/// The debug information of an ELF file, and the constants of its enumerations.
pub fn read(elf: &Elf<'_>, bytes: &[u8]) -> Result<(DebugInfo, Vec<(String, i64)>), Absence> {
    let header = |name: &str| section::named(elf, name);
    let stabs = header(".stab").map(|_| Absence::Stabs);
    match header(".debug_info") {
        Some(info) if info.sh_flags & u64::from(SHF_COMPRESSED) != 0 => Err(Absence::Compressed),
        Some(_) => Ok(()),
        None if elf.syms.is_empty() => Err(Absence::Stripped),
        None => Err(stabs.clone().unwrap_or(Absence::NotAskedFor)),
    }?;
    let section = |id: SectionId| {
        let data =
            header(id.name()).map_or(Some(&[][..]), |header| section::contents(header, bytes));
        let cut_short = || Absence::Damaged(format!("{} is cut short", id.name()));
        data.map(|data| Slice::new(data, LittleEndian)).ok_or_else(cut_short)
    };
    let target = ElfFacts {
        machine: elf.header.e_machine,
        has_code_at_zero: elf
            .syms
            .iter()
            .any(|symbol| symbol.is_function() && symbol.st_value <= 1 && symbol.st_shndx != 0),
    };
    let dwarf = gimli::Dwarf::load(section)?;
    let frames = section(SectionId::DebugFrame)?;
    let read = || {
        let mut reader = entries::EntryReader::new(target);
        let mut headers = dwarf.units();
        while let Some(header) = headers.next()? {
            reader.read_unit(dwarf.unit(header)?.unit_ref(&dwarf))?;
        }
        reader.info.frames = storage::call_frames(frames, target)?;
        Ok(reader.finish())
    };
    let (mut info, constants) =
        read().map_err(|it: gimli::Error| Absence::Damaged(it.to_string()))?;
    // A C library may bring DWARF of its own into a program that has none.
    if !info.functions.contains("main")
        && elf.syms.iter().any(|symbol| elf.strtab.get_at(symbol.st_name) == Some("main"))
    {
        info.absence = stabs.or(Some(Absence::NotAskedFor));
    }
    Ok((info, constants))
}

fn text(slice: Slice<'_>) -> String {
    slice.to_string_lossy().into_owned()
}
