//! Times and spans, as the game has them and as files write them.

use std::time::Duration;

use loci_rules::Time;
use serde::Serializer;

use crate::Error;

/// Reads a duration as worlds and scripts write it: `250ms`, `30s`, `1h30m`, `7d`.
pub fn parse_duration(text: &str) -> Result<Duration, Error> {
    loci_rules::Duration::parse(text).map(length).map_err(Error::Command)
}

/// Writes a duration as [`parse_duration`] reads it, to the millisecond.
pub fn format_duration(span: Duration) -> String {
    loci_rules::Duration(i64::try_from(span.as_millis()).unwrap_or(i64::MAX)).to_string()
}

pub(crate) fn length(span: loci_rules::Duration) -> Duration {
    Duration::from_millis(span.0 as u64)
}

pub(crate) fn since_start(time: Time) -> Duration {
    Duration::from_millis(time.0 as u64)
}

pub(crate) fn as_millis<S: Serializer>(time: &Duration, out: S) -> Result<S::Ok, S::Error> {
    out.serialize_u64(time.as_millis() as u64)
}
