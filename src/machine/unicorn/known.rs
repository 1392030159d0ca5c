//! Where Unicorn's x86, which is a late one, is known to differ from an 8086 or 80186, and its
//! Cortex-M33 from a Cortex-M0+.

use iced_x86::{
    Decoder, DecoderOptions, Instruction, InstructionInfoFactory, Mnemonic, OpKind, Register,
    RflagsBits,
};

use crate::cpu::{Model, Trap};
use crate::image::Address;
use crate::machine::{Guard, Machine};

/// Each status flag as iced-x86 numbers it, and its bit in FLAGS.
const FLAGS: [(u32, u32); 6] = [
    (RflagsBits::CF, 0x001),
    (RflagsBits::PF, 0x004),
    (RflagsBits::AF, 0x010),
    (RflagsBits::ZF, 0x040),
    (RflagsBits::SF, 0x080),
    (RflagsBits::OF, 0x800),
];

/// A documented reason for our core and Unicorn to differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum KnownDifference {
    LaterInstruction,
    UndefinedFlag,
    SegmentWrap,
    PushSp,
    Pushf,
    ShiftCount,
    DivideError,
    RepeatedDivide,
    AsciiAdjust,
    DecimalAdjust,
    Lock,
    DelayedStep,
    SteppedInterrupt,
    SelfOverwrite,
    Misaligned,
}

impl KnownDifference {
    /// Why our ARMv6-M core may trip a guard that Unicorn does not.
    pub fn of_arm(guard: Guard) -> Option<Self> {
        match guard {
            Guard::Trap(Trap::BadOpcode(_)) => Some(Self::LaterInstruction),
            Guard::Trap(Trap::Misaligned(_)) => Some(Self::Misaligned),
            _ => None,
        }
    }

    /// A sentence that says what each emulator does.
    pub fn explanation(self) -> &'static str {
        match self {
            Self::LaterInstruction => "later CPUs gave this opcode another meaning",
            Self::UndefinedFlag => "it reads a flag that an earlier instruction left undefined",
            Self::SegmentWrap => "an 8086 wraps from offset FFFF to 0, and later CPUs do not",
            Self::PushSp => "PUSH SP stores the new SP on an 8086, and the old one from the 286 on",
            Self::Pushf => "the top four bits of FLAGS are set on an 8086, and not on later CPUs",
            Self::ShiftCount => "an 8086 shifts by all of CL, and later CPUs by its low five bits",
            Self::DivideError => {
                "an 8086 cannot give the most negative quotient, and resumes after a divide error"
            }
            Self::RepeatedDivide => "a REP prefix negates the quotient of IDIV only on an 8086",
            Self::AsciiAdjust => "AAA and AAS carry from AL into AH only on later CPUs",
            Self::DecimalAdjust => "an 8086 adjusts a number that is not decimal in its own way",
            Self::DelayedStep => "our core does not put off a single-step trap after a load of SS",
            Self::SelfOverwrite => "it overwrites itself, and Unicorn reads it anew before it ends",
            Self::SteppedInterrupt => {
                "an 8086 takes a single-step trap after INT, and later CPUs do not"
            }
            Self::Misaligned => {
                "a Cortex-M0+ faults on a misaligned access, and later cores do not"
            }
            Self::Lock => "later CPUs refuse LOCK on most instructions",
        }
    }
}

/// An instruction that is about to run.
pub struct Upcoming {
    instruction: Instruction,
    bytes: Vec<u8>,
    is_documented: bool,
    wraps: bool,
    is_single_step: bool,
    cl: u32,
}

