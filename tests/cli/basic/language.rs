//! What listings print, and how they fail.

use std::fs;

use super::{run_listing, tidied};
use crate::support::run_in;

/// The title, the listing and the output of each program in a file of `fixtures/basic`.
pub fn cases(dialect: &str) -> Vec<[String; 3]> {
    let path = format!("{}/fixtures/basic/{dialect}.txt", env!("CARGO_MANIFEST_DIR"));
    let text = fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    let case = |text: &str| {
        let (title, rest) = text.split_once('\n').unwrap();
        let (listing, output) = rest.split_once("\n--\n").unwrap();
        [title.to_owned(), format!("{listing}\n"), tidied(output)]
    };
    text.split("\n== ").skip(1).map(case).collect()
}

#[test]
fn each_dialect_prints_what_its_own_interpreter_does() {
    for dialect in ["microsoft", "quickbasic", "mmbasic"] {
        let cases = cases(dialect);
        assert!(cases.len() >= 10);
        for [title, listing, output] in cases {
            let run = run_listing(listing, &format!("--dialect {dialect}")).exits(0);
            assert_eq!((tidied(&run.stdout), &*run.stderr), (output, ""), "{dialect}: {title}");
        }
    }
}

#[test]
fn the_way_that_a_listing_was_saved_makes_no_difference() {
    let clean =
        "10 DEFINT A-Z: FOR I=1 TO 3\n20 IF I<>2 THEN PRINT I*I;\n30 NEXT I: REM IT'S OVER\n";
    let saved = [
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.to_lowercase(),
        format!("  {}", clean.replace('\n', "\n\n\t ")),
        format!("{clean}\x1A40 PRINT \"LEFT ON THE DISK\"\n"),
        format!("\u{FEFF}{clean}"),
        clean.replace(' ', "").replace("PRINT", "?"),
    ];
    for listing in saved {
        assert_eq!(tidied(&run_listing(&listing, "").exits(0).stdout), " 1  9", "{listing:?}");
    }
}

#[test]
fn a_tokenised_file_is_named_as_such() {
    run_listing(b"\xFF\x7A\x12\x0A\x00\x91 \x12\x00\x00\x00", "")
        .refuses("tokenised program saved by GW");
    run_listing(b"\x01\x08\x09\x08\x0A\x00\x99\x31\x00\x00\x00", "").refuses("saved by Commodore");
    run_listing("Dear reader,\n", "").refuses("holds no BASIC program");
}

#[test]
fn a_line_that_two_dialects_read_differently_needs_a_choice() {
    let listings = [
        ("10 I=2\n20 IF (I AND 7) AND (I=2) THEN PRINT \"yes\" ELSE PRINT \"no\"\n", "yes", "no"),
        ("10 I=1\n20 IF I=1 OR I=2 AND I=3 THEN PRINT \"yes\" ELSE PRINT \"no\"\n", "yes", "no"),
        ("10 I=1\n20 IF NOT I THEN PRINT \"yes\" ELSE PRINT \"no\"\n", "yes", "no"),
    ];
    for (listing, microsoft, mmbasic) in listings {
        run_listing(listing, "").refuses("--dialect mmbasic").refuses("chess.bas:2");
        run_listing(listing, "--dialect microsoft").exits(0).prints(microsoft);
        run_listing(listing, "--dialect mmbasic").exits(0).prints(mmbasic);
    }
    let names = "10 ROW=1:ROOK=2:PRINTROW\n";
    run_listing(names, "").refuses("would run this line differently");
    run_listing(names, "--dialect microsoft").prints(" 1");
    run_listing(names, "--dialect commodore").prints(" 2");
}

#[test]
fn a_value_on_which_dialects_differ_needs_a_choice_when_it_comes() {
    let rounds = "10 DIM A(5)\n20 INPUT X: A(X)=1\n30 PRINT A(2)*10+A(3)\n";
    run_listing(rounds, r"--keys '2\r'").exits(0).prints(" 10");
    run_listing(rounds, r"--keys '2.7\r'").refuses("needs `--dialect`").refuses("chess.bas:2");
    run_listing(rounds, r"--keys '2.7\r' --dialect microsoft").prints("\n 1 ");
    run_listing(rounds, r"--keys '2.7\r' --dialect trs-80").prints("\n 10");

    let empty = "10 FOR I=1 TO 0: N=N+1: NEXT: PRINT N\n";
    run_listing(empty, "").refuses("starts past its limit");
    run_listing(empty, "--dialect microsoft").prints(" 0");
    run_listing(empty, "--dialect commodore").prints(" 1");
}

