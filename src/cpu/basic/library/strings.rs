//! BASIC's string functions and string assignment.

use std::cmp::Ordering;

use super::notation::{Notation, leading_number, spell_padded};
use super::{Function, byte};
use crate::cpu::Stop;
use crate::cpu::basic::execute::Cpu;
use crate::cpu::basic::layout::CELL;
use crate::cpu::basic::{Cell, Instruction, Limitation, RuntimeError};

/// Turns a position in a string, which BASIC counts from 1, into an index.
fn start(position: Cell) -> Result<usize, Stop> {
    let position = position.as_small().filter(|&position| position > 0);
    Ok(position.ok_or(RuntimeError::IllegalCall)? as usize - 1)
}

fn count(value: Cell) -> Result<usize, Stop> {
    let count = value.as_small().and_then(|count| usize::try_from(count).ok());
    Ok(count.ok_or(RuntimeError::IllegalCall)?)
}

/// The text of a string whose first cell has these bytes, if all of it is in that cell.
fn short(first: &[u8; CELL as usize]) -> Option<&[u8]> {
    first.get(1..=usize::from(first[0]))
}

impl Cpu<'_> {
    /// The string that a cell points to.
    pub(super) fn string(&self, pointer: Cell) -> Result<Vec<u8>, Stop> {
        let first = self.read(pointer.low())?.0.to_le_bytes();
        let length = usize::from(first[0]);
        let mut bytes = Vec::with_capacity(length + CELL as usize);
        bytes.extend_from_slice(&first[1..]);
        while bytes.len() < length {
            let at = pointer.low().wrapping_add(bytes.len() as u32 + 1);
            bytes.extend(self.read(at)?.0.to_le_bytes());
        }
        bytes.truncate(length);
        Ok(bytes)
    }

    pub(super) fn pop_string(&mut self) -> Result<Vec<u8>, Stop> {
        let pointer = self.pop()?;
        self.string(pointer)
    }

    /// Puts a string at an address, and gives a pointer to it.
    pub(super) fn store_string(&mut self, at: u32, text: &[u8]) -> Result<Cell, Stop> {
        let length = u8::try_from(text.len()).map_err(|_| Limitation::LongString)?;
        let packed =
            |bytes: &[u8]| bytes.iter().rfold(0, |cell, &byte| cell << 8 | u64::from(byte));
        let (head, tail) = text.split_at(text.len().min(CELL as usize - 1));
        self.write(at, Cell(packed(head) << 8 | u64::from(length)))?;
        for (cell, chunk) in (1..).zip(tail.chunks(CELL as usize)) {
            self.write(at.wrapping_add(cell * CELL), Cell(packed(chunk)))?;
        }
        Ok(Cell::pair(at, 0))
    }

    /// Compares two strings. Short ones are not copied, since this is the commonest function in a
    /// program that keeps its board as strings.
    fn order(&self, left: Cell, right: Cell) -> Result<Ordering, Stop> {
        let left_first = self.read(left.low())?.0.to_le_bytes();
        let right_first = self.read(right.low())?.0.to_le_bytes();
        Ok(match short(&left_first).zip(short(&right_first)) {
            Some((left, right)) => left.cmp(right),
            None => self.string(left)?.cmp(&self.string(right)?),
        })
    }

    /// Stores a function's string result at the instruction's operand, and returns a pointer to it.
    pub(super) fn give(&mut self, instruction: &Instruction, text: &[u8]) -> Result<Cell, Stop> {
        let at = self.address(&instruction.operand)?;
        self.store_string(at, text)
    }

    pub(super) fn string_function(
        &mut self,
        function: Function,
        instruction: &Instruction,
    ) -> Result<Cell, Stop> {
        let acc = self.registers.acc;
        let Instruction { kind, target, .. } = *instruction;
        match function {
            Function::Length => Ok(Cell(self.read(acc.low())?.0 & 0xFF)),
            Function::Code => match self.string(acc)?.first() {
                None if target == 0 => Err(RuntimeError::IllegalCall.into()),
                first => Ok(Cell(first.copied().unwrap_or(0).into())),
            },
            Function::Order => {
                let left = self.pop()?;
                Ok(Cell::small(self.order(left, acc)? as i32))
            }
            Function::Find => {
                let wanted = self.string(acc)?;
                let text = self.pop_string()?;
                let mut places = start(self.pop()?)?..text.len();
                let found = places.find(|&at| text[at..].starts_with(&wanted));
                Ok(Cell(found.map_or(0, |at| at as u64 + 1)))
            }
            Function::Value => self.fit(kind, leading_number(&self.string(acc)?).0),
            Function::Assign => {
                let mut text = self.string(acc)?;
                let variable = self.pop()?;
                if target != 0 {
                    text.resize(target.min(u8::MAX.into()) as usize, b' ');
                }
                // Zero the old string's tail, so that equal strings have equal bytes and can serve
                // as piece codes.
                let old_length = self.read(variable.low())?.low() & 0xFF;
                for cell in text.len() as u32 / CELL + 1..=old_length / CELL {
                    self.write(variable.low().wrapping_add(cell * CELL), Cell(0))?;
                }
                self.store_string(variable.low(), &text)
            }
            Function::Overwrite => {
                let new = self.string(acc)?;
                let most = self.pop()?;
                let from = self.pop()?;
                let variable = self.pop()?;
                let mut text = self.string(variable)?;
                let old = text.get_mut(start(from)?..).filter(|old| !old.is_empty());
                let old = old.ok_or(RuntimeError::IllegalCall)?;
                old.iter_mut().zip(new).take(count(most)?).for_each(|(old, new)| *old = new);
                self.store_string(variable.low(), &text)
            }
            _ => {
                let text = self.make_string(function, instruction)?;
                self.give(instruction, &text)
            }
        }
    }

    fn make_string(
        &mut self,
        function: Function,
        instruction: &Instruction,
    ) -> Result<Vec<u8>, Stop> {
        let acc = self.registers.acc;
        let Instruction { kind, target, .. } = *instruction;
        Ok(match function {
            Function::Repeat => vec![byte(acc)?; count(self.pop()?)?.min(usize::from(u8::MAX) + 1)],
            Function::Left => self.pop_string()?.into_iter().take(count(acc)?).collect(),
            Function::Right => {
                let text = self.pop_string()?;
                text[text.len().saturating_sub(count(acc)?)..].to_vec()
            }
            Function::Middle => {
                let from = start(self.pop()?)?;
                self.pop_string()?.into_iter().skip(from).take(count(acc)?).collect()
            }
            Function::Join => [self.pop_string()?, self.string(acc)?].concat(),
            Function::Upper => self.string(acc)?.to_ascii_uppercase(),
            Function::Lower => self.string(acc)?.to_ascii_lowercase(),
            Function::TrimLeft => self.string(acc)?.trim_ascii_start().to_vec(),
            Function::TrimRight => self.string(acc)?.trim_ascii_end().to_vec(),
            Function::Spell => Notation::from_number(target).spell(acc, kind).into_bytes(),
            Function::SpellPadded => {
                let padding = byte(acc)?;
                let decimals = self.pop()?;
                let width = byte(self.pop()?)?;
                let decimals = byte(decimals).ok().map(usize::from);
                spell_padded(self.pop()?, kind, width.into(), decimals, padding)
            }
            Function::SpellInBase => {
                let width = usize::from(byte(acc)?);
                let value = self.pop()?.integer();
                let bits = [u16::MAX.into(), u32::MAX.into(), u64::MAX][(kind as usize).min(2)];
                let value = value.cast_unsigned() & bits;
                match target {
                    2 => format!("{value:0width$b}").into_bytes(),
                    8 => format!("{value:0width$o}").into_bytes(),
                    _ => format!("{value:0width$X}").into_bytes(),
                }
            }
            _ => {
                let seconds = self.tick()?.integer() / 1000;
                let hours = seconds / 3600 % 24;
                let minutes = seconds / 60 % 60;
                format!("{hours:02}:{minutes:02}:{:02}", seconds % 60).into_bytes()
            }
        })
    }
}
