//! Engines that run as machine code, driven by a manifest (see `docs/manifest.md`).
//!
//! A manifest is read once, into a [`Program`](super::Program) and a [`Description`] in which
//! every expression is compiled. Each thread then boots a machine of its own.
//!
//! | Part | Its job |
//! | --- | --- |
//! | `document`, `squares` | TOML with its places, and square maps |
//! | `manifest` | a document with its variants, and the program that it loads |
//! | `script` | expressions, steps and hooks, and the guest that they run on |
//! | `layout` | how a position lies in memory: boards, slots and state |
//! | `moves`, `list`, `generate` | how moves are found |
//! | `incremental` | the key, score and piece lists that make keeps up to date |
//! | `search` | how its search is run and listened to |
//! | `play` | typing moves at a whole program, and reading its answers |
//! | `line`, `running`, `factory` | setting up, making and unmaking, behind the engine traits |
//! | `boot`, `computer`, `session`, `screen` | starting a whole program, and running it with its console |
//! | `dry_run`, `fill` | a short run that tests the manifest; RAM that holds something from the start |
//! | `advice` | help with a manifest that is wrong |

mod advice;
mod boot;
mod computer;
mod document;
mod factory;

mod description;
mod dry_run;
mod fill;
mod generate;
mod incremental;
mod layout;
mod line;
mod list;
mod manifest;
mod moves;
mod play;
mod running;
mod screen;
mod script;
mod search;
mod session;
mod squares;
#[cfg(test)]
mod tests;

pub use computer::{Computer, Target};
use description::Description;
pub use dry_run::Purpose;
pub use factory::{Emulated, Program};
pub use fill::Fill;
pub use layout::LARGEST_STRIDE;
pub use manifest::{MACHINES, Manifest, Profile, Summary, Unchecked};
pub use play::{
    Answer, Habits, LaterTest, ListEntry, Method, Moment, Pieces, Prompt, Reply, Sampling, Typed,
    Weighed,
};
pub use running::Running;
pub use session::{Pause, Session};
