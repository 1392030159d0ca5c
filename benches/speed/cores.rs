//! The speed of each CPU core, with its guards on and the host's work included.

use anyhow::{Context, Result, ensure};

use crate::run::{Job, KIWIPETE, Run, race};
use crate::table::Target::AtLeast;
use crate::table::{Row, rounded};

/// Has `gen-8086` list the moves of 99,950 positions, each of which it reaches by a move.
fn move_lists() -> Job {
    Job::retroperft("perft gen-8086 --depth 4 --jobs 1").with("--fen").with(KIWIPETE)
}

/// Our 8086 against Unicorn's.
pub fn against_unicorn() -> Result<Vec<Row>> {
    let peers = [
        ("unicorn", "`gen-8086` move lists, against Unicorn with the same guards", AtLeast(6.0)),
        ("unicorn-bare", "the same, against tuned Unicorn with only a block hook", AtLeast(1.0)),
    ];
    let on = |emulator: &str| move_lists().with("--emulator").with(emulator);
    if !Job::retroperft("perft gen-8086 --depth 1 --emulator unicorn").works() {
        let missing = |(_, work, target)| Row::missing(work, "`--features unicorn`", "x", target);
        return Ok(peers.map(missing).into());
    }
    let [ours, theirs @ ..] = race(3, [on("native"), on(peers[0].0), on(peers[1].0)])?;
    let row = |((name, work, target), theirs): (_, Run)| {
        for key in ["divide", "instructions"] {
            ensure!(ours.json()?[key] == theirs.json()?[key], "{name} differs in `{key}`");
        }
        let detail = format!("{} s against {} s", rounded(ours.cpu), rounded(theirs.cpu));
        Ok(Row::new(work, theirs.cpu / ours.cpu, "x", target).from(detail))
    };
    peers.into_iter().zip(theirs).map(row).collect()
}

/// Our 8086 alone.
pub fn instructions_a_second() -> Result<Vec<Row>> {
    let [run] = race(3, [move_lists()])?;
    let millions = run.number("/instructions")? / 1e6;
    let row =
        Row::new("8086 instructions a second", millions / run.cpu, " million", AtLeast(200.0));
    Ok(vec![row.from(format!("{millions:.0} million in {} s", rounded(run.cpu)))])
}

/// Has an engine search the start position to each depth up to `depth`.
pub fn search(engine: &str, depth: u32) -> Job {
    Job::retroperft(&format!("search {engine} --fen startpos --depth {depth} --jobs 1"))
}

/// The 8-bit cores.
pub fn megahertz() -> Result<Vec<Row>> {
    let engines = [("AVR", "search-avr", 5), ("Z80", "search-z80", 4), ("6502", "search-6502", 4)];
    let runs = race(3, engines.map(|(_, engine, depth)| search(engine, depth)))?;
    let row = |((cpu, engine, depth), run): (_, Run)| {
        let report = run.json()?;
        let iterations = report["iterations"].as_array().context("there are no iterations")?;
        let cycles = iterations.iter().filter_map(|row| row["engine"]["cycles"].as_f64());
        let millions = cycles.sum::<f64>() / 1e6;
        let work = format!("{cpu} clock, in `search {engine} --depth {depth}`");
        let detail = format!("{millions:.0} million cycles in {} s", rounded(run.cpu));
        Ok(Row::new(work, millions / run.cpu, " MHz", AtLeast(400.0)).from(detail))
    };
    engines.into_iter().zip(runs).map(row).collect()
}
