//! The description of a program that discovery builds up.
//!
//! A [`Draft`] is plain data. Each guess edits it, and is tried by [`Draft::compile`], which writes
//! it as a manifest and loads that just as `check` will.

mod candidate;
mod spell;
mod write;

use super::TypedMove;
use super::encoding::Encoding;
use super::generator::{Point, Promotions, Reading, Skip};
use super::layout::Layout;
use super::memory::{Change, Space, Variable};
use crate::chess::{Color, Move, Square};
use crate::engine::{Computer, Emulated, EngineError, Habits, LaterTest, Profile};

/// A remark on what discovery found or failed to find, with the evidence.
#[derive(Clone, Debug)]
pub struct Note {
    pub topic: &'static str,
    pub words: String,
}

/// Everything that discovery has learned about a program so far.
#[derive(Clone)]
pub struct Draft<'a> {
    pub computer: &'a Computer,
    pub space: Space,
    pub layout: Layout,
    /// The rules that the program's move lists follow.
    pub profile: Profile,
    /// How the program is played, if it can be.
    pub play: Option<PlayDraft>,
    /// How the move generator is called directly, if the program cannot be played.
    pub probe: Option<ProbeDraft>,
    pub notes: Vec<Note>,
}

/// The draft of the manifest's `[play]` table.
#[derive(Clone, Debug)]
pub struct PlayDraft {
    pub keys: Vec<u8>,
    pub first: Option<TypedMove>,
    pub settle: Vec<u8>,
    pub spelling: SpellingDraft,
    pub opening: Vec<Move>,
    pub turn: Option<Point>,
    pub accepted: Option<Point>,
    pub kings: Vec<KingCache>,
    /// The distance in bytes from the first board to each copy that the program keeps of it.
    pub copies: Vec<i32>,
    pub habits: Habits,
    /// The cycle budget for a reply, once some replies have been timed.
    pub budget: Option<u64>,
    /// How each colour's moves are read, indexed by colour.
    pub lists: [Option<PlayedList>; 2],
    pub turns_board: bool,
}

/// The draft of the manifest's `[play.white]` or `[play.black]` table.
#[derive(Clone, Debug)]
pub struct PlayedList {
    pub moves: ListDraft,
    pub is_in_search: bool,
    pub later_tests: Vec<LaterTest>,
}

/// The keys of `[play]` that say how moves are typed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SpellingDraft {
    pub plain: Vec<u8>,
    pub files: [u8; 8],
    pub ranks: [u8; 8],
    /// The template of a promotion, and the keys for a knight, a bishop, a rook and a queen.
    pub promotion: Option<(Vec<u8>, [u8; 4])>,
    /// The keys for castling kingside and queenside.
    pub castling: Option<[Vec<u8>; 2]>,
    pub cursor: Option<CursorDraft>,
}

/// The `cursor` of `[play]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CursorDraft {
    pub home: Square,
    pub stays: bool,
    /// The keys for left, right, down and up, as White sees the board.
    pub arrows: [&'static [u8]; 4],
}

/// A variable that holds `base + file * f + rank * r` for a king's square.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KingCache {
    pub variable: Variable,
    pub color: Color,
    pub base: i32,
    pub file: i32,
    pub rank: i32,
}

impl KingCache {
    /// The variable's value for a king on `square`, before truncation to its width.
    pub fn value(&self, square: Square) -> u32 {
        (self.base + self.file * i32::from(square.file()) + self.rank * i32::from(square.rank()))
            as u32
    }
}

/// How moves are read from a generator.
#[derive(Clone, Debug)]
pub struct ListDraft {
    pub entry: Point,
    pub reading: Reading,
    pub promotions: Option<Promotions>,
    /// Whether castling or en passant is generated as two moves; the second is then dropped.
    pub has_halves: bool,
    pub repeats: bool,
    pub skipped: Vec<Skip>,
    /// The mean cycles to generate one position's moves.
    pub cost: u64,
}

/// The draft of `[boot]`, `[state]`, `[setup]`, `[moves]` and `[search]`, for a program that cannot
/// be played.
#[derive(Clone, Debug)]
pub struct ProbeDraft {
    pub boot: Boot,
    /// The cycles from switching on to the generator's entry.
    pub boot_cycles: u64,
    pub encoding: Encoding,
    pub list: ListDraft,
    pub search: Option<Search>,
}

/// How a program is brought to its generator's entry.
#[derive(Clone, Debug)]
pub enum Boot {
    /// `keys` are typed, and `unread` of them are still queued at the generator's entry.
    Typed { keys: Vec<Vec<u8>>, unread: usize },
    /// The firmware starts up, and `routines` are called. The generator's entry is the start of
    /// `generator`, or else lies in the last of `routines`.
    Called { start_up: StartUp, routines: Vec<u32>, generator: Option<u32> },
}

/// How far firmware runs from reset before its routines are called.
#[derive(Clone, Copy, Debug)]
pub enum StartUp {
    /// The firmware has no code that runs from reset.
    None,
    ToHalt,
    /// The firmware runs until this code pointer, in its main loop.
    Until(u32),
}

/// How to get from the generator's entry to a search.
#[derive(Clone, Debug)]
pub struct Search {
    /// The variables that the search reads and that differ at its entry, with their values there.
    pub changes: Vec<Change>,
    /// The search's extra side-to-move variables, with their values for White and Black.
    pub side: Vec<(Variable, [u32; 2])>,
    /// The code pointer of the search's entry.
    pub start: u32,
    /// The colours that the search was seen to play.
    pub colors: Vec<Color>,
}

impl<'a> Draft<'a> {
    /// The draft of a program of which only the layout is known.
    pub fn new(computer: &'a Computer, space: &Space, layout: &Layout) -> Self {
        let (profile, play, probe, notes) = Default::default();
        Self { computer, space: space.clone(), layout: layout.clone(), profile, play, probe, notes }
    }

    /// Writes the draft as a manifest, and loads the engine from that.
    pub fn compile(&self) -> Result<Emulated, EngineError> {
        let engine = self.computer.engine(self.document());
        engine.map_err(|error| {
            EngineError::Failed(format!("its manifest is not valid: {}", error.message))
        })
    }

    /// Adds a note, which is shown to the user and written as a comment in the manifest.
    pub fn note(&mut self, topic: &'static str, words: impl Into<String>) {
        self.notes.push(Note { topic, words: words.into() });
    }

    /// Whether the program is played, and makes moves of its own.
    pub fn answers(&self) -> bool {
        self.play.as_ref().is_some_and(|play| play.habits.answers)
    }

    /// The draft's `[play]` table. Panics if it has none.
    pub fn played(&mut self) -> &mut PlayDraft {
        self.play.as_mut().expect("the program is played")
    }
}
