//! What a map's tilesets say of their tiles. A tileset's file is read only when one of its tiles is asked about, and
//! its images never.

use std::cell::OnceCell;
use std::collections::HashMap;

use loci_rules::spelling::suggest;

use super::canvas::Point;
use super::drawing::coordinate;
use super::element::{Element, Word};
use super::files::Files;
use super::objects;
use super::properties::{self, Property};
use crate::parse::{Report, Span};
use crate::source::files::resolve_path;

/// The bits of a tile's number that are left when those for flipping and turning it are taken off.
pub const UNFLIPPED: u32 = 0x0fff_ffff;
/// The bits that mirror a tile across and down, and the one that first swaps its axes.
const MIRRORED: [u32; 2] = [1 << 31, 1 << 30];
const TRANSPOSED: u32 = 1 << 29;

pub const SIZE: [&str; 2] = ["width", "height"];

#[derive(Clone, Debug, Default)]
pub struct Tile {
    pub class: Option<Word>,
    pub properties: Vec<Property>,
    /// It has shapes from Tiled's collision editor.
    pub collides: bool,
    /// Where an object's position lies in its image, as a share of the width and the height.
    pub alignment: Option<[f64; 2]>,
    /// Of its image, in pixels. 0 where the tileset does not say.
    pub size: [f64; 2],
    /// Its collision shapes if all of them are lines, in pixels of its image.
    lines: Vec<Vec<Point>>,
}

impl Tile {
    /// Its lines, flipped as its `number` says, where they lie when its image is drawn with its bottom left corner at a
    /// point. The image has its own size, unless another is given.
    pub fn lines(&self, number: u32, [left, bottom]: Point, size: Option<[f64; 2]>) -> Vec<Vec<Point>> {
        let turned = |[x, y]: Point| if number & TRANSPOSED == 0 { [x, y] } else { [y, x] };
        let [width, height] = size.unwrap_or(turned(self.size));
        let drawn = |point: &Point| {
            let share = turned([0, 1].map(|axis| point[axis] / self.size[axis]));
            let [x, y] = [0, 1].map(|axis| if number & MIRRORED[axis] == 0 { share[axis] } else { 1.0 - share[axis] });
            [left + x * width, bottom + (y - 1.0) * height]
        };
        self.lines.iter().filter(|_| !self.size.contains(&0.0)).map(|line| line.iter().map(drawn).collect()).collect()
    }
}

struct Tileset {
    name: String,
    /// What holds for every tile that has nothing of its own.
    plain: Tile,
    tiles: HashMap<u32, Tile>,
}

struct Reference<'a> {
    first: u32,
    element: &'a Element,
    tileset: OnceCell<Option<Tileset>>,
}

/// The tilesets of one map or template.
pub struct Tilesets<'a, 'f> {
    file: &'a str,
    files: &'a Files<'f>,
    references: Vec<Reference<'a>>,
}

