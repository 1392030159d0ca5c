//! The fast way to run code: blocks of instructions, each with a handler made for its operands.
//!
//! A block runs on through conditional branches, up to a jump, call or return. It ends before
//! a hooked instruction, so hooks cost nothing on the way. Each handler ends by calling the next,
//! which the compiler turns into a jump. Clocks and instructions are counted, and the deadline
//! looked at, only where control leaves a block.
//!
//! When a write or a hook touches translated code, all blocks are dropped. If that keeps happening
//! at one byte, such as an operand that the program rewrites, its instruction is left out of blocks
//! for a while and single-stepped.

mod handlers;
mod op;
mod operands;
mod select;

use rustc_hash::FxHashMap;

use super::fetch::Fetcher;
use super::instruction::Decoded;
use super::registers::Segment;
use super::state::Cpu;
use crate::cpu::{Bus, Stop};
use crate::image::Address;
use op::{Entries, Op, Run, Tally};

/// The most instructions in a block.
const BLOCK_LENGTH: u8 = 48;
/// The most code segments that keep their blocks at once.
const SEGMENTS: usize = 32;
/// How often a byte may invalidate the blocks before it is kept out of them.
const INVALIDATION_THRESHOLD: u8 = 8;
/// After this many single-stepped instructions, the bytes excluded from blocks are tried again,
/// since the hook that caused their exclusion may be gone.
const MOST_STEPPED: u32 = 100_000;
/// The clocks after which the handlers return. This bounds the host's stack in a build that
/// does not turn their calls into jumps.
const SLICE: u64 = if cfg!(debug_assertions) { 256 } else { 4096 };

/// The cache of blocks, for each code segment.
#[derive(Default)]
pub struct Blocks {
    segments: Vec<CodeSegment>,
    changes: Changes,
    /// How many instructions have been stepped outside any block since `changes` was emptied.
    stepped: u32,
}

impl Blocks {
    /// Runs from CS:IP for a while, but no further than a hook, and to the end of at most one
    /// block beyond `deadline`. `None` if the next instruction has to be stepped.
    #[inline]
    pub fn run(
        &mut self,
        cpu: &mut Cpu,
        bus: &mut Bus,
        fetcher: &mut Fetcher,
        deadline: u64,
    ) -> Option<Result<(), Stop>> {
        if cpu.is_single_stepping() {
            return None;
        }
        self.forget_stale(bus);
        let index = self.segment(cpu.registers.segment(Segment::Cs));
        let segment = &mut self.segments[index];
        if segment.entries[usize::from(cpu.ip)] == 0
            && segment.translate(cpu, bus, fetcher, &self.changes).is_none()
        {
            self.count_step();
            return None;
        }
        let CodeSegment { ops, decoded, entries, .. } = segment;
        let pause = deadline.min(cpu.cost.cycles + SLICE);
        let mut run = Run { bus, ops, decoded, entries, pause, outcome: Ok(()) };
        handlers::enter(cpu, &mut run);
        Some(run.outcome)
    }

    /// Forgets the blocks, if a byte or a hook that they may depend on has changed.
    #[inline]
    pub fn forget_stale(&mut self, bus: &mut Bus) {
        if bus.has_stale_code() && self.changes.record(bus.take_stale_code()) {
            self.segments.iter_mut().for_each(CodeSegment::clear);
        }
    }

    #[cold]
    fn count_step(&mut self) {
        self.stepped += 1;
        if self.stepped == MOST_STEPPED {
            (self.stepped, self.changes) = Default::default();
            self.segments.iter_mut().for_each(CodeSegment::clear);
        }
    }

    /// The index of the blocks for this value of CS.
    #[inline]
    fn segment(&mut self, cs: u16) -> usize {
        self.segments.iter().position(|segment| segment.cs == cs).unwrap_or_else(|| {
            if self.segments.len() == SEGMENTS {
                self.segments.clear();
            }
            self.segments.push(CodeSegment::new(cs));
            self.segments.len() - 1
        })
    }
}

/// How often each byte has invalidated the blocks, up to [`INVALIDATION_THRESHOLD`].
#[derive(Default)]
struct Changes(FxHashMap<Address, u8>);

impl Changes {
    /// Counts a change to each address, and says whether a block may hold any of them.
    fn record(&mut self, stale: Vec<Address>) -> bool {
        let mut matters = false;
        for at in stale {
            let count = self.0.entry(at).or_default();
            matters |= *count < INVALIDATION_THRESHOLD;
            *count = INVALIDATION_THRESHOLD.min(*count + 1);
        }
        matters
    }

    /// Whether blocks must leave out this byte.
    fn is_volatile(&self, bus: &Bus, at: Address) -> bool {
        let names = [Some(at), bus.map().resolve(at)];
        names.iter().flatten().any(|at| self.0.get(at) == Some(&INVALIDATION_THRESHOLD))
    }
}

/// The blocks for one value of CS.
struct CodeSegment {
    cs: u16,
    /// The blocks, end to end. The first op is where every offset without a block leads.
    ops: Vec<Op>,
    /// The instruction that each op stands for, if any.
    decoded: Vec<Option<Decoded>>,
    entries: Box<Entries>,
}

impl CodeSegment {
    fn new(cs: u16) -> Self {
        let entries = vec![0; 1 << 16].try_into().expect("there is an entry for each offset");
        let leave = Op::bare(handlers::leave, 0, Tally::default());
        Self { cs, ops: vec![leave], decoded: vec![None], entries }
    }

    fn clear(&mut self) {
        self.decoded.truncate(1);
        for op in self.ops.drain(1..) {
            self.entries[usize::from(op.ip)] = 0;
        }
    }

    /// Adds the block that starts at IP. `None` if no block can hold the instruction there.
    #[cold]
    fn translate(
        &mut self,
        cpu: &Cpu,
        bus: &mut Bus,
        fetcher: &mut Fetcher,
        changes: &Changes,
    ) -> Option<()> {
        if self.ops.len() >= usize::from(u16::MAX) {
            self.clear();
        }
        let start = self.ops.len();
        let mut ip = cpu.ip;
        let mut tally = Tally::default();
        while tally.instructions < BLOCK_LENGTH && !bus.is_hooked(cpu.code_address(ip)) {
            // An instruction that cannot be fetched trips its guard if it is ever stepped.
            let Ok(decoded) = fetcher.fetch(cpu, bus, ip) else { break };
            let length = u16::from(decoded.length);
            let bytes = (0..length).map(|step| cpu.code_address(ip.wrapping_add(step)));
            if bytes.clone().any(|at| changes.is_volatile(bus, at)) {
                break;
            }
            bytes.for_each(|at| bus.mark_code(at));
            if let (Some(op), Some(Some(before))) = (self.ops.last_mut(), self.decoded.last()) {
                op.handler = select::fused(before, &decoded).unwrap_or(op.handler);
            }
            tally = tally.and(&decoded);
            self.ops.push(select::op(cpu.chip, &decoded, ip, tally));
            self.decoded.push(Some(decoded));
            ip = ip.wrapping_add(length);
            if select::ends_block(&decoded) {
                break;
            }
        }
        if self.ops.len() == start {
            return None;
        }
        self.ops.push(Op { immediate: ip, ..Op::bare(handlers::jump, ip, tally) });
        self.decoded.push(None);
        self.entries[usize::from(cpu.ip)] = start as u16;
        Some(())
    }
}
