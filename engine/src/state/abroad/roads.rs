//! What is on the way to a settlement, and what has just left it. From the moment that a traveller leaves, the
//! destination's inbox owns it and all that it carries.

use std::collections::BTreeMap;

use loci_rules::{Duration, GoodId, Location, SettlementId, ThingId, Time};

use crate::state::party::Party;

/// An inbox is in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stamp {
    pub arrives: Time,
    pub sender: SettlementId,
    pub sequence: u64,
}

#[derive(Clone, Debug)]
pub struct Traveller {
    pub id: ThingId,
    pub stamp: Stamp,
    pub departed: Time,
    pub from: Location,
    pub to: Location,
    /// The traveller's place in here is already `to`.
    pub party: Party,
}

/// Goods on the road with no traveller, or an order for them.
#[derive(Clone, Copy, Debug)]
pub struct Shipment {
    pub good: GoodId,
    /// Negative for an order.
    pub amount: i64,
    pub to: SettlementId,
    /// Who takes or gives them, and how long the way back takes. With none they go into the settlement's stores.
    pub dealer: Option<(ThingId, Duration)>,
}

#[derive(Clone, Debug, Default)]
pub struct Roads {
    /// Boxed, since a map keeps room for a dozen.
    pub inbox: BTreeMap<Stamp, Box<Traveller>>,
    pub deliveries: BTreeMap<Stamp, Shipment>,
    /// These two are emptied at the end of each window.
    pub outbox: Vec<Traveller>,
    pub shipped: Vec<(Stamp, Shipment)>,
    pub departures: u64,
}

impl Roads {
    /// For the next to leave.
    pub fn stamp(&mut self, sender: SettlementId, arrives: Time) -> Stamp {
        self.departures += 1;
        Stamp { arrives, sender, sequence: self.departures - 1 }
    }

    /// The goods in shipments. An order holds none.
    pub fn cargo(&self) -> impl Iterator<Item = (GoodId, u64)> {
        self.deliveries.values().filter(|it| it.amount > 0).map(|it| (it.good, it.amount as u64))
    }

    pub fn next_arrival(&self) -> Time {
        self.inbox.first_key_value().map_or(Time::NEVER, |(stamp, _)| stamp.arrives)
    }

    pub fn next_delivery(&self) -> Time {
        self.deliveries.first_key_value().map_or(Time::NEVER, |(stamp, _)| stamp.arrives)
    }
}
