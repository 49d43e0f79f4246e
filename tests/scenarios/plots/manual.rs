//! The example of `docs/instances.md`, through the command.

use crate::command::Desk;

const PAGE: &str = include_str!("../../../docs/instances.md");

fn blocks(language: &str) -> Vec<&'static str> {
    PAGE.split(&format!("```{language}\n")).skip(1).map(|rest| rest.split_once("```").unwrap().0).collect()
}

fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("orchards.toml", blocks("toml")[0]);
    desk
}

#[test]
fn the_manuals_orchards_go_as_it_says() {
    let desk = desk();
    assert!(!desk.says("check orchards.toml").contains("warning"));
    desk.says("run orchards.toml --for 30d13h --save orchards.loci");
    let shown = desk.says("show orchards.loci");
    assert!(shown.contains(blocks("text")[0]), "{shown}");
    let why = desk.says("why orchards.loci scrumper-1");
    assert!(why.contains(blocks("text")[1]), "{why}");
    let plots = &desk.json("show orchards.loci orchard-2")["plots"];
    assert_eq!(plots["ripening"]["instances"][0]["site"], "orchard-2");
    assert_eq!(plots["ripening"]["instances"].as_array().unwrap().len(), 1);
}

#[test]
fn a_batch_tracks_a_plot_s_places() {
    let desk = desk();
    desk.says("batch orchards.toml --seeds 1 --for 30d13h --no-snapshots --sample 40d --out out --track n=plot.case.fined+2*plot.case.open");
    desk.says("run orchards.toml --seed 1 --for 30d13h --save s");
    let places = &desk.json("show s")["plots"]["case"]["places"];
    let wanted = places["fined"].as_u64().unwrap() + 2 * places["open"].as_u64().unwrap();
    let table = String::from_utf8(desk.files("out")["tracked.csv"].clone()).unwrap();
    assert!(wanted > 0 && table.lines().last().unwrap().ends_with(&format!(",n,{wanted}.0,")), "{table}");
    for (name, said) in [("plot.case.find", "did you mean `fined`?"), ("plot.cas.fined", "did you mean `case`?")] {
        let output = desk.call(&format!("batch orchards.toml --seeds 1 --out other --track {name}"));
        assert!(String::from_utf8_lossy(&output.stderr).contains(said), "{output:?}");
    }
}
