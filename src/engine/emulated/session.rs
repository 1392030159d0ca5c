//! A running whole program, with its console.

use super::Program;
use super::screen::Screen;
use super::script::{Guest, Keyboard, Next, Routine, no_cues};
use crate::cpu::Trap;
use crate::engine::{EngineError, EngineFault};
use crate::image::{Address, Origin};
use crate::machine::{Crash, Event, Guard, Machine, Polled};

/// The cycles charged for each printed character, since a hook can print many in no emulated time.
const CYCLES_PER_CHARACTER: u64 = 16;

/// A program that is still stuck after this many interrupts counts as ended. A beep lasts a few
/// dozen timer ticks, even with a sped-up timer.
const MOST_STUCK_INTERRUPTS: u32 = 512;

/// Why a [`Session`] stopped running.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pause {
    /// The program waits for a key, and has read all that were typed.
    Waiting,
    /// The program has exited, halted for good, or entered a loop that nothing can end.
    Ended,
    /// A routine entered by [`Machine::call`] has returned.
    Returned,
    /// The instruction at an address that the caller hooked is next.
    Hook(Address),
    OutOfCycles,
}

/// A program that is running. Its machine's snapshot may be taken at any pause.
pub struct Session<'a> {
    pub(super) guest: Guest<'a>,
    program: &'a Program,
    keyboard: &'a Keyboard,
    screen: Option<&'a Screen>,
    /// The addresses of the machine file's own hooks.
    stubs: Vec<Address>,
    /// What the program polled between the last two checks for an endless loop.
    polled: Option<Polled>,
    /// How often the program has been stuck and interrupted since keys were last typed.
    stuck_interrupts: u32,
}

impl<'a> Session<'a> {
    /// The session of a guest that has not started.
    pub(super) fn new(
        guest: Guest<'a>,
        program: &'a Program,
        keyboard: &'a Keyboard,
        screen: Option<&'a Screen>,
    ) -> Self {
        let (stubs, polled, stuck_interrupts) = Default::default();
        Self { guest, program, keyboard, screen, stubs, polled, stuck_interrupts }
    }

    /// Takes the steps that start the program, so that its first instruction is next.
    pub(super) fn start(&mut self, start: &Routine) -> Result<(), EngineError> {
        self.guest.perform(start, &mut no_cues)?;
        self.stubs = self.guest.arm_stubs();
        Ok(())
    }

    /// How many typed keys the program has yet to read.
    pub fn unread(&self) -> usize {
        self.machine().console().map_or(0, |console| console.unread())
    }

    /// The machine, for reading.
    pub fn machine(&self) -> &dyn Machine {
        self.guest.machine()
    }

    /// The machine, for changing.
    pub fn machine_mut(&mut self) -> &mut dyn Machine {
        self.guest.machine_mut()
    }

    /// Goes back to the machine's snapshot.
    pub fn restore(&mut self) {
        self.machine_mut().restore();
    }

    /// Sets a breakpoint at an address. A hook of the machine file at that address takes priority.
    pub fn hook(&mut self, at: Address) {
        self.machine_mut().hook(at);
    }

    /// Undoes [`Session::hook`].
    pub fn unhook(&mut self, at: Address) {
        if !self.guest.is_armed(at) {
            self.machine_mut().unhook(at);
        }
    }

    /// Enters a routine, so that its return ends a run with [`Pause::Returned`].
    pub fn call(&mut self, pointer: u32) -> Result<(), EngineError> {
        let model = self.machine().model();
        Ok(self.machine_mut().call(pointer).map_err(|crash| EngineFault::guard(crash, model))?)
    }

    /// Queues keys. Each is pressed when the program waits for one.
    pub fn type_keys(&mut self, keys: &[u8]) {
        self.stuck_interrupts = 0;
        self.guest.type_keys(&self.keyboard.encode(keys));
    }

    /// Returns and clears the program's output. At least the last 512 KiB are kept.
    pub fn take_output(&mut self) -> Vec<u8> {
        self.machine().console().map_or_else(Vec::new, |mut it| std::mem::take(&mut it.output))
    }

    /// The text on the machine's screen, if it has one in memory and that is not blank.
    pub fn screen(&mut self) -> Option<String> {
        Some(self.screen?.text(&mut self.guest)).filter(|text| !text.is_empty())
    }

    /// Where a program that has run out of cycles is, and what it polls, as a sentence.
    pub fn whereabouts(&self) -> String {
        let Program { model, image, .. } = self.program;
        let pc = self.machine().pc();
        let line = image.origin(pc).map(|it| format!("{}:{}", it.line.file.name(), it.line.number));
        let name = line.or_else(|| image.labels.describe(pc, model.code_unit));
        let name = name.map(|name| format!(" ({name})")).unwrap_or_default();
        let polled = match self.polled {
            None => "polls nothing".to_owned(),
            Some(Polled::Keyboard) => "looks at the keyboard while it works".to_owned(),
            Some(Polled::Clock) => "keeps reading the clock".to_owned(),
            Some(Polled::Device(site)) => format!("keeps reading {}", site.listed(model)),
        };
        format!("it is at {}{name}, and {polled}", model.listed(pc))
    }

