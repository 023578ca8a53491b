//! A private proxy for one process, which ends with it.

use std::ffi::OsString;
use std::io;
use std::process::ExitStatus;

use anyhow::{Context, Result};
use tokio::process::{Child, Command};

use super::{Options, Proxy, runtime};
use crate::steer::proxy::BASE_URL_VARIABLE;

/// Gives the program's exit code, which for a death by signal is 128 plus its number, as in a shell.
pub fn wrap(options: &Options, program: &OsString, arguments: &[OsString]) -> Result<u8> {
    runtime()?.block_on(async {
        let proxy = Proxy::bind(0, options).await?;
        let mut command = Command::new(program);
        command.args(arguments).env(BASE_URL_VARIABLE, format!("http://{}", proxy.listener.local_addr()?));
        tokio::spawn(proxy.run(None));
        let status = supervise(command).await.with_context(|| format!("cannot run {}", program.display()))?;
        #[cfg(unix)]
        if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
            return Ok(128 + signal as u8);
        }
        Ok(status.code().and_then(|code| code.try_into().ok()).unwrap_or(u8::MAX))
    })
}

#[cfg(unix)]
async fn supervise(mut command: Command) -> io::Result<ExitStatus> {
    use libc::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    use tokio::signal::unix::{SignalKind, signal};

    let (sender, mut caught) = tokio::sync::mpsc::unbounded_channel();
    for number in [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2] {
        let (mut arrivals, sender) = (signal(SignalKind::from_raw(number))?, sender.clone());
        tokio::spawn(async move { while arrivals.recv().await.is_some() && sender.send(number).is_ok() {} });
    }
    let mut child = command.spawn()?;
    loop {
        tokio::select! {
            status = child.wait() => return status,
            Some(number) = caught.recv() => {
                // The terminal has sent these two to the program itself, and a second Ctrl-C would mean more.
                if !(matches!(number, SIGINT | SIGQUIT) && is_in_foreground()) {
                    send(&child, number);
                }
            }
        }
    }
}

#[cfg(unix)]
fn is_in_foreground() -> bool {
    // SAFETY: both calls only read the state of this process, and a stream that is no terminal gives -1.
    (0..3).any(|stream| unsafe { libc::tcgetpgrp(stream) == libc::getpgrp() })
}

#[cfg(unix)]
fn send(child: &Child, signal: i32) {
    if let Some(id) = child.id() {
        // SAFETY: it touches no memory, and a child that still has an id has not been reaped, so the id is its own.
        unsafe { libc::kill(id as libc::pid_t, signal) };
    }
}

/// The console gives Ctrl-C to the program itself. The proxy has only to outlast it.
#[cfg(not(unix))]
async fn supervise(mut command: Command) -> io::Result<ExitStatus> {
    tokio::spawn(async { while tokio::signal::ctrl_c().await.is_ok() {} });
    let mut child: Child = command.spawn()?;
    child.wait().await
}
