//! Commands: all that a host can do to a running world.

mod detail;
mod resolve;
mod setting;
mod spawn;
mod text;

use std::time::Duration;

use crate::{Place, Ref};

pub use detail::Detail;
pub use setting::NewValue;
use setting::{Field, Setting};
pub use spawn::Spawn;
pub(crate) use text::{VERBS, without_comment};

/// Something to [`submit`](crate::Simulation::submit). It also parses from a script's line without the time.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Command(pub(crate) Order);

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Order {
    Do(String),
    Set(Setting),
    Goal {
        actor: Ref,
        goal: String,
        gives: bool,
    },
    Observe(Place, u32),
    Detail(Detail),
    Spawn(Spawn),
    Teleport(Ref, Place),
    Report(Ref, Place),
    Barrier {
        ends: Vec<Ref>,
        blocks: bool,
    },
    Drive(Ref, Duration),
    Answer {
        actor: Ref,
        ticket: u32,
        succeeded: bool,
    },
    Request(Ref, String, Vec<Ref>),
    Show(Ref, Vec<Ref>),
    Travel(Ref, Ref),
    /// With no site, the role is given up.
    Role(Ref, String, Option<Ref>),
    On(Plain, Ref),
}

/// The commands that name one area or actor and no more.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Plain {
    Leave,
    Pin,
    Unpin,
    Suspend,
    Resume,
    Release,
    Cancel,
    Unshow,
}

fn refs(things: impl IntoIterator<Item = impl Into<Ref>>) -> Vec<Ref> {
    things.into_iter().map(Into::into).collect()
}

impl Command {
    /// Any effect, such as `make 5 coal in village-1/shop/counter`. It overrides claims.
    pub fn effect(text: &str) -> Self {
        Self(Order::Do(text.into()))
    }

    /// Sets a prop to a number, a truth, a text or a thing, within its `min` and `max`. A text is never read as a rule.
    pub fn set(thing: impl Into<Ref>, prop: &str, value: impl Into<NewValue>) -> Self {
        Self::setting(thing.into(), prop, Field::PropOrGood, value.into())
    }

    /// Sets the number that one thing has toward another, for a prop with `toward`.
    pub fn set_toward(thing: impl Into<Ref>, prop: &str, other: impl Into<Ref>, number: f64) -> Self {
        Self::setting(thing.into(), prop, Field::Toward(other.into()), number.into())
    }

    /// Makes or uses as much of a good as leaves a thing with this amount. It overrides claims, but not what it `holds`.
    pub fn set_goods(thing: impl Into<Ref>, good: &str, amount: u64) -> Self {
        Self::setting(thing.into(), good, Field::Good, (amount as f64).into())
    }

    fn setting(owner: Ref, name: &str, field: Field, value: NewValue) -> Self {
        Self(Order::Set(Setting { owner, name: name.into(), field, value }))
    }

    /// Gives an actor a goal until it has been seen to.
    pub fn give_goal(actor: impl Into<Ref>, goal: &str) -> Self {
        Self(Order::Goal { actor: actor.into(), goal: goal.into(), gives: true })
    }

    /// Has an actor give up a goal until it is next given or becomes active.
    pub fn drop_goal(actor: impl Into<Ref>, goal: &str) -> Self {
        Self(Order::Goal { actor: actor.into(), goal: goal.into(), gives: false })
    }

    /// Adds an observer of an area and all that is in it, and of every area within `radius` tiles along the route.
    /// To move it, add the new one and then [`leave`](Command::leave) the old.
    pub fn observe(from: impl Into<Place>, radius: u32) -> Self {
        Self(Order::Observe(from.into(), radius))
    }

    /// Takes the oldest observer away from an area.
    pub fn leave(area: impl Into<Ref>) -> Self {
        Self(Order::On(Plain::Leave, area.into()))
    }

    /// Keeps an area and all that is in it in full detail with nobody looking, for the sake of a story.
    pub fn pin(area: impl Into<Ref>) -> Self {
        Self(Order::On(Plain::Pin, area.into()))
    }

    /// Takes one pin out of an area.
    pub fn unpin(area: impl Into<Ref>) -> Self {
        Self(Order::On(Plain::Unpin, area.into()))
    }

    /// Refines or coarsens the whole world, or leaves that to the observers.
    pub fn detail(detail: Detail) -> Self {
        Self(Order::Detail(detail))
    }

    /// Brings a new thing of a kind into the world. Submitting it returns the thing's id. A [`Spawn`] can say more.
    pub fn spawn(kind: &str, place: impl Into<Place>) -> Self {
        Spawn::new(kind, place).into()
    }

