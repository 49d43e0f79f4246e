//! Maps from the Tiled editor. The areas and things on one become tables, and are then read like any others.

mod columns;
mod features;
mod fences;
mod legend;
mod naming;
mod plan;
mod read;
mod tables;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::rc::Rc;

use loci_lod::layout::{Grids, Ground};
use loci_rules::spelling::{natural_order, suggest};
use loci_rules::syntax::is_name;
use loci_rules::{Dice, KindId, Rulebook};

use crate::format::Form;
use crate::format::places::{AREA, THING};
use crate::kinds::KindNotes;
use crate::parse::{Entry, Node, Report, Span};
use crate::source::document::{Document, is_extension};
use crate::source::files::FileStore;
use crate::source::fingerprint::digest;
use features::Feature;
pub use naming::slug;
use naming::{MapPieces, Name, bare};
use plan::{Piece, Place, Plan};
pub use read::classes::Defaults;
use read::files::Files;
pub use read::files::LDTK_HELP;
use read::overworld::Overworld;
use tables::TableWriter;

const PIECES_MAX: usize = 100_000;

fn check_count(pieces: usize, span: Span, report: &Report) -> Option<()> {
    if pieces > PIECES_MAX {
        report.error(span, format!("a Tiled map may have at most {PIECES_MAX} areas and things"), None);
    }
    (pieces <= PIECES_MAX).then_some(())
}

/// The world's words, which a map may spell its own way.
#[derive(Clone, Copy)]
struct Vocabulary<'a> {
    rules: &'a Rulebook,
    kinds: &'a [KindNotes],
    /// Each kind by its name, and by its bare name unless that is another's.
    kind_ids: &'a HashMap<String, KindId>,
}

impl Vocabulary<'_> {
    fn kind(&self, word: &str) -> Option<KindId> {
        self.kind_ids.get(word).or_else(|| self.kind_ids.get(&bare(word))).copied()
    }

    fn kind_of(&self, feature: &Feature) -> Option<KindId> {
        self.kind(&feature.class.as_ref().or(feature.name.as_ref())?.text)
    }

    fn kind_names(&self) -> impl Iterator<Item = &str> {
        self.kind_ids.values().map(|&kind| self.rules.kind(kind).name.as_str())
    }

    fn is_gate(&self, feature: &Feature) -> bool {
        self.kind_of(feature).is_some_and(|kind| {
            let notes = &self.kinds[kind.index()];
            notes.can_bar() && notes.persona.goals.is_empty() && !self.rules.kind(kind).player
        })
    }
}

/// What the Tiled maps of one file add to it.
#[derive(Debug, Default)]
pub struct Drawn {
    /// The ground of a prefab's own area.
    pub own: Option<Ground>,
    /// That of each other area that has a Tiled map or is drawn on one.
    pub grounds: HashMap<String, Ground>,
    pub areas: Vec<Entry>,
    pub things: Vec<Entry>,
    /// The things that are named after their kinds.
    pub generic: HashSet<String>,
    /// Each name that stands for several, with the first and the last of them. Their tables follow each other.
    pub groups: Vec<(String, [String; 2])>,
}

pub struct Importer<'a> {
    document: &'a Document,
    files: Files<'a>,
    rules: &'a Rulebook,
    kinds: &'a [KindNotes],
    kind_ids: HashMap<String, KindId>,
    /// By all that their tables say, so that areas with the same map share its route tables.
    plans: HashMap<String, Rc<Plan>>,
    overworlds: Vec<Overworld>,
    /// Of all that the maps have given the world. A change to the pictures alone leaves it as it is.
    pub fingerprint: Option<Dice>,
}

impl<'a> Importer<'a> {
    pub fn new(
        document: &'a Document,
        store: &'a mut FileStore,
        defaults: Defaults<'a>,
        rules: &'a Rulebook,
        kinds: &'a [KindNotes],
        report: &'a Report,
    ) -> Self {
        let named = || {
            let kinds = rules.kinds.iter().enumerate().filter(|(_, kind)| is_name(&kind.name) && !kind.is_abstract);
            kinds.map(|(index, kind)| (kind.name.clone(), KindId::at(index)))
        };
        let kind_ids = named().map(|(name, kind)| (bare(&name), kind)).chain(named()).collect();
        Self {
            document,
            files: Files::new(store, defaults, report),
            rules,
            kinds,
            kind_ids,
            plans: HashMap::new(),
            overworlds: Vec::new(),
            fingerprint: None,
        }
    }

