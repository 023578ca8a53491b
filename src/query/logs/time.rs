//! Times as logs and people write them.

use anyhow::{Context, Result};
use jiff::civil::DateTime;
use jiff::tz::Offset;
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
    if let Ok(number) = text.parse::<f64>() {
        return Timestamp::from_millisecond(if number > MOST_SECONDS {
            number
        } else {
            number * 1000.0
        } as i64)
        .ok();
    }
    let iso = text.replace('/', "-").replace(" +", "+").replace(" -", "-");
    let zoned = iso.parse().or_else(|_| Timestamp::strptime("%d/%b/%Y:%H:%M:%S %z", text));
    let plain = || iso.parse().or_else(|_| DateTime::strptime("%d/%b/%Y %H:%M:%S", text)).ok();
    zoned.ok().or_else(|| local(plain()?)).or_else(|| without_year(text, Timestamp::now()))
}

fn local(time: DateTime) -> Option<Timestamp> {
    Offset::from_seconds(local_offset()).ok()?.to_timestamp(time).ok()
}

/// The latest such time that is not days ahead.
fn without_year(text: &str, now: Timestamp) -> Option<Timestamp> {
    let year = Offset::UTC.to_datetime(now).year();
    let in_year =
        |year| local(DateTime::strptime("%Y %b %e %H:%M:%S", format!("{year} {text}")).ok()?);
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

/// In seconds east of UTC, as it is now. Elsewhere than on Unix, a time without a zone is read as
/// UTC.
fn local_offset() -> i32 {
    #[cfg(unix)]
    // SAFETY: a `tm` is valid when zeroed, and both pointers are to locals that outlive the call.
    unsafe {
        let (now, mut local) = (libc::time(std::ptr::null_mut()), std::mem::zeroed::<libc::tm>());
        libc::localtime_r(&now, &mut local);
        local.tm_gmtoff as i32
    }
    #[cfg(not(unix))]
    0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_without_a_zone_or_a_year_are_local_and_past() {
        let expected = parse("2024-12-03T10:00:00").unwrap();
        assert_eq!(parse("03/Dec/2024 10:00:00"), Some(expected));
        assert_eq!(
            without_year("Dec  3 10:00:00", "2025-03-01T00:00:00Z".parse().unwrap()),
            Some(expected)
        );
    }
}
