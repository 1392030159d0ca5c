//! A pattern in words.

use std::collections::BTreeSet;

use super::{listed, plural};
use crate::chess::{Color, Role};
use crate::finding::{
    CastlingSquare, Experiments, Failure, Feature, FreshTrials, Need, Participant, Relation, Study,
    Trial,
};
use crate::reference::{MoveKind, Obstacle};

/// The pattern in one line, such as "pawns on files c, e and g, attacking toward the a-file, either
/// colour". `other` holds the bug's other symptoms: if they involve the other colour, the line does
/// not say "white only" or "black only".
pub fn headline(study: &Study, other: &[Failure]) -> String {
    let Study { experiments, pattern, .. } = study;
    let mut text =
        if study.is_any_piece() { "any piece".to_owned() } else { pieces(study.roles()) };
    let clause = |feature| pattern.bound(feature).map(|values| clause(feature, values));
    let places: Vec<String> =
        [Feature::File, Feature::Rank, Feature::OwnRank].into_iter().filter_map(clause).collect();
    if !places.is_empty() {
        text += &format!(" on {}", places.join(" and "));
    }

    let ways = [Feature::Promotion, Feature::Line, Feature::Sideways, Feature::Upward];
    let ways = ways.into_iter().chain([Feature::Step, Feature::Distance]);
    let mut ways: Vec<String> = ways.filter_map(clause).collect();
    if !experiments.is_attacker
        && pattern.bound(Feature::File).is_some()
        && pattern.bound(Feature::Sideways).is_some()
    {
        ways.push(self::clause(Feature::TargetFile, &Feature::TargetFile.values(study.failing())));
    } else {
        ways.extend(clause(Feature::TargetFile));
    }
    ways.extend(clause(Feature::TargetRank));
    if is_castling(study) {
        ways = Vec::from_iter(wing(study).ok().map(str::to_owned));
    }
    ways.extend(illegal_way(study));
    let participants =
        experiments.participants.iter().map(|participant| condition(study, participant));
    let conditions = listed(participants.chain(experiments.needs.iter().map(need)));
    ways.extend((!conditions.is_empty()).then(|| format!("when {conditions}")));
    let verb = match experiments.kind {
        _ if experiments.is_attacker => "attacking",
        MoveKind::Quiet => "moving",
        MoveKind::Capture => "capturing",
        MoveKind::DoubleStep => "stepping twice",
        MoveKind::Promotion => "promoting",
        MoveKind::EnPassant => "capturing en passant",
        MoveKind::Castling => "castling",
    };
    text += &format!(", {verb}{}", ways.iter().map(|way| format!(" {way}")).collect::<String>());
    text += &format!(", {}", colour(study, other));
    let trials: Vec<&Trial> = study.trials().collect();
    let has_exceptions = pattern.exceptions(&trials) > 0
        || experiments.participants.iter().any(|participant| participant.has_exceptions);
    if has_exceptions { text + ", but not always" } else { text }
}

/// Names kinds of piece in the plural, such as "bishops and queens".
fn pieces(roles: impl IntoIterator<Item = Role>) -> String {
    listed(roles.into_iter().map(|role| format!("{role}s")))
}

/// The colours that fail. "Only" is added if the other colour was tried and showed no symptom.
fn colour(study: &Study, other: &[Failure]) -> String {
    let colors: BTreeSet<Color> = study.failing().map(|trial| trial.color).collect();
    let Some(&color) = colors.first().filter(|_| colors.len() == 1) else {
        return "either colour".to_owned();
    };
    let sides: BTreeSet<Color> = study.failing().map(|trial| trial.case.root.side()).collect();
    let is_one_sided = other.iter().all(|failure| sides.contains(&failure.case.root.side()));
    let is_other_tried = study.trials().any(|trial| trial.color != color);
    if is_one_sided && is_other_tried { format!("{color} only") } else { color.to_string() }
}

