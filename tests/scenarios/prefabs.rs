//! Prefabs: an area as an instance of another file.

use genius_loci::Source;

use crate::story::{Story, at_both_levels, mistakes};

const COAST: &str = r#"
world.format = 1
goods.fish = {}
interaction.ring = { takes = "1s", then = ["target.rung += 1"] }
kind.bell = { suffers = ["ring"], props.rung = 0 }
kind.creel = {}
kind.hut = {}
kind.fisher = { performs = ["ring"], goals = ["call"], props = { home = { ref = "hut" }, rival = { ref = "bell" } } }
goal.call.do = "ring(bell)"
area.coast = {}
area.cove = { in = "coast", prefab = "parts/cove.toml", count = 3 }
thing.bell = { kind = "bell", in = "coast" }
"#;

const COVE: &str = r#"
prefab.params = { catch = 4, huts = 2 }
area.quay = {}
area.hut = { prefab = "hut.toml", count = "$huts", params.stock = "$catch" }
path = [{ from = "quay", to = "hut", takes = "5s" }, { from = "quay", to = "next/quay", takes = "1h" }]
thing.bell = { kind = "bell", in = "quay" }
[thing.fisher]
kind = "fisher"
names = ["ailsa", "bram", "col"]
in = "hut"
props = { home = "hut", rival = "next/bell" }
"#;

const HUT: &str = r#"
prefab = { kind = "hut", params.stock = 1 }
thing.creel = { kind = "creel", goods.fish = "$stock" }
"#;

fn coast_with_hut(hut: &str) -> Source {
    Source::files([("world.toml", COAST), ("parts/cove.toml", COVE), ("parts/hut.toml", hut)])
}

fn coast() -> Source {
    coast_with_hut(HUT)
}

#[test]
fn instances_are_numbered_and_nest() {
    let story = Story::of(coast());
    let things = story.things();
    let second: Vec<_> = things.iter().filter_map(|name| name.strip_prefix("cove-2/")).collect();
    assert_eq!(second, ["ailsa", "bell", "bram", "col", "hut-1/creel", "hut-2/creel"]);
    assert_eq!(story.holder("cove-3/hut-2/creel"), "cove-3/hut-2");
    let counts = story.simulation.world().counts();
    assert_eq!((counts.areas, counts.things, counts.actors), (1 + 3 * 4, 1 + 3 * 6, 9));
}

#[test]
fn each_of_many_instances_has_its_own_answer_to_a_name_that_leads_out_of_it() {
    for (rival, cove_of) in
        [("next/bell", [2, 3, 4, 5, 6, 7, 1]), ("cove-5/bell", [5; 7]), ("bell", [1, 2, 3, 4, 5, 6, 7])]
    {
        let cove = COVE.replace("next/bell", rival);
        let files = [("world.toml", COAST), ("parts/cove.toml", &cove), ("parts/hut.toml", HUT)];
        let story = Story::of(Source::files(files).set("area.cove.count=7"));
        for (own, other) in (1..).zip(cove_of) {
            assert_eq!(story.prop(&format!("cove-{own}/bram"), "rival"), format!("cove-{other}/bell"));
            assert_eq!(story.prop(&format!("cove-{own}/bram"), "home"), format!("cove-{own}/hut-2"));
        }
    }
}

#[test]
fn a_thing_from_outside_takes_its_names_from_the_instance_that_is_its_scope() {
    let with_scope = |scope: &str| {
        let guest =
            format!("thing.guest = {{ kind = 'fisher', in = 'cove-2/quay', props.rival = 'next/bell', {scope} }}");
        Source::files([
            ("world.toml", &*(COAST.to_owned() + &guest)),
            ("parts/cove.toml", COVE),
            ("parts/hut.toml", HUT),
        ])
    };
    at_both_levels(with_scope("scope = 'cove-2'"), |story| {
        assert_eq!(story.until("1m").save_and_resume().prop("guest", "rival"), "cove-3/bell");
        assert_eq!([story.number("cove-2/bell", "rung"), story.number("bell", "rung")], [4.0, 0.0]);
    });
    for wrong in ["cove-2/quay", "coast", "cove", "cove-9"] {
        let found = mistakes(with_scope(&format!("scope = '{wrong}'")).load());
        assert!(
            found.iter().any(|it| it.message() == format!("`{wrong}` is not an instance of a prefab")),
            "{found:?}"
        );
    }
}

