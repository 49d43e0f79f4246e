//! Lines along the borders of tiles, and gates through them.

use crate::studio::*;

fn line(points: &str) -> String {
    format!(r#"<object><polyline points="{points}"/></object>"#)
}

/// The floor and the fences of a map of 4 by 3.
fn walled_by(walls: &str) -> (String, String) {
    let world = Studio::new(&tmx([4, 3], &[&objects("Walls", walls)]), "walls = \"Walls\"").load();
    (world.picture(), world.fences())
}

const OPEN: &str = ".... .... ....";

#[test]
fn a_line_along_borders_bars_them_and_takes_no_floor() {
    for walls in [
        line("10,10 30,10 30,30"),
        line("30,30 30,10 10,10"),
        line("11,8.5 29,11 31.5,29"),
        line("10,10 13,10 17,10 30,10") + r#"<object x="30" y="10" height="20"/>"#,
        r#"<object x="30" y="10" rotation="90"><polyline points="0,20 0,0 20,0"/></object>"#.into(),
        line("30,10 30,900") + r#"<object x="10" y="10"><polygon points="0,0 20,0 5,0"/></object>"#,
    ] {
        assert_eq!(walled_by(&walls), (OPEN.into(), ".... .--| ...|".into()), "{walls}");
    }
    assert_eq!(walled_by(&line("0,0 40,0 40,30 0,30 0,0")), (OPEN.into(), OPEN.into()));
}

#[test]
fn a_line_takes_the_tiles_that_it_passes_through_and_none_that_it_only_touches() {
    assert_eq!(walled_by(&line("0,10 10,10 30,30")), (".... .#.. ..#.".into(), ".... -... ....".into()));
    assert_eq!(walled_by(&line("20,0 0,20")).0, ".#.. #... ....");
    for points in ["15,0 15,20", "15,20 15,0"] {
        assert_eq!(walled_by(&line(points)), (".#.. .#.. ....".into(), OPEN.into()));
    }
}

#[test]
fn fences_follow_an_isometric_grid_and_a_layers_offset() {
    let walls = objects("Walls", &line("0,10 20,10"));
    let isometric =
        tmx([4, 3], &[&walls]).replace("orthogonal", "isometric").replace("tilewidth=\"10", "tilewidth=\"20");
    let moved = tmx([4, 3], &[&walls.replace("<objectgroup", r#"<objectgroup offsetx="10" offsety="10""#)]);
    let fences = [isometric, moved].map(|map| Studio::new(&map, "walls = \"Walls\"").load().fences());
    assert_eq!(fences, [".... --.. ....", ".... .... .--."]);
}

#[test]
fn a_tile_whose_collision_shapes_are_lines_on_its_borders_is_those_fences() {
    let (across, down, transposed) = (1_u32 << 31, 1_u32 << 30, 1_u32 << 29);
    let walled = |points: &str, walls: &str, keys: &str| {
        let map = tmx([4, 3], &[walls]).replace(
            r#"width="10" height="10"/></objectgroup>"#,
            &format!(r#"><polyline points="{points}"/></object></objectgroup>"#),
        );
        let world = Studio::new(&map, keys).load();
        (world.picture(), world.fences())
    };
    let by_shape = "walls = { layer = \"Walls\", having = \"collision\" }";
    let painted = |flips: u32| layer("Walls", ".... .5.. ....").replace('5', &(5 | flips).to_string());
    for (flips, fences) in [
        (0, ".... .-.. ...."),
        (down, ".... .... .-.."),
        (transposed, ".... .|.. ...."),
        (transposed | across, ".... ..|. ...."),
    ] {
        assert_eq!(walled("0,0 10,0", &painted(flips), by_shape), (OPEN.into(), fences.into()));
    }
    let stretched = objects("Walls", r#"<object gid="5" x="10" y="30" width="30" height="20"/>"#);
    assert_eq!(walled("0,0 10,0", &stretched, by_shape), (OPEN.into(), ".... .--- ....".into()));
    let whole = (".... .#.. ....".into(), OPEN.into());
    assert_eq!(walled("0,5 10,5", &painted(0), by_shape), whole);
    assert_eq!(walled("0,0 10,0", &painted(0), "walls = \"Walls\""), whole);
}

/// The fences that are left, and the doors.
fn with_door(walls: &str, door: &str) -> (String, Vec<String>) {
    let map =
        tmx([4, 3], &[&objects("Walls", walls), &objects("Things", &door.replace("<object", "<object type=\"door\""))]);
    let world = Studio::new(&map, "walls = \"Walls\"\nthings = \"Things\"").load();
    (world.fences(), world.contents())
}

#[test]
fn a_gate_opens_the_fence_that_it_is_drawn_on_or_against() {
    let fence = line("0,10 40,10");
    for door in [line("10,10 30,10"), r#"<object x="10" y="10" width="20" height="10"/>"#.into()] {
        let (fences, doors) = with_door(&fence, &door);
        assert_eq!(fences, ".... -..- ....");
        assert_eq!(doors, ["house-door-1: door [1, 1]", "house-door-2: door [2, 1]"]);
    }
    assert_eq!(with_door(&line("0,20 40,20"), r#"<object x="15" y="15"/>"#).0, ".... .... -.--");
    let blind_alley = line("0,10 20,10 20,20 0,20");
    assert_eq!(with_door(&blind_alley, r#"<object x="15" y="15"/>"#).0, ".... --.. --..");
}

#[test]
fn a_gate_in_a_gap_leaves_the_fences_beside_it() {
    let lane = line("0,10 40,10") + &line("0,20 40,20");
    assert_eq!(with_door(&lane, r#"<object x="15" y="15"/>"#).0, ".... ---- ----");
    let pen = line("10,30 10,10") + &line("20,10 40,10");
    assert_eq!(with_door(&pen, r#"<object x="15" y="15"/>"#).0, ".... .|-- .|..");
}