/// The way in which a move is illegal, unless that is caused by another piece.
fn illegal_way(study: &Study) -> Option<String> {
    let lines = Feature::Line.values(study.failing());
    // The mover's king is never listed as a participant, though it may be the blocking piece.
    let Experiments { participants, is_attacker, obstacle, .. } = &study.experiments;
    let names_blocker = participants
        .iter()
        .any(|it| matches!(it.relation, Relation::Blocks | Relation::BlocksRook));
    // A lone piece that keeps the king from a safe square attacks in a way that it should not.
    let imagined = (*is_attacker && participants.is_empty()).then_some(Obstacle::Geometry);
    let way = match obstacle.or(imagined)? {
        Obstacle::Blocked if !names_blocker => "past a piece in their way",
        Obstacle::Geometry if study.experiments.kind == MoveKind::DoubleStep => {
            "from the wrong rank"
        }
        Obstacle::Geometry if study.failing().all(is_backward_pawn_move) => "backward",
        Obstacle::Geometry if study.pattern.bound(Feature::Line).is_some() => return None,
        Obstacle::Geometry if !lines.contains(&(0, 0)) => &clause(Feature::Line, &lines),
        Obstacle::Geometry => "by such a leap",
        Obstacle::Wraps => "round the edge",
        Obstacle::OwnPiece => "a piece of their own side",
        Obstacle::NothingToCapture => "with nothing to capture",
        Obstacle::NoRight => "without the right",
        _ => return None,
    };
    Some(way.to_owned())
}

fn is_backward_pawn_move(trial: &Trial) -> bool {
    let [from, to] = [trial.from, trial.to].map(|square| trial.color.relative_rank(square.rank()));
    trial.role == Role::Pawn && to < from
}

fn need(need: &Need) -> String {
    match need {
        Need::EnPassantTarget => "the target is the en passant square".to_owned(),
        Need::EnPassantOnLine => "the attack passes over the en passant square".to_owned(),
        Need::EnPassantSquare => "there is an en passant square".to_owned(),
        Need::CastlingRight => "there is a castling right".to_owned(),
        Need::GivesUpRight => "that gives up a castling right".to_owned(),
        Need::CapturesRight => "the captured rook could castle".to_owned(),
        Need::Clock(plies) => format!("the halfmove clock is {plies}"),
        Need::MoveNumber(number) => format!("the move number is {number}"),
    }
}

fn is_castling(study: &Study) -> bool {
    study.experiments.kind == MoveKind::Castling && !study.experiments.is_attacker
}

/// The wings on which castling fails. It is `Err` with the failing wing if the other wing could not
/// be tried.
fn wing(study: &Study) -> Result<&'static str, &'static str> {
    let is_short = |trial: &Trial| trial.to.file() > trial.from.file();
    let fails_short = study.failing().any(is_short);
    if fails_short && study.failing().any(|trial| !is_short(trial)) {
        return Ok("on either wing");
    }
    let wing = if fails_short { "kingside" } else { "queenside" };
    // Only long castling involves a square on the b-file.
    let on_b_file = [Relation::AttacksHomeRank(CastlingSquare::Knight), Relation::BlocksRook];
    let is_shown = study.trials().any(|trial| is_short(trial) != fails_short)
        || study
            .experiments
            .participants
            .iter()
            .any(|participant| on_b_file.contains(&participant.relation));
    if is_shown { Ok(wing) } else { Err(wing) }
}

/// A clause that describes a piece which the failure needs, and its relation to the move.
fn condition(study: &Study, participant: &Participant) -> String {
    let Participant { square, relation, is_enemy, roles, .. } = participant;
    let role = roles.as_ref().map_or("piece".to_owned(), |roles| {
        roles.iter().map(Role::to_string).collect::<Vec<_>>().join(" or ")
    });
    let by = |word: &str| roles.as_ref().map_or(String::new(), |_| format!(" {word} a {role}"));
    let piece = match is_enemy {
        Some(true) => format!("an enemy {role}"),
        Some(false) => format!("a friendly {role}"),
        None => format!("a {role}"),
    };
    match relation {
        Relation::ChecksAndIsCaptured => format!("the captured {role} gives check"),
        Relation::Checks => format!("in check{}", by("from")),
        Relation::PinsAlong if study.experiments.kind == MoveKind::EnPassant => {
            format!("pinned along the line of the capture{}", by("by"))
        }
        Relation::PinsAlong => format!("pinned along the line of the move{}", by("by")),
        Relation::Pins => format!("pinned{}", by("by")),
        Relation::IsUncovered => format!("that uncovers a {role}"),
        Relation::Blocks => format!("{piece} is in the way"),
        Relation::BlocksRook => format!("{piece} stands on b1 or b8"),
        Relation::AttacksHomeRank(square) => {
            let square = match square {
                CastlingSquare::Crossed => "the square that the king crosses",
                CastlingSquare::Target => "the king's target",
                CastlingSquare::Knight => "b1 or b8",
                CastlingSquare::Corner => "the rook",
            };
            format!("{square} is attacked{}", by("by"))
        }
        Relation::AttacksTarget => format!("{piece} attacks the target"),
        Relation::AttacksMover => format!("attacked{}", by("by")),
        Relation::FacesKing => format!("{piece} faces the king from behind another piece"),
        Relation::Shields => format!("{piece} shields the king from a slider"),
        Relation::IsCaptured => format!("the victim is a {role}"),
        Relation::Anywhere => format!("{piece} is anywhere else on the board"),
        Relation::Unknown => format!("{piece} stands as the one on {square} does"),
    }
}

