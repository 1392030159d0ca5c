//! The audit of a whole listing.
//!
//! Each step removes the echoes of one kind of fault before the next looks: first addresses are
//! settled, then every line is judged, then names are inferred from their uses or overruled by
//! them. What still disagrees after a second opinion is a misprint of its own line.

mod addresses;
mod columns;
mod inference;
mod names;
mod opinion;
mod pieces;
mod places;
mod splits;

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use self::inference::Consensus;
use self::opinion::Modes;
use super::input::NO_COLUMNS;
use super::judge::{Comparison, Judge, RECODED, Table, Verdict};
use super::read::{Entry, Layout, Link, Operation, entries, looks_like_code};
use super::symbols::Symbols;
use super::{Audit, LineStatus, Misprint, Options, Origin, Reading};
use crate::diagnostic::{Diagnostic, SourceFile};
use crate::syntax::Effect;

/// How many lines of each kind are searched for a one-character misprint. It keeps the time linear
/// for a file in which little makes sense.
const MOST_SEARCHES: usize = 500;
/// An unknown operation that occurs this many times is taken to be real, not a misprint.
const HABIT: usize = 3;

/// A listing under audit.
pub struct Auditor<'a> {
    pub file: &'a Arc<SourceFile>,
    pub layout: &'a Layout,
    pub entries: Vec<Entry<'a>>,
    // `pointers`, `tables` and `comparisons` each have one element per entry.
    pointers: Vec<Option<i64>>,
    tables: Vec<Option<Table>>,
    comparisons: Vec<Option<Comparison>>,
    pub symbols: Symbols<'a>,
    inferred: BTreeMap<String, Consensus>,
    /// The origin that NASM omits from its printed addresses.
    origin: u32,
    modes: OnceCell<Modes>,
    /// The entries that cannot be checked for a known reason, and so do not suggest a misprint.
    excused_entries: HashSet<usize>,
}

/// Audits `file`, reading its lines according to `layout`.
pub fn audit(file: &Arc<SourceFile>, layout: &Layout) -> Audit {
    let mut auditor = Auditor::new(file, layout);
    let slips = addresses::settle(&mut auditor.entries, &auditor.tables, layout);
    if !slips.is_empty() {
        auditor.collect_symbols();
    }
    auditor.compare_where(|_| true);
    auditor.infer();
    let overruled = auditor.overrule();
    auditor.reconsider();

    let mut misprints = auditor.misprinted_columns();
    misprints.extend(auditor.misspelt_names());
    misprints.extend(auditor.misprinted_definitions(&overruled));
    misprints.sort_by_key(|misprint| misprint.line);
    let slips: Vec<_> =
        slips.iter().filter_map(|&slip| auditor.misplacement(slip, &misprints)).collect();
    misprints.extend(slips);
    misprints.sort_by_key(|misprint| misprint.line);

    Audit {
        file: Arc::clone(file),
        model: layout.model,
        lines: auditor.statuses(&misprints),
        excused: auditor.excused(),
        layout: *layout,
        options: Options::default(),
        scan: None,
        dump: None,
        inferred: auditor.inferred_names(),
        program: auditor.into_program(&misprints),
        misprints,
    }
}

impl<'a> Auditor<'a> {
    fn new(file: &'a Arc<SourceFile>, layout: &'a Layout) -> Self {
        let mut entries = entries(file, layout);
        splits::revise(&mut entries, file, layout);
        addresses::start_alignments(&mut entries, file);
        let (pointers, tables, comparisons) = (Vec::new(), Vec::new(), vec![None; entries.len()]);
        let (symbols, inferred) = (Symbols::default(), BTreeMap::new());
        let mut auditor = Self {
            file,
            layout,
            entries,
            pointers,
            tables,
            comparisons,
            symbols,
            inferred,
            origin: 0,
            modes: OnceCell::new(),
            excused_entries: HashSet::new(),
        };
        auditor.mark_unlinked();
        auditor.collect_symbols();
        if auditor.shift_relocated() {
            auditor.collect_symbols();
        }
        auditor.origin = auditor.omitted_origins().first().map_or(0, |&(_, origin)| origin);
        for index in 0..auditor.entries.len() {
            let entry = &auditor.entries[index];
            let table = (entry.takes_memory() && entry.statement.is_data())
                .then(|| auditor.judge().table(index, entry))
                .flatten();
            if table.as_ref().is_some_and(|table| auditor.has_hidden_characters(index, table)) {
                auditor.excused_entries.insert(index);
                auditor.tables.push(None);
                continue;
            }
            let width = match entry.statement.directive() {
                Some(Effect::Values(width)) => width,
                _ => 1,
            };
            if let Some(object) = table.as_ref().and_then(|it| it.arranged(&entry.object, width)) {
                auditor.entries[index].object = object;
            }
            auditor.entries[index].object.is_external |=
                auditor.is_left_to_linker(index, table.as_ref());
            auditor.tables.push(table);
        }
        auditor
    }

