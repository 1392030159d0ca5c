//! Finds where each colour's moves can be read while the program plays, and confirms that against
//! its play.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::super::draft::{Draft, PlayedList};
use super::super::encoding::Encoding;
use super::super::generator::entries::{self, MOST_ENTRIES, WATCHED};
use super::super::generator::{
    self, Candidate, Entry, Harness, Observed, Point, RECORDED, Reading, Source, Support, Survey,
};
use super::super::{Cause, LONGER_RECORDING, ORDINARY, samples};
use super::moments::visit;
use crate::chess::{CastlingTest, Color, Legality, Position, Rules, Square, Wing};
use crate::compare::play::{Opinion, cross_examine, force, is_garbled};
use crate::compare::{self, Limit};
use crate::engine::{
    Emulated, EngineError, LaterTest, ListEntry, Method, Moment, Pieces, Profile, Reply, Running,
    Unchecked,
};
use crate::finding::{Case, Failure};
use crate::image::Address;
use crate::positions::{forced, generated, quiet_castlings, ready_castlings};
use crate::reference;

/// The most times that the board is examined at one entry point.
const PASSES: usize = 40;
/// How many generators of one colour and legality are examined for special moves: this many read
/// from lists, and as many read at instructions.
const FINALISTS: usize = 2;
/// How many error-free generators are tried as soon as they are found, before the remaining entry
/// points are surveyed.
const EARLY_TRIES: usize = 2;
/// How many entry points get a second, longer recording. Later ones lie within the first few.
const MOST_LONG_ENTRIES: usize = 3;
/// The limits for validating a reading: the most positions, and the most instructions.
const TRIAL: (u64, u64) = (150, 40_000_000);
/// One validation position in this many has one legal move or none. A length that is taken from the
/// wrong variable is often right for all but an empty list.
const FORCED_EVERY: u64 = 5;
/// How many of a reading's validation failures are cross-checked by playing the program.
const FAILURES_EXAMINED: usize = 4;
/// How many ordinary positions must be unaffected for a routine to be skipped.
const SKIP_TRIALS: usize = 16;
/// The seed of the validation positions. `check` uses a different one.
const SEED: u64 = 0x1953;

/// The part of a turn in which an entry point is reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Phase {
    /// Before the typed move is made.
    Typed,
    /// With the program to move.
    Own,
    /// In the program's search, after a move of its own.
    Search,
}

/// What was learned from watching one turn.
#[derive(Default)]
struct Turn {
    entries: Vec<(Phase, Entry)>,
    /// Whether the search flips the board to generate the user's moves.
    turns_board: bool,
    /// Whether the program's search tries moves for the user's side.
    moves_for_user: bool,
}

/// A candidate generator whose special moves have been examined.
#[derive(Clone)]
struct Finalist {
    phase: Phase,
    candidate: Candidate,
    observed: Observed,
}

/// The state of the search for a program's move lists.
struct Hunt<'h, 'a, 'r> {
    draft: &'h Draft<'a>,
    known: &'h Emulated,
    running: Running<'r>,
    ordinary: Vec<Position>,
    turn: Turn,
    has_sliding_king: bool,
    /// The entries of the last survey whose runs were longer than its recording.
    cut_short: Vec<Point>,
    /// The instruction at which the program's own moves are read, once that is known.
    own_hook: Option<Address>,
}

