//! The value of an expression at a place in the program.

use std::cell::Cell;

use super::amount::{Amount, Type};
use super::defines::{Defines, bracketed};
use super::doubt::Doubt;
use super::limits::Budget;
use super::symbols::Table;
use crate::cpu::{Scope, Value};
use crate::diagnostic::{Flaw, Span, Text};
use crate::expr;
use crate::expr::{BinaryOp, Expr, Kind, Syntax, UnaryOp};
use crate::syntax::spelling::masm::MasmOperand;
use crate::syntax::{Dialect, Precision, function, token};

/// The context for evaluating expressions: symbols, dialect and current address.
pub struct Evaluator<'a> {
    pub dialect: &'static Dialect,
    /// The dialect's syntax, as far as it applies to the CPU.
    pub syntax: Syntax,
    /// Whether the user has named the dialect.
    pub is_stated: bool,
    /// Receives the reason, if any, why the current line's bytes are uncertain.
    pub doubt: &'a Cell<Option<Doubt>>,
    pub symbols: &'a Table,
    /// The text of each equate that some versions of MASM take for a value, and others for text.
    pub equate_texts: Option<&'a Defines>,
    /// The address of the line.
    pub line_start: Amount,
    /// The address of the section, NASM's `$$`.
    pub section_start: Amount,
    /// The radix of a number that has no radix prefix or suffix.
    pub radix: u32,
}

