//! Giving Unicorn its pages.
//!
//! Unicorn asks for each page the first time that it reads, writes or runs it. Only pages that
//! have been run are marked executable, which spares the stores to all others a search for stale
//! translations. Where there is no memory it runs a page of filler, so that hooks, returns and
//! wild jumps there come to the same callback as any other instruction.

use unicorn_engine::{MemType, Prot, TlbEntry, TlbType, uc_error};

use super::memory::{PAGE, PageUse};
use super::watch::{EVERYWHERE, Engine, Watch};

/// Where the page of filler lies. No region may reach it.
pub const FILLER: u32 = 0xFFFF_F000;

/// Maps the memory of the engine's [`Watch`].
pub fn map(engine: &mut Engine<'_>) -> Result<(), uc_error> {
    let spans = engine.get_data().memory.spans();
    let spans: Vec<_> = spans.map(|(start, bytes)| (start, bytes.as_ptr(), bytes.len())).collect();
    for (start, bytes, length) in spans {
        // The guards look at these bytes on every instruction, which `mem_read` is too slow for.
        // SAFETY: the bytes are cells, so a shared pointer may write them. They never move, and
        // belong to the engine's data, which is dropped only after the engine has been closed.
        #[allow(unsafe_code)]
        unsafe {
            engine.mem_map_ptr(
                start.0.into(),
                length as u64,
                Prot::ALL,
                bytes.cast_mut().cast(),
            )?;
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

fn entry(watch: &mut Watch, page: u64, kind: MemType) -> TlbEntry {
    let at = watch.memory.wrap(page);
    let wanted = PageUse { is_code: kind == MemType::FETCH, is_saved: kind == MemType::WRITE };
    let only_if = |is_granted, right| if is_granted { right } else { Prot::NONE };
    let (start, perms) = match watch.memory.use_page(at, wanted) {
        Some(PageUse { is_code, is_saved }) => {
            (at.0, Prot::READ | only_if(is_saved, Prot::WRITE) | only_if(is_code, Prot::EXEC))
        }
        None if wanted.is_code => (FILLER, Prot::EXEC),
        // The access itself then fails, and tells its exact address.
        None => (at.0, Prot::READ | Prot::WRITE),
    };
    TlbEntry { paddr: start.into(), perms }
}
