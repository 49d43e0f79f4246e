//! bonsai-bt's side: a tree for each customer, and one for each keeper.
//!
//! A customer chooses an errand, walks to its place and does it, and tests nothing while it is busy. A selector with a
//! sequence for each errand is slower, since bonsai-bt clones a branch whenever it enters it, and boxes every level.

use std::time::Duration;

use bonsai_bt::{Action, ActionArgs, BT, Behavior, Event, RUNNING, Status, Success, UpdateArgs, WaitForever, While};

use super::village::{CUSTOMERS, Customer, Errand, Place, Shop, Timer};
use crate::ours::HOUR;
use crate::villager::{Dice, TICK};

pub struct Bonsai {
    villages: Vec<Village>,
    now: Duration,
}

struct Village {
    customers: Vec<BT<Leaf, Customer>>,
    keeper: BT<KeeperLeaf, (Timer, Dice)>,
    shop: Shop,
}

#[derive(Clone, Copy)]
enum Leaf {
    Choose,
    Walk,
    Begin,
    Finish,
}

#[derive(Clone, Copy)]
enum KeeperLeaf {
    AwaitACustomer,
    Serve,
}

fn forever<A, const LEAVES: usize>(leaves: [A; LEAVES]) -> Behavior<A> {
    While(Box::new(WaitForever), leaves.map(Action).into())
}

impl Bonsai {
    pub fn new(villages: u32) -> Self {
        Self { villages: (0..villages).map(Village::new).collect(), now: Duration::ZERO }
    }

    pub fn advance(&mut self, span: Duration) {
        let tick = Event::from(UpdateArgs { dt: TICK.as_secs_f64() });
        for _ in 0..span.as_secs() / TICK.as_secs() {
            let hour = self.now.as_secs() / HOUR.as_secs() % 24;
            for village in &mut self.villages {
                village.tick_customers(&tick, hour);
                village.tick_keeper(&tick);
            }
            self.now += TICK;
        }
    }

    pub fn meals_purchases_and_rounds(&self) -> [u64; 3] {
        self.villages.iter().fold([0; 3], |[meals, purchases, rounds], Village { shop, .. }| {
            [meals + shop.meals, purchases + shop.purchases, rounds + shop.rounds]
        })
    }

    pub fn assert_balanced(&self) {
        for Village { customers, shop, .. } in &self.villages {
            shop.assert_balanced(customers.iter().map(BT::blackboard));
        }
    }
}

impl Village {
    fn new(village: u32) -> Self {
        let dice = |number| Dice::of(village * (CUSTOMERS + 1) + number);
        let customer_life = || forever([Leaf::Choose, Leaf::Walk, Leaf::Begin, Leaf::Finish]);
        let keeper_life = forever([KeeperLeaf::AwaitACustomer, KeeperLeaf::Serve]);
        Self {
            customers: (0..CUSTOMERS).map(|number| BT::new(customer_life(), Customer::new(dice(number)))).collect(),
            keeper: BT::new(keeper_life, (Timer::default(), dice(CUSTOMERS))),
            shop: Shop::new(),
        }
    }

    fn tick_customers(&mut self, tick: &Event, hour: u64) {
        for (number, tree) in self.customers.iter_mut().enumerate() {
            tree.blackboard_mut().drift();
            tree.tick(tick, &mut |leaf: ActionArgs<Event, Leaf>, customer| match *leaf.action {
                Leaf::Choose => {
                    customer.errand = customer.most_urgent(hour);
                    (Success, leaf.dt)
                }
                Leaf::Walk => {
                    let place = customer.errand.map_or(Place::Home, Errand::place);
                    let spare = customer.timer.spend(leaf.dt as f32, || customer.place.walk_to(place));
                    once_over(spare, || customer.place = place)
                }
                Leaf::Begin => {
                    if let Some(Errand::Buy) = customer.errand {
                        self.shop.queue.push_back(number);
                        customer.is_queuing = true;
                    }
                    (Success, leaf.dt)
                }
                Leaf::Finish => match customer.errand {
                    None => wait_until(customer.most_urgent(hour).is_some(), leaf.dt),
                    Some(Errand::Buy) => wait_until(!customer.is_queuing, leaf.dt),
                    Some(errand) => {
                        let spare = customer.timer.spend(leaf.dt as f32, || errand.length(&mut customer.dice));
                        once_over(spare, || self.shop.complete(errand, customer))
                    }
                },
            });
        }
    }

    fn tick_keeper(&mut self, tick: &Event) {
        self.keeper.tick(tick, &mut |leaf: ActionArgs<Event, KeeperLeaf>, (timer, dice)| match leaf.action {
            KeeperLeaf::AwaitACustomer => wait_until(self.shop.can_serve(), leaf.dt),
            KeeperLeaf::Serve => once_over(timer.spend(leaf.dt as f32, || Errand::Buy.length(dice)), || {
                let first = self.shop.queue.pop_front().expect("nobody leaves the queue unserved");
                let customer = self.customers[first].blackboard_mut();
                self.shop.complete(Errand::Buy, customer);
                customer.is_queuing = false;
            }),
        });
    }
}

fn wait_until(holds: bool, dt: f64) -> (Status, f64) {
    if holds { (Success, dt) } else { RUNNING }
}

fn once_over(spare: Option<f32>, effect: impl FnOnce()) -> (Status, f64) {
    let Some(spare) = spare else { return RUNNING };
    effect();
    (Success, spare.into())
}
