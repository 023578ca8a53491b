//! Times as logs and people write them.

use anyhow::{Context, Result};
use jiff::civil::DateTime;
use jiff::tz::Offset;
use jiff::{Span, SpanRelativeTo, Timestamp};

/// ISO 8601 and its near relatives, and the form of web servers.
pub const PATTERN: &str = concat!(
    r"[0-9]{4}[-/][0-9]{2}[-/][0-9]{2}[T ][0-9]{2}:[0-9]{2}(:[0-9]{2}([.,][0-9]{1,9})?)?(Z| ?[+-][0-9]{2}:?[0-9]{2})?",
    r"|[0-9]{2}/[A-Z][a-z]{2}/[0-9]{4}:[0-9:]{8} [+-][0-9]{4}",
);
/// A larger number counts milliseconds.
const MOST_SECONDS: f64 = 1e11;

/// A time without a zone is local.
pub fn parse(text: &str) -> Option<Timestamp> {
    if let Ok(number) = text.parse::<f64>() {
        return Timestamp::from_millisecond(if number > MOST_SECONDS { number } else { number * 1000.0 } as i64).ok();
    }
    let iso = text.replace('/', "-").replace(" +", "+").replace(" -", "-");
    let local = || Offset::from_seconds(local_offset()).ok()?.to_timestamp(iso.parse::<DateTime>().ok()?).ok();
    iso.parse().ok().or_else(local).or_else(|| Timestamp::strptime("%d/%b/%Y:%H:%M:%S %z", text).ok())
}

/// An age, or a time.
pub fn since(text: &str) -> Result<Timestamp> {
    let ago = || {
        let age = text.parse::<Span>().ok()?.to_duration(SpanRelativeTo::days_are_24_hours()).ok()?;
        Timestamp::now().checked_sub(age.abs()).ok()
    };
    let time = ago().or_else(|| parse(text).filter(|_| text.contains(['-', '/'])));
    time.with_context(|| {
        format!("`{text}` is no time; pass an age such as 30m, 2h or 3d, or a date such as 2025-03-01T10:00")
    })
}

/// In seconds east of UTC, as it is now. Elsewhere than on Unix, a time without a zone is read as UTC.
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