/// Adds to the draft the move lists that can be read, and the rules to check them against.
pub fn find(draft: &mut Draft<'_>, known: &Emulated) -> Result<(), Cause> {
    let engine = draft.compile()?.with_histories_of(known);
    let mut running = engine.boot()?;
    let turn = watch_turn(draft, &mut running)?;
    let (base, habits) = (draft.clone(), draft.played().habits.clone());
    let ordinary = samples::ordinary(ORDINARY);
    let (has_sliding_king, cut_short, own_hook) = Default::default();
    let mut hunt = Hunt {
        draft: &base,
        known,
        running,
        ordinary,
        turn,
        has_sliding_king,
        cut_short,
        own_hook,
    };

    let mut own = hunt.finalists(Phase::Own, &|_| true, RECORDED)?;
    // Legality may be decided only in a search below each move, which takes a longer recording.
    let tests_check = habits.replies.rules.legality == Legality::Legal;
    if !own.iter().any(|it| !tests_check || it.is_legal() || it.observed.tests_castling()) {
        let mut long = std::mem::take(&mut hunt.cut_short);
        long.truncate(MOST_LONG_ENTRIES);
        let is_long = |entry: &Entry| long.contains(&entry.point);
        let mut more = hunt.finalists(Phase::Own, &is_long, LONGER_RECORDING * RECORDED)?;
        more.append(&mut own);
        own = more;
        put_best_first(&mut own);
    }
    if own.is_empty() && hunt.has_sliding_king {
        return Err(Cause::Mirrored);
    }
    hunt.own_hook = own.first().and_then(|it| it.reading().hook());
    let mut users = if habits.tests_moves {
        hunt.finalists(Phase::Typed, &|_| true, RECORDED)?
    } else {
        Vec::new()
    };
    // If typed moves are already tested for check, the search's lists of the user's moves add
    // little.
    if users.is_empty() || habits.typed.rules.legality != Legality::Legal {
        let is_uncovered = users.is_empty() && habits.typed.rules.legality != Legality::Legal;
        let is_wanted = |entry: &Entry| {
            is_uncovered || own.iter().any(|it| it.candidate.entry.point.at == entry.point.at)
        };
        let in_search = hunt.finalists(Phase::Search, &is_wanted, RECORDED)?;
        users.extend(in_search);
    }
    let mut own = own.first();
    let mut users = partner(own, &users);
    // If one colour's list alone lacks castling, that is a bug, unless play shows that this colour
    // castles. Its list is then no more than a scan for attacks, or a part of its moves.
    let is_own_legal = own.is_some_and(Finalist::is_legal);
    match own.zip(users).map(|(own, users)| [own, users].map(|it| it.observed.castles)) {
        Some([false, true])
            if !is_own_legal && searches_castling(&mut hunt.running, !habits.user) =>
        {
            own = None
        }
        Some([true, false]) if habits.tests_moves && habits.typed.rules.castling => users = None,
        _ => {}
    }
    adopt(draft, own, users);
    if own.is_some() && !habits.tests_moves && !draft.profile.rules.castling {
        leave_out_castling_unless_seen(draft, &mut hunt.running);
    }

    let play = draft.played();
    play.turns_board = hunt.turn.turns_board && own.is_some() && users.is_none();
    if users.is_none() && !habits.tests_moves && hunt.turn.moves_for_user && !play.turns_board {
        draft.profile.unchecked.push(Unchecked::Side(habits.user));
    }
    for (topic, finalist) in [("own list", own), ("user's list", users)] {
        let words = finalist.map(|it| it.candidate.describe(draft));
        draft.note(
            topic,
            words.unwrap_or_else(|| "none was found that the program's play bears out".to_owned()),
        );
    }
    Ok(())
}

/// Whether the program's search is seen to castle, on either wing.
fn searches_castling(running: &mut Running<'_>, program: Color) -> bool {
    let mut scenes = quiet_castlings().take(Wing::ALL.len()).map(|it| it.with_side(program));
    scenes.any(|scene| running.makes_in_search(&scene, ready_castlings(&scene)[0]))
}

/// Records that the program never castles, if its list has no castling and it declines to castle in
/// positions that invite it. A program that does not validate typed moves may still move the rook
/// when the user castles.
fn leave_out_castling_unless_seen(draft: &mut Draft<'_>, running: &mut Running<'_>) {
    if !draft.profile.unchecked.contains(&Unchecked::Castling) {
        return;
    }
    let program = !draft.layout.user();
    let castles = |scene: Position| {
        let reply = running.answer_in(&scene).ok().and_then(|answer| answer.reply);
        matches!(reply, Some(Reply::Move(mv) | Reply::Misplayed(mv, _))
            if scene.castling_wing(mv).is_some())
    };
    if !quiet_castlings().map(|it| it.with_side(program)).any(castles) {
        draft.profile.unchecked.retain(|rule| *rule != Unchecked::Castling);
        draft.played().habits.replies.rules.castling = false;
    }
}

