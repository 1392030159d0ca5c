//! Refereed games, between engines and with a person.

use std::fs;

use serde_json::{Value, json};

use crate::support::{run, run_in, run_on};

/// The one finding of a move by `search-avr`, with `from` changed to `to` in its manifest.
fn finding_with(from: &str, to: &str, fen: &str) -> (Value, Value) {
    let root = env!("CARGO_MANIFEST_DIR");
    let manifest = fs::read_to_string(format!("{root}/roms/search-avr.toml")).unwrap();
    assert!(manifest.contains(from));
    let folder = tempfile::tempdir().unwrap();
    let manifest =
        manifest.replace("../asm", &format!("{root}/asm").replace('\\', "/")).replacen(from, to, 1);
    fs::write(folder.path().join("engine.toml"), manifest).unwrap();
    let command = format!("play engine.toml reference --fen '{fen}' --max-moves 1 --format json");
    let report = run_in(folder.path(), &command).exits(1).json();
    assert_eq!(report["findings"].as_array().unwrap().len(), 1, "{report}");
    (report["findings"][0].clone(), report["games"][0]["ending"].clone())
}

#[test]
fn a_seeded_run_finds_an_illegal_move_and_its_pgn_reads_back() {
    let folder = tempfile::tempdir().unwrap();
    let command =
        "play search-avr@pawn-and search-z80 --depth 1 --games 2 --random-plies 100 --max-moves 10";
    let report =
        run_in(folder.path(), &format!("{command} --pgn games.pgn --format json")).exits(1).json();
    let finding = &report["findings"][0];
    assert_eq!((&finding["kind"], &finding["cause"]), (&json!("moves"), &json!("illegal move")));
    let board: cozy_chess::Board = finding["fen"].as_str().unwrap().parse().unwrap();
    assert!(!board.is_legal(finding["extra"][0].as_str().unwrap().parse().unwrap()));
    run(finding["repro"].as_str().unwrap().strip_prefix("retroperft ").unwrap()).exits(1);

    let games = report["games"].as_array().unwrap().iter();
    let positions: usize = games.map(|game| game["moves"].as_array().unwrap().len() + 1).sum();
    let read =
        run_in(folder.path(), "check reference --positions games.pgn --depth 1 --format json");
    assert_eq!(read.exits(0).json()["positions"], positions);
}

#[test]
fn the_seed_decides_the_games_and_the_jobs_do_not() {
    let games = |flags| {
        let command = "play reference reference --depth 1 --games 4 --max-moves 9 --format json";
        run(&format!("{command} {flags}")).exits(0).json()["games"].clone()
    };
    assert_eq!(games("--jobs 1"), games("--jobs 3"));
    assert_ne!(games("--seed 0"), games("--seed 1"));
    assert_ne!(games("")[0]["moves"], games("")[1]["moves"]);
}

#[test]
fn with_alternate_each_player_gets_each_side_of_an_opening() {
    let command = "play search-avr@pawn-and reference --fen '8/8/3k4/3P4/4P3/8/8/K7 b - - 0 1'";
    let report = run(&format!("{command} --alternate --max-moves 1 --format json")).exits(1).json();
    assert_eq!(report["games"][0]["ending"], "move limit");
    assert_eq!(report["games"][1]["black"], "search-avr@pawn-and");
    assert_eq!(report["games"][1]["result"], "1-0");
    assert_eq!(report["score"], json!([0.5, 1.5]));
}

#[test]
fn a_false_resignation_is_a_finding() {
    let fen = "1r5k/8/2n5/8/K6r/8/3P4/1n6 w - - 0 1";
    let (finding, ending) = finding_with("[best_from] != NOWHERE", "0", fen);
    assert_eq!((&finding["fen"], &finding["missing"]), (&json!(fen), &json!(["d2d4"])));
    assert_eq!(ending, "false resignation");
}

#[test]
fn a_false_mate_is_a_finding_and_the_game_goes_on() {
    let (finding, ending) = finding_with("i16(r25 << 8 | r24)", "14999", "startpos");
    assert_eq!(finding["summary"], "engine.toml claims a false mate in 1 with g1f3");
    assert_eq!(ending, "move limit");
}

#[test]
fn a_guard_bug_loses_the_game_and_an_overrun_does_not() {
    let (finding, ending) = finding_with("[search]\n", "[search]\nbudget = 50\n", "startpos");
    assert_eq!((&finding["kind"], ending), (&json!("fault"), json!("engine fault")));
    let small_stack = "stack = { at = \"stack + STACK_SIZE - 4\", size = 4 }\n#";
    let (finding, ending) = finding_with("stack = {", small_stack, "startpos");
    assert_eq!((&finding["kind"], ending), (&json!("fault"), json!("move limit")));
}

#[test]
fn move_time_is_the_real_machine_s() {
    let folder = tempfile::tempdir().unwrap();
    let command =
        "play search-avr search-6502 --fen startpos --max-moves 1 --move-time 0.2 --pgn g";
    run_in(folder.path(), command).exits(0);
    let pgn = fs::read_to_string(folder.path().join("g")).unwrap();
    assert!(pgn.contains("1. Nf3 {+0.00/2 ") && pgn.contains("1... Nf6 {+0.00/1 "), "{pgn}");
}

#[test]
fn a_person_types_san_or_uci_and_takes_back() {
    let typed = "back\nf3\ne2e4\nnonsense\ne5\nback\ne7e5\ng4\nQh4\n";
    let game = run_on("play human human", typed).exits(0).prints("no move to take back");
    let game = game.prints("e2e4 is not legal").prints("`nonsense` is not a move");
    game.prints("0-1: checkmate").prints("1. f3 e5 2. g4 Qh4# {checkmate} 0-1");
}

#[test]
fn taking_back_against_an_engine_undoes_its_reply_too() {
    let command = "play reference human --depth 1 --format json";
    let game = run_on(command, "a6\nback\nh6\nresign\n").exits(0);
    assert!(game.stderr.contains("h g f e d c b a"), "{}", game.stderr);
    assert_eq!(game.json()["games"][0]["moves"], json!(["g1f3", "h7h6", "e2e4"]));
    assert_eq!(game.json()["games"][0]["result"], "1-0");
}

#[test]
fn what_cannot_be_played_is_refused() {
    run("play gen-8086 human").refuses("gen-8086 has no search");
    run("play human reference --games 2").refuses("one game at a time");
    run("play reference reference --real-time").refuses("clock-hz");
    run("play reference roms/search-avr.toml --pgn roms/search-avr.toml").refuses("uses that file");
    run("play reference sargon --image no-such-image").refuses("no-such-image");
}

#[test]
fn a_log_does_not_change_which_player_gets_the_image() {
    let folder = tempfile::tempdir().unwrap();
    run_in(folder.path(), "play reference sargon --image no-such-image --log game.log")
        .refuses("no-such-image");
}
