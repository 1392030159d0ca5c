; Alpha-beta with quiescence, as one recursive routine.

; Runs one iteration.
; Takes: A = its depth, with no moves made.
; Returns: score, and best_from, best_to and best_promotion.
; Clobbers: everything but the position.
search  sta depth
        jsr forget_lists
        lda #NO_SQUARE
        sta best_from
        lda #<(-INFINITY)
        sta alpha
        lda #>(-INFINITY)
        sta alpha + 1
        lda #<INFINITY
        sta beta
        lda #>INFINITY
        sta beta + 1
        ; Falls through.

; Searches one node. Every node starts here and ends at leave_node.
; Takes: ply, depth, alpha, beta; list_end = the first free byte of list space.
; Returns: score.
; Clobbers: everything but the position and the best move.
enter_node
        lda ply
        cmp #PLY_CAP
        bcc _below_cap
        jsr evaluate
        jmp leave_node
_below_cap
        lda depth
        bmi _quiescence
        jsr in_check
        bcc _extended
        inc depth
_extended
        lda #0
        sta has_moved
        ror a
        sta checked
        lda depth
        beq _quiescence
        jsr list_moves
        jmp try_moves
_quiescence
        jsr evaluate
        jsr weigh_score
        bcs cut_off
        jsr list_captures
        ; Falls through.

; The node's loop over its moves.
try_moves
        jsr next_move
        bcc out_of_moves
        lda depth
        bpl _try
        cmp #<(1 - CAPTURE_PLIES)
        bcs _try
        ldy ply
        lda undo_to - 1,y
        cmp move_to
        bne try_moves           ; no recapture
_try    jsr try_move
        bcc try_moves
        jsr fifty_moves_passed
        bcs drawn

        ldx #FRAME_SIZE - 1
_save   lda frame,x
        pha
        dex
        bpl _save
        dec depth
        jsr flip_window
        jsr enter_node
        ldx #0
_restore
        pla
        sta frame,x
        inx
        cpx #FRAME_SIZE
        bne _restore
        ror has_moved           ; the carry is set

        jsr take_back
        ldx #score
        jsr negate
        jsr weigh_score
        bcc try_moves
cut_off lda beta
        ldx beta + 1
        jmp return_score

drawn   jsr take_back
        jmp return_zero

out_of_moves
        lda depth
        beq _alpha
        ora has_moved           ; negative below the horizon, or after a legal move
        bmi _alpha
        bit checked
        bpl return_zero         ; stalemate
        lda ply
        clc
        adc #<(-MATE)
        ldx #>(-MATE)
        bcc return_score
        inx
        jmp return_score
_alpha  lda alpha
        ldx alpha + 1
        jmp return_score

return_zero
        lda #0
        tax
return_score
        sta score
        stx score + 1
leave_node
        rts

; Holds score against the window, and raises alpha to it if it lies inside. At the root, that
; makes the current move the best.
; Returns: carry set if score is at least beta.
; Clobbers: A.
weigh_score
        lda score
        cmp beta
        lda score + 1
        sbc beta + 1
        bmi _below_beta         ; scores are too small to overflow
        sec
        rts
_below_beta
        lda alpha
        cmp score
        lda alpha + 1
        sbc score + 1
        bpl _done
        lda score
        sta alpha
        lda score + 1
        sta alpha + 1
        lda ply
        bne _done
        lda move_from
        sta best_from
        lda move_to
        sta best_to
        lda move_promotion
        sta best_promotion
_done   clc
        rts

; Applies the fifty-move rule to the node that has just made a legal move.
; Returns: carry set if that node is a draw.
; Clobbers: A, Y.
fifty_moves_passed
        ldy depth
        dey
        bmi _no                 ; quiescence
        ldy ply
        dey
        beq _no                 ; the root
        lda undo_clock,y
        cmp #FIFTY_MOVES
        rts
_no     clc
        rts

; Turns the window to the other side's view: alpha, beta = -beta, -alpha.
; Clobbers: A, X, Y.
flip_window
        ldx #1
_swap   lda alpha,x
        ldy beta,x
        sta beta,x
        sty alpha,x
        dex
        bpl _swap
        ldx #alpha
        jsr negate
        ldx #beta
        ; Falls through.

; Takes: X = the address of a word in page 0, which it negates.
; Clobbers: A.
negate  sec
        lda #0
        sbc 0,x
        sta 0,x
        lda #0
        sbc 1,x
        sta 1,x
        rts
