//! A simulation on a thread of its own.

use std::sync::mpsc::channel;
use std::time::Duration;

use genius_loci::{Command, Notice, Runner, Simulation};

use crate::game::{belfry, line};
use crate::story::{Story, span};

fn start() -> Runner<Duration> {
    Runner::start(Story::of(belfry()).simulation, Simulation::now).unwrap()
}

#[test]
fn a_runner_gives_the_history_and_the_events_of_a_simulation_without_one() {
    let (runner, mut story) = (start(), Story::of(belfry()));
    for command in ["observe tower", "suspend anna", "resume anna", "spawn ringer in shed"] {
        runner.advance(span("4s"));
        runner.submit(line(command));
        story.advance(span("4s")).say(command);
    }
    runner.advance(span("1h"));
    assert_eq!(runner.call(|simulation| simulation.hash()).wait().unwrap(), story.advance(span("1h")).hash());
    assert_eq!(*runner.view(), span("1h16s"));
    let event = |notice| if let Notice::Event(event) = notice { event } else { panic!("{notice:?}") };
    assert_eq!(runner.notices().map(event).collect::<Vec<_>>(), story.events);
}

#[test]
fn the_game_does_not_wait_while_the_simulation_is_busy() {
    let (runner, (go_on, held), (has_begun, begun)) = (start(), channel::<()>(), channel());
    runner.advance(span("1s"));
    let pending = runner.call(move |simulation| {
        has_begun.send(()).unwrap();
        held.recv().unwrap();
        simulation.now()
    });
    begun.recv().unwrap();
    runner.advance(span("1m"));
    runner.submit(Command::suspend("anna"));
    assert_eq!((*runner.view(), runner.backlog(), pending.take()), (span("1s"), 2, None));
    assert_eq!(runner.notices().count(), 1);
    go_on.send(()).unwrap();
    assert_eq!(pending.wait().unwrap(), span("1s"));
    let (simulation, notices) = runner.stop().unwrap();
    assert!(
        simulation.now() == span("1m1s") && simulation.thing("anna").unwrap().is_suspended() && !notices.is_empty()
    );
}

#[test]
fn what_is_refused_comes_back_as_a_notice_and_the_runner_goes_on() {
    let runner = start();
    runner.submit(Command::resume("anna"));
    runner.advance(Duration::MAX);
    runner.advance(span("1s"));
    let (simulation, notices) = runner.stop().unwrap();
    let [Notice::Refused(Some(command), cause), Notice::Refused(None, _), Notice::Event(_)] = &notices[..] else {
        panic!("{notices:?}")
    };
    assert_eq!((command, cause.to_string()), (&Command::resume("anna"), "`anna` is not suspended".into()));
    assert_eq!(simulation.now(), span("1s"));
}

#[test]
fn after_a_panic_in_the_hosts_own_code_nobody_waits_for_ever() {
    let runner = start();
    let (broken, later) = (runner.call(|_| -> () { panic!("the game's own fault") }), runner.call(|_| ()));
    assert!(broken.wait().is_err() && later.wait().is_err() && runner.call(|_| ()).wait().is_err());
    assert!(runner.view().is_zero() && runner.stop().is_err());
}
