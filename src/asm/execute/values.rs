//! The operands of data directives: numbers, strings and MASM's `DUP`.

use super::{Assembler, Halt};
use crate::asm::amount::{Amount, Type};
use crate::asm::doubt::Doubt;
use crate::asm::limits::{DEPTH_LIMIT, Limit};
use crate::asm::line::Line;
use crate::diagnostic::{Flaw, Text};
use crate::expr::Syntax;
use crate::image::Content;
use crate::syntax::directive::{Data, Directive, Ending};
use crate::syntax::{Statement, token};

/// How each number of a list is stored.
#[derive(Clone, Copy)]
pub struct ItemFormat {
    pub width: usize,
    /// A transformation applied to each number before it is stored.
    pub change: fn(i64) -> i64,
}

impl ItemFormat {
    /// The format that stores a number unchanged in `width` bytes, little-endian.
    pub fn of(width: usize) -> Self {
        Self { width, change: |number| number }
    }
}

impl Assembler {
    /// Emits the strings and numbers of a data directive.
    pub(super) fn values(
        &mut self,
        cell: ItemFormat,
        statement: &Statement<'_>,
        line: &Line,
    ) -> Result<(), Halt> {
        let Statement { word, operands, .. } = *statement;
        if operands.is_empty() && self.dialect.allows_empty_list {
            return Ok(self.emit(&vec![0; cell.width], Content::Data, word)?);
        }
        if operands.is_empty() {
            return Err(word.flaw(format!("`{word}` needs an operand")).into());
        }
        let knows_cpu = || {
            self.layout.section().has_code
                || self.pass.marks.shows("processor .processor #processor")
        };
        let is_dasm = self.dialect.syntax == Syntax::Dasm;
        self.doubt_if(is_dasm && cell.width > 1 && !knows_cpu(), Doubt::ByteOrder);
        let is_text = [".text", ".null"].iter().any(|it| it.eq_ignore_ascii_case(&word));
        let may_be_tass = self.dialect.syntax == Syntax::Mos
            || self.dialect.syntax == Syntax::EarlyMos && !self.is_stated;
        if is_text && may_be_tass {
            let is_wide = |item: &Text<'_>| match item.as_bytes() {
                [b'$', digits @ ..] => digits.len() > 2 && digits.iter().all(u8::is_ascii_hexdigit),
                [b'%', digits @ ..] => digits.len() > 8 && digits.iter().all(u8::is_ascii_digit),
                _ => false,
            };
            self.doubt_if(
                token::split(operands, Syntax::Mos).iter().any(is_wide),
                Doubt::WideLiteral,
            );
        }
        self.items(cell, operands, line, 0)
    }

    fn items(
        &mut self,
        cell: ItemFormat,
        list: Text<'_>,
        line: &Line,
        depth: usize,
    ) -> Result<(), Halt> {
        if depth > DEPTH_LIMIT {
            return Err(Limit::Depth.into());
        }
        let (syntax, width) = (self.dialect.syntax, cell.width);
        let mut items = token::split(list, syntax);
        if self.dialect.allows_trailing_comma {
            items.pop_if(|last| last.is_empty());
        }
        for (index, item) in items.into_iter().enumerate() {
            let has_pc =
                || token::tokens(item, syntax).any(|(_, it)| it.eq_ignore_ascii_case("pc"));
            self.doubt_if(index > 0 && syntax == Syntax::Avrasm && has_pc(), Doubt::AddressInList);
            if self.dialect.moves_within_lists {
                self.pass.line_start = self.layout.here();
            }
            let is_number = width > 1 && syntax.has_first_character_high();
            if matches!(item.as_str(), "?" | "(?)") {
                self.reserve(width, None, item)?;
            } else if item.is_empty() && self.dialect.allows_empty_list {
                self.emit(&vec![0; width], Content::Data, item)?;
            } else if let Some(bytes) = real(&item, width).filter(|_| self.dialect.has_types) {
                let is_exact = item.parse::<f64>().ok() == item.parse::<f32>().ok().map(f64::from);
                self.doubt_if(self.dialect.is_borland && width == 8 && !is_exact, Doubt::Rounding);
                self.emit(&bytes, Content::Data, item)?;
            } else if let Some((count, inner)) = self.split_dup(item) {
                let has_address = token::tokens(inner, syntax).any(|(_, it)| it.as_str() == "$");
                self.doubt_if(has_address, Doubt::AddressInList);
                let once = &mut |this: &mut Self| this.items(cell, inner, line, depth + 1);
                self.repeated(self.count(count)?, item, once)?;
            } else if syntax.string_token(item) == Some(item) && !is_number {
                let mut bytes = syntax.string(item)?;
                self.doubt_if(
                    bytes.is_empty() && width > 1 && syntax != Syntax::Nasm,
                    Doubt::EmptyString,
                );
                let is_altered = match syntax {
                    Syntax::Intel => !bytes.is_ascii(),
                    Syntax::Dasm => bytes.contains(&0x80),
                    _ => false,
                };
                self.doubt_if(is_altered, Doubt::EighthBit);
                if self.dialect.spreads_strings {
                    let spread = |&byte: &u8| {
                        (cell.change)(byte.into()).to_le_bytes().into_iter().take(width)
                    };
                    bytes = bytes.iter().flat_map(spread).collect();
                } else if bytes.iter().any(|&byte| (cell.change)(byte.into()) != i64::from(byte)) {
                    return Err(item.flaw("expected a number here, and not text").into());
                }
                bytes.resize(bytes.len().next_multiple_of(width), 0);
                self.emit(&bytes, Content::Data, item)?;
            } else {
                let is_pair = |(_, token): (usize, Text<'_>)| {
                    token.len() > "'a'".len() && syntax.string_token(token).is_some()
                };
                let has_pair = || token::tokens(item, syntax).any(is_pair);
                self.doubt_if(
                    width == 1 && syntax == Syntax::Zmac && has_pair(),
                    Doubt::CharacterPair,
                );
                let number = self.stored(item, cell, line).unwrap_or_else(|flaw| {
                    self.error(flaw, line);
                    0
                });
                self.emit(&number.to_le_bytes()[..width], Content::Data, item)?;
            }
        }
        Ok(())
    }

    /// The number that an item of a list is stored as.
    fn stored(&mut self, item: Text<'_>, cell: ItemFormat, line: &Line) -> Result<i64, Flaw> {
        let Some(value) = self.evaluator().evaluate(item)? else { return Ok(0) };
        // An address stored in four bytes is a far pointer: an offset and a segment.
        let is_pointer = cell.width == 4 && value.addresses != 0;
        self.note_frame(value.ty.frame.filter(|_| is_pointer || value.ty.is_paragraph), item, line);
        let segment = value.ty.frame.filter(|_| is_pointer).map_or(0, |frame| frame.paragraph);
        let number = (cell.change)(value.number) | i64::from(segment) << 16;
        fitted(number, cell.width, item).or_else(|flaw| {
            let cut = self.evaluator().cut(Amount { number, ..value }, 8 * cell.width as u32);
            if cut.is_some() && number >> 8 != 0xFF {
                self.warn_of_cut(flaw.clone(), line);
            }
            cut.ok_or(flaw)
        })
    }

    /// The count and the list of `count DUP (list)`.
    pub(super) fn split_dup<'a>(&self, item: Text<'a>) -> Option<(Text<'a>, Text<'a>)> {
        let mut tokens =
            token::tokens(item, self.dialect.syntax).take_while(|_| self.dialect.has_dup);
        let (at, word) = tokens.find(|(_, token)| token.eq_ignore_ascii_case("dup"))?;
        // `dup` is an operator only after a count; elsewhere it is an ordinary name.
        let count = item[..at].trim_end();
        count.ends_with(|c: char| c.is_alphanumeric() || "_?@$)]'".contains(c)).then_some(())?;
        let list = item.slice(at + word.len()..).trim();
        let is_bracketed = matches!(list.as_bytes(), [b'(', .., b')']);
        Some((item.slice(..at), if is_bracketed { list.slice(1..list.len() - 1) } else { list }))
    }

    /// Emits `count` copies of the data that `once` emits.
    pub(super) fn repeated(
        &mut self,
        count: usize,
        at: Text<'_>,
        once: &mut dyn FnMut(&mut Self) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        let Some(more) = count.checked_sub(1) else { return Ok(()) };
        let (address, length) = (self.layout.section().next, self.pass.output.bytes.len());
        once(self)?;
        let size = (self.layout.section().next - address) as usize;
        self.check_room(size.saturating_mul(more), at)?;
        match &self.pass.output.bytes[length..] {
            [] => _ = self.advance(size * more, at)?,
            bytes if bytes.len() == size => self.emit(&bytes.repeat(more), Content::Data, at)?,
            _ => {
                self.pass.budget.spend(more.saturating_mul(at.len()))?;
                (0..more).try_for_each(|_| once(self))?;
            }
        }
        Ok(())
    }

    /// Strings such as `/text/`, with numbers in square brackets or after commas between them.
    pub(super) fn delimited(
        &mut self,
        ending: Ending,
        statement: &Statement<'_>,
    ) -> Result<(), Flaw> {
        let (mut rest, mut bytes, syntax) = (statement.operands, Vec::new(), self.dialect.syntax);
        while let Some(first) = rest.chars().next() {
            let unclosed = || rest.flaw("this string is never closed");
            let end = if let Some(string) = syntax.string_token(rest) {
                bytes.extend(syntax.string(string)?);
                string.len()
            } else if first == ',' {
                1
            } else if first == '[' || first.is_ascii_digit() || syntax.number_token(rest).is_some()
            {
                let is_bracketed = first == '[';
                let end = if is_bracketed {
                    rest.find(']').ok_or_else(unclosed)?
                } else {
                    rest.find(',').unwrap_or(rest.len())
                };
                let number = rest.slice(usize::from(is_bracketed)..end);
                bytes.push(fitted(self.number(number)?.unwrap_or(0), 1, number)? as u8);
                end + usize::from(is_bracketed)
            } else {
                let (text, _) = rest[first.len_utf8()..].split_once(first).ok_or_else(unclosed)?;
                self.doubt_if(syntax == Syntax::Asxxxx && text.contains('\\'), Doubt::Escape);
                bytes.extend(text.bytes());
                text.len() + 2 * first.len_utf8()
            };
            rest = rest.slice(end..).trim();
        }
        match (ending, bytes.last_mut()) {
            (Ending::Zero, _) => bytes.push(0),
            (Ending::TopBit, Some(last)) => *last |= 0x80,
            _ => {}
        }
        self.emit(&bytes, Content::Data, statement.body)
    }

    /// The bytes of one item of the variable that a statement defines, if it has a type.
    pub(super) fn item_size(&self, statement: &Statement<'_>) -> Option<u16> {
        match statement.directive {
            _ if !self.dialect.has_types || statement.is_marked => None,
            Some(Directive::Data(Data::Values(width))) => Some(width as u16),
            None => self.structure_named(&statement.word).map(|structure| structure.size as u16),
            _ => None,
        }
    }

    /// The value of the name of a variable that lies from `start` to the current address.
    pub(super) fn variable(&self, start: Amount, size: u16, statement: &Statement<'_>) -> Amount {
        let items = token::split(statement.operands, self.dialect.syntax);
        let first = items.first().copied();
        let copies = first.and_then(|item| self.count(self.split_dup(item)?.0).ok());
        let total = (self.layout.here().number - start.number) as u16;
        let string =
            first.filter(|&it| size == 1 && self.dialect.syntax.string_token(it) == Some(it));
        let length = string.and_then(|it| self.dialect.syntax.string(it).ok()).map(|it| it.len());
        let first = match copies {
            None => length.map_or(size, |length| length as u16),
            Some(copies) if items.len() == 1 => total.checked_div(copies as u16).unwrap_or(0),
            Some(_) => 0,
        };
        let count = copies.unwrap_or(1) as u16;
        Amount { ty: Type { size, count, first, total, ..start.ty }, ..start }
    }
}

/// Encodes a floating-point literal in the IEEE format of `width` bytes.
fn real(item: &str, width: usize) -> Option<Vec<u8>> {
    let digits = item.trim_start_matches(['+', '-']);
    (digits.starts_with(|c: char| c.is_ascii_digit()) && digits.contains('.')).then_some(())?;
    match width {
        4 => Some(item.parse::<f32>().ok()?.to_le_bytes().into()),
        8 => Some(item.parse::<f64>().ok()?.to_le_bytes().into()),
        _ => None,
    }
}

/// Checks that a number fits `width` bytes. A byte may be as low as -256, so that `~0x80` fits.
pub fn fitted(number: i64, width: usize, text: Text<'_>) -> Result<i64, Flaw> {
    if matches!(number.unbounded_shr(8 * width as u32), 0 | -1) {
        return Ok(number);
    }
    Err(text.flaw(format!("{number} does not fit in {} bits", 8 * width)))
}
