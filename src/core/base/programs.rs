//! codegraph's binaries: where they are, and running one under a deadline.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{env, thread};

use super::paths::resolve;

pub const MAIN: &str = "codegraph";

/// Binaries of different builds cannot read each other's snapshots.
pub fn build(extractor_version: u32) -> String {
    format!("{}+{extractor_version:08x}", env!("CARGO_PKG_VERSION"))
}

/// The folder of the running program, which holds the others too.
pub fn own_folder() -> Option<PathBuf> {
    Some(dunce::canonicalize(env::current_exe().ok()?).ok()?.parent()?.to_owned())
}

pub fn in_folder(folder: &Path, program: &str) -> PathBuf {
    folder.join(format!("{program}{}", env::consts::EXE_SUFFIX))
}

pub fn on_path(program: &str) -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?)
        .map(|folder| in_folder(&folder, program))
        .find(|path| path.is_file())
}

pub fn is_own(program: &Path) -> bool {
    resolve(program).parent() == own_folder().as_deref()
}

/// Starts a program that may outlive this one. It holds none of our streams, for which the client
/// would wait.
pub fn start(command: &mut Command) -> Option<Child> {
    detached(command).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().ok()
}

/// Out of reach of the signals that a terminal sends to the client.
pub fn detached(command: &mut Command) -> &mut Command {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    command.stderr(Stdio::null())
}

/// The first line that a program prints in time. A slower one is left to finish: its refresh serves
/// the next call.
pub fn first_line(command: &mut Command, input: &str, deadline: Duration) -> Option<String> {
    reply_of(start(command)?, input, deadline).ok()?
}

/// The program was still at work when its time ran out.
pub struct Late;

/// `None` when the program ends without a whole line.
pub fn reply_of(mut child: Child, input: &str, deadline: Duration) -> Result<Option<String>, Late> {
    let (sender, receiver) = mpsc::channel();
    let input = input.to_owned();
    let mut talk = move || {
        child.stdin.take()?.write_all(input.as_bytes()).ok()?;
        let mut line = String::new();
        BufReader::new(child.stdout.take()?).read_line(&mut line).ok()?;
        line.ends_with('\n').then(|| line.trim_end().to_owned())
    };
    match thread::Builder::new().spawn(move || sender.send(talk())) {
        Ok(_) => receiver.recv_timeout(deadline).map_err(|_| Late),
        Err(_) => Ok(None),
    }
}
