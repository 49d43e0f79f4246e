//! The objects of an object layer, with what they inherit from their templates, tiles and classes.

use std::f64::consts::FRAC_PI_2;

use super::canvas::{COORDINATE_MAX, Canvas, Outline, Point};
use super::drawing::{Drawing, Layer, coordinate};
use super::element::{Element, Word};
use super::properties::{self, Property};
use super::tilesets::{SIZE, Tile, Tilesets, UNFLIPPED, size_in};
use crate::parse::{Report, Span};
use crate::source::files::resolve_path;

/// How many straight pieces stand for a quarter of an ellipse.
const ARC_STEPS: u32 = 16;
/// The tags that make an object something other than a rectangle.
const SHAPES: [&str; 6] = ["text", "polygon", "polyline", "point", "ellipse", "capsule"];

pub struct Object {
    pub span: Span,
    pub id: u32,
    pub name: Option<Word>,
    pub class: Option<Word>,
    /// For a tile object, the number that the map's layers have for its tile.
    pub tile: Option<u32>,
    pub collides: bool,
    pub properties: Vec<Property>,
    pub outline: Outline,
    /// What it stands on, if that is less than its outline: the foot of an image, or the start of a line.
    pub footing: Option<Outline>,
    /// The line that it is, if it has no thickness.
    pub line: Option<Vec<Point>>,
    /// Its tile's collision shapes, if all of them are lines.
    pub collision_lines: Vec<Vec<Point>>,
}

/// In the order in which they were made, which moving them does not change. Texts are notes, and are left out.
pub fn read(layer: &Layer, drawing: &Drawing) -> Option<Vec<Object>> {
    let objects = layer.element.all("object").filter(|object| object.child("text").is_none());
    let objects: Vec<_> = objects.map(|object| with_template(object, layer, drawing)).collect();
    let mut objects: Vec<Object> = objects.into_iter().collect::<Option<Vec<_>>>()?.into_iter().flatten().collect();
    objects.sort_by_key(|object| object.id);
    Some(objects)
}

/// A tile's collision shapes in pixels of its image, or none unless all of them are lines.
pub fn collision_lines(shapes: &Element, report: &Report) -> Option<Vec<Vec<Point>>> {
    let mut lines = Vec::new();
    for own in shapes.all("object") {
        let shape = Inherited { own, template: own, report };
        let Some(line) = shape.line()? else { return Some(Vec::new()) };
        lines.push(line.into_iter().map(shape.placing(|position| position)?).collect());
    }
    Some(lines)
}

/// The inner `None` is for a text.
fn with_template(own: &Element, layer: &Layer, drawing: &Drawing) -> Option<Option<Object>> {
    let report = drawing.files.report;
    let Some(source) = own.get("template") else {
        return Inherited { own, template: own, report }.object(None, layer, drawing).map(Some);
    };
    let file = resolve_path(drawing.file, &source.text);
    let root = drawing.files.tree(&file, "template", source.span)?;
    let inherited = Inherited { own, template: root.child("object").unwrap_or(own), report };
    if inherited.shape("text").is_some() {
        return Some(None);
    }
    inherited.object(Some(&Tilesets::of(&root, &file, drawing.files)?), layer, drawing).map(Some)
}

/// An object that has no template is its own.
struct Inherited<'a> {
    own: &'a Element,
    template: &'a Element,
    report: &'a Report,
}

