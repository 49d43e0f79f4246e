//! `[[path]]` tables, and the pairs of ends that they come to in each instance.

use loci_rules::{Duration, TollId};

use super::roads::Stretches;
use super::scopes::{FlatWorld, Scope};
use crate::format::places::{PATH, PATH_END};
use crate::parse::{Fields, Node, Report, Span};

#[derive(Clone, Debug)]
pub struct PathSpec {
    /// The areas, and where in them.
    ends: [(Node, Option<Node>); 2],
    takes: Duration,
    toll: Option<TollId>,
    one_way: bool,
    /// The name of its own ground, if it has any.
    road: Option<(Node, Stretches)>,
}

/// A tile of an area, or with none, its anchor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PathEnd {
    pub area: u32,
    pub tile: Option<[u32; 2]>,
}

/// One direction of one path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Link {
    pub from: PathEnd,
    pub to: PathEnd,
    pub takes: Duration,
    pub toll: Option<TollId>,
    /// Where `from` and `to` were written.
    pub spans: [Span; 2],
}

/// The ground of a path that has a name, and what it leads between.
pub struct NamedPath {
    pub area: u32,
    pub ends: [PathEnd; 2],
    pub stretches: Stretches,
}

impl PathSpec {
    pub fn read(node: &Node, min_crossing: Duration, tolls: &mut Vec<Node>, report: &Report) -> Option<Self> {
        let fields = Fields::new(node, &PATH, report);
        let [from, to] = ["from", "to"].map(|key| {
            let end = fields.require(key, node.span)?;
            if !end.is_table() {
                return Some((end.clone(), None));
            }
            let fields = Fields::new(end, &PATH_END, report);
            Some((fields.require("area", end.span)?.clone(), fields.get("at").cloned()))
        });
        let takes = fields.require("takes", node.span).and(fields.parsed("takes", Duration::parse));
        let toll = fields.get("when").map(|when| {
            tolls.push(when.clone());
            TollId::at(tolls.len() - 1)
        });
        let road = fields.get("name").cloned().zip(Stretches::of(takes?, min_crossing));
        Some(Self { one_way: fields.truth("one_way").unwrap_or(false), ends: [from?, to?], takes: takes?, toll, road })
    }

    /// Adds the ways between one pair of its ends, over the `ground` if there is one. The toll is for getting onto that.
    fn join(&self, [from, to]: [PathEnd; 2], ground: Option<u32>, spans: [Span; 2], links: &mut Vec<Link>) {
        let forth = Link { from, to, takes: self.takes, toll: self.toll, spans };
        let back = Link { from: to, to: from, spans: [spans[1], spans[0]], ..forth };
        let ways = [(forth, 0), (back, 1)].into_iter().take(if self.one_way { 1 } else { 2 });
        let Some((area, &(_, Stretches { ends, steps }))) = ground.zip(self.road.as_ref()) else {
            return links.extend(ways.map(|(link, _)| link));
        };
        let tips = [0, steps].map(|along| PathEnd { area, tile: Some([along, 0]) });
        for (link, near) in ways {
            links.push(Link { to: tips[near], takes: ends[near], ..link });
            links.push(Link { from: tips[1 - near], takes: ends[1 - near], toll: None, ..link });
        }
    }

    fn ends(&self, side: usize, scope: u32, flat: &FlatWorld, report: &Report) -> Vec<PathEnd> {
        let ((names, at), terrain) = (&self.ends[side], flat.terrain());
        let mut ends = Vec::new();
        for area in flat.resolve(scope, names, report) {
            match at {
                _ if terrain.notes(area).ground.is_none() => {
                    report.error(names.span, "a path ends in an area, and this is a thing", None);
                }
                Some(at) => ends
                    .extend(terrain.tiles(area, at, report).into_iter().map(|tile| PathEnd { area, tile: Some(tile) })),
                None => ends.push(PathEnd { area, tile: None }),
            }
        }
        ends
    }

