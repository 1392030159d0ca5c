//! The x86-64 host with BMI2 and POPCNT, where a slider's attacks are one look-up.
//!
//! PEXT packs the squares that can block a slider into an index. The tables take about a
//! millisecond to build, on first use.

#![expect(unsafe_code, reason = "instructions chosen at run time, which count about twice as fast")]

use std::arch::x86_64::_pext_u64;
use std::array;
use std::sync::LazyLock;

use super::board::{PerftBoard, SideToMove};
use super::{Host, visit};
use crate::chess::{Bitboard, Square, attacks};

static TABLES: LazyLock<AttackTables> = LazyLock::new(AttackTables::new);

struct AttackTables {
    rooks: [Slider; 64],
    bishops: [Slider; 64],
    between: Box<[[Bitboard; 64]; 64]>,
}

/// The attacks of one slider on one square.
struct Slider {
    /// The squares on which a piece would cut a ray short.
    blockers: u64,
    /// The attacks for each subset of `blockers`, in rising order of the subsets.
    attacks: Box<[Bitboard]>,
}

impl AttackTables {
    fn new() -> AttackTables {
        let square = |index| Square::from_index(index).expect("a table has 64 rows");
        let between = |from| array::from_fn(|to| attacks::between(square(from), square(to)));
        AttackTables {
            rooks: array::from_fn(|from| Slider::new(square(from), attacks::rook)),
            bishops: array::from_fn(|from| Slider::new(square(from), attacks::bishop)),
            between: Box::new(array::from_fn(between)),
        }
    }
}

impl Slider {
    fn new(from: Square, attacks: impl Fn(Square, Bitboard) -> Bitboard) -> Slider {
        let open = attacks(from, Bitboard::EMPTY);
        let blocks = |&square: &Square| attacks(from, Bitboard::of(square)) != open;
        let blockers = open.filter(blocks).collect::<Bitboard>().0;
        let mut subset = 0u64;
        let entries = (0..1 << blockers.count_ones()).map(|_| {
            let entry = attacks(from, Bitboard(subset));
            // Carry-Rippler: subtracting the mask and masking again gives its next subset.
            subset = subset.wrapping_sub(blockers) & blockers;
            entry
        });
        Slider { blockers, attacks: entries.collect() }
    }
}

/// A token that proves the CPU supports the needed instructions, and holds the attack tables.
#[derive(Clone, Copy)]
pub struct Pext(&'static AttackTables);

impl Pext {
    pub fn detect() -> Option<Pext> {
        let is_able = is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("popcnt");
        is_able.then(|| Pext(&TABLES))
    }

    #[inline(always)]
    fn look_up(self, slider: &Slider, occupied: Bitboard) -> Bitboard {
        // SAFETY: a `Pext` exists only where BMI2 does.
        let index = unsafe { _pext_u64(occupied.0, slider.blockers) };
        slider.attacks[index as usize]
    }
}

impl Host for Pext {
    #[inline(always)]
    fn rook(self, from: Square, occupied: Bitboard) -> Bitboard {
        self.look_up(&self.0.rooks[from.index()], occupied)
    }

    #[inline(always)]
    fn bishop(self, from: Square, occupied: Bitboard) -> Bitboard {
        self.look_up(&self.0.bishops[from.index()], occupied)
    }

    #[inline(always)]
    fn between(self, from: Square, to: Square) -> Bitboard {
        self.0.between[from.index()][to.index()]
    }

    #[inline(always)]
    fn leaves<S: SideToMove>(self, board: &PerftBoard) -> u64 {
        // SAFETY: a `Pext` exists only where the function's three features do.
        unsafe { leaves::<S>(self, board) }
    }

    #[inline(always)]
    fn branches<S: SideToMove>(self, board: &PerftBoard, depth: u32) -> u64 {
        // SAFETY: a `Pext` exists only where the function's three features do.
        unsafe { branches::<S>(self, board, depth) }
    }
}

#[inline(never)]
#[target_feature(enable = "bmi1,bmi2,popcnt")]
fn leaves<S: SideToMove>(host: Pext, board: &PerftBoard) -> u64 {
    visit::leaves::<S, _>(host, board)
}

#[inline(never)]
#[target_feature(enable = "bmi1,bmi2,popcnt")]
fn branches<S: SideToMove>(host: Pext, board: &PerftBoard, depth: u32) -> u64 {
    visit::branches::<S, _>(host, board, depth)
}
