//! `torres-avr` beside its native twin. cozy-chess judges the moves and the mates.

use std::collections::HashMap;

use cozy_chess::{Board, BoardBuilder, Color, File, Move, Piece, Rank, Square};

use crate::support::{run, run_on};

fn file(square: Square) -> i8 {
    square.file() as i8
}

fn rank(square: Square) -> i8 {
    square.rank() as i8
}

/// The twin: White's move by the first rule that fits.
fn twin(board: &Board) -> Move {
    let (king, foe) = (board.king(Color::White), board.king(Color::Black));
    let rook = board.pieces(Piece::Rook).next_square().unwrap();
    let step =
        |from: Square, files, ranks| Move { from, to: from.offset(files, ranks), promotion: None };
    let zone = |square| [0, 0, 0, 1, 1, 2, 2, 2][file(square) as usize];
    let files_apart = file(foe) - file(king);
    if zone(foe) == zone(rook) {
        let (edge, way) = if zone(rook) == 0 { (7, 1) } else { (0, -1) };
        let is_blocked = rank(king) == rank(rook) && (file(king) - file(rook)).signum() == way;
        step(rook, if is_blocked { file(king) - way } else { edge } - file(rook), 0)
    } else if rank(rook) - rank(foe) > 1 {
        step(rook, 0, -1)
    } else if rank(king) - rank(foe) > 2 {
        step(king, 0, -1)
    } else if files_apart == 0 {
        step(rook, 0, -1)
    } else if files_apart % 2 != 0 {
        step(rook, if file(rook) % 2 == 0 { 1 } else { -1 }, 0)
    } else {
        step(king, files_apart.signum(), 0)
    }
}

/// The position with White to move, if it is legal.
fn ending(king: Square, rook: Square, foe: Square) -> Option<Board> {
    let mut board = BoardBuilder::empty();
    *board.square_mut(king) = Some((Piece::King, Color::White));
    *board.square_mut(rook) = Some((Piece::Rook, Color::White));
    *board.square_mut(foe) = Some((Piece::King, Color::Black));
    board.build().ok().filter(|_| !cozy_chess::get_king_moves(king).has(foe))
}

/// The moves to mate from each position that has been reached.
#[derive(Default)]
struct Mates(HashMap<u64, (Board, u32)>);

impl Mates {
    /// The twin's moves to mate against the best defence. Fails if any defence escapes.
    fn longest(&mut self, board: &Board, moves_so_far: u32) -> u32 {
        if let Some(&(_, moves)) = self.0.get(&board.hash()) {
            return moves;
        }
        assert!(moves_so_far < 100, "the game goes round in circles at {board}");
        let mut after = board.clone();
        after.set_halfmove_clock(0);
        after.play(twin(board));
        let mut longest = 0;
        after.generate_moves(|defences| {
            for defence in defences {
                let mut next = after.clone();
                next.play(defence);
                assert!(!next.pieces(Piece::Rook).is_empty(), "the rook is lost after {board}");
                longest = longest.max(self.longest(&next, moves_so_far + 1));
            }
            false
        });
        assert!(longest > 0 || !after.checkers().is_empty(), "stalemate after {board}");
        self.0.insert(board.hash(), (board.clone(), longest + 1));
        longest + 1
    }
}

/// Fails unless the guest chooses as the twin does on each board.
fn assert_plays_as_twin(boards: &[Board]) {
    let script: String =
        boards.iter().map(|board| format!("position fen {board}\ngo depth 1\n")).collect();
    let output = run_on("uci torres-avr", script).exits(0).stdout;
    let answers: Vec<_> = output.lines().filter(|line| !line.starts_with("info depth")).collect();
    for (board, answer) in boards.iter().zip(&answers) {
        assert_eq!(*answer, format!("bestmove {}", twin(board)), "{board}");
    }
    assert_eq!(answers.len(), boards.len());
}

#[test]
fn it_plays_as_its_twin_and_mates_from_every_start_against_every_defence() {
    let foes = Square::ALL.into_iter().filter(|foe| foe.rank() <= Rank::Sixth);
    let starts: Vec<_> = foes.filter_map(|foe| ending(Square::A8, Square::B7, foe)).collect();
    let mut mates = Mates::default();
    let longest = starts.iter().map(|start| mates.longest(start, 0)).max();
    assert_eq!((starts.len(), mates.0.len(), longest), (42, 5904, Some(66)));
    assert_plays_as_twin(&Vec::from_iter(mates.0.into_values().map(|(board, _)| board)));
}

#[test]
fn the_rules_mate_wherever_the_rook_is_on_a_side_between_the_kings() {
    let mut mates = Mates::default();
    let is_on_a_side = |rook: &Square| !(File::C..=File::F).contains(&rook.file());
    for rook in Square::ALL.into_iter().filter(is_on_a_side) {
        for king in Square::ALL.into_iter().filter(|king| king.rank() > rook.rank()) {
            let foes = Square::ALL.into_iter().filter(|foe| foe.rank() < rook.rank());
            for board in foes.filter_map(|foe| ending(king, rook, foe)) {
                mates.longest(&board, 0);
            }
        }
    }
    assert!(mates.0.len() > 5904);
}

#[test]
fn the_rook_stops_next_to_a_king_that_blocks_it() {
    use Square::{A2, A5, B5, E5, G5, H2};
    let boards = [(E5, B5, A2), (E5, G5, H2), (A5, B5, A2)];
    let boards = boards.map(|(king, rook, foe)| ending(king, rook, foe).unwrap());
    assert_eq!(boards.each_ref().map(|board| twin(board).to_string()), ["b5d5", "g5f5", "b5h5"]);
    assert_plays_as_twin(&boards);
}

#[test]
fn it_cannot_represent_what_lies_outside_its_ending() {
    let outside = [
        "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq -",
        "K7/1R6/8/8/4k3/8/8/8 b - -",
        "K7/1Q6/8/8/5k2/8/8/8 w - -",
        "K7/8/8/8/4k3/8/8/8 w - -",
        "K7/1R6/8/8/4k3/8/7p/8 w - -",
        "K7/3R4/8/8/4k3/8/8/8 w - -",
        "K3k3/1R6/8/8/8/8/8/8 w - -",
        "8/1R6/K7/8/4k3/8/8/8 w - -",
        "8/KR6/8/8/4k3/8/8/8 w - -",
        "8/1RK5/8/8/k7/8/8/8 w - -",
    ];
    let script: String = outside.map(|fen| format!("position fen {fen}\ngo depth 1\n")).concat();
    let output = run_on("uci torres-avr", script).exits(0).stdout;
    for answer in ["cannot represent the position", "bestmove 0000"] {
        assert_eq!(output.matches(answer).count(), outside.len(), "{output}");
    }
    run("play torres-avr reference --fen startpos").refuses("torres-avr cannot represent");
}

#[test]
fn its_games_start_in_its_ending_and_outlast_fifty_moves() {
    run("play torres-avr reference").exits(0).prints("1-0").prints("checkmate");
    let late = "--fen 'K7/1R6/8/8/4k3/8/8/8 w - - 99 1'";
    run(&format!("play torres-avr reference {late}")).exits(0).prints("checkmate");
    run(&format!("play reference reference {late}")).exits(0).prints("fifty-move rule");
}
