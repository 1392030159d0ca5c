//! Which handler runs an instruction.

use iced_x86::Mnemonic;

use super::handlers;
use super::op::{Handler, Op, Tally};
use super::operands::{Byte, Destination, Immediate, InMemory, Register, Size, Source, Word};
use crate::cpu::x86::alu::{Alu, Shift};
use crate::cpu::x86::instruction::{Condition, Decoded, Operand, Operation, Primitive};
use crate::cpu::x86::registers::{Reg, Width};
use crate::cpu::x86::state::Chip;
use crate::cpu::x86::timing;

/// The op for an instruction at `ip`. `tally` is its block's work, up to and including it.
pub fn op(chip: Chip, decoded: &Decoded, ip: u16, tally: Tally) -> Op {
    let handler = match decoded.width {
        Width::Byte => handler::<Byte>(decoded),
        Width::Word => handler::<Word>(decoded),
    };
    let handler = handler.filter(|_| decoded.later.is_none());
    let mut op = Op::bare(handler.unwrap_or(handlers::general), ip, tally);
    op.next_ip = ip.wrapping_add(decoded.length.into());
    op.memory.segment = decoded.segment;
    for (register, operand) in op.registers.iter_mut().zip(decoded.operands) {
        match operand {
            Operand::Register(reg) => *register = reg,
            Operand::Memory(memory) => op.memory = memory,
            Operand::Immediate(value) => op.immediate = value,
            Operand::Relative(distance) => op.immediate = op.next_ip.wrapping_add(distance),
            _ => {}
        }
    }
    if let (Operation::Branch(condition), None) = (decoded.operation, decoded.later) {
        op.tally.cycles += chip.clocks(timing::taken(condition));
    }
    op
}

/// Whether a block must end after an instruction, because the bytes after it may be data.
pub fn ends_block(decoded: &Decoded) -> bool {
    use Mnemonic::{Call, Hlt, Int, Int3, Iret, Jmp, Ret, Retf};
    matches!(decoded.operation, Operation::Other(Call | Jmp | Ret | Retf | Int | Int3 | Iret | Hlt))
}

/// One handler for an instruction and the branch after it, where that is a common pair.
pub fn fused(first: &Decoded, second: &Decoded) -> Option<Handler> {
    fn test<const IF: usize>(first: &Decoded) -> Option<Handler> {
        match first.operation {
            Operation::Alu(Alu::Cmp) => sized::<Fused<{ Alu::Cmp as usize }, IF>>(first),
            Operation::Alu(Alu::Test) => sized::<Fused<{ Alu::Test as usize }, IF>>(first),
            _ => None,
        }
    }
    fn sized<F: HandlerFamily>(decoded: &Decoded) -> Option<Handler> {
        match decoded.width {
            Width::Byte => form::<F, Byte>(decoded),
            Width::Word => form::<F, Word>(decoded),
        }
    }
    match second.operation {
        _ if first.later.is_some() || second.later.is_some() => None,
        Operation::Branch(Condition::E) => test::<{ Condition::E as usize }>(first),
        Operation::Branch(Condition::Ne) => test::<{ Condition::Ne as usize }>(first),
        _ => None,
    }
}

/// The handlers of an instruction with a destination and a source, one for each form.
trait HandlerFamily {
    fn handler<W: Size, D: Destination, S: Source>() -> Handler;
}

struct Mov;

impl HandlerFamily for Mov {
    fn handler<W: Size, D: Destination, S: Source>() -> Handler {
        handlers::mov::<W, D, S>
    }
}

struct Plain<const ALU: usize>;

impl<const ALU: usize> HandlerFamily for Plain<ALU> {
    fn handler<W: Size, D: Destination, S: Source>() -> Handler {
        handlers::alu::<ALU, W, D, S>
    }
}

struct Fused<const ALU: usize, const IF: usize>;

impl<const ALU: usize, const IF: usize> HandlerFamily for Fused<ALU, IF> {
    fn handler<W: Size, D: Destination, S: Source>() -> Handler {
        handlers::alu_and_branch::<ALU, IF, W, D, S>
    }
}

/// The member of a family that suits an instruction's operands.
fn form<F: HandlerFamily, W: Size>(decoded: &Decoded) -> Option<Handler> {
    use Operand::{Immediate as Imm, Memory as Mem, Register as Reg};
    Some(match decoded.operands {
        [Reg(_), Reg(_), _] => F::handler::<W, Register<0>, Register<1>>(),
        [Reg(_), Mem(_), _] => F::handler::<W, Register<0>, InMemory>(),
        [Mem(_), Reg(_), _] => F::handler::<W, InMemory, Register<1>>(),
        [_, Imm(_), _] => return unary::<F, W>(decoded),
        _ => return None,
    })
}

/// The handler of a family for an instruction whose source is immediate or absent.
fn unary<F: HandlerFamily, W: Size>(decoded: &Decoded) -> Option<Handler> {
    match decoded.operands[0] {
        Operand::Register(_) => Some(F::handler::<W, Register<0>, Immediate>()),
        Operand::Memory(_) => Some(F::handler::<W, InMemory, Immediate>()),
        _ => None,
    }
}

