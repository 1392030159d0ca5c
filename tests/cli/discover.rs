//! `discover` on our own engines, with no symbols and no manifest to go by.

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;

use crate::support::{Run, run_in};

const BACK_RANK: [usize; 8] = [3, 1, 2, 4, 5, 2, 1, 3];

/// One of the bundled engines. They are libraries, so a routine that sets up a game is added.
struct Firmware {
    cpu: &'static str,
    source: &'static str,
    /// The rest of its machine file.
    machine: &'static str,
    /// The lines that store a value at an address.
    store: fn(&str, &str) -> String,
    /// Each array's name, and the codes of White's pieces, Black's, and an empty square.
    boards: &'static [(&'static str, [[u8; 6]; 2], u8)],
    /// The number of a1, and the step to the next rank.
    squares: [usize; 2],
    state: &'static [(&'static str, &'static str)],
    /// The lines before the stores, between them and `all_legal`, and the generator's name.
    frame: [&'static str; 3],
}

const I8086: Firmware = Firmware {
    cpu: "8086",
    source: "%include \"ASM/8086/main.asm\"",
    machine: "program = { start = 0, steps = ['cs = 0', 'sp = 0x8000'] }\nhook = { at = 0, steps = 'exit' }",
    store: |at, value| format!(" mov byte [{at}], {value}"),
    boards: &[(
        "board",
        [[0x43, 0x44, 0x45, 0x46, 0x47, 0x42], [0x23, 0x24, 0x25, 0x26, 0x27, 0x22]],
        0,
    )],
    squares: [0, 16],
    state: &[("side", "WHITE"), ("castling", "15"), ("en_passant", "NO_SQUARE")],
    frame: ["new_game: call reset", " ret", "generate"],
};

const Z80: Firmware = Firmware {
    cpu: "z80",
    source: " include \"ASM/z80/search.asm\"",
    machine: "",
    store: |at, value| format!(" ld a,{value}\n ld ({at}),a"),
    boards: &[("colour", [[0; 6], [1; 6]], 6), ("piece", [[0, 1, 2, 3, 4, 5]; 2], 6)],
    squares: [0, 8],
    state: &[
        ("side", "0"),
        ("rights", "15"),
        ("passant", "NO_SQUARE"),
        ("kings", "4"),
        ("kings+1", "60"),
    ],
    frame: ["new_game:", " ret\nthink: ld a,1\n jp search", "think"],
};

const MOS_6502: Firmware = Firmware {
    cpu: "6502",
    source: " .include \"ASM/6502/search.asm\"",
    machine: "program = { start = 0, steps = 'sp = 0xFF' }\nhook = { at = 0, steps = 'exit' }",
    store: |at, value| format!(" lda #{value}\n sta {at}"),
    boards: &[("board", [[9, 10, 11, 12, 13, 14], [17, 18, 19, 20, 21, 22]], 0)],
    squares: [21, 10],
    state: &[
        ("side", "WHITE"),
        ("rights", "15"),
        ("passant", "NO_SQUARE"),
        ("own_king", "25"),
        ("other_king", "95"),
    ],
    frame: ["new_game jsr initialise", " rts\nthink lda #1\n jmp search", "think"],
};

const AVR: Firmware = Firmware {
    cpu: "avr",
    source: ".include \"ASM/avr/search.asm\"",
    machine: "memory = { rom = { at = 0, size = 8192 }, ram = { at = 0x100, size = 1024 } }",
    store: |at, value| format!(" ldi r16, {value}\n sts {at}, r16"),
    boards: &[(
        "board",
        [[0x81, 0x82, 0x83, 0x84, 0x85, 0x86], [0x91, 0x92, 0x93, 0x94, 0x95, 0x96]],
        0,
    )],
    squares: [0, 16],
    state: &[
        ("rights", "WHITE_SHORT | WHITE_LONG | BLACK_SHORT | BLACK_LONG"),
        ("passant", "NOWHERE"),
    ],
    frame: ["new_game:", " ldi r23, WHITE\n ret\nthink: rcall set_up\n rjmp generate", "think"],
};

fn assert_drives_castling_and_en_passant(check: &Run) {
    let unchecked = check.stdout.lines().find(|line| line.contains("unchecked:")).unwrap_or("");
    assert!(!unchecked.contains("castling") && !unchecked.contains("en passant"), "{unchecked}");
}