impl Evaluator<'_> {
    /// The value of `text`, or `None` if it needs a later pass.
    pub fn evaluate(&self, text: Text<'_>) -> Result<Option<Amount>, Flaw> {
        if !self.dialect.has_types {
            return self.plain(text);
        }
        let operand = self.operand(text)?;
        if !operand.registers.is_empty() {
            return Err(text.flaw("expected a value with no register in it"));
        }
        self.typed(&operand, text)
    }

    /// Parses a MASM instruction operand into its parts.
    pub fn operand(&self, text: Text<'_>) -> Result<MasmOperand, Flaw> {
        MasmOperand::read(text, &|name| self.symbols.is_structure(name))
    }

    /// The value of one of MASM's operands, which was read from `text`.
    pub fn typed(&self, operand: &MasmOperand, text: Text<'_>) -> Result<Option<Amount>, Flaw> {
        let value = self.plain((*operand.expression).into()).map_err(|flaw| {
            let culprit = operand.expression.get(flaw.span.clone()).unwrap_or_default().trim();
            let place = text.find(culprit).map(|at| text.slice(at..at + culprit.len()));
            Flaw { span: place.filter(|it| !it.is_empty()).unwrap_or(text).span(), ..flaw }
        })?;
        Ok(value.map(|value| match operand.size {
            _ if operand.is_offset => Amount { ty: Type::default(), ..value },
            Some(size) => Amount { ty: Type { size, ..value.ty }, ..value },
            None => value,
        }))
    }

    fn plain(&self, text: Text<'_>) -> Result<Option<Amount>, Flaw> {
        if let Some(plain) = self.without_string_call(text)? {
            return self.plain((*plain).into()).map_err(|flaw| Flaw { span: text.span(), ..flaw });
        }
        let tree = expr::parse_in_radix(text, self.syntax, self.radix)?;
        let value = self.fold(&tree)?;
        let common = self.syntax.common();
        if common != self.syntax && !self.is_stated && text.contains(['-', '~', '!']) {
            let other =
                expr::parse_in_radix(text, common, self.radix).and_then(|it| self.fold(&it));
            self.doubt_if(other.is_ok_and(|other| number(other) != number(value)), Doubt::Sign);
        }
        if self.syntax == Syntax::Intel {
            // M80 ends the operand of `NOT` early if a sign follows it.
            let is_signed_not = |(at, word): (usize, Text<'_>)| {
                word.eq_ignore_ascii_case("not")
                    && text[at + word.len()..].trim_start().starts_with(['+', '-'])
            };
            self.doubt_if(token::tokens(text, self.syntax).any(is_signed_not), Doubt::Order);
        }
        if self.dialect.has_types && self.radix > 10 {
            let mut tokens = token::tokens(text, self.syntax);
            let has_letter = tokens.any(|(_, token)| match token.as_bytes() {
                [digits @ .., b'b' | b'B'] => is_number_in(digits, 2),
                [digits @ .., b'd' | b'D'] => is_number_in(digits, 10),
                _ => false,
            });
            self.doubt_if(has_letter, Doubt::RadixLetter);
        }
        let other = self.with_equates_as_text(text);
        self.doubt_if(other.is_some() && other != number(value), Doubt::EquateAsText);
        Ok(value)
    }

    /// The value of `text` with [`Self::equate_texts`] written out, if it uses any of them.
    fn with_equates_as_text(&self, text: Text<'_>) -> Option<i64> {
        let expanded = self.equate_texts?.expand(text, &mut Budget::default()).ok()??;
        let evaluator = Evaluator { equate_texts: None, ..*self };
        number(evaluator.evaluate((*expanded).into()).ok()?)
    }

    fn doubt_if(&self, is_doubtful: bool, doubt: Doubt) {
        if is_doubtful {
            self.doubt.set(Some(doubt));
        }
    }

    /// `text` with its last `.strlen` or `.strat` call replaced by the result, if it has such a
    /// call.
    fn without_string_call(&self, text: Text<'_>) -> Result<Option<String>, Flaw> {
        if self.syntax != Syntax::Ca65 || !text.contains('"') {
            return Ok(None);
        }
        let is_call =
            |name: &str| [".strlen", ".strat"].iter().any(|it| it.eq_ignore_ascii_case(name));
        let call = token::tokens(text, self.syntax).filter(|(_, name)| is_call(name)).last();
        let Some((at, name)) = call else { return Ok(None) };
        let malformed = || name.flaw(format!("`{name}` needs a string in brackets"));
        let inside = bracketed(text.slice(at + name.len()..).trim(), self.syntax);
        let inside = inside.ok_or_else(malformed)?;
        let arguments = token::split(inside, self.syntax);
        let string = arguments.first().filter(|&&it| self.syntax.string_token(it) == Some(it));
        let bytes = self.syntax.string(*string.ok_or_else(malformed)?)?;
        let value = match arguments[1..] {
            [] if name.eq_ignore_ascii_case(".strlen") => bytes.len(),
            [index] if name.eq_ignore_ascii_case(".strat") => {
                let place = usize::try_from(number(self.plain(index)?).unwrap_or(0)).ok();
                let byte = place.and_then(|place| bytes.get(place));
                usize::from(*byte.ok_or_else(|| index.flaw("this is outside the string"))?)
            }
            _ => return Err(malformed()),
        };
        let end = inside.span().end + 1 - text.span().start;
        Ok(Some(format!("{}{value}{}", &text[..at], &text[end..])))
    }

    /// Truncates an oversized value to `bits`, or returns `None` if the dialect does not allow
    /// that.
    pub fn cut(&self, value: Amount, bits: u32) -> Option<i64> {
        // The original assembler accepts a number this wide, so record a doubt and not an error.
        if self.dialect.precision == Precision::Word && self.is_wide(value.number) && bits == 16 {
            self.doubt_if(true, Doubt::WideOperand);
            return Some(value.number & 0xFFFF);
        }
        let is_negative = self.dialect.precision != Precision::Full && value.number >> 8 == 0xFF;
        let is_address = self.dialect.cuts_addresses && value.addresses != 0;
        let is_cut = self.dialect.cuts_numbers || bits == 8 && (is_negative || is_address);
        is_cut.then_some(value.number & !(-1i64).unbounded_shl(bits))
    }

    /// Wraps a result to the width of the dialect's arithmetic.
    fn wrapped(&self, value: Amount) -> Amount {
        let number = match self.dialect.precision {
            Precision::Word => value.number & 0xFFFF,
            // MASM's `DQ` takes 64 bits.
            Precision::Long if !self.dialect.has_types => i64::from(value.number as i32),
            Precision::Long | Precision::Full => value.number,
        };
        Amount { number, ..value }
    }

    /// Whether a number has more bits than the dialect's values.
    fn is_wide(&self, number: i64) -> bool {
        match self.dialect.precision {
            Precision::Word => number > 0xFFFF,
            Precision::Long => i32::try_from(number).is_err(),
            Precision::Full => false,
        }
    }

    /// Converts an operand to the dialect's width, signed or unsigned as `op` requires.
    fn as_operand(&self, op: BinaryOp, number: i64) -> i64 {
        use BinaryOp::{Divide, DivideUnsigned, Remainder, RemainderUnsigned, ShiftRightUnsigned};
        match (self.dialect.precision, op) {
            (Precision::Word, Divide | Remainder) => i64::from(number as i16),
            (Precision::Long, DivideUnsigned | RemainderUnsigned | ShiftRightUnsigned) => {
                i64::from(number as u32)
            }
            _ => number,
        }
    }

    /// Evaluates an expression strictly from left to right, ignoring operator precedence.
    fn left_to_right(&self, start: Option<(Amount, BinaryOp)>, expr: &Expr<'_>) -> Option<Amount> {
        match (&expr.kind, start) {
            // A bracketed chain's span starts before its first operand, so it is not flattened
            // here.
            (Kind::Chain(first, links), _)
                if start.is_none() || first.span.start == expr.span.start =>
            {
                let first = match start {
                    Some(_) => self.left_to_right(start, first)?,
                    None => self.fold(first).ok()??,
                };
                links
                    .iter()
                    .try_fold(first, |left, (op, next)| self.left_to_right(Some((left, *op)), next))
            }
            (_, Some((left, op))) => self.binary(Some(left), op, expr).ok()?,
            (_, None) => self.fold(expr).ok()?,
        }
    }

    fn fold(&self, expr: &Expr<'_>) -> Result<Option<Amount>, Flaw> {
        Ok(match &expr.kind {
            Kind::Number(number) => Some((*number).into()),
            Kind::Here => Some(self.line_start),
            Kind::Name(name) if name.as_str() == "$$" => Some(self.section_start),
            Kind::Name(name) => {
                let value = self.symbols.value(*name)?;
                let is_structure = value.is_some_and(|value| value.ty.is_structure);
                self.doubt_if(is_structure && self.dialect.is_borland, Doubt::StructureAsValue);
                value
            }
            Kind::Unary(op, operand) => {
                self.fold(operand)?.map(|value| self.wrapped(self.unary(*op, value)))
            }
            Kind::Chain(first, links) => {
                let mut left = self.fold(first)?;
                for (op, operand) in links {
                    left = self.binary(left, *op, operand)?.map(|value| self.wrapped(value));
                }
                if self.syntax == Syntax::EarlyMos
                    && links.iter().any(|(_, it)| matches!(it.kind, Kind::Chain(..)))
                {
                    self.doubt_if(
                        number(self.left_to_right(None, expr)) != number(left),
                        Doubt::Order,
                    );
                }
                if let (Syntax::Asxxxx, Some(address)) = (self.syntax, high_byte_of(first)) {
                    let is_address = self.fold(address)?.is_some_and(|it| it.addresses != 0);
                    self.doubt_if(is_address, Doubt::HighByte);
                }
                left
            }
            Kind::Call(name, arguments) => self.call(*name, arguments)?,
            Kind::Conditional(parts) => match self.fold(&parts[0])? {
                Some(condition) => self.fold(&parts[if condition.number != 0 { 1 } else { 2 }])?,
                None => None,
            },
            Kind::Memory(_) => return Err(Flaw::new(expr.span.clone(), "expected a value")),
        })
    }

    fn unary(&self, op: UnaryOp, value: Amount) -> Amount {
        let number = op.apply(value.number);
        match op {
            UnaryOp::Plus | UnaryOp::Negate => {
                Amount { number, addresses: op.apply(value.addresses), ..value }
            }
            UnaryOp::Not => (self.dialect.truth * number).into(),
            _ => number.into(),
        }
    }

    fn binary(
        &self,
        left: Option<Amount>,
        op: BinaryOp,
        operand: &Expr<'_>,
    ) -> Result<Option<Amount>, Flaw> {
        // 64tass's logical operators return the deciding operand, not 0 or 1.
        let gives_operand = self.syntax == Syntax::Mos;
        if let Some(settled) = left.and_then(|left| op.short_circuit(left.number)) {
            return Ok(if gives_operand {
                left
            } else {
                Some((self.dialect.truth * settled).into())
            });
        }
        let Some((left, right)) = left.zip(self.fold(operand)?) else { return Ok(None) };
        match op {
            BinaryOp::LogicalAnd | BinaryOp::LogicalOr if gives_operand => return Ok(Some(right)),
            BinaryOp::LogicalXor if gives_operand && (left.number == 0) != (right.number == 0) => {
                return Ok(Some(if left.number == 0 { right } else { left }));
            }
            BinaryOp::ShiftLeft | BinaryOp::ShiftRight | BinaryOp::ShiftRightUnsigned => {
                // avra shifts in 32-bit arithmetic, and avrasm2 in 64-bit.
                let has_64_bits =
                    self.dialect.precision == Precision::Full && self.syntax != Syntax::Avrasm;
                let bits = if has_64_bits { 64 } else { 32 };
                self.doubt_if(!(0..bits).contains(&right.number), Doubt::Shift);
            }
            _ => {}
        }
        let is_sign_disputed = match op {
            BinaryOp::ShiftRight | BinaryOp::ShiftRightUnsigned => {
                self.dialect.has_types || self.syntax == Syntax::Avrasm
            }
            BinaryOp::Remainder | BinaryOp::RemainderUnsigned => self.dialect.has_types,
            _ => false,
        };
        self.doubt_if(
            is_sign_disputed && left.number.min(right.number) < 0,
            Doubt::NegativeOperand,
        );
        let is_m80_remainder = self.syntax == Syntax::Intel && op == BinaryOp::Remainder;
        self.doubt_if(
            is_m80_remainder && self.as_operand(op, right.number) < 0,
            Doubt::NegativeOperand,
        );
        // For these operators, the operands' high bits cannot affect the result's low bits.
        let ignores_high_bits = matches!(
            op,
            BinaryOp::Add
                | BinaryOp::Subtract
                | BinaryOp::Multiply
                | BinaryOp::ShiftLeft
                | BinaryOp::And
                | BinaryOp::Or
                | BinaryOp::Xor
        );
        let is_wide = self.is_wide(left.number) || self.is_wide(right.number);
        self.doubt_if(is_wide && !ignores_high_bits, Doubt::WideOperand);
        let is_same_word = left.number != right.number && left.number as u16 == right.number as u16;
        let is_equality = matches!(op, BinaryOp::Equal | BinaryOp::NotEqual);
        self.doubt_if(self.dialect.has_types && is_equality && is_same_word, Doubt::WideCondition);
        let apply = |a, b| {
            op.apply(a, b).map_err(|error| Flaw::new(operand.span.clone(), error.to_string()))
        };
        let number = apply(self.as_operand(op, left.number), self.as_operand(op, right.number))?;
        Ok(Some(match op {
            BinaryOp::Add | BinaryOp::Subtract => {
                let ty = match op {
                    BinaryOp::Add => left.ty.plus(right.ty),
                    _ if right.addresses == 0 => left.ty,
                    _ => Type::default(),
                };
                Amount { number, addresses: apply(left.addresses, right.addresses)?, ty }
            }
            _ if op.gives_truth() => (self.dialect.truth * number).into(),
            _ => number.into(),
        }))
    }

    fn call(&self, name: Text<'_>, arguments: &[Expr<'_>]) -> Result<Option<Amount>, Flaw> {
        let lower = name.trim_start_matches('.').to_ascii_lowercase();
        if self.syntax == Syntax::Ca65 && matches!(lower.as_str(), "max" | "min") {
            let values = arguments.iter().map(|argument| self.fold(argument).map(number));
            let values =
                values.collect::<Result<Option<Vec<_>>, _>>()?.unwrap_or_default().into_iter();
            return Ok(if lower == "max" { values.max() } else { values.min() }.map(Amount::from));
        }
        let [argument] = arguments else {
            return Err(name.flaw(format!("`{name}` takes one argument")));
        };
        if matches!(lower.as_str(), "defined" | "def") {
            // An argument that is not a name was a define, already expanded, so it counts as
            // defined.
            let Kind::Name(symbol) = argument.kind else { return Ok(Some(1.into())) };
            return Ok(Some(
                (self.dialect.truth * i64::from(self.symbols.is_defined(&symbol))).into(),
            ));
        }
        if let Some(function) = function(&name) {
            return Ok(self.fold(argument)?.map(|value| function(value.number).into()));
        }
        let attribute = self
            .attribute(&lower)
            .ok_or_else(|| name.flaw(format!("`{name}` is not a function")))?;
        // Here a structure's name stands for its type, so it is not folded as a value.
        let value = match argument.kind {
            Kind::Name(symbol) => self.symbols.value(symbol)?,
            _ => self.fold(argument)?,
        };
        let Some(value) = value else { return Ok(None) };
        let unfit = || Flaw::new(argument.span.clone(), format!("`{name}` does not apply to this"));
        attribute(value, self.line_start).ok_or_else(unfit).map(Some)
    }

    /// The function for a type operator such as `SIZEOF`. It takes the operand and the current
    /// address.
    fn attribute(&self, name: &str) -> Option<fn(Amount, Amount) -> Option<Amount>> {
        fn number(number: u32) -> Option<Amount> {
            (number > 0).then(|| i64::from(number).into())
        }
        Some(match name {
            "sizeof" => |it, _| number(it.ty.total.into()),
            _ if !self.dialect.has_types => return None,
            "offset" => |it, _| Some(Amount { ty: Type::default(), ..it }),
            "seg" => |it, _| Some(it.ty.frame?.value()),
            "type" => |it, _| number(it.ty.size.into()),
            "size" if self.dialect.is_ideal => |it, _| number(it.ty.first.into()),
            "size" => |it, _| number(u32::from(it.ty.size) * u32::from(it.ty.count)),
            "length" => |it, _| number(it.ty.count.into()),
            "lengthof" => |it, _| number(it.ty.total.checked_div(it.ty.size)?.into()),
            "this" => |it, here| {
                Some(Amount { ty: here.ty.plus(Type::of_size(it.number as u16)), ..here })
            },
            _ => return None,
        })
    }
}

