//! Compares a data directive with its printed bytes.

use super::{Comparison, Judge, Verdict};
use crate::diagnostic::Text;
use crate::expr::Syntax;
use crate::listing::evaluate::{Evaluation, Evaluator, Trust, dialects};
use crate::listing::notation;
use crate::listing::read::{Cell, Entry, Object, Operation, Radix, Statement};
use crate::syntax::{Dialect, Effect, Notation};

/// The size limits in bytes for a whole data statement, and for one list within it.
const LIMITS: (usize, usize) = (1 << 24, 1 << 12);
/// The fewest bytes that an assembler prints when it truncates a long table.
const SHORTEST_CUT: usize = 3;
/// The text directives that do not mark their last character.
const PLAIN_TEXT: [&str; 3] = ["asc", "fcc", "dm"];
/// The reason given for not checking text whose codes may not be ASCII's.
pub const RECODED: &str = "its text may be in another character set";
/// The reason given for not checking a string in a list of words.
pub const WIDE_TEXT: &str = "assemblers differ on how words hold text";
/// The reason given for not checking room that is filled with more than one value.
pub const PATTERN: &str = "assemblers differ on how a pattern fills room";
/// The reason given for not checking text of which some bytes may have bit 7 set.
pub const MARKED: &str = "assemblers differ on which of its bytes are marked";

/// The bytes of a data directive: a list and a repeat count.
#[derive(Clone, Debug, Default)]
pub struct Table {
    /// The bytes of one repetition, with `None` for an unknown value.
    list: Vec<Option<u8>>,
    count: usize,
    /// Whether the source states only a length, so that the printed bytes must be trusted.
    is_bare_count: bool,
}

impl Table {
    fn repeated(list: Vec<Option<u8>>, count: i64) -> Result<Self, String> {
        let fits =
            |count: &usize| count.checked_mul(list.len()).is_some_and(|length| length <= LIMITS.0);
        let count = usize::try_from(count).ok().filter(fits).ok_or("its count is out of range")?;
        Ok(Self { list, count, is_bare_count: false })
    }

    /// The total number of bytes, including repetitions.
    pub fn length(&self) -> usize {
        self.list.len() * self.count
    }

    /// Whether the directive only reserves memory.
    pub fn is_blank(&self) -> bool {
        self.list.iter().all(Option::is_none)
    }

    /// Whether any value in the directive is unknown.
    pub fn has_unknown_values(&self) -> bool {
        !self.is_bare_count && self.list.contains(&None)
    }

    /// Whether the directive has bytes that the printed `cells` do not show.
    pub fn adds_to(&self, cells: &[Cell]) -> bool {
        self.length() > cells.len() || cells.contains(&Cell::Reserved)
    }

    /// Whether the directive's list, not counting its repetitions, has a value after the first
    /// `count` bytes.
    pub fn has_values_after(&self, count: usize) -> bool {
        self.list.iter().skip(count).any(Option::is_some)
    }

    pub fn bytes(&self) -> impl Iterator<Item = Option<u8>> {
        self.list.iter().copied().cycle().take(self.length())
    }

    /// Converts a string to the stored form that best matches `cells`. Text directives differ on a
    /// zero terminator, and on setting bit 7 of every character, the last, or all but the last.
    fn into_stored(self, cells: &[Cell]) -> Self {
        let last = self.list.len().saturating_sub(1);
        let marked = |(others, end): (u8, u8)| {
            let mark = |(at, byte): (usize, &Option<u8>)| {
                byte.map(|byte| byte | if at == last { end } else { others })
            };
            Self { list: self.list.iter().enumerate().map(mark).collect(), ..self }
        };
        let forms = [(0, 0), (0x80, 0x80), (0, 0x80), (0x80, 0)].map(marked);
        let mut text = forms.into_iter().min_by_key(|it| it.differences(cells)).unwrap_or(self);
        if text.count == 1 && cells.get(text.list.len()..) == Some(&[Cell::Known(0)]) {
            text.list.push(Some(0));
        }
        text
    }

    /// How many of the printed `cells` differ from this table's bytes.
    pub fn differences(&self, cells: &[Cell]) -> usize {
        let differ = |(byte, cell): &(Option<u8>, &Cell)| {
            byte.zip(cell.known()).is_some_and(|(a, b)| a != b)
        };
        self.bytes().zip(cells).filter(differ).count()
    }

