//! Symbolic values: each stands for an expression, and its operators build larger ones.
//!
//! Rust's operator traits take no context argument, so the current symbolic run is kept in a
//! thread-local.

use std::cell::RefCell;
use std::marker::PhantomData;
use std::ops::{BitAnd, BitOr, BitXor, Not, Shl, Shr};

use super::Symbolic;
use super::term::{BinaryOp, Term, Terms, UnaryOp};
use crate::cpu::domain::{Bit, Concrete, Int, Value, Word};

/// Something that an instruction has done, in one symbolic run of it.
#[derive(Clone, Copy)]
pub(super) enum SymbolicEvent {
    /// The instruction loaded `size` bytes.
    Load { at: Term, size: u32 },
    /// The instruction branched on a condition.
    Decision { condition: Term },
    /// The instruction did something that only the interpreter can do.
    Interpret,
}

/// One symbolic run of an instruction.
#[derive(Default)]
pub(super) struct SymbolicRun {
    pub terms: Terms,
    /// The forced outcomes of the next branches, in reverse order. Later conditions are taken as
    /// true.
    pub script: Vec<bool>,
    pub events: Vec<SymbolicEvent>,
}

thread_local! {
    pub(super) static RUN: RefCell<SymbolicRun> = RefCell::default();
}

pub(super) fn record(event: SymbolicEvent) {
    RUN.with_borrow_mut(|run| run.events.push(event));
}

/// An expression whose value is a `T`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Symbol<T>(pub(super) Term, PhantomData<T>);

impl<T: Value<Concrete>> Symbol<T> {
    /// The symbol for the low bits of the term that `build` makes.
    pub(super) fn new(build: impl FnOnce(&mut Terms) -> Term) -> Self {
        RUN.with_borrow_mut(|SymbolicRun { terms, .. }| {
            let term = build(terms);
            Self(terms.binary_constant(BinaryOp::And, term, T::MASK), PhantomData)
        })
    }

    fn binary<U: Value<Concrete>>(self, op: BinaryOp, other: impl Into<Self>) -> Symbol<U> {
        let other = other.into();
        Symbol::new(|terms| terms.binary(op, self.0, other.0))
    }

    pub(super) fn known(self) -> Option<T> {
        RUN.with_borrow(|run| run.terms.value(self.0)).map(T::from_u32)
    }
}

impl<T: Value<Concrete>> From<T> for Symbol<T> {
    fn from(value: T) -> Self {
        Self::new(|terms| terms.constant(value.u32()))
    }
}

impl<T: Value<Concrete>, Other: Into<Self>> BitAnd<Other> for Symbol<T> {
    type Output = Self;

    fn bitand(self, other: Other) -> Self {
        self.binary(BinaryOp::And, other)
    }
}

impl<T: Value<Concrete>, Other: Into<Self>> BitOr<Other> for Symbol<T> {
    type Output = Self;

    fn bitor(self, other: Other) -> Self {
        self.binary(BinaryOp::Or, other)
    }
}

impl<T: Value<Concrete>, Other: Into<Self>> BitXor<Other> for Symbol<T> {
    type Output = Self;

    fn bitxor(self, other: Other) -> Self {
        self.binary(BinaryOp::Xor, other)
    }
}

impl<T: Value<Concrete>> Not for Symbol<T> {
    type Output = Self;

    fn not(self) -> Self {
        self ^ T::from_u32(u32::MAX)
    }
}

impl<T: Value<Concrete>> Shl<u32> for Symbol<T> {
    type Output = Self;

    fn shl(self, count: u32) -> Self {
        Self::new(|terms| terms.binary_constant(BinaryOp::ShiftLeft, self.0, count))
    }
}

impl<T: Value<Concrete>> Shr<u32> for Symbol<T> {
    type Output = Self;

    fn shr(self, count: u32) -> Self {
        Self::new(|terms| terms.binary_constant(BinaryOp::ShiftRight, self.0, count))
    }
}

impl<T: Value<Concrete>> Value<Symbolic> for Symbol<T> {
    const MASK: u32 = T::MASK;

    fn from_u32(word: Symbol<u32>) -> Self {
        Self::new(|_| word.0)
    }

    fn u32(self) -> Symbol<u32> {
        Symbol(self.0, PhantomData)
    }
}

impl Bit<Symbolic> for Symbol<bool> {
    fn holds(self) -> bool {
        self.known().unwrap_or_else(|| {
            record(SymbolicEvent::Decision { condition: self.0 });
            RUN.with_borrow_mut(|run| run.script.pop().unwrap_or(true))
        })
    }

    fn rarely_holds(self) -> bool {
        let holds = self.holds();
        if holds {
            record(SymbolicEvent::Interpret);
        }
        holds
    }

    fn select<V: Value<Symbolic>>(self, if_set: V, if_clear: V) -> V {
        let [if_set, if_clear] = [if_set.u32().0, if_clear.u32().0];
        V::from_u32(Symbol::new(|terms| terms.select(self.0, if_set, if_clear)))
    }
}

impl<T: Int<Concrete, T>> Int<Symbolic, T> for Symbol<T> {
    fn concrete(self) -> T {
        self.known().unwrap_or_else(|| {
            record(SymbolicEvent::Interpret);
            T::default()
        })
    }

    fn wrapping_add(self, other: impl Into<Self>) -> Self {
        self.binary(BinaryOp::Add, other)
    }

    fn wrapping_sub(self, other: impl Into<Self>) -> Self {
        self.binary(BinaryOp::Sub, other)
    }

    fn equals(self, other: impl Into<Self>) -> Symbol<bool> {
        self.binary(BinaryOp::Equal, other)
    }

    fn is_below(self, other: impl Into<Self>) -> Symbol<bool> {
        self.binary(BinaryOp::Below, other)
    }

    fn signed(self) -> Symbol<u32> {
        let unused = T::MASK.leading_zeros();
        (self.u32() << unused).shift_right_signed(unused)
    }

    fn has_even_parity(self) -> Symbol<bool> {
        !Symbol::new(|terms| terms.unary(UnaryOp::CountOnes, self.0))
    }
}

impl Word<Symbolic> for Symbol<u32> {
    fn wrapping_mul(self, other: Self) -> Self {
        self.binary(BinaryOp::Mul, other)
    }

    fn is_less(self, other: impl Into<Self>) -> Symbol<bool> {
        self.binary(BinaryOp::Less, other)
    }

    fn shift_left(self, count: impl Into<Self>) -> Self {
        self.binary(BinaryOp::ShiftLeft, count)
    }

    fn shift_right(self, count: impl Into<Self>) -> Self {
        self.binary(BinaryOp::ShiftRight, count)
    }

    fn shift_right_signed(self, count: impl Into<Self>) -> Self {
        self.binary(BinaryOp::ShiftRightSigned, count)
    }

    fn count_leading_zeros(self) -> Self {
        Self::new(|terms| terms.unary(UnaryOp::LeadingZeros, self.0))
    }
}
