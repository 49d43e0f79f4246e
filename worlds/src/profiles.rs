//! Profiles: how an actor weighs the ways to its goals. Later profiles override earlier ones.

use std::collections::BTreeMap;

use loci_rules::{GoalId, InteractionId, Persona, Rulebook};

use crate::document::Document;
use crate::fields::Fields;
use crate::problem::Report;

#[derive(Clone, Debug)]
pub struct Profile {
    pub name: String,
    tastes: Vec<(InteractionId, f64)>,
    inertia: Option<f64>,
}

pub fn read(
    document: &Document,
    rules: &Rulebook,
    host: &mut BTreeMap<String, String>,
    report: &Report,
) -> Vec<Profile> {
    let mut profiles = Vec::new();
    for entry in document.root.under("profile") {
        let fields = Fields::new(&entry.node, "a profile", &["taste", "inertia", "opportunism", "achievement"], report);
        host.extend(fields.host().map(|data| (format!("profile.{}", entry.key), data)));
        for unscored in ["opportunism", "achievement"].into_iter().filter_map(|key| entry.node.entry(key)) {
            report.warn(unscored.key_span, format!("`{}` does not affect choices in this version", unscored.key), None);
        }
        let tastes = fields.table("taste").iter().filter_map(|taste| {
            let id = report.find(
                &taste.key,
                taste.key_span,
                "interaction",
                rules.interactions.iter().map(|rule| rule.name.as_str()),
            );
            id.map(InteractionId::at).zip(report.number(&taste.node, 0.0..=1000.0))
        });
        profiles.push(Profile {
            name: entry.key.clone(),
            tastes: tastes.collect(),
            inertia: fields.number("inertia", 1.0..=1000.0),
        });
    }
    profiles
}

pub fn persona<'a>(goals: Vec<GoalId>, profiles: impl Iterator<Item = &'a Profile>) -> Persona {
    let (mut tastes, mut inertia) = (BTreeMap::new(), 1.0);
    for profile in profiles {
        tastes.extend(profile.tastes.iter().copied());
        inertia = profile.inertia.unwrap_or(inertia);
    }
    Persona { goals, tastes: tastes.into_iter().filter(|(_, taste)| *taste != 1.0).collect(), inertia }
}
