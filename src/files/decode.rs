//! Decodes a file's bytes into text.

use std::sync::Arc;

use encoding_rs::UTF_8;

use crate::diagnostic::SourceFile;

/// The text in `bytes`: UTF-8, or what a byte order mark says. Any other byte becomes U+FFFD.
///
/// Every line end becomes `\n` and every no-break space a space. The Ctrl-Z and NUL bytes with
/// which CP/M and DOS pad a file are dropped.
pub fn decode(bytes: &[u8]) -> String {
    let text = UTF_8.decode(bytes).0.replace("\r\n", "\n");
    text.trim_end_matches(['\u{1A}', '\0']).chars().filter_map(plain).collect()
}

/// Decodes a file, and keeps its original bytes beside the text. For UTF-16, the UTF-8 equivalent
/// is kept.
pub fn source_file(name: impl Into<String>, bytes: &[u8]) -> Arc<SourceFile> {
    let (text, encoding, _) = UTF_8.decode(bytes);
    SourceFile::saved_as(
        name,
        decode(bytes),
        if encoding == UTF_8 { bytes } else { text.as_bytes() },
    )
}

/// The normalised form of `character`, or `None` if it is dropped.
pub(super) fn plain(character: char) -> Option<char> {
    match character {
        '\r' => Some('\n'),
        '\u{A0}' | '\u{202F}' | '\u{2007}' => Some(' '),
        // Files that were concatenated have a byte order mark at each joint.
        '\u{FEFF}' | '\u{200B}' => None,
        _ => Some(character),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::{any, prop_assert, proptest};

    use super::{decode, source_file};
    use crate::testing::seeded;

    #[test]
    fn every_way_of_saving_gives_the_same_text() {
        let clean = "nop ; café\nret\n";
        let windows = "\u{FEFF}nop\u{A0}; café\r\nret\r\n";
        let little: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = windows.encode_utf16().flat_map(u16::to_be_bytes).collect();
        let cpm = b"nop ; caf\xC3\xA9\rret\r\x1A\x1A";
        for saved in [windows.as_bytes(), &little, &big, cpm] {
            assert_eq!(decode(saved), clean);
        }
        assert_eq!(decode(b"; caf\xE9"), "; caf\u{FFFD}");
    }

    #[test]
    fn a_copy_has_the_line_ends_of_its_original_in_any_encoding() {
        for saved in ["nop\nret\n", "nop\r\nret\r\n", "nop\rret\r"] {
            let wide: Vec<u8> = [0xFEFF]
                .into_iter()
                .chain(saved.encode_utf16())
                .flat_map(u16::to_le_bytes)
                .collect();
            for original in [saved.as_bytes(), &wide] {
                let file = source_file("", original);
                assert_eq!([1, 2].map(|line| file.saved_line(line)).concat(), saved.as_bytes());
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
