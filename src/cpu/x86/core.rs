//! The run loop, and the x86 as a [`Core`].

use super::execute::SINGLE_STEP;
use super::fetch::Fetcher;
use super::flags::{AF, CF, DF, IF, OF, PF, SF, TF, ZF};
use super::i386;
use super::registers::{Reg, Segment, Width};
use super::state::{Chip, Cpu};
use super::threaded::Blocks;
use crate::cpu::{
    Bus, Core, Cost, InterruptPoll, LONGEST_INSTRUCTION, Register, RegisterInfo, Stop, Trap,
};
use crate::image::Address;

/// The offset that a routine called by the host returns to: the last of its segment.
pub const EXIT: u16 = 0xFFFF;

/// Where a named register lives.
#[derive(Clone, Copy)]
enum X86Register {
    Word(Reg),
    Byte(Reg),
    Segment(Segment),
    Flags,
    Flag(u16),
    Of386(iced_x86::Register),
}

const HOMES: [(&str, X86Register); 30] = [
    ("ax", X86Register::Word(Reg::Ax)),
    ("bx", X86Register::Word(Reg::Bx)),
    ("cx", X86Register::Word(Reg::Cx)),
    ("dx", X86Register::Word(Reg::Dx)),
    ("si", X86Register::Word(Reg::Si)),
    ("di", X86Register::Word(Reg::Di)),
    ("bp", X86Register::Word(Reg::Bp)),
    ("sp", X86Register::Word(Reg::Sp)),
    ("cs", X86Register::Segment(Segment::Cs)),
    ("ds", X86Register::Segment(Segment::Ds)),
    ("es", X86Register::Segment(Segment::Es)),
    ("ss", X86Register::Segment(Segment::Ss)),
    ("flags", X86Register::Flags),
    ("al", X86Register::Byte(Reg::Ax)),
    ("ah", X86Register::Byte(Reg::Ah)),
    ("bl", X86Register::Byte(Reg::Bx)),
    ("bh", X86Register::Byte(Reg::Bh)),
    ("cl", X86Register::Byte(Reg::Cx)),
    ("ch", X86Register::Byte(Reg::Ch)),
    ("dl", X86Register::Byte(Reg::Dx)),
    ("dh", X86Register::Byte(Reg::Dh)),
    ("cf", X86Register::Flag(CF)),
    ("pf", X86Register::Flag(PF)),
    ("af", X86Register::Flag(AF)),
    ("zf", X86Register::Flag(ZF)),
    ("sf", X86Register::Flag(SF)),
    ("tf", X86Register::Flag(TF)),
    ("if", X86Register::Flag(IF)),
    ("df", X86Register::Flag(DF)),
    ("of", X86Register::Flag(OF)),
];

/// The registers that manifests and traces can name.
pub static REGISTERS: [RegisterInfo; HOMES.len()] = {
    let mut registers = [RegisterInfo::new("", 0); HOMES.len()];
    let mut index = 0;
    while index < HOMES.len() {
        registers[index] = match HOMES[index] {
            (name, X86Register::Byte(_)) => RegisterInfo::alias(name, 8),
            (name, X86Register::Flag(_)) => RegisterInfo::alias(name, 1),
            (name, _) => RegisterInfo::new(name, 16),
        };
        index += 1;
    }
    registers
};

/// An 8086, 80186 or 386, with what it has decoded.
pub struct X86 {
    cpu: Cpu,
    saved: Cpu,
    fetcher: Fetcher,
    blocks: Blocks,
}

impl X86 {
    /// A processor with every register 0.
    pub fn new(chip: Chip) -> Self {
        let cpu = Cpu::new(chip);
        Self { cpu, saved: cpu, fetcher: Fetcher::new(), blocks: Blocks::default() }
    }

    fn home(&self, Register(index): Register) -> X86Register {
        let own = if self.cpu.chip == Chip::I386 { i386::register(index) } else { Err(index) };
        own.map_or_else(|index| HOMES[index].1, X86Register::Of386)
    }
}

impl Core for X86 {
    fn run(&mut self, bus: &mut Bus, deadline: u64) -> Stop {
        loop {
            if bus.is_hooked(self.pc()) {
                return Stop::Hook;
            }
            if self.cpu.cost.cycles >= deadline {
                return Stop::OutOfCycles;
            }
            let threaded = self.blocks.run(&mut self.cpu, bus, &mut self.fetcher, deadline);
            if let Err(stop) = threaded.unwrap_or_else(|| self.step(bus)) {
                return stop;
            }
        }
    }

