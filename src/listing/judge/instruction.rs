//! Compares an instruction with its printed bytes.
//!
//! The source is assembled, and agrees if the result disassembles as the printed bytes do. An
//! operand whose value is not known is tried with each number in that disassembly.

use std::cell::{OnceCell, RefCell};

use super::{Comparison, Judge, Verdict, Vote};
use crate::cpu::{Instruction, Scope, Value};
use crate::diagnostic::{Flaw, Text};
use crate::expr;
use crate::expr::{Kind, Syntax};
use crate::listing::evaluate::{Equation, Evaluation, Evaluator, Trust};
use crate::listing::notation;
use crate::listing::notation::Context;
use crate::listing::read::{Cell, Entry, Layout, Statement};
use crate::syntax::Notation;

/// An instruction's printed bytes.
struct Printed<'l> {
    layout: &'l Layout,
    here: i64,
    cells: Vec<Cell>,
    /// The printed bytes, with 0 for any that is unknown.
    bytes: Vec<u8>,
    meaning: OnceCell<Option<Instruction>>,
}

impl Printed<'_> {
    fn meaning(&self) -> Option<&Instruction> {
        self.meaning.get_or_init(|| notation::whole(&self.bytes, self.here, self.layout)).as_ref()
    }

    /// The printed bytes with unknown ones filled in from `encoded`, if both are the same
    /// instruction.
    fn fitting(&self, encoded: &[u8]) -> Option<Vec<u8>> {
        let mut merged = self.bytes.clone();
        for ((byte, cell), &other) in merged.iter_mut().zip(&self.cells).zip(encoded) {
            *byte = cell.known().unwrap_or(other);
        }
        if merged == encoded {
            return Some(merged);
        }
        let text =
            |bytes: &[u8]| notation::whole(bytes, self.here, self.layout).map(|whole| whole.text);
        let meant =
            if merged == self.bytes { self.meaning()?.text.clone() } else { text(&merged)? };
        (text(encoded)? == meant).then_some(merged)
    }

    /// How much `other` differs from the printed bytes.
    fn distance(&self, other: &[u8]) -> usize {
        let digits =
            |(a, b): (&u8, &u8)| usize::from(a >> 4 != b >> 4) + usize::from(a & 15 != b & 15);
        16 * self.bytes.len().abs_diff(other.len())
            + self.bytes.iter().zip(other).map(digits).sum::<usize>()
    }

    /// The values that an unknown operand may have.
    fn candidates(&self) -> Vec<i64> {
        let mut numbers = Vec::new();
        if let Some(meaning) = self.meaning() {
            for (at, word) in notation::words(&meaning.text) {
                if let Ok(Kind::Number(number)) =
                    expr::parse(word.into(), Syntax::Zilog).map(|tree| tree.kind)
                {
                    numbers.push(if meaning.text[..at].ends_with('-') { -number } else { number });
                }
            }
            // AVR's CBR takes the complement of what it stores.
            numbers.extend(numbers.last().map(|number| !number & 0xFF));
        } else if let [.., low, high] = self.bytes[..] {
            let (next, word) =
                (self.here + self.bytes.len() as i64, i64::from(u16::from_le_bytes([low, high])));
            numbers.extend([
                word,
                high.into(),
                (next + word) & 0xFFFF,
                next + i64::from(high.cast_signed()),
            ]);
        }
        // Also try values that a disassembly may leave implicit: a zero displacement, a bit number
        // or a shift by 1.
        numbers.extend([0, 1, 3, self.here]);
        numbers
    }
}

/// The scope in which one instruction is assembled on trial, in place of a full assembler.
struct Trial<'t, 's> {
    evaluator: &'t Evaluator<'s>,
    here: i64,
    length: usize,
    /// The expressions without values, in the order met.
    unknown: &'t RefCell<Vec<(String, Option<Equation>)>>,
    guesses: &'t [i64],
}

impl Scope for Trial<'_, '_> {
    fn here(&self) -> i64 {
        self.here
    }

    fn value(&self, expression: Text<'_>) -> Result<Value, Flaw> {
        let mut unknown = self.unknown.borrow_mut();
        let number = match unknown.iter().position(|(text, _)| text == expression.as_str()) {
            Some(place) => self.guesses.get(place).copied(),
            None => match self.evaluator.value_of(expression)? {
                Evaluation::Known(number) => Some(number),
                Evaluation::Unknown(equation) => {
                    unknown.push((expression.to_string(), equation));
                    None
                }
            },
        };
        Ok(Value {
            number: number.unwrap_or(self.here),
            is_known: number.is_some(),
            is_address: false,
        })
    }

    fn least_length(&self) -> usize {
        self.length
    }
}

