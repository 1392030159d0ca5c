//! Loads and stores in compiled code: finding the byte, and testing its flags.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, Value};

use super::frame::Frame;
use super::values::{CacheKey, Values};
use crate::cpu::BankLayout;
use crate::cpu::lift::{BinaryOp, Term};

/// A guest's address as a base and a small offset. Accesses with one base share its pointer.
#[derive(Clone, Copy)]
pub struct GuestAccess {
    base: Term,
    offset: i32,
    size: u32,
}

/// The flags for guest memory accesses, which may be unaligned and never trap.
const GUEST: MemFlagsData = MemFlagsData::new().with_notrap();

impl Values<'_, '_> {
    /// An access of `size` bytes at an address.
    pub fn access(&mut self, at: Term, size: u32) -> GuestAccess {
        let (base, offset) = if let Some(at) = self.terms.value(at) {
            let offset = at % BankLayout::SIZE / size * size;
            (self.terms.constant(at - offset), offset.cast_signed())
        } else {
            let is_in_first_bank = self.terms.mask(at) < BankLayout::SIZE;
            let is_small =
                |offset: u32| offset.cast_signed().unsigned_abs() < BankLayout::MARGIN / 2;
            let sum = self.terms.with_constant(BinaryOp::Add, at);
            sum.filter(|&(_, offset)| offset % size == 0 && (is_in_first_bank || is_small(offset)))
                .map_or((at, 0), |(base, offset)| (base, offset.cast_signed()))
        };
        GuestAccess { base, offset, size }
    }

    /// The condition that an access is not aligned.
    pub fn is_misaligned(&mut self, access: GuestAccess) -> Term {
        let low_bits = self.terms.binary_constant(BinaryOp::And, access.base, access.size - 1);
        let is_aligned = self.terms.binary_constant(BinaryOp::Equal, low_bits, 0);
        self.terms.binary_constant(BinaryOp::Xor, is_aligned, 1)
    }

    /// The index of the bank that holds an address. It folds to a constant for a table lookup whose
    /// index cannot leave the bank.
    fn bank(&mut self, at: Term) -> Term {
        match self.terms.with_constant(BinaryOp::Add, at) {
            Some((index, table))
                if self.terms.mask(index) < BankLayout::SIZE - table % BankLayout::SIZE =>
            {
                self.terms.constant(table / BankLayout::SIZE)
            }
            _ => self.terms.binary_constant(BinaryOp::ShiftRight, at, BankLayout::SIZE.ilog2()),
        }
    }

    /// Emits the host pointer to the guest's byte at `base`, unless it is cached.
    fn pointer(&mut self, base: Term) -> Value {
        if let Some(pointer) = self.recall(CacheKey::Pointer(base)) {
            return pointer;
        }
        let bank = self.bank(base);
        let origin = match self.terms.value(bank) {
            Some(0) if base != Term::default() => self.pointer(Term::default()),
            Some(bank) => {
                let offset = Frame::BANKS + 8 * bank.cast_signed();
                self.builder.ins().load(I64, MemFlagsData::trusted(), self.frame, offset)
            }
            None => {
                let bank = self.of(bank);
                let bank = self.builder.ins().uextend(I64, bank);
                let offset = self.builder.ins().ishl_imm_u(bank, 3);
                let place = self.builder.ins().iadd(self.frame, offset);
                self.builder.ins().load(I64, MemFlagsData::trusted(), place, Frame::BANKS)
            }
        };
        let pointer = match self.terms.value(base) {
            Some(0) => origin,
            Some(base) => self.builder.ins().iadd_imm_u(origin, i64::from(base)),
            None => {
                let base = self.of(base);
                let base = self.builder.ins().uextend(I64, base);
                self.builder.ins().iadd(origin, base)
            }
        };
        self.learn(CacheKey::Pointer(base), pointer)
    }

    fn load_beyond(&mut self, access: GuestAccess, distance: i32) -> Value {
        let pointer = self.pointer(access.base);
        let offset = access.offset + distance;
        match access.size {
            1 => self.builder.ins().uload8(I32, GUEST, pointer, offset),
            2 => self.builder.ins().uload16(I32, GUEST, pointer, offset),
            _ => self.builder.ins().load(I32, GUEST, pointer, offset),
        }
    }

    /// Emits a test that every byte of an aligned access has the permission `flag`.
    pub fn has_flag(&mut self, access: GuestAccess, flag: u8) -> Value {
        let flags = self.load_beyond(access, BankLayout::TO_FLAGS);
        let all = i64::from(u32::from_le_bytes([flag; 4]) >> (32 - 8 * access.size));
        let present = self.builder.ins().band_imm_u(flags, all);
        match access.size {
            1 => present,
            _ => self.builder.ins().icmp_imm_u(IntCC::Equal, present, all),
        }
    }

    /// Emits a load from guest memory. The permission flags must already have been tested.
    pub fn load(&mut self, access: GuestAccess) -> Value {
        self.load_beyond(access, 0)
    }

    /// Emits a store of a value's low bytes. The permission flags must already have been tested.
    pub fn store(&mut self, access: GuestAccess, value: Term) {
        let pointer = self.pointer(access.base);
        let value = self.of(value);
        match access.size {
            1 => self.builder.ins().istore8(GUEST, value, pointer, access.offset),
            2 => self.builder.ins().istore16(GUEST, value, pointer, access.offset),
            _ => self.builder.ins().store(GUEST, value, pointer, access.offset),
        };
    }
}