/// An instruction's own handler, if it has one.
fn handler<W: Size>(decoded: &Decoded) -> Option<Handler> {
    let [first, second, _] = decoded.operands;
    let is_register = matches!(first, Operand::Register(_));
    Some(match decoded.operation {
        Operation::Alu(alu) => arithmetic::<W>(alu, decoded)?,
        Operation::Shift(kind) if is_register && second == Operand::None => shift::<W>(kind),
        Operation::Branch(condition) => BRANCHES[condition as usize],
        Operation::String(Primitive::Lods) if decoded.repeat.is_none() => handlers::lods::<W>,
        Operation::String(Primitive::Stos) if decoded.repeat.is_none() => handlers::stos::<W>,
        Operation::String(Primitive::Movs) if decoded.repeat.is_none() => handlers::movs::<W>,
        Operation::Other(mnemonic) => match (mnemonic, first) {
            (Mnemonic::Mov, _) => form::<Mov, W>(decoded)?,
            (Mnemonic::Xchg, Operand::Register(_)) => handlers::xchg::<W, Register<0>>,
            (Mnemonic::Xchg, Operand::Memory(_)) => handlers::xchg::<W, InMemory>,
            (Mnemonic::Lea, _) => handlers::lea,
            (Mnemonic::Cbw, _) => handlers::cbw,
            (Mnemonic::Xlatb, _) => handlers::xlat,
            (Mnemonic::Push, Operand::Register(Reg::Sp)) => return None,
            (Mnemonic::Push, Operand::Register(_)) => handlers::push::<Register<0>>,
            (Mnemonic::Push, Operand::Memory(_)) => handlers::push::<InMemory>,
            (Mnemonic::Pop, Operand::Register(_)) => handlers::pop,
            (Mnemonic::Jmp, Operand::Relative(_)) => handlers::jump,
            (Mnemonic::Jmp, Operand::Register(_)) => handlers::jump_through::<Register<0>>,
            (Mnemonic::Jmp, Operand::Memory(_)) => handlers::jump_through::<InMemory>,
            (Mnemonic::Call, Operand::Relative(_)) => handlers::call::<Immediate>,
            (Mnemonic::Call, Operand::Register(_)) => handlers::call::<Register<0>>,
            (Mnemonic::Call, Operand::Memory(_)) => handlers::call::<InMemory>,
            (Mnemonic::Ret, Operand::None) => handlers::ret,
            _ => return None,
        },
        _ => return None,
    })
}

fn arithmetic<W: Size>(alu: Alu, decoded: &Decoded) -> Option<Handler> {
    match alu {
        Alu::Add => form::<Plain<{ Alu::Add as usize }>, W>(decoded),
        Alu::Or => form::<Plain<{ Alu::Or as usize }>, W>(decoded),
        Alu::Adc => form::<Plain<{ Alu::Adc as usize }>, W>(decoded),
        Alu::Sbb => form::<Plain<{ Alu::Sbb as usize }>, W>(decoded),
        Alu::And => form::<Plain<{ Alu::And as usize }>, W>(decoded),
        Alu::Sub => form::<Plain<{ Alu::Sub as usize }>, W>(decoded),
        Alu::Xor => form::<Plain<{ Alu::Xor as usize }>, W>(decoded),
        Alu::Cmp => form::<Plain<{ Alu::Cmp as usize }>, W>(decoded),
        Alu::Test => form::<Plain<{ Alu::Test as usize }>, W>(decoded),
        Alu::Inc => unary::<Plain<{ Alu::Inc as usize }>, W>(decoded),
        Alu::Dec => unary::<Plain<{ Alu::Dec as usize }>, W>(decoded),
        Alu::Neg => unary::<Plain<{ Alu::Neg as usize }>, W>(decoded),
        Alu::Not => unary::<Plain<{ Alu::Not as usize }>, W>(decoded),
    }
}

fn shift<W: Size>(shift: Shift) -> Handler {
    match shift {
        Shift::Rol => handlers::shift::<{ Shift::Rol as usize }, W>,
        Shift::Ror => handlers::shift::<{ Shift::Ror as usize }, W>,
        Shift::Rcl => handlers::shift::<{ Shift::Rcl as usize }, W>,
        Shift::Rcr => handlers::shift::<{ Shift::Rcr as usize }, W>,
        Shift::Shl => handlers::shift::<{ Shift::Shl as usize }, W>,
        Shift::Shr => handlers::shift::<{ Shift::Shr as usize }, W>,
        Shift::Sar => handlers::shift::<{ Shift::Sar as usize }, W>,
    }
}

/// The handler of each condition in [`Condition::ALL`].
#[rustfmt::skip]
const BRANCHES: [Handler; Condition::ALL.len()] = {
    use handlers::branch;
    [
        branch::<0>, branch::<1>, branch::<2>, branch::<3>, branch::<4>,
        branch::<5>, branch::<6>, branch::<7>, branch::<8>, branch::<9>,
        branch::<10>, branch::<11>, branch::<12>, branch::<13>, branch::<14>,
        branch::<15>, branch::<16>, branch::<17>, branch::<18>, branch::<19>,
    ]
};