impl<'a, 'f> Tilesets<'a, 'f> {
    pub fn of(root: &'a Element, file: &'a str, files: &'a Files<'f>) -> Option<Self> {
        let reference = |element: &'a Element| {
            Some(Reference { first: element.whole("firstgid", None, files.report)?, element, tileset: OnceCell::new() })
        };
        let mut references: Vec<_> = root.all("tileset").map(reference).collect::<Option<_>>()?;
        references.sort_by_key(|reference| reference.first);
        Some(Self { file, files, references })
    }

    fn holder_of(&self, number: u32) -> Option<&Reference<'a>> {
        self.references[..self.references.partition_point(|reference| reference.first <= number)].last()
    }

    /// The number that this file has for a tile of another, which counts its tilesets in its own way.
    pub fn number_for(&self, number: u32, other: &Tilesets) -> Option<u32> {
        let theirs = other.holder_of(number)?;
        let file = theirs.element.text("source").map(|source| resolve_path(other.file, source));
        let is_same =
            |own: &&Reference| own.element.text("source").is_some_and(|it| file == Some(resolve_path(self.file, it)));
        // A map that was exported with its tilesets embedded has only their names.
        let is_copy = |own: &&Reference| {
            own.element.text("name").is_some_and(|name| other.open(theirs).is_some_and(|it| it.name == name))
        };
        let own = self.references.iter().find(is_same).or_else(|| self.references.iter().find(is_copy))?;
        Some(own.first.saturating_add(number - theirs.first))
    }

    /// `None` after a mistake.
    pub fn tile(&self, number: u32, used_at: Span) -> Option<&Tile> {
        let number = number & UNFLIPPED;
        let Some(reference) = self.holder_of(number) else {
            self.files.report.error(used_at, format!("tile {number} is in none of this file's tilesets"), None);
            return None;
        };
        let tileset = self.open(reference)?;
        Some(tileset.tiles.get(&(number - reference.first)).unwrap_or(&tileset.plain))
    }

    /// The number that the layers have for a tile, which is written as that number or as `TILESET:ID`.
    /// The outer `None` is for a text of neither form.
    pub fn number_of(&self, text: &str, span: Span) -> Option<Option<u32>> {
        let Some((name, id)) = text.rsplit_once(':') else {
            return Some(Some(text.trim().parse::<u32>().ok()? & UNFLIPPED));
        };
        let id: u32 = id.trim().parse().ok()?;
        let named =
            || self.references.iter().filter_map(|reference| Some((reference.first, &self.open(reference)?.name)));
        let found = named().find(|(_, other)| other.trim() == name.trim());
        if found.is_none() {
            self.files.report.error(
                span,
                format!("unknown tileset `{name}`"),
                suggest(name, named().map(|(_, name)| name)),
            );
        }
        Some(found.map(|(first, _)| first.saturating_add(id)))
    }

    fn open<'r>(&self, reference: &'r Reference) -> Option<&'r Tileset> {
        let read = || match reference.element.get("source") {
            Some(source) => {
                self.read(&*self.files.tree(&resolve_path(self.file, &source.text), "tileset", source.span)?)
            }
            None => self.read(reference.element),
        };
        reference.tileset.get_or_init(read).as_ref()
    }

    fn read(&self, tileset: &Element) -> Option<Tileset> {
        let report = self.files.report;
        let alignment = tileset.text("objectalignment").filter(|&word| word != "unspecified").map(|word| {
            let share = |near, far| {
                if word.contains(near) {
                    0.0
                } else if word.contains(far) {
                    1.0
                } else {
                    0.5
                }
            };
            [share("left", "right"), share("top", "bottom")]
        });
        let size = size_in(tileset, ["tilewidth", "tileheight"], report)?.unwrap_or_default();
        let (plain, mut tiles) = (Tile { alignment, size, ..Tile::default() }, HashMap::<u32, Tile>::new());
        for element in tileset.all("tile") {
            let tile = tiles.entry(element.whole("id", None, report)?).or_insert_with(|| plain.clone());
            tile.class = element.class().cloned().or(tile.class.take());
            if let Some(shapes) = element.child("objectgroup").filter(|shapes| shapes.child("object").is_some()) {
                (tile.collides, tile.lines) = (true, objects::collision_lines(shapes, report)?);
            }
            // In a collection of images, a tile is part of its own image or all of it.
            let whole = element.child("image").map_or((element, ["imagewidth", "imageheight"]), |image| (image, SIZE));
            tile.size = size_in(element, SIZE, report)?.or(size_in(whole.0, whole.1, report)?).unwrap_or(tile.size);
            properties::add(element, &mut tile.properties, report);
        }
        Some(Tileset { name: tileset.text("name").unwrap_or_default().into(), plain, tiles })
    }
}

/// The size that two attributes give, if both are above 0. The outer `None` follows a mistake.
pub fn size_in(element: &Element, keys: [&str; 2], report: &Report) -> Option<Option<[f64; 2]>> {
    let [width, height] = keys.map(|key| coordinate(element, key, report));
    Some(Some([width?, height?]).filter(|size| size.iter().all(|&along| along > 0.0)))
}
