//! Worlds made from one seed, out of the files in `templates/`.
//!
//! In those, `«a|b»` stands for one of its choices and `«1..5»` for a whole number. A later *edition* of a world chooses
//! afresh in a few places, and so is a patch of the one before.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use genius_loci::Source;

type Files = Vec<(String, String)>;

const BASE: [(&str, &str); 2] = [
    ("world.toml", include_str!("templates/world.toml.in")),
    ("prefabs/village.toml", include_str!("templates/village.toml.in")),
];
const OPTIONAL: [(&str, &str); 10] = [
    ("crafts.toml", include_str!("templates/crafts.toml.in")),
    ("inn.toml", include_str!("templates/inn.toml.in")),
    ("jobs.toml", include_str!("templates/jobs.toml.in")),
    ("journeys.toml", include_str!("templates/journeys.toml.in")),
    ("news.toml", include_str!("templates/news.toml.in")),
    ("plots.toml", include_str!("templates/plots.toml.in")),
    ("borders.toml", include_str!("templates/borders.toml.in")),
    ("instances.toml", include_str!("templates/instances.toml.in")),
    ("making.toml", include_str!("templates/making.toml.in")),
    ("parties.toml", include_str!("templates/parties.toml.in")),
];
/// These have shown a fault in worlds of the first so many optional files, and keep to those.
const HAVE_FAILED: [u64; 9] = [40, 508, 859, 1137, 1424, 1769, 2079, 3108, 43014];
const FIRST_FILES: usize = 7;
const DOORS: [u8; 4] = *b"ABCD";
/// One choice in so many is made afresh for each edition.
const REVISED: u64 = 10;
/// One seed in so many has dormancy.
const DORMANT: u64 = 16;
/// A bake takes as long as dozens of storms, so among this many seeds those with dormancy share a world.
const SEEDS_A_BAKE: u64 = 512;

/// SplitMix64's output function.
fn mix(a: u64, b: u64) -> u64 {
    let mixed = a.rotate_left(23).wrapping_add(b).wrapping_add(0x9e37_79b9_7f4a_7c15);
    let mixed = (mixed ^ (mixed >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    mixed ^ (mixed >> 31)
}

struct Author {
    seed: u64,
    edition: u64,
    /// Every edition makes the same choices in the same order, even for the files that it leaves out.
    choices: u64,
}

impl Author {
    fn below(&mut self, bound: usize) -> usize {
        self.choices += 1;
        let choice = mix(self.seed, self.choices);
        let revision = (1..=self.edition).rev().find(|&edition| mix(choice, !edition).is_multiple_of(REVISED));
        (mix(choice, revision.unwrap_or(0)) % bound as u64) as usize
    }

    /// A row of rooms on a street with pillars in it, and each room's `rect`.
    fn street(&mut self) -> (String, Vec<String>) {
        let (widths, depth, breadth) = (DOORS.map(|_| 4 + self.below(5)), 3 + self.below(2), 3 + self.below(3));
        let length = widths.iter().map(|width| width + 1).sum::<usize>() + 1;
        let (mut rows, mut rects, mut left) = (vec![vec![b'#'; length]; depth + breadth + 3], Vec::new(), 1);
        for (width, door) in widths.into_iter().zip(DOORS) {
            rows[1..=depth].iter_mut().for_each(|row| row[left..left + width].fill(b'.'));
            rows[depth + 1][left + self.below(width)] = door;
            rects.push(format!("[{left}, 1, {width}, {depth}]"));
            left += width + 1;
        }
        let street = &mut rows[depth + 2..][..breadth];
        street.iter_mut().for_each(|row| row[1..length - 1].fill(b'.'));
        // The row before the doors stays clear, but the pillars may wall a part of the rest in.
        (0..12).for_each(|_| street[1 + self.below(breadth - 1)][1 + self.below(length - 2)] = b'#');
        (street[0][1], street[0][length - 2]) = (b's', b'r');
        (rows.into_iter().map(|row| String::from_utf8(row).unwrap() + "\n").collect(), rects)
    }

    fn fill_in(&mut self, template: &str) -> String {
        let (mut pieces, mut rects) = (template.split('«'), Vec::new().into_iter());
        let mut text = pieces.next().unwrap().to_owned();
        for (blank, rest) in pieces.map(|piece| piece.split_once('»').unwrap()) {
            let range =
                blank.split_once("..").and_then(|(a, b)| Some((a.parse::<i64>().ok()?, b.parse::<i64>().ok()?)));
            text += &match (blank, range) {
                ("map", _) => {
                    let (map, rooms) = self.street();
                    rects = rooms.into_iter();
                    map
                }
                ("room", _) => rects.next().unwrap(),
                (_, Some((least, most))) => (least + self.below((most - least + 1) as usize) as i64).to_string(),
                _ => blank.split('|').nth(self.below(blank.split('|').count())).unwrap().into(),
            };
            text += rest;
        }
        text
    }
}

/// Each file's name and text.
pub fn files(seed: u64, edition: u64) -> Files {
    static BAKED: Mutex<BTreeMap<(u64, u64), Files>> = Mutex::new(BTreeMap::new());
    if !mix(seed, 0).is_multiple_of(DORMANT) {
        return written(seed, edition);
    }
    let shared = !(seed / SEEDS_A_BAKE);
    let mut baked = BAKED.lock().unwrap_or_else(PoisonError::into_inner);
    baked.entry((shared, edition)).or_insert_with(|| with_dormancy(written(shared, edition))).clone()
}

/// Without dormancy.
pub fn written(seed: u64, edition: u64) -> Files {
    let mut author = Author { seed, edition, choices: 0 };
    let mut files = BASE.map(|(name, template)| (name.to_owned(), author.fill_in(template))).to_vec();
    for (nth, (name, template)) in OPTIONAL.into_iter().enumerate() {
        let text = author.fill_in(template);
        let is_in = author.below(3) > 0 && (nth < FIRST_FILES || !HAVE_FAILED.contains(&seed));
        files.extend(is_in.then(|| (name.to_owned(), text)));
    }
    files
}

fn with_dormancy(mut files: Files) -> Files {
    let bake = Source::files(files.clone()).bake(|_| {}).unwrap_or_else(|error| panic!("{error}"));
    files[0].1 = files[0].1.replace("[membrane]", "[membrane]\ndormancy = true");
    files.push(("bake.toml".into(), bake));
    files
}
