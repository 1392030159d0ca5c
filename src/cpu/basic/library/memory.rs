//! DATA, files, errors, and arrays whose bounds are computed.

use super::Function;
use super::console::first_field;
use crate::cpu::basic::execute::Cpu;
use crate::cpu::basic::layout::{
    CELL, DATA_INDEX, DATA_ITEM, ERROR, FILES, HANDLER, HEAP_USED, MOST_DIMENSIONS, MOST_FILES,
    RESUME, SKIP_ERRORS, VARIABLES,
};
use crate::cpu::basic::{Cell, Instruction, Kind, Limitation, OperandMode, Rounding, RuntimeError};
use crate::cpu::{Stop, Trap};
use crate::image::Address;

/// Microsoft's number for "File not found".
pub const FILE_NOT_FOUND: u32 = 53;

/// The address of the cell that says how far a file has been read.
fn file(number: Cell) -> Result<u32, Stop> {
    let number = u32::try_from(number.0).ok().filter(|&number| number < MOST_FILES);
    Ok(FILES + number.ok_or(RuntimeError::BadFile)? * CELL)
}

/// A number as MMBasic keeps it in memory.
fn native_bytes(number: Cell, kind: Kind) -> [u8; 8] {
    if kind == Kind::Int64 {
        number.integer().to_le_bytes()
    } else {
        number.float(kind).to_le_bytes()
    }
}

