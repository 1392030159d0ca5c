//! `[play]`: checking a whole program through its own console.
//!
//! The program is driven as its user would drive it. A [`Prompt`] is the program waiting for the
//! user's move, in a game from the start or in a position that has been written. From a prompt, a
//! move is typed, and the board is read back.
//!
//! | Part | Its job |
//! | --- | --- |
//! | `spelling` | the keys that make a move |
//! | `checkpoint` | saving the machine, and going back to it |
//! | `prompt` | typing a move, and waiting for the answer |
//! | `opponent` | typing the other player's moves too, for a program that has none of its own |
//! | `reply` | telling from the board what the program did |
//! | `history` | having the program set its own castling rights and en passant state |
//! | `lists` | reading its generator's moves while it plays |
//! | `watch` | sampling its board while it searches |

mod checkpoint;
mod cursor;
mod history;
mod lists;
pub(super) mod misread;
mod opponent;
mod prompt;
mod reply;
mod spelling;
mod watch;

pub use checkpoint::{Checkpoint, PowerOn};
pub use history::Histories;
pub use prompt::{Answer, Prompt, Typed};
pub use reply::{Pieces, Reply};
pub use spelling::Spelling;
pub use watch::{Sampling, Weighed};

use super::boot::{key_codes, read_keys};
use super::generate::{self, Generator};
use super::layout::Layout;
use super::manifest::{Node, Profile, Table};
use super::script::{Routine, Scope};
use crate::chess::{Color, Move, Position, Rules, attacks};
use crate::diagnostic::Flaw;
use crate::reference::Attack;

const KEYS: &[&str] = &[
    "keys",
    "user",
    "first",
    "settle",
    "opening",
    "turn",
    "accepted",
    "setup",
    "budget",
    "answers",
    "tests-moves",
    "ends-games",
    "resigns",
    "writes",
    "turns-board",
    "typed",
    "replies",
    "white",
    "black",
];

const COLORS: [(&str, Color); 2] = [("white", Color::White), ("black", Color::Black)];

/// The default budget for answering a move, in cycles: a few minutes on a period machine.
const USUAL_BUDGET: u64 = 1_000_000_000;

/// A method of checking an engine's moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Method {
    /// Read the move lists that the engine's generator produces.
    Lists,
    /// Type moves at the program's prompt, and read the board back.
    Typed,
    /// Judge the program's replies in positions with one legal move or none.
    Replies,
}

/// How a program behaves when it is played, and which rules it follows.
#[derive(Clone, Debug, PartialEq)]
pub struct Habits {
    /// The colour whose moves are typed.
    pub user: Color,
    /// Whether the program makes moves of its own. If not, the other colour's are typed too.
    pub answers: bool,
    /// Whether the program validates typed moves. If not, only legal moves are typed.
    pub tests_moves: bool,
    /// The rules by which the program validates typed moves.
    pub typed: Profile,
    /// The rules that the program's own moves follow.
    pub replies: Profile,
    /// Whether the program stops when it has no legal move.
    pub ends_games: bool,
    /// Whether the program may resign silently when it is behind.
    pub resigns: bool,
    /// Whether positions can be written. If not, only games from the start are played.
    pub takes_positions: bool,
}

impl Habits {
    /// The colours whose moves are typed, the user's first.
    pub fn typed_sides(&self) -> Vec<Color> {
        if self.answers { vec![self.user] } else { vec![self.user, !self.user] }
    }

    /// Whether a colour's moves are typed.
    pub fn is_typed(&self, side: Color) -> bool {
        side == self.user || !self.answers
    }

    /// The colour whose prompts lead to a position in which `side` is to move.
    pub fn user_for(&self, side: Color) -> Color {
        if self.answers { self.user } else { side }
    }
}

/// A breakpoint: an instruction's address, and optionally the stack pointer there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Moment {
    /// The instruction's code pointer.
    pub at: u32,
    /// The stack pointer, if the instruction also runs at other depths of the stack.
    pub sp: Option<u32>,
}

/// The breakpoint at which reading a colour's moves starts, once the board holds the position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ListEntry {
    pub moment: Moment,
    /// Whether the position is written at this breakpoint, in the middle of the program's search.
    pub is_in_search: bool,
}

/// A legality test that a program applies only after it has generated its move list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LaterTest {
    /// The test that the king is not left in check, and does not castle out of or through check.
    Check,
    /// The test that no piece stands between a castling king and its rook.
    CastlingWay,
}

impl LaterTest {
    const NAMED: [(&str, Self); 2] = [("check", Self::Check), ("castling-way", Self::CastlingWay)];

    /// The test's name in the manifest key `tested-later`.
    pub fn key(self) -> &'static str {
        Self::NAMED.iter().find(|(_, test)| *test == self).map_or("", |(name, _)| name)
    }

    /// Whether this test would reject the move. If so, its presence in the earlier list is no bug.
    pub fn refuses(self, position: &Position, mv: Move) -> bool {
        match self {
            Self::Check => Attack::against(position, mv).is_some(),
            Self::CastlingWay => position.castling_wing(mv).is_some_and(|wing| {
                let squares = wing.squares(position.side());
                let way = attacks::between(squares.king_from, squares.rook_from);
                !(way & position.occupied()).is_empty()
            }),
        }
    }
}

/// How one colour's moves are read from the program's generator.
#[derive(Debug)]
struct ListReader {
    entry: ListEntry,
    later_tests: Vec<LaterTest>,
    generator: Generator,
}

