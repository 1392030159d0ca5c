//! Which rules of chess a verdict covers, for each colour.

use super::{Emulated, Factory, LaterTest, Method, Profile, Unchecked};
use crate::chess::{CastlingTest, Color, Legality, Move, Position, Role, Rules, Wing};
use crate::engine::Access;
use crate::reference::{self, MoveKind, Obstacle};

/// A rule of chess whose coverage is reported separately.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rule {
    /// The ordinary moves of one kind of piece.
    Moves(Role),
    DoubleStep,
    /// The rule that no move may leave the king in check.
    CheckTest,
    Castling(Wing),
    EnPassant,
    Promotion,
    UnderPromotion,
    /// Make: how a move changes the position.
    Make,
}

impl Rule {
    /// Every rule, in the order of reports.
    pub const ALL: [Self; 14] = [
        Self::Moves(Role::Pawn),
        Self::Moves(Role::Knight),
        Self::Moves(Role::Bishop),
        Self::Moves(Role::Rook),
        Self::Moves(Role::Queen),
        Self::Moves(Role::King),
        Self::DoubleStep,
        Self::CheckTest,
        Self::Castling(Wing::King),
        Self::Castling(Wing::Queen),
        Self::EnPassant,
        Self::Promotion,
        Self::UnderPromotion,
        Self::Make,
    ];

    fn bit(self) -> u16 {
        1 << self.index()
    }

    fn index(self) -> usize {
        Self::ALL.iter().position(|&rule| rule == self).unwrap_or_default()
    }
}

/// Whether a rule was checked. Where methods of checking differ, the variant listed last wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    /// The engine does without the rule, as its manifest says or its play has shown.
    LeftOut,
    NotChecked,
    Checked,
}

/// The rules that a run has exercised, for each colour.
#[derive(Clone, Copy, Debug, Default)]
pub struct Exercised {
    /// One bit for each rule that allowed a compared move.
    allowed: [u16; 2],
    /// One bit for each rule that forbade a compared move.
    denied: [u16; 2],
}

impl Exercised {
    /// Records that a move was tested. `obstacle` is why it is illegal, if it is.
    pub fn add(&mut self, position: &Position, mv: Move, obstacle: Option<Obstacle>) {
        let side = position.side().index();
        let castling = position.castling_wing(mv).map(Rule::Castling);
        let bits =
            |rules: &[Option<Rule>]| rules.iter().flatten().map(|rule| rule.bit()).sum::<u16>();
        match obstacle {
            Some(Obstacle::Attack(_)) => self.denied[side] |= bits(&[Some(Rule::CheckTest)]),
            Some(Obstacle::NoRight) => self.denied[side] |= bits(&[castling]),
            Some(_) => {}
            None => {
                let special = match MoveKind::of(position, mv) {
                    MoveKind::Quiet | MoveKind::Capture => None,
                    MoveKind::DoubleStep => Some(Rule::DoubleStep),
                    MoveKind::Promotion => Some(Rule::Promotion),
                    MoveKind::EnPassant => Some(Rule::EnPassant),
                    MoveKind::Castling => castling,
                };
                let moves = position.piece_at(mv.from).map(|piece| Rule::Moves(piece.role));
                let lesser = mv.under_promotes().then_some(Rule::UnderPromotion);
                self.allowed[side] |= bits(&[moves, special, lesser, Some(Rule::Make)]);
            }
        }
    }

    /// Takes note that all the moves of a position were compared.
    pub fn add_all(&mut self, position: &Position, rules: Rules) {
        let side = position.side();
        let legal = reference::moves(position, rules.legal());
        legal.iter().for_each(|&mv| self.add(position, mv, None));
        if position.in_check() {
            self.denied[side.index()] |= Rule::CheckTest.bit();
        }
        for wing in Wing::ALL {
            if position.has_castlers_at_home(wing) && !position.castling().has(side, wing) {
                self.denied[side.index()] |= Rule::Castling(wing).bit();
            }
        }
    }

    /// Adds the rules that another part of the run exercised.
    pub fn merge(&mut self, more: &Self) {
        for side in 0..2 {
            self.allowed[side] |= more.allowed[side];
            self.denied[side] |= more.denied[side];
        }
    }

    /// Whether a compared move was one that this rule allows.
    pub fn has_allowed(&self, rule: Rule, side: Color) -> bool {
        self.allowed[side.index()] & rule.bit() != 0
    }

    /// Whether a rule has been tested. Castling counts only if it was both allowed once and refused
    /// once for lack of the right.
    fn has(&self, rule: Rule, side: Color) -> bool {
        let has_denied = self.denied[side.index()] & rule.bit() != 0;
        match rule {
            Rule::CheckTest => has_denied,
            Rule::Castling(_) => self.has_allowed(rule, side) && has_denied,
            _ => self.has_allowed(rule, side),
        }
    }
}

/// The [`Standing`] of each rule for each colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RuleCoverage([[Standing; Rule::ALL.len()]; 2]);

impl RuleCoverage {
    fn from_fn(standing: impl Fn(Rule, Color) -> Standing) -> Self {
        Self(Color::ALL.map(|side| Rule::ALL.map(|rule| standing(rule, side))))
    }

