//! Areas, things and marks from painted tile layers.

use crate::studio::*;

const LEGEND: &str =
    "6, Town, Ann's house A\n7, Town, Bo's house B\n8, Town, Ann's house A, kitchen\n9, Town, Bo's house B, kitchen";

/// Two houses with a kitchen each. Ann's is in two parts.
fn street(legend: &str, more: &str) -> Studio {
    let layers = [
        layer("Walls", "....... ..#.... ......."),
        layer("Houses", "666.777 66..777 6..6.77"),
        layer("Rooms", "88...99 8.....9 ......."),
        layer("Things", ".22..2. ....... ......2"),
    ];
    let keys = "walls = \"Walls\"\nareas = [\"Rooms\", \"Houses\"]\nthings = \"Things\"\nlegend = \"legend.csv\"";
    Studio::new(&tmx([7, 3], &[&layers.concat()]), &format!("{keys}\n{more}")).with("legend.csv", legend)
}

#[test]
fn a_legend_names_areas_of_any_shape_and_the_things_in_them_are_named_after_those() {
    let world = street(LEGEND, "").load();
    assert_eq!(world.picture(), "nna.bnn na#.bbn a..a.bb");
    assert_eq!(
        world.contents(),
        [
            "anns_house_a in house",
            "anns_house_a-bed: bed [2, 0]",
            "anns_house_a-kitchen in anns_house_a",
            "anns_house_a-kitchen-bed: bed [1, 0]",
            "bos_house_b in house",
            "bos_house_b-bed: bed [6, 2]",
            "bos_house_b-kitchen in bos_house_b",
            "bos_house_b-kitchen-bed: bed [5, 0]",
        ]
    );
    assert!(world.warnings().is_empty());
}

#[test]
fn a_legend_may_come_from_a_spreadsheet() {
    let wanted = street(LEGEND, "").load().contents();
    let quoted = LEGEND.replace(", ", "\",\"").replace('\n', "\"\n\"");
    for legend in [
        format!(
            "\u{feff}Rooms, by tile\r\n\r\ntile;town;house;room\r\n{}\r\n;;;\r\n",
            LEGEND.replace(',', ";").replace('\n', ";\r\n")
        ),
        format!("\"{quoted}\"\n# not drawn yet, though\n5,\n"),
        LEGEND.replace(", ", "\t").replace('6', "indoors:5"),
    ] {
        assert_eq!(street(&legend, "").load().contents(), wanted, "{legend}");
    }
}

#[test]
fn a_column_of_notes_is_known_by_its_heading() {
    let wanted = street(LEGEND, "").load().contents();
    let rows = ["6,,Ann's house A", "7,,Bo's house B", "8,Ann's house A,kitchen", "9,Bo's house B,kitchen"];
    let noted = |note: &str| rows.map(|row| format!("{row},{note}\n")).concat();
    for legend in [
        format!("tile,place,word,to do\n{}5,,,not drawn yet", noted("sweep")),
        format!("Rooms, by tile\n# ID,House,Room name,Notes\n{}", noted("\"small, and dark\"")),
        format!("tile,house,part,comment\n{}", noted("sweep").replacen("sweep", "", 1)),
        format!("tile,remarks,house,room\n{}", rows.map(|row| row.replacen(',', ",sweep,", 1)).join("\n")),
        LEGEND.replace('\n', ",# sweep\n"),
    ] {
        assert_eq!(street(&legend, "").load().contents(), wanted, "{legend}");
    }
}

#[test]
fn a_column_that_may_be_notes_is_refused() {
    let doubt = "`dark` may be this tile's word, or a column of notes on `den` (put headings above the rows";
    for (legend, line) in [
        ("6,den,dark\n7,hall,cold", 1),
        ("7,hall\n6,den,dark", 2),
        ("tile,Raum,Bemerkung\n6,den,dark\n7,hall,cold", 2),
        ("6,Town,den,dark\n7,Town,hall,cold", 1),
    ] {
        let mistake = street(legend, "").mistake();
        assert!(mistake.starts_with(&format!("legend.csv:{line}: {doubt}")), "{mistake}");
    }
    let mistake = street(&format!("{LEGEND}\n2,bed,left half\n3,bed,right half"), "").mistake();
    assert!(mistake.starts_with("legend.csv:5: `left half` may be this tile's word, or a column of notes on `bed`"));
}