impl Judge<'_> {
    pub(super) fn compare_instruction(
        &self,
        index: usize,
        entry: &Entry<'_>,
        statement: &Statement<'_>,
    ) -> Comparison {
        let (layout, here) = (self.layout, entry.here(self.layout));
        let cells = entry.object.in_memory(here);
        let bytes = Cell::zero_filled(&cells);
        let printed = Printed { layout, here, cells, bytes, meaning: OnceCell::new() };
        let text = notation::spelling(&self.symbols.expand(&statement.body, index), layout);
        // `#63` is decimal to ASxxxx, and hex to the Z80's other assemblers.
        let is_asxxxx = self.symbols.has_areas && layout.habits.notation == Notation::Intel;
        let text = is_asxxxx.then(|| notation::z80::from_asxxxx(&text)).flatten().unwrap_or(text);
        let attempt = |text: &str| {
            self.with_each_trust(entry, |trust| self.attempt(index, entry, &printed, text, trust))
        };

        let mut best = attempt(&text);
        if best.agrees() {
            return best;
        }
        let context =
            Context { layout, bytes: &printed.bytes, has_procedures: self.symbols.has_procedures };
        let rank = |comparison: &Comparison| match &comparison.verdict {
            Verdict::Agrees(_) => 0,
            Verdict::Differs(bytes) => 1 + printed.distance(bytes),
            Verdict::Unchecked(_) => usize::MAX,
        };
        for text in notation::respellings(&text, context) {
            let comparison = attempt(&text);
            if comparison.agrees() {
                return comparison;
            }
            best = if rank(&comparison) < rank(&best) { comparison } else { best };
        }
        if let Some(comparison) = self.compare_sequence(index, entry, &text, &best) {
            return comparison;
        }
        // Bytes one digit from the source's are a misprint, even if they form a later CPU's
        // instruction.
        if self.allows_later && notation::is_later(&printed.bytes, layout) && rank(&best) > 2 {
            return Comparison::unchecked("it is for a later CPU");
        }
        best
    }

    fn attempt(
        &self,
        index: usize,
        entry: &Entry<'_>,
        printed: &Printed<'_>,
        text: &str,
        trust: Trust,
    ) -> Comparison {
        let evaluator = self.evaluator(index, entry, trust);
        let unknown = RefCell::default();
        let is_padded = printed.bytes.len() > 1 && printed.bytes.ends_with(&[notation::PADDING]);
        let length = is_padded
            .then(|| printed.meaning())
            .flatten()
            .map_or(printed.bytes.len(), |whole| whole.length);
        let encode = |guesses: &[i64]| {
            let trial = Trial {
                evaluator: &evaluator,
                here: printed.here,
                length,
                unknown: &unknown,
                guesses,
            };
            self.layout.encoder.encode(text.trim().into(), &trial)
        };
        let first = encode(&[]);
        let count = unknown.borrow().len();
        let mut votes = Vec::new();
        let verdict = match first {
            Err(flaw) => Verdict::Unchecked(flaw.message),
            Ok(bytes) if count == 0 => {
                printed.fitting(&bytes).map_or(Verdict::Differs(bytes), Verdict::Agrees)
            }
            Ok(_) if count > 2 => Verdict::Unchecked("it has too many unknown operands".to_owned()),
            Ok(bytes) => match guess(printed, count, bytes, encode) {
                Ok((guesses, bytes)) => {
                    let equations: Vec<_> =
                        unknown.borrow().iter().map(|(_, equation)| equation.clone()).collect();
                    let is_legible = !entry.object.is_unlinked() && entry.object.damage.is_none();
                    for (place, equation) in
                        equations.into_iter().enumerate().filter(|_| is_legible)
                    {
                        let fits = |&value: &i64| {
                            let mut guesses = guesses;
                            guesses[place] = value;
                            encode(&guesses).is_ok_and(|bytes| printed.fitting(&bytes).is_some())
                        };
                        votes
                            .extend(equation.map(|equation| vote(&equation, guesses[place], fits)));
                    }
                    Verdict::Agrees(bytes)
                }
                Err(nearest) => Verdict::Differs(nearest),
            },
        };
        Comparison { verdict, notes: evaluator.into_notes(), votes }
    }
}

/// Searches for values of one or two unknown operands that make an instruction match its bytes, and
/// returns them with those bytes. Failing that, returns the closest bytes.
fn guess(
    printed: &Printed<'_>,
    count: usize,
    mut nearest: Vec<u8>,
    encode: impl Fn(&[i64]) -> Result<Vec<u8>, Flaw>,
) -> Result<([i64; 2], Vec<u8>), Vec<u8>> {
    let candidates = printed.candidates();
    let seconds = if count == 2 { &candidates[..] } else { &[0] };
    for guesses in
        candidates.iter().flat_map(|&first| seconds.iter().map(move |&second| [first, second]))
    {
        let Ok(bytes) = encode(&guesses) else { continue };
        if let Some(bytes) = printed.fitting(&bytes) {
            return Ok((guesses, bytes));
        }
        nearest =
            if printed.distance(&bytes) < printed.distance(&nearest) { bytes } else { nearest };
    }
    Err(nearest)
}

/// The values of a name that make an operand equal `value`, whether read as signed or unsigned.
fn vote(equation: &Equation, value: i64, fits: impl Fn(&i64) -> bool) -> Vote {
    let others =
        [-0x100, -0x1_0000, 0x100, 0x1_0000].map(|step| value + step).into_iter().filter(fits);
    let values = [value].into_iter().chain(others).map(|value| equation.solve(value));
    Vote { name: equation.name.clone(), values: values.collect() }
}