fn number(value: Option<Amount>) -> Option<i64> {
    value.map(|value| value.number)
}

fn is_number_in(digits: &[u8], radix: u32) -> bool {
    !digits.is_empty() && digits.iter().all(|&digit| char::from(digit).is_digit(radix))
}

/// The operand of `expr`, if `expr` is just a high-byte operation.
fn high_byte_of<'e, 'a>(expr: &'e Expr<'a>) -> Option<&'e Expr<'a>> {
    match &expr.kind {
        Kind::Unary(UnaryOp::Plus, inner) => high_byte_of(inner),
        Kind::Unary(UnaryOp::High, inner) => Some(inner),
        _ => None,
    }
}

/// The prefix of the placeholder names that stand for [`InstructionScope::values`].
const PLACEHOLDER: &str = "@v";

/// The placeholder name for the operand at `index` in [`InstructionScope::values`].
pub fn placeholder(index: usize) -> String {
    format!("{PLACEHOLDER}{index}")
}

/// The context in which an instruction encoder evaluates its operands.
pub struct InstructionScope<'a> {
    pub evaluator: Evaluator<'a>,
    /// The instruction's own address. Under NASM's `times` it differs from the line's address.
    pub here: i64,
    pub least_length: usize,
    /// The least length once an operand has turned out to need a later pass, which `has_unknown`
    /// records.
    pub unknown_length: usize,
    pub has_unknown: Cell<bool>,
    /// The values of the operands, if they have been evaluated and [`placeholder`]s stand for them.
    pub values: &'a [Option<Amount>],
    /// Operands to truncate, each with its width in bits. `was_cut` records whether one was
    /// truncated.
    pub narrow: Vec<(Span, u32)>,
    pub was_cut: Cell<bool>,
}