/// Traces the turn in which the program moves in the probe position.
fn watch_turn(draft: &Draft<'_>, running: &mut Running<'_>) -> Result<Turn, EngineError> {
    let (user, mut turn) = (draft.layout.user(), Turn::default());
    let scene = samples::probe(!user);
    let Some((prompt, mv)) = running.prompts_before(&scene).unwrap_or_default().into_iter().next()
    else {
        return Ok(turn);
    };
    let begin = |running: &mut Running<'_>| {
        running.resume(&prompt).and_then(|()| running.press(&prompt.position, mv))
    };
    begin(running)?;
    let beginnings = entries::watch(running.session(), &draft.space, &draft.layout, WATCHED);
    let points = FxHashSet::from_iter(beginnings.iter().map(|it| it.point));
    let tried =
        Vec::from_iter(reference::legal_moves(&scene).into_iter().map(|mv| scene.after(mv)));

    let (mut passes, mut seen) = (FxHashMap::default(), FxHashSet::default());
    begin(running)?;
    // Ignore a crash: the points visited before it are still valid.
    _ = visit(running, &points, WATCHED, |running, point, _| {
        let count: &mut usize = passes.entry(point).or_default();
        *count += 1;
        let Ok(pieces) = running.pieces(&scene) else { return *count < PASSES };
        let phase = match Reply::between(&scene, &pieces) {
            _ if pieces == prompt.position.setup().board => Some(Phase::Typed),
            Reply::None => Some(Phase::Own),
            Reply::Move(_) if tried.iter().any(|it| it.setup().board == pieces) => {
                Some(Phase::Search)
            }
            _ => None,
        };
        if phase.is_none() {
            let is_users =
                |pieces: &Pieces, at: Square| pieces[at.index()].is_some_and(|it| it.color == user);
            turn.turns_board |= tried.iter().any(|it| is_turned(it, &pieces));
            turn.moves_for_user |=
                Square::all().any(|at| is_users(&pieces, at) && !scene.by_color(user).contains(at));
        }
        let beginning = beginnings.iter().find(|it| it.point == point);
        if let Some((phase, beginning)) =
            phase.zip(beginning).filter(|(phase, _)| seen.insert((*phase, point)))
        {
            turn.entries.push((phase, Entry::here(*beginning, &draft.space, running.machine())));
        }
        *count < PASSES
    });
    turn.entries.truncate(MOST_ENTRIES);
    Ok(turn)
}

/// Whether `pieces` are those of `position` with the colours swapped and the board flipped or
/// rotated.
fn is_turned(position: &Position, pieces: &Pieces) -> bool {
    let turned = position.setup().swap_colors().board;
    turned == *pieces
        || Square::all().all(|at| turned[at.index()] == pieces[at.flip_file().index()])
}

impl Finalist {
    fn is_legal(&self) -> bool {
        self.candidate.generator.legality == Legality::Legal
    }

    fn reading(&self) -> Reading {
        self.candidate.generator.readings[0]
    }

    /// Whether two colours' moves are read at one instruction, or from one list.
    fn shares_code_with(&self, other: &Self) -> bool {
        match (self.reading().source, other.reading().source) {
            (Source::Hook { at, .. }, Source::Hook { at: same, .. }) => at == same,
            (Source::List { .. }, Source::List { .. }) => {
                self.candidate.entry.point.at == other.candidate.entry.point.at
            }
            _ => false,
        }
    }

    /// Whether the generator has every special move, each in a form that can be read.
    fn shows_all(&self) -> bool {
        let observed = &self.observed;
        observed.tests_castling()
            && observed.en_passant
            && observed.under_promotion != Support::NotDriven
    }

    /// Converts this list to its part of the manifest. `other` is the other colour's list. If both
    /// come from the same code, a legality test that only one colour has is a bug, and is not
    /// assumed to come later.
    fn to_draft(&self, other: Option<&Self>) -> PlayedList {
        let is_stricter = |other: &Self| {
            let alone_tests_castling =
                other.observed.tests_castling() && !self.observed.tests_castling();
            !self.is_legal() && (other.is_legal() || alone_tests_castling)
        };
        let is_lax = other.is_some_and(|it| is_stricter(it) && !it.shares_code_with(self));
        let is_blind = !self.is_legal() && self.observed.ignores_castling_way;
        let tests =
            [is_lax.then_some(LaterTest::Check), is_blind.then_some(LaterTest::CastlingWay)];
        PlayedList {
            moves: self.candidate.to_draft(&self.observed),
            is_in_search: self.phase == Phase::Search,
            later_tests: tests.into_iter().flatten().collect(),
        }
    }
}

