//! A listing loads with the bytes that its assembler wrote, or is refused. The layouts are those of
//! the assemblers that the tests name.

use crate::diagnostic::SourceFile;
use crate::listing::{Column, Options, load};

pub(super) const Z80: &str = "\
1    8000 06 08         ld b,8
2    8002 21 00 40      ld hl,4000h
3    8005 7E            ld a,(hl)
4    8006 23            inc hl
";
pub(super) const CA65: &str = "\
001000  1  A2 08         ldx #8
001002  1  BD 00 40      lda $4000,x
001005  1  29 07         and #7
001007  1  CA            dex
";
pub(super) const NASM: &str = "\
     1                                   org 100h
     2 00000000 B90800                   mov cx,8
     3 00000003 BE0040                   mov si,4000h
     4 00000006 AC                       lodsb
";
const JWASM: &str = "\
JWasm v2.21
0000                            .code
0100 B90800                     go: mov cx,8
0103 BE0040                      mov si,4000h
0106 AC                          lodsb
";

/// A clean listing's bytes in hex, or its refusal.
#[track_caller]
pub(super) fn loaded(text: &str) -> String {
    match load(&SourceFile::new("a.lst", text), &Options::default(), Column::Hex) {
        Ok(loaded) => {
            assert_eq!(super::summaries(&loaded.audit), []);
            loaded.binary().map_or_else(str::to_owned, hex::encode)
        }
        Err(error) => error.message,
    }
}

#[track_caller]
pub(super) fn assert_refused(start: &str, rest: &str, why: &str) {
    let given = loaded(&format!("{start}{rest}"));
    assert!(given.contains("cannot be loaded") && given.contains(why), "{given}");
}

#[test]
fn pasmo_shows_data_without_its_source() {
    let text = "8000:0608\tLD B, 08\n8002:210040\tLD HL, 4000\n8005:7E\t\tLD A, (HL)\n\
        8006:01020304\tDEFB of 6 bytes\n800A:0506\n800C:C9\t\tRET\n";
    assert_eq!(loaded(text), "06082100407e010203040506c9");
}

#[test]
fn z80asm_shows_dots_for_text_and_filling() {
    let text = "8000 06 08\t\t ld b,8\n8002 21 00 40\t\t ld hl,4000h\n8005 7e\t\t\t ld a,(hl)\n\
        8006 .. 00\t\t db \"ab\",0\n8009 0x07...\t\t ds 3,7\n800c c9\t\t\t ret\n";
    assert_eq!(loaded(text), "06082100407e616200070707c9");
}

#[test]
fn dasm_cuts_its_rows_and_stores_no_uninitialised_segment() {
    let text = "      1 U0080\t\t       00 00\t   side\t      ds\t2
      2  1000\t\t\t\t\t      org\t$1000
      3  1000\t\t       a5 80\t\t      lda\tside
      4  1002\t\t       e8\t\t      inx
      5  1003\t\t       4c 00 10 \t      jmp\t$1000
      6  1006\t\t       01 02 03 04*Steps      .byte.b\t1,2,3,4,5
      7  100b\t\t       60\t\t      rts
";
    assert_eq!(loaded(text), "a580e84c0010010203040560");
}

#[test]
fn sjasmplus_joins_the_marks_of_deep_includes_to_the_address() {
    let text = format!("{Z80}1+++8007 3E 01         ld a,1\n5    8009 C9            ret\n");
    assert_eq!(loaded(&text), "06082100407e233e01c9");
}

#[test]
fn ca65_leaves_out_the_end_of_a_text() {
    let rest = "\
001008  1  61 62 63 64   .asciiz \"abcdefghijklm\"
00100C  1  65 66 67 68
001010  1  69 6A 6B 6C
001016  1  60            rts
";
    let end = "6162636465666768696a6b6c6d0060";
    assert_eq!(loaded(&format!("{CA65}{rest}")), format!("a208bd00402907ca{end}"));
}

