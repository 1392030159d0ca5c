//! `retroperft engines`: the bundled engines and their variants.

use serde_json::{Value, json};

use super::Verdict;
use super::options::FormatArgs;
use crate::engine::{self, Bundled};
use crate::report::json;
use crate::report::text::{STRONG, styled};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    output: FormatArgs,
}

pub fn run(args: &Args) -> anyhow::Result<Verdict> {
    let engines = engine::bundled()?;
    let json = || json::object(json!({ "engines": Value::from_iter(engines.iter().map(as_json)) }));
    args.output.print(|| as_text(&engines), json)?;
    Ok(Verdict::Clean)
}

fn as_text(engines: &[Bundled]) -> String {
    let variants = engines.iter().flat_map(|engine| &engine.summary.variants);
    let widths = variants.map(|(name, _)| "  @".len() + name.len());
    let width = widths.chain(engines.iter().map(|engine| engine.name.len())).max().unwrap_or(0);
    let row = |name: &str, cpu: &str, text: &str| format!("  {name:width$}  {cpu:5}  {text}\n");
    let rows = |Bundled { name, summary }: &Bundled| {
        let variants =
            summary.variants.iter().map(|(name, text)| row(&format!("  @{name}"), "", text));
        row(name, &summary.cpu, &summary.description) + &variants.collect::<String>()
    };
    let (ready, wanting): (Vec<_>, Vec<_>) =
        engines.iter().partition(|engine| engine.summary.wanted_image.is_none());
    format!(
        "{}\n{}{}\n{}\n{}",
        styled(STRONG, "Ready to run"),
        ready.into_iter().map(rows).collect::<String>(),
        row("reference", "", "the native move generator and searcher"),
        styled(STRONG, "With your copy of the program, as --image FILE"),
        wanting.into_iter().map(rows).collect::<String>(),
    )
}

fn as_json(Bundled { name, summary }: &Bundled) -> Value {
    let variant = |(name, text): &(String, String)| json!({ "name": name, "description": text });
    json!({
        "name": name,
        "cpu": summary.cpu,
        "description": summary.description,
        "needs_image": summary.wanted_image,
        "variants": summary.variants.iter().map(variant).collect::<Value>(),
    })
}
