//! The stub JIT back end for builds without the `jit` feature.

use super::exit::Exited;
use super::program::LiftedCode;
use super::region::Region;
use crate::cpu::Bus;
use crate::cpu::lift::SlotValues;
use crate::image::Address;

/// An uninhabited stand-in for the JIT compiler: no value of this type can be created.
pub enum Backend {}

impl Backend {
    pub fn new(_: &Bus) -> Option<Self> {
        None
    }

    pub fn compile(&mut self, _: &[Region], _: &mut LiftedCode, _: &mut Bus) -> Option<()> {
        match *self {}
    }

    pub fn discard(&mut self, _: &[Address]) -> bool {
        match *self {}
    }

    pub fn has_entry(&self, _: u32) -> bool {
        match *self {}
    }

    pub fn slots(&mut self) -> &mut SlotValues {
        match *self {}
    }

    pub fn run(&mut self, _: &mut Bus, _: u32, _: u64) -> Exited {
        match *self {}
    }
}
