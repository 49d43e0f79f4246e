//! Bakes: making them, following them, and telling when they are stale or wrong.

use genius_loci::{Detail, Mistake, Source};

use crate::story::{Story, load, mistakes, valley};

pub const BAKERY: &str = include_str!("../../worlds/scenarios/bakery.toml");
pub const BRICKWORKS: &str = include_str!("worlds/brickworks.toml");

fn bake_of(world: &str) -> String {
    Source::text(world).bake(|_| {}).unwrap_or_else(|error| panic!("{error}"))
}

fn with_bake(world: &str, bake: &str) -> Source {
    Source::files([("world.toml", world), ("bake.toml", bake)]).set("membrane.dormancy=true")
}

/// A world of one file, with a fresh bake and dormancy on.
pub fn baked(world: &str) -> Source {
    with_bake(world, &bake_of(world))
}

#[track_caller]
fn only_mistake(source: Source) -> Mistake {
    let mut mistakes = mistakes(source.load());
    assert_eq!(mistakes.len(), 1, "{mistakes:?}");
    mistakes.remove(0)
}

#[track_caller]
fn changed(text: &str, from: &str, to: &str) -> String {
    assert!(text.contains(from), "no `{from}` in:\n{text}");
    text.replacen(from, to, 1)
}

#[test]
fn the_valley_s_bake_is_fresh_and_holds_for_other_counts() {
    for villages in [2, 3, 4, 30] {
        let world = load(valley(villages).set("membrane.dormancy=true"));
        let mut story = Story::in_world(&world, 1);
        assert_eq!((story.until("7d").summary().dormant, world.warnings().len()), (villages, 0));
        let bread = story.ledger("bread").made / villages as u64;
        assert!((270..340).contains(&bread), "{bread} a village, of {villages}");
    }
}

#[test]
fn a_lone_village_needs_its_own_bake_since_it_has_no_neighbour() {
    let mistake = only_mistake(valley(1).set("membrane.dormancy=true"));
    assert!(mistake.message().contains("stale") && mistake.suggestion().unwrap().contains("loci bake"), "{mistake:?}");
}

#[test]
fn a_kind_called_host_counts_for_a_bake_and_its_host_data_does_not() {
    let world = |keys: &str| format!("{BRICKWORKS}\n[kind.host]\n{keys}");
    let bake = bake_of(&world("speed = 1\nhost = 'a.png'"));
    load(with_bake(&world("speed = 1\nhost = 'b.png'"), &bake));
    assert!(only_mistake(with_bake(&world("speed = 2\nhost = 'a.png'"), &bake)).message().contains("stale"));
}

