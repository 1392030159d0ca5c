//! The handlers of the common instructions.
//!
//! Each handles only the fast path of its instruction. Otherwise it changes nothing and defers to
//! [`general`]. A handler's only call is the tail call to the next handler.

use super::op::{Op, Run};
use super::operands::{self, Byte, Destination, Register, Size, Source, Word};
use crate::cpu::x86::alu::{Alu, Shift};
use crate::cpu::x86::instruction::Condition;
use crate::cpu::x86::registers::{Reg, Segment};
use crate::cpu::x86::state::Cpu;
use crate::cpu::{Bus, Stop};

/// Runs the block at IP.
#[inline(always)]
pub fn enter(cpu: &mut Cpu, run: &mut Run<'_>) {
    let index = usize::from(run.entries[usize::from(cpu.ip)]);
    if let Some(ops @ [first, ..]) = run.ops.get(index..) {
        (first.handler)(cpu, run, ops);
    }
}

/// Leaves a block at `op`, for `target`.
#[inline(always)]
fn transfer(cpu: &mut Cpu, run: &mut Run<'_>, op: &Op, target: u16) {
    op.tally.charge(cpu);
    cpu.ip = target;
    if cpu.cost.cycles < run.pause {
        enter(cpu, run);
    }
}

/// Runs `action`, and continues with the next op.
#[inline(always)]
fn proceed(
    cpu: &mut Cpu,
    run: &mut Run<'_>,
    ops: &[Op],
    action: impl FnOnce(&mut Cpu, &mut Bus, &Op) -> Option<()>,
) {
    match ops {
        [op, next, ..] if action(cpu, run.bus, op).is_some() => (next.handler)(cpu, run, &ops[1..]),
        _ => general(cpu, run, ops),
    }
}

/// Runs `action`, and jumps to the offset that it returns.
#[inline(always)]
fn depart(
    cpu: &mut Cpu,
    run: &mut Run<'_>,
    ops: &[Op],
    action: impl FnOnce(&mut Cpu, &mut Bus, &Op) -> Option<u16>,
) {
    match ops {
        [op, ..] if let Some(target) = action(cpu, run.bus, op) => transfer(cpu, run, op, target),
        _ => general(cpu, run, ops),
    }
}