    /// Reorders the bytes of `object` to best match this table. Assemblers that agree on the byte
    /// order of instruction words may still print data words differently. `width` is
    /// the size of the directive's items.
    pub fn arranged(&self, object: &Object, width: usize) -> Option<Object> {
        let length = object.len();
        let mut orders: Vec<Vec<usize>> = Vec::new();
        // Reversing four bytes of a list of words would also exchange two of its items.
        let masks: &[usize] = if width == 2 { &[1] } else { &[1, 3] };
        for mask in masks.iter().filter(|&mask| object.has_words && length.is_multiple_of(mask + 1))
        {
            orders.push((0..length).map(|at| at ^ mask).collect());
        }
        if let [_, _, Cell::Known(0xFF), Cell::Known(0xFF)] = object.cells[..]
            && self.length() != 4
        {
            // avra prints a negative word as FFFFxxxx.
            orders.push(vec![0, 1]);
        }
        if length > self.length() + 1 {
            // avra prints a negative byte as FFFFFFxx.
            let (mut at, mut kept) = (0, Vec::new());
            for byte in self.bytes().take(length) {
                let has_spare = length.saturating_sub(at) >= self.length() - kept.len() + 3;
                let is_extended = object.cells.get(at..at + 3) == Some(&[Cell::Known(0xFF); 3]);
                at += if has_spare && is_extended && byte.is_none_or(|byte| byte >= 0x80) {
                    3
                } else {
                    0
                };
                kept.push(at);
                at += 1;
            }
            orders.push(kept.into_iter().chain(at..length).filter(|&at| at < length).collect());
        }
        let misfit = |object: &Object| {
            self.differences(&object.cells) + object.len().saturating_sub(self.length())
        };
        let others = orders.into_iter().map(|order| object.rearranged(order.into_iter()));
        others.min_by_key(misfit).filter(|other| misfit(other) < misfit(object))
    }
}

