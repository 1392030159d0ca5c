//! The Z80's encoder, and the matching of operands to forms that it shares with the 8080's.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use super::forms::{FORMS, Form, Z80Operand};
use crate::cpu::{Encoder, Scope};
use crate::diagnostic::{Flaw, Text, did_you_mean};
use crate::expr::Syntax;

static MNEMONICS: LazyLock<Mnemonics> = LazyLock::new(|| Mnemonics::new("Z80", FORMS.iter()));

/// A chip's instructions, by name.
pub struct Mnemonics {
    chip: &'static str,
    /// Each mnemonic's forms, shortest first.
    forms: BTreeMap<&'static str, Vec<&'static Form>>,
    /// The names of registers and conditions, which are not read as expressions.
    names: BTreeSet<&'static str>,
}

impl Mnemonics {
    pub fn new(chip: &'static str, all: impl Iterator<Item = &'static Form>) -> Self {
        let mut forms = BTreeMap::<_, Vec<_>>::new();
        let mut names = BTreeSet::new();
        for form in all {
            forms.entry(form.mnemonic).or_default().push(form);
            names.extend(form.operands.iter().filter_map(|operand| match *operand {
                Z80Operand::Name(name) => Some(name),
                _ => None,
            }));
        }
        forms.values_mut().for_each(|forms| forms.sort_by_key(|form| form.length()));
        Self { chip, forms, names }
    }

    /// The register or condition with this spelling, in either case.
    pub fn name(&self, spelling: &str) -> Option<&'static str> {
        self.names.get(spelling.to_ascii_lowercase().as_str()).copied()
    }

    /// The forms of an instruction's mnemonic, and its operands.
    fn look_up<'a>(&self, text: Text<'a>) -> Result<(&[&'static Form], Vec<Text<'a>>), Flaw> {
        let text = text.trim();
        let end = text.find(|c: char| c.is_whitespace() || matches!(c, '(' | '[' | '\'' | '"'));
        let word = text.slice(..end.unwrap_or(text.len()));
        let mnemonic = word.to_ascii_lowercase();
        let forms = self.forms.get(mnemonic.as_str()).ok_or_else(|| {
            word.flaw(format!("the {} has no instruction `{word}`", self.chip))
                .with_help(did_you_mean(&mnemonic, self.forms.keys()))
        })?;
        Ok((forms, text.slice(word.len()..).operands()))
    }
}

/// The encoder for Zilog's or Intel's mnemonics.
pub struct NotationEncoder {
    pub mnemonics: &'static LazyLock<Mnemonics>,
    /// Reads the operands of an instruction whose mnemonic has this form, among others.
    pub read: for<'a> fn(&Form, Vec<Text<'a>>) -> Vec<WrittenOperand<'a>>,
}

pub static ZILOG: NotationEncoder = NotationEncoder { mnemonics: &MNEMONICS, read: read_zilog };

impl Encoder for NotationEncoder {
    fn syntax(&self) -> Syntax {
        Syntax::Zilog
    }

    fn knows(&self, word: &str) -> bool {
        self.mnemonics.forms.contains_key(word.to_ascii_lowercase().as_str())
    }

    fn encode(&self, instruction: Text<'_>, scope: &dyn Scope) -> Result<Vec<u8>, Flaw> {
        let (forms, operands) = self.mnemonics.look_up(instruction)?;
        let written = (self.read)(forms[0], operands);
        let mut fitting: Vec<&Form> =
            forms.iter().copied().filter(|form| fits(form, &written)).collect();
        narrow_by_number(&mut fitting, &written, scope)?;
        let long_enough = fitting.iter().find(|form| form.length() >= scope.least_length());
        match long_enough.or(fitting.last()) {
            Some(form) => emit(form, &written, scope),
            None => Err(no_such_form(self.mnemonics.chip, instruction.trim(), forms, &written)),
        }
    }
}

