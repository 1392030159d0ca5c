//! The memory that an ELF file's firmware expects, and where it starts.

use std::ops::Range;

use goblin::elf::Elf;
use goblin::elf::header::EM_AVR;

use super::section;
use crate::image::{Address, Image, MemoryLayout};

/// Sections that lie closer than this are taken to share one RAM.
const WIDEST_GAP: u32 = 0x10_0000;
/// The RAM added for heap and stack when the program does not say where its stack is.
const SPARE_RAM: u32 = 0x1_0000;
/// What linker scripts call the top of the stack.
const STACK_SYMBOLS: [&str; 6] =
    ["_estack", "__StackTop", "__stack_top", "stack_top", "_stack_top", "__stack"];

/// Gives `image` its memory, and the symbols `elf.entry` and `elf.stack`. `data_origin` is where an
/// AVR's data space lies.
pub fn describe(elf: &Elf<'_>, bytes: &[u8], data_origin: Address, image: &mut Image) {
    if elf.header.e_machine == EM_AVR {
        image.memory = avr_device(elf, bytes).map(|[flash, flash_size, ram, ram_size]| {
            let ram = data_origin + ram;
            let rom = vec![Address(flash)..Address(flash) + flash_size];
            MemoryLayout { rom, ram: vec![ram..ram + ram_size] }
        });
        return;
    }
    let mut ram = writable_ranges(elf);
    let vectors = vector_table(image);
    let named = STACK_SYMBOLS.iter().filter_map(|name| Some(image.symbols.get(name)? as u32));
    let mut stated = vectors.map(|(stack, _)| stack).into_iter().chain(named);
    // A stack needs room for at least one word below its top.
    let stack = match stated.find(|&top| top >= 4) {
        Some(top) => top,
        None => ram.last().map_or(0, |last| last.end.saturating_add(SPARE_RAM) & !0xF),
    };
    match ram.iter_mut().rfind(|range| range.start < stack) {
        Some(below) if stack.saturating_sub(below.end) <= WIDEST_GAP => {
            below.end = below.end.max(stack)
        }
        _ => ram.push(stack.saturating_sub(SPARE_RAM)..stack),
    }
    let rom = image.segments().map(|(start, bytes)| start..start + bytes.len() as u32).collect();
    let ram = merged(ram, 0).into_iter().map(|range| Address(range.start)..Address(range.end));
    image.memory = Some(MemoryLayout { rom, ram: ram.collect() });
    let entry = vectors.map(|(_, reset)| reset).or(image.entry).unwrap_or_default();
    image.symbols.insert("elf.entry", entry.0.into());
    image.symbols.insert("elf.stack", stack.into());
}

/// The start and size of the flash and then of the RAM, from the note that avr-gcc adds.
pub fn avr_device(elf: &Elf<'_>, bytes: &[u8]) -> Option<[u32; 4]> {
    /// The size of the ELF note's header: three 32-bit fields and the owner's name.
    const NOTE_HEADER: usize = 16;
    /// The highest plausible value of each of the four numbers.
    const LIMITS: [u32; 4] = [0, 0x4_0000, 0xFFFF, 0xFFFF];
    let note = section::named(elf, ".note.gnu.avr.deviceinfo")?;
    let note = section::contents(note, bytes)?;
    let numbers = note.get(NOTE_HEADER..)?.as_chunks().0.first_chunk()?.map(u32::from_le_bytes);
    numbers.iter().zip(LIMITS).all(|(&number, limit)| number <= limit).then_some(numbers)
}

/// The stack pointer and the reset handler, if the image starts with a Cortex-M's vector table.
fn vector_table(image: &Image) -> Option<(u32, Address)> {
    let (start, _) = image.segments().next().filter(|_| image.cpu != Some("xtensa"))?;
    let [stack, reset] = image.bytes(start, 8).as_chunks().0.first_chunk()?.map(u32::from_le_bytes);
    let handler = Address(reset & !1);
    let is_table = reset & 1 == 1 && stack.is_multiple_of(4) && image.byte(handler).is_some();
    is_table.then_some((stack, handler))
}

fn writable_ranges(elf: &Elf<'_>) -> Vec<Range<u32>> {
    let sections =
        elf.section_headers.iter().filter(|section| section.is_alloc() && section.is_writable());
    let ranges = sections.filter_map(|section| {
        let start = u32::try_from(section.sh_addr).ok()?;
        Some(start..start.checked_add(section.sh_size.try_into().ok()?)?)
    });
    merged(ranges.collect(), WIDEST_GAP)
}

/// Sorts the ranges, and merges those that are at most `gap` apart.
fn merged(mut ranges: Vec<Range<u32>>, gap: u32) -> Vec<Range<u32>> {
    ranges.retain(|range| !range.is_empty());
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|next, last| {
        let is_near = next.start.saturating_sub(last.end) <= gap;
        if is_near {
            last.end = last.end.max(next.end);
        }
        is_near
    });
    ranges
}
