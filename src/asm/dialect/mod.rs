//! What tells one family of assemblers from another. Each has a file with its [`Rules`].

mod avrasm;
mod mos;
mod nasm;
mod zilog;

use std::borrow::Cow;

use arrayvec::ArrayString;
pub use avrasm::Device;

use super::directive::Directive;
use crate::cpu::Dialect;
use crate::expr::Syntax;

/// A dialect's conventions.
#[derive(Debug)]
pub struct Rules {
    /// Which one it is.
    pub dialect: Dialect,
    /// How it writes expressions.
    pub syntax: Syntax,
    /// The directive that a word in lower case names.
    directives: fn(&str) -> Option<Directive>,
    /// Whether `Foo` and `foo` are one name.
    ignores_case: bool,
    /// What starts a label that belongs to the ordinary label before it.
    pub local_marks: &'static [char],
    /// What stands before and after the name in a line that defines it from outside.
    pub define: (&'static str, &'static str),
    /// How many bytes its addresses reach.
    pub address_space: i64,
    /// What unwritten memory holds.
    pub gap: u8,
}

impl Rules {
    /// The conventions of a dialect.
    pub fn of(dialect: Dialect) -> &'static Self {
        match dialect {
            Dialect::Nasm => &nasm::RULES,
            Dialect::Avrasm => &avrasm::RULES,
            Dialect::Zilog => &zilog::RULES,
            Dialect::Mos => &mos::RULES,
        }
    }

    /// The directive that `word` names, in either case.
    pub fn directive(&self, word: &str) -> Option<Directive> {
        let mut word = ArrayString::<16>::from(word).ok()?;
        word.make_ascii_lowercase();
        (self.directives)(&word)
    }

    /// The form in which a name is looked up.
    pub fn key<'a>(&self, name: impl Into<Cow<'a, str>>) -> Cow<'a, str> {
        let mut name = name.into();
        if self.ignores_case && name.bytes().any(|byte| byte.is_ascii_uppercase()) {
            name.to_mut().make_ascii_lowercase();
        }
        name
    }
}
