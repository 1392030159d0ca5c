//! What experiments show about a failure's cause, and about the pieces that it needs.

use serde::Serialize;

use crate::chess::{Move, Position, Role, Square};

/// The part of an engine that experiments show to be at fault.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Diagnosis {
    /// The move generator is at fault: the list is wrong whether the position is set up directly or
    /// reached by a move.
    List,
    /// Set-up is at fault: the list is correct when the engine reaches the position by this move
    /// from this earlier position.
    SetUp(Position, Move),
    /// Set-up misreads castling rights: this position fails when set up directly, but passes when
    /// the engine starts with all rights and loses some by moving.
    Rights(Position),
    /// Make is at fault: the list is wrong only when the engine reaches the position by making
    /// moves.
    Make {
        error: Option<MakeError>,
        /// Whether the fault may be in a process's move parser instead, as no count could tell that
        /// from make.
        may_be_reader: bool,
    },
    /// The move parser is at fault: the list is wrong when the moves are sent as text, but perft is
    /// correct when it makes them itself.
    Reader(Option<MakeError>),
    /// The game's length is the cause: an unrelated game of the same length fails too.
    Length,
    /// Unmake is at fault: the failure appears only after other moves have been made and taken
    /// back.
    Unmake,
    /// Perft corrupts an external engine's position: afterwards it lists different moves, until the
    /// position is sent again.
    Residue,
    /// The counts exactly match an unmake that fails to restore a castling right lost in this way.
    RightNotRestored(RightLoss),
    /// The leaf counter is at fault: the replies to a move are miscounted only at the last ply.
    LeafCounter {
        /// The only set of moves that would explain the difference in the count, if there is one.
        moves: Vec<Move>,
    },
    /// The counts exactly match a hash table that confuses the positions at the ends of these two
    /// lines.
    Transposition { lines: [Vec<Move>; 2], omitted: Omitted },
    /// A table kept between calls is at fault: a newly started engine fails only after it has
    /// counted this position.
    Table(Position),
    /// The failure does not recur in a newly started engine.
    Unrepeatable,
    /// Only the move's spelling is wrong: the count below it is correct.
    Notation,
    /// The program still moves when it is mated (or stalemated, if not `is_mate`), in `failed` of
    /// `tried` positions.
    PlaysOn { is_mate: bool, failed: usize, tried: usize },
    /// The program makes no move, though it has a legal one.
    Stops { is_in_check: bool },
    /// The program's own move leaves its king in check in `failed` of `tried` positions.
    IgnoresCheck { failed: u64, tried: u64 },
    /// The failure shows only in positions with many pieces.
    Crowd,
    /// A count is wrong, although each count below it is right when asked for on its own.
    Undecided {
        /// Whether no move was taken back before the wrong count.
        is_first: bool,
    },
}

/// What a wrong make does to the position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum MakeError {
    /// A castling right outlives a move of its rook.
    RightAfterRookMove,
    /// A castling right survives a move of its king.
    RightAfterKingMove,
    /// A castling right survives the capture of its rook.
    RightAfterCapture,
    /// A castling right appears that was not there.
    RightGained,
    /// A castling right is lost that should be kept.
    RightLost,
    /// The previous position's en passant square is not cleared.
    PassantKept,
    /// A double step sets no en passant square.
    PassantLost,
    /// A pawn captured en passant is not removed.
    VictimStays,
    /// The moved piece is not removed from its origin square.
    MoverStays,
    /// Castling leaves a copy of the rook in its corner. If a list fits `RookStays` too, that is
    /// reported instead.
    RookCopied,
    /// The rook does not move in castling.
    RookStays,
    /// A move that is not castling also moves a rook, as castling would.
    RookConjured,
    /// A pawn always promotes to a queen, whichever piece the move names.
    AlwaysQueen,
    /// A pawn becomes a piece of the other colour.
    PromotesToEnemy,
    /// The check test goes on looking at the square that the king has left.
    KingSquareKept,
}

/// The moves by which a castling right is lost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RightLoss {
    /// The rook is captured.
    Capture,
    RookMove,
    KingMove,
    /// Any move that loses a right.
    Any,
}

/// What a faulty hash key leaves out, so that two different positions collide.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Omitted {
    Castling,
    EnPassant,
    /// The key omits which piece a pawn has promoted to.
    Promotion,
    /// The key omits the remaining depth.
    Depth,
}

/// How another piece relates to the move that the engine gets wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Relation {
    /// The piece gives check, and the move captures it.
    ChecksAndIsCaptured,
    /// The piece gives check.
    Checks,
    /// The piece pins the mover, which stays on the line of the pin.
    PinsAlong,
    /// The piece pins the mover, which leaves the line of the pin.
    Pins,
    /// The move opens the piece's line to the king, though the mover is not pinned.
    IsUncovered,
    /// The piece stands in the way of the move.
    Blocks,
    /// The piece stands on b1 or b8, in the way of a rook that castles.
    BlocksRook,
    /// The piece attacks this square of the castling move.
    AttacksHomeRank(CastlingSquare),
    /// The piece attacks the move's target square.
    AttacksTarget,
    /// The piece attacks the mover.
    AttacksMover,
    /// The piece would check the king if no other pieces stood between.
    FacesKing,
    /// The piece stands between the king and an enemy slider.
    Shields,
    /// The move captures the piece.
    IsCaptured,
    /// The engine fails wherever the piece stands.
    Anywhere,
    /// No known relation describes the squares on which the piece matters.
    Unknown,
}

/// A square involved in castling: one between the king and the rook, or the rook's corner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum CastlingSquare {
    /// The square that the king crosses.
    Crossed,
    /// The square that the king lands on.
    Target,
    /// b1 or b8, which only the rook crosses.
    Knight,
    /// The rook's corner.
    Corner,
}

/// A piece besides the mover that a failure needs, and how it relates to the move.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Participant {
    /// The piece's square in the smallest failing position.
    pub square: Square,
    pub relation: Relation,
    /// Whether the piece is the mover's enemy; `None` if the engine fails with a piece of either
    /// colour.
    pub is_enemy: Option<bool>,
    /// The kinds of piece that the engine fails with; `None` if it fails with every kind tried.
    pub roles: Option<Vec<Role>>,
    /// Whether the engine passed with the piece on some square where it has the relation.
    pub has_exceptions: bool,
}
