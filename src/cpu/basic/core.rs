//! The registers and the run loop.

use super::execute::{CallKind, Cpu, Registers};
use super::layout::{CELL, CODE, CONSTANTS, HANDLER, Header};
use super::{Cell, Function, Instruction, Limitation, Op, RuntimeError};
use crate::cpu::{Bus, Core, Cost, Register, RegisterInfo, Stop, Trap};
use crate::image::Address;

/// `acc` and `high` are the halves of the accumulator. `link` points to the frame of the innermost
/// call or GOSUB, and `fp` to that of the innermost procedure.
pub const REGISTERS: [RegisterInfo; 5] = [
    RegisterInfo::new("acc", 32),
    RegisterInfo::new("high", 32),
    RegisterInfo::new("sp", 32),
    RegisterInfo::new("fp", 32),
    RegisterInfo::new("link", 32),
];

/// Where routines return to the host. No program has code there.
const EXIT: u32 = CODE - Instruction::SIZE;

#[derive(Default)]
pub struct BasicCore {
    registers: Registers,
    saved: Registers,
    header: Header,
    /// The decoded instructions by index. `None` for one that is hooked or has not run yet.
    decoded: Vec<Option<Instruction>>,
    executed: u64,
}

#[inline(always)]
fn slot(pc: u32) -> usize {
    (pc.wrapping_sub(CODE) / Instruction::SIZE) as usize
}

impl BasicCore {
    /// Forgets the instructions that the host has changed or hooked.
    #[inline]
    fn refresh(&mut self, bus: &mut Bus) {
        if bus.has_stale_code() {
            for at in bus.take_stale_code() {
                self.decoded.get_mut(slot(at.0)).map(Option::take);
            }
        }
    }

    /// Reads the next instruction, and keeps it unless it is hooked.
    fn decode(&mut self, bus: &mut Bus) -> Result<Instruction, Trap> {
        let at = self.pc();
        let is_code = (CODE..CONSTANTS).contains(&at.0) && at.0.is_multiple_of(Instruction::SIZE);
        let bytes = bus.lend(at, Instruction::SIZE as usize).filter(|_| is_code);
        let bytes = bytes.ok_or(Trap::UnmappedFetch(at))?;
        let instruction = Instruction::decode(bytes).ok_or(Trap::BadOpcode(bytes[0].into()))?;
        if !bus.has_hook(at) {
            (0..Instruction::SIZE).for_each(|offset| bus.mark_code(at + offset));
            self.decoded.resize(self.decoded.len().max(slot(at.0) + 1), None);
            self.decoded[slot(at.0)] = Some(instruction);
        }
        Ok(instruction)
    }

    /// Runs up to `count` instructions, and stops before one that is not decoded.
    fn run_decoded(&mut self, bus: &mut Bus, count: u64) -> Result<(), Stop> {
        let mut cpu = Cpu { registers: self.registers, header: &self.header, bus };
        let mut pc = cpu.registers.pc;
        let mut left = count;
        let mut outcome = Ok(());
        while left > 0
            && let Some(Some(instruction)) = self.decoded.get(slot(pc))
        {
            match cpu.execute(instruction, pc) {
                Ok(next) => pc = next,
                Err(stop) => {
                    outcome = Err(stop);
                    break;
                }
            }
            left -= 1;
        }
        self.registers = Registers { pc, ..cpu.registers };
        self.executed += count - left;
        outcome.map_err(|stop| self.explain(bus, stop))
    }

    /// Adds the source line to a [`Limitation`]. A run-time error that the program's ON ERROR
    /// handler would have caught becomes a limitation too, and so does one that a PEEK in its line,
    /// or the guess at its dialect, may have caused.
    #[cold]
    fn explain(&self, bus: &Bus, stop: Stop) -> Stop {
        if !matches!(stop, Stop::Trap(Trap::Limitation { .. } | Trap::Runtime(_))) {
            return stop;
        }
        let word = |at: u32| {
            let bytes = bus.lend(Address(at), 4).and_then(<[u8]>::first_chunk);
            bytes.map_or(0, |&bytes| u32::from_le_bytes(bytes))
        };
        let entries = (0..self.header.line_count).map(|index| self.header.lines + index * CELL);
        let entry = entries.take_while(|&entry| word(entry) <= self.registers.pc).last();
        let has_peeked = || {
            let earlier = entry.map_or(0..0, |entry| word(entry)..self.registers.pc);
            let code = bus.lend(Address(earlier.start), earlier.len()).unwrap_or_default();
            let mut line = code.chunks(Instruction::SIZE as usize).filter_map(Instruction::decode);
            line.any(|it| it.op == Op::Library && it.detail == Function::Peek as u8)
        };
        let limitation = match stop {
            Stop::Trap(Trap::Limitation { limitation, .. }) => limitation,
            Stop::Trap(Trap::Runtime(_)) if word(HANDLER) != 0 => Limitation::ErrorHandler,
            Stop::Trap(Trap::Runtime(_)) if has_peeked() => Limitation::UnknownMemory,
            Stop::Trap(Trap::Runtime(RuntimeError::Overflow)) if self.header.doubts_range => {
                Limitation::DoubtfulOverflow
            }
            _ => return stop,
        };
        Trap::Limitation { limitation, line: entry.map_or(0, |entry| word(entry + 4)) }.into()
    }

