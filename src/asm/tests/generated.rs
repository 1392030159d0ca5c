//! Seeded random programs, made from the grammars in `fixtures/asm/generated/`, beside each
//! dialect's own assembler.
//!
//! `ASM_DIALECTS` names the dialects, and `ASM_PROGRAMS` says how many programs each assembler must
//! take. By default they are Debian's assemblers, and few enough for CI. `ASM_SEED` is the
//! first seed. `ASM_ANSWERS` names a folder that keeps the assemblers' bytes for the next run.

use std::collections::HashMap;
use std::io::Write;
use std::path::Path;
use std::{env, fs};

use super::model;
use super::peers::peer_of;
use crate::asm::{Assembly, RawBinary, assemble_file};
use crate::diagnostic::SourceFile;
use crate::files::Location;
use crate::syntax::Dialect;

const IN_DEBIAN: &str = "nasm avrasm pasmo sdas 64tass ca65 dasm";
const PROGRAMS: usize = 300;
/// The CPU of each dialect that has a grammar.
const CPUS: [(&str, &str); 5] = [
    ("80186", "nasm masm tasm"),
    ("8086", "scp"),
    ("avr", "avrasm"),
    ("z80", "pasmo sdas zmac sjasmplus m80"),
    ("6502", "64tass ca65 dasm"),
];

/// Each rule's alternatives.
#[derive(Default)]
struct Grammar(HashMap<String, Vec<String>>);

impl Grammar {
    fn named(name: &str) -> Self {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/asm/generated");
        let text = fs::read_to_string(folder.join(format!("{name}.txt"))).unwrap();
        let (mut rules, mut own) = (Self::default().0, Self::default().0);
        for line in text.lines().filter(|line| !line.starts_with('#')) {
            let (rule, alternatives) = line.split_once(':').unwrap();
            if rule == "use" {
                rules = Self::named(alternatives.trim()).0;
                own.extend(rules.remove_entry("line"));
            } else {
                let alternatives = alternatives.split(";;").map(|it| it.trim().to_owned());
                own.entry(rule.to_owned()).or_default().extend(alternatives);
            }
        }
        rules.extend(own);
        Self(rules)
    }

    /// Adds `text` to a program, with a choice in the place of each name in braces.
    fn expand(&self, text: &str, program: &mut Program) {
        let mut rest = text;
        while let Some((before, after)) = rest.split_once('{') {
            let (name, after) = after.split_once('}').unwrap();
            program.text += before;
            self.choose(name, program);
            rest = after;
        }
        program.text += rest;
    }

    fn choose(&self, name: &str, program: &mut Program) {
        program.statements += usize::from(name == "statement");
        if let Some(alternatives) = self.0.get(name) {
            let chosen = &alternatives[program.rng.usize(..alternatives.len())];
            return self.expand(chosen, program);
        }
        program.text += &match (name, name.split_once("..")) {
            ("nl", _) => "\n".to_owned(),
            ("+", _) => "\n ".to_owned(),
            (" " | ";", _) => name.to_owned(),
            ("id", _) => program.statements.to_string(),
            (_, Some((low, high))) => {
                program.rng.u32(low.parse::<u32>().unwrap()..=high.parse().unwrap()).to_string()
            }
            _ => format!("{{{name}}}"),
        };
    }

    fn program(&self, seed: u64) -> String {
        let rng = fastrand::Rng::with_seed(seed);
        let mut program = Program { text: String::new(), statements: 0, rng };
        self.choose("program", &mut program);
        program.text
    }
}

struct Program {
    text: String,
    statements: usize,
    rng: fastrand::Rng,
}

fn cpu_of(dialect: &str) -> &'static str {
    let has_it = |(_, dialects): &&(&str, &str)| dialects.split(' ').any(|it| it == dialect);
    CPUS.iter().find(has_it).map_or("8080", |&(cpu, _)| cpu)
}

/// What one assembler has made of each program: a line with both in hex, or `-` for a refusal.
struct Answers {
    known: HashMap<String, String>,
    file: Option<fs::File>,
}

impl Answers {
    fn of(dialect: &str) -> Self {
        let path =
            env::var_os("ASM_ANSWERS").map(|it| Path::new(&it).join(format!("{dialect}.tsv")));
        let text = path.iter().find_map(|path| fs::read_to_string(path).ok()).unwrap_or_default();
        let rows = text.lines().filter_map(|line| line.split_once('\t'));
        let known = rows.map(|(program, bytes)| (program.to_owned(), bytes.to_owned())).collect();
        let file =
            path.map(|path| fs::File::options().create(true).append(true).open(path).unwrap());
        Self { known, file }
    }

