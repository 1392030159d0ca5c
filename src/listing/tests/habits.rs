//! Assemblers' habits that depend on spacing or case, and so cannot be fixtures.

use super::{audited, summaries};
use crate::image::Address;
use crate::listing::{Column, LineStatus};

/// Checks that a listing is clean, and that the misprint of `right` as `wrong` is found at `line`.
#[track_caller]
fn assert_read(text: &str, [right, wrong]: [&str; 2], line: usize) {
    let audit = audited(text);
    assert_eq!(summaries(&audit), []);
    let is_unchecked = |status: &&LineStatus| matches!(status, LineStatus::Unchecked(_));
    assert_eq!(audit.lines.iter().find(is_unchecked), None);
    let audit = audited(&text.replacen(right, wrong, 1));
    assert_eq!(Vec::from_iter(audit.misprints.iter().map(|it| it.line)), [line]);
}

#[test]
fn tasm_writes_the_spaces_of_a_string_as_tabs() {
    let text = "\
      1\t0000  B8 1111\t\t     mov ax,1111h
      2\t0003  B8 4C00\t\t     mov ax,4C00h
      3\t0006  61 20 20 20 20 20\t62    db 'a\tb'
      4\t000D  BA 0006r\t\t     mov dx,6
";
    assert_read(text, ["'a", "'c"], 3);
}

#[test]
fn tasm_spells_out_what_the_8086_lacks() {
    let text = "\
      1 0000  50 55 8B EC C7 46 02+  push 9
      2       0009 5D
      3 000A  D1 E3 D1 E3 D1 E3      shl bx,3
      4 0010  9A 00000000sr          call away
      5 0015  0E E8 0000             call near_by
      6 0019  8B C3         near_by: mov ax,bx
      7 001B  B9 0008                mov cx,8
";
    assert_read(text, ["shl bx", "shl dx"], 3);
}

#[test]
fn masm_marks_the_386_s_prefixes_and_shows_a_long_branch_by_its_target() {
    let text = "\
 0000  B9 0008          again:  mov cx,8
 0003  66| 33 C0                xor eax,eax
 0006  0F 85 0000 R             jnz again
 000A  8B C3                    mov ax,bx
";
    assert_read(text, ["85 0000", "85 0003"], 3);
}

#[test]
fn asm86_counts_repeats_in_decimal_and_gives_a_segment_no_address() {
    let text = "\
0000 B90800          1           MOV     CX,8
0003 8BC3            2           MOV     AX,BX
----                 3   CODE    ENDS
----                 4   DATA    SEGMENT
0000 0100            5   SIDE    DW      1
0002 (12             6   LIST    DW      12 DUP (?)
     ????
     )
";
    assert_read(text, ["B90800", "B90900"], 1);
}

#[test]
fn asl_joins_a_line_number_to_a_full_address() {
    let text = "\
   1/1000 : =e 4                MOVE    EQU     \"e 4\"
   2/1000 : 06 08               ROWS    MVI     B,8
   3/1002 : 05                          DCR     B
   4/1003 : C2 00 10                    JNZ     ROWS
   5/1006 : 65 20 34                    DB      MOVE
   6/1009 : 00 00 00                    DB      3 DUP 0
";
    assert_read(text, ["C2 00", "C2 02"], 4);
}

#[test]
fn two_columns_of_line_numbers_and_a_table_of_symbols_are_not_code() {
    let text = "\
                      10     10 NEXT:   XRA  A
0100  06 08           11     11 FADD:   MVI  B,8
0102  23              12     12 NEXT:   INX  H
0103  05              13     13         DCR  B
0104  c2 02 01        14     14         JNZ  NEXT
0107  c9              15     15 DEC:    RET

Symbol table

FADD  0100    DEC   0107    NEXT  0102
";
    assert_read(text, ["c2 02", "c2 03"], 5);
}

#[test]
fn dasm_s_blank_lines_after_a_macro_are_no_bytes() {
    let text = "\
     40  f000                      org    $f000
      0  f000                      STORE  2
      1  f000     8d 02 04         sta    [$400]+2
      2  f003     8d 80 00         sta.w\t$80
      3  f006     10               .byte  <$110
     42  f007
     43  f007     60               rts
";
    assert_read(text, ["8d 02", "8d 03"], 3);
}

#[test]
fn as65_shows_each_setting_of_a_variable() {
    let text = "\
12 lines read, no errors in pass 1.
0001 =                  ply = 1
0400 : a901                 lda #ply
0002 =                 >ply = ply + 1
0402 : c902            >    cmp #ply
0404 : d0fa                 bne $400
0406 : 60                   rts
";
    assert_read(text, ["d0fa", "d0fb"], 6);
}

#[test]
fn m80_lists_a_macro_s_lines_with_their_ampersands() {
    let text = "\
  0100    06 08                         mvi     b,8
  0102    C2 0105         +             j&nz    on&1
  0105    21 0040         +     on&1:   lxi     h,&40h
  0108    C9                            ret
";
    assert_read(text, ["21 0040", "21 0041"], 3);
}

#[test]
fn a_stray_row_does_not_replace_the_bytes_of_a_statement() {
    let audit = audited(
        "\
0000  3E05      LD A,5
0002  0608      LD B,8
0004  80        ADD A,B
0005  C9        RET
0001  00000000
",
    );
    let bytes = audit.image(Column::Hex).unwrap().bytes(Address(0), 6);
    assert_eq!(hex::encode_upper(bytes), "3E05060880C9");
}

