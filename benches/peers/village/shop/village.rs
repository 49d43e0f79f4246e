//! The state and rules of `world.toml` in plain Rust, for the trees to drive. Times are in seconds.

use std::collections::VecDeque;

use crate::villager::{Dice, TICK};

/// Everybody in a village but its keeper.
pub const CUSTOMERS: u32 = 24;
const FLOUR_A_LOAF: u64 = 4;
const HUNGER_A_MEAL: f32 = 40.0;
const HUNGER_AN_HOUR: f32 = 5.0;
const SHOP_STOCK: Goods = Goods { flour: 0, bread: 72, coins: 72 };
const OWN_STOCK: Goods = Goods { flour: 0, bread: 1, coins: 2 };

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Home,
    Mill,
    Shop,
}

impl Place {
    pub fn walk_to(self, other: Self) -> f32 {
        let to_the_street = |place| match place {
            Self::Home => 120.0,
            Self::Mill => 300.0,
            Self::Shop => 180.0,
        };
        if self == other { 0.0 } else { to_the_street(self) + to_the_street(other) }
    }
}

#[derive(Clone, Copy)]
pub enum Errand {
    Eat,
    Buy,
    Sell,
    Grind,
}

impl Errand {
    pub fn place(self) -> Place {
        match self {
            Self::Eat => Place::Home,
            Self::Buy | Self::Sell => Place::Shop,
            Self::Grind => Place::Mill,
        }
    }

    pub fn length(self, dice: &mut Dice) -> f32 {
        let (least, most) = match self {
            Self::Eat => (600.0, 1200.0),
            // The standard pack takes 10 seconds to order, and 30 to 60 to serve.
            Self::Buy => (40.0, 70.0),
            Self::Sell => (60.0, 60.0),
            Self::Grind => (1200.0, 2400.0),
        };
        least + (most - least) * dice.share()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Goods {
    flour: u64,
    bread: u64,
    coins: u64,
}

/// The time that is left of the step in hand.
#[derive(Default)]
pub struct Timer(Option<f32>);

impl Timer {
    /// Spends time on a step, whose length is asked for as it begins. If that ends it, returns the time left over.
    pub fn spend(&mut self, seconds: f32, length: impl FnOnce() -> f32) -> Option<f32> {
        let left = self.0.unwrap_or_else(length) - seconds;
        self.0 = (left > 0.0).then_some(left);
        (left <= 0.0).then_some(-left)
    }
}

pub struct Customer {
    pub place: Place,
    /// Without one, it rests at home.
    pub errand: Option<Errand>,
    pub is_queuing: bool,
    pub timer: Timer,
    pub dice: Dice,
    hunger: f32,
    goods: Goods,
}

impl Customer {
    pub fn new(mut dice: Dice) -> Self {
        let hunger = HUNGER_A_MEAL * dice.share();
        Self {
            place: Place::Home,
            errand: None,
            is_queuing: false,
            timer: Timer::default(),
            dice,
            hunger,
            goods: OWN_STOCK,
        }
    }

    pub fn drift(&mut self) {
        self.hunger = (self.hunger + HUNGER_AN_HOUR * (TICK.as_secs_f32() / 3600.0)).min(100.0);
    }

    pub fn most_urgent(&self, hour: u64) -> Option<Errand> {
        [Errand::Eat, Errand::Buy, Errand::Sell, Errand::Grind].into_iter().find(|&errand| self.wants(errand, hour))
    }

    fn wants(&self, errand: Errand, hour: u64) -> bool {
        let Goods { flour, bread, coins } = self.goods;
        match errand {
            Errand::Eat => self.hunger >= HUNGER_A_MEAL && bread >= 1,
            Errand::Buy => (7..21).contains(&hour) && bread == 0 && coins >= 1,
            Errand::Sell => flour >= FLOUR_A_LOAF,
            Errand::Grind => (7..19).contains(&hour) && coins < 3,
        }
    }
}

/// The shop, and a tally of all that changes goods in its village.
pub struct Shop {
    /// Customers, by their number in the village.
    pub queue: VecDeque<usize>,
    pub meals: u64,
    pub purchases: u64,
    pub rounds: u64,
    sales: u64,
    goods: Goods,
}

impl Shop {
    pub fn new() -> Self {
        Self { queue: VecDeque::new(), meals: 0, purchases: 0, rounds: 0, sales: 0, goods: SHOP_STOCK }
    }

    pub fn can_serve(&self) -> bool {
        !self.queue.is_empty() && self.goods.bread >= 1
    }

    pub fn complete(&mut self, errand: Errand, customer: &mut Customer) {
        let (ours, theirs) = (&mut self.goods, &mut customer.goods);
        match errand {
            Errand::Eat => {
                theirs.bread -= 1;
                customer.hunger -= HUNGER_A_MEAL;
                self.meals += 1;
            }
            Errand::Buy => {
                (ours.bread, theirs.bread) = (ours.bread - 1, theirs.bread + 1);
                (ours.coins, theirs.coins) = (ours.coins + 1, theirs.coins - 1);
                self.purchases += 1;
            }
            Errand::Sell => {
                (ours.bread, theirs.flour) = (ours.bread + 1, theirs.flour - FLOUR_A_LOAF);
                (ours.coins, theirs.coins) = (ours.coins - 1, theirs.coins + 1);
                self.sales += 1;
            }
            Errand::Grind => {
                theirs.flour += 1;
                self.rounds += 1;
            }
        }
    }

    pub fn assert_balanced<'a>(&self, customers: impl Iterator<Item = &'a Customer>) {
        let held = customers.fold(self.goods, |sum, Customer { goods, .. }| Goods {
            flour: sum.flour + goods.flour,
            bread: sum.bread + goods.bread,
            coins: sum.coins + goods.coins,
        });
        let expected = Goods {
            flour: self.rounds - FLOUR_A_LOAF * self.sales,
            bread: SHOP_STOCK.bread + u64::from(CUSTOMERS) * OWN_STOCK.bread + self.sales - self.meals,
            coins: SHOP_STOCK.coins + u64::from(CUSTOMERS) * OWN_STOCK.coins,
        };
        assert_eq!(held, expected, "the peer's goods are amiss");
    }
}