/// The handler for an offset that has no block. It returns to the run loop.
pub fn leave(_: &mut Cpu, _: &mut Run<'_>, _: &[Op]) {}

/// The slow handler, which can run any instruction.
#[cold]
#[inline(never)]
pub fn general(cpu: &mut Cpu, run: &mut Run<'_>, ops: &[Op]) {
    if stays_in_block(cpu, run, ops) {
        (ops[1].handler)(cpu, run, &ops[1..]);
    }
}

/// Executes the first of `ops`, and says whether the second is what should run next.
#[inline(never)]
fn stays_in_block(cpu: &mut Cpu, run: &mut Run<'_>, ops: &[Op]) -> bool {
    let op = &ops[0];
    let decoded = &run.decoded[run.ops.len() - ops.len()];
    let decoded = decoded.as_ref().expect("the op that ends a block always succeeds");
    let cs = cpu.registers.segment(Segment::Cs);
    cpu.ip = op.ip;
    run.outcome = cpu.execute(run.bus, decoded);
    let stays = run.outcome.is_ok()
        && (cpu.registers.segment(Segment::Cs), cpu.ip) == (cs, op.next_ip)
        && !cpu.is_single_stepping()
        && !run.bus.has_stale_code();
    match run.outcome {
        _ if stays => {}
        Err(Stop::Trap(_)) => op.tally.without(decoded).charge(cpu),
        _ => op.tally.charge(cpu),
    }
    stays
}

#[inline(always)]
fn calculate<const ALU: usize, W: Size, D: Destination, S: Source>(
    cpu: &mut Cpu,
    bus: &mut Bus,
    op: &Op,
) -> Option<()> {
    let alu = const { Alu::ALL[ALU] };
    let a = D::get::<W>(cpu, bus, op)?;
    let b = S::get::<W>(cpu, bus, op)?;
    let (result, status) = alu.apply(W::WIDTH, a, b, cpu.status);
    if alu.stores() {
        D::set::<W>(cpu, bus, op, result)?;
    }
    cpu.status = status;
    Some(())
}

/// Runs an ALU instruction such as ADD, CMP or INC.
pub fn alu<const ALU: usize, W: Size, D: Destination, S: Source>(
    cpu: &mut Cpu,
    run: &mut Run<'_>,
    ops: &[Op],
) {
    proceed(cpu, run, ops, calculate::<ALU, W, D, S>);
}

/// An ALU instruction fused with the conditional branch that follows it.
pub fn alu_and_branch<const ALU: usize, const IF: usize, W: Size, D: Destination, S: Source>(
    cpu: &mut Cpu,
    run: &mut Run<'_>,
    ops: &[Op],
) {
    match ops {
        [op, _, _, ..] if calculate::<ALU, W, D, S>(cpu, run.bus, op).is_some() => {
            branch::<IF>(cpu, run, &ops[1..]);
        }
        _ => general(cpu, run, ops),
    }
}

/// A shift or rotation of a register by one bit.
pub fn shift<const SHIFT: usize, W: Size>(cpu: &mut Cpu, run: &mut Run<'_>, ops: &[Op]) {
    proceed(cpu, run, ops, |cpu, bus, op| {
        let mut value = Register::<0>::get::<W>(cpu, bus, op)?;
        (value, cpu.status) = const { Shift::ALL[SHIFT] }.once(W::WIDTH, value, cpu.status);
        Register::<0>::set::<W>(cpu, bus, op, value)
    });
}

pub fn mov<W: Size, D: Destination, S: Source>(cpu: &mut Cpu, run: &mut Run<'_>, ops: &[Op]) {
    proceed(cpu, run, ops, |cpu, bus, op| D::set::<W>(cpu, bus, op, S::get::<W>(cpu, bus, op)?));
}

/// XCHG, whose second operand is always a register.
pub fn xchg<W: Size, D: Destination>(cpu: &mut Cpu, run: &mut Run<'_>, ops: &[Op]) {
    proceed(cpu, run, ops, |cpu, bus, op| {
        let a = D::get::<W>(cpu, bus, op)?;
        let b = Register::<1>::get::<W>(cpu, bus, op)?;
        D::set::<W>(cpu, bus, op, b)?;
        Register::<1>::set::<W>(cpu, bus, op, a)
    });
}

pub fn lea(cpu: &mut Cpu, run: &mut Run<'_>, ops: &[Op]) {
    proceed(cpu, run, ops, |cpu, bus, op| {
        Register::<0>::set::<Word>(cpu, bus, op, op.memory.offset(&cpu.registers))
    });
}

pub fn xlat(cpu: &mut Cpu, run: &mut Run<'_>, ops: &[Op]) {
    proceed(cpu, run, ops, |cpu, bus, op| {
        let al = cpu.registers.get(Byte::WIDTH, Reg::Ax);
        let offset = cpu.registers.word(Reg::Bx).wrapping_add(al);
        let value = Byte::load(bus, cpu.registers.physical(op.memory.segment, offset))?;
        cpu.registers.set(Byte::WIDTH, Reg::Ax, value);
        Some(())
    });
}

/// LODS with no repeat prefix.
pub fn lods<W: Size>(cpu: &mut Cpu, run: &mut Run<'_>, ops: &[Op]) {
    proceed(cpu, run, ops, |cpu, bus, op| {
        let at = cpu.registers.physical(op.memory.segment, cpu.registers.word(Reg::Si));
        let value = W::load(bus, at)?;
        cpu.registers.advance(Reg::Si, cpu.stride(W::WIDTH));
        cpu.registers.set(W::WIDTH, Reg::Ax, value);
        Some(())
    });
}

/// STOS with no repeat prefix.
pub fn stos<W: Size>(cpu: &mut Cpu, run: &mut Run<'_>, ops: &[Op]) {
    proceed(cpu, run, ops, |cpu, bus, _| {
        let at = cpu.registers.physical(Segment::Es, cpu.registers.word(Reg::Di));
        W::store(bus, at, cpu.registers.get(W::WIDTH, Reg::Ax))?;
        cpu.registers.advance(Reg::Di, cpu.stride(W::WIDTH));
        Some(())
    });
}

/// MOVS with no repeat prefix.
pub fn movs<W: Size>(cpu: &mut Cpu, run: &mut Run<'_>, ops: &[Op]) {
    proceed(cpu, run, ops, |cpu, bus, op| {
        let from = cpu.registers.physical(op.memory.segment, cpu.registers.word(Reg::Si));
        let to = cpu.registers.physical(Segment::Es, cpu.registers.word(Reg::Di));
        W::store(bus, to, W::load(bus, from)?)?;
        cpu.registers.advance(Reg::Si, cpu.stride(W::WIDTH));
        cpu.registers.advance(Reg::Di, cpu.stride(W::WIDTH));
        Some(())
    });
}

pub fn cbw(cpu: &mut Cpu, run: &mut Run<'_>, ops: &[Op]) {
    proceed(cpu, run, ops, |cpu, _, _| {
        let al = cpu.registers.get(Byte::WIDTH, Reg::Ax);
        cpu.registers.set_word(Reg::Ax, Byte::WIDTH.signed(al) as u16);
        Some(())
    });
}

/// PUSH of anything but SP.
pub fn push<S: Source>(cpu: &mut Cpu, run: &mut Run<'_>, ops: &[Op]) {
    proceed(cpu, run, ops, |cpu, bus, op| operands::push(cpu, bus, S::get::<Word>(cpu, bus, op)?));
}

/// POP to a register.
pub fn pop(cpu: &mut Cpu, run: &mut Run<'_>, ops: &[Op]) {
    proceed(cpu, run, ops, |cpu, bus, op| {
        let value = operands::pop(cpu, bus)?;
        Register::<0>::set::<Word>(cpu, bus, op, value)
    });
}

/// A conditional jump or a loop.
#[inline(always)]
pub fn branch<const IF: usize>(cpu: &mut Cpu, run: &mut Run<'_>, ops: &[Op]) {
    match ops {
        [op, _, ..] if cpu.decide(const { Condition::ALL[IF] }) => {
            transfer(cpu, run, op, op.immediate);
        }
        _ => proceed(cpu, run, ops, |_, _, _| Some(())),
    }
}

/// A near JMP to a fixed place, or the end of a block.
pub fn jump(cpu: &mut Cpu, run: &mut Run<'_>, ops: &[Op]) {
    depart(cpu, run, ops, |_, _, op| Some(op.immediate));
}

/// A near JMP to a computed place.
pub fn jump_through<S: Source>(cpu: &mut Cpu, run: &mut Run<'_>, ops: &[Op]) {
    depart(cpu, run, ops, |cpu, bus, op| S::get::<Word>(cpu, bus, op));
}

/// A near CALL.
pub fn call<S: Source>(cpu: &mut Cpu, run: &mut Run<'_>, ops: &[Op]) {
    depart(cpu, run, ops, |cpu, bus, op| {
        let target = S::get::<Word>(cpu, bus, op)?;
        operands::push(cpu, bus, op.next_ip)?;
        Some(target)
    });
}

/// A near RET that drops no arguments.
pub fn ret(cpu: &mut Cpu, run: &mut Run<'_>, ops: &[Op]) {
    depart(cpu, run, ops, |cpu, bus, _| operands::pop(cpu, bus));
}
