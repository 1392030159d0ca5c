//! The results of a check, as text and JSON.

use serde_json::{Value, json};

use super::page::{Page, plain};
use super::text::{BAD, GOOD, counted, field, printable, styled, thousands, time_at};
use super::{coverage, json, rules, text, wording};
use crate::engine::{Emulated, Factory, Program, Standing};
use crate::finding::{Doubt, Finding};
use crate::job::check::{Ending, Played, Results, Tally};

/// The full text report of a check.
pub fn text(engine: &dyn Factory, results: &Results) -> String {
    let mut report = headline(engine.name(), results) + "\n";
    for finding in &results.findings {
        report += "\n";
        if let Some(seen) = finding.seen.filter(|_| results.findings.len() > 1) {
            report += &format!("in {}:\n", counted(seen, "position"));
        }
        report += &text::finding(finding);
    }
    for (finding, reason) in doubts(results) {
        report += &format!("\nin doubt, as {}:\n{}", printable(&reason), text::finding(finding));
    }
    if !results.advice.is_empty() && !results.findings.is_empty() {
        report += if results.tally.mostly_fails() {
            "\nMost positions fail, so the manifest may be wrong.\n"
        } else {
            "\nThe manifest may be wrong.\n"
        };
        report.extend(results.advice.iter().map(|line| format!("  {}\n", printable(line))));
    }
    let facts = facts(engine, results);
    if results.findings.len() + doubts(results).len() > 0 && !facts.is_empty() {
        report += "\n";
    }
    report.extend(facts.iter().map(|(label, line)| field(label, [line])));
    report.extend(results.coverage_by_line(engine).map(|summary| coverage::gaps(&summary)));
    report
}

/// What the JUnit and HTML reports show.
pub fn page<'a>(engine: &dyn Factory, results: &'a Results) -> Page<'a> {
    let mut facts = facts(engine, results);
    facts.extend(results.advice.iter().map(|line| ("advice", line.clone())));
    Page {
        job: "check",
        subject: engine.name().to_owned(),
        headline: plain(&headline(engine.name(), results)),
        facts,
        findings: &results.findings,
        shortfall: shortfall(results),
        ..Page::default()
    }
}

/// Why a check is incomplete, and so cannot pass; `None` if it is complete.
fn shortfall(results: &Results) -> Option<String> {
    let tally = &results.tally;
    match (results.ending, tally.problems()) {
        (Ending::Interrupted, _) => Some("the run was interrupted".to_owned()),
        (Ending::Unreliable, _) if results.findings.is_empty() => Some(format!(
            "the run was abandoned after {}, as the engine kept crashing or hanging",
            counted(tally.positions, "position")
        )),
        _ if results.findings.is_empty() && !doubts(results).is_empty() => Some(
            "the failures could not be confirmed, so the manifest may be wrong; to inspect a \
             discovered one, write it to a file with `discover` or `check -o`"
                .to_owned(),
        ),
        // A baseline cannot accept failures that were never explained.
        _ if results.unexplained > 0 && results.findings.is_empty() => Some(unexplained(results)),
        (_, 0) => None,
        (_, problems) => {
            Some(format!("the files of positions have {}", counted(problems, "problem")))
        }
    }
}

/// The failures that could not be confirmed, each with the reason in words.
fn doubts(results: &Results) -> Vec<(&Finding, String)> {
    let doubts = results.played.iter().flat_map(|played| &played.doubts);
    doubts.map(|(finding, doubt)| (finding, wording::doubt(*doubt))).collect()
}

/// The message for a check that has left a rule unchecked, if it has.
pub fn unchecked(results: &Results) -> Option<String> {
    let rules = rules::lines(&results.rules, Standing::NotChecked).join("; ");
    results.rules.has(Standing::NotChecked).then(|| {
        format!("not checked: {rules}. To pass all the same, add --allow-unchecked, or `allow-unchecked = true` to the manifest")
    })
}

/// The message for a check that skipped nearly all of the built-in positions.
pub fn too_few(tally: &Tally) -> String {
    format!(
        "only {} of {} could be compared; to pass all the same, add --allow-skips, or \
         `allow-skips = true` to the manifest",
        thousands(tally.positions),
        counted(tally.positions + tally.skipped, "position")
    )
}

