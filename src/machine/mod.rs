//! A CPU wired to memory, with guards, hooks and a snapshot.
//!
//! Whoever drives a [`Machine`] sets registers and memory, calls a routine, and runs it until it
//! returns, reaches a hook or trips a guard. Nothing is recorded on the way, so that this is
//! fast. Runs repeat exactly: to learn how one went, run it again with an [`Observer`].

mod crash;
mod emulator;
mod endless;
mod idle;
mod jit;
mod log;
mod native;
mod peripherals;
mod probe;
#[cfg(test)]
mod tests;
mod timer;
#[cfg(feature = "unicorn")]
mod unicorn;

use std::cell::{RefCell, RefMut};
use std::ops::Range;
use std::rc::Rc;

pub use crash::{Crash, Guard, GuardKind};
pub use emulator::Emulator;
#[cfg(all(test, feature = "jit"))]
pub use jit::tests::CompiledSteps;
pub use peripherals::{PeripheralState, Peripherals, Polled};

use crate::cpu::{
    Bus, Console, Cost, DeviceAccess, LONGEST_INSTRUCTION, MemoryMap, Model, Register, Role,
    Transfer, Trap,
};
use crate::image::{Address, Image};

/// Why a machine could not be built.
#[derive(Debug, thiserror::Error)]
pub enum BuildError {
    /// The image has bytes at addresses where the memory map has no memory.
    #[error("the image has bytes at {first}-{last}, where the memory map has no memory")]
    DoesNotFit { first: Address, last: Address },
    /// The emulator cannot run this machine.
    #[error("{0}")]
    Unsupported(String),
    /// The machine needs Unicorn, which this build does not include.
    #[error("this needs the Unicorn emulator, which this build of retroperft leaves out")]
    NoUnicorn,
}

/// Builds a machine in its reset state, with `image` loaded.
pub fn build(
    emulator: Emulator,
    model: &'static Model,
    map: &MemoryMap,
    image: &Image,
) -> Result<Box<dyn Machine>, BuildError> {
    check_fit(model, map, image)?;
    emulator.check(model)?;
    match emulator {
        Emulator::Native => Ok(Box::new(native::Native::new(model, map, image)?.with_jit())),
        Emulator::Interpreter => Ok(Box::new(native::Native::new(model, map, image)?)),
        #[cfg(feature = "unicorn")]
        _ => unicorn::build(emulator, model, map, image),
        #[cfg(not(feature = "unicorn"))]
        _ => Err(BuildError::NoUnicorn),
    }
}

/// Refuses an image that has bytes where `map` has no memory.
pub fn check_fit(model: &Model, map: &MemoryMap, image: &Image) -> Result<(), BuildError> {
    for (start, bytes) in image.segments() {
        let addresses = (0..bytes.len() as u32).map(|offset| start + offset);
        let is_mapped = |at: &Address| map.resolve(*at).is_some();
        let mut outside = addresses.skip_while(is_mapped).take_while(|at| !is_mapped(at));
        if let Some(first) = outside.next() {
            let last = outside.last().unwrap_or(first);
            let first = model.listed(first);
            let last = model.listed(last);
            return Err(BuildError::DoesNotFit { first, last });
        }
    }
    Ok(())
}

/// A bus with the memory of `map`, and `image` loaded into it.
fn loaded_bus(model: &Model, map: MemoryMap, image: &Image) -> Result<Bus, BuildError> {
    let mut bus = Bus::new(map, model.address_space);
    for (start, bytes) in image.segments() {
        let does_not_fit = |_| BuildError::DoesNotFit { first: start, last: start };
        bus.poke_all(start, bytes).map_err(does_not_fit)?;
    }
    Ok(bus)
}

/// Why a run stopped, other than by a crash.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    /// A routine entered by [`Machine::call`] has returned.
    Returned,
    /// The instruction at this hooked address is next. Resuming executes it.
    Hook(Address),
    /// A stubbed software interrupt was raised. Resuming continues after it.
    Interrupt(u8),
    /// A halt or sleep instruction ran.
    Halted,
    /// The next instruction uses a device that the host must [serve](Peripherals::serve).
    Device(DeviceAccess),
    /// A timer that raises no interrupt of its own has ticked.
    Tick,
}

/// Receives every instruction that a machine executes.
pub trait Observer {
    /// A run is about to start, with whatever registers the host has set since the last one.
    fn resumed(&mut self, _machine: &dyn Machine) {}

    /// Called after the instruction at `at` has run, with the resulting state of `machine`.
    fn executed(&mut self, at: Address, machine: &dyn Machine);

    /// Whether the observer only samples: it needs to hear of an instruction only until
    /// [`Observer::has_heard_enough`] is true for its address. Our own cores then run that
    /// instruction at full speed, and report reads and writes in batches. A sampling observer
    /// cannot be removed from its machine.
    fn is_sampling(&self) -> bool {
        false
    }

    /// Whether the observer needs no further executions of the instruction at `at`.
    fn has_heard_enough(&self, _at: Address) -> bool {
        false
    }

    /// Whether the observer wants calls and returns reported. Each instruction is then decoded.
    fn follows_calls(&self) -> bool {
        false
    }

    /// The instruction at `at` has entered or left a routine. [`Observer::executed`] follows.
    fn linked(&mut self, _link: Link, _at: Address, _machine: &dyn Machine) {}

    /// The address ranges whose reads and writes should be reported. Only our own cores report
    /// them.
    fn watched(&self) -> &[Range<Address>] {
        &[]
    }

    /// A watched byte has been read or written. This is called before [`Observer::executed`] for
    /// the instruction that did it, and for the host's writes too.
    fn transferred(&mut self, _transfer: Transfer) {}
}

