//! The main loop: reads each line and dispatches its statement.

use std::borrow::Cow;

use super::branches::Conditions;
use super::{Assembler, Effort, Halt, Leave, Nesting};
use crate::asm::doubt::Doubt;
use crate::asm::limits::{DEPTH_LIMIT, Limit};
use crate::asm::line::Line;
use crate::asm::macros::Call;
use crate::asm::output::{Margin, Provenance};
use crate::asm::problems::SHOWN;
use crate::asm::scope::Binding;
use crate::diagnostic::{Flaw, Text, did_you_mean};
use crate::expr::Syntax;
use crate::syntax::directive::{Control, Directive, Locator, Mode, Name};
use crate::syntax::spelling::Spelling;
use crate::syntax::{Dialect, Parser, Statement, token};

/// The extra weight of an unknown word in the error count, as it suggests the wrong dialect.
const UNKNOWN_WEIGHT: usize = 3;

impl Assembler {
    /// Runs a file's or a block's lines.
    pub(super) fn run(&mut self, mut lines: &[Line]) -> Result<(), Leave> {
        let mut conditions = Conditions::default();
        while let Some(written) = lines.split_off_first() {
            let mut line = Cow::Borrowed(written);
            let done = self.step(&mut line, &mut lines, &mut conditions);
            self.record_doubt(&line);
            match done {
                Ok(()) => {}
                Err(Halt::Flaw(flaw)) => self.error(flaw, &line),
                Err(Halt::Leave(leave)) => return Err(leave),
                Err(Halt::Limit(limit)) => {
                    // Discard the aborted pass's other errors: they may only be labels that it
                    // never reached.
                    self.pass.problems = Default::default();
                    self.pass.broke_limit = true;
                    self.error(written.text().trim().flaw(limit.to_string()), written);
                    return Err(Leave::Everything);
                }
            }
        }
        for line in conditions.unclosed() {
            self.error(line.text().trim().flaw("this conditional is never closed"), &line);
        }
        Ok(())
    }

    pub(super) fn record_doubt(&mut self, line: &Line) {
        let doubt = self.pass.doubt.take().filter(|_| self.pass.problems.doubts.len() < SHOWN);
        if let Some((cause, help)) = doubt.map(|doubt| doubt.wording()) {
            let flaw = line.text().trim().flaw(cause).with_help(help.to_owned());
            self.pass.problems.doubts.push(self.located(flaw, line));
        }
    }

    /// Assembles nested lines inside `frame`. An exit of kind `own` ends only these lines.
    pub(super) fn run_in(
        &mut self,
        frame: Nesting,
        lines: &[Line],
        own: Leave,
    ) -> Result<Option<Leave>, Halt> {
        if self.pass.frames.len() > DEPTH_LIMIT {
            return Err(Limit::Depth.into());
        }
        self.pass.frames.push(frame);
        let left = self.run(lines).err();
        self.pass.frames.pop();
        match left {
            Some(leave) if leave != own => Err(Halt::Leave(leave)),
            left => Ok(left),
        }
    }

