//! `retroperft asm`.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

use super::options::{Format, FormatArgs, assembling_cpu};
use super::outputs::{ForceArgs, Outputs};
use super::{Verdict, terminal};
use crate::asm::{self, Assembly, Define, RawBinary};
use crate::cpu::Model;
use crate::diagnostic::{Diagnostic, Diagnostics, Severity};
use crate::files::{Location, decode, is_stream, source_file, write_whole};
use crate::image::{self, Image};
use crate::listing::{self, Column};
use crate::report::json;
use crate::syntax::Dialect;

#[derive(clap::Args)]
pub struct Args {
    /// The source file, or a listing to take the bytes from
    file: PathBuf,
    /// The CPU that the source is for. For a listing, it is worked out from the file
    #[arg(long, value_parser = assembling_cpu)]
    cpu: Option<&'static Model>,
    /// The assembler that it is written for, such as masm, m80, tdl, ca65 or dasm [default: work it
    /// out from the file]
    #[arg(long, value_name = "NAME", value_parser = Dialect::named)]
    dialect: Option<&'static Dialect>,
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
    #[command(flatten)]
    force: ForceArgs,
}

/// A program, from a source or from a listing.
struct Built {
    image: Image,
    model: &'static Model,
    warnings: Vec<Diagnostic>,
    /// The assembler's result, if the program came from a source.
    assembly: Option<Assembly>,
    /// The raw binary, or why it cannot be made from a listing.
    binary: Result<Vec<u8>, &'static str>,
}

pub fn run(args: &Args) -> anyhow::Result<Verdict> {
    let is_json = args.format.format == Format::Json;
    let built = match build(args) {
        Err(Diagnostics(messages)) if is_json => {
            terminal::print_json(&json::object(json!({ "messages": messages_json(&messages) })))?;
            return Err(Diagnostics(messages).into());
        }
        built => built?,
    };
    built.warnings.iter().for_each(terminal::tell);
    write(args, &built)?;
    if is_json {
        terminal::print_json(&built_json(&built))?;
    } else if ![&args.output, &args.listing].into_iter().flatten().any(|path| is_stream(path)) {
        terminal::print(&summary(args, &built))?;
    }
    Ok(Verdict::Clean)
}

fn build(args: &Args) -> Result<Built, Diagnostics> {
    let source = Location::from(args.file.as_path());
    let name = source.to_string();
    let bytes = source.read_bytes()?;
    listing::refuse_picture(&name, &bytes)?;
    let file = source_file(name.clone(), &bytes);
    if listing::is_listing(&name, &bytes) {
        if args.listing.is_some() || !args.defines.is_empty() {
            let message = format!("{name} is a listing, so `--listing` and `-D` do not apply");
            return Err(Diagnostic::error(message).into());
        }
        let options =
            listing::Options { model: args.cpu, dialect: args.dialect, ..Default::default() };
        let loaded = listing::load(&file, &options, Column::Hex)?;
        if let Some(first) = loaded.audit.misprints.first() {
            let help = "`retroperft listing` shows every misprint, and `--write` mends them";
            return Err(first.diagnostic.clone().with_help(help.to_owned()).into());
        }
        let binary = loaded.binary();
        let image = loaded.image;
        let model = loaded.audit.model;
        let warnings = loaded.warnings;
        return Ok(Built { image, model, warnings, assembly: None, binary });
    }
    let model = args.cpu.ok_or_else(|| Diagnostic::error("name the source's CPU with `--cpu`"))?;
    let assembly = asm::assemble_file(&file, &source, model, &args.defines, args.dialect)?;
    let image = assembly.image.clone();
    let warnings = assembly.warnings.clone();
    let binary = Ok(assembly.binary());
    Ok(Built { image, model, warnings, assembly: Some(assembly), binary })
}

fn write(args: &Args, built: &Built) -> anyhow::Result<()> {
    let included = built.assembly.iter().flat_map(|assembly| &assembly.inputs);
    let included = included.filter_map(|input| match input {
        Location::Disk(path) => Some(path),
        Location::Bundled(_) => None,
    });
    let mut outputs = args.force.outputs(included.chain([&args.file]));
    outputs.claim(&args.listing, "a listing that `asm` wrote", is_listing)?;
    if let Some(path) = &args.output {
        write_whole(path, &program_file(path, built, &mut outputs)?)?;
    }
    if let Some((path, assembly)) = args.listing.as_ref().zip(built.assembly.as_ref()) {
        write_whole(path, assembly.listing.to_string().as_bytes())?;
    }
    Ok(())
}

