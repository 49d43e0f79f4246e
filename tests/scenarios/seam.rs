//! The seam is invisible: nothing is lost at it, and whoever arrives finds everything properly half done.

mod glimpses;
mod races;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;
use std::time::Duration;

use genius_loci::{Detail, EventKind, Prop, Source, State, ThingState, World};

use crate::story::{NOTHING, Story, flicker, load, scene, span, valley};

static VILLAGE: LazyLock<World> = LazyLock::new(|| load(valley(1).set("membrane.keep=0")));

/// Wat fells the oak, two minutes' walk from his hut. The strongroom beside it is locked, and there is no key.
const WOOD: &str = r#"
membrane.keep = 0
goods.logs = {}
interaction.fell = { takes = "100m", when = "target.standing", then = ["target.standing = false", "make 3 logs in actor"] }
kind.tree = { suffers = ["fell"], props.standing = true }
kind.woodcutter = { is = "person", performs = ["fell"], goals = ["work"], speed = 0.25 }
goal.work.when = "oak.standing"
activity.cut_wood = { serves = "work", steps = ["do fell(oak)"] }
area.wood.map = """
###################################
#w...............................o#
#D#################################
#g#
###
"""
area.hut = { in = "wood", rect = [1, 1, 10, 1] }
area.glade = { in = "wood", rect = [33, 1, 1, 1] }
area.strongroom = { in = "wood", rect = [1, 3, 1, 1] }
thing.wat = { kind = "woodcutter", in = "wood", at = "w" }
thing.oak = { kind = "tree", in = "wood", at = "o" }
thing.door = { kind = "lockable_door", in = "wood", at = "D", props.locked = true }
thing.gold = { kind = "item", in = "wood", at = "g" }
"#;

fn in_full_detail(source: Source) -> Story {
    let mut story = Story::of(source);
    story.detail(Detail::Full);
    story
}

fn does(thing: &ThingState, interaction: &str) -> bool {
    thing.action.as_ref().is_some_and(|action| action.what.as_deref() == Some(interaction))
}

fn has_role(thing: &ThingState, role: &str) -> bool {
    thing.roles.iter().any(|held| held.role == role)
}

/// Runs the village unwatched from `from`, until somebody is found to be as wanted.
#[track_caller]
fn village_when(from: &str, is_wanted: impl Fn(&ThingState) -> bool) -> (Story, String) {
    let mut story = Story::in_world(&VILLAGE, 1);
    story.until(from);
    for _ in 0..2000 {
        let things = story.simulation.state().things;
        if let Some((name, _)) = things.into_iter().find(|(_, thing)| is_wanted(thing)) {
            return (story, name);
        }
        story.simulation.advance(span("47s")).unwrap();
    }
    panic!("nobody is ever as wanted");
}

/// Walks into an area. Nobody's goals, roles or action may be any different for it.
#[track_caller]
fn arrive(story: &mut Story, area: &str) -> State {
    let (before, after) = (story.simulation.state(), story.observe(area).simulation.state());
    for (name, was) in &before.things {
        let is = &after.things[name];
        assert_eq!((&is.doing, &is.roles, &is.action), (&was.doing, &was.roles, &was.action), "{name}");
    }
    after
}

