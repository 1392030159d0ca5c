//! Checks a program by playing it: games from the start, then each method (lists, typed moves,
//! replies) in turn.

mod findings;
mod games;
mod workload;

use super::{Ending, Progress, Results, Settings, Tally, nothing_compared, scan};
use crate::compare::Harness;
use crate::engine::{Emulated, EngineError, Habits, Method, RuleCoverage};
use crate::explain::{absorb_echoes, ending, with_repaired_joined};
use crate::positions::Entry;
use findings::{confirmed, endings_played_on, finding_in_play, new_findings, watch_search};
pub use games::Played;
use games::play_games;
use workload::{built_in, count_for, for_listed_sides, numbered, settings_for};

/// Checks an engine whose manifest has a `[play]`.
pub fn check_by_play(
    engine: &Emulated,
    habits: &Habits,
    entries: impl Iterator<Item = Option<(u64, Entry)>> + Send,
    settings: &Settings,
    tell: &mut (impl FnMut(Progress<'_>) + Send),
) -> Result<Results, EngineError> {
    let mut played = Played::default();
    let game_failures = if settings.built_in.is_some() {
        play_games(engine, settings, &mut played)?
    } else {
        Vec::new()
    };
    let mut given = Vec::new();
    let (mut all, mut exercised, mut with_failures) =
        (Results::empty(engine), Vec::new(), Vec::new());
    let mut entries = Some(entries);
    for method in engine.methods() {
        let by_method = engine.by(method);
        let settings = &settings_for(method, settings);
        let mut tell = |progress: Progress<'_>| match progress {
            Progress::Counted(more) => tell(Progress::Counted(&Tally::sum(&all.tally, more))),
            other => tell(other),
        };
        let (endings, mut of_endings): (Vec<_>, Vec<_>) = match method {
            Method::Replies => endings_played_on(engine, habits, settings)?.into_iter().unzip(),
            _ => Default::default(),
        };
        let mut run = match (settings.built_in, entries.take()) {
            (Some(count), _) if method != Method::Lists => {
                let count = count_for(engine, habits, method, count);
                let positions = built_in(method, habits, settings.seed, count)
                    .filter(|it| ending(it).is_none_or(|is_mate| !endings.contains(&is_mate)));
                scan(&by_method, numbered(positions), settings, &mut tell)?
            }
            (Some(_), Some(entries)) => {
                scan(&by_method, for_listed_sides(engine, entries), settings, &mut tell)?
            }
            (_, Some(entries)) => {
                let noted = entries.inspect(|it| {
                    given.extend(it.as_ref().and_then(|(_, entry)| entry.position().ok()))
                });
                scan(&by_method, noted, settings, &mut tell)?
            }
            (_, None) => scan(&by_method, numbered(given.iter().copied()), settings, &mut tell)?,
        };
        exercised.push((method, run.tally.work.exercised));
        absorb_echoes(engine, method, &mut run.evidence, &mut all.findings, settings.limit)?;
        let mut results = new_findings(engine, method, run, &with_failures, settings, &mut tell)?;
        let seen: u64 = of_endings.iter().filter_map(|finding| finding.seen).sum();
        results.tally.positions += seen;
        results.tally.failing += seen;
        results.findings.append(&mut of_endings);
        with_failures.extend((results.tally.failing > 0).then_some(method));
        let findings = std::mem::take(&mut results.findings);
        results.findings =
            confirmed(engine, method, findings, &game_failures, &mut played, settings)?;
        all.merge(results);
    }
    if all.findings.len() > 1 {
        let harness = &mut Harness::start(engine, settings.limit)?;
        all.findings = with_repaired_joined(harness, all.findings);
    }
    if all.findings.is_empty() && settings.built_in.is_some() {
        all.findings.extend(finding_in_play(engine, habits, game_failures, &mut played, settings)?);
    }
    if all.tally.positions == 0 && played.turns == 0 {
        return Err(nothing_compared(&all.tally, all.ending));
    }
    let of_method = |method| exercised.iter().find(|(it, _)| *it == method).map(|(_, it)| *it);
    played.has_only_given_positions = settings.built_in.is_none();
    let in_built_in = |method| of_method(method).filter(|_| settings.built_in.is_some());
    all.rules = RuleCoverage::of(engine, in_built_in);
    let has_replies = engine.methods().contains(&Method::Replies);
    if all.findings.is_empty() && settings.built_in.is_some() && has_replies {
        let listed = RuleCoverage::of(&engine.by(Method::Lists), in_built_in);
        let answered = of_method(Method::Replies).unwrap_or_default();
        played.doubts.extend(watch_search(
            engine,
            habits,
            &listed,
            answered,
            &mut all.rules,
            settings,
        )?);
    }
    Ok(Results { played: Some(played), ..all })
}

impl Results {
    fn empty(engine: &Emulated) -> Self {
        let (tally, findings, unexplained, failing, advice, coverage, played) = Default::default();
        let rules = RuleCoverage::of(engine, |_| None);
        Self {
            tally,
            ending: Ending::Complete,
            findings,
            unexplained,
            failing,
            advice,
            coverage,
            rules,
            played,
        }
    }

    /// Adds the results of a later method.
    fn merge(&mut self, more: Self) {
        self.tally.merge(&more.tally);
        if self.ending == Ending::Complete {
            self.ending = more.ending;
        }
        self.findings.extend(more.findings);
        self.unexplained += more.unexplained;
        self.failing.extend(more.failing);
        self.advice.extend(more.advice);
        if let Some(coverage) = more.coverage {
            self.coverage.get_or_insert_default().merge(&coverage);
        }
    }
}