/// A pattern's lines in a report: its headline, the cases that pass, and how much was tried.
pub fn lines(study: &Study, other: &[Failure]) -> Vec<String> {
    let mut lines = vec![headline(study, other)];
    let mut remarks = if other.is_empty() { right_places(study) } else { Vec::new() };
    if study.failing().any(|trial| !trial.case.path.is_empty()) {
        remarks.insert(0, "the pattern describes the first move of the line".to_owned());
    }
    remarks.extend(other_pieces(study));
    remarks.extend(untried(study));
    let trials: Vec<&Trial> = study.trials().collect();
    let failing = study.failing().count();
    remarks.push(match study.pattern.exceptions(&trials) {
        _ if failing == trials.len() => format!("all {failing} placements tried fail"),
        0 => format!("{failing} of {} placements tried fail", trials.len()),
        passing => format!("{failing} such placements fail and {passing} pass"),
    });
    remarks.extend(
        (!other.is_empty()).then(|| "only the bug's first symptom was tested this way".to_owned()),
    );
    lines.push(format!("({})", remarks.join("; ")));
    let FreshTrials { inside, failing_inside, passing_outside } = study.fresh;
    if inside > 0 {
        let outside =
            (passing_outside > 0).then(|| format!("; {passing_outside} near misses pass"));
        lines.push(format!(
            "(in fresh positions, {failing_inside} of {inside} such moves fail{})",
            outside.unwrap_or_default()
        ));
    }
    lines
}

/// Remarks such as "files a and h are right", for the files and ranks on which the pattern's move
/// passed.
fn right_places(study: &Study) -> Vec<String> {
    let mut remarks = Vec::new();
    for (index, (feature, wrong)) in study.pattern.0.iter().enumerate() {
        let mut rest = study.pattern.clone();
        rest.0.remove(index);
        let right = &feature.values(study.trials().filter(|trial| rest.covers(trial))) - wrong;
        if matches!(feature, Feature::File | Feature::Rank) && !right.is_empty() {
            let verb = if right.len() == 1 { "is" } else { "are" };
            remarks.push(format!("{} {verb} right", clause(*feature, &right)));
        }
    }
    remarks
}

/// The results for the kinds of piece that the headline does not name, unless they all passed.
fn other_pieces(study: &Study) -> Vec<String> {
    let experiments = &study.experiments;
    if !experiments.is_attacker && experiments.kind > MoveKind::Capture {
        return Vec::new();
    }
    let of_role = |role| experiments.trials.iter().filter(move |trial| trial.role == role);
    let others = || Role::ALL.into_iter().filter(|role| !study.failing_roles.contains(role));
    let failing = pieces(others().filter(|&role| of_role(role).any(|trial| trial.fails)));
    let untried = pieces(others().filter(|&role| of_role(role).next().is_none()));
    let remarks = [(failing, "fail in some places too"), (untried, "could not be tried")];
    let remarks = remarks.into_iter().filter(|(pieces, _)| !pieces.is_empty());
    remarks.map(|(pieces, what)| format!("{pieces} {what}")).collect()
}