impl Firmware {
    fn with_new_game(&self) -> String {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("asm");
        let include = self.source.replace("ASM", folder.to_str().unwrap());
        let mut source = format!("{include}\n{}\n", self.frame[0]);
        for (name, codes, empty) in self.boards {
            for (rank, file) in (0..64).map(|square| (square / 8, square % 8)) {
                let code = match rank {
                    0 | 7 => codes[rank / 7][BACK_RANK[file]],
                    1 | 6 => codes[rank / 6][0],
                    _ => *empty,
                };
                let at = format!("{name}+{}", self.squares[0] + self.squares[1] * rank + file);
                writeln!(source, "{}", (self.store)(&at, &code.to_string())).unwrap();
            }
        }
        self.state.iter().for_each(|(at, value)| source += &((self.store)(at, value) + "\n"));
        source + self.frame[1] + "\n"
    }

    /// Builds it as bare bytes, discovers it, and checks it.
    fn check(&self, defines: &str) -> Run {
        let folder = tempfile::tempdir().unwrap();
        let folder = folder.path();
        fs::write(folder.join("e.asm"), self.with_new_game()).unwrap();
        let machine = format!("format = 1\ncpu = '{}'\n{}", self.cpu, self.machine);
        fs::write(folder.join("m.toml"), machine).unwrap();
        let assemble = format!("asm e.asm --cpu {} {defines} -o e.hex --format json", self.cpu);
        let symbols = &run_in(folder, &assemble).exits(0).json()["symbols"];
        let calls = format!("--call {} --call {}", symbols["new_game"], symbols[self.frame[2]]);
        run_in(folder, &format!("discover e.hex --machine m.toml {calls}")).exits(0);
        run_in(folder, "check e.toml --count 600 --allow-unchecked")
    }

    fn is_discovered_with(&self, bugs: &[&str]) {
        let clean = self.check("").exits(0);
        assert_drives_castling_and_en_passant(&clean);
        for bug in bugs {
            self.check(&format!("-D {bug}=1")).exits(1);
        }
    }
}

#[test]
fn the_8086_engine_and_its_bugs_are_found() {
    I8086.is_discovered_with(&["PAWN_AND", "EP_AND"]);
}

#[test]
#[ignore = "slow"]
fn the_z80_engine_and_its_bugs_are_found() {
    Z80.is_discovered_with(&["PAWN_AND", "EP_AND"]);
}

#[test]
#[ignore = "slow"]
fn the_6502_engine_is_found() {
    MOS_6502.is_discovered_with(&[]);
}

#[test]
#[ignore = "slow"]
fn the_avr_engine_and_its_bugs_are_found() {
    AVR.is_discovered_with(&["PAWN_AND", "EP_AND"]);
}

/// A `main` for the C example that sets up a game, and then lets the engine answer each key.
const C_MAIN: &str = r#"
#include "chess.h"
#define PORT(n) (((volatile uint8_t *)CONSOLE)[n])
void node_entered(int8_t depth, int16_t alpha, int16_t beta) {}
void node_left(int16_t score) {}
static uint8_t get(void) { while (!PORT(1)) {} return PORT(0); }
static Square get_square(void) { Square file = get() - 'a'; return (file + 16 * (get() - '1')) ^ (A8_FIRST ? 0x70 : 0); }
int main(void) {
    static const uint8_t kinds[] = {ROOK, KNIGHT, BISHOP, QUEEN, KING, BISHOP, KNIGHT, ROOK};
    for (uint8_t file = 0; file < 8; file++) {
        board[file] = kinds[file], board[file + 0x70] = BLACK | kinds[file];
        board[file + 0x10] = PAWN, board[file + 0x60] = BLACK | PAWN;
    }
    /* Letting the engine's Black start turns the board upside down, and exchanges the codes. */
    side = A8_FIRST ? BLACK : WHITE;
    castling = 15, en_passant = NO_SQUARE;
    for (;;) {
        Square from = get_square(), to = get_square();
        make(from, to, EMPTY);
        start_position();
        search(1);
        if (best.from != NO_SQUARE) make(best.from, best.to, best.promotion);
    }
}
"#;