impl Inherited<'_> {
    fn with(&self, key: &str) -> &Element {
        if self.own.get(key).is_some() { self.own } else { self.template }
    }

    /// A shape of its own replaces the template's, whichever that is.
    fn shape(&self, tag: &str) -> Option<&Element> {
        let has_own = SHAPES.iter().any(|shape| self.own.child(shape).is_some());
        if has_own { self.own } else { self.template }.child(tag)
    }

    /// Tiled takes the template's width and height together, unless the object has both.
    fn size(&self) -> Option<[f64; 2]> {
        let sized = if size_in(self.own, SIZE, self.report)?.is_some() { self.own } else { self.template };
        let [width, height] = SIZE.map(|key| coordinate(sized, key, self.report));
        Some([width?, height?])
    }

    /// Turns a point about the object's position, and moves it to where that position is `shown`.
    fn placing(&self, shown: impl Fn(Point) -> Point) -> Option<impl Fn(Point) -> Point + Copy> {
        let [x, y, rotation] = ["x", "y", "rotation"].map(|key| coordinate(self.with(key), key, self.report));
        let ([x, y], (sine, cosine)) = (shown([x?, y?]), libm::sincos(rotation?.to_radians()));
        Some(move |[across, down]: Point| [x + (across * cosine - down * sine), y + (across * sine + down * cosine)])
    }

    /// `lent` are the tilesets of its template.
    fn object<'f>(&self, lent: Option<&Tilesets<'_, 'f>>, layer: &Layer, drawing: &Drawing<'_, 'f>) -> Option<Object> {
        let (own, report, canvas) = (self.own, self.report, &drawing.canvas);
        let (flipped, lent) = match (own.whole("gid", Some(0), report)?, lent) {
            (0, Some(_)) => (self.template.whole("gid", Some(0), report)?, lent),
            (number, _) => (number, None),
        };
        let (number, tilesets) = (flipped & UNFLIPPED, lent.unwrap_or(&drawing.tilesets));
        let tile = if number == 0 { None } else { Some(tilesets.tile(number, own.span)?) };
        let mut properties = tile.map_or(Vec::new(), |tile| tile.properties.clone());
        properties::add(self.template, &mut properties, report);
        properties::add(own, &mut properties, report);
        let placed =
            self.placing(|position| [0, 1].map(|axis| layer.offset[axis] + canvas.on_screen(position)[axis]))?;
        let (mut outline, mut footing, mut line, mut collision_lines) = match tile {
            Some(tile) => {
                let image = Image::of(tile, self.size()?, canvas);
                let (outline, footing) = image.outlines(canvas);
                (outline, footing, None, tile.lines(flipped, image.bottom_left, Some(image.size)))
            }
            None => {
                let (outline, footing) = self.figure(canvas)?;
                (outline, footing, self.line()?.map(|line| shown(line, canvas)), Vec::new())
            }
        };
        let outlines = [&mut outline].into_iter().chain(&mut footing);
        let outlines = outlines.map(|(Outline::Line(points) | Outline::Polygon(points))| points);
        outlines.chain(&mut line).chain(&mut collision_lines).flatten().for_each(|point| *point = placed(*point));
        let class = own.class().or(self.template.class()).or(tile.and_then(|tile| tile.class.as_ref()));
        Some(Object {
            span: own.span,
            id: own.whole("id", Some(0), report)?,
            name: self.with("name").get("name").cloned(),
            class: class.cloned(),
            tile: tile.and_then(|_| lent.map_or(Some(number), |lent| drawing.tilesets.number_for(number, lent))),
            collides: tile.is_some_and(|tile| tile.collides),
            properties: drawing.with_defaults(class, "object", properties),
            outline,
            footing,
            line,
            collision_lines,
        })
    }

    /// The outline and the footing, in pixels from the object's position.
    fn figure(&self, canvas: &Canvas) -> Option<(Outline, Option<Outline>)> {
        if let Some(polygon) = self.shape("polygon") {
            return Some((Outline::Polygon(shown(self.points(polygon)?, canvas)), None));
        }
        if let Some(line) = self.shape("polyline") {
            let points = shown(self.points(line)?, canvas);
            let start = Outline::Line(points[..1].into());
            return Some((Outline::Line(points), Some(start)));
        }
        let size = self.size()?;
        if self.shape("point").is_some() || size == [0.0; 2] {
            return Some((Outline::Line(vec![[0.0; 2]]), None));
        }
        // A wall of a few pixels would otherwise slip between the tiles' middles.
        let half = [0, 1].map(|axis| size[axis].max(canvas.unit()[axis]) / 2.0);
        let radii = match (self.shape("ellipse"), self.shape("capsule")) {
            (Some(_), _) => half,
            (_, Some(_)) => [half[0].min(half[1]); 2],
            _ => [0.0; 2],
        };
        Some((Outline::Polygon(shown(rounded_box(size.map(|along| along / 2.0), half, radii), canvas)), None))
    }

    /// The points of a line, or of a shape that is as flat as one. The outer `None` follows a mistake.
    fn line(&self) -> Option<Option<Vec<Point>>> {
        let points = match self.shape("polyline").or(self.shape("polygon")) {
            Some(shape) => self.points(shape)?,
            None if self.shape("point").is_some() => return Some(None),
            None => vec![[0.0; 2], self.size()?],
        };
        let is_flat = [0, 1].map(|axis| points.iter().all(|point| point[axis] == points[0][axis]));
        let is_line = is_flat != [true; 2] && (is_flat != [false; 2] || self.shape("polyline").is_some());
        Some(is_line.then_some(points))
    }

    /// At least one.
    fn points(&self, line: &Element) -> Option<Vec<Point>> {
        let along = |text: &str| text.parse().ok().filter(|along: &f64| along.abs() <= COORDINATE_MAX);
        let point = |pair: &str| pair.split_once(',').and_then(|(x, y)| Some([along(x)?, along(y)?]));
        let points: Option<Vec<Point>> =
            line.text("points").unwrap_or_default().split_whitespace().map(point).collect();
        let points = points.filter(|points| !points.is_empty());
        if points.is_none() {
            self.report.error(line.span, format!("this {} needs points, each with an x and a y", line.tag), None);
        }
        points
    }
}

