//! Works out from a program's file which computer it was written for.

use goblin::elf::Elf;
use goblin::elf::header::{EM_ARM, EM_AVR, EM_XTENSA};

use super::{Format, dump, elf_memory, section, uf2};
use crate::diagnostic::SourceFile;
use crate::files::decode;

/// The machine and CPU that a program's file shows it to be for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Home {
    /// The bundled machine that the program is for.
    pub machine: Option<&'static str>,
    /// The manifest names of the CPUs that can run the program. Empty if the file does not say.
    pub cpus: &'static [&'static str],
    /// Whether the file specifies its own load addresses.
    pub has_addresses: bool,
}

const MOS: &[&str] = &["6502", "65c02"];
const ARM: &[&str] = &["cortex-m", "cortex-m3"];

impl Home {
    /// Inspects the file called `name`. Any damage is left for the loader to report.
    pub fn of(name: &str, bytes: &[u8]) -> Self {
        let format = Format::Binary.unless_evident(name, bytes);
        let (machine, cpus): (_, &[_]) = match format {
            Format::Exe => (Some("dos"), &["386", "80186", "8086"]),
            Format::Zx81 => (Some("zx81"), &["z80"]),
            Format::AppleSingle => (Some("apple2"), MOS),
            Format::Uf2 if uf2::is_for_rp2040(bytes) => (Some("rp2040"), ARM),
            Format::Prg => match bytes {
                [0x01, 0x08, ..] => (Some("c64"), MOS),
                [0x01, 0x10 | 0x12, ..] => (Some("vic20"), MOS),
                _ => (None, &[]),
            },
            Format::Elf => Elf::parse(bytes).map_or((None, &[]), |elf| of_elf(&elf, bytes)),
            _ => (None, &[]),
        };
        let has_addresses = match format {
            Format::Binary => false,
            Format::Dump => !dump::is_bare(&SourceFile::new(name, decode(bytes))),
            _ => true,
        };
        Self { machine, cpus, has_addresses }
    }
}

fn of_elf(elf: &Elf<'_>, bytes: &[u8]) -> (Option<&'static str>, &'static [&'static str]) {
    /// On every ATmega with USART0 at address 0xC0, RAM starts at or above this address.
    const EXTENDED_IO_END: u32 = 0x100;

    match elf.header.e_machine {
        EM_AVR => match elf_memory::avr_device(elf, bytes) {
            Some([0, 0x8000, 0x100, 0x800]) => (Some("uno"), &["avr"]),
            Some([.., ram, _]) if ram >= EXTENDED_IO_END => (Some("atmega"), &["avr"]),
            _ => (None, &["avr"]),
        },
        EM_ARM if section::named(elf, ".boot2").is_some() => (Some("rp2040"), ARM),
        EM_ARM => (Some("cortex-m"), ARM),
        EM_XTENSA if elf.entry >> 24 == 0x40 => (Some("esp8266"), &["xtensa"]),
        EM_XTENSA => (None, &["xtensa"]),
        _ => (None, &[]),
    }
}
