//! What each instruction does.

use super::DATA_ORIGIN;
use super::data::{Cpu, EIND, IO, RAMPZ, read};
use super::opcodes::Op;
use super::program::Decoded;
use super::syntax::Z;
use crate::cpu::domain::{Bit, Concrete, Domain, Int, Memory, Value};
use crate::cpu::{Cost, Stop, Trap};
use crate::image::Address;

/// The program counter and the cost, which every instruction changes. The run loop works on a copy,
/// so that they stay in the host's registers.
#[derive(Clone, Copy, Debug, Default)]
pub struct RunState<D: Domain = Concrete> {
    /// The next instruction, in words.
    pub pc: D::U32,
    pub cost: Cost,
}

impl<D: Domain> RunState<D> {
    /// Counts an instruction that took `cycles`, and goes on at `pc`.
    #[inline(always)]
    fn retire(&mut self, cycles: u64, pc: impl Into<D::U32>) -> Result<(), Stop> {
        self.cost.instructions += 1;
        self.cost.cycles += cycles;
        self.pc = pc.into();
        Ok(())
    }
}

impl<D: Domain> Cpu<D> {
    /// Executes the instruction at `at.pc`. After a trap, the program counter has not moved. Nor
    /// has it after [`Op::Pause`], which returns [`Stop::Hook`].
    #[inline(always)]
    pub fn execute(
        &mut self,
        bus: &mut D::Memory,
        i: &Decoded,
        at: &mut RunState<D>,
    ) -> Result<(), Stop> {
        let cycles = u64::from(i.cycles);
        let next = at.pc.concrete() + 1;
        let branch = |at: &mut RunState<D>, is_taken: D::Bit| match is_taken.holds() {
            true => at.retire(2, opaque(i.k)),
            false => at.retire(1, next),
        };
        let skip = |at: &mut RunState<D>, is_taken: D::Bit| match is_taken.holds() {
            true => at.retire(1 + u64::from(i.k), next + opaque(i.k)),
            false => at.retire(1, next),
        };
        let d = usize::from(i.d);
        let r = usize::from(i.r);
        let byte = D::U8::from(i.k as u8);
        let word = D::U16::from(i.k as u16);
        let reg = &mut self.file;
        let flags = &mut self.flags;
        match i.op {
            Op::Add => reg[d] = flags.add(reg[d], reg[r], false.into()),
            Op::Adc => reg[d] = flags.add(reg[d], reg[r], flags.c()),
            Op::Adiw => self.add_word(i.d, i.k),
            Op::Sub => reg[d] = flags.sub(reg[d], reg[r]),
            Op::Subi => reg[d] = flags.sub(reg[d], byte),
            Op::Sbc => reg[d] = flags.sbc(reg[d], reg[r]),
            Op::Sbci => reg[d] = flags.sbc(reg[d], byte),
            Op::Sbiw => self.add_word(i.d, i.k.wrapping_neg()),
            Op::And => reg[d] = flags.logic(reg[d] & reg[r]),
            Op::Andi => reg[d] = flags.logic(reg[d] & byte),
            Op::Or => reg[d] = flags.logic(reg[d] | reg[r]),
            Op::Ori => reg[d] = flags.logic(reg[d] | byte),
            Op::Eor => reg[d] = flags.logic(reg[d] ^ reg[r]),
            Op::Com => reg[d] = flags.com(reg[d]),
            Op::Neg => reg[d] = flags.sub(0.into(), reg[d]),
            Op::Inc => reg[d] = flags.count(reg[d], 1),
            Op::Dec => reg[d] = flags.count(reg[d], -1),
            Op::Mul => self.multiply([self.file[d].u32(), self.file[r].u32()], 0),
            Op::Muls => self.multiply([self.file[d].signed(), self.file[r].signed()], 0),
            Op::Mulsu => self.multiply([self.file[d].signed(), self.file[r].u32()], 0),
            Op::Fmul => self.multiply([self.file[d].u32(), self.file[r].u32()], 1),
            Op::Fmuls => self.multiply([self.file[d].signed(), self.file[r].signed()], 1),
            Op::Fmulsu => self.multiply([self.file[d].signed(), self.file[r].u32()], 1),

            Op::Jmp => return at.retire(cycles, i.k),
            Op::Ijmp => return at.retire(cycles, self.pair(Z).u32()),
            Op::Eijmp => return at.retire(cycles, self.eind_z()),
            Op::Rcall => return at.retire(cycles, self.call(bus, i.k.into(), next)?),
            Op::Icall => return at.retire(cycles, self.call(bus, self.pair(Z).u32(), next)?),
            Op::Eicall => return at.retire(cycles, self.call(bus, self.eind_z(), next)?),
            Op::Call => return at.retire(cycles, self.call(bus, i.k.into(), next + 1)?),
            Op::Ret => {
                bus.hint_return();
                return at.retire(cycles, self.pop_pc(bus)?);
            }
            Op::Reti => {
                flags.i = true.into();
                return at.retire(cycles, self.pop_pc(bus)?);
            }
            Op::Cp => _ = flags.sub(reg[d], reg[r]),
            Op::Cpc => _ = flags.sbc(reg[d], reg[r]),
            Op::Cpi => _ = flags.sub(reg[d], byte),
            Op::Cpse => return skip(at, reg[d].equals(reg[r])),
            Op::Sbrc => return skip(at, !reg[d].has(i.r)),
            Op::Sbrs => return skip(at, reg[d].has(i.r)),
            Op::Sbic => return skip(at, !self.input(bus, port(i.d))?.has(i.r)),
            Op::Sbis => return skip(at, self.input(bus, port(i.d))?.has(i.r)),
            Op::Brcs => return branch(at, flags.c()),
            Op::Brcc => return branch(at, !flags.c()),
            Op::Breq => return branch(at, flags.z()),
            Op::Brne => return branch(at, !flags.z()),
            Op::Brmi => return branch(at, flags.n()),
            Op::Brpl => return branch(at, !flags.n()),
            Op::Brvs => return branch(at, flags.v()),
            Op::Brvc => return branch(at, !flags.v()),
            Op::Brlt => return branch(at, flags.s()),
            Op::Brge => return branch(at, !flags.s()),
            Op::Brhs => return branch(at, flags.h()),
            Op::Brhc => return branch(at, !flags.h()),
            Op::Brts => return branch(at, flags.t),
            Op::Brtc => return branch(at, !flags.t),
            Op::Brie => return branch(at, flags.i),
            Op::Brid => return branch(at, !flags.i),

            Op::Mov => reg[d] = reg[r],
            Op::Movw => self.set_pair(i.d, self.pair(i.r)),
            Op::Ldi => reg[d] = byte,
            Op::Lds => {
                self.file[d] = self.load(bus, word)?;
                return at.retire(cycles, next + 1);
            }
            Op::Ld => self.file[d] = self.load(bus, self.pair(i.r).wrapping_add(word))?,
            Op::LdInc => self.file[d] = self.post_increment(i.r, |cpu, at| cpu.load(bus, at))?,
            Op::LdDec => self.file[d] = self.pre_decrement(i.r, |cpu, at| cpu.load(bus, at))?,
            Op::Sts => {
                self.store(bus, word, self.file[d])?;
                return at.retire(cycles, next + 1);
            }
            Op::St => self.store(bus, self.pair(i.r).wrapping_add(word), self.file[d])?,
            Op::StInc => self.post_increment(i.r, |cpu, at| cpu.store(bus, at, cpu.file[d]))?,
            Op::StDec => self.pre_decrement(i.r, |cpu, at| cpu.store(bus, at, cpu.file[d]))?,
            Op::Lpm => self.file[d] = read::<D>(bus, self.pair(Z).u32())?,
            Op::LpmInc => {
                self.file[d] = self.post_increment(Z, |_, at| read::<D>(bus, at.u32()))?;
            }
            Op::Elpm => self.file[d] = read::<D>(bus, self.rampz_z())?,
            Op::ElpmInc => self.file[d] = self.elpm_and_increment(bus)?,
            Op::Spm => return Err(Trap::RomWrite(Address(self.rampz_z().concrete())).into()),
            Op::In => self.file[d] = self.input(bus, port(i.r))?,
            Op::Out => self.output(bus, port(i.r), self.file[d])?,
            Op::Push => self.push(bus, self.file[d])?,
            Op::Pop => self.file[d] = self.pop(bus)?,

            Op::Sbi => self.change_port(bus, i.d, |value| value | i.r)?,
            Op::Cbi => self.change_port(bus, i.d, |value| value & !i.r)?,
            Op::Lsr => reg[d] = flags.shift_right(reg[d], false.into()),
            Op::Ror => reg[d] = flags.shift_right(reg[d], flags.c()),
            Op::Asr => reg[d] = flags.shift_right(reg[d], reg[d].sign()),
            Op::Swap => reg[d] = reg[d] << 4 | reg[d] >> 4,
            Op::Bset => flags.set(i.r, true),
            Op::Bclr => flags.set(i.r, false),
            Op::Bst => flags.t = reg[d].has(i.r),
            Op::Bld => reg[d] = flags.t.select(reg[d] | i.r, reg[d] & !i.r),

            Op::Nop => {}
            Op::Sleep => return at.retire(cycles, next).and(Err(Stop::Halted)),
            Op::Pause => return Err(Stop::Hook),
        }
        at.retire(cycles, next)
    }

