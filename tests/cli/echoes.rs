//! A played program's bug is one finding, whichever methods of checking show it.

use std::process::Command;

use tempfile::TempDir;

use crate::support::run_in;

/// A folder whose `p.elf` is `fixtures/c/king_capture.c`, built with these bugs.
fn build(bugs: &[&str]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let mut gcc = Command::new("avr-gcc");
    gcc.args(["-mmcu=atmega328p", "-Os", "-std=gnu99", "-o", "p.elf"]);
    gcc.args(bugs.iter().map(|bug| format!("-D{bug}")));
    gcc.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/c/king_capture.c"));
    assert!(gcc.current_dir(&folder).status().unwrap().success());
    folder
}

/// The summaries of the findings with these bugs.
fn findings(bugs: &[&str]) -> Vec<String> {
    let folder = build(bugs);
    let report =
        run_in(folder.path(), "check p.elf --explain pattern --format json").exits(1).json();
    let findings = report["findings"].as_array().unwrap();
    findings.iter().map(|finding| finding["summary"].as_str().unwrap().to_owned()).collect()
}

#[test]
#[ignore = "needs avr-gcc"]
fn illegal_moves_that_follow_from_one_bug_are_one_finding() {
    for bug in ["BISHOP_LACKS_A_WAY", "NO_DOUBLE_STEP", "BLIND_TO_KNIGHTS"] {
        let findings = findings(&[bug]);
        assert_eq!(findings.len(), 1, "{bug}: {findings:#?}");
    }
}

#[test]
#[ignore = "needs avr-gcc"]
fn a_missing_move_does_not_hide_an_overlooked_attack() {
    let findings = findings(&["NO_DOUBLE_STEP", "BLIND_TO_KNIGHTS"]);
    let [missing, illegal] = &findings[..] else { panic!("{findings:#?}") };
    assert!(missing.contains("steps twice"), "{missing}");
    assert!(illegal.contains("that the knight on"), "{illegal}");
}

#[test]
#[ignore = "needs avr-gcc"]
fn a_missing_move_is_no_pass_though_no_list_is_read_and_no_reply_is_forced() {
    let folder = build(&["BISHOP_LACKS_A_WAY"]);
    let manifest = r#"
        format = 1
        machine = "uno"
        squares = "0x88"
        load.image = "p.elf"
        [[board]]
        at = "board"
        white = [9, 10, 11, 12, 13, 14]
        black = [17, 18, 19, 20, 21, 22]
        empty = 0
        [play]
        move = "{from}{to}"
        tests-moves = false
        ends-games = false
        typed = { legality = "pseudo-legal", castling = false, en-passant = false, under-promotion = false }
        replies = { legality = "pseudo-legal", castling = false, en-passant = false }
    "#;
    std::fs::write(folder.path().join("p.toml"), manifest).unwrap();
    let report = run_in(folder.path(), "check p.toml --count 100 --format json").exits(2).json();
    assert_eq!(report["verdict"], "in-doubt");
    assert_eq!(report["rules"]["bishop"]["black"], "not-checked", "{report}");
    assert_eq!(report["rules"]["rook"]["black"], "checked", "{report}");
}
