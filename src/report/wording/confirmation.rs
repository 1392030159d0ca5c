//! The words for how playing the program confirmed a finding, or why it did not.

use super::Note;
use crate::chess::spaced;
use crate::engine::{Keys, Method};
use crate::finding::{Confirmation, Doubt, Finding};

/// Why a failure is in doubt, in words that follow "as".
pub fn doubt(doubt: Doubt) -> String {
    match doubt {
        Doubt::RightWhenPlayed(position) => {
            return format!(
                "the program is right when it reaches {position} by play, and wrong when that \
                 position is written into its memory"
            );
        }
        Doubt::SetUpUnproved => {
            "no game from the start shows it, and positions written into memory do not all \
             behave as they do when reached by play"
        }
        Doubt::ListContradicted => {
            "the program handles that move correctly in play, so we may misread its move list"
        }
        Doubt::ListDiscredited => {
            "it shows only in the program's move list, which disagrees with its play elsewhere"
        }
        Doubt::OnlyInList => {
            "it shows only in the program's move list, which we may misread or the program may \
             filter later"
        }
        Doubt::OnlyInSearch => {
            "the program makes the move wrongly in its search, but was never seen to play it"
        }
        Doubt::NeverSearched => "the program's search never makes the move, but may only prune it",
        Doubt::CutOff => "the move may be missing only because the search has found a mate",
        Doubt::BesideDoubts => {
            "its game began from a position written into memory, and other failures are in doubt"
        }
        Doubt::NotPlayedInto => {
            "it shows neither in a game nor after moves that the program made itself"
        }
    }
    .to_owned()
}

pub fn notes(finding: &Finding) -> Vec<Note> {
    let seen = |words: String| ("seen", vec![words]);
    match &finding.confirmation {
        None => Vec::new(),
        Some(Confirmation::Game { keys, line }) => {
            let keys = match &finding.game_command[..] {
                "" => ("keys", vec![Keys(keys.clone()).to_string()]),
                command => ("play", vec![command.to_owned()]),
            };
            vec![seen(format!("in a game from the start: {}", spaced(line))), keys]
        }
        Some(Confirmation::Method(Method::Lists)) => {
            vec![seen("also in the move generator's list".to_owned())]
        }
        Some(Confirmation::Method(Method::Typed)) => {
            vec![seen("also when the move is typed at the program".to_owned())]
        }
        Some(Confirmation::Method(Method::Replies)) => {
            vec![seen("in the program's own play too, where its move is forced".to_owned())]
        }
        Some(Confirmation::Searched) => {
            vec![seen("on the program's board too, while it thinks".to_owned())]
        }
        Some(Confirmation::OnlyAfter { root, line }) => {
            let cause = "It is right when the position is set up directly, so suspect the code that makes moves.";
            vec![("seen", vec![format!("only after {} from {root}", spaced(line)), cause.into()])]
        }
        Some(Confirmation::PlayedInto { root, line }) => {
            vec![seen(format!("also when the program has played {} from {root}", spaced(line)))]
        }
    }
}