    /// Assembles one line. If the line opens a block, the block's lines are consumed from `rest`.
    fn step(
        &mut self,
        line: &mut Cow<'_, Line>,
        rest: &mut &[Line],
        conditions: &mut Conditions,
    ) -> Result<(), Halt> {
        self.doubt_if(line.may_be_comment, Doubt::LoneReturn);
        if self.pass.frames.len() > 1 {
            self.pass.budget.spend(line.text().len() + 1)?;
        }
        if conditions.is_skipping() && !matches!(self.peek(line), Some(Directive::Branch(_))) {
            let is_missed = conditions.is_skipping_a_pass() && !is_remark(&self.parse(line));
            self.doubt_if(is_missed, Doubt::PassDependent);
            return Ok(check_skipped(&self.parse(line))?);
        }
        let dialect = self.dialect;
        if let Some(call) = self.call()
            && let Some(text) = call.substitute(line.text(), dialect)?
        {
            self.pass.budget.spend(text.len().saturating_sub(line.text().len()))?;
            *line = Cow::Owned(line.saying(&text));
        }
        // A MASM text macro may be redefined, so do not expand the name that is being defined.
        if dialect.has_types
            && self.pass.defines.contains(&token::first(line.text().trim(), dialect.syntax))
            && let Statement { label: Some(name), directive: Some(Directive::Name(_)), .. } =
                self.parse(line)
        {
            self.pass.defines.remove(&name);
        }
        if let Some(text) = self.pass.defines.expand(line.text(), &mut self.pass.budget)?
            && !self.peek(line).is_some_and(Directive::is_literal)
        {
            *line = Cow::Owned(line.saying(&text));
            // A define may stand for several statements.
            let mut parts = Vec::new();
            line.clone().into_owned().add_to(&mut parts, dialect);
            if parts.len() > 1 {
                return self.run_in(Nesting::Repeat, &parts, Leave::Repeat).map(drop);
            }
        }
        self.list(line);
        self.pass.line_start = self.layout.here();
        let statement = self.without_bare_comment(self.parse(line), line);
        self.pass.marks.note(&statement, dialect);
        self.symbols.section = self.layout.section_number();
        self.check_names(&statement);
        self.check_clashes(&statement);
        // These directives come from Apple II assemblers, which set bit 7 of double-quoted text.
        // None of those has a `CPU` directive.
        let shows = |marks| self.pass.marks.shows(marks);
        let may_be_apple =
            dialect.syntax == Syntax::EarlyMos && shows("asc dci dfb") && !shows("cpu");
        let is_text =
            statement.directive != Some(Directive::Ignored) && statement.operands.contains('"');
        self.doubt_if(may_be_apple && is_text, Doubt::HighBit);
        // A variable's type includes its length, so its name is bound after its data.
        if let Some((name, size)) = statement.label.zip(self.item_size(&statement)) {
            // `fild word [count]` is an unsupported instruction, not a variable named `fild`.
            if let Some(flaw) = self
                .foreign_mnemonic(name)
                .filter(|_| !self.is_mnemonic(&name) && statement.word.len() > "dw".len())
            {
                return Err(flaw.into());
            }
            let start = self.layout.here();
            let done = self.operate(&statement, line, rest, conditions);
            let value = self.variable(start, size, &statement);
            self.symbols.bind(name, Some(value), Binding::Constant, &line.source)?;
            return done;
        }
        if !conditions.is_skipping()
            && let Err(flaw) = self.label(&statement, line)
        {
            self.error(flaw, line);
        }
        self.operate(&statement, line, rest, conditions)
    }

    /// Dispatches a statement to the handler for its directive or instruction.
    fn operate(
        &mut self,
        statement: &Statement<'_>,
        line: &Line,
        rest: &mut &[Line],
        conditions: &mut Conditions,
    ) -> Result<(), Halt> {
        let Statement { word, body, label, .. } = *statement;
        if self.member(statement, line)? {
            return Ok(());
        }
        match statement.directive {
            Some(Directive::Name(Name::Constant | Name::Variable))
                if matches!(label.as_deref(), Some("*" | "$" | ".")) =>
            {
                Ok(self.place(Locator::Origin, statement, line)?)
            }
            Some(Directive::Name(name)) => self.name(name, statement, line),
            Some(Directive::Locator(place)) => Ok(self.place(place, statement, line)?),
            Some(Directive::Data(data)) => self.data(data, statement, line),
            Some(Directive::Branch(branch)) => self.branch(branch, statement, line, conditions),
            Some(Directive::Control(control)) => self.control(control, statement, line, rest),
            Some(Directive::Segment(segment)) => self.segment(segment, statement, line),
            Some(Directive::Record(record)) => Ok(self.record(record, statement, line)?),
            Some(Directive::Mode(mode)) => Ok(self.mode(mode, statement.operands)?),
            Some(Directive::Unsupported(what)) => {
                Err(word.flaw(format!("`{word}` is for {what}, which cannot be assembled")).into())
            }
            Some(Directive::Options(harmless)) => Ok(check_options(statement, harmless)?),
            Some(Directive::Ignored)
                if self.dialect.syntax == Syntax::Ca65 && has_address_size(statement) =>
            {
                self.doubt_if(true, Doubt::AddressSize);
                Ok(())
            }
            // ca65's `.export name = value` defines the name too.
            Some(Directive::Ignored)
                if word.eq_ignore_ascii_case(".export") && statement.operands.contains('=') =>
            {
                let (name, value) = self.assignment(statement.operands)?;
                Ok(self.assign(name, value, Binding::Constant, line)?)
            }
            Some(Directive::Ignored | Directive::Foreign(_)) => Ok(()),
            None if body.is_empty() => Ok(()),
            None => match self.macro_for(statement)? {
                Some(definition) => self.expand(definition, statement, line),
                None if self.is_mnemonic(&word) => self.instruction(statement, line),
                None => match self.structure_named(&word).cloned() {
                    Some(structure) => self.instances(&structure, statement, line),
                    None if self.effort == Effort::Trial => {
                        self.error(word.flaw(format!("`{word}` is not known")), line);
                        Err(Halt::Leave(Leave::Everything))
                    }
                    None => {
                        self.pass.problems.count += UNKNOWN_WEIGHT;
                        Err(self.unknown(statement).into())
                    }
                },
            },
        }
    }

