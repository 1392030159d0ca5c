//! Bugs that the explaining code has never heard of, planted in a copy of the reference.

mod incremental;

use std::num::NonZeroUsize;

use crate::chess::{
    Bitboard, CastlingTest, Color, Legality, Move, Piece, Position, Role, Rules, Square, Wing,
    attacks,
};
use crate::report::wording;
use crate::{Access, Check, Engine, EngineError, Finding, FindingKind, Readout, Report, reference};

/// The ways in which a [`Faulty`] engine departs from chess.
#[derive(Clone, Copy)]
struct Faults {
    /// Whether the engine notices a real attack by the piece on the first square against the
    /// second.
    sees: fn(Piece, Square, Square) -> bool,
    /// Corrupts the move list.
    edit: fn(&Position, &mut Vec<Move>),
    make: fn(&Position, Move) -> Position,
    /// What unmake gives, from the positions before and after the move.
    unmake: fn(Position, Position) -> Position,
    access: Access,
}

const NONE: Faults = Faults {
    sees: |_, _, _| true,
    edit: |_, _| {},
    make: Position::after,
    unmake: |before, _| before,
    access: Access::ReadBack,
};

struct Faulty {
    faults: Faults,
    line: Vec<Position>,
}

impl Faulty {
    fn position(&self) -> Position {
        self.line[self.line.len() - 1]
    }

    fn is_safe(&self, position: &Position, square: Square, enemy: Color) -> bool {
        let is_seen = |from| (self.faults.sees)(position.piece_at(from).unwrap(), from, square);
        !position.attackers(square, enemy).any(is_seen)
    }
}

impl Engine for Faulty {
    fn access(&self) -> Access {
        self.faults.access
    }

    fn set_position(&mut self, position: &Position) -> Result<(), EngineError> {
        self.line = vec![*position];
        Ok(())
    }

    fn moves(&mut self) -> Result<Vec<Move>, EngineError> {
        let position = self.position();
        let us = position.side();
        let mut rules = Rules::STANDARD;
        (rules.legality, rules.castling_test) = (Legality::PseudoLegal, CastlingTest::None);
        let mut moves = reference::moves(&position, rules).to_vec();
        moves.retain(|&mv| {
            let after = position.after(mv);
            let mut crossed = attacks::between(mv.from, mv.to).with(mv.from);
            self.is_safe(&after, after.king(us), !us)
                && (position.castling_wing(mv).is_none()
                    || crossed.all(|at| self.is_safe(&position, at, !us)))
        });
        (self.faults.edit)(&position, &mut moves);
        Ok(moves)
    }

    fn make(&mut self, mv: Move) -> Result<(), EngineError> {
        self.line.push((self.faults.make)(&self.position(), mv));
        Ok(())
    }

    fn unmake(&mut self, _: Move) -> Result<(), EngineError> {
        let (after, before) = (self.line.pop().unwrap(), self.line.pop().unwrap());
        self.line.push((self.faults.unmake)(before, after));
        Ok(())
    }

    fn read_back(&mut self) -> Result<Readout, EngineError> {
        Ok(self.position().setup().into())
    }
}

fn check(faults: Faults, seed: u64, jobs: usize) -> Report {
    let check = Check::new().count(600).seed(seed).jobs(NonZeroUsize::new(jobs).unwrap());
    check.run(|| Faulty { faults, line: Vec::new() }).unwrap()
}

#[track_caller]
fn only_finding(faults: Faults) -> Finding {
    let report = check(faults, 1, 1);
    println!("{report}");
    assert_eq!(report.findings().len(), 1);
    report.findings()[0].clone()
}

fn pattern(finding: &Finding) -> String {
    wording::notes(&finding.found).into_iter().find(|note| note.0 == "pattern").unwrap().1.remove(0)
}

fn pieces(finding: &Finding) -> usize {
    finding.found.position.unwrap().occupied().len()
}

fn role(position: &Position, mv: &Move) -> Role {
    position.piece_at(mv.from).unwrap().role
}

#[test]
fn a_right_engine_has_no_finding() {
    check(NONE, 1, 1).assert_agrees();
}

