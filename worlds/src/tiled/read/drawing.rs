//! A Tiled map's grid and layers. What a layer holds is decoded only if the world asks for it.

use std::cell::{Cell, OnceCell};

use loci_lod::tile_map::TILES_MAX;
use loci_rules::spelling::suggest;

use super::canvas::{COORDINATE_MAX, Canvas, Point};
use super::cells;
use super::classes::Classes;
use super::element::{Element, Word};
use super::files::Files;
use super::properties::Property;
use super::tilesets::Tilesets;
use crate::parse::{Node, Report};

pub struct Layer<'a> {
    pub element: &'a Element,
    /// The names of the groups that it is in, and then its own.
    path: Vec<&'a str>,
    /// In pixels, with those of its groups.
    pub offset: Point,
}

impl Layer<'_> {
    pub fn name(&self) -> String {
        self.path.join("/")
    }

    pub fn is_painted(&self) -> bool {
        self.element.tag == "layer"
    }

    /// Its own name, its groups' names, and the path to each.
    fn names(&self) -> impl Iterator<Item = String> {
        (0..self.path.len()).flat_map(|last| [self.path[last].into(), self.path[..=last].join("/")])
    }

    /// What says how its tiles are encoded.
    fn data(&self) -> &Element {
        self.element.child("data").unwrap_or(self.element)
    }
}

pub struct Drawing<'a, 'f> {
    pub file: &'a str,
    pub files: &'a Files<'f>,
    pub canvas: Canvas,
    pub is_infinite: bool,
    pub layers: Vec<Layer<'a>>,
    pub tilesets: Tilesets<'a, 'f>,
    /// Read when the first thing with a class is met.
    classes: OnceCell<Classes>,
}

impl<'a, 'f> Drawing<'a, 'f> {
    pub fn read(map: &'a Element, file: &'a str, files: &'a Files<'f>) -> Option<Self> {
        let report = files.report;
        if let Some(other) = map.get("orientation").filter(|word| !["orthogonal", "isometric"].contains(&&*word.text)) {
            let help = "walkers need a grid of squares, which orthogonal and isometric maps have";
            report.error(other.span, format!("this map is {}, and cannot be used", other.text), Some(help.into()));
            return None;
        }
        let [width, height] =
            ["tilewidth", "tileheight"].map(|key| map.number(key, None, 1.0..=COORDINATE_MAX, report));
        let (mut layers, is_infinite) = (Vec::new(), map.is_set("infinite"));
        gather(map, &[], [0.0; 2], &mut layers, report)?;
        let mut canvas = Canvas {
            tile_pixels: [width?, height?],
            is_isometric: map.text("orientation") == Some("isometric"),
            corner: [0; 2],
            size: [0; 2],
            coverage: Cell::new(0),
        };
        let mut far = [0; 2];
        if is_infinite {
            for layer in &layers {
                for chunk in layer.data().all("chunk") {
                    let (near, size) = (place_of(chunk, layer, &canvas, report)?, size_of(chunk, report)?);
                    canvas.corner = [0, 1].map(|axis| canvas.corner[axis].min(near[axis]));
                    far = [0, 1].map(|axis| far[axis].max(near[axis] + i64::from(size[axis])));
                }
            }
        } else {
            far = size_of(map, report)?.map(i64::from);
        }
        let [width, height] = [0, 1].map(|axis| far[axis] - canvas.corner[axis]);
        if !(1..=TILES_MAX as i64).contains(&width.saturating_mul(height)) {
            let message = format!("this map is {width} by {height} tiles, and must have from 1 to {TILES_MAX} in all");
            report.error(map.span, message, None);
            return None;
        }
        canvas.size = [width as u32, height as u32];
        let (tilesets, classes) = (Tilesets::of(map, file, files)?, OnceCell::new());
        Some(Self { file, files, canvas, is_infinite, layers, tilesets, classes })
    }