    fn mode(&mut self, mode: Mode, operands: Text<'_>) -> Result<(), Flaw> {
        match mode {
            Mode::Radix => {
                let radix = operands.parse().ok().filter(|radix| (2..=16).contains(radix));
                self.pass.radix =
                    radix.ok_or_else(|| operands.flaw("expected a radix from 2 to 16"))?;
            }
            Mode::Spelling(spelling) => {
                self.pass.spelling = spelling;
                self.pass.names_spelling = true;
            }
            Mode::SjasmOptions => {
                for option in operands.split_whitespace() {
                    // Of the `--syntax` letters, only `a` and `M` matter; the others just make
                    // sjasmplus stricter.
                    let letters = option.strip_prefix("--syntax=").filter(|it| !it.contains('M'));
                    match (option, letters) {
                        (_, Some(letters)) if letters.contains('a') => {
                            self.pass.spelling = Spelling::Sjasm { has_argument_lists: false };
                        }
                        ("reset" | "pop", _) => self.pass.spelling = self.dialect.spelling,
                        ("push", _) if self.pass.spelling == self.dialect.spelling => {}
                        (_, Some(_)) => {}
                        _ if option.starts_with("list") || option.starts_with("-W") => {}
                        _ => return Err(unknown_option(operands, option)),
                    }
                }
            }
            Mode::Comment => return Err(operands.flaw("expected the sign that ends the comment")),
        }
        Ok(())
    }

    fn label(&mut self, statement: &Statement<'_>, line: &Line) -> Result<(), Flaw> {
        let Some(label) = statement.label else { return Ok(()) };
        let is_subject = statement.directive.is_some_and(Directive::takes_label);
        if is_subject && !self.dialect.name_follows_equate {
            return Ok(());
        }
        if label.as_str() == "*" {
            return Err(label.flaw("expected `* = address`"));
        }
        if !statement.is_marked && label.starts_with('.') && self.dialect.syntax == Syntax::Ca65 {
            return Err(self.unknown(&Statement { word: label, ..*statement }));
        }
        if !statement.is_marked && statement.body.is_empty() {
            self.check_lone(label, statement, line);
        } else if let Some(flaw) = self.foreign_prefix(label).filter(|_| !statement.is_marked) {
            return Err(flaw);
        } else if self.dialect.has_types
            && !statement.is_marked
            && self.is_mnemonic(&statement.word)
        {
            // MASM's labels of code have a colon, so `pushd ds` is not a label and a prefix.
            return Err(self.unknown(&Statement { word: label, ..*statement }));
        }
        let is_origin = statement.directive == Some(Directive::Locator(Locator::Origin));
        self.doubt_if(is_origin && self.dialect.syntax == Syntax::Avrasm, Doubt::LabelOnOrigin);
        let mover = statement.directive.filter(|it| self.dialect.label_movers.contains(it));
        let mover = mover.filter(|_| !statement.operands.is_empty());
        let mut here = self.layout.here();
        if let Some(mover) = mover {
            let (operand, [_]) = self.operands(statement)?;
            here.number = match mover {
                Directive::Data(_) => {
                    here.number + (-here.number).rem_euclid(self.multiple(operand)?)
                }
                Directive::Locator(Locator::StorageOrigin) if self.layout.section().is_shifted => {
                    here.number
                }
                _ => self.number(operand)?.unwrap_or(here.number),
            };
        }
        self.pass.output.mark(Margin::Address(here.number));
        // `name::` can be reached from outside its procedure.
        let is_global = self.dialect.has_types && line.text()[label.span().end..].starts_with("::");
        self.symbols.bind(
            label,
            Some(here),
            if is_global { Binding::Constant } else { Binding::Label },
            &line.source,
        )
    }