    /// An auditor for OCR text. An undefined name gets a value only if several uses agree on it, as
    /// a single use is more likely misread.
    pub fn of_scan(file: &'a Arc<SourceFile>, layout: &'a Layout) -> Self {
        let mut auditor = Self::new(file, layout);
        auditor.compare_where(|_| true);
        auditor.infer();
        let Self { symbols, inferred, .. } = &mut auditor;
        symbols.inferred.retain(|name, _| inferred[name].supporters.len() > 1);
        auditor
    }

    fn collect_symbols(&mut self) {
        self.pointers = addresses::pointers(&self.entries, self.layout);
        self.symbols = Symbols::collect(&self.entries, &self.pointers, self.layout);
    }

    fn judge(&self) -> Judge<'_> {
        Judge::new(self.layout, &self.symbols)
    }

    /// Compares source with bytes for each code or data entry whose previous comparison passes
    /// `test`.
    fn compare_where(&mut self, test: impl Fn(Option<&Comparison>) -> bool) {
        let judge = Judge::new(self.layout, &self.symbols);
        for (index, (entry, comparison)) in
            self.entries.iter().zip(&mut self.comparisons).enumerate()
        {
            // An instruction skipped by a conditional has the same address as the next line.
            let is_skipped = || {
                let next = self.entries[index + 1..].iter().find(|next| next.printed.is_some());
                next.is_none_or(|next| next.address == entry.address || next.link == Link::Broken)
            };
            let is_code = entry.statement.operation == Operation::Instruction
                && entry.printed.is_some()
                && !is_skipped();
            if (entry.takes_memory() || is_code) && test(comparison.as_ref()) {
                *comparison = Some(match self.excused_entries.contains(&index) {
                    true => Comparison::unchecked(RECODED),
                    false => judge.compare(index, entry, &entry.statement),
                });
            }
        }
    }

    /// The index and comparison of each entry that has been compared with its bytes.
    fn compared(&self) -> impl Iterator<Item = (usize, &Comparison)> {
        self.comparisons
            .iter()
            .enumerate()
            .filter_map(|(index, comparison)| Some((index, comparison.as_ref()?)))
    }

    /// Each operation that is not known, with the number of lines on which it has bytes.
    fn unknown_operations(&self) -> HashMap<&'a str, usize> {
        let mut counts = HashMap::new();
        for entry in self.entries.iter().filter(|entry| entry.takes_memory()) {
            if entry.statement.operation == Operation::Unknown {
                *counts.entry(entry.statement.word.as_str()).or_default() += 1;
            }
        }
        counts
    }

    /// The misprints of lines whose bytes and source disagree with each other.
    fn misprinted_columns(&self) -> Vec<Misprint> {
        let unknown = self.unknown_operations();
        let (mut disputes, mut riddles) = (0..MOST_SEARCHES, 0..MOST_SEARCHES);
        let misprints =
            self.compared().filter_map(|(index, comparison)| match &comparison.verdict {
                Verdict::Agrees(bytes) => {
                    self.illegible(index, Some(bytes)).or_else(|| self.misprinted_monitor(index))
                }
                Verdict::Differs(source) => {
                    let mend = disputes.next().and_then(|_| self.mend_dispute(index));
                    Some(self.disagreement(index, source, mend))
                }
                Verdict::Unchecked(reason) => {
                    let is_habit = unknown
                        .get(self.entries[index].statement.word.as_str())
                        .is_some_and(|&uses| uses >= HABIT);
                    let is_worth_a_search =
                        !is_habit && self.may_be_garbled(index) && riddles.next().is_some();
                    is_worth_a_search
                        .then(|| self.garbled(index, reason))
                        .flatten()
                        .or_else(|| self.illegible(index, None))
                }
            });
        let mut misprints: Vec<_> = misprints.collect();
        // An unknown word that recurs in unassemblable lines belongs to the dialect, and is no
        // misprint.
        let garbled = |misprint: &Misprint| {
            let edit = misprint.readings.first()?.edits.last()?;
            let word = self.file.text().slice(edit.span.clone()).as_str();
            (misprint.diagnostic.message == columns::GARBLED).then_some((word, edit.text.clone()))
        };
        let mut counts: HashMap<_, usize> = HashMap::new();
        misprints.iter().filter_map(garbled).for_each(|slip| *counts.entry(slip).or_default() += 1);
        misprints.retain(|misprint| garbled(misprint).is_none_or(|slip| counts[&slip] < HABIT));
        misprints
    }

    /// Builds the misprint for an entry, and adds its possible corrections to `diagnostic` as help.
    fn misprint(
        &self,
        index: usize,
        summary: String,
        diagnostic: Diagnostic,
        mut readings: Vec<Reading>,
    ) -> Misprint {
        let entry = &self.entries[index];
        readings.sort_by_key(|reading| reading.cost);
        let is_tie = matches!(&readings[..], [first, second, ..] if first.cost == second.cost);
        let advice = readings.iter().enumerate().map(|(rank, reading)| {
            let lead = match (rank, is_tie) {
                (0, _) => "the likeliest reading is",
                (1, true) => "as likely is",
                _ => "less likely is",
            };
            format!("{lead} {}{}", reading.text, self.confusion(reading).unwrap_or_default())
        });
        let diagnostic = advice.fold(diagnostic, Diagnostic::with_help);
        let address =
            entry.address.filter(|_| entry.takes_memory() || entry.statement.directive().is_none());
        Misprint {
            line: entry.line,
            address,
            summary,
            diagnostic,
            readings,
            origin: Origin::Listing,
        }
    }

    /// How many lines are unchecked for a known, harmless reason, such as being a macro call.
    fn excused(&self) -> usize {
        let unchecked =
            self.compared().filter(|(_, it)| matches!(it.verdict, Verdict::Unchecked(_)));
        let entries =
            unchecked.map(|(index, _)| (index, &self.entries[index])).filter(|&(index, entry)| {
                // A sourceless line counts as a data row if it is long or continues the previous
                // line.
                let follows =
                    || index > 0 && self.entries[index - 1].end(self.layout) == entry.address;
                let is_dump =
                    entry.statement.body.is_empty() && (entry.object.len() >= 8 || follows());
                is_dump
                    || entry.is_cut
                    || entry.takes_memory()
                        && self.judge().obstacle(entry, &entry.statement).is_some()
            });
        entries.map(|(_, entry)| 1 + entry.other_lines.len()).sum()
    }

    fn statuses(&self, misprints: &[Misprint]) -> Vec<LineStatus> {
        let mut lines = vec![LineStatus::Ignored; self.file.lines().count()];
        for (index, comparison) in self.compared() {
            let entry = &self.entries[index];
            let status = match &comparison.verdict {
                Verdict::Unchecked(reason) => LineStatus::Unchecked(reason.clone()),
                _ => LineStatus::Checked,
            };
            for line in entry.other_lines.iter().chain([&entry.line]) {
                lines[line - 1] = status.clone();
            }
        }
        let mut is_read = vec![false; lines.len()];
        self.entries
            .iter()
            .filter(|it| it.printed.is_some())
            .for_each(|it| is_read[it.line - 1] = true);
        for ((status, is_read), (_, line)) in lines.iter_mut().zip(is_read).zip(self.file.lines()) {
            if *status == LineStatus::Ignored && !is_read && looks_like_code(line, self.layout) {
                *status = LineStatus::Unchecked(NO_COLUMNS.to_owned());
            }
        }
        for misprint in misprints {
            lines[misprint.line - 1] = LineStatus::Checked;
        }
        lines
    }

    /// The inferred symbols and their values, each spelt as in its first use.
    fn inferred_names(&self) -> Vec<(String, i64)> {
        let written = |name: &str, agreed: &Consensus| {
            let notes = &self.comparisons[*agreed.supporters.first()?].as_ref()?.notes;
            notes.undefined.iter().find(|written| written.eq_ignore_ascii_case(name)).cloned()
        };
        let undefined =
            self.inferred.iter().filter(|(name, _)| self.symbols.spelling(name).is_none());
        undefined
            .filter_map(|(name, agreed)| Some((written(name, agreed)?, agreed.value)))
            .collect()
    }
}
