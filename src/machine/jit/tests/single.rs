//! Single instructions as compiled code, for the CPUs' test vectors.

use super::super::backend::Backend;
use super::super::profile::ExecutionProfile;
use super::super::program::LiftedCode;
use super::super::region::Planner;
use super::super::tier::run_compiled;
use crate::cpu::{Bus, Core, Stop};

/// The steps after which compiled code is freed. Each takes a page.
const STEPS_PER_BACKEND: usize = 1000;

/// Compiles each instruction that it is asked to run.
#[derive(Default)]
pub struct CompiledSteps {
    backend: Option<Backend>,
    steps: usize,
    /// The steps that compiled code did not leave to the interpreter.
    pub compiled: usize,
}

impl CompiledSteps {
    /// Does what [`Core::step`] does.
    pub fn step(&mut self, core: &mut dyn Core, bus: &mut Bus) -> Result<(), Stop> {
        if self.steps.is_multiple_of(STEPS_PER_BACKEND) {
            self.backend = Backend::new(bus);
        }
        self.steps += 1;
        let backend = self.backend.as_mut().unwrap();
        let pc = core.liftable().unwrap().next_pointer();
        let (mut program, profile) = (LiftedCode::default(), ExecutionProfile::default());
        let region = Planner { core, bus, program: &mut program, profile: &profile }.region(pc, 1);
        let code = Vec::from_iter(region.nodes[0].instruction.addresses());
        backend.compile(&[region], &mut program, bus).unwrap();
        let exited = run_compiled(backend, core, bus, pc, 1);
        code.into_iter().for_each(|at| bus.unmark_code(at));
        bus.take_stale_code();
        if exited.work.instructions == 0 {
            return core.step(bus);
        }
        self.compiled += 1;
        Ok(())
    }
}
