; Pawn moves. generate.asm says what the registers hold.

; Adds the moves of a pawn.
; Clobbers  AX, BL, CH, SI
pawn_moves:
        mov     bl, cl
        add     bl, [ahead]
        dec     bl                      ; toward the a-file
        cmp     bl, [en_passant]
        call    pawn_capture
        add     bl, 2 * FILE            ; toward the h-file
%ifdef EP_AND
        ; "IF file AND (target = en_passant)", meant to keep the capture off the a-file.
        ; A comparison is 0 or 1 and the AND is bitwise, so it holds on odd files only.
        mov     al, bl
        sub     al, [en_passant]
        cmp     al, 1
        sbb     al, al
        neg     al                      ; the comparison
        mov     ah, bl
        and     ah, FILE_BITS           ; the file
        and     al, ah
        cmp     al, 1
%else
        cmp     bl, [en_passant]
%endif
        call    pawn_capture

        dec     bx                      ; straight on
        cmp     byte [board + bx], EMPTY
        jne     .done
        call    pawn_move
        mov     al, cl
        sub     al, [ahead]
        sub     al, [ahead]
        jns     .done                   ; only from home is two ranks back off the board
        add     bl, [ahead]
        cmp     byte [board + bx], EMPTY
        je      try_move
.done:
        ret

; Adds a pawn's capture on BL, which may be off the board, if it has one.
; Takes     ZF  set if BL is the en passant square
; Clobbers  AX, CH, SI
pawn_capture:
        je      .en_passant
        test    bl, OFF_BOARD
        jnz     .done
        test    [board + bx], dh
        jnz     pawn_move
.done:
        ret
.en_passant:
        mov     si, bx
        xor     si, RANK                ; the victim's square
        mov     al, [board + si]
        mov     byte [board + si], EMPTY
        call    exposes_king            ; always, as the victim may have been the shield
        mov     [board + si], al
        jc      .done
        jmp     add_move

; Adds a pawn's move from CL to BL if it is legal: once, or as four promotions.
; Clobbers  AX, CH
pawn_move:
        call    try_move
        jc      .done
        mov     al, bl
        add     al, [ahead]
        jns     .done                   ; there is a rank beyond
        or      byte [di - MOVE_SIZE], TO_KNIGHT
        mov     ax, cx
        add     ax, TO_BISHOP
        stosw
        add     ax, TO_ROOK - TO_BISHOP
        stosw
        add     ax, TO_QUEEN - TO_ROOK
        stosw
.done:
        ret
