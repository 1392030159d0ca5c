//! Infers how all moves are typed from the keys of one move.

use super::super::TypedMove;
use super::super::draft::{Draft, SpellingDraft};
use super::super::memory::Variable;
use super::cursor;
use crate::chess::{Color, Move, Square};
use crate::engine::{EngineError, Typed};

/// The most spellings that are tried. Keys with many digits could give hundreds.
const MOST_CANDIDATES: usize = 16;

/// Two key positions that may give the files, or the ranks, of a move's squares, with the key for
/// each file or rank.
#[derive(Clone, Copy)]
struct Axis {
    from: usize,
    to: usize,
    alphabet: [u8; 8],
}

/// The pairs of keys whose codes differ by the same amount as `from` and `to`, counting up or down.
fn axes(keys: &[u8], from: u8, to: u8) -> Vec<Axis> {
    let mut found = Vec::new();
    for (first, second) in (0..keys.len()).flat_map(|a| (a + 1..keys.len()).map(move |b| (a, b))) {
        for step in [1, -1] {
            let key = |coordinate: u8| {
                i32::from(keys[first]) + step * (i32::from(coordinate) - i32::from(from))
            };
            let alphabet =
                Vec::from_iter((0..8).filter_map(|coordinate| u8::try_from(key(coordinate)).ok()));
            if let Ok(alphabet) = alphabet.try_into()
                && key(to) == i32::from(keys[second])
            {
                found.push(Axis { from: first, to: second, alphabet });
            }
        }
    }
    found
}

/// The move notations that would spell `mv` as `keys`, the likeliest first.
pub fn candidates(typed: &TypedMove) -> Vec<SpellingDraft> {
    let TypedMove { mv, keys } = typed;
    let files = axes(keys, mv.from.file(), mv.to.file());
    let ranks = axes(keys, mv.from.rank(), mv.to.rank());
    let mut pairs =
        Vec::from_iter(files.iter().flat_map(|file| ranks.iter().map(move |rank| (file, rank))));
    pairs.retain(|(file, rank)| {
        file.from != rank.from
            && file.to != rank.to
            && file.from.max(rank.from) < file.to.min(rank.to)
    });
    pairs.sort_by_key(|(file, rank)| {
        let is_algebraic =
            file.alphabet.eq_ignore_ascii_case(b"abcdefgh") && rank.alphabet == *b"12345678";
        (!is_algebraic, file.from.abs_diff(rank.from) + file.to.abs_diff(rank.to))
    });
    let spell = |(file, rank): (&Axis, &Axis)| {
        let names = [
            (file.from, "{from-file}"),
            (rank.from, "{from-rank}"),
            (file.to, "{to-file}"),
            (rank.to, "{to-rank}"),
        ];
        let key = |index: usize| match names.iter().find(|(at, _)| *at == index) {
            Some((_, name)) => (*name).to_owned(),
            None => char::from(keys[index]).to_string(),
        };
        let template = String::from_iter((0..keys.len()).map(key));
        let template = template
            .replace("{from-file}{from-rank}", "{from}")
            .replace("{to-file}{to-rank}", "{to}");
        let plain = template.chars().map(|key| key as u8).collect();
        SpellingDraft {
            plain,
            files: file.alphabet,
            ranks: rank.alphabet,
            promotion: None,
            castling: None,
            cursor: None,
        }
    };
    pairs.into_iter().take(MOST_CANDIDATES).map(spell).chain(cursor::candidates(typed)).collect()
}