impl Judge<'_> {
    /// The bytes that an entry's data directive gives.
    pub fn table(&self, index: usize, entry: &Entry<'_>) -> Option<Table> {
        let statement = entry.statement.endings(self.layout.comments)[0];
        let evaluator = self.evaluator(index, entry, Trust::Firm);
        self.lay_out(index, entry, &statement, &evaluator).ok()
    }

    /// Whether the bytes of `table` that `cells` omit are certain: the same for every assembler,
    /// and for every possible value of the names.
    pub fn is_sure(&self, index: usize, entry: &Entry<'_>, table: &Table, cells: &[Cell]) -> bool {
        let statement = entry.statement.endings(self.layout.comments)[0];
        let laid_out = |trust| {
            let evaluator = self.evaluator(index, entry, trust);
            (self.lay_out(index, entry, &statement, &evaluator).ok(), evaluator.into_notes())
        };
        let hidden = |table: &Table| -> Vec<_> {
            // In a repeated table, compare the whole list, since the hidden copies repeat all of
            // it.
            let skipped = if table.count > 1 {
                0
            } else {
                cells.iter().take_while(|it| it.known().is_some()).count()
            };
            table.list.iter().copied().skip(skipped).collect()
        };
        let (ours, (_, notes)) = (hidden(table), laid_out(Trust::Firm));
        let differs = |number| {
            let (other, notes) = laid_out(Trust::Dialect(number));
            other.is_some_and(|other| !notes.has_unknown && hidden(&other) != ours)
        };
        let is_unknown = (notes.has_unknown || table.is_bare_count) && ours.contains(&None);
        if table.is_blank() {
            return !is_unknown;
        }
        // AVR assemblers differ on `PC` within a list.
        let has_pc =
            notation::words(&statement.operands).any(|(_, it)| it.eq_ignore_ascii_case("pc"));
        !(is_unknown
            || has_pc
            || notes.has_rival
            || statement.operands.contains('\\')
            || (0..dialects(self.layout).count()).any(differs))
    }

    pub(super) fn compare_data(
        &self,
        index: usize,
        entry: &Entry<'_>,
        statement: &Statement<'_>,
    ) -> Comparison {
        self.with_each_trust(entry, |trust| {
            let evaluator = self.evaluator(index, entry, trust);
            let table = self.lay_out(index, entry, statement, &evaluator);
            let verdict = table
                .map_or_else(Verdict::Unchecked, |table| self.verdict(entry, statement, &table));
            Comparison { verdict, notes: evaluator.into_notes(), votes: Vec::new() }
        })
    }

    /// The bytes of a list that is cut off at the page's edge, if the items before its last
    /// disagree with them.
    pub(super) fn differing_before_cut(
        &self,
        index: usize,
        entry: &Entry<'_>,
        statement: &Statement<'_>,
    ) -> Option<Vec<u8>> {
        let Some(Effect::Values(_)) = statement.directive() else { return None };
        let operands = statement.operands.slice(..statement.operands.rfind(',')?);
        let evaluator = self.evaluator(index, entry, Trust::Firm);
        let table =
            self.lay_out(index, entry, &Statement { operands, ..*statement }, &evaluator).ok()?;
        let mut bytes = entry.bytes(self.layout)?;
        bytes
            .iter_mut()
            .zip(table.bytes())
            .for_each(|(byte, given)| *byte = given.unwrap_or(*byte));
        let notes = evaluator.into_notes();
        let is_sure =
            !notes.is_doubtful() && !notes.depends_on_dialect && !entry.object.is_unlinked();
        (is_sure && table.differences(&entry.object.cells) > 0).then_some(bytes)
    }

    /// Checks repeated data that the listing abbreviates. It agrees if its length matches the
    /// addresses or the printed count, and each of its values appears.
    pub(super) fn compare_abridged(&self, index: usize, entry: &Entry<'_>) -> Option<Comparison> {
        let table = self.table(index, entry).filter(|_| entry.statement.is_data())?;
        let object = &entry.object;
        let is_shown =
            |byte: u8| object.repeated.contains(&byte) || object.cells.contains(&Cell::Known(byte));
        let is_counted = object.counts.contains(&table.count) || is_shown(table.count as u8);
        let is_as_long = entry.room.map_or(is_counted, |room| room == table.length());
        (is_as_long && table.list.iter().flatten().all(|&byte| is_shown(byte)))
            .then(|| Comparison::of(Verdict::Agrees(Cell::zero_filled(&object.cells))))
    }

    fn verdict(&self, entry: &Entry<'_>, statement: &Statement<'_>, table: &Table) -> Verdict {
        let cells = &entry.object.cells;
        let (shown, length) = (cells.len(), table.length());
        // avra shows only the first word of a list.
        let shortest = if self.layout.unit > 1 { 2 } else { SHORTEST_CUT };
        let is_cut =
            shown < length && (shown >= shortest || table.count > 1) && entry.room != Some(shown);
        let is_padded = shown == length.next_multiple_of(self.layout.unit as usize);
        let is_reserve = statement.is_reserve();
        let differences = table.differences(cells);
        let filled = |(at, byte): (usize, Option<u8>)| {
            byte.or(cells.get(at).and_then(|cell| cell.known())).unwrap_or(0)
        };
        if differences == 0 && (shown == length || is_cut || is_padded || is_reserve) {
            let bytes = table.bytes().chain([None]).take(shown).enumerate().map(filled);
            return Verdict::Agrees(bytes.collect());
        }
        let is_text = statement.operands.contains(['\'', '"']);
        if is_text && shown > length && matches!(statement.directive(), Some(Effect::Values(2..))) {
            return Verdict::Unchecked(WIDE_TEXT.to_owned());
        }
        // Many wrong characters suggest another character set, not a misprint.
        // CP/M 1's ASM makes capitals of a string.
        let capitals = table.list.iter().map(|byte| byte.map(|it| it.to_ascii_uppercase()));
        let is_in_capitals = Table { list: capitals.collect(), ..*table }.differences(cells) == 0;
        let is_recoded = differences > 2 || differences == 2 && (shown == 2 || is_in_capitals);
        if is_text && (is_recoded || statement.operands.contains('\\')) {
            return Verdict::Unchecked(RECODED.to_owned());
        }
        let length = if is_cut || is_reserve || table.count > 1 { shown } else { length };
        Verdict::Differs(table.bytes().take(length).enumerate().map(filled).collect())
    }

    fn lay_out(
        &self,
        index: usize,
        entry: &Entry<'_>,
        statement: &Statement<'_>,
        evaluator: &Evaluator<'_>,
    ) -> Result<Table, String> {
        if let Some(table) = counted_by_pasmo(statement) {
            return table;
        }
        let untabbed = entry.untabbed(&statement.operands);
        let operands =
            self.symbols.expand(untabbed.as_deref().unwrap_or(&statement.operands), index);
        let is_bare_hex = self.layout.radix == Radix::Hex
            && matches!(statement.directive(), Some(Effect::Values(_)));
        let marked =
            is_bare_hex.then(|| notation::marked_as_hex(&format!(" {operands}"), self.layout));
        let operands = Text::from(marked.as_deref().unwrap_or(&operands));
        let list = List { evaluator, dialect: self.layout.dialect };
        match statement.directive() {
            Some(Effect::Values(width)) => {
                // A final comma adds a zero in some assemblers, and nothing in others.
                let closed = operands.strip_suffix(',').map(|it| list.values(it.into(), width));
                let fitting =
                    closed.and_then(Result::ok).filter(|it| it.length() == entry.object.len());
                fitting.map_or_else(|| list.values(operands, width), Ok)
            }
            Some(Effect::Text) => list.text(operands, &statement.word, &entry.object),
            Some(Effect::Hex) => {
                let bytes = hex::decode(operands.replace([' ', '\t', ','], ""));
                let bytes = bytes.map_err(|_| "its operands are not pairs of hex digits")?;
                Table::repeated(bytes.into_iter().map(Some).collect(), 1)
            }
            // In objdump's AVR output, `.byte` emits a value, where Atmel's `.byte` reserves space.
            Some(Effect::Reserve(1)) if self.layout.unit < self.layout.model.code_unit => {
                list.values(operands, 1)
            }
            Some(Effect::Reserve(width)) => match operands.operands()[..] {
                [count] => Table::repeated(vec![None; width], list.count(count)?),
                [count, fill] => {
                    let pattern = list.value(fill, width)?;
                    // To 64tass, `$1234` is a pattern of two bytes.
                    let is_wide = statement.word.eq_ignore_ascii_case(".fill")
                        && fill.len() > "$FF".len()
                        && fill
                            .strip_prefix('$')
                            .is_some_and(|it| u32::from_str_radix(it, 16).is_ok());
                    if pattern.len() != width || is_wide {
                        return Err(PATTERN.to_owned());
                    }
                    Table::repeated(pattern, list.count(count)?)
                }
                _ => Err("its operands are not a count and a value".to_owned()),
            },
            _ => {
                let starts = notation::words(&operands)
                    .skip(1)
                    .map(|(at, _)| (at, Statement::read(operands.slice(at..), self.layout)));
                let mut starts = starts.take(32).filter(|(_, inner)| {
                    inner.label.is_none() && inner.directive() != Some(Effect::Repeat)
                });
                let (at, inner) = starts
                    .find(|(_, inner)| inner.is_data() || inner.operation == Operation::Instruction)
                    .ok_or("it repeats nothing known")?;
                let count = list.count(operands.slice(..at))?;
                let once = if inner.is_data() {
                    self.lay_out(index, entry, &inner, evaluator)?
                } else {
                    self.instance(index, entry, &inner, count)?
                };
                Table::repeated(once.list, count.saturating_mul(once.count as i64))
            }
        }
    }

    /// The bytes of an instruction that `times` repeats.
    fn instance(
        &self,
        index: usize,
        entry: &Entry<'_>,
        inner: &Statement<'_>,
        count: i64,
    ) -> Result<Table, String> {
        let length = entry.object.len() / usize::try_from(count).unwrap_or(1).max(1);
        let object =
            entry.object.rearranged(0..if length > 0 { length } else { entry.object.len() });
        match self.compare_instruction(index, &Entry { object, ..entry.clone() }, inner).verdict {
            Verdict::Agrees(bytes) | Verdict::Differs(bytes) => {
                Table::repeated(bytes.into_iter().map(Some).collect(), 1)
            }
            Verdict::Unchecked(reason) => Err(reason),
        }
    }
}

