//! `loci diff`, and the filters and CSV of `loci show`.

use serde_json::{Value, json};

use super::Desk;
use super::batches::{VILLAGE, column, rows};

/// Each difference as `[name, about, a, b]`.
fn differences(comparison: &Value) -> Value {
    let brief = |it: &Value| json!([it["name"], it["about"], it["a"], it["b"]]);
    comparison["differences"].as_array().unwrap().iter().map(brief).collect()
}

#[test]
fn a_diff_names_exactly_what_has_changed() {
    let desk = Desk::new();
    desk.write(
        "script",
        "0s do make 4 nails in hearth\n0s do hut_door.opened = true\n0s do remove whip\n0s do move bracken to hut_door",
    );
    desk.says("run nailery.toml --for 1ms --save a");
    desk.says("run nailery.toml --for 1ms --save twin");
    desk.says("run nailery.toml --for 1ms --script script --save b");
    assert_eq!(desk.json("diff a twin")["same"], true);
    assert!(desk.says("diff a twin").ends_with("They are the same.\n"));

    let comparison = desk.json("diff a b");
    assert_eq!(
        [&comparison["same"], &comparison["migration"], &comparison["b"]["time_ms"]],
        [&json!(false), &json!([]), &json!(1)]
    );
    let wanted = json!([
        ["nails", "held", 0, 4],
        ["nails", "made", 0, 4],
        ["bracken", "in", "hut", "hut_door"],
        ["bracken", "tile", [3, 1], null],
        ["hearth", "goods.nails", 0, 4],
        ["hut_door", "props.opened", false, true],
        ["whip", "exists", true, false],
    ]);
    assert_eq!(differences(&comparison), wanted);
    let lines: Vec<String> =
        desk.says("diff a b").lines().map(|line| Vec::from_iter(line.split_whitespace()).join(" ")).collect();
    for line in ["hearth nails 0 4 +4", "hut_door opened false true", "whip exists true false", "7 differences."] {
        assert!(lines.iter().any(|said| said == line), "no `{line}` in {lines:#?}");
    }

    assert_eq!(differences(&desk.json("diff a b town")), json!([["hearth", "goods.nails", 0, 4]]));
    assert_eq!(differences(&desk.json("diff b a whip")), json!([["whip", "exists", false, true]]));
    assert!(desk.says("diff a b kiln").contains("They differ, but not in kiln."));
    desk.refuses("diff a b kilm", 1, "did you mean `kiln`");
    desk.refuses("diff a script", 1, "script: this is not a loci snapshot");
}

