//! What each instruction does, in the order of the data book.

use iced_x86::Mnemonic;

use super::alu::{Alu, Shift, ascii_adjust, decimal_adjust};
use super::flags::{CF, DF, IF, OF, Status, TF};
use super::instruction::{Decoded, Memory, Operand, Operation};
use super::registers::Width::{Byte, Word};
use super::registers::{Reg, Segment, Width};
use super::state::{Chip, Cpu};
use super::timing;
use crate::cpu::{Bus, Stop, Trap};
use crate::image::Address;

pub const DIVIDE_ERROR: u8 = 0;
pub const SINGLE_STEP: u8 = 1;
const BREAKPOINT: u8 = 3;
const OVERFLOW: u8 = 4;
const OUT_OF_BOUNDS: u8 = 5;

impl Cpu {
    /// Runs `decoded`, which lies at IP. The caller counts it and its [`Decoded::cycles`].
    /// After a trap, IP is still on it.
    #[inline]
    pub fn execute(&mut self, bus: &mut Bus, decoded: &Decoded) -> Result<(), Stop> {
        let start = self.ip;
        self.ip = start.wrapping_add(decoded.length.into());
        let outcome = self.dispatch(bus, decoded);
        if let Err(Stop::Trap(_)) = outcome {
            self.ip = start;
        }
        outcome
    }

    fn dispatch(&mut self, bus: &mut Bus, decoded: &Decoded) -> Result<(), Stop> {
        if let Some(parsed) = &decoded.later {
            return self.execute_386(bus, decoded, parsed);
        }
        let Decoded { width, operands: [first, second, _], .. } = *decoded;
        match decoded.operation {
            Operation::Alu(alu) => {
                let a = self.get(bus, width, first)?;
                let b = self.get(bus, width, second)?;
                let (result, status) = alu.apply(width, a, b, self.status);
                if alu.stores() {
                    self.set(bus, width, first, result)?;
                }
                self.status = status;
            }
            Operation::Shift(shift) => self.shift(bus, shift, decoded)?,
            Operation::Branch(condition) => {
                if self.decide(condition) {
                    self.ip = self.get(bus, Word, first)?;
                    self.spend(timing::taken(condition));
                }
            }
            Operation::String(primitive) => self.string(bus, primitive, decoded)?,
            Operation::Set(_) => unreachable!("only a 386 has SETcc"),
            Operation::Escape => {} // With no coprocessor, ESC does nothing.
            Operation::Other(mnemonic) => self.other(bus, mnemonic, decoded)?,
        }
        Ok(())
    }

