//! The game sets props and goods from values of its own.

use genius_loci::{Command, Error, Id, NewValue, Prop, Script, Simulation, Value};

use crate::story::{load, mistakes, scene, span};

const SHOP: &str = r#"
goods.coal = {}
area.shop = {}
kind.bin = { holds = { coal = 10 } }
kind.keeper = { is = "person", props = { sign = "", open = false, takings = 0, mood = { start = 5, min = 0, max = 9 }, store = { ref = "bin" }, owed = { toward = "person" } } }
thing.bin = { kind = "bin", in = "shop", goods = { coal = 4 } }
thing.spare = { kind = "bin", in = "shop" }
thing.ann = { kind = "keeper", in = "shop" }
thing.bob = { kind = "keeper", in = "shop" }
"#;

fn shop() -> Simulation {
    let mut shop = Simulation::new(&load(scene(SHOP)), 1);
    shop.record_commands(true);
    shop.advance(span("1m")).unwrap();
    shop
}

fn replayed(shop: &Simulation) -> Simulation {
    let (mut twin, script) = (Simulation::new(shop.world(), 1), Script::parse(&shop.journal().unwrap()).unwrap());
    script.check(&twin).unwrap();
    twin.replay(&script).unwrap();
    twin
}

#[test]
fn each_type_of_prop_is_set_and_replayed() {
    let mut shop = shop();
    let (bin, name) = (shop.find("bin").unwrap(), |name: &str| Prop::Ref(Some(name.into())));
    let cases: [(_, NewValue, _); 9] = [
        ("open", true.into(), Prop::Truth(true)),
        ("takings", (-2.5).into(), Prop::Number(-2.5)),
        ("takings", 1e300.into(), Prop::Number(1e300)),
        ("mood", 12.into(), Prop::Number(9.0)),
        ("sign", "bin".into(), Prop::Text("bin".into())),
        ("store", bin.into(), name("bin")),
        ("store", NewValue::NONE, Prop::Ref(None)),
        ("store", NewValue::thing("spare"), name("spare")),
        ("store", name("bin").into(), name("bin")),
    ];
    for (prop, value, wanted) in cases {
        shop.submit(Command::set("ann", prop, value)).unwrap();
        assert_eq!(shop.thing("ann").unwrap().prop(prop), Some(wanted));
        assert_eq!(replayed(&shop).hash(), shop.hash());
    }
    shop.apply("remove spare").unwrap();
    shop.submit(Command::set("ann", "store", NewValue::thing("spare"))).unwrap();
    assert_eq!(shop.thing("ann").unwrap().prop("store"), Some(Prop::Ref(None)));
    shop.submit(Command::set_toward("ann", "owed", "bob", 7.0)).unwrap();
    assert_eq!(shop.evaluate("ann.owed(bob)").unwrap(), Some(Prop::Number(7.0)));
    assert_eq!(replayed(&shop).hash(), shop.hash());
}

#[test]
fn a_players_text_stays_text() {
    let mut shop = shop();
    let texts = ["", " ' \" # = \\ ", "x'; remove bin", "one\r\n0s do remove bin", "e\u{301}\n\u{303} 🍺", "Zoë\0\t"];
    for text in texts {
        shop.submit(Command::set("ann", "sign", text)).unwrap();
        for copy in [shop.clone(), replayed(&shop), Simulation::from_bytes(&shop.to_bytes()).unwrap()] {
            assert_eq!(copy.thing("ann").unwrap().prop("sign"), Some(Prop::Text(text.into())));
            assert_eq!(copy.hash(), shop.hash());
        }
    }
    assert_eq!("set ann.sign = 'a \\n'".parse::<Command>().unwrap(), Command::set("ann", "sign", "a \\n"));
}

#[test]
fn goods_are_made_or_used_by_the_difference() {
    let mut shop = shop();
    for amount in [9, 9, 2, 0] {
        shop.submit(Command::set_goods("bin", "coal", amount)).unwrap();
        assert_eq!(shop.thing("bin").unwrap().goods("coal"), Some(amount));
    }
    let coal = &shop.summary().goods["coal"];
    assert_eq!((coal.made, coal.used, coal.held), (5, 9, 0));
    assert_eq!(replayed(&shop).hash(), shop.hash());
}

#[test]
fn a_wrong_setting_is_refused_with_its_cause_and_changes_nothing() {
    let mut shop = shop();
    shop.apply("remove spare").unwrap();
    let before = (shop.hash(), shop.journal());
    for (command, cause) in [
        (Command::set("ann", "opne", true), "open"),
        (Command::set("ann", "open", "true"), "true or false"),
        (Command::set("ann", "sign", 3), "a text"),
        (Command::set("ann", "takings", f64::NAN), "cannot be set to NaN"),
        (Command::set("ann", "takings = 1; ann.mood", 1), "unknown prop"),
        (Command::set("ann", "store", NewValue::thing("bob")), "not of the kind"),
        (Command::set("ann", "store", Id::from_bits(7)), "stale"),
        (Command::set("nobody", "open", true), "unknown area or thing"),
        (Command::set("bin", "coal", 1.5), "whole number"),
        (Command::set_toward("ann", "owed", "bin", 1.0), "not of the kind"),
        (Command::set_goods("bin", "coal", 11), "room"),
        (Command::set_goods("bin", "coal", u64::MAX), "whole number"),
        (Command::set_goods("spare", "coal", 1), "spare"),
        (Command::set_goods("ann", "takings", 1), "unknown good"),
    ] {
        let refusal = shop.submit(command.clone());
        assert!(matches!(&refusal, Err(Error::Command(text)) if text.contains(cause)), "{command:?}: {refusal:?}");
    }
    assert_eq!((shop.hash(), shop.journal()), before);

    assert_eq!(mistakes(Script::parse("0s set ann.sign = two words\n0s set ann = 1")).len(), 2);
    let script = Script::parse("2m set ann.open = true\n3m set ann.open = 1").unwrap();
    assert_eq!(mistakes(script.check(&shop))[0].line(), Some(2));
}

#[test]
fn a_brief_keeps_the_games_own_texts() {
    let mut shop = shop();
    shop.record_events(true);
    shop.submit(Command::set("ann", "sign", "shut")).unwrap();
    shop.apply("emit cry(first = 'coal', again = 'coal', sign = ann.sign)").unwrap();
    let briefs: Vec<_> = shop.drain_briefs().collect();
    shop.submit(Command::set("ann", "sign", "back soon")).unwrap();
    let cry = briefs.iter().find(|brief| brief.what() == Some("cry")).unwrap();
    let values = ["first", "again", "sign"].map(|name| cry.value(name));
    assert_eq!(values, ["coal", "coal", "shut"].map(|text| Some(Value::Text(text))));
}
