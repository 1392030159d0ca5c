//! A Rust engine that is checked inside its own `cargo test`.
//!
//! The cozy-chess crate stands in for your move generator. Run `cargo run --example own_engine`
//! for the report, or `cargo test --example own_engine` for the test.

use cozy_chess::Board;
use cozy_chess::util::{display_uci_move, parse_uci_move};
use retroperft::chess::{Move, Position, Setup};
use retroperft::{Access, Check, Engine, EngineError, Readout};

/// The engine's board, and the boards that it has moved on from.
#[derive(Default)]
struct MyEngine {
    board: Board,
    earlier: Vec<Board>,
}

impl Engine for MyEngine {
    fn set_position(&mut self, position: &Position) -> Result<(), EngineError> {
        let refused = |error| EngineError::Unrepresentable(format!("{error}"));
        self.board = Board::from_fen(&position.to_string(), false).map_err(refused)?;
        self.earlier.clear();
        Ok(())
    }

    fn moves(&mut self) -> Result<Vec<Move>, EngineError> {
        let mut words = Vec::new();
        self.board.generate_moves(|moves| {
            words.extend(moves.into_iter().map(|mv| display_uci_move(&self.board, mv).to_string()));
            false
        });
        words.iter().map(|word| word.parse().map_err(fault)).collect()
    }

    // The rest is optional. With it, every make and unmake is checked too.

    fn access(&self) -> Access {
        Access::ReadBack
    }

    fn make(&mut self, mv: Move) -> Result<(), EngineError> {
        let mv = parse_uci_move(&self.board, &mv.to_string()).map_err(fault)?;
        self.earlier.push(self.board.clone());
        self.board.play(mv);
        Ok(())
    }

    fn unmake(&mut self, _: Move) -> Result<(), EngineError> {
        self.board = self.earlier.pop().ok_or_else(|| fault("no move to take back"))?;
        Ok(())
    }

    fn read_back(&mut self) -> Result<Readout, EngineError> {
        let mut readout = Readout::from(self.board.to_string().parse::<Setup>().map_err(fault)?);
        // This engine stops its clock at 100, so the clock is not compared.
        readout.halfmove_clock = None;
        Ok(readout)
    }
}

fn fault(error: impl ToString) -> EngineError {
    EngineError::fault(format!("fails: {}", error.to_string()))
}

fn main() -> Result<(), EngineError> {
    print!("{}", Check::new().run(MyEngine::default)?);
    Ok(())
}

#[test]
fn my_engine_plays_chess() -> Result<(), EngineError> {
    Check::new().count(1_000).run(MyEngine::default)?.assert_agrees();
    Ok(())
}