/// An operand as it is written.
#[derive(Clone, Copy)]
pub enum WrittenOperand<'a> {
    Name(&'static str),
    /// An index register in brackets, and the displacement with its sign.
    Indexed(&'static str, Text<'a>),
    /// An expression in brackets.
    At(Text<'a>),
    Value(Text<'a>),
}

impl<'a> WrittenOperand<'a> {
    fn read(text: Text<'a>) -> Self {
        let name = |spelling: &str| MNEMONICS.name(spelling);
        let Some(inside) = inside_brackets(text) else {
            return name(&text).map_or(Self::Value(text), Self::Name);
        };
        if let Some(name) = name(&format!("({inside})")) {
            return Self::Name(name);
        }
        let sign = inside.find(['+', '-']).unwrap_or(0);
        match name(inside[..sign].trim_end()) {
            Some(register @ ("ix" | "iy")) => Self::Indexed(register, inside.slice(sign..)),
            _ => Self::At(inside),
        }
    }
}

/// The text inside the brackets, if one pair encloses all of `text`, unlike in `(a + b) * (c + d)`.
fn inside_brackets(text: Text<'_>) -> Option<Text<'_>> {
    if !matches!(text.as_bytes(), [b'(', .., b')'] | [b'[', .., b']']) {
        return None;
    }
    let inside = text.slice(1..text.len() - 1);
    let mut depth = 0usize;
    let mut quote = None;
    for character in inside.chars() {
        match (quote, character) {
            (Some(open), _) if character == open => quote = None,
            (None, '\'' | '"') => quote = Some(character),
            (None, '(' | '[') => depth += 1,
            (None, ')' | ']') => depth = depth.checked_sub(1)?,
            _ => {}
        }
    }
    Some(inside.trim())
}

/// Reads operands in Zilog's notation, and rewrites the variants that other assemblers allow as the
/// data book has them.
fn read_zilog<'a>(form: &Form, operands: Vec<Text<'a>>) -> Vec<WrittenOperand<'a>> {
    let mut written = Vec::from_iter(operands.into_iter().map(WrittenOperand::read));
    match (form.mnemonic, written.as_slice()) {
        ("add" | "adc" | "sbc", [_]) => written.insert(0, WrittenOperand::Name("a")),
        ("sub" | "and" | "xor" | "or" | "cp", [WrittenOperand::Name("a"), _]) => {
            _ = written.remove(0)
        }
        ("ex", [WrittenOperand::Name("af"), WrittenOperand::Name("af")]) => {
            written[1] = WrittenOperand::Name("af'")
        }
        _ => {}
    }
    written
}

fn fits(form: &Form, written: &[WrittenOperand<'_>]) -> bool {
    let fits = |pair: (&Z80Operand, &WrittenOperand<'_>)| match (*pair.0, *pair.1) {
        (Z80Operand::Name(wanted), WrittenOperand::Name(name))
        | (Z80Operand::Indexed(wanted), WrittenOperand::Indexed(name, _)) => wanted == name,
        (Z80Operand::Indexed("ix"), WrittenOperand::Name("(ix)"))
        | (Z80Operand::Indexed("iy"), WrittenOperand::Name("(iy)"))
        | (Z80Operand::AtPort | Z80Operand::AtWord, WrittenOperand::At(_))
        | (Z80Operand::Number(_) | Z80Operand::Byte | Z80Operand::Word, WrittenOperand::Value(_))
        | (Z80Operand::Relative, WrittenOperand::Value(_)) => true,
        _ => false,
    };
    form.operands.len() == written.len() && form.operands.iter().zip(written).all(fits)
}

/// For `bit`, `rst`, `im` and the like: keeps the forms whose opcode encodes the number written.
fn narrow_by_number(
    forms: &mut Vec<&Form>,
    written: &[WrittenOperand<'_>],
    scope: &dyn Scope,
) -> Result<(), Flaw> {
    let number = |form: &Form| match form.operands.first() {
        Some(&Z80Operand::Number(number)) => Some(i64::from(number)),
        _ => None,
    };
    let choices: Vec<i64> = forms.iter().filter_map(|form| number(form)).collect();
    let ([_, ..], [WrittenOperand::Value(text), ..]) = (choices.as_slice(), written) else {
        return Ok(());
    };
    let value = scope.value(*text)?;
    if value.is_known && !choices.contains(&value.number) {
        let mnemonic = forms[0].mnemonic;
        let wrong = value.number;
        let choices: Vec<String> = choices.iter().map(i64::to_string).collect();
        return Err(text.flaw(format!("`{mnemonic}` takes {}, not {wrong}", choices.join(", "))));
    }
    forms.retain(|form| !value.is_known || number(form) == Some(value.number));
    Ok(())
}

fn emit(form: &Form, written: &[WrittenOperand<'_>], scope: &dyn Scope) -> Result<Vec<u8>, Flaw> {
    let mut bytes = form.prefix.clone();
    bytes.resize(form.length(), 0);
    bytes[form.opcode_offset()] = form.opcode;
    for ((operand, offset), written) in form.fields().zip(written) {
        let (WrittenOperand::Indexed(_, text)
        | WrittenOperand::At(text)
        | WrittenOperand::Value(text)) = *written
        else {
            continue;
        };
        let value = scope.value(text)?;
        let within = |range: RangeInclusive<i64>, what: &str| {
            let fits = !value.is_known || range.contains(&value.number);
            let flaw = || text.flaw(format!("{} does not fit in {what}", value.number));
            fits.then_some(value.number).ok_or_else(flaw)
        };
        let field = match operand {
            Z80Operand::Name(_) | Z80Operand::Number(_) => continue,
            // A mask such as `not 80h` is as low as -256.
            Z80Operand::Byte => within(-0x100..=0xFF, "a byte")?,
            Z80Operand::AtPort => within(0..=0xFF, "a port number of 8 bits")?,
            Z80Operand::Word | Z80Operand::AtWord => within(-0x1_0000..=0xFFFF, "a word")?,
            // Old sources give a negative displacement as its byte.
            Z80Operand::Indexed(_) => within(-0x80..=0xFF, "a displacement, from -128 to 255")?,
            Z80Operand::Relative => distance(within(-0x80..=0x1_0080, "an address")?, text, scope)?,
        };
        bytes[offset..][..operand.width()].copy_from_slice(&field.to_le_bytes()[..operand.width()]);
    }
    Ok(bytes)
}

/// How far `target` lies from the end of a relative jump. The program counter wraps.
fn distance(target: i64, text: Text<'_>, scope: &dyn Scope) -> Result<i64, Flaw> {
    let distance = target.wrapping_sub(scope.here() + 2) as i16;
    i8::try_from(distance).map(i64::from).map_err(|_| {
        text.flaw(format!("the target is {distance} bytes away, outside -128 to 127"))
            .with_help("`jp` reaches any address".to_owned())
    })
}

fn no_such_form(
    chip: &str,
    instruction: Text<'_>,
    forms: &[&Form],
    written: &[WrittenOperand<'_>],
) -> Flaw {
    let mnemonic = forms[0].mnemonic;
    let unbracketed = Vec::from_iter(written.iter().map(|&operand| match operand {
        WrittenOperand::At(text) => WrittenOperand::Value(text),
        other => other,
    }));
    let help = forms.iter().any(|form| fits(form, &unbracketed)).then(|| {
        "brackets around a whole operand mean memory; leave them out to mean the number".to_owned()
    });
    let message = match written.len() {
        count if forms.iter().any(|form| form.operands.len() == count) => {
            format!("the {chip} has no `{mnemonic}` with these operands")
        }
        0 => format!("`{mnemonic}` needs an operand"),
        1 => format!("`{mnemonic}` does not take one operand"),
        count => format!("`{mnemonic}` does not take {count} operands"),
    };
    instruction.flaw(message).with_help(help)
}
