//! From a command's names to the engine's ids. Whether it can apply is for the engine to say.

use loci_engine::query::compile;
use loci_engine::{Barrier, Command, Control, Spawning};
use loci_rules::spelling::composed;
use loci_rules::{Duration, GoalId, InteractionId, KindId, RoleId, ThingId};

use super::{Order, Plain, Spawn};
use crate::names::{Names, position_of};
use crate::{Error, Ref};

impl Order {
    pub(crate) fn resolve(&self, names: Names) -> Result<Command, Error> {
        let rules = &names.realm.world().rules;
        let handle = |actor, control| Ok::<_, Error>(Command::Control(names.find(actor, "actor")?, control));
        let things =
            |all: &[Ref]| all.iter().map(|thing| names.find(thing, "area or thing")).collect::<Result<Vec<_>, _>>();
        Ok(match self {
            Self::Do(effect) if effect.contains(['\n', '\r']) => {
                return Err(Error::Command("an effect is one line".into()));
            }
            Self::Do(effect) => Command::Effect(effect.clone()),
            Self::Set(setting) => match setting.effect(names)? {
                (effect, Some(text)) => Command::EffectQuoting(effect, text),
                (effect, None) => Command::Effect(effect),
            },
            Self::Goal { actor, goal, gives } => {
                let actor = names.find(actor, "actor")?;
                let goal = GoalId::at(position_of("goal", goal, rules.goals.iter().map(|goal| &goal.name))?);
                Command::Goal { actor, goal, posts: *gives }
            }
            Self::Observe(place, radius) => {
                place.in_area(names).map(|(area, at)| Command::Observe(area, at, *radius))?
            }
            Self::Detail(detail) => Command::Detail(detail.inner()),
            Self::Spawn(spawn @ Spawn { kind, place, name, values }) => {
                let id = KindId::at(position_of("kind", kind, rules.kinds.iter().map(|kind| &kind.name))?);
                if rules.kind(id).is_abstract || !loci_rules::syntax::is_name(kind) {
                    return Err(Error::Command(format!("`{kind}` is not a kind that a thing can be of")));
                }
                spawn.check_spelling().map_err(Error::Command)?;
                compile::first_values(names.realm, id, values).map_err(Error::Command)?;
                let name = name.as_deref().map(|name| composed(name).to_string());
                Command::Spawn(Spawning { kind: id, place: place.resolve(names)?, name, values: values.clone() })
            }
            Self::Teleport(thing, place) => Command::Teleport(names.find(thing, "thing")?, place.resolve(names)?),
            Self::Report(actor, place) => handle(actor, Control::Report(place.in_area(names)?.1))?,
            Self::Barrier { ends, blocks } => match things(ends)?[..] {
                [gate] => Command::Barrier(Barrier::new(gate, ThingId::NONE), *blocks),
                [one, other] => Command::Barrier(Barrier::new(one, other), *blocks),
                _ => return Err(Error::Command("name two areas, or one thing with `passable`".into())),
            },
            Self::Drive(actor, patience) => {
                let millis =
                    i64::try_from(patience.as_millis()).ok().filter(|millis| (1..=Duration::MAX.0).contains(millis));
                handle(
                    actor,
                    Control::Drive(Duration(
                        millis.ok_or_else(|| Error::Command("patience must be from 1ms to 10,000 years".into()))?,
                    )),
                )?
            }
            &Self::Answer { ref actor, ticket, succeeded } => handle(actor, Control::Answer { ticket, succeeded })?,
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
                handle(player, Control::Request(id, things(cast)?))?
            }
            Self::Travel(player, to) => handle(player, Control::Travel(names.find(to, "area or thing")?))?,
            Self::Role(player, role, site) => {
                let role = RoleId::at(position_of("role", role, rules.roles.iter().map(|role| &role.name))?);
                let site = site.as_ref().map(|site| names.find(site, "area or thing")).transpose()?;
                handle(player, site.map_or(Control::Quit(role), |site| Control::Join(role, site)))?
            }
            Self::Show(actor, seen) => handle(actor, Control::See(Some(things(seen)?)))?,
            Self::On(Plain::Leave, area) => Command::Leave(names.area(area)?),
            Self::On(Plain::Pin, area) => Command::Pin(names.area(area)?),
            Self::On(Plain::Unpin, area) => Command::Unpin(names.area(area)?),
            Self::On(Plain::Suspend, actor) => handle(actor, Control::Suspend)?,
            Self::On(Plain::Resume, actor) => handle(actor, Control::Resume)?,
            Self::On(Plain::Release, actor) => handle(actor, Control::Release)?,
            Self::On(Plain::Cancel, actor) => handle(actor, Control::Cancel)?,
            Self::On(Plain::Unshow, actor) => handle(actor, Control::See(None))?,
        })
    }
}
