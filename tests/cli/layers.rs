//! Imports run one way, as `docs/architecture.md` says.

use std::fs;
use std::path::{Path, PathBuf};

/// The modules, from the top down.
const LAYERS: &str = "cli library report play diff positions engine reference listing asm machine \
    cpu image chess expr files diagnostic";
const WITHOUT_CHESS: [&str; 5] = ["listing", "asm", "machine", "cpu", "image"];

fn sources(path: &Path) -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir(path) else { return vec![path.to_owned()] };
    entries.flat_map(|entry| sources(&entry.unwrap().path())).collect()
}

#[test]
fn no_module_imports_one_above_it() {
    let layers: Vec<&str> = LAYERS.split_whitespace().collect();
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut upward = Vec::new();
    for path in sources(&root) {
        let name = path.strip_prefix(&root).unwrap().with_extension("");
        let parts: Vec<&str> = name.iter().map(|part| part.to_str().unwrap()).collect();
        let Some(level) = layers.iter().position(|&layer| layer == parts[0]) else { continue };
        if parts.iter().any(|part| part.contains("test")) {
            continue;
        }
        let text = fs::read_to_string(&path).unwrap();
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        let code: String = code.lines().filter(|line| !line.trim().starts_with("//")).collect();
        let chess = WITHOUT_CHESS.contains(&parts[0]).then_some(&"chess");
        let forbidden = layers[..level].iter().chain(chess);
        let used = forbidden.filter(|layer| code.contains(&format!("crate::{layer}")));
        upward.extend(used.map(|layer| format!("{} uses {layer}", name.display())));
    }
    assert_eq!(upward, [""; 0]);
}