#[test]
fn a_change_to_a_rule_a_map_an_amount_or_a_pack_makes_a_bake_stale() {
    let (world, pack) = (changed(BRICKWORKS, r#"["standard"]"#, r#"["standard", "packs/a.toml"]"#), "[goods.straw]");
    let files = |world: &str, pack: &str, bake: &str| {
        Source::files([("world.toml", world), ("packs/a.toml", pack), ("bake.toml", bake)])
            .set("membrane.dormancy=true")
    };
    let bake = files(&world, pack, "").bake(|_| {}).unwrap();
    load(files(&world, pack, &bake));
    let line = bake.lines().position(|line| line.starts_with("world = ")).unwrap() + 1;
    for source in [
        files(&changed(&world, "make 5 bricks", "make 6 bricks"), pack, &bake),
        files(&changed(&world, "#b......#", "#b..#...#"), pack, &bake),
        files(&changed(&world, "bricks = 100", "bricks = 101"), pack, &bake),
        files(&changed(&world, "40m", "45m"), pack, &bake),
        files(&world, "[goods.sand]", &bake),
        files(&world, pack, &bake).set("world.start=\"07:00\""),
    ] {
        let mistake = only_mistake(source.clone());
        assert_eq!((mistake.file(), mistake.line()), ("bake.toml", Some(line)));
        assert!(mistake.message().contains("stale") && mistake.suggestion().unwrap().contains("loci bake"));
        // A bake that is not used does no harm.
        load(source.set("membrane.dormancy=false"));
    }
}

#[test]
fn comments_order_host_data_and_the_membrane_leave_a_bake_fresh() {
    let bake = bake_of(BRICKWORKS);
    for (from, to) in [
        ("[goods.clay]", "# Wet.\n\n[goods.clay]  # And heavy."),
        ("[goods.clay]\n[goods.bricks]", "[goods.bricks]\n[goods.clay]"),
        ("name = \"Brickworks\"\nstart = \"07:30\"", "start = '07:30'\nname = \"Kilns\""),
        ("[kind.pile]", "[kind.pile]\nhost = { sprite = \"pile.png\" }"),
        ("[[path]]", "[[path]]\nhost = { surface = \"mud\" }"),
        ("keep = 0", "keep = 7"),
    ] {
        let mut story = Story::of(with_bake(&changed(BRICKWORKS, from, to), &bake));
        assert_eq!(story.until("1d").summary().dormant, 2, "{to}");
    }
}

#[test]
fn a_missing_bake_is_a_mistake_at_the_line_that_needs_it() {
    let mistake = only_mistake(Source::text("[area.a]\n\n[membrane]\ndormancy = true\n"));
    assert_eq!((mistake.file(), mistake.line()), ("world.toml", Some(4)));
    assert!(mistake.message().contains("needs a bake") && mistake.suggestion().unwrap().contains("loci bake"));
}

/// The brickworks with a bake of one's own writing.
fn written(tables: &str) -> Source {
    let bake = bake_of(BRICKWORKS);
    let size = bake.lines().skip_while(|line| *line != "[bake.settlement.works]").nth(1).unwrap();
    let head = &bake[..bake.find("[bake.settlement").unwrap()];
    with_bake(BRICKWORKS, &format!("{head}[bake.settlement.works]\n{size}\n{tables}"))
}

#[test]
fn bad_figures_in_a_bake_are_mistakes() {
    for tables in [
        "flow.dig.runs = [1, 1, 1]",
        "flow.dig.runs = []",
        "flow.dig.runs = 'many'",
        "flow.dig.runs = [1, 1, 1, 1, 1, 1, -1]",
        "flow.dig.runs = [1, 1, 1, 1, 1, 1, nan]",
        "flow.dig.runs = [1, 1, 1, 1, 1, 1, inf]",
        "flow.dig.runs = [1, 1, 1, 1, 1, 1, 1e300]",
        "flow.dig.makes.clay = 1",
        "flow.dig = { runs = [1, 1, 1, 1, 1, 1, 1], uses.clay = 0 }",
        "flow.dig = { runs = [1, 1, 1, 1, 1, 1, 1], makes.gold = 1 }",
        "flow.dig = { runs = [1, 1, 1, 1, 1, 1, 1], makes = 1 }",
        "flow.dig = 3",
        "flow = 3",
        "flows = {}",
        "store.gold = {}",
        "store.clay.level = [-1, 1, 1, 1, 1, 1, 1]",
        "store.clay.holders.nobody = 1",
        "store.clay.holders.town_pile = 1",
        "store.clay.holders.big_kiln = -1",
        "export = [{ good = 'clay', to = 'big_kiln', amounts = [1, 1, 1, 1, 1, 1, 1] }]",
        "export = [{ good = 'clay', to = 'town_pile' }]",
        "export = [{ good = 7, to = 'town_pile', amounts = [1, 1, 1, 1, 1, 1, 1] }]",
        "export = [1]",
        "[bake.settlement.nowhere]",
    ] {
        println!("{tables}");
        let mistakes = mistakes(written(tables).load());
        assert!(
            mistakes.iter().all(|mistake| mistake.file() == "bake.toml" && mistake.line().is_some()),
            "{mistakes:?}"
        );
    }
}

#[test]
fn the_greatest_figures_keep_the_ledger_in_balance() {
    let mut story = Story::of(written(
        "flow.dig = { runs = [1e12, 1e12, 1e12, 1e12, 1e12, 1e12, 1e12], makes = { clay = 1e12, bricks = 1e12 } }
         flow.waste = { runs = [1e12, 0, 0, 0, 0, 0, 0], uses.clay = 0.001 }
         store.clay.holders.big_kiln = 1e12
         export = [
           { good = 'clay', to = 'town_pile', amounts = [1e12, -1e12, -1e12, 1e12, 1e12, -1e12, 0] },
           { good = 'bricks', to = 'town_pile', amounts = [1e12, 1e12, -1e12, 1e12, -1e12, -1e12, -1e12] },
         ]",
    ));
    assert!(story.until("30d").save_and_resume().ledger("clay").made > 1 << 40);
}

#[test]
fn a_dormant_day_does_what_its_bake_says() {
    let mut story = Story::of(written(
        "flow.dig = { runs = [4, 4, 4, 4, 4, 4, 0], makes.clay = 1 }
         flow.mould = { runs = [9, 9, 9, 9, 9, 9, 9], uses.clay = 2, makes.bricks = 5 }
         store.bricks.holders.cot = 0",
    ));
    assert_eq!(story.until("23h59m59s999ms").ledger("clay").made, 0);
    assert_eq!((story.until("7d").ledger("clay").made, story.holds("cot", "bricks")), (24, 60));
}

#[test]
fn a_baked_world_follows_its_own_flows() {
    for (text, time) in [(BRICKWORKS, "7d"), (BRICKWORKS, "70d"), (BAKERY, "14d")] {
        let world = load(baked(text));
        let [atomic, dormant] = [Detail::Abstract, Detail::Auto]
            .map(|detail| Story::in_world(&world, 9).detail(detail).until(time).summary());
        assert_eq!((atomic.dormant, dormant.dormant), (0, 2));
        for (good, counts) in &atomic.goods {
            assert!(counts.made.abs_diff(dormant.goods[good].made) <= counts.made / 20, "{atomic:?}\n{dormant:?}");
        }
    }
}

#[test]
fn baking_is_repeatable_and_reports_its_progress() {
    let mut shares = Vec::new();
    assert_eq!(Source::text(BAKERY).bake(|share| shares.push(share)).unwrap(), bake_of(BAKERY));
    assert!(shares.is_sorted() && shares.last() == Some(&1.0), "{shares:?}");
}

#[cfg(feature = "cli")]
mod command {
    use super::{BRICKWORKS, bake_of, changed};
    use crate::command::Desk;

    #[test]
    fn a_bake_is_written_beside_a_file_or_in_a_folder() {
        for (file, world, bake) in [("w.toml", "w.toml", "w.bake.toml"), ("w/world.toml", "w", "w/bake.toml")] {
            let (desk, run) = (Desk::new(), format!("run {world} --set membrane.dormancy=true"));
            desk.write(file, BRICKWORKS);
            desk.refuses(&run, 1, "loci bake");
            assert!(desk.says(&format!("bake {world}")).contains(bake));
            assert_eq!(desk.read(bake), bake_of(BRICKWORKS).as_bytes());
            assert_eq!(desk.json(&run)["dormant"], 2);
        }
    }

    #[test]
    fn a_stale_world_can_be_baked_again() {
        let (desk, world) = (Desk::new(), changed(BRICKWORKS, "keep = 0", "dormancy = true"));
        desk.write("w.toml", &world);
        desk.says("bake w.toml");
        desk.write("w.toml", changed(&world, "make 5 bricks", "make 6 bricks"));
        desk.refuses("check w.toml", 1, "stale");
        desk.says("bake w.toml");
        assert_eq!(desk.json("run w.toml --save day.loci")["dormant"], 2);
        assert_eq!(desk.json("resume day.loci")["hash"], desk.json("run w.toml --for 2d")["hash"]);
    }

    #[test]
    fn what_is_not_a_bake_is_never_overwritten() {
        let (desk, with_its_bake) = (Desk::new(), format!("{BRICKWORKS}\n{}", bake_of(BRICKWORKS)));
        desk.write("w.toml", BRICKWORKS);
        for text in ["[kind.cake]\n", &with_its_bake, "goods.cake = {}\n[bake]\n"] {
            desk.write("w.bake.toml", text);
            desk.refuses("bake w.toml", 1, "is not a bake");
            desk.refuses("bake stable.toml --out w.bake.toml", 1, "is not a bake");
            assert_eq!(desk.read("w.bake.toml"), text.as_bytes());
        }
    }

    #[test]
    fn a_bake_that_the_world_will_not_read_is_not_said_to_be_followed() {
        let desk = Desk::new();
        assert!(desk.says("bake stable.toml --out other.toml").contains("reads its bake from stable.bake.toml"));
        assert!(desk.says("bake bakery").contains("built-in world does not read it"));
    }
}
