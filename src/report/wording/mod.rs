//! All the English text that describes a finding. Nothing that is stored or grouped depends on it.

mod confirmation;
mod diagnosis;
mod moves;
mod pattern;
mod repair;
mod search;
mod topic;

pub use self::{
    confirmation::doubt,
    repair::{pass, repair},
};
use super::text::and_more;
use crate::chess::{Position, Rules};
use crate::finding::{Failure, Finding, Foul, Mismatch, Observation, SecondOpinion};
use crate::reference::reason_against;

/// The most games that a finding names besides its own.
const GAMES_SHOWN: usize = 8;
/// The label of the note on where two emulators diverge.
pub const DIVERGENCE: &str = "diverges";

/// Lines that say more about a finding, with a short label such as `pattern`.
pub type Note = (&'static str, Vec<String>);

/// What the engine does wrong: one sentence, without its subject.
pub fn summary(finding: &Finding) -> String {
    let crash = || finding.crash.as_ref().map(|crash| crash.what.clone()).unwrap_or_default();
    match &finding.observation {
        Observation::Case { witness, rules, .. } => moves::summary(witness, *rules),
        Observation::Search { witness, names, .. } => {
            search::summary(witness, names.each_ref().map(String::as_str))
        }
        Observation::Crash | Observation::EarlyCrash => crash(),
        Observation::Game { player, foul, .. } => {
            let foul = foul.zip(finding.position).map(|(foul, at)| self::foul(foul, &at));
            format!("{player} {}", foul.unwrap_or_else(crash))
        }
        Observation::Misprint { misprint, .. } => misprint.summary.clone(),
        Observation::Unplayable { has_misprints: false, .. } => {
            "does not play correctly, although its bytes match its source".to_owned()
        }
        Observation::Unplayable { is_exhausted: true, .. } => {
            "no combination of these readings plays correctly".to_owned()
        }
        Observation::Unplayable { runs, .. } => {
            format!("none of the {runs} combinations that were tried plays correctly")
        }
    }
}

/// A finding's cause in a few words: its topic, and then any instruction and pattern.
pub fn cause(finding: &Finding) -> String {
    let detail = match &finding.observation {
        Observation::Misprint { misprint, .. } => Some(misprint.diagnostic.message.clone()),
        Observation::Case { study, also, .. } => {
            study.as_ref().map(|study| pattern::headline(study, also))
        }
        _ => None,
    };
    let parts = [Some(topic::topic(&finding.key.topic)), finding.key.instruction.clone(), detail];
    parts.into_iter().flatten().collect::<Vec<_>>().join(": ")
}

/// A finding's labelled notes, which follow its summary. No note is empty.
pub fn notes(finding: &Finding) -> Vec<Note> {
    let mut notes = Vec::new();
    if let Some(crash) = &finding.crash {
        notes.extend(crash.guard.as_ref().map(|guard| (DIVERGENCE, guard.detail.clone())));
        notes.push(("output", crash.output.clone()));
    }
    notes.extend(observation(finding));
    notes.extend(confirmation::notes(finding));
    if let Some(opinion) = &finding.second_opinion {
        notes.push(("unicorn", vec![second_opinion(opinion).to_owned()]));
        if let Some((place, detail)) = &opinion.divergence {
            notes.push((
                DIVERGENCE,
                place.iter().map(|at| format!("at {at}")).chain(detail.clone()).collect(),
            ));
        }
    }
    notes.retain(|(_, lines)| !lines.is_empty());
    notes
}

fn observation(finding: &Finding) -> Vec<Note> {
    match &finding.observation {
        Observation::Case { witness, rules, diagnosis, study, also } => {
            let other =
                |it: &Failure| [moves::summary(it, *rules), format!("  in {}", it.case.root)];
            vec![
                (
                    "why",
                    diagnosis
                        .iter()
                        .flat_map(|diagnosis| diagnosis::lines(diagnosis, witness, *rules))
                        .collect(),
                ),
                ("pattern", study.iter().flat_map(|study| pattern::lines(study, also)).collect()),
                ("also", also.iter().flat_map(other).collect()),
            ]
        }
        Observation::Search { witness, original, rules, names, has_streams, also } => {
            let names = names.each_ref().map(String::as_str);
            let limit = matches!(search::mismatch(witness), Mismatch::Totals(_)).then_some(
                match has_streams {
                    true => "the node streams agree, so the bug lies in how the result is kept",
                    false => "narrowed by depth and position, since only totals can be compared",
                },
            );
            let why = finding.extra.first().and_then(|&mv| {
                Some(format!(
                    "{mv} is illegal: {}",
                    reason_against(&witness.scene(), mv, rules.legal())?
                ))
            });
            let is_shrunk = original.case != witness.case;
            let other =
                |(class, seen): &(_, u64)| format!("{} ({seen})", topic::search_class(class));
            vec![
                ("note", Vec::from_iter(limit.map(str::to_owned))),
                ("why", Vec::from_iter(why)),
                ("where", search::whereabouts(witness, names)),
                ("from", if is_shrunk { search::origin(original, names) } else { Vec::new() }),
                ("also as", also.iter().map(other).collect()),
            ]
        }
        Observation::EarlyCrash => {
            vec![("when", vec!["before the call that was to be traced".to_owned()])]
        }
        Observation::Game { round, also, .. } => {
            let game = finding.position.map(|at| format!("{round}, at move {}", at.fullmove()));
            let others =
                also.iter().take(GAMES_SHOWN).map(|(round, at)| format!("game {round}: {at}"));
            let more = and_more(also.len(), GAMES_SHOWN);
            vec![("game", Vec::from_iter(game)), ("also in", others.chain(more).collect())]
        }
        Observation::Misprint { misprint, plays } => vec![
            ("readings", misprint.readings.iter().map(|reading| reading.text.clone()).collect()),
            ("plays", plays.clone()),
        ],
        Observation::Crash | Observation::Unplayable { .. } => Vec::new(),
    }
}

fn second_opinion(opinion: &SecondOpinion) -> &'static str {
    match (opinion.on_native, opinion.on_unicorn) {
        _ if opinion.is_confirmed => "confirmed: it shows on our core and on Unicorn",
        (true, true) => {
            "unconfirmed: the engine goes wrong in another way on Unicorn than on our core"
        }
        (true, false) => "unconfirmed: it shows on our core, and not on Unicorn",
        (false, true) => "unconfirmed: it shows on Unicorn, and not on our core",
        (false, false) => "unconfirmed: it did not show again by itself, on our core or on Unicorn",
    }
}

/// What a player does wrong in a position, as the rest of a sentence about it.
pub fn foul(foul: Foul, position: &Position) -> String {
    match foul {
        Foul::IllegalMove(mv) => {
            let reason = reason_against(position, mv, Rules::STANDARD).unwrap_or_default();
            format!("plays an illegal move: {mv} ({reason})")
        }
        Foul::FalseResignation(mv) => {
            let verdict = if position.in_check() { "mated" } else { "without a move" };
            format!("gives up as if {verdict}, though {mv} is legal")
        }
        Foul::FalseMate(mv, plies @ 1..) => {
            format!("claims a false mate in {} with {mv}", (plies + 1) / 2)
        }
        Foul::FalseMate(_, plies) => format!("claims falsely to be mated in {}", (1 - plies) / 2),
    }
}

/// Joins items as an English list: "a", "a and b", "a, b and c".
fn listed(items: impl IntoIterator<Item = String>) -> String {
    let mut items: Vec<String> = items.into_iter().collect();
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} and {last}", items.join(", ")) }
}

/// `noun` in the singular or plural, to suit `count`.
fn plural(noun: &str, count: usize) -> String {
    format!("{noun}{}", if count == 1 { "" } else { "s" })
}