#[test]
fn a_guess_at_the_dialect_makes_no_crash_of_an_overflow() {
    let divides = "10 PRINT SGN(1/A)\n";
    run_listing(divides, "").refuses("differ on an overflow").refuses("chess.bas:1");
    run_listing(divides, "--dialect microsoft").exits(0).prints(" 1");
    run_listing(divides, "--dialect commodore").refuses("divides by zero");

    let wide = "a% = 40000\nPRINT a%\n";
    run_listing(wide, "").refuses("differ on an overflow");
    run_listing(wide, "--dialect mmbasic").exits(0).prints("40000");
}

#[test]
fn a_listing_that_shows_its_dialect_needs_no_choice() {
    let shown = [
        ("Option Explicit\nPrint 2 And (1=1)\n", " 0"),
        ("DIM SHARED a\nPRINT 2 AND (1=1)\n", " 2"),
        ("10 KEY OFF:FORI=2TO2:PRINTIAND(1=1):NEXT\n", " 2"),
    ];
    for (listing, output) in shown {
        let run = run_listing(listing, "").exits(0);
        assert_eq!((&*tidied(&run.stdout), &*run.stderr), (output, ""));
    }
}

#[test]
fn an_error_is_reported_at_its_line_and_only_if_it_is_reached() {
    let errors = [
        ("A(11)=1", "subscript that is out of range"),
        ("A%=32768", "overflows its type"),
        ("GOSUB 20", "overflows its stack"),
        ("A=1 MOD A", "cannot make a float"),
        ("A%=1/A", "overflows its type"),
        ("RETURN", "RETURN without GOSUB"),
        ("NEXT", "NEXT without FOR"),
        ("GOTO 99", "a line that does not exist"),
        ("READ A", "past its last DATA"),
        ("A=ASC(\"\")", "argument that is out of range"),
        ("A=LOG(PEEK(214))", "fails after a PEEK"),
        ("A=USR(0)", "needs machine code"),
        ("CALL A", "needs machine code"),
        ("A=(1", "could not be read"),
        ("OPEN \"../chess.bas\" FOR INPUT AS 1", "does not lie beside the listing"),
    ];
    for (statement, message) in errors {
        let listing = format!("10 INPUT R: IF R=0 THEN PRINT \"done\": END\n20 {statement}\n");
        run_listing(&listing, r"--dialect microsoft --keys '0\r'").exits(0).prints("done");
        let run = run_listing(&listing, r"--dialect microsoft --keys '1\r'");
        run.refuses(message).refuses("chess.bas:2");
    }
    run_listing("'$INCLUDE: 'RULES.BI'\nPRINT KING\n", "").refuses("chess.bas:1");
    run_listing("a% = 200\nPRINT a% * a%\n", "--dialect quickbasic").refuses("overflows its type");
}

