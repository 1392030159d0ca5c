//! Reads the DWARF line table of a compilation unit.

use super::{DwarfUnit, ElfFacts, copies, text};
use crate::image::debug::{DebugInfo, LineRange, SourcePath};

/// Adds the unit's lines to `info`, and gives the source that each of its file numbers means.
pub fn read(
    unit: DwarfUnit<'_, '_>,
    target: ElfFacts,
    info: &mut DebugInfo,
) -> gimli::Result<Vec<Option<usize>>> {
    let Some(program) = unit.line_program.clone() else { return Ok(Vec::new()) };
    let header = program.header();
    let folder = unit.comp_dir.map(text).unwrap_or_default();
    let mut sources = Vec::new();
    // File numbers start at 1 before DWARF 5, and at 0 since.
    for file in (0..=header.file_names().len() as u64).map(|number| header.file(number)) {
        let Some(file) = file else {
            sources.push(None);
            continue;
        };
        let mut path = text(unit.attr_string(file.path_name())?);
        if let Some(directory) = file.directory(header).filter(|_| file.directory_index() > 0)
            && !path.starts_with('/')
        {
            path = format!("{}/{path}", text(unit.attr_string(directory)?));
        }
        let path = path.strip_prefix(&format!("{folder}/")).unwrap_or(&path);
        let path = path.trim_start_matches("./").to_owned();
        sources.push(Some(info.add_source(SourcePath { path, folder: folder.clone() })));
    }

    let mut rows = program.rows();
    let mut kept = Vec::new();
    let mut sequence: Vec<gimli::LineRow> = Vec::new();
    while let Some((_, &row)) = rows.next_row()? {
        sequence.push(row);
        if !row.end_sequence() {
            continue;
        }
        if target.code(sequence[0].address(), row.address()).is_some() {
            info.lines.extend(sequence.windows(2).filter_map(|pair| {
                Some(LineRange {
                    bytes: target.code(pair[0].address(), pair[1].address())?,
                    source: (*sources.get(pair[0].file_index() as usize)?)?,
                    number: pair[0].line()?.get() as usize,
                    is_statement: pair[0].is_stmt(),
                })
            }));
            kept.extend_from_slice(&sequence);
        }
        sequence.clear();
    }
    copies::read(unit, &kept, &sources, info)?;
    Ok(sources)
}
