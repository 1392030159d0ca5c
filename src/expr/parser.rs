//! From text to a tree, by precedence climbing.
//!
//! The functions that recurse are kept small: 256 levels of them must fit a thread's stack even
//! in an unoptimised build.

use super::grammar::Brackets;
use super::{BinaryOp, Expr, Kind, NESTING_LIMIT, Syntax};
use crate::diagnostic::{Flaw, Text};

/// Reads all of `text` as one expression.
pub fn parse(text: Text<'_>, syntax: Syntax) -> Result<Expr<'_>, Flaw> {
    parse_in_radix(text, syntax, 10)
}

/// Reads all of `text` as one expression, in which an unmarked number is in `radix`, from 2 to 16.
pub fn parse_in_radix(text: Text<'_>, syntax: Syntax, radix: u32) -> Result<Expr<'_>, Flaw> {
    let mut parser =
        ExprParser { rest: text.trim(), end: text.span().start, syntax, radix, depth: 0 };
    let expression = parser.conditional()?;
    if parser.rest.is_empty() { Ok(expression) } else { Err(parser.expected("an operator")) }
}

struct ExprParser<'a> {
    /// The unparsed input, with leading white space removed.
    rest: Text<'a>,
    /// Where the last token ended.
    end: usize,
    syntax: Syntax,
    radix: u32,
    depth: usize,
}

impl<'a> ExprParser<'a> {
    fn conditional(&mut self) -> Result<Expr<'a>, Flaw> {
        let condition = self.chain(0)?;
        if self.eat("?") { self.branches(condition) } else { Ok(condition) }
    }

    /// Parses the `then : otherwise` part of a conditional expression.
    fn branches(&mut self, condition: Expr<'a>) -> Result<Expr<'a>, Flaw> {
        let then = self.enclosed(":")?;
        let otherwise = self.nested(Self::conditional)?;
        let span = condition.span.start..self.end;
        Ok(Expr { kind: Kind::Conditional(Box::new([condition, then, otherwise])), span })
    }

    /// Parses an expression whose binary operators have precedence level `loosest` or higher.
    fn chain(&mut self, loosest: usize) -> Result<Expr<'a>, Flaw> {
        let first = self.operand(loosest)?;
        self.links(first, loosest)
    }

    /// Parses the operators and operands that follow the first operand of a chain.
    fn links(&mut self, first: Expr<'a>, loosest: usize) -> Result<Expr<'a>, Flaw> {
        let mut links = Vec::new();
        while let Some((op, level, length)) = self.operator().filter(|found| found.1 >= loosest) {
            self.take(length);
            // The `b * c` of `a + b * c` counts toward the nesting limit, as if it stood in
            // brackets.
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
        if first.is_ascii_alphabetic() || first == b'.' {
            let word = self.token();
            let (op, level, _) = self.longest_operator(self.syntax.spelled(&word)?)?;
            return Some((op, level, word.len()));
        }
        self.longest_operator(&self.rest)
    }

    fn longest_operator(&self, text: &str) -> Option<(BinaryOp, usize, usize)> {
        let levels = self.syntax.grammar().levels.iter().enumerate();
        levels
            .flat_map(|(level, signs)| signs.iter().map(move |&(sign, op)| (sign, op, level)))
            .filter(|(sign, ..)| {
                text.bytes().next() == sign.bytes().next() && text.starts_with(sign)
            })
            .map(|(sign, op, level)| (op, level, sign.len()))
            .max_by_key(|&(.., length)| length)
    }

    /// Parses the first operand of a chain of operators of precedence level `outer` or higher.
    fn operand(&mut self, outer: usize) -> Result<Expr<'a>, Flaw> {
        let start = self.rest.span().start;
        let brackets = self.syntax.grammar().square_brackets;
        let kind = if let Some(label) = self.anonymous_label() {
            Kind::Name(label)
        } else if let Some((op, reach)) = self.syntax.prefix(&self.token()) {
            let loosest = self.prefix(reach, outer)?;
            Kind::Unary(op, Box::new(self.nested(|parser| parser.chain(loosest))?))
        } else if self.eat("(") {
            self.enclosed(")")?.kind
        } else if brackets == Brackets::Grouping && self.eat("[") {
            self.enclosed("]")?.kind
        } else if brackets == Brackets::Memory && self.eat("[") {
            Kind::Memory(Box::new(self.enclosed("]")?))
        } else {
            match self.atom()? {
                Kind::Name(name) if self.eat("(") => Kind::Call(name, self.arguments()?),
                Kind::Name(name) if brackets == Brackets::Memory => self.selectors(name)?,
                atom => atom,
            }
        };
        Ok(Expr { kind, span: start..self.end })
    }

    /// Consumes a prefix operator, and returns the lowest precedence level that its operand may
    /// contain.
    fn prefix(&mut self, reach: Option<&str>, outer: usize) -> Result<usize, Flaw> {
        // In 64tass, `<>` and `><` are single operators on 16-bit words, not two byte selectors.
        if matches!(self.rest.get(..2), Some("<>" | "><")) {
            return Err(self.rest.slice(..2).flaw("this operator is not supported"));
        }
        self.take(self.token().len());
        let reach = reach.and_then(|sign| self.longest_operator(sign));
        let loosest = reach.map_or(usize::MAX, |(_, level, _)| level);
        let is_tight = self.syntax.grammar().has_tight_inner_prefixes && outer > loosest;
        Ok(if is_tight { usize::MAX } else { loosest })
    }

    /// A name with any `[index]`, `.field` and `->field` that follow it.
    fn selectors(&mut self, name: Text<'a>) -> Result<Kind<'a>, Flaw> {
        let mut selectors = Vec::new();
        loop {
            let start = self.rest.span().start;
            let field = self.rest.strip_prefix("->").or(self.rest.strip_prefix('.'));
            let kind = match field.map(|field| (field.len(), self.syntax.name_length(field))) {
                Some((after, length @ 1..)) => {
                    Kind::Name(self.take(self.rest.len() - after + length))
                }
                _ if self.eat("[") => Kind::Memory(Box::new(self.enclosed("]")?)),
                _ if selectors.is_empty() => return Ok(Kind::Name(name)),
                _ => return Ok(Kind::Call(name, selectors)),
            };
            selectors.push(Expr { kind, span: start..self.end });
        }
    }

    /// A literal, a name or the current address.
    fn atom(&mut self) -> Result<Kind<'a>, Flaw> {
        let grammar = self.syntax.grammar();
        if let Some(token) = self.syntax.number_token(self.rest) {
            self.take(token.len());
            let digits =
                token.strip_suffix(['f', 'F', 'b', 'B']).and_then(|stem| stem.strip_suffix('_'));
            if grammar.has_numbered_labels
                && digits.is_some_and(|digits| digits.parse::<u8>().is_ok())
            {
                return Ok(Kind::Name(token));
            }
            return self.syntax.number(token, self.radix).map(Kind::Number);
        }
        if self.rest.bytes().next().is_some_and(|byte| self.syntax.quoting(byte).is_some()) {
            return self.characters().map(Kind::Number);
        }
        let token = self.token();
        let is_among = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(&token));
        let is_escape = grammar.has_dollar_names && token.as_str() == "$";
        if is_escape && self.rest.starts_with("$$") {
            Ok(Kind::Name(self.take(2)))
        } else if is_escape && self.syntax.name_length(&self.rest[1..]) > 0 {
            self.take(1);
            Ok(Kind::Name(self.take(self.token().len())))
        } else if is_among(grammar.here) {
            self.take(token.len());
            Ok(Kind::Here)
        } else if is_among(grammar.bare_functions) {
            self.take(token.len());
            Ok(Kind::Call(token, vec![self.nested(|parser| parser.operand(0))?]))
        } else if self.syntax.name_length(&token) > 0 {
            Ok(Kind::Name(self.take(token.len())))
        } else {
            Err(self.expected("a value"))
        }
    }

    /// Parses a character constant of up to 8 characters, such as `'AB'`, as a number.
    fn characters(&mut self) -> Result<i64, Flaw> {
        let token = self.syntax.string_token(self.rest);
        let token = token.ok_or_else(|| self.rest.flaw("this string is never closed"))?;
        let mut bytes = self.syntax.string(self.take(token.len()))?;
        if bytes.len() > 8 {
            return Err(token.flaw("this string is too long to be a number"));
        }
        if !self.syntax.has_first_character_high() {
            bytes.reverse();
        }
        Ok(bytes.iter().fold(0, |value, &byte| value << 8 | i64::from(byte)))
    }

    fn anonymous_label(&mut self) -> Option<Text<'a>> {
        let grammar = self.syntax.grammar();
        if let [b':', sign @ (b'+' | b'-'), ..] = self.rest.as_bytes()
            && grammar.has_colon_names
        {
            let signs = self.rest.bytes().skip(1).take_while(|next| next == sign).count();
            return Some(self.take(1 + signs));
        }
        let sign = self.rest.chars().next().filter(|sign| matches!(sign, '+' | '-'))?;
        let after = grammar.has_sign_labels.then(|| self.rest.trim_start_matches(sign))?;
        let length = self.rest.len() - after.len();
        matches!(after.trim_start().chars().next(), None | Some(')')).then(|| self.take(length))
    }

    /// Parses a call's arguments, after its opening bracket.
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

    /// The name that comes next, or the next character if no name does.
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
