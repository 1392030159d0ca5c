/* Alpha-beta with quiescence. */
#include "chess.h"

enum { MATE = 15000, ROOT_WINDOW = 16000, CAPTURE_PLIES = 2, FIFTY_MOVES = 100 };

Move best;

static int16_t node(Move *list, int8_t depth, int16_t alpha, int16_t beta);

/* `list` is the first free entry of `moves`. */
static int16_t negamax(Move *list, int8_t depth, int16_t alpha, int16_t beta) {
    if (ply == PLY_CAP) return evaluate();
    bool checked = depth >= 0 && in_check(side);
    if (checked) depth++;
    if (depth <= 0) {
        int16_t score = evaluate();
        if (score >= beta) return beta;
        if (score > alpha) alpha = score;
    }

    Move *end = list_captures(list);
    if (depth > 0) end = list_others(end);
    bool is_drawn = depth > 0 && ply > 0 && halfmove_clock >= FIFTY_MOVES;
    bool has_moved = false;
    for (const Move *move = list; move < end; move++) {
        if (depth <= -CAPTURE_PLIES && move->to != history[ply - 1].move.to) continue;
        if (!try_move(*move)) continue;
        has_moved = true;
        int16_t score = is_drawn ? 0 : -node(end, depth - 1, -beta, -alpha);
        unmake();
        if (is_drawn) return 0;
        if (score >= beta) return beta;
        if (score > alpha) {
            alpha = score;
            if (ply == 0) best = *move;
        }
    }
    if (depth > 0 && !has_moved) return checked ? ply - MATE : 0;
    return alpha;
}

static int16_t node(Move *list, int8_t depth, int16_t alpha, int16_t beta) {
    node_entered(depth, alpha, beta);
    int16_t score = negamax(list, depth, alpha, beta);
    node_left(score);
    return score;
}

int16_t search(int8_t depth) {
    best.from = NO_SQUARE;
    return node(moves, depth, -ROOT_WINDOW, ROOT_WINDOW);
}
