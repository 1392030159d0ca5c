//! The bugs that can be planted in an instruction.

use std::ops::Range;

use iced_x86::{Decoder, DecoderOptions, OpKind};

use super::decode::{REG_FIELD, split_prefixes};
use super::disassemble::decode_source;
use super::instruction::Operand;
use super::state::Chip;
use crate::cpu::{ByteOrder, Mutation, MutationKind};

const NOP: u8 = 0x90;

/// AND and OR are operations 4 and 1, in the opcode or in the reg field.
const AND: u8 = 4 << 3;
const OR: u8 = 1 << 3;

/// The faulty replacements for the instruction that `bytes` start with.
pub fn mutations(chip: Chip, bytes: &[u8]) -> Vec<Mutation> {
    let Some(decoded) = decode_source(chip, bytes) else { return Vec::new() };
    let original = &bytes[..usize::from(decoded.length)];
    let (prefixes, body) = split_prefixes(original);
    let mut mutations = Vec::new();
    let mut plant = |kind: MutationKind, edit: &dyn Fn(&mut [u8])| {
        let mut bytes = original.to_vec();
        edit(&mut bytes[prefixes.len()..]);
        mutations.push(Mutation { kind, bytes });
    };

    match *body {
        [0x70..=0x7F | 0xE0 | 0xE1, ..] => plant(MutationKind::InvertBranch, &|body| body[0] ^= 1),
        [0x0F, 0x80..=0x9F, ..] => plant(MutationKind::InvertBranch, &|body| body[1] ^= 1),
        [0x08..=0x0D | 0x20..=0x25, ..] => {
            plant(MutationKind::SwapAndOr, &|body| body[0] ^= AND ^ OR);
        }
        [0x80..=0x83, modrm, ..] if matches!(modrm & REG_FIELD, AND | OR) => {
            plant(MutationKind::SwapAndOr, &|body| body[1] ^= AND ^ OR);
        }
        _ => {}
    }
    // Do not mutate a jump's target: in the source it is a label, not a constant.
    let jumps_in_32_bits =
        decoded.later.is_some_and(|later| later.op0_kind() == OpKind::NearBranch32);
    if !matches!(decoded.operands[0], Operand::Relative(_) | Operand::Far { .. })
        && !jumps_in_32_bits
    {
        for field in constants(body) {
            for step in [1, -1] {
                plant(MutationKind::ChangeConstant, &|body| nudge(&mut body[field.clone()], step));
            }
        }
    }
    if body != [NOP] {
        mutations.push(Mutation { kind: MutationKind::Drop, bytes: vec![NOP; original.len()] });
    }
    mutations
}

/// Where the displacement and the immediates lie in an instruction without prefixes.
fn constants(body: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut decoder = Decoder::new(16, body, DecoderOptions::NONE);
    let parsed = decoder.decode();
    let offsets = decoder.get_constant_offsets(&parsed);
    let fields = [
        (offsets.displacement_offset(), offsets.displacement_size()),
        (offsets.immediate_offset(), offsets.immediate_size()),
        (offsets.immediate_offset2(), offsets.immediate_size2()),
    ];
    fields.into_iter().map(|(start, size)| start..start + size).filter(|range| !range.is_empty())
}

/// Adds `step` to a little-endian number of up to four bytes.
fn nudge(field: &mut [u8], step: i32) {
    let value = ByteOrder::LowFirst.join(field);
    let length = field.len();
    field.copy_from_slice(&value.wrapping_add_signed(step).to_le_bytes()[..length]);
}
