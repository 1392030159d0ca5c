//! Structures and enumerations: their definitions, and data of a structure's type.

use std::rc::Rc;

use super::{Assembler, Halt, Stretch};
use crate::asm::amount::{Amount, Type};
use crate::asm::doubt::Doubt;
use crate::asm::layout::Storage;
use crate::asm::line::Line;
use crate::asm::scope::Binding;
use crate::diagnostic::{Flaw, Text};
use crate::image::Content;
use crate::syntax::directive::{Data, Directive, Record};
use crate::syntax::{Parser, Privacy, Statement, token};

/// A structure or an enumeration.
#[derive(Debug)]
pub struct Structure {
    kind: Record,
    /// The structure's name, or empty if it is anonymous.
    name: String,
    fields: Vec<Field>,
    /// A structure's size in bytes, or an enumeration's next value.
    pub size: i64,
}

#[derive(Debug)]
struct Field {
    name: Option<String>,
    data: Data,
    /// The field's initialiser in the definition, used unless an instance overrides it.
    default: String,
    size: i64,
}

impl Structure {
    fn has_scope(&self) -> bool {
        self.kind != Record::Labelled && !self.name.is_empty()
    }
}

impl Assembler {
    pub(super) fn record(
        &mut self,
        kind: Record,
        statement: &Statement<'_>,
        line: &Line,
    ) -> Result<(), Flaw> {
        let Statement { word, operands, label, .. } = *statement;
        let name = match kind {
            Record::End => return self.end_record(word, line),
            Record::Field => return self.reserve(self.count(operands)?, None, word),
            _ if self.pass.record.is_some() => return Err(word.flaw("structures cannot be nested")),
            Record::Labelled if label.is_some() && !matches!(operands.as_str(), "" | "1") => {
                let flaw = operands.flaw("the fields of a structure cannot be aligned");
                return Err(flaw.with_help("write the padding as fields".to_owned()));
            }
            Record::Labelled => self.check_name(label.unwrap_or(operands))?,
            _ if operands.is_empty() => operands,
            _ => self.check_name(operands)?,
        };
        if kind == Record::Scoped && self.structure_named(&name).is_some() {
            return Err(name.flaw("two structures cannot have one name, even in different modules"));
        }
        let structure = Structure { kind, name: name.to_string(), fields: Vec::new(), size: 0 };
        if structure.has_scope() {
            self.symbols.open(&name, Privacy::All);
        }
        self.pass.record = Some(structure);
        self.open(Stretch::Record, line);
        self.layout.save();
        self.layout.enter_at(0, Storage::Fields);
        Ok(())
    }

    pub(super) fn end_record(&mut self, word: Text<'_>, line: &Line) -> Result<(), Flaw> {
        self.close(word, |stretch| *stretch == Stretch::Record)?;
        let Some(mut structure) = self.pass.record.take() else { return Ok(()) };
        structure.size = self.layout.section().next;
        self.layout.restore();
        self.symbols.close_to(self.symbols.depth().saturating_sub(structure.has_scope().into()));
        if structure.name.is_empty() || structure.kind == Record::Enumeration {
            return Ok(());
        }
        let ty = Type { is_structure: true, ..Type::of_size(structure.size as u16) };
        let value = Amount { ty, ..structure.size.into() };
        let name = structure.name.clone();
        self.pass.structures.insert(self.dialect.key(&name).into_owned(), Rc::new(structure));
        let bound = self.symbols.bind((*name).into(), Some(value), Binding::Constant, &line.source);
        bound.map_err(|flaw| Flaw { span: word.span(), ..flaw })
    }

