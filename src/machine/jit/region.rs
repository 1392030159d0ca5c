//! A region: the guest code that is compiled into one host function.
//!
//! A region is one guest routine, with each small routine that it calls inlined. Other calls become
//! host calls. Every jump, call and return compares its real target with the expected ones, so a
//! wrong guess costs only time.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::profile::ExecutionProfile;
use super::program::{LiftedCode, LiftedInstruction};
use crate::cpu::lift::{Hint, Outcome};
use crate::cpu::{Bus, Core};

/// The most instructions in a routine that is inlined. That is enough for a C compiler's helpers
/// for `switch`, its software stack and short loops.
const MOST_INLINED: usize = 40;
/// The most instructions in a region. Register allocation time grows faster than linearly.
const MOST_NODES: usize = 1200;

/// One instruction in a region's graph. Inlining may give an instruction several nodes.
pub struct RegionNode {
    pub pc: u32,
    pub instruction: Rc<LiftedInstruction>,
    /// The control transfer that follows each of the instruction's outcomes.
    pub transfers: Vec<ControlTransfer>,
    /// Whether compiled code must test for a hook before this instruction.
    pub is_hookable: bool,
    /// Whether the region can be entered here.
    pub is_entry: bool,
    /// How often the profile saw this instruction run.
    pub count: u32,
}

/// Where control goes after one outcome of an instruction.
pub struct ControlTransfer {
    pub kind: TransferKind,
    /// The expected targets, each with its node. For a call, these are the possible return
    /// addresses.
    pub expected: Vec<(u32, usize)>,
}

/// How a guest control transfer is implemented in host code.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TransferKind {
    Jump,
    Call,
    Return,
}

/// The instructions of one function.
#[derive(Default)]
pub struct Region {
    /// The first node is the main entry.
    pub nodes: Vec<RegionNode>,
    /// Finds a node by its enclosing inlined call, if any, and its code pointer.
    index: FxHashMap<(Option<usize>, u32), usize>,
    /// The inlined call that each node lies in.
    scopes: Vec<Option<usize>>,
    inlined: Vec<InlinedCall>,
}

/// A call whose target routine has been inlined.
#[derive(Clone, Copy)]
struct InlinedCall {
    pc: u32,
    back: u32,
    /// The inlined call that encloses this one, if any.
    outer: Option<usize>,
}

impl Region {
    /// Makes `pc` an entry point. Returns false if the region has no node for it outside inlined
    /// calls.
    pub fn add_entry(&mut self, pc: u32) -> bool {
        let Some(&node) = self.index.get(&(None, pc)) else { return false };
        self.nodes[node].is_entry = true;
        true
    }

    /// The code pointers at which the region can be entered.
    pub fn entries(&self) -> impl Iterator<Item = u32> {
        self.nodes.iter().filter(|node| node.is_entry).map(|node| node.pc)
    }
}

/// Finds the regions of a guest's code.
pub struct Planner<'a> {
    pub core: &'a mut dyn Core,
    pub bus: &'a mut Bus,
    pub program: &'a mut LiftedCode,
    pub profile: &'a ExecutionProfile,
}

