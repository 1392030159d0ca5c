//! Building terms in their simplest form.
//!
//! The rules undo what guest code is full of: flags packed into a byte and taken out again, a pair
//! of registers split and joined, and masks on values that already fit.

use super::term::BinaryOp::{
    self, Add, And, Below, Equal, Less, Mul, Or, ShiftLeft, ShiftRight, ShiftRightSigned, Sub, Xor,
};
use super::term::{Node, Term, Terms, UnaryOp, fill_down};

/// How deep [`Terms::under_mask`] looks into a term for parts that a mask hides. The Z80's flag
/// byte is about six operations deep.
const MASK_DEPTH: u32 = 8;

impl Terms {
    pub fn unary(&mut self, op: UnaryOp, a: Term) -> Term {
        match self.value(a) {
            Some(value) => self.constant(op.apply(value)),
            None => self.intern(Node::Unary(op, a)),
        }
    }

    /// The term for `if_set` if `condition` is 1, and `if_clear` if it is 0.
    pub fn select(&mut self, condition: Term, if_set: Term, if_clear: Term) -> Term {
        match self.value(condition) {
            Some(0) => if_clear,
            Some(_) => if_set,
            None if if_set == if_clear => if_set,
            None => self.intern(Node::Select(condition, if_set, if_clear)),
        }
    }

    pub fn binary(&mut self, op: BinaryOp, a: Term, b: Term) -> Term {
        let simpler = match (self.value(a), self.value(b)) {
            (Some(a), Some(b)) => Some(self.constant(op.apply(a, b))),
            (Some(_), None) if matches!(op, Add | Mul | And | Or | Xor | Equal) => {
                Some(self.binary(op, b, a))
            }
            (None, Some(constant)) => self.simplify_with_constant(op, a, constant),
            _ => self.simplify_pair(op, a, b),
        };
        let term = simpler.unwrap_or_else(|| self.intern(Node::Binary(op, a, b)));
        if self.mask(term) == 0 { Term::default() } else { term }
    }

    pub fn binary_constant(&mut self, op: BinaryOp, a: Term, constant: u32) -> Term {
        let b = self.constant(constant);
        self.binary(op, a, b)
    }

    fn simplify_with_constant(&mut self, op: BinaryOp, a: Term, c: u32) -> Option<Term> {
        Some(match (op, c) {
            (Add | Or | Xor | ShiftLeft | ShiftRight | ShiftRightSigned, 0) | (Mul, 1) => a,
            (Sub, _) => self.binary_constant(Add, a, c.wrapping_neg()),
            (And, _) if self.mask(a) & !c == 0 => a,
            (Add | And | Or | Xor, _) if let Some((x, first)) = self.with_constant(op, a) => {
                self.binary_constant(op, x, op.apply(first, c))
            }
            (And, _) => {
                let visible = Some(self.under_mask(a, c, MASK_DEPTH)).filter(|&it| it != a)?;
                self.binary_constant(And, visible, c)
            }
            (ShiftLeft | ShiftRight | ShiftRightSigned, _) => {
                self.simplify_shift(op, a, c % u32::BITS)?
            }
            (Equal, _) if c & !self.mask(a) != 0 => Term::default(),
            (Equal, 0) => self.simplify_zero_test(a)?,
            (Equal, _) if self.mask(a) == 1 => a,
            (Below, 0) => Term::default(),
            (Below, _) if self.mask(a) < c => self.constant(1),
            (Less, 0) => self.binary_constant(ShiftRight, a, 31),
            _ => return None,
        })
    }

    fn simplify_shift(&mut self, op: BinaryOp, a: Term, count: u32) -> Option<Term> {
        if let Some((x, first)) = self.with_constant(op, a)
            && first % u32::BITS + count < u32::BITS
        {
            return Some(self.binary_constant(op, x, first % u32::BITS + count));
        }
        if op == ShiftRightSigned {
            return None;
        }
        let opposite = if op == ShiftLeft { ShiftRight } else { ShiftLeft };
        if let Some((x, first)) = self.with_constant(opposite, a)
            && first == count
        {
            return Some(self.binary_constant(And, x, op.apply(u32::MAX, count)));
        }
        let visible = self.under_mask(a, opposite.apply(u32::MAX, count), MASK_DEPTH);
        (visible != a).then(|| self.binary_constant(op, visible, count))
    }

    fn simplify_zero_test(&mut self, a: Term) -> Option<Term> {
        if self.mask(a) == 1 {
            return Some(self.binary_constant(Xor, a, 1));
        }
        if let Some((x, count)) = self.with_constant(ShiftLeft, a)
            && self.mask(x).leading_zeros() >= count % u32::BITS
        {
            return Some(self.binary_constant(Equal, x, 0));
        }
        // A difference is zero if its operands are equal, provided that they fit any mask on it.
        let (difference, width) = self.with_constant(And, a).unwrap_or((a, u32::MAX));
        let (x, y) = match (self.node(difference), self.with_constant(Add, difference)) {
            (Node::Binary(Sub, x, y), _) => (x, y),
            (_, Some((x, addend))) => (x, self.constant(addend.wrapping_neg() & width)),
            _ => return None,
        };
        let fits = width == fill_down(width) && (self.mask(x) | self.mask(y)) & !width == 0;
        fits.then(|| self.binary(Equal, x, y))
    }

