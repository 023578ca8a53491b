//! What `doctor` finds of the programs that the clients run.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use super::Examination;
use crate::base::paths::resolve;
use crate::base::{programs, state};
use crate::clients::hooks;
use crate::setup::{Chosen, eval};

const REINSTALL: &str = "install all the binaries again (`cargo install --locked --path .`), then \
                         run `codegraph install`";
const VERSION_DEADLINE: Duration = Duration::from_secs(5);

/// Each command comes with the clients that run it.
pub fn registered(findings: &mut Examination, commands: &BTreeMap<String, Vec<Chosen>>) {
    let mut folders = BTreeMap::<PathBuf, BTreeSet<Chosen>>::new();
    let mut are_sound = !commands.is_empty();
    for (command, clients) in commands {
        match working_program(command.trim_matches(['"', '\''])) {
            Ok(path) => {
                let folder = path.parent().unwrap_or(&path).to_owned();
                folders.entry(folder).or_default().extend(clients);
            }
            Err(detail) => {
                let is_shared =
                    !Path::new(command).is_absolute() && programs::on_path(command).is_none();
                findings.fault(
                    "binaries",
                    detail,
                    if is_shared { "add codegraph's folder to PATH" } else { REINSTALL },
                );
                are_sound = false;
            }
        }
    }
    for (folder, clients) in folders.iter().filter(|_| are_sound) {
        findings.ok(
            "binaries",
            format!("version {} in {}", env!("CARGO_PKG_VERSION"), folder.display()),
        );
        match eval::round_trip(folder, clients) {
            Ok(()) => findings
                .ok("hooks", "each one answered a trial call in a scratch repository".into()),
            Err(error) => findings.fault("hooks", format!("{error:#}"), REINSTALL),
        }
    }
}

pub fn path(findings: &mut Examination, clients: &[Chosen]) {
    let Some(folder) = programs::own_folder() else { return };
    let without: Vec<&str> =
        clients.iter().filter(|client| !client.sets_path()).map(|it| it.title()).collect();
    let effect = |otherwise: &str| match without[..] {
        [] => otherwise.to_owned(),
        _ => format!("the agents of {} do not get this one", without.join(", ")),
    };
    match programs::on_path(programs::MAIN) {
        Some(found) if programs::is_own(&found) => {
            findings.ok("PATH", format!("`codegraph` is {}", found.display()))
        }
        Some(other) => findings.warn(
            "PATH",
            format!(
                "`codegraph` is another program, {}; {}",
                other.display(),
                effect("agents get this one all the same")
            ),
            format!("remove it, or put {} before it on PATH", folder.display()),
        ),
        None => findings.warn(
            "PATH",
            format!("`codegraph` is not on your PATH; {}", effect("agents get it all the same")),
            format!("add {} to PATH", folder.display()),
        ),
    }
}

pub fn last_panic(findings: &mut Examination) {
    let path = hooks::panic_file();
    if let Some(message) = state::read_text(&path) {
        let detail = format!("a hook failed, and let its call through: {message}");
        findings.warn("hooks", detail, format!("please report it, then delete {}", path.display()));
    }
}

pub fn located(command: &str) -> Option<PathBuf> {
    if Path::new(command).is_absolute() { Some(command.into()) } else { programs::on_path(command) }
}

/// The file that a registered command runs, if it is there and of this very build.
fn working_program(command: &str) -> Result<PathBuf, String> {
    let path = located(command).ok_or_else(|| format!("{command} is not on PATH"))?;
    if !path.is_file() {
        return Err(format!("{command} is missing"));
    }
    match programs::first_line(Command::new(&path).arg("--version"), "", VERSION_DEADLINE) {
        Some(version) if version == crate::index::build_name() => Ok(resolve(&path)),
        Some(version) => Err(format!(
            "{command} is version {version}, and this is {}",
            crate::index::build_name()
        )),
        None => Err(format!("{command} does not run, or does not tell its version")),
    }
}
