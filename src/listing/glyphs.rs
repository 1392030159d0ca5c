//! Characters that scanners and typists take for one another.

/// Pairs that look alike in print, in lower case.
const ALIKE: [&str; 20] = [
    "o0", "l1", "i1", "s5", "z2", "g6", "q0", "b8", "08", "a4", "c0", "d0", "ef", "38", "68", "17",
    "il", "od", "mn", ".,",
];

/// Whether one character is easily read as the other.
pub fn look_alike(a: char, b: char) -> bool {
    let (a, b) = (a.to_ascii_lowercase(), b.to_ascii_lowercase());
    a != b && ALIKE.iter().any(|pair| pair.contains(a) && pair.contains(b))
}

/// The hex digit that a character is, or that it is printed in place of.
pub fn hex_digit(character: char) -> Option<u8> {
    let digit = match character {
        'O' | 'o' | 'Q' | 'Ø' | 'ø' => '0',
        'l' | 'I' | 'i' | '|' => '1',
        'S' | 's' => '5',
        'Z' | 'z' => '2',
        'G' => '6',
        other => other,
    };
    digit.to_digit(16).map(|digit| digit as u8)
}

/// How unlikely it is that `meant` came out as `printed`: 0 if they are the same, 1 for a pair of
/// look-alikes, and 2 for each other slip.
pub fn distance(printed: &str, meant: &str) -> usize {
    let (printed, meant) = (printed.to_ascii_lowercase(), meant.to_ascii_lowercase());
    match confusion(&printed, &meant) {
        Some(_) => 1,
        None => 2 * strsim::osa_distance(&printed, &meant),
    }
}

/// The printed and the meant character, if the texts differ only in one pair of look-alikes.
pub fn confusion(printed: &str, meant: &str) -> Option<(char, char)> {
    let pairs = printed.chars().zip(meant.chars());
    let mut differences = pairs.filter(|(a, b)| !a.eq_ignore_ascii_case(b));
    let only = differences.next().filter(|_| differences.next().is_none());
    only.filter(|&(a, b)| look_alike(a, b) && printed.chars().count() == meant.chars().count())
}