    fn step(&mut self, bus: &mut Bus) -> Result<(), Stop> {
        self.blocks.forget_stale(bus);
        let decoded = self.fetcher.fetch(&self.cpu, bus, self.cpu.ip)?;
        let is_single_step = self.cpu.is_single_stepping();
        let outcome = self.cpu.execute(bus, &decoded);
        if !matches!(outcome, Err(Stop::Trap(_))) {
            self.cpu.cost += Cost { instructions: 1, cycles: decoded.cycles.into() };
        }
        outcome?;
        if is_single_step { self.cpu.interrupt(bus, SINGLE_STEP) } else { Ok(()) }
    }

    fn is_interruptible(&self) -> bool {
        self.cpu.flags() & IF != 0
    }

    /// Interrupts are held off for one instruction after a load of SS (SP is loaded next) and after
    /// an STI that enables them.
    fn interrupt_poll(&self, bus: &Bus) -> InterruptPoll {
        const SEGMENT_PREFIXES: [u8; 6] = [0x26, 0x2E, 0x36, 0x3E, 0x64, 0x65];
        const POP_SS: u8 = 0x17;
        const MOV_TO_SEGMENT: u8 = 0x8E;
        const STI: u8 = 0xFB;
        let code = (0..LONGEST_INSTRUCTION).map_while(|offset| bus.peek(self.pc() + offset));
        let mut code = code.skip_while(|byte| SEGMENT_PREFIXES.contains(byte));
        let is_shadowed = match (code.next(), code.next()) {
            (Some(POP_SS), _) => true,
            (Some(MOV_TO_SEGMENT), Some(operands)) => Segment::from_bits(operands) == Segment::Ss,
            (Some(STI), _) => !self.is_interruptible(),
            _ => false,
        };
        if is_shadowed { InterruptPoll::Never } else { InterruptPoll::IfEnabled }
    }

    fn interrupt(&mut self, bus: &mut Bus, vector: u32) -> Result<(), Stop> {
        self.cpu.interrupt(bus, vector as u8)
    }

    /// The worst case is a block that holds nothing but divisions.
    fn overshoot(&self) -> u64 {
        10_000
    }

    fn register(&self, register: Register) -> u32 {
        let cpu = &self.cpu;
        u32::from(match self.home(register) {
            X86Register::Of386(register) => return cpu.named(register),
            X86Register::Word(reg) => cpu.registers.word(reg),
            X86Register::Byte(reg) => cpu.registers.get(Width::Byte, reg),
            X86Register::Segment(segment) => cpu.registers.segment(segment),
            X86Register::Flags => cpu.flags(),
            X86Register::Flag(flag) => u16::from(cpu.flags() & flag != 0),
        })
    }

    fn set_register(&mut self, register: Register, value: u32) {
        let home = self.home(register);
        let cpu = &mut self.cpu;
        let whole = value;
        let value = value as u16;
        match home {
            X86Register::Of386(register) => cpu.set_named(register, whole),
            X86Register::Word(reg) => cpu.registers.set_word(reg, value),
            X86Register::Byte(reg) => cpu.registers.set(Width::Byte, reg, value),
            X86Register::Segment(segment) => cpu.registers.set_segment(segment, value),
            X86Register::Flags => cpu.set_flags(value),
            X86Register::Flag(flag) => cpu.set_flags(cpu.flags() & !flag | (flag * (value & 1))),
        }
    }

    fn pc(&self) -> Address {
        self.cpu.code_address(self.cpu.ip)
    }

    fn code_address(&self, pointer: u32) -> Address {
        Address::of_tagged(pointer).unwrap_or_else(|| self.cpu.code_address(pointer as u16))
    }

    fn data_address(&self, pointer: u32) -> Address {
        Address::of_tagged(pointer)
            .unwrap_or_else(|| self.cpu.registers.physical(Segment::Ds, pointer as u16))
    }

    fn jump(&mut self, pointer: u32) {
        self.cpu.ip = pointer as u16;
    }

    fn call(&mut self, bus: &mut Bus, pointer: u32) -> Result<Address, Trap> {
        self.cpu.push(bus, EXIT)?;
        self.jump(pointer);
        Ok(self.cpu.code_address(EXIT))
    }

    fn force_return(&mut self, bus: &mut Bus) -> Result<(), Trap> {
        self.cpu.ip = self.cpu.pop(bus)?;
        Ok(())
    }

    fn cost(&self) -> Cost {
        self.cpu.cost
    }

    fn snapshot(&mut self) {
        self.saved = self.cpu;
    }

    fn restore(&mut self) {
        self.cpu = Cpu { cost: self.cpu.cost, ..self.saved };
    }
}
