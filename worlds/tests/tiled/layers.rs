//! The floor of a map, from tile layers in every form that Tiled saves.

use std::io::Write;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::Compression;
use flate2::write::{GzEncoder, ZlibEncoder};
use ruzstd::encoding::{CompressionLevel, compress_to_vec};

use crate::studio::*;

const ROOM: &str = "#### #..# #.##";

pub fn packed(bytes: &[u8], compression: &str) -> String {
    let (mut zlib, mut gzip) =
        (ZlibEncoder::new(Vec::new(), Compression::fast()), GzEncoder::new(Vec::new(), Compression::fast()));
    STANDARD.encode(match compression {
        "zlib" => zlib.write_all(bytes).and(zlib.finish()).unwrap(),
        "gzip" => gzip.write_all(bytes).and(gzip.finish()).unwrap(),
        "zstd" => compress_to_vec(bytes, CompressionLevel::Fastest),
        _ => bytes.into(),
    })
}

pub fn with_data(data: &str) -> String {
    tmx([4, 3], &[&format!("<layer name=\"Walls\" width=\"4\" height=\"3\">\n{data}\n</layer>")])
}

fn json_with(layer: &str) -> String {
    let layer =
        format!(r#"{{"type": "tilelayer", "name": "Walls", "width": 4, "height": 3, "x": 0, "y": 0, {layer}}}"#);
    format!(r#"{{"type": "map", "width": 4, "height": 3, "tilewidth": 10, "tileheight": 10, "layers": [{layer}]}}"#)
}

fn floor(map: &str, keys: &str) -> String {
    Studio::new(map, keys).load().picture()
}

#[test]
fn every_encoding_gives_the_same_floor_in_xml_and_in_json() {
    let bytes: Vec<u8> = numbers(ROOM).into_iter().flat_map(u32::to_le_bytes).collect();
    let elements: String =
        numbers(ROOM).iter().map(|&gid| if gid == 0 { "<tile/>" } else { r#"<tile gid="1"/>"# }).collect();
    let mut maps = vec![
        tmx([4, 3], &[&layer("Walls", ROOM)]),
        with_data(&format!("<data>{elements}</data>")),
        json_with(&format!(r#""data": [{}]"#, csv(ROOM))),
    ];
    for compression in ["", "zlib", "gzip", "zstd"] {
        let data = packed(&bytes, compression);
        maps.push(with_data(&format!("<data encoding=\"base64\" compression=\"{compression}\">\n  {data}\n </data>")));
        let escaped = data.replace('/', "\\/");
        maps.push(json_with(&format!(r#""encoding": "base64", "compression": "{compression}", "data": "{escaped}""#)));
    }
    for map in maps {
        assert_eq!(floor(&map, "walls = \"Walls\""), ROOM, "{map}");
    }
}

#[test]
fn a_byte_order_mark_windows_line_ends_and_an_old_doctype_change_nothing() {
    let doctype = "?>\n<!DOCTYPE map SYSTEM \"map.dtd\">";
    let map =
        format!("\u{feff}{}", tmx([4, 3], &[&layer("Walls ", ROOM)]).replace("?>", doctype).replace('\n', "\r\n"));
    assert_eq!(floor(&map, "walls = \"Walls\""), ROOM);
}

#[test]
fn walls_are_taken_out_of_the_floor_layers() {
    let map = tmx([4, 1], &[&layer("Grass", "##.."), &layer("Sand", "..#."), &layer("Rocks", ".#..")]);
    assert_eq!(floor(&map, "walls = []"), "....");
    assert_eq!(floor(&map, "walls = [\"Sand\", \"Rocks\"]"), ".##.");
    assert_eq!(floor(&map, "floor = [\"Grass\", \"Sand\"]\nwalls = \"Rocks\""), ".#.#");
}

#[test]
fn some_of_a_layers_tiles_can_block_whichever_way_they_are_flipped() {
    let flipped = (0xe000_0000_u32 | 4).to_string();
    let map = tmx([6, 1], &[&layer("Ground", "#24596").replace('9', &flipped)]);
    for (filter, wanted) in [
        ("having = \"solid\"", "..#.#."),
        ("having = \"collision\"", "...#.."),
        ("only = \"bed\"", ".#...."),
        ("only = [1, \"indoors:5\"]", "#....#"),
    ] {
        assert_eq!(floor(&map, &format!("walls = {{ layer = \"Ground\", {filter} }}")), wanted);
    }
}

#[test]
fn a_group_stands_for_its_layers_and_moves_them_by_its_offset() {
    let rocks = layer("Rocks", "#... ....").replace("<layer", "<layer offsety=\"12\" visible=\"0\"");
    let group = format!("<group name=\"Solid\" offsetx=\"10\">{}{rocks}</group>", layer("Trees", "..## ...."));
    let map = tmx([4, 2], &[&group, &layer("Trees", "#... ....")]);
    assert_eq!(floor(&map, "walls = \"Solid\""), "...# .#..");
    assert_eq!(floor(&map, "walls = \"Solid/Trees\""), "...# ....");
    assert_eq!(floor(&map, "walls = \"Trees\""), "#..# ....");
}

#[test]
fn an_infinite_map_has_floor_where_it_is_painted_and_begins_at_its_first_chunk() {
    let chunks = [("Ground", -2, "## #."), ("Ground", 2, "## ##"), ("Walls", 2, ".# ..")];
    let xml = chunks.map(|(name, x, picture)| {
        let chunk = format!(r#"<chunk x="{x}" y="0" width="2" height="2">{}</chunk>"#, csv(picture));
        format!(r#"<layer name="{name}" width="9" height="9"><data encoding="csv">{chunk}</data></layer>"#)
    });
    let stool = objects("Things", r#"<object id="1" type="seat" x="25" y="15"/>"#);
    let xml = tmx([9, 9], &[&xml.concat(), &stool]).replace("<map", "<map infinite=\"1\"");
    let json = chunks.map(|(name, x, picture)| {
        let chunk = format!(r#"{{"x": {x}, "y": 0, "width": 2, "height": 2, "data": [{}]}}"#, csv(picture));
        format!(r#"{{"type": "tilelayer", "name": "{name}", "startx": {x}, "chunks": [{chunk}]}}"#)
    });
    let stool =
        r#"{"type": "objectgroup", "name": "Things", "objects": [{"id": 1, "type": "seat", "x": 25, "y": 15}]}"#;
    let json =
        format!(r#"{{"infinite": true, "tilewidth": 10, "tileheight": 10, "layers": [{}, {stool}]}}"#, json.join(","));
    for map in [xml, json] {
        let world = Studio::new(&map, "walls = \"Walls\"\nthings = \"Things\"").load();
        assert_eq!(world.picture(), "..##.# .###..");
        assert_eq!(world.contents(), ["house-seat: seat [4, 1]"]);
    }
}

#[test]
fn an_external_tileset_is_read_in_either_format_and_only_when_it_matters() {
    let map = tmx([2, 1], &[&layer("Ground", "#2")]).replace(TILESET, r#"<tileset firstgid="1" source="../art/set"/>"#);
    assert!(Studio::new(&map, "floor = \"Ground\"").load().contents().is_empty());
    let studio = Studio::new(&map, "walls = []\nthings = \"Ground\"");
    assert_eq!(studio.mistake(), "maps/house.tmx:3: cannot read art/set: there is no such file");
    for tileset in [
        TILESET,
        r#"{"type": "tileset", "name": "indoors", "tiles": [{"id": 1, "type": "bed"}]}"#,
        r#"{"name": "indoors", "tiles": {"1": {"type": "bed"}}, "tileproperties": {"1": {"soft": true}}}"#,
    ] {
        let world = studio.clone().with("art/set", tileset).load();
        assert_eq!(world.contents(), ["house-bed: bed [1, 0]"]);
        assert!(world.0.sources.files.iter().any(|(name, _)| name == "art/set"));
    }
}

#[test]
fn the_fingerprint_sees_what_a_map_gives_the_world_and_not_its_pictures() {
    let of = |[grass, walls, rooms, beds]: [&str; 4]| {
        let layers = [("Grass", grass), ("Walls", walls), ("Rooms", rooms), ("Beds", beds)]
            .map(|(name, picture)| layer(name, picture));
        let keys = "walls = \"Walls\"\nareas = \"Rooms\"\nthings = \"Beds\"\nlegend = { 9 = \"den\" }";
        Studio::new(&tmx([4, 1], &[&layers.concat()]), keys).load().0.blueprint.fingerprint
    };
    let first = ["##..", "#...", ".9.9", "..2."];
    assert_eq!(of(first), of(["####", "4...", ".9.9", "..2."]));
    for (changed, picture) in [(1, "...."), (2, "9..9"), (3, "...2")] {
        let mut other = first;
        other[changed] = picture;
        assert_ne!(of(first), of(other));
    }
}
