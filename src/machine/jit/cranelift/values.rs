//! Turning terms into Cranelift's values, as late as possible.
//!
//! A term is computed where it is first needed. So a flag that only an exit needs is computed only
//! in that exit, and one that nothing needs is never computed.

use cranelift_codegen::ir::condcodes::{CondCode, IntCC};
use cranelift_codegen::ir::types::{I8, I16, I32};
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, Value};
use cranelift_frontend::FunctionBuilder;
use rustc_hash::FxHashMap;

use super::frame::Frame;
use crate::cpu::lift::{BinaryOp, Node, Term, Terms, UnaryOp};

/// A value already computed, or a check already made, on the path to the current point.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum CacheKey {
    Term(Term),
    /// The pointer to the guest's byte at an address.
    Pointer(Term),
    /// The fact that a condition is false.
    Refuted(Term),
    /// The fact that the `size` bytes at an address have a permission flag.
    Flagged {
        at: Term,
        size: u32,
        flag: u8,
    },
}

/// Where a variable's value comes from.
#[derive(Clone, Copy)]
pub enum VariableSource {
    /// A slot of the frame, which has not been loaded yet.
    Slot(usize),
    Value(Value),
}

/// A function that is being written, with the terms that it works on.
pub struct Values<'a, 'f> {
    pub builder: &'a mut FunctionBuilder<'f>,
    pub frame: Value,
    pub terms: Terms,
    sources: Vec<VariableSource>,
    known: FxHashMap<CacheKey, Value>,
    /// The keys of `known` in insertion order, so that a branch's entries can be dropped at its
    /// end.
    learnt: Vec<CacheKey>,
}

impl<'a, 'f> Values<'a, 'f> {
    pub fn new(builder: &'a mut FunctionBuilder<'f>, frame: Value) -> Self {
        let (terms, sources, known, learnt) = Default::default();
        Self { builder, frame, terms, sources, known, learnt }
    }

    /// A new variable, with no bits outside `mask`.
    pub fn variable(&mut self, source: VariableSource, mask: u32) -> Term {
        self.sources.push(source);
        self.terms.variable(self.sources.len() - 1, mask)
    }

    /// The cached value for `key`, if the code leading to this point has computed it.
    pub fn recall(&self, key: CacheKey) -> Option<Value> {
        self.known.get(&key).copied()
    }

    /// Caches a value for the code that follows.
    pub fn learn(&mut self, key: CacheKey, value: Value) -> Value {
        self.known.insert(key, value);
        self.learnt.push(key);
        value
    }

    /// A checkpoint of the cache, for [`Values::forget_since`].
    pub fn mark(&self) -> usize {
        self.learnt.len()
    }

    /// Drops the values cached since `mark`, so that another branch can be emitted from that point.
    pub fn forget_since(&mut self, mark: usize) {
        self.learnt.drain(mark..).for_each(|key| _ = self.known.remove(&key));
    }

    /// Emits the code for a term, unless it is cached, and returns its 32-bit value.
    pub fn of(&mut self, term: Term) -> Value {
        if let Some(value) = self.recall(CacheKey::Term(term)) {
            return value;
        }
        let value = match self.terms.node(term) {
            // Emit a constant afresh for each use, so that it never occupies a register for long.
            Node::Constant(value) => return self.builder.ins().iconst(I32, i64::from(value)),
            Node::Variable { number, .. } => match self.sources[number] {
                VariableSource::Value(value) => value,
                VariableSource::Slot(slot) => {
                    let flags = MemFlagsData::trusted();
                    self.builder.ins().load(I32, flags, self.frame, Frame::slot(slot))
                }
            },
            Node::Unary(op, a) => {
                let a = self.of(a);
                match op {
                    UnaryOp::CountOnes => self.builder.ins().popcnt(a),
                    UnaryOp::LeadingZeros => self.builder.ins().clz(a),
                }
            }
            Node::Select(condition, if_set, if_clear) => {
                let [if_set, if_clear] = [self.of(if_set), self.of(if_clear)];
                let condition = self.condition(condition);
                self.builder.ins().select(condition, if_set, if_clear)
            }
            Node::Binary(..) if self.comparison(term).is_some() => {
                let condition = self.condition(term);
                self.builder.ins().uextend(I32, condition)
            }
            Node::Binary(op, a, b) => self.binary(op, a, b),
        };
        self.learn(CacheKey::Term(term), value)
    }

