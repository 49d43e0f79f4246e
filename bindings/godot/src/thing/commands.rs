//! The commands that are given to one thing.

use genius_loci::inspect::Settlement;
use genius_loci::{Command, Id, Place, Ref, Simulation, Thing};
use godot::global::Error as Code;
use godot::prelude::*;

use super::LociThing;
use crate::fault::Fault;
use crate::simulation::LociSimulation;
use crate::values::{self, described};

#[godot_api(secondary)]
impl LociThing {
    /// Sets a prop to a bool, a number, a text, a `LociThing` or `null`.
    #[func]
    fn set_prop(&self, prop: GString, value: Variant) -> Code {
        self.command(|_, id| Ok(Command::set(id, &prop.to_string(), values::new_value(&value)?)))
    }

    /// Makes or uses as much of a good as leaves it with this amount.
    #[func]
    fn set_goods(&self, good: GString, amount: i64) -> Code {
        self.command(|_, id| Ok(Command::set_goods(id, &good.to_string(), amount.cast_unsigned())))
    }

    /// Puts it anywhere at once, with all that it holds.
    #[func]
    fn teleport(&self, place: Variant) -> Code {
        self.command(|_, id| Ok(Command::teleport(id, described::<Place>(&place)?)))
    }

    /// Gives an actor a goal until it has been seen to.
    #[func]
    fn give_goal(&self, goal: GString) -> Code {
        self.command(|_, id| Ok(Command::give_goal(id, &goal.to_string())))
    }

    /// Stops an actor where it is, as for a dialogue.
    #[func]
    fn suspend(&self) -> Code {
        self.command(|_, id| Ok(Command::suspend(id)))
    }

    /// Lets a suspended actor go on.
    #[func]
    fn resume(&self) -> Code {
        self.command(|_, id| Ok(Command::resume(id)))
    }

    /// Has a player start an interaction that `get_offers` has with no obstacle.
    #[func]
    fn request(&self, interaction: GString, target: Variant) -> Code {
        self.command(|_, id| Ok(Command::request(id, &interaction.to_string(), described::<Ref>(&target)?)))
    }

    /// Breaks off what an actor or a player has in hand.
    #[func]
    fn cancel(&self) -> Code {
        self.command(|_, id| Ok(Command::cancel(id)))
    }

    /// Gives a player a role at a site in the same room, such as `customer` at a bar.
    #[func]
    fn join(&self, role: GString, site: Variant) -> Code {
        self.command(|_, id| Ok(Command::join(id, &role.to_string(), described::<Ref>(&site)?)))
    }

    /// Has a player give up a role.
    #[func]
    fn quit(&self, role: GString) -> Code {
        self.command(|_, id| Ok(Command::quit(id, &role.to_string())))
    }

    /// Has a player make its own way to an area or a thing, by roads if need be. A `report` ends the journey.
    #[func]
    fn travel(&self, to: Variant) -> Code {
        self.command(|_, id| Ok(Command::travel(id, described::<Ref>(&to)?)))
    }

    /// Says where a player or a driven body now is. It may be called each frame, since only a new place is passed on.
    /// A player who is in another settlement is teleported there, and a body is kept to the map that it is on.
    #[func]
    fn report(&self, place: Variant) -> Code {
        match self.ask(|simulation, thing| report(simulation, thing, described(&place)?)) {
            Ok(command) => command.map_or(Code::OK, |command| self.command(|_, _| Ok(command))),
            Err(fault) => self.complain(fault),
        }
    }

    /// Takes over an actor's body, as a `LociBody` does. It is handed back if an intent takes `patience` more seconds
    /// of the world's time than the simulation would, with no new place reported.
    #[func]
    fn drive(&self, patience: f64) -> Code {
        self.command(|_, id| Ok(Command::drive(id, values::seconds(patience)?)))
    }

    /// Hands a body back.
    #[func]
    fn release(&self) -> Code {
        self.command(|_, id| Ok(Command::release(id)))
    }

    /// Answers an intent: the body has arrived, or has finished its interaction.
    #[func]
    fn done(&self, ticket: i64) -> Code {
        self.command(|_, id| Ok(Command::done(id, ticket.try_into().unwrap_or(0))))
    }

    /// Answers an intent: the body could not do it, and its actor tries another way.
    #[func]
    fn fail(&self, ticket: i64) -> Code {
        self.command(|_, id| Ok(Command::fail(id, ticket.try_into().unwrap_or(0))))
    }
}

/// `None` if it is there already.
fn report(simulation: &Simulation, thing: Thing, place: Place) -> Result<Option<Command>, Fault> {
    let (here, mut there) = (thing.position(), simulation.locate(place)?);
    let is_abroad = Settlement::of(&simulation.thing(&there.area)?).index() != Settlement::of(&thing).index();
    match &here {
        Some(_) if is_abroad && thing.is_player() => return Ok(Some(Command::teleport(thing.id(), &there))),
        Some(here) if is_abroad => there = simulation.locate(Place::near(&here.area, there.point))?,
        _ => {}
    }
    Ok((here.as_ref() != Some(&there)).then(|| Command::report(thing.id(), &there)))
}

impl LociThing {
    fn command(&self, make: impl FnOnce(&Simulation, Id) -> Result<Command, Fault>) -> Code {
        match self.id().and_then(|id| Ok((id, self.node()?))) {
            Ok((id, node)) => {
                LociSimulation::command(&node, |simulation| make(simulation, id)).err().unwrap_or(Code::OK)
            }
            Err(fault) => self.complain(fault),
        }
    }
}
