//! A private proxy for one process, which ends with it.

use std::ffi::OsString;
use std::io;
use std::process::ExitStatus;

use anyhow::{Context, Result};
use tokio::process::{Child, Command};

use super::{Options, Proxy, runtime};
use crate::base::programs;
use crate::clients::claude_code::proxy::BASE_URL_VARIABLE;
use crate::index::huge_pages;

/// Gives the program's exit code, which for a death by signal is 128 plus its number, as in a
/// shell.
pub fn wrap(options: &Options, program: &OsString, arguments: &[OsString]) -> Result<u8> {
    runtime()?.block_on(async {
        let proxy = Proxy::bind(0, options).await?;
        let mut command = Command::new(programs::startable(program));
        command
            .args(arguments)
            .env(BASE_URL_VARIABLE, format!("http://{}", proxy.listener.local_addr()?));
        tokio::spawn(proxy.run(None));
        huge_pages::allow_for_children();
        let status = supervise(command)
            .await
            .with_context(|| format!("cannot run {}", program.display()))?;
        #[cfg(unix)]
        if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
            return Ok(128 + signal as u8);
        }
        Ok(status.code().and_then(|code| code.try_into().ok()).unwrap_or(u8::MAX))
    })
}

#[cfg(unix)]
async fn supervise(mut command: Command) -> io::Result<ExitStatus> {
    use libc::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    use tokio::signal::unix::{SignalKind, signal};

    let (sender, mut caught) = tokio::sync::mpsc::unbounded_channel();
    for number in [SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2] {
        let mut arrivals = signal(SignalKind::from_raw(number))?;
        let sender = sender.clone();
        tokio::spawn(async move {
            while arrivals.recv().await.is_some() && sender.send(number).is_ok() {}
        });
    }
    let mut child = command.spawn()?;
    loop {
        tokio::select! {
            status = child.wait() => return status,
            Some(number) = caught.recv() => match number {
                SIGCHLD => share_suspension(&child),
                // The terminal has sent these two to the program itself, and a second Ctrl-C would
                // mean more.
                SIGINT | SIGQUIT if is_in_foreground() => {}
                _ => send(&child, number),
            }
        }
    }
}

/// A program that reads Ctrl-Z as a key may suspend only itself. The shell waits for this process,
/// and would hang.
#[cfg(unix)]
fn share_suspension(child: &Child) {
    let Some(id) = child.id().filter(|_| is_in_foreground()) else { return };
    // SAFETY: all zeros is a valid `siginfo_t`, and asking only for a stop reaps nothing.
    unsafe {
        let mut report: libc::siginfo_t = std::mem::zeroed();
        if libc::waitid(libc::P_PID, id, &mut report, libc::WSTOPPED | libc::WNOHANG) == 0
            && report.si_signo != 0
        {
            libc::raise(libc::SIGSTOP);
        }
    }
}

#[cfg(unix)]
fn is_in_foreground() -> bool {
    // SAFETY: both calls only read the state of this process, and a stream that is no terminal
    // gives -1.
    (0..3).any(|stream| unsafe { libc::tcgetpgrp(stream) == libc::getpgrp() })
}

#[cfg(unix)]
fn send(child: &Child, signal: i32) {
    if let Some(id) = child.id() {
        // SAFETY: it touches no memory, and a child that still has an id has not been reaped, so
        // the id is its own.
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
