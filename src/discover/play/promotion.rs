//! Whether a program promotes pawns, and how the new piece is typed.

use super::super::draft::Draft;
use super::super::samples;
use super::cursor::menu_template;
use super::spelling::promotion_templates;
use super::trials::{PROMOTIONS, Trial};
use crate::chess::Role;
use crate::engine::{Emulated, EngineError, Pieces, Profile, Unchecked};

/// The keys that may name the piece of a promotion: English, German, French, Spanish and Dutch
/// letters, and menu numbers.
const PIECE_KEYS: &[u8] = b"nNrRtTbBqQksldKSLDcfapCFAP012345";
/// How far a cursor may have to step down a menu of four pieces.
const MENU_STEPS: &[u8] = b"0123";
/// A promotion template is abandoned if this many of `PIECE_KEYS` have no effect. They include a
/// rook's letter in each language (R or T), and a program that accepts a plain move to the last
/// rank is unlikely to use menu numbers.
const LIKELY_KEYS: usize = 6;

/// The piece that a pawn promoted to, if the program accepted the move and replied.
fn promoted(
    draft: &Draft<'_>,
    known: &Emulated,
    trial: Trial,
) -> Result<Option<Role>, EngineError> {
    let engine = draft.compile()?.with_histories_of(known);
    let (mut running, (position, mv)) =
        (engine.boot()?, samples::with_move(trial.0, trial.1, draft.layout.user()));
    let answer = running.prompt_in(&position).and_then(|prompt| running.answer(&prompt, mv));
    let (scene, pieces) =
        (position.after(mv), running.pieces(&position).ok().filter(|_| answer.is_ok()));
    let has_answered = |pieces: &Pieces| {
        scene.by_color(scene.side()).any(|at| pieces[at.index()] != scene.piece_at(at))
    };
    let piece = pieces
        .filter(|it| !draft.answers() || has_answered(it))
        .and_then(|pieces| pieces[mv.to.index()]);
    Ok(piece.filter(|it| it.color == position.side()).map(|it| it.role))
}

pub fn learn_promotion(
    draft: &mut Draft<'_>,
    known: &Emulated,
    typed: &mut Profile,
) -> Result<(), EngineError> {
    let plain = [promoted(draft, known, PROMOTIONS[0])?, promoted(draft, known, PROMOTIONS[2])?];
    let mut best: Option<(Vec<u8>, [Option<u8>; 4])> = None;
    // With no reply to wait for, a pawn on the last rank may only mean that a question is open.
    let may_be_asking = !draft.answers() && plain[0] == Some(Role::Pawn);
    let is_whole_move = plain[0].is_some() && !may_be_asking;
    let spelling = &draft.played().spelling;
    let (templates, piece_keys) = match spelling.cursor {
        Some(_) => (vec![menu_template(&spelling.plain)], MENU_STEPS),
        None => (promotion_templates(&spelling.plain), PIECE_KEYS),
    };
    for template in templates {
        let mut keys = [None; 4];
        for (index, &key) in piece_keys.iter().enumerate() {
            let is_unlikely = is_whole_move && index >= LIKELY_KEYS && keys[..3] == [None; 3];
            if is_unlikely || !keys.contains(&None) {
                break;
            }
            draft.played().spelling.promotion = Some((template.clone(), [key; 4]));
            if let Some(role) = promoted(draft, known, PROMOTIONS[0])?
                .filter(|&it| it != Role::Pawn && it != Role::King)
            {
                keys[role.index() - 1].get_or_insert(key);
            }
        }
        let count = |keys: &[Option<u8>; 4]| keys.iter().flatten().count();
        if count(&keys)
            > best.as_ref().map_or(usize::from(plain[0] == Some(Role::Queen)), |(_, it)| count(it))
        {
            best = Some((template, keys));
        }
        if !keys.contains(&None) {
            break;
        }
    }
    // A piece for which no key was found gets its English letter, in the same case as the others.
    draft.played().spelling.promotion = best.clone().map(|(template, keys)| {
        let is_capital = keys[..3].iter().flatten().any(u8::is_ascii_uppercase);
        let usual = if is_capital { b"NBRQ" } else { b"nbrq" };
        let queen =
            if keys[3].is_some_and(|key| usual[..3].contains(&key)) { None } else { keys[3] };
        (
            template,
            [keys[0], keys[1], keys[2], queen]
                .into_iter()
                .zip(usual)
                .map(|(key, usual)| key.unwrap_or(*usual))
                .collect::<Vec<_>>()
                .try_into()
                .unwrap_or(*usual),
        )
    });
    typed.rules.under_promotion = best.as_ref().is_some_and(|(_, keys)| keys[..3] != [None; 3]);
    typed.rules.promotion =
        best.is_some() || plain.iter().flatten().any(|&role| role != Role::Pawn);
    // A menu that runs across, or has other entries, gives only some of the pieces.
    let is_menu_misread = draft.played().spelling.cursor.is_some()
        && best.as_ref().is_some_and(|(_, keys)| keys.contains(&None));
    if !typed.rules.promotion && plain == [None; 2] || is_menu_misread {
        typed.unchecked.push(Unchecked::Promotion);
    }
    Ok(())
}
