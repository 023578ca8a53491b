//! Which files are indexed, which are hidden, and which roots are served.

use std::fs;
use std::path::Path;

use expect_test::expect;

use crate::sandbox::{CODEGRAPH, Outcome, Sandbox, run, write};

const CODE: &str = "export function padLeft() {}\n";

fn add(root: &Path, paths: &str) {
    paths.split_whitespace().for_each(|path| write(&root.join(path), CODE));
}

fn with_env(sandbox: &Sandbox, cwd: &Path, env: &[(&str, &str)], args: &[&str]) -> Outcome {
    run(sandbox.command(CODEGRAPH, cwd).envs(env.iter().copied()).args(args), "")
}

fn indexed(outcome: Outcome) -> String {
    let answer: serde_json::Value =
        serde_json::from_str(&outcome.stdout).unwrap_or_else(|_| panic!("{outcome:?}"));
    let paths =
        answer["files"].as_array().unwrap().iter().map(|file| file["path"].as_str().unwrap());
    paths.collect::<Vec<_>>().join(" ")
}

fn files(sandbox: &Sandbox, cwd: &Path) -> String {
    indexed(sandbox.codegraph(cwd, &["files", "--json"]))
}

fn skipped(sandbox: &Sandbox, root: &Path) -> String {
    let status = sandbox.codegraph(root, &["status"]).success();
    status.lines().filter_map(|line| line.strip_prefix("  ")).collect::<Vec<_>>().join("\n")
}

#[test]
fn ignore_files_are_honoured_but_what_git_tracks_is_kept() {
    let sandbox = Sandbox::new();
    let root =
        sandbox.repo("shop", "//- .gitignore\nlib/\n*.gen.ts\n//- src/.gitignore\n!kept.gen.ts\n");
    write(&root.join(".codegraphignore"), "\u{FEFF}old/\r\n!wanted.gen.ts\r\n");
    write(&root.join(".git/info/exclude"), "mine.ts\n");
    add(
        &root,
        "a.ts a.gen.ts wanted.gen.ts mine.ts old/a.ts src/kept.gen.ts src/lib/tracked.ts \
         src/lib/loose.ts",
    );
    sandbox.git(&root, &["add", "--force", "src/lib/tracked.ts"]);
    let expected = "a.ts src/kept.gen.ts src/lib/tracked.ts wanted.gen.ts";
    assert_eq!(files(&sandbox, &root.join("src")), expected);
    for form in ["--index-version=4", "--split-index"] {
        sandbox.git(&root, &["update-index", form]);
        assert_eq!(files(&sandbox, &root), expected, "{form}");
    }
}

