; One iteration of alpha-beta negamax, as a loop with three parts: enter a node, descend by a
; move, and leave a node with its value. The hardware stack holds nothing from one node to the next.

; Searches the position to one depth.
; Takes: depth
; Returns: value, and best_from, best_to and best_promotion in RAM
; Clobbers: all but the position
search:
        clr     ply
        ldi     tmp, NOWHERE
        sts     best_from, tmp
        ldi     value_l, low(INFINITY)
        ldi     value_h, high(INFINITY)
        movw    beta_l, value_l
.if low(-INFINITY) != low(INFINITY)
        ldi     value_l, low(-INFINITY)
.endif
        ldi     value_h, high(-INFINITY)
        movw    alpha_l, value_l

; Every node starts here, with its ply, depth and window, and the move that led to it.
enter_node:
        mov     tmp, ply
        cpi     tmp, PLY_CAP
        brne    below_cap
        rcall   evaluate
        rjmp    leave_node
below_cap:
        tst     depth
        brmi    quiescence_node
        other_side colour
        mov     YL, side
        rcall   is_king_attacked
        rol     tmp
        bst     tmp, 0                  ; T: the side to move is in check
        brtc    extended
        inc     depth
extended:
        tst     depth
        brne    full_node

quiescence_node:
        rcall   evaluate
        cp      value_l, beta_l
        cpc     value_h, beta_h
        brge    cut_off
        cp      alpha_l, value_l
        cpc     alpha_h, value_h
        brge    first_capture
        movw    alpha_l, value_l
first_capture:
        rcall   play_first
        brcs    descend
        rjmp    no_cut_off

full_node:
        rcall   play_first
        brcc    no_legal_move
        tst     ply
        breq    descend
        movw    ZL, XL
        sbiw    ZL, UNDO_SIZE - UNDO_CLOCK
        ld      tmp, Z                  ; the clock before that move
        cpi     tmp, FIFTY_MOVES
        brlo    descend
        rcall   unmake
draw:
        clr     value_l
        clr     value_h
        rjmp    leave_node
no_legal_move:
        brtc    draw
        ldi     value_l, low(-MATE)
        ldi     value_h, high(-MATE)
        add     value_l, ply
        rjmp    leave_node

.if low(-MATE) + MAX_PLY > 255
.error "adding the ply to a mate score must not carry"
.endif

cut_off:
        movw    value_l, beta_l
        rjmp    leave_node

; A move has been made: saves this node and enters its child.
descend:
        index   alphas_l, ply
        st      Z, alpha_l
        std     Z + alphas_h - alphas_l, alpha_h
        std     Z + betas_l - alphas_l, beta_l
        std     Z + betas_h - alphas_l, beta_h
        subi    ZL, alphas_l - depths
        st      Z, depth
        std     Z + ways - depths, way
        movw    ZL, alpha_l
        movw    alpha_l, beta_l
        movw    beta_l, ZL
        negate  alpha_h, alpha_l
        negate  beta_h, beta_l
        dec     depth
        inc     ply
        rjmp    enter_node

no_cut_off:
        movw    value_l, alpha_l

; Every node ends here, with its value. Its parent takes the move back and goes on.
leave_node:
        dec     ply
        brmi    search_done
        index   alphas_l, ply
        ld      alpha_l, Z
        ldd     alpha_h, Z + alphas_h - alphas_l
.ifdef STALE_WINDOW
        mov     tmp, ply
        cpi     tmp, 2
        brlo    restore_beta
        subi    ZL, 2
restore_beta:
        ldd     beta_l, Z + betas_l - alphas_l
        ldd     beta_h, Z + betas_h - alphas_l
        index   alphas_l, ply
.else
        ldd     beta_l, Z + betas_l - alphas_l
        ldd     beta_h, Z + betas_h - alphas_l
.endif
        subi    ZL, alphas_l - depths
        ld      depth, Z
        ldd     way, Z + ways - depths
        rcall   unmake
        negate  value_h, value_l
        cp      value_l, beta_l
        cpc     value_h, beta_h
        brge    cut_off
        cp      alpha_l, value_l
        cpc     alpha_h, value_h
        brge    next_move
        movw    alpha_l, value_l
        tst     ply
        brne    next_move
        sts     best_from, from
        sts     best_to, to
        sts     best_promotion, promotion
next_move:
        rcall   play_next
        brcs    descend
        rjmp    no_cut_off

; Gives the score as the side to move sees it.
; Returns: value
evaluate:
        movw    value_l, score_l
        sbrs    side, BLACK_BIT
        ret
        negate  value_h, value_l
search_done:
        ret
