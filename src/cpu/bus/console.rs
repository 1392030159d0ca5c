//! The emulated machine's keyboard input and character output.

use std::collections::VecDeque;
use std::sync::Arc;

use arrayvec::ArrayVec;

/// The most output that is kept for a host that does not take it. The older half is then dropped.
const MOST_OUTPUT: usize = 1 << 20;
/// The most letters of a printed line that are used to recognise it as a prompt.
const PROMPT_LETTERS: usize = 24;
/// The fewest letters that a printed line needs to be recognised as a prompt.
const FEWEST_PROMPT_LETTERS: usize = 4;
/// How many prompts are remembered.
const PROMPTS: usize = 16;
const BACKSPACE: u8 = 0x08;
const DELETE: u8 = 0x7F;

/// A keyboard and a printer.
///
/// Programs throw away keys that come early. So the keys of a script are pressed one at a time,
/// each when the program waits for it.
#[derive(Clone, Debug, Default)]
pub struct Console {
    /// The key that is pressed, and not yet read.
    pub pressed: Option<u8>,
    /// The keys that are not yet pressed.
    pub script: VecDeque<u8>,
    /// The line that is being typed for a system call that reads whole lines.
    pub line: Vec<u8>,
    /// What has been printed, and not yet taken by the host.
    pub output: Vec<u8>,
    /// How many characters have been printed in all.
    pub printed: u64,
    /// How many characters have been printed on the current line.
    pub column: u32,
    /// How many keys have been read in all.
    pub taken: u64,
    /// Whether the program has been seen to do nothing but poll the keyboard.
    pub is_waiting: bool,
    /// Whether the program is pondering while it polls. It is then given the whole next line at
    /// once.
    pub is_pondering: bool,
    /// Whether the last key that was read did not end a line.
    pub is_mid_line: bool,
    /// The first letters of the line being printed. `None` once a key has been read on it.
    prompt: Option<PromptLetters>,
    /// The prompts after which keys have been read, latest first. The list is shared with the
    /// snapshot.
    prompts: Option<Arc<VecDeque<PromptLetters>>>,
}

type PromptLetters = ArrayVec<u8, PROMPT_LETTERS>;

fn ends_line(character: u8) -> bool {
    matches!(character & 0x7F, b'\r' | b'\n')
}

impl Console {
    /// Takes the next key for a program that waits for one. `None` if the script has run out.
    pub fn take(&mut self) -> Option<u8> {
        let key = self.pressed.take().or_else(|| self.script.pop_front())?;
        self.taken += 1;
        self.is_mid_line = !ends_line(key);
        self.is_pondering &= self.is_mid_line;
        self.is_waiting = self.is_pondering && !self.script.is_empty();
        let is_new = !self.is_at_prompt();
        if let Some(prompt) =
            self.prompt.take().filter(|letters| is_new && letters.len() >= FEWEST_PROMPT_LETTERS)
        {
            let prompts = Arc::make_mut(self.prompts.get_or_insert_default());
            prompts.truncate(PROMPTS - 1);
            prompts.push_front(prompt);
        }
        Some(key)
    }

    /// Whether the program has read part of a typed line, and the rest of it is still to come.
    pub fn has_rest_of_line(&self) -> bool {
        self.is_mid_line && self.pressed.iter().chain(&self.script).any(|&key| ends_line(key))
    }

    /// Whether the line just printed is one after which the program has read keys before. Numbers
    /// in the line are ignored.
    pub fn is_at_prompt(&self) -> bool {
        self.prompt
            .as_ref()
            .zip(self.prompts.as_ref())
            .is_some_and(|(line, known)| known.contains(line))
    }

    /// Reads and echoes keys up to a return, and gives the line without it. `None` if the keys run
    /// out first; the next call then continues the line.
    pub fn edit_line(&mut self, most: usize) -> Option<Vec<u8>> {
        loop {
            let key = self.take()?;
            // Some keyboards set bit 7.
            match key & 0x7F {
                b'\r' | b'\n' => {
                    self.print(b'\r');
                    return Some(std::mem::take(&mut self.line));
                }
                BACKSPACE | DELETE => {
                    let rubbed_out = self.line.pop().map(|_| [BACKSPACE, b' ', BACKSPACE]);
                    rubbed_out.into_iter().flatten().for_each(|character| self.print(character));
                }
                _ if self.line.len() < most => {
                    self.line.push(key);
                    self.print(key);
                }
                _ => {}
            }
        }
    }

    /// The program prints a character.
    pub fn print(&mut self, character: u8) {
        if self.output.len() == MOST_OUTPUT {
            self.output.drain(..MOST_OUTPUT / 2);
        }
        self.output.push(character);
        self.printed += 1;
        if ends_line(character) {
            self.column = 0;
            self.prompt = Some(PromptLetters::new());
            self.is_pondering = false;
            return;
        }
        self.column = self.column.saturating_add(1);
        if let Some(prompt) =
            self.prompt.as_mut().filter(|_| (character & 0x7F).is_ascii_alphabetic())
        {
            _ = prompt.try_push(character);
        }
    }

    /// How many keys the program has yet to read.
    pub fn unread(&self) -> usize {
        usize::from(self.pressed.is_some()) + self.script.len()
    }

    /// Whether the program waits for a key, and the script has none left.
    pub fn is_starved(&self) -> bool {
        self.is_waiting && self.unread() == 0
    }
}
