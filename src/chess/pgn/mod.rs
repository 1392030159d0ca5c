//! Portable Game Notation.
//!
//! [`MainLine`] follows one game through a stream, position by position, and holds none of it in
//! memory. [`Game`] is written in the export format.

mod read;
mod token;
mod write;

pub use self::{
    read::{MainLine, starts_game},
    token::skip_comment,
    write::{Game, Ply},
};
use super::FenError;
use super::san::SanError;

/// Why the rest of a game cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PgnError {
    #[error("the FEN tag is wrong: {0}")]
    Fen(FenError),
    #[error("the game is of the variant `{0}`, and only standard chess is supported")]
    Variant(String),
    #[error("move {number}: {cause} in {fen}; the rest of the game is left out")]
    Move { number: u16, cause: SanError, fen: String },
    #[error("the {0} that opens here is never closed")]
    Unclosed(&'static str),
    #[error("`{0}` closes nothing; the rest of the game is left out")]
    Unopened(char),
}