/// Bytes that replace an instruction for one of its executions.
#[derive(Clone, Debug)]
pub struct Substitution {
    pub at: Address,
    /// How many times the instruction runs unchanged before the substitution applies.
    pub after: usize,
    pub bytes: Vec<u8>,
}

/// Entering or leaving a routine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    Call,
    Return,
}

/// An observer that ignores everything, for when only the history of a crash is wanted.
pub struct Unobtrusive;

impl Observer for Unobtrusive {
    fn executed(&mut self, _: Address, _: &dyn Machine) {}
}

/// An observer that its owner can still reach while a machine holds it.
pub type SharedObserver = Rc<RefCell<dyn Observer>>;

/// The resources that programs have used on a machine since it was built.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// The instructions and cycles executed.
    pub cost: Cost,
    /// The bytes of RAM ever written, stack included.
    pub ram: usize,
    /// The most bytes on the stack at once, if the map says where the stack is.
    pub stack: Option<u32>,
}

/// An emulated computer with run-time checks. Pointers are values as the guest would hold them; see
/// [`Core`](crate::cpu::Core) for the methods that are shared with it.
pub trait Machine {
    fn model(&self) -> &'static Model;

    /// Copies guest memory into a buffer. No run-time check applies, but the addresses must be
    /// mapped.
    fn read(&self, start: Address, into: &mut [u8]) -> Result<(), Trap>;

    /// Enough bytes to decode the instruction at an address, or as many as there is memory for.
    fn code_at(&self, at: Address) -> Vec<u8> {
        let byte = |offset| {
            let mut byte = [0];
            self.read(at + offset, &mut byte).ok().map(|()| byte[0])
        };
        (0..LONGEST_INSTRUCTION).map_while(byte).collect()
    }

    /// Borrows the bytes at a data pointer, if that is possible without a copy.
    fn lend(&self, _pointer: u32, _length: usize) -> Option<&[u8]> {
        None
    }

    /// Copies bytes into RAM or ROM.
    fn write(&mut self, start: Address, bytes: &[u8]) -> Result<(), Trap>;

    fn register(&self, register: Register) -> u32;

    fn set_register(&mut self, register: Register, value: u32);

    /// The address of the next instruction.
    fn pc(&self) -> Address;

    /// The flat address that a code pointer refers to, given the current segment registers.
    fn code_address(&self, pointer: u32) -> Address;

    /// The code pointer of the next instruction.
    fn pc_pointer(&self) -> u32 {
        self.pc().0.wrapping_sub(self.code_address(0).0) / self.model().code_unit
    }

    /// The flat address that a data pointer refers to, given the current segment registers.
    fn data_address(&self, pointer: u32) -> Address;

    /// The address of the last byte pushed.
    fn stack_top(&self) -> Address {
        let model = self.model();
        let offset = self.register(model.stack_pointer()).wrapping_add(model.stack.top);
        let segment = model.register_for(Role::StackSegment).map(|ss| self.register(ss));
        match segment {
            Some(segment) => Address((16 * segment + offset) & 0xF_FFFF),
            None => self.data_address(offset),
        }
    }

    /// The return address of a routine that is about to run its first instruction. For an AVR's
    /// three-byte return address, this is the upper two bytes.
    fn return_pointer(&self) -> Option<u32> {
        let model = self.model();
        if let Some(link) = model.register_for(Role::Link) {
            return Some(self.register(link));
        }
        let bytes = &mut [0; 4][..model.pointer_bytes as usize];
        self.read(self.stack_top(), bytes).ok()?;
        let order = model.stack.return_order.unwrap_or(model.byte_order);
        Some(order.join(bytes).wrapping_add(model.stack.return_bias))
    }

    /// Makes a code pointer the next instruction.
    fn jump(&mut self, pointer: u32);

    /// Enters a routine, so that its return ends a run with [`Event::Returned`].
    fn call(&mut self, pointer: u32) -> Result<(), Crash>;

    /// Leaves the current routine, as a return instruction would.
    fn force_return(&mut self) -> Result<(), Crash>;

    /// Makes runs stop before the instruction at an address.
    fn hook(&mut self, at: Address);

    /// Undoes [`Machine::hook`].
    fn unhook(&mut self, at: Address);

    /// The console. Only our own cores have one.
    fn console(&self) -> Option<RefMut<'_, Console>> {
        None
    }

    /// The keyboard, the clock and the served devices. Only our own cores have them.
    fn peripherals(&self) -> Option<&dyn Peripherals> {
        None
    }

    /// Mutable access to the peripherals.
    fn peripherals_mut(&mut self) -> Option<&mut dyn Peripherals> {
        None
    }

    /// Sets or cancels an instruction substitution for unobserved runs. Only our own cores support
    /// it.
    fn substitute(&mut self, _substitution: Option<Substitution>) {}

    /// Sets the cycle budget, which all runs from now on share. An emulator that counts no cycles
    /// counts instructions instead.
    fn set_budget(&mut self, cycles: u64);

    /// Runs until an [`Event`] occurs, or a guard fires.
    fn run(&mut self) -> Result<Event, Crash>;

    /// Takes the first stack overflow since the previous call. An overflow does not end a run.
    fn take_overflow(&mut self) -> Option<Crash>;

    /// Remembers memory and registers.
    fn snapshot(&mut self);

    /// Goes back to the snapshot. Hooks stay as they are.
    fn restore(&mut self);

    /// The instructions and cycles executed so far. The counts never decrease.
    fn cost(&self) -> Cost;

    /// The work, RAM and stack used so far. This is slower than [`Machine::cost`].
    fn usage(&self) -> Usage;

    /// Starts or ends observation. While it lasts the machine runs an instruction at a time,
    /// and its crashes carry the last instructions run.
    fn observe(&mut self, observer: Option<SharedObserver>);
}
