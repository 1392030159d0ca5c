//! Decoding blocks, and keeping each until a write or a hook touches it.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::effect::leave;
use super::op::{BlockExit, ConcreteStep, ENTRIES, Entries, Tally, slot};
use super::{Effect, Handler, Isa, Op, Reg};
use crate::cpu::{Bus, Trap};
use crate::image::Address;

/// A block ends where it crosses a multiple of this many bytes. Deadline checks then happen at the
/// same addresses, wherever a run started or compiled code handed over.
const BLOCK_BYTES: u32 = 128;
/// The most instructions in a block. None is shorter than 2 bytes.
pub const BLOCK_LENGTH: usize = BLOCK_BYTES as usize / 2;
/// The most ops in the cache, counting those of blocks that have been invalidated.
const MOST_OPS: usize = 1 << 18;
/// When more bytes than this have changed, the whole cache is dropped without checking each block.
const MOST_STALE: usize = 256;

/// Where one block is.
struct BlockSpan {
    /// The index of the block's first op.
    first: u32,
    /// The address range that the block was decoded from.
    bytes: Range<u32>,
}

impl BlockSpan {
    fn is_touched(&self, stale: &[Address], bus: &Bus) -> bool {
        // Changes are reported at unmirrored addresses, so always invalidate a block in a mirror.
        let is_mirrored = |at| bus.map().resolve(Address(at)) != Some(Address(at));
        stale.iter().any(|at| self.bytes.contains(&at.0))
            || [self.bytes.start, self.bytes.end.wrapping_sub(1)].into_iter().any(is_mirrored)
    }
}

/// The cache of decoded blocks.
pub struct Blocks<S: Isa> {
    /// The ops of all blocks. Op 0 stands for any missing block, and returns to the run loop.
    pub ops: Vec<Op<S>>,
    pub entries: Box<Entries>,
    /// Each block by its address.
    starts: FxHashMap<u32, BlockSpan>,
    /// The one-instruction blocks that single steps use, by address. No other block chains to them.
    singles: FxHashMap<u32, BlockSpan>,
}

impl<S: Isa> Blocks<S> {
    pub fn new() -> Self {
        let missing =
            Op::new(0, 0, [Reg::R0; 3]).does(Handler::pseudo(|run, _, ops| run.cpu.pc = ops[0].pc));
        let entries = vec![0; ENTRIES].try_into().expect("it has that many");
        Self {
            ops: vec![missing],
            entries,
            starts: FxHashMap::default(),
            singles: FxHashMap::default(),
        }
    }

    /// Drops the blocks whose bytes or hooks have changed.
    #[inline]
    pub fn refresh(&mut self, bus: &mut Bus) {
        if bus.has_stale_code() || self.ops.len() > MOST_OPS {
            self.forget(bus);
        }
    }

    #[cold]
    fn forget(&mut self, bus: &mut Bus) {
        let stale = bus.take_stale_code();
        let forgets_all = stale.len() > MOST_STALE || self.ops.len() > MOST_OPS;
        let is_lost = |block: &BlockSpan| forgets_all || block.is_touched(&stale, bus);
        self.singles.retain(|_, block| !is_lost(block));
        let lost = self.starts.extract_if(|_, block| is_lost(block));
        lost.for_each(|(pc, _)| self.entries[slot(pc)] = 0);
        if forgets_all {
            self.ops.truncate(1);
        }
    }

    /// The index of the block at `pc`, which must not be hooked.
    #[inline]
    pub fn find(&mut self, bus: &mut Bus, pc: u32) -> Result<usize, Trap> {
        let index = self.entries[slot(pc)] as usize;
        if index != 0 && self.ops[index].pc == pc {
            return Ok(index);
        }
        let index = match self.starts.get(&pc) {
            Some(block) => block.first,
            None => {
                let block = self.decode(bus, pc, BLOCK_BYTES)?;
                self.starts.entry(pc).or_insert(block).first
            }
        };
        self.entries[slot(pc)] = index;
        Ok(index as usize)
    }

    /// The index of a block of just the instruction at `pc`, hooked or not.
    #[inline]
    pub fn find_single(&mut self, bus: &mut Bus, pc: u32) -> Result<usize, Trap> {
        if let Some(block) = self.singles.get(&pc) {
            return Ok(block.first as usize);
        }
        let block = self.decode(bus, pc, 1)?;
        Ok(self.singles.entry(pc).or_insert(block).first as usize)
    }

    /// Decodes a block that ends, at the latest, where it crosses a multiple of `span` bytes.
    #[cold]
    fn decode(&mut self, bus: &mut Bus, pc: u32, span: u32) -> Result<BlockSpan, Trap> {
        let start = self.ops.len();
        let mut op = counted(S::decode(bus, pc)?, Tally::default());
        loop {
            (0..op.length.into()).for_each(|offset| bus.mark_code(Address(op.pc) + offset));
            self.ops.push(op);
            self.ops.extend(op.moves_stack.then(|| stack_note(&op)));
            let is_last = op.ends_block
                || op.next_pc() / span != pc / span
                || bus.has_hook(Address(op.next_pc()));
            // An instruction that cannot be decoded ends the block, and traps only if it is
            // reached.
            match S::decode(bus, op.next_pc()) {
                Ok(next) if !is_last => op = counted(next, op.tally),
                _ => break,
            }
        }
        self.ops.push(exit(&op));
        Ok(BlockSpan { first: start as u32, bytes: pc..op.next_pc() })
    }
}

fn counted<S: Isa>(op: Op<S>, before: Tally) -> Op<S> {
    Op { tally: before.plus(Tally::new(op.cycles.into(), 1)), ..op }
}

/// Creates a pseudo-op, which is not a guest instruction, to follow `op`.
fn after<S: Isa>(op: &Op<S>, run: ConcreteStep<S>) -> Op<S> {
    Op { handler: Handler::pseudo(run), pc: op.next_pc(), ..*op }
}

/// A pseudo-op that reports SP to the stack guard, as compilers reserve stack by subtraction.
fn stack_note<S: Isa>(op: &Op<S>) -> Op<S> {
    after(op, |run, bus, ops| {
        bus.note_stack(Address(run.cpu[S::SP]));
        Effect::Next.apply(run, bus, ops);
    })
}

fn exit<S: Isa>(op: &Op<S>) -> Op<S> {
    after(op, |run, bus, ops| leave(run, bus, ops[0].tally, ops[0].pc, BlockExit::FallThrough))
}
