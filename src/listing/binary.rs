//! The raw binary that a listing's assembler wrote.
//!
//! An image has each byte at its address. A raw binary may also have reserved room at its ends,
//! and may lack the gap before an origin.

use std::collections::{HashMap, HashSet};

use super::holes::{is_among, literal};
use super::program::{Column, Piece};
use super::read::{Cell, Layout, Row, Splitter};
use super::segments::{LINK_ORDER, Segments};
use super::{Audit, Loaded};
use crate::asm::flattened;
use crate::expr::Syntax;
use crate::files::SIZE_LIMIT;
use crate::image::Image;
use crate::syntax::Dialect;

/// The digits of an address in ca65's listing. A magazine's with the same columns has four.
const CA65_ADDRESS: usize = 6;

const FILLING: &str = "the listing does not show what fills its gaps";
const ORDER: &str = "the listing does not show which of its segments are stored, or where";
const JOINED: &str = "sjasmplus leaves out the gaps with `--raw`, and keeps them with `SAVEBIN`";
const ROOM: &str = "the listing does not show how much of its reserved room is stored";

impl Loaded {
    /// The raw binary that the listing's assembler wrote, or why the listing does not show it.
    pub fn binary(&self) -> Result<Vec<u8>, &'static str> {
        let Self { audit, image, .. } = self;
        let is_ca65s = audit.is_ca65s() && audit.layout.margin.address_width == Some(CA65_ADDRESS);
        if is_ca65s || audit.layout.is_x86() && audit.layout.omits_origin() {
            let segments = audit.stored_segments()?;
            return if is_ca65s || segments.len() <= 1 { linked(segments) } else { Err(ORDER) };
        }
        let mut bytes = flattened(image, audit.gap().ok_or(FILLING)?);
        let text = audit.file.text();
        let heading = text.trim_start();
        if heading.starts_with("# file opened") && image.segments().count() > 1 {
            return Err(JOINED);
        }
        if heading.starts_with("JWasm") || heading.starts_with("Microsoft (R) Macro") {
            bytes.resize(bytes.len() + audit.final_room(image)?, 0);
        }
        Ok(bytes)
    }
}

/// The bytes of `segments` in the order in which ld65 stores them.
fn linked(mut segments: HashMap<String, Vec<u8>>) -> Result<Vec<u8>, &'static str> {
    if segments.len() == 1 {
        return Ok(segments.into_values().flatten().collect());
    }
    let bytes = LINK_ORDER.iter().filter_map(|&name| segments.remove(name)).flatten().collect();
    if segments.is_empty() { Ok(bytes) } else { Err(ORDER) }
}

/// The count in NASM's note `<res 28h>`, if a row has one.
fn noted_room(row: &Row<'_>) -> Option<usize> {
    let (_, note) = row.hex.iter().find_map(|word| word.split_once("<res "))?;
    usize::from_str_radix(note.split(['h', '>']).next()?, 16).ok()
}

/// How many bytes a row stands for. A structure's field has none, though its source has a length.
fn shown_length(row: &Row<'_>, piece: Option<&Piece>, layout: &Layout) -> usize {
    let object = row.object(layout);
    if object.is_absent() || object.damage.is_some() {
        return 0;
    }
    let is_room = object.cells.iter().all(|&cell| cell == Cell::Reserved);
    let room = if is_room { object.len().saturating_add(noted_room(row).unwrap_or(0)) } else { 0 };
    piece.map_or(0, Piece::length).max(room)
}

impl Audit {
    /// The bytes of each segment that has any, as ca65 and NASM store them: one line's after
    /// another's, with zeros for reserved room, and with no gap for an origin.
    fn stored_segments(&self) -> Result<HashMap<String, Vec<u8>>, &'static str> {
        let pieces = self.program.pieces.iter();
        let pieces: HashMap<usize, &Piece> = pieces.map(|piece| (piece.line, piece)).collect();
        let mut splitter = Splitter::new(&self.layout);
        let mut segments = Segments::new();
        let mut stored: HashMap<String, Vec<u8>> = HashMap::new();
        // The address at which the stored bytes end, unless an origin or a segment has intervened.
        let mut end = None::<usize>;
        let mut is_in_room = false;
        let mut size = 0;
        for (line, text) in self.file.lines() {
            let row = splitter.split(text);
            let piece = pieces.get(&line);
            let address = piece.map(|piece| piece.printed).or(row.address.and_then(|it| it.value));
            let address = address.filter(|_| segments.is_stored());
            // A row before `end` only continues the one above it.
            let address = address.map(|it| it as usize).filter(|&it| end.unwrap_or(0) <= it);
            if let Some(address) = address {
                // ca65 shows only the start of long room, and then the address after it.
                let hidden = address - end.unwrap_or(address);
                let given = piece.map_or(Ok(Vec::new()), |piece| piece.bytes(Column::Hex))?;
                let length = shown_length(&row, piece.copied(), &self.layout).max(given.len());
                size = hidden.saturating_add(length).saturating_add(size);
                if hidden > 0 && !is_in_room || size > SIZE_LIMIT {
                    return Err(ROOM);
                }
                let bytes = stored.entry(segments.current.clone()).or_default();
                bytes.resize(bytes.len() + hidden, 0);
                bytes.extend((0..length).map(|at| given.get(at).copied().flatten().unwrap_or(0)));
                end = (end.is_some() || length > 0).then_some(address + length);
                if length > 0 {
                    is_in_room = given.iter().all(Option::is_none);
                }
            }
            let is_new_segment = segments.follow(&row);
            if is_new_segment || row.statement.word.eq_ignore_ascii_case(".org") {
                end = None;
            }
        }
        stored.retain(|_, bytes| !bytes.is_empty());
        Ok(stored)
    }

    /// How many reserved bytes end the segment that has the bytes of `image`. JWasm and Microsoft's
    /// linker write them, but differ on room before the first byte.
    fn final_room(&self, image: &Image) -> Result<usize, &'static str> {
        let pieces = || self.program.pieces.iter();
        let is_stored = |piece: &&Piece| image.byte(piece.address).is_some();
        let segments: HashSet<_> = pieces().filter(is_stored).map(|piece| piece.segment).collect();
        let start = image.segments().next().map_or(0, |(start, _)| start.0 as usize);
        let end = image.segments().last().map_or(0, |(at, bytes)| at.0 as usize + bytes.len());
        let mut room = 0;
        for piece in pieces().filter(|piece| segments.contains(&piece.segment)) {
            let address = piece.address.0 as usize;
            if address < start || address >= end && piece.table.is_none() {
                return Err(ROOM);
            }
            room = room.max((address + piece.length()).saturating_sub(end));
        }
        if room > SIZE_LIMIT { Err(ROOM) } else { Ok(room) }
    }

    /// The byte with which the listing's assembler fills the gaps of a raw binary, if there is just
    /// one. In DASM an origin may name it.
    fn gap(&self) -> Option<u8> {
        if !self.is_dasms() {
            return Some(self.layout.dialect.gap);
        }
        let first_line = self.program.pieces.first().map_or(0, |piece| piece.line);
        let (mut filling, mut used) = (Dialect::named("dasm").ok()?.gap, None);
        let mut splitter = Splitter::new(&self.layout);
        for (line, text) in self.file.lines() {
            let row = splitter.split(text);
            if !is_among(&row, &["org"]) {
                continue;
            }
            if let Some((_, named)) = row.statement.operands.split_once(',') {
                filling = literal(named, Syntax::Dasm)? as u8;
            }
            if line > first_line && *used.get_or_insert(filling) != filling {
                return None;
            }
        }
        Some(filling)
    }
}