#[test]
fn bytes_that_are_left_out_are_not_guessed() {
    let rows = "00100C  1  05 06 07 08\n001010  1  09 0A 0B 0C\n001015  1  60            rts\n";
    let cut = |source| format!("001008  1  01 02 03 04   {source}\n{rows}");
    let list = ".byte 1,2,3,4,5,6,7,8,9,10,11,12";
    assert_refused(CA65, &cut(format!("{list},1+2<<2")), "cannot be told");
    assert_refused(CA65, &cut(format!("{list},elsewhere")), "cannot be told");
    assert_refused(CA65, &cut("table".to_owned()), "neither column");
    assert_refused(Z80, "5    8007               incbin \"font.bin\"\n", "neither column");
    let rest = "     5                                  [list -]
     9 00000009 C3                       ret\n";
    assert_refused(NASM, rest, "not listed");
}

#[test]
fn code_that_is_stored_elsewhere_than_it_runs_is_refused() {
    let rest = "5    8007               disp #C000\n6    C000 C9            ret\n";
    assert_refused(Z80, rest, "stored elsewhere");
}

#[test]
fn addresses_that_a_linker_has_yet_to_give_are_refused() {
    let rest = "     5 00000007 A0[0000]                 mov al,[side]
     6                                  section .bss
     7 00000000 ??                      side resb 1\n";
    assert_refused(NASM, rest, "yet to be linked");
    assert_refused(JWASM, "0107 0000                        dw go\n", "yet to be linked");
    let rest = "0000                            .data\n0000 0102                       v db 1,2\n";
    assert_refused(JWASM, rest, "yet to be linked");
}

#[test]
fn two_characters_in_a_word_need_a_witness_to_their_order() {
    let start = "  0000'   3E 01       \tld a,1\n  0002'   7E          \tld a,(hl)\n";
    let word = "  0003'   6162        \tdw 'ab'\n";
    assert_refused(start, word, "order of the bytes");
    let witness = "  0005'   21 1234     \tld hl,1234h\n";
    assert_eq!(loaded(&format!("{start}{word}{witness}")), "3e017e6261213412");
}

#[test]
fn code_or_filling_that_was_not_listed_is_missed() {
    let avra =
        "C:000000 e048      ldi r20,8\nC:000001 900d      ld r0,X+\nC:000002 9508      ret\n";
    let summary = |last| format!("   code      :  Start = 0x0000, End = 0x000{last}, Length\n");
    assert_eq!(loaded(&format!("{avra}{}", summary(2))), "48e00d900895");
    assert_refused(avra, &summary(4), "not listed");
    let tass =
        ".1000\ta2 08\t\tldx #$08\t ldx #8\n.1002\tca\t\tdex\t\t dex\n.1003\taa\t\ttax\t\t tax\n";
    assert_refused(tass, ".1010\t60\t\trts\t\t rts\n", "--verbose-list");
    let dasm = "      3  1000\t\t       e8\t\t      inx
      4  1008\t\t       09 09 09 09*\t      align\t8,9
      5  1008\t\t       a9 01\t\t      lda\t#1
      6  100a\t\t       aa\t\t      tax
";
    assert_refused(dasm, "      7  100b\t\t       c8\t\t      iny\n", "neither column");
}

const TASS: &str = "\
.1000\ta2 08\t\tldx #$08\t ldx #8
.1002\tca\t\tdex\t\t dex
.1003\taa\t\ttax\t\t tax
";
const DASM: &str = "\
------- FILE a.asm LEVEL 1 PASS 2
      2  1000\t\t\t\t\t      org\t$1000
      3  1000\t\t       a2 08\t\t      ldx\t#8
      4  1002\t\t       ca\t\t      dex
      5  1003\t\t       aa\t\t      tax
";

