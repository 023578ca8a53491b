//! Search by meaning: getting the model, and ranking with the real one.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::PathBuf;
use std::{env, fs, thread};

use crate::sandbox::{CODEGRAPH, Sandbox, run, write};

const ZOO: &str = "
//- zoo.py
def feed_puppies(): ...
def mend_bicycle(): ...
def compute_interest(): ...
";

#[test]
fn the_want_of_a_model_is_said_once_and_keywords_serve() {
    let sandbox = Sandbox::new();
    let root = sandbox.repo("zoo", ZOO);
    let [first, second] =
        ["search", "explore"].map(|it| sandbox.codegraph(&root, &[it, "bicycles"]).success());
    assert!(first.contains("model fetch") && first.contains("mend_bicycle"), "{first}");
    assert!(!second.contains("model fetch") && second.contains("mend_bicycle"), "{second}");
    assert!(
        sandbox.codegraph(&root, &["index", "--embed"]).stderr.contains("codegraph model fetch")
    );
}

#[test]
fn a_mirror_is_asked_and_a_wrong_file_is_refused() {
    let mirror = TcpListener::bind("127.0.0.1:0").unwrap();
    let endpoint = format!("http://{}/hub/", mirror.local_addr().unwrap());
    let asked = thread::spawn(move || {
        let (mut stream, _) = mirror.accept().unwrap();
        let head = Vec::from_iter(
            BufReader::new(&stream).lines().map(Result::unwrap).take_while(|it| !it.is_empty()),
        );
        stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 2\r\n\r\n{}").unwrap();
        head[0].clone()
    });
    let sandbox = Sandbox::new();
    let outcome = run(
        sandbox
            .command(CODEGRAPH, &sandbox.dir)
            .env("HF_ENDPOINT", endpoint)
            .args(["model", "fetch"]),
        "",
    );
    assert!(
        outcome.code == Some(2) && outcome.stderr.contains("not the expected file"),
        "{outcome:?}"
    );
    assert!(
        asked
            .join()
            .unwrap()
            .starts_with("GET /hub/sentence-transformers/all-MiniLM-L6-v2/resolve/main/")
    );
}

#[test]
#[ignore = "needs the model; .ci/run fetches it"]
fn the_real_model_finds_what_shares_no_word_and_keeps_up_with_edits() {
    let model = env::var("CODEGRAPH_TEST_MODEL")
        .expect("set CODEGRAPH_TEST_MODEL to the folder of the model");
    let sandbox = Sandbox::new();
    let root = sandbox.repo("zoo", ZOO);
    let codegraph = |args: &[&str]| sandbox.codegraph(&root, args);
    let best =
        |command, text| codegraph(&[command, text]).success().lines().take(2).collect::<String>();
    assert_eq!(codegraph(&["search", "hungry dogs"]).code, Some(1));

    let fetched = codegraph(&["model", "fetch", "--from", &model, "--json"]).success();
    assert!(codegraph(&["index", "--embed", "--json"]).success().contains(r#""embedded":3"#));
    assert!(best("search", "hungry dogs").starts_with("zoo.py:1 "));
    let answer = codegraph(&["explore", "Where is a broken bike repaired?"]).success();
    assert!(answer.contains("mend_bicycle zoo.py:2\n2\tdef mend_bicycle"), "{answer}");

    write(&root.join("garden.py"), "def water_roses(): ...\n");
    assert!(best("search", "thirsty flowers").starts_with("garden.py:1 "));
    assert!(codegraph(&["index", "--embed", "--json"]).success().contains(r#""embedded":0"#));
    codegraph(&["note", "add", "The physician visits on Mondays."]).success();
    assert!(best("search", "doctor appointment").contains("physician"));

    let folder = PathBuf::from(
        serde_json::from_str::<serde_json::Value>(&fetched).unwrap()["folder"].as_str().unwrap(),
    );
    fs::write(folder.join("model.safetensors"), "damaged").unwrap();
    let text = best("search", "bicycle");
    assert!(text.contains("the model is damaged") && text.contains("mend_bicycle"), "{text}");
}
