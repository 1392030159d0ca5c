//! Restoring what defines a scan's names, before the lines that use them.
//!
//! A misread equate would spoil each of its uses. So its value is the one that best explains all
//! its witnesses: its expression, its margin, the bytes of its uses, and the equates built on it.

use std::collections::{BTreeMap, HashMap};

use super::confusion::{CLOSE, OTHER, SPECK};
use super::statements::{Contenders, LONGEST, Restorer};
use super::trial::{MOST_TRIALS, spell, spellings};
use super::vocabulary::UNKNOWN;
use crate::listing::audit::Auditor;
use crate::listing::evaluate::{Evaluation, Evaluator};
use crate::listing::read::{Entry, Operation, Statement};
use crate::listing::{Edit, notation};
use crate::syntax::Effect;

/// The cost of replacing an equate's expression with a value known only from other evidence.
const REWRITTEN: usize = 3 * UNKNOWN;

/// Which pass over the equates is running.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Round {
    /// An early pass, which keeps expressions and their printed values, as the names may yet
    /// change.
    Early,
    Last,
}

/// The change that makes an equate's margin show `value`, if it has a margin.
pub fn margin_showing(auditor: &Auditor<'_>, entry: &Entry<'_>, value: i64) -> Option<Edit> {
    let line = auditor.file.line(entry.line).filter(|_| entry.value.is_some())?;
    let margin = line.trim().first_word().1.trim().first_word().0;
    let sign = if value < 0 { "-" } else { "" };
    let text = format!("{sign}{:04X}", value.unsigned_abs());
    // Most assemblers show a negative value in two's complement.
    (value >= 0 || margin.starts_with('-')).then(|| Edit { span: margin.span(), text })
}

