//! The names that C++ source has for a linker's symbols.

use cpp_demangle::{DemangleOptions, Symbol};

/// The longest symbol that is demangled. No real one is longer, and a crafted one could take very
/// long.
const LONGEST: usize = 512;

/// A symbol's name with its classes and namespaces, and without its parameters: `Board::make` for
/// `_ZN5Board4makeEii`. `None` if it is not mangled.
pub fn demangled(symbol: &str) -> Option<String> {
    (symbol.starts_with("_Z") && symbol.len() <= LONGEST).then_some(())?;
    let options = DemangleOptions::new().no_params().no_return_type();
    let name = Symbol::new(symbol).ok()?.demangle_with_options(&options).ok()?;
    Some(name.replace("(anonymous namespace)::", ""))
}

/// The names by which a manifest can refer to a symbol: `a::b::c`, `b::c` and `c`. A specialised
/// copy that the optimiser made of a function gets none, as it takes different arguments.
pub fn spellings(symbol: &str) -> Vec<String> {
    let plain = symbol.split_once(".lto_priv").map_or(symbol, |(name, _)| name);
    let name = demangled(plain).or_else(|| (plain != symbol).then(|| plain.to_owned()));
    let is_simple = |name: &String| {
        name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_:".contains(&byte))
    };
    let Some(name) = name.filter(|name| is_simple(name) && !plain.contains('.')) else {
        return Vec::new();
    };
    let tails = name.match_indices("::").map(|(at, _)| name[at + 2..].to_owned());
    tails.chain([name.clone()]).collect()
}