#[test]
fn a_label_that_looks_like_hex_is_no_byte() {
    let rest = ">1004\t\t\t\t\tab .byte ?\n.1005\t\t\t\t\tbe\n>1005\t\t\t\t\tb1 .word ?\n\
        >1007\t\t\t\t\tff .fill 2\n.1009\tea\t\tnop\t\t nop\n";
    assert_eq!(loaded(&format!("{TASS}{rest}")), "a208caaa0000000000ea");
    let rest = ">1004 ab .byte ?\n>1005 ff .fill 2\n.1007 ea nop nop\n";
    assert_eq!(loaded(&format!("{TASS}{rest}")), "a208caaa000000ea");
}

#[test]
fn a_last_row_that_may_be_cut_is_refused() {
    let rest = "      6  1004\t\t       50 4e 42 52*t\t      .byte.b\t'P,'N,'B,'R,'Q,'K\n";
    assert_refused(DASM, rest, "neither column");
    let rest = "001008  1  01 02 03 04   .byte 1,2,3,4,5,6,7,8,9,10,11,12,7 .mod 4\n\
        00100C  1  05 06 07 08\n001010  1  09 0A 0B 0C\n001014  1\n";
    assert_refused(CA65, rest, "neither column");
}

#[test]
fn nasm_has_directives_in_brackets() {
    let start = NASM.replace("org 100h", "[org 0x7c00]");
    let rest = "     5 00000007 [0700]                   t: dw t\n";
    assert_eq!(loaded(&format!("{start}{rest}")), "b90800be0040ac077c");
}

#[test]
fn nasm_lists_one_copy_of_a_repeated_instruction() {
    let rest = "     5 00000007 E8FDFF<rep 3h>           a: times 3 call a\n";
    assert_refused(NASM, rest, "each copy");
    let rest = "     5 00000007 D1E0<rep 2h>             times 2 shl ax,1\n";
    assert_eq!(loaded(&format!("{NASM}{rest}")), "b90800be0040acd1e0d1e0");
}

#[test]
fn nasm_moves_an_origin_that_is_not_aligned() {
    let rest = "     5 00000007 90                       align 4\n";
    assert_eq!(loaded(&format!("{NASM}{rest}")), "b90800be0040ac90");
    assert_refused(&NASM.replace("100h", "101h"), rest, "not so aligned");
}

#[test]
fn a_pattern_of_64tass_fills_a_count_of_bytes() {
    let rest = ">1004\t61 62 61 62 61\t\t\t .fill 5,\"ab\"\n>1009\t34 12\t\t\t\t .fill 2,$1234\n";
    assert_eq!(loaded(&format!("{TASS}{rest}")), "a208caaa61626162613412");
    let row = "61 62 ".repeat(8);
    let rest = format!(
        ">1004\t61 62 61 62 61 62 61 62\t\t .fill 90,\"ab\"\n>100c\t{row}\n\
        ;\t...repeated 4 times (64 bytes)...\n>105c\t61 62\n.105e\tca\t\tdex\t\t dex\n"
    );
    assert_refused(TASS, &rest, "abbreviates");
}

#[test]
fn ca65_counts_on_through_segments_that_the_linker_sorts() {
    let start = format!(
        "000000r 1               .org $1000\n{CA65}001008  1               .rodata\n\
        001008  1  01            .byte 1\n"
    );
    assert_eq!(loaded(&start), "a208bd00402907ca01");
    assert_refused(
        &start,
        "001009  1               .code\n001009  1  EA            nop\n",
        "linker",
    );
}

#[test]
fn gaps_and_room_are_filled_as_the_assembler_fills_them() {
    let avra = "C:000000 e048      ldi r20,8\nC:000001 900d      ld r0,X+\n          .org 3\n\
        C:000003 9508      ret\n";
    assert_eq!(loaded(avra), "48e00d90ffff0895");
    let rest = "      6  1004\t\t       00 00 00 00*\t      ds\t5
      7  100b\t\t\t\t\t      org\t$100b
      8  100b\t\t       ea\t\t      nop
";
    assert_eq!(loaded(&format!("{DASM}{rest}")), "a208caaa0000000000ffffea");
    let rest = rest.replace("$100b", "$100b,7");
    assert_eq!(loaded(&format!("{DASM}{rest}")), "a208caaa00000000000707ea");
}

