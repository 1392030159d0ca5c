//! `retroperft asm`.

use std::path::{Path, PathBuf};

use anyhow::bail;
use serde_json::{Map, Value, json};

use super::options::{Format, FormatArgs, assembling_cpu};
use super::{Verdict, terminal};
use crate::asm::{self, Assembly, Define};
use crate::cpu::Model;
use crate::diagnostic::{Diagnostic, Diagnostics, Severity};
use crate::files::{Location, is_same_file, write_whole};
use crate::image;
use crate::report::json;

#[derive(clap::Args)]
pub struct Args {
    /// The source file
    file: PathBuf,
    /// The CPU, and with it the dialect: 8086 or 80186 (NASM), avr (avrasm2), z80 (pasmo), 6502
    /// (64tass)
    #[arg(long, value_parser = assembling_cpu)]
    cpu: &'static Model,
    /// Where to write the program: Intel HEX if it ends in .hex or .ihx, else raw bytes [default:
    /// only check the source]
    #[arg(long, short, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Where to write a listing
    #[arg(long, short, value_name = "FILE")]
    listing: Option<PathBuf>,
    /// Define a name for the source; its value is 1 unless one is given
    #[arg(long = "define", short = 'D', value_name = "NAME[=VALUE]")]
    defines: Vec<Define>,
    #[command(flatten)]
    format: FormatArgs,
}

pub fn run(args: &Args) -> anyhow::Result<Verdict> {
    let is_json = args.format.format == Format::Json;
    let assembly = match asm::assemble(&args.file.as_path().into(), args.cpu, &args.defines) {
        Err(Diagnostics(messages)) if is_json => {
            terminal::print_json(&json::object(json!({ "messages": messages_json(&messages) })))?;
            return Err(Diagnostics(messages).into());
        }
        assembled => assembled?,
    };
    assembly.warnings.iter().for_each(terminal::tell);
    write(args, &assembly)?;
    if is_json {
        terminal::print_json(&assembly_json(&assembly))?;
    } else if ![&args.output, &args.listing].into_iter().flatten().any(|path| is_stream(path)) {
        terminal::print(&summary(args, &assembly))?;
    }
    Ok(Verdict::Clean)
}

/// Whether output goes to a device or pipe, perhaps stdout, where a summary would spoil it.
fn is_stream(path: &Path) -> bool {
    path.starts_with("/dev") || !path.is_file()
}

fn write(args: &Args, assembly: &Assembly) -> anyhow::Result<()> {
    for path in [&args.output, &args.listing].into_iter().flatten() {
        let is_it =
            |input: &Location| matches!(input, Location::Disk(input) if is_same_file(input, path));
        if assembly.inputs.iter().any(is_it) {
            bail!("{} is an input, and will not be overwritten", path.display());
        }
    }
    if let (Some(output), Some(listing)) = (&args.output, &args.listing)
        && (is_same_file(output, listing)
            || std::path::absolute(output)? == std::path::absolute(listing)?)
    {
        bail!("the program and its listing cannot both go to {}", output.display());
    }
    if let Some(path) = &args.listing {
        write_whole(path, assembly.listing.to_string().as_bytes())?;
    }
    if let Some(path) = &args.output {
        let extension = path.extension().unwrap_or_default();
        let is_hex = ["hex", "ihx", "ihex"].iter().any(|hex| extension.eq_ignore_ascii_case(hex));
        let bytes = if is_hex {
            image::to_intel_hex(&assembly.image).into_bytes()
        } else {
            assembly.binary()
        };
        write_whole(path, &bytes)?;
    }
    Ok(())
}

fn summary(args: &Args, assembly: &Assembly) -> String {
    let name = args.output.as_ref().unwrap_or(&args.file).display();
    let mut segments = assembly.image.segments();
    let Some(first) = segments.next() else { return format!("{name}: no bytes\n") };
    let (last, bytes) = segments.last().unwrap_or(first);
    let [from, to] = [first.0, last + (bytes.len() as u32 - 1)].map(|at| args.cpu.listed(at));
    let size = assembly.image.size();
    format!("{name}: {size} byte{} at {from}-{to}\n", if size == 1 { "" } else { "s" })
}

fn assembly_json(assembly: &Assembly) -> Value {
    let image = &assembly.image;
    let segments =
        image.segments().map(|(at, bytes)| json!({ "address": at.0, "hex": hex::encode(bytes) }));
    let symbols = image.symbols.iter().map(|(name, value)| (name.to_owned(), value.into()));
    let lines = image.origins().map(|origin| {
        json!({
            "address": origin.address.0,
            "length": origin.length,
            "file": origin.line.file.name(),
            "line": origin.line.number,
        })
    });
    json::object(json!({
        "messages": messages_json(&assembly.warnings),
        "bytes": image.size(),
        "segments": segments.collect::<Value>(),
        "symbols": symbols.collect::<Map<_, _>>(),
        "lines": lines.collect::<Value>(),
    }))
}

fn messages_json(messages: &[Diagnostic]) -> Value {
    let one = |message: &Diagnostic| {
        let severity = if message.severity == Severity::Error { "error" } else { "warning" };
        let mut object =
            json!({ "severity": severity, "message": message.message, "help": message.help });
        if let Some(label) = message.labels.first() {
            let before = label.file.text().as_str().get(..label.span.start).unwrap_or_default();
            object["file"] = label.file.name().into();
            object["line"] = label.file.line_of(label.span.start).into();
            object["column"] = (1 + before.chars().rev().take_while(|&c| c != '\n').count()).into();
        }
        object
    };
    messages.iter().map(one).collect()
}