    /// The cycles so far, including those charged for printing.
    fn spent(&self) -> u64 {
        let printed = self.machine().console().map_or(0, |console| console.printed);
        self.machine().cost().cycles + CYCLES_PER_CHARACTER * printed
    }

    /// Runs the program until it pauses, or for about `cycles` cycles.
    pub fn run(&mut self, cycles: u64) -> Result<Pause, EngineError> {
        let deadline = self.spent().saturating_add(cycles);
        let mut next_look = self.spent() + self.guest.peripherals()?.check_interval();
        // Bound the loop by a count too, as hooks that only jump to each other use no cycles.
        for _ in 0..=cycles {
            let budget = deadline.min(next_look).saturating_sub(self.spent());
            self.machine_mut().set_budget(budget.max(1));
            if let Some(pause) = self.advance()? {
                return Ok(pause);
            }
            let now = self.spent();
            if now >= deadline.min(next_look) {
                let peripherals = self.guest.peripherals()?;
                self.polled = peripherals.take_polled();
                if peripherals.is_looping_for_ever(self.polled) && !self.interrupt_stuck()? {
                    return Ok(Pause::Ended);
                }
                next_look = now + self.guest.peripherals()?.check_interval();
            }
            if now >= deadline {
                break;
            }
        }
        Ok(Pause::OutOfCycles)
    }

    /// Interrupts a program that may be waiting for its own handler, and says whether that was done.
    fn interrupt_stuck(&mut self) -> Result<bool, EngineError> {
        if self.stuck_interrupts == MOST_STUCK_INTERRUPTS || !self.guest.interrupt_stuck()? {
            return Ok(false);
        }
        self.stuck_interrupts += 1;
        // Count the interrupt as a poll of the clock, which restarts the detection of endless
        // loops.
        self.guest.peripherals()?.is_looping_for_ever(Some(Polled::Clock));
        Ok(true)
    }

    /// Runs to the next event, and handles it.
    fn advance(&mut self) -> Result<Option<Pause>, EngineError> {
        let event = match self.machine_mut().run() {
            Ok(Event::Returned) => return Ok(Some(Pause::Returned)),
            Ok(Event::Halted) if self.guest.is_starved() => return Ok(Some(Pause::Waiting)),
            Ok(Event::Halted) => return Ok((!self.guest.wake()?).then_some(Pause::Ended)),
            Ok(Event::Hook(at)) if !self.stubs.contains(&at) => return Ok(Some(Pause::Hook(at))),
            Ok(event) => event,
            Err(crash) if matches!(crash.guard, Guard::Budget(_)) => return Ok(None),
            Err(crash) if matches!(crash.guard, Guard::Trap(Trap::Limitation { .. })) => {
                return Err(self.limitation(&crash));
            }
            Err(crash) => return Err(self.fault(crash).into()),
        };
        let pause = match self.guest.answer(event, &Routine::default(), &mut no_cues)? {
            Next::Wait => Pause::Waiting,
            Next::Exit | Next::EndRun => Pause::Ended,
            _ => return Ok(self.guest.is_starved().then_some(Pause::Waiting)),
        };
        self.guest.peripherals()?.repeat(event);
        Ok(Some(pause))
    }

    /// The error for a line of a listing that retroperft cannot run. That is no fault of the
    /// program, so it ends the job and is never a finding.
    fn limitation(&self, crash: &Crash) -> EngineError {
        let mut message = format!("the listing {}", crash.guard.describe(self.machine().model()));
        if let Some(Origin { line, .. }) = crash.at.and_then(|at| self.program.image.origin(at))
            && let Some(text) = line.file.line(line.number)
        {
            let text = Vec::from_iter(text.as_str().split_whitespace()).join(" ");
            message += &format!("\n{}:{}   {text}", line.file.name(), line.number);
        }
        EngineError::Failed(message)
    }

    /// The fault for a crash, with suggested machine-file lines for any device or routine that the
    /// program lacked.
    fn fault(&self, crash: Crash) -> EngineFault {
        let model = self.machine().model();
        let device = |place: String| {
            let read = "read = 0    # or \"key\", or { ready = 1, idle = 0 }";
            format!("[[device]]\n{place}\n{read}; write = \"print\" shows output")
        };
        // Empty memory reads as BRK on a 6502, so an interrupt there means a missing routine.
        let is_empty = self.machine().code_at(self.machine().pc()).iter().all(|&byte| byte == 0);
        let remedy = match crash.guard {
            Guard::Trap(Trap::UnmappedFetch(_) | Trap::Interrupt(_)) if is_empty => {
                let EngineFault { what, remedy, .. } = self.guest.missing_routine(None);
                return EngineFault { what, remedy, ..EngineFault::guard(crash, model) };
            }
            Guard::Trap(Trap::Port(port)) => Some(device(format!("port = {port:#04X}"))),
            Guard::Trap(Trap::Interrupt(number)) => {
                Some(format!("[[hook]]\ninterrupt = {number:#04X}\nsteps = []"))
            }
            Guard::Trap(Trap::UnmappedRead(at) | Trap::UnmappedWrite(at)) => {
                let pointer = at.0.checked_sub(model.data_origin.0);
                pointer.map(|pointer| device(format!("at = {pointer:#06X}")))
            }
            _ => None,
        };
        EngineFault { remedy, ..EngineFault::guard(crash, model) }
    }
}
