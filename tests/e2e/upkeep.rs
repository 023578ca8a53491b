//! `config`, `status`, `clean` and `watch`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::mpsc::channel;
use std::time::{Duration, SystemTime};

use crate::sandbox::{CODEGRAPH, Sandbox, remove_repository, run, write};

const FILES: &str = "//- src/a.ts\nexport function one() {}\n";

#[test]
fn config_says_where_each_value_comes_from() {
    let sandbox = Sandbox::new();
    let root = sandbox.repo("shop", "//- .codegraph.toml\nmin_lines = 20\n");
    for setting in [["min_lines", "10"], ["mode", "strict"], ["auto_index", "no"]] {
        sandbox.codegraph(&sandbox.home, &[&["config", "set"][..], &setting].concat()).success();
    }
    let shown =
        run(sandbox.command(CODEGRAPH, &root).env("CODEGRAPH_MODE", "advise").arg("config"), "")
            .success();
    for (value, origin) in [
        ("mode = \"advise\"", "CODEGRAPH_MODE"),
        ("min_lines = 20", ".codegraph.toml:1"),
        ("auto_index = false", "config.toml:3"),
        ("max_files = 200000", "default"),
    ] {
        assert!(
            shown.lines().any(|line| line.starts_with(value) && line.ends_with(origin)),
            "{value} in {shown}"
        );
    }
}

#[test]
fn setting_an_option_keeps_the_rest_of_the_file() {
    let sandbox = Sandbox::new();
    let root = sandbox.repo("shop", FILES);
    let file = root.join(".codegraph.toml");
    let text = |lines: u32| {
        format!("\u{FEFF}# Ours.\r\nmin_lines  =  {lines} # tuned\r\nmode = 'off'\r\n")
    };
    write(&file, text(5));
    sandbox.codegraph(&root, &["config", "set", "--project", "min_lines", "70"]).success();
    assert_eq!(fs::read_to_string(&file).unwrap(), text(70));

    for (content, key, value) in
        [(&*text(5), "mode", "loud"), (&text(5), "mood", "off"), ("mode = [", "mode", "off")]
    {
        write(&file, content);
        assert_eq!(
            sandbox.codegraph(&root, &["config", "set", "--project", key, value]).code,
            Some(2)
        );
        assert_eq!(fs::read_to_string(&file).unwrap(), content);
    }
}

#[test]
fn a_misspelt_option_is_a_warning_beside_the_answer() {
    let sandbox = Sandbox::new();
    let root = sandbox.repo("shop", &format!("{FILES}//- .codegraph.toml\n\nexclud = ['src']\n"));
    let outcome = sandbox.codegraph(&root, &["find", "one"]);
    assert!(outcome.stderr.contains(".codegraph.toml:2: unknown option `exclud`"), "{outcome:?}");
    assert!(outcome.success().contains("src/a.ts"));
}

#[test]
fn without_auto_index_only_index_builds_and_queries_still_refresh() {
    let sandbox = Sandbox::new();
    let root = sandbox.repo("shop", &format!("{FILES}//- .codegraph.toml\nauto_index = false\n"));
    let refused = sandbox.codegraph(&root, &["find", "one"]);
    assert!(refused.code == Some(2) && refused.stderr.contains("codegraph index"), "{refused:?}");
    sandbox.codegraph(&root, &["index"]).success();
    write(&root.join("b.ts"), "export function two() {}\n");
    sandbox.codegraph(&root, &["find", "two"]).success();
}

#[test]
fn status_builds_nothing_and_clean_removes_only_its_own_index() {
    let sandbox = Sandbox::new();
    let (root, other) =
        (sandbox.repo("shop", &format!("{FILES}//- b.pas\n")), sandbox.repo("other", FILES));
    let status = |root| sandbox.codegraph(root, &["status"]).success();
    assert!(status(&root).contains("Index: none") && !sandbox.state.exists());
    for root in [&root, &other] {
        sandbox.codegraph(root, &["index"]).success();
    }
    assert!(
        ["Index: fresh", "1 file, 1 symbol", ".pas 1"]
            .iter()
            .all(|part| status(&root).contains(part))
    );
    sandbox.codegraph(&root, &["clean"]).success();
    assert!(status(&root).contains("Index: none") && status(&other).contains("Index: fresh"));
}

#[test]
fn an_index_whose_root_is_gone_is_removed_on_request_and_by_itself() {
    let sandbox = Sandbox::new();
    let indexes = sandbox.state.join("cache/indexes");
    let count = || {
        fs::read_dir(&indexes)
            .unwrap()
            .filter(|entry| entry.as_ref().unwrap().path().is_dir())
            .count()
    };
    let roots = ["kept", "first", "second"].map(|name| sandbox.repo(name, FILES));
    for root in &roots {
        sandbox.codegraph(root, &["index"]).success();
    }
    remove_repository(&roots[1]);
    assert!(sandbox.codegraph(&sandbox.home, &["clean", "--stale"]).success().contains("first"));
    assert_eq!(count(), 2);

    remove_repository(&roots[2]);
    let mark = fs::File::options().write(true).open(indexes.join("pruned")).unwrap();
    mark.set_modified(SystemTime::now() - Duration::from_secs(2 * 24 * 60 * 60)).unwrap();
    // Windows does not replace a file that is open.
    drop(mark);
    sandbox.codegraph(&roots[0], &["index", "--force"]).success();
    assert_eq!(count(), 1);
}

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

#[test]
fn watch_follows_new_folders_with_events_and_without() {
    for args in [&["watch"][..], &["watch", "--poll"]] {
        let sandbox = Sandbox::new();
        let root = sandbox.repo("shop", FILES);
        let mut watcher = Running(
            sandbox.command(CODEGRAPH, &root).args(args).stdout(Stdio::piped()).spawn().unwrap(),
        );
        let (output, (sender, lines)) =
            (BufReader::new(watcher.0.stdout.take().unwrap()), channel());
        std::thread::spawn(move || {
            output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        let wait_for = |text: &str| {
            while !lines.recv_timeout(Duration::from_secs(60)).unwrap().contains(text) {}
        };
        wait_for("Watching 1 file");
        write(&root.join("new/deep/b.ts"), "");
        wait_for("Watching 2 files");
        write(&root.join("new/deep/c.ts"), "");
        wait_for("Watching 3 files");
    }
}
