//! Chess engines, however they run.
//!
//! [`Engine`] is the least that a check needs, and all that a library user implements. The
//! tool's own kinds of engine implement [`Driver`] too, which adds what only an emulator or a
//! process can offer. A [`Blueprint`] is what the user names on the command line: each thread
//! starts a driver of its own from it.

mod blueprint;
mod catalogue;
mod driver;
mod emulated;
mod error;
mod hosted;
mod interface;
mod native;
mod open;
pub mod process;
pub mod search;

pub use blueprint::{Blueprint, Program};
pub use catalogue::{Bundled, bundled, without_variant};
pub use driver::{Divide, Driver};
pub use error::{Crash, EngineError, EngineFault, without_figures};
pub use hosted::HostedBlueprint;
pub use interface::{Access, Engine, Readout};
pub use native::ReferenceBlueprint;
pub use open::{Options, open};