impl Upcoming {
    /// The next instruction of a machine.
    pub fn of(machine: &dyn Machine) -> Self {
        let model: &Model = machine.model();
        let pc = machine.pc();
        let bytes = machine.code_at(pc);
        let instruction = Decoder::new(16, &bytes, DecoderOptions::NO_INVALID_CHECK).decode();
        let value = |register: Register| {
            let known = model.register(&format!("{register:?}")).filter(|_| register.is_gpr());
            u64::from(known.map_or(0, |register| machine.register(register)))
        };
        let ends_beyond = |offset: u64, size: usize| (offset & 0xFFFF) + size as u64 > 0x1_0000;
        let mut factory = InstructionInfoFactory::new();
        let operand_wraps = factory.info(&instruction).used_memory().iter().any(|memory| {
            let offset = memory.virtual_address(0, |register, _, _| Some(value(register)));
            let size = memory.memory_size().size().max(instruction.memory_size().size());
            offset.is_some_and(|offset| ends_beyond(offset, size))
        });
        let ip = pc.0.wrapping_sub(machine.code_address(0).0);
        Self {
            instruction,
            is_documented: (model.decode)(&bytes, 0).is_some(),
            wraps: operand_wraps || ends_beyond(ip.into(), instruction.len()),
            is_single_step: model.register("tf").is_some_and(|flag| machine.register(flag) != 0),
            cl: value(Register::CL) as u32,
            bytes,
        }
    }

    /// The bits of FLAGS that are undefined after this instruction, given those undefined before
    /// it.
    pub fn undefined_after(&self, before: u32) -> u32 {
        let instruction = &self.instruction;
        if self.is_shift_by_cl() && self.cl.is_multiple_of(32) {
            return before;
        }
        before & !bits(instruction.rflags_modified()) | bits(instruction.rflags_undefined())
    }

    /// A known reason why the emulators may differ at this instruction. `unsettled` has the bits of
    /// FLAGS that already differed.
    pub fn reason(&self, unsettled: u32) -> Option<KnownDifference> {
        let instruction = &self.instruction;
        Some(match instruction.mnemonic() {
            _ if !self.is_documented => KnownDifference::LaterInstruction,
            _ if instruction.has_lock_prefix() => KnownDifference::Lock,
            _ if self.wraps => KnownDifference::SegmentWrap,
            Mnemonic::Pushf => KnownDifference::Pushf,
            _ if bits(instruction.rflags_read()) & unsettled != 0 => KnownDifference::UndefinedFlag,
            Mnemonic::Int | Mnemonic::Int3 | Mnemonic::Into if unsettled != 0 => {
                KnownDifference::UndefinedFlag
            }
            Mnemonic::Int | Mnemonic::Int3 | Mnemonic::Into if self.is_single_step => {
                KnownDifference::SteppedInterrupt
            }
            // The single-step trap pushes FLAGS, which exposes any undefined bits.
            _ if self.is_single_step && self.undefined_after(unsettled) != 0 => {
                KnownDifference::UndefinedFlag
            }
            Mnemonic::Push if instruction.op0_register() == Register::SP => KnownDifference::PushSp,
            _ if self.is_shift_by_cl() && self.cl >= 32 => KnownDifference::ShiftCount,
            Mnemonic::Mov | Mnemonic::Pop
                if self.is_single_step && instruction.op0_register() == Register::SS =>
            {
                KnownDifference::DelayedStep
            }
            Mnemonic::Idiv if instruction.has_rep_prefix() || instruction.has_repne_prefix() => {
                KnownDifference::RepeatedDivide
            }
            Mnemonic::Aaa | Mnemonic::Aas => KnownDifference::AsciiAdjust,
            Mnemonic::Daa | Mnemonic::Das => KnownDifference::DecimalAdjust,
            _ => return None,
        })
    }

    /// Whether the instruction has changed its own bytes at `at`.
    pub fn has_overwritten_itself(&self, machine: &dyn Machine, at: Address) -> bool {
        !machine.code_at(at).starts_with(&self.bytes[..self.instruction.len()])
    }

    /// Whether the instruction can raise a divide error.
    pub fn divides(&self) -> bool {
        matches!(self.instruction.mnemonic(), Mnemonic::Div | Mnemonic::Idiv | Mnemonic::Aam)
    }

    fn is_shift_by_cl(&self) -> bool {
        use Mnemonic::{Rcl, Rcr, Rol, Ror, Sal, Sar, Shl, Shr};
        let instruction = &self.instruction;
        matches!(instruction.mnemonic(), Rol | Ror | Rcl | Rcr | Shl | Sal | Shr | Sar)
            && instruction.op1_kind() == OpKind::Register
    }
}

fn bits(flags: u32) -> u32 {
    FLAGS.iter().filter(|flag| flags & flag.0 != 0).map(|flag| flag.1).sum()
}
