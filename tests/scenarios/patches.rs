//! Saves that outlive patches: each written rule, on a world small enough to see through.

use genius_loci::{Cancellation, Command, EventKind, Outcome, Place, Simulation, Source};

use crate::roles::GYM;
use crate::story::*;

const CABIN: &str = r##"
goods = { logs = {}, ash = {} }
area.woods = {}
area.cabin = { in = "woods", map = """
#########
#w..b..b#
#.......#
#d.....s#
#########
""" }
area.shed = { in = "woods" }
path = [{ from = { area = "cabin", at = "d" }, to = { area = "shed" }, takes = "5s" }]
kind.bunk = { props = { made = false, comfort = 2 } }
kind.box = {}
kind.axe = { is = "item" }
kind.stove = { suffers = ["stoke"], props.heat = 0 }
kind.woodsman = { is = "person", performs = ["stoke"], goals = ["keep_warm"], props.berth = { ref = "bunk" } }
interaction.stoke = { takes = "10m", then = ["use 1 logs from target", "make 1 ash in target", "target.heat += 1"] }
goal.keep_warm = {}
activity.feed_the_stove = { serves = "keep_warm", repeat = true, steps = ["do stoke(stove)"] }
thing.bunk = { kind = "bunk", in = "cabin", at = "b" }
thing.stove = { kind = "stove", in = "cabin", at = "s", goods = { logs = 50 } }
thing.chest = { kind = "box", in = "shed", goods = { logs = 7 } }
thing.axe = { kind = "axe", in = "shed" }
thing.olaf = { kind = "woodsman", in = "cabin", at = "w", props.berth = "bunk-2" }
"##;

fn edited(text: &str, edits: &[(&str, &str)]) -> String {
    edits.iter().fold(text.into(), |text, (old, new)| {
        assert!(text.contains(old), "there is no `{old}` to edit");
        text.replace(old, new)
    })
}

fn without(text: &str, starts: &[&str]) -> String {
    text.lines().filter(|line| !starts.iter().any(|start| line.starts_with(start))).collect::<Vec<_>>().join("\n")
}

/// Tells a story at both levels, from the middle of the third stoking.
fn in_the_cabin(tell: impl Fn(&mut Story)) {
    at_both_levels(scene(CABIN), |story| tell(story.until("25m")));
}

/// The story goes on from a save, under the patch. Returns the report's lines.
fn patch(story: &mut Story, text: &str) -> Vec<String> {
    let world = load(scene(text));
    let loaded = Simulation::from_bytes_in(&story.simulation.to_bytes(), &world).unwrap();
    assert_eq!(Simulation::from_bytes(&loaded.to_bytes()).unwrap().hash(), loaded.hash());
    *story = Story::in_world(&world, 1);
    story.simulation = loaded;
    let lines: Vec<_> = story.simulation.migration().amendments().iter().map(ToString::to_string).collect();
    println!("{lines:#?}");
    lines.into_iter().filter(|line| line != "changed file world.toml").collect()
}

fn tile(story: &Story, thing: &str) -> [u32; 2] {
    story.simulation.thing(thing).unwrap().position().unwrap().tile.unwrap()
}

#[test]
fn the_same_world_reports_nothing_and_a_comment_changes_only_its_file() {
    in_the_cabin(|story| {
        let state = story.simulation.state();
        patch(story, CABIN);
        assert!(story.simulation.migration().amendments().is_empty());
        assert_eq!(patch(story, &format!("{CABIN}\n# snug")), NOTHING);
        assert_eq!(story.simulation.migration().to_string(), "changed file world.toml\n");
        assert_eq!(story.thing("bunk-1"), state.things["bunk-1"]);
        assert_eq!(story.until("61m").ledger("ash").made, 6);
    });
}

#[test]
fn a_removed_thing_drops_what_it_holds_and_its_goods_are_written_off() {
    in_the_cabin(|story| {
        story.apply("move axe to chest");
        let report = patch(story, &without(CABIN, &["thing.chest"]));
        assert_eq!(
            report,
            ["removed thing chest with 7 logs, entered as used", "moved thing axe out of a thing that is gone"]
        );
        assert_eq!((story.holder("axe"), story.ledger("logs").used, story.ledger("logs").held), ("shed".into(), 9, 48));
    });
}

#[test]
fn a_removed_area_gives_up_its_things_and_its_observer() {
    in_the_cabin(|story| {
        story.observe("shed").apply("move olaf to shed");
        let text = without(CABIN, &["area.shed", "path", "thing.chest", "thing.axe"]);
        let report = patch(story, &text);
        for line in ["removed area shed", "removed observer shed", "moved thing olaf out of an area that is gone"] {
            assert!(report.contains(&line.into()), "{line}");
        }
        assert_eq!((tile(story, "olaf"), story.simulation.observers().len()), ([1, 1], 0));
        assert!(story.until("1h").ledger("ash").made > 3);
    });
}

