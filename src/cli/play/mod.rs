//! `retroperft play`.

mod board;
mod players;

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{bail, ensure};

use self::players::PlayerArgs;
use super::engine::dry_run;
use super::options::{Format, FormatArgs, RunArgs};
use super::outputs::{self, ForceArgs};
use super::reports::ReportArgs;
use super::{Verdict, options, signals, terminal};
use crate::chess::{Position, pgn};
use crate::compare::Limit;
use crate::engine::search::Request;
use crate::engine::{Factory, Purpose};
use crate::files::{append, is_stream};
use crate::job::play::series::{Colors, Openings, Series};
use crate::job::play::{Entrant, Limits, Pace, Table, Terms, clock_of, series};
use crate::positions::Plan;
use crate::report;

const USUAL_GAMES: u64 = 20;
/// The default lengths of random openings. Short ones give normal games. Long ones give exposed
/// kings and stray pawns, where bugs show several times as often.
const USUAL_RANDOM_PLIES: &[u32] = &[4, 8, 16, 32, 64, 128];
const USUAL_MAX_MOVES: u64 = 300;
const DEPTH_AGAINST_ENGINE: u32 = 2;
const DEPTH_AGAINST_PERSON: u32 = 3;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    run: RunArgs,
    #[command(flatten)]
    output: FormatArgs,
    #[command(flatten)]
    force: ForceArgs,
    /// Add the games to this file
    #[arg(long, value_name = "FILE")]
    pgn: Option<PathBuf>,
    /// How many games to play [default: 20, or one for each given position]
    #[arg(long, visible_alias = "count", value_name = "N", help_heading = "Games")]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    games: Option<u64>,
    /// A position to start from; may be repeated
    #[arg(long, value_name = "FEN", value_parser = options::fen, help_heading = "Games")]
    fen: Vec<Position>,
    /// A file of positions to start from; may be repeated
    #[arg(long, value_name = "FILE", help_heading = "Games")]
    positions: Vec<PathBuf>,
    /// Random plies that open each game [default: 4, 8, 16, 32, 64 and 128 in turn, but none from
    /// a given position or against a person]
    #[arg(long, value_name = "N", help_heading = "Games")]
    random_plies: Option<u32>,
    /// Play each opening twice, with the colours changed
    #[arg(long, help_heading = "Games")]
    alternate: bool,
    /// Call a game drawn after so many moves beyond its opening [default: 300 between engines]
    #[arg(long, value_name = "N", help_heading = "Games")]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    max_moves: Option<u64>,
    /// The deepest iteration [default, with no other limit: 2, or 3 against a person]
    #[arg(long, short, value_name = "N", help_heading = "Each move")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=255))]
    depth: Option<u32>,
    /// The most nodes to search
    #[arg(long, value_name = "N", default_value_t = Request::USUAL_MAX_NODES)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..), help_heading = "Each move")]
    nodes: u64,
    /// The most time to think: on the emulated machine if its clock rate is known, else on this
    /// computer
    #[arg(long, value_name = "SECONDS", value_parser = options::seconds)]
    #[arg(help_heading = "Each move")]
    move_time: Option<Duration>,
    #[command(flatten)]
    pace: PaceArgs,
    #[command(flatten)]
    players: PlayerArgs,
    #[command(flatten)]
    reports: ReportArgs,
}

#[derive(clap::Args)]
pub struct PaceArgs {
    /// Think no faster than the real machine, by the manifest's clock-hz
    #[arg(long, help_heading = "Each move")]
    real_time: bool,
}

impl PaceArgs {
    /// The pace that `--real-time` asks for, if any of these engines has a known clock.
    pub fn for_engines<'a>(
        &self,
        engines: impl IntoIterator<Item = &'a dyn Factory>,
    ) -> anyhow::Result<Pace> {
        if !self.real_time {
            return Ok(Pace::Full);
        }
        let has_clock = engines.into_iter().any(|engine| clock_of(engine).is_some());
        ensure!(has_clock, "--real-time needs an engine whose manifest gives `clock-hz`");
        Ok(Pace::Real)
    }
}

pub fn run(args: &Args) -> anyhow::Result<Verdict> {
    let inputs = args.players.files().chain(args.positions.iter().map(PathBuf::as_path));
    let mut outputs = args.force.outputs(inputs);
    args.reports.claim(&mut outputs)?;
    outputs.claim(&args.pgn, "a PGN file", |old| {
        old.lines().any(|line| pgn::starts_game(line.trim()))
    })?;
    let pgn = PgnFile { path: args.pgn.as_deref(), saved: RefCell::default() };
    let entrants = args.players.open()?;
    entrants.iter().flatten().try_for_each(|entrant| dry_run(&*entrant.engine, Purpose::Search))?;
    let series = match entrants.each_ref().map(Option::as_ref) {
        [Some(white), Some(black)] => args.between_engines([white, black])?,
        entrants => args.with_person(entrants, &pgn)?,
    };
    let findings = series.findings();
    entrants.iter().flatten().for_each(|entrant| terminal::note(&*entrant.engine));
    if let Some(game) = series.skipped().next().filter(|_| series.judged() == 0) {
        bail!("no move was played, as {}", game.outcome());
    }
    let is_with_person = entrants.iter().any(Option::is_none);
    let printed = match args.output.format {
        Format::Json => terminal::print_json(&report::play::json(&series, &findings)),
        Format::Text if is_with_person => {
            let unsaved = args.pgn.is_none().then(|| series.pgn());
            terminal::print(&(report::play::findings(&findings) + &unsaved.unwrap_or_default()))
        }
        Format::Text => terminal::print(&report::play::summary(&series, &findings)),
    };
    let page = report::play::page(&series, &findings);
    outputs::all([printed, pgn.save(&series.pgn()), args.reports.write(&page)])?;
    let is_interrupted = !is_with_person && series.games.iter().any(|game| game.ending.is_none());
    Ok(if is_interrupted { Verdict::of_part(&findings) } else { Verdict::of(&findings) })
}

