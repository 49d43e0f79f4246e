//! Areas, things, marks and walls from object layers.

use crate::studio::*;

fn with_objects(size: [u32; 2], list: &str, keys: &str) -> Studio {
    Studio::new(&tmx(size, &[&objects("Objects", list)]), keys)
}

fn blocked_by(object: &str) -> String {
    with_objects([5, 5], object, "walls = \"Objects\"").load().picture()
}

#[test]
fn a_shape_covers_the_tiles_whose_middles_it_holds() {
    assert_eq!(blocked_by(r#"<object x="7" y="10" width="31" height="20"/>"#), "..... .###. .###. ..... .....");
    assert_eq!(blocked_by(r#"<object x="-90" y="30" width="110" height="900"/>"#), "..... ..... ..... ##... ##...");
    assert_eq!(blocked_by(r#"<object width="50" height="50"><ellipse/></object>"#), ".###. ##### ##### ##### .###.");
    assert_eq!(
        blocked_by(r#"<object x="10"><polygon points="0,0 32,0 0,32"/></object>"#),
        ".###. .##.. .#... ..... ....."
    );
    assert_eq!(blocked_by(r#"<object x="20" width="30" height="10" rotation="90"/>"#), ".#... .#... .#... ..... .....");
}

#[test]
fn a_wall_thinner_than_a_tile_has_no_gaps() {
    assert_eq!(blocked_by(r#"<object y="21" width="50" height="2"/>"#), "..... ..... ##### ..... .....");
    assert_eq!(
        blocked_by(r#"<object x="5" y="5"><polyline points="0,0 20,20 40,20"/></object>"#),
        "#.... .#... ..### ..... ....."
    );
    assert_eq!(
        blocked_by(r#"<object x="1" y="1"><polygon points="0,0 38,0 38,2"/></object>"#),
        "####. ..... ..... ..... ....."
    );
}

#[test]
fn areas_lie_in_the_smallest_that_holds_most_of_them() {
    let list = r#"<object id="1" name="Room B" x="10" y="0" width="20" height="10"/>
        <object id="2" name="Wing A" type="Hall" width="40" height="20"/>
        <object id="3" name="Porch C" x="30" y="10" width="30" height="10"/>
        <object id="4" name="a note" width="20" height="20"><text>Mind the step</text></object>"#;
    let world = with_objects([6, 2], list, "walls = []\nareas = \"Objects\"\n[kind.hall]").load();
    assert_eq!(world.picture(), "abba.. aaaccc");
    assert_eq!(world.contents(), ["porch_c in house", "room_b in wing_a", "wing_a in house"]);
    assert_eq!(world.kind("wing_a"), "hall");
}

#[test]
fn a_thing_stands_at_the_middle_of_a_shape_the_start_of_a_line_or_the_foot_of_an_image() {
    let list = r#"<object id="1" name="Rug" type="item" width="30" height="30"/>
        <object id="2" name="Guard" class="Person" x="45" y="5"><polyline points="0,0 0,40"/></object>
        <object id="3" name="Cot" gid="2147483650" x="20" y="50" width="10" height="30"/>
        <object id="4" name="Key" x="30" y="20"><point/></object>"#;
    assert_eq!(
        with_objects([5, 5], list, "walls = []\nthings = \"Objects\"").load().contents(),
        ["cot: bed [2, 4]", "guard: person [4, 0]", "key: key [3, 2]", "rug: item [1, 1]"]
    );
}

#[test]
fn a_tileset_may_align_its_objects_otherwise() {
    let map = tmx([3, 3], &[&objects("Objects", r#"<object id="1" gid="2" x="10" y="10" width="10" height="10"/>"#)]);
    for (alignment, tile) in [("unspecified", "[1, 0]"), ("topleft", "[1, 1]"), ("bottomright", "[0, 0]")] {
        let map = map.replace("<tileset", &format!("<tileset objectalignment=\"{alignment}\""));
        assert_eq!(
            Studio::new(&map, "walls = []\nthings = \"Objects\"").load().contents(),
            [format!("house-bed: bed {tile}")]
        );
    }
}

#[test]
fn an_isometric_map_is_a_square_grid_seen_askew() {
    let things = objects("Things", r#"<object id="1" gid="2" x="30" y="10" width="20" height="40"/>"#);
    let rooms = objects("Rooms", r#"<object id="2" name="a" y="10" width="20" height="20"/>"#);
    let walls = layer("Walls", "#.. ... ...").replace("<layer", r#"<layer offsetx="10" offsety="5""#);
    let map = tmx([3, 3], &[&things, &rooms, &walls])
        .replace("orthogonal", "isometric")
        .replace("tilewidth=\"10", "tilewidth=\"20");
    let world = Studio::new(&map, "walls = \"Walls\"\nareas = \"Rooms\"\nthings = \"Things\"").load();
    assert_eq!(world.picture(), ".#. aa. aa.");
    assert_eq!(world.contents(), ["a in house", "house-bed: bed [2, 0]"]);
}

#[test]
fn properties_are_props_goods_and_goals_and_the_rest_is_the_games() {
    let xml = tmx(
        [3, 1],
        &[&objects(
            "Objects",
            r#"
        <object id="1" name="Brass Key" type="key" x="5" y="5"/>
        <object id="2" name="Gate" type="LockableDoor" x="15" y="5"><properties>
          <property name="Locked" type="bool" value="true"/><property name="key" type="object" value="1"/>
        </properties></object>
        <object id="3" name="Anna" type="person" x="25" y="5"><properties>
          <property name="hunger" value="12.5"/><property name="coal" type="int" value="3"/>
          <property name="goals" value="idle, stay_fed"/><property name="tirednes" type="int" value="1"/>
          <property name="look" type="class"><properties><property name="tall" type="bool" value="true"/></properties></property>
        </properties></object>"#,
        )],
    );
    let json = r#"{"width": 3, "height": 1, "tilewidth": 10, "tileheight": 10, "layers": [{"type": "group", "name": "All",
        "layers": [{"type": "objectgroup", "name": "Objects", "objects": [
        {"id": 1, "name": "Brass Key", "type": "key", "x": 5, "y": 5, "point": true},
        {"id": 2, "name": "Gate", "type": "LockableDoor", "x": 10, "y": 0, "polygon": [{"x": 0, "y": 0}, {"x": 12, "y": 0}, {"x": 0, "y": 12}],
         "properties": [{"name": "Locked", "type": "bool", "value": true}, {"name": "key", "type": "object", "value": 1}]},
        {"id": 3, "name": "Anna", "type": "person", "x": 25, "y": 5, "properties": [
         {"name": "hunger", "type": "float", "value": 12.5}, {"name": "coal", "type": "int", "value": 3},
         {"name": "goals", "type": "string", "value": "idle, stay_fed"}, {"name": "tirednes", "type": "int", "value": 1},
         {"name": "look", "type": "class", "value": {"tall": true}}]}]}]}]}"#;
    for map in [&xml, json] {
        let world = Studio::new(map, "walls = []\nthings = \"Objects\"\n[goods.coal]").load();
        assert_eq!(world.contents(), ["anna: person [2, 0]", "brass_key: key [0, 0]", "gate: lockable_door [1, 0]"]);
        assert_eq!((world.number("gate", "locked"), world.number("anna", "hunger")), (1.0, 12.5));
        assert!(world.refers_to("gate", "key", "brass_key"));
        let anna = world.declaration("anna");
        assert_eq!((anna.goods[0].1, world.0.blueprint.rules.persona(anna.persona.unwrap()).goals.len()), (3, 2));
        assert_eq!(anna.host.as_deref(), Some(r#"{"look":{"tall":true},"tirednes":1}"#));
        assert!(
            world.warnings().iter().any(|warning| warning.ends_with("kept as host data (did you mean `tiredness`?)"))
        );
    }
}

#[test]
fn an_object_inherits_from_its_template_and_that_from_its_tile() {
    let list = r#"<object id="1" template="parts/hatch" x="0" y="10"/>
        <object id="2" template="parts/hatch" name="Trap" x="20" y="10"><properties>
          <property name="opened" type="bool" value="false"/></properties></object>"#;
    for template in [
        r#"<template><tileset firstgid="7" source="set.tsx"/><object name="Hatch" gid="9" width="10" height="10"/></template>"#,
        r#"{"type": "template", "tileset": {"firstgid": 7, "source": "set.tsx"}, "object": {"name": "Hatch", "gid": 9}}"#,
    ] {
        let studio = with_objects([3, 1], list, "walls = []\nthings = \"Objects\"");
        let world = studio.with("maps/parts/hatch", template).with("maps/parts/set.tsx", TILESET).load();
        assert_eq!(world.contents(), ["hatch: door [0, 0]", "trap: door [2, 0]"]);
        assert_eq!((world.number("hatch", "opened"), world.number("trap", "opened")), (1.0, 0.0));
    }
}

/// A project with one class. Each member is a name, a type and a value in JSON.
fn project(class: &str, used_as: &str, members: &[[&str; 3]]) -> String {
    let member =
        |[name, sort, value]: &[&str; 3]| format!(r#"{{"name": "{name}", "type": "{sort}", "value": {value}}}"#);
    let members = members.iter().map(member).collect::<Vec<_>>().join(",\n");
    format!(
        r#"{{"automappingRulesFile": "", "propertyTypes": [{{"name": "Side", "type": "enum", "values": ["left"]}},
        {{"name": "{class}", "type": "class", "useAs": ["property", "{used_as}"], "members": [{members}]}}]}}"#
    )
}

const LOCKED: [&str; 3] = ["locked", "bool", "true"];

/// `front` is as its class has it, and `back` has been unlocked.
fn two_doors() -> Studio {
    let list = r#"<object id="1" name="Front" type="LockableDoor" x="5" y="5"/>
        <object id="2" name="Back" type="LockableDoor" x="25" y="5"><properties>
          <property name="locked" type="bool" value="false"/></properties></object>"#;
    with_objects([4, 1], list, "walls = []\nthings = \"Objects\"\n[goods.coal]")
}

#[test]
fn an_object_has_the_defaults_of_its_class_in_the_nearest_project() {
    let locking = project("LockableDoor", "object", &[LOCKED, ["key", "object", "0"], ["sound", "file", "\"a.ogg\""]]);
    let studio = two_doors().with("game.tiled-project", &locking);
    let world = studio.load();
    assert_eq!((world.number("front", "locked"), world.number("back", "locked")), (1.0, 0.0));
    assert_eq!(world.declaration("back").host.as_deref(), Some(r#"{"sound":"a.ogg"}"#));

    let for_tiles = project("LockableDoor", "tile", &[LOCKED]);
    assert_eq!(studio.with("maps/near.tiled-project", &for_tiles).load().number("front", "locked"), 0.0);
    for elsewhere in ["../game.tiled-project", "maps/old/game.tiled-project"] {
        assert_eq!(two_doors().with(elsewhere, &locking).load().number("front", "locked"), 0.0);
    }
}

#[test]
fn a_painted_tile_has_the_defaults_of_its_class() {
    let studio =
        Studio::new(&tmx([3, 1], &[&layer("Ground", ".24")]), "walls = { layer = \"Ground\", having = \"solid\" }");
    let solid = project("Bed", "tile", &[["solid", "bool", "true"]]);
    assert_eq!(studio.with("game.tiled-project", &solid).load().picture(), ".##");
}

#[test]
fn a_project_keeps_no_world_from_loading() {
    let count = |world: &Outcome, text: &str| world.warnings().iter().filter(|it| it.contains(text)).count();
    let unfit = project("LockableDoor", "object", &[LOCKED, ["opened", "int", "3"], ["coal", "int", "-1"]]);
    let world = two_doors().with("game.tiled-project", &unfit).load();
    assert_eq!((world.number("front", "locked"), count(&world, "this default is left out")), (1.0, 2));

    let world = two_doors().with("game.tiled-project", "{").load();
    assert_eq!((world.number("front", "locked"), count(&world, "are left out: this file is cut short")), (0.0, 1));
}

/// A map of 4 by 3 whose second tileset is a file with tiles of 30 by 20, and templates that count those from 1.
fn quarry(tileset: &str, list: &str, keys: &str) -> Outcome {
    let map = tmx([4, 3], &[tileset, &objects("Objects", list)]);
    let template = |object| format!(r#"<template><tileset firstgid="1" source="../rocks.tsx"/>{object}</template>"#);
    Studio::new(&map, keys)
        .with("maps/rocks.tsx", r#"<tileset name="rocks" tilewidth="30" tileheight="20"/>"#)
        .with("maps/parts/rock.tx", &template(r#"<object gid="2"/>"#))
        .with("maps/parts/pebble.tx", &template(r#"<object gid="1" width="10" height="10"/>"#))
        .with(
            "maps/parts/note.tx",
            r#"<template><object name="a" width="20" height="10"><text>Widen</text></object></template>"#,
        )
        .with(
            "maps/parts/note.tj",
            r#"{"object": {"name": "a", "width": 20, "height": 10, "text": {"text": "Widen"}}}"#,
        )
        .load()
}

const ROCKS: &str = r#"<tileset firstgid="101" source="./rocks.tsx"/>"#;

#[test]
fn an_instance_of_a_template_is_known_by_the_templates_tile() {
    let list =
        r#"<object id="1" template="parts/rock.tx" y="20"/><object id="2" template="parts/pebble.tx" x="30" y="30"/>"#;
    for tileset in [ROCKS, r#"<tileset firstgid="101" name="rocks" tilewidth="30" tileheight="20"/>"#] {
        let only = |tile| quarry(tileset, list, &format!("walls = {{ layer = \"Objects\", only = {tile} }}")).picture();
        assert_eq!(["\"rocks:1\"", "101", "1"].map(only), ["###. ###. ....", ".... .... ...#", ".... .... ...."]);
        let keys = "walls = []\nthings = \"Objects\"\nlegend = { \"rocks:0\" = \"key\", 102 = \"bed\" }";
        assert_eq!(quarry(tileset, list, keys).contents(), ["house-bed: bed [1, 1]", "house-key: key [3, 2]"]);
    }
}

#[test]
fn an_instance_of_a_text_is_a_note_unless_it_has_a_shape_of_its_own() {
    let areas = |list| quarry(ROCKS, list, "walls = []\nareas = \"Objects\"").picture();
    assert_eq!(areas(r#"<object template="parts/note.tx"/><object template="parts/note.tj"/>"#), ".... .... ....");
    assert_eq!(areas(r#"<object template="parts/note.tx"><ellipse/></object>"#), "aa.. .... ....");
}

#[test]
fn an_instance_has_its_templates_size_unless_it_has_a_whole_one() {
    let with = |size| {
        quarry(ROCKS, &format!(r#"<object template="parts/pebble.tx" y="10" {size}/>"#), "walls = \"Objects\"")
            .picture()
    };
    let sizes = [r#"width="20" height="10""#, r#"width="20""#, r#"width="0" height="0""#];
    assert_eq!(sizes.map(with), ["##.. .... ....", "#... .... ....", "#... .... ...."]);
}

#[test]
fn a_tile_object_with_no_size_has_its_tiles() {
    let images = r#"<tileset firstgid="101" name="images" tilewidth="40" tileheight="30">
        <tile id="0"><image source="a.png" width="20" height="30"/></tile>
        <tile id="1" x="10" y="0" width="10" height="20"><image source="b.png" width="40" height="30"/></tile></tileset>"#;
    for (tileset, object, wanted) in [
        (ROCKS, r#"gid="101""#, ".... ###. ###."),
        (ROCKS, r#"gid="101" width="10""#, ".... #... #..."),
        (images, r#"gid="101""#, "##.. ##.. ##.."),
        (images, r#"gid="102""#, ".... #... #..."),
    ] {
        assert_eq!(quarry(tileset, &format!("<object y=\"30\" {object}/>"), "walls = \"Objects\"").picture(), wanted);
    }
    let json = r#"{"width": 3, "height": 1, "tilewidth": 10, "tileheight": 10, "tilesets": [{"firstgid": 1,
        "tilewidth": 30, "tileheight": 10, "tiles": [{"id": 0, "image": "a.png", "imagewidth": 20, "imageheight": 10}]}],
        "layers": [{"type": "objectgroup", "name": "Objects", "objects": [{"gid": 1, "y": 10, "width": 0, "height": 0}]}]}"#;
    assert_eq!(Studio::new(json, "walls = \"Objects\"").load().picture(), "##.");
}

#[test]
fn a_list_inside_a_class_reads_alike_from_json_and_xml() {
    let xml = r#"<object id="1" name="Key"><properties><property name="shop" type="class" propertytype="Shop"><properties>
        <property name="none" type="list"/>
        <property name="stock" type="list">
          <item type="int" value="3"/><item value="7"/><item type="list"><item type="bool" value="true"/></item>
          <item type="class" propertytype="Lot"><properties>
            <property name="sizes" type="list"><item type="float" value="1.5"/></property></properties></item>
        </property></properties></property></properties></object>"#;
    let typed = r#"[{"type": "int", "value": 3}, {"type": "string", "value": "7"},
        {"type": "list", "value": [{"type": "bool", "value": true}]},
        {"type": "class", "propertytype": "Lot", "value": {"sizes": [{"type": "float", "value": 1.5}]}}]"#;
    let json = |stock| {
        format!(
            r#"{{"width": 1, "height": 1, "tilewidth": 10, "tileheight": 10, "layers": [{{"type": "objectgroup",
            "name": "Objects", "objects": [{{"id": 1, "name": "Key", "properties": [
            {{"name": "shop", "type": "class", "propertytype": "Shop", "value": {{"none": [], "stock": {stock}}}}}]}}]}}]}}"#
        )
    };
    for map in [tmx([1, 1], &[&objects("Objects", xml)]), json(typed), json(r#"[3, "7", [true], {"sizes": [1.5]}]"#)] {
        let world = Studio::new(&map, "walls = []\nthings = \"Objects\"").load();
        let wanted = r#"{"shop":{"none":[],"stock":[3,"7",[true],{"sizes":[1.5]}]}}"#;
        assert_eq!(world.declaration("key").host.as_deref(), Some(wanted), "{map}");
    }
}

#[test]
fn one_layer_can_hold_walls_areas_things_and_marks() {
    let list = r#"<object id="1" type="Fixture" width="10" height="10"/>
        <object id="2" name="Den" x="10" width="20" height="10"/>
        <object id="3" type="seat" x="25" y="5"/>
        <object id="4" name="Player Start" type="Spawn" x="35" y="5"/>"#;
    let keys = r#"walls = { layer = "Objects", only = "Fixture" }
        areas = { layer = "Objects", only = "Den" }
        things = { layer = "Objects", only = ["seat", "Fixtrue"] }
        marks = "Objects"
        [thing]
        anna = { kind = "person", in = "house", at = "Player Start" }
        bert = { kind = "person", in = "house", at = "spawn" }"#;
    let world = with_objects([4, 1], list, keys).load();
    assert_eq!(world.picture(), "#nn.");
    assert_eq!(
        world.contents(),
        ["anna: person [3, 0]", "bert: person [3, 0]", "den in house", "den-seat: seat [2, 0]"]
    );
    assert_eq!(
        world.warnings(),
        ["world.toml:6: nothing on this layer of maps/house.tmx is a `Fixtrue` (did you mean `Fixture`?)"]
    );
}

#[test]
fn names_are_made_valid_and_told_apart() {
    let names = ["Ann's  Café", "guard", "Guard", "2nd key", "target", "house", "--"];
    let object = |(id, name)| format!(r#"<object id="{}" name="{name}" type="item" x="{}" y="5"/>"#, 9 - id, id * 10);
    let list: String = (0..).zip(names).map(object).collect();
    assert_eq!(
        with_objects([7, 1], &list, "walls = []\nthings = \"Objects\"").load().contents(),
        [
            "anns_café: item [0, 0]",
            "guard-1: item [2, 0]",
            "guard-2: item [1, 0]",
            "house-2nd_key: item [3, 0]",
            "house-house: item [5, 0]",
            "house-item: item [6, 0]",
            "house-target: item [4, 0]",
        ]
    );
}

#[test]
fn the_world_extends_what_is_on_its_map() {
    let list = r#"<object id="1" name="Anna" x="5" y="5"/><object id="2" type="key" x="15" y="5"/>
        <object id="3" type="food" x="15" y="5"/><object id="4" type="food" x="25" y="5"/>"#;
    let keys = r#"walls = []
        things = "Objects"
        [thing]
        anna = { extend = true, kind = "person" }
        house-key = { extend = true, in = "anna" }
        house-food = { extend = true, props.nourishment = 7 }
        house-food-2 = { extend = true, props.nourishment = 9 }"#;
    let studio = with_objects([3, 1], list, keys);
    let world = studio.load();
    assert_eq!(world.contents()[0], "anna: person [0, 0]");
    assert_eq!(world.contents()[3], "house-key: key in anna");
    assert_eq!(["house-food-1", "house-food-2"].map(|food| world.number(food, "nourishment")), [7.0, 9.0]);
    let set = studio.try_with(&["thing.house-food-1.props.nourishment=2"]).ok().unwrap();
    assert_eq!(set.number("house-food-1", "nourishment"), 2.0);
    let mistyped = studio.try_with(&["thing.ana.props.hunger=2"]).err().unwrap();
    assert_eq!(told(&mistyped[0]), "--set:1: there is no `thing.ana` to extend (did you mean `anna`?)");
}
