//! `[[load]]`, `[defines]`, `[symbols]` and `[[patch]]`: from files to one image.

use std::io::ErrorKind;

use sha2::{Digest, Sha256};

use super::document::Entry;
use super::{Manifest, Node, Table};
use crate::asm::{self, Define};
use crate::cpu::Model;
use crate::diagnostic::{Diagnostic, Diagnostics, Flaw};
use crate::engine::Options;
use crate::engine::emulated::script::Scope;
use crate::files::{FileError, Location};
use crate::image::{self, Address, Format, Image, Labels, LoadOptions, Symbols};
use crate::listing::{self, Column};

const KEYS: &[&str] =
    &["source", "image", "listing", "column", "format", "base", "symbols", "sha256", "origin"];

/// One `[[load]]`.
struct Layer<'a> {
    /// The file's name in the manifest.
    name: &'a Node,
    location: Location,
    kind: Kind<'a>,
    base: u32,
    symbols: Option<&'a Node>,
}

enum Kind<'a> {
    Source,
    Image { format: Option<Format>, sha256: Option<&'a str>, origin: Option<&'a str> },
    Listing { column: Column, origin: Option<&'a str> },
}

/// Loads and patches the manifest's program, and adds to `warnings` what its user should know.
pub fn load(
    manifest: &Manifest,
    model: &'static Model,
    options: &Options,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Image, Diagnostics> {
    let located = |flaw| manifest.error(flaw);
    let root = manifest.root().map_err(located)?;
    let no_symbols = Symbols::default();
    let numbers = Scope::new(model, &no_symbols);
    let layers = root
        .require("load")
        .and_then(|_| root.each("load", |node| Layer::read(node, &manifest.location, &numbers)));
    let layers = layers.map_err(located)?;
    let defines = read_defines(root).map_err(located)?;
    let mut loader = Loader { manifest, model, defines, warnings };

    let last_image = layers.iter().rposition(|layer| !matches!(layer.kind, Kind::Source));
    let replaced = last_image.or(layers.len().checked_sub(1));
    let mut image = Image::default();
    for (index, layer) in layers.iter().enumerate() {
        let supplied = options.image.as_deref().filter(|_| Some(index) == replaced);
        loader.lay(layer, supplied.map(Location::supplied), &mut image)?;
    }
    if let Some(path) = &options.symbols {
        let file = Location::from(path.as_path()).read_text()?;
        add_symbols(&mut image.symbols, &image::read_symbols(&file)?);
    }
    if image.labels.is_empty() {
        let base = replaced.map_or(0, |index| layers[index].base);
        image.labels = Labels::guess(&image, model.code_unit, base);
    }
    define_symbols(root, model, &mut image.symbols).map_err(located)?;
    root.each("patch", |node| patch(node, model, &mut image)).map_err(located)?;
    Ok(image)
}

/// The image that a manifest names but does not come with.
pub fn wanted_image(manifest: &Manifest) -> Result<Option<String>, Flaw> {
    let layers = manifest.root()?.each("load", |node| node.table(KEYS))?;
    let wanted = layers.into_iter().rfind(|layer| layer.get("origin").is_some());
    wanted.map(|layer| layer.one_of(&["image", "listing"])?.1.name()).transpose()
}

impl<'a> Layer<'a> {
    fn read(node: &'a Node, manifest: &Location, numbers: &Scope<'_>) -> Result<Self, Flaw> {
        let table = node.table(KEYS)?;
        let (key, name) = table.one_of(&["source", "image", "listing"])?;
        let kind = if key == "source" {
            table.forbid(&["column", "format", "sha256", "origin"], "with `source`")?;
            Kind::Source
        } else if key == "listing" {
            table.forbid(&["format", "sha256"], "with `listing`")?;
            let columns = [("hex", Column::Hex), ("source", Column::Source)];
            Kind::Listing {
                column: table.optional("column", |node| node.choice(&columns))?.unwrap_or_default(),
                origin: table.optional("origin", Node::text)?,
            }
        } else {
            table.forbid(&["column"], "with `image`")?;
            Kind::Image {
                format: table.optional("format", read_format)?,
                sha256: table.optional("sha256", read_digest)?,
                origin: table.optional("origin", Node::text)?,
            }
        };
        Ok(Self {
            name,
            location: manifest.sibling(name.text()?),
            kind,
            base: table.optional("base", |node| numbers.pointer(node))?.unwrap_or(0),
            symbols: table.get("symbols"),
        })
    }
}

fn read_format(node: &Node) -> Result<Format, Flaw> {
    let named = |name| Some((name, Format::named(name)?));
    node.choice(&Format::names().filter_map(named).collect::<Vec<_>>())
}

fn read_digest(node: &Node) -> Result<&str, Flaw> {
    let text = node.text()?;
    let is_digest = text.len() == 64 && text.bytes().all(|digit| digit.is_ascii_hexdigit());
    if is_digest { Ok(text) } else { Err(node.flaw("a SHA-256 has 64 hex digits")) }
}

fn read_defines(root: Table<'_>) -> Result<Vec<Define>, Flaw> {
    let read = |entry: &Entry| {
        let define = Define::new(&entry.key, &entry.value.name()?);
        define.map_err(|error| Flaw::new(entry.span.clone(), error.to_string()))
    };
    root.entries("defines")?.iter().map(read).collect()
}

struct Loader<'a> {
    manifest: &'a Manifest,
    model: &'static Model,
    defines: Vec<Define>,
    warnings: &'a mut Vec<Diagnostic>,
}

