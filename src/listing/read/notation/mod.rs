//! Translates other assemblers' instruction notation into the one that our encoders take.
//!
//! A listing seldom says enough to fix one meaning: MASM's `MOV AX,TOTAL` loads a variable or a
//! constant, by a declaration that may be pages away. So each family gives all the
//! [`respellings`] that the text can have, and a line agrees if one of them fits its bytes.

mod avr;
mod masm;
mod mos;
pub mod z80;

use super::{Cell, Layout, Radix};
use crate::cpu::Instruction;
use crate::syntax::Notation;
use crate::syntax::spelling::{Spelling, seattle};

/// A name that stands for a value which the listing does not give.
pub const OPEN: &str = "?";
/// The 8086's no-operation, with which a two-pass assembler fills room that it did not need.
pub const PADDING: u8 = 0x90;

/// What the rest of the listing says about an instruction.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub layout: &'a Layout,
    /// The instruction's printed bytes, with 0 for any that is unknown.
    pub bytes: &'a [u8],
    /// Whether the listing has procedures, in which `RET` may be far.
    pub has_procedures: bool,
}

/// Whether `word` is a mnemonic in some assembler for the listing's CPU.
pub fn knows(word: &str, layout: &Layout) -> bool {
    // In SCP's assembler the prefix is written `SEG DS`, and `DS` alone reserves memory.
    if layout.is_seattle && (seattle::knows(word) || word.eq_ignore_ascii_case("ds")) {
        return seattle::knows(word);
    }
    layout.encoder.knows(word)
        || match layout.habits.notation {
            Notation::X86 => Spelling::Masm.knows(word, layout.encoder),
            Notation::Intel => z80::knows(word),
            Notation::Mos => Spelling::Kim.knows(word, layout.encoder),
            Notation::Atmel => false,
        }
}

/// The first, most likely translation of an instruction into the encoder's notation.
pub fn spelling(text: &str, layout: &Layout) -> String {
    // objdump prints a branch target's symbol after its address.
    let named =
        text.rfind(" <").filter(|_| text.ends_with('>') && layout.margin.address_width.is_none());
    let text = &text[..named.unwrap_or(text.len())];
    // M80 marks an external name with a trailing `##`.
    let text = text.strip_suffix("##").unwrap_or(text);
    let text = match layout.radix {
        Radix::Decimal => text.to_owned(),
        Radix::Hex => marked_as_hex(text, layout),
        Radix::Octal => with_words(text, |_, word| {
            word.bytes().all(|digit| digit.is_ascii_digit()).then(|| format!("0q{word}"))
        }),
    };
    match () {
        () if layout.unit < layout.model.code_unit => avr::from_objdump(&text),
        () if layout.is_seattle => {
            let (word, operands) = split(&text);
            seattle::as_nasm(&word, operands.into(), OPEN)
        }
        () => text,
    }
}

/// The alternative translations to try if an instruction's first [`spelling`] does not match.
pub fn respellings(text: &str, context: Context<'_>) -> Vec<String> {
    match context.layout.habits.notation {
        Notation::X86 if context.layout.is_seattle => Vec::new(),
        Notation::X86 => masm::respellings(text, context),
        Notation::Intel => z80::respellings(text),
        Notation::Mos => mos::respellings(text, context.bytes.len()),
        Notation::Atmel => avr::respellings(text),
    }
}

/// The instructions of a statement that stands for `count` of them: TASM's `push ax bx`,
/// sjasmplus's `pop af,bc`, or statements with a `:` or `!` between them.
pub fn sequence(text: &str, count: usize, layout: &Layout) -> Vec<String> {
    let own = match layout.habits.notation {
        Notation::X86 => masm::sequence(text, count),
        Notation::Intel => z80::shorthand(text, count),
        Notation::Mos | Notation::Atmel => None,
    };
    if let Some(parts) = own {
        return parts;
    }
    let (mnemonic, operands) = split(text);
    if matches!(mnemonic.as_str(), "push" | "pop" | "inc" | "dec") && !operands.contains([':', '!'])
    {
        let operands = operands.split([' ', '\t', ',']).filter(|operand| !operand.is_empty());
        return operands.map(|operand| format!("{mnemonic} {operand}")).collect();
    }
    text.split([':', '!']).map(|part| part.trim().to_owned()).collect()
}

