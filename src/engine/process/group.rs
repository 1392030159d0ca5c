//! Children that cannot outlive us.
//!
//! Each child leads a process group of its own. So a wrapper script's children end with it, and a
//! Ctrl-C at the terminal reaches only us and does not look like a crash of the engine.

use std::collections::BTreeSet;
use std::io;
use std::process::{Child, Command, ExitStatus};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

static LEADERS: Mutex<BTreeSet<u32>> = Mutex::new(BTreeSet::new());
static IS_HURRIED: AtomicBool = AtomicBool::new(false);

fn leaders() -> MutexGuard<'static, BTreeSet<u32>> {
    LEADERS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Tells every request to give up on a child that does not answer soon, as the user has asked for
/// an end.
pub fn hurry() {
    IS_HURRIED.store(true, Ordering::Relaxed);
}

pub fn is_hurried() -> bool {
    IS_HURRIED.load(Ordering::Relaxed)
}

/// Ends every child, for a process that is about to exit. A thread that would start or reap one
/// from now on waits for that exit, so it neither leaves a child nor reports this as a crash.
pub fn end_all() {
    let leaders = leaders();
    leaders.iter().copied().for_each(system::kill_group);
    std::mem::forget(leaders);
}

/// A running child and its descendants, which end when this is dropped.
pub struct Group {
    pub leader: Child,
}

impl Group {
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        system::lead_a_group(command);
        let mut leaders = leaders();
        let leader = command.spawn()?;
        leaders.insert(leader.id());
        Ok(Self { leader })
    }

    /// Whether the leader has exited.
    pub fn has_exited(&mut self) -> bool {
        system::has_exited(&mut self.leader)
    }

    /// Ends them all, and says how the leader ended.
    pub fn end(&mut self) -> Option<ExitStatus> {
        if leaders().remove(&self.leader.id()) {
            system::kill_group(self.leader.id());
            // The leader may have left its group. If it is dead already, so much the better.
            let _ = self.leader.kill();
        }
        self.leader.wait().ok()
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.end();
    }
}

#[cfg(unix)]
mod system {
    use std::os::unix::process::CommandExt;
    use std::process::{Child, Command};

    use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid};

    pub fn lead_a_group(command: &mut Command) {
        command.process_group(0);
    }

    pub fn kill_group(leader: u32) {
        if let Some(leader) = i32::try_from(leader).ok().and_then(Pid::from_raw) {
            // This fails only if none of them is left.
            let _ = kill_process_group(leader, Signal::KILL);
        }
    }

    /// The leader is not reaped, so that no other process can get its group's number.
    pub fn has_exited(leader: &mut Child) -> bool {
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        !matches!(waitid(WaitId::Pid(Pid::from_child(leader)), options), Ok(None))
    }
}

/// Without process groups, only the leader is ended.
#[cfg(not(unix))]
mod system {
    use std::process::{Child, Command};

    pub fn lead_a_group(_command: &mut Command) {}

    pub fn kill_group(_leader: u32) {}

    pub fn has_exited(leader: &mut Child) -> bool {
        !matches!(leader.try_wait(), Ok(None))
    }
}
