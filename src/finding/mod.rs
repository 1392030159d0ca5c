//! What was found, as typed data. `report/wording` puts it into English.
//!
//! A [`Failure`] is one wrong answer in one [`Case`]. A [`Finding`] is a bug: its smallest failure
//! (the witness), the results of experiments on that, and the [`Key`] that identifies it. A
//! failure's "scene" is the position in which the answer was wrong.

mod diagnosis;
mod failure;
mod fingerprint;
mod invocation;
mod key;
mod pass;
mod pattern;
mod place;
mod repair;
mod search;

pub use diagnosis::{
    CastlingSquare, Diagnosis, MakeError, Omitted, Participant, Relation, RightLoss,
};
pub use failure::{Case, Discrepancy, Failure, Field, Miscount, Stage, Symptom, Wrong};
pub use fingerprint::{Fingerprint, ProbeResult, Probes, Sample};
pub use invocation::Invocation;
pub use key::{Class, FindingKind, Key, Topic};
pub use pass::{
    MemoryWrite, Pass, PassReason, Passage, RegisterValues, Replay, SourceExcerpt, TraceRow,
};
pub use pattern::{Experiments, Feature, FreshTrials, Need, Pattern, SquareMap, Study, Trial};
pub use place::{Place, share_a_suspect};
pub use repair::Repair;
pub use search::{
    Difference, Disproved, Divergence, IllegalMove, Mismatch, SearchClass, Side, Step, WrongMoves,
};

use crate::chess::{Move, Position, Rules};
use crate::engine::{EngineFault, Factory, Keys, Method};
use crate::listing::Misprint;

/// One bug of an engine, with the smallest position found that shows it.
#[derive(Clone, Debug)]
pub struct Finding {
    pub key: Key,
    pub observation: Observation,
    /// A command that reproduces the bug.
    pub repro: String,
    pub position: Option<Position>,
    /// The moves to play from the finding's position before the bug shows.
    pub path: Vec<Move>,
    pub missing: Vec<Move>,
    pub extra: Vec<Move>,
    pub duplicate: Vec<Move>,
    /// How many of the compared positions showed the bug.
    pub seen: Option<u64>,
    /// How the engine crashed, if it did.
    pub crash: Option<EngineFault>,
    /// The line that is known to be wrong, or that crashed.
    pub place: Option<Place>,
    /// Lines that may be wrong, likeliest first.
    pub suspects: Vec<Place>,
    /// An edit of the first suspect that made the bug disappear.
    pub repair: Option<Repair>,
    /// The source lines around each suspect that has source.
    pub sources: Vec<SourceExcerpt>,
    /// The execution of the first suspect that decides the wrong answer.
    pub pass: Option<Box<Pass>>,
    /// A `trace` command that shows the execution in `pass`.
    pub trace: String,
    /// The instructions that ran just before `place`, oldest first.
    pub history: Vec<Place>,
    /// Which emulators show the bug, if two can run the engine.
    pub second_opinion: Option<SecondOpinion>,
    /// For a program that is played: the evidence that the bug is the program's, and not the
    /// manifest's.
    pub confirmation: Option<Confirmation>,
    /// The `run` command that replays the confirming game, if the program was given with
    /// `--machine`.
    pub game_command: String,
    /// The fingerprint by which a baseline recognises the bug, if it is to be stored.
    pub fingerprint: Option<Fingerprint>,
}

/// What a job observed that led to a finding.
#[derive(Clone, Debug)]
#[allow(clippy::large_enum_variant, reason = "a run has few findings, and most are cases")]
pub enum Observation {
    /// A case failed.
    Case {
        witness: Failure,
        rules: Rules,
        diagnosis: Option<Diagnosis>,
        study: Option<Study>,
        /// Failures of the same bug with other symptoms.
        also: Vec<Failure>,
    },
    /// A search went wrong.
    Search {
        witness: Failure,
        /// The failure before shrinking.
        original: Box<Failure>,
        rules: Rules,
        /// The engine under test, and the one that it was compared with.
        names: [String; 2],
        /// Whether node streams were compared.
        has_streams: bool,
        /// The bug's other symptoms, each with its count of positions.
        also: Vec<(SearchClass, u64)>,
    },
    /// The engine crashed in a job that makes no comparison, such as `perft`.
    Crash,
    /// The engine crashed before the request that was to be traced.
    EarlyCrash,
    /// A player crashed or broke a rule in this game, and in the games of `also`.
    Game { player: String, round: u64, foul: Option<Foul>, also: Vec<(u64, Position)> },
    /// A line of a listing is misprinted.
    Misprint {
        misprint: Box<Misprint>,
        /// The candidate corrections of the line under which the engine plays correctly.
        plays: Vec<String>,
    },
    /// No combination of corrections made the listing play correctly.
    Unplayable { has_misprints: bool, is_exhausted: bool, runs: u64 },
}

/// What a player does wrong in a game, short of crashing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Foul {
    IllegalMove(Move),
    /// The player gives no move, though this one is legal.
    FalseResignation(Move),
    /// With this move the player claims a mate in this many plies (negative if it is being mated),
    /// and there is none.
    FalseMate(Move, i32),
}