    /// The rules that a check of an engine covers. For a program that is played, `exercised` gives
    /// the rules that each method exercised; `None` means all of them.
    pub fn of(engine: &dyn Factory, exercised: impl Fn(Method) -> Option<Exercised>) -> Self {
        let Some(engine) = engine.emulated() else {
            let profile = Profile { rules: engine.rules(), unchecked: Vec::new() };
            return Self::from_fn(|rule, side| standing_in(&profile, rule, side));
        };
        let methods = Vec::from_iter(engine.methods().into_iter().map(|it| (it, exercised(it))));
        Self::from_fn(|rule, side| {
            let standings = methods.iter().map(|(method, exercised)| {
                let was_missed = exercised.is_some_and(|it| !it.has(rule, side));
                match standing_by(engine, *method, rule, side) {
                    Standing::Checked if was_missed => Standing::NotChecked,
                    standing => standing,
                }
            });
            let is_unread =
                engine.profile(Method::Lists).unchecked.contains(&Unchecked::Side(side));
            match standings.max() {
                None => Standing::NotChecked,
                Some(Standing::LeftOut) if is_unread && matches!(rule, Rule::Moves(_)) => {
                    Standing::NotChecked
                }
                Some(standing) => standing,
            }
        })
    }

    /// The standing of a rule for a colour.
    pub fn get(&self, rule: Rule, side: Color) -> Standing {
        self.0[side.index()][rule.index()]
    }

    /// Changes the standing of a rule for a colour.
    pub(crate) fn set(&mut self, rule: Rule, side: Color, standing: Standing) {
        self.0[side.index()][rule.index()] = standing;
    }

    /// Whether any rule has this standing for either colour.
    pub fn has(&self, standing: Standing) -> bool {
        self.0.as_flattened().contains(&standing)
    }
}

/// A rule's standing under one method. A method that does not apply gives [`Standing::LeftOut`],
/// which any other method's result overrides.
fn standing_by(engine: &Emulated, method: Method, rule: Rule, side: Color) -> Standing {
    let standing = standing_in(engine.profile(method), rule, side);
    let is_users = engine.habits().is_some_and(|habits| habits.is_typed(side));
    let tests_moves = engine.habits().is_some_and(|habits| habits.tests_moves);
    match (method, rule) {
        (Method::Lists, _) if !engine.has_list(side) => Standing::LeftOut,
        (Method::Lists, Rule::Make) if engine.access() == Access::Lists => {
            let is_unchecked = engine.profile(method).unchecked.contains(&Unchecked::Make);
            if is_unchecked { Standing::NotChecked } else { Standing::LeftOut }
        }
        (Method::Lists, Rule::CheckTest) if engine.lists_before(LaterTest::Check, side) => {
            Standing::LeftOut
        }
        // A program that does not validate typed moves is not expected to validate the user's
        // castling.
        (Method::Lists, Rule::Castling(_)) if is_users && !tests_moves => {
            let mut profile = engine.profile(method).clone();
            profile.unchecked.retain(|it| *it != Unchecked::CastlingTest);
            standing_in(&profile, rule, side)
        }
        (Method::Lists, Rule::Castling(_)) if engine.lists_before(LaterTest::Check, side) => {
            standing.min(Standing::NotChecked)
        }
        (Method::Lists, _) => standing,
        (Method::Typed, _) if is_users && (tests_moves || rule == Rule::Make) => standing,
        (Method::Typed, _) => Standing::LeftOut,
        (Method::Replies, _) if is_users => Standing::LeftOut,
        // No position can force a program to under-promote.
        (Method::Replies, Rule::UnderPromotion) => Standing::LeftOut,
        (Method::Replies, _) => standing,
    }
}

/// What a rule profile says of a rule.
fn standing_in(profile: &Profile, rule: Rule, side: Color) -> Standing {
    let rules = profile.rules;
    let (is_followed, doubts): (bool, &[Unchecked]) = match rule {
        Rule::Moves(_) => (true, &[]),
        Rule::DoubleStep => (rules.double_step, &[]),
        Rule::CheckTest => (rules.legality == Legality::Legal, &[Unchecked::CheckTest]),
        Rule::Castling(_) if rules.castling && rules.castling_test == CastlingTest::None => {
            (true, &[Unchecked::Castling, Unchecked::CastlingTest])
        }
        Rule::Castling(_) => (rules.castling, &[Unchecked::Castling]),
        Rule::EnPassant => (rules.en_passant, &[Unchecked::EnPassant]),
        Rule::Promotion => (rules.promotion, &[Unchecked::Promotion]),
        Rule::UnderPromotion => {
            (rules.promotion && rules.under_promotion, &[Unchecked::UnderPromotion])
        }
        Rule::Make => (true, &[Unchecked::Make]),
    };
    let is_in_doubt =
        |it: &Unchecked| doubts.contains(it) || is_followed && *it == Unchecked::Side(side);
    match profile.unchecked.iter().any(is_in_doubt) {
        true => Standing::NotChecked,
        false if is_followed => Standing::Checked,
        false => Standing::LeftOut,
    }
}