    /// Reads the `.world` files, before any map.
    pub fn read_overworlds(&mut self, names: &[Node]) {
        let read = |(name, _)| Overworld::read(self.document.file_named_by(name)?, name.span, &self.files);
        self.overworlds = self.files.report.texts(names).filter_map(read).collect();
    }

    /// For after the last map.
    pub fn check_overworlds(&self) {
        self.overworlds.iter().for_each(|overworld| overworld.check_use(self.files.report));
    }

    fn vocabulary(&self) -> Vocabulary<'_> {
        Vocabulary { rules: self.rules, kinds: self.kinds, kind_ids: &self.kind_ids }
    }

    /// `own` is the table of a prefab's own area. `None` if a map has a mistake, since all that is on it would then seem
    /// to be missing.
    pub fn draw(&mut self, file: &Node, own: Option<&Node>, grids: &mut Grids) -> Option<Drawn> {
        let areas =
            file.under("area").iter().filter(|area| area.node.get("prefab").is_none() && !is_extension(&area.node));
        let tables =
            own.map(|own| (None, own)).into_iter().chain(areas.map(|area| (Some(area.key.as_str()), &area.node)));
        let maps =
            tables.filter_map(|(owner, table)| Some((owner, table, table.get("map").filter(|map| map.is_table())?)));
        let plans: Vec<_> = maps.map(|(owner, table, map)| Some((owner, self.plan(map, table, grids)?))).collect();
        let plans: Vec<(Option<&str>, Rc<Plan>)> = plans.into_iter().collect::<Option<_>>()?;
        let mut drawn = Drawn::default();
        for (owner, plan) in &plans {
            match owner {
                Some(owner) => _ = drawn.grounds.insert(owner.to_string(), Ground::Map(plan.map)),
                None => drawn.own = Some(Ground::Map(plan.map)),
            }
        }
        let estates: Vec<_> =
            plans.iter().map(|(owner, plan)| MapPieces { owner: *owner, pieces: &plan.pieces }).collect();
        self.add_pieces(&estates, file, &mut drawn)?;
        let areas = drawn.areas.iter().map(|area| (area, &Form::Table(&AREA)));
        for (table, form) in areas.chain(drawn.things.iter().map(|thing| (thing, &Form::Table(&THING)))) {
            let dice = self.fingerprint.unwrap_or(Dice(0)).with(Dice::named(&table.key).0);
            let extent = drawn.grounds.get(&table.key).and_then(|&ground| grids.extent(ground));
            self.fingerprint = Some(
                extent.into_iter().flat_map(|extent| extent.tiles()).fold(digest(&table.node, form, dice), with_tile),
            );
        }
        Some(drawn)
    }

    fn plan(&mut self, map: &Node, area: &Node, grids: &mut Grids) -> Option<Rc<Plan>> {
        let paths = ["file", "legend"].into_iter().filter_map(|key| map.get(key)).flat_map(Node::items);
        let paths: Vec<_> = paths.map(|path| self.document.file_named_by(path)).collect();
        let key = format!("{paths:?}{}", map.to_json());
        if !self.plans.contains_key(&key) {
            let plan = Plan::read(map, self.document, &self.files, &self.overworlds, self.vocabulary(), grids)?;
            self.plans.insert(key.clone(), Rc::new(plan));
        }
        let plan = self.plans[&key].clone();
        if let Some(count) = area.get("count").filter(|_| !plan.pieces.is_empty()) {
            let help = "put the map in a prefab, whose instances each get their own";
            self.files.report.error(
                count.span,
                "an area with `count` cannot take areas or things from its map",
                Some(help.into()),
            );
            return None;
        }
        let tiles = &grids.maps[plan.map];
        let mut dice = self.fingerprint.unwrap_or(Dice(0)).with(tiles.width.into());
        dice = tiles.floor.iter().fold(dice, |dice, &is_floor| dice.with(is_floor.into()));
        dice = tiles.fences.iter().fold(dice, |dice, fence| with_tile(dice, fence.tile).with(fence.axis as u64));
        for (mark, tiles) in &tiles.marks {
            dice = tiles.iter().copied().fold(dice.with(Dice::named(mark).0), with_tile);
        }
        self.fingerprint = Some(dice);
        Some(plan)
    }

    fn add_pieces(&self, estates: &[MapPieces], file: &Node, drawn: &mut Drawn) -> Option<()> {
        let (vocabulary, report) = (self.vocabulary(), self.files.report);
        let names = naming::name(estates, |piece| match vocabulary.kind_of(&piece.feature) {
            Some(kind) => self.rules.kind(kind).name.clone(),
            None => piece
                .feature
                .class
                .as_ref()
                .map(|class| slug(&class.text))
                .filter(|word| !word.is_empty())
                .unwrap_or("area".into()),
        });
        let all: HashSet<String> = names.iter().flatten().flat_map(|name| [name.full(), name.stem.clone()]).collect();
        let (mut tables, mut is_sound) = (Vec::<(&str, &Name, Entry)>::new(), true);
        for (MapPieces { owner, pieces }, names) in estates.iter().zip(&names) {
            let objects =
                pieces.iter().zip(names).rev().filter_map(|(piece, name)| Some((piece.feature.object?, name.full())));
            let mut writer = TableWriter {
                vocabulary,
                report,
                objects: objects.collect(),
                names: &all,
                unknown_classes: HashSet::new(),
            };
            for (piece, name) in pieces.iter().zip(names) {
                let (sort, full) = (sort_of(piece), name.full());
                let spellings = name.number.map(|_| &name.stem).into_iter().chain([&full]);
                let written: Vec<&Entry> = spellings.filter_map(|name| file.get(sort)?.entry(name)).collect();
                for twin in written.iter().filter(|table| !is_extension(&table.node)) {
                    let help = format!(
                        "it is also at {}; to add to it, write `extend = true` here",
                        report.place(piece.feature.span)
                    );
                    report.error(twin.key_span, format!("`{sort}.{}` is defined twice", twin.key), Some(help));
                    is_sound = false;
                }
                let holder = piece.within.map(|area| names[area as usize].full());
                let table = writer.table(piece, &full, holder.as_deref().or(*owner), &written);
                match piece.place {
                    Place::Area(ground) => _ = drawn.grounds.insert(full, ground),
                    Place::Thing(_) => {
                        is_sound &= table.node.get("kind").is_some();
                        drawn.generic.extend(name.is_generic.then_some(full));
                    }
                }
                tables.push((sort, name, table));
            }
        }
        tables.sort_by(|(a, one, _), (b, other, _)| {
            a.cmp(b).then(natural_order(&one.stem, &other.stem)).then(one.number.cmp(&other.number))
        });
        check_extensions(file, &tables, report);
        let mut groups = BTreeMap::new();
        for run in tables.chunk_by(|(a, one, _), (b, other, _)| (a, &one.stem) == (b, &other.stem)) {
            if let [(_, name, first), .., (_, _, last)] = run {
                groups.entry(name.stem.clone()).or_insert([first.key.clone(), last.key.clone()]);
            }
        }
        drawn.groups = groups.into_iter().collect();
        for (sort, _, table) in tables {
            if sort == "area" { drawn.areas.push(table) } else { drawn.things.push(table) }
        }
        is_sound.then_some(())
    }
}

fn sort_of(piece: &Piece) -> &'static str {
    if matches!(piece.place, Place::Area(_)) { "area" } else { "thing" }
}

fn with_tile(dice: Dice, [x, y]: [u32; 2]) -> Dice {
    dice.with(u64::from(x) << 32 | u64::from(y))
}

/// An `extend` that no file has answered must be meant for something on a map.
fn check_extensions(file: &Node, tables: &[(&str, &Name, Entry)], report: &Report) {
    for sort in ["area", "thing"] {
        let (extensions, plain): (Vec<&Entry>, Vec<_>) =
            file.under(sort).iter().partition(|table| is_extension(&table.node));
        let drawn =
            tables.iter().filter(|(other, ..)| *other == sort).flat_map(|(_, name, table)| [&name.stem, &table.key]);
        let drawn: HashSet<&String> = drawn.collect();
        for Entry { key, key_span, .. } in extensions.into_iter().filter(|table| !drawn.contains(&table.key)) {
            let help = suggest(key, drawn.iter().copied().chain(plain.iter().map(|table| &table.key)));
            report.error(*key_span, format!("there is no `{sort}.{key}` to extend"), help);
        }
    }
}