/// `[play]`, compiled.
#[derive(Debug)]
pub struct Play {
    pub habits: Habits,
    /// The keys that lead to a new game.
    keys: Vec<u8>,
    /// The user's first move and its keys, if it is typed differently from later moves.
    first: Option<(Move, Vec<u8>)>,
    /// Keys that are typed after each answer, to stop a program from thinking on the user's time.
    settle: Vec<u8>,
    spelling: Spelling,
    /// The user's moves that take the program out of its opening book.
    opening: Vec<Move>,
    /// The breakpoint at which the user's turn begins, if that is before the program waits for a
    /// key.
    turn: Option<Moment>,
    /// The breakpoint that is reached once a typed move has been accepted and made.
    accepted: Option<Moment>,
    /// The steps to run after the pieces have been written.
    setup: Routine,
    budget: u64,
    /// How each colour's moves are read, indexed by colour.
    lists: [Option<ListReader>; 2],
    /// Whether the program flips the board to generate the user's moves.
    turns_board: bool,
}

impl Play {
    /// Compiles the `[play]` of the manifest whose top-level keys are `root`.
    pub fn read(
        node: &Node,
        root: Table<'_>,
        layout: &Layout,
        rules: Rules,
        scope: &Scope<'_>,
    ) -> Result<Self, Flaw> {
        let table = node.table(&[KEYS, Spelling::KEYS].concat())?;
        if layout.turns_with_the_side() || !layout.is_readable() {
            let message = "`[play]` needs pieces that can be read back, whoever is to move";
            return Err(table.flaw(message));
        }
        if root.get("moves").is_some() {
            table.forbid(&["white", "black"], "with `[moves]`")?;
        }
        let flag = |key, usual| Ok(table.optional(key, Node::boolean)?.unwrap_or(usual));
        let profile = |key| {
            let usual = Profile { rules: rules.legal(), unchecked: Vec::new() };
            Ok(table.optional(key, Profile::read)?.unwrap_or(usual))
        };
        let habits = Habits {
            user: table.optional("user", |node| node.choice(&COLORS))?.unwrap_or(Color::White),
            answers: flag("answers", true)?,
            tests_moves: flag("tests-moves", true)?,
            typed: profile("typed")?,
            replies: profile("replies")?,
            ends_games: flag("ends-games", true)?,
            resigns: flag("resigns", false)?,
            takes_positions: flag("writes", true)?,
        };
        if !habits.answers {
            table.forbid(
                &["first", "settle", "replies", "white", "black"],
                "with `answers = false`",
            )?;
        }
        let moment = |key| table.optional(key, |node| Moment::read(node, scope));
        let list = |key| table.optional(key, |node| ListReader::read(node, layout, rules, scope));
        let budget = table.optional("budget", |node| scope.within(node, 1..=i64::MAX))?;
        let setup =
            Routine::default().companion(table, "setup", Routine::VERBS, &mut scope.clone());
        Ok(Self {
            habits,
            keys: read_keys(table)?,
            first: table.optional("first", read_first)?,
            settle: table.optional("settle", key_codes)?.unwrap_or_default(),
            spelling: Spelling::read(table)?,
            opening: table.each("opening", read_move)?,
            turn: moment("turn")?,
            accepted: moment("accepted")?,
            setup: setup?,
            budget: budget.map_or(USUAL_BUDGET, i64::cast_unsigned),
            lists: [list("white")?, list("black")?],
            turns_board: flag("turns-board", false)?,
        })
    }

    /// Whether a colour's moves can be read from the generator.
    pub fn has_list(&self, side: Color) -> bool {
        self.lists[side.index()].is_some()
            || self.turns_board && self.lists[(!side).index()].is_some()
    }

    /// The legality tests that the program applies after generating a colour's list, besides those
    /// that `[rules]` leaves out.
    pub fn later_tests(&self, side: Color) -> &[LaterTest] {
        self.lists[side.index()].as_ref().map_or(&[], |reader| &reader.later_tests)
    }

    /// The generator that is read for a colour.
    pub fn generator(&self, side: Color) -> Option<&Generator> {
        self.lists[side.index()].as_ref().map(|reader| &reader.generator)
    }
}

impl Moment {
    fn read(node: &Node, scope: &Scope<'_>) -> Result<Self, Flaw> {
        let table = node.table(&["at", "sp"])?;
        let at = scope.pointer(table.require("at")?)?;
        Ok(Self { at, sp: table.optional("sp", |node| scope.pointer(node))? })
    }
}

impl ListReader {
    fn read(node: &Node, layout: &Layout, rules: Rules, scope: &Scope<'_>) -> Result<Self, Flaw> {
        let table =
            node.table(&[generate::KEYS, &["entry", "in-search", "tested-later"]].concat())?;
        let mut with_move = scope.with_move();
        let mut generator = Generator::read(table, layout, rules, &mut with_move)?;
        generator.read_test(table, Routine::VERBS, &mut with_move)?;
        let entry = ListEntry {
            moment: Moment::read(table.require("entry")?, scope)?,
            is_in_search: table.optional("in-search", Node::boolean)?.unwrap_or(false),
        };
        let later_tests = table.each("tested-later", |node| node.choice(&LaterTest::NAMED))?;
        Ok(Self { entry, later_tests, generator })
    }
}

fn read_first(node: &Node) -> Result<(Move, Vec<u8>), Flaw> {
    let table = node.table(&["move", "keys"])?;
    Ok((read_move(table.require("move")?)?, key_codes(table.require("keys")?)?))
}

fn read_move(node: &Node) -> Result<Move, Flaw> {
    node.text()?.parse::<Move>().map_err(|error| node.flaw(error.to_string()))
}
