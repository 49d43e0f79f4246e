//! The stages of loading, in their order.

use std::collections::BTreeMap;

use loci_lod::Blueprint;
use loci_lod::interests::Interests;
use loci_lod::publicity::Publicity;
use loci_rules::extension::Extensions;
use loci_rules::sensor::{SensorRule, Shape};
use loci_rules::{Duration, Kind, Rulebook};

use crate::compile::{self, notables, passes};
use crate::format::{self, FORMAT};
use crate::kinds::{self, profiles};
use crate::parse::{Fields, Node, Problem, Report};
use crate::settings::{bakes, calendar, membrane, renames, space};
use crate::source::document::Document;
use crate::source::files::{FileStore, PROJECT_ENDING, Sources};
use crate::source::{fingerprint, helping};
use crate::space::{declarations, prefabs, settlements};
use crate::texts::TextTable;
use crate::tiled::Defaults;
use crate::{lint, plots, tiled};

const SPAWN_LIMIT: u64 = 10_000;

#[derive(Debug)]
pub struct Loaded {
    pub blueprint: Blueprint,
    /// All that was read, from which the same world can be loaded anywhere.
    pub sources: Sources,
    pub warnings: Vec<Problem>,
}

/// Why an attempt at loading has failed.
struct Failure {
    errors: Vec<Problem>,
    /// Those of them that are in Tiled's projects, each with its byte.
    unfit: Vec<(u32, Problem)>,
}

/// `settings` are `KEY=VALUE` overrides.
///
/// No world names a Tiled project, which may serve the game alone, so none is refused on account of one. A default with
/// a mistake is left out, and if that is not enough, all are. The mistakes are then warnings.
pub fn load(mut store: FileStore, settings: &[String], extensions: &Extensions) -> Result<Loaded, Vec<Problem>> {
    let mut unfit = Vec::new();
    let ((blueprint, mut warnings), excused, outcome) = loop {
        let failure = match attempt(&mut store, settings, extensions, Defaults::AllBut(&unfit)) {
            Ok(built) => {
                let excused: Vec<Problem> = unfit.into_iter().map(|(_, problem)| problem).collect();
                break (built, excused, "this default is left out");
            }
            Err(failure) => failure,
        };
        let fresh: Vec<_> = failure.unfit.into_iter().filter(|mistake| !unfit.contains(mistake)).collect();
        if fresh.is_empty() {
            let plain = store.has_sought_project().then(|| attempt(&mut store, settings, extensions, Defaults::None));
            let Some(Ok(built)) = plain else { return Err(failure.errors) };
            break (built, failure.errors, "all the defaults of Tiled's classes are left out");
        }
        unfit.extend(fresh);
    };
    let as_warning = |problem: Problem| Problem { message: format!("{outcome}: {}", problem.message), ..problem };
    warnings.extend(excused.into_iter().map(as_warning));
    Ok(Loaded { blueprint, sources: store.into_sources(settings), warnings })
}

/// The blueprint, and its warnings.
fn attempt(
    store: &mut FileStore,
    settings: &[String],
    extensions: &Extensions,
    defaults: Defaults,
) -> Result<(Blueprint, Vec<Problem>), Failure> {
    store.forget_reads();
    let report = Report::default();
    let document = Document::read(store, settings, &report);
    let blueprint = document.and_then(|document| build(&document, store, extensions, defaults, &report));
    let unfit = report.errors_in(PROJECT_ENDING);
    let (errors, warnings) = report.finish();
    match blueprint {
        Some(blueprint) if errors.is_empty() => Ok((blueprint, warnings)),
        _ => Err(Failure { errors, unfit }),
    }
}