#[test]
fn an_unseen_attack_is_one_bug_however_it_shows() {
    let sees =
        |piece: Piece, from: Square, _| piece != Role::Knight.of(Color::Black) || from.rank() != 2;
    let finding = only_finding(Faults { sees, ..NONE });
    assert_eq!(pattern(&finding), "knights on rank 3, attacking, black only");
    assert_eq!((pieces(&finding), finding.kind()), (3, FindingKind::Moves));
}

#[test]
fn no_legality_test_at_all_is_one_bug() {
    let finding = only_finding(Faults { sees: |_, _, _| false, ..NONE });
    assert!(pieces(&finding) <= 3);
}

#[test]
fn two_bugs_that_both_allow_illegal_moves_give_two_findings() {
    let sees = |piece: Piece, from: Square, to: Square| match piece.role {
        Role::Pawn => from.file() > to.file(),
        Role::Bishop | Role::Queen => from.offset(4, 4) != Some(to),
        _ => true,
    };
    for seed in 0..3 {
        let report = check(Faults { sees, ..NONE }, seed, 1);
        let patterns: Vec<_> = report.findings().iter().map(pattern).collect();
        let sliders =
            "bishops and queens, attacking up and right over a distance of 4, either colour";
        assert_eq!(
            patterns,
            ["pawns, attacking toward the h-file, either colour", sliders],
            "{report}"
        );
    }
}

fn without_pawn_captures(position: &Position, moves: &mut Vec<Move>, files: &[u8]) {
    let is_capture = |mv: &Move| role(position, mv) == Role::Pawn && mv.from.file() != mv.to.file();
    moves.retain(|mv| !is_capture(mv) || !files.contains(&mv.from.file()));
}

fn sees_no_pawn_on_file_h(piece: Piece, from: Square, _: Square) -> bool {
    piece.role != Role::Pawn || from.file() != 7
}

#[test]
fn a_check_test_that_shares_the_generator_s_bug_adds_no_finding() {
    let edit = |position: &Position, moves: &mut _| without_pawn_captures(position, moves, &[7]);
    let finding = only_finding(Faults { sees: sees_no_pawn_on_file_h, edit, ..NONE });
    assert_eq!(pattern(&finding), "pawns on file h, capturing, either colour");
    assert_eq!(finding.found.failures().count(), 2);
}

#[test]
fn a_check_test_that_is_wrong_in_fewer_places_than_the_generator_has_its_own_bug() {
    let edit = |position: &Position, moves: &mut _| without_pawn_captures(position, moves, &[6, 7]);
    let report = check(Faults { sees: sees_no_pawn_on_file_h, edit, ..NONE }, 1, 1);
    assert_eq!(report.findings().len(), 2, "{report}");
}

#[test]
fn castling_past_a_piece_on_the_b_file_is_said_to_be_that() {
    let edit = |position: &Position, moves: &mut Vec<Move>| {
        let long = Wing::Queen.squares(position.side());
        let mut setup = position.setup();
        let blocker = setup.board[long.rook_from.index() + 1].take();
        let cleared = Position::try_from(setup).ok().filter(|_| blocker.is_some());
        let may_castle = position.castling().has(position.side(), Wing::Queen)
            && cleared.is_some_and(|cleared| reference::is_legal(&cleared, long.king_move()));
        moves.extend(may_castle.then(|| long.king_move()));
    };
    assert_eq!(
        pattern(&only_finding(Faults { edit, ..NONE })),
        "kings, castling queenside when a piece stands on b1 or b8, either colour"
    );
}

#[test]
fn a_queen_that_does_not_slide_is_one_bug_on_every_line() {
    let edit = |position: &Position, moves: &mut Vec<Move>| {
        let is_step = |mv: &Move| attacks::king(mv.from).contains(mv.to);
        moves.retain(|mv| role(position, mv) != Role::Queen || is_step(mv));
    };
    let sees =
        |piece: Piece, from, to| piece.role != Role::Queen || attacks::king(from).contains(to);
    only_finding(Faults { sees, edit, ..NONE });
}

#[test]
fn a_square_that_the_scan_skips_is_one_bug_for_every_sort_of_piece() {
    let edit = |_: &Position, moves: &mut Vec<Move>| moves.retain(|mv| mv.from != Square::H4);
    let finding = only_finding(Faults { edit, ..NONE });
    assert!(pattern(&finding).contains("on file h and rank 4"), "{}", pattern(&finding));
}

