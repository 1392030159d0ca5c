/* Where a real program would talk to its user. retroperft runs the start-up code as far as
 * main, and then calls the engine itself.
 *
 * The two empty functions stand in a file of their own so that the compiler must call them.
 */
#include "chess.h"

void node_entered(int8_t depth, int16_t alpha, int16_t beta) {
    (void)depth;
    (void)alpha;
    (void)beta;
}

void node_left(int16_t score) {
    (void)score;
}

int main(void) {
    for (;;) {}
}
