//! Translates a region of guest code into a Cranelift function.
//!
//! Along a straight path, the guest's registers are held as symbolic terms, and nothing is computed
//! until a branch, a store or an exit needs it. Where paths merge, the slots that [`flow`] has
//! chosen are passed as block parameters, and the others are written back to the frame.

mod exits;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{Block, BlockArg, InstBuilder, MemFlagsData, SigRef, Value};
use cranelift_codegen::isa::CallConv;
use cranelift_frontend::{FunctionBuilder, Switch};
use rustc_hash::FxHashSet;

use super::super::exit::Exit;
use super::super::flow::{self, Facts};
use super::super::program::LiftedCode;
use super::super::region::{ControlTransfer, Region, TransferKind};
use super::frame::{CYCLES_SHIFT, Frame, admit_signature, region_signature};
use super::stubs::{begin, exit_at, function_at};
use super::values::{Values, VariableSource};
use crate::cpu::lift::{BinaryOp, Node, Outcome, Path, SLOTS, SlotSet, Term};
use crate::cpu::{BankLayout, Bus};
use crate::image::Address;

/// The guest's state at some point of the function.
#[derive(Clone)]
struct GuestState {
    /// The value of each register slot, or `None` if it has not been loaded from the frame.
    slots: [Option<Term>; SLOTS],
    /// The slots whose values in the frame are out of date.
    dirty: SlotSet,
    /// The values that the current instruction has loaded.
    loaded: Vec<Term>,
    tally: Value,
    /// Instruction and cycle counts not yet added to the run-time tally.
    pending: i64,
    /// The block that exits before the current instruction, once there is one.
    exit: Option<Block>,
}

impl GuestState {
    /// The state in which every register is in the frame and none is loaded.
    fn new(tally: Value) -> Self {
        Self { slots: [None; _], dirty: 0, loaded: Vec::new(), tally, pending: 0, exit: None }
    }
}

/// The next piece of code to emit.
#[derive(Clone, Copy)]
enum EmitStep<'r> {
    /// The control-flow edge into a node.
    Edge(usize),
    /// Emit a node, starting with the checks before its instruction.
    Node(usize),
    /// The rest of a node's instruction.
    Path(usize, &'r Path),
}

/// A block that has been branched to, and is still empty.
struct PendingBlock<'r> {
    block: Block,
    step: EmitStep<'r>,
    state: GuestState,
    /// A checkpoint of the cached values, taken at the branch.
    mark: usize,
}

struct Emitter<'a, 'f, 'r> {
    values: Values<'a, 'f>,
    region: &'r Region,
    facts: Vec<Facts>,
    program: &'a mut LiftedCode,
    bus: &'a mut Bus,
    assumed: FxHashSet<Address>,
    /// For each register slot, the mask of the bits that it can hold.
    masks: [u32; SLOTS],
    /// The Cranelift block of each merge node reached so far.
    merges: Vec<Option<Block>>,
    /// The merge nodes whose blocks are still empty.
    waiting: Vec<usize>,
    branches: Vec<PendingBlock<'r>>,
    /// The block that continues at a computed code pointer, or passes an exit on to the caller.
    dispatch: Block,
    /// The block that all exits return through.
    leave: Block,
    region_signature: SigRef,
    admit: (SigRef, usize),
}

/// Emits a region, and returns the addresses whose bytes and hooks the code depends on. `admit` is
/// the address of the stub that handles slow-path stores.
pub fn emit(
    builder: &mut FunctionBuilder<'_>,
    region: &Region,
    program: &mut LiftedCode,
    bus: &mut Bus,
    admit: usize,
) -> FxHashSet<Address> {
    let [frame, tally, pc] = begin(builder);
    let instructions = region.nodes.iter().map(|node| &node.instruction);
    let mut emitter = Emitter {
        dispatch: block_for_results(builder),
        leave: block_for_results(builder),
        region_signature: builder.import_signature(region_signature()),
        admit: (builder.import_signature(admit_signature(CallConv::PreserveAll)), admit),
        values: Values::new(builder, frame),
        region,
        facts: flow::analyse(region, &program.terms),
        masks: program.terms.variable_masks(),
        program,
        bus,
        assumed: instructions.flat_map(|instruction| instruction.addresses()).collect(),
        merges: vec![None; region.nodes.len()],
        waiting: Vec::new(),
        branches: Vec::new(),
    };
    emitter.write_prologue(tally, pc);
    emitter.write_branches();
    while let Some(node) = emitter.waiting.pop() {
        emitter.write_merge(node);
    }
    emitter.write_dispatch();
    emitter.assumed
}

