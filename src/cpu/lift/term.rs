//! Expressions on 32-bit numbers. Equal expressions are stored once, so they compare as indices.

use rustc_hash::FxHashMap;

/// An expression in a [`Terms`]. The default is the constant 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Term(u32);

/// An operation on two numbers. A comparison gives 0 or 1, and a shift uses five bits of its count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    ShiftRightSigned,
    Equal,
    /// Less than, unsigned.
    Below,
    /// Less than, signed.
    Less,
}

impl BinaryOp {
    /// The operation's result for two numbers.
    pub fn apply(self, a: u32, b: u32) -> u32 {
        match self {
            Self::Add => a.wrapping_add(b),
            Self::Sub => a.wrapping_sub(b),
            Self::Mul => a.wrapping_mul(b),
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::ShiftLeft => a.wrapping_shl(b),
            Self::ShiftRight => a.wrapping_shr(b),
            Self::ShiftRightSigned => a.cast_signed().wrapping_shr(b).cast_unsigned(),
            Self::Equal => (a == b).into(),
            Self::Below => (a < b).into(),
            Self::Less => (a.cast_signed() < b.cast_signed()).into(),
        }
    }
}

/// An operation on one number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    CountOnes,
    LeadingZeros,
}

impl UnaryOp {
    /// The operation's result for a number.
    pub fn apply(self, a: u32) -> u32 {
        match self {
            Self::CountOnes => a.count_ones(),
            Self::LeadingZeros => a.leading_zeros(),
        }
    }
}

/// The root node of an expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Constant(u32),
    /// An unknown number, with no bits set outside `mask`.
    Variable {
        number: usize,
        mask: u32,
    },
    Unary(UnaryOp, Term),
    Binary(BinaryOp, Term, Term),
    /// The second term if the first is 1, and the third if it is 0.
    Select(Term, Term, Term),
}

/// A store of expressions.
pub struct Terms {
    /// Each term's root node, and the bits that may be set in its value.
    nodes: Vec<(Node, u32)>,
    known: FxHashMap<Node, Term>,
}

impl Default for Terms {
    fn default() -> Self {
        let mut terms = Self { nodes: Vec::new(), known: FxHashMap::default() };
        terms.constant(0);
        terms
    }
}

/// The number with all bits set up to the highest that is set in `value`.
pub(super) fn fill_down(value: u32) -> u32 {
    u32::MAX.checked_shr(value.leading_zeros()).unwrap_or(0)
}

impl Terms {
    pub fn node(&self, term: Term) -> Node {
        self.nodes[term.0 as usize].0
    }

    /// The bits that may be set in a term's value. So this is also a bound on the value.
    pub fn mask(&self, term: Term) -> u32 {
        self.nodes[term.0 as usize].1
    }

    /// A term's value, if it is a constant.
    pub fn value(&self, term: Term) -> Option<u32> {
        if let Node::Constant(value) = self.node(term) { Some(value) } else { None }
    }

    /// The `x` and `c` of a term that is `x op c`, with `c` a constant.
    pub fn with_constant(&self, op: BinaryOp, term: Term) -> Option<(Term, u32)> {
        match self.node(term) {
            Node::Binary(top, x, c) if top == op => Some((x, self.value(c)?)),
            _ => None,
        }
    }

    pub fn constant(&mut self, value: u32) -> Term {
        self.intern(Node::Constant(value))
    }

    /// The term for an unknown number that has no bits set outside `mask`.
    pub fn variable(&mut self, number: usize, mask: u32) -> Term {
        self.intern(Node::Variable { number, mask })
    }

    /// The bits that each of the first `N` variables may have.
    pub fn variable_masks<const N: usize>(&self) -> [u32; N] {
        let mut masks = [0; N];
        for &(node, _) in &self.nodes {
            if let Node::Variable { number, mask } = node
                && number < N
            {
                masks[number] |= mask;
            }
        }
        masks
    }

    /// The term with this root node, without simplification.
    pub(super) fn intern(&mut self, node: Node) -> Term {
        if let Some(&term) = self.known.get(&node) {
            return term;
        }
        let term = Term(self.nodes.len() as u32);
        self.nodes.push((node, self.possible_bits(node)));
        self.known.insert(node, term);
        term
    }

    fn possible_bits(&self, node: Node) -> u32 {
        let (op, a, b, count) = match node {
            Node::Constant(mask) | Node::Variable { mask, .. } => return mask,
            Node::Unary(..) => return fill_down(u32::BITS),
            Node::Select(_, a, b) => return self.mask(a) | self.mask(b),
            Node::Binary(op, a, b) => (op, self.mask(a), self.mask(b), self.value(b)),
        };
        match (op, count) {
            (BinaryOp::Add, _) => fill_down(a.saturating_add(b)),
            (BinaryOp::Mul, _) => fill_down(a.saturating_mul(b)),
            (BinaryOp::And, _) => a & b,
            (BinaryOp::Or | BinaryOp::Xor, _) => a | b,
            (BinaryOp::Equal | BinaryOp::Below | BinaryOp::Less, _) => 1,
            (BinaryOp::Sub, _) | (_, None) => u32::MAX,
            (shift, Some(count)) => shift.apply(a, count),
        }
    }
}
