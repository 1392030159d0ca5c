//! Makes a program set its own castling rights and en passant state, by playing moves.
//!
//! Programs store this state in too many ways to discover: flags, masks, the last move, a pointer
//! into the game record. So we never write it. To remove a right, we really move the king or rook,
//! in a staged position where the program's reply is forced or very tempting. The wanted position's
//! pieces are then written over the resulting state.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use fastrand::Rng;

use super::super::running::Running;
use super::{Answer, Checkpoint, Moment, Play, Prompt, Reply};
use crate::chess::{Bitboard, Castling, Color, Move, Position, Role, Rules, Setup, Square, Wing};
use crate::engine::search::Iteration;
use crate::engine::{EngineError, Profile, Unchecked};
use crate::reference::{self, MoveKind};

/// How many positions are composed to make a program play a pawn's double step. On the a- and
/// h-files the single step cannot be made illegal, so the program may choose it several times.
const DOUBLE_STEP_TRIES: u64 = 12;
/// How many different last moves are tried to reach a position, as a bug may make the program
/// refuse one.
const WAYS_IN: usize = 3;

/// A staging position in which White's queen hangs, and Black's king and rooks cannot move.
const HANGING_QUEEN: &str = "rn1qkbnr/p2ppp1p/2p5/3Q4/8/8/PPP2PPP/R3K2R";
/// A staging position in which, after Nd6+, Black must take the knight with one of two pawns.
const SMOTHERED: &str = "r2qkb1r/p1pppp1p/8/8/4N3/8/PPP2PPP/R3K2R";

/// An event that changes castling or en passant state. It is staged in one turn: the user's move
/// and the program's reply.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Event {
    /// No right is lost, and the reply is not a double step.
    Nothing,
    KingMoves(Color),
    RookMoves(Color, Wing),
    RookIsTaken(Color, Wing),
    /// The program answers with a double step on this file.
    DoubleStep(u8),
}

/// The key of a cached checkpoint: the user's colour, the events played so far, and the point in the
/// search at which the program is stopped. `None` means that it waits at its prompt.
type Destination = (Color, Vec<Event>, Option<Moment>);

/// The checkpoint for a [`Destination`], or the reason why it could not be reached.
type Arrival = Result<Arc<Checkpoint>, EngineError>;

/// A cache of the states that a program has been played into, shared by all its instances.
#[derive(Clone, Debug, Default)]
pub struct Histories {
    new_game: Arc<Mutex<Option<Prompt>>>,
    checkpoints: Arc<Mutex<HashMap<Destination, Arrival>>>,
}

