//! A troubled iteration in words.

use super::bench::{Bench, Trouble};
use super::divergence::{Divergence, Kind, Step};
use super::follow::Breach;
use super::job::{Job, Method};
use super::seat::{Side, Task};
use super::shrink::Case;
use crate::chess::spaced;
use crate::diff::explain::{add_crash, reason_against};
use crate::diff::{Finding, FindingKind};
use crate::engine::EngineFault;
use crate::engine::search::{Ending, Iteration};
use crate::reference::search::Node;

/// The finding of the case `small`, which was shrunk from `first`.
pub fn finding(job: &Job<'_>, bench: &mut Bench<'_>, small: &Case, first: &Case) -> Finding {
    let names = [job.ours.name(), job.theirs.map_or("", |theirs| theirs.name())];
    let Task { root, depth, .. } = small.task;
    let mut finding = match &small.trouble {
        Trouble::Diverges(divergence) => diverges(divergence, names),
        Trouble::Totals(iterations) => totals(iterations, names, job.method()),
        Trouble::Breach(breach) => breaches(breach),
        Trouble::Fault(side, fault) => faults(job, bench, small.task, *side, fault),
    };
    finding.cause = format!("search: {}", small.trouble.symptom().cause());
    finding.position = Some(root);
    finding.path = small.trouble.path().to_vec();

    if let Some((scene, &mv)) = finding.scene().zip(finding.extra.first()) {
        let reason = reason_against(&scene, mv, job.ours.rules().legal());
        finding.note("why", reason.map(|reason| format!("{mv} is illegal: {reason}")));
    }
    finding.note("where", whereabouts(small, names));
    if first.task != small.task {
        let path = Some(first.trouble.path()).filter(|path| !path.is_empty());
        let origin = [first.task.root.to_string()].into_iter();
        let origin = origin.chain(path.map(|path| format!("after {}", spaced(path))));
        finding.note("from", origin.chain(whereabouts(first, names)));
    }
    let flags = ["--fen".to_owned(), root.to_string(), "--depth".to_owned(), depth.to_string()];
    finding.repro = job.invocation.command("search", flags);
    finding
}

fn diverges(divergence: &Divergence, names: [&str; 2]) -> Finding {
    let Divergence { kind, steps, .. } = *divergence;
    let theirs = names[Side::Theirs];
    let [our_step, their_step] = steps.map(|step| match step {
        Step::Enters(Node { ply: 0, .. }) => "enters the root".to_owned(),
        Step::Enters(Node { mv: Some(mv), .. }) => format!("tries {mv}"),
        Step::Enters(_) => "tries a move".to_owned(),
        Step::Returns(Some(score)) => format!("returns {score}"),
        Step::Returns(None) => "returns".to_owned(),
    });
    let wrong = divergence.moves();
    let what = match (&divergence.wrong_moves, kind, steps) {
        (Some((side, wrong)), ..) => {
            let whose = if *side == Side::Ours { "its" } else { &format!("{theirs}'s") };
            match &wrong.extra[..] {
                [] => format!("{whose} move generator leaves out {}", spaced(&wrong.missing)),
                extra => format!("{whose} move generator allows {}", spaced(extra)),
            }
        }
        (_, Kind::Window, [Step::Enters(a), Step::Enters(b)]) => {
            format!("{our_step} with {} where {theirs} has {}", window(&a), window(&b))
        }
        (_, Kind::Score, [Step::Enters(a), Step::Enters(b)])
            if let Some((a, b)) = a.beta.zip(b.beta) =>
        {
            let [a, b] = [a, b].map(i32::saturating_neg);
            format!("stands pat on {a} where {theirs} stands pat on {b}")
        }
        (_, Kind::Extension | Kind::Check, [Step::Enters(a), Step::Enters(b)]) => {
            format!("{our_step} at {} where {theirs} has {}", depth(&a), depth(&b))
        }
        (_, Kind::DepthLimit, _) => {
            let ply = divergence.nodes.map_or(0, |nodes| nodes[Side::Ours].ply);
            match steps[Side::Ours] {
                Step::Returns(_) => format!("stops at ply {ply} where {theirs} {their_step}"),
                Step::Enters(_) => format!("{our_step} at ply {ply} where {theirs} stops"),
            }
        }
        _ => format!("{our_step} where {theirs} {their_step}"),
    };
    let mut finding = Finding::new(FindingKind::Nodes, format!("{kind}: {what}"));
    (finding.missing, finding.extra) = (wrong.missing, wrong.extra);
    finding
}

fn totals(iterations: &[Iteration; 2], names: [&str; 2], method: Method) -> Finding {
    let ([a, b], theirs) = (iterations, names[Side::Theirs]);
    let best = |iteration: &Iteration| iteration.best.map_or("no move".into(), |mv| mv.to_string());
    let summary = match (a.nodes.zip(b.nodes), a.score.zip(b.score)) {
        (Some((a, b)), _) if a != b => {
            format!("the node count: searches {a} nodes where {theirs} searches {b}")
        }
        (_, Some((a, b))) if a != b => format!("the score: gives {a} where {theirs} gives {b}"),
        _ => format!("the best move: chooses {} where {theirs} chooses {}", best(a), best(b)),
    };
    let mut finding = Finding::new(FindingKind::Nodes, summary);
    let limit = match method {
        Method::Streams => "the node streams agree, so the fault lies in how the result is kept",
        _ => "narrowed by depth and position, since only totals can be compared",
    };
    finding.note("note", [limit.to_owned()]);
    finding
}

