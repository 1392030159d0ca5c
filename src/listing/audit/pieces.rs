//! Builds the program's memory contents from the audited entries.

use std::collections::{HashMap, HashSet};

use super::{Auditor, addresses};
use crate::diagnostic::Text;
use crate::image::{Address, Content};
use crate::listing::evaluate::{Evaluation, Evaluator};
use crate::listing::judge::{Table, Verdict};
use crate::listing::program::{Piece, Program};
use crate::listing::read::{ByteOrder, Cell, Entry, Link, Operation, Space, is_of_asxxxx};
use crate::listing::symbols::{Meaning, Symbols};
use crate::listing::{Misprint, Patch, notation};
use crate::syntax::{Effect, Notation};

impl Auditor<'_> {
    /// The line and value of each origin directive, in a listing whose addresses omit the origin.
    pub(super) fn omitted_origins(&self) -> Vec<(usize, u32)> {
        if !self.layout.omits_origin() {
            return Vec::new();
        }
        let origin = |(index, entry): (usize, &Entry<'_>)| {
            entry.statement.directive().filter(|&effect| effect == Effect::Origin)?;
            let operands = self.symbols.expand(&entry.statement.operands, index);
            let evaluator = Evaluator::new(&self.symbols, self.layout, index, None);
            match evaluator.value_of(operands.as_ref().into()) {
                Ok(Evaluation::Known(origin)) => Some((entry.line, u32::try_from(origin).ok()?)),
                _ => None,
            }
        };
        self.entries.iter().enumerate().filter_map(origin).collect()
    }

    /// The first line that looks like an origin directive, if the addresses omit the origin and
    /// none could be read.
    fn unread_origin(&self) -> Option<usize> {
        if !self.layout.omits_origin() || !self.layout.is_x86() {
            return None;
        }
        if !self.omitted_origins().is_empty() {
            return None;
        }
        let is_origin = |line: &str| {
            let code = line.split(';').next().unwrap_or_default().to_ascii_lowercase();
            let words: Vec<_> = code.split([' ', '\t', '[']).filter(|it| !it.is_empty()).collect();
            match words[..] {
                [_, "org", _, ..] | [_, _, "org", _, ..] => true,
                [_, word, operand] => {
                    strsim::osa_distance(word, "org") <= 1 && !operand.contains(',')
                }
                [_, word] => word.strip_prefix("org").is_some_and(|rest| {
                    rest.starts_with(|c: char| c.is_ascii_digit()) && rest.contains(['h', 'x'])
                }),
                _ => false,
            }
        };
        self.file.lines().find(|(_, line)| is_origin(line)).map(|(number, _)| number)
    }

    /// Why some of an entry's bytes are unknown, if its source does not supply them either.
    fn hidden_bytes(&self, index: usize) -> Option<&'static str> {
        let Entry { object, statement, .. } = &self.entries[index];
        let is_room = object.cells.iter().all(|cell| cell.known().is_none())
            && (object.cells.contains(&Cell::Reserved)
                || self.file.text()[object.span.clone()].contains('?'));
        if object.is_abridged {
            return (!is_room).then_some("the listing abbreviates this line's repeated bytes");
        }
        // 64tass leaves out rows that repeat.
        if !is_room
            && object.cells.contains(&Cell::Reserved)
            && self.entries[index].printed?.is_of_64tass()
        {
            return Some("the listing abbreviates this line's repeated bytes");
        }
        if self.is_jwasms() && statement.operands.ends_with(['>', '}']) {
            return Some("JWasm lists zeros in the place of this structure's bytes");
        }
        // MASM 5 prints a structure's words low byte first, and TASM high byte first.
        if self.layout.is_x86() && object.has_words && statement.operands.ends_with('>') {
            return Some("the order of the bytes in this structure's words is not known");
        }
        let next = self.entries.get(index + 1).filter(|next| next.link != Link::Broken)?;
        let is_cut = matches!(statement.directive(), Some(Effect::Values(_)))
            && !is_room
            && next.takes_memory()
            && self.entries[index].end(self.layout)? < next.address?;
        is_cut.then_some("some of this line's bytes are in neither column")
    }

    /// The reason to refuse an entry whose bytes are one instruction, and whose operation is a word
    /// that nothing else in the listing knows. Its source is garbled, so its bytes may be too.
    fn lone_stranger(&self, index: usize, unknown: &HashMap<&str, usize>) -> Option<&'static str> {
        let entry = &self.entries[index];
        let word = entry.statement.word;
        let is_stranger = unknown.get(word.as_str()) == Some(&1)
            && entry.statement.operation == Operation::Unknown
            && self.judge().obstacle(entry, &entry.statement).is_none()
            && self.comparisons[index].as_ref().is_some_and(|it| !it.agrees());
        (is_stranger && entry.meaning(self.layout).is_some())
            .then_some("this line's source cannot be read, so nothing confirms its bytes")
    }

    /// Why an entry's missing or uncertain bytes cannot be filled in from its source.
    fn doubtful_bytes(&self, index: usize, table: Option<&Table>) -> Option<&'static str> {
        let entry = &self.entries[index];
        let Entry { object, statement, .. } = entry;
        // If no instruction reveals the listing's byte order, only a known value shows a data
        // word's order.
        let has_open_words = matches!(statement.directive(), Some(Effect::Values(2..)))
            && object.has_words
            && object.cells.iter().any(|cell| cell.known().is_some_and(|byte| byte != 0))
            && self.layout.order == ByteOrder::Memory
            && !self.layout.omits_origin()
            && !self.is_jwasms()
            && table.is_none_or(Table::has_unknown_values);
        if has_open_words || self.has_unconfirmed_number(entry, table) {
            return Some("the order of the bytes in this line's words is not known");
        }
        // avra prints a table of bytes in memory order, and all else as words.
        if self.layout.unit > 1 && statement.body.is_empty() && object.has_words {
            return Some("the order of the bytes in this line's words is not known");
        }
        if self.repeats_a_branch(entry, table) {
            return Some("each copy of this branch has other bytes, and only the first is listed");
        }
        let shown = if object.is_abridged { &[][..] } else { &object.cells };
        let table = table.filter(|table| table.adds_to(shown))?;
        // Where the printed text is not the source's, the rest of it may not be either.
        let is_mapped = statement.operands.contains(['\'', '"'])
            && (self.has_character_map() || table.differences(shown) > 0);
        // NASM abridges nothing, and the source would give an address without the origin.
        if object.is_abridged && self.layout.is_x86() && self.layout.omits_origin() {
            return Some("this line's bytes have a bracket too many or too few");
        }
        let is_sure = !is_mapped && self.judge().is_sure(index, entry, table, shown);
        (!is_sure).then_some("the bytes that this line leaves out cannot be told from its source")
    }

    /// Whether an entry is data of four bytes or more to an item, whose value its source does not
    /// confirm. TASM prints such an item high byte first, and MASM 5 does so only for some.
    fn has_unconfirmed_number(&self, entry: &Entry<'_>, table: Option<&Table>) -> bool {
        const WIDE: [&str; 9] = ["dd", "df", "dp", "dq", "dt", "qword", "tbyte", "real4", "real8"];
        let bytes = Cell::zero_filled(&entry.object.cells);
        self.layout.is_x86()
            && !self.layout.omits_origin()
            && !self.is_jwasms()
            && WIDE.iter().any(|name| name.eq_ignore_ascii_case(&entry.statement.word))
            && table.is_none_or(Table::has_unknown_values)
            && bytes.windows(2).any(|pair| pair[0] != pair[1])
    }

    /// Whether `times` repeats an instruction whose bytes depend on its address, and the listing
    /// gives only the first copy.
    fn repeats_a_branch(&self, entry: &Entry<'_>, table: Option<&Table>) -> bool {
        let Entry { object, statement, .. } = entry;
        let is_mnemonic = |(_, word)| notation::knows(word, self.layout);
        if statement.directive() != Some(Effect::Repeat)
            || !notation::words(&statement.operands).any(is_mnemonic)
        {
            return false;
        }
        let bytes = Cell::zero_filled(&object.cells);
        let decode = |address| (self.layout.model.decode)(&bytes, address);
        let Some((first, moved)) = decode(0).zip(decode(1)) else { return false };
        first.text != moved.text
            && table.map_or(bytes.len(), Table::length) > first.length
            && bytes.chunks(first.length).all(|copy| bytes.starts_with(copy))
    }

    fn is_jwasms(&self) -> bool {
        self.file.text().starts_with("JWasm")
    }

    /// Whether an entry is JWasm data that contains a label. JWasm prints 0 there, with no
    /// relocation mark.
    pub(super) fn is_left_to_linker(&self, index: usize, table: Option<&Table>) -> bool {
        let Entry { object, statement, .. } = &self.entries[index];
        let is_part = |(_, word): (usize, &str)| {
            ["low", "high", "offset"].iter().any(|it| it.eq_ignore_ascii_case(word))
        };
        let may_hold_address = || match statement.directive() {
            Some(Effect::Values(1)) => notation::words(&statement.operands).any(is_part),
            directive => matches!(directive, Some(Effect::Values(_))),
        };
        self.is_jwasms()
            && may_hold_address()
            && table.is_none_or(|it| it.has_unknown_values() || it.differences(&object.cells) > 0)
            && notation::words(&statement.operands).any(|(_, it)| self.symbols.is_label(it))
    }

    /// Marks the entries whose bytes JWasm or ASxxxx leaves to the linker.
    pub(super) fn mark_unlinked(&mut self) {
        if self.is_jwasms() {
            for entry in &mut self.entries {
                entry.object.accept_byte_mark(&self.file.text());
            }
        }
        if is_of_asxxxx(self.file) {
            for index in self.unlinked_in_areas() {
                self.entries[index].object.is_external = true;
            }
        }
    }

    /// The entries that use an external name, or branch between two of ASxxxx's areas of which one
    /// has yet to be placed. SDCC's version gives their bytes no mark.
    fn unlinked_in_areas(&self) -> Vec<usize> {
        let mut area = "";
        let mut areas = Vec::new();
        let mut homes = HashMap::new();
        let mut unplaced = HashSet::new();
        let code = self.file.text().as_str().lines().filter_map(|line| line.split(';').next());
        let declared = code.filter_map(|code| code.split_once(".globl"));
        let globals: HashSet<_> =
            declared.flat_map(|(_, names)| names.split(',')).map(str::trim).collect();
        for entry in &self.entries {
            let statement = &entry.statement;
            if statement.word.eq_ignore_ascii_case(".area") {
                area = statement.operands.first_word().0.as_str();
            }
            // A numbered label is defined many times, and always near its uses.
            if let Some(label) = statement.label.filter(|label| !label.ends_with('$')) {
                homes.insert(label.as_str(), area);
            }
            if entry.takes_memory() && entry.address == Some(0) {
                unplaced.insert(area);
            }
            areas.push(area);
        }
        let is_unlinked = |&index: &usize| {
            let statement = &self.entries[index].statement;
            let is_branch =
                ["jr", "djnz"].iter().any(|it| it.eq_ignore_ascii_case(&statement.word));
            let area = areas[index];
            notation::words(&statement.operands).any(|(_, name)| match homes.get(name) {
                Some(&home) => {
                    is_branch
                        && home != area
                        && (unplaced.contains(home) || unplaced.contains(area))
                }
                // The linker's copy of the listing has placed every area.
                None => globals.contains(name) && unplaced.contains(area),
            })
        };
        let stored = (0..self.entries.len()).filter(|&index| self.entries[index].takes_memory());
        stored.filter(is_unlinked).collect()
    }

    /// The first line of a segment whose addresses count from a start that only a linker knows.
    fn unplaced_segment(&self) -> Option<usize> {
        let has_offsets = self.entries.iter().any(|entry| !entry.object.offsets.is_empty());
        let (mut name, mut first) = (".text".to_owned(), None);
        for entry in &self.entries {
            let statement = &entry.statement;
            let word = statement.word.to_ascii_lowercase();
            let (opener, operands) =
                Text::from(statement.code.trim_matches(['[', ']'])).first_word();
            match word.as_str() {
                _ if ["section", "segment"].iter().any(|it| it.eq_ignore_ascii_case(&opener)) => {
                    name = operands.first_word().0.to_ascii_lowercase();
                }
                "segment" => name = opener.to_ascii_lowercase(),
                ".code" | ".data" | ".data?" | ".const" | "codeseg" | "dataseg" | "udataseg"
                | "aseg" | "cseg" | "dseg" => name = word,
                ".area" => name = format!("{word} {}", statement.operands.first_word().0),
                "absolute" => name.clear(),
                _ => {}
            }
            let has_bytes = entry.object.cells.iter().any(|cell| cell.known().is_some());
            let is_unplaced = entry.takes_memory()
                && match self.layout.habits.notation {
                    Notation::X86 => {
                        let counts = has_bytes || has_offsets && name != ".text";
                        counts
                            && !name.is_empty()
                            && *first.get_or_insert_with(|| name.clone()) != name
                    }
                    // Only one of ASxxxx's areas can stay at address 0.
                    Notation::Intel if name.starts_with(".area") => {
                        entry.address == Some(0)
                            && *first.get_or_insert_with(|| name.clone()) != name
                    }
                    Notation::Intel => name == "dseg" && entry.address == Some(0),
                    Notation::Mos | Notation::Atmel => false,
                };
            if is_unplaced {
                return Some(entry.line);
            }
        }
        None
    }

    /// Records each entry's run-time address, in a listing that still prints storage addresses
    /// after `RORG` or `.logical`. Returns whether any entry runs at another address.
    pub(super) fn shift_relocated(&mut self) -> bool {
        let (mut shift, mut is_shifted) = (0, false);
        // The storage address after the last bytes, while a `RORG` is in force.
        let mut end = None;
        let mut last_stated = None;
        for index in 0..self.entries.len() {
            let Entry { statement, address, printed, .. } = self.entries[index];
            if statement.word.trim_start_matches('.').eq_ignore_ascii_case("rorg") {
                let evaluator = Evaluator::new(&self.symbols, self.layout, index, None);
                shift = match (evaluator.value_of(statement.operands), address) {
                    (Ok(Evaluation::Known(origin @ 0..=0xFFFF)), Some(at)) => {
                        origin - i64::from(at)
                    }
                    _ => 0,
                };
                end = address.map(i64::from);
            } else if statement.directive() == Some(Effect::Segment) {
                shift = 0;
                end = None;
            } else if let Some((before, address)) = end.zip(address.map(i64::from)) {
                let entry = &self.entries[index];
                if statement.directive() == Some(Effect::Origin) {
                    // Within DASM's `RORG`, an origin moves the bytes and not their run-time address.
                    shift += before - address;
                    end = Some(address);
                } else if entry.takes_memory() {
                    let table = statement.is_data().then(|| self.judge().table(index, entry));
                    let length = table.flatten().map_or(entry.object.len(), |it| it.length());
                    end = Some(address + length as i64);
                }
            }
            let stated = printed.and_then(|it| Some(i64::from(it.runs_at?) - i64::from(it.value?)));
            // 64tass does not list `.offs`, which moves the storage address alone.
            if self.entries[index].takes_memory() && stated != last_stated {
                self.entries[index].link = Link::Broken;
                last_stated = stated;
            }
            let shift = stated.unwrap_or(shift);
            self.entries[index].shift += shift;
            is_shifted |= shift != 0;
        }
        is_shifted
    }

    /// Adds the origin to each address in an entry's bytes that was printed without it.
    fn relocated(&self, index: usize, mut bytes: Vec<u8>) -> Vec<u8> {
        for &at in &self.entries[index].object.offsets {
            if let Some([low, high]) = bytes.get_mut(at..at + 2) {
                [*low, *high] = u16::from_le_bytes([*low, *high])
                    .wrapping_add(self.origin as u16)
                    .to_le_bytes();
            }
        }
        bytes
    }

    /// What memory holds if an entry's hex column shows `bytes`.
    pub fn patch(&self, index: usize, bytes: &[u8]) -> Patch {
        Patch { line: self.entries[index].line, bytes: self.relocated(index, bytes.to_vec()) }
    }

    pub(super) fn into_program(mut self, misprints: &[Misprint]) -> Program {
        let disputed: HashSet<usize> = misprints.iter().map(|misprint| misprint.line).collect();
        let (mut pieces, mut segment) = (Vec::new(), 0);
        let tables = std::mem::take(&mut self.tables);
        // NASM lists the origin directives of both branches of a conditional, so there may be two.
        let rival = self.omitted_origins().into_iter().find(|&(_, origin)| origin != self.origin);
        let mut obstacle =
            rival.map(|(line, _)| (line, "it has two origins, and does not show which one counts"));
        let unread = self.unread_origin().map(|line| (line, "its origin cannot be read"));
        obstacle = obstacle.or(unread);
        let unplaced =
            self.unplaced_segment().map(|line| (line, "this line's segment has yet to be linked"));
        let unknown = self.unknown_operations();
        let mut is_in_structure = false;
        for (index, (entry, table)) in self.entries.iter().zip(tables).enumerate() {
            segment += usize::from(entry.statement.directive() == Some(Effect::Segment));
            // The bytes beside a structure's fields are only their defaults.
            if entry.statement.directive() == Some(Effect::Segment) {
                let word = entry.statement.word.to_ascii_lowercase();
                is_in_structure = self.layout.is_x86() && word.starts_with("struc");
            }
            is_in_structure &= entry.statement.operation != Operation::Instruction;
            if is_in_structure {
                continue;
            }
            let is_program = entry.printed.is_some_and(|printed| printed.space == Space::Program);
            let Some(address) = entry.address.filter(|_| is_program && entry.takes_memory()) else {
                continue;
            };
            // Reserved space that only pads the file up to the next origin is not part of the
            // program.
            let next = self.entries.get(index + 1).and_then(|next| next.statement.directive());
            let is_padding = entry.statement.word.eq_ignore_ascii_case(".res");
            if is_padding
                && next == Some(Effect::Origin)
                && entry.statement.operands.operands().len() == 1
            {
                continue;
            }
            if entry.object.is_absent() && addresses::is_passed_over(&self.entries, index) {
                continue;
            }
            if obstacle.is_none() && !disputed.contains(&entry.line) {
                obstacle = self.doubtful_bytes(index, table.as_ref()).map(|why| (entry.line, why));
            }
            if table.is_none() && obstacle.is_none() && !disputed.contains(&entry.line) {
                let why = self.hidden_bytes(index).or_else(|| self.lone_stranger(index, &unknown));
                obstacle = why.map(|why| (entry.line, why));
            }
            let cells = match entry.bytes(self.layout) {
                _ if entry.object.is_abridged && table.is_some() => Vec::new(),
                _ if entry.object.is_external => vec![Cell::Relocatable],
                Some(bytes) => self.relocated(index, bytes).into_iter().map(Cell::Known).collect(),
                None => entry.object.cells.clone(),
            };
            let source = disputed.get(&entry.line).and_then(|_| {
                match &self.comparisons[index].as_ref()?.verdict {
                    Verdict::Agrees(bytes) | Verdict::Differs(bytes) => {
                        Some(self.relocated(index, bytes.clone()))
                    }
                    Verdict::Unchecked(_) => None,
                }
            });
            let is_code = entry.statement.operation == Operation::Instruction;
            pieces.push(Piece {
                line: entry.line,
                segment,
                address: Address(address.wrapping_mul(self.layout.unit).wrapping_add(self.origin)),
                printed: address,
                content: if is_code { Content::Code } else { Content::Data },
                has_statement: !entry.statement.body.is_empty(),
                cells,
                source,
                table,
            });
        }
        if self.origin != 0 {
            let pointers: Vec<_> =
                self.pointers.iter().map(|it| it.map(|it| it + i64::from(self.origin))).collect();
            self.symbols = Symbols::collect(&self.entries, &pointers, self.layout);
        }
        let values =
            self.symbols.definitions.iter().filter_map(|definition| match definition.meaning {
                Meaning::Value(value) | Meaning::Disputed(value, _) => {
                    Some((definition.name.to_string(), value))
                }
                _ => None,
            });
        let program = Program::new(pieces, values.collect());
        // Overlapping segments get a separate error, so do not also report them as unplaced.
        let unplaced = unplaced.filter(|_| program.overlap().is_none_or(|it| !it.has_segments));
        Program { obstacle: obstacle.or(unplaced), ..program }
    }
}