/// Arrives in the middle of an interaction, which must end when it would have unwatched. Returns who was at it.
#[track_caller]
fn arrive_during(interaction: &str, from: &str) -> Vec<ThingState> {
    let is_midway = |thing: &ThingState| thing.action.as_ref().is_some_and(|it| (0.4..0.6).contains(&it.progress));
    let (mut story, actor) = village_when(from, |thing| does(thing, interaction) && is_midway(thing));
    let (mut unwatched, now) = (Story::in_world(&VILLAGE, 1), story.simulation.now());
    let state = arrive(&mut story, "village-1");
    let [seen, unseen] = [story.advance(span("1h")), unwatched.advance(now + span("1h"))].map(|story| {
        let end = story.done().find(|deed| deed.actor == actor && deed.what == interaction && deed.at >= now).unwrap();
        (end.at, end.atomic)
    });
    assert_eq!((seen, unseen.1), ((unseen.0, false), true));
    let target = |thing: &ThingState| thing.action.as_ref().and_then(|action| action.target.clone());
    let site = target(&state.things[&actor]).unwrap();
    let company = state.things.values().filter(|thing| does(thing, interaction) && target(thing).unwrap() == site);
    let [x, y] = state.things[&site].tile.unwrap();
    let is_near = |thing: &&ThingState| thing.tile.is_some_and(|[i, j]| i.abs_diff(x) <= 1 && j.abs_diff(y) <= 1);
    company.inspect(|thing| assert!(is_near(thing), "{thing:?} is not at {site}")).cloned().collect()
}

#[test]
fn a_thousand_crossings_clone_and_lose_nothing() {
    let mut story = Story::in_world(&VILLAGE, 1);
    let (things, coins) = (story.things(), story.ledger("coins").held);
    story.script(&flicker("village-1", "61s", "17h")).until("17h");
    assert_eq!((story.things(), story.summary().actors, story.ledger("coins").held), (things, 26, coins));
    let state = story.simulation.state();
    assert!(state.things.values().all(|thing| thing.holder.is_some()));
    let stocks = state.things.values().map(|thing| &thing.goods).chain(state.areas.values().map(|area| &area.goods));
    assert_eq!(stocks.filter_map(|goods| goods.get("coal")).sum::<u64>(), story.ledger("coal").held);
}

#[test]
fn a_job_with_its_target_beyond_the_seam_is_finished_exactly_once() {
    let felled = in_full_detail(scene(WOOD)).until("4h").times_of("fell");
    assert_eq!(felled, [span("102m4s")]);
    for area in ["hut", "glade"] {
        for script in [format!("0s observe {area}"), format!("1m observe {area}"), flicker(area, "7s", "4h")] {
            let mut story = Story::of(scene(WOOD));
            assert_eq!(story.script(&script).until("4h").times_of("fell"), felled);
            assert_eq!((story.ledger("logs").made, story.failures()), (3, vec![]));
        }
    }
}

#[test]
fn a_job_left_at_two_fifths_is_found_further_along() {
    let mut story = Story::of(scene(WOOD));
    let left = story.observe("wood").until("42m4s").thing("wat");
    let found = story.leave("wood").until("72m4s").save_and_resume().observe("wood").thing("wat");
    assert_eq!((&found.doing, found.tile), (&left.doing, left.tile));
    assert_eq!([left, found].map(|wat| wat.action.unwrap().progress), [0.4, 0.7]);
    assert_eq!(story.until("4h").beginnings("cut_wood"), [span("0s")]);
}

#[test]
fn a_walker_is_found_on_the_tile_that_he_would_have_reached() {
    for time in ["1s", "39s", "41s", "77s", "123s"] {
        let found = Story::of(scene(WOOD)).until(time).observe("wood").thing("wat");
        assert_eq!(found, in_full_detail(scene(WOOD)).until(time).thing("wat"), "after {time}");
    }
}

#[test]
fn a_three_day_timer_and_a_burning_stock_keep_time_at_every_level() {
    let kiln = r#"
        membrane.keep = 0
        goods.coal = {}
        interaction.burn = { takes = "50m", then = ["use 1 coal from actor"] }
        interaction.crack = { takes = "1s", then = ["actor.cracked = true"] }
        kind.kiln.performs = ["burn", "crack"]
        kind.kiln.suffers = ["burn", "crack"]
        kind.kiln.goals = ["fire", "give_way"]
        kind.kiln.props = { cracked = false, hours_left = { start = 72, per_hour = -1, min = 0 } }
        goal.fire.when = "not actor.cracked"
        goal.give_way = { when = "actor.hours_left <= 0", do = "crack(actor)", priority = 2 }
        activity.glow = { serves = "fire", repeat = true, steps = ["do burn(actor)"] }
        area.yard.map = "k.."
        thing.kiln = { kind = "kiln", in = "yard", goods.coal = 100 }
    "#;
    for script in ["", "0s observe yard", &flicker("yard", "37m", "4d")] {
        let mut story = Story::of(scene(kiln));
        story.script(script).until("36h");
        assert_eq!((story.number("kiln", "hours_left"), story.holds("kiln", "coal")), (36.0, 57));
        assert_eq!((story.until("4d").times_of("crack"), story.holds("kiln", "coal")), (vec![span("3d1s")], 14));
    }
}

