//! One iteration on the engines, and what is wrong with it.

use std::fmt;

use super::divergence::{Divergence, Kind, differ};
use super::follow::{self, Breach};
use super::locate;
use super::seat::{Mishap, Seat, Side, Task};
use crate::chess::Move;
use crate::diff::Limit;
use crate::engine::search::{Ending, Iteration};
use crate::engine::{Blueprint, Crash, EngineError, EngineFault, without_figures};
use crate::machine::Guard;

/// What is wrong with an iteration.
#[derive(Clone, Debug)]
pub enum Trouble {
    /// The node streams part.
    Diverges(Box<Divergence>),
    /// Nodes, score or best move differ, and no node stream shows where.
    Totals(Box<[Iteration; 2]>),
    /// The search breaks the rules.
    Breach(Breach),
    /// An engine crashes, hangs or overruns its stack.
    Fault(Side, Box<EngineFault>),
}

/// How a trouble shows. Shrinking keeps it the same.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Symptom {
    Node(Kind),
    Totals,
    Fault(Side, String),
}

impl Symptom {
    /// The symptom that stands for all those which one fault is apt to give.
    pub fn family(&self) -> Symptom {
        match self {
            Symptom::Node(Kind::MissingMove | Kind::Check) => Symptom::Node(Kind::ExtraMove),
            // A wrong value shows as whichever of these three first depends on it.
            Symptom::Node(Kind::Score | Kind::CutOff) => Symptom::Node(Kind::Window),
            other => other.clone(),
        }
    }

    /// Words for its family, which hold nothing of the position.
    pub fn cause(&self) -> String {
        match self.family() {
            Symptom::Node(Kind::ExtraMove) => "the moves tried".to_owned(),
            Symptom::Node(Kind::Window) => "a score, window or cut-off".to_owned(),
            Symptom::Fault(Side::Theirs, what) => format!("the other engine: {what}"),
            family => family.to_string(),
        }
    }
}

impl fmt::Display for Symptom {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Symptom::Node(kind) => kind.fmt(f),
            Symptom::Totals => f.pad("the totals"),
            Symptom::Fault(_, what) => f.pad(what),
        }
    }
}

impl Trouble {
    /// Whether it is a fault that lets the search go on.
    pub fn is_lapse(&self) -> bool {
        let Trouble::Fault(_, fault) = self else { return false };
        matches!(&fault.crash, Crash::Guard(fault) if matches!(fault.guard, Guard::StackOverrun { .. }))
    }

    /// How it shows.
    pub fn symptom(&self) -> Symptom {
        match self {
            Trouble::Diverges(divergence) => Symptom::Node(divergence.kind),
            Trouble::Totals(_) => Symptom::Totals,
            Trouble::Breach(Breach::ChoosesNone(_)) => Symptom::Node(Kind::MissingMove),
            Trouble::Breach(_) => Symptom::Node(Kind::ExtraMove),
            Trouble::Fault(side, fault) => Symptom::Fault(
                *side,
                match &fault.crash {
                    Crash::Guard(fault) => fault.guard.name().to_owned(),
                    _ => without_figures(&fault.what),
                },
            ),
        }
    }

    /// The moves from the root to where it is, as far as that is known.
    pub fn path(&self) -> &[Move] {
        match self {
            Trouble::Diverges(divergence) => divergence.path.as_deref().unwrap_or_default(),
            Trouble::Breach(Breach::Makes { path, .. }) => path,
            _ => &[],
        }
    }
}

/// An iteration, as each engine ran it.
#[derive(Clone, Debug, Default)]
pub struct Trial {
    /// What each gave, ours first. None if one crashed.
    pub iterations: Vec<Iteration>,
    pub trouble: Option<Trouble>,
}

impl Trial {
    /// Whether every engine got to the end.
    pub fn is_complete(&self) -> bool {
        let is_complete = |iteration: &Iteration| iteration.ending == Ending::Complete;
        !self.iterations.is_empty() && self.iterations.iter().all(is_complete)
    }

    /// The most nodes that an engine entered, if any counts them.
    pub fn nodes(&self) -> Option<u64> {
        self.iterations.iter().filter_map(|iteration| iteration.nodes).max()
    }
}