#[test]
fn pasmo_lists_the_lines_of_a_macro_between_its_rows() {
    let text = "8000:0608\tLD B, 08\n8002:7E\t\tLD A, (HL)\n8003:03\t\tDEFB of 1 bytes\nDB 0001 \n\
        8004:01\t\tDEFB of 1 bytes\n8005:DD7E80\tLD A, (IX+80)\n\
        Emiting raw binary from 8000 to 8007\n";
    assert_eq!(loaded(text), "06087e0301dd7e80");
}

#[test]
fn ld65_stores_room_at_both_ends_and_no_gap_for_an_origin() {
    let start = "\
000000r 1               .org 0
000000  1  xx xx        side: .res 2
000002  1               .org $1000
";
    let rest = "\
001008  1  xx xx xx xx   .res $1016-*
00100C  1  xx xx xx xx
001010  1  xx xx xx xx
001016  1               .org $800
000800  1  60            rts
000801  1  xx            .res 1
";
    let room = "00".repeat(14);
    assert_eq!(loaded(&format!("{start}{CA65}{rest}")), format!("0000a208bd00402907ca{room}6000"));
}

#[test]
fn only_a_linker_script_says_whether_a_named_segment_is_stored() {
    let text = format!(
        "000000r 1               .segment \"VARS\"\n000000r 1  xx           side: .res 1\n\
        000001r 1               .code\n000000r 1               .org $1000\n{CA65}"
    );
    assert!(loaded(&text).contains("which of its segments"));
    assert_eq!(loaded(&text.replace("VARS", "ZEROPAGE")), "a208bd00402907ca");
}

#[test]
fn nasm_stores_room_among_code_but_not_in_bss() {
    let rest = "     5 00000007 <res 9h>                 alignb 16
     6 00000010 ????                     resw 1
     7                                  section .bss
     8 00000000 ??????                   resb 3\n";
    assert_eq!(loaded(&format!("{NASM}{rest}")), format!("b90800be0040ac{}", "00".repeat(11)));
}

#[test]
fn sjasmplus_may_join_its_origins_or_stop_listing() {
    let start = format!("# file opened: a.asm\n{Z80}");
    let rest = "5    8007               org 8009h\n6    8009 C9            ret\n";
    assert!(loaded(&format!("{start}{rest}")).contains("--raw"));
    assert_refused(
        &start,
        "5    8007               opt listoff\n# listing file suspended...\n",
        "nothing",
    );
}

#[test]
fn jwasm_lists_zeros_that_it_does_not_store() {
    let rest = "0107 00000000                    move <1,2>\n";
    assert_refused(JWASM, rest, "structure");
    let rest =
        "0000                            .data?\n0000 00                         side db ?\n";
    assert_refused(JWASM, rest, "yet to be linked");
}

#[test]
fn a_garbled_line_is_not_loaded_as_a_gap_or_in_another_order() {
    let rest = "     1004\t\t       35 10\t\t      .word.w\t$1035
      7  1006\t\t       ea\t\t      nop
";
    let given = loaded(&format!("{DASM}{rest}"));
    assert!(given.contains("cannot be loaded"), "{given}");
    let avra =
        "C:000000 e048      ldi r20,8\nC:000001 900d      ld r0,X+\nC:000002 9508      ret\n";
    assert_refused(avra, "          .d 64,93\nC:000003 405D\n", "order of the bytes");
}

/// The warnings with which a listing loads.
fn warnings(text: &str) -> Vec<String> {
    let loaded = load(&SourceFile::new("a.lst", text), &Options::default(), Column::Hex);
    loaded.unwrap().warnings.into_iter().map(|warning| warning.message).collect()
}

