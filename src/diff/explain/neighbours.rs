//! The failing cases of a fault, and the passing ones nearest to them, for blame to contrast.

use super::experiment::Trial;
use super::group::Group;
use super::lab::{Answer, Lab, Question};
use super::sketch::Sketch;
use crate::chess::{Bitboard, Role};
use crate::diff::blame::Neighbourhood;

/// How many placements of each sort are used.
const PLACEMENTS: usize = 6;

pub fn neighbourhood(lab: &mut Lab<'_>, group: &Group) -> Neighbourhood {
    let witness = Question::from(&group.witnesses[0], lab.rules());
    let mut cases =
        Neighbourhood { failing: vec![(witness.case.clone(), witness.mv)], passing: vec![] };
    let trials = group.study.as_ref().map_or(&[][..], |(experiments, _)| &experiments.trials);
    let (failing, passing): (Vec<&Trial>, Vec<&Trial>) =
        trials.iter().partition(|trial| trial.fails);
    for trial in failing.iter().step_by(failing.len() / PLACEMENTS + 1) {
        cases.failing.push((trial.case.clone(), trial.mv));
        let nearest = passing.iter().min_by_key(|other| distance(trial, other));
        cases.passing.extend(nearest.map(|other| (other.case.clone(), other.mv)));
    }
    if cases.passing.is_empty() {
        // It fails wherever it is put, so the nearest that pass have one man fewer.
        let root = &witness.case.root;
        let sketch = Sketch { mv: None, ..Sketch::from(&witness) };
        for square in (root.occupied() & !root.by_role(Role::King)).take(PLACEMENTS) {
            let fewer = sketch.without(Bitboard::of(square)).question(lab);
            let passing = fewer.filter(|question| matches!(lab.ask(question), Answer::Passes));
            cases.passing.extend(passing.map(|question| (question.case, witness.mv)));
        }
    }
    cases
}

/// How unlike two placements are: by direction first, then colour, then squares.
fn distance(a: &Trial, b: &Trial) -> (bool, bool, u8) {
    let step = |t: &Trial| {
        (t.to.file().wrapping_sub(t.from.file()), t.to.rank().wrapping_sub(t.from.rank()))
    };
    let squares = a.from.file().abs_diff(b.from.file()) + a.from.rank().abs_diff(b.from.rank());
    (step(a) != step(b), a.color != b.color, squares)
}
