//! The JITs of machines that have been dropped, kept for later machines of the same kind.
//!
//! Checking a program by play boots it hundreds of times. Most of those machines end before
//! compiling would pay, and the rest would each compile the same code again.

use std::cell::RefCell;

use super::Jit;
use crate::cpu::{MemoryMap, Model};

/// How many JITs a thread keeps: as many as it has machines of one program at a time.
const MOST_SPARES: usize = 4;

/// A JIT, and the kind of machine that it has served.
struct Spare {
    model: &'static Model,
    map: MemoryMap,
    jit: Jit,
}

thread_local! {
    /// The spare JITs, the most recently used last. Compiled code cannot leave its thread.
    static SPARES: RefCell<Vec<Spare>> = const { RefCell::new(Vec::new()) };
}

/// Keeps a JIT whose machine is being dropped.
pub fn keep(model: &'static Model, map: &MemoryMap, jit: Jit) {
    // This fails only while the thread ends, and the JIT is then of no further use.
    _ = SPARES.try_with(|spares| {
        let mut spares = spares.borrow_mut();
        if spares.len() == MOST_SPARES {
            spares.remove(0);
        }
        spares.push(Spare { model, map: map.clone(), jit });
    });
}

/// Takes the JIT that has done the most work for this kind of machine.
pub fn take(model: &'static Model, map: &MemoryMap) -> Option<Jit> {
    SPARES.with_borrow_mut(|spares| {
        let fits =
            |(_, spare): &(usize, &Spare)| spare.model.name == model.name && spare.map == *map;
        let fitting = spares.iter().enumerate().filter(fits);
        let (index, _) = fitting.max_by_key(|(_, spare)| spare.jit.inherited)?;
        Some(spares.remove(index).jit)
    })
}
