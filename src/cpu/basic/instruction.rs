//! The instruction set, its encoding and its disassembly.

use std::cmp::Ordering;
use std::fmt;

use super::{Cell, Function, Kind};
use crate::cpu::{self, Flow, Mutation, MutationKind};

/// What an instruction does. `detail` and `target` are fields of [`Instruction`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    Nop,
    /// Loads the operand into the accumulator.
    Load,
    /// Loads the operand's address into the accumulator.
    Address,
    /// Replaces the address in the accumulator with the cell that it points to.
    Fetch,
    Store,
    Push,
    // The operators combine `acc` with the operand. An operand on the stack is the left one.
    Add,
    Subtract,
    Multiply,
    Divide,
    Quotient,
    Remainder,
    Power,
    And,
    Or,
    Xor,
    Equivalent,
    Implies,
    ShiftLeft,
    ShiftRight,
    /// `acc` becomes `target` if the [`Relation`] in `detail` holds, and else 0.
    Compare,
    /// Converts `acc` from the [`Kind`] in `target`, with the [`Rounding`](super::Rounding) in
    /// `detail`.
    Convert,
    /// Turns the subscript in `acc` into an element's address. The operand's low half locates
    /// element 0, and its high half has the bounds. `target` is the stride.
    Index,
    /// `Index`, and then `Fetch`.
    Element,
    /// `Index` through the descriptor at the operand, in dimension `detail` of `target`. For any
    /// dimension but the first, the address so far is on the stack.
    IndexThrough,
    Jump,
    JumpIfEqual,
    JumpIfUnequal,
    Gosub,
    /// Ends a GOSUB. With a `detail` of 1, it pops the frame but continues at the next instruction.
    Return,
    /// Pushes `acc` as an argument.
    PassValue,
    /// Pushes the variable that `acc` points to as an argument.
    PassReference,
    Call,
    /// Makes room for `target` bytes of local variables, and clears them.
    Enter,
    /// Ends a procedure.
    Leave,
    /// Takes `target` bytes of arguments off the stack.
    Drop,
    /// Starts a loop on the stack, as Microsoft's interpreters do. The start and the limit have
    /// been pushed, and `acc` is the step. `detail` is an [`EmptyLoop`], and `target` the NEXT.
    For,
    /// Steps the loop whose variable is the operand, or the innermost loop if the operand is
    /// immediate. With a `detail` of 1, the two must be the same loop.
    Next,
    /// Makes `target` the error handler.
    OnError,
    /// Calls the [`Function`] in `detail`. The last argument is in `acc` and the others are on the
    /// stack. A string result is put at the operand.
    Library,
    Halt,
    /// Stops at a statement that is unreadable or, with a `detail` of 1, unsupported.
    Fail,
}

impl Op {
    #[rustfmt::skip]
    const ALL: [Self; 42] = [
        Self::Nop, Self::Load, Self::Address, Self::Fetch, Self::Store, Self::Push, Self::Add,
        Self::Subtract, Self::Multiply, Self::Divide, Self::Quotient, Self::Remainder, Self::Power,
        Self::And, Self::Or, Self::Xor, Self::Equivalent, Self::Implies, Self::ShiftLeft,
        Self::ShiftRight, Self::Compare, Self::Convert, Self::Index, Self::Element,
        Self::IndexThrough, Self::Jump, Self::JumpIfEqual, Self::JumpIfUnequal, Self::Gosub,
        Self::Return, Self::PassValue, Self::PassReference, Self::Call, Self::Enter, Self::Leave,
        Self::Drop, Self::For, Self::Next, Self::OnError, Self::Library, Self::Halt, Self::Fail,
    ];

