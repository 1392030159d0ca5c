//! Findings that are known, and so do not fail a run.
//!
//! A baseline is any JSON report, or a saved suite. A finding is known by its kind and its cause,
//! which holds its pattern but not its position: so another seed finds the same fault known, and a
//! fault that has spread to more squares is new.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{json, suite, text};
use crate::diff::Finding;

/// What a baseline keeps of a finding. Only the kind and the cause count.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Known {
    pub kind: String,
    pub cause: String,
    #[serde(default)]
    summary: Option<String>,
    #[serde(default)]
    fen: Option<String>,
}

impl Known {
    /// An entry with nothing for a reader.
    pub fn new(kind: &str, cause: &str) -> Self {
        Self { kind: kind.to_owned(), cause: cause.to_owned(), summary: None, fen: None }
    }

    fn is(&self, other: &Self) -> bool {
        // A suite's comment holds a cause on one line.
        let cause = |known: &Self| text::printable(&known.cause).trim().to_owned();
        self.kind == other.kind && cause(self) == cause(other)
    }
}

impl From<&Finding> for Known {
    fn from(finding: &Finding) -> Self {
        Self {
            summary: Some(finding.summary.clone()),
            fen: finding.position.map(|position| position.to_string()),
            ..Self::new(&finding.kind.to_string(), text::printable(&finding.cause).trim())
        }
    }
}

/// Why a text is no baseline.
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
pub struct Baseline(Vec<Known>);

impl Baseline {
    /// Reads a JSON report or a saved suite.
    pub fn parse(text: &str) -> Result<Self, BaselineError> {
        #[derive(Deserialize)]
        struct Report {
            schema: u32,
            findings: Vec<Known>,
            #[serde(default)]
            accepted: Vec<Known>,
        }
        if suite::is_suite(text) {
            return Ok(Self(suite::findings(text).collect()));
        }
        if !text.trim_start().starts_with('{') {
            return Err(BaselineError::Unknown);
        }
        match serde_json::from_str(text)? {
            Report { schema: 1, findings, accepted } => Ok(Self([findings, accepted].concat())),
            Report { schema, .. } => Err(BaselineError::Schema(schema)),
        }
    }

    /// Whether a finding is known.
    pub fn accepts(&self, finding: &Finding) -> bool {
        let finding = Known::from(finding);
        self.0.iter().any(|known| known.is(&finding))
    }

    /// Makes a finding known.
    pub fn add(&mut self, finding: &Finding) {
        if !self.accepts(finding) {
            self.0.push(finding.into());
        }
    }

    /// The entries that none of `findings` answers to.
    pub fn unseen<'a>(&'a self, findings: &'a [Finding]) -> impl Iterator<Item = &'a Known> {
        self.0.iter().filter(|known| !findings.iter().any(|finding| known.is(&finding.into())))
    }

    /// The text of its file.
    pub fn to_json(&self) -> String {
        format!("{:#}\n", json::object(json!({ "findings": self.0 })))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::{any, prop_assert, proptest};

    use super::{Baseline, Finding, json, suite};
    use crate::diff::FindingKind;
    use crate::files::decode;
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
        fn every_form_accepts_its_own_finding_and_no_other(cause in "[a-z][ -~\n]{0,30}") {
            let found = [Finding::new(FindingKind::Fault, &cause)];
            let mut own = Baseline::default();
            own.add(&found[0]);
            let report = json::verdict(serde_json::Value::Null, &found).to_string();
            for text in [own.to_json(), report, suite::extended("", found.iter(), &[])] {
                let baseline = Baseline::parse(&text).unwrap();
                prop_assert!(baseline.accepts(&found[0]));
                prop_assert!(!baseline.accepts(&Finding::new(FindingKind::Moves, &cause)));
            }
        }
    }
}
