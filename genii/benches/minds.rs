//! What planning costs. Compare the rows of one group within one run.

#[path = "../tests/stage/mod.rs"]
mod stage;

use criterion::{Criterion, criterion_group, criterion_main};
use loci_genii::graph::Graph;
use loci_genii::planner::{Arena, Planner};
use loci_rules::Dice;
use stage::{Stage, WORKSHOP};

/// Each event turns one prop over, so that its branch of the graph is dropped and grown again by turns.
fn after_one_event(criterion: &mut Criterion) {
    const EVENTS: [(&str, &str); 5] =
        [("furnace", "hot"), ("bench", "oiled"), ("door", "opened"), ("chest", "opened"), ("lamp-1", "lit")];
    let mut group = criterion.benchmark_group("after one event");
    let mut row = |name: &str, respond: &mut dyn FnMut(&Stage)| {
        let (mut stage, mut events) = (Stage::new(WORKSHOP), EVENTS.iter().flat_map(|event| [event; 2]).cycle());
        group.bench_function(name, |bencher| {
            bencher.iter(|| {
                events.next().into_iter().for_each(|(thing, prop)| stage.flip(thing, prop));
                respond(&stage);
            });
        });
    };
    let (mut graph, mut arena) = (Graph::default(), Arena::default());
    row("repair the graph", &mut |stage| _ = stage.repair(&mut graph));
    row("build the graph again", &mut |stage| _ = stage.repair(&mut Graph::default()));
    let (plan, _) = Stage::new(WORKSHOP).plan(None, &mut arena);
    row("check the plan in hand", &mut |stage| {
        stage.as_owner(|owner| Planner::new(owner, None, &mut arena, Dice(1)).still_works(&plan, false));
        arena.clear();
    });
    row("repair it and order the steps", &mut |stage| _ = stage.plan(Some(&mut graph), &mut arena));
    row("build it and order the steps", &mut |stage| _ = stage.plan(Some(&mut Graph::default()), &mut arena));
    row("plan with no graph", &mut |stage| _ = stage.plan(None, &mut arena));
}

/// The smith performs the others too, and the bench suffers them, but none bears on a ring.
fn irrelevant_interactions(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("irrelevant interactions");
    for count in [0, 100] {
        let names: String = (0..count).map(|n| format!("\"fiddle{n}\", ")).collect();
        let rules: String =
            (0..count).map(|n| format!("[interaction.fiddle{n}]\nthen = [\"target.knob{n} += 1\"]\n")).collect();
        let knobs: String = (0..count).map(|n| format!("props.knob{n} = 0\n")).collect();
        let world = WORKSHOP
            .replace("performs = [", &format!("performs = [{names}"))
            .replace("suffers = [\"draw\"", &format!("{knobs}suffers = [{names}\"draw\""));
        let (stage, mut arena) = (Stage::new(&(world + &rules)), Arena::default());
        assert!(!stage.plan(None, &mut arena).0.is_empty());
        group.bench_function(count.to_string(), |bencher| bencher.iter(|| stage.plan(None, &mut arena)));
    }
}

criterion_group!(benches, after_one_event, irrelevant_interactions);
criterion_main!(benches);