#[test]
fn renamed_content_goes_on_as_it_was() {
    let names = [("logs", "wood"), ("olaf", "sven"), ("heat", "warmth"), ("shed", "barn"), ("woodsman", "logger")];
    let text = edited(CABIN, &names)
        + r#"renamed = [{ goods = "logs", to = "wood" }, { thing = "olaf", to = "sven" }, { prop = "heat", to = "warmth" },
                        { area = "shed", to = "barn" }, { kind = "woodsman", to = "logger" }]"#;
    in_the_cabin(|story| {
        story.apply("make 3 logs in olaf");
        let report = patch(story, &text);
        assert_eq!(
            report,
            [
                "area shed to barn",
                "good logs to wood",
                "kind woodsman to logger",
                "prop stove.heat to warmth",
                "thing olaf to sven"
            ]
            .map(|line| format!("renamed {line}"))
        );
        assert_eq!((story.holds("sven", "wood"), story.holder("chest")), (3, "barn".into()));
        assert_eq!(story.until("61m").number("stove", "warmth"), 6.0);
    });
}

#[test]
fn a_name_that_a_rename_has_freed_can_be_used_again() {
    let text = edited(CABIN, &[("thing.chest", "thing.trunk")])
        + "thing.chest = { kind = 'box', in = 'shed' }\nrenamed = [{ thing = 'chest', to = 'trunk' }]\n";
    in_the_cabin(|story| {
        assert_eq!(patch(story, &text), ["added thing chest", "renamed thing chest to trunk"]);
        assert_eq!(patch(story, &format!("{text}# and later")), NOTHING);
        assert_eq!([story.holds("trunk", "logs"), story.holds("chest", "logs")], [7, 0]);
    });
}

#[test]
fn two_goods_can_be_merged_and_one_removed() {
    let merged = edited(CABIN, &[(", ash = {}", ""), ("\"make 1 ash in target\", ", "")]);
    in_the_cabin(|story| {
        patch(story, &format!("{merged}renamed = [{{ goods = 'ash', to = 'logs' }}]"));
        assert_eq!((story.holds("stove", "logs"), story.ledger("logs").made), (50, 2));
    });
    in_the_cabin(|story| {
        assert_eq!(patch(story, &merged), ["removed good ash and all 2 of it"]);
        assert_eq!(story.until("61m").holds("stove", "logs"), 44);
    });
}

#[test]
fn a_prop_that_play_has_not_written_follows_each_patch() {
    in_the_cabin(|story| {
        story.apply("bunk-1.comfort = 9");
        for comfort in [3.0, 4.0] {
            let report = patch(story, &edited(CABIN, &[("comfort = 2", &format!("comfort = {comfort}"))]));
            assert_eq!(report, ["changed prop bunk-2.comfort: it has the value that the patch gives it"]);
            assert_eq!([story.number("bunk-1", "comfort"), story.number("bunk-2", "comfort")], [9.0, comfort]);
        }
        let report = patch(story, &edited(CABIN, &[("made = false, comfort = 2", "made = 0, comfort = 4, lice = 1")]));
        assert_eq!(report, ["added prop bunk.lice", "added prop bunk.made", "removed prop bunk.made"]);
    });
}

#[test]
fn changed_steps_start_afresh() {
    in_the_cabin(|story| {
        let report = patch(story, &edited(CABIN, &[("[\"do stoke(stove)\"]", "[\"wait 5m\", \"do stoke(stove)\"]")]));
        assert_eq!(
            report,
            [
                "changed activity feed_the_stove: its steps or its participants differ",
                "interrupted actor olaf: it gives up feed_the_stove"
            ]
        );
        assert_eq!(story.until("56m").ledger("ash").made, 4);
    });
}

#[test]
fn a_fixture_follows_its_mark_unless_play_has_moved_it() {
    in_the_cabin(|story| {
        story.simulation.submit(Command::teleport("bunk-1", Place::tile("cabin", [3, 2]))).unwrap();
        let report = patch(story, &edited(CABIN, &[("#d.....s#", "#d.s....#"), ("#w..b..b#", "#w...b.b#")]));
        assert_eq!(report, ["moved thing stove to where the patch puts it"]);
        assert_eq!([tile(story, "stove"), tile(story, "bunk-1")], [[3, 3], [3, 2]]);
        story.until("1h");
        assert!(tile(story, "olaf")[0] <= 4 && story.ledger("ash").made == 5);
    });
}