    #[inline(always)]
    fn add_word(&mut self, low: u8, addend: u32) {
        let sum = self.flags.add_word(self.pair(low), addend);
        self.set_pair(low, sum);
    }

    /// Puts the product of two extended factors in r1:r0.
    #[inline(always)]
    fn multiply(&mut self, factors: [D::U32; 2], shift: u32) {
        let product = self.flags.multiply(factors[0], factors[1], shift);
        self.set_pair(0, product);
    }

    fn change_port(
        &mut self,
        bus: &mut D::Memory,
        number: u8,
        change: impl FnOnce(D::U8) -> D::U8,
    ) -> Result<(), Trap> {
        let value = self.input(bus, port(number))?;
        self.output(bus, port(number), change(value))
    }

    /// Pushes the return address `back`, and returns `target` as the new program counter.
    #[inline(always)]
    fn call(&mut self, bus: &mut D::Memory, target: D::U32, back: u32) -> Result<D::U32, Trap> {
        bus.hint_call(back.into());
        self.push_pc(bus, back).map(|()| target)
    }

    /// Makes an access through a pointer, and then moves the pointer on.
    #[inline(always)]
    fn post_increment<T>(
        &mut self,
        low: u8,
        access: impl FnOnce(&mut Self, D::U16) -> Result<T, Trap>,
    ) -> Result<T, Trap> {
        let pointer = self.pair(low);
        let value = access(self, pointer)?;
        self.set_pair(low, pointer.wrapping_add(1));
        Ok(value)
    }