fn shown(points: Vec<Point>, canvas: &Canvas) -> Vec<Point> {
    points.into_iter().map(|point| canvas.on_screen(point)).collect()
}

/// Where a tile object is drawn, in pixels from its position.
#[derive(Clone, Copy)]
struct Image {
    bottom_left: Point,
    size: [f64; 2],
}

impl Image {
    /// An object that has no width or height has its tile's.
    fn of(tile: &Tile, size: [f64; 2], canvas: &Canvas) -> Self {
        let stated = |axis: usize| [size[axis], tile.size[axis]].into_iter().find(|&along| along > 0.0);
        let size = [0, 1].map(|axis| stated(axis).unwrap_or(canvas.tile_pixels[axis]));
        let [across, down] = tile.alignment.unwrap_or([if canvas.is_isometric { 0.5 } else { 0.0 }, 1.0]);
        Self { bottom_left: [-across * size[0], (1.0 - down) * size[1]], size }
    }

    /// Its outline and its footing.
    fn outlines(&self, canvas: &Canvas) -> (Outline, Option<Outline>) {
        let (Self { bottom_left: [left, bottom], size: [width, height] }, [tile_width, tile_height]) =
            (*self, canvas.tile_pixels);
        let middle = left + width / 2.0;
        let foot = [middle, bottom - height.min(tile_height) / 2.0];
        // An isometric image stands upright, and so covers no more ground than it stands on.
        if canvas.is_isometric {
            return (Outline::Line(vec![foot]), None);
        }
        let [outline, footing] = [([middle, bottom - height / 2.0], height), (foot, 0.0)].map(|(centre, height)| {
            let half = [width.max(tile_width) / 2.0, height.max(tile_height) / 2.0];
            Outline::Polygon(rounded_box(centre, half, [0.0; 2]))
        });
        (outline, Some(footing))
    }
}

/// A rectangle, an ellipse or a capsule, as the radii of its corners decide.
fn rounded_box(centre: Point, half: [f64; 2], radii: [f64; 2]) -> Vec<Point> {
    let steps = if radii == [0.0; 2] { 0 } else { ARC_STEPS };
    let corners = (0..).zip([[1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]]);
    let arc = |(quarter, side): (u32, [f64; 2])| {
        (0..=steps).map(move |step| {
            let (sine, cosine) =
                libm::sincos((f64::from(quarter) + f64::from(step) / f64::from(ARC_STEPS)) * FRAC_PI_2);
            [0, 1]
                .map(|axis| centre[axis] + side[axis] * (half[axis] - radii[axis]) + radii[axis] * [cosine, sine][axis])
        })
    };
    corners.flat_map(arc).collect()
}
