//! A specialist written in Rust. The world declares it with `native = true`, and lists the `inputs` that it is told and
//! the `orders` that it can give. So the code needs no access to the state, and cannot upset the ledger.

use std::fmt;
use std::time::Duration;

/// An actor that holds a role, or asks for one.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Member<'a> {
    /// Stands for this stay in this role, in orders and across saves. Later members have higher numbers.
    pub number: u64,
    /// The actor's name.
    pub actor: &'a str,
    /// The role's name.
    pub role: &'a str,
    /// The values of the specialist's `inputs`.
    pub inputs: &'a [f64],
}

/// A specialist's own mind. Each site has a clone of the value that was registered, and snapshots save it.
///
/// It must depend on nothing but that value and its arguments, or runs will not repeat.
pub trait Specialist: Send + Sync {
    /// Whether an actor that the world's norms allow may take the role.
    fn admits(&self, _candidate: &Member) -> bool {
        true
    }

    /// An actor has taken one of its roles.
    fn joined(&mut self, _member: &Member, _orders: &mut Orders) {}

    /// An actor is leaving one of its roles, for whatever reason.
    fn left(&mut self, _member: &Member, _orders: &mut Orders) {}

    /// The time set by [`Orders::wake_in`] has come.
    fn wake(&mut self, _orders: &mut Orders) {}
}

/// What a specialist wants done. It happens when the call returns.
#[derive(Debug)]
pub struct Orders<'a> {
    now: Duration,
    names: &'a [&'a str],
    given: Given,
}

#[derive(Clone, Debug, Default)]
pub struct Given {
    /// A member's number, and the position of an order with its amount. With no order it is a dismissal.
    pub to_members: Vec<(u64, Option<(usize, f64)>)>,
    pub wake_in: Option<Duration>,
}

impl Orders<'_> {
    /// The time since the world's start.
    pub fn now(&self) -> Duration {
        self.now
    }

    /// Applies the effects of one of the specialist's `orders` to a member, with this as their `amount`.
    /// False if the world has no order of that name. One for a member that has left is ignored.
    pub fn give(&mut self, number: u64, order: &str, amount: f64) -> bool {
        let found = self.names.iter().position(|name| *name == order);
        self.given.to_members.extend(found.map(|order| (number, Some((order, amount)))));
        found.is_some()
    }

    /// Ends a member's role, once it has cleaned up.
    pub fn dismiss(&mut self, number: u64) {
        self.given.to_members.push((number, None));
    }

    /// Has [`Specialist::wake`] called after this long, and at least a millisecond. It replaces any earlier request.
    pub fn wake_in(&mut self, span: Duration) {
        self.given.wake_in = Some(span);
    }
}

pub fn member<'a>(number: u64, actor: &'a str, role: &'a str, inputs: &'a [f64]) -> Member<'a> {
    Member { number, actor, role, inputs }
}

pub fn take_orders(now: Duration, names: &[&str], call: impl FnOnce(&mut Orders)) -> Given {
    let mut orders = Orders { now, names, given: Given::default() };
    call(&mut orders);
    orders.given
}

/// A [`Specialist`] whose type is forgotten.
pub trait Savable: Send + Sync {
    fn code(&mut self) -> &mut dyn Specialist;
    fn copy(&self) -> Prototype;
    fn save(&self) -> Result<Vec<u8>, String>;
    fn restore(&self, saved: &[u8]) -> Result<Prototype, String>;
}

pub struct Prototype(pub Box<dyn Savable>);

impl Clone for Prototype {
    fn clone(&self) -> Self {
        self.0.copy()
    }
}

impl fmt::Debug for Prototype {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("Specialist")
    }
}
