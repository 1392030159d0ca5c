//! Working out how to read a listing, by trying each way on a sample of its lines.

use std::collections::HashSet;

use super::Options;
use super::judge::{Judge, Verdict};
use super::read::{
    Base, ByteOrder, Columns, Comments, Entry, Layout, Margin, Operation, Radix, Splitter,
};
use super::symbols::Symbols;
use crate::cpu::{MODELS, Model};
use crate::diagnostic::{Diagnostic, SourceFile, Text};
use crate::syntax::Dialect;
use crate::syntax::spelling::Spelling;

/// How many lines are tried, no two of them with the same first byte and length.
const SAMPLE: usize = 64;
/// How many lines of the file are searched for the sample.
const SEARCHED: usize = 20_000;
/// How many candidate margin formats are tried, besides fixed columns.
const MARGINS: usize = 3;

/// An optional convention: how many more lines must agree to adopt it, and the function that
/// applies it.
type Habit = (usize, fn(Layout) -> Layout);

/// How many sampled instructions agree with their bytes, and how many could be assembled at all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Score {
    agreeing: usize,
    assembled: usize,
}

/// The margins that `file` may have, the likeliest first.
pub fn margins(file: &SourceFile, stated: Option<Columns>) -> impl Iterator<Item = Margin> {
    let measured =
        std::iter::once_with(move || Columns::measure(file).filter(|_| stated.is_none()));
    let by_words = Margin::find(file, None);
    // Fixed columns pass over the line numbers, whose place tells NASM's and ca65's listings from
    // others. So it is taken from the words.
    let likeliest = by_words.first().copied();
    let counted = move |margin: Margin| {
        let alike = likeliest.filter(|other| other.address_width == margin.address_width);
        Margin { counter: alike.map_or(margin.counter, |other| other.counter), ..margin }
    };
    let fixed = measured
        .flatten()
        .flat_map(move |columns| Margin::find(file, Some(columns)).into_iter().take(1))
        .map(counted);
    let first = match stated {
        Some(_) => Margin::find(file, stated).into_iter().map(counted).collect(),
        None => by_words,
    };
    first.into_iter().take(MARGINS).chain(fixed)
}

/// The names of the CPUs whose listings can be audited.
fn supported() -> String {
    let models = MODELS.iter().filter(|model| model.encoder.is_some());
    models.map(|model| model.name).collect::<Vec<_>>().join(", ")
}

/// The usual layout of a CPU's listings, unless the stated dialect is another CPU's.
fn plain(model: &'static Model, margin: Margin, options: &Options) -> Option<Layout> {
    let (encoder, unit) = (model.encoder?, model.code_unit);
    let usual = Dialect::of(encoder);
    let is_its_own = options.dialect.is_none_or(|it| it.habits.notation == usual.habits.notation);
    is_its_own.then_some(Layout {
        model,
        encoder,
        dialect: options.dialect.unwrap_or(usual),
        habits: &usual.habits,
        margin,
        unit,
        order: if unit > 1 { ByteOrder::Words } else { ByteOrder::Memory },
        radix: Radix::Decimal,
        comments: Comments::Semicolon,
        is_seattle: options.dialect.is_some_and(|dialect| dialect.spelling == Spelling::Seattle),
    })
}

/// The layout with this margin that fits `file` best, for the stated CPU or for any.
pub fn survey(file: &SourceFile, margin: Margin, options: &Options) -> Result<Layout, Diagnostic> {
    let mut seen = HashSet::new();
    let is_new = |line: &Text<'_>| margin.sample_key(*line).is_some_and(|key| seen.insert(key));
    let lines = file.lines().take(SEARCHED).map(|(_, line)| line);
    let sample: Vec<_> = lines.filter(is_new).take(SAMPLE).collect();
    if let Some(model) = options.model {
        let layout = plain(model, margin, options).ok_or_else(|| {
            Diagnostic::error(match options.dialect {
                Some(dialect) => format!("{} is not a dialect of the {}", dialect.name, model.name),
                None => format!("listings for the {} cannot be audited", model.name),
            })
        })?;
        return Ok(refine(layout, &sample).1);
    }

    // Try only the first CPU of each family, unless too few lines agree with it.
    let is_convincing = |score: Score| 3 * score.agreeing >= sample.len() || sample.len() <= 3;
    let mut ranked: Vec<(Score, Layout)> = Vec::new();
    for layout in MODELS.iter().filter_map(|model| plain(model, margin, options)) {
        match ranked.iter_mut().find(|(_, known)| are_related(known, &layout)) {
            Some((score, _)) if is_convincing(*score) => {}
            Some(known) => {
                let other = refine(layout, &sample);
                *known = if other.0.agreeing > known.0.agreeing { other } else { *known };
            }
            None => ranked.push(refine(layout, &sample)),
        }
    }
    ranked.sort_by_key(|&(score, _)| std::cmp::Reverse(score));
    let (name, supported) = (file.name(), supported());
    match ranked[..] {
        [(best, layout), (next, _), ..] if best > next && is_convincing(best) => Ok(layout),
        [(_, only)] => Ok(only),
        [(best, _), ..] if !is_convincing(best) => {
            let message = format!("{name} seems to be a listing for a CPU that is not supported");
            let help = format!("if it is for one of {supported}, name that with `--cpu`");
            Err(Diagnostic::error(message).with_help(help))
        }
        _ => {
            let help = format!("if it is a listing, name one of {supported} with `--cpu`");
            Err(Diagnostic::error(format!("cannot tell which CPU {name} is for")).with_help(help))
        }
    }
}

