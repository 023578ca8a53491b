//! Tests of `memory::usage`.

use std::time::Duration;

use crate::memory::usage::{Kind, Log, Record};
use crate::testing::Repo;

#[test]
fn the_log_is_bounded_and_keeps_the_newest() {
    let Repo { workspace, .. } = &Repo::new("//- a.ts\n");
    let record = |number| Record::new(Kind::Person, &"x".repeat(100_000), number, Duration::ZERO);
    (0..100).for_each(|number| record(number).log(workspace));
    let kept: Vec<u64> = Log::of(workspace).records.iter().map(|record| record.bytes).collect();
    assert_eq!(kept, Vec::from_iter(60..100));
}

#[test]
fn the_first_format_still_opens_whole() {
    let sample = include_str!("../../../fixtures/usage/v1.jsonl");
    let log = Log::parse(sample);
    let written: Vec<String> =
        log.records.iter().map(|record| serde_json::to_string(record).unwrap()).collect();
    assert_eq!((written, log.unreadable), (sample.lines().map(String::from).collect(), 0));
}
