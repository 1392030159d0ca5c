//! The source column: label, operation and operands.

use super::notation;
use super::{Comments, Layout};
use crate::diagnostic::Text;
use crate::expr::Syntax;
use crate::listing::glyphs::hex_digit;
use crate::syntax;
use crate::syntax::directive::Directive;
use crate::syntax::{Effect, Form, Parser, token};

/// What a statement does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    /// No operation: the line is blank, a comment, or just a label with a colon.
    Blank,
    Instruction,
    Directive(Effect),
    /// A macro's call, a misprint, a label without a colon, or prose.
    Unknown,
}

/// One line of source, without its comment.
#[derive(Clone, Copy, Debug)]
pub struct Statement<'a> {
    /// The label or symbol that the statement defines.
    pub label: Option<Text<'a>>,
    pub operation: Operation,
    /// The operation's name.
    pub word: Text<'a>,
    pub operands: Text<'a>,
    /// The operation with its operands.
    pub body: Text<'a>,
    /// The text to search for a misprint: the body, plus the label unless a colon marks it as one.
    pub code: Text<'a>,
}

impl<'a> Statement<'a> {
    /// Reads a source column.
    pub fn read(source: Text<'a>, layout: &Layout) -> Self {
        let statement = Self::parse(source, layout, |parser, code| parser.parse(code));
        // A word such as `0N4` is a misprinted label, not a byte.
        let word = statement.word;
        let is_label = statement.operation == Operation::Unknown
            && statement.label.is_none()
            && word.len() > 2
            && word.starts_with(['0', '1'])
            && word[1..].starts_with(|c: char| c.is_ascii_uppercase() && hex_digit(c).is_none());
        is_label.then(|| statement.labelled(layout)).flatten().unwrap_or(statement)
    }

    /// The alternative parse, if the first word could be either a label or an operation:
    /// `ROL ASL MASK` has the label `ROL`, and `SEC SET CARRY` has the comment `SET CARRY`.
    pub fn rival(&self, layout: &Layout) -> Option<Self> {
        match self.label {
            Some(label) if label.span().start == self.code.span().start => {
                notation::knows(&label, layout)
                    .then(|| Self::parse(self.code, layout, |parser, code| parser.unlabelled(code)))
            }
            None if self.operation != Operation::Unknown && token::is_printed_label(&self.word) => {
                self.labelled(layout)
            }
            _ => None,
        }
    }

    /// The statement with its first word as a label, if an instruction or data follows that.
    fn labelled(&self, layout: &Layout) -> Option<Self> {
        if !self.operands.starts_with(|c: char| c.is_ascii_alphabetic() || c == '.') {
            return None;
        }
        let rest = Self::parse(self.operands, layout, |parser, code| parser.unlabelled(code));
        let is_known = rest.operation == Operation::Instruction || rest.is_data();
        is_known.then_some(Self { label: Some(self.word), code: self.code, ..rest })
    }

    fn parse(
        source: Text<'a>,
        layout: &Layout,
        parse: impl Fn(Parser<'_>, Text<'a>) -> syntax::Statement<'a>,
    ) -> Self {
        let dialect = layout.dialect;
        let code = source.slice(..token::comment(source, dialect).unwrap_or(source.len())).trim();
        let is_operation = &|word: &str| notation::knows(word, layout);
        let parser = Parser { dialect, form: Form::Printed, is_operation };
        let syntax::Statement { label, is_marked, body, word, directive, operands, .. } =
            parse(parser, code);
        let operation = match directive {
            Some(directive) => Operation::Directive(directive.effect()),
            None if body.is_empty() || word.as_str() == "*" => Operation::Blank,
            // `DS` before a number reserves space, and is not the 8086's segment prefix.
            None if word.eq_ignore_ascii_case("ds") && operands.starts_with(char::is_numeric) => {
                Operation::Directive(Effect::Reserve(1))
            }
            // CP/M's `!` between statements may touch the mnemonic.
            None if notation::knows(word.trim_end_matches('!'), layout) => Operation::Instruction,
            None => Operation::Unknown,
        };
        let code = if is_marked { body } else { code };
        let name = label.filter(|label| !label.is_empty());
        let statement = Self { label: name, operation, word, operands, body, code };
        if label.is_none() { statement.with_name_from_operands() } else { statement }
    }

    /// Reads `.equ name = value` as `name .equ value`.
    fn with_name_from_operands(self) -> Self {
        use Effect::{Alias, Equate, Label, Macro};
        if !matches!(self.operation, Operation::Directive(Equate | Alias | Label | Macro)) {
            return self;
        }
        let end = self.operands.find(|c: char| c.is_whitespace() || "=,(".contains(c));
        let name = self.operands.slice(..end.unwrap_or(self.operands.len()));
        let rest = self.operands.slice(name.len()..).trim();
        let operands = rest.slice(usize::from(rest.starts_with(['=', ',']))..).trim();
        Self { label: Some(name).filter(|name| !name.is_empty()), operands, ..self }
    }

    /// The effect of the statement's directive, if it has one.
    pub fn directive(&self) -> Option<Effect> {
        if let Operation::Directive(directive) = self.operation { Some(directive) } else { None }
    }

    /// Whether the statement is a data directive.
    pub fn is_data(&self) -> bool {
        self.directive().is_some_and(Effect::is_data)
    }

    /// Whether the statement reserves memory.
    pub fn is_reserve(&self) -> bool {
        matches!(self.directive(), Some(Effect::Reserve(_)))
    }

    /// The statement's only word, if it is a lone name and so may be a label.
    pub fn lone_name(&self) -> Option<Text<'a>> {
        let is_lone = self.label.is_none() && !self.body.contains(char::is_whitespace);
        let is_known =
            !matches!(self.operation, Operation::Unknown | Operation::Directive(Effect::Other))
                || matches!(Directive::printed(&self.word, None), Some(Directive::Branch(_)));
        (is_lone && !is_known && token::is_printed_label(&self.body)).then_some(self.body)
    }

    /// The ways to cut an unmarked comment off the statement: after the operation, after one word
    /// of operands, or not at all.
    pub fn endings(&self, comments: Comments) -> Vec<Self> {
        if comments == Comments::Semicolon || self.operands.is_empty() {
            return vec![*self];
        }
        let cut = |length: usize| {
            let operands = self.operands.slice(..length);
            let body = self.body.slice(..operands.span().end - self.body.span().start).trim();
            Self { operands, body, ..*self }
        };
        let joins = |c: char| ",+-*/&|".contains(c);
        let ends_operands = |&(at, space): &(usize, Text<'_>)| {
            let (before, after) = self.operands.split_at(at);
            let is_wide = space.as_str() == "\t" || after.starts_with("  ");
            let is_joined = before.trim_end().ends_with(joins) && at > 1
                || after.trim_start().starts_with(joins);
            space.trim().is_empty() && (is_wide || !is_joined)
        };
        let mut tokens = token::tokens(self.operands, Syntax::Intel);
        let end = tokens.find(ends_operands).map_or(self.operands.len(), |(at, _)| at);
        let whole = (end < self.operands.len()).then_some(*self);
        let bare = (self.operation == Operation::Instruction).then(|| cut(0));
        [Some(cut(end)), bare, whole].into_iter().flatten().collect()
    }
}
