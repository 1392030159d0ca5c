//! What each instruction does.

use std::cmp::Ordering;

use super::layout::{CELL, HANDLER, Header, RETURN_FRAME};
use super::{
    BasicOperand, Cell, EmptyLoop, Instruction, Kind, Limitation, Op, OperandMode, Relation,
    Rounding, RuntimeError, convert,
};
use crate::cpu::{Bus, Stop};
use crate::image::Address;

/// The size of a FOR loop's stack frame. Its first cell has the addresses of the variable and of
/// the body, and the others the limit and the step. The loop's [`Kind`] is kept in the free low
/// bits of the body's address.
const LOOP_FRAME: u32 = 3 * CELL;

#[derive(Clone, Copy, Default)]
pub struct Registers {
    pub acc: Cell,
    pub sp: u32,
    pub fp: u32,
    pub link: u32,
    pub pc: u32,
}

/// The kind of call that pushed a return address.
#[derive(Clone, Copy, PartialEq)]
pub enum CallKind {
    Gosub,
    Procedure,
    Host,
}

/// The registers with their bus, while instructions run.
pub struct Cpu<'a> {
    pub registers: Registers,
    pub header: &'a Header,
    pub bus: &'a mut Bus,
}

/// The address of an element, given the bounds of its dimension as two 16-bit numbers.
#[inline(always)]
fn index(origin: u32, subscript: i32, bounds: u32, stride: u32) -> Result<u32, Stop> {
    if subscript < bounds as i16 as i32 || subscript > bounds.cast_signed() >> 16 {
        return Err(RuntimeError::Subscript.into());
    }
    Ok(origin.wrapping_add((subscript as u32).wrapping_mul(stride)))
}

/// Whether a loop's variable has passed its limit.
#[inline(always)]
fn is_past(value: Cell, limit: Cell, step: Cell, kind: Kind) -> bool {
    match step.compare(Cell(0), kind) {
        Ordering::Less => value.compare(limit, kind).is_lt(),
        _ => value.compare(limit, kind).is_gt(),
    }
}

/// Checks a jump target. A target of 0 means that the line is missing, which is an error.
#[inline(always)]
fn defined(target: u32) -> Result<u32, Stop> {
    if target == 0 { Err(RuntimeError::UndefinedLine.into()) } else { Ok(target) }
}

