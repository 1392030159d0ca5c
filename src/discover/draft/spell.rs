//! Formats addresses, variables and squares as manifest text.

use toml_edit::{Array, InlineTable, Value};

use super::super::generator::{Coding, Field, Operand, Point};
use super::super::layout::Numbering;
use super::super::memory::{Change, Variable};
use super::Draft;
use crate::cpu::Model;
use crate::image::Address;

/// Addresses below this are written as numbers, as any small constant's symbol might match them.
const LEAST_NAMED: u32 = 0x20;
/// An address further than this from the label before it is taken to have no label.
const LONGEST_OFFSET: u32 = 0x400;
/// A TOML list whose text is longer than this is written with one item per line.
const LONGEST_LINE: usize = 88;

impl Draft<'_> {
    fn model(&self) -> &'static Model {
        self.computer.program().model
    }

    /// Names an address: by a symbol equal to `pointer`, or else as `label + offset` for `at`.
    fn name(&self, pointer: u32, at: Address, unit: u32) -> Option<String> {
        let image = &self.computer.program().image;
        let is_plain = |name: &str| {
            name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
                && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
                && self.model().register(name).is_none()
        };
        let labelled = image.labels.describe(at, unit).and_then(|text| {
            let label = text.split('+').next()?.trim();
            let offset = pointer.checked_sub(image.symbols.get(label)?.try_into().ok()?)?;
            (is_plain(label) && offset < LONGEST_OFFSET).then(|| plus(label, offset.into()))
        });
        let mut exact = image
            .symbols
            .iter()
            .filter(|&(name, value)| value == i64::from(pointer) && is_plain(name));
        labelled
            .or_else(|| exact.next().map(|(name, _)| name.to_owned()))
            .filter(|_| pointer >= LEAST_NAMED)
    }

    /// A data pointer as manifest text: a symbol if one fits, or else hex.
    pub fn data(&self, pointer: u32) -> String {
        self.name(pointer, self.space.origin + pointer, 1)
            .unwrap_or_else(|| format!("{pointer:#06X}"))
    }

    /// An instruction's address as manifest text: a symbol if one fits, or else hex.
    pub fn code(&self, at: Address) -> String {
        let pointer = self.space.code_pointer(at);
        self.name(pointer, at, self.model().code_unit).unwrap_or_else(|| format!("{pointer:#06X}"))
    }

    /// A code pointer as manifest text.
    pub(super) fn routine(&self, pointer: u32) -> String {
        self.code(self.space.code_address(pointer))
    }

    /// A breakpoint as a TOML table with `at` and `sp`.
    pub(super) fn moment(&self, point: Point) -> InlineTable {
        InlineTable::from_iter([("at", expression(self.code(point.at))), ("sp", number(point.sp))])
    }

    /// A register or memory location as manifest text.
    pub fn variable(&self, variable: Variable) -> String {
        match variable {
            Variable::Register(register) => self.model().registers[register.0].name.to_owned(),
            Variable::Memory { at, width } => {
                let size = ["", "word", "", "dword"][width as usize - 1];
                format!("{size}[{}]", self.data(at))
            }
        }
    }

    /// The manifest step that assigns a value to a variable.
    pub(super) fn assignment(&self, (variable, value): Change) -> String {
        format!("{} = {}", self.variable(variable), digits(value))
    }

    pub(super) fn operand(&self, operand: Operand) -> String {
        match operand {
            Operand::Direct(variable) if variable.bits(self.model()) > 8 => {
                format!("({} & 0xFF)", self.variable(variable))
            }
            Operand::Direct(variable) => self.variable(variable),
            Operand::Indirect(base, offset) => {
                format!("[{}]", plus(&self.variable(base), offset.into()))
            }
            Operand::Paired(pair, offset) => {
                let [low, high] = pair.map(|it| self.variable(it));
                format!("[{}]", plus(&format!("{low} + 256 * {high}"), offset.into()))
            }
            Operand::Listed(offset) => format!("[{}]", plus("list.entry", offset.into())),
            Operand::Packed { offset, shift, mask } => {
                let word = format!("word[{}]", plus("list.entry", offset.into()));
                format!("(({word} >> {shift}) & {mask:#04X})")
            }
        }
    }

    /// The expression that gives one of a move's squares, as a square number.
    pub(super) fn field(&self, Field { operand, coding }: Field) -> String {
        let value = self.operand(operand);
        match coding {
            Coding::Number(0) => value,
            Coding::Bits(mask) => format!("{value} & {mask:#04X}"),
            Coding::Number(bias) => format!("({value} - {bias:#04X}) & 0xFF"),
            Coding::Slot { at, stride: 1 } => format!("[{} + {value}]", self.data(at)),
            Coding::Slot { at, stride } => format!("[{} + {stride} * {value}]", self.data(at)),
            Coding::Coordinates { rank, first, step } => {
                let Numbering { a1, file: across, rank: up } = self.layout.numbering;
                let [across, up] = [across * i32::from(step[0]), up * i32::from(step[1])];
                let zero = a1 - across * i32::from(first[0]) - up * i32::from(first[1]);
                plus(&format!("{across} * {value} + {up} * {}", self.operand(rank)), zero.into())
            }
        }
    }
}

