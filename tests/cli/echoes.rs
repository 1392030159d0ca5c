//! A played program's bug is one finding, whichever methods of checking show it.

use std::process::Command;

use crate::support::{Run, run_in};

/// Checks `fixtures/c/king_capture.c`, built with these bugs.
fn check(bugs: &[&str]) -> Run {
    let folder = tempfile::tempdir().unwrap();
    let mut gcc = Command::new("avr-gcc");
    gcc.args(["-mmcu=atmega328p", "-Os", "-std=gnu99", "-o", "p.elf"]);
    gcc.args(bugs.iter().map(|bug| format!("-D{bug}")));
    gcc.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/c/king_capture.c"));
    assert!(gcc.current_dir(&folder).status().unwrap().success());
    run_in(folder.path(), "check p.elf --explain pattern --format json")
}

/// The summaries of the findings with these bugs.
fn findings(bugs: &[&str]) -> Vec<String> {
    let report = check(bugs).exits(1).json();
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
fn bugs_that_hide_the_check_test_and_the_list_are_no_pass() {
    let report = check(&["BISHOP_LACKS_A_WAY", "BLIND_TO_KNIGHTS"]).exits(2).json();
    assert_eq!(report["verdict"], "in-doubt");
    assert_eq!(report["rules"]["bishop"]["black"], "not-checked", "{report}");
}
