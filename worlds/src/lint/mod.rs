//! Checks on the finished blueprint, for what is allowed but cannot be what the author meant.

mod borders;
mod cycles;
mod plots;
mod reachability;
mod rules;
mod set_props;

use loci_lod::Blueprint;

use crate::parse::{Report, Span};
use crate::source::document::Document;

/// `declared` has the place of each declaration's name.
pub fn check(world: &Blueprint, document: &Document, declared: &[Span], report: &Report) {
    set_props::refuse_unread(&document.set_props, &world.rules, report);
    rules::warn(world, document, declared, report);
    borders::warn(world, document, report);
    cycles::warn(&world.rules, document, report);
    plots::warn(world, document, report);
}