impl Loader<'_> {
    /// Lays a layer's file, or the one `supplied` in its place, over `image`.
    fn lay(
        &mut self,
        layer: &Layer<'_>,
        supplied: Option<Location>,
        image: &mut Image,
    ) -> Result<(), Diagnostics> {
        let mut loaded = match (&layer.kind, supplied) {
            (Kind::Source, None) => self.assemble(layer)?,
            (&Kind::Listing { column, .. }, None) => {
                self.read(layer)?;
                self.listing(&layer.location, column)?
            }
            (&Kind::Listing { column, .. }, Some(location)) => self.listing(&location, column)?,
            (_, Some(location)) if is_named_as_listing(&location) => {
                self.listing(&location, Column::Hex)?
            }
            (Kind::Source, Some(location)) => {
                // A ROM built from the source brings no symbols of its own.
                add_symbols(&mut image.symbols, &self.assemble(layer)?.symbols);
                self.decode(layer, &location, &location.read_bytes()?, None)?
            }
            (Kind::Image { format, .. }, Some(location)) => {
                let bytes = location.read_bytes()?;
                let format =
                    format.map(|named| named.unless_evident(&location.to_string(), &bytes));
                self.decode(layer, &location, &bytes, format)?
            }
            (&Kind::Image { format, .. }, None) => {
                self.decode(layer, &layer.location, &self.read(layer)?, format)?
            }
        };
        if let Some(name) = layer.symbols {
            let located = |flaw| self.manifest.error(flaw);
            let file = self.manifest.location.sibling(name.text().map_err(located)?).read_text();
            let file = file.map_err(|error| located(name.flaw(error.to_string())))?;
            add_symbols(&mut loaded.symbols, &image::read_symbols(&file)?);
        }
        let misplaced = |error: image::PlaceError| layer.name.flaw(error.to_string());
        image
            .overlay(&loaded, layer.base)
            .map_err(|error| self.manifest.error(misplaced(error)))?;
        add_symbols(&mut image.symbols, &loaded.symbols);
        Ok(())
    }

    /// The bytes of the file that a layer names.
    fn read(&self, layer: &Layer<'_>) -> Result<Vec<u8>, Diagnostic> {
        layer.location.read_bytes().map_err(|error| match (&layer.kind, &error) {
            (
                Kind::Image { origin: Some(origin), .. }
                | Kind::Listing { origin: Some(origin), .. },
                FileError::Read { cause, .. },
            ) if cause.kind() == ErrorKind::NotFound => {
                let name = layer.name.text().unwrap_or_default();
                Diagnostic::error(format!("this engine needs {name}, which does not come with it"))
                    .with_help(format!("it is {origin}"))
                    .with_help(format!("pass your copy with `--image {name}`"))
            }
            _ => self.manifest.error(layer.name.flaw(error.to_string())),
        })
    }

    fn assemble(&mut self, layer: &Layer<'_>) -> Result<Image, Diagnostics> {
        // A missing source is best reported at the line that names it.
        self.read(layer)?;
        let assembly = asm::assemble(&layer.location, self.model, &self.defines)?;
        self.warnings.extend(assembly.warnings);
        Ok(assembly.image)
    }

    fn listing(&mut self, location: &Location, column: Column) -> Result<Image, Diagnostics> {
        let audit = listing::audit(&location.read_text()?, Some(self.model))?;
        if let Some(first) = audit.misprints.first() {
            let name = if column == Column::Hex { "hex" } else { "source" };
            let message = format!(
                "{location} has misprints, the first on line {}, and runs by its {name} column",
                first.line
            );
            self.warnings.push(
                Diagnostic::warning(message)
                    .with_help("`retroperft listing` shows them".to_owned()),
            );
        }
        Ok(audit.image(column)?)
    }

    fn decode(
        &mut self,
        layer: &Layer<'_>,
        location: &Location,
        bytes: &[u8],
        format: Option<Format>,
    ) -> Result<Image, Diagnostic> {
        if let Kind::Image { sha256: Some(expected), origin, .. } = layer.kind {
            let found = hex::encode(Sha256::digest(bytes));
            if !found.eq_ignore_ascii_case(expected) {
                let message =
                    format!("{location} is not the image that the manifest was written for");
                let warning = Diagnostic::warning(message)
                    .with_help(format!("its SHA-256 is {found}, not {expected}"))
                    .with_help(origin.map(|origin| format!("the expected one is {origin}")))
                    .with_help("for another build, give its addresses with `--symbols`".to_owned());
                self.warnings.push(warning);
            }
        }
        let (data_origin, code_unit) = (self.model.data_origin, self.model.code_unit);
        let options = LoadOptions { format, data_origin, code_unit };
        image::load(&location.to_string(), bytes, &options)
    }
}