/// The table of pasmo's `DEFB of 20 bytes`, which it lists in the place of the source.
fn counted_by_pasmo(statement: &Statement<'_>) -> Option<Result<Table, String>> {
    let mut words = statement.operands.strip_prefix("of ")?.split(' ');
    let count = words.next()?.parse().ok()?;
    let width = if words.next()?.starts_with("word") { 2 } else { 1 };
    Some(Table::repeated(vec![None; width], count).map(|it| Table { is_bare_count: true, ..it }))
}

/// Evaluates the operands of a data directive into bytes.
struct List<'e, 's> {
    evaluator: &'e Evaluator<'s>,
    dialect: &'static Dialect,
}

impl List<'_, '_> {
    fn count(&self, text: Text<'_>) -> Result<i64, String> {
        match self.evaluator.value_of(text).map_err(|flaw| flaw.message)? {
            Evaluation::Known(count) => Ok(count),
            Evaluation::Unknown(_) => Err("its count is not known".to_owned()),
        }
    }

    fn values(&self, text: Text<'_>, width: usize) -> Result<Table, String> {
        let operands = text.operands();
        let mut list = Vec::new();
        for &operand in &operands {
            self.evaluator.list_offset.set(list.len());
            let Some((at, _)) =
                notation::words(&operand).find(|(_, word)| word.eq_ignore_ascii_case("dup"))
            else {
                list.extend(self.value(operand, width)?);
                continue;
            };
            let inner = operand.slice(at + "dup".len()..).trim();
            // ASL allows a `DUP` list without brackets.
            let list_in = inner.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
            let inner = list_in.unwrap_or(&inner);
            if notation::words(inner).filter(|(_, it)| it.eq_ignore_ascii_case("dup")).count() >= 8
            {
                return Err("its DUPs are nested too deeply".to_owned());
            }
            let inner = self.values(inner.into(), width)?;
            let table = Table::repeated(
                inner.list,
                self.count(operand.slice(..at))?.saturating_mul(inner.count as i64),
            )?;
            if operands.len() == 1 {
                return Ok(table);
            }
            if list.len() + table.length() > LIMITS.1 {
                return Err("it is too long".to_owned());
            }
            list.extend(table.bytes());
        }
        if list.is_empty() { Err("it has no values".to_owned()) } else { Table::repeated(list, 1) }
    }