#[test]
fn a_missing_capture_is_not_blamed_on_promotion_or_en_passant() {
    let edit = |position: &Position, moves: &mut Vec<Move>| {
        moves.retain(|mv| {
            role(position, mv) != Role::Pawn || (mv.from.file(), mv.to.file()) != (1, 0)
        });
    };
    let finding = only_finding(Faults { edit, ..NONE });
    assert_eq!(pattern(&finding), "pawns, capturing onto file a, either colour");
}

#[test]
fn a_missing_move_is_one_bug_whether_or_not_it_would_answer_a_check() {
    let edit = |position: &Position, moves: &mut Vec<Move>| {
        moves.retain(|&mv| !position.is_en_passant(mv))
    };
    let finding = only_finding(Faults { edit, ..NONE });
    assert_eq!(
        (pieces(&finding), &*pattern(&finding)),
        (4, "pawns, capturing en passant, either colour")
    );
}

#[test]
fn a_missing_under_promotion_lists_the_move() {
    let edit =
        |_: &Position, moves: &mut Vec<Move>| moves.retain(|mv| mv.promotion != Some(Role::Bishop));
    let finding = only_finding(Faults { edit, ..NONE });
    assert_eq!((pieces(&finding), finding.found.missing[0].promotion), (3, Some(Role::Bishop)));
}

#[test]
fn a_duplicate_move_is_a_finding() {
    let edit = |position: &Position, moves: &mut Vec<Move>| {
        moves.extend(moves.iter().find(|&&mv| position.castling_wing(mv).is_some()).copied());
    };
    let finding = only_finding(Faults { edit, ..NONE });
    assert_eq!((pieces(&finding), finding.found.duplicate.len()), (3, 1));
}

fn make_that_keeps_the_passed_pawn(position: &Position, mv: Move) -> Position {
    let mut setup = position.after(mv).setup();
    if position.is_en_passant(mv) {
        let victim = mv.to.on_rank_of(mv.from);
        setup.board[victim.index()] = position.piece_at(victim);
    }
    Position::try_from(setup).unwrap_or(position.after(mv))
}

#[test]
fn a_wrong_make_is_read_back_at_once() {
    let finding = only_finding(Faults { make: make_that_keeps_the_passed_pawn, ..NONE });
    assert_eq!(
        (finding.kind(), pieces(&finding), finding.found.path.len()),
        (FindingKind::State, 4, 0)
    );
    assert!(finding.summary().starts_with("has the board wrong after making"));
}

#[test]
fn without_read_back_a_wrong_make_is_still_a_state_finding() {
    let faults =
        Faults { make: make_that_keeps_the_passed_pawn, access: Access::MakeUnmake, ..NONE };
    let finding = only_finding(faults);
    assert_eq!((finding.kind(), finding.found.path.len()), (FindingKind::State, 1));
}

#[test]
fn a_right_that_unmake_does_not_restore_is_named() {
    let unmake = |before: Position, after: Position| {
        let mut setup = before.setup();
        setup.castling = after.castling();
        Position::try_from(setup).unwrap()
    };
    let finding = only_finding(Faults { unmake, ..NONE });
    assert!(finding.summary().starts_with("has the castling rights wrong after unmaking"));
    assert_eq!(pieces(&finding), 3);
}

#[test]
fn a_panic_is_a_bug_with_a_small_position() {
    let edit = |position: &Position, _: &mut Vec<Move>| {
        let on_the_rim = position.by_role(Role::Knight) & Bitboard::of(Square::A4);
        assert!(on_the_rim.is_empty(), "dim");
    };
    let finding = only_finding(Faults { edit, ..NONE });
    assert_eq!(
        (finding.kind(), finding.summary(), pieces(&finding)),
        (FindingKind::Fault, "panics: dim", 3)
    );
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let faults =
        Faults { sees: |piece, from, _| piece.role != Role::Rook || from.file() != 3, ..NONE };
    assert_eq!(check(faults, 7, 1).to_string(), check(faults, 7, 3).to_string());
}

