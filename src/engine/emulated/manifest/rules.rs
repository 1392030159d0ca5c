//! `[rules]`: the chess that the engine sets out to play.

use super::Node;
use crate::chess::{CastlingTest, Legality, Rules};
use crate::diagnostic::Flaw;

const KEYS: &[&str] = &[
    "legality",
    "castling",
    "en-passant",
    "promotion",
    "under-promotion",
    "double-step",
    "fifty-move",
    "castling-test",
];

/// The values of a key `legality`.
pub const LEGALITIES: &[(&str, Legality)] =
    &[("legal", Legality::Legal), ("pseudo-legal", Legality::PseudoLegal)];

const CASTLING_TESTS: &[(&str, CastlingTest)] = &[
    ("all", CastlingTest::All),
    ("start-and-path", CastlingTest::StartAndPath),
    ("start", CastlingTest::Start),
    ("none", CastlingTest::None),
];

/// Reads `[rules]`.
pub fn read_rules(node: &Node) -> Result<Rules, Flaw> {
    let table = node.table(KEYS)?;
    let has = |rule| table.optional(rule, Node::boolean).map(|given| given.unwrap_or(true));
    let legality = table.optional("legality", |node| node.choice(LEGALITIES))?.unwrap_or_default();
    if legality == Legality::Legal {
        table.forbid(&["castling-test"], "with legal moves, which pass every test")?;
    }
    let castling_test = table.optional("castling-test", |node| node.choice(CASTLING_TESTS))?;
    Ok(Rules {
        legality,
        castling: has("castling")?,
        en_passant: has("en-passant")?,
        promotion: has("promotion")?,
        under_promotion: has("under-promotion")?,
        double_step: has("double-step")?,
        fifty_move: has("fifty-move")?,
        castling_test: castling_test.unwrap_or_default(),
    })
}