/// Creates a block whose parameters are a region function's return values.
fn block_for_results(builder: &mut FunctionBuilder<'_>) -> Block {
    let block = builder.create_block();
    builder.append_block_params_for_function_returns(block);
    block
}

fn members(set: SlotSet) -> impl Iterator<Item = usize> {
    (0..SLOTS).filter(move |slot| set >> slot & 1 != 0)
}

impl<'f, 'r> Emitter<'_, 'f, 'r> {
    fn builder(&mut self) -> &mut FunctionBuilder<'f> {
        self.values.builder
    }

    fn cold_block(&mut self) -> Block {
        let block = self.builder().create_block();
        self.builder().set_cold_block(block);
        block
    }

    /// Exits if the host's stack is used up, and else goes to the entry for `pc`.
    fn write_prologue(&mut self, tally: Value, pc: Value) {
        let frame = self.values.frame;
        let [too_deep, other_entries, no_entry] = [(); 3].map(|()| self.cold_block());
        let builder = self.builder();
        let has_room = builder.create_block();
        let limit = builder.ins().load(I64, MemFlagsData::trusted(), frame, Frame::STACK_LIMIT);
        let top = builder.ins().get_stack_pointer(I64);
        let is_too_deep = builder.ins().icmp(IntCC::UnsignedLessThan, top, limit);
        builder.ins().brif(is_too_deep, too_deep, &[], has_room, &[]);
        for (block, exit) in [(too_deep, Exit::Interpret), (no_entry, Exit::Missing)] {
            builder.switch_to_block(block);
            exit_at(builder, exit, tally, pc);
        }

        let state = GuestState::new(tally);
        let region = self.region;
        let mut switch = Switch::new();
        for (index, node) in region.nodes.iter().enumerate().skip(1).filter(|it| it.1.is_entry) {
            switch.set_entry(node.pc.into(), self.branch(EmitStep::Edge(index), &state));
        }
        let main = self.branch(EmitStep::Edge(0), &state);
        let builder = self.builder();
        builder.switch_to_block(has_room);
        let is_main = builder.ins().icmp_imm_u(IntCC::Equal, pc, i64::from(region.nodes[0].pc));
        builder.ins().brif(is_main, main, &[], other_entries, &[]);
        builder.switch_to_block(other_entries);
        switch.emit(builder, pc, no_entry);
    }

    fn write_dispatch(&mut self) {
        let Self { dispatch, leave, region_signature, .. } = *self;
        let frame = self.values.frame;
        let builder = self.builder();
        let go_on = builder.create_block();
        builder.set_cold_block(leave);
        builder.switch_to_block(dispatch);
        let [tally, next] = builder.block_params(dispatch).try_into().expect("it has two");
        let exit = builder.ins().ushr_imm_u(next, 32);
        builder.ins().brif(exit, leave, &[tally.into(), next.into()], go_on, &[]);
        builder.switch_to_block(leave);
        let results = builder.block_params(leave).to_vec();
        builder.ins().return_(&results);
        builder.switch_to_block(go_on);
        let pc = builder.ins().ireduce(I32, next);
        let function = function_at(builder, frame, pc);
        builder.ins().return_call_indirect(region_signature, function, &[frame, tally, pc]);
    }

    /// Creates a block to be filled later by emitting `step` from this state.
    fn branch(&mut self, step: EmitStep<'r>, state: &GuestState) -> Block {
        let block = self.builder().create_block();
        let state = GuestState { exit: None, ..state.clone() };
        self.branches.push(PendingBlock { block, step, state, mark: self.values.mark() });
        block
    }

    /// Fills the blocks that have been branched to, the latest first.
    fn write_branches(&mut self) {
        while let Some(PendingBlock { block, step, mut state, mark }) = self.branches.pop() {
            self.values.forget_since(mark);
            self.builder().switch_to_block(block);
            let mut next = Some(step);
            while let Some(step) = next {
                next = match step {
                    EmitStep::Edge(node) => self.edge(node, &mut state),
                    EmitStep::Node(node) => Some(self.start(node, &mut state)),
                    EmitStep::Path(node, path) => self.follow(node, path, &mut state),
                };
            }
        }
    }

    fn write_merge(&mut self, node: usize) {
        let block = self.merges[node].expect("it has been reached");
        let parameters = self.builder().block_params(block).to_vec();
        let Facts { held, dirty, .. } = self.facts[node];
        let mut state = GuestState { dirty, ..GuestState::new(parameters[0]) };
        for (slot, &value) in members(held).zip(&parameters[1..]) {
            state.slots[slot] =
                Some(self.values.variable(VariableSource::Value(value), self.masks[slot]));
        }
        self.branches.push(PendingBlock { block, step: EmitStep::Node(node), state, mark: 0 });
        self.write_branches();
    }

    /// Continues emitting a node inline, or jumps to its block if it is a merge point.
    fn edge(&mut self, node: usize, state: &mut GuestState) -> Option<EmitStep<'r>> {
        let Facts { is_merge, held, visible, .. } = self.facts[node];
        if !is_merge {
            return Some(EmitStep::Node(node));
        }
        let mut arguments = vec![BlockArg::from(self.tally(state))];
        for slot in members(held) {
            let term = self.slot(slot, state);
            arguments.push(self.values.of(term).into());
        }
        self.write_back(state, visible & !held);
        let builder = &mut *self.values.builder;
        let block = *self.merges[node].get_or_insert_with(|| {
            let block = builder.create_block();
            builder.append_block_param(block, I64);
            members(held).for_each(|_| _ = builder.append_block_param(block, I32));
            self.waiting.push(node);
            block
        });
        builder.ins().jump(block, &arguments);
        None
    }

    /// Emits the budget and hook tests that come before a node's instruction.
    fn start(&mut self, index: usize, state: &mut GuestState) -> EmitStep<'r> {
        let node = &self.region.nodes[index];
        state.loaded.clear();
        state.exit = None;
        if self.facts[index].tests_budget {
            let tally = self.tally(state);
            let is_spent =
                self.builder().ins().icmp_imm_s(IntCC::SignedGreaterThanOrEqual, tally, 0);
            self.exit_if(is_spent, index, state);
        }
        if node.is_hookable {
            let at = self.values.terms.constant(node.instruction.at.0);
            let access = self.values.access(at, 1);
            let is_hooked = self.values.has_flag(access, BankLayout::HOOK);
            self.exit_if(is_hooked, index, state);
        }
        EmitStep::Path(index, &node.instruction.lifted.path)
    }

    /// Emits the next part of an instruction.
    fn follow(
        &mut self,
        node: usize,
        path: &'r Path,
        state: &mut GuestState,
    ) -> Option<EmitStep<'r>> {
        match path {
            Path::Interpret => {
                self.exit(node, state);
                None
            }
            Path::Load { at, size, then } => {
                let at = self.substitute(*at, state);
                let value = self.constant_at(at, *size).unwrap_or_else(|| {
                    let access = self.guard(at, *size, BankLayout::READ, node, state);
                    let value = self.values.load(access);
                    self.values.variable(VariableSource::Value(value), u32::MAX >> (32 - 8 * size))
                });
                state.loaded.push(value);
                Some(EmitStep::Path(node, then))
            }
            Path::Fork { condition, if_set, if_clear } => {
                let condition = self.substitute(*condition, state);
                self.fork(condition, [if_set, if_clear], node, state)
            }
            &Path::Retire(index) => {
                let from = &self.region.nodes[node];
                let next = self.retire(&from.instruction.lifted.outcomes[index], node, state);
                self.transfer(&from.transfers[index], next, state)
            }
        }
    }

    fn fork(
        &mut self,
        condition: Term,
        paths: [&'r Path; 2],
        node: usize,
        state: &mut GuestState,
    ) -> Option<EmitStep<'r>> {
        let path = match (self.values.terms.value(condition), paths) {
            (Some(0), [_, path]) | (Some(_), [path, _]) => path,
            (None, [Path::Interpret, path]) => {
                self.refute(condition, node, state);
                path
            }
            (None, [path, Path::Interpret]) => {
                let opposite = self.values.terms.binary_constant(BinaryOp::Xor, condition, 1);
                self.refute(opposite, node, state);
                path
            }
            (None, _) => {
                let condition = self.values.condition(condition);
                let [if_set, if_clear] =
                    paths.map(|path| self.branch(EmitStep::Path(node, path), state));
                for (block, path) in [if_set, if_clear].into_iter().zip(paths) {
                    if self.is_unseen(node, path) {
                        self.builder().set_cold_block(block);
                    }
                }
                self.builder().ins().brif(condition, if_set, &[], if_clear, &[]);
                return None;
            }
        };
        Some(EmitStep::Path(node, path))
    }

    /// Whether the profile saw this instruction run, but never saw the code that `path` leads to.
    fn is_unseen(&self, node: usize, path: &Path) -> bool {
        let nodes = &self.region.nodes;
        let &Path::Retire(index) = path else { return false };
        let expected = &nodes[node].transfers[index].expected;
        nodes[node].count > 0 && matches!(expected[..], [(_, next)] if nodes[next].count == 0)
    }

    /// The value of a load as a constant, if it is from a fixed address in ROM.
    fn constant_at(&mut self, at: Term, size: u32) -> Option<Term> {
        let start = Address(self.values.terms.value(at).filter(|at| at % size == 0)?);
        let mut value = 0;
        for at in (0..size).rev().map(|offset| start + offset) {
            self.bus.is_rom(at).then_some(())?;
            value = value << 8 | u32::from(self.program.assume(self.bus, at)?);
            self.assumed.insert(at);
        }
        Some(self.values.terms.constant(value))
    }

    /// Emits an instruction's effects, and returns its next code pointer.
    fn retire(&mut self, outcome: &Outcome, node: usize, state: &mut GuestState) -> Term {
        let mut stores = Vec::new();
        for store in &outcome.stores {
            let at = self.substitute(store.at, state);
            let value = self.substitute(store.value, state);
            stores.push((self.guard(at, store.size, BankLayout::WRITE, node, state), value));
        }
        stores.into_iter().for_each(|(access, value)| self.values.store(access, value));

        let next = self.substitute(outcome.next, state);
        let cycles = self.substitute(outcome.cycles, state);
        let writes = outcome.writes.iter().map(|&(slot, it)| (slot, self.substitute(it, state)));
        for (slot, value) in writes.collect::<Vec<_>>() {
            state.slots[slot] = Some(value);
        }
        state.dirty |= outcome.written();
        self.count(cycles, state);
        next
    }

    fn count(&mut self, cycles: Term, state: &mut GuestState) {
        let terms = &self.values.terms;
        let (varying, fixed) = match terms.value(cycles) {
            Some(fixed) => (None, fixed),
            None => terms
                .with_constant(BinaryOp::Add, cycles)
                .map_or((Some(cycles), 0), |it| (Some(it.0), it.1)),
        };
        state.pending += i64::from(fixed) << CYCLES_SHIFT | 1;
        if let Some(varying) = varying {
            let varying =
                self.values.terms.binary_constant(BinaryOp::ShiftLeft, varying, CYCLES_SHIFT);
            let varying = self.values.of(varying);
            let varying = self.builder().ins().uextend(I64, varying);
            state.tally = self.builder().ins().iadd(state.tally, varying);
        }
    }

    /// Emits a jump, call or return to the code pointer `next`.
    fn transfer(
        &mut self,
        transfer: &ControlTransfer,
        next: Term,
        state: &mut GuestState,
    ) -> Option<EmitStep<'r>> {
        if let (TransferKind::Jump, [(pc, node)]) = (transfer.kind, &transfer.expected[..])
            && self.values.terms.value(next) == Some(*pc)
        {
            return Some(EmitStep::Edge(*node));
        }
        let next = self.values.of(next);
        let next = match transfer.kind {
            TransferKind::Call => self.call(next, state),
            _ => self.builder().ins().uextend(I64, next),
        };
        for &(pc, node) in &transfer.expected {
            let is_expected = self.builder().ins().icmp_imm_u(IntCC::Equal, next, i64::from(pc));
            let expected = self.branch(EmitStep::Edge(node), state);
            let other = self.builder().create_block();
            self.builder().ins().brif(is_expected, expected, &[], other, &[]);
            self.builder().switch_to_block(other);
        }
        if let Some(last) = self.builder().current_block().filter(|_| !transfer.expected.is_empty())
        {
            self.builder().set_cold_block(last);
        }
        let tally = self.tally(state);
        self.write_back(state, SlotSet::MAX);
        let dispatch = self.dispatch;
        match transfer.kind {
            TransferKind::Return => self.builder().ins().return_(&[tally, next]),
            _ => self.builder().ins().jump(dispatch, &[tally.into(), next.into()]),
        };
        None
    }

    /// Emits a call of the compiled function for `routine`, and returns the code pointer that it
    /// ends at.
    fn call(&mut self, routine: Value, state: &mut GuestState) -> Value {
        let tally = self.tally(state);
        self.write_back(state, SlotSet::MAX);
        let frame = self.values.frame;
        let signature = self.region_signature;
        let builder = self.builder();
        let function = function_at(builder, frame, routine);
        let call = builder.ins().call_indirect(signature, function, &[frame, tally, routine]);
        let [tally, next] = builder.inst_results(call).try_into().expect("a region gives two");
        *state = GuestState::new(tally);
        next
    }

    /// Adds the pending instruction and cycle counts to the tally, and returns it.
    fn tally(&mut self, state: &mut GuestState) -> Value {
        if state.pending != 0 {
            let pending = std::mem::take(&mut state.pending);
            state.tally = self.builder().ins().iadd_imm_s(state.tally, pending);
        }
        state.tally
    }

    /// Stores register slots back to the frame. No term may be used afterwards, since a slot that
    /// it has not yet loaded may have changed.
    fn write_back(&mut self, state: &GuestState, slots: SlotSet) {
        let terms =
            members(state.dirty & slots).filter_map(|slot| Some((slot, state.slots[slot]?)));
        let values = Vec::from_iter(terms.map(|(slot, term)| (slot, self.values.of(term))));
        let frame = self.values.frame;
        for (slot, value) in values {
            self.builder().ins().store(MemFlagsData::trusted(), value, frame, Frame::slot(slot));
        }
    }

    fn slot(&mut self, slot: usize, state: &mut GuestState) -> Term {
        *state.slots[slot].get_or_insert_with(|| {
            self.values.variable(VariableSource::Slot(slot), self.masks[slot])
        })
    }

    /// Rewrites a lifted instruction's term by substituting the register values from `state`.
    fn substitute(&mut self, term: Term, state: &mut GuestState) -> Term {
        match self.program.terms.node(term) {
            Node::Constant(value) => self.values.terms.constant(value),
            Node::Variable { number, .. } if number < SLOTS => self.slot(number, state),
            Node::Variable { number, .. } => state.loaded[number - SLOTS],
            Node::Unary(op, a) => {
                let a = self.substitute(a, state);
                self.values.terms.unary(op, a)
            }
            Node::Binary(op, a, b) => {
                let [a, b] = [a, b].map(|it| self.substitute(it, state));
                self.values.terms.binary(op, a, b)
            }
            Node::Select(condition, a, b) => {
                let [condition, a, b] = [condition, a, b].map(|it| self.substitute(it, state));
                self.values.terms.select(condition, a, b)
            }
        }
    }
}
