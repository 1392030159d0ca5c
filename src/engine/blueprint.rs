//! An engine that is ready to be started, on any number of threads.

use super::search::Offer;
use super::{Driver, EngineError};
use crate::chess::{Position, Rules};
use crate::cpu::{MemoryMap, Model};
use crate::image::Image;
use crate::machine::{Emulator, SharedObserver};

/// The machine code of an emulated engine, and the machine that it is for.
#[derive(Clone, Debug)]
pub struct Program {
    /// The CPU.
    pub model: &'static Model,
    /// The code and data, at their addresses in the machine, with every patch applied.
    pub image: Image,
    /// The memory.
    pub map: MemoryMap,
    /// The real machine's clock, if the manifest gives it.
    pub clock_hz: Option<u64>,
}

/// An engine as the user named it: loaded and assembled, but not running.
pub trait Blueprint: Sync {
    /// What reports call it.
    fn name(&self) -> &str;

    /// The rules that it means to play by.
    fn rules(&self) -> Rules;

    /// Starts one instance, with nothing shared that another could change.
    fn start(&self) -> Result<Box<dyn Driver + '_>, EngineError>;

    /// What its search offers, if it has one. [`Driver::searcher`] runs it.
    fn search(&self) -> Option<Offer> {
        None
    }

    /// Starts one instance with an observer on its machine from before it boots.
    fn start_observed(
        &self,
        observer: SharedObserver,
    ) -> Result<Box<dyn Driver + '_>, EngineError> {
        let mut driver = self.start()?;
        driver.observe(Some(observer));
        Ok(driver)
    }

    /// Where its games start, if not where chess does.
    fn opening(&self) -> Option<Position> {
        None
    }

    /// Its machine code, if it is emulated.
    fn program(&self) -> Option<&Program> {
        None
    }

    /// The same emulated engine with other bytes in its memory, such as a planted fault.
    fn with_image(&self, _image: Image) -> Option<Box<dyn Blueprint + '_>> {
        None
    }

    /// The same emulated engine on another emulator, if that can run it.
    fn on(&self, _emulator: Emulator) -> Option<Box<dyn Blueprint + '_>> {
        None
    }

    /// A line for a manifest's author if its square map is a mirror image of the engine's, which
    /// may fail on nothing but castling.
    fn mirror_advice(&self, _position: &Position) -> Option<String> {
        None
    }

    /// Lines that help a manifest's author when most positions fail as `position` does.
    fn advice(&self, _position: &Position) -> Vec<String> {
        Vec::new()
    }
}
