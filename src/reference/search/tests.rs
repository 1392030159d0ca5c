//! The reference searcher against unpruned minimax, and against the manual's rules one by one.

use std::ops::ControlFlow::{Break, Continue};

use super::negamax::Iteration;
use super::{Contract, Event, Node, iterate};
use crate::chess::{Move, Position, Rules};
use crate::reference;

fn contract(options: &str) -> Contract {
    toml::from_str(options).unwrap()
}

fn search(options: &str, fen: &str, depth: u32) -> Iteration {
    iterate(
        &contract(options),
        Rules::STANDARD,
        &fen.parse().unwrap(),
        depth,
        &mut |_| Continue(()),
    )
}

fn nodes(options: &str, fen: &str, depth: u32) -> Vec<Node> {
    let mut nodes = Vec::new();
    iterate(&contract(options), Rules::STANDARD, &fen.parse().unwrap(), depth, &mut |event| {
        if let Event::Enter(node) = event {
            nodes.push(node);
        }
        Continue(())
    });
    nodes
}

fn root_moves(options: &str, fen: &str) -> String {
    let children = nodes(options, fen, 1).into_iter().filter(|node| node.ply == 1);
    children.map(|node| node.mv.unwrap().to_string()).collect::<Vec<_>>().join(" ")
}

/// The value of the contract's tree, with no window and no move order.
fn minimax(contract: &Contract, position: &Position, path: &mut Vec<Move>, depth: i32) -> i32 {
    let ply = i32::try_from(path.len()).unwrap();
    let status = contract.evaluation.of(position);
    let depth = depth + i32::from(contract.check_extension && depth >= 0 && position.in_check());
    if ply == contract.ply_cap.cast_signed() || depth <= 0 && !contract.quiescence {
        return status;
    }
    let mut moves = reference::moves(position, Rules::STANDARD).to_vec();
    let mut best = i32::MIN;
    if depth <= 0 {
        best = status;
        moves.retain(|&mv| position.captured(mv).is_some());
        if -depth >= contract.capture_plies.into() {
            moves.retain(|mv| mv.to == path.last().unwrap().to);
        }
    } else if moves.is_empty() {
        return if position.in_check() { ply - contract.mate } else { 0 };
    } else if ply > 0 && position.halfmove_clock() >= 100 {
        return 0;
    }
    for mv in moves {
        path.push(mv);
        best = best.max(-minimax(contract, &position.after(mv), path, depth - 1));
        path.pop();
    }
    best
}

#[test]
fn pruning_never_changes_the_root_score() {
    let contracts = [
        "",
        "ply-cap = 3",
        "quiescence = false",
        "check-extension = false\ncapture-plies = 0\nsquares = 'highest-first'",
    ]
    .map(contract);
    let mut random = fastrand::Rng::with_seed(1979);
    let mut position = Position::start();
    for round in 0..80 {
        for _ in 0..7 {
            let mv = random.choice(reference::moves(&position, Rules::STANDARD));
            position = mv.map_or_else(Position::start, |mv| position.after(mv));
        }
        let contract = &contracts[round % contracts.len()];
        let depth = if position.occupied().len() < 10 { 3 } else { 2 };
        let found = iterate(contract, Rules::STANDARD, &position, depth, &mut |_| Continue(()));
        let value = minimax(contract, &position, &mut Vec::new(), depth.cast_signed());
        assert_eq!(found.score, Some(value), "{position}");
    }
}

#[test]
fn captures_go_by_victim_then_square_then_attacker() {
    let fen = "7k/8/1p6/2PpP3/3Q1r2/6P1/K3N3/6n1 w - d6 0 1";
    let captures =
        |options| root_moves(options, fen).split(' ').take(10).collect::<Vec<_>>().join(" ");
    assert_eq!(captures(""), "g3f4 e2f4 d4f4 e2g1 d4g1 d4d5 c5b6 c5d6 e5d6 a2a1");
    assert_eq!(
        captures("attackers = 'by-square'\nsquares = 'highest-first'"),
        "d4f4 g3f4 e2f4 d4g1 e2g1 c5b6 d4d5 e5d6 c5d6 e5e6"
    );
}

#[test]
fn other_moves_go_by_square_then_direction_then_distance() {
    assert_eq!(
        root_moves("", "7k/1P6/8/8/8/p7/P6P/R3K2R w KQ - 0 1"),
        "a1b1 a1c1 a1d1 e1d1 e1f1 e1d2 e1e2 e1f2 e1g1 e1c1 h1g1 h1f1 h2h3 h2h4 \
         b7b8q b7b8r b7b8b b7b8n"
    );
}

#[test]
fn a_check_at_the_horizon_is_extended_and_so_finds_mate() {
    let fen = "6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1";
    let found = search("", fen, 1);
    assert_eq!((found.score, found.best), (Some(14_999), "a1a8".parse().ok()));
    assert!(search("check-extension = false", fen, 1).score < Some(1000));
}

#[test]
fn a_root_without_moves_is_one_node_with_no_best_move() {
    let over = |score| Iteration { nodes: 1, score: Some(score), best: None };
    assert_eq!(search("", "R5k1/5ppp/8/8/8/8/8/4K3 b - - 0 1", 3), over(-15_000));
    assert_eq!(search("", "7k/5Q2/8/8/8/8/8/4K3 b - - 0 1", 3), over(0));
}

#[test]
fn mate_comes_before_the_fifty_move_rule() {
    assert_eq!(search("", "6k1/5ppp/8/8/8/8/8/R3K3 w - - 99 80", 2).score, Some(14_999));
    let no_mate = "6k1/8/8/8/8/8/8/R3K3 w - - 99 80";
    assert_eq!(search("", no_mate, 2).score, Some(0));
    assert!(search("fifty-move = false", no_mate, 2).score > Some(400));
}

#[test]
fn no_node_lies_past_the_ply_cap() {
    let kiwipete = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1";
    let deepest = |options| nodes(options, kiwipete, 2).iter().map(|node| node.ply).max();
    assert!(deepest("") > Some(4));
    assert_eq!(deepest("ply-cap = 4"), Some(4));
}

#[test]
fn an_observer_can_break_the_search_off() {
    let found = iterate(&contract(""), Rules::STANDARD, &Position::start(), 3, &mut |_| Break(()));
    assert_eq!(found, Iteration { nodes: 1, score: None, best: None });
}

#[test]
fn the_worked_totals_in_the_manual_are_current() {
    let manual = include_str!("../../../docs/search.md");
    let (_, totals) = manual.split_once("## Worked totals").unwrap();
    let rows: Vec<_> = totals.lines().filter(|line| line.starts_with("| `")).collect();
    assert!(!rows.is_empty());
    let current = rows.iter().map(|row| {
        let fen = row.split('`').nth(1).unwrap();
        let cells = (1..=3).map(|depth| {
            let Iteration { nodes, score, best } = search("", fen, depth);
            format!(" {nodes}, {}, {} |", score.unwrap(), best.unwrap())
        });
        format!("| `{fen}` |{}", cells.collect::<String>())
    });
    assert_eq!(rows, current.collect::<Vec<_>>());
}
