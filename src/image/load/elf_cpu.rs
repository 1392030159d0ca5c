//! The CPU that an ELF file was built for.

use goblin::elf::Elf;
use goblin::elf::header::{EM_ARM, EM_AVR, EM_XTENSA};

use super::section;

/// The type of the section that holds Arm's build attributes.
const SHT_ARM_ATTRIBUTES: u32 = 0x7000_0003;

/// The manifest name of the ELF file's CPU, if it is one that we know.
pub fn name(elf: &Elf<'_>, bytes: &[u8]) -> Option<&'static str> {
    match elf.header.e_machine {
        EM_AVR => Some("avr"),
        EM_XTENSA => Some("xtensa"),
        EM_ARM => {
            let header =
                elf.section_headers.iter().find(|header| header.sh_type == SHT_ARM_ATTRIBUTES);
            let attributes = header.and_then(|header| section::contents(header, bytes));
            // Thumb-2 is in ARMv6T2 (8), ARMv7 (10), and every architecture after ARMv6S-M (13 and
            // up).
            let has_thumb_2 = matches!(attributes.and_then(architecture), Some(8 | 10 | 13..));
            Some(if has_thumb_2 { "cortex-m3" } else { "cortex-m" })
        }
        _ => None,
    }
}

/// `Tag_CPU_arch`, which linkers write before all attributes but a few strings.
fn architecture(section: &[u8]) -> Option<u8> {
    const CPU_RAW_NAME: u8 = 4;
    const CPU_NAME: u8 = 5;
    const CPU_ARCH: u8 = 6;
    const CONFORMANCE: u8 = 67;
    // Skip the header: format version, length, vendor name, whole-file tag and another length.
    let mut rest = section.strip_prefix(b"A")?.get(4..)?.strip_prefix(b"aeabi\0\x01")?.get(4..)?;
    loop {
        rest = match rest {
            [CPU_ARCH, value, ..] => return Some(*value),
            [CPU_RAW_NAME | CPU_NAME | CONFORMANCE, text @ ..] => {
                &text[text.iter().position(|&byte| byte == 0)? + 1..]
            }
            _ => rest.get(2..)?,
        };
    }
}

#[cfg(test)]
mod tests {
    use super::architecture;

    #[test]
    fn the_architecture_is_read_from_whole_attributes_only() {
        // From arm-none-eabi-gcc -mcpu=cortex-m3.
        let section = b"A\x2C\0\0\0aeabi\0\x01\x22\0\0\0\x057-M\0\x06\x0A";
        assert_eq!(architecture(section), Some(10));
        (0..section.len()).for_each(|end| assert_eq!(architecture(&section[..end]), None));
    }
}
