//! What the layers that a world chooses hold, as *features*: some tiles, with perhaps a name, a class and properties.
//! From here on, an object and a patch of painted tiles are alike.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use loci_lod::tile_map::Fence;
use loci_rules::spelling::suggest;

use super::fences::Barrier;
use super::legend::Legend;
use super::naming::bare;
use super::read::canvas::Point;
use super::read::drawing::{Drawing, Layer};
use super::read::element::Word;
use super::read::objects::{self, Object};
use super::read::properties::Property;
use super::read::tilesets::UNFLIPPED;
use crate::format::places::LAYER_CHOICE;
use crate::parse::{Fields, Node, Span};

/// What `having` calls the shapes from Tiled's collision editor.
const COLLISION: &str = "collision";
const LISTED_MAX: usize = 8;

/// What a layer is read for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose<'a> {
    Walls,
    Floor,
    Areas,
    Marks,
    /// With the area of each tile, at whose edge a painted thing ends.
    Things(&'a [Option<u32>]),
}

#[derive(Clone, Debug)]
pub struct Feature {
    pub span: Span,
    pub name: Option<Word>,
    pub class: Option<Word>,
    pub properties: Vec<Property>,
    /// An object's id.
    pub object: Option<u32>,
    pub tiles: Vec<[u32; 2]>,
    /// The borders along which a wall runs, or the line of a thing.
    pub fences: Vec<Fence>,
}

impl Feature {
    fn blank(span: Span) -> Self {
        let (properties, tiles, fences) = Default::default();
        Self { span, name: None, class: None, properties, object: None, tiles, fences }
    }

    pub fn without_tiles(&self) -> Self {
        let Self { span, name, class, properties, object, .. } = self;
        let (name, class, properties) = (name.clone(), class.clone(), properties.clone());
        Self { name, class, properties, object: *object, ..Self::blank(*span) }
    }
}

/// `only` and `having`, and whether they have met with anything.
#[derive(Default)]
struct Filter<'a> {
    only: Option<Vec<Wanted<'a>>>,
    having: Option<(&'a str, Span)>,
    words_met: BTreeSet<String>,
    properties_met: BTreeSet<String>,
}

enum Wanted<'a> {
    Tile(u32),
    Word(&'a str, Span),
}

impl Filter<'_> {
    fn is_set(&self) -> bool {
        self.only.is_some() || self.having.is_some()
    }

    fn goes_by_collision(&self) -> bool {
        self.having.is_some_and(|(name, _)| name == COLLISION)
    }

    fn admits(&mut self, tile: Option<u32>, words: &[Option<&Word>], properties: &[Property], collides: bool) -> bool {
        let words = || words.iter().flatten().map(|word| &word.text);
        self.words_met.extend(words().cloned());
        self.properties_met.extend(properties.iter().map(|property| property.entry.key.clone()));
        self.properties_met.extend(collides.then(|| COLLISION.into()));
        let is_wanted = |wanted: &Wanted| match *wanted {
            Wanted::Tile(number) => tile == Some(number),
            Wanted::Word(text, _) => words().any(|word| bare(word) == bare(text)),
        };
        let has = |(name, _): (&str, _)| match properties.iter().find(|property| property.entry.key == name) {
            Some(property) => property.is_true(),
            None => name == COLLISION && collides,
        };
        self.only.as_ref().is_none_or(|only| only.iter().any(is_wanted)) && self.having.is_none_or(has)
    }
}

pub struct FeatureReader<'a, 'f> {
    pub drawing: &'a Drawing<'a, 'f>,
    pub legend: Legend,
}

impl FeatureReader<'_, '_> {
    /// Each choice is a layer's name, or a table with a `layer` and filters. `None` after a mistake.
    pub fn features(&self, choices: &[Node], purpose: Purpose) -> Option<Vec<Feature>> {
        let lists: Vec<_> = choices.iter().map(|choice| self.chosen(choice, purpose)).collect();
        Some(lists.into_iter().collect::<Option<Vec<_>>>()?.into_iter().flatten().collect())
    }

    fn chosen(&self, choice: &Node, purpose: Purpose) -> Option<Vec<Feature>> {
        let report = self.drawing.files.report;
        let (names, mut filter) = match choice.is_table() {
            true => self.filtered(choice)?,
            false => report.text(choice).map(|_| (choice, Filter::default()))?,
        };
        let mut features = Vec::new();
        for name in names.items() {
            for layer in self.drawing.layers_called(name)? {
                features.extend(match layer.is_painted() {
                    true => self.painted(layer, name.span, &mut filter, purpose)?,
                    false => self.placed(layer, name.span, &mut filter, purpose)?,
                });
            }
        }
        // One list may serve many maps, so what this one lacks is no mistake.
        for wanted in filter.only.iter().flatten() {
            let &Wanted::Word(text, span) = wanted else { continue };
            if !filter.words_met.iter().any(|word| bare(word) == bare(text)) {
                let message = format!("nothing on this layer of {} is a `{text}`", self.drawing.file);
                report.warn(span, message, suggest(text, &filter.words_met));
            }
        }
        if let Some((name, span)) = filter.having.filter(|&(name, _)| !filter.properties_met.contains(name)) {
            let message = format!("nothing on this layer of {} has the property `{name}`", self.drawing.file);
            report.warn(span, message, suggest(name, &filter.properties_met));
        }
        Some(features)
    }

