//! What a map's tilesets say of their tiles. A tileset's file is read only when one of its tiles is asked about, and
//! its images never.

use std::cell::OnceCell;
use std::collections::HashMap;

use loci_rules::spelling::suggest;

use super::element::{Element, Word};
use super::files::Files;
use super::properties::{self, Property};
use crate::problem::Span;
use crate::sources::join;

/// The bits of a tile's number that are left when those for flipping and turning it are taken off.
pub const UNFLIPPED: u32 = 0x0fff_ffff;

#[derive(Clone, Debug, Default)]
pub struct Tile {
    pub class: Option<Word>,
    pub properties: Vec<Property>,
    /// It has shapes from Tiled's collision editor.
    pub collides: bool,
    /// Where an object's position lies in its image, as a share of the width and the height.
    pub alignment: Option<[f64; 2]>,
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

    /// `None` after a mistake.
    pub fn tile(&self, number: u32, used_at: Span) -> Option<&Tile> {
        let number = number & UNFLIPPED;
        let before = &self.references[..self.references.partition_point(|reference| reference.first <= number)];
        let Some(reference) = before.last() else {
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
            Some(source) => self.read(&*self.files.tree(&join(self.file, &source.text), "tileset", source.span)?),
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
        let (plain, mut tiles) = (Tile { alignment, ..Tile::default() }, HashMap::<u32, Tile>::new());
        for element in tileset.all("tile") {
            let tile = tiles.entry(element.whole("id", None, report)?).or_insert_with(|| plain.clone());
            tile.class = element.class().cloned().or(tile.class.take());
            tile.collides |= element.child("objectgroup").is_some_and(|shapes| shapes.child("object").is_some());
            properties::add(element, &mut tile.properties, report);
        }
        Some(Tileset { name: tileset.text("name").unwrap_or_default().into(), plain, tiles })
    }
}
