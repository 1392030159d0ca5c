//! A machine around Unicorn, which is QEMU's translator as a library.
//!
//! It is the second opinion on 8086 and ARMv6-M code, and the only way to run Thumb-2 or all of a
//! 386. It counts no cycles, so a budget is taken as so many instructions.
//!
//! | Part | Its job |
//! | --- | --- |
//! | `machine` | the [`Machine`] itself |
//! | `family` | what differs between x86 and ARM |
//! | `pages`, `paging` | how Unicorn gets at the bus's bytes |
//! | `state` | what the callbacks share |
//! | `watch`, `bare` | the callbacks: all the guards, or only a budget |
//! | `repairs` | what Unicorn itself gets wrong under those callbacks |
//! | `both`, `lockstep`, `known` | our core beside Unicorn, where they diverge, and why |

mod bare;
mod both;
mod family;
mod known;
mod lockstep;
mod machine;

mod pages;
mod paging;
mod repairs;
mod state;
#[cfg(test)]
mod tests;
mod watch;

use both::Both;
use machine::{Guards, Unicorn};

use super::{BuildError, Emulator, Machine};
use crate::cpu::{MemoryMap, Model};
use crate::image::Image;

/// Builds a machine that has Unicorn in it.
pub fn build(
    emulator: Emulator,
    model: &'static Model,
    map: &MemoryMap,
    image: &Image,
) -> Result<Box<dyn Machine>, BuildError> {
    let map = &map.without_served_devices();
    let guards = if emulator == Emulator::UnicornBare { Guards::Bare } else { Guards::All };
    Ok(match emulator {
        Emulator::Both => Box::new(Both::new(model, map, image)?),
        _ => Box::new(Unicorn::new(guards, model, map, image)?),
    })
}