impl Planner<'_> {
    /// Regions that can be entered at each of `starts`, where that instruction can be compiled.
    pub fn plan(&mut self, starts: &[u32]) -> Vec<Region> {
        let mut regions: Vec<Region> = Vec::new();
        for &start in starts {
            let is_covered = regions.iter_mut().any(|region| region.add_entry(start));
            if !is_covered && !self.instruction(start).lifted.outcomes.is_empty() {
                regions.push(self.region(start, MOST_NODES));
            }
        }
        regions
    }

    /// The region that starts at `start`, with at most `most_nodes` instructions.
    pub fn region(&mut self, start: u32, most_nodes: usize) -> Region {
        let mut region = Region::default();
        self.add_node(&mut region, None, start);
        region.add_entry(start);
        let mut done = 0;
        while let Some(node) = region.nodes.get(done) {
            let instruction = Rc::clone(&node.instruction);
            for outcome in &instruction.lifted.outcomes {
                let (kind, scope, targets) = self.successors(&mut region, done, outcome);
                let mut expected = Vec::new();
                for target in targets {
                    if region.nodes.len() < most_nodes {
                        self.add_node(&mut region, scope, target);
                    }
                    expected.extend(region.index.get(&(scope, target)).map(|&node| (target, node)));
                    // An exit unwinds the host's stack, so a call's return address must also be an
                    // entry point.
                    if kind == TransferKind::Call {
                        region.add_entry(target);
                    }
                }
                region.nodes[done].transfers.push(ControlTransfer { kind, expected });
            }
            done += 1;
        }
        region
    }

    fn instruction(&mut self, pc: u32) -> Rc<LiftedInstruction> {
        self.program.instruction(self.core, self.bus, pc)
    }

    fn add_node(&mut self, region: &mut Region, scope: Option<usize>, pc: u32) {
        if region.index.contains_key(&(scope, pc)) {
            return;
        }
        let instruction = self.instruction(pc);
        let is_hookable = self.program.is_hookable(instruction.at);
        let count = self.profile.count(pc);
        region.index.insert((scope, pc), region.nodes.len());
        region.scopes.push(scope);
        let transfers = Vec::new();
        region.nodes.push(RegionNode {
            pc,
            instruction,
            transfers,
            is_hookable,
            is_entry: false,
            count,
        });
    }

    /// How an outcome of a node is compiled, and the scope and code pointers of what follows it.
    fn successors(
        &mut self,
        region: &mut Region,
        node: usize,
        outcome: &Outcome,
    ) -> (TransferKind, Option<usize>, Vec<u32>) {
        let RegionNode { pc, count, .. } = region.nodes[node];
        let scope = region.scopes[node];
        match (outcome.hint, self.program.terms.value(outcome.next), scope) {
            (Some(Hint::Call { back }), Some(routine), _)
                if (count > 0 || scope.is_some()) && self.is_small(routine) =>
            {
                region.inlined.push(InlinedCall { pc, back, outer: scope });
                (TransferKind::Jump, Some(region.inlined.len() - 1), vec![routine])
            }
            (Some(Hint::Call { back }), ..) => (TransferKind::Call, scope, self.landings(pc, back)),
            (Some(Hint::Return), _, Some(call)) => {
                let InlinedCall { pc, back, outer } = region.inlined[call];
                (TransferKind::Jump, outer, self.landings(pc, back))
            }
            (Some(Hint::Return), _, None) => (TransferKind::Return, None, Vec::new()),
            (None, Some(next), None) if self.is_tail_call(region, next) => {
                (TransferKind::Jump, None, Vec::new())
            }
            (None, Some(next), _) => (TransferKind::Jump, scope, vec![next]),
            (None, None, _) => (TransferKind::Jump, scope, self.profile.targets(pc)),
        }
    }

    /// Where the call at `pc` returns to. A routine may skip data that follows its call.
    fn landings(&self, pc: u32, back: u32) -> Vec<u32> {
        let seen = self.profile.targets(pc);
        if seen.is_empty() { vec![back] } else { seen }
    }

    fn is_tail_call(&mut self, region: &Region, target: u32) -> bool {
        self.profile.is_routine(target) && target != region.nodes[0].pc && !self.is_small(target)
    }

    /// Whether a routine, with all that it calls, is small enough to be inlined.
    fn is_small(&mut self, routine: u32) -> bool {
        self.count_down(routine, MOST_INLINED).is_some()
    }

    /// Subtracts a routine's instruction count from `room`. `None` if it does not fit or cannot be
    /// compiled.
    fn count_down(&mut self, routine: u32, mut room: usize) -> Option<usize> {
        let mut reached = vec![routine];
        let mut done = 0;
        while let Some(&pc) = reached.get(done) {
            done += 1;
            room = room.checked_sub(1)?;
            let instruction = self.instruction(pc);
            if instruction.lifted.outcomes.is_empty() || self.program.is_hookable(instruction.at) {
                return None;
            }
            for outcome in &instruction.lifted.outcomes {
                let next = self.program.terms.value(outcome.next);
                let successors = match outcome.hint {
                    Some(Hint::Return) => continue,
                    Some(Hint::Call { back }) => {
                        room = self.count_down(next?, room)?;
                        self.landings(pc, back)
                    }
                    None => vec![next?],
                };
                for successor in successors {
                    if !reached.contains(&successor) {
                        reached.push(successor);
                    }
                }
            }
        }
        Some(room)
    }
}
