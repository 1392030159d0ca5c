//! The assembly passes. An [`Assembler`] runs the source; each submodule handles one kind of
//! statement.

mod arguments;
mod blocks;
mod branches;
mod calls;
mod clashes;
mod comments;
mod data;
mod encodings;
mod includes;
mod instructions;
mod names;
mod places;
mod records;
mod seattle;
mod segments;
mod stack;
mod startup;
mod statements;
mod typed;
mod values;
mod widths;

use std::cell::Cell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;
use std::sync::Arc;

use self::comments::CommentCounts;
use self::includes::Files;
use self::instructions::Lengths;
use self::records::Structure;
use self::stack::StackFrame;
use super::amount::{self, Amount};
use super::defines::Defines;
use super::doubt::Doubt;
use super::evaluate::Evaluator;
use super::evidence::{Fit, Marks};
use super::layout::Layout;
use super::limits::{Budget, Limit};
use super::line::Line;
use super::macros::{Call, Macro};
use super::output::Output;
use super::problems::{Problems, SHOWN, located};
use super::symbols::Table;
use super::{Assembly, Define, Listing, RawBinary, brackets};
use crate::cpu::{Encoder, Model};
use crate::diagnostic::{Diagnostic, Flaw, Severity, SourceFile, SourceLine, Text};
use crate::expr::Syntax;
use crate::files::Location;
use crate::image::Address;
use crate::syntax::Dialect;
use crate::syntax::spelling::{Spelling, intel};

/// The most passes to run before giving up on a source whose symbols do not settle.
const PASS_LIMIT: usize = 100;

/// sjasmplus's directives that write memory to a file, gaps and all.
const SAVERS: &str = "savebin savesna savetap savehob savetrd savenex savedev save3dos saveamsdos \
    savecdt .savebin .savesna .savetap";

/// Why assembling a line stopped early.
#[derive(Debug)]
enum Halt {
    /// The line has an error. Assembly continues with the next line.
    Flaw(Flaw),
    /// The line exceeded a resource limit.
    Limit(Limit),
    /// The line exits an enclosing repeat block, macro or file.
    Leave(Leave),
}

/// Which enclosing construct an early exit leaves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Leave {
    Repeat,
    Macro,
    File,
    /// Leave every open file, which ends the pass.
    Source,
    /// Abandon the assembly: a recorded error makes the rest meaningless.
    Everything,
}

impl From<Flaw> for Halt {
    fn from(flaw: Flaw) -> Self {
        Self::Flaw(flaw)
    }
}

