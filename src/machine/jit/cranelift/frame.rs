//! What compiled code and the host share, and how compiled functions call each other.
//!
//! A function takes the frame, a tally of work and the code pointer to start at. It gives the new
//! tally, and the next code pointer with any [`Exit`](super::Exit) in its high half. Between
//! functions, all of the guest's state is in the frame.

use std::mem::offset_of;

use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{AbiParam, Signature};
use cranelift_codegen::isa::CallConv;

use crate::cpu::lift::SlotValues;
use crate::cpu::{BankLayout, Bus, Cost};

/// The banks of a 32-bit address space.
pub const BANKS: usize = (u32::MAX / BankLayout::SIZE) as usize + 1;
/// The size of the dispatch table. Code pointers with the same low 16 bits share an entry.
pub const FUNCTIONS: usize = 1 << 16;

/// A tally packs the instruction count into its low bits, and cycles minus budget above them. One
/// addition then counts both, and the budget is spent when the tally is no longer negative.
pub const CYCLES_SHIFT: u32 = 24;
/// The largest cycle budget for which the instruction count cannot overflow into the cycle bits.
pub const MOST_CYCLES: u64 = 1 << (CYCLES_SHIFT - 1);

/// The data that compiled code shares with the host, apart from guest memory.
#[repr(C)]
pub struct Frame {
    pub slots: SlotValues,
    /// The host's stack pointer below which no more functions are entered.
    pub stack_limit: usize,
    pub bus: *mut Bus,
    /// For each bank, what to add to a guest's address to get a pointer to its byte.
    pub banks: [usize; BANKS],
    /// The compiled function to try for each code pointer. It exits if it has no entry for that
    /// pointer.
    pub functions: [usize; FUNCTIONS],
}

impl Frame {
    pub const STACK_LIMIT: i32 = offset_of!(Self, stack_limit) as i32;
    pub const BANKS: i32 = offset_of!(Self, banks) as i32;
    pub const FUNCTIONS: i32 = offset_of!(Self, functions) as i32;

    /// The byte offset of a register slot in the frame.
    pub fn slot(number: usize) -> i32 {
        (offset_of!(Self, slots) + number * size_of::<u32>()) as i32
    }
}

/// The tally at the start of a run.
pub fn first_tally(budget: u64) -> i64 {
    -(budget << CYCLES_SHIFT).cast_signed()
}

/// The instructions and cycles executed between two tally values.
pub fn work_between(first: i64, last: i64) -> Cost {
    let work = (last - first).cast_unsigned();
    Cost { cycles: work >> CYCLES_SHIFT, instructions: work % (1 << CYCLES_SHIFT) }
}

pub fn region_signature() -> Signature {
    let params = [I64, I64, I32].map(AbiParam::new).into();
    Signature { params, returns: vec![AbiParam::new(I64); 2], call_conv: CallConv::Tail }
}

/// The signature of the slow-path store helper, which takes the frame, the address and the size.
pub fn admit_signature(call_conv: CallConv) -> Signature {
    Signature { params: [I64, I32, I32].map(AbiParam::new).into(), returns: Vec::new(), call_conv }
}