impl Hunt<'_, '_, '_> {
    fn harness<'h, 'r>(
        draft: &'h Draft<'_>,
        running: &'h mut Running<'r>,
        phase: Phase,
        entry: &'h Entry,
    ) -> Harness<'h, 'r> {
        let moment =
            Moment { at: draft.space.code_pointer(entry.point.at), sp: Some(entry.point.sp) };
        let played = ListEntry { moment, is_in_search: phase == Phase::Search };
        Harness::new(&draft.space, &draft.layout, entry, running, Some(played))
    }

    /// The generators found at a phase's wanted entry points and confirmed by play, the best first.
    fn finalists(
        &mut self,
        phase: Phase,
        is_wanted: &dyn Fn(&Entry) -> bool,
        recorded: usize,
    ) -> Result<Vec<Finalist>, EngineError> {
        let user = self.draft.layout.user();
        let side = if phase == Phase::Own { !user } else { user };
        let entries =
            self.turn.entries.iter().filter(|(it, entry)| *it == phase && is_wanted(entry));
        let entries = Vec::from_iter(entries.map(|(_, entry)| entry.clone()));
        let (mut survey, mut tries) = (Survey::default(), 0);
        for entry in &entries {
            let known = survey.candidates.len();
            let harness = &mut Self::harness(self.draft, &mut self.running, phase, entry);
            survey.add(harness, &[side], &self.ordinary, recorded, &|_, _, _| Encoding::default());
            // Try an error-free generator at once: the remaining entry points include the routines
            // that it calls, which would add nothing.
            let is_flawless = |it: &&Candidate| {
                let generator = &it.generator;
                // A search may cut off before a hook has seen every move, so there only a list will do.
                let is_enough = match phase {
                    Phase::Search => generator.readings[0].is_list(),
                    _ => generator.legality == Legality::Legal,
                };
                is_enough && generator.is_whole && !generator.repeats && generator.wrong == 0.0
            };
            let flawless = survey.candidates[known..].iter().find(is_flawless);
            if let Some(candidate) = flawless.filter(|_| tries < EARLY_TRIES) {
                tries += 1;
                let finalist = self.complete(phase, candidate.clone());
                // Only a list can tell a move that is generated twice from one that passes a hook twice.
                let wants_list =
                    finalist.observed.repeats_castling && !finalist.reading().is_list();
                if !wants_list && Self::is_enough(&finalist) && self.is_borne_out(&finalist)? {
                    return Ok(vec![finalist]);
                }
            }
            // Stop after a long recording that was complete and found moves: it has also covered
            // the routines that it called.
            let is_through = !survey.cut_short.contains(&entry.point);
            if recorded > RECORDED && is_through && survey.candidates.len() > known {
                break;
            }
        }
        self.has_sliding_king |= survey.has_sliding_king;
        self.cut_short = survey.cut_short;
        let mut candidates = survey.candidates;
        generator::rank(&mut candidates);
        // Code that gives all of the program's own moves is a whole generator, even if a bug costs
        // the other colour most moves of some piece.
        let is_own_hook =
            |reading: &Reading| self.own_hook.is_some() && reading.hook() == self.own_hook;
        candidates
            .retain(|it| it.generator.is_whole || it.generator.readings.iter().any(is_own_hook));

        let mut found: Vec<Finalist> = Vec::new();
        for legality in samples::LEGALITIES {
            let of_kind = |is_list| {
                let is_of_kind = move |it: &&Candidate| {
                    it.generator.legality == legality
                        && it.generator.readings[0].is_list() == is_list
                };
                candidates.iter().filter(is_of_kind).take(FINALISTS)
            };
            for candidate in of_kind(true).chain(of_kind(false)) {
                let finalist = self.complete(phase, candidate.clone());
                if self.is_borne_out(&finalist)? {
                    let is_enough = Self::is_enough(&finalist);
                    found.push(finalist);
                    if is_enough {
                        break;
                    }
                }
            }
        }
        put_best_first(&mut found);
        Ok(found)
    }

    /// Whether a finalist is so complete that no other generator of its legality could beat it.
    fn is_enough(finalist: &Finalist) -> bool {
        let observed = &finalist.observed;
        let has_all =
            observed.castles && observed.en_passant && observed.under_promotion == Support::Driven;
        finalist.shows_all() || finalist.phase == Phase::Search && has_all
    }

    fn complete(&mut self, phase: Phase, mut candidate: Candidate) -> Finalist {
        let entry = candidate.entry.clone();
        let harness = &mut Self::harness(self.draft, &mut self.running, phase, &entry);
        candidate.apply(harness);
        let mover = candidate.generator.mover;
        let ordinary = self.ordinary[..SKIP_TRIALS].iter().map(|it| it.with_side(mover));
        let positions = Vec::from_iter(
            ordinary.chain(generator::special_positions(harness, &candidate.generator)),
        );
        candidate.speed_up(harness, &positions);
        generator::poll(harness, &mut candidate.generator);
        generator::add_masked_readings(harness, &mut candidate.generator);
        let observed = generator::observe(harness, &mut candidate.generator);
        Finalist { phase, candidate, observed }
    }

    /// Whether play confirms a reading wherever it differs from the rules. If the program plays
    /// correctly there, the reading is wrong: it may miss moves after a cut-off, or come before a
    /// filter.
    fn is_borne_out(&self, finalist: &Finalist) -> Result<bool, EngineError> {
        let (mut draft, side) = (self.draft.clone(), finalist.candidate.generator.mover);
        draft.profile = profile(&[finalist]);
        let replies = &mut draft.played().habits.replies.rules;
        // Do not spend searches on leading a program to a double step that it does not list.
        replies.double_step &= finalist.observed.double_step;
        if replies.castling && !finalist.observed.castles {
            draft.profile.unchecked.push(Unchecked::Castling);
        }
        draft.played().lists[side.index()] = Some(finalist.to_draft(None));
        let engine = draft.compile()?.with_histories_of(self.known);
        let lists = engine.by(Method::Lists);
        let mut harness = compare::Harness::start(&lists, Limit::default())?;
        let (mut failures, mut compared) = (Vec::<Failure>::new(), 0);
        let positions = (0..TRIAL.0).map(|index| match index % FORCED_EVERY {
            0 => forced(SEED, index / FORCED_EVERY, side),
            _ => generated(SEED, index).with_side(side),
        });
        for (tried, position) in positions.enumerate() {
            if let Some(found) = harness.failures(&Case::new(position, 1), None) {
                compared += 1;
                failures.extend(found.into_iter().take(1));
            }
            if harness.cost().instructions > TRIAL.1 {
                if 2 * compared <= tried {
                    return Ok(false);
                }
                break;
            }
        }
        failures.sort_by_key(Failure::pieces);
        let opinion = |failure: &Failure| match side == draft.layout.user() {
            true => cross_examine(&engine, Method::Typed, failure),
            false => force(&engine, failure),
        };
        let (garbled, others): (Vec<_>, Vec<_>) = failures.into_iter().partition(is_garbled);
        let opinions = Vec::from_iter(others.iter().take(FAILURES_EXAMINED).map(opinion));
        let count = |wanted: Opinion| opinions.iter().filter(|&&it| it == wanted).count();
        let is_refuted = !garbled.is_empty() || count(Opinion::Contradicts) > 0;
        Ok(compared > 0 && (!is_refuted || count(Opinion::Agrees) > count(Opinion::Contradicts)))
    }
}

