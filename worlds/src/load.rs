//! World files to a checked blueprint. All mistakes in a world are reported together.
//!
//! Internal to `genius-loci`. It builds on `rules` and `lod` alone, and embeds the packs and worlds beside it.

mod activities;
mod anchors;
mod author;
mod bakes;
mod behaviours;
mod declarations;
mod division;
mod document;
mod entities;
mod faculties;
mod fields;
mod fingerprint;
mod format;
mod goals;
mod helping;
mod inheritance;
mod interactions;
mod kinds;
mod lint;
mod lint_borders;
mod lint_cycles;
mod lookup;
mod membrane;
mod mixins;
mod node;
mod notables;
mod params;
mod paths;
mod personas;
mod placement;
mod plots;
mod prefabs;
mod problem;
mod profiles;
mod props;
mod renames;
mod roles;
mod scopes;
mod set_props;
mod settlements;
mod shipped;
mod sources;
mod tiled;

use std::collections::BTreeMap;

use loci_lod::Blueprint;
use loci_lod::publicity::Publicity;
use loci_rules::extension::Extensions;
use loci_rules::sensor::{Sensor, Shape};
use loci_rules::time::WEEKDAYS;
use loci_rules::{Duration, Kind, Rulebook};

pub use bakes::write_bakes;
pub use format::schema;
pub use problem::{FINDINGS_MAX, Problem};
pub use shipped::{STARTER, built_in_names};
pub use sources::{Shelf, Sources, bake_file_of, join, read_text};

use document::Document;
use fields::Fields;
use format::FORMAT;
use node::Node;
use problem::Report;

#[derive(Debug)]
pub struct Loaded {
    pub blueprint: Blueprint,
    /// All that was read, from which the same world can be loaded anywhere.
    pub sources: Sources,
    pub warnings: Vec<Problem>,
}

/// The texts of a world, numbered as they are met. The weekdays come first.
#[derive(Debug)]
struct Texts(BTreeMap<String, u32>);

impl Texts {
    fn intern(&mut self, text: &str) -> u32 {
        let next = self.0.len() as u32;
        *self.0.entry(text.into()).or_insert(next)
    }

    fn into_list(self) -> Vec<String> {
        let mut texts: Vec<_> = self.0.into_iter().collect();
        texts.sort_unstable_by_key(|(_, id)| *id);
        texts.into_iter().map(|(text, _)| text).collect()
    }
}

/// `settings` are `KEY=VALUE` overrides.
pub fn load(mut shelf: Shelf, settings: &[String], extensions: &Extensions) -> Result<Loaded, Vec<Problem>> {
    let report = Report::default();
    let document = Document::read(&mut shelf, settings, &report);
    let blueprint = document.and_then(|document| compile(&document, &mut shelf, extensions, &report));
    let (errors, warnings) = report.finish();
    match blueprint {
        Some(blueprint) if errors.is_empty() => {
            Ok(Loaded { blueprint, sources: shelf.into_sources(settings), warnings })
        }
        _ => Err(errors),
    }
}