#[test]
fn a_garbled_line_number_does_not_lose_nasms_origin() {
    let rest = "     A 00000007 46                       inc si
     6 00000008 A1[0800]                 t: mov ax,[t]
";
    assert_eq!(loaded(&format!("{NASM}{rest}")), "b90800be0040ac46a10801");
}

#[test]
fn a_garbled_origin_of_nasm_is_refused() {
    for origin in ["xrg 100h", "or  100h", "org 1?0h", "org100h"] {
        assert_refused(&NASM.replace("org 100h", origin), "", "origin cannot be read");
    }
}

#[test]
fn a_garbled_first_or_last_line_is_not_dropped() {
    assert_refused(&CA65.replace("001000", "001 00"), "", "would be lost");
    assert_refused(NASM, "     5 000000 7 3A21AC                   db 58,33,-84\n", "columns");
    assert_refused(&TASS.replace(".1000\ta2", ".1000?a2"), "", "would be lost");
    assert_refused(NASM, "     5 00000007 17rep 4h>                times 4 db 23\n", "columns");
    assert_refused(TASS, ".1004\te8\t\tinx\t\t Onx\n", "columns");
    let rest = "      6  1004\t\t       5a 63 2 0b*\t      .byte.b\t90,99,98,11,60,64\n";
    assert_refused(DASM, rest, "neither column");
}

#[test]
fn jwasms_offset_of_a_field_is_no_garbled_line() {
    let rest = "00000000                        side db 1\n";
    assert_eq!(loaded(&format!("{JWASM}{rest}")), "b90800be0040ac");
}

#[test]
fn an_address_after_unlisted_code_shows_that_it_is_missing() {
    assert_refused(DASM, "      8  1005\t\t\t\t\t      list\ton\n", "not listed");
    assert_eq!(loaded(&format!("{DASM}      8  1004\t\t\t\t\t      list\ton\n")), "a208caaa");
    assert_refused(TASS, ".1005\t\t\t\t\tlast\n", "--verbose-list");
}

#[test]
fn bytes_that_are_not_shown_get_a_warning() {
    assert!(warnings(DASM).concat().contains("has no `END`"));
    assert_eq!(warnings(&format!("{DASM}      6  1004\t\t\t\t\t      end\n")), [""; 0]);
    let call = format!("{Z80}5    8007 3E 01 C9      finish 1\n");
    assert!(warnings(&call).concat().contains("line 5 could not be checked"));
    let cut = format!("{DASM}      6  1004\t\t       01 02 03 04*\t      .byte.b\t1,2,3,4,5\n");
    assert!(warnings(&cut).concat().contains("cuts short the bytes of line 6"));
    assert_refused(&cut.replace(",5", ""), "", "neither column");
}

#[test]
fn dasm_shows_an_alignment_at_its_end_whatever_fills_it() {
    let rest = "      6  1004\t\t       a8\t\t      tay
      7  1008\t\t       00 00 00 \t      align\t4
";
    assert_eq!(loaded(&format!("{DASM}{rest}")), "a208caaaa8000000");
    let filled = rest.replace("00 00 00", "db db db").replace("align\t4", "align\t4,$db");
    assert_eq!(loaded(&format!("{DASM}{filled}")), "a208caaaa8dbdbdb");
    let cut = "      6  1010\t\t       db db db db*\t      align\t16,$db
      7  1010\t\t       c8\t\t      iny
";
    assert_eq!(super::summaries(&super::audited(&format!("{DASM}{cut}"))), []);
}

#[test]
fn jwasm_leaves_the_bytes_of_an_offset_to_the_linker() {
    for rest in [
        "0107 B0 00o                      mov al,low offset go\n",
        "0107 B4 00h                      mov ah,high offset go\n",
        "0107 00                          db high offset go\n",
    ] {
        assert_eq!(super::summaries(&super::audited(&format!("{JWASM}{rest}"))), []);
        assert_refused(JWASM, rest, "yet to be linked");
    }
}

