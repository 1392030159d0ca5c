//! The guards, as callbacks that Unicorn makes while it runs.

use unicorn_engine::{HookType, MemType, uc_error};

use super::repairs;
use super::state::{
    EVERYWHERE, GuardState, InstructionStart, PauseReason, StateRepair, UnicornEngine, pause,
};
use crate::cpu::{Family, Trap, x86};
use crate::image::Address;

/// Adds the callbacks that stand in for devices: ports, interrupts and missing pages.
pub fn add_devices(engine: &mut UnicornEngine<'_>) -> Result<(), uc_error> {
    fn settle(engine: &mut UnicornEngine<'_>, outcome: Result<u32, Trap>) -> u32 {
        outcome.inspect_err(|&trap| pause(engine, PauseReason::Trap(trap))).unwrap_or(0)
    }
    engine.add_intr_hook(|engine, number| pause(engine, PauseReason::Exception(number)))?;
    if engine.get_data().family.is_x86() {
        engine.add_insn_in_hook(|engine, port, size| {
            settle(engine, engine.get_data().input(port, size))
        })?;
        engine.add_insn_out_hook(|engine, port, size, value| {
            let outcome = engine.get_data_mut().output(port, size, value);
            settle(engine, outcome);
        })?;
    }
    // Any memory callback for a page, even one that cannot be called, slows each store to it.
    let unmapped = HookType::MEM_READ_UNMAPPED | HookType::MEM_WRITE_UNMAPPED;
    for gap in engine.get_data().pages.gaps() {
        engine.add_mem_hook(
            unmapped,
            gap.start,
            gap.end - 1,
            |engine, kind, address, size, value| {
                let kind =
                    if kind == MemType::WRITE_UNMAPPED { MemType::WRITE } else { MemType::READ };
                before_access(engine, kind, address, size, value);
                false
            },
        )?;
    }
    Ok(())
}

/// Adds the callbacks before each instruction, read and write.
pub fn add_guards(engine: &mut UnicornEngine<'_>) -> Result<(), uc_error> {
    let (first, last) = EVERYWHERE;
    engine.add_code_hook(first, last, before_instruction)?;
    let accesses = HookType::MEM_READ | HookType::MEM_WRITE;
    engine.add_mem_hook(accesses, first, last, |engine, kind, address, size, value| {
        before_access(engine, kind, address, size, value);
        true
    })?;
    Ok(())
}

/// Reports the last instruction's stack use to the guard, and says whether the stack grew.
#[inline]
pub fn settle_stack(engine: &mut UnicornEngine<'_>) -> bool {
    let Some(before) = engine.get_data_mut().current.stack_pointer.take() else { return false };
    let top = engine.get_data().family.grown_stack(engine, before);
    top.inspect(|&top| engine.get_data_mut().bus.note_stack(top)).is_some()
}

#[inline]
fn before_instruction(engine: &mut UnicornEngine<'_>, address: u64, size: u32) {
    let has_pushed = settle_stack(engine);
    let watch = engine.get_data();
    let at = watch.bus.wrap(Address(address as u32));
    let last = watch.current;
    if last.repair.is_some_and(StateRepair::needs_a_stop)
        || watch.family.is_x86() && repairs::has_left_segment(engine, last.at, at)
    {
        return pause(engine, PauseReason::Stepped);
    }
    let watch = engine.get_data_mut();
    let is_again = at == last.at && (last.is_repeated || last.has_written && !has_pushed);
    let turn = if is_again { InstructionStart::Again } else { InstructionStart::First };
    let mut length = size as usize;
    if length > x86::MAX_LENGTH {
        // Unicorn could not decode the instruction, perhaps because mirrored bytes are stale:
        // refresh them.
        _ = watch.bus.admit_read(at, x86::MAX_LENGTH);
        length = 1;
    }
    // Unicorn ignores a stop request inside a Thumb IT block, so repeat it until the block ends.
    if let Some(why) = watch.pause.or_else(|| watch.admit(at, length, turn).err()) {
        return pause(engine, why);
    }
    if !watch.family.is_x86() {
        // Arm compilers allocate stack by subtracting from SP, so any instruction may grow the
        // stack.
        let before = Family::CortexM.stack_pointer(engine);
        engine.get_data_mut().current.stack_pointer = Some(before);
    } else if let Some(opcode) = repairs::awkward_opcode(&watch.bus, at) {
        watch.current.is_repeated = repairs::is_repeat(opcode);
        engine.get_data_mut().current.repair = Some(StateRepair::before(engine, opcode));
    }
}

#[inline]
fn before_access(
    engine: &mut UnicornEngine<'_>,
    kind: MemType,
    address: u64,
    size: usize,
    value: i64,
) {
    let &GuardState { family, current, .. } = engine.get_data();
    if let Some(repair) = current.repair {
        repair.at_access(engine);
    } else if !family.is_x86() {
        repairs::clear_it_state(engine);
    }
    let at = Address(address as u32);
    let admitted = if kind == MemType::WRITE {
        let before = current.stack_pointer.unwrap_or_else(|| family.stack_pointer(engine));
        let watch = engine.get_data_mut();
        watch.current.stack_pointer = Some(before);
        watch.current.has_written = true;
        watch.bus.admit_write(at, &value.to_le_bytes()[..size.min(size_of::<i64>())])
    } else {
        engine.get_data_mut().bus.admit_read(at, size)
    };
    if let Err(trap) = admitted {
        pause(engine, PauseReason::Trap(trap));
    }
}