#[test]
fn a_diff_keeps_odd_texts_and_the_last_digit_of_a_fraction() {
    let desk = Desk::new();
    for (file, text, level) in [("a", r#"\"{\u0001"#, "0.1"), ("b", "", "0.10000000000000002")] {
        let props = format!("props = {{ text = \"{text}\", level = {level} }}");
        desk.write(
            "world.toml",
            format!("area.hut = {{}}\nkind.jar.{props}\nthing.jar = {{ kind = 'jar', in = 'hut' }}"),
        );
        desk.says(&format!("run world.toml --for 0s --save {file}"));
    }
    assert_eq!(differences(&desk.json("diff a b"))[1], json!(["jar", "props.text", "\"{\u{1}", ""]));
    assert!(desk.says("diff a b --json").contains(r#""a":0.1,"b":0.10000000000000002"#));
    assert!(desk.says("diff a b").contains(" 0.10000000000000002 "));
}

#[test]
fn a_diff_tells_of_changed_worlds_and_minds() {
    let desk = Desk::with_village();
    desk.says("run village.toml --for 10m --save a");
    desk.says("run village.toml --for 2h --save later");
    desk.says("run village.toml --for 10m --set thing.miner.count=5 --save more");
    desk.says("run village.toml --for 10m --set interaction.deliver.takes=6m --save slower");
    desk.says("run stable.toml --for 10m --save stable");
    assert!(desk.says("diff a more").contains("miner-5"));
    assert!(
        desk.json("diff a slower")["same"] == false && desk.says("diff a slower").contains("From A's world to B's")
    );
    assert!(
        desk.json("diff a stable")["migration"].is_null() && desk.says("diff a stable").contains("different worlds")
    );
    let minds = differences(&desk.json("diff a later miner-1"));
    assert!(minds.as_array().unwrap().contains(&json!(["miner-1", "goals.work", "inactive", "pursued"])), "{minds}");
}

#[test]
fn show_filters_by_kind_activity_and_condition() {
    let desk = Desk::with_village();
    desk.says("run village.toml --for 3h --save day");
    let all = desk.json("show day")["things"].as_object().unwrap().clone();
    let check = |flags: &str, passes: &dyn Fn(&Value) -> bool| {
        let wanted = Vec::from_iter(all.iter().filter(|(_, thing)| passes(thing)).map(|(name, _)| name.as_str()));
        assert!(!wanted.is_empty() && wanted.len() < all.len(), "{flags}");
        assert_eq!(
            Vec::from_iter(desk.json(&format!("show day {flags}"))["things"].as_object().unwrap().keys()),
            wanted
        );
        assert_eq!(column(&rows(desk.says(&format!("show day {flags} --csv")).as_bytes()), "name"), wanted);
        assert_eq!(desk.says(&format!("show day {flags}")).lines().count(), 3 + wanted.len());
    };
    let is_person = |thing: &Value| thing["kind"] == "miner" || thing["kind"] == "householder";
    check("--kind person", &is_person);
    check("village --actors", &is_person);
    check("--doing dig_coal", &|thing| thing["doing"][1] == "dig_coal");
    check("--where self.warmth>70", &|thing| thing["props"]["warmth"].as_f64() > Some(70.0));
    check("--where self.hunger>40 --kind householder", &|thing| {
        thing["kind"] == "householder" && thing["props"]["hunger"].as_f64() > Some(40.0)
    });
    assert!(desk.says("show day --where self.coal>9999").ends_with("Nothing matches.\n"));
    desk.refuses("show day --kind minor", 1, "did you mean `miner`");
    desk.refuses("show day --where self.warmt>1", 1, "`warmth`");
    desk.refuses("show day --doing dig", 1, "dig_coal");
    desk.refuses("show day --csv --json", 2, "--json");
}

#[test]
fn show_writes_csv_in_which_text_is_no_formula() {
    let desk = Desk::new();
    let props = "[kind.bunker.props]\ndebt = -4\nsign = \"=1+1, \\\"cheap\\\" \"\n";
    desk.write(
        "village.toml",
        VILLAGE.replace(
            "bunker = { suffers = [\"deliver\", \"fetch\"] }",
            &format!("[kind.bunker]\nsuffers = [\"deliver\", \"fetch\"]\n{props}"),
        ),
    );
    let held = desk.json("run village.toml --for 9h --save day")["goods"]["coal"]["held"].clone();
    let table = rows(desk.says("show day --csv").as_bytes());
    assert_eq!(held, table.iter().map(|row| row["goods.coal"].parse::<u64>().unwrap()).sum::<u64>());
    let store = table.iter().find(|row| row["name"] == "store").unwrap();
    let cells = ["type", "kind", "in", "x", "y", "props.debt", "props.sign", "props.warmth"].map(|name| &store[name]);
    assert_eq!(cells, ["thing", "bunker", "village", "10", "2", "-4.0", "'=1+1, \"cheap\" ", ""]);
    assert_eq!([&table.last().unwrap()["name"], &table.last().unwrap()["type"]], ["village", "area"]);
}

#[test]
fn a_diff_tells_who_has_learned_what() {
    let (desk, manual) = (Desk::new(), include_str!("../../../docs/memory.md"));
    desk.write("brawl.toml", manual.split("```").nth(1).unwrap().trim_start_matches("toml"));
    desk.says("run brawl.toml --for 1h --save morning");
    desk.says("run brawl.toml --for 13h --save night");
    let has = |line: &str, name: &str, about: &str, check: &dyn Fn(&Value, &Value) -> bool| {
        let all = differences(&desk.json(line));
        let is_it = |it: &Value| it[0] == name && it[1].as_str().unwrap().starts_with(about) && check(&it[2], &it[3]);
        assert!(all.as_array().unwrap().iter().any(is_it), "no {about} in {all}");
    };
    has("diff morning night", "cy", "knows.bob hit ann", &|a, b| a.is_null() && b == "told by ann");
    has("diff morning night", "cy", "opinions.bob", &|a, b| a == 0 && b.as_f64() < Some(-20.0));
    has("diff morning night ann", "ann", "remembers.", &|a, b| a.is_null() && b.to_string().contains("in inn"));
}

#[test]
fn a_diff_tells_how_a_plot_has_moved_on() {
    let desk = Desk::new();
    let plot = r#"
        [plot.bonus]
        start = "owed"
        part.best = "miner-2"
        transition.pay = { from = "owed", to = "paid", after = "30m", cast = ["best"], then = ["make 1 coal in best"] }
        transition.forget = { from = "paid", to = "forgotten", after = "9d" }"#;
    desk.write("village.toml", [VILLAGE, plot].concat());
    desk.says("run village.toml --for 10m --save a");
    desk.says("run village.toml --for 50m --save b");
    let all = differences(&desk.json("diff a b"));
    let wanted = json!([
        ["bonus", "cast.best", null, ["miner-2"]],
        ["bonus", "fired.pay", 0, 1],
        ["bonus", "tokens.owed", 1, 0],
        ["bonus", "tokens.paid", 0, 1],
    ]);
    assert_eq!(Value::from_iter(all.as_array().unwrap().iter().filter(|it| it[0] == "bonus").cloned()), wanted);
}