    fn other(&mut self, bus: &mut Bus, mnemonic: Mnemonic, decoded: &Decoded) -> Result<(), Stop> {
        let Decoded { width, operands: [first, second, third], .. } = *decoded;
        let ax = self.registers.word(Reg::Ax);
        let ah = ax >> 8;
        let al = ax & 0xFF;
        match mnemonic {
            // Data transfer
            Mnemonic::Mov => {
                let value = self.get(bus, width, second)?;
                self.set(bus, width, first, value)?;
            }
            Mnemonic::Push => {
                let value = self.get(bus, Word, first)?;
                // Before the 80286, PUSH SP stores the new SP.
                let is_sp = first == Operand::Register(Reg::Sp) && self.chip != Chip::I386;
                self.push(bus, if is_sp { value.wrapping_sub(2) } else { value })?;
            }
            Mnemonic::Pop => {
                let value = self.pop(bus)?;
                self.set(bus, Word, first, value)?;
            }
            Mnemonic::Pusha => {
                for value in Reg::WORDS.map(|reg| self.registers.word(reg)) {
                    self.push(bus, value)?;
                }
            }
            Mnemonic::Popa => {
                for reg in Reg::WORDS.into_iter().rev() {
                    let value = self.pop(bus)?;
                    if reg != Reg::Sp {
                        self.registers.set_word(reg, value);
                    }
                }
            }
            Mnemonic::Xchg => {
                let a = self.get(bus, width, first)?;
                let b = self.get(bus, width, second)?;
                self.set(bus, width, first, b)?;
                self.set(bus, width, second, a)?;
            }
            Mnemonic::In => {
                let port = self.get(bus, Word, second)?;
                let value = self.input(bus, width, port)?;
                self.registers.set(width, Reg::Ax, value);
            }
            Mnemonic::Out => {
                let port = self.get(bus, Word, first)?;
                let value = self.get(bus, width, second)?;
                self.output(bus, width, port, value)?;
            }
            Mnemonic::Xlatb => {
                let entry = Memory { displacement: al, ..Memory::at(decoded.segment, Reg::Bx) };
                let value = self.load(bus, Byte, entry)?;
                self.registers.set(Byte, Reg::Ax, value);
            }
            Mnemonic::Lea => {
                if let Operand::Memory(memory) = second {
                    self.set(bus, Word, first, memory.offset(&self.registers))?;
                }
            }
            Mnemonic::Lds => self.load_pointer(bus, Segment::Ds, first, second)?,
            Mnemonic::Les => self.load_pointer(bus, Segment::Es, first, second)?,
            Mnemonic::Lahf => self.registers.set(Byte, Reg::Ah, self.flags()),
            Mnemonic::Sahf => self.set_flags(self.flags() & 0xFF00 | ah),
            Mnemonic::Pushf => self.push(bus, self.flags())?,
            Mnemonic::Popf => self.pop_flags(bus)?,

            // Arithmetic
            Mnemonic::Aaa => {
                self.accumulate(Word, ascii_adjust(self.chip, Alu::Add, ax, self.status))
            }
            Mnemonic::Aas => {
                self.accumulate(Word, ascii_adjust(self.chip, Alu::Sub, ax, self.status))
            }
            Mnemonic::Daa => {
                self.accumulate(Byte, decimal_adjust(self.chip, Alu::Add, al, self.status))
            }
            Mnemonic::Das => {
                self.accumulate(Byte, decimal_adjust(self.chip, Alu::Sub, al, self.status))
            }
            Mnemonic::Aam => match self.get(bus, Byte, first)? {
                0 => {
                    self.status = Status::of_logic(Byte, 0);
                    self.fault(bus, DIVIDE_ERROR, decoded.length.into())?;
                }
                base => self.set_digits(al / base, al % base),
            },
            Mnemonic::Aad => {
                let base = self.get(bus, Byte, first)?;
                self.set_digits(0, (ah * base + al) & 0xFF);
            }
            Mnemonic::Mul => {
                let factor = self.get(bus, width, first)?;
                let product = u32::from(ax & width.mask()) * u32::from(factor);
                self.set_pair(width, (product >> width.bits()) as u16, product as u16);
                self.set_overflow(product >> width.bits());
            }
            Mnemonic::Imul if third == Operand::None => {
                let product = self.signed_product(bus, width, ax, first)?;
                self.set_pair(width, (product >> width.bits()) as u16, product as u16);
            }
            Mnemonic::Imul => {
                let factor = self.get(bus, Word, third)?;
                let product = self.signed_product(bus, Word, factor, second)?;
                self.set(bus, Word, first, product as u16)?;
            }
            Mnemonic::Div => self.divide(bus, decoded)?,
            Mnemonic::Idiv => self.divide_signed(bus, decoded)?,
            Mnemonic::Cbw => self.registers.set_word(Reg::Ax, Byte.signed(al) as u16),
            Mnemonic::Cwd => self.registers.set_word(Reg::Dx, (Word.signed(ax) >> 16) as u16),

            // Control transfer
            Mnemonic::Call | Mnemonic::Jmp => {
                let offset = self.get(bus, Word, first)?;
                let is_far = matches!(first, Operand::Far { .. } | Operand::FarMemory(_));
                let segment = is_far.then(|| self.get_second(bus, first)).transpose()?;
                if mnemonic == Mnemonic::Call {
                    if is_far {
                        self.push(bus, self.registers.segment(Segment::Cs))?;
                    }
                    self.push(bus, self.ip)?;
                }
                self.go(segment, offset);
            }
            Mnemonic::Ret | Mnemonic::Retf => {
                let arguments = self.get(bus, Word, first)?;
                let offset = self.pop(bus)?;
                let segment = (mnemonic == Mnemonic::Retf).then(|| self.pop(bus)).transpose()?;
                self.registers.advance(Reg::Sp, arguments as i16);
                self.go(segment, offset);
            }
            Mnemonic::Enter => {
                let locals = self.get(bus, Word, first)?;
                let level = self.get(bus, Byte, second)?;
                self.enter(bus, locals, level % 32)?;
            }
            Mnemonic::Leave => {
                self.registers.set_word(Reg::Sp, self.registers.word(Reg::Bp));
                let frame = self.pop(bus)?;
                self.registers.set_word(Reg::Bp, frame);
            }
            Mnemonic::Int => {
                let number = self.get(bus, Byte, first)?;
                self.interrupt(bus, number as u8)?;
            }
            Mnemonic::Int3 => self.interrupt(bus, BREAKPOINT)?,
            Mnemonic::Into if self.status.has(OF) => self.interrupt(bus, OVERFLOW)?,
            Mnemonic::Iret => {
                let offset = self.pop(bus)?;
                let segment = self.pop(bus)?;
                self.pop_flags(bus)?;
                self.go(Some(segment), offset);
            }
            Mnemonic::Bound => {
                let index = self.get(bus, Word, first)? as i16;
                let low = self.get(bus, Word, second)?;
                let high = self.get_second(bus, second)?;
                if !(low as i16..=high as i16).contains(&index) {
                    self.fault(bus, OUT_OF_BOUNDS, decoded.length.into())?;
                }
            }

            // Processor control
            Mnemonic::Clc => self.status = self.status.with(CF, false),
            Mnemonic::Cmc => self.status = self.status.with(CF, !self.status.has(CF)),
            Mnemonic::Stc => self.status = self.status.with(CF, true),
            Mnemonic::Cld => self.control &= !DF,
            Mnemonic::Std => self.control |= DF,
            Mnemonic::Cli => self.control &= !IF,
            Mnemonic::Sti => self.control |= IF,
            Mnemonic::Hlt => return Err(Stop::Halted),
            Mnemonic::Into | Mnemonic::Wait | Mnemonic::Nop => {}
            _ => unreachable!("the decoder allows no {mnemonic:?}"),
        }
        Ok(())
    }

