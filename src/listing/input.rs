//! A listing in the place of an image, and the files that only look like one.

use std::sync::Arc;

use super::program::refusal;
use super::read::words;
use super::scan::is_mnemonic;
use super::{Audit, Column, LineStatus, Options, audit};
use crate::diagnostic::{Diagnostic, SourceFile};
use crate::files::decode;
use crate::image::Image;

/// The file extensions of listings.
const ENDINGS: [&str; 3] = [".lst", ".lis", ".prn"];
/// The file extensions of image scans and other pictures.
const PICTURES: [&str; 8] = [".png", ".jpg", ".jpeg", ".tif", ".tiff", ".gif", ".bmp", ".webp"];
/// How many lines are examined in a file that lacks a listing's extension.
const SEARCHED: usize = 2000;
/// A file is a listing if at least this many lines have an address, bytes and a mnemonic.
const LEAST_CODE: usize = 3;
/// How many words of a line may stand before its mnemonic: a number, an address, bytes, a label.
const MARGIN_WORDS: usize = 9;

/// The reason given for a line of code that does not fit the layout, and whose bytes are lost.
pub(super) const NO_COLUMNS: &str = "its columns were not found";

fn ends_in(name: &str, endings: &[&str]) -> bool {
    endings.iter().any(|ending| name.to_ascii_lowercase().ends_with(ending))
}

/// Whether a file is a listing, by its name or else by its lines.
pub fn is_listing(name: &str, bytes: &[u8]) -> bool {
    let is_hex = |word: &str| word.bytes().all(|digit| digit.is_ascii_hexdigit());
    let is_code = |line: &&str| {
        let code = line.split([';', '|', '"', '\'']).next().unwrap_or_default();
        let words: Vec<_> = words(code.into()).take(MARGIN_WORDS).collect();
        let is_margin = |at: &usize| {
            let address = words[at - 1].trim_matches([':', '.']);
            address.len() >= 4
                && is_hex(address)
                && words[*at].len() % 2 == 0
                && is_hex(&words[*at])
        };
        let bytes = (1..words.len().min(3)).find(is_margin);
        bytes.is_some_and(|at| words[at..].iter().any(|word| !is_hex(word) && is_mnemonic(word)))
    };
    let has_code = || decode(bytes).lines().take(SEARCHED).filter(is_code).count() >= LEAST_CODE;
    ends_in(name, &ENDINGS) || ends_in(name, &[".txt"]) && has_code()
}

/// Refuses a PDF or a picture, with the commands that make text of it.
pub fn refuse_picture(name: &str, bytes: &[u8]) -> Result<(), Diagnostic> {
    let file = shell_words::quote(name);
    let (kind, command) = if bytes.starts_with(b"%PDF-") {
        let read = "for page in page-*.png; do tesseract \"$page\" - --psm 6; done > scan.txt";
        ("PDF", format!("pdfimages -png {file} page && {read}"))
    } else if bytes.starts_with(b"\x89PNG\r\n") || ends_in(name, &PICTURES) {
        ("picture", format!("tesseract {file} - --psm 6 > scan.txt"))
    } else {
        return Ok(());
    };
    Err(Diagnostic::error(format!("{name} is a {kind}, and has to be made into text first"))
        .with_help(format!("read it with `{command}`"))
        .with_help(
            "then restore it with `retroperft listing scan.txt --write restored.lst`".to_owned(),
        ))
}

/// A listing that has been read as a program.
pub struct Loaded {
    pub image: Image,
    pub audit: Audit,
    /// Warnings for the user, other than misprints.
    pub warnings: Vec<Diagnostic>,
}

/// The program in one column of a listing. It is refused if some of its code could not be read.
pub fn load(
    file: &Arc<SourceFile>,
    options: &Options,
    column: Column,
) -> Result<Loaded, Diagnostic> {
    let audit = audit(file, options)?;
    if let Some(error) = audit.misreading() {
        return Err(error);
    }
    let is_lost =
        |status: &LineStatus| matches!(status, LineStatus::Unchecked(why) if why == NO_COLUMNS);
    let lost = audit.lines.iter().position(is_lost).and_then(|index| audit.file.line(index + 1));
    // A lost line does not stop a scan from loading: it is run anyway, and the line is reported.
    if let Some(line) = lost.filter(|_| audit.scan.is_none()) {
        let error =
            Diagnostic::error("this listing cannot be loaded: a line of its code would be lost");
        return Err(error.at(&audit.file, line.trim().span(), NO_COLUMNS));
    }
    let image = audit.image(column)?;
    if let Some((line, why)) = audit.scan.is_none().then(|| audit.hole()).flatten() {
        return Err(refusal(&audit.file, line, why));
    }
    if let Some(error) = audit.unlisted_label() {
        return Err(error);
    }
    let overlap = audit.overlap().map(|overlap| format!("in {}, {overlap}", file.name()));
    let overlap = overlap.map(Diagnostic::warning);
    let warnings = overlap.into_iter().chain(audit.unseen_bytes()).collect();
    Ok(Loaded { image, audit, warnings })
}
