//! Emits the tests that leave compiled code, so that the interpreter runs an instruction instead.

use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder, Value};

use super::super::access::GuestAccess;
use super::super::stubs::exit_bits;
use super::super::values::CacheKey;
use super::{Emitter, GuestState};
use crate::cpu::BankLayout;
use crate::cpu::lift::{SlotSet, Term};
use crate::machine::jit::exit::Exit;

impl Emitter<'_, '_, '_> {
    /// Emits an exit unless an access is aligned and its bytes have the permission `flag`. Compiled
    /// code never clears a flag, so one test covers all later accesses to those bytes.
    pub(super) fn guard(
        &mut self,
        at: Term,
        size: u32,
        flag: u8,
        node: usize,
        state: &mut GuestState,
    ) -> GuestAccess {
        let access = self.values.access(at, size);
        let is_known = |flag| self.values.recall(CacheKey::Flagged { at, size, flag }).is_some();
        if is_known(flag) || is_known(BankLayout::WRITE) {
            return access;
        }
        let is_misaligned = self.values.is_misaligned(access);
        self.refute(is_misaligned, node, state);
        let is_plain = self.values.has_flag(access, flag);
        let go_on = self.builder().create_block();
        let (exit, is_new) = self.exit_block(state);
        if flag == BankLayout::WRITE {
            // The first store to a byte after a snapshot is too common to exit for, so call a
            // helper instead.
            let first_store = self.cold_block();
            self.builder().ins().brif(is_plain, go_on, &[], first_store, &[]);
            self.builder().switch_to_block(first_store);
            let mark = self.values.mark();
            let arguments = [
                self.values.frame,
                self.values.of(at),
                self.builder().ins().iconst(I32, i64::from(size)),
            ];
            let (signature, address) = self.admit;
            let admit = self.builder().ins().iconst(I64, address as i64);
            self.builder().ins().call_indirect(signature, admit, &arguments);
            let is_plain = self.values.has_flag(access, flag);
            self.builder().ins().brif(is_plain, go_on, &[], exit, &[]);
            self.values.forget_since(mark);
        } else {
            self.builder().ins().brif(is_plain, go_on, &[], exit, &[]);
        }
        self.resume(go_on, is_new.then_some(exit), node, state);
        self.values.learn(CacheKey::Flagged { at, size, flag }, is_plain);
        access
    }

    /// Emits an exit to the interpreter that is taken if `condition` is 1.
    pub(super) fn refute(&mut self, condition: Term, node: usize, state: &mut GuestState) {
        if condition != Term::default()
            && self.values.recall(CacheKey::Refuted(condition)).is_none()
        {
            let value = self.values.condition(condition);
            self.exit_if(value, node, state);
            self.values.learn(CacheKey::Refuted(condition), value);
        }
    }

    pub(super) fn exit_if(&mut self, condition: Value, node: usize, state: &mut GuestState) {
        let go_on = self.builder().create_block();
        let (exit, is_new) = self.exit_block(state);
        self.builder().ins().brif(condition, exit, &[], go_on, &[]);
        self.resume(go_on, is_new.then_some(exit), node, state);
    }

    /// The block that exits before the current instruction, and whether it is still empty.
    fn exit_block(&mut self, state: &mut GuestState) -> (Block, bool) {
        let is_new = state.exit.is_none();
        (*state.exit.get_or_insert_with(|| self.cold_block()), is_new)
    }

    /// Continues emitting in block `go_on` after a test, first filling the exit block if it is new.
    fn resume(&mut self, go_on: Block, exit: Option<Block>, node: usize, state: &GuestState) {
        if let Some(exit) = exit {
            self.builder().switch_to_block(exit);
            let mark = self.values.mark();
            self.exit(node, &mut state.clone());
            self.values.forget_since(mark);
        }
        self.builder().switch_to_block(go_on);
    }

    /// Emits an exit, so that the interpreter runs this node's instruction.
    pub(super) fn exit(&mut self, node: usize, state: &mut GuestState) {
        let tally = self.tally(state);
        self.write_back(state, SlotSet::MAX);
        let next = exit_bits(Exit::Interpret) | i64::from(self.region.nodes[node].pc);
        let next = self.builder().ins().iconst(I64, next);
        let leave = self.leave;
        self.builder().ins().jump(leave, &[tally.into(), next.into()]);
    }
}
