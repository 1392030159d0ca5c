//! The shortest description that tells the failing experiments from the passing ones.

use std::collections::BTreeSet;

use super::experiment::{Experiments, Trial};
use super::obstacle::MoveKind;
use super::wording::{listed, plural};
use crate::chess::{Color, Role};
use crate::diff::SquareMap;

/// Something that can be said of a trial. Of two that explain equally well, the earlier is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Feature {
    Color,
    /// Toward the a-file, toward the h-file, or neither.
    Sideways,
    /// Toward rank 1, toward rank 8, or neither.
    Upward,
    File,
    Rank,
    /// The rank, counted from the man's own side.
    OwnRank,
    /// The step in files and ranks; for a slider, the direction.
    Step,
    Distance,
    TargetFile,
    TargetRank,
}

use Feature::{
    Color as Colour, Distance, File, OwnRank, Rank, Sideways, Step, TargetFile, TargetRank, Upward,
};

const FEATURES: [Feature; 10] =
    [Colour, Sideways, Upward, File, Rank, OwnRank, Step, Distance, TargetFile, TargetRank];

/// A feature's value. Only a step needs both numbers.
type Value = (i8, i8);

impl Feature {
    fn of(self, trial: &Trial) -> Value {
        let files = trial.to.file() as i8 - trial.from.file() as i8;
        let ranks = trial.to.rank() as i8 - trial.from.rank() as i8;
        let is_line = files == 0 || ranks == 0 || files.abs() == ranks.abs();
        let number = match self {
            Step if is_line => return (files.signum(), ranks.signum()),
            Step => return (files, ranks),
            Colour => trial.color.index() as i8,
            Sideways => files.signum(),
            Upward => ranks.signum(),
            File => trial.from.file() as i8,
            OwnRank => trial.color.relative_rank(trial.from.rank()) as i8,
            Rank => trial.from.rank() as i8,
            Distance => files.abs().max(ranks.abs()),
            TargetFile => trial.to.file() as i8,
            TargetRank => trial.to.rank() as i8,
        };
        (number, 0)
    }

    fn values<'t>(self, trials: impl IntoIterator<Item = &'t Trial>) -> BTreeSet<Value> {
        trials.into_iter().map(|trial| self.of(trial)).collect()
    }
}

/// The values that some features have in every failing trial.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pattern(Vec<(Feature, BTreeSet<Value>)>);

impl Pattern {
    /// The pattern of at most three features that covers the fewest passing trials.
    pub fn find(trials: &[Trial]) -> Self {
        let failing = || trials.iter().filter(|trial| trial.fails);
        let bounds = FEATURES.map(|feature| (feature, feature.values(failing())));
        let choices = (0u32..1 << FEATURES.len()).filter(|choice| choice.count_ones() <= 3);
        let patterns = choices.map(|choice| {
            let chosen = bounds.iter().enumerate().filter(|(index, _)| choice >> index & 1 == 1);
            Self(chosen.map(|(_, bound)| bound.clone()).collect())
        });
        let cost = |pattern: &Self| (pattern.exceptions(trials), pattern.0.len());
        // Three features that still leave exceptions are more likely chance than cause.
        let patterns = patterns.filter(|pattern| pattern.0.len() < 3 || cost(pattern).0 == 0);
        patterns.min_by_key(cost).unwrap_or(Self(Vec::new()))
    }

    fn covers(&self, trial: &Trial) -> bool {
        self.0.iter().all(|(feature, values)| values.contains(&feature.of(trial)))
    }

    /// How many trials fit the pattern, and pass all the same.
    fn exceptions(&self, trials: &[Trial]) -> usize {
        trials.iter().filter(|trial| !trial.fails && self.covers(trial)).count()
    }

    fn bound(&self, feature: Feature) -> Option<&BTreeSet<Value>> {
        self.0.iter().find(|(other, _)| *other == feature).map(|(_, values)| values)
    }