/// The running engines of one thread.
pub enum Bench<'a> {
    /// Two engines, which should search alike.
    Compare(Box<[Seat<'a>; 2]>),
    /// One engine, which should keep to the rules.
    Follow(Box<Seat<'a>>),
}

impl<'a> Bench<'a> {
    /// Starts `ours`, and the engine that it is compared with if there is one.
    pub fn start(
        ours: &'a dyn Blueprint,
        theirs: Option<&'a dyn Blueprint>,
        limit: Limit,
    ) -> Result<Self, EngineError> {
        let ours = Seat::start(Side::Ours, ours, limit)?;
        Ok(match theirs {
            Some(theirs) => {
                Bench::Compare(Box::new([ours, Seat::start(Side::Theirs, theirs, limit)?]))
            }
            None => Bench::Follow(Box::new(ours)),
        })
    }

    /// The engines, ours first.
    pub fn seats(&mut self) -> &mut [Seat<'a>] {
        match self {
            Bench::Compare(seats) => seats.as_mut_slice(),
            Bench::Follow(seat) => std::slice::from_mut(seat),
        }
    }

    /// Whether its limit is reached, so that it runs no more iterations.
    pub fn is_stopped(&mut self) -> bool {
        self.seats()[0].limit.is_reached()
    }

    /// Runs an iteration and looks for trouble. The error is never a fault.
    pub fn examine(&mut self, task: Task) -> Result<Trial, EngineError> {
        let outcome = match self {
            Bench::Compare(seats) => compare(seats, task),
            Bench::Follow(seat) => follow::follow(seat, task).map(|(iteration, breach)| Trial {
                iterations: vec![iteration],
                trouble: breach.map(Trouble::Breach),
            }),
        };
        self.conclude(outcome)
    }

    /// Runs an iteration only for its totals.
    pub fn count(&mut self, task: Task) -> Result<Trial, EngineError> {
        let iterations: Result<_, _> =
            self.seats().iter_mut().map(|seat| seat.run(task, None)).collect();
        self.conclude(iterations.map(|iterations| Trial { iterations, trouble: None }))
    }

    fn conclude(&mut self, outcome: Result<Trial, Mishap>) -> Result<Trial, EngineError> {
        let lapses = self.seats().iter_mut().filter_map(|seat| {
            Some(Trouble::Fault(seat.side, Box::new(seat.driver.take_lapse()?)))
        });
        let lapse = lapses.reduce(|first, _| first);
        let trial = match outcome {
            Ok(trial) => trial,
            Err(Mishap { side, error: EngineError::Fault(fault) }) => {
                Trial { iterations: Vec::new(), trouble: Some(Trouble::Fault(side, fault)) }
            }
            Err(Mishap { error, .. }) => return Err(error),
        };
        // Whatever else goes wrong after a stack overrun may be its echo.
        Ok(Trial { trouble: lapse.or(trial.trouble), ..trial })
    }
}

fn compare(seats: &mut [Seat<'_>; 2], task: Task) -> Result<Trial, Mishap> {
    let [ours, theirs] = seats;
    let Some(streams) = ours.offer.stream.zip(theirs.offer.stream).map(<[_; 2]>::from) else {
        return Ok(by_totals([ours.run(task, None)?, theirs.run(task, None)?]));
    };
    let (a, our_digest) = locate::digest(ours, task, streams)?;
    let (b, their_digest) = locate::digest(theirs, task, streams)?;
    let digests = [our_digest, their_digest];
    let Some(scenes) = locate::first_difference(seats, task, streams, &digests)? else {
        return Ok(by_totals([a, b]));
    };
    let divergence = Divergence::between(seats, task, &scenes, &digests);
    Ok(Trial { iterations: vec![a, b], trouble: Some(Trouble::Diverges(Box::new(divergence))) })
}

fn by_totals(iterations: [Iteration; 2]) -> Trial {
    let [a, b] = &iterations;
    let trouble = totals_differ(a, b).then(|| Trouble::Totals(Box::new(iterations)));
    Trial { iterations: iterations.to_vec(), trouble }
}

/// Whether two iterations differ in anything that both report.
pub fn totals_differ(a: &Iteration, b: &Iteration) -> bool {
    let are_complete = a.ending == Ending::Complete && b.ending == Ending::Complete;
    differ(a.nodes, b.nodes) || are_complete && (differ(a.score, b.score) || a.best != b.best)
}
