//! Spelling suggestions.

/// The most edits by which a suggestion may differ, however long the name is.
const MOST_EDITS: usize = 4;

/// "did you mean `x`?" for the known name that is closest to `wrong`, if one is close.
pub fn did_you_mean<S: AsRef<str>>(
    wrong: &str,
    known: impl IntoIterator<Item = S>,
) -> Option<String> {
    let wrong = wrong.to_lowercase();
    // One letter in three may be wrong. With more, short names would all resemble each other.
    let tolerance = (wrong.len() / 3).clamp(1, MOST_EDITS);
    let near =
        known.into_iter().filter(|name| name.as_ref().len().abs_diff(wrong.len()) <= MOST_EDITS);
    near.map(|name| (strsim::osa_distance(&wrong, &name.as_ref().to_lowercase()), name))
        .filter(|(distance, _)| *distance <= tolerance)
        .min_by(|a, b| (a.0, a.1.as_ref()).cmp(&(b.0, b.1.as_ref())))
        .map(|(_, name)| format!("did you mean `{}`?", name.as_ref()))
}

#[cfg(test)]
mod tests {
    use super::did_you_mean;

    #[test]
    fn only_a_close_name_is_suggested() {
        let known = ["board", "bored_stiff", "side"];
        assert_eq!(did_you_mean("BAORD", known).unwrap(), "did you mean `board`?");
        assert_eq!(did_you_mean("castling", known), None);
    }
}
