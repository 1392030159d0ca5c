//! BASIC's console output and keyboard input.

use super::notation::leading_number;
use super::using::next_field;
use super::{Function, byte};
use crate::cpu::Stop;
use crate::cpu::basic::execute::Cpu;
use crate::cpu::basic::layout::{COLUMN, CURSOR, INPUT_LINE};
use crate::cpu::basic::{Cell, Instruction, RuntimeError};

/// The columns of the screen, which decide where print zones end.
const WIDTH: u32 = 80;

/// The first comma-separated field of a text, and its length including the comma or line end.
pub fn first_field(text: &[u8]) -> (&[u8], usize) {
    let start = text.iter().take_while(|&&byte| byte == b' ').count();
    let find = |from: usize, ends: &[u8]| {
        from + text[from..].iter().take_while(|byte| !ends.contains(byte)).count()
    };
    if text.get(start) == Some(&b'"') {
        let quote = find(start + 1, b"\"\n");
        return (&text[start + 1..quote], find(quote, b",\n") + 1);
    }
    let end = find(start, b",\n");
    (text[start..end].trim_ascii_end(), end + 1)
}

/// The port of the keyboard, which reads as 0 while no key is pressed.
const CONSOLE_PORT: u16 = 0;

impl Cpu<'_> {
    pub(in crate::cpu::basic) fn print(&mut self, text: &[u8]) -> Result<(), Stop> {
        let mut column = self.read(COLUMN)?.low();
        for &character in text {
            self.bus.console().print(character);
            match character {
                b'\r' | b'\n' => column = 0,
                b' '.. => column = column.wrapping_add(1) % WIDTH,
                _ => {}
            }
        }
        self.write(COLUMN, Cell::pair(column, 0))
    }

    /// Moves right to a column, on the next line if the cursor is past it.
    fn move_to(&mut self, column: u32) -> Result<(), Stop> {
        if self.read(COLUMN)?.low() > column {
            self.print(b"\r\n")?;
        }
        let spaces = column.saturating_sub(self.read(COLUMN)?.low());
        self.print(&vec![b' '; spaces as usize])
    }

    /// Stops until a key comes. The instruction then runs again.
    fn wait(&mut self) -> Stop {
        self.bus.console().is_waiting = true;
        Stop::Halted
    }

    #[cold]
    pub(in crate::cpu::basic) fn end(&mut self) -> Stop {
        self.bus.console().is_waiting = false;
        Stop::Halted
    }

    /// Prints one value of a PRINT USING, and the format's text before it.
    fn print_formatted(&mut self, function: Function, number: f64) -> Result<(), Stop> {
        let format = self.pop_string()?;
        let (mut text, mut field, mut end) = next_field(&format, self.read(CURSOR)?.low() as usize);
        if field.is_none() {
            self.print(&text)?;
            (text, field, end) = next_field(&format, 0);
        }
        let field = field.ok_or(RuntimeError::IllegalCall)?;
        text.extend(match function {
            Function::FormatNumber => field.number(number),
            _ => field.string(self.string(self.registers.acc)?),
        });
        self.write(CURSOR, Cell(end as u64))?;
        self.print(&text)
    }

    fn has_fields(&self, types: &[u8]) -> Result<bool, Stop> {
        let line = self.string(Cell::pair(INPUT_LINE, 0))?;
        let mut at = 0;
        for &wanted in types {
            let Some((field, length)) = line.get(at..).map(first_field) else { return Ok(false) };
            if wanted == b'n' && !leading_number(field).1 {
                return Ok(false);
            }
            at += length;
        }
        Ok(at > line.len())
    }

    pub(super) fn console_function(
        &mut self,
        function: Function,
        instruction: &Instruction,
    ) -> Result<Cell, Stop> {
        let acc = self.registers.acc;
        let Instruction { kind, target, .. } = *instruction;
        match function {
            Function::Print => self.print(&self.string(acc)?)?,
            Function::Tab => self.move_to(u32::from(byte(acc)?.saturating_sub(1)) % WIDTH)?,
            Function::Zone => {
                let width = target.clamp(1, WIDTH);
                let next = (self.read(COLUMN)?.low() % WIDTH / width + 1) * width;
                self.move_to(if next + width > WIDTH { 0 } else { next })?;
            }
            Function::Column => return self.read(COLUMN),
            Function::StartFormat => self.write(CURSOR, Cell(0))?,
            Function::FormatNumber | Function::FormatString => {
                self.print_formatted(function, acc.float(kind))?;
            }
            Function::EndFormat => {
                let start = self.read(CURSOR)?.low() as usize;
                self.print(&next_field(&self.string(acc)?, start).0)?;
            }
            Function::Key => {
                // The machine sees each read of this port, and so can tell whether the program
                // waits for a key.
                let key = Some(self.bus.input(CONSOLE_PORT)?).filter(|&key| key != 0);
                return self.give(instruction, key.as_slice());
            }
            Function::WaitForKey => {
                let key = self.bus.console().take();
                let key = key.ok_or_else(|| self.wait())?;
                return self.give(instruction, &[key]);
            }
            Function::Sleep => {
                let key = self.bus.console().take();
                let key = key.ok_or_else(|| self.wait())?;
                self.bus.console().pressed = Some(key);
            }
            Function::InputLine => {
                let line = self.bus.console().edit_line(u8::MAX.into());
                let line = line.ok_or_else(|| self.wait())?;
                self.print(b"\n")?;
                self.write(CURSOR, Cell(0))?;
                return self.store_string(INPUT_LINE, &line);
            }
            Function::CheckFields => return Ok(Cell(self.has_fields(&self.string(acc)?)?.into())),
            _ => {
                let line = self.string(Cell::pair(INPUT_LINE, 0))?;
                let at = line.len().min(self.read(CURSOR)?.low() as usize);
                let (field, length) = first_field(&line[at..]);
                self.write(CURSOR, Cell((at + length) as u64))?;
                return self.give(instruction, field);
            }
        }
        Ok(acc)
    }
}
