//! Times as logs and people write them.

use std::sync::LazyLock;

use anyhow::{Context, Result};
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{Span, SpanRelativeTo, Timestamp};

/// ISO 8601 and its near relatives, the form of web servers, and that of syslog.
pub const PATTERN: &str = concat!(
    r"[0-9]{4}[-/][0-9]{2}[-/][0-9]{2}[T ][0-9]{2}:[0-9]{2}(:[0-9]{2}([.,][0-9]{1,9})?)?(Z| ?[+-][0-9]{2}:?[0-9]{2})?",
    r"|[0-9]{2}/[A-Z][a-z]{2}/[0-9]{4}[: ][0-9:]{8}( [+-][0-9]{4})?",
    r"|^[A-Z][a-z]{2} [ 0-9][0-9] [0-9:]{8}",
);
/// A larger number counts milliseconds.
const MOST_SECONDS: f64 = 1e11;

/// A time without a zone is local.
pub fn parse(text: &str) -> Option<Timestamp> {
    static LOCAL: LazyLock<TimeZone> = LazyLock::new(TimeZone::system);
    parse_in(text, &LOCAL)
}

fn parse_in(text: &str, zone: &TimeZone) -> Option<Timestamp> {
    if let Ok(number) = text.parse::<f64>() {
        let milliseconds = if number > MOST_SECONDS { number } else { number * 1000.0 };
        return Timestamp::from_millisecond(milliseconds as i64).ok();
    }
    let iso = text.replace('/', "-").replace(" +", "+").replace(" -", "-");
    let zoned = iso.parse().or_else(|_| Timestamp::strptime("%d/%b/%Y:%H:%M:%S %z", text));
    let plain = || iso.parse().or_else(|_| DateTime::strptime("%d/%b/%Y %H:%M:%S", text)).ok();
    zoned
        .ok()
        .or_else(|| zone.to_timestamp(plain()?).ok())
        .or_else(|| without_year(text, Timestamp::now(), zone))
}

/// Gives the latest such time that is not days ahead.
fn without_year(text: &str, now: Timestamp, zone: &TimeZone) -> Option<Timestamp> {
    let year = zone.to_datetime(now).year();
    let in_year = |year| {
        let time = DateTime::strptime("%Y %b %e %H:%M:%S", format!("{year} {text}")).ok()?;
        zone.to_timestamp(time).ok()
    };
    [year + 1, year, year - 1]
        .into_iter()
        .filter_map(in_year)
        .find(|time| time.duration_since(now).as_hours() < 24)
}

/// An age, or a time.
pub fn since(text: &str) -> Result<Timestamp> {
    let ago = || {
        let age =
            text.parse::<Span>().ok()?.to_duration(SpanRelativeTo::days_are_24_hours()).ok()?;
        Timestamp::now().checked_sub(age.abs()).ok()
    };
    let time = ago().or_else(|| parse(text).filter(|_| text.contains(['-', '/'])));
    time.with_context(|| {
        format!(
            "`{text}` is no time; pass an age such as 30m, 2h or 3d, or a date such as \
             2025-03-01T10:00"
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn berlin() -> TimeZone {
        TimeZone::posix("CET-1CEST,M3.5.0,M10.5.0/3").unwrap()
    }

    fn in_utc(text: &str) -> String {
        parse_in(text, &berlin()).unwrap().to_string()
    }

    #[test]
    fn a_local_time_takes_the_offset_of_its_own_day() {
        assert_eq!(in_utc("2024-03-31T01:30:00"), "2024-03-31T00:30:00Z");
        assert_eq!(in_utc("2024-03-31T03:30:00"), "2024-03-31T01:30:00Z");
        assert_eq!(in_utc("03/Jul/2024 10:00:00"), "2024-07-03T08:00:00Z");
        assert_eq!(in_utc("2024-07-03 10:00:00 -0500"), "2024-07-03T15:00:00Z");
    }

    #[test]
    fn a_time_without_a_year_is_past() {
        let now = "2025-03-01T00:00:00Z".parse().unwrap();
        let time = without_year("Dec  3 10:00:00", now, &berlin()).unwrap();
        assert_eq!(time.to_string(), "2024-12-03T09:00:00Z");
    }
}
