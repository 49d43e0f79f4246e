//! Random commands of every kind. Most fit the world as it stands, and the rest are as wrong as a game's can be.

use std::time::Duration;

use genius_loci::{Command, Detail, Filter, Id, NewValue, Place, Prop, Query, Ref, Simulation, Spawn, State, Topic};

use crate::seeds::Dice;
use crate::story::span;

impl Dice {
    fn name(&mut self, all: &[String]) -> String {
        self.pick(all).unwrap_or("nothing".into())
    }
}

/// All the names that have been seen, whether or not they still stand for anything.
#[derive(Default)]
pub struct Names {
    pub areas: Vec<String>,
    pub actors: Vec<String>,
    pub things: Vec<String>,
    /// The actors that commands have taken hold of, and the players. They are picked more often.
    pub favourites: Vec<String>,
    kinds: Vec<String>,
    goals: Vec<String>,
    /// Each role that has been held, and where.
    posts: Vec<(String, String)>,
    goods: Vec<String>,
}

pub fn note(all: &mut Vec<String>, name: &str) {
    if !all.iter().any(|other| other == name) {
        all.push(name.into());
    }
}

impl Names {
    pub fn of(simulation: &Simulation) -> Self {
        let goods = simulation.summary().goods.into_keys().collect();
        let mut names = Self { goods, kinds: vec!["chest".into()], ..Self::default() };
        names.learn(simulation, &simulation.state());
        names
    }

    pub fn learn(&mut self, simulation: &Simulation, state: &State) {
        self.areas = state.areas.keys().cloned().collect();
        for (name, thing) in &state.things {
            let is_actor = simulation.thing(name).unwrap().is_actor();
            note(if is_actor { &mut self.actors } else { &mut self.things }, name);
            note(&mut self.kinds, &thing.kind);
            let posts = thing
                .roles
                .iter()
                .filter_map(|held| Some((held.role.clone(), held.specialist.rsplit_once(':')?.0.into())));
            self.posts.extend(posts.filter(|post| !self.posts.contains(post)).collect::<Vec<_>>());
            thing.doing.iter().take(1).for_each(|goal| note(&mut self.goals, goal));
        }
    }
}

/// What must be so once a command has been accepted.
pub enum Promise {
    Nothing,
    /// Only the membrane has moved.
    Unseen,
    Driven(String, bool),
    Suspended(String, bool),
    Answered(String, u32),
    Put(String, String),
}

pub struct Dealer<'a> {
    pub dice: &'a mut Dice,
    pub names: &'a Names,
    pub simulation: &'a Simulation,
}

