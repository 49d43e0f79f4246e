//! The objects of an object layer, with what they inherit from their templates and tiles.

use std::f64::consts::FRAC_PI_2;

use super::canvas::{COORDINATE_MAX, Canvas, Outline, Point};
use super::drawing::{Drawing, Layer, coordinate};
use super::element::{Element, Word};
use super::properties::{self, Property};
use super::tilesets::{Tile, Tilesets, UNFLIPPED};
use crate::problem::{Report, Span};
use crate::sources::join;

/// How many straight pieces stand for a quarter of an ellipse.
const ARC_STEPS: u32 = 16;

pub struct Object {
    pub span: Span,
    pub id: u32,
    pub name: Option<Word>,
    pub class: Option<Word>,
    /// For a tile object whose tile is from the map's own tilesets.
    pub tile: Option<u32>,
    pub collides: bool,
    pub properties: Vec<Property>,
    pub outline: Outline,
    /// What it stands on, if that is less than its outline: the foot of an image, or the start of a line.
    pub footing: Option<Outline>,
}

/// In the order in which they were made, which moving them does not change. Texts are notes, and are left out.
pub fn read(layer: &Layer, drawing: &Drawing) -> Option<Vec<Object>> {
    let objects = layer.element.all("object").filter(|object| object.child("text").is_none());
    let objects: Vec<_> = objects.map(|object| with_template(object, layer, drawing)).collect();
    let mut objects: Vec<Object> = objects.into_iter().collect::<Option<_>>()?;
    objects.sort_by_key(|object| object.id);
    Some(objects)
}

fn with_template(own: &Element, layer: &Layer, drawing: &Drawing) -> Option<Object> {
    let Some(source) = own.get("template") else {
        return Inherited { own, template: own, report: drawing.files.report }.object(
            &drawing.tilesets,
            layer,
            drawing,
        );
    };
    let file = join(drawing.file, &source.text);
    let root = drawing.files.tree(&file, "template", source.span)?;
    let inherited = Inherited { own, template: root.child("object").unwrap_or(own), report: drawing.files.report };
    match own.get("gid") {
        Some(_) => inherited.object(&drawing.tilesets, layer, drawing),
        None => inherited.object(&Tilesets::of(&root, &file, drawing.files)?, layer, drawing),
    }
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

    fn child(&self, tag: &str) -> Option<&Element> {
        self.own.child(tag).or(self.template.child(tag))
    }

    fn object(&self, tilesets: &Tilesets, layer: &Layer, drawing: &Drawing) -> Option<Object> {
        let (own, report, canvas) = (self.own, self.report, &drawing.canvas);
        let number = self.with("gid").whole("gid", Some(0), report)? & UNFLIPPED;
        let tile = if number == 0 { None } else { Some(tilesets.tile(number, own.span)?) };
        let mut properties = tile.map_or(Vec::new(), |tile| tile.properties.clone());
        properties::add(self.template, &mut properties, report);
        properties::add(own, &mut properties, report);
        let [x, y, width, height, rotation] =
            ["x", "y", "width", "height", "rotation"].map(|key| coordinate(self.with(key), key, report));
        let (mut outline, mut footing) = match tile {
            Some(tile) => image(tile, [width?, height?], canvas),
            None => self.figure([width?, height?], canvas)?,
        };
        let ([x, y], (sine, cosine)) = (canvas.on_screen([x?, y?]), libm::sincos(rotation?.to_radians()));
        for Outline::Line(points) | Outline::Polygon(points) in [&mut outline].into_iter().chain(&mut footing) {
            for [across, down] in points {
                let turned = [*across * cosine - *down * sine, *across * sine + *down * cosine];
                [*across, *down] = [layer.offset[0] + x + turned[0], layer.offset[1] + y + turned[1]];
            }
        }
        Some(Object {
            span: own.span,
            id: own.whole("id", Some(0), report)?,
            name: self.with("name").get("name").cloned(),
            class: own.class().or(self.template.class()).or(tile.and_then(|tile| tile.class.as_ref())).cloned(),
            tile: tile.and(own.get("gid")).map(|_| number),
            collides: tile.is_some_and(|tile| tile.collides),
            properties,
            outline,
            footing,
        })
    }

    /// The outline and the footing, in pixels from the object's position.
    fn figure(&self, size: [f64; 2], canvas: &Canvas) -> Option<(Outline, Option<Outline>)> {
        let shown = |points: Vec<Point>| points.into_iter().map(|point| canvas.on_screen(point)).collect::<Vec<_>>();
        if let Some(polygon) = self.child("polygon") {
            return Some((Outline::Polygon(shown(self.points(polygon)?)), None));
        }
        if let Some(line) = self.child("polyline") {
            let points = shown(self.points(line)?);
            let start = Outline::Line(points[..1].into());
            return Some((Outline::Line(points), Some(start)));
        }
        if self.child("point").is_some() || size == [0.0; 2] {
            return Some((Outline::Line(vec![[0.0; 2]]), None));
        }
        // A fence of a few pixels would otherwise slip between the tiles' middles.
        let half = [0, 1].map(|axis| size[axis].max(canvas.unit()[axis]) / 2.0);
        let radii = match (self.child("ellipse"), self.child("capsule")) {
            (Some(_), _) => half,
            (_, Some(_)) => [half[0].min(half[1]); 2],
            _ => [0.0; 2],
        };
        Some((Outline::Polygon(shown(rounded_box(size.map(|along| along / 2.0), half, radii))), None))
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

/// A tile object's outline and footing, in pixels from its position.
fn image(tile: &Tile, size: [f64; 2], canvas: &Canvas) -> (Outline, Option<Outline>) {
    let [tile_width, tile_height] = canvas.tile_pixels;
    let [width, height] = [0, 1].map(|axis| if size[axis] > 0.0 { size[axis] } else { canvas.tile_pixels[axis] });
    let [across, down] = tile.alignment.unwrap_or([if canvas.is_isometric { 0.5 } else { 0.0 }, 1.0]);
    let (middle, bottom) = ((0.5 - across) * width, (1.0 - down) * height);
    let foot = [middle, bottom - height.min(tile_height) / 2.0];
    // An isometric image stands upright, and so covers no more ground than it stands on.
    if canvas.is_isometric {
        return (Outline::Line(vec![foot]), None);
    }
    let [outline, footing] = [([middle, bottom - height / 2.0], height), (foot, 0.0)].map(|(centre, height)| {
        Outline::Polygon(rounded_box(centre, [width.max(tile_width) / 2.0, height.max(tile_height) / 2.0], [0.0; 2]))
    });
    (outline, Some(footing))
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
