//! Located messages, and how they are drawn.

use std::fmt;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use super::{SourceFile, Span};

/// What is wrong with a span of text, from a parser that does not know the file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Flaw {
    /// The bytes at fault.
    pub span: Span,
    pub message: String,
    /// Advice on how to fix the flaw.
    pub help: Option<String>,
}

impl Flaw {
    /// A flaw with no advice.
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Self { span, message: message.into(), help: None }
    }

    /// Adds advice, if there is any.
    pub fn with_help(self, help: impl Into<Option<String>>) -> Self {
        Self { help: help.into(), ..self }
    }

    /// Converts this flaw to an error diagnostic located in `file`.
    pub fn in_file(self, file: &Arc<SourceFile>) -> Diagnostic {
        Diagnostic::error(self.message).at(file, self.span, "").with_help(self.help)
    }
}

/// Whether a message stops the job.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// An error, which stops the job.
    Error,
    /// A warning, after which the job continues.
    Warning,
}

/// A marked span of a file.
#[derive(Clone, Debug)]
pub struct Label {
    pub file: Arc<SourceFile>,
    /// The marked bytes.
    pub span: Span,
    /// What is written beside the mark; may be empty.
    pub text: String,
}

/// A message with the places that it is about.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    /// Error or warning.
    pub severity: Severity,
    /// The cause, in one line.
    pub message: String,
    /// The place at fault, then any others that bear on it.
    pub labels: Vec<Label>,
    /// Advice on how to fix the problem.
    pub help: Vec<String>,
}

impl Diagnostic {
    /// An error with no source location yet.
    pub fn error(message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, message: message.into(), labels: vec![], help: vec![] }
    }

    /// A warning with no source location yet.
    pub fn warning(message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(message) }
    }

    /// Marks a span. The first one marked is the place at fault.
    pub fn at(mut self, file: &Arc<SourceFile>, span: Span, text: impl Into<String>) -> Self {
        self.labels.push(Label { file: Arc::clone(file), span, text: text.into() });
        self
    }

    /// Adds advice, if there is any.
    pub fn with_help(mut self, help: impl Into<Option<String>>) -> Self {
        self.help.extend(help.into());
        self
    }

    /// The message with its excerpts, coloured with ANSI codes.
    pub fn styled(&self) -> String {
        self.render(&Renderer::styled())
    }

    fn render(&self, renderer: &Renderer) -> String {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let mut group = Group::with_title(level.primary_title(&self.message));
        for (index, label) in self.labels.iter().enumerate() {
            let kind = if index == 0 { AnnotationKind::Primary } else { AnnotationKind::Context };
            let number = label.file.line_of(label.span.start);
            let Some(line) = label.file.line(number) else { continue };
            // Only the first line of a span is shown, so an excerpt is never long.
            let within = |at: usize| line.floor_char_boundary(at.saturating_sub(line.span().start));
            let span = within(label.span.start)..within(label.span.end.max(label.span.start));
            let text = Some(label.text.as_str()).filter(|text| !text.is_empty());
            let excerpt = Snippet::source(line.as_str()).line_start(number).path(label.file.name());
            group = group.element(excerpt.annotation(kind.span(span).label(text)));
        }
        let help = self.help.iter().map(|help| Level::HELP.message(help));
        renderer.render(&[group.elements(help)])
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(&Renderer::plain()))
    }
}

/// Every message of a job that failed.
#[derive(Clone, Debug, Default)]
pub struct Diagnostics(pub Vec<Diagnostic>);

impl From<Diagnostic> for Diagnostics {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(vec![diagnostic])
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let messages: Vec<_> = self.0.iter().map(Diagnostic::to_string).collect();
        f.write_str(&messages.join("\n\n"))
    }
}

impl std::error::Error for Diagnostics {}

#[cfg(test)]
mod tests {
    use proptest::prelude::{prop_assert, proptest};

    use super::{Flaw, SourceFile};
    use crate::testing::seeded;

    #[test]
    fn a_message_shows_file_line_column_and_excerpt() {
        let file = SourceFile::new("a.asm", "nop\n  mov ax, bl\n");
        let flaw = Flaw::new(14..16, "sizes differ").with_help("use bx".to_owned());
        insta::assert_snapshot!(flaw.in_file(&file), @r"
        error: sizes differ
         --> a.asm:2:11
          |
        2 |   mov ax, bl
          |           ^^
          |
          = help: use bx
        ");
    }

    proptest! {
        #![proptest_config(seeded(512))]

        #[test]
        fn any_span_of_any_text_can_be_drawn(
            text in "[a é\t\n\r\0\u{301}棋]{0,300}", start in 0..400usize, end in 0..400usize,
        ) {
            let file = SourceFile::new("f", text);
            prop_assert!(Flaw::new(start..end, "bad").in_file(&file).to_string().contains("bad"));
        }
    }
}
