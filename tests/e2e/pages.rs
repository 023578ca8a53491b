//! Where `map` and `dashboard` write, and what they start. `tests/node/pages.test.js` drives the
//! pages themselves.

use std::fs;

use crate::hooks::SHOP;
use crate::sandbox::{Sandbox, write};

#[test]
fn a_page_holds_no_denied_file_and_leaves_the_repository_clean() {
    let sandbox = Sandbox::new();
    let root = sandbox.repo("shop", SHOP);
    write(
        &sandbox.home.join(".claude/settings.json"),
        r#"{"permissions": {"deny": ["Read(./src/vault/**)"]}}"#,
    );
    for command in ["map", "dashboard"] {
        sandbox.codegraph(&root, &[command, "--no-open"]).success();
        sandbox.codegraph(&root, &[command, "--no-open", "--out", "../page.html"]).success();
        let page = fs::read_to_string(sandbox.dir.join("page.html")).unwrap();
        assert!(page.contains("src/money.ts") && !page.contains("vault"));

        let refused = sandbox.codegraph(&root, &[command, "--out", "missing/page.html"]);
        let named = format!("missing{}page.html", std::path::MAIN_SEPARATOR);
        assert!(refused.code == Some(2) && refused.stderr.contains(&named), "{refused:?}");
    }
    assert_eq!(sandbox.git(&root, &["status", "--porcelain"]), "");
}

#[cfg(target_os = "linux")]
#[test]
fn the_page_is_opened_unless_that_is_declined() {
    use std::os::unix::fs::PermissionsExt;
    use std::time::Duration;

    use crate::sandbox::{CODEGRAPH, run};

    let sandbox = Sandbox::new();
    let (root, browser) = (sandbox.repo("shop", SHOP), sandbox.dir.join("browser"));
    write(&browser, "#!/bin/sh\necho \"$1\" >> \"$0.log\"\n");
    fs::set_permissions(&browser, fs::Permissions::from_mode(0o755)).unwrap();
    for arguments in [&["dashboard", "--no-open"][..], &["map", "--out", "a b.html"]] {
        run(sandbox.command(CODEGRAPH, &root).env("BROWSER", &browser).args(arguments), "")
            .success();
    }
    let opened = (0..500).find_map(|_| {
        std::thread::sleep(Duration::from_millis(20));
        fs::read_to_string(browser.with_extension("log")).ok().filter(|log| !log.is_empty())
    });
    assert_eq!(opened, Some(format!("{}\n", root.join("a b.html").display())));
}