    fn load_pointer(
        &mut self,
        bus: &mut Bus,
        segment: Segment,
        register: Operand,
        pointer: Operand,
    ) -> Result<(), Trap> {
        let offset = self.get(bus, Word, pointer)?;
        let base = self.get_second(bus, pointer)?;
        self.registers.set_segment(segment, base);
        self.set(bus, Word, register, offset)
    }

    fn pop_flags(&mut self, bus: &Bus) -> Result<(), Trap> {
        self.pop(bus).map(|flags| self.set_flags(flags))
    }

    fn shift(&mut self, bus: &mut Bus, shift: Shift, decoded: &Decoded) -> Result<(), Trap> {
        let Decoded { width, operands: [place, by, _], .. } = *decoded;
        let mut value = self.get(bus, width, place)?;
        let mut count = 1;
        if by != Operand::None {
            count = self.get(bus, Byte, by)? & if self.chip == Chip::I8086 { 0xFF } else { 0x1F };
            self.spend(timing::shifted(count));
        }
        for _ in 0..count {
            (value, self.status) = shift.once(width, value, self.status);
        }
        self.set(bus, width, place, value)
    }

    fn accumulate(&mut self, width: Width, (result, status): (u16, Status)) {
        self.registers.set(width, Reg::Ax, result);
        self.status = status;
    }

    fn set_digits(&mut self, ah: u16, al: u16) {
        self.accumulate(Word, (ah << 8 | al, Status::of_logic(Byte, al)));
    }

    /// The double-width accumulator: AH:AL for bytes, DX:AX for words.
    fn pair(&self, width: Width) -> u32 {
        let dx = if width == Word { self.registers.word(Reg::Dx) } else { 0 };
        u32::from(dx) << 16 | u32::from(self.registers.word(Reg::Ax))
    }

    fn set_pair(&mut self, width: Width, high: u16, low: u16) {
        self.registers.set(width, Reg::Ax, low);
        self.registers.set(width, if width == Word { Reg::Dx } else { Reg::Ah }, high);
    }

    /// Sets CF and OF if a product has an `excess` that its low half cannot hold.
    fn set_overflow(&mut self, excess: u32) {
        self.status = self.status.with(CF, excess).with(OF, excess);
    }

