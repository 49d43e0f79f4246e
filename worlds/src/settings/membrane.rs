//! The `membrane` table.

use loci_lod::{Atlas, MembraneSettings};
use loci_rules::{Duration, ThingId};

use crate::parse::{Fields, Report};

const DEFAULT_KEEP: u64 = 100;
const DEFAULT_SLOPE_DELAY: Duration = Duration(2 * Duration::SECOND.0);
const DEFAULT_FOLD_AFTER: Duration = Duration(10 * Duration::MINUTE.0);

/// All but the pins, which need the atlas.
pub fn membrane(fields: Fields) -> MembraneSettings {
    MembraneSettings {
        keep: fields.whole("keep").unwrap_or(DEFAULT_KEEP),
        budget: fields.whole("budget"),
        slope: fields.whole("slope").unwrap_or(0) as u32,
        slope_delay: fields.parsed("slope_delay", Duration::parse).unwrap_or(DEFAULT_SLOPE_DELAY),
        pins: Vec::new(),
        fold_after: fields.parsed("fold_after", Duration::parse).unwrap_or(DEFAULT_FOLD_AFTER).max(Duration::SECOND),
    }
}

pub fn pins(fields: Fields, atlas: &Atlas, report: &Report) -> Vec<ThingId> {
    fields.list("pins").iter().filter_map(|pin| report.area(pin, atlas)).collect()
}