impl Histories {
    /// The cached checkpoint for `destination`. On a miss, `make` computes it.
    pub(super) fn get_or_make(
        &self,
        destination: Destination,
        make: impl FnOnce() -> Arrival,
    ) -> Arrival {
        if let Some(known) = lock(&self.checkpoints).get(&destination) {
            return known.clone();
        }
        // Two threads may both compute the checkpoint. They get the same result.
        let made = make();
        lock(&self.checkpoints).insert(destination, made.clone());
        made
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Each sequence of events that can give `position` its castling rights. A program may handle one
/// way of losing a right and miss another, so all are tried if the mover's king and rook are at
/// home.
pub(super) fn histories(position: &Position, user: Color) -> Vec<Vec<Event>> {
    let (mover, rights) = (position.side(), position.castling());
    let lost = Vec::from_iter(Wing::ALL.into_iter().filter(|&wing| !rights.has(mover, wing)));
    let is_in_place = |wing: &Wing| position.has_castlers_at_home(*wing);
    let rooks =
        |event: fn(Color, Wing) -> Event| lost.iter().map(|&wing| event(mover, wing)).collect();
    let mut own: Vec<Vec<Event>> = Vec::new();
    if lost.len() == Wing::ALL.len() {
        let mut events = vec![Event::KingMoves(mover)];
        // A game has to move a rook to get it off its square. Do the same, or a program that
        // overlooks king moves would castle with no rook, which no game can show.
        let is_gone = |wing: &&Wing| {
            position.piece_at(wing.squares(mover).rook_from) != Some(Role::Rook.of(mover))
        };
        if position.king(mover) == Position::start().king(mover) {
            events.extend(lost.iter().filter(is_gone).map(|&wing| Event::RookMoves(mover, wing)));
        }
        own.push(events);
    }
    if own.is_empty() || lost.iter().any(is_in_place) {
        own.push(rooks(Event::RookMoves));
    }
    // A bug in how one right is lost may also affect the other right.
    if lost.iter().any(is_in_place) || lost.len() == 1 {
        own.push(rooks(Event::RookIsTaken));
    }
    // The opponent's rights do not affect the moves, so it keeps both or loses both. Staging a
    // double step needs its king away from home, which loses both.
    let double_step = position.en_passant().filter(|_| mover == user);
    let keeps_both = double_step.is_none() && Wing::ALL.iter().all(|&it| rights.has(!mover, it));
    for events in &mut own {
        events.splice(..0, (!keeps_both).then_some(Event::KingMoves(!mover)));
        events.extend(double_step.map(|target| Event::DoubleStep(target.file())));
    }
    own
}

impl Event {
    fn rights_after(self, rights: Castling) -> Castling {
        match self {
            Self::Nothing | Self::DoubleStep(_) => rights,
            Self::KingMoves(color) => rights.without(color, Wing::King).without(color, Wing::Queen),
            Self::RookMoves(color, wing) | Self::RookIsTaken(color, wing) => {
                rights.without(color, wing)
            }
        }
    }

    /// The positions, each with the user's move, that should cause this event. The likeliest to
    /// work come first.
    pub(super) fn stages(self, user: Color, earlier: &[Event]) -> Vec<(Position, Move)> {
        use Wing::{King, Queen};
        let rights = earlier.iter().fold(Castling::ALL, |rights, it| it.rights_after(rights));
        let texts: &[(&str, &str)] = match self {
            Self::Nothing => &[(SMOTHERED, "e4d6"), (HANGING_QUEEN, "b2b3")],
            Self::KingMoves(color) if color == user => {
                &[(HANGING_QUEEN, "e1f1"), (HANGING_QUEEN, "e1e2")]
            }
            Self::KingMoves(_) => &[
                ("r3k2r/p6p/8/8/8/Q7/PP5P/R3K2R", "a3e7"),
                ("r3k2r/p6p/8/8/8/3Q4/PP5P/R3K2R", "d3d7"),
            ],
            Self::RookMoves(color, King) if color == user => &[(HANGING_QUEEN, "h1g1")],
            Self::RookMoves(color, Queen) if color == user => &[(HANGING_QUEEN, "a1b1")],
            Self::RookMoves(_, King) => &[("r2qk2r/p2ppp1p/8/8/8/6Q1/PP5P/R3K2R", "g3g8")],
            Self::RookMoves(_, Queen) => &[("r3kb1r/p2ppp1p/8/8/8/1Q6/PP5P/R3K2R", "b3b8")],
            Self::RookIsTaken(color, King) if color == user => {
                &[("rn1qkbnr/pb1ppp1p/8/8/8/8/PP1PPP1P/R3K2R", "b2b3")]
            }
            Self::RookIsTaken(color, Queen) if color == user => {
                &[("rn1qkbnr/p2pppbp/8/8/8/8/P1PPPP1P/R3K2R", "h2h3")]
            }
            Self::RookIsTaken(_, King) => {
                &[("rn1qkbnr/p2ppp1p/2p5/3Q4/8/8/PB1PPP1P/R3K2R", "b2h8")]
            }
            Self::RookIsTaken(_, Queen) => {
                &[("rn1qkbnr/p2ppp1p/6p1/5Q2/8/8/P2PPPBP/R3K2R", "g2a8")]
            }
            Self::DoubleStep(file) => {
                let forced =
                    (0..DOUBLE_STEP_TRIES).filter_map(|seed| double_step_stage(file, seed));
                return forced
                    .chain(fleeing_pawn_stage(file))
                    .filter_map(|(setup, mv)| for_user(setup, mv, user, rights))
                    .collect();
            }
        };
        let stage = |&(pieces, mv): &(&str, &str)| {
            for_user(format!("{pieces} w - - 0 1").parse().ok()?, mv.parse().ok()?, user, rights)
        };
        texts.iter().filter_map(stage).collect()
    }

    /// Whether the program's `reply` in `scene` completes this event.
    pub(super) fn is_done_by(self, scene: &Position, reply: Move) -> bool {
        let program = scene.side();
        let is_double_step = MoveKind::of(scene, reply) == MoveKind::DoubleStep;
        match self {
            Self::KingMoves(color) if color == program => reply.from == scene.king(program),
            Self::RookMoves(color, wing) if color == program => {
                reply.from == wing.squares(color).rook_from
            }
            Self::RookIsTaken(color, wing) if color != program => {
                reply.to == wing.squares(color).rook_from
            }
            Self::DoubleStep(file) => is_double_step && reply.to.file() == file,
            _ => {
                let castlers = scene.by_role(Role::King) | scene.by_role(Role::Rook);
                !is_double_step && !castlers.contains(reply.from) && !castlers.contains(reply.to)
            }
        }
    }
}

/// Adapts a staged position, written for a user who plays White, to `user`'s colour and the given
/// castling rights.
fn for_user(setup: Setup, mv: Move, user: Color, rights: Castling) -> Option<(Position, Move)> {
    let (setup, mv) = match user {
        Color::White => (setup, mv),
        Color::Black => (setup.swap_colors(), mv.flip_rank()),
    };
    // A stage may have a king away from home, for a program that never castles.
    let with = |castling| Position::try_from(Setup { castling, ..setup }).ok();
    Some((with(rights).or_else(|| with(Castling::NONE))?, mv))
}

/// Composes a position and a move of White's that force Black to push its pawn on `file`. On files
/// b to g only the double step is legal. A white pawn is ready to take it en passant, as some
/// programs record the double step only then.
fn double_step_stage(file: u8, seed: u64) -> Option<(Setup, Move)> {
    let square = |file, rank| Square::new(file, rank);
    let step = Move::new(square(file, 6)?, square(file, 4)?);
    let inward = if file < 4 { 1 } else { -1 };
    let (taker, king) = (step.to.offset(inward, 0)?, step.to.offset(3 * inward, 3)?);
    let mut start: Setup = "8/8/8/8/8/8/8/R3K2R b KQ - 0 1".parse().ok()?;
    start.board[step.from.index()] = Some(Role::Pawn.of(Color::Black));
    start.board[taker.index()] = Some(Role::Pawn.of(Color::White));
    start.board[king.index()] = Some(Role::King.of(Color::Black));
    // Unless the pawn is on an edge file, add a bishop's check that only the double step blocks.
    let checker = step.to.offset(-inward, -1);
    checker
        .into_iter()
        .for_each(|at| start.board[at.index()] = Some(Role::Bishop.of(Color::White)));
    let start = Position::try_from(start).ok()?;
    let loose = checker.into_iter().chain([king]).collect::<Bitboard>();
    let kept = (start.occupied() & !loose).with(step.to);
    let way_in = |scene: &Position| {
        reference::ways_into(scene).find(|(before, mv)| {
            !before.in_check() && before.captured(*mv).is_none() && !kept.contains(mv.to)
        })
    };
    let is_edge = checker.is_none();
    // On an edge file Black's king cannot move either, so losing the pawn nearly always means
    // stalemate. Avoid that in the first half of the attempts, and accept it in the rest.
    let shuns_doom = !is_edge || seed < DOUBLE_STEP_TRIES / 2;
    let distance = |scene: &Position| {
        let moves = reference::legal_moves(scene);
        let is_wanted =
            |mv: &&Move| **mv == step || is_edge && mv.from == step.from && mv.to.file() == file;
        match moves.len() - moves.iter().filter(is_wanted).count() {
            _ if !moves.contains(&step) || !is_edge && !scene.in_check() => None,
            0 if shuns_doom && reference::is_doomed(scene) || way_in(scene).is_none() => Some(1),
            others => Some(others),
        }
    };
    let scene = reference::compose(&start, kept, &mut Rng::with_seed(seed), distance)?;
    way_in(&scene).map(|(before, mv)| (before.setup(), mv))
}

/// A position and a move of White's after which a knight attacks Black's pawn on `file`, and only
/// the double step takes it out of reach. It tempts a program that does not answer checks.
fn fleeing_pawn_stage(file: u8) -> Option<(Setup, Move)> {
    let pawn = Square::new(file, 6)?;
    let (inward, far_file) = if file < 4 { (1, 7) } else { (-1, 0) };
    let attack = Move::new(pawn.offset(inward, -1)?, pawn.offset(2 * inward, 1)?);
    let mut setup: Setup = "8/8/8/8/8/8/8/4K3 w - - 0 1".parse().ok()?;
    setup.board[pawn.index()] = Some(Role::Pawn.of(Color::Black));
    setup.board[Square::new(far_file, 5)?.index()] = Some(Role::King.of(Color::Black));
    setup.board[pawn.offset(inward, -2)?.index()] = Some(Role::Pawn.of(Color::White));
    setup.board[attack.from.index()] = Some(Role::Knight.of(Color::White));
    Some((setup, attack))
}

impl Play {
    /// Whether any comparison depends on the castling rights.
    fn needs_rights(&self, rules_of_lists: Rules) -> bool {
        let has_lists = self.lists.iter().any(Option::is_some);
        self.habits.typed.rules.castling || has_lists && rules_of_lists.castling
    }
}

impl Running<'_> {
    /// The program at its first prompt in a normal game, with no position written to its memory.
    pub fn first_prompt(&self) -> Result<Prompt, EngineError> {
        let known = &self.engine.histories.new_game;
        if let Some(prompt) = &*lock(known) {
            return Ok(prompt.clone());
        }
        let prompt = self.engine.boot()?.new_game()?;
        *lock(known) = Some(prompt.clone());
        Ok(prompt)
    }

    /// How many sequences of events can give a position its castling rights. [`Running::choose`]
    /// selects one.
    pub fn count_histories(&self, position: &Position) -> usize {
        self.histories_of(position).map_or(1, |all| all.len())
    }

    pub(super) fn events_before(&self, position: &Position) -> Result<Vec<Event>, EngineError> {
        let mut all = self.histories_of(position)?;
        Ok(all.swap_remove(self.history.min(all.len() - 1)))
    }

    /// The [`histories`] of a position, without the events that this program has no use for. Each
    /// event costs it a search.
    fn histories_of(&self, position: &Position) -> Result<Vec<Vec<Event>>, EngineError> {
        let habits = &self.play()?.habits;
        let mut all = histories(position, habits.user_for(position.side()));
        let is_double_step = |event: &Event| matches!(event, Event::DoubleStep(_));
        let double_step = all[0].iter().copied().find(is_double_step);
        if let Some(event) = double_step.filter(|_| !habits.replies.rules.double_step) {
            return Err(not_staged(event));
        }
        // Where a slot is the piece, a rook that is written after its capture has come back to life
        // with its right. No game leads there.
        if !self.description.layout.keeps_kinds() {
            all.retain(|events| !events.iter().any(|it| matches!(it, Event::RookIsTaken(..))));
        }
        let profiles = [&habits.typed, &habits.replies, &self.description.profile];
        let may_castle =
            |it: &&Profile| it.rules.castling || it.unchecked.contains(&Unchecked::Castling);
        if !profiles.iter().any(may_castle) {
            all = vec![Vec::from_iter(double_step)];
        }
        Ok(all)
    }

    /// The program at its prompt, with `position` written into memory. The user is to move.
    pub fn prompt_in(&self, position: &Position) -> Result<Prompt, EngineError> {
        self.prompt_with_history_of(position, position)
    }

    /// The prompt with `position` written, after the events that give `later` its rights.
    pub fn prompt_with_history_of(
        &self,
        later: &Position,
        position: &Position,
    ) -> Result<Prompt, EngineError> {
        let mut events = self.events_before(later)?;
        events.retain(|event| later == position || !matches!(event, Event::DoubleStep(_)));
        self.prompt_after(&events, position)
    }

    /// Prompts from which the user's move leads to `scene`, each with that move.
    pub fn prompts_before(&self, scene: &Position) -> Result<Vec<(Prompt, Move)>, EngineError> {
        let events = self.events_before(scene)?;
        // Use only last moves that the program's rules allow: it may lack promotion, for example.
        let rules = self.play()?.habits.typed.rules;
        let is_known =
            |(before, mv): &(Position, Move)| reference::moves(before, rules).contains(mv);
        let ways = reference::ways_into(scene).filter(is_known).take(WAYS_IN);
        ways.map(|(before, mv)| Ok((self.prompt_after(&events, &before)?, mv))).collect()
    }

    /// The program's reply in `scene`, which is reached by typing the move that leads to it.
    pub fn answer_in(&mut self, scene: &Position) -> Result<Answer, EngineError> {
        let mut error = unreachable_scene();
        for (prompt, mv) in self.prompts_before(scene)? {
            match self.answer(&prompt, mv) {
                Ok(Answer { reply: None, .. }) => {}
                Err(refusal @ EngineError::Unrepresentable(_)) => error = refusal,
                answer => return answer,
            }
        }
        Err(error)
    }

    /// Makes the program choose a move. If the user's colour is to move, the colours are swapped
    /// first.
    pub(in super::super) fn think(
        &mut self,
        position: &Position,
    ) -> Result<Iteration, EngineError> {
        let is_turned = position.side() == self.play()?.habits.user;
        let scene = if is_turned { position.with_colors_swapped() } else { *position };
        let start = self.machine().cost();
        let best = match self.answer_in(&scene)?.reply {
            Some(Reply::Move(mv) | Reply::Misplayed(mv, _)) => Some(mv),
            // The program's move ended the game, and it has reset the board.
            Some(Reply::NewGame) => reference::legal_moves(&scene)
                .into_iter()
                .find(|&mv| reference::legal_moves(&scene.after(mv)).is_empty()),
            _ => None,
        };
        let best = best.map(|mv| if is_turned { mv.flip_rank() } else { mv });
        Ok(Iteration { best, cost: Some(self.machine().cost() - start), ..Iteration::default() })
    }

    pub(super) fn prompt_after(
        &self,
        events: &[Event],
        position: &Position,
    ) -> Result<Prompt, EngineError> {
        // A program remembers its last move, and could mistake a king's or rook's move for a double
        // step once we write a pawn on that square. So end with a turn that has no such move.
        let is_neutral = matches!(events.last(), None | Some(Event::DoubleStep(_)));
        let events =
            Vec::from_iter(events.iter().copied().chain((!is_neutral).then_some(Event::Nothing)));
        Ok(Prompt::written(position, self.checkpoint_after(position.side(), &events)?))
    }

    /// The program at `user`'s prompt after `events`. They are played on a separate machine, so that
    /// this machine's observer and patches do not affect them.
    fn checkpoint_after(
        &self,
        user: Color,
        events: &[Event],
    ) -> Result<Arc<Checkpoint>, EngineError> {
        self.engine.histories.get_or_make((user, events.to_vec(), None), || {
            let Some((&last, earlier)) = events.split_last() else { return self.leave_book(user) };
            let before = self.checkpoint_after(user, earlier)?;
            let staged = self.engine.boot()?.stage(user, &before, last, earlier);
            match (staged.map(|prompt| prompt.checkpoint), last) {
                (Err(_), Event::RookIsTaken(color, wing)) => self
                    .checkpoint_after(user, &[earlier, &[Event::RookMoves(color, wing)]].concat()),
                (Err(_), Event::KingMoves(_) | Event::RookMoves(..))
                    if !self.play()?.needs_rights(self.description.profile.rules) =>
                {
                    Ok(before)
                }
                (Err(_), Event::RookMoves(color, _))
                    if earlier.contains(&Event::KingMoves(color)) =>
                {
                    Ok(before)
                }
                (Err(_), Event::Nothing) => Ok(before),
                (staged, _) => staged,
            }
        })
    }

    /// Plays the moves of `opening`, and then a turn that leaves no en passant square.
    fn leave_book(&self, user: Color) -> Result<Arc<Checkpoint>, EngineError> {
        let (mut running, mut prompt) = (self.engine.boot()?, self.first_prompt_of(user)?);
        let play = self.play()?;
        for &mv in play.opening.iter().filter(|_| user == play.habits.user) {
            let next = running.answer(&prompt, mv)?.next;
            prompt =
                next.filter(|it| it.position.castling() == Castling::ALL).ok_or_else(|| {
                    let wanted = "must be answered by a move that loses no castling right";
                    EngineError::Failed(format!("{mv}, of the `opening` of `[play]`, {wanted}"))
                })?;
        }
        Ok(running.stage(user, &prompt.checkpoint, Event::Nothing, &[])?.checkpoint)
    }

    /// The prompt after the program has itself played a double step on `file`, which the user can take
    /// en passant. Nothing has been written since.
    pub fn prompt_after_double_step(&mut self, file: u8) -> Result<Prompt, EngineError> {
        let user = self.play()?.habits.user;
        let earlier = [Event::KingMoves(!user)];
        self.stage(user, &self.checkpoint_after(user, &earlier)?, Event::DoubleStep(file), &earlier)
    }

    /// Plays the turn that causes `event`, and returns the prompt that follows it.
    fn stage(
        &mut self,
        user: Color,
        checkpoint: &Arc<Checkpoint>,
        event: Event,
        earlier: &[Event],
    ) -> Result<Prompt, EngineError> {
        for (position, mv) in event.stages(user, earlier) {
            let prompt = Prompt::written(&position, checkpoint.clone());
            // A crash while staging is not a failure of the position under test.
            let completes = |reply| event.is_done_by(&position.after(mv), reply);
            let answer = self.answer_wanting(&prompt, mv, &completes).ok();
            if let Some(next) = answer.and_then(|it| it.next).filter(|next| completes(next.line[1]))
            {
                return Ok(next);
            }
        }
        Err(not_staged(event))
    }
}

pub(super) fn not_staged(event: Event) -> EngineError {
    let what = match event {
        Event::Nothing => "answer in a position that was written".to_owned(),
        Event::KingMoves(color) => format!("see a move of the {color} king"),
        Event::RookMoves(color, wing) | Event::RookIsTaken(color, wing) => {
            format!("see a move of the {color} {wing} rook")
        }
        Event::DoubleStep(file) => format!("step twice on the {}-file", char::from(b'a' + file)),
    };
    EngineError::Unrepresentable(format!("the program could not be brought to {what}"))
}

pub(super) fn unreachable_scene() -> EngineError {
    EngineError::Unrepresentable("no typed move led to the position".to_owned())
}

#[cfg(test)]
mod tests {
    use super::{Color, Event, Wing, histories};
    use crate::reference;