fn are_related(one: &Layout, other: &Layout) -> bool {
    one.habits.notation == other.habits.notation
}

/// A copy of `layout` for each other CPU of its family.
pub fn relatives(layout: Layout, options: &Options) -> impl Iterator<Item = Layout> {
    let others = MODELS.iter().filter(move |model| model.name != layout.model.name);
    let others = others.filter_map(move |model| plain(model, layout.margin, options));
    others.filter(move |other| are_related(other, &layout)).map(move |other| Layout {
        model: other.model,
        encoder: other.encoder,
        dialect: other.dialect,
        ..layout
    })
}

/// Adopts each less common convention that makes more of the sampled lines agree.
fn refine(plain: Layout, sample: &[Text<'_>]) -> (Score, Layout) {
    // If only one line gains from allowing bare comments, it is more likely a misprint.
    let has_semicolons = sample.iter().any(|line| line.contains(';'));
    // A 16-bit word printed apart from its opcode is assumed high byte first, unless lines
    // disagree.
    let has_word = |line: &Text<'_>| {
        let row = Splitter::new(&plain).split(*line);
        let cells = |order| row.object(&Layout { order, ..plain }).cells;
        row.hex.iter().skip(1).any(|word| word.trim_end_matches(['r', 's']).len() == 4)
            || cells(ByteOrder::Memory) != cells(ByteOrder::Operands)
    };
    let has_words = plain.order == ByteOrder::Memory && sample.iter().any(has_word);
    let plain = if has_words { Layout { order: ByteOrder::Operands, ..plain } } else { plain };
    let radix: Habit = (1, |layout| Layout {
        radix: if layout.margin.base == Base::Hex { Radix::Hex } else { Radix::Octal },
        ..layout
    });
    // A bare comment can hide a line's radix, so the radix is tried again after comments.
    let habits: [Habit; 5] = [
        (2, |layout| Layout { is_seattle: layout.is_x86(), ..layout }),
        (1, |layout| Layout { order: ByteOrder::Memory, unit: 1, ..layout }),
        radix,
        (1 + usize::from(has_semicolons || sample.len() > 16), |layout| Layout {
            comments: Comments::Bare,
            ..layout
        }),
        radix,
    ];
    let mut best = (score(&plain, sample), plain);
    for (least_gain, habit) in habits {
        let layout = habit(best.1);
        // Skip a convention if too few lines are left to gain, or if none assembles, as with a
        // wrong CPU.
        if best.0.agreeing + least_gain > sample.len() || best.0.assembled == 0 {
            continue;
        }
        let score = score(&layout, sample);
        if score.agreeing >= best.0.agreeing + least_gain {
            best = (score, layout);
        }
    }
    best
}

fn score(layout: &Layout, sample: &[Text<'_>]) -> Score {
    let symbols = Symbols::default();
    let judge = Judge::new(layout, &symbols);
    let mut splitter = Splitter::new(layout);
    let mut score = Score::default();
    for &line in sample {
        let entry = Entry::new(0, &splitter.split(line), layout);
        if entry.statement.operation == Operation::Instruction {
            let verdict = judge.compare(0, &entry, &entry.statement).verdict;
            score.agreeing += usize::from(matches!(verdict, Verdict::Agrees(_)));
            score.assembled += usize::from(!matches!(verdict, Verdict::Unchecked(_)));
        }
    }
    score
}
