//! What the unit tests of every module share.

use std::path::PathBuf;

use proptest::test_runner::{Config, RngSeed};

/// Settings for a property test that is quick and runs the same cases every time.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1979), failure_persistence: None, ..Config::default() }
}

/// A file of the outside test data, which lies beside the checkout. Fails if it is not there.
pub fn shared_data(name: &str) -> PathBuf {
    let path = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../shared/data").join(name);
    assert!(path.exists(), "this test needs {}", path.display());
    path
}