#[test]
fn an_irregular_area_has_only_its_own_tiles() {
    let thing = |at| format!("[thing.cat]\nkind = \"person\"\nin = \"anns_house_a\"\n{at}");
    assert!(street(LEGEND, &thing("")).load().contents().contains(&"cat: person [1, 1]".into()));
    assert!(street(LEGEND, &thing("at = [3, 2]")).load().contents().contains(&"cat: person [3, 2]".into()));
    assert!(street(LEGEND, &thing("at = [2, 2]")).mistake().contains("[2, 2] is not a floor tile of this area"));
    let nook = |rect| street(LEGEND, &format!("[area.nook]\nin = \"anns_house_a\"\nrect = {rect}"));
    assert_eq!(nook("[2, 0, 1, 2]").load().picture(), "nnk.bnn na#.bbn a..a.bb");
    assert!(nook("[0, 2, 2, 1]").mistake().ends_with("this does not lie within the area around it"));
}

#[test]
fn touching_tiles_of_one_kind_are_one_thing_and_their_name_stands_for_all() {
    let map = tmx([7, 2], &[&layer("Things", "272.7.# .7....#")]);
    let keys = r#"walls = []
        things = "Things"
        legend = { "indoors:6" = "bed" }
        [kind.sleeper]
        props.berth = { ref = "bed" }
        [thing.guest]
        kind = "sleeper"
        in = "house"
        count = 2
        props.berth = "house-bed""#;
    let world = Studio::new(&map, keys).load();
    assert_eq!(world.contents()[2..], ["house-bed-1: bed [1, 0]", "house-bed-2: bed [4, 0]"]);
    assert!(world.refers_to("guest-1", "berth", "house-bed-1") && world.refers_to("guest-2", "berth", "house-bed-2"));
    assert!(
        world.warnings()[0]
            .contains("`Things` has tiles with neither a class nor a word in the legend, which are left out: 1 (")
    );
}

#[test]
fn a_door_opens_its_wall_and_bars_each_of_its_tiles() {
    let map = tmx([4, 3], &[&layer("Walls", ".... #### ...."), &layer("Things", ".... .33. ....")]);
    let world = Studio::new(&map, "walls = \"Walls\"\nthings = \"Things\"").load();
    assert_eq!(world.picture(), ".... #..# ....");
    assert_eq!(world.contents(), ["house-door-1: door [1, 1]", "house-door-2: door [2, 1]"]);
}

#[test]
fn furniture_that_blocks_is_used_from_the_floor_of_its_own_room() {
    let layers = [layer("Walls", ". # . . # ."), layer("Rooms", ". . . 9 9 ."), layer("Things", ". 2 . . 2 .")];
    let keys = "walls = \"Walls\"\nareas = \"Rooms\"\nthings = \"Things\"\nlegend = { 9 = \"den\" }";
    let world = Studio::new(&tmx([1, 6], &[&layers.concat()]), keys).load();
    assert_eq!(world.contents(), ["den in house", "den-bed: bed [0, 3]", "house-bed: bed [0, 2]"]);
}

#[test]
fn tiles_with_a_class_make_an_area_of_each_patch() {
    let map = tmx([5, 1], &[&layer("Rooms", "22.22")]).replace("\"Bed\"", "\"Ward\"");
    let world = Studio::new(&map, "walls = []\nareas = \"Rooms\"\n[kind.ward]").load();
    assert_eq!((world.picture().as_str(), world.kind("house-ward-2")), ("11.22", "ward"));
}

#[test]
fn a_painted_mark_is_sought_in_the_area_that_is_named() {
    let map = tmx([4, 1], &[&layer("Rooms", "6677"), &layer("Spawn", "8.98")]);
    let keys = r#"walls = []
        areas = "Rooms"
        marks = "Spawn"
        legend = [{ 6 = "west", 7 = "east" }, { 8 = "sp-A", 9 = "sp-A" }]
        [thing]
        anna = { kind = "person", in = "west", at = "sp-A" }
        twin = { kind = "person", in = "east", at = "sp-a" }"#;
    let contents = Studio::new(&map, keys).load().contents();
    assert_eq!(
        [&contents[0], &contents[2], &contents[3]],
        ["anna: person [0, 0]", "twin-1: person [2, 0]", "twin-2: person [3, 0]"]
    );
}
