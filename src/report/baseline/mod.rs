//! Findings that are known, and so do not fail a run.
//!
//! A baseline is any JSON report, or a saved suite. An entry is identified by its [`Fingerprint`],
//! which [`job::baseline`](crate::job::baseline) runs again. An entry from release 0.1.0 has none,
//! and is matched by what [`migrate`] finds in its position.

mod migrate;
pub mod suite;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{json, text};
use crate::finding::{Finding, FindingKind, Fingerprint};
use crate::report::wording;

/// What a baseline keeps of a finding. The cause and the summary are for people.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct BaselineEntry {
    pub kind: String,
    pub cause: String,
    #[serde(default)]
    summary: Option<String>,
    #[serde(default)]
    fen: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    fingerprint: Option<Fingerprint>,
    /// For an entry without a fingerprint, the finding that its position gives now.
    #[serde(skip)]
    replayed: Option<Box<Finding>>,
}

impl BaselineEntry {
    /// Whether two entries describe their bugs in the same words.
    fn reads_as(&self, other: &Self) -> bool {
        (&self.kind, self.cause.trim(), &self.fen) == (&other.kind, other.cause.trim(), &other.fen)
    }

    /// Whether two entries are duplicates.
    fn is(&self, other: &Self) -> bool {
        let is_misprint = self.kind == FindingKind::Listing.to_string();
        self.reads_as(other)
            && self.fingerprint == other.fingerprint
            && (!is_misprint || self.summary == other.summary)
    }
}

impl From<&Finding> for BaselineEntry {
    fn from(finding: &Finding) -> Self {
        Self {
            kind: finding.key.kind.to_string(),
            // A suite's comment holds a cause on one line.
            cause: text::printable(&wording::cause(finding)).trim().to_owned(),
            summary: Some(wording::summary(finding)),
            fen: finding.position.map(|position| position.to_string()),
            fingerprint: finding.fingerprint.clone(),
            replayed: None,
        }
    }
}

/// Why a text is not a baseline.
#[derive(Debug, thiserror::Error)]
pub enum BaselineError {
    #[error("it is neither a JSON report nor a suite that --save wrote")]
    Unknown,
    #[error(transparent)]
    Json(#[from] serde_json::Error),
    #[error("its schema is {0}, and this version of retroperft reads only schema 1")]
    Schema(u32),
}

/// The known findings.
#[derive(Clone, Debug, Default)]
pub struct Baseline(Vec<BaselineEntry>);

impl Baseline {
    /// Reads a JSON report or a saved suite.
    pub fn parse(text: &str) -> Result<Self, BaselineError> {
        #[derive(Deserialize)]
        struct StoredReport {
            schema: u32,
            findings: Vec<BaselineEntry>,
            #[serde(default)]
            accepted: Vec<BaselineEntry>,
        }
        if suite::is_suite(text) {
            return Ok(Self(suite::findings(text)?));
        }
        if !text.trim_start().starts_with('{') {
            return Err(BaselineError::Unknown);
        }
        match serde_json::from_str(text)? {
            StoredReport { schema: 1, findings, accepted } => {
                Ok(Self([findings, accepted].concat()))
            }
            StoredReport { schema, .. } => Err(BaselineError::Schema(schema)),
        }
    }

    pub fn entries(&self) -> &[BaselineEntry] {
        &self.0
    }

    /// The indices of the entries that match a finding of `listing`. Line numbers are ignored, so
    /// that the listing may be edited.
    pub fn entries_like(&self, finding: &Finding) -> impl Iterator<Item = usize> {
        let BaselineEntry { kind, summary, .. } = finding.into();
        let is_like = move |known: &BaselineEntry| known.kind == kind && known.summary == summary;
        (0..self.0.len()).filter(move |&entry| is_like(&self.0[entry]))
    }

    /// Each fingerprint, with the index of its entry.
    pub fn fingerprints(&self) -> impl Iterator<Item = (usize, &Fingerprint)> {
        (0..).zip(&self.0).filter_map(|(entry, known)| Some((entry, known.fingerprint.as_ref()?)))
    }

    /// Adds a finding to the baseline, unless it is there already.
    pub fn add(&mut self, finding: &Finding) {
        let new = BaselineEntry::from(finding);
        if !self.0.iter().any(|known| known.is(&new)) {
            self.0.push(new);
        }
    }

    /// Gives an old entry, which has no fingerprint, the fingerprint of the finding that it
    /// matched.
    pub fn complete(&mut self, entry: &BaselineEntry, finding: &Finding) {
        if entry.fingerprint.is_none() {
            match self.0.iter_mut().find(|known| known.is(entry)) {
                Some(known) => known.fingerprint.clone_from(&finding.fingerprint),
                None => self.add(finding),
            }
        }
    }

    /// The baseline as the text of a JSON file.
    pub fn to_json(&self) -> String {
        format!("{:#}\n", json::object(json!({ "findings": self.0 })))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::{any, prop_assert, proptest};

    use super::{Baseline, json, suite};
    use crate::chess::Position;
    use crate::engine::CrashKind;
    use crate::files::decode;
    use crate::finding::{
        Case, Finding, FindingKind, Fingerprint, Key, Observation, Probes, Sample, Topic,
    };
    use crate::testing::seeded;

    #[test]
    fn a_later_schema_is_refused_by_number() {
        let error = Baseline::parse(r#"{"schema": 2, "findings": []}"#).unwrap_err();
        assert!(error.to_string().starts_with("its schema is 2"));
    }

    proptest! {
        #![proptest_config(seeded(128))]

        #[test]
        fn arbitrary_bytes_are_no_baseline(bytes in any::<Vec<u8>>()) {
            let text = decode(&bytes);
            prop_assert!(Baseline::parse(&text).is_err());
            let as_object = String::from("{") + &text;
            prop_assert!(Baseline::parse(&as_object).is_err());
        }

        #[test]
        fn every_form_keeps_a_finding_and_its_fingerprint(cause in "[a-z][ -~\n]{0,30}") {
            let key = Key::new(FindingKind::Fault, Topic::Crash(CrashKind::Reported(cause.clone())));
            let sample = Sample { case: Case::new(Position::start(), 1), focus: None };
            let fingerprint = Fingerprint {
                max_nodes: None,
                witnesses: vec![(sample.clone(), cause)],
                earlier: Some(sample.clone()),
                bugs: 1,
                controls: vec![sample],
                probes: Probes::at_depth(1),
                lines: Probes::default(),
                traps: [].into(),
                suspects: Vec::new(),
            };
            let finding = Finding::new(key, Observation::Crash);
            let found = [Finding { fingerprint: Some(fingerprint.clone()), ..finding }];
            let mut own = Baseline::default();
            own.add(&found[0]);
            let report = json::verdict(serde_json::Value::Null, &found).to_string();
            for text in [own.to_json(), report, suite::extended("", found.iter(), &[])] {
                prop_assert!(Baseline::parse(&text).unwrap().fingerprints().eq([(0, &fingerprint)]));
            }
        }
    }
}
