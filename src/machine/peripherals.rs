//! The host's interface to a machine's peripherals: a keyboard that detects when it is
//! waited for, a clock, and devices that the host serves.

use super::Event;
use super::idle::KnownWaits;
use super::timer::Clock;
use crate::cpu::{DeviceAccess, DeviceSite, MatrixKey};

/// The keyboard, the clock and the served devices of a machine.
pub trait Peripherals {
    /// The program polls the keyboard, without taking the key. The next key of the script is
    /// pressed once the program is seen to wait.
    fn poll_key(&self) -> Option<u8>;

    /// The program scans the key matrix. Keys are pressed as for [`Peripherals::poll_key`], and
    /// released after the keypad's hold time.
    fn scan_keypad(&self) -> Option<MatrixKey>;

    /// The program reads the clock: the cycles since the machine was switched on.
    fn read_clock(&self) -> u64;

    /// Advances the clock by `cycles` without executing instructions.
    fn delay(&mut self, cycles: u64);

    /// Raises a hardware interrupt, which waits until the CPU takes it.
    fn raise(&mut self, vector: u32);

    /// The interrupt that has been raised, and not yet taken.
    fn waiting_interrupt(&self) -> Option<u32>;

    /// Answers an [`Event::Device`] with the device's value. The next run retries the instruction.
    fn serve(&mut self, access: DeviceAccess, value: u32);

    /// Makes the next run return this event again without running. This is part of a snapshot.
    fn repeat(&mut self, event: Event);

    /// The kind of input that the program has polled since the last call, if any.
    fn take_polled(&mut self) -> Option<Polled>;

    /// Whether the program is in a loop that changes nothing, and that nothing can end. Call this
    /// at intervals, with what the program has polled since the last call.
    fn is_looping_for_ever(&mut self, polled: Option<Polled>) -> bool;

    /// The cycles to run before the next check for an endless loop. This grows while the program is
    /// clearly making progress.
    fn check_interval(&self) -> u64;

    /// The present state of the peripherals.
    fn save(&self) -> PeripheralState;

    /// Restores a saved state, on this machine or on another like it.
    fn load(&mut self, state: &PeripheralState);
}

/// What a machine's [`Peripherals`] held at one moment.
#[derive(Clone)]
pub struct PeripheralState {
    pub(super) clock: Clock,
    pub(super) time: u64,
    pub(super) repeated: Option<Event>,
    pub(super) keys: (KnownWaits, Hold),
}

/// An input that a program has polled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Polled {
    Keyboard,
    Clock,
    Device(DeviceSite),
}

/// The times at which the keypad's key is released, and at which the next may be pressed.
#[derive(Clone, Copy, Default)]
pub(super) struct Hold {
    pub release: Option<u64>,
    pub next_press: u64,
}
