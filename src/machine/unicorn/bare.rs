//! Unicorn's fastest mode: a single callback per basic block, which enforces the budget.

use unicorn_engine::uc_error;

use super::state::{EVERYWHERE, PauseReason, UnicornEngine, pause};
use crate::cpu::{Bus, Model, Trap};
use crate::image::Address;

/// How many blocks' lengths are remembered.
const BLOCKS: usize = 4096;

#[derive(Clone, Copy, Default)]
struct CountedBlock {
    start: Address,
    size: u32,
    instructions: u32,
}

/// Adds the callback before each block.
pub fn add_budget(engine: &mut UnicornEngine<'_>, model: &'static Model) -> Result<(), uc_error> {
    let (first, last) = EVERYWHERE;
    let mut blocks = vec![CountedBlock::default(); BLOCKS];
    engine.add_block_hook(first, last, move |engine, address, size| {
        let watch = engine.get_data_mut();
        let start = watch.bus.wrap(Address(address as u32));
        if watch.exit == Some(start) {
            return pause(engine, PauseReason::Hook);
        }
        let block = &mut blocks[start.0 as usize % BLOCKS];
        if (block.start, block.size) != (start, size) {
            if watch.bus.peek(start).is_none() && !watch.hooks.contains(&start) {
                watch.current.at = start;
                return pause(engine, PauseReason::Trap(Trap::UnmappedFetch(start)));
            }
            *block =
                CountedBlock { start, size, instructions: count(model, &watch.bus, start, size) };
        }
        let instructions = u64::from(block.instructions);
        let Some(left) = watch.allowance.checked_sub(instructions) else {
            return pause(engine, PauseReason::OutOfBudget);
        };
        watch.allowance = left;
        watch.current.at = start;
        watch.instructions += instructions;
    })?;
    Ok(())
}

/// Makes runs stop at an address for as long as that address stays hooked.
pub fn add_hook(engine: &mut UnicornEngine<'_>, at: Address) -> Result<(), uc_error> {
    engine.add_code_hook(at.0.into(), at.0.into(), move |engine, _, _| {
        let watch = engine.get_data_mut();
        if !std::mem::take(&mut watch.is_at_hook) && watch.hooks.contains(&at) {
            pause(engine, PauseReason::Hook);
        }
    })?;
    // Blocks that are already translated would not call the new hook.
    engine.ctl_flush_tb()
}

/// The instructions in a block; at least 1.
#[cold]
fn count(model: &Model, bus: &Bus, start: Address, size: u32) -> u32 {
    let bytes: Vec<u8> = (0..size).map_while(|offset| bus.peek(start + offset)).collect();
    let next = |&offset: &usize| Some(offset + (model.decode)(&bytes[offset..], 0)?.length);
    let starts = std::iter::successors(Some(0), next).filter(|&offset| offset < bytes.len());
    starts.count().max(1) as u32
}