/// Remarks on what could not be tried. A line of moves, or other pieces, can leave few free
/// placements.
fn untried(study: &Study) -> Vec<String> {
    let mut remarks = Vec::new();
    let experiments = &study.experiments;
    let inside = || study.trials().filter(|trial| study.pattern.covers(trial));
    let is_sliding = matches!(experiments.role, Role::Bishop | Role::Rook | Role::Queen);
    // Each feature that could vary. It is reported as "tried only" if it took at most the given
    // number of values.
    let features = match (experiments.kind, experiments.role) {
        _ if is_castling(study) => Vec::new(),
        (MoveKind::Promotion, _) if !experiments.is_attacker => {
            let ways = Feature::Sideways.values(inside());
            // Report the direction as "tried only" if just pushes or just captures were tried,
            // unless the pattern already says which.
            let is_one_kind = (!ways.contains(&(0, 0)) || ways.len() == 1)
                && study.pattern.bound(Feature::Line).is_none();
            let names_piece = inside().all(|trial| trial.promotion.is_some());
            let features = [
                names_piece.then_some((Feature::Promotion, 3)),
                is_one_kind.then_some((Feature::Sideways, 2)),
            ];
            features.into_iter().flatten().collect()
        }
        (_, Role::Pawn) => Vec::new(),
        _ if is_sliding => vec![(Feature::File, 2), (Feature::Rank, 2), (Feature::Distance, 1)],
        _ => vec![(Feature::File, 2), (Feature::Rank, 2)],
    };
    let narrow = features.into_iter().filter_map(|(feature, few)| {
        let tried = feature.values(inside());
        let on = if matches!(feature, Feature::File | Feature::Rank) { "on " } else { "" };
        let is_narrow = tried.len() <= few && study.pattern.bound(feature).is_none();
        is_narrow.then(|| format!("{on}{}", clause(feature, &tried)))
    });
    let wing = wing(study).err().filter(|_| is_castling(study)).map(str::to_owned);
    let narrow: Vec<String> = narrow.chain(wing).collect();
    remarks.extend((!narrow.is_empty()).then(|| format!("tried only {}", narrow.join(", "))));
    let is_untried = |&color: &Color| study.trials().all(|trial| trial.color != color);
    let color = Color::ALL.into_iter().find(is_untried);
    remarks.extend(color.map(|color| format!("{color} could not be tried")));
    remarks
}

fn clause(feature: Feature, values: &BTreeSet<(i8, i8)>) -> String {
    let all = |name: &dyn Fn(i8) -> String| listed(values.iter().map(|value| name(value.0)));
    let files = || {
        format!("{} {}", plural("file", values.len()), all(&|n| char::from(b'a' + n as u8).into()))
    };
    let ranks = || format!("{} {}", plural("rank", values.len()), all(&|n| (n + 1).to_string()));
    let way = |names: [&str; 3]| {
        values.iter().map(|v| names[(v.0 + 1) as usize]).collect::<Vec<_>>().join(" or ")
    };
    match feature {
        Feature::Color => String::new(),
        Feature::Promotion => {
            let role = |value: &(i8, i8)| Role::ALL.get(value.0 as usize).map(Role::to_string);
            format!("to a {}", values.iter().filter_map(role).collect::<Vec<_>>().join(" or "))
        }
        Feature::Line => way(["diagonally", "by a leap", "along a rank or file"]),
        Feature::Sideways => way(["toward the a-file", "along the file", "toward the h-file"]),
        Feature::Upward => way(["toward rank 1", "along the rank", "toward rank 8"]),
        Feature::File => files(),
        Feature::OwnRank => format!("their own {}", ranks()),
        Feature::Rank => ranks(),
        Feature::Step => {
            values.iter().map(|&step| step_name(step)).collect::<Vec<_>>().join(" or ")
        }
        Feature::Distance => format!("over a distance of {}", all(&|n| n.to_string())),
        Feature::TargetFile => format!("onto {}", files()),
        Feature::TargetRank => format!("onto {}", ranks()),
    }
}

/// A step as it looks on a diagram: "2 up and 1 left".
fn step_name((files, ranks): (i8, i8)) -> String {
    let is_unit = files.abs() <= 1 && ranks.abs() <= 1;
    let part = |steps: i8, [less, more]: [&str; 2]| {
        let way = if steps < 0 { less } else { more };
        (steps != 0)
            .then(|| if is_unit { way.to_owned() } else { format!("{} {way}", steps.abs()) })
    };
    listed(part(ranks, ["down", "up"]).into_iter().chain(part(files, ["left", "right"])))
}