impl From<Limit> for Halt {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

/// The construct whose lines are being assembled, such as a macro call or a repeat block.
#[derive(Debug)]
enum Nesting {
    File(Location),
    Macro { call: Call, caller: Line },
    Repeat,
}

/// The assembler's state: what persists between passes, and the current pass.
struct Assembler {
    model: &'static Model,
    dialect: &'static Dialect,
    /// Whether the user has named the dialect.
    is_stated: bool,
    effort: Effort,
    files: Files,
    symbols: Table,
    layout: Layout,
    lengths: Lengths,
    pass: Pass,
}

/// The state that is reset at the start of each pass.
struct Pass {
    /// The model's encoder, or an earlier CPU's if the source asks for one.
    encoder: &'static dyn Encoder,
    frames: Vec<Nesting>,
    spelling: Spelling,
    /// The radix of a number that has no radix prefix or suffix.
    radix: u32,
    /// The byte that fills gaps in a raw binary.
    gap: u8,
    /// Whether an origin directive has come after some output, and so may have left a gap.
    has_gap: bool,
    /// How many bytes had been emitted at the last origin directive.
    bytes_before_origin: Option<usize>,
    /// The symbols that the source declares to be in the zero page.
    zero_page: HashSet<String>,
    /// Maps each constant whose definition has a forward reference to the name that it awaits.
    unresolved: HashMap<String, String>,
    /// The constants that fit in a byte, but that ca65 may take for addresses of two.
    widened: HashSet<String>,
    /// Maps each variable name, as the original assembler shortens it, to the first full name seen.
    variables: HashMap<String, String>,
    /// The structure whose definition is open, if any.
    record: Option<Structure>,
    /// The structures defined so far, by name.
    structures: HashMap<String, Rc<Structure>>,
    /// What MASM's `ASSUME` says that each segment register holds.
    assumed: HashMap<&'static str, amount::Frame>,
    /// Whether a procedure is far unless it says otherwise.
    has_far_code: bool,
    /// Whether code, data and stack share a segment, as in a COM file.
    is_tiny: bool,
    /// Whether the model names a language, for which the assembler writes a procedure's entry.
    has_language: bool,
    stack_frame: StackFrame,
    /// Whether the source has named a CPU after the 8086.
    names_later_cpu: bool,
    /// Whether the CPU that the source has named last is a 386 or later.
    names_386: bool,
    /// The class of each of MASM's segments, in the order that they were first opened.
    classes: Vec<String>,
    /// The lowest address in the image that holds a byte or has been reserved.
    lowest: Option<Address>,
    /// Whether the output contains the paragraph number of one of the program's own segments.
    has_frames: bool,
    /// Whether a directive has selected the mnemonic set, such as Intel's or Zilog's.
    names_spelling: bool,
    /// Whether a ca65 `.org` is in force, so that addresses are absolute.
    is_absolute: bool,
    /// The address that ca65's `.org` count had reached at the last change of segment.
    carried_address: Option<i64>,
    /// The end address of the latest output, if that was an instruction.
    end_of_code: Option<i64>,
    /// How many plain `RET`s SCP's assembler has met.
    returns: usize,
    /// The name of the last define, to which `#DEFCONT` adds.
    last_define: String,
    marks: Marks,
    comments: CommentCounts,
    /// The reason, if any, why the current line's bytes are uncertain.
    doubt: Cell<Option<Doubt>>,
    broke_limit: bool,
    defines: Defines,
    /// Other names for registers.
    aliases: Defines,
    /// The text of each equate that some versions of MASM take for a value, and others for text.
    equate_texts: Defines,
    /// NASM lets macros share a name if they take different numbers of arguments.
    macros: HashMap<String, Vec<Rc<Macro>>>,
    /// The number of macro calls and nameless scopes so far.
    serial: usize,
    /// The address of the current line.
    line_start: Amount,
    /// The block directives that have not been closed yet.
    open: Vec<Opened>,
    budget: Budget,
    entry: Option<Address>,
    output: Output,
    problems: Problems,
}

/// A directive whose effect lasts until another ends it.
struct Opened {
    stretch: Stretch,
    line: Line,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Stretch {
    Scope,
    Weak,
    Detour,
    Struct(String),
    Record,
    Procedure { is_far: bool },
}

impl Pass {
    fn new(encoder: &'static dyn Encoder, dialect: &'static Dialect) -> Self {
        Self {
            encoder,
            frames: Vec::new(),
            spelling: dialect.spelling,
            radix: 10,
            gap: dialect.gap,
            has_gap: false,
            bytes_before_origin: None,
            zero_page: HashSet::new(),
            unresolved: HashMap::new(),
            widened: HashSet::new(),
            variables: HashMap::new(),
            record: None,
            structures: HashMap::new(),
            assumed: HashMap::new(),
            has_far_code: false,
            is_tiny: false,
            has_language: false,
            stack_frame: StackFrame::default(),
            names_later_cpu: false,
            names_386: false,
            classes: Vec::new(),
            lowest: None,
            has_frames: false,
            names_spelling: false,
            is_absolute: false,
            carried_address: None,
            end_of_code: None,
            returns: 0,
            last_define: String::new(),
            marks: Marks::default(),
            comments: CommentCounts::default(),
            doubt: Cell::new(None),
            broke_limit: false,
            defines: Defines::new(dialect),
            aliases: Defines::new(dialect),
            equate_texts: Defines::new(dialect),
            macros: HashMap::new(),
            serial: 0,
            line_start: 0.into(),
            open: Vec::new(),
            budget: Budget::default(),
            entry: None,
            output: Output::default(),
            problems: Problems::default(),
        }
    }
}

/// A source to assemble, in whichever dialect.
pub struct Job<'a> {
    pub file: &'a Arc<SourceFile>,
    pub location: &'a Location,
    pub model: &'static Model,
    pub encoder: &'static dyn Encoder,
    pub defines: &'a [Define],
    /// Whether the user has named the dialect.
    pub is_stated: bool,
}

/// How much error detail to collect from a source that does not assemble.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    /// Only find out whether the source assembles: stop at the first unknown word.
    Trial,
    /// Collect every error, with help text.
    Full,
}

