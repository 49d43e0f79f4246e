//! What one `map` table makes of its Tiled file: the floor, the marks, which area lies in which, and where each thing
//! stands. Nothing has its name yet.

use std::collections::{BTreeMap, BTreeSet};

use loci_lod::layout::{Grids, Ground};
use loci_lod::tile_map::{Extent, Fence, Shape, TileMap};

use super::features::{Feature, FeatureReader, Purpose};
use super::fences::Walls;
use super::legend::Legend;
use super::naming::slug;
use super::read::canvas::Canvas;
use super::read::drawing::{Drawing, Layer};
use super::read::files::Files;
use super::read::overworld::Overworld;
use super::read::tilesets::UNFLIPPED;
use super::{Vocabulary, check_count};
use crate::format::places::{AREA_DEPTH_MAX, TILED_MAP};
use crate::parse::{Fields, Node, Report};
use crate::source::document::Document;

/// How many tiles a thing that is drawn in a wall may be moved to reach the floor.
const NUDGE_MAX: i64 = 2;

#[derive(Clone, Copy, Debug)]
pub enum Place {
    Area(Ground),
    Thing([u32; 2]),
}

/// An area or a thing.
pub struct Piece {
    /// Without its tiles.
    pub feature: Feature,
    /// The piece that it is in. With none, it is in the area that has the map.
    pub within: Option<u32>,
    pub place: Place,
}

pub struct Plan {
    /// A position in the world's list of maps.
    pub map: usize,
    /// The areas come first.
    pub pieces: Vec<Piece>,
}

impl Plan {
    pub fn read(
        table: &Node,
        document: &Document,
        files: &Files,
        overworlds: &[Overworld],
        vocabulary: Vocabulary,
        grids: &mut Grids,
    ) -> Option<Self> {
        let report = files.report;
        let fields = Fields::new(table, &TILED_MAP, report);
        let name = fields.require("file", table.span)?;
        let file = report.text(name).and(document.file_named_by(name))?;
        let root = files.tree(&file, "map", name.span)?;
        let drawing = Drawing::read(&root, &file, files)?;
        if fields.get("walls").or(fields.get("floor")).is_none() {
            let layers: Vec<String> = drawing.layers.iter().map(Layer::name).collect();
            let help = format!("write `walls = []` if nothing does; its layers are: {}", layers.join(", "));
            report.error(name.span, "say with `walls` or `floor` which of this map's layers block the way", Some(help));
            return None;
        }
        let reader =
            FeatureReader { drawing: &drawing, legend: Legend::read(fields.list("legend"), document, &drawing)? };
        let (canvas, ground) = (&drawing.canvas, ground(fields, &reader));
        let [areas, marks] = [("areas", Purpose::Areas), ("marks", Purpose::Marks)]
            .map(|(key, purpose)| reader.features(fields.list(key), purpose));
        let (areas, is_sound) = (areas.as_deref().unwrap_or_default(), areas.is_some());
        check_count(areas.len(), table.span, report)?;
        let (owners, parents) = nest(areas, canvas);
        let things = reader.features(fields.list("things"), Purpose::Things(&owners)).filter(|_| is_sound)?;
        reader.legend.check_kinds(&things, |word| vocabulary.kind(word).is_some(), report)?;
        let (floor, fences) = ground?;
        let mut site = FloorPlan { canvas, floor, fences, owners, report };
        let (mut gates, others): (Vec<_>, Vec<_>) = things.into_iter().partition(|thing| vocabulary.is_gate(thing));
        site.make_way(&mut gates);
        if !site.floor.contains(&true) {
            report.error(name.span, "this map has no floor", Some("check `walls` and `floor`".into()));
            return None;
        }
        let barred: usize = gates.iter().map(|gate| gate.tiles.len()).sum();
        check_count(areas.len() + barred + others.len(), table.span, report)?;
        let mut pieces: Vec<_> =
            areas.iter().zip(parents).map(|(area, within)| site.area(area, within, grids)).collect();
        for gate in &gates {
            pieces.extend(gate.tiles.iter().map(|&tile| Some(site.thing_on(tile, gate))));
            pieces.extend(gate.tiles.is_empty().then(|| site.thing(gate)));
        }
        pieces.extend(others.iter().map(|thing| site.thing(thing)));
        let marks = site.marks(marks?);
        let pieces = pieces.into_iter().collect::<Option<_>>()?;
        let shown_at = overworlds
            .iter()
            .filter_map(|overworld| overworld.place_of(&file, canvas.tile_pixels, report))
            .reduce(|first, _| first);
        let rows = root.text("height").and_then(|rows| rows.parse().ok()).unwrap_or(0.0);
        grids.maps.push(TileMap {
            marks,
            lies_at: shown_at.map(|pixels| canvas.corner_if_shown_at(pixels, rows)),
            fences: Vec::from_iter(site.fences),
            ..TileMap::new(canvas.size, site.floor)
        });
        Some(Self { map: grids.maps.len() - 1, pieces })
    }
}