    fn binary(&mut self, op: BinaryOp, a: Term, b: Term) -> Value {
        if op == BinaryOp::ShiftRightSigned
            && let Some((narrow, count @ (16 | 24))) =
                self.terms.with_constant(BinaryOp::ShiftLeft, a)
            && self.terms.value(b) == Some(count)
        {
            let narrow = self.of(narrow);
            let narrow = self.builder.ins().ireduce(if count == 16 { I16 } else { I8 }, narrow);
            return self.builder.ins().sextend(I32, narrow);
        }
        let constant = self.terms.value(b);
        let [a, b] = [self.of(a), self.of(b)];
        let ins = self.builder.ins();
        match (op, constant) {
            // Mask by zero-extension, which does not overwrite its operand and so saves the host a
            // copy.
            (BinaryOp::And, Some(mask @ (0xFF | 0xFFFF))) => {
                let narrow = ins.ireduce(if mask == 0xFF { I8 } else { I16 }, a);
                self.builder.ins().uextend(I32, narrow)
            }
            (BinaryOp::Add, _) => ins.iadd(a, b),
            (BinaryOp::Sub, _) => ins.isub(a, b),
            (BinaryOp::Mul, _) => ins.imul(a, b),
            (BinaryOp::And, _) => ins.band(a, b),
            (BinaryOp::Or, _) => ins.bor(a, b),
            (BinaryOp::Xor, _) => ins.bxor(a, b),
            (BinaryOp::ShiftLeft, _) => ins.ishl(a, b),
            (BinaryOp::ShiftRight, _) => ins.ushr(a, b),
            (BinaryOp::ShiftRightSigned, _) => ins.sshr(a, b),
            (BinaryOp::Equal | BinaryOp::Below | BinaryOp::Less, _) => {
                unreachable!("a comparison is made by `condition`")
            }
        }
    }

    /// The comparison that a boolean term stands for, if it is a comparison or a negated one.
    fn comparison(&self, term: Term) -> Option<(IntCC, Term, Term)> {
        match self.terms.node(term) {
            Node::Binary(BinaryOp::Equal, a, b) => Some((IntCC::Equal, a, b)),
            Node::Binary(BinaryOp::Below, a, b) => Some((IntCC::UnsignedLessThan, a, b)),
            Node::Binary(BinaryOp::Less, a, b) => Some((IntCC::SignedLessThan, a, b)),
            _ => {
                let (opposite, _) =
                    self.terms.with_constant(BinaryOp::Xor, term).filter(|it| it.1 == 1)?;
                self.comparison(opposite).map(|(code, a, b)| (code.complement(), a, b))
            }
        }
    }

    /// Emits a boolean term as a fresh comparison, so that a branch can use the host's flags
    /// directly.
    pub fn condition(&mut self, term: Term) -> Value {
        let (code, a, b) = self.test(term);
        let [a, b] = [self.of(a), self.of(b)];
        self.builder.ins().icmp(code, a, b)
    }

    fn test(&self, term: Term) -> (IntCC, Term, Term) {
        let zero = Term::default();
        if let Some((opposite, 1)) = self.terms.with_constant(BinaryOp::Xor, term) {
            let (code, a, b) = self.test(opposite);
            return (code.complement(), a, b);
        }
        if let Some((signed, 31)) = self.terms.with_constant(BinaryOp::ShiftRight, term) {
            return (IntCC::SignedLessThan, signed, zero);
        }
        self.comparison(term).unwrap_or((IntCC::NotEqual, term, zero))
    }
}
