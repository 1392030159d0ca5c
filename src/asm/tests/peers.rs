//! Our bytes beside those of the assemblers whose dialects we follow.

use std::fs;
use std::path::Path;
use std::process::Command;

use super::{fixtures, model};
use crate::asm::{Define, assemble};

/// What the CPU's usual assembler makes of a source: its raw bytes if it succeeds, and its
/// messages.
pub fn peer(cpu: &str, source: &Path, options: &[&str]) -> (Option<Vec<u8>>, String) {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("out");
    let (program, fixed): (_, &[&str]) = match cpu {
        "8086" => ("nasm", &["--before", "cpu 8086", "-o"]),
        "80186" => ("nasm", &["--before", "cpu 186", "-o"]),
        "avr" => ("avra", &["-e", "/dev/null", "-d", "/dev/null", "-o"]),
        "6502" => ("64tass", &["--quiet", "--nostart", "-o"]),
        _ => ("pasmo", &[]),
    };
    let files = if program == "pasmo" { [source, &out] } else { [&out, source] };
    let mut command = Command::new(program);
    command.current_dir(source.parent().unwrap()).args(options).args(fixed).args(files);
    let run = command.output().unwrap_or_else(|error| panic!("this test needs {program}: {error}"));
    let bytes = run.status.success().then(|| {
        let bytes = fs::read(&out).unwrap();
        if program == "avra" { from_intel_hex(&String::from_utf8(bytes).unwrap()) } else { bytes }
    });
    (bytes, String::from_utf8_lossy(&run.stderr).into_owned())
}

/// The data records of a file that starts at address 0, with FF between them.
fn from_intel_hex(text: &str) -> Vec<u8> {
    let mut bytes = Vec::new();
    for record in text.lines().map(|line| hex::decode(&line[1..]).unwrap()) {
        if let [_, high, low, 0, data @ .., _] = &record[..] {
            bytes.resize(u16::from_be_bytes([*high, *low]).into(), 0xFF);
            bytes.extend(data);
        }
    }
    bytes
}

#[test]
#[ignore = "needs nasm, avra, pasmo and 64tass"]
fn the_fixtures_give_the_same_bytes_in_their_own_assemblers() {
    for (cpu, path) in
        fixtures::sources().into_iter().filter(|(_, path)| !path.ends_with("errors.asm"))
    {
        let ours = assemble(&path.as_path().into(), model(cpu), &[]).unwrap().binary();
        let (theirs, messages) = peer(cpu, &path, &[]);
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
