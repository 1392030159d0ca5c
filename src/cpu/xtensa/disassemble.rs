//! From Xtensa code to text, as GNU's assembler takes it.

use super::format::{XtensaOperand, length};
use super::opcodes::{FlowClass, Form};
use super::state::special_name;
use crate::cpu::{ByteOrder, Flow, Instruction};

/// The form and the bits of the instruction that `bytes` start with.
pub fn recognise(bytes: &[u8]) -> Option<(&'static Form, u32)> {
    let bytes = bytes.get(..length(u32::from(*bytes.first()?)) as usize)?;
    let word = ByteOrder::LowFirst.join(bytes);
    Some((Form::of(word)?, word))
}

/// See [`Model::decode`](crate::cpu::Model::decode).
pub fn disassemble(bytes: &[u8], pointer: u32) -> Option<Instruction> {
    let (form, word) = recognise(bytes)?;
    let mut name = form.name.to_owned();
    let mut operands = Vec::new();
    let mut target = None;
    for &operand in form.operands {
        let value = operand.value(word, pointer);
        match operand {
            XtensaOperand::D(_) | XtensaOperand::N(_) | XtensaOperand::M(_) => {
                operands.push(format!("a{value}"))
            }
            XtensaOperand::Constant(..) => operands.push((value as i32).to_string()),
            XtensaOperand::Special => name = format!("{name}.{}", special_name(value)?),
            XtensaOperand::Label(..) | XtensaOperand::Routine | XtensaOperand::Literal => {
                target = Some(value);
                operands.push(format!("{value:#x}"));
            }
        }
    }
    let flow = match form.class {
        FlowClass::Conditional => Flow::Branch(target),
        FlowClass::Goto => Flow::Jump(target),
        FlowClass::Call => Flow::Call(target),
        FlowClass::Return => Flow::Return,
        _ => Flow::Next,
    };
    let text = format!("{name} {}", operands.join(", ")).trim_end().to_owned();
    Some(Instruction { length: length(word) as usize, text, flow })
}