impl Args {
    fn between_engines(&self, entrants: [&Entrant; 2]) -> anyhow::Result<Series> {
        let engines = entrants.map(|entrant| &*entrant.engine);
        let given = self.starts(&engines)?;
        let usual_games = given.as_ref().filter(|_| self.random_plies.unwrap_or(0) == 0);
        let usual_games =
            usual_games.map(|starts| starts.len() as u64 * (1 + u64::from(self.alternate)));
        let rounds = self.games.or(usual_games).unwrap_or(USUAL_GAMES);
        let usual_plies = if given.is_some() { &[0] } else { USUAL_RANDOM_PLIES };
        let openings = self.openings(given, usual_plies);
        let terms = Terms {
            max_moves: self.max_moves.or(Some(USUAL_MAX_MOVES)),
            until: signals::catch_interrupt(),
            ..self.terms(&engines, DEPTH_AGAINST_ENGINE)?
        };
        let _watchdog = signals::enforce(terms.until);
        let bar = terminal::progress(Some(rounds), "games");
        let mut printed = Ok(());
        let series = series::play(entrants, &openings, terms, rounds, self.run.jobs(), |game| {
            bar.inc(1);
            if self.output.format == Format::Text && printed.is_ok() {
                printed = bar.suspend(|| terminal::print(&report::play::line(game, rounds)));
            }
        });
        bar.finish_and_clear();
        printed.and(series.map_err(Into::into))
    }

    fn with_person(
        &self,
        entrants: [Option<&Entrant>; 2],
        pgn: &PgnFile<'_>,
    ) -> anyhow::Result<Series> {
        let is_one_game = self.games.unwrap_or(1) == 1 && !self.alternate;
        ensure!(is_one_game, "a person plays one game at a time");
        let reads_input = self.positions.iter().any(|path| path == Path::new("-"));
        ensure!(!reads_input, "standard input is for your moves, and cannot give the positions");
        let engines: Vec<_> = entrants.iter().flatten().map(|entrant| &*entrant.engine).collect();
        let openings = self.openings(self.starts(&engines)?, &[0]);
        let mut table = Table::start(entrants, self.terms(&engines, DEPTH_AGAINST_PERSON)?)?;
        let name = |entrant: Option<&Entrant>| {
            entrant.map_or(players::HUMAN, |entrant| entrant.engine.name()).to_owned()
        };
        let mut series = Series { names: entrants.map(name), ..Series::default() };
        let mut game = openings.game(1, series.names.clone());
        board::play(&mut table, &mut game, self.output.format, &|game| {
            pgn.save_so_far(&game.pgn())
        })?;
        series.add(game, &openings);
        Ok(series)
    }

    /// The positions that the user or an engine's manifest wants games to start from, if any.
    fn starts(&self, engines: &[&dyn Factory]) -> anyhow::Result<Option<Vec<Position>>> {
        let given = self.fen.clone();
        let files = self.positions.clone();
        let plan = Plan { given, files, count: self.games, ..Plan::default() };
        if plan.is_built_in() {
            return Ok(engines
                .iter()
                .find_map(|engine| engine.emulated()?.opening())
                .map(|start| vec![start]));
        }
        let mut starts = Vec::new();
        for (_, entry) in plan.entries()? {
            starts.push(entry.position().map_err(|bad| anyhow::anyhow!("{bad}"))?);
        }
        ensure!(!starts.is_empty(), "there is no position to start from");
        Ok(Some(starts))
    }

    fn openings(&self, starts: Option<Vec<Position>>, usual_plies: &[u32]) -> Openings {
        Openings {
            starts: starts.unwrap_or_else(|| vec![Position::start()]),
            plies: self.random_plies.map_or_else(|| usual_plies.to_vec(), |plies| vec![plies]),
            seed: self.run.seed,
            colors: if self.alternate { Colors::Alternate } else { Colors::Fixed },
        }
    }

    fn terms(&self, engines: &[&dyn Factory], usual_depth: u32) -> anyhow::Result<Terms> {
        let is_unlimited = self.move_time.is_none() && self.nodes == Request::USUAL_MAX_NODES;
        let depth = self.depth.or(is_unlimited.then_some(usual_depth));
        Ok(Terms {
            limits: Limits { depth, nodes: Some(self.nodes), time: self.move_time },
            pace: self.pace.for_engines(engines.iter().copied())?,
            max_moves: self.max_moves,
            until: Limit::default(),
        })
    }
}

/// The file that `--pgn` adds to.
struct PgnFile<'a> {
    path: Option<&'a Path>,
    /// The text that this run has appended to the file.
    saved: RefCell<String>,
}

impl PgnFile<'_> {
    /// Appends games to the file, replacing those that this run appended earlier.
    fn save(&self, games: &str) -> anyhow::Result<()> {
        let earlier = self.saved.replace(games.to_owned());
        Ok(self.path.iter().try_for_each(|path| append(path, &earlier, games))?)
    }

    /// Saves an unfinished game, unless the file is a pipe, where it could not be replaced later.
    fn save_so_far(&self, game: &str) -> anyhow::Result<()> {
        if self.path.is_some_and(is_stream) { Ok(()) } else { self.save(game) }
    }
}
