//! codegraph's binaries: where they are, and running one under a deadline.

use std::ffi::OsStr;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{env, thread};

use super::paths::resolve;

pub const MAIN: &str = "codegraph";

const SUFFIXES: &[&str] = if cfg!(windows) { &[".exe", ".cmd", ".bat"] } else { &[""] };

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
    env::split_paths(&env::var_os("PATH")?).find_map(|folder| {
        let mut paths = SUFFIXES.iter().map(|suffix| folder.join(format!("{program}{suffix}")));
        paths.find(|path| path.is_file())
    })
}

/// What to start for a program's name. Left to itself, Windows finds only an `.exe`, and npm
/// installs a `.cmd`.
pub fn startable(program: &OsStr) -> PathBuf {
    let found = program.to_str().filter(|_| cfg!(windows)).and_then(on_path);
    found.unwrap_or_else(|| program.into())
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
    #[cfg(windows)]
    detach_on_windows(command);
    command.stderr(Stdio::null())
}

/// There a child inherits every inheritable handle, and so would hold the client's pipes open.
#[cfg(windows)]
fn detach_on_windows(command: &mut Command) {
    use std::io::{stderr, stdin, stdout};
    use std::os::windows::io::AsRawHandle;
    use std::os::windows::process::CommandExt;

    use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};
    use windows_sys::Win32::System::Threading::{CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW};

    for stream in [stdin().as_raw_handle(), stdout().as_raw_handle(), stderr().as_raw_handle()] {
        // SAFETY: the call touches no memory, and fails harmlessly on a handle that is not open.
        unsafe { SetHandleInformation(stream, HANDLE_FLAG_INHERIT, 0) };
    }
    command.creation_flags(CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW);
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