impl Restorer<'_> {
    /// The edits that respell each label as its uses do, if no use matches the label as scanned.
    pub fn labels(&self) -> Vec<Edit> {
        let mut uses: BTreeMap<String, (usize, &str)> = BTreeMap::new();
        for entry in &self.auditor.entries {
            for (_, word) in notation::words(entry.statement.operands.as_str()) {
                uses.entry(word.to_ascii_lowercase()).or_insert((0, word)).0 += 1;
            }
        }
        let symbols = self.vocabulary.symbols;
        let is_undefined = |name: &str| {
            name.len() > 2
                && symbols.spelling(name).is_none()
                && !name.starts_with(char::is_numeric)
        };
        let undefined: Vec<_> = uses.values().filter(|(_, name)| is_undefined(name)).collect();
        let unused = symbols
            .definitions
            .iter()
            .filter(|it| !uses.contains_key(&it.name.to_ascii_lowercase()));
        let renamed = unused.filter_map(|definition| {
            let name = definition.name;
            let least_uses = if name.starts_with(char::is_numeric) { 1 } else { 2 };
            let near = undefined
                .iter()
                .filter(|(count, it)| *count >= least_uses && it.len().abs_diff(name.len()) <= 1);
            let (cost, text) =
                near.map(|(_, it)| (self.vocabulary.confusions.cost(&name, it), *it)).min()?;
            (cost <= SPECK + name.len() / 2)
                .then(|| Edit { span: name.span(), text: text.to_owned() })
        });
        renamed.collect()
    }

    /// The edits that rejoin names which OCR split into several words in operands.
    pub fn spaces(&self) -> Vec<Edit> {
        let known = self
            .auditor
            .entries
            .iter()
            .map(|entry| entry.statement)
            .filter(|it| it.operation != Operation::Unknown);
        let edit = |statement: Statement<'_>| {
            let operands = Some(statement.operands).filter(|it| it.len() <= LONGEST)?;
            // An operator before an undefined name is probably the misread dot of a local label.
            let name = operands
                .strip_prefix(['~', '-', '*', '+'])
                .filter(|_| statement.operation == Operation::Instruction);
            let is_undefined = |rest: &&str| {
                let first = notation::words(rest).next();
                let is_mark = operands.starts_with(['~', '-'])
                    || self.has_dotted_use(first.map_or("", |it| it.1));
                is_mark
                    && first.is_some_and(|(at, name)| {
                        at <= 1
                            && name.starts_with(char::is_alphabetic)
                            && self.vocabulary.symbols.spelling(name).is_none()
                    })
            };
            let dotted = name.filter(is_undefined).map(|rest| format!(".{}", rest.trim_start()));
            let text =
                dotted.as_deref().or(Some(operands.as_str()).filter(|it| it.contains(' ')))?;
            Some(Edit { span: operands.span(), text: self.vocabulary.respaced(text) })
        };
        known.filter_map(edit).collect()
    }

    /// Whether the listing has this name with a dot before it.
    fn has_dotted_use(&self, name: &str) -> bool {
        self.vocabulary.words.contains(&format!(".{name}"))
    }

    /// The values that the bytes of each equate's uses show, by its name in lower case.
    fn uses(&self) -> HashMap<String, Vec<i64>> {
        let mut witnesses: HashMap<String, Vec<i64>> = HashMap::new();
        let symbols = self.vocabulary.symbols;
        for (index, entry) in
            self.auditor.entries.iter().enumerate().filter(|(_, it)| it.takes_memory())
        {
            for (_, name) in notation::words(&entry.statement.operands)
                .filter(|(_, it)| symbols.spelling(it).is_some())
            {
                let value =
                    self.auditor.vote(index, name).and_then(|vote| vote.values.first().copied());
                witnesses.entry(name.to_ascii_lowercase()).or_default().extend(value);
            }
        }
        // The addresses that follow an origin directive are stronger evidence than any single use.
        for pair in self.auditor.entries.windows(2) {
            let statement = pair[0].statement;
            if let (Some(Effect::Origin), Some(address)) = (statement.directive(), pair[1].address)
            {
                let name = statement.operands.to_ascii_lowercase();
                witnesses.entry(name).or_default().extend([i64::from(address); 4]);
            }
        }
        witnesses
    }

    /// The changes that restore the equates. Close calls are added to `contenders`.
    pub fn equates(&self, round: Round, contenders: &mut Contenders) -> Vec<Edit> {
        let (mut witnesses, mut edits) = (self.uses(), Vec::new());
        for (index, entry) in self.auditor.entries.iter().enumerate().rev() {
            let statement = entry.statement;
            let is_equate = statement.directive() == Some(Effect::Equate)
                && statement.operands.len() <= LONGEST;
            let Some(name) = statement.label.filter(|_| is_equate) else { continue };
            let mut own = witnesses.remove(&name.to_ascii_lowercase()).unwrap_or_default();
            own.extend(entry.value);
            for (_, other) in notation::words(&statement.operands) {
                let mut evaluator =
                    Evaluator::new(self.vocabulary.symbols, self.auditor.layout, index, None);
                evaluator.suspended = Some(other);
                if let Ok(Evaluation::Unknown(Some(equation))) =
                    evaluator.value_of(statement.operands)
                {
                    let values = own.iter().map(|&value| equation.solve(value));
                    witnesses.entry(equation.name.clone()).or_default().extend(values);
                }
            }
            let readings = self.equate(index, entry, &own, round);
            let Some((least, text, value)) = readings.iter().min_by_key(|it| it.0).cloned() else {
                continue;
            };
            // Only literals get alternative values: an expression's names have alternatives of
            // their own.
            let is_literal = self.is_literal(&text);
            let close = readings.iter().filter(|it| is_literal && it.0 <= least + CLOSE);
            contenders.entry(entry.line).or_default().extend(close.map(|it| it.2));
            edits.push(Edit { span: statement.operands.span(), text });
            edits.extend(
                margin_showing(self.auditor, entry, value).filter(|_| round == Round::Last),
            );
        }
        edits
    }

    /// Whether an expression uses none of the listing's names.
    fn is_literal(&self, expression: &str) -> bool {
        notation::words(expression).all(|(_, it)| self.vocabulary.symbols.spelling(it).is_none())
    }

    /// The candidate expressions for an equate, given its text and other evidence, as (cost,
    /// expression, value).
    fn equate(
        &self,
        index: usize,
        entry: &Entry<'_>,
        witnesses: &[i64],
        round: Round,
    ) -> Vec<(usize, String, i64)> {
        let (operands, confusions) = (entry.statement.operands, self.vocabulary.confusions);
        let mut counts: BTreeMap<u16, usize> = BTreeMap::new();
        witnesses.iter().for_each(|&value| *counts.entry(value as u16).or_default() += 1);
        let cost_of = |value: i64| -> usize {
            // A use may show only the low byte.
            let cost = |read: u16| match value {
                -128..0 if read == u16::from(value as u8) => 0,
                _ => confusions
                    .cost(&format!("{read:04X}"), &format!("{:04X}", value as u16))
                    .min(OTHER),
            };
            // A scanner misreads the same digits in the same way, so repeated uses add little
            // evidence.
            counts.iter().map(|(&read, count)| (1 + count.ilog2() as usize) * cost(read)).sum()
        };
        let mut readings = Vec::new();
        for (length, cost) in self.endings(&operands) {
            let slots = self.vocabulary.slots(&operands[..length], &[]);
            for (more, choice) in spellings(&slots).take(MOST_TRIALS / 8) {
                let text = spell(&slots, &choice);
                let evaluator =
                    Evaluator::new(self.vocabulary.symbols, self.auditor.layout, index, None);
                if let Ok(Evaluation::Known(value)) = evaluator.value_of(text.as_str().into()) {
                    let comment = if length < operands.len() {
                        format!(" ;{}", &operands[length..])
                    } else {
                        String::new()
                    };
                    readings.push((cost + more + cost_of(value), text + &comment, value));
                }
            }
        }
        let is_literal = self.is_literal(&operands);
        let has_value_of_its_own = operands.contains(['$', '*']) && readings.is_empty();
        if (round == Round::Last || is_literal) && !has_value_of_its_own {
            let values = counts.keys().map(|&value| i64::from(value));
            let cost = if is_literal { UNKNOWN } else { REWRITTEN };
            readings.extend(values.map(|value| (cost + cost_of(value), value.to_string(), value)));
        }
        readings
    }
}
