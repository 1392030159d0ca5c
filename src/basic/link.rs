//! From a compiled program to its image.

use std::sync::Arc;

use super::addresses::Addresses;
use super::debug::add_names;
use super::program::Program;
use super::rewrite::LineRewriter;
use super::tables::{ArrayShape, DataItem};
use crate::cpu::basic::layout::{CELL, CODE, CONSTANTS, Header, NO_NUMBER, RAM, VARIABLES};
use crate::cpu::basic::{Cell, Instruction, Op, OperandMode};
use crate::diagnostic::{Diagnostic, SourceLine};
use crate::image::{Address, Content, Image, Origin};

/// The stack of a program without local variables. It holds 1,024 GOSUBs, where the real
/// interpreters hold some tens.
const LEAST_STACK: u32 = 16 << 10;
/// The recursion depth that the stack allows for the procedure with the largest frame, up to a
/// stack size of [`MOST_STACK`].
const RECURSION: u32 = 64;
const MOST_STACK: u32 = 512 << 10;
/// The space for dynamically sized arrays. The heap and the stack each get this much.
const HEAP: u32 = 512 << 10;

fn encode_data(item: &DataItem) -> Vec<u8> {
    let (value, kind) = item.number.map_or((Cell(0), NO_NUMBER), |(it, kind)| (it, kind as u32));
    [value, Cell::pair(item.text, kind)].into_iter().flat_map(|cell| cell.0.to_le_bytes()).collect()
}

fn header(program: &Program, addresses: &Addresses) -> Header {
    let tables = &program.tables;
    let room_if_any = |mode: OperandMode| {
        let mut arrays =
            tables.variables.iter().filter(|variable| variable.shape == ArrayShape::Described);
        if arrays.any(|array| array.home.mode == mode) { HEAP } else { 0 }
    };
    let frames = tables.procedures.iter().map(|procedure| procedure.frame);
    let recursion = frames.clone().max().unwrap_or(0).saturating_mul(RECURSION).min(MOST_STACK);
    let stack =
        frames.fold(LEAST_STACK + recursion + room_if_any(OperandMode::Local), u32::saturating_add);
    let heap = VARIABLES.saturating_add(tables.globals);
    let stack_limit = heap.saturating_add(room_if_any(OperandMode::Global));
    Header {
        heap,
        stack_limit,
        stack_top: stack_limit.saturating_add(stack),
        data: addresses.data,
        data_count: tables.data.len() as u32,
        lines: addresses.data_item(tables.data.len()),
        line_count: program.lines.len() as u32,
        after_overflow: program.language.dialect.after_overflow,
        doubts_range: program.language.doubts_range,
    }
}

pub fn link(program: Program) -> Result<Image, Diagnostic> {
    let addresses = Addresses::of(&program);
    let header = header(&program, &addresses);
    let tables = &program.tables;
    let too_large = |what: &str| {
        Diagnostic::error(format!("the {what} of {} take more than 16 MiB", program.file.name()))
    };
    if header.stack_top > CODE {
        return Err(too_large("variables"));
    }
    if addresses.lines[program.lines.len()] > CONSTANTS - 2 * Instruction::SIZE {
        return Err(too_large("instructions"));
    }

    let lines = program.lines.iter().map(|line| &line.output.code[..]);
    let ending = [Op::Halt, Op::Fail].map(Instruction::new);
    let code = lines.chain([&ending[..]]).flat_map(|code| addresses.encode(code, tables));
    let code = Vec::from_iter(code);
    let mut constants = [header.encode(), tables.constants.clone()].concat();
    constants.extend(tables.data.iter().flat_map(encode_data));
    for (line, &start) in program.lines.iter().zip(&addresses.lines) {
        constants.extend(Cell::pair(start, line.line.file_line as u32).0.to_le_bytes());
    }

    let mut image = Image::default();
    for (start, bytes) in [(CODE, &code), (CONSTANTS, &constants)] {
        image.place(Address(start), bytes).map_err(|_| too_large("constants"))?;
    }
    attribute(&mut image, &program, &addresses);
    add_names(&mut image, &program, &addresses);
    let code_size = code.len() as u32;
    let constants_size = constants.len() as u32;
    let ram_size = header.stack_top - RAM;
    for (name, size) in [("ram", ram_size), ("code", code_size), ("constants", constants_size)] {
        image.symbols.insert(format!("basic.{name}_size"), size.into());
    }
    image.entry = Some(Address(CODE));
    image.rewriter = Some(Arc::new(LineRewriter::new(program, addresses)));
    Ok(image)
}

/// Records the source line of each instruction and DATA item in the image.
fn attribute(image: &mut Image, program: &Program, addresses: &Addresses) {
    let mut add = |address, length, content, line: usize| {
        let number = program.lines[line].line.file_line;
        let line = SourceLine { file: program.file.clone(), number };
        image.attribute(Origin { address: Address(address), length, content, line });
    };
    for (line, extent) in addresses.lines.windows(2).enumerate() {
        for address in (extent[0]..extent[1]).step_by(Instruction::SIZE as usize) {
            add(address, Instruction::SIZE, Content::Code, line);
        }
    }
    for (index, item) in program.tables.data.iter().enumerate() {
        add(addresses.data_item(index), CELL, Content::Data, item.line);
    }
}
