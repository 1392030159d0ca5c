//! A line's label, operation and operands.

use super::dialect::Rules;
use super::directive::Directive;
use crate::cpu::Dialect;
use crate::diagnostic::Text;

/// One line, taken apart. Any part may be empty.
#[derive(Clone, Copy, Debug)]
pub struct Statement<'a> {
    /// The label, without its colon.
    pub label: Option<Text<'a>>,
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

impl<'a> Statement<'a> {
    /// Takes a line apart. A label needs no colon, so `is_operation` must say which words are
    /// mnemonics or macros.
    pub fn parse(line: Text<'a>, rules: &Rules, is_operation: impl Fn(&str) -> bool) -> Self {
        let mut text = line.trim();
        if rules.dialect == Dialect::Nasm && text.starts_with('[') && text.ends_with(']') {
            text = text.slice(1..text.len() - 1).trim();
        }
        let plain = Self::unlabelled(text, rules);
        let (first, rest) = (plain.word, plain.operands);
        let labelled = |body| Self { label: Some(first), ..Self::unlabelled(body, rules) };
        let is_sign = rules.dialect == Dialect::Mos && matches!(&*first, "+" | "-" | "*");
        if !is_sign && (first.is_empty() || rules.syntax.name_length(&first) < first.len()) {
            return plain;
        }
        if rest.starts_with(':') && !rest.starts_with(":=") {
            let is_segment = |name: &&str| first.eq_ignore_ascii_case(name);
            if rules.dialect == Dialect::Nasm && ["cs", "ds", "es", "ss"].iter().any(is_segment) {
                return plain;
            }
            return labelled(rest.slice(if rest.starts_with("::") { 2 } else { 1 }..).trim());
        }
        if rules.dialect == Dialect::Avrasm {
            return plain;
        }
        let bare = labelled(rest);
        if bare.directive.is_some_and(Directive::takes_label) {
            return bare;
        }
        if plain.directive.is_some() || is_operation(&first) {
            return plain;
        }
        // Period sources keep the first column for labels; NASM's have no such habit.
        let is_placed = is_sign || rules.dialect != Dialect::Nasm && first.span().start == 0;
        if is_placed || rest.is_empty() || bare.directive.is_some() || is_operation(&bare.word) {
            return Self { is_orphan: rest.is_empty() && !is_placed, ..bare };
        }
        plain
    }

    /// Takes apart trimmed text that is known to have no label.
    pub fn unlabelled(body: Text<'a>, rules: &Rules) -> Self {
        let length = match body.as_bytes() {
            [b':', b'=', ..] => 2,
            [b'=' | b'*' | b'+' | b'-', ..] => 1,
            [b'.' | b'%' | b'#', ..] => {
                rules.syntax.name_length(&body).max(1 + rules.syntax.name_length(&body[1..]))
            }
            _ => rules.syntax.name_length(&body),
        };
        let (word, operands) = (body.slice(..length), body.slice(length..).trim());
        Self {
            label: None,
            is_orphan: false,
            body,
            word,
            directive: rules.directive(&word),
            operands,
        }
    }
}
