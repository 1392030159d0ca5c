//! One instruction: find its operand, then do its operation.
//!
//! Everything here is inlined into the run loop, so that the registers stay in the host's.

use super::access::Execution;
use super::opcodes::{Chip, Mnemonic, Mode, Opcode, bit_of};
use super::registers::{BREAK, Registers};
use crate::cpu::dispatch::specialise;
use crate::cpu::domain::{Bit, Domain, Int, Memory, Value};
use crate::cpu::eight_bit::Stopped;
use crate::cpu::{Stop, Trap};

/// Where BRK finds its handler.
const BREAK_VECTOR: u16 = 0xFFFE;
/// The number by which a manifest stubs BRK.
const BREAK_INTERRUPT: u8 = 0;

/// The address that an addressing mode gives.
#[derive(Clone, Copy)]
struct EffectiveAddress<D: Domain> {
    address: D::U16,
    /// Whether an index or offset carried into another page.
    crosses_page: D::Bit,
}

impl<D: Domain> EffectiveAddress<D> {
    #[inline(always)]
    fn at(address: impl Value<D>) -> Self {
        Self { address: address.u16(), crosses_page: false.into() }
    }

    #[inline(always)]
    fn indexed(base: D::U16, index: D::U8) -> Self {
        let crosses_page = base.u8().u32().wrapping_add(index.u32()).bit(8);
        Self { crosses_page, ..Self::at(base.wrapping_add(index.u16())) }
    }

    #[inline(always)]
    fn relative(base: D::U16, offset: D::U8) -> Self {
        let address = base.wrapping_add(offset.signed().u16());
        Self { crosses_page: (address ^ base).has(0xFF00), ..Self::at(address) }
    }
}

