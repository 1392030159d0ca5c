//! Misprints in a line's bytes or source, and their possible corrections.

use super::Auditor;
use crate::cpu::{Flow, Instruction};
use crate::diagnostic::{Diagnostic, Text};
use crate::listing::judge::{Mend, Reach, Verdict};
use crate::listing::read::{Cell, Operation, Radix, Statement, order_of};
use crate::listing::rewrite::edited;
use crate::listing::symbols::Meaning;
use crate::listing::{Edit, Misprint, Reading, glyphs, notation};
use crate::syntax::Effect;

/// The message for a line whose source would assemble if one character were changed.
pub const GARBLED: &str = "the source cannot be assembled";
/// The cost of a correction that replaces a line's whole source.
const REWRITTEN: usize = 6;
/// The extra cost of a correction whose bytes branch into the middle of an instruction.
const ASTRAY: usize = 4;

fn tidy(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

impl Auditor<'_> {
    /// An entry's hex column.
    pub fn hex(&self, index: usize) -> Text<'_> {
        self.file.text().slice(self.entries[index].object.span.clone())
    }

    fn meaning(&self, index: usize) -> Option<Instruction> {
        self.entries[index].meaning(self.layout)
    }

    /// Builds a correction that applies some edits to an entry and gives it these bytes.
    pub(super) fn reading(
        &self,
        index: usize,
        edits: Vec<Edit>,
        bytes: Option<&[u8]>,
        cost: usize,
    ) -> Reading {
        let statement = &self.entries[index].statement;
        let end = statement.endings(self.layout.comments)[0].body.span().end;
        let code = self.file.text().slice(statement.code.span().start..end);
        let text = format!(
            "`{}`",
            tidy(&format!("{} {}", edited(self.hex(index), &edits), edited(code, &edits)))
        );
        Reading {
            text,
            edits,
            patches: bytes.map(|bytes| self.patch(index, bytes)).into_iter().collect(),
            cost,
        }
    }

    /// The changes that make an entry's hex column show `bytes`.
    pub fn respell(&self, index: usize, bytes: &[u8]) -> Vec<Edit> {
        let entry = &self.entries[index];
        let order = order_of(&entry.statement, self.layout);
        let changes =
            entry.object.respell(bytes, entry.here(self.layout), order, &self.file.text());
        changes.into_iter().map(|(span, text)| Edit { span, text }).collect()
    }

    /// The correction that trusts the source, and changes the hex column to `bytes`.
    pub(super) fn by_source(&self, index: usize, bytes: &[u8]) -> Reading {
        let edits = self.respell(index, bytes);
        let cost = edits
            .iter()
            .map(|edit| glyphs::distance(&self.file.text()[edit.span.clone()], &edit.text))
            .sum();
        // Without its brackets, an address in NASM's listing would not get the origin added.
        let drops_brackets = |edit: &Edit| self.file.text()[edit.span.clone()].contains(['[', ']']);
        let cost = if edits.iter().any(drops_brackets) { REWRITTEN } else { cost };
        self.reading(index, edits, Some(bytes), cost)
    }

    /// The correction that trusts the printed bytes, if they are plausible.
    fn by_bytes(&self, index: usize, mend: Option<Mend>) -> Option<Reading> {
        let entry = &self.entries[index];
        let bytes = entry.bytes(self.layout)?;
        let Mend { edit, cost } = mend.or_else(|| {
            let body = entry.statement.endings(self.layout.comments)[0].body;
            let text = self.transcribe(index, &bytes)?;
            let is_right = self.judge().fits(index, entry, &text);
            is_right.then(|| Mend { edit: Edit { span: body.span(), text }, cost: REWRITTEN })
        })?;
        let edits = self.respell(index, &bytes).into_iter().chain([edit]).collect();
        Some(self.reading(
            index,
            edits,
            Some(&bytes),
            cost + if self.goes_astray(index) { ASTRAY } else { 0 },
        ))
    }

    /// Whether an entry's bytes branch into the middle of one of the instructions around it.
    fn goes_astray(&self, index: usize) -> bool {
        let Some(target) = self.meaning(index).and_then(|meaning| target(&meaning)) else {
            return false;
        };
        let near = &self.entries[index.saturating_sub(256)..self.entries.len().min(index + 256)];
        near.iter()
            .filter(|entry| {
                entry.statement.operation == Operation::Instruction && entry.takes_memory()
            })
            .any(|entry| {
                let words = entry.object.len() as i64 / i64::from(self.layout.model.code_unit);
                (1..words).contains(&(target - entry.here(self.layout)))
            })
    }

    /// Disassembles `bytes` into source text, in the style of the entry's own source.
    pub fn transcribe(&self, index: usize, bytes: &[u8]) -> Option<String> {
        let statement = &self.entries[index].statement;
        if let Some(Effect::Values(width)) = statement.directive() {
            let value = |bytes: &[u8]| {
                bytes.iter().rev().fold(0u32, |sum, &byte| sum << 8 | u32::from(byte)).to_string()
            };
            return Some(format!(
                "{} {}",
                statement.word,
                bytes.chunks(width).map(value).collect::<Vec<_>>().join(",")
            ));
        }
        let meaning = self.meaning(index).filter(|_| !statement.is_data())?;
        let label = target(&meaning).and_then(|target| self.label_near(index, target));
        let is_upper = !statement.word.contains(|c: char| c.is_ascii_lowercase());
        let is_period = self.layout.is_x86() && is_upper;
        let text = notation::with_words(&meaning.text, |at, word| {
            let is_last_number = at + word.len() == meaning.text.len()
                && word.starts_with(|c: char| c.is_ascii_digit() || c == '$');
            let word = match word.strip_prefix("0x") {
                _ if is_last_number && label.is_some() => return label.map(str::to_owned),
                Some(digits) if self.layout.radix == Radix::Hex => digits.to_owned(),
                Some(digits) if is_period => format!(
                    "{}{digits}h",
                    if digits.starts_with(char::is_alphabetic) { "0" } else { "" }
                ),
                _ if is_period && matches!(word, "byte" | "word") => format!("{word} ptr"),
                _ => word.to_owned(),
            };
            Some(if is_upper { word.to_ascii_uppercase().replace("0X", "0x") } else { word })
        });
        Some(if statement.operands.contains(", ") { text } else { text.replace(", ", ",") })
    }

    /// A name for a code pointer, from among those defined near an entry.
    fn label_near(&self, index: usize, pointer: i64) -> Option<&str> {
        let all = &self.symbols.definitions;
        let middle = all.partition_point(|definition| definition.entry < index);
        let mut near = all[middle.saturating_sub(512)..all.len().min(middle + 512)].iter();
        let is_there = |entry: usize| self.pointers[entry] == Some(pointer);
        near.find(|it| it.meaning == Meaning::Value(pointer) && is_there(it.entry))
            .map(|it| it.name.as_str())
    }

    /// A note on why a correction is likely, if it only swaps two look-alike characters.
    pub(super) fn confusion(&self, reading: &Reading) -> Option<String> {
        let [edit] = &reading.edits[..] else { return None };
        let (printed, meant) = glyphs::confusion(&self.file.text()[edit.span.clone()], &edit.text)?;
        Some(format!(": {meant} is often misread as {printed}"))
    }

    pub(super) fn mend_dispute(&self, index: usize) -> Option<Mend> {
        let entry = &self.entries[index];
        let can_be_right = entry.statement.is_data() || self.meaning(index).is_some();
        let mend = |reach| self.judge().mend_source(index, entry, reach);
        let has_undefined = self.comparisons[index].as_ref().is_some_and(|it| it.notes.has_unknown);
        // A lost sign, such as `#` or `-`, leaves source that still assembles.
        let in_words = || (!has_undefined).then(|| mend(Reach::Words)).flatten();
        can_be_right.then(|| in_words().or_else(|| mend(Reach::Everywhere))).flatten()
    }

    /// What an entry's bytes mean, as a phrase.
    fn sense(&self, index: usize) -> String {
        let entry = &self.entries[index];
        let bytes = entry.bytes(self.layout).unwrap_or_default();
        let longer = [&bytes[..], &[0; 8]].concat();
        match self.transcribe(index, &bytes) {
            _ if bytes.is_empty() => "cannot be read".to_owned(),
            Some(text) if text.len() <= 60 => format!("mean `{text}`"),
            _ if entry.statement.is_data() => "are other data".to_owned(),
            _ => match (self.layout.model.decode)(&longer, 0).map(|first| first.length) {
                Some(length) if length > bytes.len() => "start a longer instruction".to_owned(),
                Some(_) => "are more than one instruction".to_owned(),
                None => "are no instruction".to_owned(),
            },
        }
    }

    /// A line whose source gives other bytes than it shows. `mend` would make the source fit.
    pub(super) fn disagreement(&self, index: usize, source: &[u8], mend: Option<Mend>) -> Misprint {
        let entry = &self.entries[index];
        let nearest = (!entry.statement.is_data())
            .then(|| self.judge().nearest_encoding(entry, source))
            .flatten();
        let source = nearest.as_deref().unwrap_or(source);
        let by_source = self.by_source(index, source);
        let assembled = tidy(&edited(self.hex(index), &by_source.edits));
        let (printed, body, sense) =
            (tidy(&self.hex(index)), tidy(&entry.statement.body), self.sense(index));
        let differing = by_source.edits.first().filter(|_| entry.statement.is_data());
        let place = differing.map_or(entry.object.span.clone(), |edit| edit.span.clone());

        let has_room = |length: usize| {
            entry.statement.is_data() || entry.room.is_none_or(|room| room == length)
        };
        let by_bytes = self
            .by_bytes(index, mend)
            .filter(|_| has_room(entry.object.len()) || !has_room(source.len()));
        let is_possible = has_room(source.len()) || source.len() == entry.object.len();
        let mut readings: Vec<_> =
            by_bytes.into_iter().chain(is_possible.then_some(by_source)).collect();
        if let Some(misprint) = self.inconsistency(index, &mut readings) {
            return misprint;
        }
        let diagnostic = Diagnostic::error("bytes and source disagree")
            .at(self.file, place, format!("these bytes {sense}"))
            .with_help(format!("`{body}` assembles to {assembled}"));
        self.misprint(
            index,
            format!("the bytes {printed} {sense}, but the source is `{body}`"),
            diagnostic,
            readings,
        )
    }

    /// The misprint of a line whose hex column has a non-hex character. `bytes` is what the source
    /// assembles to, if that matches the legible digits.
    pub(super) fn illegible(&self, index: usize, bytes: Option<&[u8]>) -> Option<Misprint> {
        let entry = &self.entries[index];
        // A line with an unknown operation is code, not prose, only if its address fits its
        // neighbours'.
        let is_code =
            |_: &_| entry.statement.operation != Operation::Unknown || self.is_in_run(index);
        let damage = entry.object.damage.clone().filter(is_code)?;
        let (base, radix) = (self.layout.margin.base.name(), self.layout.margin.base.radix());
        let article = if radix == 8 { "an" } else { "a" };
        let word = &self.file.text()[damage.clone()];
        let stranger =
            word.char_indices().find(|(_, c)| !c.is_digit(radix) && !"[]'\"-:/".contains(*c));
        let (place, fault) = match stranger {
            Some((at, c)) => (
                damage.start + at..damage.start + at + c.len_utf8(),
                format!("`{c}` is not {article} {base} digit"),
            ),
            None => (damage, "a digit is missing or extra".to_owned()),
        };
        let guessed = entry.bytes(self.layout);
        let readings = bytes.or(guessed.as_deref()).map(|bytes| self.by_source(index, bytes));
        let diagnostic =
            Diagnostic::error(format!("the bytes are not {base}")).at(self.file, place, &fault);
        Some(self.misprint(
            index,
            format!("in the bytes {word}, {fault}"),
            diagnostic,
            readings.into_iter().collect(),
        ))
    }

    /// Whether an entry's bytes end where the next entry starts or, for the last entry, start where
    /// the previous one ends.
    fn is_in_run(&self, index: usize) -> bool {
        let (before, after) = self.entries.split_at(index);
        let before = before.iter().rev().take(16).find(|entry| entry.takes_memory());
        let next = after.iter().skip(1).take(16).find(|entry| entry.takes_memory());
        match next {
            Some(next) => after[0].end(self.layout) == next.address,
            None => before.is_some_and(|before| before.end(self.layout) == after[0].address),
        }
    }

    /// Whether a line that cannot be assembled has bytes that could reveal a misprint in its
    /// source.
    pub(super) fn may_be_garbled(&self, index: usize) -> bool {
        let entry = &self.entries[index];
        let is_legible =
            !entry.object.is_unlinked() && !entry.object.cells.contains(&Cell::Illegible);
        let could_be_data =
            entry.statement.operation != Operation::Instruction && !entry.object.cells.is_empty();
        let lacks_values = self.comparisons[index].as_ref().is_some_and(|it| it.notes.has_unknown);
        let widths = [("dq", 8), ("dt", 10)];
        let is_wide_data = widths.iter().any(|&(word, width)| {
            entry.statement.word.eq_ignore_ascii_case(word) && entry.object.len() >= width
        });
        let is_excused = could_be_data && lacks_values
            || is_wide_data
            || self.excused_entries.contains(&index)
            || self.judge().obstacle(entry, &entry.statement).is_some()
            || entry.is_cut
            // Assemblers differ on backslash escapes.
            || entry.statement.operands.contains('\\')
            // M80 lists a NUL for an argument that a macro's call leaves out.
            || entry.statement.code.contains('\0')
            || entry.statement.body.is_empty();
        is_legible && !is_excused && (could_be_data || self.meaning(index).is_some())
    }

    /// The only mend of an entry, made too costly to write if the row is cut short. Another mend
    /// may fit the printed bytes as well, and give other hidden ones.
    pub(super) fn weighed(&self, index: usize, mend: Mend) -> Mend {
        let entry = &self.entries[index];
        let is_cut = entry.statement.is_data() && entry.room > Some(entry.object.len());
        Mend { cost: if is_cut { REWRITTEN } else { mend.cost }, ..mend }
    }

    /// The misprint of a line that cannot be assembled, if changing one character makes it fit its
    /// bytes.
    pub(super) fn garbled(&self, index: usize, reason: &str) -> Option<Misprint> {
        let entry = &self.entries[index];
        let mend = self.judge().mend_source(index, entry, Reach::Everywhere)?;
        let mend = self.weighed(index, mend);
        let (body, sense) = (tidy(&entry.statement.code), self.sense(index));
        let diagnostic = Diagnostic::error(GARBLED)
            .at(self.file, mend.edit.span.clone(), reason)
            .with_help(format!("the bytes {sense}"));
        let summary = format!("the source `{body}` cannot be assembled, and the bytes {sense}");
        Some(self.misprint(
            index,
            summary,
            diagnostic,
            self.by_bytes(index, Some(mend)).into_iter().collect(),
        ))
    }

    /// The misprint of a line whose disassembly column, which 64tass prints, does not match its
    /// bytes.
    pub(super) fn misprinted_monitor(&self, index: usize) -> Option<Misprint> {
        let entry = &self.entries[index];
        let (monitor, meaning) = (entry.monitor?, self.meaning(index)?.text.replace("@w ", ""));
        // 64tass disassembles BRK as `brk #`, so strip the trailing `#`.
        let monitor = monitor.slice(..monitor.trim_end_matches([' ', '#']).len());
        let verdict = self.judge().compare(index, entry, &Statement::read(monitor, self.layout));
        if matches!(verdict.verdict, Verdict::Agrees(_)) && !verdict.notes.has_unknown {
            return None;
        }
        let diagnostic = Diagnostic::error("the disassembly is not that of the bytes").at(
            self.file,
            monitor.span(),
            "bytes and source agree with each other",
        );
        let summary = format!("the disassembly is `{monitor}`, but the bytes mean `{meaning}`");
        let reading = Reading::replacing(monitor.span(), meaning);
        Some(self.misprint(index, summary, diagnostic, vec![reading]))
    }
}

fn target(instruction: &Instruction) -> Option<i64> {
    match instruction.flow {
        Flow::Jump(target) | Flow::Branch(target) | Flow::Call(target) => target.map(i64::from),
        Flow::Next | Flow::Return => None,
    }
}
