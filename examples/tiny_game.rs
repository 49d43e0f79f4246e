//! A tiny game loop. A player walks into the pub, takes over the bodies nearby, steals, sleeps, saves and loads.
//!
//! The samples in `bindings/` give the same commands in the same frames, and print the same hash.

use std::time::Duration;

use genius_loci::{Command, Error, EventKind, Filter, Id, Intent, Place, Query, Simulation, Source, Topic};

const FRAME: Duration = Duration::from_millis(100);
const PATIENCE: Duration = Duration::from_secs(30);
const HOUR: Duration = Duration::from_secs(3600);

struct Game {
    world: Simulation,
    /// What each body is acting out, and when it will be through. A real game has a navmesh and animations for this.
    acting: Vec<(Intent, Duration)>,
}

impl Game {
    fn frame(&mut self) -> Result<(), Error> {
        self.world.advance(FRAME)?;
        let now = self.world.now();
        for event in self.world.drain_events() {
            match event.kind {
                EventKind::Intent(intent) => {
                    let through = now + intent.takes;
                    self.acting.push((intent, through));
                }
                EventKind::Cancelled { actor, ticket, .. } => {
                    self.acting.retain(|(intent, _)| (&intent.actor, intent.ticket) != (&actor, ticket));
                }
                EventKind::Emitted { what, .. } => println!("heard {what}"),
                _ => {}
            }
        }
        for (intent, _) in self.acting.extract_if(.., |(_, through)| *through <= now) {
            // An answer just given may have changed another's mind.
            if self.world.thing(&intent.actor)?.intent().is_some_and(|open| open.ticket == intent.ticket) {
                if let Some(to) = &intent.to {
                    self.world.submit(Command::report(&intent.actor, Place::near(&to.area, to.point)))?;
                }
                self.world.submit(Command::done(&intent.actor, intent.ticket))?;
            }
        }
        Ok(())
    }

    fn play(&mut self, seconds: u32) -> Result<(), Error> {
        (0..seconds * 10).try_for_each(|_| self.frame())
    }

    fn walk(&mut self, player: Id, area: &str, point: [f64; 3]) -> Result<(), Error> {
        self.world.submit(Command::report(player, Place::near(area, point)))?;
        self.play(2)
    }
}

fn main() -> Result<(), Error> {
    let inn = Source::built_in("inn").load()?;
    let mut game = Game { world: Simulation::new(&inn, 1), acting: Vec::new() };
    game.world.record_commands(true);
    game.world.subscribe(Filter::topics([Topic::Intent, Topic::Cancelled, Topic::Emitted]))?;
    game.world.observe("village")?;
    let spawned = game.world.submit(Command::spawn("player", Place::anchor("yard", "gate")))?;
    let player = spawned.expect("a spawn returns its id");

    game.walk(player, "yard", [0.0, 0.0, -2.5])?;
    game.walk(player, "pub", [0.2, 0.0, 0.4])?;
    let mut bodies = game.world.select(&Query::all().actors().near(player, 8.0))?;
    bodies.retain(|&body| body != player);
    for &body in &bodies {
        game.world.submit(Command::drive(body, PATIENCE))?;
    }
    println!("driving {} bodies", bodies.len());
    game.play(60)?;

    game.walk(player, "pub", [2.8, 0.0, 4.6])?;
    for offer in game.world.offers(player, "purse")? {
        println!("{}: {}", offer.what, offer.obstacle.as_deref().unwrap_or("possible"));
    }
    game.world.submit(Command::request(player, "steal", "purse"))?;
    game.play(70)?;
    for &body in &bodies {
        game.world.submit(Command::release(body))?;
    }

    game.walk(player, "loft", [1.0, 3.0, 1.0])?;
    game.world.submit(Command::request(player, "sleep", "cot"))?;
    let (bedtime, attack) = (game.world.now(), Filter::topics([Topic::Emitted]).named("attacked").about(player));
    if game.world.skip(8 * HOUR, &attack)?.is_some() {
        println!("woken at {}", game.world.date());
    }
    game.world.advance(bedtime + 8 * HOUR - game.world.now())?;

    let mut loaded = Simulation::from_bytes(&game.world.to_bytes())?;
    loaded.advance(HOUR)?;
    println!("hash {:016x}", loaded.hash());

    let mut replayed = Simulation::new(&inn, 1);
    replayed.replay(&genius_loci::Script::parse(&game.world.journal().unwrap_or_default())?)?;
    assert_eq!(replayed.hash(), game.world.hash(), "a journal replays to the same state");
    Ok(())
}