fn breaches(breach: &Breach) -> Finding {
    let (summary, extra, missing) = match breach {
        Breach::Makes { mv, depth, .. } => {
            let part = if depth.is_some_and(|depth| depth < 0) { "quiescence " } else { "" };
            (format!("makes an illegal move in its {part}search: {mv}"), Some(*mv), &[][..])
        }
        Breach::Chooses(mv) => (format!("chooses an illegal move: {mv}"), Some(*mv), &[][..]),
        Breach::ChoosesNone(legal) => {
            ("chooses no move, though it has one".into(), None, &legal[..])
        }
    };
    let mut finding = Finding::new(FindingKind::Moves, summary);
    (finding.extra, finding.missing) = (Vec::from_iter(extra), missing.to_vec());
    finding
}

fn faults(
    job: &Job<'_>,
    bench: &mut Bench<'_>,
    task: Task,
    side: Side,
    fault: &EngineFault,
) -> Finding {
    let engine = job.theirs.filter(|_| side == Side::Theirs).unwrap_or(job.ours);
    let subject = if side == Side::Theirs { format!("{} ", engine.name()) } else { String::new() };
    let mut finding = Finding::new(FindingKind::Fault, format!("{subject}{}", fault.what));
    bench.seats()[side as usize].driver.keep_history();
    match bench.count(task).ok().and_then(|trial| trial.trouble) {
        Some(Trouble::Fault(_, again)) => add_crash(&mut finding, engine, &again),
        _ => add_crash(&mut finding, engine, fault),
    }
    finding
}

/// Where in its search a case goes wrong, and what each engine does there.
fn whereabouts(case: &Case, names: [&str; 2]) -> Vec<String> {
    let iteration = format!("iteration {}", case.task.depth);
    let width = names.iter().map(|name| name.chars().count()).max().unwrap_or(0);
    let each = |texts: [String; 2]| {
        Side::BOTH.map(|side| format!("{:width$}  {}", names[side], texts[side]))
    };
    match &case.trouble {
        Trouble::Diverges(divergence) => {
            let Divergence { agreed, tried, nodes, steps, .. } = **divergence;
            let ply = nodes.map_or(0, |nodes| nodes[Side::Ours].ply);
            let heading = format!(
                "{iteration}, ply {ply} (nodes so far: {agreed}; moves tried here: {tried})"
            );
            let lines =
                each(Side::BOTH.map(|side| state(nodes.map(|nodes| nodes[side]), steps[side])));
            [heading].into_iter().chain(lines).collect()
        }
        Trouble::Totals(iterations) => {
            [iteration].into_iter().chain(each(iterations.map(|it| result(&it)))).collect()
        }
        Trouble::Breach(Breach::Makes { path, node, .. }) => {
            vec![format!("{iteration}, ply {}, on the way to node {node}", path.len())]
        }
        Trouble::Breach(_) | Trouble::Fault(..) => vec![iteration],
    }
}

/// "depth 1, window -50..20: tries e2e4 (depth 0, window -20..50)", less what is not reported.
fn state(node: Option<Node>, step: Step) -> String {
    let known = |node: &Node| {
        let parts = [node.depth.map(|_| depth(node)), node.alpha.map(|_| window(node))];
        Some(parts.into_iter().flatten().collect::<Vec<_>>().join(", ")).filter(|it| !it.is_empty())
    };
    let before = node.as_ref().and_then(known).map_or(String::new(), |known| known + ": ");
    match step {
        Step::Returns(None) => format!("{before}returns"),
        Step::Returns(Some(score)) => format!("{before}returns {score}"),
        Step::Enters(child) => {
            let what = child.mv.map_or("enters a node".to_owned(), |mv| format!("tries {mv}"));
            let with = known(&child).map_or(String::new(), |known| format!(" ({known})"));
            format!("{before}{what}{with}")
        }
    }
}

fn result(iteration: &Iteration) -> String {
    let parts = [
        iteration.nodes.map(|nodes| format!("nodes {nodes}")),
        iteration.score.map(|score| format!("score {score}")),
        Some(match (iteration.ending, iteration.best) {
            (Ending::Complete, Some(best)) => format!("best move {best}"),
            (Ending::Complete, None) => "no move".to_owned(),
            _ => "cut short".to_owned(),
        }),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

fn depth(node: &Node) -> String {
    node.depth.map_or("an unknown depth".to_owned(), |depth| format!("depth {depth}"))
}

fn window(node: &Node) -> String {
    match node.alpha.zip(node.beta) {
        Some((alpha, beta)) => format!("window {alpha}..{beta}"),
        None => "an unknown window".to_owned(),
    }
}
