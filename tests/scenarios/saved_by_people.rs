//! Files as people save them live the same life as a clean one, and what is ambiguous is refused with its cause.

use std::fs;

use genius_loci::{Event, Script, Source};

use crate::story::{STABLE, Story, mistakes};

fn history(source: Source) -> (u64, Vec<Event>) {
    let mut story = Story::of(source);
    story.observe("stalls").until("3h");
    assert_eq!(story.times_of("feed").len(), 7);
    (story.hash(), story.events)
}

fn each_line(text: &str, change: impl Fn(&str) -> String) -> String {
    text.lines().map(|line| change(line) + "\n").collect()
}

/// The stable, with accents in a name and a mark.
fn accented() -> String {
    STABLE.replace("gwen", "\"zoé\"").replace("#b.", "#é.").replace("at = \"b\"", "at = \"é\"")
}

fn apart(text: &str) -> String {
    text.replace('é', "e\u{301}")
}

#[test]
fn spacing_line_ends_and_spellings_of_time_change_nothing() {
    let is_row = |line: &str| line.starts_with('#') && line.ends_with('#');
    let variants = [
        ("trailing spaces", each_line(STABLE, |line| format!("{line} \t "))),
        ("an indent of spaces", each_line(STABLE, |line| format!("    {line}"))),
        ("an indent of tabs", each_line(STABLE, |line| format!("\t{line}"))),
        ("blank rows around the map", STABLE.replace("= \"\"\"\n", "= \"\"\"\n\n  \n").replace("#\n\"", "#\n\n\"")),
        (
            "ragged rows",
            each_line(STABLE, |line| {
                if is_row(line) && line.contains('m') { line.trim_end_matches('#') } else { line }.into()
            }),
        ),
        ("no last line end", STABLE.trim_end().into()),
        ("Windows", format!("\u{feff}{}", STABLE.replace('\n', "  \r\n"))),
        ("short hours", STABLE.replace("05:30-09:00", "5:30 – 9:00").replace("\"05:30\"", "\"5:30\"")),
        ("a time of TOML's", STABLE.replace("\"05:30\"", "05:30:00")),
        ("long units", STABLE.replace("\"5m\"", "\"5 min\"").replace("\"20s\"", "\" 20 Seconds\"")),
        ("spaces in rules", STABLE.replace("do feed(manger)", " do  feed ( manger )\u{a0}")),
    ];
    let clean = history(Source::text(STABLE));
    for (how, text) in variants {
        assert_ne!(text, STABLE, "{how}");
        assert!(history(Source::text(&text)) == clean, "{how}");
    }
}

#[test]
fn names_may_be_in_any_script() {
    for name in ["zoë", "Ждан", "馬丁", "سائس", "साईस", "말_돌보미"] {
        let text = STABLE.replace("gwen", &format!("'{name}'")).replace("[goods.oats]", &format!("[goods.'{name}s']"));
        let text = text.replace("holds.oats", &format!("holds.'{name}s'"));
        let text = text.replace("goods.oats", &format!("goods.'{name}s'")).replace("oats", &format!("{name}s"));
        let mut story = Story::of(Source::text(&text));
        story.until("10m").apply(&format!("{name}.hunger = 50")).save_and_resume().until("3h");
        assert_eq!(story.deeds_of(name).iter().filter(|deed| deed.starts_with("feed")).count(), 7, "{name}");
    }
}

#[test]
fn an_accent_is_the_same_with_its_letter_or_apart() {
    let clean = history(Source::text(&accented()));
    assert!(history(Source::text(&apart(&accented()))) == clean);
    assert!(history(Source::text(&accented().replacen('é', "e\u{301}", 1))) == clean);
    let mut story = Story::of(Source::text(&accented()).set(&apart("thing.'zoé'.props.hunger=7")));
    assert_eq!(story.number("zoé", "hunger"), 7.0);
    story.script(&apart("1m suspend zoé")).until("2m");
    assert!(story.simulation.thing(apart("zoé")).unwrap().is_suspended());
}

#[test]
fn paths_may_have_spaces_accents_and_backslashes() {
    let desk = tempfile::tempdir().unwrap();
    let folder = desk.path().join("my worlds/écurie (2)");
    let (main, rules) = STABLE.split_at(STABLE.find("[goods").unwrap());
    fs::create_dir_all(folder.join("old packs")).unwrap();
    fs::write(folder.join("world.toml"), main.replace("\"standard\"", r"'standard', 'old packs\café.toml'")).unwrap();
    fs::write(folder.join(apart("old packs/café.toml")), rules).unwrap();
    assert!(history(Source::path(&folder)) == history(Source::text(STABLE)));
}

#[test]
fn a_script_may_be_saved_in_any_of_those_ways() {
    let played = |text: &str| {
        let mut story = Story::of(Source::text(STABLE));
        story.simulation.play(&Script::parse(text).unwrap(), std::time::Duration::from_secs(7200)).unwrap();
        story.hash()
    };
    let clean = played("10m suspend gwen\n1h30m resume gwen\n");
    assert_eq!(played("\u{feff} 10 min\tsuspend  gwen \r\n\r\n90 min resume gwen # at last"), clean);
    assert_ne!(played(""), clean);
}

#[test]
fn what_is_ambiguous_or_cannot_be_seen_is_named() {
    for (clean, written, cause) in [
        ("#b....", "#b\t...", "a tab"),
        ("#b....", "#b\u{200b}....", "U+200B"),
        ("pail.oats == 0", "pail.oats\u{200b} == 0", "U+200B"),
        ("pail.oats == 0", "pail.oats == \u{feff}0", "U+FEFF"),
        ("pail.oats == 0", "pail.oats == “0”", "straight quote"),
        ("pail.oats == 0", "pail.oats == −1", "longer dash"),
        ("\"5m\"", "5", "not a duration"),
        ("\"5m\"", "\"5-10m\"", "need a unit"),
        ("\"5m\"", "\"1,5h\"", "not a duration"),
        ("05:30-09:00", "5:30am-9am", "not a time of day"),
        ("gwen =", "zoé =", "in quotes"),
        ("takes = \"5m\"", "fumble = 1.5", "at most 1"),
        ("do feed(manger)", "choose morning_feed, morning_feed", "already"),
    ] {
        let found = mistakes(Source::text(&STABLE.replacen(clean, written, 1)).load());
        assert!(found[0].to_string().contains(cause), "{written}: {}", found[0]);
    }
    let desk = tempfile::tempdir().unwrap();
    fs::write(desk.path().join("world.toml"), b"[world]\nname = 'Caf\xe9'").unwrap();
    assert!(mistakes(Source::path(desk.path()).load())[0].message().contains("line 2 is not UTF-8"));
}
