//! Turns a played program's failures into findings, and those that nothing confirms into doubts.

use super::games::{Played, play_sequels};
use super::workload::numbered;
use crate::chess::Wing;
use crate::compare::Harness;
use crate::compare::play::{
    GameFailure, Opinion, Question, cover_unforced_rules, cross_examine, misplayed_castling,
};
use crate::engine::{
    Emulated, EngineError, Exercised, Factory, Habits, Method, Rule, RuleCoverage, Standing,
};
use crate::explain::{
    Extent, as_found, confirm_in_play, plays_on, with_ignored_checks_joined, with_stops_joined,
};
use crate::finding::{Class, Confirmation, Doubt, Failure, Finding, Relation};
use crate::job::check::{Progress, Results, Run, Settings, scan};
use crate::reference::{Attack, MoveKind};

/// The findings of one method that other evidence confirms. The rest are recorded as doubts.
pub fn confirmed(
    engine: &Emulated,
    method: Method,
    findings: Vec<Finding>,
    game_failures: &[GameFailure],
    played: &mut Played,
    settings: &Settings,
) -> Result<Vec<Finding>, EngineError> {
    let (is_proved, limit) = (played.disproof.is_none(), settings.limit.with_grace());
    let mut outcomes = Vec::new();
    for finding in &findings {
        let shown = game_failures.iter().find(|it| is_alike(engine, &it.failure, finding));
        outcomes.push(match (shown, &finding.confirmation) {
            (Some(failure), _) => Ok(game_confirmation(failure)),
            (None, Some(known)) if is_proved => Ok(known.clone()),
            (None, _) => confirm_in_play(engine, method, finding, is_proved, limit)?,
        });
    }
    let side = |finding: &Finding| finding.scene().map(|scene| scene.side());
    let contradicted =
        findings.iter().zip(&outcomes).filter(|(_, it)| matches!(it, Err(Doubt::ListContradicted)));
    let misread = Vec::from_iter(contradicted.map(|(finding, _)| side(finding)));
    let mut kept = Vec::new();
    for (finding, outcome) in findings.into_iter().zip(outcomes) {
        match outcome {
            Ok(Confirmation::PlayedInto { .. }) if misread.contains(&side(&finding)) => {
                played.doubts.push((finding, Doubt::ListDiscredited));
            }
            Ok(confirmation) => kept.push(Finding { confirmation: Some(confirmation), ..finding }),
            Err(doubt) => played.doubts.push((finding, doubt)),
        }
    }
    Ok(kept)
}

/// The finding of the shortest game that went wrong, or else of the turn after a special move.
pub fn finding_in_play(
    engine: &Emulated,
    habits: &Habits,
    game_failures: Vec<GameFailure>,
    played: &mut Played,
    settings: &Settings,
) -> Result<Option<Finding>, EngineError> {
    let failure = match game_failures.into_iter().next() {
        None if habits.takes_positions => play_sequels(engine, habits, settings)?,
        failure => failure,
    };
    let Some(failure) = failure else { return Ok(None) };
    let finding = finding_of_game(engine, &failure, settings)?;
    // A failure in a game that began from a written position may be the manifest's fault.
    let doubt = match (failure.root, &played.disproof, &played.doubts[..]) {
        (None, ..) | (_, None, []) => return Ok(Some(finding)),
        (_, Some(_), _) => Doubt::SetUpUnproved,
        (_, None, _) => Doubt::BesideDoubts,
    };
    played.doubts.push((finding, doubt));
    Ok(None)
}

/// The findings for a program that still makes a move when stalemated or mated, each with whether
/// it is about mate.
pub fn endings_played_on(
    engine: &Emulated,
    habits: &Habits,
    settings: &Settings,
) -> Result<Vec<(bool, Finding)>, EngineError> {
    let replies = engine.by(Method::Replies);
    let mut harness = Harness::start(&replies, settings.limit)?;
    let of_kind = |is_mate| {
        let all = plays_on(&mut harness, !habits.user, is_mate, &settings.invocation);
        let with_confirmation = |finding: &Finding| {
            let outcome = confirm_in_play(engine, Method::Replies, finding, true, settings.limit);
            Some(Finding { confirmation: Some(outcome.ok()?.ok()?), ..finding.clone() })
        };
        let finding = all.iter().find_map(with_confirmation).or(all.first().cloned())?;
        Some((is_mate, repeated_by_check(finding, settings)))
    };
    let kinds = [false, true].into_iter().filter(|_| settings.built_in.is_some());
    Ok(kinds.filter_map(of_kind).collect())
}

/// Gives a finding a `check` command to reproduce it, as `moves` shows only move lists.
fn repeated_by_check(finding: Finding, settings: &Settings) -> Finding {
    let fen = finding.position.map(|it| it.to_string()).unwrap_or_default();
    Finding { repro: settings.invocation.command("check", ["--fen", &fen]), ..finding }
}

