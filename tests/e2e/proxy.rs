//! `proxy`, `wrap` and `install --proxy`, always in front of a stand-in upstream on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::{fs, thread};

use serde_json::{Value, json};

use crate::sandbox::{CODEGRAPH, Sandbox, files_below, run, write};

const OK: &str = "HTTP/1.1 200 OK\r\nconnection: close\r\n\r\n";
const REFUSED: &str = "HTTP/1.1 400 Bad Request\r\nconnection: close\r\n\r\n";
const POST: &str =
    "POST /v1/messages?beta=true HTTP/1.1\r\nhost: localhost\r\nx-api-key: not-a-key";

/// The test plays the API itself, one request at a time.
struct Upstream {
    url: String,
    connections: Receiver<TcpStream>,
}

impl Upstream {
    fn new() -> Self {
        let (listener, (sender, connections)) =
            (TcpListener::bind("127.0.0.1:0").unwrap(), channel());
        let url = format!("http://{}", listener.local_addr().unwrap());
        thread::spawn(move || {
            listener.incoming().flatten().try_for_each(|stream| sender.send(stream))
        });
        Self { url, connections }
    }

    /// The head and the body of the next request, and the connection, on which `reply` is written.
    fn answer(&self, reply: &str) -> (String, String, TcpStream) {
        let mut stream = self.connections.recv_timeout(std::time::Duration::from_secs(30)).unwrap();
        let mut reader = BufReader::new(&stream);
        let head: Vec<String> =
            (&mut reader).lines().map(Result::unwrap).take_while(|it| !it.is_empty()).collect();
        let length =
            head.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
        let body = std::io::read_to_string(reader.take(length.unwrap_or(0))).unwrap();
        stream.write_all(reply.as_bytes()).unwrap();
        (head.join("\n"), body, stream)
    }
}

struct Proxy {
    process: Child,
    port: u16,
}

impl Proxy {
    fn start(sandbox: &Sandbox, upstream: &str, flags: &[&str]) -> Self {
        let mut command = sandbox.command(CODEGRAPH, &sandbox.home);
        command.args(["proxy", "--port", "0", "--upstream", upstream]).args(flags);
        let mut process = command.stderr(Stdio::piped()).spawn().unwrap();
        let announced =
            BufReader::new(process.stderr.take().unwrap()).lines().next().unwrap().unwrap();
        let port = announced.split([':', ' ']).find_map(|word| word.parse().ok()).unwrap();
        Self { process, port }
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        let _ = (self.process.kill(), self.process.wait());
    }
}

fn send(port: u16, head: &str, body: &str) -> TcpStream {
    let mut stream = TcpStream::connect(("127.0.0.1", port)).unwrap();
    let request =
        format!("{head}\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{body}", body.len());
    stream.write_all(request.as_bytes()).unwrap();
    stream
}

fn reply(stream: TcpStream) -> String {
    std::io::read_to_string(stream).unwrap()
}

fn health(port: u16) -> Value {
    let reply = reply(send(port, "GET /codegraph-proxy/health HTTP/1.1\r\nhost: 127.0.0.1", ""));
    serde_json::from_str(reply.split_once("\r\n\r\n").unwrap().1).unwrap()
}

/// A request in which one long result comes this many times.
fn repeating(times: usize) -> String {
    let exchange = |n| {
        let call = json!({"type": "tool_use", "id": format!("t{n}"), "name": "Bash", "input": {"command": "make"}});
        let result = json!({"type": "tool_result", "tool_use_id": format!("t{n}"), "content": "walrus ".repeat(200)});
        [
            json!({"role": "assistant", "content": [call]}),
            json!({"role": "user", "content": [result]}),
        ]
    };
    json!({"messages": (0..times).flat_map(exchange).collect::<Vec<_>>()}).to_string()
}

#[test]
fn it_forwards_as_sent_and_streams_the_reply() {
    let (sandbox, upstream) = (Sandbox::new(), Upstream::new());
    let proxy = Proxy::start(&sandbox, &format!("{}/gateway/", upstream.url), &[]);
    let head =
        "PUT /codegraph-proxy/v1/x?a=%20 HTTP/1.1\r\nhost: localhost\r\nx-twice: 1\r\nx-twice: 2";
    let mut lines =
        BufReader::new(send(proxy.port, head, "{ not json")).lines().map(Result::unwrap);
    let (head, body, mut open) =
        upstream.answer("HTTP/1.1 429 Slow\r\nretry-after: 7\r\n\r\ndata: first\n");
    assert!(
        head.starts_with("PUT /gateway/v1/x?a=%20 ") && head.contains("x-twice: 1\nx-twice: 2"),
        "{head}"
    );
    assert_eq!(body, "{ not json");
    let early: Vec<String> = lines.by_ref().take_while(|line| line != "data: first").collect();
    assert!(early[0].contains(" 429 ") && early.contains(&"retry-after: 7".into()), "{early:?}");
    open.write_all(b"data: last\n").unwrap();
    assert!(lines.any(|line| line == "data: last"));
}

