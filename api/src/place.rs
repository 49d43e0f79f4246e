//! Places: as the host names them, and as it is told of them.

use loci_lod::Atlas;
use loci_lod::layout::{Floor, Position as Spot};
use loci_rules::{Geography, Location, ThingId};
use serde::Serialize;

use crate::names::{Names, position_of};
use crate::{Error, Id, Ref};

/// Somewhere in an area, or inside a thing. A name or an id converts to its middle.
#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    pub(crate) holder: Ref,
    pub(crate) within: Within,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Within {
    Middle,
    Tile([u32; 2]),
    Anchor(String),
    Near([f64; 3]),
}

impl Place {
    /// A floor tile of an area's map.
    pub fn tile(area: impl Into<Ref>, tile: [u32; 2]) -> Self {
        Self { holder: area.into(), within: Within::Tile(tile) }
    }

    /// One of an area's anchors.
    pub fn anchor(area: impl Into<Ref>, anchor: &str) -> Self {
        Self { holder: area.into(), within: Within::Anchor(anchor.into()) }
    }

    /// The area's anchor or floor tile that is nearest to a point. A map's x and y are the point's x and z.
    pub fn near(area: impl Into<Ref>, point: [f64; 3]) -> Self {
        Self { holder: area.into(), within: Within::Near(point) }
    }

    pub(crate) fn resolve(&self, names: Names) -> Result<loci_rules::Place, Error> {
        let holder = names.find(&self.holder, "area or thing")?;
        if names.atlas().is_area(holder) || self.within != Within::Middle {
            return Ok(loci_rules::Place::At(self.in_area(names)?.1));
        }
        Ok(loci_rules::Place::In(holder))
    }

    pub(crate) fn in_area(&self, names: Names) -> Result<(ThingId, Location), Error> {
        let (atlas, area) = (names.atlas(), names.area(&self.holder)?);
        let (layout, local) = (atlas.layout(area.home()), area.local() as u32);
        let (middle, at) = (layout.middle(local), |spot| Location { settlement: area.home(), spot });
        let floor = layout.floor_at(middle);
        let tile = |tile| {
            layout
                .locate(Spot { area: local, tile: Some(tile) })
                .filter(|&spot| floor.tiled && floor.anchors.is_empty() && atlas.area_contains(area, at(spot)))
        };
        let spot = match &self.within {
            Within::Middle => middle,
            Within::Tile(xy) => tile(*xy)
                .ok_or_else(|| Error::Command(format!("{xy:?} is not a floor tile of `{}`", atlas.name(area))))?,
            Within::Anchor(name) => {
                let position = position_of("anchor", name, floor.anchors.iter().map(|anchor| &anchor.name))?;
                floor.anchor_spots().nth(position).map_or(middle, |(spot, _)| spot)
            }
            Within::Near(point) if !point.iter().all(|along| along.is_finite()) => {
                return Err(Error::Command(format!("{point:?} is not a position")));
            }
            &Within::Near(point @ [x, _, z]) => {
                let under = || tile([x as u32, z as u32]);
                let off = |xy: [u32; 2]| (f64::from(xy[0]) + 0.5 - x).powi(2) + (f64::from(xy[1]) + 0.5 - z).powi(2);
                let [width, height] = floor.grid.size();
                let all = (0..height).flat_map(|y| (0..width).map(move |x| [x, y])).filter(|&xy| tile(xy).is_some());
                let nearest = || tile(all.min_by(|&a, &b| off(a).total_cmp(&off(b)))?);
                floor.anchor_nearest(point).or_else(under).or_else(nearest).unwrap_or(middle)
            }
        };
        Ok((area, at(spot)))
    }

    /// As a script has it.
    pub(crate) fn spell(&self, names: Names) -> String {
        let holder = names.spell(&self.holder);
        match &self.within {
            Within::Middle => holder,
            Within::Tile([x, y]) => format!("{holder} at {x},{y}"),
            Within::Anchor(name) => format!("{holder} at {name}"),
            Within::Near([x, y, z]) => format!("{holder} near {x},{y},{z}"),
        }
    }
}

macro_rules! middle_of {
    ($($source:ty),*) => {$(
        impl From<$source> for Place {
            fn from(holder: $source) -> Self {
                Self { holder: holder.into(), within: Within::Middle }
            }
        }
    )*};
}

middle_of!(Id, Ref, &str, String, &String);

impl From<&Position> for Place {
    fn from(position: &Position) -> Self {
        let within = position.tile.map(Within::Tile).or(position.anchor.clone().map(Within::Anchor));
        Self { holder: (&position.area).into(), within: within.unwrap_or(Within::Middle) }
    }
}

/// Where something stands.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Position {
    /// The area whose map or anchors these are. A room that is drawn on that map is not named.
    pub area: String,
    /// On a map.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tile: Option<[u32; 2]>,
    /// In an area with anchors.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub anchor: Option<String>,
    /// The anchor's position, or the middle of the tile as x and z.
    pub point: [f64; 3],
    /// The anchor's facing, in degrees.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub facing: Option<f64>,
}

impl Position {
    pub(crate) fn new(atlas: &Atlas, at: Location) -> Self {
        let layout = atlas.layout(at.settlement);
        let (Spot { area, tile }, anchor) = (layout.position(at.spot), layout.floor_at(at.spot).anchor_at(at.spot));
        Self {
            area: atlas.name(ThingId::new(at.settlement, area as usize)),
            tile: tile.filter(|_| anchor.is_none()),
            anchor: anchor.map(|anchor| anchor.name.clone()),
            point: point_of(layout.floor_at(at.spot), at.spot),
            facing: anchor.and_then(|anchor| anchor.facing),
        }
    }
}

/// The `area` and the `point` of a [`Position`], in the world of that version.
pub(crate) fn point_at(atlas: &Atlas, version: u64, at: Location) -> (Id, [f64; 3]) {
    let layout = atlas.layout(at.settlement);
    let area = ThingId::new(at.settlement, layout.position(at.spot).area as usize);
    (Id::new(version, area), point_of(layout.floor_at(at.spot), at.spot))
}

pub(crate) fn point_of(floor: &Floor, spot: loci_rules::Spot) -> [f64; 3] {
    match floor.anchor_at(spot) {
        Some(anchor) => anchor.position,
        None if floor.tiled => {
            let [x, z] = floor.grid.coordinates(floor.tile(spot)).map(|along| f64::from(along) + 0.5);
            [x, 0.0, z]
        }
        None => [0.0; 3],
    }
}
