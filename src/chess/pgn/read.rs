//! Following the main line of a game.

use super::PgnError;
use super::token::{self, PgnToken};
use crate::chess::{LegalMoves, Position, excerpt, san};
use crate::files::TextStream;

/// Whether the text opens with a tag, or with `1.` and a move.
pub fn starts_game(text: &str) -> bool {
    let first_move = text.strip_prefix("1.").and_then(|rest| rest.split_whitespace().next());
    token::starts_tag(text) || first_move.is_some_and(san::is_move)
}

/// One game being read.
pub struct MainLine {
    legal: LegalMoves,
    /// The current position; `None` after an error, when the rest of the game is skipped.
    position: Option<Position>,
    stage: GameStage,
    /// The line of the FEN tag, or else of the game's first word.
    start_line: u64,
}

#[derive(Clone, Copy, PartialEq)]
enum GameStage {
    Tags { has_event: bool },
    Moves { plies: u32 },
    Over,
}

impl MainLine {
    /// Starts reading a game at the next character of `text`.
    pub fn new(text: &TextStream, legal: LegalMoves) -> MainLine {
        let stage = GameStage::Tags { has_event: false };
        MainLine { legal, position: Some(Position::start()), stage, start_line: text.line() }
    }

    /// The game's next position, starting with its first, and the line of the file that gives it. A
    /// game yields at most one error. After `None`, `text` stands at the end of the game.
    pub fn next(&mut self, text: &mut TextStream) -> Option<(u64, Result<Position, PgnError>)> {
        while self.stage != GameStage::Over {
            text.pass(char::is_whitespace);
            let line = text.line();
            let ahead = text.ahead();
            match self.stage {
                GameStage::Tags { has_event }
                    if !ahead.starts_with(['[', ';', '%'])
                        || has_event && ahead.starts_with("[Event ") =>
                {
                    self.stage = GameStage::Moves { plies: 0 };
                    match self.position {
                        Some(start) => return Some((self.start_line, Ok(start))),
                        None => continue,
                    }
                }
                // A game may lack its result. So after two plies, a move numbered 1 starts the next
                // game, unless this one began at move 0.
                GameStage::Moves { plies }
                    if ahead.is_empty()
                        || token::starts_tag(ahead)
                        || plies >= 2
                            && starts_game(ahead)
                            && self.position.is_none_or(|position| position.fullmove() > 1) =>
                {
                    self.stage = GameStage::Over;
                    break;
                }
                _ => {}
            }
            match token::read(text).and_then(|token| self.follow(token, line)) {
                Ok(Some(position)) => return Some((line, Ok(position))),
                Err(error) if self.position.take().is_some() => return Some((line, Err(error))),
                _ => {}
            }
        }
        None
    }

    /// Applies a token to the game. If it is a move, returns the position after it.
    fn follow(&mut self, token: Option<PgnToken>, line: u64) -> Result<Option<Position>, PgnError> {
        match (token, &mut self.stage) {
            (Some(PgnToken::Tag { name, value }), GameStage::Tags { has_event }) => {
                match name.as_str() {
                    "event" => *has_event = true,
                    "fen" if self.position.is_some() && !value.is_empty() => {
                        self.position = Some(value.parse().map_err(PgnError::Fen)?);
                        self.start_line = line;
                    }
                    "variant" if !is_standard(&value) => {
                        return Err(PgnError::Variant(excerpt(&value)));
                    }
                    _ => {}
                }
            }
            (Some(PgnToken::Move(word)), GameStage::Moves { plies }) => {
                *plies = plies.saturating_add(1);
                let Some(position) = self.position else { return Ok(None) };
                let mv = san::read(&position, &word, self.legal).map_err(|cause| {
                    PgnError::Move { number: position.fullmove(), cause, fen: position.to_string() }
                })?;
                self.position = Some(position.after(mv));
                return Ok(self.position);
            }
            (Some(PgnToken::Result), stage) => *stage = GameStage::Over,
            _ => {}
        }
        Ok(None)
    }
}

fn is_standard(variant: &str) -> bool {
    ["", "?", "standard", "normal", "chess", "from position"].contains(&&*variant.to_lowercase())
}
