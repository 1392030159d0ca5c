//! The source column: label, operation and operands.

use super::{Comments, Directive, Layout};
use crate::cpu::Dialect;
use crate::diagnostic::Text;
use crate::listing::notation;

/// What a statement does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    /// Nothing: it is blank, a comment or a label with a colon.
    Blank,
    Instruction,
    Directive(Directive),
    /// A macro's call, a misprint, a label without a colon, or prose.
    Unknown,
}

/// One line of source, without its comment.
#[derive(Clone, Copy, Debug)]
pub struct Statement<'a> {
    /// The name that it defines.
    pub label: Option<Text<'a>>,
    pub operation: Operation,
    /// The operation's name.
    pub word: Text<'a>,
    pub operands: Text<'a>,
    /// The operation with its operands.
    pub body: Text<'a>,
    /// All that a misprint could have turned into something else: the body, and a label before it
    /// unless a colon marks that.
    pub code: Text<'a>,
}

impl<'a> Statement<'a> {
    /// Reads a source column.
    pub fn read(source: Text<'a>, layout: &Layout) -> Self {
        let code = uncommented(source, layout.encoder.dialect()).trim();
        let end = code.find(|c: char| c.is_whitespace() || ":=".contains(c)).unwrap_or(code.len());
        let (first, rest) = (code.slice(..end), code.slice(end..).trim());
        let is_segment = first.len() == 2 && layout.encoder.dialect() == Dialect::Nasm;
        // Neither `CS: LODSB` nor ca65's `bne :-` starts with a label.
        let is_operation =
            (is_segment || !code[end..].starts_with(':')) && layout.encoder.knows(&first);
        let is_name = is_label(&first);
        if is_name && rest.starts_with(':') && !rest.starts_with(":=") && !is_operation {
            let body = rest.slice(rest.len() - rest.trim_start_matches(':').len()..).trim();
            return Self {
                label: Some(first).filter(|label| !label.is_empty()),
                ..Self::unlabelled(body, layout)
            };
        }
        let plain = Self::unlabelled(code, layout);
        let is_equate =
            |text: Text<'_>| Directive::named(&operation_word(text)) == Some(Directive::Equate);
        let may_be_label = match plain.operation {
            Operation::Unknown => true,
            // `LDA =0` is an immediate.
            Operation::Instruction => {
                is_equate(rest) && rest.first_word().0 == operation_word(rest)
            }
            Operation::Directive(Directive::Other | Directive::Remark | Directive::Segment) => true,
            _ => is_equate(rest) && !first.starts_with('*'),
        };
        if is_name && may_be_label {
            let labelled = Self::unlabelled(rest, layout);
            // In `ASSUME CS:CODE` the segment is no prefix.
            let is_qualifier = labelled.operands.starts_with(':');
            if !matches!(labelled.operation, Operation::Blank | Operation::Unknown) && !is_qualifier
            {
                return Self { label: Some(first), code, ..labelled };
            }
        }
        plain.with_name_from_operands()
    }

    fn unlabelled(body: Text<'a>, layout: &Layout) -> Self {
        let word = operation_word(body);
        let operands = body.slice(word.len()..).trim();
        let dialect = layout.encoder.dialect();
        let sets_origin = matches!(word.as_str(), "*" | ".") && operands.starts_with('=');
        // The Z80's SET has two operands, and the directive has one.
        let is_directive = word.eq_ignore_ascii_case("set")
            && dialect == Dialect::Zilog
            && !operands.contains(',');
        let operation = match () {
            () if body.is_empty() => Operation::Blank,
            () if sets_origin => Operation::Directive(Directive::Origin),
            () if word.as_str() == "*" => Operation::Blank,
            () if !is_directive && notation::knows(&word, layout) => Operation::Instruction,
            () if dialect == Dialect::Avrasm && word.eq_ignore_ascii_case(".byte") => {
                Operation::Directive(Directive::Reserve(1))
            }
            () => Directive::named(&word).map_or(Operation::Unknown, Operation::Directive),
        };
        Self { label: None, operation, word, operands, body, code: body }
    }

