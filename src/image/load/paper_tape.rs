//! KIM-1 paper tape: `;`, count, address, data, and their 16-bit sum.
//!
//! The last record has no data, and holds the number of records in place of an address.

use super::record::{self, HexRecord, big_endian, sum};
use crate::diagnostic::{Flaw, SourceFile};
use crate::image::Image;

pub fn read(file: &SourceFile) -> Result<Image, Flaw> {
    let mut image = Image::default();
    let mut count = 0;
    let mut is_closed = false;
    for line in record::lines(file) {
        let record = HexRecord::parse(line, ";", 5)?;
        let (body, checksum) = record.bytes.split_at(record.bytes.len() - 2);
        let address = big_endian(&body[1..3]);
        let data = &body[3..];
        is_closed = data.is_empty();
        // Some punches repeat the number of records as the last checksum.
        if !(is_closed && big_endian(checksum) == address) {
            record.verify(2, sum)?;
        }
        if is_closed {
            record.verify_count(address, std::mem::take(&mut count))?;
        } else {
            record.place(&mut image, address, data)?;
            count += 1;
        }
    }
    if is_closed { Ok(image) } else { Err(record::cut_short(file, "a `;00` record")) }
}