    fn simplify_pair(&mut self, op: BinaryOp, a: Term, b: Term) -> Option<Term> {
        Some(match op {
            Sub | Xor | Below | Less if a == b => Term::default(),
            And | Or if a == b => a,
            Equal if a == b => self.constant(1),
            Xor => self.cancel(a, b).or_else(|| self.cancel(b, a))?,
            Or => self.merge(a, b).or_else(|| self.merge(b, a))?,
            _ => return None,
        })
    }

    /// Simplifies `a ^ b` to `x`, if `b` is `a ^ x`.
    fn cancel(&self, a: Term, b: Term) -> Option<Term> {
        match self.node(b) {
            Node::Binary(Xor, x, y) if y == a => Some(x),
            Node::Binary(Xor, y, x) if y == a => Some(x),
            _ => None,
        }
    }

    /// Simplifies `a | b`, if they are two bit fields of one value or two comparisons of the same
    /// operands.
    fn merge(&mut self, a: Term, b: Term) -> Option<Term> {
        if let (Node::Binary(Equal, x, y), Node::Binary(order @ (Below | Less), p, q)) =
            (self.node(a), self.node(b))
            && (x, y) == (p, q)
        {
            let is_greater = self.binary(order, y, x);
            return Some(self.binary_constant(Xor, is_greater, 1));
        }
        let (x, first) = self.with_constant(And, a)?;
        let (y, second) = self.with_constant(And, b)?;
        (x == y).then(|| self.binary_constant(And, x, first | second))
    }

    /// A term that has the same bits as `term` within `mask`, without the parts that lie outside.
    fn under_mask(&mut self, term: Term, mask: u32, depth: u32) -> Term {
        if self.mask(term) & mask == 0 {
            return Term::default();
        }
        let (Node::Binary(op, a, b), Some(depth)) = (self.node(term), depth.checked_sub(1)) else {
            return term;
        };
        let (new_a, new_b) = match (op, self.value(b)) {
            (And, Some(kept)) if mask & !kept == 0 => return self.under_mask(a, mask, depth),
            (And, Some(kept)) => (self.under_mask(a, mask & kept, depth), b),
            (Or | Xor, _) => (self.under_mask(a, mask, depth), self.under_mask(b, mask, depth)),
            (ShiftLeft, Some(count)) => (self.under_mask(a, mask.wrapping_shr(count), depth), b),
            (ShiftRight, Some(count)) => (self.under_mask(a, mask.wrapping_shl(count), depth), b),
            // Carries only move upward, so repeated masked additions need the mask only after the
            // last one.
            (Add, Some(_)) => match self.with_constant(And, a) {
                Some((x, kept)) if fill_down(mask) & !kept == 0 => (x, b),
                _ => (a, b),
            },
            _ => (a, b),
        };
        if (new_a, new_b) == (a, b) { term } else { self.binary(op, new_a, new_b) }
    }
}

#[cfg(test)]
mod tests {
    use super::{
        Add, And, Below, Equal, Less, Mul, Node, Or, ShiftLeft, ShiftRight, ShiftRightSigned, Sub,
        Term, Terms, Xor,
    };

    fn evaluate(terms: &Terms, term: Term, variables: &[u32]) -> u32 {
        let of = |term| evaluate(terms, term, variables);
        match terms.node(term) {
            Node::Constant(value) => value,
            Node::Variable { number, .. } => variables[number],
            Node::Unary(op, a) => op.apply(of(a)),
            Node::Binary(op, a, b) => op.apply(of(a), of(b)),
            Node::Select(condition, a, b) => of(if of(condition) == 0 { b } else { a }),
        }
    }

    #[test]
    fn a_simplified_term_keeps_its_value_and_stays_within_its_mask() {
        let operations = [Add, Add, Sub, Mul, And, And, And, Or, Or, Xor, Equal, Below, Less];
        let shifts = [ShiftLeft, ShiftRight, ShiftRightSigned];
        let operations = [&operations[..], &shifts, &shifts].concat();
        let edges = [0, 0, 1, 1, 7, 8, 8, 31, 40, 0x80, 0xFF, 0xFF, 0xFF00, 0xFFFF, 1 << 31, !0];
        for seed in 0..20_000 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let masks = [1, 0xFF, 0xFF, 0xFFFF, !0];
            let values =
                masks.map(|mask| mask & [rng.u32(..), edges[rng.usize(..16)]][rng.usize(..2)]);
            let mut terms = Terms::default();
            let mut made =
                Vec::from_iter((0..5).map(|it| (terms.variable(it, masks[it]), values[it])));
            for _ in 0..12 {
                let op = rng.choice(&operations).copied().unwrap();
                let (a, x) = made[made.len() - 1 - rng.usize(..5)];
                let edge = edges[rng.usize(..16)];
                let (b, y) =
                    [made[rng.usize(..made.len())], (terms.constant(edge), edge)][rng.usize(..2)];
                let (term, value) = (terms.binary(op, a, b), op.apply(x, y));
                assert_eq!(evaluate(&terms, term, &values), value, "seed {seed}");
                assert_eq!(value & !terms.mask(term), 0, "seed {seed}");
                made.push((term, value));
            }
        }
    }
}
