//! A line's label, operation and operands.

use super::dialect::{Dialect, Labels, Notation};
use super::token;
use crate::diagnostic::Text;
use crate::syntax::directive::{Control, Directive, Effect, Name};

/// The effects of the directives whose names another assembler's source may use as labels.
const LABEL_LIKE: [Effect; 5] =
    [Effect::Other, Effect::Remark, Effect::Segment, Effect::Label, Effect::EndMacro];

/// One line, taken apart. Any part may be empty.
#[derive(Clone, Copy, Debug)]
pub struct Statement<'a> {
    /// The label, without its colon.
    pub label: Option<Text<'a>>,
    /// Whether a colon marks the label.
    pub is_marked: bool,
    /// Whether the label stands alone where a misspelt instruction might.
    pub is_orphan: bool,
    /// All that follows the label.
    pub body: Text<'a>,
    /// The mnemonic, directive or macro that the body starts with.
    pub word: Text<'a>,
    /// The directive that the word names.
    pub directive: Option<Directive>,
    /// The rest of the body.
    pub operands: Text<'a>,
}

/// Where a line comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Source,
    /// A line of a listing: indentation means nothing, and words may be misprinted or from another
    /// assembler.
    Printed,
}

/// Takes lines apart.
#[derive(Clone, Copy)]
pub struct Parser<'p> {
    pub dialect: &'p Dialect,
    pub form: Form,
    /// Says which words are mnemonics or macros, as a label needs no colon.
    pub is_operation: &'p dyn Fn(&str) -> bool,
}

impl<'p> Parser<'p> {
    /// A parser of source that knows only directives.
    pub fn of(dialect: &'p Dialect) -> Self {
        Self { dialect, form: Form::Source, is_operation: &|_| false }
    }

