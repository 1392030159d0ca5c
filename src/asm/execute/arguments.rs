//! The arguments and parameters of macros that M80, MASM and TASM do not all read as we do.

use super::Assembler;
use crate::asm::doubt::Doubt;
use crate::asm::macros::Macro;
use crate::diagnostic::Text;
use crate::expr::Syntax;
use crate::syntax::{Parameters, token};

impl Assembler {
    /// Records a doubt for arguments with a `!`, which quotes the next character, or with a space
    /// at which the original may end one.
    pub(super) fn check_arguments(&self, operands: Text<'_>) {
        if self.dialect.parameters != Parameters::Ampersand {
            return;
        }
        let syntax = self.dialect.syntax;
        let tokens: Vec<_> = token::tokens(operands, syntax).map(|(_, token)| token).collect();
        let is_quoted = tokens.iter().any(|token| token.as_str() == "!");
        // To M80, a space and then a comma end two arguments.
        let adds_argument = syntax == Syntax::Intel
            && tokens.windows(2).any(|pair| is_space(pair[0]) && pair[1].as_str() == ",");
        let arguments = token::split_outside(operands, syntax, "<>");
        let first_cut = arguments.iter().position(|&argument| self.may_end_at_space(argument));
        // In `m 1 + 2, 3` MASM 5 would pass `+` as the second argument, which cannot be meant.
        let is_for_masm_6 = |index: usize| {
            let second = arguments[index].first_word().1.first_word().0;
            self.dialect.has_types && index + 1 < arguments.len() && is_operator(&second, syntax)
        };
        let is_cut = first_cut.is_some_and(|index| !is_for_masm_6(index));
        self.doubt_if(is_quoted || adds_argument || is_cut, Doubt::Argument);
    }

    /// Whether the original may pass only the first word of an argument, and report no error.
    ///
    /// M80, MASM 5 and TASM end an argument at a space, and MASM 6 does not. So `1 + 2` is 1 or 3,
    /// while `[bx + 2]` and `OFFSET board` only assemble whole.
    fn may_end_at_space(&self, argument: Text<'_>) -> bool {
        let syntax = self.dialect.syntax;
        let space = token::tokens(argument, syntax).find(|&(_, token)| is_space(token));
        let Some((at, _)) = space.filter(|_| !argument.starts_with(['<', '%'])) else {
            return false;
        };
        if !self.dialect.has_types {
            return syntax == Syntax::Intel;
        }
        let first = argument.slice(..at);
        let next = token::first(argument.slice(at..).trim(), syntax);
        let is_whole = first.matches(['(', '[']).count() == first.matches([')', ']']).count()
            && !first.ends_with(['+', '-', '*', '/', ':'])
            && !is_operator(&first, syntax);
        is_whole && is_operator(&next, syntax) && !next.eq_ignore_ascii_case("ptr")
    }

    /// Records a doubt if a macro's body names a parameter where the originals differ on replacing
    /// it: within a string, or in M80 after the digits of a number.
    pub(super) fn check_body(&self, definition: &Macro) {
        let syntax = self.dialect.syntax;
        if !self.dialect.has_types && syntax != Syntax::Intel {
            return;
        }
        let lines = definition.body.iter();
        for (_, token) in lines.flat_map(|line| token::tokens(line.text(), syntax)) {
            let is_disputed = if syntax.string_token(token).is_some() {
                self.has_disputed_join(&token, definition)
            } else {
                let suffix = token.trim_start_matches(|c: char| c.is_ascii_digit());
                let is_number = suffix.len() < token.len();
                syntax == Syntax::Intel && is_number && is_among(suffix, &definition.parameters)
            };
            self.doubt_if(is_disputed, Doubt::Parameter);
        }
    }

    /// Whether a string has an `&` before a local name, between two parameters, or only after a
    /// parameter. MASM alone replaces the last kind.
    fn has_disputed_join(&self, string: &str, definition: &Macro) -> bool {
        let syntax = self.dialect.syntax;
        let is_masm = self.dialect.has_types && !self.dialect.is_borland;
        string.match_indices('&').any(|(at, _)| {
            let rest = &string[at + 1..];
            let next = &rest[..syntax.name_length(rest)];
            let before = string[..at].trim_end_matches(|c: char| c.is_alphanumeric() || c == '_');
            let follows_parameter = is_among(&string[before.len()..at], &definition.parameters);
            let is_open = match before.ends_with('&') {
                true => is_among(next, &definition.parameters),
                false => !is_masm,
            };
            follows_parameter && is_open || is_among(next, &definition.locals)
        })
    }
}

fn is_operator(word: &str, syntax: Syntax) -> bool {
    matches!(word, "+" | "-" | "*" | "/") || syntax.is_operator(word)
}

fn is_space(token: Text<'_>) -> bool {
    token.trim().is_empty()
}

fn is_among(name: &str, names: &[String]) -> bool {
    names.iter().any(|known| known.eq_ignore_ascii_case(name))
}
