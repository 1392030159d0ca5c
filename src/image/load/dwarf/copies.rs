//! Finds the copies that an optimiser has made of a source line, as when it unrolls a loop, so that
//! a hook on the line can cover them all.

use std::collections::BTreeMap;

use gimli::{ColumnType, LineRow};

use super::{DwarfUnit, text};
use crate::image::debug::{DebugInfo, LineRun};

/// A source file's index in [`DebugInfo::sources`], and a line number.
type FileAndLine = (usize, usize);

/// Records in `info` where each line's copies start, from a compilation unit's line table.
pub fn read(
    unit: DwarfUnit<'_, '_>,
    rows: &[LineRow],
    sources: &[Option<usize>],
    info: &mut DebugInfo,
) -> gimli::Result<()> {
    let mut entries = unit.entries();
    let producer = entries.next_dfs()?.and_then(|root| root.attr_value(gimli::DW_AT_producer));
    let producer =
        producer.map(|name| unit.attr_string(name)).transpose()?.map(text).unwrap_or_default();
    let level = producer.split(' ').filter_map(|flag| flag.strip_prefix("-O")).next_back();
    let has_columns = rows.iter().any(|row| column(row) > 0);
    if !producer.starts_with("GNU ") {
        info.line_runs.extend(runs(rows.iter().filter(|_| has_columns), sources));
    } else if has_columns && level.is_some_and(|level| level != "0") {
        let marks = rows.iter().filter(|row| row.is_stmt() || row.end_sequence());
        info.line_starts.extend(first_statements(runs(marks, sources)));
    } else if matches!(level, Some("3" | "fast")) || producer.contains("-funroll") {
        info.line_runs.extend(runs(rows.iter(), sources));
    }
    Ok(())
}

fn column(row: &LineRow) -> u64 {
    if let ColumnType::Column(column) = row.column() { column.get() } else { 0 }
}

/// Groups consecutive line-table rows by source line. A row with no line does not end a group.
fn runs<'r>(rows: impl Iterator<Item = &'r LineRow>, sources: &[Option<usize>]) -> Vec<LineRun> {
    let line = |row: &LineRow| -> Option<FileAndLine> {
        let source = (*sources.get(row.file_index() as usize)?).filter(|_| !row.end_sequence())?;
        Some((source, row.line()?.get() as usize))
    };
    let rows = Vec::from_iter(rows.filter(|row| row.line().is_some() || row.end_sequence()));
    let runs = rows.chunk_by(|a, b| line(a) == line(b)).filter_map(|run| {
        let (source, number) = line(run[0])?;
        let rows = run.iter().map(|row| Some((row.address().try_into().ok()?, column(row))));
        Some(LineRun { source, number, rows: rows.collect::<Option<_>>()? })
    });
    runs.collect()
}

/// The start of each copy of each line. From version 8, an optimising gcc marks each copy of each
/// statement with its column. A line's copies start at the marks of its leftmost statement.
///
/// All the statements of a macro have the same column, and a call or branch splits their marks into
/// groups. There a copy starts at each group that has as many marks as the first.
fn first_statements(runs: Vec<LineRun>) -> Vec<LineRun> {
    let groups = runs.iter().flat_map(|run| {
        run.rows.chunk_by(|a, b| a.1 == b.1).map(|marks| ((run.source, run.number), marks))
    });
    // For each line: its leftmost statement column, and how many marks the first run has at that
    // column.
    let mut first: BTreeMap<FileAndLine, (u64, usize)> = BTreeMap::new();
    for (line, marks) in groups.clone() {
        let shape = (marks[0].1, marks.len());
        let known = first.entry(line).or_insert(shape);
        if shape.0 < known.0 {
            *known = shape;
        }
    }
    let starts = groups.filter(|(line, marks)| first[line] == (marks[0].1, marks.len()));
    starts
        .map(|((source, number), marks)| LineRun { source, number, rows: vec![marks[0]] })
        .collect()
}
