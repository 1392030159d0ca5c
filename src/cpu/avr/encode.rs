//! Instructions in the syntax of Atmel's avrasm2, turned into bytes.

use std::ops::RangeInclusive;

use super::opcodes::{ALL, spellings};
use super::registers::HALVES;
use super::syntax::{AvrOperand, Bits, OperandField, RegisterBank, Syntax, X};
use crate::cpu::{Encoder, Scope};
use crate::diagnostic::{Flaw, Text, did_you_mean};

/// The AVR's part of the assembler.
pub struct Avrasm;

impl Encoder for Avrasm {
    fn syntax(&self) -> crate::expr::Syntax {
        crate::expr::Syntax::Avrasm
    }

    fn knows(&self, word: &str) -> bool {
        spellings().any(|syntax| syntax.mnemonic.eq_ignore_ascii_case(word))
    }

    fn encode(&self, instruction: Text<'_>, scope: &dyn Scope) -> Result<Vec<u8>, Flaw> {
        let (mnemonic, rest) = instruction.first_word();
        let operands = rest.operands();
        let syntax = choose(mnemonic, &operands).ok_or_else(|| misuse(mnemonic, rest))?;
        let mut bits = syntax.blank();
        for (&operand, &text) in syntax.operands.iter().zip(&operands) {
            bits = AvrOperandText { syntax, operand, text, scope }.fill(bits)?;
        }
        Ok(bits.to_bytes(syntax.words()))
    }
}

/// The instruction syntax that matches this mnemonic, operand count and pointer register. As in
/// avrasm2, LD and ST are interchangeable with LDD and STD.
fn choose(mnemonic: Text<'_>, operands: &[Text<'_>]) -> Option<&'static Syntax> {
    let family = |name: &'static str| match name {
        "ldd" => "ld",
        "std" => "st",
        _ => name,
    };
    let named = spellings().find(|syntax| syntax.mnemonic.eq_ignore_ascii_case(&mnemonic))?;
    let fits = |(operand, text): (&AvrOperand, &Text<'_>)| match *operand {
        AvrOperand::Pointer(_, name) => after(name, *text).is_some_and(|rest| rest.is_empty()),
        AvrOperand::Displaced(_, name) => after(name, *text).is_some_and(|rest| !rest.is_empty()),
        _ => true,
    };
    spellings().find(|syntax| {
        family(syntax.mnemonic) == family(named.mnemonic)
            && syntax.operands.len() == operands.len()
            && syntax.operands.iter().zip(operands).all(fits)
    })
}

/// The rest of `text` after a pointer such as `Y+`. Case and spaces are ignored.
fn after<'a>(spelling: &str, text: Text<'a>) -> Option<Text<'a>> {
    spelling.bytes().try_fold(text, |rest, symbol| {
        rest.as_bytes().first()?.eq_ignore_ascii_case(&symbol).then(|| rest.slice(1..).trim())
    })
}

/// The error for an unknown mnemonic, or for operands that fit none of its forms.
fn misuse(mnemonic: Text<'_>, operands: Text<'_>) -> Flaw {
    let named = spellings().filter(|syntax| syntax.mnemonic.eq_ignore_ascii_case(&mnemonic));
    let forms: Vec<String> = named.map(usage).collect();
    if forms.is_empty() {
        let help = did_you_mean(&mnemonic, spellings().map(|syntax| syntax.mnemonic));
        return mnemonic
            .flaw(format!("the ATmega has no instruction `{mnemonic}`"))
            .with_help(help);
    }
    let flaw = if operands.is_empty() {
        mnemonic.flaw(format!("`{mnemonic}` needs operands"))
    } else {
        operands.flaw(format!("`{mnemonic}` does not take these operands"))
    };
    flaw.with_help(format!("write {}", forms.join(" or ")))
}

/// A spelling as the data book sums it up: `ldd Rd, Y+q`.
fn usage(syntax: &Syntax) -> String {
    let placeholder = |&operand: &AvrOperand| {
        let letter = operand.letter().map(char::from).into_iter();
        let prefix = match operand {
            AvrOperand::Rd(_) | AvrOperand::Rr(_) | AvrOperand::Twice => "R",
            AvrOperand::Pointer(_, name) | AvrOperand::Displaced(_, name) => name,
            _ => "",
        };
        prefix.to_uppercase().chars().chain(letter).collect()
    };
    let operands: Vec<String> = syntax.operands.iter().map(placeholder).collect();
    format!("`{}`", format!("{} {}", syntax.mnemonic, operands.join(", ")).trim_end())
}

fn register_number(name: &str) -> Option<u32> {
    if let Some(half) = HALVES.iter().position(|half| half.eq_ignore_ascii_case(name)) {
        return Some(u32::from(X) + half as u32);
    }
    let digits = name.strip_prefix(['r', 'R']).filter(|digits| !digits.starts_with('+'))?;
    digits.parse().ok().filter(|&number| number < 32)
}

