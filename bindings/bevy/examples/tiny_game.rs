//! A tiny game with no window. A player walks into the pub, takes over the bodies nearby, steals, sleeps, saves
//! and loads.

use std::time::Duration;

use bevy_app::ScheduleRunnerPlugin;
use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_genius_loci::genius_loci::{self as loci, Command, EventKind, Filter, Place, Simulation, Topic};
use bevy_genius_loci::*;
use bevy_math::Vec3;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use bevy_transform::prelude::*;

const FRAME: Duration = Duration::from_millis(100);
const PATIENCE: Duration = Duration::from_secs(30);
const HOUR: Duration = Duration::from_secs(3600);

fn main() -> AppExit {
    App::new()
        .add_plugins((ScheduleRunnerPlugin::default(), TimePlugin, TransformPlugin, LociPlugin::default()))
        .insert_resource(TimeUpdateStrategy::ManualDuration(FRAME))
        .add_systems(Startup, begin)
        .add_systems(
            Update,
            (
                (listen, start_acting, finish_acting),
                walk("yard", Vec3::new(0.0, 0.0, -2.5)).run_if(on_frame(1)),
                walk("pub", Vec3::new(0.2, 0.0, 0.4)).run_if(on_frame(20)),
                take_over_bodies.run_if(on_frame(40)),
                walk("pub", Vec3::new(2.8, 0.0, 4.6)).run_if(on_frame(640)),
                steal.run_if(on_frame(660)),
                hand_bodies_back.run_if(on_frame(1360)),
                walk("loft", Vec3::new(1.0, 3.0, 1.0)).run_if(on_frame(1360)),
                sleep.run_if(on_frame(1380)),
                save_and_load.run_if(on_frame(1381)),
                finish.run_if(on_frame(1400)),
            )
                .chain(),
        )
        .run()
}

/// Stands in for the person at the keyboard.
fn on_frame(frame: u32) -> impl FnMut(Local<u32>) -> bool {
    move |mut frames| {
        *frames += 1;
        *frames == frame
    }
}

/// Subscriptions are no part of a save, so a new game and a loaded one both start here.
fn plug_in(mut simulation: Simulation) -> Result<Loci> {
    simulation.subscribe(Filter::topics([Topic::Emitted, Topic::Did]))?;
    Ok(Loci::new(simulation))
}

fn begin(mut commands: Commands, mut orders: MessageWriter<LociCommand>) -> Result {
    let mut simulation = Simulation::new(&loci::Source::built_in("inn").load()?, 1);
    simulation.record_commands(true);
    commands.insert_resource(plug_in(simulation)?);
    commands.spawn((Name::new("camera"), LociObserver::of("village")));
    orders.write(LociCommand(Command::spawn("player", Place::anchor("yard", "gate"))));
    Ok(())
}

fn listen(
    mut events: MessageReader<LociEvent>,
    mut refusals: MessageReader<Refused>,
    driven: Query<&Name, With<Driven>>,
) {
    for event in events.read() {
        match &event.kind {
            EventKind::Emitted { what, .. } => println!("heard {what}"),
            EventKind::Did(deed) if driven.iter().any(|name| name.as_str() == deed.actor) => {
                println!("acted out {} by {}", deed.what, deed.actor);
            }
            _ => {}
        }
    }
    refusals.read().for_each(|refusal| println!("refused: {}", refusal.error));
}

fn walk(area: &'static str, point: Vec3) -> impl FnMut(Commands, Single<Entity, With<Player>>) {
    move |mut commands, player| {
        commands.entity(*player).insert((Transform::from_translation(point), InArea(area.into())));
    }
}

fn take_over_bodies(
    mut commands: Commands,
    loci: Res<Loci>,
    player: Single<&Actor, With<Player>>,
    others: Query<(Entity, &Actor), Without<Player>>,
) -> Result {
    let near = loci.select(&loci::Query::all().actors().near(player.id(), 8.0))?;
    let bodies: Vec<_> = others.iter().filter(|(_, actor)| near.contains(&actor.id())).collect();
    for &(entity, _) in &bodies {
        commands.entity(entity).insert(Driven::with_patience(PATIENCE));
    }
    println!("driving {} bodies", bodies.len());
    Ok(())
}

fn hand_bodies_back(mut commands: Commands, bodies: Query<Entity, With<Driven>>) {
    bodies.iter().for_each(|entity| _ = commands.entity(entity).remove::<Driven>());
}

/// When a body will be through with its intent. A real game has a navmesh and animations for this.
#[derive(Component)]
struct Through(Duration);

fn start_acting(mut commands: Commands, loci: Res<Loci>, intents: Query<(Entity, &OpenIntent), Changed<OpenIntent>>) {
    for (entity, intent) in &intents {
        commands.entity(entity).insert(Through(loci.now() + intent.takes));
    }
}

fn finish_acting(
    loci: Res<Loci>,
    frames: Res<AreaFrames>,
    mut bodies: Query<(Entity, Ref<OpenIntent>, &Through, &mut Transform)>,
    mut answers: MessageWriter<Answer>,
) {
    for (entity, intent, through, mut transform) in &mut bodies {
        if !intent.is_changed() && through.0 <= loci.now() {
            if let Some(to) = &intent.to {
                transform.translation = frames.translation(to);
            }
            answers.write(Answer::done(entity, intent.ticket));
        }
    }
}

fn steal(loci: Res<Loci>, player: Single<&Actor, With<Player>>, mut orders: MessageWriter<LociCommand>) -> Result {
    for offer in loci.offers(*player, "purse")? {
        println!("{}: {}", offer.what, offer.obstacle.as_deref().unwrap_or("possible"));
    }
    orders.write(LociCommand(Command::request(*player, "steal", "purse")));
    Ok(())
}

fn sleep(mut loci: ResMut<Loci>, player: Single<&Actor, With<Player>>) -> Result {
    loci.submit(Command::request(*player, "sleep", "cot"))?;
    let (morning, attack) = (loci.now() + 8 * HOUR, Filter::topics([Topic::Emitted]).named("attacked").about(*player));
    if loci.skip(8 * HOUR, &attack)?.is_some() {
        println!("woken at {}", loci.date());
    }
    let rest = morning - loci.now();
    Ok(loci.advance(rest)?)
}

/// A copy that was never saved, to compare with.
#[derive(Resource)]
struct Unbroken(Simulation);

fn save_and_load(mut commands: Commands, loci: Res<Loci>) -> Result {
    let mut replayed = Simulation::new(loci.world(), 1);
    replayed.replay(&loci::Script::parse(&loci.journal().unwrap_or_default())?)?;
    println!("the journal replays to the same state: {}", replayed.hash() == loci.hash());
    commands.insert_resource(Unbroken(replayed));
    commands.insert_resource(plug_in(Simulation::from_bytes(&loci.to_bytes())?)?);
    Ok(())
}

fn finish(
    loci: Res<Loci>,
    mut unbroken: ResMut<Unbroken>,
    player: Single<&ActorPosition, With<Player>>,
    mut exit: MessageWriter<AppExit>,
) -> Result {
    let since_the_load = loci.now() - unbroken.0.now();
    unbroken.0.advance(since_the_load)?;
    println!("loaded in the {} on {}", player.area, loci.date());
    println!("the loaded game goes on as the saved one would: {}", unbroken.0.hash() == loci.hash());
    exit.write(AppExit::Success);
    Ok(())
}
