//! A booted engine, behind the [`Engine`] and [`Driver`] traits.

use super::Description;
use super::layout::Stencil;
use super::line::Line;
use super::script::{Guest, Record};
use crate::chess::{Move, Position, Rules};
use crate::cpu::Cost;
use crate::engine::search::Searcher;
use crate::engine::{Access, Driver, Engine, EngineError, EngineFault, Readout};
use crate::machine::{Machine, SharedObserver, Usage};

/// The moves of one position on the line. The guest has only one list, so the host remembers.
#[derive(Default)]
struct Listed {
    is_current: bool,
    moves: Vec<Move>,
    records: Vec<Record>,
    /// Where the next move to be made most likely stands, as callers go through them in order.
    cursor: usize,
}

impl Listed {
    #[inline]
    fn find(&mut self, mv: Move) -> Option<&Record> {
        if self.moves.get(self.cursor) != Some(&mv) {
            self.cursor = self.moves.iter().position(|&listed| listed == mv)?;
        }
        self.cursor += 1;
        self.records.get(self.cursor - 1)
    }
}

/// One instance of an emulated engine.
pub struct Running<'a> {
    pub(super) description: &'a Description,
    pub(super) guest: Guest<'a>,
    line: Line<'a>,
    stencil: Option<Stencil>,
    /// By ply. Those beyond the line are kept for their allocations.
    lists: Vec<Listed>,
}

impl<'a> Running<'a> {
    /// Boots the engine on a machine in its reset state.
    pub fn new(description: &'a Description, machine: Box<dyn Machine>) -> Self {
        let mut guest = Guest::new(machine, &description.layout.squares, &description.stubs);
        let line = Line::new(description, &mut guest);
        let stencil = description.layout.stencil();
        Self { description, guest, line, stencil, lists: vec![Listed::default()] }
    }

    /// Has the engine list the moves at the end of the line.
    fn generate(&mut self) -> Result<&[Move], EngineError> {
        let (generator, guest) = (self.description.generator()?, &mut self.guest);
        let listed = &mut self.lists[self.line.length()];
        (listed.is_current, listed.cursor) = (false, 0);
        generator.collect(guest, &mut listed.records)?;
        generator.sift(&self.line, guest, &mut listed.records)?;
        listed.moves.clear();
        for record in &listed.records {
            listed.moves.push(generator.format.decode(record, &guest.position, guest.squares())?);
        }
        listed.is_current = true;
        Ok(&listed.moves)
    }
}

impl Engine for Running<'_> {
    fn rules(&self) -> Rules {
        self.description.rules
    }

    fn access(&self) -> Access {
        self.description.access
    }

    fn set_position(&mut self, position: &Position) -> Result<(), EngineError> {
        self.lists[0].is_current = false;
        self.line.start(position, &mut self.guest)
    }

    fn moves(&mut self) -> Result<Vec<Move>, EngineError> {
        self.generate().map(<[Move]>::to_vec)
    }

    fn make(&mut self, mv: Move) -> Result<(), EngineError> {
        let ply = self.line.length();
        if !self.lists[ply].is_current {
            self.generate()?;
        }
        match self.lists.get_mut(ply + 1) {
            Some(next) => next.is_current = false,
            None => self.lists.push(Listed::default()),
        }
        let unlisted = || EngineError::fault(format!("does not list {mv}, and so cannot make it"));
        self.line.make(mv, self.lists[ply].find(mv).ok_or_else(unlisted)?, &mut self.guest)
    }

    fn unmake(&mut self, _mv: Move) -> Result<(), EngineError> {
        self.line.unmake(&mut self.guest)
    }

    fn read_back(&mut self) -> Result<Readout, EngineError> {
        self.description.layout.read_back(&mut self.guest)
    }
}

impl Driver for Running<'_> {
    fn is_in_step(&mut self) -> bool {
        let layout = &self.description.layout;
        self.stencil.as_mut().is_some_and(|stencil| layout.is_in_step(&self.guest, stencil))
    }

    fn searcher(&mut self) -> Option<&mut dyn Searcher> {
        self.description.search.is_some().then_some(self)
    }

    fn take_lapse(&mut self) -> Option<EngineFault> {
        let overrun = self.guest.machine_mut().take_overrun()?;
        Some(EngineFault::guard(overrun, self.guest.machine().model()))
    }

    fn cost(&self) -> Cost {
        self.guest.machine().cost()
    }

    fn usage(&self) -> Option<Usage> {
        Some(self.guest.machine().usage())
    }

    fn cap_budget(&mut self, cycles: u64) {
        self.guest.budget_cap = cycles;
    }

    fn observe(&mut self, observer: Option<SharedObserver>) {
        self.guest.machine_mut().observe(observer);
    }
}
