//! Reading a log of any common format: its entries, and the level and the time of each.

use std::io::{self, BufRead};

use jiff::Timestamp;
use regex::Regex;
use serde::Serialize;
use serde_json::Value;

use super::time;

/// What goes on beyond so many bytes starts a new entry.
const LONGEST_ENTRY: usize = 1 << 16;
/// A level or a time stands within so many bytes of the start of a line.
const HEAD: usize = 120;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Trace,
    Debug,
    Info,
    Warn,
    Error,
    Fatal,
}

impl std::str::FromStr for Level {
    type Err = String;

    /// Numbers are those of pino and bunyan.
    fn from_str(name: &str) -> Result<Self, String> {
        Ok(match name.to_lowercase().as_str() {
            "trace" | "verbose" | "10" => Self::Trace,
            "debug" | "dbg" | "20" => Self::Debug,
            "info" | "inf" | "notice" | "30" => Self::Info,
            "warn" | "warning" | "wrn" | "40" => Self::Warn,
            "error" | "err" | "severe" | "50" => Self::Error,
            "fatal" | "critical" | "crit" | "panic" | "60" => Self::Fatal,
            _ => {
                return Err(format!(
                    "`{name}` is no level; pass trace, debug, info, warn, error or fatal"
                ));
            }
        })
    }
}

/// A line, with the stack trace or the other lines that go on from it.
pub struct LogEntry {
    pub line: usize,
    pub text: String,
}

pub struct LogReader {
    time: Regex,
    colour: Regex,
}

impl LogReader {
    pub fn new() -> Result<Self, regex::Error> {
        Ok(Self { time: Regex::new(time::PATTERN)?, colour: Regex::new("\x1b\\[[0-9;]*m")? })
    }

    pub fn read(&self, mut file: impl BufRead, take: &mut impl FnMut(LogEntry)) -> io::Result<()> {
        let mut bytes = Vec::new();
        let mut open = None::<LogEntry>;
        let mut is_dated = false;
        for number in 1.. {
            bytes.clear();
            if file.read_until(b'\n', &mut bytes)? == 0 {
                break;
            }
            // A progress bar ends its lines with a lone carriage return.
            for line in String::from_utf8_lossy(&bytes).trim_end().split('\r') {
                let line =
                    self.colour.replace_all(line.trim_start_matches('\u{feff}').trim_end(), "");
                let has_time = self.time.is_match(head(&line));
                let opens = has_time
                    || line.starts_with('{')
                    || !is_dated && !is_continuation(&line, open.as_ref());
                match open.as_mut().filter(|entry| !opens && entry.text.len() < LONGEST_ENTRY) {
                    Some(entry) => entry.text.extend(["\n", &line]),
                    None => {
                        is_dated = has_time && !line.starts_with('{');
                        if let Some(finished) =
                            open.replace(LogEntry { line: number, text: line.into() })
                        {
                            take(finished);
                        }
                    }
                }
            }
        }
        if let Some(last) = open {
            take(last);
        }
        Ok(())
    }

    pub fn level(&self, entry: &LogEntry) -> Option<Level> {
        if let Some(level) =
            field(entry, &["level", "severity", "levelname", "log.level", "lvl", "@l"])
        {
            return level.parse().ok();
        }
        let first = head(entry.text.lines().next()?);
        let words = || {
            first
                .split(|c: char| !c.is_ascii_alphanumeric())
                .filter(|word| word.starts_with(char::is_alphabetic))
        };
        // `INFO retrying after an error` is no error, and `3 errors` has no level at all.
        let shouted = words()
            .filter(|word| !word.contains(char::is_lowercase))
            .find_map(|word| word.parse().ok());
        let is_set_off = |word: &&str| {
            ["[{}]", "{}:", "={}"].iter().any(|form| first.contains(&form.replace("{}", word)))
        };
        shouted.or_else(|| words().filter(is_set_off).find_map(|word| word.parse().ok()))
    }

    pub fn time(&self, entry: &LogEntry) -> Option<Timestamp> {
        let field = field(entry, &["time", "timestamp", "ts", "@timestamp", "asctime", "@t"]);
        time::parse(field.as_deref().or_else(|| Some(self.time.find(head(&entry.text))?.as_str()))?)
    }
}

fn head(line: &str) -> &str {
    &line[..line.floor_char_boundary(HEAD)]
}

/// In a log without times, only a stack trace goes on. Python's ends in a line that is not
/// indented.
fn is_continuation(line: &str, open: Option<&LogEntry>) -> bool {
    let ends_traceback = |entry: &LogEntry| {
        entry.text.contains("Traceback (most")
            && entry.text.lines().next_back().is_some_and(|it| it.starts_with(' '))
    };
    [" ", "\t", "Traceback (most", "Caused by", "#"].iter().any(|start| line.starts_with(start))
        || open.is_some_and(ends_traceback)
}

/// Reads a field of an entry that is a JSON object.
fn field(entry: &LogEntry, names: &[&str]) -> Option<String> {
    let line = entry.text.lines().next().filter(|line| line.starts_with('{'))?;
    let object: Value = serde_json::Deserializer::from_str(line).into_iter().next()?.ok()?;
    let value = names.iter().find_map(|name| object.get(name))?;
    Some(value.as_str().map_or_else(|| value.to_string(), str::to_owned))
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::*;

    #[test]
    fn entries_of_common_formats_get_their_lines_level_and_time() {
        let log = "\
starting with 3 errors
Error: no till
    at open (till.js:3:9)
Traceback (most recent call last):
  File \"till.py\", line 3
KeyError: 1
\x1b[33mwarn\x1b[0m: low on coins
2025-03-01T10:00:00+02:00 INFO retrying after an error
goes on without a time
{\"msg\": \"INFO\", \"level\": 50, \"time\": 1740823200000}
::1 - - [01/Mar/2025:10:00:00 +0000] \"GET /\" 200
time=\"2025-03-01 10:00:00,123Z\" level=debug msg=x
{\"level\": \"info\"},\r{\"level\": \"warn\"}
";
        let reader = LogReader::new().unwrap();
        let mut rows = String::new();
        let mut row = |entry: LogEntry| {
            rows +=
                &format!("{} {:?} {:?}\n", entry.line, reader.level(&entry), reader.time(&entry));
        };
        reader.read(log.as_bytes(), &mut row).unwrap();
        expect![[r#"
            1 None None
            2 Some(Error) None
            7 Some(Warn) None
            8 Some(Info) Some(2025-03-01T08:00:00Z)
            10 Some(Error) Some(2025-03-01T10:00:00Z)
            11 None Some(2025-03-01T10:00:00Z)
            12 Some(Debug) Some(2025-03-01T10:00:00.123Z)
            13 Some(Info) None
            13 Some(Warn) None
        "#]]
        .assert_eq(&rows);
    }
}