#[test]
fn a_new_mark_renumbers_things_and_each_keeps_its_state() {
    in_the_cabin(|story| {
        story.apply("bunk-1.made = true").apply("olaf.berth = bunk-1");
        let report = patch(story, &edited(CABIN, &[("#w..b..b#", "#wb.b..b#")]));
        assert_eq!(report, ["added thing bunk-1", "renamed thing bunk-1 to bunk-2", "renamed thing bunk-2 to bunk-3"]);
        assert_eq!([story.prop("bunk-1", "made"), story.prop("bunk-2", "made")], ["false", "true"]);
        assert_eq!((tile(story, "bunk-2"), story.prop("olaf", "berth")), ([4, 1], "bunk-2".into()));
        let report = patch(story, &edited(CABIN, &[("#w..b..b#", "#w..b...#"), ("\"bunk-2\"", "\"bunk\"")]));
        assert_eq!(report, ["removed thing bunk-1", "removed thing bunk-3", "renamed thing bunk-2 to bunk"]);
        assert_eq!([story.prop("bunk", "made"), story.prop("olaf", "berth")], ["true", "bunk"]);
    });
}

#[test]
fn a_map_that_grows_at_its_top_and_left_takes_everything_along() {
    let rows = ["#w..b..b#", "#.......#", "#d.....s#"].map(|row| (row, format!("#...{}", &row[1..])));
    let mut text = edited(
        CABIN,
        &[
            ("\"\"\"\n#########", "\"\"\"\n############\n#..........#"),
            ("\n#########\n\"\"\"", "\n############\n\"\"\""),
        ],
    );
    rows.iter().for_each(|(old, new)| text = edited(&text, &[(old, new)]));
    in_the_cabin(|story| {
        let [x, y] = tile(story, "olaf");
        assert_eq!(patch(story, &text), NOTHING);
        assert_eq!([tile(story, "olaf"), tile(story, "stove")], [[x + 3, y + 1], [10, 4]]);
    });
}

#[test]
fn a_wall_over_someone_puts_them_beside_it_and_never_in_a_pocket() {
    in_the_cabin(|story| {
        story.simulation.submit(Command::teleport("olaf", Place::tile("cabin", [2, 2]))).unwrap();
        let walled = [("#w..b..b#", "#.##bw.b#"), ("#.......#", "#.#.....#"), ("#d.....s#", "####d..s#")];
        let report = patch(story, &edited(CABIN, &walled));
        assert!(report.contains(&"moved thing olaf to the nearest floor, from a spot that is gone".into()));
        assert_eq!(tile(story, "olaf"), [3, 2]);
        assert!(story.until("1h").ledger("ash").made > 3);
    });
}

#[test]
fn an_added_thing_starts_in_its_holder_or_on_the_ground_if_that_is_gone() {
    in_the_cabin(|story| {
        story.apply("remove chest");
        patch(
            story,
            &format!(
                "{CABIN}thing.saw = {{ kind = 'axe', in = 'chest' }}\nthing.knife = {{ kind = 'axe', in = 'olaf', goods.logs = 1 }}"
            ),
        );
        assert_eq!([story.holder("saw"), story.holder("knife")], ["shed", "olaf"]);
        assert_eq!((story.things().contains(&"chest".into()), story.ledger("logs").start), (false, 58));
    });
}

#[test]
fn a_kind_that_is_gone_takes_its_spawned_things_and_returns_the_rest() {
    at_both_levels(scene(&format!("{CABIN}kind.crate = {{}}")), |story| {
        for kind in ["crate", "box"] {
            story.simulation.submit(Command::spawn(kind, "shed")).unwrap();
        }
        story.apply("become chest crate");
        let report = patch(story, CABIN);
        assert_eq!(
            report,
            ["removed kind crate", "removed thing woods/spawned-1", "changed thing chest: its kind is now box"]
        );
        assert_eq!([story.thing("chest").kind, story.thing("woods/spawned-2").kind], ["box", "box"]);
    });
}

#[test]
fn what_cannot_be_migrated_is_refused_and_the_simulation_goes_on() {
    let mut story = Story::of(scene(&format!("{CABIN}kind.hero = {{ is = 'player' }}")));
    story.simulation.submit(Command::spawn("hero", "shed")).unwrap();
    let hash = story.until("5m").hash();
    let mut refusal = |source| story.simulation.change_world(&load(source)).unwrap_err().to_string();
    assert!(refusal(scene(CABIN)).contains("`woods/spawned-1` is a player, and the world has no kind `hero`"));
    assert!(refusal(Source::built_in("inn")).contains("no area in common"));
    assert_eq!(story.hash(), hash);
    patch(&mut story, &format!("{CABIN}renamed = [{{ kind = 'hero', to = 'player' }}]"));
    assert!(story.simulation.thing("woods/spawned-1").unwrap().is_player());
}

#[test]
fn a_rename_to_nothing_is_a_mistake() {
    let renames = "renamed = [{ goods = 'peat', to = 'lugs' }, { thing = 'cot', to = 'bank' }, { to = 'logs' }]";
    let found: Vec<String> =
        mistakes(scene(&format!("{CABIN}{renames}")).load()).iter().map(ToString::to_string).collect();
    assert_eq!(found.len(), 3, "{found:?}");
    assert!(
        found[0].contains("`logs`") && found[1].contains("unknown thing `bank`") && found[2].contains("one old name")
    );
}