    /// Whether a prefab itself has all that one end names, so that the end is the same in each of its instances.
    fn ends_within(&self, side: usize, template: usize, flat: &FlatWorld) -> bool {
        self.ends[side].0.items().iter().all(|name| {
            let (listing, mut found) = (&flat.directory.listings[template], Vec::new());
            name.text().into_iter().for_each(|name| flat.directory.find_all(listing, 0, name, &mut found));
            !found.is_empty()
        })
    }
}

/// What one end of a path has come to in the last instance of its prefab.
#[derive(Clone, Default)]
struct LastEnds {
    ends: Vec<PathEnd>,
    /// Where that instance begins, if the ends are the same in each.
    base: Option<u32>,
}

impl LastEnds {
    fn move_to(&mut self, scope: u32, spec: &PathSpec, side: usize, flat: &FlatWorld, report: &Report) {
        let Scope { template, base, .. } = flat.world().scopes[scope as usize];
        match self.base {
            Some(last) => self.ends.iter_mut().for_each(|end| end.area = end.area - last + base),
            None => self.ends = spec.ends(side, scope, flat, report),
        }
        self.base = (self.base.is_some() || spec.ends_within(side, template, flat)).then_some(base);
    }
}

/// Every way in the world, in an order that does not depend on the order of the tables.
/// Where both ends stand for several, they are paired off in order; one end may also serve many.
pub fn links(flat: &FlatWorld, report: &Report) -> (Vec<Link>, Vec<NamedPath>) {
    let (mut links, mut named) = (Vec::new(), Vec::new());
    let mut last: Vec<_> = flat.templates.iter().map(|it| vec![<[LastEnds; 2]>::default(); it.paths.len()]).collect();
    for (index, scope) in (0..).zip(&flat.world().scopes) {
        for (spec, sides) in flat.templates[scope.template].paths.iter().zip(&mut last[scope.template]) {
            (0..).zip(&mut *sides).for_each(|(side, last)| last.move_to(index, spec, side, flat, report));
            let [froms, tos] = sides.each_ref().map(|side| &side.ends);
            let spans = [0, 1].map(|side| spec.ends[side].1.as_ref().unwrap_or(&spec.ends[side].0).span);
            if froms.len() != tos.len() && froms.len().min(tos.len()) > 1 {
                let message = format!("this path has {} starts and {} ends", froms.len(), tos.len());
                report.error(spans[1], message, Some("they must be as many, or one of them a single place".into()));
            }
            let count = froms.len().max(tos.len());
            let grounds = spec.road.as_ref().map_or(Vec::new(), |(name, _)| flat.resolve(index, name, report));
            if let Some((name, _)) = spec.road.as_ref().filter(|_| grounds.len() != count && !report.has_errors()) {
                let message =
                    format!("this path stands for {count} ways, and the name cannot be shared out among them");
                report.error(name.span, message, Some("write a path for each, or put it in their prefab".into()));
            }
            for (nth, (&from, &to)) in froms.iter().cycle().zip(tos.iter().cycle()).take(count).enumerate() {
                spec.join([from, to], grounds.get(nth).copied(), spans, &mut links);
                let ground = grounds.get(nth).zip(spec.road.as_ref());
                named.extend(ground.map(|(&area, &(_, stretches))| NamedPath { area, ends: [from, to], stretches }));
            }
        }
    }
    let toll = |link: &Link| link.toll.map(|toll| (flat.tolls[toll.index()].text(), toll));
    // Most differ in the area that they leave, and a link is too large to be moved about much.
    links.sort_by_cached_key(|link| link.from.area);
    for leaving in links.chunk_by_mut(|a, b| a.from.area == b.from.area) {
        let way = |link: &Link| (link.from.tile, link.to, link.takes);
        leaving.sort_unstable_by(|a, b| way(a).cmp(&way(b)).then_with(|| (toll(a), a.spans).cmp(&(toll(b), b.spans))));
    }
    (links, named)
}
