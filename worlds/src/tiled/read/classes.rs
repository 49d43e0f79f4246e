//! The defaults of classes, which Tiled keeps in a project's file and leaves out of its maps.

use super::element::{Element, Word};
use super::files::{Files, Text};
use super::json;
use super::properties::{self, Property};
use crate::parse::{Problem, Span};

/// Which defaults a load takes.
#[derive(Clone, Copy)]
pub enum Defaults<'a> {
    /// Not those that have these mistakes, each of which comes with its byte in the project's file.
    AllBut(&'a [(u32, Problem)]),
    /// No project is read.
    None,
}

/// Those of one map's project, each with its defaults.
#[derive(Default)]
pub struct Classes(Vec<(Element, Vec<Property>)>);

impl Classes {
    /// `None` if the map has no project, or after a mistake.
    pub fn read(map: &str, needed_at: Span, files: &Files) -> Option<Self> {
        let Defaults::AllBut(unfit) = files.defaults else { return None };
        let (label, project) = files.project_of(map, needed_at)?;
        let Text { file, text } = &*project;
        let is_unfit = |Span { start, end, .. }: Span| {
            unfit.iter().any(|(byte, problem)| problem.file == label && (start..end).contains(byte))
        };
        let with_defaults = |class: Element| {
            let members = class.all("member").filter(|member| !is_unfit(member.span));
            let defaults: Vec<_> = members.filter_map(|member| properties::read(member, files.report)).collect();
            (class, defaults)
        };
        Some(Self(json::property_types(text, *file, files.report)?.into_iter().map(with_defaults).collect()))
    }

    /// As in Tiled, the name must match exactly, and the class must be for this use: `object` or `tile`.
    pub fn defaults(&self, name: &Word, used_as: &str) -> &[Property] {
        let is_meant =
            |class: &Element| class.text("name") == Some(name.text.as_str()) && class.child(used_as).is_some();
        self.0.iter().find(|(class, _)| is_meant(class)).map_or(&[], |(_, defaults)| defaults.as_slice())
    }
}
