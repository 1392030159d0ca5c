//! Intel HEX: `:`, count, offset, type, data, and the checksum that brings the sum to zero.

use super::record::{self, HexRecord, big_endian, sum};
use crate::diagnostic::{Flaw, SourceFile};
use crate::image::{Address, Image};

const DATA: u8 = 0;
const END: u8 = 1;
const SEGMENT_BASE: u8 = 2;
const SEGMENT_ENTRY: u8 = 3;
const LINEAR_BASE: u8 = 4;
const LINEAR_ENTRY: u8 = 5;

/// The size of the range that a record's 16-bit offset can address.
const BANK: u32 = 0x1_0000;
/// The data bytes in a record that we write.
const RECORD_LENGTH: u32 = 16;

/// What a data record's offset counts from.
#[derive(Clone, Copy)]
enum OffsetBase {
    Linear(u32),
    /// An 8086 segment, in which offsets wrap.
    Segment(u32),
}

fn checksum(body: &[u8]) -> u32 {
    sum(body).wrapping_neg()
}

pub fn read(file: &SourceFile) -> Result<Image, Flaw> {
    // `earlier` holds the bytes of any files concatenated before this one, which it may not
    // overlap.
    let mut image = Image::default();
    let mut earlier = Image::default();
    let mut base = OffsetBase::Linear(0);
    let mut is_closed = false;
    for line in record::lines(file) {
        let record = HexRecord::parse(line, ":", 5)?;
        record.verify(1, checksum)?;
        let offset = big_endian(&record.bytes[1..3]);
        let kind = record.bytes[3];
        let data = &record.bytes[4..record.bytes.len() - 1];
        // CP/M's assembler closes a file with an empty data record.
        is_closed = matches!((kind, data), (DATA | END, []));
        // A source can patch itself with a second `ORG`, so a later record overwrites an earlier
        // one.
        let mut put = |start: u32, data: &[u8]| {
            let is_in = |image: &Image| {
                (0..data.len() as u32)
                    .any(|at| image.byte(Address(start.saturating_add(at))).is_some())
            };
            if is_in(&image) && !is_in(&earlier) {
                image.patch(Address(start), data).map_err(|error| line.flaw(error.to_string()))
            } else {
                record.place(&mut image, start, data)
            }
        };
        match (kind, data.len(), base) {
            (DATA, _, OffsetBase::Linear(base)) => put(base + offset, data)?,
            (DATA, length, OffsetBase::Segment(base)) => {
                let (high, wrapped) = data.split_at(length.min((BANK - offset) as usize));
                put(base + offset, high)?;
                put(base, wrapped)?;
            }
            // Another file may be concatenated after the end record.
            (END, 0, _) => {
                base = OffsetBase::Linear(0);
                earlier = image.clone();
            }
            (SEGMENT_BASE, 2, _) => base = OffsetBase::Segment(big_endian(data) << 4),
            (LINEAR_BASE, 2, _) => base = OffsetBase::Linear(big_endian(data) << 16),
            (SEGMENT_ENTRY, 4, _) => {
                image.entry = Some(Address(big_endian(&data[..2]) * 16 + big_endian(&data[2..])));
            }
            (LINEAR_ENTRY, 4, _) => image.entry = Some(Address(big_endian(data))),
            (_, length, _) => {
                let what = format!("record of type {kind:02X} with {length} data bytes");
                return Err(line.flaw(format!("Intel HEX has no {what}")));
            }
        }
    }
    if is_closed { Ok(image) } else { Err(record::cut_short(file, "`:00000001FF`")) }
}

/// An image's bytes as Intel HEX.
pub fn to_intel_hex(image: &Image) -> String {
    let mut text = String::new();
    let mut bank = 0;
    for (Address(mut at), mut bytes) in image.segments() {
        while !bytes.is_empty() {
            if at / BANK != bank {
                bank = at / BANK;
                text += &line(LINEAR_BASE, 0, &(bank as u16).to_be_bytes());
            }
            let room = RECORD_LENGTH.min(BANK - at % BANK) as usize;
            let (data, rest) = bytes.split_at(room.min(bytes.len()));
            text += &line(DATA, at as u16, data);
            at += data.len() as u32;
            bytes = rest;
        }
    }
    text + &line(END, 0, &[])
}

fn line(kind: u8, offset: u16, data: &[u8]) -> String {
    let body = [&[data.len() as u8], &offset.to_be_bytes()[..], &[kind], data].concat();
    format!(":{}{:02X}\n", hex::encode_upper(&body), checksum(&body) as u8)
}
