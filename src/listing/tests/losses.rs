//! A listing that has lost a row, or has one garbled past reading, does not load with other bytes.

use super::holes::{CA65, NASM, assert_refused, loaded};

#[test]
fn a_row_that_is_lost_beside_a_line_with_no_bytes_is_missed() {
    let avra = "C:000000 e048      ldi r20,8\nC:000001 900d      ld r0,X+\n           .db 97,48\n";
    let end = "C:000003 9508      ret\n";
    assert_eq!(loaded(&format!("{avra}C:000002 6130\n{end}")), "48e00d9061300895");
    assert_refused(avra, end, "no origin says why");
}

#[test]
fn a_first_row_that_is_lost_is_missed() {
    let rest = "     5 00000007 C3                       ret\n";
    let nasm = NASM.replace("     2 00000000 B90800                   mov cx,8\n", "");
    assert_refused(&nasm, rest, "no origin says why");
    assert_refused("000000r 1                .org $0FFE\n", CA65, "no origin says why");
}

#[test]
fn a_last_row_whose_source_is_garbled_is_not_dropped() {
    let rest = "     5 00000007 1149E9                   db17, 73,-23\n";
    assert_refused(NASM, rest, "cannot be read");
}

const TASS: &str = "; 64tass Turbo Assembler Macro V1.58 listing file
.1000\ta2 08\t\tldx #$08\t ldx #8
.1002\tca\t\tdex\t\t dex
.1003\taa\t\ttax\t\t tax
";

#[test]
fn a_row_with_both_columns_garbled_is_refused() {
    assert_refused(TASS, ".1004\ta9 1D\t\t da #$10\t lda #16\n", "nothing confirms");
}

#[test]
fn a_label_after_the_last_byte_shows_that_the_listing_was_turned_off() {
    assert_refused(TASS, ".1004\t4c 09 10\tjmp $1009\t jmp later\n", "`later` at 1009");
    let rom = ".1004\t4c d2 ff\tjmp $ffd2\t jmp chrout\n";
    assert_eq!(loaded(&format!("{TASS}{rom}")), "a208caaa4cd2ff");
}

#[test]
fn a_doubled_bracket_does_not_drop_nasms_origin() {
    let rest = "     5 00000007 [0700]]0D00             here dw here,13\n";
    assert_refused(NASM, rest, "bracket too many");
}