#[test]
fn a_reload_cancels_only_the_tickets_that_it_ends() {
    let mut story = Story::of(scene(CABIN));
    story.observe("cabin").until("5m").simulation.submit(Command::drive("olaf", span("1h"))).unwrap();
    let ticket = |story: &Story| story.simulation.thing("olaf").unwrap().intent().map(|intent| intent.ticket);
    let open = ticket(story.until("6m")).unwrap();
    story.simulation.change_world(&load(scene(&format!("{CABIN}# snug")))).unwrap();
    assert_eq!(ticket(story.until("7m")), Some(open));
    story.simulation.change_world(&load(scene(&edited(CABIN, &[("#d.....s#", "#d.s....#")])))).unwrap();
    assert_eq!(ticket(story.until("8m")), Some(open + 1));
    let cancelled = story.events.iter().filter_map(|event| match event.kind {
        EventKind::Cancelled { ticket, why, .. } => Some((ticket, why)),
        _ => None,
    });
    assert_eq!(cancelled.collect::<Vec<_>>(), [(open, Cancellation::ChangedMind)]);
}

#[test]
fn an_actor_keeps_its_anchor_when_the_anchors_are_reordered() {
    let inn = include_str!("../../worlds/scenarios/inn.toml");
    let mut simulation = Simulation::new(&load(Source::text(inn)), 1);
    simulation.submit(Command::teleport("ostler", Place::anchor("pub", "window"))).unwrap();
    let patched = edited(inn, &[("door = { position", "nook = { position = [9, 0, 9] }\ndoor = { position")]);
    simulation.change_world(&load(Source::text(&patched))).unwrap();
    assert_eq!(simulation.thing("ostler").unwrap().position().unwrap().anchor.unwrap(), "window");
    assert_eq!(simulation.migration().to_string(), "changed file world.toml\n");
}

#[test]
fn a_ticket_outlasts_its_actors_new_name() {
    let mut story = Story::of(scene(CABIN));
    story.observe("cabin").until("5m").simulation.submit(Command::drive("olaf", span("1h"))).unwrap();
    let open = story.until("6m").simulation.thing("olaf").unwrap().intent().unwrap().ticket;
    let renamed = edited(CABIN, &[("olaf", "sven")]) + "renamed = [{ thing = 'olaf', to = 'sven' }]";
    story.simulation.change_world(&load(scene(&renamed))).unwrap();
    assert!(!story.simulation.drain_events().any(|event| matches!(event.kind, EventKind::Cancelled { .. })));
    story.simulation.submit(Command::done("sven", open)).unwrap();
}

#[test]
fn a_reload_ends_the_activities_that_it_drops() {
    let slower = edited(CABIN, &[("[\"do stoke(stove)\"]", "[\"wait 5m\", \"do stoke(stove)\"]")]);
    for text in [slower, without(CABIN, &["thing.olaf"])] {
        in_the_cabin(|story| {
            story.simulation.change_world(&load(scene(&format!("{CABIN}# snug")))).unwrap();
            story.until("26m").simulation.change_world(&load(scene(&text))).unwrap();
            assert_eq!(story.until("27m").endings("feed_the_stove"), [(span("26m"), Outcome::Interrupted)]);
        });
    }
}

#[test]
fn a_reload_ends_the_roles_that_it_drops() {
    at_both_levels(scene(GYM), |story| {
        story.until("5m").simulation.change_world(&load(scene(&edited(GYM, &[("athlete", "lifter")])))).unwrap();
        assert_eq!(story.until("6m").rota("athlete"), ["ann 0-5", "cat 0-5"]);
        story.assert_roles_add_up();
    });
}

#[test]
fn a_patch_moves_the_worlds_own_pins_and_leaves_the_games() {
    let pinning = |area: &str| load(scene(CABIN).set(&format!("membrane.pins=['{area}']")));
    let mut running = Simulation::new(&pinning("cabin"), 1);
    running.submit(Command::pin("woods")).unwrap();
    running.advance(span("5m")).unwrap();
    let loaded = Simulation::from_bytes_in(&running.to_bytes(), &pinning("shed")).unwrap();
    running.change_world(&pinning("shed")).unwrap();
    assert_eq!(loaded.pins(), ["woods", "shed"]);
    assert_eq!((running.pins(), running.hash()), (loaded.pins(), loaded.hash()));
    running.submit(Command::unpin("shed")).unwrap();
    running.change_world(&running.world().with_pack_text("salt", "[goods.salt]").unwrap()).unwrap();
    assert_eq!(running.pins(), ["woods"]);
}