    /// The properties of an `object` or a `tile`, after those defaults of its class that they do not replace.
    pub fn with_defaults(&self, class: Option<&Word>, used_as: &str, own: Vec<Property>) -> Vec<Property> {
        let Some(class) = class else { return own };
        let classes = self.classes.get_or_init(|| Classes::read(self.file, class.span, self.files).unwrap_or_default());
        let is_kept = |default: &&Property| own.iter().all(|property| property.entry.key != default.entry.key);
        let mut all: Vec<Property> = classes.defaults(class, used_as).iter().filter(is_kept).cloned().collect();
        all.extend(own);
        all
    }

    /// The layers of this name, or in a group of this name.
    pub fn layers_called(&self, name: &Node) -> Option<Vec<&Layer<'a>>> {
        let report = self.files.report;
        let wanted = report.text(name)?.trim();
        let found: Vec<_> = self.layers.iter().filter(|layer| layer.names().any(|name| name == wanted)).collect();
        if found.is_empty() {
            let help = suggest(wanted, self.layers.iter().flat_map(Layer::names));
            report.error(name.span, format!("{} has no tile or object layer `{wanted}`", self.file), help);
            return None;
        }
        Some(found)
    }

    /// The number that a tile layer has on each tile of the map, or 0, with its bits for flipping.
    pub fn cells(&self, layer: &Layer) -> Option<Vec<u32>> {
        let (canvas, data, report) = (&self.canvas, layer.data(), self.files.report);
        canvas.spend(canvas.tile_count() as u64, layer.element.span, report)?;
        let mut all = vec![0; canvas.tile_count()];
        let whole = (!self.is_infinite).then_some((layer.element, data));
        for (frame, numbers) in data.all("chunk").filter(|_| self.is_infinite).map(|chunk| (chunk, chunk)).chain(whole)
        {
            let ([left, top], [width, height]) = (place_of(frame, layer, canvas, report)?, size_of(frame, report)?);
            let count = u64::from(width) * u64::from(height);
            if count > TILES_MAX as u64 {
                report.error(
                    frame.span,
                    format!("this is {width} by {height} tiles, and the limit is {TILES_MAX} in all"),
                    None,
                );
                return None;
            }
            canvas.spend(
                if self.is_infinite { count } else { count.saturating_sub(all.len() as u64) },
                frame.span,
                report,
            )?;
            for (nth, number) in (0..).zip(cells::decode(numbers, data, count as usize, report)?) {
                let at =
                    [left + nth % i64::from(width) - canvas.corner[0], top + nth / i64::from(width) - canvas.corner[1]];
                canvas.tile(at).into_iter().for_each(|tile| all[canvas.index(tile)] = number);
            }
        }
        Some(all)
    }
}

fn gather<'a>(
    group: &'a Element,
    path: &[&'a str],
    offset: Point,
    layers: &mut Vec<Layer<'a>>,
    report: &Report,
) -> Option<()> {
    for element in group.children.iter().filter(|child| ["layer", "objectgroup", "group"].contains(&&*child.tag)) {
        let path = [path, &[element.text("name").unwrap_or_default().trim()]].concat();
        let [x, y] = ["offsetx", "offsety"].map(|key| coordinate(element, key, report));
        let offset = [offset[0] + x?, offset[1] + y?];
        match element.tag.as_str() {
            "group" => gather(element, &path, offset, layers, report)?,
            _ => layers.push(Layer { element, path, offset }),
        }
    }
    Some(())
}

/// One that is left out is 0.
pub fn coordinate(element: &Element, key: &str, report: &Report) -> Option<f64> {
    element.number(key, Some(0.0), -COORDINATE_MAX..=COORDINATE_MAX, report)
}

fn size_of(element: &Element, report: &Report) -> Option<[u32; 2]> {
    let [width, height] = ["width", "height"].map(|key| element.whole(key, None, report));
    Some([width?, height?])
}

/// Where a layer or one of its chunks begins, in Tiled's tiles. An offset moves it by whole tiles, and by the lesser
/// number if it is halfway.
fn place_of(frame: &Element, layer: &Layer, canvas: &Canvas, report: &Report) -> Option<[i64; 2]> {
    let shift = canvas.in_tiles(layer.offset).map(|along| (along.abs() - 0.5).ceil().copysign(along));
    Some([(coordinate(frame, "x", report)? + shift[0]) as i64, (coordinate(frame, "y", report)? + shift[1]) as i64])
}