    /// Makes an access just below a pointer, and then leaves the pointer there.
    #[inline(always)]
    fn pre_decrement<T>(
        &mut self,
        low: u8,
        access: impl FnOnce(&mut Self, D::U16) -> Result<T, Trap>,
    ) -> Result<T, Trap> {
        let pointer = self.pair(low).wrapping_sub(1);
        let value = access(self, pointer)?;
        self.set_pair(low, pointer);
        Ok(value)
    }

    /// The 24-bit pointer made of Z and, as its high byte, the I/O register `extension`.
    fn long_z(&self, extension: u16) -> D::U32 {
        self.file[usize::from(extension)].u32() << 16 | self.pair(Z).u32()
    }

    fn eind_z(&self) -> D::U32 {
        self.long_z(EIND) & self.chip.pc_mask()
    }

    fn rampz_z(&self) -> D::U32 {
        self.long_z(RAMPZ) & (DATA_ORIGIN.0 - 1)
    }

    fn elpm_and_increment(&mut self, bus: &mut D::Memory) -> Result<D::U8, Trap> {
        let value = read::<D>(bus, self.rampz_z())?;
        let moved = self.long_z(RAMPZ).wrapping_add(1);
        self.set_pair(Z, moved.u16());
        self.file[usize::from(RAMPZ)] = (moved >> 16).u8();
        Ok(value)
    }
}

/// The data address of an I/O register.
#[inline(always)]
fn port(number: u8) -> u16 {
    IO + u16::from(number)
}

/// Hides `target` from the optimiser, so that a guest branch stays a host branch. A conditional
/// move would make the next fetch wait for the flags, and defeat the host's branch predictor.
#[inline(always)]
fn opaque(target: u32) -> u32 {
    std::hint::black_box(());
    target
}
