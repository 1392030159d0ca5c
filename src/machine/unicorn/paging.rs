//! Giving Unicorn the pages of our bus.
//!
//! Unicorn asks for each page the first time that it reads, writes or runs it. Only pages that
//! have been run are marked executable, which spares the stores to all others a search for stale
//! translations. Where there is no memory it runs a page of filler, so that hooks, returns and
//! wild jumps there come to the same callback as any other instruction.

use unicorn_engine::{MemType, Prot, TlbEntry, TlbType, uc_error};

use super::pages::{PAGE, addresses};
use super::state::{EVERYWHERE, GuardState, UnicornEngine};
use crate::image::Address;

/// The address of the filler page that Unicorn executes in place of unmapped memory. No region may
/// overlap it.
pub const FILLER: u32 = 0xFFFF_F000;

/// How many pages are contiguous in the host's memory: one bank of the bus.
const PAGES_PER_BANK: usize = 256;

/// Maps the memory of the engine's [`GuardState`].
pub fn map(engine: &mut UnicornEngine<'_>) -> Result<(), uc_error> {
    let pages: Vec<usize> = engine.get_data().pages.mapped.iter().cloned().flatten().collect();
    for run in pages.chunk_by(|a, b| a + 1 == *b && b % PAGES_PER_BANK != 0) {
        let start = addresses(run[0]).start;
        let length = run.len() * PAGE;
        let bytes = engine.get_data_mut().bus.pointer(start);
        // The guards look at these bytes on every instruction, which `mem_read` is too slow for.
        // SAFETY: the run lies in one bank, which Unicorn writes only between callbacks. It never
        // moves, and is the engine's data, which is dropped only after the engine has been closed.
        #[allow(unsafe_code)]
        unsafe {
            engine.mem_map_ptr(start.0.into(), length as u64, Prot::ALL, bytes.cast())?;
        }
    }
    engine.mem_map(FILLER.into(), PAGE as u64, Prot::EXEC)?;
    engine.mem_write(FILLER.into(), &[engine.get_data().family.filler(); PAGE])?;

    let (first, last) = EVERYWHERE;
    engine.ctl_set_tlb_type(TlbType::VIRTUAL)?;
    engine.add_tlb_hook(first, last, |engine, page, kind| {
        Some(entry(engine.get_data_mut(), page, kind))
    })?;
    Ok(())
}

fn entry(watch: &mut GuardState, page: u64, kind: MemType) -> TlbEntry {
    let GuardState { bus, pages, .. } = watch;
    let at = bus.wrap(Address(page as u32));
    let page = at.0 as usize / PAGE;
    let only_if = |is_granted, right| if is_granted { right } else { Prot::NONE };
    let (start, perms) = if pages.mapped.iter().any(|run| run.contains(&page)) {
        if kind == MemType::FETCH && pages.code.insert(page) {
            bus.mark_translated(&addresses(page));
        }
        if kind == MemType::WRITE && pages.writable.insert(page) {
            bus.save(addresses(page));
        }
        let write = only_if(pages.writable.contains(&page), Prot::WRITE);
        (at.0, Prot::READ | write | only_if(pages.code.contains(&page), Prot::EXEC))
    } else if kind == MemType::FETCH {
        (FILLER, Prot::EXEC)
    } else {
        // Grant the unmapped page, so that the access itself fails and reports its exact address.
        (at.0, Prot::READ | Prot::WRITE)
    };
    TlbEntry { paddr: start.into(), perms }
}
