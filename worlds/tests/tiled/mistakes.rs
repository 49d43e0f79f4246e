//! A bad map is refused with its cause and its place.

use crate::layers::{packed, with_data};
use crate::studio::*;

#[track_caller]
fn assert_refused(map: &str, keys: &str, wanted: &str) {
    let mistake = Studio::new(map, keys).mistake();
    assert!(mistake.starts_with(wanted), "{mistake}");
}

fn room() -> String {
    tmx([4, 1], &[&layer("Collisions", "#...")])
}

#[test]
fn a_map_table_that_is_wrong() {
    let unknown = "world.toml:4: maps/house.tmx has no tile or object layer `Colision` (did you mean `Collisions`?)";
    assert_refused(&room(), "walls = \"Colision\"", unknown);
    assert_refused(&room(), "", "world.toml:3: say with `walls` or `floor` which of this map's layers block the way");
    assert_refused(
        &room(),
        "walls = []\nthing = []",
        "world.toml:5: a Tiled map has no key `thing` (did you mean `things`?)",
    );
    assert_refused(&room(), "floor = []", "world.toml:3: this map has no floor");
    assert_refused(&room(), "walls = 3", "world.toml:4: expected a text in quotes");
    assert_refused(
        &room(),
        "walls = { layer = \"Collisions\", only = \"indors:1\" }",
        "world.toml:4: unknown tileset `indors` (did",
    );
    assert!(
        Studio::of("area.house.map = \"house.tmx\"").mistake().contains("this is a file's name, and not a drawing")
    );
    assert!(
        Studio::of("area.house.map.file = \"gone.tmx\"")
            .mistake()
            .ends_with("cannot read gone.tmx: there is no such file")
    );
}

#[test]
fn a_file_that_is_no_usable_map() {
    let deep = format!("{}{}", "<group>".repeat(50_000), "</group>".repeat(50_000));
    let entities = room().replace("?>", "?><!DOCTYPE map [<!ENTITY a \"b\">]>");
    for (map, wanted) in [
        (room().replace("orthogonal", "hexagonal"), "maps/house.tmx:2: this map is hexagonal, and cannot be used"),
        (room().replace("orthogonal", "staggered"), "maps/house.tmx:2: this map is staggered, and cannot be used"),
        (room().replace("</map>", ""), "maps/house.tmx:12: this file is cut short"),
        (room().replace("</layer>", "</player>"), "maps/house.tmx:12: this is not valid XML"),
        (entities, "maps/house.tmx:1: this is not valid XML"),
        (tmx([4_000_000_000, 4_000_000_000], &[]), "maps/house.tmx:2: this map is 4000000000 by 4000000000 tiles"),
        (tmx([0, 4], &[]), "maps/house.tmx:2: this map is 0 by 4 tiles"),
        (
            room().replace("tilewidth=\"10\"", "tilewidth=\"0\""),
            "maps/house.tmx:2: `tilewidth` must be a number from 1",
        ),
        (tmx([1, 1], &[&deep]), "maps/house.tmx:10: this is nested over 64 deep"),
        ("{\n\"layers\": [}".into(), "maps/house.tmx:2: this is not valid JSON"),
        ("{\n\"layers\": 3}".into(), "maps/house.tmx:2: expected a JSON array here"),
        (
            format!("{}{}", "{\"layers\": [".repeat(5000), "]}".repeat(5000)),
            "maps/house.tmx:1: this is nested over 64 deep",
        ),
        (TILESET.into(), "world.toml:3: expected a Tiled map in maps/house.tmx, found a `tileset`"),
        (String::new(), "world.toml:3: expected a Tiled map in maps/house.tmx, found nothing"),
    ] {
        assert_refused(&map, "walls = []", wanted);
    }
}