    /// Reports a word alone on its line if it is more likely an instruction than a label.
    fn check_lone(&mut self, word: Text<'_>, statement: &Statement<'_>, line: &Line) {
        let is_doubtful =
            statement.is_orphan || !self.symbols.is_used(&word) && self.symbols.exists(&word);
        let colon = "put a colon after it if it is a label".to_owned();
        // A local label of the early 6502 assemblers looks like a directive of the later ones.
        let is_dotted_in_guess =
            word.starts_with('.') && self.dialect.syntax == Syntax::EarlyMos && !self.is_stated;
        if is_doubtful && self.is_mnemonic(&word) && self.dialect.syntax == Syntax::Sjasm {
            // Record a doubt: an error would rule out sjasmplus, and a dialect that assembles the
            // word as an instruction would win silently.
            self.doubt_if(true, Doubt::MnemonicAsLabel);
        } else if is_doubtful && self.is_mnemonic(&word) {
            let flaw =
                word.flaw(format!("`{word}` is an instruction, but stands where a label does"));
            self.error(flaw.with_help("indent it".to_owned()), line);
        } else if let Some(flaw) = self.foreign_mnemonic(word).filter(|_| is_doubtful) {
            self.error(flaw, line);
        } else if let Some(flaw) = self.stray_operation(word).filter(|_| statement.is_orphan) {
            self.error(flaw, line);
        } else if is_doubtful && is_dotted_in_guess {
            let flaw = word.flaw(format!("`{word}` is not known, and nothing uses it"));
            self.error(flaw.with_help(colon), line);
        } else if statement.is_orphan && self.dialect.allows_orphans {
            let flaw =
                word.flaw(format!("`{word}` is not an instruction, so it is taken as a label"));
            self.warn(flaw.with_help("put a colon after it if it is one".to_owned()), line);
            self.pass.marks.has_orphans = true;
        } else if statement.is_orphan {
            self.error(
                self.unknown(&Statement { word, body: word, ..*statement }).with_help(colon),
                line,
            );
        }
    }

    /// The error for an unused word that is a directive of another dialect, or any CPU's mnemonic.
    fn stray_operation(&self, word: Text<'_>) -> Option<Flaw> {
        if self.symbols.is_used(&word) || !self.symbols.exists(&word) {
            return None;
        }
        let mut dialects = Dialect::all_of(self.pass.encoder);
        let flaw = match dialects.find(|dialect| dialect.directive(&word).is_some()) {
            Some(owner) => word.flaw(format!("`{word}` is a directive of {}", owner.name)),
            // An indented unknown word is more likely a directive of an unsupported assembler.
            None => Self::instruction_of_any(word).or_else(|| {
                let is_guessed = !self.is_stated && word.span().start > 0;
                is_guessed.then(|| word.flaw(format!("`{word}` is not known, and nothing uses it")))
            })?,
        };
        Some(flaw.with_help("put a colon after it if it is a label".to_owned()))
    }

    fn unknown(&self, statement: &Statement<'_>) -> Flaw {
        let word = statement.word;
        if statement.body.starts_with('\u{1B}') {
            return statement.body.flaw("this line has a terminal's colour codes in it");
        }
        if word.len() <= usize::from(!word.starts_with(char::is_alphabetic)) {
            return statement
                .body
                .first_word()
                .0
                .flaw("expected a label, an instruction or a directive");
        }
        if let Some(flaw) = self.foreign_mnemonic(word) {
            return flaw;
        }
        let kind = if word.starts_with(['.', '%']) { "directive" } else { "instruction or macro" };
        word.flaw(format!("`{word}` is not a known {kind}"))
            .with_help(did_you_mean(&word, self.pass.macros.keys()))
    }

