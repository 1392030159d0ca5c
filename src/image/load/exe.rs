//! DOS's .EXE files, relocated to where the `dos` machine loads a program.

use crate::image::{Address, Image};

/// The segment where the program is loaded, just after the PSP at segment 1000h.
const LOAD_SEGMENT: u16 = 0x1010;
/// The segment at which conventional memory ends.
const TOP_SEGMENT: usize = 0xA000;
const PARAGRAPH: usize = 16;
const PAGE: usize = 512;
/// The size in bytes of the fixed part of an EXE header.
const FIXED_HEADER: usize = 0x1C;
/// Where a file for Windows, OS/2 or a DOS extender keeps the offset of its own header.
const NEW_HEADER_POINTER: usize = 0x3C;

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum ExeError {
    #[error("this is no DOS .EXE file: it does not start with `MZ`")]
    NoSignature,
    #[error("this .EXE file is cut short: it has {found} bytes, and needs {needed}")]
    CutShort { found: usize, needed: usize },
    #[error("this .EXE file is damaged: {0}")]
    Damaged(&'static str),
    #[error("this .EXE file is for {0}; only real-mode DOS programs can be run")]
    ProtectedMode(&'static str),
    #[error("this .EXE file needs {0} KiB, which is more than DOS has free")]
    TooLarge(usize),
}

/// The fields that loading needs.
struct ExeHeader {
    /// The size in bytes of the header and the program. Overlays may follow them.
    file_size: usize,
    size: usize,
    relocations: usize,
    relocations_at: usize,
    /// The extra memory, in bytes, that the program needs beyond its image.
    extra: usize,
    /// The initial values of SS, SP, IP and CS.
    registers: [u16; 4],
}

fn word(bytes: &[u8], at: usize) -> Option<u16> {
    Some(u16::from_le_bytes(*bytes.get(at..)?.first_chunk()?))
}

impl ExeHeader {
    fn read(bytes: &[u8]) -> Result<Self, ExeError> {
        if !bytes.starts_with(b"MZ") && !bytes.starts_with(b"ZM") {
            return Err(ExeError::NoSignature);
        }
        let fixed = bytes.first_chunk::<FIXED_HEADER>();
        let fixed = fixed.ok_or(ExeError::CutShort { found: bytes.len(), needed: FIXED_HEADER })?;
        let field = |at: usize| u16::from_le_bytes([fixed[at], fixed[at + 1]]);
        let number = |at: usize| usize::from(field(at));
        let unused = (PAGE - number(2) % PAGE) % PAGE;
        Ok(Self {
            file_size: (PAGE * number(4)).saturating_sub(unused),
            size: PARAGRAPH * number(8),
            relocations: number(6),
            relocations_at: number(0x18),
            extra: PARAGRAPH * number(0x0A),
            registers: [0x0E, 0x10, 0x14, 0x16].map(field),
        })
    }
}

/// Whether the bytes start with an EXE header consistent with their length, unlike raw code.
pub fn has_header(bytes: &[u8]) -> bool {
    ExeHeader::read(bytes).is_ok_and(|header| {
        0 < header.size && header.size < header.file_size && header.file_size <= bytes.len()
    })
}

/// The system that a file is really for, if its DOS program is only a stub.
fn other_system(bytes: &[u8], header: &ExeHeader) -> Option<&'static str> {
    let stub = &bytes[..bytes.len().min(2 * PAGE + header.size)];
    if stub.windows(8).any(|text| text == b"go32stub") {
        return Some("DJGPP's DOS extender");
    }
    (header.relocations_at >= NEW_HEADER_POINTER + 4).then_some(())?;
    let at = u32::from_le_bytes(*bytes.get(NEW_HEADER_POINTER..)?.first_chunk()?);
    match bytes.get(at as usize..)?.first_chunk()? {
        b"PE" => Some("Windows"),
        b"NE" => Some("16-bit Windows or OS/2"),
        b"LE" | b"LX" => Some("a DOS extender or OS/2"),
        _ => None,
    }
}

/// The program, with the registers that it starts with as the symbols `exe.ss`, `exe.sp`, `exe.ip`
/// and `exe.cs`.
pub fn read(bytes: &[u8]) -> Result<Image, ExeError> {
    let header = ExeHeader::read(bytes)?;
    if let Some(system) = other_system(bytes, &header) {
        return Err(ExeError::ProtectedMode(system));
    }
    let cut_short = |needed| ExeError::CutShort { found: bytes.len(), needed };
    if bytes.len() < header.file_size {
        return Err(cut_short(header.file_size));
    }
    // DOS's EXEC reads whole pages, whatever the header says of the last one.
    let whole = &bytes[..header.file_size.next_multiple_of(PAGE).min(bytes.len())];
    let program = whole.get(header.size..).filter(|program| !program.is_empty());
    let mut program = program.ok_or(ExeError::Damaged("its header leaves no program"))?.to_vec();
    let needed = program.len() + header.extra;
    if needed > PARAGRAPH * (TOP_SEGMENT - usize::from(LOAD_SEGMENT)) {
        return Err(ExeError::TooLarge(needed.div_ceil(1024)));
    }

    for entry in (0..header.relocations).map(|number| header.relocations_at + 4 * number) {
        let (offset, segment) =
            word(bytes, entry).zip(word(bytes, entry + 2)).ok_or(cut_short(entry + 4))?;
        let at = PARAGRAPH * usize::from(segment) + usize::from(offset);
        let old =
            word(&program, at).ok_or(ExeError::Damaged("a relocation lies outside the program"))?;
        program[at..at + 2].copy_from_slice(&old.wrapping_add(LOAD_SEGMENT).to_le_bytes());
    }

    let [ss, sp, ip, cs] = header.registers;
    let [ss, cs] = [ss, cs].map(|segment| segment.wrapping_add(LOAD_SEGMENT));
    let mut image = Image::default();
    image.place(Address(u32::from(LOAD_SEGMENT) << 4), &program).expect("an empty image has room");
    if image.byte(Address((u32::from(cs) << 4) + u32::from(ip))).is_none() {
        return Err(ExeError::Damaged("its first instruction lies outside the program"));
    }
    for (name, value) in [("exe.ss", ss), ("exe.sp", sp), ("exe.ip", ip), ("exe.cs", cs)] {
        image.symbols.insert(name, value.into());
    }
    Ok(image)
}