/// The result of assembling a source in one dialect without errors.
pub struct Reading {
    pub assembly: Assembly,
    pub fit: Fit,
    /// Errors for the lines whose bytes are uncertain in this dialect.
    pub doubts: Vec<Diagnostic>,
}

/// Why a source did not assemble.
pub struct Failure {
    /// The warnings, then the errors.
    pub messages: Vec<Diagnostic>,
    /// How many errors there were, shown or not.
    pub count: usize,
    pub broke_limit: bool,
}

impl Job<'_> {
    /// Runs passes until the symbols settle.
    pub fn run(&self, dialect: &'static Dialect, effort: Effort) -> Result<Reading, Failure> {
        let Self { file, location, model, encoder, defines, is_stated } = *self;
        let (before, between) = dialect.define;
        let prelude =
            defines.iter().map(|d| format!("{before}{}{between}{}\n", d.name(), d.value()));
        let prelude = SourceFile::new("<defines>", prelude.collect::<String>());
        let mut lines = Line::split(&prelude, dialect);
        lines.truncate(defines.len());
        lines.extend(brackets::unfold(Line::split(file, dialect), dialect));

        let mut assembler = Assembler {
            model,
            dialect,
            is_stated,
            effort,
            files: Files::new(location),
            symbols: Table::new(dialect),
            layout: Layout::new(dialect.address_space),
            lengths: Lengths::default(),
            pass: Pass::new(encoder, dialect),
        };
        let mut is_advised = false;
        for number in 1.. {
            assembler.begin_pass(number, encoder);
            assembler.pass.frames.push(Nesting::File(location.clone()));
            if assembler.run(&lines) == Err(Leave::Everything) {
                break;
            }
            let (moved, is_laid_out) = (assembler.symbols.end_pass(), assembler.layout.end_pass());
            // The first pass accepts undefined names as forward references, so a second is always
            // needed.
            if number > 1 && moved.is_none() && is_laid_out {
                // Run one more pass to compute spelling suggestions for undefined names.
                if effort == Effort::Full && !std::mem::replace(&mut is_advised, true) {
                    assembler.symbols.advice_left.set(SHOWN);
                    continue;
                }
                assembler.report_unclosed();
                assembler.report_stray_words();
                break;
            }
            if number >= PASS_LIMIT {
                return Err(Failure {
                    messages: vec![restless(moved)],
                    count: 1,
                    broke_limit: true,
                });
            }
        }
        assembler.finish()
    }
}

fn restless(moved: Option<SourceLine>) -> Diagnostic {
    let error = Diagnostic::error(format!("addresses have not settled after {PASS_LIMIT} passes"))
        .with_help("a size or a condition depends on a label that it moves".to_owned());
    match moved.as_ref().and_then(|line| Some((&line.file, line.file.line(line.number)?))) {
        Some((file, text)) => error.at(file, text.trim().span(), "this keeps changing"),
        None => error,
    }
}

impl Assembler {
    fn begin_pass(&mut self, number: usize, encoder: &'static dyn Encoder) {
        self.pass = Pass::new(encoder, self.dialect);
        self.symbols.begin_pass();
        self.lengths.begin_pass(number);
        self.layout.begin_pass(self.model.code_unit.into());
        self.prepare_memories();
    }

    fn report_unclosed(&mut self) {
        for Opened { line, .. } in std::mem::take(&mut self.pass.open) {
            self.error(line.text().trim().flaw("this is never closed"), &line);
        }
    }