#[test]
fn it_refuses_in_the_apis_own_shape_and_exits_when_idle() {
    let sandbox = Sandbox::new();
    let hangs_up = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut proxy = Proxy::start(
        &sandbox,
        &format!("http://{}", hangs_up.local_addr().unwrap()),
        &["--idle", "2"],
    );
    thread::spawn(move || hangs_up.incoming().for_each(drop));
    for (head, length, status) in [
        (POST.replace("localhost", "example.invalid"), 2, " 403 "),
        (format!("{POST}\r\norigin: https://example.invalid"), 2, " 403 "),
        (POST.into(), (64 << 20) + 1, " 413 "),
        (POST.into(), 2, " 502 "),
    ] {
        let reply = reply(send(proxy.port, &head, &" ".repeat(length)));
        assert!(
            reply.contains(status) && reply.contains(r#"{"type":"error","error":{"type":"#),
            "{reply}"
        );
    }
    assert!(proxy.process.wait().unwrap().success());
}

#[test]
fn a_refusal_drops_the_new_stubs_and_keeps_the_accepted_ones_across_a_restart() {
    let (sandbox, upstream) = (Sandbox::new(), Upstream::new());
    let stubs = |proxy: &Proxy, times: usize, replies: &[&str]| -> Vec<usize> {
        let client = send(proxy.port, POST, &repeating(times));
        let counts = replies
            .iter()
            .map(|reply| upstream.answer(reply).1.matches("identical to").count())
            .collect();
        assert!(reply(client).starts_with(&replies[replies.len() - 1][..12]));
        counts
    };
    let proxy = Proxy::start(&sandbox, &upstream.url, &[]);
    assert_eq!(stubs(&proxy, 2, &[OK]), [1]);
    assert_eq!(stubs(&proxy, 2, &[REFUSED]), [1]);
    assert_eq!(stubs(&proxy, 3, &[REFUSED, OK]), [2, 1]);
    let totals = health(proxy.port)["totals"].take();
    assert_eq!([&totals["requests"], &totals["duplicates"], &totals["retries"]], [3, 1, 1]);
    drop(proxy);
    assert_eq!(stubs(&Proxy::start(&sandbox, &upstream.url, &[]), 5, &[OK]), [1]);

    assert!(
        sandbox.codegraph(&sandbox.repo("shop", ""), &["stats"]).success().contains("duplicates 1")
    );
    for file in files_below(&sandbox.state) {
        let stored = String::from_utf8_lossy(&fs::read(&file).unwrap()).into_owned();
        assert!(!stored.contains("not-a-key") && !stored.contains("walrus"), "{file:?}");
    }
}

#[cfg(unix)]
#[test]
fn wrap_passes_on_exit_codes_and_signals() {
    let (sandbox, upstream) = (Sandbox::new(), Upstream::new());
    let wrap = |script: &str| {
        let mut command = sandbox.command(CODEGRAPH, &sandbox.home);
        command
            .env("ANTHROPIC_BASE_URL", &upstream.url)
            .args(["wrap", "sh", "-c", script, "--json", "--help"]);
        command
    };
    let outcome = run(&mut wrap("echo $0 $1; exit 7"), "");
    assert_eq!((outcome.code, &*outcome.stdout), (Some(7), "--json --help\n"));
    assert_eq!(run(&mut wrap("kill -9 $$"), "").code, Some(137));

    let script = "trap 'exit 42' TERM; echo $ANTHROPIC_BASE_URL; while :; do sleep 0.05; done";
    let mut wrapper = wrap(script).stdout(Stdio::piped()).spawn().unwrap();
    let url = BufReader::new(wrapper.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let gateway = health(url.rsplit(':').next().unwrap().parse().unwrap())["upstream"].take();
    run(Command::new("kill").arg(wrapper.id().to_string()), "").success();
    assert_eq!((wrapper.wait().unwrap().code(), gateway), (Some(42), json!(upstream.url)));
}

#[cfg(target_os = "linux")]
#[test]
fn a_wrapped_program_keeps_its_huge_pages() {
    let (sandbox, upstream) = (Sandbox::new(), Upstream::new());
    let mut command = sandbox.command(CODEGRAPH, &sandbox.home);
    command.env("ANTHROPIC_BASE_URL", &upstream.url).args(["wrap", "cat", "/proc/self/status"]);
    let wrapped = run(&mut command, "").stdout;
    let own = std::fs::read_to_string("/proc/self/status").unwrap();
    let is_allowed = |status: &str| status.contains("THP_enabled:\t1");
    assert!(wrapped.contains("Name:\tcat"), "{wrapped}");
    assert!(is_allowed(&wrapped) || !is_allowed(&own), "{wrapped}");
}

#[cfg(windows)]
#[test]
fn wrap_starts_the_batch_file_that_npm_installs() {
    let (sandbox, upstream) = (Sandbox::new(), Upstream::new());
    let folder = sandbox.dir.join("npm");
    write(&folder.join("agent"), "#!/bin/sh\n");
    write(&folder.join("agent.cmd"), "@echo %1 %ANTHROPIC_BASE_URL%\r\n@exit 7\r\n");
    let mut command = sandbox.command(CODEGRAPH, &sandbox.home);
    command.env("PATH", &folder).args(["wrap", "--upstream", &upstream.url, "agent", "hello"]);
    let outcome = run(&mut command, "");
    assert!(outcome.stdout.starts_with("hello http://127.0.0.1:"), "{outcome:?}");
    assert_eq!(outcome.code, Some(7));
}

/// `script` gives the shell a terminal.
#[cfg(target_os = "linux")]
#[test]
fn a_wrapped_program_that_suspends_itself_gives_the_terminal_back() {
    let sandbox = Sandbox::new();
    let wrap = format!(
        "'{CODEGRAPH}' wrap --upstream {} sh -c 'kill -STOP $$; exit 7'",
        Upstream::new().url
    );
    write(
        &sandbox.home.join("job.sh"),
        format!("set -m\n{wrap}\necho suspended\nfg\necho ended $?\n"),
    );
    let mut terminal = sandbox.command("timeout", &sandbox.home);
    let seen = run(terminal.args(["30", "script", "-qc", "bash job.sh", "/dev/null"]), "").stdout;
    assert!(seen.contains("suspended") && seen.contains("ended 7"), "{seen}");
}

/// A proxy that is set up by `install`, and stopped on drop if anything started it.
pub struct Permanent {
    port: u16,
}

impl Permanent {
    pub fn install(sandbox: &Sandbox) -> Self {
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let mut command = sandbox.command(CODEGRAPH, &sandbox.home);
        run(command.args(["install", "--proxy"]).env("CODEGRAPH_PROXY_PORT", port.to_string()), "")
            .success();
        Self { port }
    }
}

impl Drop for Permanent {
    fn drop(&mut self) {
        if TcpStream::connect(("127.0.0.1", self.port)).is_ok() {
            let (program, flags): (_, &[&str]) =
                if cfg!(windows) { ("taskkill", &["/f", "/pid"]) } else { ("kill", &[]) };
            run(Command::new(program).args(flags).arg(health(self.port)["pid"].to_string()), "");
        }
    }
}

/// The hook's output is read to its end, which comes only if the proxy holds none of its pipes.
#[test]
fn a_session_and_the_server_each_start_the_permanent_proxy() {
    let (sandbox, upstream) = (Sandbox::new(), Upstream::new());
    let doctor = || sandbox.codegraph(&sandbox.home, &["doctor"]).stdout;
    let command = |program| {
        let mut command = sandbox.command(program, &sandbox.home);
        command.env("CODEGRAPH_PROXY_UPSTREAM", &upstream.url).env("CODEGRAPH_MODE", "off");
        command
    };
    let first = Permanent::install(&sandbox);
    assert!(doctor().contains("the next session starts it"));
    let event = json!({"hook_event_name": "SessionStart", "cwd": sandbox.home}).to_string();
    run(&mut command(env!("CARGO_BIN_EXE_codegraph-session-start")), &event).success();
    assert!(
        health(first.port)["upstream"] == upstream.url
            && doctor().contains("has forwarded 0 requests")
    );

    let moved = Permanent::install(&sandbox);
    let mut server = command(CODEGRAPH).arg("mcp").stdin(Stdio::piped()).spawn().unwrap();
    let is_started = (0..3000).any(|_| {
        thread::sleep(std::time::Duration::from_millis(10));
        TcpStream::connect(("127.0.0.1", moved.port)).is_ok()
    });
    assert!(server.wait().unwrap().success() && is_started);
}

#[test]
fn a_foreign_base_url_is_left_alone_and_ours_is_removed() {
    let sandbox = Sandbox::new();
    let settings = sandbox.home.join(".claude/settings.json");
    let has = |text| fs::read_to_string(&settings).unwrap().contains(text);
    let codegraph = |arguments: &[&str]| sandbox.codegraph(&sandbox.home, arguments).success();
    codegraph(&["install", "--proxy"]);
    codegraph(&["install"]);
    assert!(has("http://127.0.0.1:3210/codegraph-proxy"));
    codegraph(&["uninstall"]);
    assert!(!has("env"));

    let mut in_shell = sandbox.command(CODEGRAPH, &sandbox.home);
    in_shell.args(["install", "--proxy"]).env("ANTHROPIC_BASE_URL", "https://gateway.invalid");
    assert!(run(&mut in_shell, "").success().contains("was not set up") && !has("env"));
    write(&settings, r#"{"env": {"ANTHROPIC_BASE_URL": "http://127.0.0.1:3210"}}"#);
    assert!(codegraph(&["install", "--proxy"]).contains("was not set up"));
    codegraph(&["uninstall"]);
    assert!(has("\"http://127.0.0.1:3210\""));
}