/// Sorts the finalists so that those which show the most rules come first.
fn put_best_first(found: &mut [Finalist]) {
    found.sort_by_key(|Finalist { candidate, observed, .. }| {
        let is_legal = candidate.generator.legality == Legality::Legal;
        Reverse((
            observed.castles,
            observed.en_passant,
            observed.tests_castling(),
            observed.under_promotion != Support::NotDriven,
            is_legal,
        ))
    });
}

/// Picks the list of the user's moves to pair with the program's own list: one generated by the
/// same code, or else the best. A hook in the search is the last resort, as it is subject to cut-offs.
fn partner<'f>(own: Option<&Finalist>, users: &'f [Finalist]) -> Option<&'f Finalist> {
    users.iter().min_by_key(|it| {
        let is_hooked_in_search = it.phase == Phase::Search && !it.reading().is_list();
        (is_hooked_in_search, !own.is_some_and(|own| it.shares_code_with(own)))
    })
}

/// The rules to check some lists against: every rule that any of them follows.
fn profile(lists: &[&Finalist]) -> Profile {
    let any = |has: fn(&Finalist) -> bool| lists.iter().any(|it| has(it));
    let mut rules = Rules {
        castling: any(|it| it.observed.castles),
        en_passant: any(|it| it.observed.en_passant),
        under_promotion: any(|it| it.observed.under_promotion == Support::Driven),
        double_step: any(|it| it.observed.double_step),
        ..Rules::STANDARD
    };
    let mut unchecked = Vec::new();
    if !any(Finalist::is_legal) {
        rules.legality = Legality::PseudoLegal;
        rules.castling_test = CastlingTest::StartAndPath;
        // If castling is not tested before the list, it may be tested after it, so leave that
        // unchecked.
        if rules.castling && !any(|it| it.observed.tests_castling()) {
            rules.castling_test = CastlingTest::None;
            unchecked.push(Unchecked::CastlingTest);
        }
    }
    if any(|it| it.observed.under_promotion == Support::NotDriven) {
        rules.under_promotion = false;
        unchecked.push(Unchecked::UnderPromotion);
    }
    Profile { rules, unchecked }
}