/// Which tiles are floor, and the fences between them.
fn ground(fields: Fields, reader: &FeatureReader) -> Option<(Vec<bool>, BTreeSet<Fence>)> {
    let Drawing { canvas, is_infinite, layers, .. } = reader.drawing;
    let [chosen, walls] = [("floor", Purpose::Floor), ("walls", Purpose::Walls)]
        .map(|(key, purpose)| reader.features(fields.list(key), purpose));
    let mut floor = vec![fields.get("floor").is_none() && !is_infinite; canvas.tile_count()];
    for layer in layers.iter().filter(|layer| *is_infinite && fields.get("floor").is_none() && layer.is_painted()) {
        floor
            .iter_mut()
            .zip(reader.drawing.cells(layer)?)
            .for_each(|(is_floor, number)| *is_floor |= number & UNFLIPPED != 0);
    }
    let (chosen, walls) = (chosen?, walls?);
    for (features, is_floor) in [(&chosen, true), (&walls, false)] {
        features.iter().flat_map(|feature| &feature.tiles).for_each(|&tile| floor[canvas.index(tile)] = is_floor);
    }
    Some((floor, walls.into_iter().flat_map(|wall| wall.fences).collect()))
}

/// The smallest area of each tile, and the parent of each area: the smallest that has most of its tiles.
/// Of two that are the same size, the first is taken for the larger.
fn nest(areas: &[Feature], canvas: &Canvas) -> (Vec<Option<u32>>, Vec<Option<u32>>) {
    let (mut owners, mut parents) = (vec![None; canvas.tile_count()], vec![None; areas.len()]);
    let mut order: Vec<u32> = (0..areas.len() as u32).collect();
    let rank = |area: u32| (std::cmp::Reverse(areas[area as usize].tiles.len()), area);
    order.sort_unstable_by_key(|&area| rank(area));
    for area in order {
        let (tiles, mut beneath, mut shares) = (&areas[area as usize].tiles, BTreeMap::new(), BTreeMap::new());
        for owner in tiles.iter().filter_map(|&tile| owners[canvas.index(tile)].replace(area)) {
            *beneath.entry(owner).or_insert(0) += 1;
        }
        for (owner, count) in beneath {
            let lineage = std::iter::successors(Some(owner), |&above: &u32| parents[above as usize]);
            lineage.take(AREA_DEPTH_MAX).for_each(|above| *shares.entry(above).or_insert(0) += count);
        }
        let holders = shares.into_iter().filter(|&(_, count)| 2 * count > tiles.len()).map(|(holder, _)| holder);
        parents[area as usize] = holders.max_by_key(|&holder| rank(holder));
    }
    (owners, parents)
}

/// The ground on which the pieces are set out.
struct FloorPlan<'a> {
    canvas: &'a Canvas,
    floor: Vec<bool>,
    fences: BTreeSet<Fence>,
    owners: Vec<Option<u32>>,
    report: &'a Report,
}

