//! Symbol files of many assemblers and compilers, told apart by their content.

mod cc65;
mod sdcc;

use std::collections::BTreeMap;
use std::sync::Arc;

use super::debug::{Absence, DebugInfo};
use super::{Format, LoadOptions, Symbols, load};
use crate::diagnostic::{Diagnostic, Flaw, SourceFile, Text};
use crate::files::decode;

/// Reads the symbols in `bytes`, which came from the file called `name`. It may be an ELF file.
pub fn load_symbols(
    name: &str,
    bytes: &[u8],
    options: &LoadOptions,
) -> Result<Symbols, Diagnostic> {
    if !bytes.starts_with(b"\x7FELF") {
        let symbols = read_symbols(&SourceFile::new(name, decode(bytes)))?;
        let mut debug = DebugInfo { file_name: name.to_owned(), ..symbols.debug().clone() };
        debug.type_constants_from_sources();
        return Ok(symbols.with_debug(debug));
    }
    let symbols =
        load(name, bytes, &LoadOptions { format: Some(Format::Elf), ..*options })?.symbols;
    if symbols.debug().absence == Some(Absence::Stripped) {
        return Err(Diagnostic::error(format!("{name} is stripped, so it defines no symbols")));
    }
    Ok(symbols)
}

fn read_symbols(file: &Arc<SourceFile>) -> Result<Symbols, Diagnostic> {
    let lines: Vec<Text<'_>> = file.lines().filter_map(|(_, line)| content(line)).collect();
    let symbols = match lines.first() {
        Some(first) if first.starts_with("- NASM Map file") => nasm_map(&lines),
        Some(first) if is_vice_label(*first) => vice_labels(&lines),
        Some(first) if first.starts_with("--- Symbol List") => dasm_list(&lines),
        Some(first) if avra_row(*first).is_some() => avra_map(&lines),
        Some(first) if first.starts_with("DEF ") && first.contains(" 0x") => sdcc::noi(&lines),
        Some(first) if first.starts_with("M:") && !first.contains([' ', '\t', '=']) => {
            sdcc::cdb(&lines)
        }
        Some(first) if first.starts_with("ASxxxx Linker") => Ok(sdcc::map(&lines)),
        Some(first) if first.starts_with("version\tmajor=") => cc65::debug_file(&lines),
        _ if lines.iter().any(|line| line.as_str() == cc65::EXPORTS) => cc65::map(&lines),
        _ if file.text().contains("; addr, ") => z88dk_map(file),
        _ => equates(&lines),
    };
    let symbols = symbols.map_err(|flaw| flaw.in_file(file))?;
    if symbols.iter().next().is_none() {
        return Err(Diagnostic::error(format!("{} defines no symbols", file.name())));
    }
    Ok(symbols)
}

