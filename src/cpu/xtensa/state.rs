//! The LX106's special registers, and the instructions that use them.

use std::convert::Infallible;

use crate::cpu::RegisterInfo;
use crate::cpu::domain::{Bit, Concrete, Domain, Int, Memory, Slots, Value, Word};
use crate::cpu::wide::{Cpu, Effect, Reg};

/// A0 holds the return address.
pub const A0: Reg = Reg::R0;
/// SYSCALL's exception cause, which is its number as an interrupt.
pub const SYSCALL: u8 = 1;
#[rustfmt::skip]
pub static REGISTERS: [RegisterInfo; 18] = {
    const fn word(name: &'static str) -> RegisterInfo { RegisterInfo::new(name, 32) }
    [
        word("a0"), word("a1"), word("a2"), word("a3"), word("a4"), word("a5"), word("a6"),
        word("a7"), word("a8"), word("a9"), word("a10"), word("a11"), word("a12"), word("a13"),
        word("a14"), word("a15"), RegisterInfo::new("sar", 6), RegisterInfo::alias("sp", 32),
    ]
};

pub const SAR: u32 = 3;
pub const PS: u32 = 230;

/// The special registers' numbers and names.
#[rustfmt::skip]
const SPECIAL: [(u32, &str); 29] = [
    (SAR, "sar"), (5, "litbase"), (96, "ibreakenable"), (104, "ddr"), (128, "ibreaka0"),
    (144, "dbreaka0"), (160, "dbreakc0"), (177, "epc1"), (178, "epc2"), (179, "epc3"),
    (192, "depc"), (194, "eps2"), (195, "eps3"), (209, "excsave1"), (210, "excsave2"),
    (211, "excsave3"), (226, "interrupt"), (227, "intclear"), (228, "intenable"), (PS, "ps"),
    (231, "vecbase"), (232, "exccause"), (233, "debugcause"), (234, "ccount"), (235, "prid"),
    (236, "icount"), (237, "icountlevel"), (238, "excvaddr"), (240, "ccompare0"),
];

fn special_index(number: u32) -> Option<usize> {
    SPECIAL.iter().position(|special| special.0 == number)
}

pub fn special_name(number: u32) -> Option<&'static str> {
    Some(SPECIAL[special_index(number)?].1)
}

/// The special registers. All but SAR only keep what is written to them.
#[derive(Clone, Copy, Default)]
pub struct Lx106<D: Domain = Concrete> {
    /// The shift amount, below 64.
    pub sar: D::U32,
    others: [u32; SPECIAL.len()],
}

impl<D: Domain> Slots<D> for Lx106<D> {
    #[inline]
    fn visit_slots(&mut self, visit: &mut impl FnMut(D::U32, u32) -> D::U32) {
        self.sar.visit(visit);
    }
}

impl<D: Domain> Lx106<D> {
    /// A funnel shift: the low 32 bits of `high:low` shifted right by SAR.
    #[inline(always)]
    pub fn funnel(&self, high: D::U32, low: D::U32) -> D::U32 {
        let from_both = (high << 1).shift_left(!self.sar) | low.shift_right(self.sar);
        self.sar.is_below(32).select(from_both, high.shift_right(self.sar))
    }

    /// Performs SRA: an arithmetic right shift by SAR.
    #[inline(always)]
    pub fn sra(&self, value: D::U32) -> D::U32 {
        value.shift_right_signed(self.sar.is_below(32).select(self.sar, 31.into()))
    }

    /// Sets SAR for a shift to the left.
    #[inline(always)]
    pub fn set_left_shift(&mut self, count: D::U32) {
        self.sar = D::U32::from(32).wrapping_sub(count);
    }

    /// Replaces a special register by what `change` makes of it, and gives its old value. Only SAR
    /// has a slot, so the others are left to the interpreter.
    pub fn exchange(
        &mut self,
        bus: &mut D::Memory,
        number: u32,
        change: impl FnOnce(D::U32) -> D::U32,
    ) -> D::U32 {
        if number == SAR {
            let old = self.sar;
            self.sar = change(old) & 63;
            return old;
        }
        let register = &mut self.others[special_index(number).expect("it has been decoded")];
        let Ok(old) = bus.with_bus(|_| {
            let new = change((*register).into()).concrete();
            Ok::<_, Infallible>(std::mem::replace(register, new))
        });
        old.into()
    }
}

impl<D: Domain> Cpu<Lx106<D>, D> {
    #[inline(always)]
    pub(super) fn call(&mut self, routine: D::U32, back: u32) -> Effect<D::U32> {
        self[A0] = back.into();
        Effect::Call(routine)
    }

    /// XSR, which is also WSR if its result is dropped.
    pub(super) fn swap_special(
        &mut self,
        bus: &mut D::Memory,
        number: u32,
        value: D::U32,
    ) -> D::U32 {
        self.state.exchange(bus, number, |_| value)
    }
}
