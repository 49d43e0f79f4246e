//! Points come and go in the game's own space: its unit, its axes, and each area's origin.

use genius_loci::inspect::{Area, Outline, Settlement};
use genius_loci::{Command, Lesson, Place, Simulation, Source};

use crate::game::watched;
use crate::story::{Story, at_both_levels, load, mistakes, scene, span, valley};

const UNREAL: &str = "space = { units_per_tile = 100, up = 'z', handedness = 'left' }";

#[track_caller]
fn point(story: &Story, thing: &str) -> [f64; 3] {
    story.read(thing).point().unwrap().1
}

#[test]
fn ten_metres_in_centimetres_take_ten_seconds_and_are_in_sight() {
    let hall = scene(&format!(
        r#"{UNREAL}
        area.hall.anchors = {{ door = {{ position = [0, 0, 0] }}, throne = {{ position = [600.7, 799.474, 0] }} }}
        kind.heir = {{ is = "person", sight = 11, goals = ["be_crowned"] }}
        goal.be_crowned = {{ want = "actor.has(crown)" }}
        thing.crown = {{ kind = "item", in = "hall", at = "throne" }}
        thing.heir = {{ kind = "heir", in = "hall", at = "door" }}"#
    ));
    at_both_levels(hall, |story| {
        assert_eq!(story.until("1m").times_of("take"), [span("12s")]);
        assert_eq!(point(story, "heir"), [600.7, 799.474, 0.0]);
    });
}

#[test]
fn a_map_lies_in_each_engines_axes_with_north_away_and_east_to_the_right() {
    let engines = [
        ("", [1002.5, 20.0, 3001.5]),
        ("space.handedness = 'left'", [1002.5, 20.0, 2998.5]),
        ("space = { up = 'z', units_per_tile = 2 }", [1005.0, 17.0, 3000.0]),
        (UNREAL, [1250.0, 170.0, 3000.0]),
    ];
    for (space, wanted) in engines {
        let mut story = watched(scene(&format!(
            r#"{space}
            area.village = {{ origin = [1000, 0, 0] }}
            area.yard = {{ in = "village", origin = [0, 20, 3000], map = "....\n#..#\n...." }}
            thing.pail = {{ kind = "item", in = "yard", at = [2, 1] }}
            thing.broom = {{ kind = "item", in = "yard", at = [0, 0] }}"#
        )));
        assert_eq!(point(&story, "pail"), wanted, "{space}");
        for place in [Place::near("yard", wanted), story.simulation.place_at(wanted).unwrap()] {
            story.say("teleport broom to yard at 0,0").submit(Command::teleport("broom", place));
            assert_eq!(story.thing("broom").tile, Some([2, 1]), "{space}");
        }
    }
}

#[test]
fn a_sensors_cone_follows_the_ground_whichever_axis_is_up() {
    for (space, [post, ahead, behind]) in
        [("", ["[0, 0, 4]", "[0, 0, 7]", "[0, 0, 1]"]), (UNREAL, ["[0, 400, 0]", "[0, 700, 0]", "[0, 100, 0]"])]
    {
        let mut story = watched(scene(&format!(
            r#"{space}
            sensor.gaze = {{ shape = "cone", angle = 90, radius = 5 }}
            kind.guard = {{ is = "person", sensors = ["gaze"], goals = ["arm"] }}
            goal.arm = {{ want = "actor.has(pike)" }}
            thing.pike = {{ kind = "item", in = "hall", at = "post" }}
            thing.guard = {{ kind = "guard", in = "hall", at = "door" }}
            [area.hall.anchors]
            door.position = [0, 0, 0]
            post.position = {post}
            ahead.position = {ahead}
            behind.position = {behind}"#
        )));
        story.until("1m").learning().say("spawn person in hall at behind").say("spawn person in hall at ahead");
        assert_eq!(story.until("2m").learned("guard", Lesson::NewThing), ["hall/spawned-2"], "{space}");
    }
}

const HOUSE: &str = r#"
prefab = { map = "...\n...", origin = [1, 0, 1] }
area.loft = { origin = [0, 3, 0], anchors.cot.position = [1, 0, 1] }
thing.cot = { kind = "item", in = "loft", at = "cot" }
"#;

fn street(houses: &str) -> Source {
    let world = format!(
        "world.use = 'standard'\narea.street = {{ origin = [100, 0, 0], map = '{}' }}\n\
         area.house = {{ in = 'street', prefab = 'rooms/house.toml', count = 3, {houses} }}",
        ".".repeat(40)
    );
    Source::files([("world.toml", world.as_str()), ("rooms/house.toml", HOUSE)])
}