#[test]
fn layer_data_that_is_damaged_or_would_grow_without_end() {
    let base64 =
        |compression, data: &str| format!(r#"<data encoding="base64" compression="{compression}">{data}</data>"#);
    let mut cases = vec![
        (
            r#"<data encoding="csv">1,2,3</data>"#.into(),
            "this layer's size calls for 12 tiles, and its data has 3".to_owned(),
        ),
        (
            r#"<data encoding="csv">1,x</data>"#.into(),
            "value 2 of this layer's data, `x`, is not a tile's number".into(),
        ),
        (base64("", "!!!!"), "this layer's data is not valid base64".into()),
        (base64("lzma", "AAAA"), "the compression `lzma` is none of".into()),
    ];
    for method in ["zlib", "gzip", "zstd"] {
        cases.push((base64(method, &packed(&[1; 48], method)[..8]), format!("this layer's {method} data is damaged")));
        let bomb = packed(&vec![0; 8 << 20], method);
        cases.push((base64(method, &bomb), "this layer's size calls for 12 tiles, and its data has more".into()));
    }
    for (data, wanted) in cases {
        assert_refused(&with_data(&data), "walls = \"Walls\"", &format!("maps/house.tmx:11: {wanted}"));
    }
    let vast = room().replace("name=\"Collisions\" width=\"4\"", "name=\"Collisions\" width=\"4000000000\"");
    assert_refused(&vast, "walls = \"Collisions\"", "maps/house.tmx:10: this is 4000000000 by 1 tiles");
}

#[test]
fn objects_that_cannot_be_placed_or_understood() {
    let property = |sort, name, value| {
        format!(
            r#"<object type="key" x="5" y="5"><properties><property type="{sort}" name="{name}" value="{value}"/></properties></object>"#
        )
    };
    for (object, wanted) in [
        (r#"<object type="Chesst" x="5" y="5"/>"#.repeat(3), "unknown kind `Chesst` (did you mean `chest`?)"),
        (
            r#"<object type="Wind Mill" x="5" y="5"/>"#.into(),
            "unknown kind `Wind Mill` (add `[kind.wind_mill]` to the world",
        ),
        (r#"<object name="Anna" x="5" y="5"/>"#.into(), "`anna` has no class to say what kind it is"),
        (r#"<object type="key" x="-15" y="5"/>"#.into(), "`key` lies outside the map"),
        (r#"<object type="door" x="-15" y="5"/>"#.into(), "`door` lies outside the map"),
        (r#"<object type="key" x="55" y="5"/>"#.into(), "`key`, at [5, 0], has no floor near it"),
        (r#"<object type="key" x="NaN"/>"#.into(), "`x` must be a number from"),
        (r#"<object type="key"><polygon points="0,0 1"/></object>"#.into(), "this polygon needs points"),
        (r#"<object template="gone.tx"/>"#.into(), "cannot read maps/gone.tx"),
        (property("int", "for_sale", "x"), "this is no value for a property of type `int`"),
        (property("int", "for_sale", "3"), "`for_sale` is true or false, and this is a number"),
        (property("object", "owner", "77"), "this refers to object 77, which is none of"),
    ] {
        let map = tmx([6, 1], &[&objects("Things", &object), &layer("Walls", ".#####")]);
        assert_refused(&map, "walls = \"Walls\"\nthings = \"Things\"", &format!("maps/house.tmx:11: {wanted}"));
    }
}

#[test]
fn a_small_file_cannot_ask_for_endless_work() {
    let line = objects("Walls", r#"<object y="5"><polyline points="0,0 900000000,0"/></object>"#);
    assert_refused(
        &tmx([4, 4], &[&line]),
        "walls = \"Walls\"",
        "maps/house.tmx:11: with this, the map's layers and objects cover over",
    );
    let rows: Vec<String> = (0..500).map(|row| if row % 2 == 0 { "2." } else { ".2" }.repeat(250)).collect();
    let chequers = tmx([500, 500], &[&layer("Things", &rows.join(" "))]);
    assert_refused(
        &chequers,
        "walls = []\nthings = \"Things\"",
        "maps/house.tmx:10: a Tiled map may have at most 100000",
    );
}

#[test]
fn another_editors_file_is_named_as_one() {
    for (file, what) in [
        (r#"{"__header__": {"app": "LDtk"}, "levels": []}"#, "an LDtk project (LDtk's own files are not read"),
        (r#"{"jsonVersion": "0.6.0", "defs": {}, "levels": []}"#, "an LDtk project"),
        (r#"{"__header__": {"app": "LDtk"}, "layerInstances": []}"#, "an LDtk level"),
        (
            r#"{"uniqueIdentifer": "a", "neighbourLevels": [], "layers": ["Walls.png"]}"#,
            "a simplified export from LDtk",
        ),
        (r#"{"ogmoVersion": "3.4.0", "layers": []}"#, "a file of the Ogmo editor"),
        (r#"{"automappingRulesFile": "", "folders": ["."]}"#, "a Tiled project"),
    ] {
        assert_refused(
            file,
            "walls = []",
            &format!("world.toml:3: expected a Tiled map in maps/house.tmx, found {what}"),
        );
    }
    assert!(Studio::of("area.house.map = \"house.ldtk\"").mistake().contains("this is the name of an LDtk file"));
}

#[test]
fn a_legend_that_is_wrong() {
    for (legend, wanted) in [
        ("tile,word", "legend.csv:1: this legend names no tile"),
        ("1,den\r\n\r\nx,hall", "legend.csv:3: `x` is not a tile"),
        ("1,den\n2;hall", "legend.csv:2: expected a tile and its word, with `,` between"),
        ("1,den\n1,hall", "legend.csv:2: tile 1 is in the legend twice (it is `den` at legend.csv:1)"),
    ] {
        let mistake = Studio::new(&room(), "walls = []\nlegend = \"legend.csv\"").with("legend.csv", legend).mistake();
        assert!(mistake.starts_with(wanted), "{mistake}");
    }
}

#[test]
fn tables_that_disagree_with_the_map() {
    let map = tmx([2, 1], &[&objects("Rooms", r#"<object id="1" name="Den" width="10" height="10"/>"#)]);
    for (table, wanted) in [
        (
            "[area.den]",
            "world.toml:6: `area.den` is defined twice (it is also at maps/house.tmx:11; to add to it, write `extend",
        ),
        ("[area.dem]\nextend = true", "world.toml:6: there is no `area.dem` to extend (did you mean `den`?)"),
        ("[area.den]\nextend = true\nin = \"den\"", "world.toml:8: `den` is drawn on a map, and so cannot have `in`"),
    ] {
        assert_refused(&map, &format!("walls = []\nareas = \"Rooms\"\n{table}"), wanted);
    }
}

#[test]
fn no_cut_or_slip_in_a_map_makes_the_loader_panic() {
    let things = r#"<object id="1" gid="3" x="10" y="10" rotation="45"/><object id="2" name="é" type="bed" x="9" y="9" width="9"
        height="9"><ellipse/></object><object id="3" type="key"><polygon points="0,0 19,0 9,19"/></object>"#;
    let xml = tmx([2, 2], &[&layer("Walls", "#. .."), &objects("Things", things)]);
    let json = r#"{"infinite": true, "tilewidth": 9, "tileheight": 9, "layers": [{"type": "tilelayer", "name": "Floor", "chunks":
        [{"x": -1, "y": 0, "width": 2, "height": 1, "data": [1, 1]}]}, {"type": "tilelayer", "name": "Walls"}, {"type": "objectgroup",
        "name": "Things", "objects": [{"name": "é", "type": "key", "polyline": [{"x": 1, "y": 1}]}]}]}"#;
    for map in [&xml, json] {
        let keys = "[area.house.map]\nfile = \"map\"\nwalls = \"Walls\"\nareas = { layer = \"Things\", only = [\"bed\", \"key\"] }\nthings = \"Things\"\nmarks = \"Things\"";
        let load = |map: &str| {
            Studio::bare(&format!("kind = {{ key = {{}}, bed = {{}}, door.passable = false }}\n{keys}"))
                .with("map", map)
                .try_with(&[])
        };
        assert_eq!(load(map).err(), None);
        for (at, sign) in map.trim_end().char_indices() {
            assert!(load(&map[..at]).is_err());
            for slip in ["", "-", "0", "99999", "é"] {
                let problems = load(&format!("{}{slip}{}", &map[..at], &map[at + sign.len_utf8()..])).err();
                assert!(
                    problems
                        .is_none_or(|problems| !problems.is_empty() && problems.iter().all(|problem| problem.line > 0))
                );
            }
        }
    }
}
