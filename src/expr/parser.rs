//! From text to a tree, by precedence climbing.
//!
//! The functions that recurse are kept small: 256 levels of them must fit a thread's stack even
//! in an unoptimised build.

use super::{BinaryOp, Expr, Kind, NESTING_LIMIT, Syntax};
use crate::diagnostic::{Flaw, Text};

/// Reads all of `text` as one expression.
pub fn parse(text: Text<'_>, syntax: Syntax) -> Result<Expr<'_>, Flaw> {
    let mut parser = Parser { rest: text.trim(), end: text.span().start, syntax, depth: 0 };
    let expression = parser.conditional()?;
    if parser.rest.is_empty() { Ok(expression) } else { Err(parser.expected("an operator")) }
}

struct Parser<'a> {
    /// What is still to be read, with no white space before it.
    rest: Text<'a>,
    /// Where the last token ended.
    end: usize,
    syntax: Syntax,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn conditional(&mut self) -> Result<Expr<'a>, Flaw> {
        let condition = self.chain(0)?;
        if self.eat("?") { self.branches(condition) } else { Ok(condition) }
    }

    /// What follows the `?` of a conditional.
    fn branches(&mut self, condition: Expr<'a>) -> Result<Expr<'a>, Flaw> {
        let then = self.enclosed(":")?;
        let otherwise = self.nested(Self::conditional)?;
        let span = condition.span.start..self.end;
        Ok(Expr { kind: Kind::Conditional(Box::new([condition, then, otherwise])), span })
    }

    /// Operands joined by operators of level `loosest` or tighter.
    fn chain(&mut self, loosest: usize) -> Result<Expr<'a>, Flaw> {
        let first = self.operand()?;
        self.links(first, loosest)
    }

    /// What follows the first operand of a chain.
    fn links(&mut self, first: Expr<'a>, loosest: usize) -> Result<Expr<'a>, Flaw> {
        let mut links = Vec::new();
        while let Some((op, level, length)) = self.operator().filter(|found| found.1 >= loosest) {
            self.take(length);
            // The tighter operator of `a + b * c` nests as if it stood in brackets.
            let right = |parser: &mut Self| parser.chain(level + 1);
            links.push((op, if loosest > 0 { self.nested(right)? } else { right(self)? }));
        }
        if links.is_empty() {
            return Ok(first);
        }
        let span = first.span.start..self.end;
        Ok(Expr { kind: Kind::Chain(Box::new(first), links), span })
    }

    /// The binary operator that comes next, with its level and length.
    fn operator(&self) -> Option<(BinaryOp, usize, usize)> {
        let first = *self.rest.as_bytes().first()?;
        if first.is_ascii_alphabetic() {
            let word = self.token();
            let (op, level, _) = self.longest_operator(self.syntax.spelled(&word)?)?;
            return Some((op, level, word.len()));
        }
        self.longest_operator(&self.rest)
    }

    fn longest_operator(&self, text: &str) -> Option<(BinaryOp, usize, usize)> {
        let levels = self.syntax.levels().iter().enumerate();
        levels
            .flat_map(|(level, signs)| signs.iter().map(move |&(sign, op)| (sign, op, level)))
            .filter(|(sign, ..)| {
                text.bytes().next() == sign.bytes().next() && text.starts_with(sign)
            })
            .map(|(sign, op, level)| (op, level, sign.len()))
            .max_by_key(|&(.., length)| length)
    }

    fn operand(&mut self) -> Result<Expr<'a>, Flaw> {
        let start = self.rest.span().start;
        let kind = if let Some(label) = self.anonymous_label() {
            Kind::Name(label)
        } else if let Some((op, reach)) = self.syntax.prefix(&self.token()) {
            self.take(self.token().len());
            let reach = reach.and_then(|sign| self.longest_operator(sign));
            let loosest = reach.map_or(usize::MAX, |(_, level, _)| level);
            Kind::Unary(op, Box::new(self.nested(|parser| parser.chain(loosest))?))
        } else if self.eat("(") {
            self.enclosed(")")?.kind
        } else if self.syntax == Syntax::Manifest && self.eat("[") {
            Kind::Memory(Box::new(self.enclosed("]")?))
        } else {
            match self.atom()? {
                Kind::Name(name) if self.eat("(") => Kind::Call(name, self.arguments()?),
                Kind::Name(name)
                    if self.syntax == Syntax::Manifest && self.rest.starts_with('[') =>
                {
                    Kind::Call(name, vec![self.nested(Self::operand)?])
                }
                atom => atom,
            }
        };
        Ok(Expr { kind, span: start..self.end })
    }

    /// A literal, a name or the current address.
    fn atom(&mut self) -> Result<Kind<'a>, Flaw> {
        if let Some(token) = self.syntax.number_token(self.rest) {
            return self.syntax.number(self.take(token.len())).map(Kind::Number);
        }
        if self.rest.bytes().next().is_some_and(|byte| self.syntax.is_quote(byte)) {
            return self.characters().map(Kind::Number);
        }
        let token = self.token();
        match (self.syntax, token.as_str()) {
            (Syntax::Nasm, "$") if self.rest.starts_with("$$") => Ok(Kind::Name(self.take(2))),
            // `$ax` is the symbol `ax`, not the register.
            (Syntax::Nasm, "$") if self.syntax.name_length(&self.rest[1..]) > 0 => {
                self.take(1);
                Ok(Kind::Name(self.take(self.token().len())))
            }
            (Syntax::Nasm | Syntax::Zilog, "$")
            | (Syntax::Mos, "*")
            | (Syntax::Avrasm, "pc" | "PC" | "Pc" | "pC") => {
                self.take(token.len());
                Ok(Kind::Here)
            }
            // pasmo needs no brackets here.
            (Syntax::Zilog, word) if word.eq_ignore_ascii_case("defined") => {
                self.take(token.len());
                Ok(Kind::Call(token, vec![self.nested(Self::operand)?]))
            }
            _ if self.syntax.name_length(&token) > 0 => Ok(Kind::Name(self.take(token.len()))),
            _ => Err(self.expected("a value")),
        }
    }

    /// A character constant. The first character is the lowest byte.
    fn characters(&mut self) -> Result<i64, Flaw> {
        let token = self.syntax.string_token(self.rest);
        let token = token.ok_or_else(|| self.rest.flaw("this string is never closed"))?;
        let bytes = self.syntax.string(self.take(token.len()))?;
        if bytes.len() > 8 {
            return Err(token.flaw("this string is too long to be a number"));
        }
        Ok(bytes.iter().rev().fold(0, |value, &byte| value << 8 | i64::from(byte)))
    }

    fn anonymous_label(&mut self) -> Option<Text<'a>> {
        let sign = self.rest.chars().next().filter(|sign| matches!(sign, '+' | '-'))?;
        let after = (self.syntax == Syntax::Mos).then(|| self.rest.trim_start_matches(sign))?;
        let length = self.rest.len() - after.len();
        matches!(after.trim_start().chars().next(), None | Some(')')).then(|| self.take(length))
    }

    /// What follows the opening bracket of a call.
    fn arguments(&mut self) -> Result<Vec<Expr<'a>>, Flaw> {
        let mut arguments = Vec::new();
        while !self.eat(")") {
            if !arguments.is_empty() && !self.eat(",") {
                return Err(self.expected("`,` or `)`"));
            }
            arguments.push(self.nested(Self::conditional)?);
        }
        Ok(arguments)
    }

    fn enclosed(&mut self, closer: &str) -> Result<Expr<'a>, Flaw> {
        let inner = self.nested(Self::conditional)?;
        if self.eat(closer) { Ok(inner) } else { Err(self.expected(&format!("`{closer}`"))) }
    }

    fn nested(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<Expr<'a>, Flaw>,
    ) -> Result<Expr<'a>, Flaw> {
        if self.depth == NESTING_LIMIT {
            return Err(self.token().flaw("this expression is nested over the limit of 256 deep"));
        }
        self.depth += 1;
        let inner = read(self);
        self.depth -= 1;
        inner
    }

    /// The name that comes next, or else one character.
    fn token(&self) -> Text<'a> {
        let character = self.rest.chars().next().map_or(0, char::len_utf8);
        self.rest.slice(..self.syntax.name_length(&self.rest).max(character))
    }

    fn take(&mut self, length: usize) -> Text<'a> {
        let token = self.rest.slice(..length);
        self.end = token.span().end;
        self.rest = self.rest.slice(length..).trim();
        token
    }

    fn eat(&mut self, sign: &str) -> bool {
        let is_next = self.rest.starts_with(sign);
        if is_next {
            self.take(sign.len());
        }
        is_next
    }

    #[cold]
    fn expected(&self, what: &str) -> Flaw {
        match self.syntax.number_token(self.rest).unwrap_or(self.token()) {
            end if end.is_empty() => end.flaw(format!("expected {what}")),
            found => found.flaw(format!("expected {what}, found `{found}`")),
        }
    }
}
