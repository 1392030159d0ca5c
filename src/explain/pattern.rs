//! The shortest description that tells the failing experiments from the passing ones.

use std::collections::BTreeSet;

use crate::chess::Role;
use crate::finding::{Experiments, Feature, FreshTrials, Pattern, Study, Trial};

const FEATURES: [Feature; 12] = [
    Feature::Color,
    Feature::Promotion,
    Feature::Sideways,
    Feature::Upward,
    Feature::File,
    Feature::Rank,
    Feature::OwnRank,
    Feature::Step,
    Feature::Distance,
    Feature::TargetFile,
    Feature::TargetRank,
    Feature::Line,
];
/// The most features in a pattern. One with this many is accepted only if it has no exception, as
/// it is otherwise likely to be chance.
const MOST_FEATURES: usize = 3;
/// A list of several values, such as "files b, d and g", must rule out this many passing trials.
/// One is too few, as some list can exclude any single trial.
const LEAST_SUPPORT: usize = 2;

impl Study {
    /// Works out from experiments which kinds of piece fail, and their pattern.
    pub fn of(experiments: Experiments) -> Self {
        let Experiments { role: own, trials, .. } = &experiments;
        let of_role = |role: Role| trials.iter().filter(move |trial| trial.role == role);
        let own_trials: Vec<&Trial> = of_role(*own).collect();
        let own_pattern = Pattern::find(&own_trials);
        let own_lines = Feature::Line.values(of_role(*own));
        let fails_alike = |&role: &Role| {
            let covered: Vec<&Trial> = of_role(role).filter(|it| own_pattern.covers(it)).collect();
            // A queen counts as a substitute for a bishop or rook only when it moves like that
            // piece.
            let is_alike = |trial: &Trial| Feature::Line.values([trial]).is_subset(&own_lines);
            let is_split = role == Role::Queen && matches!(own, Role::Bishop | Role::Rook);
            let mut deciding = covered.iter().filter(|it| !is_split || is_alike(it)).peekable();
            role == *own || deciding.peek().is_some() && deciding.all(|trial| trial.fails)
        };
        let failing_roles: BTreeSet<Role> = Role::ALL.into_iter().filter(fails_alike).collect();
        let all: Vec<&Trial> = failing_roles.iter().flat_map(|&role| of_role(role)).collect();
        let pattern = Pattern::find(&all);
        Self { experiments, failing_roles, pattern, fresh: FreshTrials::default() }
    }

    /// Whether this pattern limits the same features as another study's, and sorts that study's
    /// trials in the same way. The two then differ only in values that the other never tried.
    pub fn predicts(&self, other: &Self) -> bool {
        let features = |study: &Self| Vec::from_iter(study.pattern.0.iter().map(|bound| bound.0));
        features(self) == features(other)
            && other.trials().all(|trial| self.pattern.covers(trial) == other.pattern.covers(trial))
    }

    /// Whether most of the placements that fit the pattern pass. The failure then depends on
    /// something that no feature describes, and the pattern's limits are chance.
    pub fn is_mostly_wrong(&self) -> bool {
        let trials = Vec::from_iter(self.trials());
        !self.pattern.is_everywhere() && self.pattern.exceptions(&trials) > self.failing().count()
    }
}

impl Pattern {
    /// The pattern that covers every failing trial and the fewest passing ones.
    fn find(trials: &[&Trial]) -> Self {
        let failing = || trials.iter().copied().filter(|trial| trial.fails);
        let bounds = FEATURES.map(|feature| (feature, feature.values(failing())));
        let choices = 0u32..1 << FEATURES.len();
        let choices = choices.filter(|choice| choice.count_ones() as usize <= MOST_FEATURES);
        let costed = choices.map(|choice| {
            let chosen = bounds.iter().enumerate().filter(|(index, _)| choice >> index & 1 == 1);
            let pattern = Self(chosen.map(|(_, bound)| bound.clone()).collect());
            let values: usize = pattern.0.iter().map(|bound| bound.1.len()).sum();
            ((pattern.exceptions(trials), pattern.0.len(), values), pattern)
        });
        let is_sound = |((exceptions, features, _), pattern): &((usize, usize, usize), Self)| {
            (*exceptions == 0 || *features < MOST_FEATURES) && pattern.is_supported(trials)
        };
        let mut costed: Vec<_> = costed.collect();
        costed.sort_by_key(|(cost, _)| *cost);
        costed.into_iter().find(is_sound).map_or(Self(Vec::new()), |(_, pattern)| pattern)
    }

    /// Whether each of the pattern's value lists excludes [`LEAST_SUPPORT`] passing trials, plus
    /// one per exception. With less support, a list may fit the passing trials only by chance.
    fn is_supported(&self, trials: &[&Trial]) -> bool {
        let needed = 2 * self.exceptions(trials) + LEAST_SUPPORT;
        (0..self.0.len()).filter(|&index| self.0[index].1.len() > 1).all(|index| {
            let mut rest = self.clone();
            rest.0.remove(index);
            rest.exceptions(trials) >= needed
        })
    }
}
