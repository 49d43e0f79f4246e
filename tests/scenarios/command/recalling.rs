//! `loci recall`, `loci history`, and the example of `docs/memory.md`.

use serde_json::json;

use super::Desk;
use crate::story::HAMLETS;

const PAGE: &str = include_str!("../../../docs/memory.md");

fn first_block(language: &str) -> &'static str {
    PAGE.split_once(&format!("```{language}\n")).unwrap().1.split_once("```").unwrap().0
}

#[test]
fn the_manuals_brawl_goes_as_it_says() {
    let desk = Desk::new();
    desk.write("brawl.toml", first_block("toml"));
    desk.says("run brawl.toml --for 1d --save brawl.loci");
    assert_eq!(desk.says("recall brawl.loci cy --about bob"), first_block("text"));
    desk.says("resume brawl.loci --for 20d --events log");
    let events = desk.events("log");
    let call = events.iter().find(|event| event["actor"] == "cy" && event["target"] == "bob").unwrap();
    assert_eq!(call["t"].as_u64().unwrap() / 86_400_000, 15);
}

#[test]
fn questions_go_by_the_worlds_clock() {
    let desk = Desk::new();
    desk.write("hamlets.toml", HAMLETS);
    desk.says("run hamlets.toml --for 1d2h --save s");
    let at_nine = desk.json("recall s ann --in inn_room --at 21:00");
    assert_eq!(at_nine["episodes"][0]["with"][0]["actor"], "cy");
    assert_eq!(desk.json("recall s ann --in inn_room --day today --at 21:00")["episodes"], json!([]));
    assert_eq!(desk.says("recall s ann --day yesterday").lines().count(), 3);
    assert_eq!(desk.json("recall s ann --day 1"), desk.json("recall s ann --day yesterday"));
    for (line, status, said) in [
        ("recall s ann --day 1 --at 05:00", 1, "before the world began"),
        ("recall s anne", 1, "`ann`"),
        ("recall s poker", 1, "not an actor"),
        ("recall s ann --at 25:00", 2, "such as 22:00"),
    ] {
        let output = desk.call(line);
        assert_eq!(output.status.code(), Some(status), "{line}");
        assert!(String::from_utf8_lossy(&output.stderr).contains(said), "{line}: {output:?}");
    }
}

#[test]
fn a_history_comes_in_words_and_as_json() {
    let desk = Desk::new();
    desk.write("brawl.toml", first_block("toml"));
    desk.says("run brawl.toml --for 1d --save s");
    assert_eq!(desk.says("history s"), "On day 1, in yard, bob hit ann.\n");
    assert_eq!(desk.says("history s inn"), "Nobody remembers anything notable of inn.\n");
    let event = &desk.json("history s ann --only brawl")["events"][0];
    assert_eq!((&event["parts"], &event["known_by"]), (&json!({ "doer": "bob", "victim": "ann" }), &json!(3)));
    for (line, said) in [("history s anne", "`ann`"), ("history s --only brawls", "these are: brawl")] {
        let output = desk.call(line);
        assert_eq!(output.status.code(), Some(1), "{line}");
        assert!(String::from_utf8_lossy(&output.stderr).contains(said), "{line}: {output:?}");
    }
}
