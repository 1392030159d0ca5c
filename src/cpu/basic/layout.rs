//! Where a compiled listing lies in memory.
//!
//! | From | Holds |
//! | --- | --- |
//! | [`RAM`] | the library's own cells, the variables, the heap and the stack |
//! | [`CODE`] | instructions |
//! | [`CONSTANTS`] | the [`Header`], strings, files, DATA and the line table |
//!
//! A string is a length byte and up to 255 characters. A DATA item has two cells. The first is its
//! numeric value. The second holds the address of its text, and the value's [`Kind`](super::Kind)
//! or [`NO_NUMBER`].

use super::AfterOverflow;

/// The first byte of RAM. Nothing lies below it, so that 0 is never a pointer.
pub const RAM: u32 = 0x100;
/// The first instruction. RAM ends below it.
pub const CODE: u32 = 0x0100_0000;
/// The first constant. The code ends below it.
pub const CONSTANTS: u32 = 0x0200_0000;

/// The size of a number, in bytes.
pub const CELL: u32 = 8;
/// The size of a string variable, in bytes.
pub const STRING: u32 = 256;
/// The size of a DATA item, in bytes.
pub const DATA_ITEM: u32 = 2 * CELL;
/// The kind of a DATA item that is only text.
pub const NO_NUMBER: u32 = u32::MAX;
/// The size of a call frame: the return address and the caller's `fp`, then the caller's `link` and
/// whether a procedure was called.
pub const RETURN_FRAME: u32 = 2 * CELL;
/// An argument on the stack: the address of the caller's variable or 0, and then its value.
pub const ARGUMENT: u32 = 2 * CELL;

/// The most subscripts of an array.
pub const MOST_DIMENSIONS: usize = 8;
/// The size of the descriptor of an array with run-time bounds. Its first cell has the address of
/// element 0 and the bytes reserved, and its second the first byte and the number of dimensions.
/// Each dimension then has a cell with its bounds and its stride.
pub const DESCRIPTOR: u32 = (2 + MOST_DIMENSIONS as u32) * CELL;

/// The console's column, from 0.
pub(super) const COLUMN: u32 = RAM;
/// The state of RND's generator, minus its initial seed, so that zeroed RAM is the initial state.
pub(super) const SEED: u32 = RAM + CELL;
/// Milliseconds since the start.
pub const CLOCK: u32 = RAM + 2 * CELL;
/// The bytes of the heap that are in use.
pub(super) const HEAP_USED: u32 = RAM + 3 * CELL;
/// The number of the next DATA item.
pub const DATA_INDEX: u32 = RAM + 4 * CELL;
/// The target of ON ERROR GOTO, [`SKIP_ERRORS`], or 0.
pub const HANDLER: u32 = RAM + 5 * CELL;
/// The number of the last error.
pub const ERROR: u32 = RAM + 6 * CELL;
/// The address at which RESUME NEXT continues.
pub(super) const RESUME: u32 = RAM + 7 * CELL;
/// How far INPUT has got in its line, or PRINT USING in its format.
pub(super) const CURSOR: u32 = RAM + 8 * CELL;
/// For each file number, the next byte and the end of its text.
pub(super) const FILES: u32 = RAM + 9 * CELL;
pub(super) const MOST_FILES: u32 = 16;
/// The line that INPUT has read.
pub(super) const INPUT_LINE: u32 = FILES + MOST_FILES * CELL;
pub const VARIABLES: u32 = INPUT_LINE + STRING;

/// The value of [`HANDLER`] under ON ERROR SKIP and IGNORE.
pub const SKIP_ERRORS: i32 = 1;

/// The table of 32-bit numbers with which the constants start.
#[derive(Clone, Copy, Debug, Default)]
pub struct Header {
    /// The start of the heap, just after the variables.
    pub heap: u32,
    /// The lowest stack address, where the heap ends.
    pub stack_limit: u32,
    /// The top of the stack, where RAM ends.
    pub stack_top: u32,
    pub data: u32,
    pub data_count: u32,
    /// For each line, in order of address: its first instruction, and its number in the file.
    pub lines: u32,
    pub line_count: u32,
    pub after_overflow: AfterOverflow,
    /// Whether another dialect that fits the listing has wider numbers, and may not overflow.
    pub doubts_range: bool,
}

impl Header {
    /// The header's size in bytes.
    pub const SIZE: usize = 40;

    /// Encodes the header as it is stored in the image.
    pub fn encode(self) -> Vec<u8> {
        let Self { heap, stack_limit, stack_top, data, data_count, lines, line_count, .. } = self;
        let places = [heap, stack_limit, stack_top, data, data_count, lines, line_count];
        let rules = [self.after_overflow as u32, self.doubts_range.into(), 0];
        places.into_iter().chain(rules).flat_map(u32::to_le_bytes).collect()
    }

    pub(super) fn decode(bytes: &[u8; Self::SIZE]) -> Self {
        let [heap, stack_limit, stack_top, data, data_count, lines, line_count, overflow, doubt] =
            std::array::from_fn(|index| u32::from_le_bytes(bytes.as_chunks().0[index]));
        let after_overflow = AfterOverflow::from_number(overflow);
        let doubts_range = doubt != 0;
        Self {
            heap,
            stack_limit,
            stack_top,
            data,
            data_count,
            lines,
            line_count,
            after_overflow,
            doubts_range,
        }
    }
}
