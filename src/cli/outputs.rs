//! Keeps a command from overwriting its inputs, or a file that it did not write.
//!
//! A command names its inputs, and then claims each output before it does any work:
//!
//! ```text
//! let mut outputs = args.force.outputs(inputs);
//! outputs.claim(&args.output, "a manifest that `discover` wrote", |old| old.starts_with(HEADER))?;
//! ```

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};

use crate::engine::process;
use crate::files::{FileError, check_writable, decode, is_same_file, is_stream};

/// How many bytes of an existing file are read to recognise its kind.
const START: u64 = 64 << 10;

#[derive(clap::Args)]
pub struct ForceArgs {
    /// Replace an output file even if this command did not write it
    #[arg(long)]
    force: bool,
}

impl ForceArgs {
    /// The output guard for a run that reads `inputs`. Even `--force` does not overwrite an input.
    pub fn outputs(&self, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Outputs {
        let taken = inputs.into_iter().map(|path| path.as_ref().to_owned()).collect();
        Outputs { taken, is_forced: self.force }
    }
}

/// Starts the log of the dialogue with child processes. It replaces no file but an earlier log.
pub fn keep_log(path: &Path) -> anyhow::Result<()> {
    let mut outputs = Outputs { taken: Vec::new(), is_forced: false };
    let is_log = |old: &str| old.starts_with(process::LOG_HEADER);
    if outputs.claim([path], "a log", is_log).is_err() {
        check_writable(path)?;
        bail!("{} is not a log that --log wrote, so it is left as it is", path.display());
    }
    process::keep_log(path).with_context(|| format!("cannot write {}", path.display()))
}

/// The files that one run reads and writes.
pub struct Outputs {
    taken: Vec<PathBuf>,
    is_forced: bool,
}

impl Outputs {
    /// Adds files that the run reads.
    pub fn add_inputs(&mut self, inputs: impl IntoIterator<Item = PathBuf>) {
        self.taken.extend(inputs);
    }

    /// Refuses a path that cannot be written, or that this run uses for something else.
    pub fn reserve(&mut self, path: &Path) -> anyhow::Result<()> {
        if !is_stream(path) && self.taken.iter().any(|other| is_same_file(path, other)) {
            bail!("cannot write {}: this run uses that file for something else", path.display());
        }
        self.share(path)
    }

    /// Refuses a path that cannot be written. The file is only appended to, so it may be an input
    /// too.
    pub fn share(&mut self, path: &Path) -> anyhow::Result<()> {
        self.taken.push(path.to_owned());
        Ok(check_writable(path)?)
    }

    /// [Reserves](Self::reserve) a path, if one was given. An existing file there is refused unless
    /// `is_own` recognises its start. `what` names this kind of file in the error.
    pub fn claim(
        &mut self,
        path: impl IntoIterator<Item = impl AsRef<Path>>,
        what: &str,
        is_own: impl Fn(&str) -> bool,
    ) -> anyhow::Result<()> {
        for path in path {
            let path = path.as_ref();
            self.reserve(path)?;
            if self.is_forced || is_stream(path) || !path.exists() {
                continue;
            }
            let mut start = Vec::new();
            let read = File::open(path).and_then(|file| file.take(START).read_to_end(&mut start));
            read.map_err(|cause| FileError::Read { path: path.display().to_string(), cause })?;
            ensure!(
                start.trim_ascii().is_empty() || is_own(&decode(&start)),
                "{} is not {what}, so it is left as it is; --force writes to it all the same",
                path.display()
            );
        }
        Ok(())
    }
}

/// Performs all the writes, even if some fail, and returns the first error.
pub fn all(writes: impl IntoIterator<Item = anyhow::Result<()>>) -> anyhow::Result<()> {
    writes.into_iter().collect::<Vec<_>>().into_iter().collect()
}
