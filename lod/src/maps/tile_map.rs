//! A map as its author drew it: `#` is wall, `.` floor, a space is outside, and anything else is floor with a mark.

use std::collections::BTreeMap;
use std::sync::Arc;

use loci_rules::spelling::is_invisible;

use super::anchors::Anchor;

/// Keeps the cost of the longest route within 32 bits.
pub const TILES_MAX: usize = 1 << 21;

/// A tile's number on its map, in reading order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Tile(pub u32);

impl Tile {
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rect {
    pub x: u32,
    pub y: u32,
    pub width: u32,
    pub height: u32,
}

impl Rect {
    pub fn contains(self, [x, y]: [u32; 2]) -> bool {
        x.wrapping_sub(self.x) < self.width && y.wrapping_sub(self.y) < self.height
    }

    pub fn encloses(self, inner: Self) -> bool {
        let far = [inner.x.saturating_add(inner.width - 1), inner.y.saturating_add(inner.height - 1)];
        self.contains([inner.x, inner.y]) && self.contains(far)
    }

    pub fn tiles(self) -> impl Iterator<Item = [u32; 2]> {
        (self.y..self.y + self.height).flat_map(move |y| (self.x..self.x + self.width).map(move |x| [x, y]))
    }
}

/// Some of a map's tiles, which need not make a rectangle or even touch.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shape {
    bounds: Rect,
    /// In reading order.
    tiles: Vec<[u32; 2]>,
}

impl Shape {
    /// `None` without tiles.
    pub fn new(mut tiles: Vec<[u32; 2]>) -> Option<Self> {
        tiles.sort_unstable_by_key(|&[x, y]| (y, x));
        tiles.dedup();
        let columns = || tiles.iter().map(|&[x, _]| x);
        let ([x, y], [right, bottom]) = ([columns().min()?, tiles.first()?[1]], [columns().max()?, tiles.last()?[1]]);
        Some(Self { bounds: Rect { x, y, width: right - x + 1, height: bottom - y + 1 }, tiles })
    }

    pub fn tiles(&self) -> &[[u32; 2]] {
        &self.tiles
    }
}

/// The part of a map that is one area's.
#[derive(Clone, Copy, Debug)]
pub enum Extent<'a> {
    Rect(Rect),
    Shape(&'a Shape),
}

impl Extent<'_> {
    pub fn bounds(self) -> Rect {
        match self {
            Self::Rect(rect) => rect,
            Self::Shape(shape) => shape.bounds,
        }
    }

    pub fn size(self) -> usize {
        match self {
            Self::Rect(rect) => rect.width as usize * rect.height as usize,
            Self::Shape(shape) => shape.tiles.len(),
        }
    }

    pub fn contains(self, [x, y]: [u32; 2]) -> bool {
        match self {
            Self::Rect(rect) => rect.contains([x, y]),
            Self::Shape(shape) => shape.tiles.binary_search_by_key(&(y, x), |&[x, y]| (y, x)).is_ok(),
        }
    }

    /// In reading order.
    pub fn tiles(self) -> impl Iterator<Item = [u32; 2]> {
        let (rect, listed) = match self {
            Self::Rect(rect) => (Some(rect), &[][..]),
            Self::Shape(shape) => (None, shape.tiles()),
        };
        rect.into_iter().flat_map(Rect::tiles).chain(listed.iter().copied())
    }
}

/// A wall with no thickness. It bars steps and sight across one border between two tiles, and takes no floor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fence {
    pub tile: [u32; 2],
    /// 0 for one on the tile's left side, and 1 for one on its top.
    pub axis: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TileMap {
    pub width: u32,
    pub height: u32,
    pub floor: Vec<bool>,
    pub fences: Vec<Fence>,
    /// Each mark's tiles, in reading order.
    pub marks: BTreeMap<String, Vec<[u32; 2]>>,
    /// What the tiles stand for, in an area that has no map of its own.
    pub anchors: Arc<[Anchor]>,
    /// Where its editor has its corner among other maps, in tiles east and south.
    pub lies_at: Option<[f64; 2]>,
}

impl TileMap {
    /// With nothing on it. `floor` is in reading order.
    pub fn new([width, height]: [u32; 2], floor: Vec<bool>) -> Self {
        Self {
            width,
            height,
            floor,
            fences: Vec::new(),
            marks: BTreeMap::new(),
            anchors: Arc::default(),
            lies_at: None,
        }
    }

    /// A place without tiles behaves as a map of one.
    pub fn point() -> Self {
        Self::new([1, 1], vec![true])
    }

    /// Rows may be ragged or share an indent, and blank rows around the map are ignored.
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut rows: Vec<&str> = text.lines().map(str::trim_end).skip_while(|row| row.is_empty()).collect();
        while rows.pop_if(|row| row.is_empty()).is_some() {}
        let indent_of = |row: &str| row.chars().take_while(|c| c.is_whitespace()).count();
        let indent = rows.iter().filter(|row| !row.is_empty()).map(|row| indent_of(row)).min().unwrap_or(0);
        let width = rows.iter().map(|row| row.chars().count().saturating_sub(indent)).max().unwrap_or(0);
        if width * rows.len() > TILES_MAX {
            return Err(format!("this map is {width} by {} tiles, and the limit is {TILES_MAX} in all", rows.len()));
        }
        let mut map = Self::new([width as u32, rows.len() as u32], vec![false; width * rows.len()]);
        for (y, row) in rows.iter().enumerate() {
            for (x, sign) in row.chars().skip(indent).enumerate() {
                if sign == '\t' {
                    return Err(format!("row {y} of this map has a tab, whose width is unclear; use spaces"));
                }
                if is_invisible(sign) {
                    return Err(format!("row {y} of this map has the invisible character U+{:04X}", u32::from(sign)));
                }
                map.floor[y * width + x] = sign != '#' && !sign.is_whitespace();
                if map.floor[y * width + x] && sign != '.' {
                    map.marks.entry(sign.into()).or_default().push([x as u32, y as u32]);
                }
            }
        }
        if map.floor.contains(&true) { Ok(map) } else { Err("this map has no floor".into()) }
    }

    pub fn bounds(&self) -> Rect {
        Rect { x: 0, y: 0, width: self.width, height: self.height }
    }

    pub fn is_floor(&self, at: [u32; 2]) -> bool {
        self.bounds().contains(at) && self.floor[(at[1] * self.width + at[0]) as usize]
    }

    pub fn of_anchors(anchors: Vec<Anchor>) -> Self {
        let floor: Vec<bool> = (0..2 * anchors.len()).map(|tile| tile % 2 == 0).collect();
        Self { anchors: anchors.into(), ..Self::new([floor.len() as u32, 1], floor) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn indents_line_ends_and_trailing_spaces_change_nothing() {
        let clean = TileMap::parse("####\n#a.#\n #a\n").unwrap();
        assert_eq!(TileMap::parse("\r\n\t  ####  \r\n\t  #a.#\r\n\t   #a\r\n  ").unwrap(), clean);
        assert_eq!(clean.marks["a"], [[1, 1], [2, 2]]);
        assert!(!clean.is_floor([0, 2]) && !clean.is_floor([3, 2]));
    }
}
