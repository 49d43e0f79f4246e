//! From a command's names to the engine's ids, and then into the engine.

use loci_engine::{Barrier, EffectError, Engine, Handling};
use loci_rules::{Duration, InteractionId, KindId, Location, Place, ThingId};

use super::{Order, Plain};
use crate::names::{Names, position_of, with_help};
use crate::{Detail, Error, Ref};

/// A command whose names all exist. Whether it can apply is yet to be seen.
pub(crate) enum Resolved {
    Effect(String),
    Observe(ThingId, Location, u32),
    Leave(ThingId),
    Pin(ThingId),
    Unpin(ThingId),
    Detail(Detail),
    Spawn(KindId, Place),
    Teleport(ThingId, Place),
    Barrier(Barrier, bool),
    Handle(ThingId, Handling),
}

impl Order {
    pub(crate) fn resolve(&self, names: Names) -> Result<Resolved, Error> {
        let rules = &names.engine.world().rules;
        let handle = |actor, handling| Ok::<_, Error>(Resolved::Handle(names.find(actor, "actor")?, handling));
        let things =
            |all: &[Ref]| all.iter().map(|thing| names.find(thing, "area or thing")).collect::<Result<Vec<_>, _>>();
        Ok(match self {
            Self::Do(effect) if effect.contains(['\n', '\r']) => {
                return Err(Error::Command("an effect is one line".into()));
            }
            Self::Do(effect) => Resolved::Effect(effect.clone()),
            Self::Goal { actor, goal, .. } => {
                names.find(actor, "actor")?;
                position_of("goal", goal, rules.goals.iter().map(|goal| &goal.name))?;
                Resolved::Effect(self.spell(names).trim_start_matches("do ").into())
            }
            Self::Observe(place, radius) => {
                place.in_area(names).map(|(area, at)| Resolved::Observe(area, at, *radius))?
            }
            Self::Detail(detail) => Resolved::Detail(*detail),
            Self::Spawn(kind, place) => {
                let id = KindId::at(position_of("kind", kind, rules.kinds.iter().map(|kind| &kind.name))?);
                if rules.kind(id).is_abstract || !loci_rules::syntax::is_name(kind) {
                    return Err(Error::Command(format!("`{kind}` is not a kind that a thing can be of")));
                }
                Resolved::Spawn(id, place.resolve(names)?)
            }
            Self::Teleport(thing, place) => Resolved::Teleport(names.find(thing, "thing")?, place.resolve(names)?),
            Self::Report(actor, place) => handle(actor, Handling::Report(place.in_area(names)?.1))?,
            Self::Barrier { ends, blocks } => match things(ends)?[..] {
                [gate] => Resolved::Barrier(Barrier::new(gate, ThingId::NONE), *blocks),
                [one, other] => Resolved::Barrier(Barrier::new(one, other), *blocks),
                _ => return Err(Error::Command("name two areas, or one thing with `passable`".into())),
            },
            Self::Drive(actor, patience) => {
                let millis =
                    i64::try_from(patience.as_millis()).ok().filter(|millis| (1..=Duration::MAX.0).contains(millis));
                handle(
                    actor,
                    Handling::Drive(Duration(
                        millis.ok_or_else(|| Error::Command("patience must be from 1ms to 10,000 years".into()))?,
                    )),
                )?
            }
            &Self::Answer { ref actor, ticket, succeeded } => handle(actor, Handling::Answer { ticket, succeeded })?,
            Self::Request(player, interaction, cast) => {
                let id = InteractionId::at(position_of(
                    "interaction",
                    interaction,
                    rules.interactions.iter().map(|rule| &rule.name),
                )?);
                let others = rules.interaction(id).with.len();
                if !(1..=1 + others).contains(&cast.len()) {
                    return Err(Error::Command(format!(
                        "`{interaction}` takes a target, and at most {others} further participants"
                    )));
                }
                handle(player, Handling::Request(id, things(cast)?))?
            }
            Self::Show(actor, seen) => handle(actor, Handling::See(Some(things(seen)?)))?,
            Self::On(Plain::Leave, area) => Resolved::Leave(names.area(area)?),
            Self::On(Plain::Pin, area) => Resolved::Pin(names.area(area)?),
            Self::On(Plain::Unpin, area) => Resolved::Unpin(names.area(area)?),
            Self::On(Plain::Suspend, actor) => handle(actor, Handling::Suspend)?,
            Self::On(Plain::Resume, actor) => handle(actor, Handling::Resume)?,
            Self::On(Plain::Release, actor) => handle(actor, Handling::Release)?,
            Self::On(Plain::Cancel, actor) => handle(actor, Handling::Cancel)?,
            Self::On(Plain::Unshow, actor) => handle(actor, Handling::See(None))?,
        })
    }
}

impl Resolved {
    /// Returns what has been spawned.
    pub(crate) fn carry_out(self, engine: &mut Engine) -> Result<Option<ThingId>, String> {
        let world = engine.world().clone();
        let name = |thing| world.atlas.name(thing);
        match self {
            Self::Effect(effect) => engine.apply(&effect).map_err(|error| match error {
                EffectError::Syntax(error) => with_help(error.message, error.help),
                EffectError::Refused(cause) => format!("this effect cannot apply: {cause}"),
            })?,
            Self::Observe(area, at, radius) => engine.observe(area, at, radius),
            Self::Leave(area) if engine.membrane().observers.iter().all(|observer| observer.area != area) => {
                return Err(format!("nobody is observing `{}`", name(area)));
            }
            Self::Leave(area) => _ = engine.move_membrane(|membrane| membrane.leave(area)),
            Self::Pin(area) => engine.move_membrane(|membrane| membrane.pins.push(area)),
            Self::Unpin(area) if !engine.membrane().pins.contains(&area) => {
                return Err(format!("`{}` is not pinned", name(area)));
            }
            Self::Unpin(area) => _ = engine.move_membrane(|membrane| membrane.unpin(area)),
            Self::Detail(detail) if engine.membrane().detail == detail.inner() => {}
            Self::Detail(detail) => engine.set_detail(detail.inner()),
            Self::Spawn(kind, place) => return engine.spawn(kind, place).map(Some),
            Self::Teleport(thing, place) => engine.teleport(thing, place)?,
            Self::Barrier(barrier, blocks) => engine.set_barrier(barrier, blocks)?,
            Self::Handle(actor, handling) => {
                engine.handle(actor, handling).map_err(|cause| format!("`{}` {cause}", name(actor)))?
            }
        }
        Ok(None)
    }
}
