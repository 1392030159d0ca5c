//! Engines that run as machine code, driven by a manifest (see `docs/manifest.md`).
//!
//! A manifest is read once, into a [`Program`](super::Program) and a [`Description`] in which
//! every expression is compiled. Each thread then boots a machine of its own.
//!
//! | Part | Its job |
//! | --- | --- |
//! | `manifest` | the TOML document with its variants, and the program that it loads |
//! | `script` | expressions, steps and hooks, and the guest that they run on |
//! | `layout` | how a position lies in memory: squares, boards, slots and state |
//! | `moves`, `list`, `generate` | how moves are found |
//! | `search` | how its search is run and listened to |
//! | `line`, `driver`, `blueprint` | setting up, making and unmaking, behind the engine traits |
//! | `advice` | help with a manifest that is wrong |

mod advice;
mod blueprint;
mod description;
mod driver;
mod generate;
mod layout;
mod line;
mod list;
mod manifest;
mod moves;
mod script;
mod search;
#[cfg(test)]
mod tests;

pub use blueprint::Emulated;
use description::Description;
pub use manifest::{Manifest, Summary};