    fn signed_product(&mut self, bus: &Bus, width: Width, a: u16, b: Operand) -> Result<i32, Trap> {
        let product = width.signed(a) * width.signed(self.get(bus, width, b)?);
        self.set_overflow(product.abs_diff(width.signed(product as u16)));
        Ok(product)
    }

    fn divide(&mut self, bus: &mut Bus, decoded: &Decoded) -> Result<(), Stop> {
        let width = decoded.width;
        let divisor = u32::from(self.get(bus, width, decoded.operands[0])?);
        let dividend = self.pair(width);
        match dividend.checked_div(divisor) {
            Some(quotient) if quotient <= width.mask().into() => {
                self.set_pair(width, (dividend % divisor) as u16, quotient as u16);
                Ok(())
            }
            _ => self.fault(bus, DIVIDE_ERROR, decoded.length.into()),
        }
    }

    fn divide_signed(&mut self, bus: &mut Bus, decoded: &Decoded) -> Result<(), Stop> {
        let width = decoded.width;
        let divisor = width.signed(self.get(bus, width, decoded.operands[0])?);
        let dividend = match width {
            Byte => Word.signed(self.pair(width) as u16),
            Word => self.pair(width) as i32,
        };
        // The 8086 cannot give the most negative quotient.
        let most = i32::from(width.sign_bit() - 1);
        let least = -most - i32::from(self.chip != Chip::I8086);
        match dividend.checked_div(divisor) {
            Some(quotient) if (least..=most).contains(&quotient) => {
                // On the 8086 a REP prefix negates IDIV's quotient, as both use the same internal
                // flag.
                let is_negated = self.chip == Chip::I8086 && decoded.repeat.is_some();
                let quotient = if is_negated { -quotient } else { quotient };
                self.set_pair(width, (dividend % divisor) as u16, quotient as u16);
                Ok(())
            }
            _ => self.fault(bus, DIVIDE_ERROR, decoded.length.into()),
        }
    }

    fn go(&mut self, segment: Option<u16>, offset: u16) {
        if let Some(segment) = segment {
            self.registers.set_segment(Segment::Cs, segment);
        }
        self.ip = offset;
    }

    fn enter(&mut self, bus: &mut Bus, locals: u16, level: u16) -> Result<(), Trap> {
        self.push(bus, self.registers.word(Reg::Bp))?;
        let frame = self.registers.word(Reg::Sp);
        for outer in 1..level {
            let displacement = (2 * outer).wrapping_neg();
            let link = Memory { displacement, ..Memory::at(Segment::Ss, Reg::Bp) };
            let link = self.load(bus, Word, link)?;
            self.push(bus, link)?;
        }
        if level > 0 {
            self.push(bus, frame)?;
        }
        self.registers.set_word(Reg::Bp, frame);
        self.reserve(bus, locals);
        Ok(())
    }

    /// Raises an exception for the instruction just run, which has `length` bytes. A 386 pushes the
    /// address of that instruction, and the earlier chips that of the next.
    pub fn fault(&mut self, bus: &mut Bus, number: u8, length: u16) -> Result<(), Stop> {
        if self.chip == Chip::I386 && !bus.map().stubbed_interrupts.contains(&number) {
            self.ip = self.ip.wrapping_sub(length);
        }
        self.interrupt(bus, number)
    }

    /// Raises an interrupt. It traps if the vector is unmapped, unwritten or 0000:0000.
    pub fn interrupt(&mut self, bus: &mut Bus, number: u8) -> Result<(), Stop> {
        self.spend(timing::INTERRUPT);
        if bus.map().stubbed_interrupts.contains(&number) {
            return Err(Stop::Interrupt(number));
        }
        let byte = |at: u32| Some(u32::from(bus.read(Address(4 * u32::from(number) + at)).ok()?));
        let vector: Option<u32> = (0..4).map(|at| Some(byte(at)? << (8 * at))).sum();
        let vector = vector.filter(|&vector| vector != 0).ok_or(Trap::Interrupt(number))?;
        for value in [self.flags(), self.registers.segment(Segment::Cs), self.ip] {
            self.push(bus, value)?;
        }
        self.control &= !(IF | TF);
        self.go(Some((vector >> 16) as u16), vector as u16);
        Ok(())
    }
}
