//! Motorola S-records: `S`, type, count, address, data, and the complement of their sum.

use super::record::{self, HexRecord, big_endian, sum};
use crate::diagnostic::{Flaw, SourceFile};
use crate::image::{Address, Image};

#[derive(Clone, Copy, PartialEq, Eq)]
enum RecordKind {
    Header,
    Data,
    Count,
    Entry,
}

/// Each record type's prefix, its meaning, and the length of its address field in bytes.
const TYPES: [(&str, RecordKind, usize); 9] = [
    ("S0", RecordKind::Header, 2),
    ("S1", RecordKind::Data, 2),
    ("S2", RecordKind::Data, 3),
    ("S3", RecordKind::Data, 4),
    ("S5", RecordKind::Count, 2),
    ("S6", RecordKind::Count, 3),
    ("S7", RecordKind::Entry, 4),
    ("S8", RecordKind::Entry, 3),
    ("S9", RecordKind::Entry, 2),
];

pub fn read(file: &SourceFile) -> Result<Image, Flaw> {
    let mut image = Image::default();
    let mut count = 0;
    let mut is_closed = false;
    for line in record::lines(file) {
        // Motorola's early tools end a file with just `S9`, with no count or checksum.
        if line.eq_ignore_ascii_case("S9") {
            is_closed = true;
            continue;
        }
        let start = line.get(..2).unwrap_or_default();
        let known = TYPES.iter().find(|(mark, ..)| mark.eq_ignore_ascii_case(start));
        let no_record = || line.flaw("this is not a record: it does not start with S0-S3 or S5-S9");
        let &(mark, kind, width) = known.ok_or_else(no_record)?;
        let record = HexRecord::parse(line, mark, 1)?;
        if record.bytes.len() < width + 2 {
            return Err(line.flaw("this record is too short for its address and checksum"));
        }
        record.verify(1, |body| !sum(body))?;
        let (address, data) = record.bytes[1..record.bytes.len() - 1].split_at(width);
        let address = big_endian(address);
        match kind {
            RecordKind::Header => count = 0,
            RecordKind::Data => {
                record.place(&mut image, address, data)?;
                count += 1;
            }
            RecordKind::Count => record.verify_count(address, count)?,
            // An entry address of 0 means that the file has no entry point.
            RecordKind::Entry => image.entry = (address != 0).then_some(Address(address)),
        }
        is_closed = matches!(kind, RecordKind::Count | RecordKind::Entry);
    }
    if is_closed { Ok(image) } else { Err(record::cut_short(file, "an S5 to S9 record")) }
}
