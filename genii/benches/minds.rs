//! What planning costs. Compare the rows of one group within one run.

#[path = "../tests/stage/mod.rs"]
#[allow(dead_code, reason = "the planner's tests share this stage, and use more of it")]
mod stage;

use criterion::{Criterion, criterion_group, criterion_main};
use loci_genii::planner::Arena;
use stage::{Stage, WORKSHOP};

/// Each event turns one prop over, and the next turns it back. The door and the chest spoil the plan each time.
fn after_one_event(criterion: &mut Criterion) {
    const EVENTS: [(&str, &str); 5] =
        [("door", "opened"), ("chest", "opened"), ("furnace", "hot"), ("bench", "oiled"), ("lamp-1", "lit")];
    for (title, events) in [("after one event", &EVENTS[..]), ("after one that spoils the plan", &EVENTS[..2])] {
        let mut group = criterion.benchmark_group(title);
        for (name, mends) in [("check the plan and mend it", true), ("make a new plan", false)] {
            let (mut stage, mut arena) = (Stage::new(WORKSHOP), Arena::default());
            let (mut plan, mut events) = (stage.plan(&mut arena), events.iter().flat_map(|event| [event; 2]).cycle());
            group.bench_function(name, |bencher| {
                bencher.iter(|| {
                    events.next().into_iter().for_each(|(thing, prop)| stage.flip(thing, prop));
                    if !(mends && (stage.works(&plan, &mut arena) || stage.mend(&mut plan, &mut arena))) {
                        plan = stage.plan(&mut arena);
                    }
                });
            });
        }
    }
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
        assert!(!stage.plan(&mut arena).is_empty());
        group.bench_function(count.to_string(), |bencher| bencher.iter(|| stage.plan(&mut arena)));
    }
}

criterion_group!(benches, after_one_event, irrelevant_interactions);
criterion_main!(benches);