#[test]
fn masm_wraps_a_line_at_the_edge_of_a_narrow_page() {
    let line = |margin: &str, source: &str, rest: &str| {
        format!(" {margin:<20}{source:>58}\n\t\t\t\t{rest}\n")
    };
    let text = [
        line("0000  B9 0008", "mov c", "x,8"),
        line("0003  8B C3", "mov ax,", "bx"),
        line("0005  04 10", "ad", "d al,16"),
        line("0007  86 C4", "xchg al", ",ah"),
    ];
    assert_read(&text.concat(), ["04 10", "04 11"], 5);
}

#[test]
fn sjasmplus_has_shorthands_and_brackets_that_only_group() {
    let text = "\
  1  8000 C6 1F        ADD (32 - 1)
  2  8002 E5 DD E1     LD IX, HL
  3  8005 54 5D        LD DE, HL
  4  8007 DD BE 02     CP (IX+2)
  5  800A 06 08        LD B, 8
";
    assert_read(text, ["C6 1F", "C6 1E"], 1);
}

/// Why a clean listing cannot be loaded.
#[track_caller]
fn refusal(text: &str) -> String {
    let audit = audited(text);
    assert_eq!(summaries(&audit), []);
    audit.image(Column::Hex).unwrap_err().message
}

#[test]
fn expressions_may_follow_any_assembler_of_the_cpu() {
    let text = "\
  FFFF                          yes equ 1 eq 1
  0100    78                    ld a,b
  0101    21 1234               ld hl,1234h
  0104    3E 13                 ld a,high 1234h+1
  0106    0106 0108             dw $,$
  010A    FF                    db -1 shr 8
  010B    ED B0                 ldir
";
    assert_read(text, ["010A    FF", "010A    FE"], 6);
    assert_read(text, ["0106 0108", "0106 0109"], 5);
}

#[test]
fn a_text_equates_margin_may_have_several_words() {
    let text = "\
 = byte ptr [bp-2]\t\tsq equ byte ptr [bp-2]
 0100  8B C3\t\t\t mov ax,bx
 0102  FE 46 FE\t\t\t inc sq
 0105  B9 0008\t\t\t mov cx,8
";
    assert_read(text, ["46 FE", "46 FC"], 3);
}

#[test]
fn a_structures_fields_are_checked_and_not_loaded() {
    let text = "\
      1\t*000\t\t\t     mv\tstruc
      2\t*000  01*(01)\t\t     fr\tdb 1
      3\t*001  01*(02)\t\t     tt\tdb 2
      4\t*002\t\t\t     mv\tends
      5\t0100  8B C3\t\t      mov ax,bx
      6\t0102  8A 47 01\t\t      mov al,[bx].tt
      7\t0105  B9 0008\t\t      mov cx,8
      8\t0108  41\t\t      inc cx
";
    assert_read(text, ["47 01", "47 02"], 6);
    assert_eq!(audited(text).image(Column::Hex).unwrap().byte(Address(0)), None);
}

#[test]
fn bytes_that_neither_column_gives_are_not_loaded() {
    let code = " 00FB  8B C3\t\t\t mov ax,bx\n 00FD  B9 0008\t\t\t mov cx,8\n";
    for (data, why) in [
        (" 0100  02*(09 02 0008)\t\tm2 mv 2 dup(<9,,8>)\n", "abbreviates"),
        (" 0100  01 05 0300\t\tm1 mv <,5>\n", "order of the bytes"),
    ] {
        let refusal = refusal(&format!("{code}{data}"));
        assert!(refusal.contains(why), "{refusal}");
    }
}

#[test]
fn a_nasm_listing_with_an_origin_in_each_branch_is_not_loaded() {
    let text = "     1                                  %if com
     2                                  org 0x100
     3                                  %else
     4                                  org 0x7c00
     5                                  %endif
     6 00000000 B8[0300]                mov ax,top
     7 00000003 41                      top: inc cx
     8 00000004 89D8                    mov ax,bx
";
    assert!(refusal(text).contains("two origins"));
}

#[test]
fn jwasm_leaves_offsets_to_the_linker_and_wide_data_is_no_misprint() {
    let text = "\
0100 8BC3                        mov ax,bx
0102 8A80 0001o                  mov al,board[bx+si]+1
0106 B9 0800                     mov cx,8
";
    assert!(refusal(text).contains("yet to be linked"));
    let wide = format!("{text}0109 0100000000000000           board dq 1\n");
    assert_eq!(summaries(&audited(&wide)), []);
}

#[test]
fn dasm_shows_where_an_alignment_ends() {
    let audit = audited(
        "      3  1000\t\t       e8\t\t      inx
      4  1004\t\t       09 09 09 \t      align\t4,9
      5  1004\t\t       a9 01\t\t      lda\t#1
      6  1006\t\t       aa\t\t      tax
      7  1007\t\t       c8\t\t      iny
",
    );
    assert_eq!(summaries(&audit), []);
    assert_eq!(audit.image(Column::Hex).unwrap().byte(Address(0x1001)), Some(9));
}

#[test]
fn tass_has_its_own_brk_and_text() {
    let text = "\
.1000\t0a\t\tasl a\t\t asl
.1001\t00\t\tbrk #\t\t brk
.1002\ta9 01\t\tlda #$01\t lda #1
>1004\t61 00\t\t\t\t .null \"a\"
.1006\taa\t\ttax\t\t tax
";
    assert_read(text, ["61 00", "62 00"], 4);
}
