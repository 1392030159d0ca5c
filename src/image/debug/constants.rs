//! The types of `const` variables, which sdcc leaves out of its debug information.

use super::{DebugInfo, Type, TypeId};

/// The longest chain of `typedef`s that is followed.
const DEEPEST: usize = 8;

impl DebugInfo {
    /// Fills in unknown variable types from the declarations in the C sources, for integers and
    /// arrays. Other types stay unknown, so that they are refused and not misread.
    pub fn type_constants_from_sources(&mut self) {
        let is_unknown = |index: &usize| !self.types.contains_key(&self.variables[*index].ty);
        let unknown = Vec::from_iter((0..self.variables.len()).filter(is_unknown));
        if unknown.is_empty() {
            return;
        }
        let texts = Vec::from_iter(
            self.sources.iter().filter_map(|source| Some(self.read(source)?.text().to_string())),
        );
        let statements = Vec::from_iter(texts.iter().flat_map(|text| outer_statements(text)));
        for index in unknown {
            let name = self.variables[index].name.clone();
            let mut found = statements.iter().filter_map(|words| declaration(words, &name));
            let (Some(declared), None) = (found.next(), found.next()) else { continue };
            let element =
                integer(declared.specifiers, &statements, DEEPEST).filter(|_| !declared.is_pointer);
            let mut ty = self.add_type(element.unwrap_or(Type::Opaque { size: 0 }));
            if !declared.lengths.is_empty() {
                ty = self.add_type(Type::Array { element: ty, lengths: declared.lengths });
            }
            self.variables[index].ty = ty;
        }
    }

    fn add_type(&mut self, ty: Type) -> TypeId {
        let id = TypeId(self.types.len());
        self.types.insert(id, ty);
        id
    }
}

/// The tokens of each top-level C statement, without comments and preprocessor directives.
fn outer_statements(mut text: &str) -> Vec<Vec<&str>> {
    let mut statements = Vec::new();
    let mut words = Vec::new();
    let mut depth = 0_usize;
    while let Some(first) = text.chars().next() {
        let past = |end: &str| text[1..].find(end).map_or(text.len(), |at| 1 + at + end.len());
        let is_word = |it: char| it.is_ascii_alphanumeric() || it == '_';
        let (length, is_kept) = match first {
            '/' if text.starts_with("/*") => (past("*/"), false),
            '/' if text.starts_with("//") => (past("\n"), false),
            '#' => (past("\n"), false),
            '"' | '\'' => (quoted_length(text), true),
            _ if is_word(first) => {
                (text.find(|letter| !is_word(letter)).unwrap_or(text.len()), true)
            }
            _ => (first.len_utf8(), !first.is_whitespace()),
        };
        let word;
        (word, text) = text.split_at(length);
        match word {
            "{" => {
                // A function's body ends its statement.
                if depth == 0 && words.last() == Some(&")") {
                    words.clear();
                }
                depth += 1;
            }
            "}" => depth = depth.saturating_sub(1),
            ";" if depth == 0 => statements.push(std::mem::take(&mut words)),
            _ if is_kept && depth == 0 => words.push(word),
            _ => {}
        }
    }
    statements
}

/// The length in bytes of the string or character literal that `text` starts with.
fn quoted_length(text: &str) -> usize {
    let mut characters = text.char_indices();
    let quote = characters.next().map(|(_, quote)| quote);
    while let Some((at, character)) = characters.next() {
        match character {
            '\\' => _ = characters.next(),
            _ if Some(character) == quote => return at + 1,
            _ => {}
        }
    }
    text.len()
}

/// The parsed C declaration of one name.
struct CDeclaration<'w> {
    specifiers: &'w [&'w str],
    is_pointer: bool,
    /// The array's dimensions, with 0 for a length that is not a plain number.
    lengths: Vec<u32>,
}

/// The definition of `name`, if the statement has it.
fn declaration<'w>(words: &'w [&'w str], name: &str) -> Option<CDeclaration<'w>> {
    let declarators = words.split(|&word| word == ",").filter(|_| !words.contains(&"extern"));
    let heads = Vec::from_iter(
        declarators.filter_map(|declarator| declarator.split(|&word| word == "=").next()),
    );
    let name_at = |head: &[&str]| {
        head.iter().position(|&word| word == "[").unwrap_or(head.len()).checked_sub(1)
    };
    let head = heads.iter().find(|head| name_at(head).is_some_and(|at| head[at] == name))?;
    let lengths = head.split(|&word| word == "[").skip(1).map(|inside| match inside {
        [length, "]"] => length.parse().unwrap_or(0),
        _ => 0,
    });
    let specifiers = &heads[0][..name_at(heads[0])?];
    Some(CDeclaration { specifiers, is_pointer: head.contains(&"*"), lengths: lengths.collect() })
}

/// The integer type that C declaration specifiers name, with sdcc's sizes for the Z80. At most
/// `depth` typedefs are followed.
fn integer(specifiers: &[&str], statements: &[Vec<&str>], depth: usize) -> Option<Type> {
    let is_noise = |word: &&str| {
        ["const", "static", "volatile", "typedef", "signed", "unsigned", "*"].contains(word)
    };
    let words = Vec::from_iter(specifiers.iter().copied().filter(|word| !is_noise(word)));
    let is_signed = !specifiers.contains(&"unsigned");
    let (size, is_signed) = match words[..] {
        ["char"] => (1, specifiers.contains(&"signed")),
        ["uint8_t" | "bool" | "_Bool"] => (1, false),
        ["int8_t"] => (1, true),
        [] | ["int" | "short" | "int16_t"] | ["short", "int"] => (2, is_signed),
        ["uint16_t" | "size_t"] => (2, false),
        ["long" | "int32_t"] | ["long", "int"] => (4, is_signed),
        ["uint32_t"] => (4, false),
        [alias] => {
            let typedefs = statements.iter().filter(|words| words.contains(&"typedef"));
            let mut found = typedefs.filter_map(|words| declaration(words, alias));
            let plain = found
                .next()
                .filter(|declared| !declared.is_pointer && declared.lengths.is_empty())?;
            let is_tagged =
                plain.specifiers.iter().any(|word| ["struct", "union", "enum"].contains(word));
            return integer(
                plain.specifiers,
                statements,
                depth.checked_sub(1).filter(|_| !is_tagged)?,
            );
        }
        _ => return None,
    };
    Some(Type::Integer { size, is_signed })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::proptest;

    use super::{DEEPEST, Type, declaration, integer, outer_statements};

    fn declared(source: &str, name: &str) -> Option<(Option<Type>, Vec<u32>)> {
        let statements = outer_statements(source);
        let found = statements.iter().find_map(|words| declaration(words, name))?;
        Some((integer(found.specifiers, &statements, DEEPEST), found.lengths))
    }

    #[test]
    fn a_declaration_is_found_among_comments_functions_and_other_names() {
        let source = "#define N 3\ntypedef signed char s8; /* const int b; */ int f(void) { int b; }\n\
            static const s8 a = ';', b[2][4] = {{1}, {2}}; const struct P p = {1};";
        let s8 = Some(Type::Integer { size: 1, is_signed: true });
        assert_eq!(declared(source, "b"), Some((s8, vec![2, 4])));
        assert_eq!(declared(source, "p"), Some((None, Vec::new())));
        assert_eq!(declared(source, "f"), None);
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(256))]

        #[test]
        fn no_source_makes_the_reader_panic(source in r#"(typedef |int |a|/\*|//|[\[\]{}();,=*"'\\#\n]|.){0,30}"#) {
            declared(&source, "a");
        }
    }
}
