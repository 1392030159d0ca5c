//! The [`Peripherals`] of a [`Native`] machine.

use super::Native;
use crate::cpu::{DeviceAccess, MatrixKey};
use crate::machine::Event;
use crate::machine::idle::{Activity, IdleWatch, KnownWaits, PollTime};
use crate::machine::peripherals::{Hold, PeripheralState, Peripherals, Polled};

/// The state by which a wait for a key is detected.
#[derive(Default)]
pub struct KeyWatch {
    idle: IdleWatch,
    /// How many keys had been read at the last poll.
    taken: u64,
    /// Whether the program has read the clock since its last keyboard poll.
    has_read_clock: bool,
    /// Whether the last poll showed that the time until the next tick can be skipped.
    pub is_spinning: bool,
    hold: Hold,
    saved: (KnownWaits, Hold),
}

impl KeyWatch {
    pub fn snapshot(&mut self) {
        self.idle.reset();
        self.saved = (self.idle.known.clone(), self.hold);
    }

    #[inline]
    pub fn restore(&mut self) {
        self.is_spinning = false;
        self.has_read_clock = false;
        self.idle.reset();
        (self.idle.known, self.hold) = self.saved.clone();
    }

    /// Takes the cycles spent on detecting waits, which are not charged to the budget.
    #[inline]
    pub fn take_quiet_cycles(&mut self) -> u64 {
        std::mem::take(&mut self.idle.quiet_cycles)
    }
}

impl Native {
    fn time(&self) -> u64 {
        self.clock.time(&*self.core)
    }
}

impl Peripherals for Native {
    fn save(&self) -> PeripheralState {
        let watch = self.keys.borrow();
        let keys = (watch.idle.known.clone(), watch.hold);
        PeripheralState {
            clock: self.clock.clone(),
            time: self.time(),
            repeated: self.repeated,
            keys,
        }
    }

    fn load(&mut self, state: &PeripheralState) {
        self.clock.clone_from(&state.clock);
        self.clock.set_time(&*self.core, state.time);
        self.repeated = state.repeated;
        let watch = self.keys.get_mut();
        (watch.idle.known, watch.hold) = state.keys.clone();
    }

    fn poll_key(&self) -> Option<u8> {
        self.polled.set(Some(Polled::Keyboard));
        let mut keys = self.keys.borrow_mut();
        let mut console = self.bus.console();
        if console.is_waiting && console.pressed.is_none() {
            console.pressed = console.script.pop_front();
            console.is_waiting = console.pressed.is_none();
            keys.hold.release = None;
        }
        if console.pressed.is_some() || console.is_waiting {
            keys.idle.reset();
            return console.pressed;
        }
        if keys.taken != console.taken {
            keys.taken = console.taken;
            keys.idle.reset();
        }
        drop(console);
        let has_ticks = self.bus.map().timer.is_some() && self.core.is_interruptible();
        let has_read_clock = std::mem::take(&mut keys.has_read_clock);
        let moment = PollTime { time: self.time(), has_read_clock, has_ticks };
        let activity = keys.idle.poll(self, &self.bus, moment);
        keys.is_spinning = activity == Activity::Spinning;
        let mut console = self.bus.console();
        console.is_waiting = matches!(activity, Activity::Waiting | Activity::Pondering);
        console.is_pondering |= activity == Activity::Pondering;
        None
    }

    fn scan_keypad(&self) -> Option<MatrixKey> {
        let keypad = &self.bus.map().keypad;
        let now = self.time();
        let mut hold = self.keys.borrow().hold;
        if hold.release.is_some_and(|release| now >= release) {
            if self.bus.console().pressed.is_some() {
                self.bus.console().take();
            }
            hold = Hold { release: None, next_press: now + keypad.hold };
            self.keys.borrow_mut().hold = hold;
        }
        if now < hold.next_press {
            self.polled.set(Some(Polled::Keyboard));
            return None;
        }
        let key = self.poll_key()?;
        self.keys.borrow_mut().hold.release.get_or_insert(now + keypad.hold);
        keypad.keys.get(&key).copied()
    }

    fn read_clock(&self) -> u64 {
        self.keys.borrow_mut().has_read_clock = true;
        self.polled.set(self.polled.get().or(Some(Polled::Clock)));
        self.time()
    }

    fn delay(&mut self, cycles: u64) {
        self.clock.skip(cycles);
    }

    fn raise(&mut self, vector: u32) {
        self.clock.raise(vector);
    }

    fn waiting_interrupt(&self) -> Option<u32> {
        self.clock.waiting()
    }

    fn serve(&mut self, access: DeviceAccess, value: u32) {
        self.bus.serve(access, value);
    }

    fn repeat(&mut self, event: Event) {
        self.repeated = Some(event);
    }

    fn take_polled(&mut self) -> Option<Polled> {
        let device = self.bus.take_last_device_read().map(Polled::Device);
        self.polled.take().or(device)
    }

    fn is_looping_for_ever(&mut self, polled: Option<Polled>) -> bool {
        let mut watch = std::mem::take(&mut self.loops);
        let timer = self.bus.map().timer.filter(|_| self.core.is_interruptible());
        if polled.is_some() {
            watch.reset();
        }
        let is_looping = watch.check(self, &self.bus, self.time(), timer);
        self.loops = watch;
        is_looping
    }

    fn check_interval(&self) -> u64 {
        self.loops.interval()
    }
}
