//! Where settlements lie: at their origins, or else each region's together, as their roads suggest.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use super::network::{self, Pair};
use super::rect::{Point, Rect, add, shelve, subtract};

/// More than so many are only put on shelves.
const WEB_MAX: usize = 48;
/// Between a region's outline and its settlements.
const MARGIN: f64 = 12.0;

/// A settlement that is to be placed.
pub struct Tract {
    /// `None` for one that takes no room of its own, such as a region, which is only a name for others.
    pub size: Option<Point>,
    /// Where its corner must lie.
    pub origin: Option<Point>,
    /// The innermost region that it is in.
    pub region: Option<usize>,
    pub roads: Vec<(usize, Duration)>,
}

/// Tracts that are moved as one, each from the corner of the whole.
struct Cluster {
    tracts: Vec<(usize, Point)>,
    size: Point,
}

struct Survey<'a> {
    tracts: &'a [Tract],
    members: BTreeMap<Option<usize>, Vec<usize>>,
    /// Regions of one prefab are alike, and a web is dear to work out.
    webs: HashMap<Vec<u64>, Option<Vec<Point>>>,
}

/// Depth first along the roads, so that the parts of a ring or a chain follow each other.
fn along_the_roads(count: usize, roads: &BTreeMap<Pair, Duration>) -> Vec<usize> {
    let (mut order, mut is_met, mut near) = (Vec::new(), vec![false; count], vec![Vec::new(); count]);
    for &(a, b) in roads.keys().rev() {
        near[a].push(b);
        near[b].push(a);
    }
    let mut open: Vec<usize> = (0..count).rev().collect();
    while let Some(next) = open.pop() {
        if !std::mem::replace(&mut is_met[next], true) {
            order.push(next);
            open.extend(&near[next]);
        }
    }
    order
}

impl Survey<'_> {
    /// All in a region that has no origin. `None` if there is nothing such.
    fn cluster_of(&mut self, region: Option<usize>) -> Option<Cluster> {
        let mut parts = Vec::new();
        for member in self.members.remove(&region)? {
            parts.extend(match self.tracts[member] {
                Tract { origin: Some(_), .. } => None,
                Tract { size: Some(size), .. } => Some(Cluster { tracts: vec![(member, [0.0; 2])], size }),
                Tract { size: None, .. } => self.cluster_of(Some(member)),
            });
        }
        let corners = self.arrange(&parts);
        let whole = parts.iter().zip(&corners).map(|(part, &at)| Rect { at, size: part.size }).reduce(Rect::joined)?;
        let moved = parts.into_iter().zip(corners).flat_map(|(part, at)| {
            part.tracts.into_iter().map(move |(tract, corner)| (tract, add(corner, subtract(at, whole.at))))
        });
        Some(Cluster { tracts: moved.collect(), size: whole.size })
    }

    fn arrange(&mut self, parts: &[Cluster]) -> Vec<Point> {
        let homes = parts.iter().enumerate().flat_map(|(nth, part)| part.tracts.iter().map(move |it| (it.0, nth)));
        let (homes, mut roads): (BTreeMap<_, _>, _) = (homes.collect(), BTreeMap::new());
        for (&tract, &from) in &homes {
            let ends = self.tracts[tract].roads.iter().filter_map(|(to, takes)| Some((*homes.get(to)?, *takes)));
            roads.extend(ends.filter(|&(to, _)| to != from).map(|(to, takes)| ((from.min(to), from.max(to)), takes)));
        }
        let sizes: Vec<Point> = parts.iter().map(|part| part.size).collect();
        let mean_size = sizes.iter().map(|size| (size[0] * size[1]).sqrt()).sum::<f64>() / sizes.len().max(1) as f64;
        let has_regions = parts.iter().any(|part| part.tracts.len() > 1);
        let gap = 10.0 + 0.3 * mean_size + if has_regions { 2.0 * MARGIN } else { 0.0 };
        if let Some(corners) = (parts.len() <= WEB_MAX).then(|| self.web(&sizes, &roads, 1.5 * gap)).flatten() {
            return corners;
        }
        let (order, mut corners) = (along_the_roads(parts.len(), &roads), vec![[0.0; 2]; parts.len()]);
        let shelved = shelve(&order.iter().map(|&part| sizes[part]).collect::<Vec<_>>(), gap);
        order.into_iter().zip(shelved).for_each(|(part, corner)| corners[part] = corner);
        corners
    }

    /// A road that takes longer is drawn longer, within bounds.
    fn web(&mut self, sizes: &[Point], roads: &BTreeMap<Pair, Duration>, gap: f64) -> Option<Vec<Point>> {
        let mut times: Vec<Duration> = roads.values().copied().collect();
        times.sort_unstable();
        let usual = (*times.get(times.len() / 2)?).max(Duration::from_secs(1));
        let length = |takes: &Duration| takes.div_duration_f64(usual).clamp(0.6, 2.2);
        let roads: Vec<_> = roads.iter().map(|(&pair, takes)| (pair, length(takes))).collect();
        let joints = roads.iter().flat_map(|&((a, b), length)| [a as u64, b as u64, length.to_bits()]);
        let key = [gap].iter().chain(sizes.iter().flatten()).map(|it| it.to_bits()).chain(joints).collect();
        self.webs.entry(key).or_insert_with(|| network::web(sizes, &roads, gap)).clone()
    }
}

/// The frame of each tract. A region's is its outline, and one with nothing in it has none.
pub fn lay_out(tracts: &[Tract]) -> Vec<Option<Rect>> {
    let mut members = BTreeMap::<_, Vec<_>>::new();
    tracts.iter().enumerate().for_each(|(nth, tract)| members.entry(tract.region).or_default().push(nth));
    let mut frames: Vec<_> = tracts.iter().map(|it| Some(Rect { at: it.origin?, size: it.size? })).collect();
    // What has no origin lies below all that has.
    let pinned = frames.iter().flatten().copied().reduce(Rect::joined);
    let start = pinned.map_or([0.0; 2], |all| [all.at[0], all.end()[1] + 3.0 * MARGIN]);
    for (tract, at) in
        (Survey { tracts, members, webs: HashMap::new() }).cluster_of(None).into_iter().flat_map(|it| it.tracts)
    {
        frames[tract] = tracts[tract].size.map(|size| Rect { at: add(at, start), size });
    }
    for tract in (0..tracts.len()).filter(|&tract| tracts[tract].size.is_some()) {
        let (mut frame, mut inner) = (frames[tract], tract);
        while let Some(region) = tracts[inner].region {
            (frame, inner) = (frame.map(|frame| frame.grown(MARGIN)), region);
            frames[region] = frames[region].into_iter().chain(frame).reduce(Rect::joined);
        }
    }
    frames
}