    fn get(&mut self, program: &str, ask: impl FnOnce() -> Option<Vec<u8>>) -> Option<Vec<u8>> {
        let key = hex::encode(program);
        if let Some(bytes) = self.known.get(&key) {
            return hex::decode(bytes).ok();
        }
        let bytes = ask();
        if let Some(file) = &mut self.file {
            writeln!(file, "{key}\t{}", bytes.as_ref().map_or("-".to_owned(), hex::encode))
                .unwrap();
        }
        bytes
    }
}

/// Our assembly, unless we refuse the program or its raw binary.
fn ours(text: &str, cpu: &str, dialect: Option<&'static Dialect>) -> Option<Assembly> {
    let (file, place) = (SourceFile::new("a", text), Location::Disk("a".into()));
    let assembly = assemble_file(&file, &place, model(cpu), &[], dialect).ok()?;
    (assembly.raw != RawBinary::Disputed).then_some(assembly)
}

/// Our raw bytes in the form of the program's own assembler. The usual assembler's form counts as
/// that one if it has the same bytes at the same addresses.
fn in_own_form(assembly: &Assembly, text: &str, dialect: &str) -> Vec<u8> {
    let is_usual_form = assembly.raw == RawBinary::Usual;
    let own = is_usual_form.then(|| ours(text, cpu_of(dialect), Dialect::named(dialect).ok()));
    let is_placed_alike = |own: &Assembly| {
        let (raw, placed) = (assembly.binary(), own.placed());
        let byte = |bytes: &[u8], index: usize| bytes.get(index).copied().unwrap_or(0);
        (0..raw.len().max(placed.len())).all(|index| byte(&raw, index) == byte(&placed, index))
    };
    own.flatten().filter(is_placed_alike).as_ref().unwrap_or(assembly).binary()
}

#[test]
fn no_generated_program_makes_the_assembler_panic_and_many_are_taken() {
    for dialect in CPUS.iter().flat_map(|(_, dialects)| dialects.split(' ')).chain(["intel"]) {
        let (grammar, stated) = (Grammar::named(dialect), Dialect::named(dialect).ok());
        let programs = (0..40).map(|seed| grammar.program(seed));
        let taken = programs.filter_map(|text| ours(&text, cpu_of(dialect), stated)).count();
        assert!(taken >= 10, "{dialect}: {taken}");
    }
}

#[test]
#[ignore = "needs nasm, avra, pasmo, sdcc, 64tass, cc65 and dasm"]
fn generated_programs_never_give_other_bytes_than_their_own_assembler() {
    let dialects = env::var("ASM_DIALECTS").unwrap_or(IN_DEBIAN.to_owned());
    let wanted = env::var("ASM_PROGRAMS").map_or(PROGRAMS, |count| count.parse().unwrap());
    let first_seed: u64 = env::var("ASM_SEED").map_or(0, |seed| seed.parse().unwrap());
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("program.asm");
    let mut wrong = 0;
    for dialect in dialects.split(' ') {
        let (grammar, cpu) = (Grammar::named(dialect), cpu_of(dialect));
        let (mut compared, mut same) = (0, [0; 2]);
        let mut answers = Answers::of(dialect);
        for seed in (first_seed..).take(20 * wanted) {
            let text = grammar.program(seed);
            let ask = || {
                fs::write(&path, &text).unwrap();
                peer_of(dialect, cpu, &path, &[]).0
            };
            let Some(theirs) = answers.get(&text, ask) else { continue };
            for (same, stated) in same.iter_mut().zip([Dialect::named(dialect).ok(), None]) {
                match ours(&text, cpu, stated).map(|it| in_own_form(&it, &text, dialect)) {
                    Some(bytes) if bytes == theirs => *same += 1,
                    Some(bytes) => {
                        let [bytes, theirs] = [&bytes, &theirs].map(hex::encode);
                        let stated = stated.is_some();
                        println!(
                            "{dialect}, seed {seed}, stated {stated}:\n{text}{bytes}\n{theirs}"
                        );
                        wrong += 1;
                    }
                    None => {}
                }
            }
            compared += 1;
            if compared == wanted {
                break;
            }
        }
        let [stated, unstated] = same;
        println!("{dialect}: of {compared}, {stated} the same with --dialect, {unstated} without");
        // The grammars have much that we refuse, but a test of nothing but refusals cannot fail.
        assert!(compared == wanted && 5 * stated > wanted, "{dialect} was hardly compared");
    }
    assert_eq!(wrong, 0);
}
