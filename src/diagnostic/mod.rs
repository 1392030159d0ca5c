//! Messages that name a place in a file.
//!
//! A parser works on [`Text`], a slice that remembers where it came from, and fails with a
//! [`Flaw`]: a span and a cause. Whoever knows the [`SourceFile`] turns that into a
//! [`Diagnostic`], and [`Diagnostics`] collects them so that one run shows every error.

mod message;
mod source;
mod suggest;
mod text;

pub use message::{Diagnostic, Diagnostics, Flaw, Severity};
pub use source::{SourceFile, SourceLine};
pub use suggest::did_you_mean;
pub use text::{Span, Text};
