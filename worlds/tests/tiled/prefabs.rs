//! Tiled maps in prefabs, and several in one file.

use std::sync::Arc;

use crate::studio::*;

const HUT: &str = r#"[prefab]
params.plan = "../maps/small.tmx"
map = { file = "$plan", walls = [], things = "Things" }
[thing.bed]
extend = true
host.sprite = "straw"
"#;

fn with_huts(world: &str) -> Studio {
    let [small, large] = [".2", "...2"].map(|picture| tmx([picture.len() as u32, 1], &[&layer("Things", picture)]));
    Studio::of(world).with("prefabs/hut.toml", HUT).with("maps/small.tmx", &small).with("maps/large.tmx", &large)
}

#[test]
fn each_instance_has_what_is_on_the_map_and_may_have_another_map() {
    let world = with_huts(
        r#"area.hut = { prefab = "prefabs/hut.toml", count = 2 }
        area.inn = { prefab = "prefabs/hut.toml", params.plan = "maps/large.tmx" }
        area.spa = { prefab = "prefabs/hut.toml", map.file = "maps/large.tmx" }"#,
    )
    .load();
    assert_eq!(
        world.contents(),
        ["hut-1/bed: bed [1, 0]", "hut-2/bed: bed [1, 0]", "inn/bed: bed [3, 0]", "spa/bed: bed [3, 0]"]
    );
    assert_eq!(world.declaration("inn/bed").host.as_deref(), Some(r#"{"sprite":"straw"}"#));
}

#[test]
fn areas_with_the_same_map_share_its_route_tables() {
    let world = with_huts("area.hut.prefab = \"prefabs/hut.toml\"\narea.inn.prefab = \"prefabs/hut.toml\"").load();
    let grid = |settlement: &loci_lod::Settlement| settlement.design.layout.floor_at(loci_rules::Spot(0)).grid.clone();
    let [hut, inn] = world.0.blueprint.atlas.settlements() else { panic!("expected two settlements") };
    assert!(Arc::ptr_eq(&grid(hut), &grid(inn)));
}

#[test]
fn a_name_on_two_maps_is_told_apart_and_a_path_joins_their_marks() {
    let map = tmx([2, 1], &[&objects("Things", r#"<object id="1" name="Stairs" type="item" x="15" y="5"/>"#)]);
    let world = r#"area.cellar.map = { file = "floor.tmx", walls = [], things = "Things", marks = "Things" }
        area.attic.map = { file = "floor.tmx", walls = [], things = "Things", marks = "Things" }
        path = [{ from = { area = "cellar", at = "stairs" }, to = { area = "attic", at = "stairs" }, takes = "5s" }]"#;
    let world = Studio::of(world).with("floor.tmx", &map).load();
    assert_eq!(world.contents(), ["attic-stairs: item [1, 0]", "cellar-stairs: item [1, 0]"]);
    assert_eq!(world.0.blueprint.atlas.settlements().len(), 1);
}

#[test]
fn a_counted_area_needs_a_prefab_for_the_things_on_its_map() {
    let studio = |things| {
        with_huts(&format!(
            "area.hut = {{ count = 2, map = {{ file = \"maps/small.tmx\", walls = [], things = {things} }} }}"
        ))
    };
    assert_eq!(studio("[]").load().0.blueprint.atlas.areas().count(), 2);
    assert!(studio("\"Things\"").mistake().contains("an area with `count` cannot take areas or things from its map"));
}