/// Builds the C example with another square map, other piece codes and no symbols, discovers it, and checks it.
fn check_c(compiler: &str, machine: &str, flags: &str, seed: u64) -> Run {
    let example = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/c");
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let files = "board.c evaluate.c generate.c key.c search.c table.c";
    for name in files.split(' ').chain(["chess.h", "cortex-m/start.c", "cortex-m/memory.ld"]) {
        fs::copy(example.join(name), folder.join(Path::new(name).file_name().unwrap())).unwrap();
    }
    let header = fs::read_to_string(folder.join("chess.h")).unwrap();
    let black = 8 << fastrand::Rng::with_seed(seed).u32(1..4);
    assert!(header.contains("BLACK = 8 "));
    let header = header.replace("BLACK = 8 ", &format!("BLACK = {black} "));
    fs::write(folder.join("chess.h"), header).unwrap();
    fs::write(folder.join("main.c"), C_MAIN).unwrap();
    let generator = fs::read_to_string(folder.join("generate.c")).unwrap();
    let generator =
        generator.replace("#define LAST_PROMOTION BISHOP", "#define LAST_PROMOTION PLANT_FAULT");
    fs::write(folder.join("generate.c"), generator).unwrap();
    let command = format!("{compiler} {flags} -DA8_FIRST={} main.c {files} -lgcc", seed % 2);
    build_and_check(folder, &command, machine)
}

/// Runs a compiler's command, and discovers and checks what it has built, with no symbols.
fn build_and_check(folder: &Path, command: &str, machine: &str) -> Run {
    fs::write(folder.join("m.toml"), machine).unwrap();
    let mut words = command.split_whitespace().chain(["-s", "-o", "e.elf"]);
    let mut build = Command::new(words.next().unwrap());
    assert!(build.args(words).current_dir(folder).status().unwrap().success());
    run_in(folder, "discover e.elf --machine m.toml").exits(0);
    run_in(folder, "check e.toml --count 600 --explain pattern")
}

const AVR_GCC: &str = "avr-gcc -mmcu=atmega1284p -DCONSOLE=0x8000";

fn avr_machine() -> String {
    c_machine("avr", 0, [0x100, 0x4000], 0x8000)
}

fn c_machine(cpu: &str, rom: u32, ram: [u32; 2], console: u32) -> String {
    format!(
        "format = 1\ncpu = '{cpu}'\nmemory.rom = {{ at = {rom}, size = 0x20000 }}\n\
         memory.ram = {{ at = {}, size = {} }}\n\
         device = [{{ at = {console}, read = 'key' }}, {{ at = {}, read = {{ ready = 1, idle = 0 }} }}]",
        ram[0],
        ram[1],
        console + 1
    )
}

/// Each level comes with the last piece that a pawn may become in its planted build.
fn assert_finds_the_c_example(compiler: &str, machine: &str, levels: [(&str, &str); 2]) {
    for (seed, (level, last)) in (0..).zip(levels) {
        let clean = check_c(compiler, machine, level, seed).exits(0);
        assert!(!clean.stdout.contains("unchecked"), "{level}: {}", clean.stdout);
        let planted = check_c(compiler, machine, &format!("{level} -DPLANT_FAULT={last}"), seed);
        planted.exits(1).prints("1 bug").prints("promotes to a knight");
    }
}

#[test]
#[ignore = "needs gcc for the AVR"]
fn the_c_example_and_its_bug_are_found_on_the_avr() {
    assert_finds_the_c_example(
        AVR_GCC,
        &avr_machine(),
        [("-Os", "BISHOP"), ("-O2", "(board[to]?BISHOP:KNIGHT)")],
    );
}

#[test]
#[ignore = "needs gcc for Arm"]
fn the_c_example_and_its_bug_are_found_on_a_cortex_m() {
    let compiler = "arm-none-eabi-gcc -mcpu=cortex-m0plus -ffreestanding -nostdlib -T memory.ld \
        -DCONSOLE=0x40000000 start.c";
    let machine = c_machine("cortex-m", 0x1000_0000, [0x2000_0000, 0x8000], 0x4000_0000);
    assert_finds_the_c_example(
        compiler,
        &machine,
        [("-O0", "(side?BISHOP:KNIGHT)"), ("-O3", "BISHOP")],
    );
}

