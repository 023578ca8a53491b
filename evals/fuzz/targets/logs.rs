//! A log's entries, their levels and their times.
#![no_main]

use std::sync::LazyLock;

#[path = "../../../src/commands/knowledge/logs"]
mod logs {
    pub mod entry;
    pub mod time;
}

use logs::entry::{LogEntry, LogReader};

static READER: LazyLock<LogReader> = LazyLock::new(|| LogReader::new().unwrap());

libfuzzer_sys::fuzz_target!(|log: &[u8]| {
    let mut last_line = 1;
    let mut take = |entry: LogEntry| {
        assert!(entry.line >= last_line);
        last_line = entry.line;
        READER.level(&entry);
        READER.time(&entry);
        let _ = logs::time::since(&entry.text);
    };
    READER.read(log, &mut take).unwrap();
});
