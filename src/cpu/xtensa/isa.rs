//! The LX106 as an [`Isa`]: decoding an instruction to an op, and the host's access to registers.

use std::ops::Range;

use super::format::{XtensaOperand, length};
use super::opcodes::{FlowClass, Form};
use super::state::{A0, Lx106, special_name};
use crate::cpu::domain::{Domain, Int};
use crate::cpu::lift::Symbolic;
use crate::cpu::wide::{Cpu, Isa, Op, Reg};
use crate::cpu::{Bus, Register, Trap};
use crate::image::Address;

/// The addresses of the core's instruction RAMs and ROM, the last of which maps the ESP8266's
/// flash.
const INSTRUCTION_MEMORY: Range<u32> = 0x4000_0000..0x4030_0000;

impl Isa for Lx106 {
    type Lifted = Lx106<Symbolic>;

    const SP: Reg = Reg::R1;
    const LINK: Reg = A0;
    const POINTER_TAG: u32 = 0;
    const TAKEN_CYCLES: u8 = 2;

    fn decode(bus: &Bus, pc: u32) -> Result<Op<Self>, Trap> {
        let first = bus.fetch_wide(Address(pc), 1)?;
        let word = bus.fetch_wide(Address(pc), length(first))?;
        let unknown = Trap::BadOpcode(first as u16);
        let form = Form::of(word).ok_or(unknown)?;
        let mut op = Op::new(pc, length(first) as u8, [A0; 3]).does(form.handler);
        let mut has_constant = false;
        for &operand in form.operands {
            match operand {
                XtensaOperand::D(field) => op.d = field.register(word),
                XtensaOperand::N(field) => op.n = field.register(word),
                XtensaOperand::M(field) => op.m = field.register(word),
                XtensaOperand::Special if special_name(operand.value(word, pc)).is_none() => {
                    return Err(unknown);
                }
                XtensaOperand::Constant(..) | XtensaOperand::Special if !has_constant => {
                    op.imm = operand.value(word, pc);
                    has_constant = true;
                }
                _ => op.target = operand.value(word, pc),
            }
        }
        op.moves_stack = op.d == Self::SP && form.class != FlowClass::Storing;
        Ok(match form.class {
            FlowClass::Plain | FlowClass::Storing | FlowClass::Conditional => op,
            FlowClass::Multiply => op.takes(2),
            FlowClass::Goto | FlowClass::Call | FlowClass::Return => {
                op.takes(3).jumps(form.handler)
            }
            FlowClass::System => op.jumps(form.handler),
        })
    }

    #[inline(always)]
    fn takes_only_words<D: Domain>(at: D::U32) -> D::Bit {
        let Range { start, end } = INSTRUCTION_MEMORY;
        at.wrapping_sub(start).is_below(end - start)
    }

    fn register(cpu: &Cpu<Self>, Register(number): Register) -> u32 {
        match number {
            ..16 => cpu[Reg::new(number as u32)],
            16 => cpu.state.sar,
            _ => cpu[Self::SP],
        }
    }

    fn set_register(cpu: &mut Cpu<Self>, Register(number): Register, value: u32) {
        match number {
            ..16 => cpu[Reg::new(number as u32)] = value,
            16 => cpu.state.sar = value & 63,
            _ => cpu[Self::SP] = value,
        }
    }
}
