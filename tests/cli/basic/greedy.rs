//! Verdicts on a listing that has no search, and that castles only by chance.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use crate::support::{Run, run_in};

const LISTING: &str = include_str!("../../../fixtures/basic/greedy.bas");

/// Checks the listing with one piece of its text replaced.
fn check_with(old: &str, new: &str) -> Run {
    check_with_all(&[(old, new)])
}

fn check_with_all(changes: &[(&str, &str)]) -> Run {
    let mut listing = LISTING.replace("+INT(RND(1)*9)", "");
    for (old, new) in changes {
        assert!(listing.contains(old), "{old}");
        listing = listing.replace(old, new);
    }
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("chess.bas"), listing).unwrap();
    run_in(folder.path(), r"check chess.bas --keys 'N\r' --count 100 --explain pattern")
}

#[test]
#[ignore = "slow"]
fn a_program_that_moves_only_its_king_to_test_castling_passes() {
    let run = check_with("", "").exits(0);
    assert!(!run.stdout.contains("moves anyway"), "{}", run.stdout);
}

#[test]
#[ignore = "slow"]
fn its_own_castling_must_move_the_rook_though_it_never_chooses_to_castle() {
    check_with("4080 IF X-Y=2", "4080 IF X-Y=2 AND S=1")
        .exits(2)
        .prints("after making e8c8: a8 holds a black rook");
}

#[test]
fn a_line_that_cannot_be_run_is_no_finding_when_a_typed_move_reaches_it() {
    check_with("4070 IF Y-X=2 THEN", "4070 IF Y-X=2 THEN Z=USR(0):")
        .refuses("needs machine code")
        .refuses("chess.bas:83");
}

/// The change that leaves both sides' moves to be typed.
const FOR_TWO_PLAYERS: (&str, &str) = ("300 GOSUB 4000:GOSUB 1000", "300 GOSUB 4000:GOTO 200");

#[test]
#[ignore = "slow"]
fn a_program_for_two_players_has_both_colours_checked() {
    let run = check_with_all(&[FOR_TWO_PLAYERS]).exits(0);
    assert!(run.stderr.contains("made no move of its own"), "{}", run.stderr);
    run.prints("checked:  every piece's moves, the double step, the check test, castling, en passant, promotion, make");
}

#[test]
#[ignore = "slow"]
fn a_bug_in_the_second_player_s_moves_is_shown_in_a_game() {
    check_with_all(&[FOR_TWO_PLAYERS, ("S=-1 AND X>80", "S=-1 AND X>70")])
        .exits(1)
        .prints("1 bug")
        .prints("black only")
        .prints("in a game from the start");
}

#[test]
#[ignore = "slow"]
fn a_list_whose_squares_share_a_word_is_read() {
    let changes = [
        ("F(N)=X:T(N)=Y", "P(N)=X*128+Y:IF A=2 AND S<0 AND J=9 THEN N=N+1:P(N)=P(N-1)"),
        ("F(I)=X AND T(I)=Y", "P(I)=X*128+Y"),
        ("T(I)", "P(I) AND 127"),
        ("F(M)", "(P(M)\\128)"),
        ("T(M)", "(P(M) AND 127)"),
    ];
    // Only a list shows a move that is generated twice.
    check_with_all(&changes).exits(1).prints("twice");
}

/// Two people play this version, and an illegal move ends it. As in TSCP, its list has each castling for which there is a right,
/// and make tests the rest.
#[test]
fn a_list_that_leaves_the_way_of_castling_to_make_is_no_finding() {
    let changes = [
        ("300 GOSUB 4000:GOSUB 1000", "300 GOSUB 4500:GOTO 200"),
        ("290 PRINT \"ILLEGAL MOVE\":GOTO 220", "290 END"),
        ("2040 GOSUB 3000:", "2040 "),
        ("1520 IF KS+QS=0 THEN RETURN", "1520 IF KS THEN Y=X+2:GOSUB 2000"),
        ("1530 Q=X:GOSUB 3000:IF R THEN RETURN", "1530 IF QS THEN Y=X-2:GOSUB 2000\n1535 RETURN"),
        (
            "5000 FOR",
            "4500 X=F(M):Y=T(M):IF ABS(B(X))<>6 OR ABS(X-Y)<>2 THEN 4000\n\
             4510 IF B(Y)=0 AND B((X+Y)/2)=0 AND (Y>X OR B(X-3)=0) THEN 4000 ELSE RETURN\n5000 FOR",
        ),
    ];
    let run = check_with_all(&changes).refuses("could not be played");
    assert!(run.stdout.contains("unchecked: the check test, castling"), "{}", run.stdout);
}

#[test]
fn a_slow_reply_is_told_of_before_discovery_goes_on() {
    let folder = tempfile::tempdir().unwrap();
    let listing =
        LISTING.replace("320 V=-1:", "315 FOR I=1 TO 7000:FOR J=1 TO 7000:NEXT J,I\n320 V=-1:");
    fs::write(folder.path().join("chess.bas"), listing).unwrap();
    let mut check = Command::new(env!("CARGO_BIN_EXE_retroperft"));
    check.current_dir(folder.path()).stdout(Stdio::null()).stderr(Stdio::piped());
    check.args([
        "check",
        "chess.bas",
        "--dialect=microsoft",
        r"--keys=N\r",
        r"--move=a2a3=A2-A3\r",
    ]);
    let mut child = check.spawn().unwrap();
    let mut first_line = String::new();
    BufReader::new(child.stderr.take().unwrap()).read_line(&mut first_line).unwrap();
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(first_line.contains("may take many minutes"), "{first_line}");
}
