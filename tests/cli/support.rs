//! Running the binary and looking at what it did.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use assert_cmd::Command;
use serde_json::Value;

/// What one run of the binary did.
#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    /// Fails unless the exit code is `code`.
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    /// Fails unless stdout holds `text`.
    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "no {text:?} in:\n{}", self.stdout);
        self
    }

    /// Fails unless the exit code is 2 and stderr holds `text`.
    #[track_caller]
    pub fn refuses(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "no {text:?} in:\n{}", self.stderr);
        self.exits(2)
    }

    /// Stdout as JSON.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).expect("stdout is one JSON value")
    }
}

/// The binary, set to run in the repository's root.
pub fn command() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_retroperft"));
    command.current_dir(env!("CARGO_MANIFEST_DIR"));
    command
}

/// Runs a prepared command to its end.
pub fn finish(command: &mut Command) -> Run {
    let output = command.output().expect("the binary starts");
    Run {
        code: output.status.code().expect("no signal ends the binary"),
        stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
        stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
    }
}

/// Runs the binary with these arguments.
pub fn run_with(arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Run {
    finish(command().args(arguments))
}

/// Runs the binary with arguments quoted as in a shell.
pub fn run(arguments: &str) -> Run {
    run_in(env!("CARGO_MANIFEST_DIR").as_ref(), arguments)
}

/// The same, in another folder.
pub fn run_in(folder: &Path, arguments: &str) -> Run {
    finish(command().current_dir(folder).args(shell_words::split(arguments).unwrap()))
}

/// Runs the binary with arguments quoted as in a shell, and `input` on its standard input.
pub fn run_on(arguments: &str, input: impl Into<Vec<u8>>) -> Run {
    finish(command().args(shell_words::split(arguments).unwrap()).write_stdin(input))
}

/// A file of the outside test data, which lies beside the checkout. Fails if it is not there.
pub fn shared_data(name: &str) -> PathBuf {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/data").join(name);
    assert!(path.exists(), "this test needs {}", path.display());
    path
}
