//! Text of any length, decoded a piece at a time.

use std::io;
use std::io::{ErrorKind, Read};

use encoding_rs::UTF_8;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::decode::plain;

/// How many bytes are read from the source at a time.
const PIECE: usize = 16 << 10;
/// The fewest bytes of a long line that [`TextStream::ahead`] returns.
const LOOKAHEAD: usize = 256;

/// The characters that [`decode`](super::decode) would give, in constant memory.
///
/// A byte that is not text counts as a space. A NUL byte ends a line, unless a line end stands next
/// to it. A read error ends the stream and waits in [`TextStream::take_error`].
pub struct TextStream {
    /// The input, or `None` once it has ended.
    source: Option<Box<dyn Read + Send>>,

    text: String,
    /// How many bytes of `text` have been consumed.
    at: usize,
    /// The last character read, ignoring NULs.
    last: char,
    /// Whether a NUL has been read whose line has not been ended yet.
    after_nul: bool,
    line: u64,
    error: Option<io::Error>,
}

impl TextStream {
    /// A stream over a file, a pipe or bytes.
    pub fn new(source: impl Read + Send + 'static) -> Self {
        let source =
            DecodeReaderBytesBuilder::new().encoding(Some(UTF_8)).bom_override(true).build(source);
        Self {
            source: Some(Box::new(source)),
            text: String::new(),
            at: 0,
            last: '\n',
            after_nul: false,
            line: 1,
            error: None,
        }
    }

    /// The line of the next character, counted from 1.
    pub fn line(&self) -> u64 {
        self.line
    }

    /// The unread text, without consuming it: at least the rest of the line, or [`LOOKAHEAD`] bytes
    /// of a longer one.
    pub fn ahead(&mut self) -> &str {
        while self.source.is_some()
            && self.text.len() - self.at < LOOKAHEAD
            && !self.text[self.at..].contains('\n')
        {
            self.refill();
        }
        &self.text[self.at..]
    }

    /// The next character, left in place.
    pub fn peek(&mut self) -> Option<char> {
        while self.source.is_some() && self.at == self.text.len() {
            self.refill();
        }
        self.text[self.at..].chars().next()
    }

    /// Consumes and returns the next character if `wanted` accepts it.
    pub fn next_if(&mut self, wanted: impl FnOnce(char) -> bool) -> Option<char> {
        let character = self.peek().filter(|&character| wanted(character))?;
        self.at += character.len_utf8();
        self.line += u64::from(character == '\n');
        Some(character)
    }

    /// Skips characters for as long as `wanted` accepts them.
    pub fn pass(&mut self, wanted: impl Fn(char) -> bool) {
        while self.next_if(&wanted).is_some() {}
    }

    /// Consumes characters while `wanted` accepts them, and returns the first of them, up to
    /// `limit` bytes.
    pub fn gather(&mut self, limit: usize, wanted: impl Fn(char) -> bool) -> String {
        let mut gathered = String::new();
        while let Some(character) = self.next_if(&wanted) {
            if gathered.len() < limit {
                gathered.push(character);
            }
        }
        gathered
    }

    /// Takes the read error that ended the stream, if any.
    pub fn take_error(&mut self) -> Option<io::Error> {
        self.error.take()
    }

    fn refill(&mut self) {
        let mut piece = [0; PIECE];
        let count = match self.source.as_mut().map(|source| source.read(&mut piece)) {
            Some(Ok(count @ 1..)) => count,
            Some(Err(error)) if error.kind() == ErrorKind::Interrupted => return,
            ending => {
                self.source = None;
                self.error = ending.and_then(Result::err);
                return;
            }
        };
        self.text.drain(..self.at);
        self.at = 0;
        for character in String::from_utf8_lossy(&piece[..count]).chars() {
            if matches!(character, '\0' | '\u{1A}') {
                self.after_nul = true;
                continue;
            }
            let pair = [self.last, character];
            if self.after_nul && !pair.iter().any(|c| matches!(c, '\r' | '\n')) {
                self.text.push('\n');
            }
            self.last = character;
            self.after_nul = false;
            match pair {
                ['\r', '\n'] => {}
                [_, char::REPLACEMENT_CHARACTER] => self.text.push(' '),
                _ => self.text.extend(plain(character)),
            }
        }
    }
}

impl Iterator for TextStream {
    type Item = char;

    fn next(&mut self) -> Option<char> {
        self.next_if(|_| true)
    }
}

#[cfg(test)]
mod tests {
    use std::io;
    use std::io::{Cursor, Read};

    use proptest::proptest;

    use super::TextStream;
    use crate::files::decode;
    use crate::testing::seeded;

    /// A pipe that gives one byte at a time.
    struct Trickle(Cursor<Vec<u8>>);

    impl Read for Trickle {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            self.0.read(&mut buffer[..1])
        }
    }

    fn trickled(bytes: &[u8]) -> String {
        TextStream::new(Trickle(Cursor::new(bytes.to_vec()))).collect()
    }

    #[test]
    fn a_nul_ends_a_line_that_nothing_else_ends() {
        assert_eq!(trickled(b"one\0two\0\r\nthree\n\0four\0\x1A"), "one\ntwo\nthree\nfour");
    }

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn pieces_decode_as_the_whole_does(text in "ab[a\r\né♞𝄞\u{A0}]{0,20}") {
            let wide: Vec<u8> = [0xFEFF].into_iter().chain(text.encode_utf16()).flat_map(u16::to_be_bytes).collect();
            let latin: Vec<u8> = text.chars().filter_map(|c| u8::try_from(c).ok()).collect();
            for saved in [text.as_bytes(), &wide, &latin] {
                assert_eq!(trickled(saved), decode(saved).replace('\u{FFFD}', " "));
            }
        }
    }
}