#[test]
fn parameters_have_defaults_and_are_handed_down() {
    assert_eq!(Story::of(coast()).ledger("fish").start, 3 * 2 * 4);
    let rich = Story::of(coast().set("area.cove.params={ catch = 10, huts = 5 }"));
    assert_eq!((rich.ledger("fish").start, rich.holds("cove-3/hut-5/creel", "fish")), (150, 10));
}

#[test]
fn residents_and_their_refs_are_dealt_out_in_turn() {
    let story = Story::of(coast());
    for (fisher, hut) in [("ailsa", "hut-1"), ("bram", "hut-2"), ("col", "hut-1")] {
        let (fisher, hut) = (format!("cove-2/{fisher}"), format!("cove-2/{hut}"));
        assert_eq!([story.holder(&fisher), story.prop(&fisher, "home")], [hut.as_str(); 2]);
    }
}

#[test]
fn next_goes_round_in_a_ring() {
    let story = Story::of(coast());
    let rivals = [1, 2, 3].map(|cove| story.prop(&format!("cove-{cove}/bram"), "rival"));
    assert_eq!(rivals, ["cove-2/bell", "cove-3/bell", "cove-1/bell"]);
    assert_eq!(Story::of(coast().set("area.cove.count=1")).prop("cove-1/bram", "rival"), "cove-1/bell");
}

#[test]
fn a_name_in_a_rule_means_the_nearest_one() {
    at_both_levels(coast(), |story| {
        story.until("10m");
        let rung = ["cove-1/bell", "cove-2/bell", "cove-3/bell", "bell"].map(|bell| story.number(bell, "rung"));
        assert_eq!(rung, [3.0, 3.0, 3.0, 0.0]);
    });
}

#[test]
fn a_ref_leads_its_owner_into_another_instance() {
    at_both_levels(coast().set("goal.call.do='ring(actor.rival)'"), |story| {
        assert_eq!(story.until("2h").deeds_of("cove-3/col"), ["ring cove-1/bell"]);
    });
}

#[test]
fn a_count_of_none_leaves_nothing() {
    assert_eq!(Story::of(coast().set("area.cove.count=0")).things(), ["bell"]);
}

#[test]
fn a_mistake_in_a_prefab_is_reported_once_and_in_its_own_file() {
    let found = mistakes(coast_with_hut(&HUT.replace("$stock", "$stokc")).load());
    let own: Vec<_> = found.iter().filter(|mistake| mistake.message().contains("parameter")).collect();
    assert_eq!(own.len(), 1, "{found:#?}");
    assert_eq!((own[0].file(), own[0].line()), ("parts/hut.toml", Some(3)));
    assert_eq!(own[0].suggestion(), Some("did you mean `stock`?"));
}

#[test]
fn a_prefab_cannot_contain_itself() {
    let found = mistakes(coast_with_hut(&format!("{HUT}area.annex.prefab = 'hut.toml'")).load());
    assert_eq!(found.len(), 1, "{found:#?}");
    assert_eq!((found[0].file(), found[0].line()), ("parts/hut.toml", Some(4)));
}

#[test]
fn a_parameter_reaches_a_thing_called_host_and_not_its_host_data() {
    let world = "goods.ale = {}\nkind.k = {}\narea.inn.prefab = 'prefabs/inn.toml'";
    let inn = "prefab.params.n = 3\nthing.host = { kind = 'k', goods.ale = '$n', host = '$n' }";
    let story = Story::of(Source::files([("world.toml", world), ("prefabs/inn.toml", inn)]));
    assert_eq!(story.holds("inn/host", "ale"), 3);
    assert_eq!(story.simulation.thing("inn/host").unwrap().host(), Some("\"$n\""));
}