    /// Takes apart a line that has no comment.
    pub fn parse<'a>(&self, line: Text<'a>) -> Statement<'a> {
        let (dialect, is_printed) = (self.dialect, self.form == Form::Printed);
        let mut text = line.trim();
        if dialect.has_bracketed_directives && text.starts_with('[') && text.ends_with(']') {
            text = text.slice(1..text.len() - 1).trim();
        }
        let plain = self.unlabelled(text);
        if dialect.anonymous == Some(":") && text.starts_with(':') && !is_printed {
            let body = self.unlabelled(text.slice(1..).trim());
            return Statement { label: Some(text.slice(..1)), is_marked: true, ..body };
        }
        let is_opener =
            matches!(plain.directive, Some(Directive::Segment(_) | Directive::Record(_)));
        if dialect.is_ideal && is_opener && plain.directive.is_some_and(Directive::takes_label) {
            let name = token::first(plain.operands, dialect.syntax);
            let operands = plain.operands.slice(name.len()..).trim();
            let label = Some(name).filter(|name| !name.is_empty());
            return Statement { label, operands, ..plain };
        }
        let Some(first) = self.name(&plain) else { return plain };
        let rest = text.slice(first.len()..).trim();
        let labelled = |body| Statement { label: Some(first), ..self.unlabelled(body) };
        if rest.starts_with(':') && !rest.starts_with(":=") {
            // Neither `CS: LODSB` nor ca65's `bne :-` starts with a label.
            let is_apart = (is_printed || dialect.anonymous.is_some())
                && !text[first.len()..].starts_with(':');
            if is_apart && ((self.is_operation)(&first) || rest.starts_with("::") && !is_printed)
                || dialect.prefixes.iter().any(|prefix| first.eq_ignore_ascii_case(prefix))
            {
                return plain;
            }
            let body = rest.slice(rest.len() - rest.trim_start_matches(':').len()..).trim();
            return Statement { is_marked: true, ..labelled(body) };
        }
        // An include's operand may look like a directive, as `macro.inc` does.
        if plain.directive == Some(Directive::Control(Control::Include)) && rest.contains('.') {
            return plain;
        }
        let bare = labelled(rest);
        let is_subject = bare.directive.is_some_and(Directive::takes_label);
        let is_leftmost = first.span().start == 0;
        let is_data = matches!(bare.directive, Some(Directive::Data(_)));
        match dialect.labels {
            _ if is_printed => {}
            // A variable may have the name of an instruction that its assembler lacked.
            _ if is_data
                && (dialect.has_types || is_leftmost && dialect.labels == Labels::Leftmost)
                && ["db", "dw", "dd", "ds"].iter().any(|it| bare.word.eq_ignore_ascii_case(it))
                && bare
                    .operands
                    .starts_with(|c: char| c.is_alphanumeric() || "'\"?".contains(c)) =>
            {
                return bare;
            }
            Labels::Colon if is_subject && !dialect.name_follows_equate => return bare,
            Labels::Colon => return plain,
            Labels::Positional => return if is_leftmost || is_subject { bare } else { plain },

            // In `STAR MOV A,B`, `STAR` is a label and not an instruction with the operand `MOV`.
            Labels::Leftmost
                if is_leftmost
                    && (self.is_operation)(&bare.word)
                    && bare.operands.starts_with(char::is_alphanumeric)
                    && !dialect.syntax.is_operator(&bare.operands.first_word().0) =>
            {
                return bare;
            }
            // `END LDA #0` has a label, though `END` alone is a directive.
            Labels::Leftmost
                if is_leftmost
                    && plain.directive.is_some()
                    && ((self.is_operation)(&bare.word) || is_data) =>
            {
                return bare;
            }
            _ => {}
        }
        let is_known = |it: &Statement<'_>| it.directive.is_some() || (self.is_operation)(&it.word);
        // In `LDA =0`, the `=` marks an immediate operand and not an equate.
        let is_immediate =
            is_printed && rest.first_word().0 != bare.word && (self.is_operation)(&first);
        if is_subject && !is_immediate {
            return bare;
        }
        let effect = plain.directive.map(Directive::effect).filter(|_| is_printed);
        if is_known(&plain) && !effect.is_some_and(|effect| LABEL_LIKE.contains(&effect)) {
            return plain;
        }
        if is_printed {
            // In `ASSUME CS:CODE`, `CS:` is an operand and not a segment prefix.
            return if is_known(&bare) && !bare.operands.starts_with(':') { bare } else { plain };
        }
        let is_placed = dialect.syntax.name_length(&first) == 0
            || dialect.labels != Labels::Unknown && is_leftmost;
        if is_placed || rest.is_empty() || is_known(&bare) {
            return Statement { is_orphan: rest.is_empty() && !is_placed, ..bare };
        }
        plain
    }

    /// The word that a statement starts with, if that could be a label.
    fn name<'a>(&self, &Statement { body, word, .. }: &Statement<'a>) -> Option<Text<'a>> {
        if self.form == Form::Printed {
            let end =
                body.find(|c: char| c.is_whitespace() || ":=".contains(c)).unwrap_or(body.len());
            return Some(body.slice(..end)).filter(|name| token::is_printed_label(name));
        }
        if self.dialect.has_numbered_labels && body.starts_with(|c: char| c.is_ascii_digit()) {
            return Some(token::first(body, self.dialect.syntax));
        }
        let is_sign = self.dialect.sign_labels.contains(&word.as_str());
        (is_sign || token::is_name(&word, self.dialect.syntax)).then_some(word)
    }

    /// Takes apart trimmed text that is known to have no label.
    pub fn unlabelled<'a>(&self, body: Text<'a>) -> Statement<'a> {
        let (syntax, is_printed) = (self.dialect.syntax, self.form == Form::Printed);
        let ends =
            |&(at, c): &(usize, char)| c.is_whitespace() || at > 0 && "(#$[:='\"".contains(c);
        let length = match body.as_bytes() {
            [b':' | b'=', b'=', ..] => 2,
            [b'+' | b'-' | b'|' | b'&', b'=', ..] if is_printed => 2,
            [b'=' | b'*', ..] | [b'$', b'=', ..] => 1,
            _ if is_printed => body.char_indices().find(ends).map_or(body.len(), |(at, _)| at),
            [b'+' | b'-', ..] => 1,
            [b'.' | b'%' | b'#' | b'!', ..] => {
                syntax.name_length(&body).max(1 + syntax.name_length(&body[1..]))
            }
            _ => syntax.name_length(&body),
        };
        let (word, operands) = (body.slice(..length), body.slice(length..).trim());
        // The Z80's SET has two operands, and the directive has one.
        let is_equate = || {
            word.eq_ignore_ascii_case("set")
                && self.dialect.habits.notation == Notation::Intel
                && !operands.contains(',')
        };
        let directive = match word.as_str() {
            _ if !is_printed => self.dialect.directive(&word).filter(|&directive| {
                let is_instruction =
                    || word.eq_ignore_ascii_case("set") && token::split(operands, syntax).len() > 1;
                directive != Directive::Name(Name::Variable) || !is_instruction()
            }),
            "*" | "." if operands.starts_with('=') => Some(Directive::Foreign(Effect::Origin)),
            _ if (self.is_operation)(&word) && !is_equate() => None,
            _ => Directive::printed(&word, Some(self.dialect)),
        };
        Statement {
            label: None,
            is_marked: false,
            is_orphan: false,
            body,
            word,
            directive,
            operands,
        }
    }
}
