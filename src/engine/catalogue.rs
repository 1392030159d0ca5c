//! The manifests that come with the program, and finding a manifest by its name.

use std::path::Path;

use super::emulated::{Manifest, Summary};
use crate::diagnostic::{Diagnostic, Diagnostics, did_you_mean};
use crate::files::Location;

/// An engine whose manifest is embedded in the program.
#[derive(Clone, Debug)]
pub struct Bundled {
    /// What the command line calls it.
    pub name: String,
    /// What its manifest says of it.
    pub summary: Summary,
}

/// Every bundled engine, in order of name.
pub fn bundled() -> Result<Vec<Bundled>, Diagnostics> {
    let read =
        |(name, location)| Ok(Bundled { name, summary: Manifest::read(location)?.summary()? });
    manifests().map(read).collect()
}

fn manifests() -> impl Iterator<Item = (String, Location)> {
    Location::bundled_roms().into_iter().filter_map(|location| {
        let path = location.to_string();
        Some((path.strip_prefix("roms/")?.strip_suffix(".toml")?.to_owned(), location))
    })
}

/// The manifest that `name` stands for: a bundled name or a path, with an optional `@VARIANT`.
pub fn find(name: &str) -> Result<Manifest, Diagnostics> {
    // A path may have an `@` of its own.
    let is_variant = |variant: &str| !is_like_a_path(variant) && !Path::new(name).is_file();
    match name.rsplit_once('@').filter(|(_, variant)| is_variant(variant)) {
        Some((name, variant)) => Ok(Manifest::read(locate(name)?)?.with_variant(variant)?),
        None => Manifest::read(locate(name)?),
    }
}

fn is_like_a_path(name: &str) -> bool {
    name.contains(std::path::is_separator) || name.to_lowercase().ends_with(".toml")
}

fn locate(name: &str) -> Result<Location, Diagnostic> {
    if let Some((_, location)) = manifests().find(|(known, _)| known == name) {
        return Ok(location);
    }
    if is_like_a_path(name) || Path::new(name).is_file() {
        return Ok(Path::new(name).into());
    }
    if name == "reference" {
        return Err(Diagnostic::error("the reference has no variants"));
    }
    let beside = format!("{name}.toml");
    let beside = Path::new(&beside).is_file().then(|| format!("did you mean `{beside}`?"));
    let known = manifests().map(|(known, _)| known).chain(["reference".to_owned()]);
    let usual = "give a manifest's path, or a name that `retroperft engines` lists".to_owned();
    let help = beside.or_else(|| did_you_mean(name, known)).unwrap_or(usual);
    Err(Diagnostic::error(format!("there is no engine called `{name}`")).with_help(help))
}
