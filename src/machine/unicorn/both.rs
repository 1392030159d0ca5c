//! Our core and Unicorn as one machine.
//!
//! The host's writes go to both emulators, and its reads are answered by our core. The two disagree
//! if a run ends differently, or if anything that the host reads differs. While the pair is
//! observed it runs in [lock step](super::lockstep), so that a disagreement can name the
//! instruction that caused it.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::lockstep::{LockstepDivergence, LockstepObserver, RunResult};
use super::machine::{Guards, Unicorn};
use crate::cpu::{Cost, MemoryMap, Model, Register, Trap};
use crate::image::{Address, Image};
use crate::machine::native::Native;
use crate::machine::{BuildError, Crash, Guard, Machine, SharedObserver, Usage};

pub struct Both {
    native: Native,
    follower: Rc<RefCell<LockstepObserver>>,
    /// A disagreement found when the host read from both emulators. The next run reports it.
    untold: Cell<Option<Crash>>,
}

impl Both {
    pub fn new(model: &'static Model, map: &MemoryMap, image: &Image) -> Result<Self, BuildError> {
        let follower = LockstepObserver::new(Unicorn::new(Guards::All, model, map, image)?, map);
        let native = Native::new(model, map, image)?;
        let follower = Rc::new(RefCell::new(follower));
        Ok(Self { native, follower, untold: Cell::new(None) })
    }

    /// Where our core and Unicorn have diverged since the last restore, if an observer is attached.
    pub fn divergence(&self) -> Option<LockstepDivergence> {
        self.follower.borrow().divergence.clone()
    }

    fn disagreement(&self) -> Crash {
        let Some(LockstepDivergence { mut fault, known }) = self.divergence() else {
            return Guard::Disagreement.into();
        };
        fault.detail.push(known.map_or_else(
            || "this is not a known difference between CPUs: one emulator may be wrong".to_owned(),
            |known| format!("a known difference: {}", known.explanation()),
        ));
        fault
    }

    fn compare<T: PartialEq>(&self, ours: T, theirs: T) {
        if ours != theirs {
            self.untold.set(self.untold.take().or_else(|| Some(self.disagreement())));
        }
    }

    /// Applies `action` to both machines, and returns our core's result.
    fn each<T>(&mut self, action: impl Fn(&mut dyn Machine) -> T) -> T {
        action(&mut self.follower.borrow_mut().unicorn);
        action(&mut self.native)
    }
}

fn are_alike(ours: &RunResult, theirs: &RunResult) -> bool {
    ours.as_ref().map_err(|fault| fault.guard) == theirs.as_ref().map_err(|fault| fault.guard)
}

impl Machine for Both {
    fn model(&self) -> &'static Model {
        self.native.model()
    }

    fn read(&self, start: Address, into: &mut [u8]) -> Result<(), Trap> {
        let mut theirs = vec![0; into.len()];
        self.native.read(start, into)?;
        self.follower.borrow().unicorn.read(start, &mut theirs)?;
        self.compare(&*into, &theirs);
        Ok(())
    }

    fn write(&mut self, start: Address, bytes: &[u8]) -> Result<(), Trap> {
        self.each(|machine| machine.write(start, bytes))
    }

    fn register(&self, register: Register) -> u32 {
        let ours = self.native.register(register);
        self.compare(ours, self.follower.borrow().unicorn.register(register));
        ours
    }

    fn set_register(&mut self, register: Register, value: u32) {
        self.each(|machine| machine.set_register(register, value));
    }

    fn pc(&self) -> Address {
        self.native.pc()
    }

    fn code_address(&self, pointer: u32) -> Address {
        self.native.code_address(pointer)
    }

    fn data_address(&self, pointer: u32) -> Address {
        self.native.data_address(pointer)
    }

    fn jump(&mut self, pointer: u32) {
        self.each(|machine| machine.jump(pointer));
    }

    fn call(&mut self, pointer: u32) -> Result<(), Crash> {
        self.each(|machine| machine.call(pointer))
    }

    fn force_return(&mut self) -> Result<(), Crash> {
        self.each(|machine| machine.force_return())
    }

    fn hook(&mut self, at: Address) {
        self.each(|machine| machine.hook(at));
    }

    fn unhook(&mut self, at: Address) {
        self.each(|machine| machine.unhook(at));
    }

    fn set_budget(&mut self, cycles: u64) {
        self.each(|machine| machine.set_budget(cycles));
    }

    fn run(&mut self) -> RunResult {
        if let Some(fault) = self.untold.take() {
            return Err(fault);
        }
        let ours = self.native.run();
        let mut follower = self.follower.borrow_mut();
        let theirs = follower.ending.take();
        // Unicorn counts no cycles, so our core alone decides that the budget is spent.
        if matches!(ours, Err(Crash { guard: Guard::Budget(_), .. })) {
            return ours;
        }
        let theirs = theirs.unwrap_or_else(|| follower.unicorn.run());
        if are_alike(&ours, &theirs) {
            return ours;
        }
        follower.end_apart(self.native.pc(), &ours, &theirs);
        drop(follower);
        Err(self.disagreement())
    }

    fn take_overflow(&mut self) -> Option<Crash> {
        let overflow = self.each(|machine| machine.take_overflow());
        self.untold.take().or(overflow)
    }

    fn snapshot(&mut self) {
        self.each(|machine| machine.snapshot());
    }

    fn restore(&mut self) {
        self.follower.borrow_mut().forget();
        self.each(|machine| machine.restore());
    }

    fn cost(&self) -> Cost {
        self.native.cost()
    }

    fn usage(&self) -> Usage {
        self.native.usage()
    }

    fn observe(&mut self, observer: Option<SharedObserver>) {
        let follower = observer.is_some().then(|| self.follower.clone() as SharedObserver);
        self.follower.borrow_mut().report_to(observer);
        self.native.observe(follower);
    }
}
