//! DWARF's location expressions, in the few forms that name a register or an address.

use std::ops::Range;

use gimli::{AttributeValue, CfaRule, CieOrFde, Expression, Operation, UnwindSection};
use goblin::elf::header::{EM_ARM, EM_AVR, EM_XTENSA};

use super::{DwarfUnit, ElfFacts, Slice};
use crate::image::Address;
use crate::image::debug::{Storage, Variable};

impl ElfFacts {
    /// The name that manifests use for a DWARF register number.
    fn register(self, gimli::Register(number): gimli::Register) -> Option<String> {
        match (self.machine, number) {
            (EM_ARM, 13) | (EM_AVR, 32) => Some("sp".to_owned()),
            (EM_ARM, 14) => Some("lr".to_owned()),
            (EM_ARM, 0..13) | (EM_AVR, 0..32) => Some(format!("r{number}")),
            (EM_XTENSA, 0..16) => Some(format!("a{number}")),
            _ => None,
        }
    }

    /// The registers of a pointer that starts in `first`. On an AVR that takes two.
    fn pointer(self, first: gimli::Register) -> Option<Vec<String>> {
        let count = if self.machine == EM_AVR && first.0 < 32 { 2 } else { 1 };
        (0..count).map(|next| self.register(gimli::Register(first.0 + next))).collect()
    }

    /// Converts an ELF address to a data pointer. avr-gcc puts the data space at 0x800000; lower
    /// addresses are flash, which holds `PROGMEM` variables.
    fn data(self, address: u64) -> i64 {
        match address {
            _ if self.machine != EM_AVR => address,
            0x80_0000.. => address & 0xFFFF,
            _ => address | u64::from(Address::POINTER_TAG),
        }
        .cast_signed()
    }
}

/// Where the attribute `location` puts a value, over each range of code.
pub fn read<'a>(
    unit: DwarfUnit<'_, 'a>,
    target: ElfFacts,
    location: AttributeValue<Slice<'a>>,
) -> gimli::Result<Vec<(Range<u32>, Storage)>> {
    if let Some(expression) = location.exprloc_value() {
        let storage = evaluate(unit, target, expression);
        return Ok(Vec::from_iter(storage.map(|storage| (Variable::EVERYWHERE, storage))));
    }
    let mut ranges = Vec::new();
    if let Some(mut list) = unit.attr_locations(location)? {
        while let Some(entry) = list.next()? {
            let range = target.code(entry.range.begin, entry.range.end);
            ranges.extend(range.zip(evaluate(unit, target, entry.data)));
        }
    }
    Ok(ranges)
}

/// The storage that a location expression names, if it is no more than a register or an address
/// plus an offset.
fn evaluate(
    unit: DwarfUnit<'_, '_>,
    target: ElfFacts,
    expression: Expression<Slice<'_>>,
) -> Option<Storage> {
    let mut reader = expression.operations(unit.encoding());
    let mut operations = Vec::new();
    while let Some(operation) = reader.next().ok()? {
        let operation = match operation {
            Operation::AddressIndex { index } => {
                Operation::Address { address: unit.address(index).ok()? }
            }
            operation => operation,
        };
        // clang merges globals, and gives each as an offset from the first.
        match (operations.last_mut(), operation) {
            (
                Some(Operation::Address { address: address @ 1.. }),
                Operation::PlusConstant { value },
            ) => {
                *address = address.wrapping_add(value);
            }
            (_, operation) => operations.push(operation),
        }
    }
    let is_value = operations.pop_if(|last| *last == Operation::StackValue).is_some();
    let (base, offset) = match operations[..] {
        // Address 0 marks a variable that the linker has discarded.
        [Operation::Address { address: 0 }] => return None,
        // With addresses of 16 bits, flash and RAM cannot be told apart. Variables are usually in RAM.
        [Operation::Address { address }] if unit.encoding().address_size == 2 => {
            (Vec::new(), address.cast_signed())
        }
        [Operation::Address { address }] => (Vec::new(), target.data(address)),
        [Operation::UnsignedConstant { value }] => (Vec::new(), value.cast_signed()),
        [Operation::SignedConstant { value }] => (Vec::new(), value),
        [Operation::RegisterOffset { register, offset, .. }] => (target.pointer(register)?, offset),
        [Operation::FrameOffset { offset }] if !is_value => return Some(Storage::InFrame(offset)),
        [Operation::CallFrameCFA] => return Some(Storage::CallFrame),
        _ => return Some(Storage::Computed { base: registers(&operations, target)?, offset: 0 }),
    };
    Some(if is_value {
        Storage::Computed { base, offset }
    } else {
        Storage::Memory { base, offset }
    })
}

/// The registers that hold a value: a single register, or pieces that each fill one register.
fn registers(operations: &[Operation<Slice<'_>>], target: ElfFacts) -> Option<Vec<String>> {
    let width = if target.machine == EM_AVR { 8 } else { 32 };
    let names = operations.chunks(2).map(|piece| match *piece {
        [Operation::Register { register }] if operations.len() == 1 => target.register(register),
        [Operation::Register { register }, Operation::Piece { size_in_bits, bit_offset: None }] => {
            target.register(register).filter(|_| size_in_bits == width)
        }
        _ => None,
    });
    names.collect::<Option<Vec<_>>>().filter(|names| !names.is_empty())
}

/// The call frame's address over each range of code, from `.debug_frame`.
pub fn call_frames(
    section: Slice<'_>,
    target: ElfFacts,
) -> gimli::Result<Vec<(Range<u32>, Storage)>> {
    let mut section = gimli::DebugFrame::from(section);
    section.set_address_size(4);
    let bases = gimli::BaseAddresses::default();
    let mut context = gimli::UnwindContext::new();
    let mut frames = Vec::new();
    let mut entries = section.entries(&bases);
    while let Some(entry) = entries.next()? {
        let CieOrFde::Fde(entry) = entry else { continue };
        let function = entry.parse(gimli::DebugFrame::cie_from_offset)?;
        if target.code(function.initial_address(), function.end_address()).is_none() {
            continue;
        }
        let mut rows = function.rows(&section, &bases, &mut context)?;
        // Ignore bad unwind rules: the function only loses access to its stack variables.
        while let Ok(Some(row)) = rows.next_row() {
            if let &CfaRule::RegisterAndOffset { register, offset } = row.cfa() {
                let frame = target.pointer(register).map(|base| Storage::Computed { base, offset });
                frames.extend(target.code(row.start_address(), row.end_address()).zip(frame));
            }
        }
    }
    Ok(frames)
}
