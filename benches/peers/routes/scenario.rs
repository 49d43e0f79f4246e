//! A Moving AI map with its queries.

use std::error::Error;
use std::fs;
use std::path::Path;

const LONG_QUERIES_MAX: usize = 200;

pub type Point = (usize, usize);

pub struct Query {
    pub from: Point,
    pub to: Point,
    /// The published length of the shortest route.
    pub optimal: f64,
}

#[derive(Debug)]
pub struct Map {
    pub width: usize,
    pub height: usize,
    floor: Vec<bool>,
}

impl Map {
    #[inline]
    pub fn is_floor(&self, (x, y): Point) -> bool {
        x < self.width && y < self.height && self.floor[y * self.width + x]
    }

    /// Eight ways, and no corner is cut.
    #[inline]
    pub fn neighbours(&self, (x, y): Point) -> impl Iterator<Item = Point> {
        const MOVES: [(isize, isize); 8] = [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)];
        let all = MOVES.iter().map(move |&(dx, dy)| (x.wrapping_add_signed(dx), y.wrapping_add_signed(dy)));
        all.filter(move |&to| {
            self.is_floor(to) && (to.0 == x || to.1 == y || self.is_floor((to.0, y)) && self.is_floor((x, to.1)))
        })
    }

    /// The true length of the tiles after a query's start, or `None` unless they lead to its end by legal moves.
    pub fn length_of(&self, query: &Query, tiles: &[Point]) -> Option<f64> {
        let (end, length) = tiles.iter().try_fold((query.from, 0.0), |(here, length), &next| {
            let step = if here.0 == next.0 || here.1 == next.1 { 1.0 } else { std::f64::consts::SQRT_2 };
            self.neighbours(here).any(|legal| legal == next).then_some((next, length + step))
        })?;
        (end == query.to).then_some(length)
    }
}

pub struct Scenario {
    pub name: String,
    pub map: Map,
    pub queries: Vec<Query>,
}

impl Scenario {
    /// Every `NAME.map` in a folder with its `NAME.map.scen`, in the order of their names.
    pub fn all_in(folder: &Path) -> Result<Vec<Self>, String> {
        let entries = fs::read_dir(folder).map_err(|error| format!("{}: {error}", folder.display()))?;
        let mut paths: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
        paths.retain(|path| path.extension().is_some_and(|extension| extension == "map"));
        paths.sort();
        if paths.is_empty() {
            return Err(format!("{} holds no .map file", folder.display()));
        }
        paths.iter().map(|path| Self::read(path).map_err(|error| format!("{}: {error}", path.display()))).collect()
    }

    fn read(path: &Path) -> Result<Self, Box<dyn Error>> {
        let text = fs::read_to_string(path)?;
        let rows: Vec<_> =
            text.lines().skip_while(|&line| line != "map").skip(1).filter(|row| !row.is_empty()).collect();
        let width = rows.first().ok_or("it has no rows after a line that says `map`")?.len();
        if rows.iter().any(|row| row.len() != width) {
            return Err("its rows differ in length".into());
        }
        let floor = rows.concat().bytes().map(|sign| matches!(sign, b'.' | b'G')).collect();
        let map = Map { width, height: rows.len(), floor };
        let text =
            fs::read_to_string(path.with_extension("map.scen")).map_err(|error| format!("its .scen file: {error}"))?;
        let mut queries = Vec::new();
        for line in text.lines().skip(1).filter(|line| !line.trim().is_empty()) {
            let [_, _, _, _, x0, y0, x1, y1, optimal] = line.split_whitespace().collect::<Vec<_>>()[..] else {
                return Err(format!("the query `{line}` does not have nine fields").into());
            };
            let (from, to) = ((x0.parse()?, y0.parse()?), (x1.parse()?, y1.parse()?));
            if !map.is_floor(from) || !map.is_floor(to) {
                return Err(format!("the query `{line}` has an end that is not floor").into());
            }
            queries.push(Query { from, to, optimal: optimal.parse()? });
        }
        if queries.is_empty() {
            return Err("its .scen file has no queries".into());
        }
        Ok(Self { name: path.file_stem().unwrap_or_default().to_string_lossy().into(), map, queries })
    }

    /// Those that are at least half as long as the longest, thinned out evenly to at most `LONG_QUERIES_MAX`.
    pub fn long_queries(&self) -> Vec<&Query> {
        let longest = self.queries.iter().map(|query| query.optimal).fold(0.0, f64::max);
        let long = self.queries.iter().filter(|query| query.optimal >= longest / 2.0);
        long.clone().step_by(long.count().div_ceil(LONG_QUERIES_MAX).max(1)).collect()
    }
}
