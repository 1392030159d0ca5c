//! Finds a played program's failures that only follow from a move that its lists lack.
//!
//! The program may play an illegal move because it lists no legal one, or because its check test
//! [shares the generator](super::echoes). Each failure is examined on its own, so those of another
//! bug are left for a finding of their own.

use std::collections::BTreeMap;

use super::bugs::begin_stage;
use super::echoes::Decoy;
use super::evidence::Evidence;
use super::signature::Signature;
use super::test_case::Answer;
use super::threat::Threat;
use super::witness::Witness;
use crate::compare::{Harness, Limit};
use crate::engine::{Emulated, EngineError, Method};
use crate::finding::{Case, Failure, Finding, Observation, Symptom, Topic, Wrong};
use crate::reference;

/// How many of a finding's missing moves must be overlooked as attacks too, to show that the check
/// test shares the generator. Each may cost a search.
const CONTROLS: usize = 4;

/// Takes the echoes of earlier `findings` out of the evidence that `method` has gathered, and adds
/// them to those findings.
pub fn absorb_echoes(
    engine: &Emulated,
    method: Method,
    evidence: &mut Evidence,
    findings: &mut [Finding],
    limit: Limit,
) -> Result<(), EngineError> {
    let lacks_a_move = findings.iter().flat_map(Finding::failures).any(is_missing);
    if evidence.is_empty() || !lacks_a_move || !engine.methods().contains(&Method::Lists) {
        return Ok(());
    }
    let [lists, own] = [Method::Lists, method].map(|method| engine.by(method));
    let mut sieve = Sieve {
        lists: Harness::start(&lists, limit)?,
        own: Harness::start(&own, limit)?,
        method,
        findings,
        owners: BTreeMap::new(),
        shares_generator: BTreeMap::new(),
    };
    begin_stage(&mut sieve.lists);
    begin_stage(&mut sieve.own);
    let mut echoes: BTreeMap<usize, Vec<Failure>> = BTreeMap::new();
    evidence.retain(|failure| {
        let Some(owner) = sieve.finding_behind(failure) else { return true };
        echoes.entry(owner).or_default().push(failure.clone());
        false
    });
    for (owner, mut echoes) in echoes {
        echoes.dedup_by_key(|echo| echo.case.root);
        let finding = &mut findings[owner];
        finding.seen = finding.seen.map(|seen| seen + echoes.len() as u64);
        if let Observation::Case { also, .. } = &mut finding.observation {
            also.extend(echoes.into_iter().min_by_key(Failure::pieces));
        }
    }
    Ok(())
}

fn is_missing(failure: &Failure) -> bool {
    matches!(failure.symptom, Symptom::Move { wrong: Wrong::Missing, .. })
}

/// Traces failures to findings, which are named by their index.
struct Sieve<'a, 'f> {
    lists: Harness<'a>,
    /// The program under the method whose failures are traced.
    own: Harness<'a>,
    method: Method,
    findings: &'f [Finding],
    /// The finding that each kind of missing move belongs to.
    owners: BTreeMap<Signature, Option<usize>>,
    /// For each finding, whether the check test overlooks the moves that it misses.
    shares_generator: BTreeMap<usize, bool>,
}

impl Sieve<'_, '_> {
    /// The finding that a failure is an echo of.
    fn finding_behind(&mut self, failure: &Failure) -> Option<usize> {
        if self.lists.must_stop() || !matches!(failure.symptom, Symptom::Move { .. }) {
            return None;
        }
        if let Some(cause) = self.lacking_every_move(failure) {
            return self.owner(&cause);
        }
        let cause = self.lacking_capture(failure)?;
        let owner = self.owner(&cause)?;
        self.shares_generator(owner, failure).then_some(owner)
    }

    /// A missing move, if the program had to answer in a position where it lists no legal move.
    fn lacking_every_move(&mut self, failure: &Failure) -> Option<Failure> {
        if self.method != Method::Replies {
            return None;
        }
        let scene = failure.scene();
        let mut missing = self.lists.failures(&Case::new(scene, 1), None)?;
        missing.retain(is_missing);
        let mut legal = reference::moves(&scene, self.lists.rules.legal()).into_iter();
        let lacks_all = legal.all(|mv| missing.iter().any(|it| it.symptom.mv() == Some(mv)));
        missing.into_iter().next().filter(|_| lacks_all)
    }

    /// The missing capture that would refute an illegal move. If the attacker's colour has no list,
    /// the other colour's is asked about the same squares.
    fn lacking_capture(&mut self, failure: &Failure) -> Option<Failure> {
        let rules = self.lists.rules;
        let decoy = Decoy::of(failure, rules).filter(|_| !is_missing(failure))?;
        let answer = match decoy.ask(&mut self.lists) {
            Answer::Void => decoy.recoloured(rules)?.ask(&mut self.lists),
            answer => answer,
        };
        if let Answer::Fails(cause) = answer { Some(*cause) } else { None }
    }

    /// The finding that a missing move belongs to.
    fn owner(&mut self, cause: &Failure) -> Option<usize> {
        let rules = self.lists.rules;
        *self.owners.entry(Signature::of(cause, rules)).or_insert_with(|| {
            let topics = Witness::of(&mut self.lists, cause).topics;
            let is_alike = |known: &Failure| {
                is_missing(known)
                    && Topic::all_of(known, rules).iter().any(|it| topics.contains(it))
            };
            self.findings.iter().position(|finding| finding.failures().any(is_alike))
        })
    }

    /// Whether the side that failed in `echo` overlooks the attack of each of several moves that a
    /// finding misses.
    fn shares_generator(&mut self, owner: usize, echo: &Failure) -> bool {
        let enemy = !echo.scene().side();
        *self.shares_generator.entry(owner).or_insert_with(|| {
            let trials = self.findings[owner].study().into_iter().flat_map(|study| study.failing());
            let threats = Vec::from_iter(
                trials.filter_map(|trial| Threat::new(trial.role.of(enemy), trial.from, trial.to)),
            );
            let mut controls = threats.iter().step_by(threats.len() / CONTROLS + 1);
            !threats.is_empty() && controls.all(|threat| threat.step_into(&mut self.own).is_some())
        })
    }
}