#[test]
#[ignore = "needs gcc for the AVR"]
fn a_board_of_slot_numbers_is_found_and_so_is_castling_that_forgets_the_rooks() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/discover/slots.c");
    let check = |flags: &str| {
        let folder = tempfile::tempdir().unwrap();
        fs::copy(&source, folder.path().join("e.c")).unwrap();
        let command = format!("{AVR_GCC} -Os -fno-inline {flags} e.c");
        build_and_check(folder.path(), &command, &avr_machine())
    };
    check("").exits(0);
    check("-DKING_FLAG").exits(1).prints("has no right to castle");
}

#[test]
#[ignore = "needs gcc for the AVR"]
fn a_main_loop_that_tests_every_typed_move_is_a_generator() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/discover/typed.c");
    let check = |flags: &str| {
        let folder = tempfile::tempdir().unwrap();
        fs::copy(&source, folder.path().join("e.c")).unwrap();
        let command = format!("{AVR_GCC} -O2 -fno-inline {flags} e.c");
        build_and_check(folder.path(), &command, &avr_machine())
    };
    check("").exits(0);
    check("-DLEAP").exits(1).prints("1 bug").prints("the pawn's way is blocked");
}

#[test]
#[ignore = "slow"]
fn a_program_that_moves_first_is_answered_as_black() {
    let (root, folder) = (Path::new(env!("CARGO_MANIFEST_DIR")), tempfile::tempdir().unwrap());
    let (sources, folder) = (root.join("asm/cpm"), folder.path());
    let read = |name| fs::read_to_string(sources.join(name)).unwrap();
    let game = read("game.asm").replace("call new_game\n", "call new_game\n jr my_turn\n");
    let main = read("chess.asm").replace("../z80", root.join("asm/z80").to_str().unwrap());
    for (name, text) in [("p.asm", main), ("game.asm", game), ("console.asm", read("console.asm"))]
    {
        fs::write(folder.join(name), text).unwrap();
    }
    run_in(folder, "asm p.asm --cpu z80 -o p.com").exits(0);
    run_in(folder, r"discover p.com --machine cpm --move 'a2a3=a2a3\r'").refuses("one of Black's");
    run_in(folder, "discover p.com --machine cpm").exits(0).prints("followed a7a6");
    assert_drives_castling_and_en_passant(&run_in(folder, "check p.toml --count 100").exits(0));
}

#[test]
fn a_program_that_is_no_chess_is_refused_with_its_last_words() {
    let folder = tempfile::tempdir().unwrap();
    let source = " org 100h\ngo: ld de,ask\n ld c,9\n call 5\n ld c,1\n call 5\n jr go\n\
        ask: db 'Guess my number $'";
    fs::write(folder.path().join("p.asm"), source).unwrap();
    run_in(folder.path(), "asm p.asm --cpu z80 -o p.com").exits(0);
    let refusal = run_in(folder.path(), "discover p.com --machine cpm").refuses("start position");
    refusal.refuses("Guess my number");
    assert!(!folder.path().join("p.toml").exists());
}

#[test]
fn the_bundled_program_is_discovered_and_its_planted_bug_found() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    run_in(folder, "discover cpm-chess.com --machine cpm").exits(0).prints("Wrote cpm-chess.toml");
    let report = run_in(folder, "check cpm-chess.toml --count 100 --format json").exits(1).json();
    let [finding] = &report["findings"].as_array().unwrap()[..] else { panic!("{report}") };
    let leap = finding["extra"][0].as_str().unwrap().as_bytes();
    assert!(leap[0] == leap[2] && leap[1].abs_diff(leap[3]) == 2, "{finding}");
    assert!(finding["keys"].is_string(), "{finding}");
}

#[test]
fn keys_that_make_no_move_are_refused_with_the_programs_answer() {
    let folder = tempfile::tempdir().unwrap();
    let wrong = r"discover cpm-chess.com --machine cpm --move 'a2a3=a2a5\r'";
    run_in(folder.path(), wrong).refuses("did not make that move").refuses("not a legal move");
}

#[test]
fn a_file_that_discover_did_not_write_is_kept() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("cpm-chess.toml"), "mine").unwrap();
    run_in(folder.path(), "discover cpm-chess.com --machine cpm").refuses("--force");
    assert_eq!(fs::read(folder.path().join("cpm-chess.toml")).unwrap(), b"mine");
}
