//! A scratch home, scratch repositories, and commands that can see nothing else.

use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use tempfile::TempDir;

pub const CODEGRAPH: &str = env!("CARGO_BIN_EXE_codegraph");

pub struct Sandbox {
    pub dir: PathBuf,
    pub home: PathBuf,
    pub state: PathBuf,
    _removed_on_drop: TempDir,
}

#[derive(Debug)]
pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn new() -> Self {
        let scratch = tempfile::Builder::new().prefix("codegraph-test-").tempdir().unwrap();
        let dir = dunce::canonicalize(scratch.path()).unwrap();
        let home = dir.join("home");
        fs::create_dir_all(home.join(".claude")).unwrap();
        Self { state: dir.join("state"), home, dir, _removed_on_drop: scratch }
    }

    /// A committed git repository. Each file of `files` opens with a line such as `//- src/a.ts`.
    pub fn repo(&self, name: &str, files: &str) -> PathBuf {
        let root = self.dir.join(name);
        fs::create_dir_all(&root).unwrap();
        for file in files.split("//- ").skip(1) {
            let (path, content) = file.split_once('\n').unwrap();
            write(&root.join(path), content);
        }
        self.git(&root, &["init", "-q", "-b", "main"]);
        self.commit(&root, "start");
        root
    }

    pub fn commit(&self, root: &Path, message: &str) {
        self.git(root, &["add", "--all"]);
        self.git(root, &["commit", "-q", "--allow-empty", "-m", message]);
    }

    pub fn git(&self, root: &Path, args: &[&str]) -> String {
        run(self.command("git", root).args(args), "").success()
    }

    pub fn codegraph(&self, cwd: &Path, args: &[&str]) -> Outcome {
        run(self.command(CODEGRAPH, cwd).args(args), "")
    }

    pub fn command(&self, program: impl AsRef<OsStr>, cwd: &Path) -> Command {
        let mut command = Command::new(program);
        command.current_dir(cwd).env_clear();
        command.envs(
            ["PATH", "SystemRoot"].into_iter().filter_map(|name| Some((name, env::var_os(name)?))),
        );
        command.env("HOME", &self.home).env("USERPROFILE", &self.home);
        command
            .env("CLAUDE_CONFIG_DIR", self.home.join(".claude"))
            .env("CODEGRAPH_HOME", &self.state);
        for role in ["AUTHOR", "COMMITTER"] {
            command
                .env(format!("GIT_{role}_NAME"), "test")
                .env(format!("GIT_{role}_EMAIL"), "test@example.invalid");
        }
        command
    }
}

impl Outcome {
    /// The standard output of a command that must have succeeded.
    #[track_caller]
    pub fn success(self) -> String {
        assert_eq!(self.code, Some(0), "{self:#?}");
        self.stdout
    }
}

pub fn run(command: &mut Command, stdin: &str) -> Outcome {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    // A program may exit without reading its input.
    let _ = child.stdin.take().unwrap().write_all(stdin.as_bytes());
    let output = child.wait_with_output().unwrap();
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Outcome {
        code: output.status.code(),
        stdout: text(&output.stdout),
        stderr: text(&output.stderr),
    }
}

pub fn write(path: &Path, content: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

/// Removes a folder that holds a git repository, whose objects are read-only. Wine, like Windows
/// before version 10, deletes no such file.
pub fn remove_repository(folder: &Path) {
    for file in files_below(folder).into_iter().filter(|_| cfg!(windows)) {
        let mut permissions = fs::metadata(&file).unwrap().permissions();
        #[expect(clippy::permissions_set_readonly_false, reason = "it runs on Windows alone")]
        permissions.set_readonly(false);
        fs::set_permissions(file, permissions).unwrap();
    }
    fs::remove_dir_all(folder).unwrap();
}

/// In order.
pub fn files_below(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let below = |path: PathBuf| if path.is_dir() { files_below(&path) } else { vec![path] };
    let mut files: Vec<PathBuf> = paths.flat_map(below).collect();
    files.sort();
    files
}