fn is_named_as_listing(location: &Location) -> bool {
    let name = location.to_string().to_ascii_lowercase();
    [".lst", ".lis", ".prn"].iter().any(|extension| name.ends_with(extension))
}

fn add_symbols(symbols: &mut Symbols, more: &Symbols) {
    more.iter().for_each(|(name, value)| symbols.insert(name, value));
}

/// Adds those of `[symbols]` that no file defines. Each may use the ones before it.
fn define_symbols(root: Table<'_>, model: &'static Model, known: &mut Symbols) -> Result<(), Flaw> {
    for entry in root.entries("symbols")? {
        let value = Scope::new(model, known).constant(&entry.value)?;
        if known.get(&entry.key).is_none() {
            known.insert(&entry.key, value);
        }
    }
    Ok(())
}

fn patch(node: &Node, model: &'static Model, image: &mut Image) -> Result<(), Flaw> {
    let table = node.table(&["at", "bytes"])?;
    let at = Address(Scope::new(model, &image.symbols).pointer(table.require("at")?)?);
    let listed = table.require("bytes")?;
    let words = listed.text()?.split_whitespace().map(hex::decode);
    let bytes = words.collect::<Result<Vec<_>, _>>();
    let bytes =
        bytes.map_err(|_| listed.flaw("expected pairs of hex digits, such as \"90 C3\""))?;
    image.patch(at, &bytes.concat()).map_err(|error| node.flaw(error.to_string()))
}
