//! What the proxy adds to a 2 MB request on loopback, and whether its memory stays flat.
//!
//! `cargo bench --bench proxy_speed`. It exits 1 when a target is missed. Memory is read on Linux
//! alone.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::process::{Command, ExitCode, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Context, Result};
use serde_json::json;

const MOST_ADDED: Duration = Duration::from_millis(10);
const MOST_GROWTH: f64 = 1.25;
const REQUESTS: usize = 1000;
/// The allocator has settled by then.
const WARM_UP: usize = 100;
const RESULTS: usize = 400;

fn main() -> Result<ExitCode> {
    let upstream = TcpListener::bind("127.0.0.1:0")?;
    let address = upstream.local_addr()?;
    thread::spawn(move || {
        upstream.incoming().flatten().for_each(|stream| drop(thread::spawn(|| answer(stream))))
    });
    println!(
        "{:20}{:>10}{:>10}{:>10}{:>24}",
        "mode", "direct", "proxied", "added", "memory at 100, 1000"
    );
    let (template, mut is_on_target) = (body(), true);
    for flags in [&[][..], &["--rewrite-history"]] {
        let scratch = tempfile::tempdir()?;
        let mut command = Command::new(env!("CARGO_BIN_EXE_codegraph"));
        command
            .args([
                "proxy",
                "--port",
                "0",
                "--idle",
                "60",
                "--upstream",
                &format!("http://{address}"),
            ])
            .args(flags);
        command.env_clear().env("HOME", scratch.path()).env("CODEGRAPH_HOME", scratch.path());
        let mut proxy = command.stderr(Stdio::piped()).spawn()?;
        let announced = BufReader::new(proxy.stderr.take().context("no pipe")?)
            .lines()
            .next()
            .context("no address")??;
        let port: u16 = announced
            .split([':', ' '])
            .find_map(|word| word.parse().ok())
            .context(announced.clone())?;
        let measured = measure(
            flags.first().unwrap_or(&"default"),
            &template,
            [address, (address.ip(), port).into()],
            proxy.id(),
        );
        proxy.kill().and_then(|()| proxy.wait())?;
        is_on_target &= measured?;
    }
    Ok(if is_on_target { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// The two routes take turns, so that a busy machine slows both alike.
fn measure(mode: &str, template: &str, addresses: [SocketAddr; 2], proxy: u32) -> Result<bool> {
    let mut routes = Vec::new();
    for address in addresses {
        let stream = TcpStream::connect(address)?;
        stream.set_nodelay(true)?;
        routes.push((BufReader::new(stream), Vec::new()));
    }
    let mut settled = 0.0;
    for number in 1..=REQUESTS {
        // A new conversation every tenth request, so that anything kept for one would show as
        // growth.
        let body = template.replacen("TASK", &format!("{:04}", number / 10), 1);
        let request = format!(
            "POST /v1/messages HTTP/1.1\r\nhost: localhost\r\ncontent-length: {}\r\n\r\n{body}",
            body.len()
        );
        for (stream, samples) in &mut routes {
            let start = Instant::now();
            stream.get_ref().write_all(request.as_bytes())?;
            skip_message(stream).context("no reply")?;
            samples.push(start.elapsed());
        }
        if number == WARM_UP {
            settled = megabytes(proxy);
        }
    }
    let [direct, proxied] =
        [0, 1].map(|route| *routes[route].1.select_nth_unstable(REQUESTS / 2).1);
    let (added, last) = (proxied.saturating_sub(direct), megabytes(proxy));
    println!(
        "{mode:20}{direct:>10.1?}{proxied:>10.1?}{added:>10.1?}{:>24}",
        format!("{settled:.0} MB, {last:.0} MB")
    );
    Ok(added < MOST_ADDED && last <= settled * MOST_GROWTH)
}

/// Every tenth result repeats an earlier one, and every twentieth command is run again.
fn body() -> String {
    let mut messages = vec![json!({"role": "user", "content": [{"type": "text", "text": "TASK"}]})];
    for n in 0..RESULTS {
        let (topic, step) =
            (if n % 10 == 9 { n - 5 } else { n }, if n % 20 == 7 { n - 1 } else { n });
        let output: String = (0..120)
            .map(|line| format!("{line}\t  const v = load(\"item {topic}\", {line});\n"))
            .collect();
        let input = json!({"command": format!("make step{step}")});
        let call =
            json!({"type": "tool_use", "id": format!("toolu_{n}"), "name": "Bash", "input": input});
        let result =
            json!({"type": "tool_result", "tool_use_id": format!("toolu_{n}"), "content": output});
        messages.extend([
            json!({"role": "assistant", "content": [call]}),
            json!({"role": "user", "content": [result]}),
        ]);
    }
    let body = json!({"messages": messages}).to_string();
    assert!(body.len() >= 2_000_000, "{}", body.len());
    body
}

fn answer(stream: TcpStream) -> Option<()> {
    let mut reader = BufReader::with_capacity(1 << 16, &stream);
    loop {
        skip_message(&mut reader)?;
        (&stream).write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 2\r\n\r\n{}").ok()?;
    }
}

fn skip_message(reader: &mut impl BufRead) -> Option<u64> {
    let head = reader.lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let length =
        head.filter_map(|line| line.strip_prefix("content-length: ")?.parse().ok()).last()?;
    io::copy(&mut reader.take(length), &mut io::sink()).ok()
}

/// The most that a process has had resident so far.
fn megabytes(process: u32) -> f64 {
    let status = fs::read_to_string(format!("/proc/{process}/status")).unwrap_or_default();
    let kilobytes = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:")?.trim_end_matches("kB").trim().parse().ok());
    kilobytes.unwrap_or(0.0) / 1024.0
}