fn headline(name: &str, results: &Results) -> String {
    let name = printable(name);
    let tally = &results.tally;
    let positions = counted(tally.positions, "position");
    match results.findings.len() as u64 {
        0 if !doubts(results).is_empty() => {
            format!("{name}: no verdict on {positions}, as the failures are in doubt")
        }
        0 if tally.failing > 0 => {
            format!("{name}: {} in {positions}", styled(GOOD, "no new bug"))
        }
        0 if results.rules.has(Standing::NotChecked) => {
            format!("{name}: agrees with the reference on {positions}, with some rules unchecked")
        }
        0 => format!("{name}: {} with the reference on {positions}", styled(GOOD, "agrees")),
        bugs if tally.failing == 0 && results.played.is_none() => {
            format!("{name}: {}, seen in the baseline's probes", styled(BAD, counted(bugs, "bug")))
        }
        bugs if tally.failing == 0 => {
            format!("{name}: {}, seen in a game", styled(BAD, counted(bugs, "bug")))
        }
        bugs => {
            let bugs = styled(BAD, counted(bugs, "bug"));
            format!("{name}: {bugs}, seen in {} of {positions}", thousands(tally.failing))
        }
    }
}

/// Labelled lines on what was tested, what it cost and what was left out. The test counts and the
/// cost are given only for a run that passed.
fn facts(engine: &dyn Factory, results: &Results) -> Vec<(&'static str, String)> {
    let tally = &results.tally;
    let mut facts = Vec::new();
    if let Some(played) = &results.played {
        facts.push(("compared", compared_by_play(tally, played)));
        facts.extend(played.disproof.iter().map(|disproof| {
            let scene = disproof.question.scene(&disproof.prompt);
            ("set-up", wording::doubt(Doubt::RightWhenPlayed(scene)))
        }));
    } else if results.findings.is_empty() {
        facts.push(("covered", covered(tally)));
        facts.push(("compared", compared(tally)));
        if let Some(emulated) = engine.emulated() {
            facts.extend(machine(emulated.program(), tally));
        }
    }
    let standings = [
        ("checked", Standing::Checked),
        ("left out", Standing::LeftOut),
        ("unchecked", Standing::NotChecked),
    ];
    let is_partial = results.played.as_ref().is_some_and(|it| it.has_only_given_positions);
    let omits_checked = is_partial || !results.findings.is_empty();
    for (label, standing) in standings.into_iter().skip(omits_checked.into()) {
        facts.extend(rules::lines(&results.rules, standing).into_iter().map(|line| (label, line)));
    }
    let habits = engine.emulated().and_then(Emulated::habits);
    if habits.is_some_and(|habits| habits.takes_positions && !habits.ends_games) {
        facts.push(("left out", "mate and stalemate: the program moves anyway".to_owned()));
    }
    facts.extend(text::harmless_read(engine).map(|line| ("note", line)));
    if let Some(reason) = tally.skip_reason.as_ref().filter(|_| results.played.is_none()) {
        let skipped = counted(tally.skipped, "position");
        facts.push((
            "skipped",
            format!("{skipped} that the engine cannot represent (the first: {reason})"),
        ));
    }
    facts.extend(in_files(tally).map(|line| ("files", line)));
    facts.extend(
        results.coverage_by_line(engine).map(|summary| ("coverage", coverage::totals(&summary))),
    );
    facts.extend((results.unexplained > 0).then(|| ("besides", unexplained(results))));
    facts.extend(match results.ending {
        Ending::Complete => None,
        Ending::OutOfTime => Some(("stopped", "the time was up".to_owned())),
        Ending::Interrupted => Some(("stopped", "interrupted".to_owned())),
        Ending::Unreliable => {
            let times = tally.restarts.max(tally.over_budget);
            Some(("stopped", format!("the engine failed {times} times")))
        }
    });
    facts
}

/// What became of the records and perft counts in position files, if there is anything to say.
fn in_files(tally: &Tally) -> Option<String> {
    let counts = [
        (tally.counts_checked - tally.wrong_counts, "count", "confirmed"),
        (tally.wrong_counts, "count", "wrong in the file"),
        (tally.counts_left_out, "deeper count", "left out"),
        (tally.bad_records, "record", "not read"),
    ];
    let nonzero = counts.into_iter().filter(|(number, ..)| *number > 0);
    let parts = Vec::from_iter(
        nonzero.map(|(number, noun, result)| format!("{} {result}", counted(number, noun))),
    );
    (!parts.is_empty()).then(|| parts.join(", "))
}

fn unexplained(results: &Results) -> String {
    format!("the failures of {} were left unexplained", counted(results.unexplained, "position"))
}

fn covered(Tally { work, .. }: &Tally) -> String {
    let [en_passant, castling, promotion, check] =
        [work.en_passant, work.castling, work.promotion, work.check].map(thousands);
    format!(
        "{en_passant} with en passant, {castling} with castling, {promotion} with promotion, {check} in check"
    )
}