/// Evidence that a finding is a bug in the program, and not in our manifest.
#[derive(Clone, Debug)]
pub enum Confirmation {
    /// A game from the start shows the bug. These are all its keys, and its moves up to the last
    /// one typed.
    Game { keys: Vec<u8>, line: Vec<Move> },
    /// Another method of checking shows the bug too.
    Method(Method),
    /// The program's search makes the wrong move on its board.
    Searched,
    /// The bug shows after a line from `root` that includes a move of the program's own.
    PlayedInto { root: Position, line: Vec<Move> },
    /// The bug shows after a line from `root` that includes a move of the program's own, but not
    /// when the resulting position is written into memory.
    OnlyAfter { root: Position, line: Vec<Move> },
}

/// Why a played program's failure may be caused by the manifest and not by the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    /// The program is correct in this position of a game, but fails when the position is written
    /// into memory.
    RightWhenPlayed(Position),
    /// Games have shown that some position behaves differently when written into memory than when
    /// reached by play.
    SetUpUnproved,
    /// The failure is in a move list, but the program handles that move correctly in play.
    ListContradicted,
    /// The failure is in a move list that the program's play has contradicted elsewhere.
    ListDiscredited,
    /// The failure shows only in a move list, which we may misread or the program may filter later.
    OnlyInList,
    /// The program's search makes a move wrongly, but the program was never seen to play that move.
    OnlyInSearch,
    /// The program's search never makes a legal move, which it may only have pruned.
    NeverSearched,
    /// A move is missing from a position where the search may have stopped early on finding a mate.
    CutOff,
    /// The failure follows a position written into memory, and other failures are in doubt.
    BesideDoubts,
    /// The failure does not show after any line that the program played itself.
    NotPlayedInto,
}

/// Which emulators show a finding when its case is run again.
#[derive(Clone, Debug)]
pub struct SecondOpinion {
    pub on_native: bool,
    pub on_unicorn: bool,
    /// Whether both emulators show the finding in the same way.
    pub is_confirmed: bool,
    /// If they disagree: the instruction at which they diverge, and what differs after it.
    pub divergence: Option<(Option<Place>, Vec<String>)>,
}

impl Finding {
    /// A finding with no position or place yet.
    pub fn new(key: Key, observation: Observation) -> Self {
        Self {
            key,
            observation,
            repro: String::new(),
            position: None,
            path: Vec::new(),
            missing: Vec::new(),
            extra: Vec::new(),
            duplicate: Vec::new(),
            seen: None,
            crash: None,
            place: None,
            suspects: Vec::new(),
            repair: None,
            sources: Vec::new(),
            pass: None,
            trace: String::new(),
            history: Vec::new(),
            second_opinion: None,
            confirmation: None,
            game_command: String::new(),
            fingerprint: None,
        }
    }

    /// The finding of a crash.
    pub fn of_crash(engine: &dyn Factory, crash: EngineFault, observation: Observation) -> Self {
        let key = Key::new(FindingKind::Fault, Topic::Crash(crash.kind.clone()));
        let mut finding = Self::new(key, observation);
        finding.add_crash(engine, crash);
        finding
    }

    /// Adds a crash, with its instruction and those before it.
    pub fn add_crash(&mut self, engine: &dyn Factory, crash: EngineFault) {
        if let Some((guard, engine)) = crash.guard.as_ref().zip(engine.emulated()) {
            let place = |at| Place::in_program(engine.program(), at);
            self.place = guard.at.map(place);
            // Collapse repeats of one instruction, or a jump to itself would fill the whole
            // history.
            self.history = guard.history.chunk_by(|a, b| a == b).map(|run| place(run[0])).collect();
            self.history.dedup_by(|a, b| a.shares_c_line(b));
        }
        self.crash = Some(crash);
    }

    /// Sets the command that replays the confirming game, if there is one.
    pub fn add_game_command(&mut self, program: &Invocation) {
        if let Some(Confirmation::Game { keys, .. }) = &self.confirmation {
            self.game_command = program.command("run", ["--keys", &Keys(keys.clone()).to_string()]);
        }
    }

    /// For a finding of `check`, the smallest case that shows it.
    pub fn case(&self) -> Option<&Case> {
        if let Observation::Case { witness, .. } = &self.observation {
            Some(&witness.case)
        } else {
            None
        }
    }

    /// The failure that shows this finding, if a case failed.
    pub fn witness(&self) -> Option<&Failure> {
        if let Observation::Case { witness, .. } = &self.observation { Some(witness) } else { None }
    }

    /// The witness, and then the failures of the same bug with other symptoms.
    pub fn failures(&self) -> impl Iterator<Item = &Failure> {
        let also = match &self.observation {
            Observation::Case { also, .. } => &also[..],
            _ => &[],
        };
        self.witness().into_iter().chain(also)
    }

    /// The experiments on this finding's witness, if there were any.
    pub fn study(&self) -> Option<&Study> {
        if let Observation::Case { study, .. } = &self.observation { study.as_ref() } else { None }
    }

    /// Drops the pattern, for a bug whose experiments do not show its true conditions.
    pub(crate) fn drop_pattern(&mut self) {
        self.key.conditions = None;
        if let Observation::Case { study, .. } = &mut self.observation {
            *study = None;
        }
    }

    /// The position at the end of the path, where the bug shows.
    pub fn scene(&self) -> Option<Position> {
        Some(self.position?.after_line(&self.path))
    }
}
