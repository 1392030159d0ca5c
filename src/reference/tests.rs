//! The reference against published counts and against cozy-chess.

use cozy_chess::Board;
use cozy_chess::util::{display_uci_move, parse_uci_move};
use proptest::proptest;

use super::{divide, is_legal, moves, perft};
use crate::chess::{CastlingTest, Legality, Move, Position, Rules, Square};
use crate::testing::seeded;

const PSEUDO_LEGAL: Rules = Rules { legality: Legality::PseudoLegal, ..Rules::STANDARD };

/// Each position of the MadChess table, with a depth and the count there.
fn published() -> Vec<(Position, u32, u64)> {
    let table = include_str!("../../fixtures/perft/madchess-32.epd");
    let records = table.lines().filter(|line| !line.starts_with('#')).map(|line| {
        let (fen, count) = line.split_once(" ;D").unwrap();
        let (depth, count) = count.split_once(' ').unwrap();
        (fen.parse().unwrap(), depth.parse().unwrap(), count.parse().unwrap())
    });
    records.collect()
}

fn listed(fen: &str, rules: Rules) -> Vec<String> {
    let mut list: Vec<_> =
        moves(&fen.parse().unwrap(), rules).iter().map(Move::to_string).collect();
    list.sort();
    list
}

fn lists(fen: &str, rules: Rules, mv: &str) -> bool {
    listed(fen, rules).iter().any(|other| other == mv)
}

fn listed_by_cozy(board: &Board) -> Vec<String> {
    let mut list = Vec::new();
    board.generate_moves(|moves| {
        list.extend(moves.into_iter().map(|mv| display_uci_move(board, mv).to_string()));
        false
    });
    list.sort();
    list
}

#[test]
fn the_small_published_counts_are_met() {
    for (position, depth, count) in published().into_iter().filter(|record| record.2 < 600_000) {
        assert_eq!(perft(&position, Rules::STANDARD, depth), count, "{position}");
    }
}

#[test]
#[ignore = "needs some seconds"]
fn all_32_published_counts_are_met() {
    assert_eq!(published().len(), 32);
    for (position, depth, count) in published() {
        assert_eq!(perft(&position, Rules::STANDARD, depth), count, "{position}");
    }
}

#[test]
fn divide_gives_each_move_its_share() {
    let shares = divide(&Position::start(), Rules::STANDARD, 3);
    assert!(shares.contains(&("e2e4".parse().unwrap(), 600)));
    assert_eq!(shares.iter().map(|share| share.1).sum::<u64>(), 8902);
}

#[test]
fn rules_left_out_remove_their_moves_and_no_others() {
    let fen = "7k/1P6/8/3pP3/8/8/6P1/R3K3 w Q d6";
    let standard = Rules::STANDARD;
    for (rules, lost, gained) in [
        (Rules { castling: false, ..standard }, "e1c1", ""),
        (Rules { en_passant: false, ..standard }, "e5d6", ""),
        (Rules { double_step: false, ..standard }, "g2g4", ""),
        (Rules { under_promotion: false, ..standard }, "b7b8b b7b8n b7b8r", ""),
        (Rules { promotion: false, ..standard }, "b7b8b b7b8n b7b8q b7b8r", "b7b8"),
        (Rules { fifty_move: false, ..standard }, "", ""),
    ] {
        let only = |these, those| {
            let mut list = listed(fen, these);
            list.retain(|mv| !lists(fen, those, mv));
            list.join(" ")
        };
        assert_eq!([only(standard, rules), only(rules, standard)], [lost, gained]);
    }
}

#[test]
fn a_pawn_that_does_not_promote_has_no_more_moves() {
    let mut position: Position = "8/1P6/8/7k/8/8/8/K7 w - -".parse().unwrap();
    for mv in ["b7b8", "h5h4"] {
        position = position.after(mv.parse().unwrap());
    }
    assert_eq!(position.to_string(), "1P6/8/8/8/7k/8/8/K7 w - - 1 2");
    assert!(moves(&position, Rules::STANDARD).iter().all(|mv| mv.from == Square::A1));
}

#[test]
fn pseudo_legal_castling_tests_only_the_squares_asked_for() {
    let attacked = ["k3r3", "k4r2", "k5r1"].map(|rank| format!("{rank}/8/8/8/8/8/8/4K2R w K -"));
    for (castling_test, allowed) in [
        (CastlingTest::All, [false, false, false]),
        (CastlingTest::StartAndPath, [false, false, true]),
        (CastlingTest::Start, [false, true, true]),
        (CastlingTest::None, [true, true, true]),
    ] {
        for (fen, allowed) in attacked.iter().zip(allowed) {
            assert_eq!(lists(fen, Rules { castling_test, ..PSEUDO_LEGAL }, "e1g1"), allowed);
            assert!(!lists(fen, Rules { castling_test, ..Rules::STANDARD }, "e1g1"));
        }
    }
}

#[test]
fn nothing_is_counted_below_a_captured_king() {
    let position: Position = "8/8/8/8/8/k7/8/K7 w - -".parse().unwrap();
    let exposed = position.after("a1a2".parse().unwrap());
    let shares = divide(&exposed, PSEUDO_LEGAL, 2);
    assert!(shares.contains(&("a3a2".parse().unwrap(), 0)));
    assert_eq!(perft(&exposed, PSEUDO_LEGAL, 1), 5);
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn random_games_agree_with_cozy_chess(start in 0..32usize, choices: Vec<usize>) {
        let mut position = published()[start].0;
        let mut board: Board = position.to_string().parse().unwrap();
        for choice in choices {
            let fen = position.to_string();
            assert_eq!(fen, board.to_string());
            let list = listed(&fen, Rules::STANDARD);
            assert_eq!(list, listed_by_cozy(&board), "{fen}");
            let Some(mv) = list.get(choice % list.len().max(1)) else { break };
            assert!(is_legal(&position, mv.parse().unwrap()));
            position = position.after(mv.parse().unwrap());
            board.play(parse_uci_move(&board, mv).unwrap());
        }
    }

    #[test]
    fn no_move_makes_a_position_panic(start in 0..32usize, squares: Vec<(u8, u8)>) {
        let square = |index: u8| Square::from_index(usize::from(index % 64)).unwrap();
        let mut position = published()[start].0;
        for (from, to) in squares {
            position = position.after(Move::new(square(from), square(to)));
            assert!(perft(&position, Rules::STANDARD, 1) <= perft(&position, PSEUDO_LEGAL, 1));
        }
    }
}