#[test]
fn keys_reach_input_and_inkey_and_drawing_does_nothing() {
    let listing = "10 CLS: COLOR 7,0: LINE (1,1)-(9,9),2,BF: SOUND 440,1: POKE 1047,64\n\
        20 INPUT \"TWO\";A,B$: LINE INPUT C$\n\
        30 K$=INKEY$: IF K$=\"\" THEN 30\n\
        40 T=TIMER: WHILE TIMER<T+2: WEND\n\
        50 PRINT A;B$;C$;K$;INPUT$(2)\n";
    let run = run_listing(listing, r#"--dialect microsoft --keys 'x,y\r1,"a,b"\rc,d\refg'"#);
    let output = "TWO? x,y\n?Redo from start\nTWO? 1,\"a,b\"\nc,d\n 1 a,bc,defg";
    assert_eq!(tidied(&run.exits(0).stdout), output);
}

#[test]
fn a_file_beside_the_listing_can_be_read_and_none_is_written() {
    let folder = tempfile::tempdir().unwrap();
    let listing = "OPEN \"book.txt\" FOR INPUT AS #1\nINPUT #1, move$, count\n\
        DO UNTIL EOF(1): LINE INPUT #1, rest$: LOOP\nPRINT move$; count; rest$\n\
        OPEN \"book.txt\" FOR OUTPUT AS #2: PRINT #2, \"lost\": CLOSE\n";
    fs::write(folder.path().join("chess.bas"), listing).unwrap();
    fs::write(folder.path().join("book.txt"), "e2e4, 3\r\nd2d4, 2\r\n").unwrap();
    run_in(folder.path(), "run chess.bas --dialect quickbasic").exits(0).prints("e2e4 3 d2d4, 2");
    assert_eq!(fs::read(folder.path().join("book.txt")).unwrap(), b"e2e4, 3\r\nd2d4, 2\r\n");
}

#[test]
fn a_loop_that_prints_its_prompt_each_time_round_waits_for_a_key() {
    let listing =
        "10 LOCATE 1,1: PRINT \"MOVE?\": K$=INKEY$: IF K$=\"\" THEN 10\n20 PRINT \"GOT \";K$\n";
    run_listing(listing, "--dialect microsoft --keys e --timeout 20").exits(0).prints("GOT e");
}

#[test]
fn a_poke_that_redraws_the_screen_is_no_error() {
    let listing = "10 POKE 1024,PEEK(1024)-64: PRINT \"done\"\n";
    run_listing(listing, "--dialect commodore").exits(0).prints("done");
}

#[test]
fn the_rest_of_a_wrapped_line_does_not_pass_for_another_line() {
    for rest in ["5", "30", "90"] {
        let listing = format!("10 A=1\n20 IF A=0 THEN\n{rest}\n30 PRINT A\n90 END\n");
        run_listing(listing, "--dialect microsoft").refuses("broken in two").refuses("chess.bas:3");
    }
    let patched = "10 A=1\n30 PRINT A\n20 A=2\n";
    run_listing(patched, "--dialect microsoft").exits(0).prints(" 2");
}

/// The heading and the small letters are those of VICE's `petcat`. In PETSCII, `a` has code 65.
#[test]
fn a_listing_from_petcat_is_commodore_basic_with_its_letters_in_petscii() {
    let listing = "\n\n;chess.prg ==0801==\n   10 reada$:inputb$:data rook\n   \
        20 printasc(\"a\");asc(b$)-64;b$=\"e2\";a$\n";
    run_listing(listing, r"--keys 'E2\r'").exits(0).prints(" 65  5 -1 ROOK");
    run_listing("!- Import of : chess.prg\n10 PRINT 7\n", "--dialect commodore")
        .exits(0)
        .prints(" 7");
}

/// Address 198 holds the number of keys in the C64's keyboard buffer.
#[test]
fn a_commodore_listing_can_wait_for_a_key_before_it_gets_one() {
    let listing = "10 WAIT53265,128:POKE198,0:WAIT198,1:GETA$:PRINTASC(A$)\n";
    run_listing(listing, "--keys E").exits(0).prints(" 69");
}

#[test]
fn qb64_s_statements_for_its_window_do_nothing() {
    let listing =
        "_TITLE \"Chess\"\nDO: _LIMIT 60: k$ = INKEY$: LOOP WHILE k$ = \"\"\nPRINT k$; 1\n";
    run_listing(listing, "--dialect quickbasic --keys e").exits(0).prints("e 1");
}

/// Device 0 is the keyboard and device 8 a disk drive. 58732 is the ROM's routine to place the cursor.
#[test]
fn a_commodore_listing_can_place_the_cursor_and_read_the_keyboard_as_a_file() {
    let listing = "10 POKE214,5:SYS58732:OPEN1,0:INPUT#1,A$:CLOSE1:PRINTLEN(A$)\n";
    assert_eq!(tidied(&run_listing(listing, r"--keys 'E2E4\r'").exits(0).stdout), "E2E4\n 4");
    for other in ["SYS49152", "SYS58732+A", "OPEN1,8,2,\"BOOK\""] {
        run_listing(format!("10 {other}:PRINT1\n"), "--dialect commodore")
            .refuses("needs machine code");
    }
}

#[test]
fn a_line_that_ends_in_an_underscore_is_continued_unless_that_is_text() {
    let listing = "a = 1 + _\n  2 + _\n  4\n' ___ _\nPRINT a; \"_ _\nPRINT a / b\n";
    let run = run_listing(listing, "--dialect quickbasic").refuses("chess.bas:6");
    assert_eq!(tidied(&run.stdout), " 7 _ _");
}
