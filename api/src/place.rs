//! Places: as the host names them, and as it is told of them.

use loci_lod::Blueprint;
use loci_lod::layout::Position as Spot;
use loci_lod::origins::owner_at;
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
    /// In whichever area is there, so the holder means nothing.
    Point([f64; 3]),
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

    /// The area's anchor or floor tile that is nearest to a point in the game's space.
    pub fn near(area: impl Into<Ref>, point: [f64; 3]) -> Self {
        Self { holder: area.into(), within: Within::Near(point) }
    }

    pub(crate) fn point(point: [f64; 3]) -> Self {
        Self { holder: "".into(), within: Within::Point(point) }
    }

    /// The same by its area's id and a tile or an anchor, if it is given by a point.
    pub(crate) fn pinned(&self, names: Names) -> Result<Self, Error> {
        let (area, at) = self.in_area(names)?;
        let layout = names.atlas().layout(at.settlement);
        let anchor = layout.floor_at(at.spot).anchor_at(at.spot).map(|anchor| Within::Anchor(anchor.name.clone()));
        let within =
            anchor.or(layout.position(at.spot).tile.map(Within::Tile)).filter(|_| self.within != Within::Middle);
        Ok(Self { holder: names.id(area).into(), within: within.unwrap_or(Within::Middle) })
    }

    /// The area or the thing that it is in. A place that was deserialised from a bare point has an empty name.
    pub fn holder(&self) -> &Ref {
        &self.holder
    }

    pub(crate) fn resolve(&self, names: Names) -> Result<loci_rules::Place, Error> {
        let holder = (self.within == Within::Middle).then(|| names.find(&self.holder, "area or thing")).transpose()?;
        match holder.filter(|&holder| !names.atlas().is_area(holder)) {
            Some(holder) => Ok(loci_rules::Place::In(holder)),
            None => Ok(loci_rules::Place::At(self.in_area(names)?.1)),
        }
    }

    pub(crate) fn in_area(&self, names: Names) -> Result<(ThingId, Location), Error> {
        let Blueprint { atlas, origins, .. } = &**names.realm.world();
        if let Within::Point(point) = self.within {
            let nowhere = "no area of this world has an `origin` or `anchors`, so none is at a point";
            let at = origins.spot_at(atlas, finite(point)?).ok_or_else(|| Error::Command(nowhere.into()))?;
            return Ok((atlas.area_at(at), at));
        }
        let area = names.area(&self.holder)?;
        let (layout, local) = (atlas.layout(area.home()), area.local() as u32);
        let (middle, at) = (layout.middle(local), |spot| Location { settlement: area.home(), spot });
        let floor = layout.floor_at(middle);
        let tile = |tile| {
            layout
                .locate(Spot { area: local, tile: Some(tile) })
                .filter(|&spot| floor.tiled && floor.anchors.is_empty() && atlas.area_contains(area, at(spot)))
        };
        let spot = match &self.within {
            Within::Middle | Within::Point(_) => middle,
            Within::Tile(xy) => tile(*xy)
                .ok_or_else(|| Error::Command(format!("{xy:?} is not a floor tile of `{}`", atlas.name(area))))?,
            Within::Anchor(name) => {
                let position = position_of("anchor", name, floor.anchors.iter().map(|anchor| &anchor.name))?;
                floor.anchor_spots().nth(position).map_or(middle, |(spot, _)| spot)
            }
            Within::Near(point) => origins.spot_near(atlas, area, finite(*point)?).spot,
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
            Within::Point(_) => self.pinned(names).map(|place| place.spell(names)).unwrap_or_default(),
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
    /// The anchor or the middle of the tile, in the game's space.
    pub point: [f64; 3],
    /// The anchor's facing, in degrees.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub facing: Option<f64>,
}

impl Position {
    pub(crate) fn new(Blueprint { atlas, origins, .. }: &Blueprint, at: Location) -> Self {
        let layout = atlas.layout(at.settlement);
        let anchor = layout.floor_at(at.spot).anchor_at(at.spot);
        Self {
            area: atlas.name(owner_at(atlas, at)),
            tile: layout.position(at.spot).tile.filter(|_| anchor.is_none()),
            anchor: anchor.map(|anchor| anchor.name.clone()),
            point: origins.point(atlas, at),
            facing: anchor.and_then(|anchor| anchor.facing),
        }
    }
}

/// The `area` and the `point` of a [`Position`], in the world of that version.
pub(crate) fn point_at(Blueprint { atlas, origins, .. }: &Blueprint, version: u64, at: Location) -> (Id, [f64; 3]) {
    (Id::new(version, owner_at(atlas, at)), origins.point(atlas, at))
}

/// What a point must be within for its distances to be numbers.
const FARTHEST: f64 = 1e100;

fn finite(point: [f64; 3]) -> Result<[f64; 3], Error> {
    if !point.iter().all(|along| along.is_finite()) {
        return Err(Error::Command(format!("{point:?} is not a position")));
    }
    Ok(point.map(|along| along.clamp(-FARTHEST, FARTHEST)))
}
