//! Values, and the types that MASM gives them.

/// The value of a symbol or an expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Amount {
    /// The numeric value.
    pub number: i64,
    /// The count of addresses added in the expression, minus those subtracted. 0 for a plain
    /// number.
    pub addresses: i64,
    pub ty: Type,
}

impl From<i64> for Amount {
    fn from(number: i64) -> Self {
        Self { number, addresses: 0, ty: Type::default() }
    }
}

/// The MASM type of a symbol: its size and segment. A plain number has the default type.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Type {
    /// The bytes in one item of a variable, a field or a structure.
    pub size: u16,
    /// The repeat count of the variable's leading `DUP`, or 1 if it has none.
    pub count: u16,
    /// The size in bytes of the variable's first item, or of one copy if that is a `DUP`. It is 0 if
    /// that is not known.
    pub first: u16,
    /// The size in bytes of the whole variable, as `SIZEOF` gives it.
    pub total: u16,
    /// The segment or group that the symbol lies in, or that it names.
    pub frame: Option<Frame>,
    pub is_far: bool,
    /// Whether the symbol names a structure type, and so evaluates to the structure's size.
    pub is_structure: bool,
    /// Whether the value is a segment's paragraph number, as `SEG` gives it.
    pub is_paragraph: bool,
}

/// What an offset counts from: a segment, or the first segment of a group.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame {
    pub paragraph: u16,
    /// Whether `SEGMENT AT` fixed the paragraph. Otherwise it is relative to the image's start.
    pub is_fixed: bool,
}

impl Type {
    /// The type of one item of `size` bytes.
    pub fn of_size(size: u16) -> Self {
        Self { size, count: 1, first: size, total: size, ..Self::default() }
    }

    /// The type of a sum. In `variable + field`, the field's size overrides the variable's.
    pub fn plus(self, other: Self) -> Self {
        let sized = if other.size > 0 { other } else { self };
        Self { frame: self.frame.or(other.frame), is_far: self.is_far || other.is_far, ..sized }
    }
}

impl Frame {
    /// The value of the segment's or group's name in an expression: its paragraph number.
    pub fn value(self) -> Amount {
        let ty = Type { frame: Some(self), is_paragraph: true, ..Type::default() };
        Amount { ty, ..i64::from(self.paragraph).into() }
    }
}