impl Cpu<'_> {
    #[inline(always)]
    pub fn read(&self, at: u32) -> Result<Cell, Stop> {
        match self.bus.read_cell(Address(at)) {
            Ok(bits) => Ok(Cell(bits)),
            Err(trap) => Err(Stop::Trap(trap)),
        }
    }

    #[inline(always)]
    pub fn write(&mut self, at: u32, value: Cell) -> Result<(), Stop> {
        match self.bus.write_cell(Address(at), value.0) {
            Ok(()) => Ok(()),
            Err(trap) => Err(Stop::Trap(trap)),
        }
    }

    /// Takes some bytes of stack, and gives their address.
    #[inline(always)]
    pub fn reserve(&mut self, size: u32) -> Result<u32, Stop> {
        let sp = self.registers.sp.saturating_sub(size);
        if sp < self.header.stack_limit {
            return Err(RuntimeError::StackOverflow.into());
        }
        self.registers.sp = sp;
        Ok(sp)
    }

    #[inline(always)]
    fn push(&mut self, value: Cell) -> Result<(), Stop> {
        let at = self.reserve(CELL)?;
        self.write(at, value)
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Result<Cell, Stop> {
        let at = self.registers.sp;
        self.registers.sp = at.wrapping_add(CELL);
        self.read(at)
    }

    pub fn clear(&mut self, start: u32, size: u32) -> Result<(), Stop> {
        for cell in 0..size / CELL {
            self.write(start.wrapping_add(cell * CELL), Cell(0))?;
        }
        Ok(())
    }

    #[inline(always)]
    pub fn address(&mut self, operand: &BasicOperand) -> Result<u32, Stop> {
        let local = self.registers.fp.wrapping_add(operand.value.0 as u32);
        match operand.mode {
            OperandMode::Immediate | OperandMode::Global => Ok(operand.value.0 as u32),
            OperandMode::Local => Ok(local),
            OperandMode::Argument => match self.read(local)?.low() {
                0 => Ok(local.wrapping_add(CELL)),
                variable => Ok(variable),
            },
            OperandMode::Stack => Ok(self.pop()?.low()),
        }
    }

    #[inline(always)]
    fn value(&mut self, operand: &BasicOperand) -> Result<Cell, Stop> {
        if matches!(operand.mode, OperandMode::Immediate) {
            return Ok(operand.value);
        }
        if matches!(operand.mode, OperandMode::Stack) {
            return self.pop();
        }
        let at = self.address(operand)?;
        self.read(at)
    }

    /// An operator's left and right operands.
    #[inline(always)]
    fn operands(&mut self, operand: &BasicOperand) -> Result<(Cell, Cell), Stop> {
        let acc = self.registers.acc;
        let value = self.value(operand)?;
        Ok(if matches!(operand.mode, OperandMode::Stack) { (value, acc) } else { (acc, value) })
    }

    /// Applies a binary operator. `op` repeats the instruction's own as a constant, so that each
    /// call site is compiled for one operator.
    #[inline(always)]
    fn operate(&mut self, op: Op, instruction: &Instruction) -> Result<Cell, Stop> {
        let (left, right) = self.operands(&instruction.operand)?;
        self.calculate(op, instruction.kind, left, right)
    }

    /// Converts the accumulator to an array subscript.
    #[inline(always)]
    fn subscript(&self, instruction: &Instruction) -> Result<i32, Stop> {
        let acc = self.registers.acc;
        let rounding = Rounding(instruction.detail);
        Ok(convert(acc, instruction.kind, Kind::Int32, rounding)?.0 as i32)
    }

    #[inline(always)]
    fn element(&mut self, instruction: &Instruction) -> Result<u32, Stop> {
        let origin = self.address(&instruction.operand)?;
        let bounds = instruction.operand.value.high();
        index(origin, self.subscript(instruction)?, bounds, instruction.target)
    }

    fn element_through(&mut self, instruction: &Instruction) -> Result<u32, Stop> {
        let descriptor = self.address(&instruction.operand)?;
        let dimension = u32::from(instruction.detail);
        if self.read(descriptor.wrapping_add(CELL))?.high() != instruction.target {
            return Err(RuntimeError::Subscript.into());
        }
        let origin = if dimension == 0 { self.read(descriptor)? } else { self.pop()? };
        let extent = self.read(descriptor.wrapping_add((2 + dimension) * CELL))?;
        let subscript = self.registers.acc.as_small().ok_or(RuntimeError::Subscript)?;
        index(origin.low(), subscript, extent.low(), extent.high())
    }

    #[inline(always)]
    pub fn push_frame(&mut self, return_to: u32, frame: CallKind) -> Result<(), Stop> {
        let Registers { fp, link, .. } = self.registers;
        let at = self.reserve(RETURN_FRAME)?;
        self.write(at, Cell::pair(return_to, fp))?;
        self.write(at.wrapping_add(CELL), Cell::pair(link, frame as u32))?;
        self.bus.note_stack(Address(at));
        self.registers.link = at;
        if frame != CallKind::Gosub {
            self.registers.fp = at;
        }
        Ok(())
    }

    /// Unwinds the stack through the frame at an address. Gives the return address, and whether
    /// the frame was a procedure's.
    #[inline(always)]
    pub fn pop_frame(&mut self, at: u32) -> Result<(u32, bool), Stop> {
        if at >= self.header.stack_top {
            return Err(RuntimeError::ReturnWithoutGosub.into());
        }
        let first = self.read(at)?;
        let second = self.read(at.wrapping_add(CELL))?;
        self.registers.sp = at.wrapping_add(RETURN_FRAME);
        self.registers.fp = first.high();
        self.registers.link = second.low();
        Ok((first.low(), second.high() == CallKind::Procedure as u32))
    }

    /// The stack frame of the FOR loop over a variable. As in the real interpreters, loops that
    /// began before the innermost GOSUB are not found.
    #[inline(always)]
    fn find_loop(&self, variable: Option<u32>) -> Result<Option<(u32, Cell)>, Stop> {
        let mut at = self.registers.sp;
        while at < self.registers.link {
            let head = self.read(at)?;
            if variable.is_none_or(|variable| variable == head.low()) {
                return Ok(Some((at, head)));
            }
            at = at.saturating_add(LOOP_FRAME);
        }
        Ok(None)
    }

    fn start_loop(&mut self, instruction: &Instruction, body: u32) -> Result<u32, Stop> {
        let step = self.registers.acc;
        let limit = self.pop()?;
        let start = self.pop()?;
        let variable = self.address(&instruction.operand)?;
        self.write(variable, start)?;
        if let Some((old, _)) = self.find_loop(Some(variable))? {
            self.registers.sp = old.wrapping_add(LOOP_FRAME);
        }
        self.push(step)?;
        self.push(limit)?;
        self.push(Cell::pair(variable, body | instruction.kind as u32))?;
        if !is_past(start, limit, step, instruction.kind)
            || instruction.detail == EmptyLoop::RunsOnce as u8
        {
            Ok(body)
        } else if instruction.detail == EmptyLoop::IsSkipped as u8 {
            defined(instruction.target)
        } else {
            Err(Limitation::DoubtfulEmptyLoop.into())
        }
    }

    #[inline(always)]
    fn step_loop(&mut self, instruction: &Instruction, after: u32) -> Result<u32, Stop> {
        let BasicOperand { mode, value } = instruction.operand;
        let named = if matches!(mode, OperandMode::Immediate) { None } else { Some(value.low()) };
        let found = self.find_loop(named)?;
        if instruction.detail != 0 && found != self.find_loop(None)? {
            return Err(Limitation::DoubtfulNext.into());
        }
        let Some((frame, head)) = found else { return Err(RuntimeError::NextWithoutFor.into()) };
        let kind = Kind::ALL[(head.high() % Instruction::SIZE) as usize % Kind::ALL.len()];
        let limit = self.read(frame.wrapping_add(CELL))?;
        let step = self.read(frame.wrapping_add(2 * CELL))?;
        let value = self.calculate(Op::Add, kind, self.read(head.low())?, step)?;
        self.write(head.low(), value)?;
        self.registers.acc = value;
        if is_past(value, limit, step, kind) {
            self.registers.sp = frame.wrapping_add(LOOP_FRAME);
            Ok(after)
        } else {
            self.registers.sp = frame;
            Ok(head.high() & !(Instruction::SIZE - 1))
        }
    }

    /// Runs the instruction that lies at `pc`, and gives the address of the next one to run.
    #[inline(always)]
    pub fn execute(&mut self, instruction: &Instruction, pc: u32) -> Result<u32, Stop> {
        let Instruction { op, kind, detail, target, ref operand } = *instruction;
        let acc = self.registers.acc;
        let after = pc.wrapping_add(Instruction::SIZE);
        self.registers.acc = match op {
            Op::Nop => acc,
            Op::Load => self.value(operand)?,
            Op::Address => Cell::pair(self.address(operand)?, 0),
            Op::Fetch => self.read(acc.low())?,
            Op::Store => {
                let at = self.address(operand)?;
                self.write(at, acc)?;
                acc
            }
            Op::Push => {
                self.push(acc)?;
                acc
            }
            Op::Add => self.operate(Op::Add, instruction)?,
            Op::Subtract => self.operate(Op::Subtract, instruction)?,
            Op::Multiply => self.operate(Op::Multiply, instruction)?,
            Op::And => self.operate(Op::And, instruction)?,
            Op::Or => self.operate(Op::Or, instruction)?,
            Op::Xor
            | Op::Divide
            | Op::Quotient
            | Op::Remainder
            | Op::Power
            | Op::Equivalent
            | Op::Implies
            | Op::ShiftLeft
            | Op::ShiftRight => self.operate(op, instruction)?,
            Op::Compare => {
                let (left, right) = self.operands(operand)?;
                let holds = Relation(detail).holds(left.compare(right, kind));
                Cell::pair(if holds { target } else { 0 }, 0)
            }
            Op::Convert => {
                let from = Kind::ALL[target as usize % Kind::ALL.len()];
                self.convert(acc, from, kind, Rounding(detail))?
            }
            Op::Index => Cell::pair(self.element(instruction)?, 0),
            Op::Element => {
                let at = self.element(instruction)?;
                self.read(at)?
            }
            Op::IndexThrough => Cell::pair(self.element_through(instruction)?, 0),
            Op::Jump => return defined(target),
            Op::JumpIfEqual if acc.0 == operand.value.0 => return defined(target),
            Op::JumpIfUnequal if acc.0 != operand.value.0 => return defined(target),
            Op::JumpIfEqual | Op::JumpIfUnequal => acc,
            Op::Gosub => {
                defined(target)?;
                self.push_frame(after, CallKind::Gosub)?;
                return Ok(target);
            }
            Op::Return => {
                return match self.pop_frame(self.registers.link)? {
                    (_, true) => Err(RuntimeError::ReturnWithoutGosub.into()),
                    (caller, false) => Ok(if detail == 0 { caller } else { after }),
                };
            }
            Op::PassValue => {
                self.push(acc)?;
                self.push(Cell(0))?;
                acc
            }
            Op::PassReference => {
                self.push(self.read(acc.low())?)?;
                self.push(acc)?;
                acc
            }
            Op::Call => {
                self.push_frame(after, CallKind::Procedure)?;
                return defined(target);
            }
            Op::Enter => {
                let locals = self.reserve(target)?;
                self.clear(locals, target)?;
                acc
            }
            Op::Leave => return Ok(self.pop_frame(self.registers.fp)?.0),
            Op::Drop => {
                self.registers.sp = self.registers.sp.wrapping_add(target);
                acc
            }
            Op::For => return self.start_loop(instruction, after),
            Op::Next => return self.step_loop(instruction, after),
            Op::OnError => {
                self.write(HANDLER, Cell::pair(defined(target)?, 0))?;
                acc
            }
            Op::Library => return self.library(instruction, after),
            Op::Halt => return Err(self.end()),
            Op::Fail if detail == 0 => return Err(Limitation::Unreadable.into()),
            Op::Fail => return Err(Limitation::Unsupported.into()),
        };
        Ok(after)
    }
}