    fn finish(self) -> Result<Reading, Failure> {
        let has_origin = self.pass.bytes_before_origin.is_some();
        let Pass { output, mut problems, entry, gap, marks, encoder, broke_limit, lowest, .. } =
            self.pass;
        let severity =
            if self.dialect.allows_overlay { Severity::Warning } else { Severity::Error };
        let mut image = output.image(severity, |overlap| problems.add(overlap));
        if problems.errors.is_empty() {
            problems.errors = problems.last_resorts;
        }
        if !problems.errors.is_empty() {
            let messages = problems.warnings.into_iter().chain(problems.errors).collect();
            return Err(Failure { messages, count: problems.count.max(1), broke_limit });
        }
        image.symbols = self.symbols.export();
        image.entry = entry;
        // `sjasmplus --raw` and ld65 write the bytes consecutively, with no gap for an origin.
        let is_joined = self.dialect.syntax == Syntax::Sjasm
            || self.dialect.pads_to_origins && self.layout.stored_sections() == 1;
        let first_byte = image.segments().next().map(|(start, _)| start);
        // JWasm and Microsoft's linker also write the reserved space that ends the last non-empty
        // segment. Borland's TLINK does not.
        let end = image.segments().last().map(|(start, bytes)| start.0 as usize + bytes.len());
        let end = end.filter(|_| self.dialect.has_types && !self.dialect.is_borland);
        let final_room = end.map_or(0, |end| self.layout.room_after(end as i64));
        let mut assembly = Assembly {
            image,
            listing: Listing { output, unit: self.model.code_unit as usize },
            warnings: problems.warnings,
            inputs: self.files.into_read(),
            dialect: self.dialect,
            gap,
            is_joined,
            final_room,
            raw: RawBinary::Agreed,
        };
        let saves_memory =
            is_joined && marks.shows(SAVERS) && assembly.binary() != assembly.placed();
        // JWasm writes reserved space that precedes the first byte; EXE2BIN writes only from 100h.
        let starts_earlier = lowest != first_byte || entry.is_some() && entry < first_byte;
        let starts_with_room = self.dialect.has_types && first_byte.is_some() && starts_earlier;
        // Only a linker script decides whether ld65 keeps a gap between segments.
        let has_gap_between_segments = self.dialect.pads_to_origins
            && has_origin
            && assembly.binary().len() != assembly.listing.output.bytes.len();
        if saves_memory || starts_with_room || has_gap_between_segments {
            assembly.raw = RawBinary::Disputed;
        }
        Ok(Reading { assembly, fit: marks.fit(self.dialect, encoder), doubts: problems.doubts })
    }

    fn evaluator(&self) -> Evaluator<'_> {
        Evaluator {
            dialect: self.dialect,
            syntax: match intel::is_native_to(self.pass.encoder) {
                // pasmo has no 8080 mnemonics, so a source that uses them cannot rely on pasmo's
                // quirks.
                true => self.dialect.syntax.common(),
                false => self.dialect.syntax,
            },
            is_stated: self.is_stated,
            doubt: &self.pass.doubt,
            symbols: &self.symbols,
            equate_texts: self.dialect.has_types.then_some(&self.pass.equate_texts),
            line_start: self.pass.line_start,
            section_start: self.layout.section_start(),
            radix: self.pass.radix,
        }
    }

    /// The value of `text`, or `None` if it needs a later pass.
    fn number(&self, text: Text<'_>) -> Result<Option<i64>, Flaw> {
        Ok(self.evaluator().evaluate(text)?.map(|amount| amount.number))
    }

    /// The value of `text` as a count, which is 0 until it is known.
    fn count(&self, text: Text<'_>) -> Result<usize, Flaw> {
        let count = self.number(text)?.unwrap_or(0);
        usize::try_from(count).map_err(|_| text.flaw(format!("this count is negative: {count}")))
    }

    fn located(&self, flaw: Flaw, line: &Line) -> Diagnostic {
        let caller = self.pass.frames.iter().find_map(|frame| match frame {
            Nesting::Macro { caller, .. } => Some(caller),
            _ => None,
        });
        located(flaw, line, caller)
    }

    fn error(&mut self, flaw: Flaw, line: &Line) {
        self.pass.problems.add(self.located(flaw, line));
    }

    /// If `is_doubtful`, marks the current line's bytes as uncertain. That refuses the line, but
    /// keeps the dialect as a candidate.
    fn doubt_if(&self, is_doubtful: bool, doubt: Doubt) {
        if is_doubtful {
            self.pass.doubt.set(Some(doubt));
        }
    }

    fn warn(&mut self, flaw: Flaw, line: &Line) {
        self.pass
            .problems
            .add(Diagnostic { severity: Severity::Warning, ..self.located(flaw, line) });
    }

    fn open(&mut self, stretch: Stretch, line: &Line) {
        self.pass.open.push(Opened { stretch, line: line.clone() });
    }

    /// Closes the innermost open block, which must be of the kind that `word` ends.
    fn close(&mut self, word: Text<'_>, fits: impl Fn(&Stretch) -> bool) -> Result<Stretch, Flaw> {
        let opened = self.pass.open.pop_if(|opened| fits(&opened.stretch));
        opened.map(|opened| opened.stretch).ok_or_else(|| unmatched(word))
    }
}

fn unmatched(word: Text<'_>) -> Flaw {
    word.flaw(format!("`{word}` has nothing to close"))
}