impl Cpu<'_> {
    /// Gives an error to the program's handler. `after` is the next statement.
    pub(super) fn raise(&mut self, number: Cell, after: u32) -> Result<u32, Stop> {
        self.write(ERROR, number)?;
        self.write(RESUME, Cell::pair(after, 0))?;
        match self.read(HANDLER)? {
            Cell(0) if number == Cell(FILE_NOT_FOUND.into()) => Err(Limitation::MissingFile.into()),
            Cell(0) => Err(RuntimeError::Raised.into()),
            handler if handler == Cell::small(SKIP_ERRORS) => Ok(after),
            handler => Ok(handler.low()),
        }
    }

    pub(super) fn resume(&mut self) -> Result<u32, Stop> {
        match self.read(RESUME)? {
            Cell(0) => Err(RuntimeError::ReturnWithoutGosub.into()),
            after => Ok(after.low()),
        }
    }

    /// The address of the next DATA item, which is then used up.
    fn next_data(&mut self) -> Result<u32, Stop> {
        let index = self.read(DATA_INDEX)?.low();
        if index >= self.header.data_count {
            return Err(RuntimeError::OutOfData.into());
        }
        self.write(DATA_INDEX, Cell::pair(index + 1, 0))?;
        Ok(self.header.data.wrapping_add(index.wrapping_mul(DATA_ITEM)))
    }

    fn read_file(&mut self, instruction: &Instruction) -> Result<Cell, Stop> {
        let file = file(self.registers.acc)?;
        let extent = self.read(file)?;
        let start = extent.low();
        let end = extent.high();
        let mut line = Vec::new();
        for at in (start..end).map(Address) {
            match self.bus.peek(at).ok_or(Trap::UnmappedRead(at))? {
                b'\n' => break,
                character => line.push(character),
            }
        }
        if start >= end {
            return Err(RuntimeError::BadFile.into());
        }
        let whole_line = (&line[..], line.len() + 1);
        let (text, length) = if instruction.target == 1 { whole_line } else { first_field(&line) };
        self.write(file, Cell::pair(start.saturating_add(length as u32), end))?;
        self.give(instruction, text)
    }

    /// Gives an array its memory: on the stack if its descriptor is local, and else on the heap.
    fn dimension(&mut self, instruction: &Instruction) -> Result<(), Stop> {
        let descriptor = self.address(&instruction.operand)?;
        let count = self.registers.acc.low().min(MOST_DIMENSIONS as u32);
        let mut size = self.pop()?.low();
        let mut below_origin = 0_u32;
        for dimension in (0..count).rev() {
            let bound = |cell: Cell| i16::try_from(cell.integer()).or(Err(RuntimeError::Subscript));
            let upper = bound(self.pop()?)?;
            let lower = bound(self.pop()?)?;
            if upper < lower {
                return Err(RuntimeError::Subscript.into());
            }
            let bounds = u32::from(upper.cast_unsigned()) << 16 | u32::from(lower.cast_unsigned());
            self.write(descriptor.wrapping_add((2 + dimension) * CELL), Cell::pair(bounds, size))?;
            below_origin = below_origin.wrapping_add(size.wrapping_mul(lower as u32));
            size = size.saturating_mul(u32::from(upper.abs_diff(lower)) + 1);
        }
        let mut room = self.read(descriptor)?.high();
        let mut start = self.read(descriptor.wrapping_add(CELL))?.low();
        if size > room {
            room = size;
            start = match instruction.operand.mode {
                OperandMode::Local => self.reserve(size).or(Err(Limitation::FullHeap))?,
                _ => self.take_heap(size)?,
            };
        }
        self.write(descriptor, Cell::pair(start.wrapping_sub(below_origin), room))?;
        self.write(descriptor.wrapping_add(CELL), Cell::pair(start, count))?;
        self.clear(start, size)
    }

    fn take_heap(&mut self, size: u32) -> Result<u32, Stop> {
        let used = self.read(HEAP_USED)?.low();
        let start = self.header.heap.saturating_add(used);
        if start.saturating_add(size) > self.header.stack_limit {
            return Err(Limitation::FullHeap.into());
        }
        self.write(HEAP_USED, Cell::pair(used.wrapping_add(size), 0))?;
        Ok(start)
    }

    fn clear_everything(&mut self) -> Result<(), Stop> {
        let top = self.header.stack_top;
        self.registers.sp = top;
        self.registers.fp = top;
        self.registers.link = top;
        for cell in [HEAP_USED, DATA_INDEX, HANDLER] {
            self.write(cell, Cell(0))?;
        }
        self.clear(VARIABLES, self.header.heap.saturating_sub(VARIABLES))
    }

    pub(super) fn memory_function(
        &mut self,
        function: Function,
        instruction: &Instruction,
    ) -> Result<Cell, Stop> {
        let acc = self.registers.acc;
        let Instruction { kind, target, .. } = *instruction;
        match function {
            Function::ReadNumber => {
                let item = self.next_data()?;
                let written = Kind::ALL.get(self.read(item.wrapping_add(CELL))?.high() as usize);
                let written = *written.ok_or(RuntimeError::DataIsNoNumber)?;
                return self.convert(self.read(item)?, written, kind, Rounding(target as u8));
            }
            Function::ReadString => {
                let item = self.next_data()?;
                return Ok(Cell::pair(self.read(item.wrapping_add(CELL))?.low(), 0));
            }
            Function::Open => {
                let start = self.pop()?;
                let number = self.pop()?;
                self.write(file(number)?, Cell::pair(start.low(), acc.low()))?;
            }
            Function::AtEnd => {
                let extent = self.read(file(acc)?)?;
                return Ok(Cell((extent.low() >= extent.high()).into()));
            }
            Function::FileField => return self.read_file(instruction),
            Function::Poke => {
                let at = Address(self.pop()?.low());
                // Truncate the value instead of range-checking it: it may be computed from screen
                // memory, which reads as zeros here.
                self.bus.write_wide(at, 1, acc.low() & 0xFF)?;
            }
            Function::Peek => return Ok(Cell::pair(self.bus.read_wide(Address(acc.low()), 1)?, 0)),
            Function::ByteOf => {
                let at = self.pop()?.low();
                let bytes = native_bytes(self.read(at)?, kind);
                let wanted = bytes.get(acc.low() as usize).ok_or(Limitation::Unsupported)?;
                return Ok(Cell((*wanted).into()));
            }
            Function::SetByteOf => {
                let offset = self.pop()?.low() as usize;
                let at = self.pop()?.low();
                let mut bytes = native_bytes(self.read(at)?, kind);
                *bytes.get_mut(offset).ok_or(Limitation::Unsupported)? = acc.low() as u8;
                let number = match kind {
                    Kind::Int64 => Cell::from_integer(i64::from_le_bytes(bytes)),
                    _ => return Err(Limitation::Unsupported.into()),
                };
                self.write(at, number)?;
            }
            Function::Copy | Function::Swap => {
                let first = self.pop()?.low();
                for offset in (0..target).step_by(CELL as usize) {
                    let to = first.wrapping_add(offset);
                    let from = acc.low().wrapping_add(offset);
                    let value = self.read(from)?;
                    if function == Function::Swap {
                        self.write(from, self.read(to)?)?;
                    }
                    self.write(to, value)?;
                }
            }
            Function::Zero => {
                let start = self.pop()?.low();
                self.clear(start, acc.low())?;
            }
            Function::Dimension => self.dimension(instruction)?,
            Function::Bound => {
                let descriptor = self.pop()?.low();
                let count = self.read(descriptor.wrapping_add(CELL))?.high();
                if !(1..=count.min(MOST_DIMENSIONS as u32)).contains(&acc.low()) {
                    return Err(RuntimeError::Subscript.into());
                }
                let bounds = self.read(descriptor.wrapping_add((1 + acc.low()) * CELL))?.low();
                let bound = if target == 1 { bounds >> 16 } else { bounds };
                return Ok(Cell::small((bound as i16).into()));
            }
            _ => self.clear_everything()?,
        }
        Ok(acc)
    }
}