    /// Whether this operation's `target` field is a code pointer.
    pub fn has_code_target(self) -> bool {
        matches!(self, Self::Jump | Self::JumpIfEqual | Self::JumpIfUnequal)
            || matches!(self, Self::Gosub | Self::Call | Self::For | Self::OnError)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum OperandMode {
    /// The operand is a constant in the instruction.
    #[default]
    Immediate,
    Global,
    /// The operand is a local variable, at an offset from `fp`.
    Local,
    /// The operand is an argument at an offset from `fp`, or the variable that it refers to.
    Argument,
    /// The operand is popped from the stack.
    Stack,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BasicOperand {
    pub mode: OperandMode,
    pub value: Cell,
}

impl BasicOperand {
    pub const STACK: Self = Self { mode: OperandMode::Stack, value: Cell(0) };

    pub fn immediate(value: Cell) -> Self {
        Self { mode: OperandMode::Immediate, value }
    }

    /// The variable at an address, or at a distance from `fp`.
    pub fn at(mode: OperandMode, address: u32) -> Self {
        Self { mode, value: Cell(address.into()) }
    }
}

/// The orderings for which a comparison is true, a bit for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Relation(pub u8);

impl Relation {
    pub const LESS: Self = Self(1);
    pub const EQUAL: Self = Self(2);
    pub const AT_MOST: Self = Self(3);
    pub const GREATER: Self = Self(4);
    pub const UNEQUAL: Self = Self(5);
    pub const AT_LEAST: Self = Self(6);

    #[inline(always)]
    pub fn holds(self, ordering: Ordering) -> bool {
        self.0.wrapping_shr((ordering as i32).wrapping_add(1) as u32) & 1 != 0
    }

    /// The relation's operator in BASIC, such as `<=`.
    pub fn sign(self) -> &'static str {
        ["never", "<", "=", "<=", ">", "<>", ">=", "always"][usize::from(self.0 & 7)]
    }
}

/// What a FOR does when it starts past its limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EmptyLoop {
    RunsOnce,
    IsSkipped,
    /// The program stops with a limitation, since the listing's possible dialects differ here.
    IsDoubtful,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instruction {
    pub op: Op,
    /// The numeric type that the instruction works on.
    pub kind: Kind,
    pub detail: u8,
    pub target: u32,
    pub operand: BasicOperand,
}

impl Instruction {
    /// The size of every instruction, in bytes.
    pub const SIZE: u32 = 16;

    /// An instruction with no operand.
    pub fn new(op: Op) -> Self {
        Self { op, kind: Kind::default(), detail: 0, target: 0, operand: BasicOperand::default() }
    }

    pub fn encode(self) -> [u8; Self::SIZE as usize] {
        let mut bytes = [0; Self::SIZE as usize];
        bytes[..4].copy_from_slice(&[
            self.op as u8,
            self.operand.mode as u8,
            self.kind as u8,
            self.detail,
        ]);
        bytes[4..8].copy_from_slice(&self.target.to_le_bytes());
        bytes[8..].copy_from_slice(&self.operand.value.0.to_le_bytes());
        bytes
    }

    /// The instruction that `bytes` start with.
    pub fn decode(bytes: &[u8]) -> Option<Self> {
        const MODES: [OperandMode; 5] = [
            OperandMode::Immediate,
            OperandMode::Global,
            OperandMode::Local,
            OperandMode::Argument,
            OperandMode::Stack,
        ];
        let (&[op, mode, kind, detail], rest) = bytes.split_first_chunk()?;
        let (&target, rest) = rest.split_first_chunk()?;
        let value = Cell(u64::from_le_bytes(*rest.first_chunk()?));
        Some(Self {
            op: *Op::ALL.get(usize::from(op))?,
            kind: *Kind::ALL.get(usize::from(kind))?,
            detail,
            target: u32::from_le_bytes(target),
            operand: BasicOperand { mode: *MODES.get(usize::from(mode))?, value },
        })
    }

    fn flow(self) -> Flow {
        match self.op {
            Op::Jump => Flow::Jump(Some(self.target)),
            Op::JumpIfEqual | Op::JumpIfUnequal => Flow::Branch(Some(self.target)),
            Op::Gosub | Op::Call => Flow::Call(Some(self.target)),
            Op::Return | Op::Leave => Flow::Return,
            // NEXT is reported as a jump. As a branch that moves the stack, it would be taken for a
            // conditional call or return.
            Op::Next => Flow::Jump(None),
            _ => Flow::Next,
        }
    }
}

impl fmt::Display for Instruction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { op, kind, detail, target, operand: BasicOperand { mode, value } } = *self;
        let name = format!("{op:?}").to_lowercase();
        let distance = value.low().cast_signed();
        let operand = match mode {
            OperandMode::Immediate => value.float(kind).to_string(),
            OperandMode::Global => format!("[{:#x}]", value.low()),
            OperandMode::Local => format!("[fp{distance:+}]"),
            OperandMode::Argument => format!("[[fp{distance:+}]]"),
            OperandMode::Stack => "pop".to_owned(),
        };
        match op {
            Op::Nop | Op::Return | Op::Leave | Op::Halt | Op::Fail => f.write_str(&name),
            Op::Fetch | Op::Push | Op::PassValue | Op::PassReference => write!(f, "{name} acc"),
            Op::Load | Op::Address | Op::Next => write!(f, "{name} {operand}"),
            Op::Enter | Op::Drop => write!(f, "{name} {target}"),
            Op::Jump | Op::Gosub | Op::Call | Op::OnError => write!(f, "{name} {target:#x}"),
            Op::JumpIfEqual | Op::JumpIfUnequal | Op::For => {
                write!(f, "{name} acc, {operand}, {target:#x}")
            }
            Op::Compare => write!(f, "{name} acc {} {operand}", Relation(detail).sign()),
            Op::Convert => write!(f, "{name} acc, {}", format!("{kind:?}").to_lowercase()),
            Op::Library => match Function::from_number(detail) {
                Some(function) => write!(f, "{} acc", format!("{function:?}").to_lowercase()),
                None => f.write_str(&name),
            },
            _ => write!(f, "{name} acc, {operand}"),
        }
    }
}

/// See [`Model::decode`](cpu::Model::decode).
pub fn disassemble(bytes: &[u8], _pointer: u32) -> Option<cpu::Instruction> {
    let instruction = Instruction::decode(bytes)?;
    let text = instruction.to_string();
    let flow = instruction.flow();
    Some(cpu::Instruction { length: Instruction::SIZE as usize, text, flow })
}

/// The mutations of an instruction: only inverting a conditional jump. All other bugs are planted
/// in the listing's text.
pub fn mutations(bytes: &[u8], _pointer: u32) -> Vec<Mutation> {
    let Some(instruction) = Instruction::decode(bytes) else { return Vec::new() };
    let op = match instruction.op {
        Op::JumpIfEqual => Op::JumpIfUnequal,
        Op::JumpIfUnequal => Op::JumpIfEqual,
        _ => return Vec::new(),
    };
    let bytes = Instruction { op, ..instruction }.encode().to_vec();
    vec![Mutation { kind: MutationKind::InvertBranch, bytes }]
}

#[cfg(test)]
mod tests {
    use proptest::prelude::{any, proptest};

    use super::{Instruction, Op};

    proptest! {
        #![proptest_config(crate::testing::seeded(256))]

        #[test]
        fn encoding_undoes_decoding(
            head in (0..Op::ALL.len() as u8, 0..5_u8, 0..6_u8),
            rest in any::<[u8; 13]>(),
        ) {
            let bytes = [&<[u8; 3]>::from(head)[..], &rest].concat();
            let instruction = Instruction::decode(&bytes).unwrap();
            assert_eq!(instruction.encode()[..], bytes);
            assert!(!instruction.to_string().is_empty());
        }
    }
}