#[test]
fn sdas_leaves_branches_between_areas_to_the_linker() {
    let text = "\
ASxxxx Assembler V02.00 + NoICE + SDCC mods
                                      1  .globl ext
                                      2  .area _CODE
      000000 06 08            [ 7]    3 go: ld b,#8
      000002 CD 00 00         [17]    4  call ext
      000005 18 00            [12]    5  jr ext
      000007 10 00            [13]    6  djnz x
                                      7  .area _HOME
      000000 18 00            [12]    8 x: jr go
";
    assert_eq!(super::summaries(&super::audited(text)), []);
    assert_refused(text, "", "yet to be linked");
}

const CPM: &str = " 0100 110801    \tLXI\tD,HELLO
 0103 0E09      \tMVI\tC,9
 0105 C30500    \tJMP\t5
";

#[test]
fn cpms_full_column_of_bytes_touches_the_label() {
    let rest = " 0108 4348454353HELLO:\tDB\t'CHECS$'\n 010E 4E4F205449LOSE\tDB\t'NO TIME'\n";
    let bytes = "1108010e09c305004348454353244e4f2054494d45";
    assert_eq!(loaded(&format!("{CPM}{rest}")), bytes);
}

#[test]
fn cpms_separator_may_touch_a_mnemonic() {
    assert_eq!(loaded(&format!("{CPM} 0108 E3C9      \tXTHL!\tRET\n")), "1108010e09c30500e3c9");
}

#[test]
fn a_final_comma_adds_no_byte_in_telemarks_listing() {
    let rest = "5    8007 AA AA         .byte $aa, $aa,\n6    8009 C9            ret\n";
    assert_eq!(loaded(&format!("{Z80}{rest}")), "06082100407e23aaaac9");
}

#[test]
fn scps_jp_is_a_jump_in_a_listing_with_none_of_its_other_mnemonics() {
    let text = "0100 B4 01      \tMOV\tAH,1\n0102 EB 02      \tJP\tQUIT\n\
        0104 EB 00      \tJP\tQUIT\n0106 CD 21      QUIT:\tINT\t33\n0108 BA 4F 01   \tMOV\tDX,14FH\n";
    assert_eq!(loaded(text), "b401eb02eb00cd21ba4f01");
}

#[test]
fn stale_rows_after_cpms_end_mark_are_not_read() {
    let stale = "\u{1A}103 0E09      \tMVI\tC,9\n 0105 C30000    \tJMP\t0\n";
    assert_eq!(loaded(&format!("{CPM}{stale}")), "1108010e09c30500");
}

#[test]
fn text_that_cpm_1_has_put_in_capitals_is_not_completed_from_its_source() {
    assert_refused(CPM, " 0108 0D0A43524FHELLO:\tDB\t13,10,'Cromemco'\n", "cannot be told");
}

#[test]
fn m80s_words_keep_their_places_in_a_list() {
    let text = "  0100    21 1234                lxi h,1234h
  0103    3E 00                  mvi a,0
  0105    0000 FFFF              dw -4 lt 0, -1 gt 1
";
    assert_eq!(loaded(text), "2134123e000000ffff");
}

#[test]
fn tasms_quadword_is_not_loaded_high_byte_first() {
    let start =
        "      6\t0100  B8 0002\t\t      mov ax,2\n      7\t0103  8B C3\t\t      mov ax,bx\n";
    assert_refused(start, "      8\t0105  0000000000000003\t      dq 3\n", "order of the bytes");
}

#[test]
fn m80s_external_name_may_look_like_a_hex_number() {
    let text = "                                 EXTRN $AC
  0000'   3E 01                  MVI A,1
  0002'   11 1234                LXI D,1234H
  0005'   21 0000*               LXI H,$AC
";
    assert_eq!(super::summaries(&super::audited(text)), []);
}