/// How many instructions `bytes` hold, if they hold nothing else.
pub fn count(mut bytes: &[u8], layout: &Layout) -> Option<usize> {
    let mut count = 0;
    while !bytes.is_empty() {
        bytes = bytes.get((layout.model.decode)(bytes, 0)?.length.max(1)..)?;
        count += 1;
    }
    Some(count)
}

/// The instruction that `bytes` hold, if they hold one and nothing more but padding.
pub fn whole(bytes: &[u8], here: i64, layout: &Layout) -> Option<Instruction> {
    let instruction = (layout.model.decode)(bytes, here as u32)?;
    let is_padded = |rest: &[u8]| layout.is_x86() && rest.iter().all(|&byte| byte == PADDING);
    (instruction.length == bytes.len() || is_padded(&bytes[instruction.length..]))
        .then_some(instruction)
}

/// Whether `cells` are one instruction, with 0 for any that is not known.
pub fn is_whole(cells: &[Cell], layout: &Layout) -> bool {
    whole(&Cell::zero_filled(cells), 0, layout).is_some()
}

/// Whether `bytes` start with an 80386 prefix, which assemblers may emit unless told not to.
pub fn is_later(bytes: &[u8], layout: &Layout) -> bool {
    layout.is_x86() && matches!(bytes, [0x0F | 0x64..=0x67, _, ..])
}

/// Whether `bytes` start with an instruction.
pub fn decodes(bytes: &[u8], layout: &Layout) -> bool {
    (layout.model.decode)(bytes, 0).is_some()
}

/// Whether a character can be part of a name or a number.
pub fn is_word_part(character: char) -> bool {
    character.is_ascii_alphanumeric() || "_.?@$".contains(character)
}

/// The names and numbers that stand outside quotes, with their offsets.
pub fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let rest = &text[at..];
            let first = rest.chars().next()?;
            let length = rest.find(|c| !is_word_part(c)).unwrap_or(rest.len());
            if length > 0 {
                at += length;
                return Some((at - length, &rest[..length]));
            }
            let quoted = matches!(first, '\'' | '"').then(|| rest[1..].find(first)).flatten();
            at += quoted.map_or(first.len_utf8(), |length| length + 2);
        }
    })
}

/// `text` with some of its [`words`] replaced. `replace` is given each with its offset.
pub fn with_words(text: &str, mut replace: impl FnMut(usize, &str) -> Option<String>) -> String {
    let (mut result, mut copied) = (String::with_capacity(text.len()), 0);
    for (at, word) in words(text) {
        if let Some(new) = replace(at, word) {
            result.push_str(&text[copied..at]);
            result.push_str(&new);
            copied = at + word.len();
        }
    }
    result + &text[copied..]
}

/// The statement with `0x` added before each bare hex number in its operands.
pub fn marked_as_hex(text: &str, layout: &Layout) -> String {
    with_words(text, |at, word| {
        let is_hex = at > 0
            && !text[..at].ends_with(['&', '%'])
            && word.bytes().all(|digit| digit.is_ascii_hexdigit());
        let is_name = layout.model.register(word).is_some() || layout.encoder.knows(word);
        (is_hex && !is_name).then(|| format!("0x{word}"))
    })
}

/// The mnemonic in lower case, and the operands.
fn split(text: &str) -> (String, &str) {
    let end = text.find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(text.len());
    (text[..end].to_ascii_lowercase(), text[end..].trim())
}

/// Whether an operand contains a symbol, whose unseen type may change the operand's meaning.
fn has_name(operand: &str) -> bool {
    let is_name = |word: &str| !word.starts_with(|c: char| c.is_ascii_digit() || c == '$');
    words(operand).any(|(_, word)| is_name(word))
}