impl FloorPlan<'_> {
    fn is_floor(&self, tile: [u32; 2]) -> bool {
        self.floor[self.canvas.index(tile)]
    }

    fn owner(&self, tile: [u32; 2]) -> Option<u32> {
        self.owners[self.canvas.index(tile)]
    }

    /// A gate is a way through the wall or the fence that it is drawn on.
    fn make_way(&mut self, gates: &mut [Feature]) {
        for gate in gates.iter_mut().filter(|gate| !gate.fences.is_empty()) {
            gate.tiles = Vec::from_iter(gate.fences.iter().map(|fence| fence.tile).collect::<BTreeSet<_>>());
        }
        let tiles = || gates.iter().flat_map(|gate| &gate.tiles).copied();
        tiles().for_each(|tile| self.floor[self.canvas.index(tile)] = true);
        let walls = Walls { canvas: self.canvas, floor: &self.floor, fences: &self.fences, gates: tiles().collect() };
        let opened = |gate: &Feature| match gate.fences[..] {
            [] => gate.tiles.iter().flat_map(|&tile| walls.opened_by(tile)).collect(),
            _ => gate.fences.clone(),
        };
        for fence in gates.iter().flat_map(opened).collect::<Vec<_>>() {
            self.fences.remove(&fence);
        }
    }

    fn without_floor<T>(&self, feature: &Feature, lack: &str) -> Option<T> {
        let what =
            feature.name.as_ref().or(feature.class.as_ref()).map_or("this".into(), |word| format!("`{}`", word.text));
        let message = match feature.tiles.first() {
            Some([x, y]) => format!("{what}, at [{x}, {y}], has no floor {lack}"),
            None => format!("{what} lies outside the map"),
        };
        self.report.error(feature.span, message, Some("move it in Tiled, or leave it out with `only`".into()));
        None
    }

    fn area(&self, feature: &Feature, within: Option<u32>, grids: &mut Grids) -> Option<Piece> {
        if !feature.tiles.iter().any(|&tile| self.is_floor(tile)) {
            return self.without_floor(feature, "in it");
        }
        let shape = Shape::new(feature.tiles.clone())?;
        let bounds = Extent::Shape(&shape).bounds();
        let ground = if Extent::Rect(bounds).size() == shape.tiles().len() {
            Ground::Rect(bounds)
        } else {
            grids.shapes.push(shape);
            Ground::Shape(grids.shapes.len() - 1)
        };
        Some(Piece { feature: feature.without_tiles(), within, place: Place::Area(ground) })
    }

    fn thing(&self, feature: &Feature) -> Option<Piece> {
        Some(self.thing_on(self.foothold(&feature.tiles).or_else(|| self.without_floor(feature, "near it"))?, feature))
    }

    fn thing_on(&self, tile: [u32; 2], feature: &Feature) -> Piece {
        Piece { feature: feature.without_tiles(), within: self.owner(tile), place: Place::Thing(tile) }
    }

    /// The floor tile nearest the middle of these. If all are wall, as furniture often is, it is the nearest beside them:
    /// in the same area if possible, and below rather than above, since that is the side that a picture shows.
    fn foothold(&self, tiles: &[[u32; 2]]) -> Option<[u32; 2]> {
        let count = tiles.len() as i128;
        let sums = [0, 1].map(|axis| tiles.iter().map(|tile| i128::from(tile[axis])).sum::<i128>());
        let off_centre =
            |tile: [u32; 2]| (0..2).map(|axis| (i128::from(tile[axis]) * count - sums[axis]).pow(2)).sum::<i128>();
        let own = tiles.iter().copied().filter(|&tile| self.is_floor(tile)).min_by_key(|&tile| off_centre(tile));
        own.or_else(|| {
            let steps =
                || (-NUDGE_MAX..=NUDGE_MAX).flat_map(|down| (-NUDGE_MAX..=NUDGE_MAX).map(move |across| [across, down]));
            let moves = tiles.iter().flat_map(|&from| steps().map(move |step| (from, step)));
            let ranked = moves.filter_map(|(from, [across, down])| {
                let to = self.canvas.tile([i64::from(from[0]) + across, i64::from(from[1]) + down])?;
                let rank = (self.owner(to) != self.owner(from), across * across + down * down, -down, off_centre(to));
                self.is_floor(to).then_some((rank, to))
            });
            ranked.min().map(|(_, tile)| tile)
        })
    }

    /// A mark without floor near it is left out, and is missed only if the world asks for it.
    fn marks(&self, features: Vec<Feature>) -> BTreeMap<String, Vec<[u32; 2]>> {
        let mut marks = BTreeMap::<_, Vec<_>>::new();
        for Feature { name, class, tiles, .. } in features {
            let mut on_floor: Vec<_> = tiles.iter().copied().filter(|&tile| self.is_floor(tile)).collect();
            if on_floor.is_empty() {
                on_floor.extend(self.foothold(&tiles));
            }
            [name, class]
                .into_iter()
                .flatten()
                .for_each(|word| marks.entry(slug(&word.text)).or_default().extend(&on_floor));
        }
        for tiles in marks.values_mut() {
            tiles.sort_unstable_by_key(|&[x, y]: &[u32; 2]| (y, x));
            tiles.dedup();
        }
        marks
    }
}
