//! The host's commands on one actor's body. Each is checked before anything changes, and is followed by a turn at once.

use loci_genii::{Act, Op};
use loci_rules::{Duration, InteractionId, Location, ThingId, Time};

use crate::Engine;
use crate::executor::{Turn, Workspace};
use crate::folding::is_foldable;
use crate::reins::Withdrawal;
use crate::shard::{Run, Shard};

#[derive(Clone, Debug)]
pub enum Handling {
    /// With how much longer than usual the host may take over a ticket.
    Drive(Duration),
    Release,
    Report(Location),
    Answer {
        ticket: u32,
        succeeded: bool,
    },
    Cancel,
    Suspend,
    Resume,
    /// `None` gives the actor its own eyes back.
    See(Option<Vec<ThingId>>),
    /// With the target, and as many of the further participants as the host has chosen.
    Request(InteractionId, Vec<ThingId>),
}

impl Engine {
    /// The error says why not, of "it".
    pub fn handle(&mut self, id: ThingId, handling: Handling) -> Result<(), String> {
        self.keep_pace(id);
        let home = self.settlement_of(id);
        // Waking replays the day so far, in which the actor may set out on a road.
        if self.is_dormant(home) && self.location_now(id).is_some() {
            return self.awake(&[home], |engine| engine.handle(id, handling));
        }
        let actor = self.actor(id).ok_or(match self.state(id) {
            Some(_) => "is not an actor",
            None if self.is_folded(id) => "is folded into a count until somebody looks",
            None => "is not in the world",
        })?;
        if let Handling::See(Some(things)) = &handling
            && let Some(&thing) = things.iter().find(|&&thing| !self.has_had(thing))
        {
            return Err(format!("cannot see `{}`, which has not been spawned", self.world.atlas.name(thing)));
        }
        let (now, settlement, is_on_the_road) = (self.now, self.settlement_of(id), self.traveller_with(id).is_some());
        let is_player = self.state(id).is_some_and(|state| self.world.rules.kind(state.kind).player);
        let refusal = match handling {
            Handling::Release if !actor.is_driven() => "is not being driven",
            Handling::Answer { ticket, .. }
                if actor.intent(settlement, now).is_none_or(|open| open.ticket != ticket) =>
            {
                return Err(format!("has no open ticket {ticket}"));
            }
            Handling::Release if is_on_the_road => {
                let parties = self.shards[settlement.index()].inbox.values_mut();
                let reins = parties.filter_map(|traveller| traveller.party.actors.get_mut(id)?.reins.as_mut());
                reins.for_each(|reins| reins.patience = None);
                return Ok(());
            }
            _ if is_on_the_road => "is on the road",
            Handling::Drive(_) if actor.is_driven() => "is being driven already",
            Handling::Report(_) if !is_player && !actor.is_driven() => "is neither driven nor a player",
            Handling::Report(at) if at.settlement != settlement => "is in another settlement; teleport it there",
            Handling::Report(at) if self.party_of(id).things.location(id) == Some(at) => return Ok(()),
            Handling::Suspend | Handling::Request(..) if actor.is_suspended() => "is suspended",
            Handling::Resume if !actor.is_suspended() => "is not suspended",
            Handling::Request(..) if !is_player => "is not a player",
            Handling::Request(..) if actor.cursor.op().is_some() => "is busy; wait for it, or cancel it",
            _ => "",
        };
        if !refusal.is_empty() {
            return Err(refusal.into());
        }
        let requested = match &handling {
            Handling::Request(interaction, given) => Some(self.requested_op(id, *interaction, given)?),
            _ => None,
        };
        for &thing in requested.iter().flat_map(Op::cast).filter(|thing| thing.home() == settlement) {
            self.shards[settlement.index()].kept.extend(is_foldable(&self.world, thing).then_some(thing));
        }
        self.with_shard(settlement, |shard, run, work| shard.handle(run, now, id, (handling, requested), work));
        Ok(())
    }

    fn requested_op(&self, player: ThingId, interaction: InteractionId, given: &[ThingId]) -> Result<Op, String> {
        let (rule, name) = (self.world.rules.interaction(interaction), |thing| self.world.atlas.name(thing));
        let cast =
            self.cast_for(player, interaction, given).map_err(|reason| reason.describe(&self.world.rules, &name))?;
        let takes = rule.takes.roll(self.world.atlas.dice(player, self.seed).with(self.now.0 as u64));
        Ok(Op { act: Act::Do { interaction, cast }, takes, step: 1, completes: true })
    }
}

impl Shard {
    fn handle(
        &mut self,
        run: Run,
        now: Time,
        id: ThingId,
        (handling, requested): (Handling, Option<Op>),
        work: &mut Workspace,
    ) {
        let Some(position) = self.present.actors.position(id) else { return };
        self.turn(run, now, position, work).catch_up();
        self.spread(run, now, id, work);
        let Some(position) = self.present.actors.position(id) else { return };
        let mut turn = self.turn(run, now, position, work);
        requested.into_iter().for_each(|op| turn.take_up(op));
        obey(&mut turn, handling);
        self.take_turn(run, now, position, work);
        // The game may save before the instant is over.
        self.claims.bids.close();
    }
}

fn obey(turn: &mut Turn, handling: Handling) {
    let (now, actor) = (turn.now, &mut *turn.actor);
    match handling {
        Handling::Drive(patience) => actor.reins.get_or_insert_default().patience = Some(patience),
        Handling::Release => turn.hand_back(Withdrawal::ByCommand),
        Handling::Report(at) => turn.move_to(at.spot),
        Handling::Answer { succeeded, .. } => actor.reins.get_or_insert_default().answer = Some(succeeded),
        Handling::Cancel => turn.cancel(),
        Handling::Suspend => {
            actor.withdraw_ticket(Withdrawal::ByCommand, now, turn.chronicle);
            actor.reins.get_or_insert_default().suspended = Some(now);
        }
        Handling::Resume => {
            let since = actor.reins.get_or_insert_default().suspended.take().unwrap_or(now);
            actor.cursor.postpone(now - since);
            actor.mind.genius.goals.stir_all(now);
        }
        Handling::See(things) => {
            turn.look_around();
            match things {
                Some(mut things) => {
                    things.sort_unstable();
                    things.dedup();
                    turn.things.sights.insert(turn.actor.id, things)
                }
                None => turn.things.sights.remove(&turn.actor.id),
            };
            turn.look_around();
            turn.actor.mind.coarsen();
            turn.actor.mind.genius.goals.stir_all(now);
            turn.actor.cursor.unsettle();
        }
        Handling::Request(..) => {}
    }
}