/// An operand as it was written.
struct AvrOperandText<'a> {
    syntax: &'static Syntax,
    operand: AvrOperand,
    text: Text<'a>,
    scope: &'a dyn Scope,
}

impl AvrOperandText<'_> {
    fn field(&self) -> OperandField {
        self.syntax.field(self.operand)
    }

    /// `bits` with this operand in its field.
    fn fill(&self, bits: Bits) -> Result<Bits, Flaw> {
        let unsigned = 0..=i64::from(self.field().values()) - 1;
        // Allow values down to -256, for the complement of a mask as in `andi r16, ~0x80`.
        let byte = -256..=255;
        let value = match self.operand {
            AvrOperand::Rd(bank) | AvrOperand::Rr(bank) => self.register(bank)?,
            AvrOperand::Twice => {
                let number = self.register(ALL)?;
                return Ok(self.syntax.lettered(b'r').set(self.field().set(bits, number), number));
            }
            AvrOperand::Byte => self.number(self.text, "a byte", byte)?,
            AvrOperand::NotByte => !self.number(self.text, "a byte", byte)?,
            AvrOperand::Small => self.number(self.text, "a constant", unsigned)?,
            AvrOperand::Bit => self.number(self.text, "a bit number", unsigned)?,
            AvrOperand::Port | AvrOperand::LowPort => self.number(self.text, "a port", unsigned)?,
            AvrOperand::Far | AvrOperand::Data => self.number(self.text, "an address", unsigned)?,
            AvrOperand::Near => self.distance()?,
            AvrOperand::Pointer(..) => 0,
            AvrOperand::Displaced(_, name) => {
                let displacement = after(name, self.text).unwrap_or(self.text);
                self.number(displacement, "a displacement", unsigned)?
            }
        };
        Ok(self.field().set(bits, value))
    }

    /// The register's index among those that the field can name. A pair may be written `r25:r24`,
    /// `r25:24` or `z`.
    fn register(&self, bank: RegisterBank) -> Result<u32, Flaw> {
        let text = self.text;
        let named = |name: &str| register_number(name.trim());
        let number = match text.split_once(':') {
            Some((high, low)) if bank.stride == 2 => {
                let low = named(low).or_else(|| named(&format!("r{}", low.trim())));
                low.filter(|low| named(high) == Some(low + 1))
            }
            None if bank.stride == 2 => named(&text).or_else(|| named(&format!("{text}l"))),
            _ => named(&text),
        };
        let number = number.ok_or_else(|| text.flaw(format!("`{text}` is not a register")))?;
        let members = (0..self.field().values()).map(|place| bank.first + place * bank.stride);
        if let Some(place) = members.clone().position(|member| member == number) {
            return Ok(place as u32);
        }
        let mnemonic = self.syntax.mnemonic;
        let kind = if bank.stride == 2 { "an even register" } else { "a register" };
        let first = bank.first;
        let last = members.max().unwrap_or(first);
        Err(text.flaw(format!("`{mnemonic}` takes {kind} from r{first} to r{last}, not r{number}")))
    }

    fn number(&self, text: Text<'_>, what: &str, range: RangeInclusive<i64>) -> Result<u32, Flaw> {
        let mnemonic = self.syntax.mnemonic;
        if register_number(&text).is_some() {
            return Err(text.flaw(format!("`{mnemonic}` takes {what} here, not a register")));
        }
        let value = self.scope.value(text)?;
        if value.is_known && !range.contains(&value.number) {
            let least = range.start();
            let most = range.end();
            let number = value.number;
            let message = format!("`{mnemonic}` takes {what} from {least} to {most}, not {number}");
            return Err(text.flaw(message));
        }
        Ok(value.number as u32)
    }

    /// The distance of a relative jump, in words from the next instruction.
    fn distance(&self) -> Result<u32, Flaw> {
        let target = self.scope.value(self.text)?;
        let distance = target.number.saturating_sub(self.scope.here() + 1);
        let reach = i64::from(self.field().values() / 2);
        if target.is_known && !(-reach..reach).contains(&distance) {
            let mnemonic = self.syntax.mnemonic;
            let most = reach - 1;
            let help = match mnemonic {
                "rjmp" => "use `jmp`",
                "rcall" => "use `call`",
                _ => "branch on the opposite condition around an `rjmp`",
            };
            let message = format!(
                "the target is {distance} words away, and `{mnemonic}` reaches from -{reach} to {most}"
            );
            return Err(self.text.flaw(message).with_help(help.to_owned()));
        }
        Ok(distance as u32)
    }
}
