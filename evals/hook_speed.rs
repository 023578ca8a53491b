//! What a passing PreToolUse call costs: as a whole process against `true`, and in-process from
//! event to verdict.
//!
//! `cargo bench --bench hook_speed [-- ROOT FILE]`, where FILE is a small source file of the
//! repository at ROOT. Without them it generates a repository. It exits 1 when a target is missed.

use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde_json::json;

const HOOK: &str = env!("CARGO_BIN_EXE_codegraph-pre-tool-use");
const MOST_TIMES_TRUE: f64 = 2.5;
const MOST_IN_PROCESS: Duration = Duration::from_micros(100);
const GENERATED_FILES: usize = 5000;
const ROUNDS: usize = 1000;
/// Set in the second run of this program, which has a scratch home.
const SCRATCH: &str = "HOOK_SPEED_SCRATCH";

fn main() -> Result<ExitCode> {
    let arguments: Vec<String> =
        env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let Some(scratch) = env::var_os(SCRATCH).map(PathBuf::from) else {
        let scratch = tempfile::tempdir()?;
        let mut again = Command::new(env::current_exe()?);
        again.args(arguments).env_clear().envs(env::var_os("PATH").map(|path| ("PATH", path)));
        again.env(SCRATCH, scratch.path()).env("HOME", scratch.path().join("home"));
        let status = again.env("CODEGRAPH_HOME", scratch.path().join("state")).status()?;
        return Ok(if status.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE });
    };
    let (root, file) = match &arguments[..] {
        [root, file] => (dunce::canonicalize(root)?, file.as_str()),
        _ => (generate(&scratch.join("repository"))?, "src/7/2507.ts"),
    };
    println!("{:16}{:>12}{:>12}{:>8}{:>14}", "rule", "process", "true", "ratio", "in-process");
    let mut is_on_target = index_and_measure(&root, file, &scratch)?;
    // Only a repository of its own making is edited.
    if root.starts_with(dunce::canonicalize(&scratch)?) {
        println!("after an edit, with an overlay:");
        fs::write(root.join("src/8/8.ts"), "export function edited() {}\n")?;
        is_on_target &= index_and_measure(&root, file, &scratch)?;
    }
    Ok(if is_on_target { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn index_and_measure(root: &Path, file: &str, scratch: &Path) -> Result<bool> {
    let mut index = Command::new(env!("CARGO_BIN_EXE_codegraph"));
    let indexed = index.arg("index").current_dir(root).stdout(Stdio::null()).status()?;
    ensure!(indexed.success(), "could not index {}", root.display());

    let calls = [
        ("other-program", "Bash", json!({"command": "npm test 2>&1 | tail -20"})),
        ("small-file", "Read", json!({"file_path": root.join(file)})),
        ("unknown-name", "Bash", json!({"command": "grep -rn noSuchNameAnywhere ."})),
    ];
    let mut is_on_target = true;
    for (rule, tool, input) in calls {
        let event = json!({
            "session_id": "bench", "cwd": root, "hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": input,
        });
        is_on_target &= measure(rule, &event.to_string(), &scratch.join("event.json"))?;
    }
    Ok(is_on_target)
}

fn measure(rule: &str, event: &str, event_file: &Path) -> Result<bool> {
    let decided = codegraph::hooks::pre_tool_use_rule(event);
    ensure!(decided == rule, "the call meant to pass by {rule} got {decided}");
    fs::write(event_file, event)?;
    let floor = ["/bin/true", "/usr/bin/true"].into_iter().find(|path| Path::new(path).exists());
    let programs = [HOOK, floor.context("there is no `true` to compare with")?];
    let mut samples = [Vec::new(), Vec::new()];
    // They take turns, so that a busy machine slows both alike.
    for turn in 0..2 * ROUNDS {
        let mut command = Command::new(programs[turn % 2]);
        command.stdin(fs::File::open(event_file)?).stdout(Stdio::null());
        let start = Instant::now();
        ensure!(command.status()?.success(), "{} failed", programs[turn % 2]);
        samples[turn % 2].push(start.elapsed());
    }
    let [process, floor] = samples.map(median);
    let decide = |_| {
        let start = Instant::now();
        black_box(codegraph::hooks::pre_tool_use_rule(black_box(event)));
        start.elapsed()
    };
    let (in_process, ratio) =
        (median((0..ROUNDS).map(decide).collect()), process.div_duration_f64(floor));
    println!("{rule:16}{process:>12.0?}{floor:>12.0?}{ratio:>8.2}{in_process:>14.1?}");
    Ok(ratio <= MOST_TIMES_TRUE && in_process < MOST_IN_PROCESS)
}

fn median(mut samples: Vec<Duration>) -> Duration {
    samples.sort_unstable();
    samples[samples.len() / 2]
}

fn generate(root: &Path) -> Result<PathBuf> {
    for file in 0..GENERATED_FILES {
        let folder = root.join(format!("src/{}", file % 50));
        let function = |n| {
            format!("export function step{file}x{n}(a: number) {{\n  return step{file}x0(a);\n}}\n")
        };
        fs::create_dir_all(&folder)?;
        fs::write(folder.join(format!("{file}.ts")), (0..20).map(function).collect::<String>())?;
    }
    ensure!(
        Command::new("git").args(["init", "-q"]).current_dir(root).status()?.success(),
        "git init failed"
    );
    Ok(dunce::canonicalize(root)?)
}
