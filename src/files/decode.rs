//! Text as people save it.

/// The text in `bytes`: UTF-8 or UTF-16, with or without a byte order mark, or Latin-1.
///
/// Every line end becomes `\n` and every no-break space a space. The Ctrl-Z and NUL bytes with
/// which CP/M and DOS pad a file are dropped.
pub fn decode(bytes: &[u8]) -> String {
    let mut text = Encoding::of(bytes).decode(bytes);
    text.truncate(text.trim_end_matches(['\u{1A}', '\0']).len());
    text
}

/// `text` with the line ends and the encoding of `original`, as far as it can have them. UTF-16
/// becomes UTF-8.
pub fn encode_like(text: &str, original: &[u8]) -> Vec<u8> {
    let encoding = Encoding::of(original);
    let old = encoding.characters(original);
    let line_end = ["\r\n", "\n", "\r"].into_iter().find(|end| old.contains(end));
    let text = text.replace('\n', line_end.unwrap_or("\n"));
    let is_latin1 = matches!(encoding, Encoding::Bytes) && str::from_utf8(original).is_err();
    let latin1 = || text.chars().map(|character| u8::try_from(character).ok()).collect();
    is_latin1.then(latin1).flatten().unwrap_or_else(|| text.into_bytes())
}

/// How a file's characters are stored.
#[derive(Clone, Copy)]
pub(super) enum Encoding {
    /// UTF-8, with any byte that does not fit taken as Latin-1.
    Bytes,
    /// UTF-16, and how two bytes make a unit.
    Utf16(fn([u8; 2]) -> u16),
}

impl Encoding {
    /// The encoding that a file's first four bytes show.
    pub fn of(start: &[u8]) -> Self {
        match start {
            [0xFF, 0xFE, ..] | [1..=0x7F, 0, _, 0, ..] => Self::Utf16(u16::from_le_bytes),
            [0xFE, 0xFF, ..] | [0, 1..=0x7F, 0, _, ..] => Self::Utf16(u16::from_be_bytes),
            _ => Self::Bytes,
        }
    }

    /// The text in `bytes`, with plain line ends and spaces.
    pub fn decode(self, bytes: &[u8]) -> String {
        cleaned(&self.characters(bytes))
    }

    fn characters(self, bytes: &[u8]) -> String {
        match self {
            Self::Bytes => utf8_or_latin1(bytes),
            Self::Utf16(unit) => utf16(bytes, unit),
        }
    }

    /// How many of `bytes` can be decoded before the next are known: all but a character or a
    /// CRLF that may be unfinished.
    pub fn finished(self, bytes: &[u8]) -> usize {
        match self {
            Self::Bytes if bytes.ends_with(b"\r") => bytes.len() - 1,
            Self::Bytes => {
                let tail = bytes.iter().enumerate().rev().take(3);
                let mut tail = tail.take_while(|(_, byte)| !byte.is_ascii());
                tail.find(|(_, byte)| **byte >= 0xC0).map_or(bytes.len(), |(lead, _)| lead)
            }
            Self::Utf16(unit) => {
                let units = bytes.as_chunks().0;
                let open = matches!(units.last().copied().map(unit), Some(0x0D | 0xD800..0xDC00));
                2 * (units.len() - usize::from(open))
            }
        }
    }
}

fn cleaned(text: &str) -> String {
    let mut clean = String::with_capacity(text.len());
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '\r' => {
                characters.next_if_eq(&'\n');
                clean.push('\n');
            }
            '\u{A0}' | '\u{202F}' | '\u{2007}' => clean.push(' '),
            // Joined files have a byte order mark at each seam.
            '\u{FEFF}' | '\u{200B}' => {}
            _ => clean.push(character),
        }
    }
    clean
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> String {
    let units = bytes.as_chunks().0.iter().copied().map(unit);
    char::decode_utf16(units).map(|next| next.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
}

fn utf8_or_latin1(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().copied().map(char::from));
    }
    text
}

#[cfg(test)]
mod tests {
    use proptest::prelude::{any, prop_assert, proptest};

    use super::{decode, encode_like};
    use crate::testing::seeded;

    #[test]
    fn every_way_of_saving_gives_the_same_text() {
        let clean = "nop ; café\nret\n";
        let windows = "\u{FEFF}nop\u{A0}; café\r\nret\r\n";
        let little: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = clean.encode_utf16().flat_map(u16::to_be_bytes).collect();
        let cpm = b"nop ; caf\xE9\rret\r\x1A\x1A";
        for saved in [windows.as_bytes(), &little, &little[2..], &big, cpm] {
            assert_eq!(decode(saved), clean);
        }
    }

    #[test]
    fn a_copy_has_the_line_ends_of_its_original_in_any_encoding() {
        for saved in ["nop\nret\n", "nop\r\nret\r\n", "nop\rret\r"] {
            let wide: Vec<u8> = saved.encode_utf16().flat_map(u16::to_le_bytes).collect();
            for original in [saved.as_bytes(), &wide] {
                assert_eq!(encode_like(&decode(original), original), saved.as_bytes());
            }
        }
    }

    proptest! {
        #![proptest_config(seeded(256))]

        #[test]
        fn arbitrary_bytes_decode(bytes in any::<Vec<u8>>()) {
            prop_assert!(!decode(&bytes).contains('\r'));
        }
    }
}
