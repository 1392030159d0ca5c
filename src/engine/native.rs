//! The reference, behind the same interface as every other engine.

use super::{Access, Blueprint, Divide, Driver, Engine, EngineError, Readout};
use crate::chess::{Move, Position, Rules};
use crate::reference;

/// The engine called `reference`.
pub struct ReferenceBlueprint {
    /// The rules that it plays by.
    pub rules: Rules,
}

impl Blueprint for ReferenceBlueprint {
    fn name(&self) -> &str {
        "reference"
    }

    fn rules(&self) -> Rules {
        self.rules
    }

    fn start(&self) -> Result<Box<dyn Driver + '_>, EngineError> {
        Ok(Box::new(ReferenceEngine::new(self.rules)))
    }
}

/// A running reference.
pub struct ReferenceEngine {
    rules: Rules,
    position: Position,
    earlier: Vec<Position>,
}

impl ReferenceEngine {
    /// The reference in the start position.
    pub fn new(rules: Rules) -> Self {
        Self { rules, position: Position::start(), earlier: Vec::new() }
    }
}

impl Engine for ReferenceEngine {
    fn rules(&self) -> Rules {
        self.rules
    }

    fn access(&self) -> Access {
        Access::ReadBack
    }

    fn set_position(&mut self, position: &Position) -> Result<(), EngineError> {
        self.position = *position;
        self.earlier.clear();
        Ok(())
    }

    fn moves(&mut self) -> Result<Vec<Move>, EngineError> {
        Ok(reference::moves(&self.position, self.rules).to_vec())
    }

    fn make(&mut self, mv: Move) -> Result<(), EngineError> {
        self.earlier.push(self.position);
        self.position = self.position.after(mv);
        Ok(())
    }

    fn unmake(&mut self, mv: Move) -> Result<(), EngineError> {
        let not_made = || EngineError::Failed(format!("{mv} was not made"));
        self.position = self.earlier.pop().ok_or_else(not_made)?;
        Ok(())
    }

    fn read_back(&mut self) -> Result<Readout, EngineError> {
        Ok(self.position.setup().into())
    }
}

impl Driver for ReferenceEngine {
    fn counts_for_itself(&self) -> bool {
        true
    }

    fn divide(
        &mut self,
        root: &Position,
        path: &[Move],
        depth: u32,
    ) -> Result<Divide, EngineError> {
        let position = path.iter().fold(*root, |position, &mv| position.after(mv));
        let moves = reference::divide(&position, self.rules, depth);
        Ok(Divide { total: moves.iter().map(|(_, leaves)| leaves).sum(), moves: Some(moves) })
    }
}