fn build(
    document: &Document,
    store: &mut FileStore,
    extensions: &Extensions,
    defaults: Defaults,
    report: &Report,
) -> Option<Blueprint> {
    let mut host = BTreeMap::new();
    let mut settings = |table: &str, keys| {
        let fields = Fields::new(document.root.get(table).unwrap_or(Node::EMPTY), keys, report);
        host.extend(fields.host().map(|data| (table.to_owned(), data)));
        fields
    };
    let world = settings("world", &format::settings::WORLD);
    let membrane_table = settings("membrane", &format::settings::MEMBRANE);
    let space_table = settings("space", &format::settings::SPACE);
    let space = space::read(space_table);
    let year = settings("calendar", &format::settings::CALENDAR);
    let retention = notables::retention(settings("memory", &format::memory::MEMORY));
    let mut membrane = membrane::membrane(membrane_table);
    if let Some(format) = world.get("format").filter(|format| format.integer() != Some(FORMAT)) {
        report.error(format.span, format!("this version of loci reads `format = {FORMAT}`"), None);
    }
    let min_crossing = world.parsed("min_crossing", |text| match Duration::parse(text)? {
        Duration::ZERO => Err("`min_crossing` must be longer than 0".into()),
        span => Ok(span),
    });
    let min_crossing = min_crossing.unwrap_or(Duration::MINUTE);
    let mut rules = Rulebook {
        start: world.parsed("start", Duration::parse_time_of_day).unwrap_or_default(),
        retention,
        spawn_limit: world.whole("spawn_limit").unwrap_or(SPAWN_LIMIT) as usize,
        ..Rulebook::default()
    };
    rules.start.0 %= Duration::DAY.0;
    let mut texts = TextTable::new();
    if let Some(table) = document.root.entry("calendar") {
        rules.calendar = calendar::read(year, table.key_span, &mut texts, report)?;
    }

    passes::name_everything(document, &mut rules, &mut host, report)?;
    rules.profiles = profiles::read(document, &rules, &mut host, report);
    rules.effects = compile::extensions::named_effects(document.root.under("effect"), extensions, report);
    let kinds = kinds::read(document, &mut rules, &mut texts, report)?;
    rules.beliefs = compile::extensions::named_beliefs(document.root.under("belief"), &rules, report);
    let outline = |entry| notables::outline(entry, &rules, &mut texts, report);
    rules.notables = document.root.under("notable").iter().map(outline).collect();
    let reader = declarations::DeclarationReader::new(&rules, &kinds, &mut texts, space, report);
    let mut importer = tiled::Importer::new(document, store, defaults, &rules, &kinds, report);
    importer.read_overworlds(space_table.list("tiled_worlds"));
    let mut flat = prefabs::flatten(document, reader, &mut importer, min_crossing, report)?;
    importer.check_overworlds();
    let fingerprint = fingerprint::fingerprint(document, importer.fingerprint);
    kinds::give_personas(&mut rules, &kinds, std::mem::take(&mut flat.personas));
    let mut names = passes::compile(document, &mut rules, &kinds, &mut texts, &flat, extensions, report);
    let scoped = plots::scoped::ScopedNames::gather(document, &flat, &mut names);
    let declared: Vec<_> = flat.notes.iter().map(|notes| notes.span).collect();

    let (atlas, origins) = settlements::make_atlas(flat, &rules, &names, min_crossing, space, report)?;
    helping::connect(&document.root, &mut rules);
    rules.repertoire = plots::read(document, (&rules, &atlas, &scoped), &mut texts, &mut host, report);
    rules.texts = texts.into_list();
    rules.kinds.iter_mut().for_each(|kind| kind.acts = kind.persona.is_some());
    for actor in atlas.declarations().iter().filter(|declaration| declaration.persona.is_some()) {
        rules.kinds[actor.kind.index()].acts = true;
    }
    loci_rules::cross_reference(&mut rules);
    let publicity = Publicity::of(&mut rules, &atlas, min_crossing);
    let least_sight = rules
        .kinds
        .iter()
        .filter(|kind| !kind.performs.is_empty() && !kind.is_abstract)
        .map(|kind| sight_of(kind, &rules))
        .min()
        .unwrap_or(1);
    let name = world.text("name").unwrap_or(&document.default_name).to_owned();
    membrane.pins = membrane::pins(membrane_table, &atlas, report);
    let dormancy = Default::default();
    let renames = renames::read(document, &rules, &atlas, report);
    let interests = Interests::new(&rules);
    let mut blueprint = Blueprint {
        name,
        rules,
        atlas,
        origins,
        membrane,
        dormancy,
        publicity,
        interests,
        renames,
        fingerprint,
        least_sight,
        host,
    };
    blueprint.dormancy = bakes::read(membrane_table, document, &blueprint, report).unwrap_or_default();
    lint::check(&blueprint, document, &declared, report);
    Some(blueprint)
}

/// How far an actor of this kind is sure to see when it takes a look.
fn sight_of(kind: &Kind, rules: &Rulebook) -> u32 {
    let Some(sensors) = &kind.sensors else { return kind.sight_tiles };
    let eyes =
        sensors.iter().map(|&sensor| &rules.sensors[sensor]).filter(|sensor| !sensor.hears && sensor.kinds.is_none());
    let radius = |sensor: &SensorRule| sensor.radius.unwrap_or(kind.sight_tiles);
    eyes.map(|sensor| if sensor.shape == Shape::Diamond { radius(sensor) * 2 / 3 } else { radius(sensor) })
        .max()
        .unwrap_or(1)
}