/// `text + offset`, as a person would write it.
pub fn plus(text: &str, offset: i64) -> String {
    let sign = if offset < 0 { '-' } else { '+' };
    if offset == 0 {
        text.to_owned()
    } else {
        format!("{text} {sign} {}", digits(offset.unsigned_abs() as u32))
    }
}

/// A number in an expression, in hex unless it is small.
pub fn digits(value: u32) -> String {
    if value < 16 { value.to_string() } else { format!("{value:#04X}") }
}

/// An expression as a TOML value: an integer if it is one, or else a string.
pub fn expression(text: String) -> Value {
    text.parse().ok().filter(Value::is_integer).unwrap_or_else(|| text.into())
}

/// A number as a TOML value.
pub fn number(value: u32) -> Value {
    expression(digits(value))
}

/// A round number of cycles that is more than `cycles`.
pub fn budget(cycles: u64) -> Value {
    expression(format!("{}_000_000", cycles / 1_000_000 + 1))
}

/// A TOML list of numbers, or a single number if they are all equal.
pub fn numbers(values: &[u32]) -> Value {
    match values {
        [first, rest @ ..] if rest.iter().all(|value| value == first) => number(*first),
        _ => values.iter().map(|&value| number(value)).collect(),
    }
}

/// A list, on one line if it fits.
pub fn list(items: impl IntoIterator<Item = impl Into<Value>>) -> Value {
    let mut array = Array::from_iter(items);
    if array.to_string().len() > LONGEST_LINE {
        array.iter_mut().for_each(|item| item.decor_mut().set_prefix("\n    "));
        array.set_trailing("\n");
        array.set_trailing_comma(true);
    }
    array.into()
}

/// Key codes as a TOML string.
pub fn keys(codes: &[u8]) -> Value {
    String::from_iter(codes.iter().copied().map(char::from)).into()
}

/// A square numbering as the value of the manifest's `squares` key.
pub fn squares(Numbering { a1, file, rank }: Numbering) -> Value {
    match (a1, file, rank) {
        (0, 1, 16) => "0x88".into(),
        (0x70, 1, -16) => "0x88-a8".into(),
        (21, 1, 10) => "10x12".into(),
        (91, 1, -10) => "10x12-a8".into(),
        (0, 1, 8) => "8x8".into(),
        (56, 1, -8) => "8x8-a8".into(),
        _ => [("a1", a1), ("file", file), ("rank", rank)]
            .map(|(key, it)| (key, i64::from(it)))
            .into_iter()
            .collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::{expression, keys, numbers, plus};

    #[test]
    fn numbers_keep_their_hex_and_labels_are_strings() {
        assert_eq!(expression("0x1F".to_owned()).to_string(), "0x1F");
        assert_eq!(expression(plus("board", 33)).to_string(), "\"board + 0x21\"");
        assert_eq!(numbers(&[7, 7]).to_string(), "7");
    }

    #[test]
    fn any_keys_read_back() {
        let all = Vec::from_iter(0..=u8::MAX);
        let read: toml_edit::Value = keys(&all).to_string().parse().unwrap();
        assert!(read.as_str().unwrap().chars().map(u32::from).eq(0..256));
    }
}