    /// Reads `.equ name = value` as `name .equ value`.
    fn with_name_from_operands(self) -> Self {
        use Directive::{Alias, Equate, Label, Macro};
        if !matches!(self.operation, Operation::Directive(Equate | Alias | Label | Macro)) {
            return self;
        }
        let end = self.operands.find(|c: char| c.is_whitespace() || "=,(".contains(c));
        let name = self.operands.slice(..end.unwrap_or(self.operands.len()));
        let rest = self.operands.slice(name.len()..).trim();
        let operands = rest.slice(usize::from(rest.starts_with(['=', ',']))..).trim();
        Self { label: Some(name).filter(|name| !name.is_empty()), operands, ..self }
    }

    /// The directive, if it is one.
    pub fn directive(&self) -> Option<Directive> {
        if let Operation::Directive(directive) = self.operation { Some(directive) } else { None }
    }

    /// Whether it is a data directive.
    pub fn is_data(&self) -> bool {
        self.directive().is_some_and(Directive::is_data)
    }

    /// Whether it sets memory aside.
    pub fn is_reserve(&self) -> bool {
        matches!(self.directive(), Some(Directive::Reserve(_)))
    }

    /// The label that it is, if it is one name and no more.
    pub fn lone_name(&self) -> Option<Text<'a>> {
        let is_lone = self.label.is_none() && !self.body.contains(char::is_whitespace);
        let is_known =
            !matches!(self.operation, Operation::Unknown | Operation::Directive(Directive::Other));
        (is_lone && !is_known && is_label(&self.body)).then_some(self.body)
    }

    /// The statement without a comment that no semicolon marks: with no operand, with one word of
    /// operands, and whole.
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
        let ends_operands = |&(at, space): &(usize, char)| {
            let (before, after) = self.operands.split_at(at);
            let is_wide = space == '\t' || after.starts_with("  ");
            let is_joined = before.trim_end().ends_with(joins) && at > 1
                || after.trim_start().starts_with(joins);
            space.is_whitespace() && (is_wide || !is_joined)
        };
        let end =
            unquoted(&self.operands).find(ends_operands).map_or(self.operands.len(), |(at, _)| at);
        let whole = (end < self.operands.len()).then_some(*self);
        let bare = (self.operation == Operation::Instruction).then(|| cut(0));
        [Some(cut(end)), bare, whole].into_iter().flatten().collect()
    }
}

/// Whether a word can name a place: `loop`, `.done`, `1$`, or an anonymous `+` or `-`.
fn is_label(word: &str) -> bool {
    let is_part = |c: char| c.is_alphanumeric() || "_.?@$%#~".contains(c);
    let is_number = word.starts_with(|c: char| c.is_ascii_digit()) && !word.ends_with('$');
    word.chars().all(is_part) && !is_number || word.chars().all(|c| c == '+' || c == '-')
}

/// The name or sign of the operation that `body` starts with.
fn operation_word(body: Text<'_>) -> Text<'_> {
    let sign = ["==", ":=", "=", "*"].into_iter().find(|sign| body.starts_with(sign));
    let ends = |&(at, c): &(usize, char)| c.is_whitespace() || at > 0 && "(#$[:='\"".contains(c);
    let end = body.char_indices().find(ends).map_or(body.len(), |(at, _)| at);
    body.slice(..sign.map_or(end, str::len))
}

/// The characters that stand outside quotes, with their offsets. The quote of `af'`, and one that
/// is never closed, open nothing.
fn unquoted(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut resume = 0;
    text.char_indices().filter(move |&(at, c)| {
        let is_prime = || matches!(text.as_bytes()[..at], [.., b'a' | b'A', b'f' | b'F']);
        if at >= resume && matches!(c, '\'' | '"' | '`') && !is_prime() {
            resume = text[at + 1..].find(c).map_or(0, |length| at + length + 2);
        }
        at >= resume
    })
}

fn uncommented(source: Text<'_>, dialect: Dialect) -> Text<'_> {
    let starts_comment = |&(at, c): &(usize, char)| {
        let has_slashes =
            dialect == Dialect::Avrasm && ["//", "/*"].iter().any(|s| source[at..].starts_with(s));
        c == ';' || has_slashes
    };
    source.slice(..unquoted(&source).find(starts_comment).map_or(source.len(), |(at, _)| at))
}