    /// Assembles a line as a member of the open structure or enumeration. Returns false if it is
    /// not one.
    pub(super) fn member(&mut self, statement: &Statement<'_>, line: &Line) -> Result<bool, Halt> {
        let Some(Structure { kind, size, .. }) = self.pass.record else { return Ok(false) };
        let Statement { word, operands, label, body, directive, .. } = *statement;
        match (kind, directive) {
            _ if body.is_empty() => return Ok(false),
            (Record::Enumeration, None | Some(Directive::Name(_))) => {
                let value = if label.is_some() { self.number(operands)? } else { Some(size) };
                let name = self.check_name(label.unwrap_or(body))?;
                self.symbols.bind(
                    name,
                    value.map(Amount::from),
                    Binding::Constant,
                    &line.source,
                )?;
                self.pass
                    .record
                    .iter_mut()
                    .for_each(|it| it.size = value.unwrap_or(0).wrapping_add(1));
            }
            // A field's name has no colon, so it was parsed as the statement's operation.
            (Record::Counted, None) => {
                let (name, here) = (self.check_name(word)?, self.layout.here());
                self.symbols.bind(name, Some(here), Binding::Constant, &line.source)?;
                self.counted(&Parser::of(self.dialect).unlabelled(operands))?;
            }
            (Record::Counted, Some(Directive::Data(_))) => self.counted(statement)?,
            (_, Some(Directive::Data(Data::Align | Data::Even))) => {
                return Err(body.flaw("the fields of a structure cannot be aligned").into());
            }
            (_, Some(Directive::Data(data))) => {
                let operands =
                    if operands.is_empty() { Text::new("0", word.span().start) } else { operands };
                let start = self.layout.section().next;
                self.data(data, &Statement { operands, ..*statement }, line)?;
                let (name, default) = (label.map(|name| name.to_string()), operands.to_string());
                let field = Field { name, data, default, size: self.layout.section().next - start };
                if let Some(structure) = &mut self.pass.record {
                    structure.fields.push(field);
                }
            }
            (_, None) => return Err(body.flaw("a structure can only hold plain data").into()),
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Reserves space for a structure field whose operand is its item count.
    fn counted(&mut self, field: &Statement<'_>) -> Result<(), Flaw> {
        let width = match field.directive {
            Some(Directive::Data(Data::Values(width) | Data::Reserve(width))) => width,
            Some(Directive::Record(Record::Field)) => 1,
            _ => return Err(field.body.flaw("expected the size of a field")),
        };
        let count = if field.operands.is_empty() { 1 } else { self.count(field.operands)? };
        self.advance(count.saturating_mul(width), field.body).map(drop)
    }

    pub(super) fn structure_named(&self, word: &str) -> Option<&Rc<Structure>> {
        self.pass.structures.get(&*self.dialect.key(word))
    }

    /// Data of a structure's type: MASM's `<1,,2>` and `DUP`s of them, or a plain list of values.
    pub(super) fn instances(
        &mut self,
        structure: &Structure,
        statement: &Statement<'_>,
        line: &Line,
    ) -> Result<(), Halt> {
        let (operands, syntax) = (statement.operands, self.dialect.syntax);
        if !self.dialect.has_types {
            return self.instance(structure, &token::split(operands, syntax), statement, line);
        }
        let (count, items) =
            self.split_dup(operands).map_or((None, operands), |it| (Some(it.0), it.1));
        self.repeated(count.map_or(Ok(1), |count| self.count(count))?, operands, &mut |this| {
            token::split_angled(items, syntax).into_iter().try_for_each(|item| {
                match item.as_str() {
                    "?" => Ok(this.advance(structure.size as usize, item).map(drop)?),
                    _ => this.instance(structure, &token::split(item, syntax), statement, line),
                }
            })
        })
    }

    fn instance(
        &mut self,
        structure: &Structure,
        values: &[Text<'_>],
        statement: &Statement<'_>,
        line: &Line,
    ) -> Result<(), Halt> {
        if let Some(extra) = values.get(structure.fields.len()) {
            return Err(extra.flaw(format!("`{}` has no field for this", structure.name)).into());
        }
        for (index, field) in structure.fields.iter().enumerate() {
            let at = statement.word.span().start;
            if let Some((label, name)) = statement.label.zip(field.name.as_ref())
                && structure.has_scope()
            {
                let (name, here) = (format!("{label}.{name}"), self.layout.here());
                self.symbols.bind(
                    Text::new(&name, at),
                    Some(here),
                    Binding::Constant,
                    &line.source,
                )?;
            }
            let given = values.get(index).copied().filter(|value| !value.is_empty());
            let operands = given.unwrap_or(Text::new(&field.default, at));
            let end = self.layout.section().next + field.size;
            self.data(field.data, &Statement { operands, ..*statement }, line)?;
            // A string that is shorter than its field is padded with spaces.
            let room = usize::try_from(end - self.layout.section().next);
            let room = room.map_err(|_| operands.flaw("this is too long for its field"))?;
            let is_string = field.default.starts_with(['\'', '"']);
            self.doubt_if(self.dialect.has_types && room > 0 && !is_string, Doubt::ShortField);
            self.emit(&vec![b' '; room], Content::Data, operands)?;
        }
        Ok(())
    }
}