impl Dealer<'_> {
    fn anything(&mut self) -> String {
        match self.dice.below(20) {
            0 => self.dice.name(&self.names.areas),
            1 => format!("{}/spawned-{}", self.dice.name(&self.names.areas), 1 + self.dice.below(9)),
            2..=7 => self.actor(),
            _ => self.dice.name(&self.names.things),
        }
    }

    fn actor(&mut self) -> String {
        match self.dice.below(20) {
            0 => self.anything(),
            1..=12 if !self.names.favourites.is_empty() => self.dice.name(&self.names.favourites),
            _ => self.dice.name(&self.names.actors),
        }
    }

    fn area(&mut self) -> String {
        if self.dice.one_in(20) { self.anything() } else { self.dice.name(&self.names.areas) }
    }

    /// By name or by id, and now and then by a number that is no id.
    fn reference(&mut self, name: &str) -> Ref {
        match (self.dice.below(40), self.simulation.find(name)) {
            (0, Ok(id)) => Id::from_bits(id.to_bits() ^ 1 << (44 + self.dice.below(20))).into(),
            (1..=19, Ok(id)) => id.into(),
            _ => name.into(),
        }
    }

    fn beside(&mut self, thing: &str) -> Place {
        let position = self.simulation.thing(thing).ok().and_then(|thing| thing.position());
        position.as_ref().map_or(thing.into(), Place::from)
    }

    fn place(&mut self) -> Place {
        let (area, thing) = (self.area(), self.anything());
        let [x, y] = [self.dice.below(30), self.dice.below(12)];
        match self.dice.below(12) {
            0 => Place::tile(area, [x as u32, y as u32]),
            1 => Place::near(area, [self.dice.pick(&[f64::NAN, f64::INFINITY, -1e300, 1e18]).unwrap(), 0.0, 1.0]),
            2 | 3 => Place::near(area, [x as f64 - 5.3, 0.25, y as f64 - 2.7]),
            4 => area.into(),
            5 => thing.into(),
            _ => self.beside(&thing),
        }
    }

    fn effect(&mut self) -> String {
        let (thing, other, good) = (self.anything(), self.anything(), self.dice.name(&self.names.goods));
        let amount = self.dice.below(6);
        match self.dice.below(16) {
            0 => format!("remove {thing}"),
            1 => format!("become {thing} {}", self.dice.name(&self.names.kinds)),
            2 => format!("move {thing} to {other}"),
            3 => format!("move {thing} to {}", self.area()),
            4 => format!("make {amount} {good} in {thing}"),
            5 => format!("use {amount} {good} from {thing}"),
            6 => format!("move {amount} {good} from {thing} to {other}"),
            7 => format!("bequeath {thing} to {other}"),
            8 => format!("emit omen(of = {thing}, says = \"no. #{amount}\")"),
            9 => format!("{thing}.owner = {other}"),
            _ => {
                let props = self.simulation.state_of(&thing).ok().and_then(|mut state| state.things.remove(&thing));
                let props: Vec<_> = props.into_iter().flat_map(|thing| thing.props).collect();
                match self.dice.pick(&props) {
                    Some((prop, Prop::Truth(truth))) => format!("{thing}.{prop} = {}", !truth),
                    Some((prop, Prop::Ref(_))) => format!("{thing}.{prop} = {other}"),
                    Some((prop, _)) => format!("{thing}.{prop} = {}", amount * 18),
                    None => format!("{thing}."),
                }
            }
        }
    }

    /// Mostly of the type that the prop has.
    fn setting(&mut self) -> Command {
        let (thing, other, amount) = (self.anything(), self.anything(), self.dice.below(6));
        let props = self.simulation.state_of(&thing).ok().and_then(|mut state| state.things.remove(&thing));
        let props: Vec<_> = props.into_iter().flat_map(|thing| thing.props).collect();
        let owner = self.reference(&thing);
        match self.dice.pick(&props).filter(|_| !self.dice.one_in(3)) {
            Some((prop, _)) if self.dice.one_in(8) => Command::set(owner, &prop, "no. #1, \"it's\"\n"),
            Some((prop, Prop::Truth(truth))) => Command::set(owner, &prop, !truth),
            Some((prop, Prop::Ref(_))) => Command::set(owner, &prop, NewValue::thing(other)),
            Some((prop, _)) => Command::set(owner, &prop, amount as f64 * 17.3 - 20.0),
            None => Command::set_goods(owner, &self.dice.name(&self.names.goods), amount as u64),
        }
    }

    /// The next step of a player: to go to a thing, to do what it offers, or to take or leave a role.
    fn play(&mut self) -> Command {
        let is_player = |name: &&String| self.simulation.thing(*name).is_ok_and(|thing| thing.is_player());
        let players: Vec<_> = self.names.actors.iter().filter(is_player).cloned().collect();
        let Some(player) = self.dice.pick(&players) else { return Command::spawn("player", self.place()) };
        let is_near = |site: &String| {
            self.simulation
                .select(&Query::all().near(site, 9.0))
                .is_ok_and(|near| self.simulation.find(&player).is_ok_and(|id| near.contains(&id)))
        };
        let posts: Vec<_> =
            self.names.posts.iter().filter(|(_, site)| is_near(site) || self.dice.one_in(8)).cloned().collect();
        match (self.dice.below(12), self.dice.pick(&posts)) {
            (0 | 1, _) => {
                return Command::travel(player, if self.dice.one_in(2) { self.area() } else { self.anything() });
            }
            (2, Some((_, site))) => return Command::teleport(player, self.beside(&site)),
            (3..=5, Some((role, site))) => return Command::join(player, &role, site),
            (6, Some((role, _))) => return Command::quit(player, &role),
            _ => {}
        }
        let near = self.simulation.select(&Query::all().near(&player, 1.5)).unwrap_or_default();
        let offers = near.into_iter().flat_map(|target| {
            self.simulation.offers(&player, target).unwrap().into_iter().map(move |offer| (target, offer))
        });
        let offers: Vec<_> = offers.filter(|(_, offer)| offer.obstacle.is_none() || self.dice.one_in(4)).collect();
        let thing = self.dice.name(&self.names.things);
        match self.dice.pick(&offers) {
            Some((target, offer)) if !self.dice.one_in(4) => {
                Command::request_with(player, &offer.what, [target].into_iter().chain(offer.with))
            }
            _ if self.dice.one_in(8) => Command::request(player, "take", self.anything()),
            _ if self.dice.one_in(3) => Command::teleport(player, self.beside(&thing)),
            _ => Command::report(player, self.beside(&thing)),
        }
    }

    fn answer(&mut self) -> (Command, Promise) {
        let open = self.names.favourites.iter().filter_map(|actor| self.simulation.thing(actor).ok()?.intent());
        let Some(intent) = self.dice.pick(&open.collect::<Vec<_>>()) else {
            let actor = self.actor();
            return (Command::drive(&actor, span("1h")), Promise::Driven(actor, true));
        };
        let ticket = intent.ticket - u32::from(self.dice.one_in(12));
        let answered = Promise::Answered(intent.actor.clone(), ticket);
        match (self.dice.below(8), &intent.to) {
            (0, _) => (Command::fail(&intent.actor, ticket), answered),
            (1, _) => (Command::report(&intent.actor, self.place()), Promise::Nothing),
            (2 | 3, Some(to)) => (Command::report(&intent.actor, to), Promise::Nothing),
            _ => (Command::done(&intent.actor, ticket), answered),
        }
    }

    /// The ends of a path that somebody is on, a thing that may be a gate, or any two areas.
    fn barrier(&mut self) -> Vec<String> {
        let crossings = self.names.actors.iter().filter_map(|actor| {
            let actor = self.simulation.thing(actor).ok()?;
            Some(vec![actor.position()?.area, actor.action()?.to?.area]).filter(|ends| ends[0] != ends[1])
        });
        match self.dice.pick(&crossings.collect::<Vec<_>>()) {
            Some(ends) => ends,
            None if self.dice.one_in(2) => vec![self.anything()],
            None => vec![self.area(), self.area()],
        }
    }

    fn move_the_membrane(&mut self) -> Command {
        match self.dice.below(5) {
            0 => Command::observe(self.place(), self.dice.pick(&[0, 0, 5, 40, u32::MAX]).unwrap()),
            1 | 2 => Command::leave(self.dice.name(&self.simulation.observers())),
            3 if self.simulation.pins().is_empty() => Command::pin(self.area()),
            3 => Command::unpin(self.dice.name(&self.simulation.pins())),
            _ => {
                Command::detail(self.dice.pick(&[Detail::Auto, Detail::Auto, Detail::Full, Detail::Abstract]).unwrap())
            }
        }
    }

    pub fn command(&mut self) -> (Command, Promise) {
        let name = self.actor();
        let actor = self.reference(&name);
        let command = match self.dice.below(44) {
            0..=9 => return self.answer(),
            10 | 11 => {
                let patience = span(self.dice.pick(&["0s", "1ms", "20s", "10m", "2d"]).unwrap());
                return (Command::drive(actor, patience), Promise::Driven(name, true));
            }
            12 | 13 => return (Command::release(actor), Promise::Driven(name, false)),
            14 | 15 => return (Command::suspend(actor), Promise::Suspended(name, true)),
            16..=18 => return (Command::resume(actor), Promise::Suspended(name, false)),
            19 if self.dice.one_in(3) => {
                let spawn = Spawn::new(&self.dice.name(&self.names.kinds), self.place());
                spawn.named(&format!("pet_{}", self.dice.below(3))).with("mood", "7").into()
            }
            19 => Command::spawn(&self.dice.name(&self.names.kinds), self.place()),
            20 => {
                let (thing, to) = (self.anything(), if self.dice.one_in(2) { self.area() } else { self.anything() });
                return (Command::teleport(self.reference(&thing), &to), Promise::Put(thing, to));
            }
            21 | 22 => Command::teleport(actor, self.place()),
            23 => self.setting(),
            24..=26 => Command::effect(&self.effect()),
            27..=31 => self.play(),
            32 => Command::cancel(actor),
            33 => Command::give_goal(actor, &self.dice.name(&self.names.goals)),
            34 => Command::drop_goal(actor, &self.dice.name(&self.names.goals)),
            35..=39 => return (self.move_the_membrane(), Promise::Unseen),
            40 => Command::block(self.barrier()),
            41 => Command::unblock(self.barrier()),
            42 => Command::show(actor, (0..self.dice.below(4)).map(|_| self.anything()).collect::<Vec<_>>()),
            _ => Command::unshow(actor),
        };
        (command, Promise::Nothing)
    }

    /// Mostly a frame or a few, and now and then up to `longest`.
    pub fn pause(&mut self, longest: Duration) -> Duration {
        let most = self.dice.pick(&[50, 2_000, 2_000, 60_000, longest.as_millis() / 20, longest.as_millis()]).unwrap();
        Duration::from_millis(self.dice.below(most as usize) as u64)
    }

    pub fn filter(&mut self) -> Filter {
        let topics = [Topic::Did, Topic::Began, Topic::Learned, Topic::Cancelled, Topic::Arrived, Topic::Woken];
        let filter = Filter::topics(self.dice.pick(&topics));
        match self.dice.below(3) {
            0 => filter.about(self.dice.name(&self.names.actors)),
            1 => filter.in_settlement(self.dice.name(&self.names.areas)),
            _ => filter,
        }
    }
}