fn compile(document: &Document, shelf: &mut Shelf, extensions: &Extensions, report: &Report) -> Option<Blueprint> {
    let mut host = BTreeMap::new();
    let mut settings = |table: &str, keys| {
        let fields = Fields::new(document.root.get(table).unwrap_or(Node::EMPTY), keys, report);
        host.extend(fields.host().map(|data| (table.to_owned(), data)));
        fields
    };
    let world = settings("world", &format::settings::WORLD);
    let membrane = settings("membrane", &format::settings::MEMBRANE);
    let retention = notables::retention(settings("memory", &format::memory::MEMORY));
    let mut tension = membrane::tension(membrane);
    if let Some(format) = world.get("format").filter(|format| format.integer() != Some(FORMAT)) {
        report.error(format.span, format!("this version of loci reads `format = {FORMAT}`"), None);
    }
    let min_crossing = world.parsed("min_crossing", |text| match Duration::parse(text)? {
        Duration::ZERO => Err("`min_crossing` must be longer than 0".into()),
        span => Ok(span),
    });
    let mut rules = Rulebook {
        start: world.parsed("start", Duration::parse_time_of_day).unwrap_or_default(),
        retention,
        ..Rulebook::default()
    };
    rules.start.0 %= Duration::DAY.0;
    let mut texts = Texts(WEEKDAYS.into_iter().map(String::from).zip(0..).collect());

    behaviours::name_everything(document, &mut rules, &mut host, report)?;
    rules.profiles = profiles::read(document, &rules, &mut host, report);
    rules.effects = faculties::named_effects(document.root.under("effect"), extensions, report);
    let kinds = kinds::read(document, &mut rules, &mut texts, report)?;
    rules.beliefs = faculties::named_beliefs(document.root.under("belief"), &rules, report);
    let outline = |entry| notables::outline(entry, &rules, &mut texts, report);
    rules.notables = document.root.under("notable").iter().map(outline).collect();
    let declarer = declarations::Declarer::new(&rules, &kinds, &mut texts, report);
    let mut importer = tiled::Importer::new(document, shelf, &rules, &kinds, report);
    let mut flat = prefabs::flatten(document, declarer, &mut importer, report)?;
    let fingerprint = fingerprint::fingerprint(document, importer.fingerprint);
    kinds::give_personas(&mut rules, &kinds, std::mem::take(&mut flat.personas));
    let names = behaviours::compile(document, &mut rules, &kinds, &mut texts, &flat, extensions, report);
    let declared: Vec<_> = flat.particulars.iter().map(|particulars| particulars.span).collect();
    let min_crossing = min_crossing.unwrap_or(Duration::MINUTE);
    let atlas = settlements::make_atlas(flat, &rules, &names, min_crossing, report)?;
    helping::connect(&document.root, &mut rules);
    rules.repertoire = plots::read(document, (&rules, &atlas), &mut texts, &mut host, report);
    rules.texts = texts.into_list();
    rules.kinds.iter_mut().for_each(|kind| kind.acts = kind.persona.is_some());
    for actor in atlas.declarations().iter().filter(|declaration| declaration.persona.is_some()) {
        rules.kinds[actor.kind.index()].acts = true;
    }
    rules.cross_reference();
    let publicity = Publicity::of(&mut rules, &atlas, min_crossing);
    let least_sight = rules
        .kinds
        .iter()
        .filter(|kind| !kind.performs.is_empty() && !kind.is_abstract)
        .map(|kind| sight_of(kind, &rules))
        .min()
        .unwrap_or(1);
    let name = world.text("name").unwrap_or(&document.default_name).to_owned();
    tension.pins = membrane::pins(membrane, &atlas, report);
    let dormancy = Default::default();
    let renames = renames::read(document, &rules, &atlas, report);
    let mut blueprint =
        Blueprint { name, rules, atlas, tension, dormancy, publicity, renames, fingerprint, least_sight, host };
    blueprint.dormancy = bakes::read(membrane, document, &blueprint, report).unwrap_or_default();
    set_props::refuse_unread(&document.set_props, &blueprint.rules, report);
    lint::warn(&blueprint, document, &declared, report);
    lint_borders::warn(&blueprint, document, report);
    lint_cycles::warn(&blueprint.rules, document, report);
    plots::lint::warn(&blueprint, document, report);
    Some(blueprint)
}

/// How far an actor of this kind is sure to see when it takes a look.
fn sight_of(kind: &Kind, rules: &Rulebook) -> u32 {
    let Some(sensors) = &kind.sensors else { return kind.sight_tiles };
    let eyes =
        sensors.iter().map(|&sensor| &rules.sensors[sensor]).filter(|sensor| !sensor.hears && sensor.kinds.is_none());
    let radius = |sensor: &Sensor| sensor.radius.unwrap_or(kind.sight_tiles);
    eyes.map(|sensor| if sensor.shape == Shape::Diamond { radius(sensor) * 2 / 3 } else { radius(sensor) })
        .max()
        .unwrap_or(1)
}
