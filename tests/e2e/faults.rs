//! What can befall an indexer: being killed, racing others, a full disk. None may give a wrong
//! answer or a stuck lock.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;
use std::{fs, thread};

use crate::sandbox::{CODEGRAPH, Sandbox, write};

fn chain() -> (Sandbox, PathBuf) {
    let link = |n: usize| {
        let next = n + 1;
        format!(
            "//- src/f{n}.ts\nimport {{ f{next} }} from './f{next}';\nexport function f{n}() {{ \
             f{next}(); }}\n"
        )
    };
    let sandbox = Sandbox::new();
    let root = sandbox.repo("chain", &(0..200).map(link).collect::<String>());
    (sandbox, root)
}

fn add_function(root: &Path, name: &str) {
    write(&root.join(format!("src/{name}.ts")), format!("export function {name}() {{}}\n"));
}

#[test]
fn a_killed_indexer_leaves_nothing_in_the_way() {
    let (sandbox, root) = chain();
    for round in 0..12 {
        let name = format!("added{round}");
        add_function(&root, &name);
        let mut command = sandbox.command(CODEGRAPH, &root);
        let mut indexer = command.args(["index", "--force"]).stdout(Stdio::null()).spawn().unwrap();
        thread::sleep(Duration::from_millis(round * round));
        indexer.kill().unwrap();
        indexer.wait().unwrap();
        let answer = sandbox.codegraph(&root, &["find", &name]).success();
        assert!(
            answer.contains(&format!("src/{name}.ts")) && !answer.contains("Note:"),
            "{answer}"
        );
    }
}

#[test]
fn eight_indexers_and_readers_at_once_all_answer_rightly() {
    let (sandbox, root) = chain();
    thread::scope(|scope| {
        for worker in 0..8 {
            let (sandbox, root) = (&sandbox, &root);
            scope.spawn(move || {
                let name = format!("added{worker}");
                add_function(root, &name);
                if worker % 2 == 0 {
                    sandbox.codegraph(root, &["index", "--force"]).success();
                }
                assert!(
                    sandbox
                        .codegraph(root, &["find", &name])
                        .success()
                        .contains(&format!("src/{name}.ts"))
                );
            });
        }
    });
    let raced = sandbox.codegraph(&root, &["export"]).success();
    fs::remove_dir_all(&sandbox.state).unwrap();
    assert_eq!(raced, sandbox.codegraph(&root, &["export"]).success());
}

#[cfg(unix)]
#[test]
fn a_full_disk_still_gets_a_fresh_answer() {
    let (sandbox, root) = chain();
    sandbox.codegraph(&root, &["index"]).success();
    add_function(&root, "addedLate");
    // Past this limit every write fails, as it does on a full disk.
    let script = "trap '' XFSZ; ulimit -f 1; exec \"$0\" find addedLate";
    let answer =
        crate::sandbox::run(sandbox.command("sh", &root).args(["-c", script, CODEGRAPH]), "")
            .success();
    assert!(answer.contains("src/addedLate.ts") && answer.contains("not saved"), "{answer}");
    let answer = sandbox.codegraph(&root, &["find", "addedLate"]).success();
    assert!(answer.contains("src/addedLate.ts") && !answer.contains("not saved"), "{answer}");
}

#[test]
fn a_new_worktree_parses_only_what_its_siblings_have_not() {
    let (sandbox, root) = chain();
    sandbox.codegraph(&root, &["index"]).success();
    sandbox.git(&root, &["worktree", "add", "-q", "../topic"]);
    let topic = sandbox.dir.join("topic");
    add_function(&topic, "onlyInTopic");
    let report: serde_json::Value =
        serde_json::from_str(&sandbox.codegraph(&topic, &["index", "--json"]).success()).unwrap();
    assert_eq!(report["parsed"], 1, "{report}");
    assert_eq!(sandbox.codegraph(&root, &["find", "onlyInTopic"]).code, Some(1));
}