/// Explains a run's failures, except for bugs that the `earlier` methods have already shown.
pub fn new_findings(
    engine: &Emulated,
    method: Method,
    run: Run,
    earlier: &[Method],
    settings: &Settings,
    tell: &mut impl FnMut(Progress<'_>),
) -> Result<Results, EngineError> {
    let by_method = engine.by(method);
    let is_known = |failure: &Failure| {
        earlier.iter().any(|&other| cross_examine(engine, other, failure) == Opinion::Agrees)
    };
    let is_new = |finding: &Finding| !finding.failures().any(is_known);
    // Blame is slow, so run it only if there is a new bug.
    let extent =
        if earlier.is_empty() { settings.extent } else { settings.extent.min(Extent::Pattern) };
    let mut results = run.conclude(&by_method, &Settings { extent, ..settings.clone() }, tell)?;
    if extent < settings.extent && results.findings.iter().any(is_new) {
        results = run.conclude(&by_method, settings, tell)?;
    }
    results.findings.retain(is_new);
    if method == Method::Replies {
        let findings = with_stops_joined(results.findings);
        results.findings = with_ignored_checks_joined(findings, results.tally.positions);
        results
            .findings
            .iter_mut()
            .filter(|it| names_bystanders(it))
            .for_each(Finding::drop_pattern);
    }
    // `moves` shows one list, after one of the ways in which a castling right can be lost.
    let is_shown_by_moves = |finding: &Finding| {
        let is_castling = |mv| finding.scene().is_some_and(|it| it.castling_wing(mv).is_some());
        method == Method::Lists && !finding.extra.iter().copied().any(is_castling)
    };
    let with_repro = |it| if is_shown_by_moves(&it) { it } else { repeated_by_check(it, settings) };
    results.findings = results.findings.into_iter().map(with_repro).collect();
    Ok(results)
}

/// Whether a finding's pattern names pieces that have no bearing on its move. In a forced position,
/// such pieces only take away the program's other moves, and are no condition of the bug.
fn names_bystanders(finding: &Finding) -> bool {
    let mut named = finding.study().into_iter().flat_map(|study| &study.experiments.participants);
    named.any(|participant| participant.relation == Relation::Unknown)
}

/// Whether a failure in a game is the same bug as `finding`: the same piece is wrong in the same
/// way, in the same direction, and with the same kind of attacker.
fn is_alike(engine: &Emulated, failure: &Failure, finding: &Finding) -> bool {
    let gist = |it: &Failure| {
        let scene = it.scene();
        let of_move = it.symptom.mv().map(|mv| {
            let attack = Attack::against(&scene, mv);
            let (from, to) = attack.map_or((mv.from, mv.to), |it| (it.attacker, it.target));
            let direction = (to.file().cmp(&from.file()), to.rank().cmp(&from.rank()));
            (MoveKind::of(&scene, mv), scene.piece_at(from), direction, scene.in_check())
        });
        (Class::of(it, engine.rules().legal()), scene.side(), of_move)
    };
    finding.witness().is_some_and(|witness| gist(witness) == gist(failure))
}

fn game_confirmation(failure: &GameFailure) -> Confirmation {
    Confirmation::Game { keys: failure.keys.clone(), line: failure.line.clone() }
}

/// The finding of a failure in a game. If it shows in the written position too, it is explained there.
fn finding_of_game(
    engine: &Emulated,
    failure: &GameFailure,
    settings: &Settings,
) -> Result<Finding, EngineError> {
    let method = match failure.question {
        Question::Reply(_) => Method::Replies,
        Question::List(_) | Question::Search(..) => Method::Lists,
        _ => Method::Typed,
    };
    let (by_method, settings) =
        (engine.by(method), &Settings { depth: Some(1), explore: None, ..settings.clone() });
    let run =
        scan(&by_method, numbered([failure.failure.scene()].into_iter()), settings, &mut |_| {})?;
    let explained =
        new_findings(engine, method, run, &[], settings, &mut |_| {})?.findings.into_iter().next();
    let line = failure.line.clone();
    let confirmation = match failure.root {
        None => game_confirmation(failure),
        Some(root) if explained.is_some() => Confirmation::PlayedInto { root, line },
        Some(root) => Confirmation::OnlyAfter { root, line },
    };
    let mut finding = match explained {
        Some(finding) => finding,
        None => {
            let found = as_found(
                &mut Harness::start(&by_method, settings.limit)?,
                &failure.failure,
                &settings.invocation,
            );
            Finding { repro: String::new(), ..found }
        }
    };
    finding.confirmation = Some(confirmation);
    Ok(finding)
}

/// Watches the program's search for the rules that its lists, which cover `listed`, and its answers,
/// which `answered` records, have not shown. Settles their standing in `rules`, and returns what
/// looked wrong.
pub fn watch_search(
    engine: &Emulated,
    habits: &Habits,
    listed: &RuleCoverage,
    answered: Exercised,
    rules: &mut RuleCoverage,
    settings: &Settings,
) -> Result<Vec<(Finding, Doubt)>, EngineError> {
    let mut running = engine.boot()?;
    let passed_over = cover_unforced_rules(&mut running, habits, listed, rules);
    let mut failures = Vec::from_iter(passed_over.map(|it| (it, Doubt::NeverSearched)));
    for wing in Wing::ALL {
        let castling = Rule::Castling(wing);
        if rules.get(castling, !habits.user) == Standing::Checked
            && !answered.has_allowed(castling, !habits.user)
        {
            let misplayed = misplayed_castling(&mut running, habits, wing)?;
            failures.extend(misplayed.map(|it| (it, Doubt::OnlyInSearch)));
        }
    }
    let replies = engine.by(Method::Replies);
    let mut harness = Harness::start(&replies, settings.limit)?;
    let as_doubt = |(failure, doubt)| {
        let found = as_found(&mut harness, &failure, &settings.invocation);
        (Finding { repro: String::new(), ..found }, doubt)
    };
    Ok(failures.into_iter().map(as_doubt).collect())
}