fn compared(tally: &Tally) -> String {
    let mut line = counted(tally.work.lists, "move list");
    if tally.work.moves_made > 0 {
        line += &format!(", {} made and unmade", counted(tally.work.moves_made, "move"));
    }
    if tally.deep > 0 {
        line +=
            &format!("; {} deeper than one ply, down to {}", thousands(tally.deep), tally.deepest);
    }
    if tally.work.lines > 0 {
        let lines = counted(tally.work.lines, "line");
        line += &format!("; {lines} of up to {} plies", tally.work.longest_line);
    }
    line
}

fn compared_by_play(tally: &Tally, played: &Played) -> String {
    let counts = [
        (tally.work.lists, "move list"),
        (tally.work.typed, "typed move"),
        (tally.work.replies, "forced answer"),
    ];
    let mut parts = Vec::from_iter(
        counts
            .into_iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, noun)| counted(count, noun)),
    );
    parts.extend((played.games > 0).then(|| {
        format!("{} of {}", counted(played.turns, "turn"), counted(played.games, "game"))
    }));
    parts.join(", ")
}

fn machine(program: &Program, tally: &Tally) -> Vec<(&'static str, String)> {
    let work = &tally.work;
    let cycles = |cycles: u64| match program.clock_hz {
        Some(clock) => format!("{} ({})", counted(cycles, "cycle"), time_at(cycles, clock)),
        None => counted(cycles, "cycle"),
    };
    let clock = program.clock_hz.map_or(String::new(), |hz| format!(" at {} MHz", hz as f64 / 1e6));
    let cost = if work.listing.cycles == 0 {
        let instructions = counted(work.listing.instructions / tally.positions, "instruction");
        format!("a move list takes {instructions} on average; this emulator counts no cycles")
    } else {
        let mean = cycles(work.listing.cycles / tally.positions);
        let most = cycles(work.slowest_list);
        format!("a move list takes {mean} on average and {most} at most{clock}")
    };
    let mut memory = format!("{} of ROM", counted(program.image.size() as u64, "byte"));
    if let Some(usage) = tally.usage {
        memory += &format!(", {} of RAM", thousands(usage.ram as u64));
        memory.extend(usage.stack.map(|stack| format!(", {stack} of them stack")));
    }
    vec![("cost", cost), ("memory", memory)]
}

/// The report of a check as a JSON object.
pub fn json(engine: &dyn Factory, results: &Results) -> Value {
    let tally = &results.tally;
    let work = &results.tally.work;
    let machine =
        engine.emulated().map(Emulated::program).zip(tally.usage).map(|(program, usage)| {
            json!({
                "cpu": program.model.name,
                "clock_hz": program.clock_hz,
                "instructions": usage.cost.instructions,
                "cycles": usage.cost.cycles,
                "mean_list_cycles": work.listing.cycles.checked_div(tally.positions),
                "most_list_cycles": work.slowest_list,
                "rom": program.image.size(),
                "ram": usage.ram,
                "stack": usage.stack,
            })
        });
    let facts = json!({
        "engine": engine.name(),
        "positions": tally.positions,
        "skipped": tally.skipped,
        "failing": tally.failing,
        "unexplained": results.unexplained,
        "ending": match results.ending {
            Ending::Complete => "complete",
            Ending::OutOfTime => "time",
            Ending::Interrupted => "interrupted",
            Ending::Unreliable => "unreliable",
        },
        "covered": {
            "en_passant": work.en_passant,
            "castling": work.castling,
            "promotion": work.promotion,
            "check": work.check,
        },
        "rules": rules::json(&results.rules),
        "not_checked": rules::not_checked(&results.rules),
        "played": results.played.as_ref().map(|played| json!({
            "games": played.games,
            "turns": played.turns,
            "typed": work.typed,
            "replies": work.replies,
        })),
        "doubts": Vec::from_iter(doubts(results).iter().map(|(finding, reason)| json!({
            "reason": reason,
            "finding": json::finding(finding),
        }))),
        "bad_records": tally.bad_records,
        "counts_checked": tally.counts_checked,
        "wrong_counts": tally.wrong_counts,
        "counts_left_out": tally.counts_left_out,
        "machine": machine,
        "notes": Vec::from_iter(text::harmless_read(engine)),
        "advice": results.advice,
        "coverage": results.coverage_by_line(engine).map(|summary| coverage::json(&summary)),
    });
    let mut report = json::verdict(facts, &results.findings);
    if results.findings.is_empty() && !doubts(results).is_empty() {
        report["verdict"] = "in-doubt".into();
    }
    report
}
