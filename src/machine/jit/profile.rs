//! An execution profile, sampled by single-stepping: where code is entered, and where its jumps go.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::cpu::lift::{Hint, Lifted, Terms};

/// The most targets that are kept for one jump. A `switch` on a piece's kind has six or twelve.
const MOST_TARGETS: usize = 12;
/// The most calls that are remembered at once, for programs whose calls do not return.
const MOST_CALLS: usize = 256;

/// An execution profile, keyed by code pointer.
#[derive(Default)]
pub struct ExecutionProfile {
    /// How often each instruction has run.
    counts: FxHashMap<u32, u32>,
    /// The observed targets of each computed jump, and the observed return addresses of each call.
    targets: FxHashMap<u32, Vec<u32>>,
    /// The targets of calls.
    routines: FxHashSet<u32>,
    /// How often compiled code could have been entered at each instruction, in this sample.
    starts: FxHashMap<u32, u32>,
    /// The calls that have not returned yet.
    calls: Vec<u32>,
}

impl ExecutionProfile {
    /// Records that the interpreter resumes at `pc`, with no known predecessor.
    pub fn resume(&mut self, pc: u32) {
        self.calls.clear();
        self.start(pc);
    }

    fn start(&mut self, pc: u32) {
        *self.starts.entry(pc).or_default() += 1;
    }

    /// Notes that the instruction at `pc` has run, and led to `next`.
    pub fn record(&mut self, terms: &Terms, lifted: &Lifted, pc: u32, next: u32) {
        *self.counts.entry(pc).or_default() += 1;
        let leading_to = |target| lifted.outcomes.iter().find(|it| terms.value(it.next) == target);
        let Some(outcome) = leading_to(Some(next)).or_else(|| leading_to(None)) else {
            return self.start(next);
        };
        match outcome.hint {
            Some(Hint::Call { .. }) => {
                if self.calls.len() == MOST_CALLS {
                    self.calls.clear();
                }
                self.calls.push(pc);
                self.routines.insert(next);
                self.start(next);
            }
            Some(Hint::Return) => match self.calls.pop() {
                Some(call) => self.add_target(call, next),
                None => self.start(next),
            },
            None if terms.value(outcome.next).is_none() => self.add_target(pc, next),
            // A backward jump outside any known call: make the loop's head an entry point.
            None if next <= pc && self.calls.is_empty() => self.start(next),
            None => {}
        }
    }

    fn add_target(&mut self, pc: u32, target: u32) {
        let targets = self.targets.entry(pc).or_default();
        if targets.contains(&target) {
            return;
        }
        if targets.len() < MOST_TARGETS { targets.push(target) } else { self.start(target) }
    }

    /// How often an instruction has been seen to run.
    pub fn count(&self, pc: u32) -> u32 {
        self.counts.get(&pc).copied().unwrap_or(0)
    }

    /// Where a computed jump has gone, or a call has been returned to, most often first.
    pub fn targets(&self, pc: u32) -> Vec<u32> {
        let mut targets = self.targets.get(&pc).cloned().unwrap_or_default();
        targets.sort_by_key(|&target| std::cmp::Reverse(self.count(target)));
        targets
    }

    /// Whether a call has gone to `pc`.
    pub fn is_routine(&self, pc: u32) -> bool {
        self.routines.contains(&pc)
    }

    /// Ends a sample, and returns its entry points: the routines called, and then the other
    /// addresses entered more than once.
    pub fn take_starts(&mut self) -> Vec<u32> {
        let mut starts = Vec::from_iter(std::mem::take(&mut self.starts));
        starts.retain(|&(pc, times)| times > 1 || self.is_routine(pc));
        starts.sort_by_key(|&(pc, _)| (!self.is_routine(pc), pc));
        starts.into_iter().map(|(pc, _)| pc).collect()
    }
}