    fn filtered<'n>(&self, choice: &'n Node) -> Option<(&'n Node, Filter<'n>)> {
        let report = self.drawing.files.report;
        let fields = Fields::new(choice, &LAYER_CHOICE, report);
        let wanted = |item: &'n Node| {
            let written = item.integer().map(|number| number.to_string());
            match self.drawing.tilesets.number_of(written.as_deref().or(item.text()).unwrap_or_default(), item.span) {
                Some(number) => number.map(Wanted::Tile),
                None => {
                    Some(Wanted::Word(item.text().or_else(|| report.mismatch(item, "a class or a tile"))?, item.span))
                }
            }
        };
        let mut filter = Filter::default();
        if let Some(only) = choice.get("only") {
            filter.only = Some(only.items().iter().map(wanted).collect::<Option<_>>()?);
        }
        if let Some(having) = choice.get("having") {
            filter.having = Some((report.text(having)?, having.span));
        }
        fields.require("layer", choice.span)?;
        Some((choice.get("layer")?, filter))
    }

    fn placed(&self, layer: &Layer, named_at: Span, filter: &mut Filter, purpose: Purpose) -> Option<Vec<Feature>> {
        let (canvas, report) = (&self.drawing.canvas, self.drawing.files.report);
        let (mut features, mut nameless) = (Vec::new(), Vec::new());
        for object in objects::read(layer, self.drawing)? {
            let Object { span, id, mut name, mut class, tile, collides, properties, outline, footing, .. } = object;
            let word = tile.and_then(|tile| self.legend.get(tile)).map(|meaning| &meaning.word);
            if !filter.admits(tile, &[class.as_ref(), name.as_ref(), word], &properties, collides) {
                continue;
            }
            let is_thing = matches!(purpose, Purpose::Things(_));
            let told = if is_thing { &mut class } else { &mut name };
            *told = told.take().or(word.cloned());
            if name.is_none() && class.is_none() && (is_thing || purpose == Purpose::Marks) {
                nameless.push(id);
                continue;
            }
            let outline = footing.filter(|_| is_thing || purpose == Purpose::Marks).unwrap_or(outline);
            let line = object.line.filter(|_| is_thing || purpose == Purpose::Walls);
            let barrier = Barrier::of(line.as_slice(), canvas, span, report)?;
            let shapes =
                if purpose == Purpose::Walls && filter.goes_by_collision() { &object.collision_lines[..] } else { &[] };
            let (tiles, fences) = match self.only_fences(shapes, span)? {
                Some(fences) => (Vec::new(), fences),
                None if is_thing && barrier.leaves_borders => (canvas.cover(&outline, span, report)?, Vec::new()),
                None if purpose == Purpose::Walls && line.is_some() => (barrier.tiles, barrier.fences),
                None => (canvas.cover(&outline, span, report)?, barrier.fences),
            };
            features.push(Feature { span, name, class, properties, object: Some(id), tiles, fences });
        }
        self.warn_of("objects with neither a name nor a class", &nameless, layer, named_at);
        Some(features)
    }

    /// What a tile's collision lines come to, if it has some and all lie on borders. Any other tile blocks as a whole.
    /// The outer `None` follows a mistake.
    fn only_fences(&self, lines: &[Vec<Point>], span: Span) -> Option<Option<Vec<Fence>>> {
        let barrier = Barrier::of(lines, &self.drawing.canvas, span, self.drawing.files.report)?;
        Some((!lines.is_empty() && !barrier.leaves_borders).then_some(barrier.fences))
    }

    /// Turns each painted tile of a wall whose collision shapes are only fences into those.
    fn thin_out(&self, wall: &mut Feature, flipped: &[u32]) -> Option<()> {
        let canvas = &self.drawing.canvas;
        for at in std::mem::take(&mut wall.tiles) {
            let number = flipped[canvas.index(at)];
            let lines = self.drawing.tilesets.tile(number, wall.span)?.lines(number, canvas.image_corner(at), None);
            match self.only_fences(&lines, wall.span)? {
                Some(fences) => wall.fences.extend(fences),
                None => wall.tiles.push(at),
            }
        }
        Some(())
    }

    fn painted(&self, layer: &Layer, named_at: Span, filter: &mut Filter, purpose: Purpose) -> Option<Vec<Feature>> {
        let (canvas, span, flipped) = (&self.drawing.canvas, layer.element.span, self.drawing.cells(layer)?);
        let cells: Vec<u32> = flipped.iter().map(|number| number & UNFLIPPED).collect();
        let is_ground = matches!(purpose, Purpose::Walls | Purpose::Floor);
        // Tiles that mean the same have one brush, which paints either a single feature or one for each patch.
        let (mut brushes, mut brush_ids) = (Vec::<(Feature, bool)>::new(), BTreeMap::new());
        let (mut brush_of, mut nameless) = (HashMap::new(), Vec::new());
        for number in cells.iter().copied().filter(|&number| number != 0).collect::<BTreeSet<_>>() {
            let (meaning, mut brush) = (self.legend.get(number), Feature::blank(span));
            let word = meaning.map(|meaning| &meaning.word);
            if filter.is_set() || !is_ground {
                let tile = self.drawing.tilesets.tile(number, span)?;
                let properties = self.drawing.with_defaults(tile.class.as_ref(), "tile", tile.properties.clone());
                if !filter.admits(Some(number), &[tile.class.as_ref(), word], &properties, tile.collides) {
                    continue;
                }
                (brush.class, brush.properties) = (tile.class.clone(), properties);
            }
            let (identity, in_patches) = match (purpose, meaning, &brush.class) {
                (Purpose::Walls | Purpose::Floor, ..) => (Vec::new(), false),
                (Purpose::Things(_), Some(meaning), _) => {
                    brush.class = word.cloned();
                    (vec![bare(&meaning.word.text)], true)
                }
                (_, Some(meaning), _) => {
                    brush.name = word.cloned();
                    (meaning.line.clone(), false)
                }
                (_, None, Some(class)) => (vec![bare(&class.text)], purpose != Purpose::Marks),
                (_, None, None) => {
                    nameless.push(number);
                    continue;
                }
            };
            let id = *brush_ids.entry((identity, in_patches)).or_insert_with(|| {
                brushes.push((brush, in_patches));
                brushes.len() - 1
            });
            brush_of.insert(number, id);
        }
        // Most tiles of a furniture layer are only pictures. A legend, though, is meant to name all that it is used for.
        if !self.legend.is_empty() || brushes.is_empty() {
            self.warn_of("tiles with neither a class nor a word in the legend", &nameless, layer, named_at);
        }
        let mut paint: Vec<Option<usize>> = cells.iter().map(|number| brush_of.get(number).copied()).collect();
        let (mut features, mut feature_of) = (Vec::<Feature>::new(), vec![None; brushes.len()]);
        for index in 0..paint.len() {
            let Some(id) = paint[index] else { continue };
            let (brush, in_patches) = &brushes[id];
            let position = feature_of[id].filter(|_| !in_patches).unwrap_or_else(|| {
                features.push(brush.clone());
                features.len() - 1
            });
            feature_of[id] = Some(position);
            match in_patches {
                true => features[position].tiles = self.lift_patch(index, &mut paint, purpose),
                false => features[position].tiles.push(canvas.coordinates(index)),
            }
            super::check_count(features.len(), span, self.drawing.files.report)?;
        }
        if purpose == Purpose::Walls && filter.goes_by_collision() {
            features.iter_mut().try_for_each(|wall| self.thin_out(wall, &flipped))?;
        }
        Some(features)
    }

    /// Takes the paint off a tile and off all of the same paint that it is joined to by their sides.
    fn lift_patch(&self, first: usize, paint: &mut [Option<usize>], purpose: Purpose) -> Vec<[u32; 2]> {
        let canvas = &self.drawing.canvas;
        let area_of = |index: usize| if let Purpose::Things(areas) = purpose { areas[index] } else { None };
        let (brush, mut patch, mut next) = (paint[first].take(), vec![canvas.coordinates(first)], 0);
        while let Some([x, y]) = patch.get(next).map(|tile| tile.map(i64::from)) {
            for tile in [[x, y - 1], [x - 1, y], [x + 1, y], [x, y + 1]].into_iter().filter_map(|at| canvas.tile(at)) {
                let index = canvas.index(tile);
                if paint[index] == brush && area_of(index) == area_of(first) {
                    paint[index] = None;
                    patch.push(tile);
                }
            }
            next += 1;
        }
        patch.sort_unstable_by_key(|&[x, y]| (y, x));
        patch
    }

    fn warn_of(&self, what: &str, left_out: &[u32], layer: &Layer, named_at: Span) {
        if left_out.is_empty() {
            return;
        }
        let listed: Vec<String> = left_out.iter().take(LISTED_MAX).map(u32::to_string).collect();
        let more = Some(left_out.len() - listed.len()).filter(|&more| more > 0);
        let more = more.map_or(String::new(), |more| format!(" and {more} more"));
        let message = format!("`{}` has {what}, which are left out: {}{more}", layer.name(), listed.join(", "));
        let help = "say what they are, or choose the others with `only`";
        self.drawing.files.report.warn(named_at, message, Some(help.into()));
    }
}