#[test]
fn a_skipped_hour_puts_nobody_behind_a_locked_door() {
    let greed = "goal.greed = { want = 'actor.has(gold)', priority = 9 }\nthing.wat.goals = ['greed']";
    let text = WOOD.replace(r#"thing.wat = { kind = "woodcutter", in = "wood", at = "w" }"#, "");
    let mut story = Story::of(scene(&format!("{text}{greed}\nthing.wat.kind = 'woodcutter'\nthing.wat.in = 'hut'")));
    for _ in 0..24 {
        story.advance(span("1h")).observe("wood");
        assert_eq!(story.holder("gold"), "strongroom");
        assert_eq!(story.thing("wat").tile.unwrap()[1], 1);
        story.leave("wood");
    }
    assert_eq!(story.failures()[0], "open door");
}

#[test]
fn a_skipped_hour_leaves_a_traveller_at_the_right_point_of_her_road() {
    let mut story = Story::of(Source::built_in("highway").set("membrane.keep=0"));
    // She is on the first road from 10m10s, and on her way back along the second from 56m26s.
    let out = story.observe("county").until("15m10s").thing("pia");
    assert_eq!((out.bound_for.as_deref(), out.along_road), (Some("highway"), Some(0.25)));
    let back = story.leave("county").until("71m26s").observe("county").thing("pia");
    assert_eq!((back.bound_for.as_deref(), back.along_road, back.goods.len()), (Some("highway"), Some(0.75), 0));
    assert_eq!(story.until("80m").arrivals("pia"), ["highway", "downton", "highway"]);
}

#[test]
fn a_traveller_is_met_on_the_road_where_she_would_be_in_full_detail() {
    let (world, mut tiles) = (load(Source::built_in("highway")), BTreeSet::new());
    let mut watched = Story::in_world(&world, 1);
    watched.detail(Detail::Full);
    for time in ["30m11s", "30m24s", "30m27500ms", "30m59s", "76m40s", "77m10s"] {
        let met = Story::in_world(&world, 1).until(time).observe("highway").thing("pia");
        assert_eq!(met, watched.until(time).thing("pia"), "after {time}");
        assert_eq!(met.holder.as_deref(), Some("highway"));
        tiles.insert(met.tile.unwrap());
    }
    assert_eq!(tiles.len(), 6);
}

#[test]
fn a_month_unwatched_keeps_needs_in_the_range_of_full_detail() {
    let needs = ["hunger", "tiredness", "loneliness"];
    // Each need's mean, and the value that only one sample in fifty is above.
    let [full, unwatched] = [Detail::Full, Detail::Auto].map(|detail| {
        let (mut story, mut samples) = (Story::in_world(&VILLAGE, 1), needs.map(|_| Vec::new()));
        story.detail(detail).simulation.record_events(false);
        for _ in 0..144 {
            for thing in story.advance(span("5h")).simulation.state().things.values() {
                for (samples, need) in samples.iter_mut().zip(needs) {
                    if let Some(&Prop::Number(level)) = thing.props.get(need) {
                        samples.push(level);
                    }
                }
            }
        }
        assert_eq!(story.stalled(), NOTHING);
        samples.map(|mut samples| {
            samples.sort_by(f64::total_cmp);
            [samples.iter().sum::<f64>() / samples.len() as f64, samples[samples.len() * 49 / 50]]
        })
    });
    for ((need, full), unwatched) in needs.iter().zip(full).zip(unwatched) {
        let is_close = (full[0] - unwatched[0]).abs() < 3.0 && unwatched[1] < full[1] + 5.0;
        assert!(is_close, "{need} is {unwatched:?} unwatched, and {full:?} in detail");
    }
}

#[test]
fn a_cart_filled_atomically_in_the_pit_arrives_with_its_coal_at_a_watched_pithead() {
    let mut story = Story::in_world(&VILLAGE, 1);
    story.observe("village-1/mine-1/pithead").until("14h");
    let hauls = story.done().filter(|deed| deed.actor == "village-1/lida" && deed.what.ends_with("_cart"));
    let hauls: Vec<_> = hauls.take(2).map(|deed| (deed.what.as_str(), deed.atomic, deed.at)).collect();
    let [("fill_cart", true, filled), ("tip_cart", false, tipped)] = hauls[..] else { panic!("{hauls:?}") };

    let mut story = Story::in_world(&VILLAGE, 1);
    story.observe("village-1/mine-1/pithead").advance(filled + span("1ms"));
    let (bunker, mut way) = (story.holds("village-1/mine-1/bunker", "coal"), Vec::new());
    for _ in 0..40 {
        let cart = story.advance(span("500ms")).thing("village-1/mine-1/cart");
        assert_eq!((cart.holder.as_deref(), cart.goods["coal"]), (Some("village-1/lida"), 6));
        way.push(story.thing("village-1/lida").tile.unwrap()[0]);
    }
    assert!(way[0] > 20 && way[39] <= 2 && way.windows(2).all(|step| step[0].abs_diff(step[1]) <= 1), "{way:?}");
    story.advance(tipped + span("1ms") - story.simulation.now());
    assert_eq!(["cart", "bunker"].map(|it| story.holds(&format!("village-1/mine-1/{it}"), "coal")), [0, bunker + 6]);
}

#[test]
fn arriving_in_the_middle_of_a_shift() {
    let hewers = arrive_during("dig", "4h");
    assert!(hewers.len() == 1 && has_role(&hewers[0], "hand"), "{hewers:?}");
}

#[test]
fn arriving_in_the_middle_of_a_card_game() {
    let players = arrive_during("play_hand", "14h");
    assert!(players.len() >= 2 && players.iter().all(|player| has_role(player, "player")), "{players:?}");
}

#[test]
fn arriving_in_the_middle_of_a_dance() {
    let dancers = arrive_during("dance", "15h30m");
    assert!(dancers.len() >= 2 && dancers.iter().all(|dancer| dancer.doing.contains(&"dance_together".into())));
}

#[test]
fn arriving_in_the_middle_of_a_hand_over_between_genii() {
    // The pub's genius has given way to the guest's own, which is taking it to the privy.
    let is_called_away =
        |thing: &ThingState| has_role(thing, "sitter") && thing.doing.contains(&"answer_nature".into());
    let (mut story, guest) = village_when("15h", is_called_away);
    let (roles, now) = (arrive(&mut story, "village-1/pub").things[&guest].roles.clone(), story.simulation.now());
    let visits = story.advance(span("5m")).done().filter(|deed| deed.actor == guest && deed.at >= now);
    assert_eq!(visits.filter(|deed| deed.what == "relieve" && !deed.atomic).count(), 1);
    let back = story.thing(&guest);
    assert!(!back.doing.contains(&"answer_nature".into()) && back.roles[..2] == roles[..2], "{back:?}");
    assert_eq!(back.tile, story.thing(roles[1].slot.as_ref().unwrap()).tile, "the seat was kept");
}

/// Three who queue at the bar, first first, and the last instant at which they do, having had time to line up.
fn queue_of_three(seed: u64) -> Option<(Vec<String>, Duration)> {
    let (mut queue, mut changed) = (Vec::new(), Duration::ZERO);
    for event in &Story::in_world(&VILLAGE, seed).until("3d").events {
        let (EventKind::RoleTaken { actor, role, .. } | EventKind::RoleLeft { actor, role, .. }) = &event.kind else {
            continue;
        };
        if role.specialist == "village-1/pub/bar:queue" {
            if queue.len() == 3 && event.time > changed + span("20s") {
                return Some((queue, event.time - span("1s")));
            }
            queue.retain(|other| other != actor);
            queue.extend(matches!(event.kind, EventKind::RoleTaken { .. }).then(|| actor.clone()));
            changed = event.time;
        }
    }
    None
}

#[test]
fn arriving_in_the_middle_of_a_queue() {
    let (seed, (queue, now)) = (1..30).find_map(|seed| Some((seed, queue_of_three(seed)?))).unwrap();
    let mut story = Story::in_world(&VILLAGE, seed);
    let state = arrive(story.advance(now), "village-1/pub");
    let tiles: Vec<_> = queue.iter().map(|guest| state.things[guest].tile.unwrap()).collect();
    assert!(tiles[0][0].abs_diff(15) <= 1 && tiles[0][1].abs_diff(5) <= 1, "the first is at the bar: {tiles:?}");
    assert_eq!(tiles[1..], [[13, 5], [12, 5]]);
    let served = story.advance(span("10m")).done().filter(|deed| deed.what == "serve_order" && deed.at >= now);
    let served = served.filter(|deed| deed.target == "village-1/pub/bar").map(|deed| deed.with["customer"].clone());
    assert_eq!(served.take(3).collect::<Vec<_>>(), queue);
}

#[test]
fn the_pub_at_nine_has_drinkers_in_their_seats_and_no_crowd_at_the_door() {
    let mut part_drunk = 0;
    for seed in 1..=6 {
        let mut story = Story::in_world(&VILLAGE, seed);
        assert!(story.until("16h").simulation.date().ends_with("21:00"));
        let state = arrive(&mut story, "village-1/pub");
        let is_inside =
            |thing: &&ThingState| thing.holder.as_ref().is_some_and(|area| area.starts_with("village-1/pub"));
        let guests: Vec<_> = state.things.values().filter(is_inside).filter(|it| has_role(it, "guest")).collect();
        let mut pints = BTreeMap::new();
        for drinker in guests.iter().filter(|guest| does(guest, "drink")) {
            let Some(seat) = drinker.roles.iter().find(|held| held.role == "sitter") else { continue };
            let ([x, y], [i, j]) = (drinker.tile.unwrap(), state.things[seat.slot.as_ref().unwrap()].tile.unwrap());
            assert!(x.abs_diff(i) <= 1 && y.abs_diff(j) <= 1 && drinker.goods["beer"] == 1, "seed {seed}: {drinker:?}");
            pints.insert(&seat.slot, drinker.action.as_ref().unwrap().progress);
        }
        part_drunk += pints.values().filter(|progress| (0.05..0.95).contains(*progress)).count();
        assert!(guests.len() >= 8 && !pints.is_empty(), "seed {seed}: {} guests, {pints:?}", guests.len());
        let at_the_door = guests.iter().filter(|guest| guest.tile.is_some_and(|[x, y]| x.abs_diff(8) <= 1 && y >= 7));
        assert!(at_the_door.clone().count() <= 2, "seed {seed}: {:?}", at_the_door.collect::<Vec<_>>());
    }
    assert!(part_drunk >= 12, "{part_drunk} pints are part drunk in six evenings");
}

#[test]
fn a_prowler_comes_upon_a_hidden_rival_whether_or_not_anybody_looks() {
    let world = load(Source::built_in("arena"));
    for (seed, detail) in (1..=12).flat_map(|seed| [(seed, Detail::Full), (seed, Detail::Abstract)]) {
        let falls = Story::in_world(&world, seed).detail(detail).until("1h").times_of("fall");
        assert_eq!(falls.len(), 2, "seed {seed} at {detail:?} detail");
    }
}