/// A line without its comment, or `None` if nothing is left.
fn content(line: Text<'_>) -> Option<Text<'_>> {
    let text = line.slice(..line.find(';').unwrap_or(line.len())).trim();
    (!text.is_empty() && !text.starts_with('#') && !text.starts_with("//")).then_some(text)
}

fn hex(digits: Text<'_>) -> Result<i64, Flaw> {
    let number = u64::from_str_radix(&digits, 16);
    number.map(u64::cast_signed).map_err(|_| digits.flaw(format!("`{digits}` is not a hex number")))
}

/// Reads a NASM map's `-- Symbols` rows: value and name, or real address, virtual address and name.
fn nasm_map(lines: &[Text<'_>]) -> Result<Symbols, Flaw> {
    let Some(heading) = lines.iter().position(|line| line.starts_with("-- Symbols")) else {
        let help = "put `[map all FILE]` in the source".to_owned();
        return Err(lines[0].flaw("this map lists no symbols").with_help(help));
    };
    let is_row = |line: &&Text<'_>| !["--", "Value", "Real"].iter().any(|w| line.starts_with(w));
    let mut symbols = Symbols::default();
    for line in lines[heading..].iter().filter(is_row) {
        let (first, rest) = line.first_word();
        let (value, name) = match rest.first_word() {
            (name, _) if name.is_empty() => return Err(line.flaw("this row has no name")),
            (name, nothing) if nothing.is_empty() => (first, name),
            virtual_and_name => virtual_and_name,
        };
        symbols.insert(name.as_str(), hex(value)?);
    }
    Ok(symbols)
}

fn is_vice_label(line: Text<'_>) -> bool {
    let (command, rest) = line.first_word();
    command.eq_ignore_ascii_case("al") && rest.first_word().1.starts_with('.')
}

/// Lines such as `al C:0200 .start`. ld65 lists a local name once for each of its scopes.
fn vice_labels(lines: &[Text<'_>]) -> Result<Symbols, Flaw> {
    let label = |line: &Text<'_>| {
        if !is_vice_label(*line) {
            return Err(line.flaw("expected a VICE label, such as `al C:0200 .start`"));
        }
        let (address, name) = line.first_word().1.first_word();
        let digits = address.slice(address.rfind([':', '$']).map_or(0, |mark| mark + 1)..);
        Ok((name[1..].replace(':', "."), hex(digits)?))
    };
    Ok(Symbols::unambiguous(lines.iter().map(label).collect::<Result<Vec<_>, _>>()?))
}

/// Rows of name, value and flags, between two lines that start with `---`.
fn dasm_list(lines: &[Text<'_>]) -> Result<Symbols, Flaw> {
    let mut symbols = Vec::new();
    for line in lines.iter().filter(|line| !line.starts_with("---")) {
        let (name, rest) = line.first_word();
        let (value, flags) = rest.first_word();
        // Skip string symbols (flag `str`) and undefined ones (flag `????`).
        if !flags.starts_with("str") && !flags.starts_with("????") {
            symbols.push((name.as_str(), hex(value)?));
        }
    }
    Ok(Symbols::unambiguous(symbols))
}

/// A row of name, kind, and the value in hex and in decimal.
fn avra_row(line: Text<'_>) -> Option<(&str, i64)> {
    match line.as_str().split_whitespace().collect::<Vec<_>>()[..] {
        [name, "C" | "V" | "L", _, value] => Some((name, value.parse().ok()?)),
        _ => None,
    }
}

fn avra_map(lines: &[Text<'_>]) -> Result<Symbols, Flaw> {
    let mut symbols = Vec::new();
    for &line in lines {
        let expected = || line.flaw("expected a row of avra's map, such as `start L 0010 16`");
        symbols.push(avra_row(line).ok_or_else(expected)?);
    }
    Ok(Symbols::unambiguous(symbols))
}

/// Equates whose comments say which are local, as in `loop = $0002 ; addr, local, , a, , a.asm:3`.
fn z88dk_map(file: &SourceFile) -> Result<Symbols, Flaw> {
    let mut locals = Vec::new();
    let mut publics = Vec::new();
    for (_, line) in file.lines() {
        let symbols = equates(content(line).as_slice())?;
        let module = line.as_str().split_once(", local,").and_then(|(_, it)| it.split(',').nth(1));
        let list = if module.is_some() { &mut locals } else { &mut publics };
        for (module, (name, value)) in module.into_iter().zip(symbols.iter()) {
            list.push((format!("{}.{name}", module.trim()), value));
        }
        list.extend(symbols.iter().map(|(name, value)| (name.to_owned(), value)));
    }
    let mut symbols = Symbols::unambiguous(locals);
    symbols.merge(&Symbols::unambiguous(publics));
    Ok(symbols)
}

fn equates(lines: &[Text<'_>]) -> Result<Symbols, Flaw> {
    let mut values = BTreeMap::new();
    for &line in lines {
        let expected = || line.flaw("expected `NAME = value` or `NAME EQU value`");
        let (name, value) = split_equate(line).ok_or_else(expected)?;
        // 64tass also lists strings, lists, fractions and truth values, which are no use as addresses.
        let is_fraction = value.contains('.') && value.parse::<f64>().is_ok();
        if is_fraction
            || value.starts_with(['"', '\'', '(', '[', '{'])
            || matches!(&*value, "true" | "false")
        {
            continue;
        }
        let number = number(&value).ok_or_else(|| {
            let help = "write hex as `$1F`, `0x1F` or `1FH`".to_owned();
            value.flaw(format!("`{value}` is not a number")).with_help(help)
        })?;
        if let Some(earlier) = values.insert(name, number).filter(|&earlier| earlier != number) {
            return Err(line.flaw(format!("`{name}` already has the value {earlier:#X}")));
        }
    }
    Ok(Symbols::unambiguous(values))
}

fn split_equate(line: Text<'_>) -> Option<(&str, Text<'_>)> {
    let (name, value) = match line.find('=') {
        Some(sign) => (line.slice(..sign), line.slice(sign + 1..).trim()),
        None => {
            let (name, rest) = line.first_word();
            let (keyword, value) = rest.first_word();
            keyword.trim_start_matches('.').eq_ignore_ascii_case("equ").then_some((name, value))?
        }
    };
    let name = name.as_str().trim_end().trim_end_matches(':').trim_end();
    (!name.is_empty() && !name.contains(char::is_whitespace)).then_some((name, value))
}

fn number(text: &str) -> Option<i64> {
    let text = text.to_ascii_lowercase();
    let (sign, text) = text.strip_prefix('-').map_or((1, &*text), |rest| (-1, rest));
    let prefixes = [("$", 16), ("0x", 16), ("#", 16), ("&", 16), ("%", 2)];
    let (digits, radix) = prefixes
        .iter()
        .find_map(|&(prefix, radix)| Some((text.strip_prefix(prefix)?, radix)))
        .or(text.strip_suffix('h').map(|digits| (digits, 16)))
        // Refuse a leading zero with no radix mark: `0100` is more likely hex than a hundred.
        .or((text.len() == 1 || !text.starts_with('0')).then_some((text, 10)))?;
    i64::from_str_radix(digits, radix).ok()?.checked_mul(sign)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::{any, proptest};

    use super::{SourceFile, read_symbols};
    use crate::files::decode;
    use crate::testing::seeded;

    fn read(text: &str) -> Result<String, String> {
        let symbols = read_symbols(&SourceFile::new("a.sym", text)).map_err(|e| e.to_string())?;
        Ok(symbols.iter().map(|(name, value)| format!("{name}={value:X} ")).collect())
    }

    #[test]
    fn a_nasm_map_gives_constants_and_virtual_addresses() {
        let map = "\n- NASM Map file ----\n\nSource file:  a.asm\n\n-- Program origin ----\n\n\
            00007C00\n\n-- Symbols ----\n\n---- No Section ----\n\nValue     Name\n\
            00007F00  board\n\n---- Section .text ----\n\nReal   Virtual   Name\n\
            \x20   7C03     603  start.loop\n";
        assert_eq!(read(map).unwrap(), "board=7F00 start.loop=603 ");
    }

    #[test]
    fn vice_labels_keep_their_scopes_and_lose_ambiguous_names() {
        let labels = "al C:0200 .start\nal 204 .foo:bar\nal 000210 .@loop\nal 000220 .@loop\n";
        assert_eq!(read(labels).unwrap(), "foo.bar=204 start=200 ");
    }

    #[test]
    fn equates_are_read_in_each_assembler_s_spelling() {
        let text = "a\t\tEQU 00100H\nb: equ 0x1F ; note\nc = $200\nd := 10\ne=%101\nf = \"text\"";
        assert_eq!(read(text).unwrap(), "a=100 b=1F c=200 d=A e=5 ");
    }

    #[test]
    fn each_tool_s_own_form_is_told_by_its_content() {
        for (text, symbols) in [
            ("f = 1.5\nv := 4", "v=4 "),
            (
                "--- Symbol List (sorted by symbol)\nstart 0200 (R )\nx 0000 ???? (R )\n--- End",
                "start=200 ",
            ),
            ("ram\tV\t0400\t1024\nboard\t\tL\t0100\t256", "board=100 ram=400 "),
            ("DEF _gen 0x20A\nDEF Fa$side$0_0$0 0x8000\nLOAD t.ihx", "_gen=20A _side=8000 "),
            (
                "l = $02 ; addr, local, , a\nl = $12 ; addr, local, , b\nm = $20 ; addr, public, , b",
                "a.l=2 b.l=12 m=20 ",
            ),
            (
                "Exports list by name:\n---\n_a 000840 RLA    sp 000002 RLZ\n\nImports list:",
                "_a=840 sp=2 ",
            ),
        ] {
            assert_eq!(read(text).unwrap(), symbols);
        }
    }

    #[test]
    fn a_line_that_could_be_misread_is_named() {
        for second in ["b = 0100", "b = 1F", "b 12", "a = 2"] {
            assert!(
                read(&format!("a = 1\n{second}")).unwrap_err().contains("a.sym:2:"),
                "{second}"
            );
        }
    }

    proptest! {
        #![proptest_config(seeded(256))]

        #[test]
        fn arbitrary_text_never_panics(
            start in "(- NASM Map file\n-- Symbols\n|al 1 .a\n|M:a\n[LST]:G[$]a[$]|DEF a 0x|version\tmajor=2\n(line|sym) )?",
            text in "(al |equ|span=|[(][{]1[}]|DA0d,|ST|[)]|[ =:$.é1fh;\n-]){0,30}",
            bytes in any::<Vec<u8>>(),
        ) {
            drop(read(&(start.clone() + &text)));
            drop(read(&(start + &decode(&bytes))));
        }
    }
}
