//! Our bytes beside those of the assemblers whose dialects we follow.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use super::{fixtures, model};
use crate::asm::{Define, assemble};
use crate::syntax::Dialect;

/// What the CPU's usual assembler makes of a source: its raw bytes if it succeeds, and its
/// messages.
pub fn peer(cpu: &str, source: &Path, options: &[&str]) -> (Option<Vec<u8>>, String) {
    peer_of(Dialect::of(model(cpu).encoder.unwrap()).name, cpu, source, options)
}

type Peer = (&'static str, &'static [&'static [&'static str]]);

/// The assemblers that have to be built by hand. One that runs in an emulator of CP/M or DOS needs
/// a script that writes the raw binary.
const BUILT_BY_HAND: [Peer; 7] = [
    ("masm", &[&["jwasm", "-q", "-bin", "-FoOUT.bin", "SOURCE"]]),
    ("tasm", &[&["run-tasm", "SOURCE", "OUT"]]),
    ("sjasmplus", &[&["sjasmplus", "--nologo", "--raw=OUT", "SOURCE"]]),
    ("zmac", &[&["zmac", "-o", "OUT.hex", "SOURCE"]]),
    ("m80", &[&["run-m80", "SOURCE", "OUT"]]),
    ("intel", &[&["run-asm", "SOURCE", "OUT"]]),
    ("scp", &[&["run-asm86", "SOURCE", "OUT"]]),
];

/// The dialects whose assemblers Debian has. Each has the commands that turn `SOURCE` into `OUT`.
const PEERS: [Peer; 7] = [
    ("nasm", &[&["nasm", "--before", "CPU", "-o", "OUT", "SOURCE"]]),
    ("avrasm", &[&["avra", "-e", "/dev/null", "-d", "/dev/null", "-o", "OUT", "SOURCE"]]),
    ("64tass", &[&["64tass", "--quiet", "--nostart", "-o", "OUT", "SOURCE"]]),
    ("pasmo", &[&["pasmo", "SOURCE", "OUT"]]),
    ("dasm", &[&["dasm", "SOURCE", "-f3", "-oOUT"]]),
    ("ca65", &[&["ca65", "-o", "OUT.o", "SOURCE"], &["ld65", "-t", "none", "-o", "OUT", "OUT.o"]]),
    (
        "sdas",
        &[&["sdasz80", "-o", "OUT.rel", "SOURCE"], &["sdldz80", "-n", "-i", "OUT.ihx", "OUT.rel"]],
    ),
];

/// What the assembler of a dialect makes of a source.
pub fn peer_of(
    dialect: &str,
    cpu: &str,
    source: &Path,
    options: &[&str],
) -> (Option<Vec<u8>>, String) {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("out");
    let filled = |word: &&str| match *word {
        "SOURCE" => source.to_str().unwrap().to_owned(),
        "CPU" => format!("cpu {}", if cpu == "80186" { "186" } else { cpu }),
        _ => word.replace("OUT", out.to_str().unwrap()),
    };
    let mut messages = String::new();
    for words in PEERS.iter().chain(&BUILT_BY_HAND).find(|(name, _)| *name == dialect).unwrap().1 {
        let mut command = Command::new(words[0]);
        command
            .current_dir(source.parent().unwrap())
            .args(options)
            .args(words[1..].iter().map(filled));
        let run = command
            .output()
            .unwrap_or_else(|error| panic!("this test needs {}: {error}", words[0]));
        messages += &String::from_utf8_lossy(&run.stderr);
        if !run.status.success() {
            return (None, messages + &String::from_utf8_lossy(&run.stdout));
        }
    }
    let bytes = match dialect {
        "avrasm" => from_intel_hex(&out, 0xFF),
        "sdas" => from_intel_hex(&out.with_extension("ihx"), 0),
        "zmac" => from_intel_hex(&out.with_extension("hex"), 0),
        "masm" => fs::read(out.with_extension("bin")).unwrap(),
        _ => fs::read(&out).unwrap(),
    };
    (Some(bytes), messages)
}

/// The data records of a file from its lowest address, with `gap` between them.
fn from_intel_hex(path: &Path, gap: u8) -> Vec<u8> {
    let mut memory = BTreeMap::new();
    for line in fs::read_to_string(path).unwrap().lines() {
        if let [_, high, low, 0, data @ .., _] = &hex::decode(&line[1..]).unwrap()[..] {
            let address = u16::from_be_bytes([*high, *low]);
            memory.extend((usize::from(address)..).zip(data.iter().copied()));
        }
    }
    let (Some(&first), Some(&last)) = (memory.keys().next(), memory.keys().last()) else {
        return Vec::new();
    };
    (first..=last).map(|address| memory.get(&address).copied().unwrap_or(gap)).collect()
}

#[test]
#[ignore = "needs nasm, avra, pasmo, 64tass, dasm, cc65 and sdcc"]
fn the_fixtures_give_the_same_bytes_in_their_own_assemblers() {
    for (cpu, path) in
        fixtures::sources().into_iter().filter(|(_, path)| !path.ends_with("errors.asm"))
    {
        let dialect = fixtures::dialect_of(cpu, &path);
        if !PEERS.iter().any(|(name, _)| *name == dialect) {
            continue;
        }
        let ours = fixtures::assembled(cpu, &path).unwrap().binary();
        let (theirs, messages) = peer_of(dialect, cpu, &path, &[]);
        assert_eq!(
            Some(hex::encode(ours)),
            theirs.map(hex::encode),
            "{}\n{messages}",
            path.display()
        );
    }
}

#[test]
#[ignore = "needs nasm"]
fn our_8086_engine_gives_the_same_bytes_in_nasm() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("asm/8086/main.asm");
    for name in ["NO_FAULT", "PAWN_AND", "EP_AND", "KNIGHT_GAP"] {
        let defines = [Define::new(name, 1).unwrap()];
        let ours = assemble(&source.as_path().into(), model("8086"), &defines).unwrap().binary();
        assert_eq!(Some(ours), peer("8086", &source, &["-D", name]).0, "{name}");
    }
}
