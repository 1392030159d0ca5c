"""Plays one game on the clock between two UCI bridges, with python-chess as client and referee.

Usage: uci_game.py RETROPERFT WHITE BLACK

Prints the result and the number of plies. An illegal move, a complaint in an `info string` or a
fallen flag ends it with an error.
"""

import sys
import time

import chess
import chess.engine

# Each side's clock, in seconds. The bridge spends a thirtieth of it on a move.
CLOCK: float = 6.0
INCREMENT: float = 0.05
# Left to the bridge for a machine that is busy with other tests, in milliseconds.
OVERHEAD: int = 120


def play(engines: dict[chess.Color, chess.engine.SimpleEngine]) -> chess.Board:
    """Plays from the start position until the laws end the game."""
    board = chess.Board()
    clocks: dict[chess.Color, float] = {side: CLOCK for side in chess.COLORS}
    while not board.is_game_over(claim_draw=True):
        limit = chess.engine.Limit(
            white_clock=clocks[chess.WHITE],
            black_clock=clocks[chess.BLACK],
            white_inc=INCREMENT,
            black_inc=INCREMENT,
        )
        start = time.monotonic()
        answer = engines[board.turn].play(board, limit, info=chess.engine.INFO_ALL)
        clocks[board.turn] -= time.monotonic() - start
        if clocks[board.turn] < 0:
            sys.exit(f"time forfeit in {board.fen()}")
        if answer.move is None or not board.is_legal(answer.move) or "string" in answer.info:
            sys.exit(f"{answer} in {board.fen()}")
        clocks[board.turn] += INCREMENT
        board.push(answer.move)
    return board


def main(program: str, white: str, black: str) -> None:
    """Starts a bridge for each engine, and has them play."""
    with (
        chess.engine.SimpleEngine.popen_uci([program, "uci", white]) as first,
        chess.engine.SimpleEngine.popen_uci([program, "uci", black]) as second,
    ):
        for engine in (first, second):
            engine.configure({"Move Overhead": OVERHEAD})
        board = play({chess.WHITE: first, chess.BLACK: second})
    print(board.result(claim_draw=True), board.ply())


if __name__ == "__main__":
    main(*sys.argv[1:])
