//! Casting ranks over all that it may look in.

use std::collections::BTreeSet;

use genius_loci::{EventKind, Source};

use crate::story::{Story, load};

/// Forty hamlets on a ring of short roads, each with a farmer. The plot casts one every hour.
fn files(part: &str, scene: &str) -> Vec<(String, String)> {
    let world = format!(
        r#"
        world.use = ["standard", "plots"]
        kind.farmer = {{ is = "person", goals = ["idle"], props.need = 1 }}
        area.march = {{}}
        area.hamlet = {{ in = "march", prefab = "prefabs/hamlet.toml", count = 40 }}
        [plot.errand]
        start = "idle"
        part.giver = {{ who = "farmer"{part} }}
        transition.offer = {{ from = "idle", to = "open", after = "30m", cast = "giver", then = ["emit quest(giver = giver)"]{scene} }}
        transition.close = {{ from = "open", to = "idle", after = "30m", release = "giver" }}
        "#
    );
    let hamlet = "prefab = {}\nthing.farmer.kind = 'farmer'\npath = [{ from = 'self', to = 'next', takes = '10m' }]";
    vec![("world.toml".into(), world), ("prefabs/hamlet.toml".into(), hamlet.into())]
}

fn givers(story: &Story) -> BTreeSet<String> {
    let giver = |kind: &EventKind| match kind {
        EventKind::Emitted { values, .. } => Some(values["giver"].to_string()),
        _ => None,
    };
    story.events.iter().filter_map(|event| giver(&event.kind)).collect()
}

#[test]
fn the_most_suitable_is_cast_from_any_settlement() {
    for (area, scene) in [(", in = 'march'", ""), ("", ""), ("", ", at = 'hamlet-1'")] {
        for best in ["hamlet-9/farmer", "hamlet-40/farmer", "hamlet-21/farmer"] {
            let mut story = Story::of(Source::files(files(&format!("{area}, suitability = 'giver.need'"), scene)));
            story.apply(&format!("{best}.need = 100")).until("6h");
            assert_eq!(givers(&story), [best.to_owned()].into(), "{area}{scene}");
        }
    }
}

#[test]
fn among_equals_no_settlement_comes_first() {
    let mut story = Story::of(Source::files(files(", in = 'march'", "")));
    assert!(givers(story.until("1d")).len() > 12);
}

#[test]
fn a_scene_takes_the_nearest_of_equals_and_nobody_who_would_be_late() {
    let mut story = Story::of(Source::files(files("", ", at = 'hamlet-7'")));
    assert_eq!(givers(story.until("5h")), ["hamlet-7/farmer".to_owned()].into());
    let mut story = Story::of(Source::files(files(", suitability = 'giver.need'", ", at = 'hamlet-1', within = '1h'")));
    story.apply("hamlet-21/farmer.need = 100").apply("hamlet-3/farmer.need = 50").until("90m");
    assert_eq!(givers(&story), ["hamlet-3/farmer".to_owned()].into());
}

#[test]
fn those_in_dormant_settlements_are_ranked_as_they_would_be_if_read_in_full() {
    let mut files = files(", in = 'march', suitability = 'giver.need'", "");
    files[0].1 = files[0].1.replace("props.need = 1", "props.need = { between = [1.0, 9.0] }");
    let bake = Source::files(files.clone()).bake(|_| {}).unwrap();
    let mut awake = Story::of(Source::files(files.clone()));
    files.push(("bake.toml".into(), bake));
    let mut dormant = Story::in_world(&load(Source::files(files).set("membrane.dormancy=true")), 1);
    assert_eq!(givers(dormant.until("45m")), givers(awake.until("45m")));
    assert_eq!((givers(&dormant).len(), dormant.summary().dormant), (1, 39));
}
