//! Symbol files: NASM maps, VICE labels, and lists of `NAME EQU value` or `NAME = value`.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Symbols;
use crate::diagnostic::{Diagnostic, Flaw, SourceFile, Text};

/// Reads a symbol file of any kind that we know.
pub fn read_symbols(file: &Arc<SourceFile>) -> Result<Symbols, Diagnostic> {
    let lines: Vec<Text<'_>> = file.lines().filter_map(|(_, line)| content(line)).collect();
    let symbols = match lines.first() {
        Some(first) if first.starts_with("- NASM Map file") => nasm_map(&lines),
        Some(first) if is_vice_label(*first) => vice_labels(&lines),
        _ => equates(&lines),
    };
    let symbols = symbols.map_err(|flaw| flaw.in_file(file))?;
    if symbols.iter().next().is_none() {
        return Err(Diagnostic::error(format!("{} defines no symbols", file.name())));
    }
    Ok(symbols)
}

/// A line without its comment, unless that leaves nothing.
fn content(line: Text<'_>) -> Option<Text<'_>> {
    let text = line.slice(..line.find(';').unwrap_or(line.len())).trim();
    (!text.is_empty() && !text.starts_with('#') && !text.starts_with("//")).then_some(text)
}

fn hex(digits: Text<'_>) -> Result<i64, Flaw> {
    let number = u64::from_str_radix(&digits, 16);
    number.map(u64::cast_signed).map_err(|_| digits.flaw(format!("`{digits}` is not a hex number")))
}

/// Rows of value and name, or of real address, virtual address and name, under `-- Symbols`.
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

fn equates(lines: &[Text<'_>]) -> Result<Symbols, Flaw> {
    let mut values = BTreeMap::new();
    for &line in lines {
        let expected = || line.flaw("expected `NAME = value` or `NAME EQU value`");
        let (name, value) = split_equate(line).ok_or_else(expected)?;
        // 64tass also lists strings, lists and truth values, which are no use as addresses.
        if value.starts_with(['"', '\'', '(', '[', '{']) || matches!(&*value, "true" | "false") {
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
        // `0100` is far more likely to be hex without its mark than a hundred.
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
            start in "(- NASM Map file\n-- Symbols\n|al 1 .a\n)?",
            text in "(al |equ|[ =:$.é1fh;\n-]){0,30}",
            bytes in any::<Vec<u8>>(),
        ) {
            drop(read(&(start.clone() + &text)));
            drop(read(&(start + &decode(&bytes))));
        }
    }
}
