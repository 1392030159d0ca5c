//! Findings for a terminal, and the formatting that all text reports share.

use std::fmt::Display;

use anstyle::{AnsiColor, Style};

use super::board;
use crate::chess::{Color, spaced};
use crate::engine::Factory;
use crate::finding::{Finding, Place};
use crate::report::wording;

/// The style for errors and failures.
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
/// The style for headings.
pub const STRONG: Style = Style::new().bold();

pub fn styled(style: Style, text: impl Display) -> String {
    format!("{style}{}{style:#}", printable(&text.to_string()))
}

/// `text` without the control characters through which a file or an engine could drive a terminal.
pub fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() && c != '\t' { '\u{FFFD}' } else { c }).collect()
}

/// The note for an engine that has read unwritten RAM, if that had no effect.
pub fn harmless_read(engine: &dyn Factory) -> Option<String> {
    let engine = engine.emulated()?;
    let read = engine.harmless_read()?;
    let at = read.guard.and_then(|crash| crash.at);
    let at = at.map(|at| format!(" ({})", Place::in_program(engine.program(), at).label()));
    Some(format!(
        "the engine {}{}, but gives the same results with other values there",
        read.what,
        at.unwrap_or_default()
    ))
}

/// A number with commas between its thousands.
pub fn thousands(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", thousands(number / 1000), number % 1000),
    }
}

/// A number with its noun, such as "1 position" or "10,000 positions".
pub fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", thousands(number), if number == 1 { "" } else { "s" })
}

/// The words that end a list of which only `shown` items are printed, unless that is all of them.
pub fn and_more(all: usize, shown: usize) -> Option<String> {
    (all > shown).then(|| format!("and {} more", all - shown))
}

/// The time that some cycles take at a clock rate, in a unit that suits it.
pub fn time_at(cycles: u64, clock_hz: u64) -> String {
    match cycles as f64 / clock_hz as f64 {
        seconds @ ..1e-3 => format!("{:.0} µs", seconds * 1e6),
        seconds @ ..1.0 => format!("{:.1} ms", seconds * 1e3),
        seconds @ ..120.0 => format!("{seconds:.1} s"),
        seconds @ ..7200.0 => format!("{:.1} minutes", seconds / 60.0),
        seconds => format!("{:.1} hours", seconds / 3600.0),
    }
}

/// Each list of moves that a finding has, with its label.
pub fn move_lists(finding: &Finding) -> impl Iterator<Item = (&'static str, String)> {
    let lists = [
        ("after", &finding.path),
        ("missing", &finding.missing),
        ("extra", &finding.extra),
        ("twice", &finding.duplicate),
    ];
    let lists = lists.into_iter().filter(|(_, moves)| !moves.is_empty());
    lists.map(|(label, moves)| (label, spaced(moves)))
}

/// Indents lines, with a label before the first. If there are no lines, the label is left out too.
pub fn field(label: &str, lines: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let labels = [format!("{label}:")].into_iter().chain(std::iter::repeat(String::new()));
    let line =
        |(label, line): (String, _)| format!("  {label:<9} {}\n", printable(AsRef::as_ref(&line)));
    labels.zip(lines).map(line).collect()
}

/// A line for each place: its label and then its source text, aligned in a column.
pub fn places(places: &[Place]) -> Vec<String> {
    let width = places.iter().map(|place| place.label().len()).max().unwrap_or(0);
    let line = |place: &Place| format!("{:width$}   {}", place.label(), place.text);
    places.iter().map(|place| line(place).trim_end().to_owned()).collect()
}

/// A finding as text: its summary, its board and all its details.
pub fn finding(finding: &Finding) -> String {
    with_notes(finding, &wording::notes(finding))
}

/// A finding as [`finding`] gives it, but with these notes.
pub fn with_notes(finding: &Finding, notes: &[wording::Note]) -> String {
    let mut text = styled(BAD, wording::summary(finding)) + "\n";
    if let Some(position) = &finding.position {
        let mut caption = vec![position.to_string(), format!("{} to move", position.side())];
        caption.extend(move_lists(finding).map(|(label, moves)| format!("{label}: {moves}")));
        text += &board::with_caption(position, Color::White, &caption);
    }
    text += &field("at", places(finding.place.as_slice()));
    text += &field("last run", places(&finding.history));
    for (label, lines) in notes {
        text += &field(label, lines);
    }
    text += &field("suspect", places(&finding.suspects));
    text += &field("edit", finding.repair.iter().map(wording::repair));
    let trace = Some(finding.trace.clone()).filter(|command| !command.is_empty());
    text += &field("trace", finding.pass.iter().map(|pass| wording::pass(pass)).chain(trace));
    text + &field("repeat", Some(&finding.repro).filter(|repro| !repro.is_empty()))
}

#[cfg(test)]
mod tests {
    use super::{counted, field, time_at};

    #[test]
    fn figures_read_as_people_write_them() {
        assert_eq!(counted(1, "position"), "1 position");
        assert_eq!(counted(1_002_030, "node"), "1,002,030 nodes");
        assert_eq!(time_at(25_000, 5_000_000), "5.0 ms");
    }

    #[test]
    fn an_engines_output_cannot_drive_the_terminal() {
        assert_eq!(field("output", ["\x1B[2J"]), "  output:   \u{FFFD}[2J\n");
    }
}