/// Sets the draft's spelling to the first that the program understands, and says whether one did.
///
/// The keys after a move's squares may work only once, such as a command that gives the program a
/// side. The first move then keeps them, and later moves omit them. A program that takes moves for
/// both sides may answer only after an empty line.
pub fn learn(draft: &mut Draft<'_>, first: &TypedMove) -> Result<bool, EngineError> {
    let spellings = candidates(first);
    let whole = spellings.iter().cloned().map(|spelling| (None, spelling));
    let cut = spellings.iter().take(1).flat_map(shortened).map(|it| (Some(first.clone()), it));
    let prompted = spellings.iter().take(1).filter_map(with_empty_line).map(|it| (None, it));
    let answers = draft.answers();
    for (first, spelling) in whole.chain(cut.chain(prompted).filter(|_| answers)) {
        let settles = [Some(Vec::new()), answers.then(|| refused_keys(&spelling))];
        let play = draft.played();
        play.first = first;
        play.spelling = spelling;
        for settle in settles.into_iter().flatten() {
            draft.played().settle = settle;
            if is_understood(draft)? {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

/// A spelling that ends a line, with an empty line after it.
fn with_empty_line(spelling: &SpellingDraft) -> Option<SpellingDraft> {
    let end = spelling.plain.last().filter(|key| b"\r\n".contains(key))?;
    Some(SpellingDraft { plain: [&spelling.plain[..], &[*end]].concat(), ..spelling.clone() })
}

/// Copies of a spelling with trailing keys after the squares dropped, the longest first.
fn shortened(spelling: &SpellingDraft) -> Vec<SpellingDraft> {
    let plain = &spelling.plain;
    let squares_end = plain.iter().rposition(|&key| key == b'}').map_or(plain.len(), |at| at + 1);
    let ends = (squares_end..plain.len())
        .rev()
        .filter(|&end| end == squares_end || plain[end - 1] == b'\r');
    ends.map(|end| SpellingDraft { plain: plain[..end].to_vec(), ..spelling.clone() }).collect()
}

/// The keys for a1b4, which no piece can play. A pondering program restores its board in order to
/// refuse it. A cursor gets no keys, as a refused move may leave its piece selected.
pub fn refused_keys(spelling: &SpellingDraft) -> Vec<u8> {
    if spelling.cursor.is_some() {
        return Vec::new();
    }
    let [files, ranks] = [spelling.files, spelling.ranks].map(|keys| keys.map(char::from));
    let parts = [
        ("{from}", format!("{}{}", files[0], ranks[0])),
        ("{to}", format!("{}{}", files[1], ranks[3])),
        ("{from-file}", files[0].into()),
        ("{from-rank}", ranks[0].into()),
        ("{to-file}", files[1].into()),
        ("{to-rank}", ranks[3].into()),
    ];
    let template = String::from_iter(spelling.plain.iter().copied().map(char::from));
    let keys = parts.iter().fold(template, |text, (name, keys)| text.replace(name, keys));
    keys.chars().map(|key| key as u8).collect()
}

/// Whether the program makes exactly the user's two consecutive moves that are typed in the draft's
/// spelling. Two pairs of moves are tried, in case a bug blocks one.
fn is_understood(draft: &Draft<'_>) -> Result<bool, EngineError> {
    use Square as S;
    let engine = draft.compile()?;
    let mut running = engine.boot()?;
    let Ok(prompt) = running.first_prompt() else { return Ok(false) };
    let pairs = [[(S::G1, S::F3), (S::B1, S::C3)], [(S::G2, S::G3), (S::D2, S::D3)]];
    Ok(pairs.into_iter().any(|pair| {
        let moves = pair.map(|(from, to)| match draft.layout.user() {
            Color::White => Move::new(from, to),
            Color::Black => Move::new(from, to).flip_rank(),
        });
        // Look at the raw bytes, as the board may have flags that cannot be decoded yet.
        let second_player = (!draft.answers()).then_some(moves[0].flip_rank());
        let mut typed = [moves[0]].into_iter().chain(second_player).chain([moves[1]]);
        let is_played = running.resume(&prompt).is_ok()
            && typed.all(|mv| running.take_turn(&prompt.position, mv).is_ok());
        let view = draft.space.view(running.machine());
        let load = |at, width| view.get(Variable::Memory { at, width });
        is_played && draft.layout.shows_moves(&prompt.position, &moves, &load)
    }))
}

/// Whether the program refuses a knight's move of three squares straight ahead.
pub fn refuses_a_move(draft: &Draft<'_>) -> Result<bool, EngineError> {
    let engine = draft.compile()?;
    let mut running = engine.boot()?;
    let prompt = running.first_prompt()?;
    let mv = Move::new(Square::G1, Square::G4);
    let mv = if draft.layout.user() == Color::White { mv } else { mv.flip_rank() };
    Ok(matches!(running.type_in_full(&prompt, mv), Ok(Typed::Refused(_))))
}

/// The templates in which a pawn's promotion may be typed, given that of a plain move.
pub fn promotion_templates(plain: &[u8]) -> Vec<Vec<u8>> {
    let end = plain.iter().rposition(|&key| key == b'}').map_or(plain.len(), |at| at + 1);
    let (squares, rest) = plain.split_at(end);
    let inserted = ["{piece}", "={piece}", " {piece}", "/{piece}", "({piece})"]
        .map(|it| [squares, it.as_bytes(), rest].concat());
    // The program may ask for the piece, after the whole move or after its first carriage return.
    let asked = ["{piece}", "{piece}\r"].map(|answer| [plain, answer.as_bytes()].concat());
    let first_line = rest.iter().position(|&key| key == b'\r').map_or(0, |at| at + 1);
    let between = ["{piece}", "{piece}\r"]
        .map(|it| [squares, &rest[..first_line], it.as_bytes(), &rest[first_line..]].concat());
    let mut all: Vec<Vec<u8>> = Vec::new();
    for template in inserted.into_iter().chain(asked).chain(between) {
        if !all.contains(&template) {
            all.push(template);
        }
    }
    all
}

/// The usual ways to type castling as a word, kingside and queenside, ending as a plain move does.
pub fn castling_words(plain: &[u8]) -> Vec<[Vec<u8>; 2]> {
    let end = plain.iter().rposition(|&key| key == b'}').map_or(plain.len(), |at| at + 1);
    let words = [
        ["O-O", "O-O-O"],
        ["0-0", "0-0-0"],
        ["o-o", "o-o-o"],
        ["OO", "OOO"],
        ["00", "000"],
        ["O-O", "O-OO"],
        ["K", "Q"],
    ];
    words.map(|pair| pair.map(|word| [word.as_bytes(), &plain[end..]].concat())).to_vec()
}

#[cfg(test)]
mod tests {
    use super::{TypedMove, candidates, promotion_templates, refused_keys, shortened};

    fn first(keys: &str) -> Option<(String, String, String)> {
        let typed = TypedMove { mv: "a2a3".parse().unwrap(), keys: keys.into() };
        let text = |keys: &[u8]| String::from_utf8(keys.to_vec()).unwrap();
        candidates(&typed).first().map(|it| (text(&it.plain), text(&it.files), text(&it.ranks)))
    }

    #[test]
    fn the_keys_of_one_move_give_a_template_and_alphabets() {
        let spelt = |a: &str, b: &str, c: &str| Some((a.to_owned(), b.to_owned(), c.to_owned()));
        assert_eq!(first("A2-A3\r"), spelt("{from}-{to}\r", "ABCDEFGH", "12345678"));
        let digits = "{from-rank}{from-file}{to-rank}{to-file}\rP";
        assert_eq!(first("6050\rP"), spelt(digits, "01234567", "76543210"));
    }

    #[test]
    fn keys_after_the_squares_are_cut_off_a_line_at_a_time() {
        let typed = TypedMove { mv: "a2a3".parse().unwrap(), keys: "A2-A3\ron\r".into() };
        let spellings = shortened(&candidates(&typed)[0]);
        let templates = Vec::from_iter(spellings.iter().map(|it| &it.plain[..]));
        assert_eq!(templates, [&b"{from}-{to}\r"[..], b"{from}-{to}"]);
        assert_eq!(refused_keys(&spellings[0]), b"A1-B4\r");
    }

    #[test]
    fn keys_that_name_one_square_give_none() {
        assert_eq!(first("a3\r"), None);
    }

    #[test]
    fn a_promotion_may_be_part_of_the_move_or_answer_a_question() {
        let all = promotion_templates(b"{from}{to}\r");
        assert!(
            all.contains(&b"{from}{to}={piece}\r".to_vec())
                && all.contains(&b"{from}{to}\r{piece}".to_vec())
        );
    }
}