    /// Whether it holds everywhere.
    pub fn is_everywhere(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether it is about the board, and so could be shared by men that move differently.
    pub fn is_about_squares(&self) -> bool {
        !self.is_everywhere() && self.0.iter().all(|(f, _)| !matches!(f, Sideways | Upward | Step))
    }

    /// The pattern in one line, such as "pawns on files c, e and g, attacking toward the a-file,
    /// either colour".
    pub fn headline(&self, experiments: &Experiments) -> String {
        let mut roles: Vec<Role> =
            experiments.stand_ins.iter().copied().chain([experiments.role]).collect();
        roles.sort();
        let mut text = if experiments.is_any_man {
            "any man".to_owned()
        } else {
            listed(roles.iter().map(|role| format!("{role}s")))
        };
        let clause = |feature| self.bound(feature).map(|values| clause(feature, values));
        let places: Vec<String> = [File, Rank, OwnRank].into_iter().filter_map(clause).collect();
        if !places.is_empty() {
            text += &format!(" on {}", places.join(" and "));
        }
        let failing = || experiments.trials.iter().filter(|trial| trial.fails);
        let mut ways: Vec<String> =
            [Sideways, Upward, Step, Distance].into_iter().filter_map(clause).collect();
        if !experiments.is_attacker && self.bound(File).is_some() && self.bound(Sideways).is_some()
        {
            ways.push(self::clause(TargetFile, &TargetFile.values(failing())));
        } else {
            ways.extend(clause(TargetFile));
        }
        ways.extend(clause(TargetRank));
        let verb = match experiments.kind {
            _ if experiments.is_attacker => "attacking",
            MoveKind::Quiet => "moving",
            MoveKind::Capture => "capturing",
            MoveKind::DoubleStep => "stepping twice",
            MoveKind::Promotion => "promoting",
            MoveKind::EnPassant => "capturing en passant",
            MoveKind::Castling => "castling",
        };
        text +=
            &format!(", {verb}{}", ways.iter().map(|way| format!(" {way}")).collect::<String>());
        let colors: BTreeSet<Color> = failing().map(|trial| trial.color).collect();
        match colors.first() {
            _ if colors.len() == 2 => text + ", either colour",
            Some(color) if self.bound(Colour).is_some() => format!("{text}, {color} only"),
            _ => text,
        }
    }

    /// The headline, then what is right and how much was tried.
    pub fn lines(&self, experiments: &Experiments) -> Vec<String> {
        let trials = &experiments.trials;
        let mut lines = vec![self.headline(experiments)];
        let attackers = |fails| {
            let roles = experiments.attackers.iter().filter(move |attacker| attacker.1 == fails);
            listed(roles.map(|(role, _)| format!("{role}s")))
        };
        match (attackers(true), attackers(false)) {
            (ignored, _) if ignored.is_empty() => {}
            (ignored, seen) if seen.is_empty() => {
                lines.push(format!("overlooking attacks by {ignored}"))
            }
            (ignored, seen) => {
                lines.push(format!("overlooking attacks by {ignored}, but not by {seen}"))
            }
        }
        let mut remarks = Vec::new();
        for (index, (feature, wrong)) in self.0.iter().enumerate() {
            // The values that were tried with all else as in the pattern, and passed.
            let mut rest = self.clone();
            rest.0.remove(index);
            let right = &feature.values(trials.iter().filter(|trial| rest.covers(trial))) - wrong;
            if matches!(feature, File | Rank) && !right.is_empty() {
                let verb = if right.len() == 1 { "is" } else { "are" };
                remarks.push(format!("{} {verb} right", clause(*feature, &right)));
            }
        }
        let failing = trials.iter().filter(|trial| trial.fails).count();
        remarks.push(match self.exceptions(trials) {
            _ if failing == trials.len() => format!("all {failing} placements tried fail"),
            0 => format!("{failing} of {} placements tried fail", trials.len()),
            passing => format!("but not always: {failing} such placements fail and {passing} pass"),
        });
        lines.push(format!("({})", remarks.join("; ")));
        lines
    }
}

fn clause(feature: Feature, values: &BTreeSet<Value>) -> String {
    let all = |name: &dyn Fn(i8) -> String| listed(values.iter().map(|value| name(value.0)));
    let files = || {
        format!("{} {}", plural("file", values.len()), all(&|n| char::from(b'a' + n as u8).into()))
    };
    let ranks = || format!("{} {}", plural("rank", values.len()), all(&|n| (n + 1).to_string()));
    let way = |names: [&str; 3]| {
        values.iter().map(|v| names[(v.0 + 1) as usize]).collect::<Vec<_>>().join(" or ")
    };
    match feature {
        Colour => String::new(),
        Sideways => way(["toward the a-file", "along the file", "toward the h-file"]),
        Upward => way(["toward rank 1", "along the rank", "toward rank 8"]),
        File => files(),
        OwnRank => format!("their own {}", ranks()),
        Rank => ranks(),
        Step => values.iter().map(|&step| step_name(step)).collect::<Vec<_>>().join(" or "),
        Distance => format!("over a distance of {}", all(&|n| n.to_string())),
        TargetFile => format!("onto {}", files()),
        TargetRank => format!("onto {}", ranks()),
    }
}

/// A step as it looks on a diagram: "2 up and 1 left".
fn step_name((files, ranks): Value) -> String {
    let is_unit = files.abs() <= 1 && ranks.abs() <= 1;
    let part = |steps: i8, [less, more]: [&str; 2]| {
        let way = if steps < 0 { less } else { more };
        (steps != 0)
            .then(|| if is_unit { way.to_owned() } else { format!("{} {way}", steps.abs()) })
    };
    listed(part(ranks, ["down", "up"]).into_iter().chain(part(files, ["left", "right"])))
}

/// The squares on which the man concerned was tried, and those on which it failed.
pub fn square_map(trials: &[Trial]) -> SquareMap {
    SquareMap {
        tried: trials.iter().map(|trial| trial.from).collect(),
        wrong: trials.iter().filter(|trial| trial.fails).map(|trial| trial.from).collect(),
    }
}