/// Adds lists to the draft, and reconciles the rules that they show with those that play showed.
fn adopt(draft: &mut Draft<'_>, own: Option<&Finalist>, users: Option<&Finalist>) {
    let user = draft.layout.user();
    let lists = Vec::from_iter(own.into_iter().chain(users));
    if lists.is_empty() {
        return;
    }
    let mut profile = profile(&lists);
    let play = draft.played();
    play.lists[(!user).index()] = own.map(|it| it.to_draft(users));
    play.lists[user.index()] = users.map(|it| it.to_draft(own));
    let habits = &mut play.habits;
    profile.rules.promotion =
        habits.replies.rules.promotion || lists.iter().any(|it| it.observed.promotions.is_some());
    profile.rules.under_promotion &= profile.rules.promotion;
    // A program that captures en passant knows the double step, so it has not left that out.
    profile.rules.double_step |= profile.rules.en_passant;
    // A program that ignores check is not expected to test castling after its list.
    if habits.replies.rules.legality == Legality::PseudoLegal {
        profile.unchecked.retain(|rule| *rule != Unchecked::CastlingTest);
    }
    // A rule that play shows but the lists lack must be generated elsewhere, so it is unchecked in
    // the lists.
    let typed = &mut habits.typed;
    // If the list that validates typed moves lacks a rule, the refusal is real and not due to our
    // spelling.
    if let Some(users) = users.filter(|it| it.phase == Phase::Typed && typed.unchecked.is_empty()) {
        typed.rules.castling |= profile.rules.castling && !users.observed.castles;
        typed.rules.en_passant |= profile.rules.en_passant && !users.observed.en_passant;
    }
    let gaps = [
        (Unchecked::Castling, profile.rules.castling, typed.rules.castling),
        (Unchecked::EnPassant, profile.rules.en_passant, typed.rules.en_passant),
    ];
    for (rule, is_listed, is_typed) in gaps {
        if is_typed && !is_listed {
            profile.unchecked.push(rule);
        }
        // A rule that only the lists show may have a spelling that we did not find.
        if is_listed && !is_typed && habits.tests_moves && !typed.unchecked.contains(&rule) {
            typed.unchecked.push(rule);
        }
    }
    habits.replies.rules.castling |= profile.rules.castling;
    habits.replies.rules.en_passant |= profile.rules.en_passant;
    habits.replies.rules.double_step =
        profile.rules.double_step || habits.tests_moves && habits.typed.rules.double_step;
    draft.profile = profile;
}