    /// The bytes of the directive for text that `word` names, in the form that `object` shows.
    fn text(&self, operands: Text<'_>, word: &str, object: &Object) -> Result<Table, String> {
        let word = word.trim_start_matches('.').to_ascii_lowercase();
        let mut text = self.values(operands, 1)?;
        let has_zero = word.ends_with('z') || word == "null";
        let is_cut = object.is_abridged || object.len() < text.length() + usize::from(has_zero);
        if is_cut && !has_zero && !PLAIN_TEXT.contains(&word.as_str()) {
            return Err("its last byte is not shown, and may have a mark".to_owned());
        }
        // sjasmplus marks the end of each string in a list.
        let marked = object.cells.iter().filter(|it| it.known().is_some_and(|byte| byte >= 0x80));
        if word == "dc" && operands.operands().len() > 1 && marked.count() > 0 {
            return Err(MARKED.to_owned());
        }
        text = text.into_stored(&object.cells);
        if is_cut && has_zero {
            text.list.push(Some(0));
        }
        Ok(text)
    }

    fn value(&self, text: Text<'_>, width: usize) -> Result<Vec<Option<u8>>, String> {
        match self.string(text) {
            Some(_) if !text.is_ascii() => return Err(RECODED.to_owned()),
            Some(bytes) if width == 1 => return Ok(bytes.into_iter().map(Some).collect()),
            Some(bytes) if !(1..=width).contains(&bytes.len()) => return Err(WIDE_TEXT.to_owned()),
            _ => {}
        }
        let lower = text.to_ascii_lowercase();
        let is_offset = self.dialect.habits.notation == Notation::X86
            && (lower.starts_with("offset ") || lower.starts_with("offset\t"));
        // SDCC prefixes data values with `#`, as it does immediate operands.
        let mark = if is_offset { "offset".len() } else { usize::from(lower.starts_with("#0x")) };
        let text = text.slice(mark..);
        Ok(match self.evaluator.value_of(text) {
            _ if text.as_str() == "?" => vec![None; width],
            Ok(Evaluation::Known(value)) => {
                value.to_le_bytes()[..width].iter().copied().map(Some).collect()
            }
            Ok(Evaluation::Unknown(_)) => vec![None; width],
            Err(flaw) => return Err(flaw.message),
        })
    }

    /// The bytes of an operand that is one string, with a doubled quote standing for one.
    fn string(&self, text: Text<'_>) -> Option<Vec<u8>> {
        let [own, _] = self.evaluator.syntaxes();
        let read = |syntax: Syntax| {
            syntax.string(syntax.string_token(text).filter(|token| token.len() == text.len())?).ok()
        };
        read(own).or_else(|| read(Syntax::Mos))
    }
}