impl Scope for InstructionScope<'_> {
    fn here(&self) -> i64 {
        self.here
    }

    fn value(&self, expression: Text<'_>) -> Result<Value, Flaw> {
        let index = expression.split_once(PLACEHOLDER).and_then(|(_, index)| index.parse().ok());
        let mut amount = match index.and_then(|index: usize| self.values.get(index)) {
            Some(&given) => given,
            None => self.evaluator.evaluate(expression)?,
        };
        self.has_unknown.set(self.has_unknown.get() || amount.is_none());
        let start = expression.span().start;
        if let Some(value) = amount
            && let Some((_, bits)) = self.narrow.iter().find(|(span, _)| span.contains(&start))
            && let Some(number) = self.evaluator.cut(value, *bits)
        {
            self.was_cut.set(self.was_cut.get() || value.number >> 8 != 0xFF);
            amount = Some(Amount { number, ..value });
        }
        let Evaluator { syntax, symbols, .. } = self.evaluator;
        // SCP's assembler uses the short form for any known value, so only a forward reference is
        // long.
        let is_address = match syntax {
            Syntax::Seattle => {
                token::tokens(expression, syntax).any(|(_, it)| symbols.is_ahead(&it))
            }
            _ => amount.is_some_and(|amount| amount.addresses != 0),
        };
        Ok(Value {
            number: amount.map_or(self.here, |amount| amount.number),
            is_known: amount.is_some(),
            is_address,
        })
    }

    fn least_length(&self) -> usize {
        let unknown_length = if self.has_unknown.get() { self.unknown_length } else { 0 };
        self.least_length.max(unknown_length)
    }
}
