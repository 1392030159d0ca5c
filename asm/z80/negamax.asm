; The alpha-beta search and its quiescence search, as one loop with no recursion.
;
; Going down a ply saves alpha, beta, the cursor and the depth. Nothing else need be saved: the
; move is in the history, and a node that a child returns to has found a legal move.

; Runs one iteration, to depth A.
; Returns the score in HL, and the move in best_move. Clobbers everything.
search:
        ld (depth),a
        ld a,NO_SQUARE
        ld (best_move + MOVE_FROM),a
        ld hl,-INFINITY
        ld (alpha),hl
        ld hl,INFINITY
        ld (beta),hl

; Every node starts here, with its ply, depth, alpha and beta set.
enter_node:
        ld a,(ply)
        cp PLY_CAP
        jr nz,extend_check
        call evaluate
        jp leave_node
extend_check:
        ld a,(depth)
        or a
        jp m,stand_pat
        call in_check
        jr nz,choose_moves
        ld hl,depth
        inc (hl)
choose_moves:
        call is_full_node
        ld a,ALL_MOVES
        jp p,list_moves
stand_pat:
        call evaluate
        call reaches_beta
        jp p,fail_high
        call raise_alpha
        ld a,(depth)
        add a,CAPTURE_PLIES - 1
        ld a,ALL_CAPTURES
        jp p,list_moves
        ld ix,(history_top)
        ld a,(ix+UNDO_TO)
list_moves:
        call generate
        ld hl,(list_start)
        ld (cursor),hl
        xor a
        ld (has_moved),a

next_move:
        call first_move_cell
        inc hl
        inc hl
        ld e,(hl)
        inc hl
        ld d,(hl)                       ; the end of this ply's list
        ld hl,(cursor)
        call compare
        jr z,out_of_moves
        push hl
        pop ix
        ld de,MOVE_SIZE
        add hl,de
        ld (cursor),hl
        ld l,(ix+MOVE_FROM)
        ld e,(ix+MOVE_TO)
        ld c,(ix+MOVE_PROMOTION)
        call make
        jr c,next_move
        call is_full_node
        jp m,go_down
        ld a,(ply)
        or a
        jr z,go_down
        ld ix,(history_top)
        ld a,(ix+UNDO_CLOCK)
        cp FIFTY_MOVES
        jr c,go_down
        call take_back
draw:
        ld hl,0
        jr leave_node

go_down:
        call saved_row
        ex de,hl
        ld hl,alpha
        ldir
        ld hl,ply
        inc (hl)
        ld hl,depth
        dec (hl)
        ld hl,(alpha)
        call negate
        push hl
        ld hl,(beta)
        call negate
        ld (alpha),hl
        pop hl
        ld (beta),hl
        jp enter_node

out_of_moves:
        ld hl,(alpha)
        ld a,(has_moved)
        or a
        jr nz,leave_node
        call is_full_node
        jp m,leave_node
        call in_check
        jr nz,draw
        ld a,(ply)
        ld e,a
        ld d,0
        ld hl,-MATE
        add hl,de
        jr leave_node

fail_high:
        ld hl,(beta)

; Every node ends here, with its score in HL.
leave_node:
        ld a,(ply)
        or a
        ret z
        ld (has_moved),a
        dec a
        ld (ply),a
        call negate
        push hl
        call saved_row
        ld de,alpha
        ldir
        call take_back
        pop hl
        call reaches_beta
        jp p,fail_high
        call raise_alpha
        jp p,next_move
        ld a,(ply)
        or a
        jp nz,next_move
        ld hl,(cursor)
        ld de,-MOVE_SIZE
        add hl,de
        ld de,best_move
        ld bc,MOVE_KEY
        ldir
        jp next_move

; Returns P if the depth is above 0, and M in the quiescence search. Clobbers A.
is_full_node:
        ld a,(depth)
        dec a
        ret

; Returns P if the score in HL is beta or more. Clobbers DE.
reaches_beta:
        ld de,(beta)
        ; falls through

; Sets the flags by HL - DE. Scores are small enough for the sign to compare them.
compare:
        push hl
        or a
        sbc hl,de
        pop hl
        ret

; Makes the score in HL the new alpha if it is higher, and returns M if so. Clobbers DE, HL.
raise_alpha:
        ex de,hl
        ld hl,(alpha)
        call compare
        ret p
        ld (alpha),de
        ret

; Negates HL. Clobbers DE.
negate:
        ex de,hl
        ld hl,0
        or a
        sbc hl,de
        ret

; Returns in HL this ply's row of saved values, and their size in BC. Clobbers A.
saved_row:
        ld a,(ply)
        add a,a
        add a,a
        add a,a                         ; times SAVED_STRIDE
        ld c,a
        ld b,0
        ld hl,saved
        add hl,bc
        ld c,SAVED_SIZE
        ret