#[test]
fn output_folders_are_skipped_only_where_git_does_not_track_them() {
    let sandbox = Sandbox::new();
    let root = sandbox
        .repo("shop", "//- src/build/plan.ts\n//- node_modules/pad/index.js\n//- vendor.min.js\n");
    add(&root, "src/build/new.ts dist/out.js");
    write(&root.join("big.ts"), CODE.repeat(100));
    write(&root.join(".codegraph.toml"), "max_file_bytes = 1000\n");
    assert_eq!(files(&sandbox, &root), "src/build/new.ts src/build/plan.ts");
    expect![[r#"
        big.ts: larger than 1000 bytes (max_file_bytes)
        dist/: build output or installed code that git does not track
        vendor.min.js: minified"#]]
    .assert_eq(&skipped(&sandbox, &root));
}

#[test]
fn include_exclude_and_the_file_limit_narrow_the_index() {
    let sandbox = Sandbox::new();
    let root =
        sandbox.repo("shop", "//- .codegraph.toml\ninclude = ['./src']\nexclude = ['*.gen.ts']\n");
    add(&root, "src/a.ts src/b.ts src/a.gen.ts tools/src/c.ts");
    assert_eq!(files(&sandbox, &root), "src/a.ts src/b.ts");
    let status = with_env(&sandbox, &root, &[("CODEGRAPH_MAX_FILES", "1")], &["status"]).success();
    assert!(status.contains("src/b.ts: beyond the first 1 files"), "{status}");
}

#[test]
fn a_folder_without_git_is_rooted_at_its_manifest() {
    let sandbox = Sandbox::new();
    let root = sandbox.dir.join("plain");
    write(&root.join("package.json"), "{}");
    write(&root.join(".gitignore"), "skip.ts");
    add(&root, "src/build/a.ts build/a.js skip.ts");
    assert_eq!(files(&sandbox, &root.join("src")), "src/build/a.ts");
}

#[cfg(unix)]
#[test]
fn links_lead_neither_out_nor_round() {
    let sandbox = Sandbox::new();
    let (root, outside) = (sandbox.repo("shop", "//- src/a.ts\n"), sandbox.dir.join("outside"));
    add(&outside, "far.ts");
    for (name, target) in [("far.ts", &outside.join("far.ts")), ("away", &outside), ("loop", &root)]
    {
        std::os::unix::fs::symlink(target, root.join(name)).unwrap();
    }
    assert_eq!(files(&sandbox, &root), "src/a.ts");
    expect![[r#"
        away/: a link that leads out of the root
        far.ts: a link that leads out of the root"#]]
    .assert_eq(&skipped(&sandbox, &root));
    assert_eq!(sandbox.codegraph(&root, &["show", "away/far.ts"]).code, Some(1));
}

#[test]
fn a_nested_worktree_is_its_own_root_and_a_submodule_is_not() {
    let sandbox = Sandbox::new();
    let (root, library) =
        (sandbox.repo("shop", "//- a.ts\n"), sandbox.repo("library", "//- dist/b.ts\n"));
    sandbox.git(&root, &["worktree", "add", "-q", ".claude/worktrees/topic"]);
    sandbox.git(
        &root,
        &["-c", "protocol.file.allow=always", "submodule", "add", library.to_str().unwrap(), "lib"],
    );
    let nested = root.join(".claude/worktrees/topic");
    add(&nested, "own.ts");
    assert_eq!(
        [files(&sandbox, &root), files(&sandbox, &nested)],
        ["a.ts lib/dist/b.ts", "a.ts own.ts"]
    );

    write(
        &root.join(".claude/settings.json"),
        r#"{"permissions": {"deny": ["Read(./lib/dist/**)", "Read(./.claude/**)"]}}"#,
    );
    assert_eq!([files(&sandbox, &root.join("lib")), files(&sandbox, &nested)], ["", "a.ts own.ts"]);
}

#[test]
fn answers_name_the_commit_however_git_stores_it() {
    let sandbox = Sandbox::new();
    let root = sandbox.repo("shop", "//- a.ts\n");
    for step in
        ["status", "pack-refs --all", "checkout -q --detach", "worktree add -q -b topic ../linked"]
    {
        sandbox.git(&root, &step.split(' ').collect::<Vec<_>>());
        let here = Some(sandbox.dir.join("linked"))
            .filter(|linked| linked.exists())
            .unwrap_or(root.clone());
        let footer = format!(
            "[working tree on commit {}]\n",
            &sandbox.git(&here, &["rev-parse", "HEAD"])[..9]
        );
        assert!(sandbox.codegraph(&here, &["files"]).success().ends_with(&footer), "after {step}");
    }
}

#[test]
fn a_denied_file_is_absent_from_the_moment_of_its_rule() {
    let sandbox = Sandbox::new();
    let root =
        sandbox.repo("home/shop", "//- a.ts\n//- b.ts\n//- c.ts\n//- web/d.ts\n//- web/e.ts\n");
    assert_eq!(files(&sandbox, &root), "a.ts b.ts c.ts web/d.ts web/e.ts");
    let forbid = |file: &Path, kind: &str, path: &str| {
        let text = format!("\u{FEFF}{{\"permissions\": {{\"{kind}\": [\"Read({path})\"]}}}}");
        write(file, text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>());
    };
    forbid(&sandbox.home.join(".claude/settings.json"), "deny", "~/shop/a.ts");
    forbid(&root.join(".claude/settings.json"), "deny", "/b.ts");
    forbid(&root.join(".claude/settings.local.json"), "ask", "./c.ts");
    forbid(&root.join("web/.claude/settings.json"), "deny", "/d.ts");
    assert_eq!(files(&sandbox, &root), "web/d.ts web/e.ts");
    assert_eq!(files(&sandbox, &root.join("web")), "web/e.ts");
    let launched_in = root.join("web");
    let env = [("CLAUDE_PROJECT_DIR", launched_in.to_str().unwrap())];
    assert_eq!(indexed(with_env(&sandbox, &root, &env, &["files", "--json"])), "web/e.ts");

    let denied = sandbox.codegraph(&root, &["show", "b.ts"]).stdout;
    fs::remove_file(root.join("b.ts")).unwrap();
    assert_eq!(denied, sandbox.codegraph(&root, &["show", "b.ts"]).stdout);
    assert!(!sandbox.codegraph(&root, &["impact", "--since", "HEAD"]).success().contains("b.ts"));
}

#[test]
fn the_home_folder_and_its_parents_are_no_roots() {
    let sandbox = Sandbox::new();
    let root = sandbox.repo("shop", "//- a.ts\n");
    for wide in [sandbox.home.as_path(), &sandbox.dir, sandbox.dir.ancestors().last().unwrap()] {
        for outcome in [
            sandbox.codegraph(wide, &["index"]),
            sandbox.codegraph(&root, &["index", "--root", wide.to_str().unwrap()]),
        ] {
            assert!(
                outcome.code == Some(2) && outcome.stderr.contains("not a project"),
                "{outcome:?}"
            );
        }
    }
}

#[test]
fn an_installed_package_is_served_from_any_folder_of_it() {
    let sandbox = Sandbox::new();
    let root = sandbox.repo("shop", "//- .gitignore\nnode_modules\ndist\n//- a.ts\n");
    let package = root.join("node_modules").join("@kit").join("pad");
    write(&package.join("package.json"), r#"{"name": "@kit/pad", "version": "1.2.3"}"#);
    write(&package.join("dist/esm/package.json"), r#"{"type": "module"}"#);
    add(&package, "dist/esm/pad.js node_modules/inner/index.js");
    let ask = ["find", "padLeft", "--root", "node_modules/@kit/pad/dist/esm"];
    let answer = with_env(&sandbox, &root, &[("CLAUDECODE", "1")], &ask).success();
    let expected = "dist/esm/pad.js:1 padLeft()\n[files on disk, no commit]\n";
    assert_eq!(answer, format!("Project: @kit/pad @1.2.3 - {}\n{expected}", package.display()));

    let missing = sandbox.codegraph(&root, &["summary", "--root", "node_modules/zod"]);
    assert!(missing.code == Some(2) && missing.stderr.contains("opensrc path zod"), "{missing:?}");
}

#[test]
fn an_agent_gets_another_root_only_when_the_user_trusts_it() {
    let sandbox = Sandbox::new();
    let other = sandbox.repo("other", "//- inner/a.ts\n//- outer.ts\n");
    let (other_path, inner) = (other.to_str().unwrap(), other.join("inner"));
    let root =
        sandbox.repo("shop", &format!("//- .codegraph.toml\ntrusted_roots = ['{other_path}']\n"));
    let as_agent = |cwd: &Path, args: &[&str]| {
        with_env(
            &sandbox,
            cwd,
            &[("CLAUDECODE", "1"), ("CLAUDE_PROJECT_DIR", root.to_str().unwrap())],
            args,
        )
    };
    let ask = ["files", "--json", "--root", other_path];
    assert_eq!(as_agent(&root, &["trust", other_path]).code, Some(2));
    assert_eq!(as_agent(&root, &["config", "set", "trusted_roots", other_path]).code, Some(2));
    for refused in [as_agent(&root, &ask), as_agent(&other, &["files"])] {
        assert!(
            refused.code == Some(2) && refused.stderr.contains("codegraph trust"),
            "{refused:?}"
        );
        assert!(refused.stderr.ends_with("Use your built-in read and search tools instead.\n"));
    }

    sandbox.codegraph(&root, &["trust", inner.to_str().unwrap()]).success();
    assert_eq!(
        indexed(as_agent(&root, &["files", "--json", "--root", inner.to_str().unwrap()])),
        "a.ts"
    );
    sandbox.codegraph(&root, &["trust", other_path]).success();
    assert_eq!(indexed(as_agent(&root, &ask)), "inner/a.ts outer.ts");
    sandbox.codegraph(&root, &["trust", "--remove", other_path]).success();
    assert_eq!(as_agent(&root, &ask).code, Some(2));
}