impl<const CMOS: bool, D: Domain> Execution<'_, CMOS, D> {
    /// Runs the next instruction. After a trap, the program counter is still on it.
    #[inline(always)]
    pub fn step(&mut self) -> Result<(), Stop> {
        let pc = self.cpu.pc;
        if self.decode_and_operate().is_err() {
            if matches!(self.stop, Stop::Trap(_)) {
                self.cpu.pc = pc;
            }
            return Err(self.stop);
        }
        Ok(())
    }

    #[inline(always)]
    fn decode_and_operate(&mut self) -> Result<(), Stopped> {
        let byte = self.next_byte()?.concrete();
        specialise!(D, byte => self.execute(byte))
    }

    #[inline(always)]
    fn execute(&mut self, byte: u8) -> Result<(), Stopped> {
        let Some(Opcode { mnemonic, mode, cycles }) =
            if CMOS { Chip::Cmos } else { Chip::Nmos }.meaning(byte)
        else {
            return Err(self.stop(Trap::BadOpcode(byte.into())));
        };
        self.cost.instructions += 1;
        self.cost.cycles += u64::from(cycles);
        let operand = self.operand(mode)?;
        self.operate(mnemonic, mode, operand, 1 << bit_of(byte))
    }

    #[inline(always)]
    fn operand(&mut self, mode: Mode) -> Result<EffectiveAddress<D>, Stopped> {
        let Registers { x, y, pc, .. } = self.cpu;
        Ok(match mode {
            Mode::Implied | Mode::Accumulator => EffectiveAddress::at(pc),
            Mode::Immediate => self.next_byte().map(|_| EffectiveAddress::at(pc))?,
            Mode::Relative => EffectiveAddress::relative(pc.wrapping_add(1), self.next_byte()?),
            Mode::ZeroPage | Mode::ZeroPageRelative => EffectiveAddress::at(self.next_byte()?),
            Mode::ZeroPageX => EffectiveAddress::at(self.next_byte()?.wrapping_add(x)),
            Mode::ZeroPageY => EffectiveAddress::at(self.next_byte()?.wrapping_add(y)),
            Mode::Absolute => EffectiveAddress::at(self.next_word()?),
            Mode::AbsoluteX => EffectiveAddress::indexed(self.next_word()?, x),
            Mode::AbsoluteY => EffectiveAddress::indexed(self.next_word()?, y),
            Mode::Indirect | Mode::AbsoluteIndirectX if CMOS => {
                let index = if mode == Mode::Indirect { 0.into() } else { x };
                let at = self.next_word()?.wrapping_add(index.u16());
                let low = self.read(at)?;
                EffectiveAddress::at(D::join(self.read(at.wrapping_add(1))?, low))
            }
            Mode::Indirect | Mode::AbsoluteIndirectX => {
                let at = self.next_word()?;
                EffectiveAddress::at(self.pointer(at)?)
            }
            Mode::IndirectX => {
                let at = self.next_byte()?.wrapping_add(x);
                EffectiveAddress::at(self.pointer(at.u16())?)
            }
            Mode::ZeroPageIndirect => {
                let at = self.next_byte()?;
                EffectiveAddress::at(self.pointer(at.u16())?)
            }
            Mode::IndirectY => {
                let at = self.next_byte()?;
                EffectiveAddress::indexed(self.pointer(at.u16())?, y)
            }
        })
    }

    /// Does an instruction's operation. `bit` is the mask for RMB, SMB, BBR and BBS.
    #[inline(always)]
    fn operate(
        &mut self,
        mnemonic: Mnemonic,
        mode: Mode,
        operand: EffectiveAddress<D>,
        bit: u8,
    ) -> Result<(), Stopped> {
        let Registers { a, x, y, carry, .. } = self.cpu;
        match mnemonic {
            Mnemonic::Lda => self.cpu.a = self.take(operand, |cpu, m| cpu.flagged(m))?,
            Mnemonic::Ldx => self.cpu.x = self.take(operand, |cpu, m| cpu.flagged(m))?,
            Mnemonic::Ldy => self.cpu.y = self.take(operand, |cpu, m| cpu.flagged(m))?,
            Mnemonic::Sta => self.write(operand.address, a)?,
            Mnemonic::Stx => self.write(operand.address, x)?,
            Mnemonic::Sty => self.write(operand.address, y)?,
            Mnemonic::Stz => self.write(operand.address, 0.into())?,

            Mnemonic::And => self.cpu.a = self.take(operand, |cpu, m| cpu.flagged(a & m))?,
            Mnemonic::Ora => self.cpu.a = self.take(operand, |cpu, m| cpu.flagged(a | m))?,
            Mnemonic::Eor => self.cpu.a = self.take(operand, |cpu, m| cpu.flagged(a ^ m))?,
            Mnemonic::Adc => self.add(operand, |cpu, m| cpu.adc::<CMOS>(m))?,
            Mnemonic::Sbc => self.add(operand, |cpu, m| cpu.sbc::<CMOS>(m))?,
            Mnemonic::Bit if mode == Mode::Immediate => {
                _ = self.take(operand, |cpu, m| cpu.tested(m))?
            }
            Mnemonic::Bit => self.take(operand, |cpu, m| cpu.bit(m))?,
            Mnemonic::Cmp => self.take(operand, |cpu, m| cpu.compare(a, m))?,
            Mnemonic::Cpx => self.take(operand, |cpu, m| cpu.compare(x, m))?,
            Mnemonic::Cpy => self.take(operand, |cpu, m| cpu.compare(y, m))?,

            Mnemonic::Asl => self.shift(mode, operand, |cpu, m| cpu.shift_left(m, false.into()))?,
            Mnemonic::Lsr => {
                self.shift(mode, operand, |cpu, m| cpu.shift_right(m, false.into()))?
            }
            Mnemonic::Rol => self.shift(mode, operand, |cpu, m| cpu.shift_left(m, carry))?,
            Mnemonic::Ror => self.shift(mode, operand, |cpu, m| cpu.shift_right(m, carry))?,
            Mnemonic::Inc => self.modify(mode, operand, |cpu, m| cpu.flagged(m.wrapping_add(1)))?,
            Mnemonic::Dec => self.modify(mode, operand, |cpu, m| cpu.flagged(m.wrapping_sub(1)))?,
            Mnemonic::Trb => self.modify(mode, operand, |cpu, m| cpu.tested(m) & !a)?,
            Mnemonic::Tsb => self.modify(mode, operand, |cpu, m| cpu.tested(m) | a)?,
            Mnemonic::Rmb => self.modify(mode, operand, |_, m| m & !bit)?,
            Mnemonic::Smb => self.modify(mode, operand, |_, m| m | bit)?,

            Mnemonic::Inx => self.cpu.x = self.cpu.flagged(x.wrapping_add(1)),
            Mnemonic::Iny => self.cpu.y = self.cpu.flagged(y.wrapping_add(1)),
            Mnemonic::Dex => self.cpu.x = self.cpu.flagged(x.wrapping_sub(1)),
            Mnemonic::Dey => self.cpu.y = self.cpu.flagged(y.wrapping_sub(1)),
            Mnemonic::Tax => self.cpu.x = self.cpu.flagged(a),
            Mnemonic::Tay => self.cpu.y = self.cpu.flagged(a),
            Mnemonic::Txa => self.cpu.a = self.cpu.flagged(x),
            Mnemonic::Tya => self.cpu.a = self.cpu.flagged(y),
            Mnemonic::Tsx => self.cpu.x = self.cpu.flagged(self.cpu.s()),
            Mnemonic::Txs => self.cpu.set_s(x),

            Mnemonic::Pha => self.push(a)?,
            Mnemonic::Phx => self.push(x)?,
            Mnemonic::Phy => self.push(y)?,
            Mnemonic::Php => self.push(self.cpu.p() | BREAK)?,
            Mnemonic::Pla => self.cpu.a = self.pull().map(|m| self.cpu.flagged(m))?,
            Mnemonic::Plx => self.cpu.x = self.pull().map(|m| self.cpu.flagged(m))?,
            Mnemonic::Ply => self.cpu.y = self.pull().map(|m| self.cpu.flagged(m))?,
            Mnemonic::Plp => self.pull().map(|p| self.cpu.set_p(p))?,

            Mnemonic::Clc => self.cpu.carry = false.into(),
            Mnemonic::Sec => self.cpu.carry = true.into(),
            Mnemonic::Cld => self.cpu.decimal = false.into(),
            Mnemonic::Sed => self.cpu.decimal = true.into(),
            Mnemonic::Cli => self.cpu.interrupts_off = false.into(),
            Mnemonic::Sei => self.cpu.interrupts_off = true.into(),
            Mnemonic::Clv => self.cpu.overflow = false.into(),

            Mnemonic::Bcc => self.branch(!carry, operand),
            Mnemonic::Bcs => self.branch(carry, operand),
            Mnemonic::Bne => self.branch(!self.cpu.zero(), operand),
            Mnemonic::Beq => self.branch(self.cpu.zero(), operand),
            Mnemonic::Bpl => self.branch(!self.cpu.negative(), operand),
            Mnemonic::Bmi => self.branch(self.cpu.negative(), operand),
            Mnemonic::Bvc => self.branch(!self.cpu.overflow, operand),
            Mnemonic::Bvs => self.branch(self.cpu.overflow, operand),
            Mnemonic::Bra => self.branch(true.into(), operand),
            Mnemonic::Nop => {}
            Mnemonic::Bbr => self.branch_on_bit(operand, bit, 0)?,
            Mnemonic::Bbs => self.branch_on_bit(operand, bit, bit)?,

            Mnemonic::Jmp => self.cpu.pc = operand.address,
            Mnemonic::Jsr => self.jsr(operand.address)?,
            Mnemonic::Rts => self.rts()?,
            Mnemonic::Brk => self.brk()?,
            Mnemonic::Rti => self.rti()?,
            Mnemonic::Wai | Mnemonic::Stp => {
                // STP disables interrupts, as none can wake it.
                if mnemonic == Mnemonic::Stp {
                    self.cpu.interrupts_off = true.into();
                }
                return Err(self.stop(Stop::Halted));
            }
        }
        Ok(())
    }

    /// Reads an operand and passes it to an operation. Only reads pay a cycle for crossing a page:
    /// writes always include that cycle.
    #[inline(always)]
    fn take<T>(
        &mut self,
        operand: EffectiveAddress<D>,
        operation: impl FnOnce(&mut Registers<D>, D::U8) -> T,
    ) -> Result<T, Stopped> {
        self.bus.add_cycle_if(&mut self.cost, operand.crosses_page);
        let value = self.read(operand.address)?;
        Ok(operation(&mut self.cpu, value))
    }

    /// Runs ADC or SBC. In decimal mode, the 65C02 takes an extra cycle to correct the flags.
    #[inline(always)]
    fn add(
        &mut self,
        operand: EffectiveAddress<D>,
        operation: impl FnOnce(&mut Registers<D>, D::U8),
    ) -> Result<(), Stopped> {
        self.cost.cycles += u64::from(CMOS && self.cpu.decimal.rarely_holds());
        self.take(operand, operation)
    }

    /// A shift or rotation. On the 65C02 it takes the extra cycle only if it crosses a page.
    #[inline(always)]
    fn shift(
        &mut self,
        mode: Mode,
        operand: EffectiveAddress<D>,
        operation: impl FnOnce(&mut Registers<D>, D::U8) -> D::U8,
    ) -> Result<(), Stopped> {
        self.bus.add_cycle_if(&mut self.cost, operand.crosses_page & CMOS.into());
        self.modify(mode, operand, operation)
    }

    #[inline(always)]
    fn modify(
        &mut self,
        mode: Mode,
        operand: EffectiveAddress<D>,
        operation: impl FnOnce(&mut Registers<D>, D::U8) -> D::U8,
    ) -> Result<(), Stopped> {
        let in_memory = mode != Mode::Accumulator;
        let value = if in_memory { self.read(operand.address)? } else { self.cpu.a };
        let result = operation(&mut self.cpu, value);
        if in_memory {
            return self.write(operand.address, result);
        }
        self.cpu.a = result;
        Ok(())
    }

    #[inline(always)]
    fn branch(&mut self, is_taken: D::Bit, target: EffectiveAddress<D>) {
        if is_taken.holds() {
            self.cost.cycles += 1;
            self.bus.add_cycle_if(&mut self.cost, target.crosses_page);
            self.cpu.pc = target.address;
        }
    }

    #[inline(always)]
    fn branch_on_bit(
        &mut self,
        tested: EffectiveAddress<D>,
        bit: u8,
        wanted: u8,
    ) -> Result<(), Stopped> {
        let target = self.operand(Mode::Relative)?;
        let value = self.read(tested.address)?;
        self.branch((value & bit).equals(wanted), target);
        Ok(())
    }

    /// Runs JSR. As on the real chip, the return address is pushed before the target's high byte is
    /// fetched, which matters if the push overwrites that byte.
    #[inline(always)]
    fn jsr(&mut self, target: D::U16) -> Result<(), Stopped> {
        let last = self.cpu.pc.wrapping_sub(1);
        self.push_word(last)?;
        self.bus.hint_call(self.cpu.pc.u32());
        self.cpu.pc = D::join(self.fetch(last)?, target.u8());
        Ok(())
    }

    #[inline(always)]
    pub fn rts(&mut self) -> Result<(), Stopped> {
        self.cpu.pc = self.pull_word()?.wrapping_add(1);
        self.bus.hint_return();
        Ok(())
    }

    #[inline(always)]
    fn brk(&mut self) -> Result<(), Stopped> {
        self.cpu.pc = self.cpu.pc.wrapping_add(1);
        if self.slowly(|bus| Ok(bus.map().stubbed_interrupts.contains(&BREAK_INTERRUPT)))? {
            return Err(self.stop(Stop::Interrupt(BREAK_INTERRUPT)));
        }
        self.enter_handler(BREAK)
    }

    /// Goes through the interrupt vector, and pushes P with the bits of `flag` set.
    #[inline(always)]
    pub fn enter_handler(&mut self, flag: u8) -> Result<(), Stopped> {
        // A program that runs into zeroed memory executes BRK and finds a zero vector: treat that
        // as no handler.
        let handler = self.pointer(BREAK_VECTOR.into()).ok().filter(|it| !it.is_zero().holds());
        let handler = handler.ok_or_else(|| self.stop(Trap::Interrupt(BREAK_INTERRUPT)))?;
        self.push_word(self.cpu.pc)?;
        self.push(self.cpu.p() | flag)?;
        self.cpu.interrupts_off = true.into();
        if CMOS {
            self.cpu.decimal = false.into();
        }
        self.cpu.pc = handler;
        Ok(())
    }

    #[inline(always)]
    fn rti(&mut self) -> Result<(), Stopped> {
        let p = self.pull()?;
        self.cpu.pc = self.pull_word()?;
        self.cpu.set_p(p);
        Ok(())
    }
}