#[test]
fn instances_lie_by_a_list_or_a_spacing_and_what_is_in_them_goes_along() {
    let cots = |houses| {
        let story = watched(street(houses));
        [1, 2, 3].map(|house| point(&story, &format!("house-{house}/cot")))
    };
    assert_eq!(cots("spacing = [10, 0, 0]"), [[102.0, 3.0, 2.0], [112.0, 3.0, 2.0], [122.0, 3.0, 2.0]]);
    assert_eq!(
        cots("origin = [[0, 0, 5], [7, 0, 5], [0, 0, -9]]"),
        [[101.0, 3.0, 6.0], [108.0, 3.0, 6.0], [101.0, 3.0, -8.0]]
    );
}

#[test]
fn a_point_is_in_the_smallest_map_under_it_or_else_the_nearest() {
    let simulation = Simulation::new(&load(street("origin = [0, 0, 0], spacing = [10, 0, 0]")), 1);
    let area_at = |point| simulation.thing(simulation.place_at(point).unwrap().holder()).unwrap().name();
    let points = [[111.2, 0.0, 0.3], [115.0, 0.0, 0.3], [121.0, 2.9, 1.0], [122.0, 0.0, 50.0], [1e300, 0.0, 0.5]];
    assert_eq!(points.map(area_at)[..4], ["house-2", "street", "house-3/loft", "house-3"]);
    assert!(simulation.place_at([f64::NAN, 0.0, 0.0]).unwrap_err().to_string().contains("is not a position"));

    let loft = Area::find(&simulation, "house-2/loft").unwrap();
    let floor = Settlement::all(&simulation).flat_map(|it| it.floors()).find(|floor| floor.area().id() == loft.id());
    assert_eq!((loft.origin(), floor.unwrap().origin()), (Some([110.0, 0.0]), Some([110.0, 0.0])));
    let [house, loft] = &Outline::all_in(Area::find(&simulation, "house-3").unwrap())[..] else { panic!() };
    assert_eq!(
        (house.origin, house.down, house.rows.join(" ")),
        ([120.0, 0.0, 0.0], [0.0, 0.0, 1.0], "... ...".into())
    );
    assert_eq!((loft.anchors["cot"], loft.rows.len()), ([121.0, 3.0, 1.0], 0));
}

#[test]
fn maps_with_no_origins_are_at_no_point_unless_there_is_only_one() {
    let error = Simulation::new(&load(valley(1)), 1).place_at([0.0; 3]).unwrap_err();
    assert!(error.to_string().contains("no area of this world has an `origin`"));
    let lone = Simulation::new(&load(scene("area.yard.map = '#..'")), 1);
    assert!(lone.place_at([0.0; 3]).is_ok_and(|place| place == Place::tile(lone.find("yard").unwrap(), [1, 0])));
}

#[test]
fn mistakes_in_origins_are_told_where_they_are() {
    let told = |source: Source| mistakes(source.load()).remove(0).message().to_owned();
    assert!(told(street("origin = [[0, 0, 0], [1, 0, 0]]")).contains("lists 2 origins, and the area has more"));
    assert!(told(street("origin = [[0, 0, 0], [0, 0, 0], [0, 0, 0]], spacing = [1, 0, 0]")).contains("not both"));
    assert!(told(street("origin = [4, 2]")).contains("expected [x, y, z]"));
    let room = "area.yard.map = '..'\narea.shed = { in = 'yard', rect = [0, 0, 1, 1], origin = [1, 1, 1] }";
    assert!(told(scene(room)).contains("part of another's map"));
    assert!(told(scene("area.hall.anchors.far.position = [2e6, 0, 0]")).contains("tiles from its origin"));
    assert!(told(scene("space.up = 'x'")).contains("`x`"));
    assert!(told(scene("space.units_per_tile = 0")).contains("at least"));
    load(scene(&format!("{UNREAL}\narea.hall.anchors.far.position = [2e6, 0, 0]")));
}

#[test]
fn origins_change_no_history_and_leave_a_bake_good() {
    let run = |source: Source| Story::of(source.set("membrane.dormancy=true")).until("3d").summary();
    let (plain, placed) = (run(valley(2)), run(valley(2).set("area.village.spacing=[500, 0, 0]")));
    assert_eq!((placed.activities, placed.goods), (plain.activities, plain.goods));
}

