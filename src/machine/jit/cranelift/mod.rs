//! The back end: regions compiled by Cranelift, and the table through which they are entered.

mod access;
mod emit;
mod executable;
mod frame;
mod stubs;
mod values;

use cranelift_codegen::isa::CallConv;
use rustc_hash::{FxHashMap, FxHashSet};

use self::executable::{Executable, Gateway, admit_store};
use self::frame::{
    FUNCTIONS, MOST_CYCLES, admit_signature, first_tally, region_signature, work_between,
};
use super::exit::{Exit, Exited};
use super::program::LiftedCode;
use super::region::Region;
use crate::cpu::Bus;
use crate::cpu::lift::SlotValues;
use crate::image::Address;

struct CompiledRegion {
    address: usize,
    /// The addresses whose bytes and hooks the compiled code depends on.
    assumed: FxHashSet<Address>,
}

/// The compiler, and all the code that it has made for one machine.
pub struct Backend {
    executable: Executable,
    gateway: Gateway,
    /// The address of the stub that exits where there is no compiled code; see [`stubs`].
    missing: usize,
    /// The address of the stub that handles slow-path stores.
    admit: usize,
    functions: Vec<CompiledRegion>,
    /// The address of the function for each code pointer that is an entry.
    entries: FxHashMap<u32, usize>,
}

impl Backend {
    /// Creates the back end. `None` if the host cannot run compiled code, or refuses executable
    /// memory.
    pub fn new(bus: &Bus) -> Option<Self> {
        let mut executable = Executable::new()?;
        let host = executable.host_signature();
        let enter = executable.define(stubs::enter_signature(host.clone()), stubs::enter)?;
        let missing = executable.define(region_signature(), stubs::missing)?;
        let admit = executable.define(admit_signature(CallConv::PreserveAll), |builder| {
            stubs::admit(builder, &host, admit_store as *const () as usize);
        })?;
        let [enter, missing, admit] =
            executable.finish(&[enter, missing, admit])?.try_into().ok()?;
        let gateway = Gateway::new(bus.map(), enter, missing);
        let functions = Vec::new();
        Some(Self { executable, gateway, missing, admit, functions, entries: FxHashMap::default() })
    }

    /// Compiles regions, whose entries replace any earlier ones. `None` if that fails.
    pub fn compile(
        &mut self,
        regions: &[Region],
        program: &mut LiftedCode,
        bus: &mut Bus,
    ) -> Option<()> {
        let mut ids = Vec::new();
        let mut assumptions = Vec::new();
        for region in regions {
            ids.push(self.executable.define(region_signature(), |builder| {
                assumptions.push(emit::emit(builder, region, program, bus, self.admit));
            })?);
        }
        let addresses = self.executable.finish(&ids)?;
        for ((region, address), assumed) in regions.iter().zip(addresses).zip(assumptions) {
            for pc in region.entries() {
                self.entries.insert(pc, address);
                self.gateway.frame.functions[pc as usize % FUNCTIONS] = address;
            }
            self.functions.push(CompiledRegion { address, assumed });
        }
        Some(())
    }

    /// Drops the functions that depend on any of these addresses, and returns whether there were
    /// any.
    pub fn discard(&mut self, changed: &[Address]) -> bool {
        let is_wrong = |it: &mut CompiledRegion| changed.iter().any(|at| it.assumed.contains(at));
        let wrong = Vec::from_iter(self.functions.extract_if(.., is_wrong).map(|it| it.address));
        self.entries.retain(|_, address| !wrong.contains(address));
        if !wrong.is_empty() {
            let functions = self.gateway.frame.functions.iter_mut();
            functions.filter(|it| wrong.contains(it)).for_each(|it| *it = self.missing);
        }
        !wrong.is_empty()
    }

    /// Whether compiled code can be entered at a code pointer.
    #[inline]
    pub fn has_entry(&self, pc: u32) -> bool {
        self.entries.contains_key(&pc)
    }

    /// The guest's registers, as compiled code has them.
    #[inline]
    pub fn slots(&mut self) -> &mut SlotValues {
        &mut self.gateway.frame.slots
    }

    /// Runs from the entry at `pc`, and exits at the first test after `budget` cycles, if not before.
    #[inline]
    pub fn run(&mut self, bus: &mut Bus, pc: u32, budget: u64) -> Exited {
        // Restore the dispatch table entry, which a colliding code pointer may have overwritten.
        self.gateway.frame.functions[pc as usize % FUNCTIONS] = self.entries[&pc];
        let first = first_tally(budget.min(MOST_CYCLES));
        let (last, next) = self.gateway.run(bus, pc, first);
        let why = if next >> 32 == Exit::Missing as u64 { Exit::Missing } else { Exit::Interpret };
        Exited { why, pc: next as u32, work: work_between(first, last) }
    }
}
