//! Which positions each method of checking gets, and how many.

use crate::chess::{Color, Position};
use crate::engine::{Emulated, Habits, Method};
use crate::job::check::Settings;
use crate::positions::{Entry, forced, generated, rule_positions, tempting};
use crate::reference;

/// The instruction budget for each method in a check of the default size. With the games, this
/// takes a few seconds on the host.
const LISTS_ALLOWANCE: u64 = 500_000_000;
const TYPED_ALLOWANCE: u64 = 300_000_000;
const REPLIES_ALLOWANCE: u64 = 300_000_000;
/// The most positions for typed moves and for replies, however fast the program is. Beyond this,
/// composing positions is most of the work.
const MOST_PLAYED: u64 = 1_500;
/// The most positions for typed moves and replies, if the program's legal move list has already
/// been compared in many more.
const MOST_BESIDE_LIST: u64 = 400;
/// The fewest positions for typed moves and replies, even if fewer are asked for. It takes this
/// many to exercise every rule.
const FEWEST_PLAYED: u64 = 96;
/// How many moves are typed in each built-in position.
const TYPED_PER_POSITION: usize = 10;

/// The settings for one method, with its share of the work.
pub fn settings_for(method: Method, settings: &Settings) -> Settings {
    let allowance = match method {
        Method::Lists => LISTS_ALLOWANCE,
        Method::Typed => TYPED_ALLOWANCE,
        Method::Replies => REPLIES_ALLOWANCE,
    };
    let is_built_in = settings.built_in.is_some();
    let is_sized_to_fit = is_built_in && (settings.is_usual_size || method != Method::Lists);
    Settings {
        allowance: is_sized_to_fit.then_some((allowance, FEWEST_PLAYED)),
        most_typed: if is_built_in { TYPED_PER_POSITION } else { usize::MAX },
        depth: if method == Method::Lists { settings.depth } else { Some(1) },
        explore: settings.explore.map(|count| if method == Method::Lists { count } else { 0 }),
        ..settings.clone()
    }
}

/// Positions as the entries of a scan.
pub fn numbered(
    positions: impl Iterator<Item = Position>,
) -> impl Iterator<Item = Option<(u64, Entry)>> {
    (0..).zip(positions.map(Entry::Position)).map(Some)
}

/// The built-in positions for checking typed moves or the program's replies.
pub fn built_in(
    method: Method,
    habits: &Habits,
    seed: u64,
    count: u64,
) -> impl Iterator<Item = Position> + Send {
    let (user, is_typed) = (habits.user, method == Method::Typed);
    let first = match method {
        Method::Typed => for_each_side(&habits.typed_sides()),
        _ if habits.replies.rules.castling => tempting().map(|it| it.with_side(!user)).collect(),
        _ => Vec::new(),
    };
    let habits = habits.clone();
    let position = move |index| {
        if !is_typed {
            return forced(seed, index, !user);
        }
        let position = generated(seed, index);
        position.with_side(habits.user_for(position.side()))
    };
    first.into_iter().chain((0..count).map(position))
}

/// The positions for each rule, with each of `sides` to move.
fn for_each_side(sides: &[Color]) -> Vec<Position> {
    rule_positions().flat_map(|it| sides.iter().map(move |&side| it.with_side(side))).collect()
}

/// Positions for each rule, followed by the built-in entries, all flipped to a colour whose moves
/// can be listed. Finished games are left to the program's replies, as it need not set the length of
/// an empty list.
pub fn for_listed_sides(
    engine: &Emulated,
    entries: impl Iterator<Item = Option<(u64, Entry)>> + Send,
) -> impl Iterator<Item = Option<(u64, Entry)>> + Send {
    let sides = Vec::from_iter(Color::ALL.into_iter().filter(|&side| engine.has_list(side)));
    let first = for_each_side(&sides);
    let turned = move |(place, entry): (u64, Entry)| match (entry.position(), &sides[..]) {
        (Ok(position), &[side]) => (place, Entry::Position(position.with_side(side))),
        _ => (place, entry),
    };
    let is_finished = |(_, entry): &(u64, Entry)| {
        entry.position().is_ok_and(|position| reference::legal_moves(&position).is_empty())
    };
    let entries = entries.filter(move |it| !it.as_ref().is_some_and(is_finished));
    numbered(first.into_iter()).chain(entries.map(move |it| it.map(&turned)))
}

/// How many positions a method of play gets, in a check that is asked for `count`.
pub fn count_for(engine: &Emulated, habits: &Habits, method: Method, count: u64) -> u64 {
    let side = if method == Method::Typed { habits.user } else { !habits.user };
    // If a program accepts any typed move, typing tests only its make.
    let is_make_alone = method == Method::Typed && !habits.tests_moves;
    let most =
        if engine.has_legal_list(side) || is_make_alone { MOST_BESIDE_LIST } else { MOST_PLAYED };
    count.clamp(FEWEST_PLAYED, most)
}
