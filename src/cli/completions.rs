//! `retroperft completions`.

use clap::CommandFactory;
use clap_complete::Shell;

use super::{Cli, Verdict, terminal};

#[derive(clap::Args)]
pub struct Args {
    /// The shell that will read the script
    shell: Shell,
}

pub fn run(args: &Args) -> anyhow::Result<Verdict> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "retroperft", &mut script);
    terminal::print(&String::from_utf8_lossy(&script))?;
    Ok(Verdict::Clean)
}
