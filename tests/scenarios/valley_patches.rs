//! Content patches of the valley, as a studio would ship them, over saves from all hours.

use genius_loci::{Amended, Command, Detail, Simulation, Source, World};

use crate::story::*;
use crate::valley_files::valley_files;

/// A file, or with none all of them, and what to replace in it.
type Edit = (&'static str, &'static str, &'static str);

/// Each is a patch of its own, and they can be combined.
const PATCHES: [&[Edit]; 10] = [
    // One table goes from the pub, and another comes before it in reading order.
    &[
        ("prefabs/pub.toml", "#cTc..cTc..cTc...#...#", "#cTc..cTc..cTc.cT#...#"),
        ("prefabs/pub.toml", "#cTc..cTc..qqqqB", "#cTc.......qqqqB"),
    ],
    &[
        ("", "vegetables", "turnips"),
        ("world.toml", "[area.valley]", "[[renamed]]\ngoods = 'vegetables'\nto = 'turnips'\n[area.valley]"),
    ],
    &[
        ("prefabs/village.toml", "[thing.anna]", "[thing.hana]"),
        ("prefabs/village.toml", "\"anna\"", "\"hana\""),
        ("world.toml", "[area.valley]", "[[renamed]]\nthing = 'village/anna'\nto = 'village/hana'\n[area.valley]"),
    ],
    &[("prefabs/village.toml", "\"ivan\", \"jitka\", \"karel\"", "\"ivan\", \"jitka\"")],
    &[("prefabs/village.toml", "[thing.bozena]", "[thing.elder]\nnames = [\"bozena\", \"vaclav\"]")],
    // The stove and the larder change places, and a wall goes up in the garden.
    &[
        ("prefabs/house.toml", "#l....D.........#", "#s....D.........#"),
        ("prefabs/house.toml", "#s....#.........#", "#l....#.........#"),
        ("prefabs/house.toml", "#.....#.........#", "#.....#.###.###.#"),
    ],
    &[(
        "prefabs/village.toml",
        "###..................#####....................###",
        "###...##########.....#####.....##########.....###",
    )],
    &[
        ("prefabs/village.toml", "[area.farm]", "[area.grange]"),
        ("prefabs/village.toml", "area = \"farm\"", "area = \"grange\""),
        ("trades.toml", "start = \"farm\"", "start = \"grange\""),
        ("world.toml", "[area.valley]", "[[renamed]]\narea = 'village/farm'\nto = 'village/grange'\n[area.valley]"),
    ],
    // The mines become settlements of their own.
    &[("prefabs/village.toml", "takes = \"50s\"", "takes = \"70s\"")],
    // The villages become one settlement.
    &[("prefabs/village.toml", "takes = \"2h\"", "takes = \"30s\"")],
];
const CONTENT: usize = 7;

fn patched(villages: usize, chosen: impl IntoIterator<Item = usize>) -> World {
    let mut files = valley_files();
    for &(file, old, new) in chosen.into_iter().flat_map(|patch| PATCHES[patch]) {
        let texts = files.iter_mut().filter(|(name, text)| (file.is_empty() || name == file) && text.contains(old));
        assert!(texts.map(|(_, text)| *text = text.replace(old, new)).count() > 0, "there is no `{old}` to edit");
    }
    load(Source::files(files).set(&format!("area.village.count={villages}")))
}

fn resumed(saved: &Simulation, world: &World) -> Story {
    let mut story = Story::in_world(world, 1);
    story.simulation = Simulation::from_bytes_in(&saved.to_bytes(), world).unwrap();
    story
}

#[test]
fn a_save_from_before_a_content_patch_runs_on_for_a_week() {
    let mut before = Story::of(valley(2));
    before.observe("village-1/pub").until("1d16h");
    let mut story = resumed(&before.simulation, &patched(3, 0..CONTENT));
    let report = story.simulation.migration().to_string();
    println!("{report}");
    for line in [
        "added area village-3\n",
        "added thing village-1/vaclav (and 2 more like it)\n",
        "removed thing village-1/karel with ",
        "renamed good vegetables to turnips\n",
        "renamed thing village-1/anna to village-1/hana (and 1 more like it)\n",
        "moved thing village-1/house-1/larder to where the patch puts it (and 23 more like it)\n",
    ] {
        assert!(report.contains(line), "{line}");
    }
    assert_eq!(story.holds("village-2/hana", "coins"), before.holds("village-2/anna", "coins"));
    assert_eq!(story.ledger("turnips").made, before.ledger("vegetables").made);
    assert!(story.thing("village-1/hana").roles.len() == before.thing("village-1/anna").roles.len());

    let made = |story: &Story| ["coal", "bread", "beer"].map(|good| story.ledger(good).made);
    let (start, mut fresh) = (made(&story), Story::in_world(story.simulation.world(), 1));
    let fresh_start = made(fresh.until("1d16h"));
    let (end, fresh_end) = (made(story.until("8d16h")), made(fresh.until("8d16h")));
    assert_eq!(story.stalled(), NOTHING);
    for good in 0..3 {
        let share = (end[good] - start[good]) as f64 / (fresh_end[good] - fresh_start[good]) as f64;
        assert!((0.8..1.25).contains(&share), "good {good} is made at {share} of the rate of a new game");
    }
}

#[test]
fn a_village_that_is_removed_sends_its_visitors_home_and_keeps_the_player() {
    let mut before = Story::of(valley(3));
    let player = before.until("5h").simulation.submit(Command::spawn("player", "village-3/pub")).unwrap().unwrap();
    before.simulation.submit(Command::teleport("village-2/cellar_key", player)).unwrap();
    before.apply("move village-1/adam to village-3/shop").apply("move village-3/adam to village-1/shop");
    let mut story = resumed(&before.simulation, &load(valley(2)));
    let renamed =
        story.simulation.migration().amendments().iter().find(|line| line.change == Amended::Renamed).unwrap();
    let player = renamed.note.strip_prefix("to ").unwrap().to_owned();
    assert_eq!((renamed.name.as_str(), story.holder("village-2/cellar_key")), ("village-3/spawned-1", player.clone()));
    assert!(
        story.holder("village-1/adam").starts_with("village-1/house-1")
            && story.holder(&player).starts_with("village-1")
    );
    assert_eq!(story.until("2d").summary().actors, 53);
}

#[test]
fn a_dormant_valley_is_woken_and_patched() {
    let mut before = Story::of(valley(3).set("membrane.dormancy=true"));
    assert!(before.until("2d7h").summary().dormant > 0);
    for world in [load(valley(2).set("membrane.dormancy=true")), patched(4, 0..CONTENT)] {
        assert_eq!(resumed(&before.simulation, &world).until("5d").stalled(), NOTHING);
    }
}

/// `LOCI_PATCH_SEEDS` asks for more.
#[test]
fn any_chain_of_patches_at_any_hour_loses_nothing_and_resumes_exactly() {
    for seed in 0..std::env::var("LOCI_PATCH_SEEDS").map_or(6, |seeds| seeds.parse::<u64>().unwrap()) {
        let mut state = seed.wrapping_mul(0x9e37_79b9_7f4a_7c15) | 1;
        let mut below = |bound: u64| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (state >> 33) % bound
        };
        let mut story = Story::in_world(&patched(2, []), seed);
        story.detail([Detail::Auto, Detail::Auto, Detail::Full][below(3) as usize]).observe("village-1/pub");
        for round in 0..3 {
            story.advance(span("1m") * below(24 * 60) as u32);
            let chosen: Vec<usize> = (0..PATCHES.len()).filter(|_| below(3) == 0).collect();
            let villages = 1 + below(3) as usize;
            println!("seed {seed}, round {round}: {villages} villages with {chosen:?}");
            story = resumed(&story.simulation, &patched(villages, chosen));
            let mut twin = Simulation::from_bytes(&story.simulation.to_bytes()).unwrap();
            twin.advance(span("2h")).unwrap();
            assert_eq!(story.advance(span("2h")).hash(), twin.hash());
        }
        story = resumed(&story.simulation, &patched(2, []));
        story.detail(Detail::Abstract).advance(span("1d"));
        let rounds = |story: &Story| story.summary().activities["sleep_at_home"].done;
        let slept = rounds(&story);
        assert!(rounds(story.advance(span("1d"))) >= slept + 52, "everyone still goes to bed");
    }
}

#[test]
fn a_save_under_a_patch_goes_on_as_the_running_world_would() {
    let mut running = Simulation::new(&patched(2, []), 1);
    running.advance(span("67m")).unwrap();
    let world = patched(2, 0..CONTENT);
    let loaded = Simulation::from_bytes_in(&running.to_bytes(), &world).unwrap();
    running.change_world(&world).unwrap();
    assert_eq!((loaded.hash(), loaded.migration()), (running.hash(), running.migration()));
}