    /// Runs an operation that the host has asked for. Such an operation can fail only with a trap.
    fn for_host(
        &mut self,
        bus: &mut Bus,
        work: impl FnOnce(&mut Cpu<'_>) -> Result<u32, Stop>,
    ) -> Result<(), Trap> {
        let mut cpu = Cpu { registers: self.registers, header: &self.header, bus };
        match work(&mut cpu) {
            Ok(pc) => self.registers = Registers { pc, ..cpu.registers },
            Err(Stop::Trap(trap)) => return Err(trap),
            Err(_) => {}
        }
        Ok(())
    }
}

impl Core for BasicCore {
    fn reset(&mut self, bus: &Bus) {
        let header = bus.lend(Address(CONSTANTS), Header::SIZE).and_then(<[u8]>::first_chunk);
        self.header = header.map(Header::decode).unwrap_or_default();
        let top = self.header.stack_top;
        self.registers = Registers { acc: Cell(0), sp: top, fp: top, link: top, pc: CODE };
        self.snapshot();
    }

    fn run(&mut self, bus: &mut Bus, deadline: u64) -> Stop {
        self.refresh(bus);
        loop {
            if bus.has_hook(self.pc()) {
                return Stop::Hook;
            }
            if self.executed >= deadline {
                return Stop::OutOfCycles;
            }
            let outcome = match self.decoded.get(slot(self.registers.pc)) {
                Some(Some(_)) => self.run_decoded(bus, deadline - self.executed),
                _ => self.decode(bus).map(drop).map_err(Stop::from),
            };
            if let Err(stop) = outcome {
                return stop;
            }
        }
    }

    fn step(&mut self, bus: &mut Bus) -> Result<(), Stop> {
        self.refresh(bus);
        let pc = self.registers.pc;
        let instruction = match self.decoded.get(slot(pc)) {
            Some(&Some(instruction)) => instruction,
            _ => self.decode(bus)?,
        };
        let mut cpu = Cpu { registers: self.registers, header: &self.header, bus };
        let next = cpu.execute(&instruction, pc);
        self.registers = Registers { pc: next.unwrap_or(pc), ..cpu.registers };
        self.executed += u64::from(next.is_ok());
        next.map(drop).map_err(|stop| self.explain(bus, stop))
    }

    fn is_interruptible(&self) -> bool {
        false
    }

    fn interrupt(&mut self, _: &mut Bus, vector: u32) -> Result<(), Stop> {
        Err(Trap::Interrupt(vector as u8).into())
    }

    fn register(&self, register: Register) -> u32 {
        let Registers { acc, sp, fp, link, .. } = self.registers;
        [acc.low(), acc.high(), sp, fp, link][register.0]
    }

    fn set_register(&mut self, register: Register, value: u32) {
        let Registers { acc, sp, fp, link, .. } = &mut self.registers;
        match register.0 {
            // Setting `acc` makes the accumulator a 32-bit integer, until `high` is set too.
            0 => *acc = Cell::pair(value, 0),
            1 => *acc = Cell::pair(acc.low(), value),
            2 => *sp = value,
            3 => *fp = value,
            _ => *link = value,
        }
    }

    fn pc(&self) -> Address {
        Address(self.registers.pc)
    }

    fn code_address(&self, pointer: u32) -> Address {
        Address(pointer)
    }

    fn data_address(&self, pointer: u32) -> Address {
        Address(pointer)
    }

    fn jump(&mut self, pointer: u32) {
        self.registers.pc = pointer;
    }

    /// Enters a procedure, or a GOSUB routine that ends in RETURN.
    fn call(&mut self, bus: &mut Bus, pointer: u32) -> Result<Address, Trap> {
        self.for_host(bus, |cpu| cpu.push_frame(EXIT, CallKind::Host).map(|()| pointer))?;
        Ok(Address(EXIT))
    }

    fn force_return(&mut self, bus: &mut Bus) -> Result<(), Trap> {
        self.for_host(bus, |cpu| Ok(cpu.pop_frame(cpu.registers.link)?.0))
    }

    fn cost(&self) -> Cost {
        Cost { instructions: self.executed, cycles: self.executed }
    }

    fn snapshot(&mut self) {
        self.saved = self.registers;
    }

    fn restore(&mut self) {
        self.registers = self.saved;
    }
}
