//! `check` on whole programs, which it plays.

use std::fs;
use std::path::Path;

use tempfile::TempDir;

use crate::support::{run, run_in};

/// Assembles the bundled CP/M program in `folder` as `p.com`.
fn assemble(folder: &Path, defines: &str) {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("asm/cpm/chess.asm");
    run_in(folder, &format!("asm '{}' --cpu z80 {defines} -o p.com", source.display())).exits(0);
}

/// A folder with the program as `p.com`, which has no bug, and its discovered manifest as `p.toml`.
fn discovered() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    assemble(folder.path(), "");
    run_in(folder.path(), "discover p.com --machine cpm").exits(0);
    folder
}

#[test]
fn the_founding_bug_is_found_in_one_step_with_keys_that_show_it() {
    let report = run("check pawn-and.com --machine cpm --count 200 --format json").exits(1).json();
    let [finding] = &report["findings"].as_array().unwrap()[..] else { panic!("{report}") };
    assert!(finding["notes"].to_string().contains("c, e and g"), "{finding}");
    assert!(finding["address"].is_number(), "{finding}");

    // The last move of the keys is one that the same program without the bug refuses.
    let keys = finding["keys"].as_str().unwrap();
    let game = run(&format!("run pawn-and.com --machine cpm --keys '{keys}'")).exits(0);
    assert!(!game.stdout.contains("not a legal move"), "{}", game.stdout);
    let moves = finding["notes"]["seen"].to_string();
    let moves = moves.rsplit(": ").next().unwrap().trim_end_matches(['"', ']']);
    run(&format!("check reference --fen startpos --moves '{moves}'")).refuses("legal");
}

#[test]
#[ignore = "slow"]
fn a_right_program_has_every_rule_checked_and_its_manifest_is_guarded() {
    let folder = discovered();
    let (folder, manifest) = (folder.path(), folder.path().join("p.toml"));
    let report = run_in(folder, "check p.toml --count 100 --format json").exits(0).json();
    for (rule, colors) in report["rules"].as_object().unwrap() {
        assert_eq!([&colors["white"], &colors["black"]], ["checked"; 2], "{rule}");
    }

    // With the kings' squares not written, only written positions fail.
    let text = fs::read_to_string(&manifest).unwrap();
    assert!(text.contains("position.white_king"));
    let wrong = text.replace("position.white_king", "4").replace("position.black_king", "60");
    fs::write(&manifest, &wrong).unwrap();
    run_in(folder, "check p.toml --count 100 --explain pattern")
        .prints("in doubt")
        .refuses("the manifest may be wrong");

    run_in(folder, "discover p.com --machine cpm").refuses("--force");
    assert_eq!(fs::read_to_string(&manifest).unwrap(), wrong);

    fs::write(&manifest, text).unwrap();
    fs::remove_file(folder.join("p.com")).unwrap();
    assemble(folder, "-D PAWN_LEAP=1");
    run_in(folder, "check p.toml --count 100").refuses("SHA-256");
}

/// A manifest for `p.com` that reads no move list.
const PLAY_ALONE: &str = r#"
    format = 1
    machine = "cpm"
    squares = "8x8"
    load.image = "p.com"
    board = [
        { at = 0x8040, white = [0, 1, 2, 3, 4, 5], black = [0, 1, 2, 3, 4, 5], empty = 6 },
        { at = 0x8000, white = 0, black = 1, empty = 6 },
    ]
    [play]
    move = "{from}{to}\r"
    promotion = "{from}{to}{piece}\r"
    setup = ["[0x8085] = position.white_king", "[0x8086] = position.black_king"]
"#;

#[test]
#[ignore = "slow"]
fn with_no_list_its_own_castling_and_under_promotion_are_seen_in_its_search() {
    let folder = tempfile::tempdir().unwrap();
    assemble(folder.path(), "");
    // Typed moves are not to be what finds the bug.
    fs::write(folder.path().join("p.toml"), format!("{PLAY_ALONE}tests-moves = false")).unwrap();
    let check = || run_in(folder.path(), "check p.toml --count 100 --explain none --format json");
    let rules = &check().exits(0).json()["rules"];
    for rule in ["kingside-castling", "queenside-castling", "under-promotion"] {
        assert_eq!(rules[rule]["black"], "checked", "{rules}");
    }

    // `pop de / call nz,attacked / pop hl / pop de / pop bc / ret` tests the square that is crossed.
    let mut image = fs::read(folder.path().join("p.com")).unwrap();
    let is_test = |code: &[u8]| matches!(code, [0xD1, 0xC4, _, _, 0xE1, 0xD1, 0xC1, 0xC9]);
    let at = image.windows(8).position(is_test).unwrap();
    image[at + 1..at + 4].fill(0);
    fs::write(folder.path().join("p.com"), image).unwrap();
    let report = check().json();
    let is_found = report["findings"].as_array().is_some_and(|it| !it.is_empty());
    assert!(is_found || report["rules"]["kingside-castling"]["black"] != "checked", "{report}");
}

#[test]
fn play_alone_finds_a_bug_with_a_manifest_of_a_few_lines() {
    let folder = tempfile::tempdir().unwrap();
    assemble(folder.path(), "-D EP_AND=1");
    fs::write(folder.path().join("p.toml"), PLAY_ALONE).unwrap();
    let fen = "4k3/p7/8/1Pp5/8/8/8/4K3 w - c6 0 1";
    run_in(folder.path(), &format!("check p.toml --fen '{fen}' --explain none"))
        .exits(1)
        .prints("b5c6");
}

#[test]
fn a_manifest_from_the_last_release_finds_what_it_found() {
    let folder = tempfile::tempdir().unwrap();
    assemble(folder.path(), "-D PAWN_LEAP=1");
    fs::rename(folder.path().join("p.com"), folder.path().join("cpm-chess.com")).unwrap();
    let stored = include_str!("../../fixtures/stored/manifest-1-discovered.toml");
    fs::write(folder.path().join("m.toml"), stored).unwrap();
    let found = run_in(folder.path(), "check m.toml --count 200 --explain pattern").exits(1);
    found.prints("1 bug").prints("the pawn's way is blocked");
}

#[test]
fn a_rule_that_is_unchecked_is_no_pass() {
    let folder = tempfile::tempdir().unwrap();
    assemble(folder.path(), "-D PAWN_LEAP=1");
    fs::rename(folder.path().join("p.com"), folder.path().join("cpm-chess.com")).unwrap();
    let stored = include_str!("../../fixtures/stored/manifest-1-discovered.toml");
    let manifest = stored.replace("unchecked = []", "unchecked = ['en-passant']");
    fs::write(folder.path().join("m.toml"), manifest).unwrap();
    let check = "check m.toml --fen '4k3/8/8/8/8/8/8/4K3 w - - 0 1'";
    run_in(folder.path(), check).refuses("not checked: en passant");
    run_in(folder.path(), &format!("{check} --allow-unchecked")).exits(0);
}