#[test]
fn a_bug_of_every_piece_has_one_cause_for_any_seed() {
    let unmake = |before: Position, after: Position| {
        let mut setup = before.setup();
        setup.halfmove_clock += u16::from(after.occupied().len() < before.occupied().len());
        Position::try_from(setup).unwrap()
    };
    for seed in 0..3 {
        let report = check(Faults { unmake, ..NONE }, seed, 1);
        let patterns: Vec<_> = report.findings().iter().map(pattern).collect();
        assert_eq!(patterns, ["any piece, capturing, either colour"], "{report}");
    }
}

/// Adds the moves that `is_added` picks of those that leave the king attacked.
fn add_exposing(position: &Position, moves: &mut Vec<Move>, is_added: impl Fn(&Move) -> bool) {
    let mut rules = Rules::STANDARD;
    (rules.legality, rules.castling_test) = (Legality::PseudoLegal, CastlingTest::None);
    let exposing = |mv: &Move| !reference::is_legal(position, *mv) && is_added(mv);
    moves.extend(reference::moves(position, rules).into_iter().filter(exposing));
}

#[test]
fn ignored_pins_are_not_blamed_on_promotion_or_the_double_step() {
    let edit = |position: &Position, moves: &mut Vec<Move>| {
        add_exposing(position, moves, |mv| {
            role(position, mv) != Role::King && !position.is_en_passant(*mv)
        });
    };
    let finding = only_finding(Faults { edit, ..NONE });
    // The same edit leaves a king in check, which needs no more pieces than a pin.
    assert_eq!(pattern(&finding), "any piece, moving when in check, either colour");
}

#[test]
fn castling_out_of_a_check_that_is_seen_is_not_taken_for_a_bad_step() {
    // The king may step into attack only when it is not in check.
    let edit = |position: &Position, moves: &mut Vec<Move>| {
        add_exposing(position, moves, |mv| {
            let is_castling = position.castling_wing(*mv).is_some();
            role(position, mv) == Role::King && is_castling == position.in_check()
        });
    };
    let position = "4k3/8/8/8/7b/8/8/4K2R w K - 0 1".parse().unwrap();
    let check = Check::new().positions([position]).depth(1);
    let report =
        check.run(|| Faulty { faults: Faults { edit, ..NONE }, line: Vec::new() }).unwrap();
    assert!(report.findings()[0].summary().contains("castles out of check"), "{report}");
}

#[test]
fn sliders_that_pass_through_pieces_are_one_bug() {
    let edit = |position: &Position, moves: &mut Vec<Move>| {
        for from in position.by_color(position.side()) {
            let piece = position.piece_at(from).unwrap();
            let reach = |occupied| attacks::of(piece, from, occupied);
            let beyond =
                reach(Bitboard::EMPTY) & !reach(position.occupied()) & !position.occupied();
            moves.extend(beyond.map(|to| Move::new(from, to)));
        }
    };
    assert!(only_finding(Faults { edit, ..NONE }).summary().ends_with("way is blocked)"));
}

#[test]
fn only_kings_are_said_to_castle() {
    let edit = |_: &Position, moves: &mut Vec<Move>| {
        moves.retain(|mv| (mv.from, mv.to) != (Square::E1, Square::G1));
    };
    let report = check(Faults { edit, ..NONE }, 1, 1);
    let castling = report.findings().iter().map(pattern).find(|text| text.contains("castling"));
    assert!(castling.is_some_and(|text| text.starts_with("kings")), "{report}");
}

#[test]
fn a_pawn_that_captures_nothing_is_not_said_to_capture_en_passant() {
    let edit = |position: &Position, moves: &mut Vec<Move>| {
        let us = position.side();
        for from in position.by_color(us) & position.by_role(Role::Pawn) {
            let empty = attacks::pawn(us, from) & !position.occupied();
            let is_new =
                |&to: &Square| us.relative_rank(to.rank()) < 7 && Some(to) != position.en_passant();
            moves.extend(empty.filter(is_new).map(|to| Move::new(from, to)));
        }
    };
    let finding = only_finding(Faults { edit, ..NONE });
    assert_eq!(
        wording::cause(&finding.found),
        "pawn captures: pawns, moving with nothing to capture, either colour"
    );
}