    fn parse<'a>(&self, line: &'a Line) -> Statement<'a> {
        let is_operation = &|word: &str| {
            self.is_mnemonic(word)
                || self.macros_named(word).is_some()
                || self.structure_named(word).is_some()
        };
        let mut statement = Parser { is_operation, ..Parser::of(self.dialect) }.parse(line.text());
        // A program's own macro may have the name of a directive that its assembler lacked.
        let is_macro = || self.pass.macros.contains_key(&*self.macro_key(statement.word.as_str()));
        if statement.directive.is_some() && is_macro() {
            statement.directive = None;
        }
        statement
    }

    /// The directive of a line that is not being run.
    pub(super) fn peek(&self, line: &Line) -> Option<Directive> {
        self.parse(line).directive
    }

    /// Starts the listing row for a line.
    pub(super) fn list(&mut self, line: &Line) {
        let is_written = self.pass.frames.iter().all(|frame| matches!(frame, Nesting::File(_)));
        self.pass
            .output
            .begin(line, if is_written { Provenance::Written } else { Provenance::Expanded });
    }

    /// The macro call whose arguments the current line can refer to.
    pub(super) fn call(&mut self) -> Option<&mut Call> {
        match self.pass.frames.iter_mut().rfind(|frame| !matches!(frame, Nesting::Repeat))? {
            Nesting::Macro { call, .. } => Some(call),
            _ => None,
        }
    }

    /// The first operand of a directive, and up to `MOST` more.
    pub(super) fn operands<'a, const MOST: usize>(
        &self,
        statement: &Statement<'a>,
    ) -> Result<(Text<'a>, [Option<Text<'a>>; MOST]), Flaw> {
        let Statement { word, operands, .. } = *statement;
        let mut parts = token::split(operands, self.dialect.syntax).into_iter();
        let first = parts.next().ok_or_else(|| word.flaw(format!("`{word}` needs an operand")))?;
        let others = std::array::from_fn(|_| parts.next());
        match parts.next() {
            Some(extra) => Err(extra.flaw(format!("this is one operand too many for `{word}`"))),
            None => Ok((first, others)),
        }
    }
}

/// Refuses an `ELSEIF` variant that the dialect lacks, since skipping it would take the wrong
/// branch.
fn check_skipped(statement: &Statement<'_>) -> Result<(), Flaw> {
    let first = statement.label.filter(|_| !statement.is_marked).unwrap_or(statement.word);
    let name = first.trim_start_matches(['.', '%', '#']).to_ascii_lowercase();
    let is_branch = ["elif", "elsif", "elseif"].iter().any(|start| name.starts_with(start));
    if is_branch && name.bytes().all(|letter| letter.is_ascii_alphabetic()) {
        return Err(first.flaw(format!("`{first}` is not a known directive")));
    }
    Ok(())
}

/// Whether a statement can only print or declare, and so changes no byte.
fn is_remark(statement: &Statement<'_>) -> bool {
    match statement.directive {
        Some(Directive::Ignored | Directive::Control(Control::Error | Control::Warning)) => true,
        _ => statement.label.is_none() && statement.body.is_empty(),
    }
}

/// Whether one of ca65's declarations has a size, as `.global side: zeropage` has.
fn has_address_size(statement: &Statement<'_>) -> bool {
    let is_declaration =
        [".export", ".import", ".global"].iter().any(|it| it.eq_ignore_ascii_case(&statement.word));
    is_declaration && statement.operands.split(':').skip(1).any(|after| !after.starts_with('='))
}

/// Refuses any option of a statement that is not among the `harmless`.
fn check_options(statement: &Statement<'_>, harmless: &str) -> Result<(), Flaw> {
    let mut options = statement.operands.split([' ', '\t', ',', ':']).filter(|it| !it.is_empty());
    match options.find(|option| !harmless.split(' ').any(|it| it.eq_ignore_ascii_case(option))) {
        Some(option) => Err(unknown_option(statement.operands, option)),
        None => Ok(()),
    }
}

fn unknown_option(operands: Text<'_>, option: &str) -> Flaw {
    operands.flaw(format!("the option `{option}` may change the bytes, and cannot be followed"))
}