    /// Puts a thing anywhere at once, with all that it holds.
    pub fn teleport(thing: impl Into<Ref>, to: impl Into<Place>) -> Self {
        Self(Order::Teleport(thing.into(), to.into()))
    }

    /// Stops an actor where it is, as for a dialogue. It keeps its roles and claims, and its needs go on growing.
    pub fn suspend(actor: impl Into<Ref>) -> Self {
        Self(Order::On(Plain::Suspend, actor.into()))
    }

    /// Lets a suspended actor go on from where it stopped.
    pub fn resume(actor: impl Into<Ref>) -> Self {
        Self(Order::On(Plain::Resume, actor.into()))
    }

    /// Blocks the paths between two areas, both ways, or with one name, a thing that has `passable`.
    pub fn block(ends: impl IntoIterator<Item = impl Into<Ref>>) -> Self {
        Self(Order::Barrier { ends: refs(ends), blocks: true })
    }

    /// Undoes a [`block`](Command::block) of the same ends.
    pub fn unblock(ends: impl IntoIterator<Item = impl Into<Ref>>) -> Self {
        Self(Order::Barrier { ends: refs(ends), blocks: false })
    }

    /// Takes over an actor's body. From now on each walk and interaction is an [`Intent`](crate::Intent) to be answered.
    /// If one takes `patience` longer than it would in the simulation, with no new position, the body is handed back.
    pub fn drive(actor: impl Into<Ref>, patience: Duration) -> Self {
        Self(Order::Drive(actor.into(), patience))
    }

    /// Hands a body back. It goes on from where it is, in the middle of what it is doing.
    pub fn release(actor: impl Into<Ref>) -> Self {
        Self(Order::On(Plain::Release, actor.into()))
    }

    /// Says where a driven body or a player now is, within its settlement.
    pub fn report(actor: impl Into<Ref>, place: impl Into<Place>) -> Self {
        Self(Order::Report(actor.into(), place.into()))
    }

    /// The body has arrived, or finished its interaction, which takes effect if its conditions still hold.
    pub fn done(actor: impl Into<Ref>, ticket: u32) -> Self {
        Self(Order::Answer { actor: actor.into(), ticket, succeeded: true })
    }

    /// The body could not do it. Its actor tries another way.
    pub fn fail(actor: impl Into<Ref>, ticket: u32) -> Self {
        Self(Order::Answer { actor: actor.into(), ticket, succeeded: false })
    }

    /// Breaks off what an actor or a player has in hand, with no effect and no blame. An actor plans it again.
    pub fn cancel(actor: impl Into<Ref>) -> Self {
        Self(Order::On(Plain::Cancel, actor.into()))
    }

    /// Has a player start an interaction. It is refused, with the cause, if no other actor could do it either.
    pub fn request(player: impl Into<Ref>, interaction: &str, target: impl Into<Ref>) -> Self {
        Self::request_with(player, interaction, [target])
    }

    /// The same, with the target and then any further participants, in the order of [`Offer::with`](crate::Offer::with).
    pub fn request_with(
        player: impl Into<Ref>,
        interaction: &str,
        participants: impl IntoIterator<Item = impl Into<Ref>>,
    ) -> Self {
        Self(Order::Request(player.into(), interaction.into(), refs(participants)))
    }

    /// Has a player make its own way to an area or a thing, by roads if need be, with its party. It goes on until it is there
    /// or finds the way shut, or until a [`cancel`](Command::cancel) or a [`report`](Command::report).
    pub fn travel(player: impl Into<Ref>, to: impl Into<Ref>) -> Self {
        Self(Order::Travel(player.into(), to.into()))
    }

    /// Gives a player a role at a site in the same room: a place in a queue, a seat, a job, or a place in a party.
    /// It is refused, with the cause, if no other actor could have it either.
    pub fn join(player: impl Into<Ref>, role: &str, site: impl Into<Ref>) -> Self {
        Self(Order::Role(player.into(), role.into(), Some(site.into())))
    }

    /// Has a player give up a role.
    pub fn quit(player: impl Into<Ref>, role: &str) -> Self {
        Self(Order::Role(player.into(), role.into(), None))
    }

    /// Says what an actor sees from now on, in place of its own sight: these, what they hold, and what is on its own spot.
    pub fn show(actor: impl Into<Ref>, things: impl IntoIterator<Item = impl Into<Ref>>) -> Self {
        Self(Order::Show(actor.into(), refs(things)))
    }

    /// Gives an actor its own sight back.
    pub fn unshow(actor: impl Into<Ref>) -> Self {
        Self(Order::On(Plain::Unshow, actor.into()))
    }
}