fn tmx(orientation: &str) -> String {
    format!(r#"<map orientation="{orientation}" width="4" height="2" tilewidth="32" tileheight="16"/>"#)
}

fn overworld(orientation: &str, file: &str, maps: [&str; 2]) -> Source {
    let [west, east] = maps;
    let world = format!(
        r#"world.use = "standard"
        space = {{ units_per_tile = 2, tiled_worlds = "maps/all.world" }}
        area.land.origin = [0, 7, 0]
        area.west = {{ in = "land", map = {{ file = "maps/{west}", walls = [] }} }}
        area.east = {{ in = "west", map = {{ file = "maps/{east}", walls = [] }} }}
        thing.oak = {{ kind = "item", in = "west", at = [0, 0] }}
        thing.elm = {{ kind = "item", in = "east", at = [1, 1] }}"#
    );
    let maps = maps.map(|name| (format!("maps/{name}"), tmx(orientation)));
    Source::files(maps.into_iter().chain([("world.toml".into(), world), ("maps/all.world".into(), file.into())]))
}

#[test]
fn tileds_world_files_give_maps_their_origins_and_go_into_a_save() {
    let listed = "\u{feff}{ \"maps\": [\r\n{ \"fileName\": \"./w.tmx\", \"height\": 32, \"width\": 128, \"x\": -128, \"y\": 0 },
        { \"fileName\": \"../maps/e.tmx\", \"x\": 64, \"y\": 32 }, { \"fileName\": \"unused.tmx\", \"x\": 0, \"y\": 0 } ],
        \"onlyShowAdjacentMaps\": false, \"type\": \"world\" }";
    let by_pattern = r#"{ "patterns": [{ "regexp": "m_(-?\\d+)_(\\d+)\\.tmx", "multiplierX": 192, "multiplierY": 32,
        "offsetX": 64 }] }"#;
    for (file, maps) in
        [(listed, ["w.tmx", "e.tmx"]), (listed, ["W.tmx", "e.xml"]), (by_pattern, ["m_-1_0.tmx", "m_0_1.tmx"])]
    {
        let mut story = watched(overworld("orthogonal", file, maps));
        story.save_and_resume();
        assert_eq!([point(&story, "oak"), point(&story, "elm")], [[-7.0, 7.0, 1.0], [7.0, 7.0, 7.0]]);
    }
    // On the screen, a map that is four tiles east of another is 64 pixels to the right of it and 32 down.
    let slanted = r#"{"maps": [{"fileName": "w.tmx", "x": -32, "y": 0}, {"fileName": "e.tmx", "x": 32, "y": 32}]}"#;
    let story = watched(overworld("isometric", slanted, ["w.tmx", "e.tmx"]));
    assert_eq!([point(&story, "oak"), point(&story, "elm")], [[1.0, 7.0, 1.0], [11.0, 7.0, 3.0]]);
}

#[test]
fn copies_of_a_map_are_spaced_from_where_a_world_file_has_it() {
    let world = "world.use = 'standard'\nspace.tiled_worlds = 'all.world'\n\
                 area.plot = { count = 2, spacing = [0, 0, 10], map = { file = 'a.tmx', walls = [] } }\n\
                 thing.oak = { kind = 'item', in = 'plot-2', at = [0, 0] }";
    let all = r#"{"maps": [{"fileName": "a.tmx", "x": 128, "y": 16}]}"#;
    let story = watched(Source::files([("world.toml", world), ("all.world", all), ("a.tmx", &tmx("orthogonal"))]));
    assert_eq!(point(&story, "oak"), [4.5, 0.0, 11.5]);
}

#[test]
fn a_world_file_that_is_broken_or_of_other_maps_is_a_mistake() {
    let cases = [
        (r#"{"maps": [{"fileName": "other.tmx"}]}"#, "places none of this world's maps"),
        (r#"{"patterns": [{"regexp": "(\\d+"}]}"#, "`regexp` with two groups"),
        (r#"{"maps": [{"fileName": "w.tmx", "x": "far"}]}"#, "`x` must be a number"),
        (r#"{"maps": ["#, "cut short"),
        ("<map/>", "expected a Tiled world"),
    ];
    for (file, wanted) in cases {
        let found = mistakes(overworld("orthogonal", file, ["w.tmx", "e.tmx"]).load());
        assert!(matches!(&found[..], [only] if only.message().contains(wanted)), "{found:?}");
    }
}

#[test]
fn maps_with_tiles_of_two_sizes_cannot_be_placed_by_one_world_file() {
    let world = "space.tiled_worlds = 'all.world'\narea.a.map = { file = 'a.tmx', walls = [] }\n\
                 area.b.map = { file = 'b.tmx', walls = [] }";
    let all = r#"{"maps": [{"fileName": "a.tmx"}, {"fileName": "b.tmx", "x": 128}]}"#;
    let [a, b] = [tmx("orthogonal"), tmx("orthogonal").replace("32", "16")];
    let files = Source::files([("./world.toml", world), ("all.world", all), ("a.tmx", &a), ("b.tmx", &b)]);
    assert!(mistakes(files.load())[0].message().contains("b.tmx has another size"));
}