/// The program's bytes in the format that `path`'s extension selects, if that file may be written.
fn program_file(path: &PathBuf, built: &Built, outputs: &mut Outputs) -> anyhow::Result<Vec<u8>> {
    if has_extension(path, &["hex", "ihx", "ihex"]) {
        outputs.claim([path], "Intel HEX", |old| old.starts_with(':'))?;
        return Ok(image::to_intel_hex(&built.image).into_bytes());
    }
    match &built.assembly {
        Some(assembly) if assembly.raw == RawBinary::Disputed => {
            let message = "the assemblers that fit this source differ on whether a raw binary \
                           includes the gap before an origin, or space reserved at either end";
            let help =
                "write Intel HEX, fill the gap with data, or name the assembler with `--dialect`"
                    .to_owned();
            return Err(Diagnostics::from(Diagnostic::error(message).with_help(help)).into());
        }
        Some(assembly) if assembly.raw == RawBinary::Usual => {
            let message = format!(
                "the raw binary has each byte at its address, as {} writes it; another assembler \
                 that fits this source leaves out a gap, or space reserved at the end",
                assembly.dialect.name
            );
            let help = "`--dialect` names the assembler".to_owned();
            terminal::tell(&Diagnostic::warning(message).with_help(help));
        }
        _ => {}
    }
    let bytes = built.binary.clone().map_err(|why| anyhow::anyhow!("{why}; write Intel HEX"))?;
    let is_named_so = has_extension(path, &["bin", "com", "rom", "prg"]);
    let is_own = |old: &str| is_named_so || is_raw(old) || old == decode(&bytes);
    outputs.claim([path], "a raw program", is_own)?;
    Ok(bytes)
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension()
        .is_some_and(|own| extensions.iter().any(|known| own.eq_ignore_ascii_case(known)))
}

/// Whether a file is a listing that `asm` wrote. It opens with its source's name, in the source
/// column.
fn is_listing(start: &str) -> bool {
    let mut lines = start.lines();
    lines.next().is_some_and(|first| first.starts_with(&format!("{:32}; ", "")))
        && lines.next().is_some_and(|next| next.trim_start().starts_with(char::is_numeric))
}

/// Whether a file that starts so may be a raw program: it is neither text nor a well-known binary
/// format.
fn is_raw(start: &str) -> bool {
    const MAGIC: [&str; 5] = ["\x7FELF", "\u{FFFD}PNG", "%PDF", "PK\x03\x04", "GIF8"];
    let count = |is_one: fn(char) -> bool| start.chars().filter(|&c| is_one(c)).count();
    let controls = count(|c| c.is_control() && !c.is_whitespace());
    let is_text = controls * 100 < start.len()
        && (start.contains('\n') || count(|c| c == char::REPLACEMENT_CHARACTER) == 0);
    !is_text && !MAGIC.iter().any(|magic| start.starts_with(magic))
}

fn summary(args: &Args, built: &Built) -> String {
    let name = args.output.as_ref().unwrap_or(&args.file).display();
    let mut segments = built.image.segments();
    let Some(first) = segments.next() else { return format!("{name}: no bytes\n") };
    let (last, bytes) = segments.last().unwrap_or(first);
    let [from, to] = [first.0, last + (bytes.len() as u32 - 1)].map(|at| built.model.listed(at));
    let size = built.image.size();
    let dialect = match built.assembly.as_ref().map(|assembly| assembly.dialect.name) {
        Some(name) if Dialect::usual().any(|usual| usual.name == name) => String::new(),
        Some(name) => format!(", read as {name}"),
        None => format!(", read as a listing of {} code", built.model.name),
    };
    format!("{name}: {size} byte{} at {from}-{to}{dialect}\n", if size == 1 { "" } else { "s" })
}

fn built_json(built: &Built) -> Value {
    let image = &built.image;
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
        "messages": messages_json(&built.warnings),
        "bytes": image.size(),
        "dialect": built.assembly.as_ref().map(|assembly| assembly.dialect.name),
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