    #[test]
    fn every_stage_has_a_legal_move_and_the_answer_that_it_is_for() {
        let mut events = vec![Event::Nothing];
        for color in Color::ALL {
            events.push(Event::KingMoves(color));
            events.extend(Wing::ALL.map(|wing| Event::RookMoves(color, wing)));
            events.extend(Wing::ALL.map(|wing| Event::RookIsTaken(color, wing)));
        }
        events.extend((0..8).map(Event::DoubleStep));
        for (event, user) in events.into_iter().flat_map(|it| Color::ALL.map(|user| (it, user))) {
            let earlier = Vec::from_iter(
                matches!(event, Event::DoubleStep(_)).then_some(Event::KingMoves(!user)),
            );
            let stages = event.stages(user, &earlier);
            assert!(!stages.is_empty(), "{event:?}");
            for (position, mv) in stages {
                assert!(reference::is_legal(&position, mv), "{event:?}: {mv} in {position}");
                let scene = position.after(mv);
                let replies = reference::legal_moves(&scene);
                assert!(replies.iter().any(|&it| event.is_done_by(&scene, it)), "{event:?}");
            }
        }
    }

    #[test]
    fn a_rook_that_has_left_a_king_at_home_is_moved_too() {
        let position = "4k3/8/8/8/8/8/8/R3K3 w - -".parse().unwrap();
        let events = [
            Event::KingMoves(Color::Black),
            Event::KingMoves(Color::White),
            Event::RookMoves(Color::White, Wing::King),
        ];
        assert_eq!(histories(&position, Color::White)[0], events);
    }

    #[test]
    fn a_lost_right_has_each_of_its_causes_only_where_castling_could_show() {
        let count = |fen: &str| histories(&fen.parse().unwrap(), Color::White).len();
        assert_eq!(count("4k3/8/8/8/8/8/8/R3K2R w - -"), 3);
        assert_eq!(count("4k3/8/8/8/8/8/8/R3K2R w K -"), 2);
        assert_eq!(count("4k3/8/8/8/8/8/8/R3K2R w KQ -"), 1);
        assert_eq!(count("4k3/8/8/8/8/8/4K3/R6R w - -"), 1);
    }
}
