//! Compiling and checking the effects that the host or a plot commands. They may reach into any settlement and onto the
//! roads, and they override claims.

use loci_lod::Blueprint;
use loci_rules::attempt::check_changes;
use loci_rules::expr::Slot;
use loci_rules::syntax::{Compiler, Lexicon, SyntaxError};
use loci_rules::{
    Bindings, Change, Changes, Effect, Expr, Facts, Geography, KindId, Obstacle, SettlementId, TextId, ThingId,
    ValueType,
};

use crate::Engine;
use crate::past::notable_of;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum EffectError {
    Syntax(SyntaxError),
    /// It is well formed, and cannot apply now.
    Refused(String),
}

/// An effect that names things by their full names.
#[derive(Clone, Debug)]
pub struct HostEffect {
    effects: Vec<Effect>,
    /// The engine's extra texts, with those that this effect adds.
    texts: Vec<String>,
}

/// The settlements that some effects read or change, and the clutter that they name.
pub(crate) struct Bearing {
    settlements: Vec<SettlementId>,
    clutter: Vec<ThingId>,
}

struct FullNames<'a> {
    engine: &'a Engine,
    world: &'a Blueprint,
    texts: Vec<String>,
}

impl Lexicon for FullNames<'_> {
    fn thing(&mut self, name: &str, _: Slot) -> Option<(Expr, Vec<KindId>)> {
        let thing = self.world.atlas.find(name)?;
        // A script is checked before the run, in which the thing may yet become something else, and again on resuming,
        // when it may have done so already.
        let own = [Facts::kind_of(self.engine, thing), self.world.atlas.kind_of(thing)];
        let kinds = self.world.rules.becomings.iter().copied().chain(own);
        Some((Expr::Constant(thing.to_value()), kinds.collect()))
    }

    fn things_like(&self, name: &str) -> Vec<String> {
        self.world.atlas.names_like(name)
    }

    fn text(&mut self, text: &str) -> TextId {
        let own = &self.world.rules.texts;
        let known = own.iter().chain(&self.texts).position(|other| other == text);
        TextId::at(known.unwrap_or_else(|| {
            self.texts.push(text.into());
            own.len() + self.texts.len() - 1
        }))
    }
}

impl Engine {
    pub fn compile(&self, text: &str) -> Result<HostEffect, SyntaxError> {
        let (effects, texts) = self.with_full_names(|compiler| compiler.effects(text))?;
        Ok(HostEffect { effects, texts })
    }

    /// Compiles what the host has written. It comes with the engine's extra texts, and those that it adds.
    pub(crate) fn with_full_names<T>(
        &self,
        compile: impl FnOnce(&mut Compiler) -> Result<T, SyntaxError>,
    ) -> Result<(T, Vec<String>), SyntaxError> {
        let mut names = FullNames { engine: self, world: &self.world, texts: self.texts.clone() };
        let (rules, seen_from) = (&self.world.rules, Slot::ACTOR);
        let compiled =
            compile(&mut Compiler { rules, lexicon: &mut names, participants: &[], aliases: &[], seen_from })?;
        Ok((compiled, names.texts))
    }

    /// Applies an effect now, before this instant's events. A refused effect changes nothing.
    pub fn apply(&mut self, text: &str) -> Result<(), EffectError> {
        self.finish_window(None);
        let HostEffect { effects, texts } = self.compile(text).map_err(EffectError::Syntax)?;
        let effects: Vec<_> = effects.iter().map(|effect| (effect, Bindings::NOBODY)).collect();
        let bearing = self.bearing_of(&effects).map_err(EffectError::Refused)?;
        // A refusal takes the catching up back, since even landing a stretch early could change who wins a race.
        let checkpoint = self.checkpoint(&bearing.settlements);
        let changes = self
            .work_out(&effects, bearing)
            .inspect_err(|_| self.roll_back(checkpoint))
            .map_err(EffectError::Refused)?;
        self.texts = texts;
        self.impose_changes(changes);
        Ok(())
    }

    pub(crate) fn bearing_of(&self, effects: &[(&Effect, Bindings)]) -> Result<Bearing, String> {
        let named: Vec<_> = effects.iter().flat_map(|(effect, with)| self.named_by(effect, with)).collect();
        if let Some(&thing) = named.iter().find(|&&thing| !self.has_had(thing)) {
            return Err(format!("{} has not been spawned", self.world.atlas.name(thing)));
        }
        let clutter: Vec<_> = named
            .iter()
            .copied()
            .filter(|&thing| self.world.rules.kind(self.world.atlas.kind_of(thing)).folds)
            .collect();
        let mut settlements: Vec<_> = named
            .iter()
            .map(|&thing| self.settlement_of(thing))
            .chain(clutter.iter().map(|thing| thing.home()))
            .collect();
        settlements.sort_unstable();
        settlements.dedup();
        Ok(Bearing { settlements, clutter })
    }

    /// What effects come to, or why they cannot apply. They must meet the state as it would be in full detail, so the
    /// settlements that they bear on catch up.
    pub(crate) fn work_out(&mut self, effects: &[(&Effect, Bindings)], bearing: Bearing) -> Result<Changes, String> {
        bearing.settlements.into_iter().for_each(|id| self.catch_up_in(id));
        bearing.clutter.into_iter().for_each(|thing| self.keep(thing));
        let changes = self.resolve(effects)?;
        if !self.news.has_letters(&self.shards) {
            return Ok(changes);
        }
        // Now that they cannot be refused, they come after what was written earlier and is still under way.
        let named: Vec<_> = effects.iter().flat_map(|(effect, with)| self.named_by(effect, with)).collect();
        self.proclaim(named);
        Ok(self.resolve(effects).unwrap_or(changes))
    }

    fn resolve(&self, effects: &[(&Effect, Bindings)]) -> Result<Changes, String> {
        let mut changes = Changes::new();
        let resolved = effects.iter().try_for_each(|(effect, with)| effect.resolve(self, with, &mut changes));
        let mut given_goals = changes
            .iter()
            .filter_map(|change| if let Change::Goal { actor, .. } = *change { Some(actor) } else { None });
        let is_player = |thing| self.world.rules.kind(self.kind_of(thing)).player;
        if let Some(thing) =
            given_goals.find(|&thing| self.state(thing).is_some() && (self.mind(thing).is_none() || is_player(thing)))
        {
            let cause = if is_player(thing) { "is a player, and has no goals" } else { "is not an actor" };
            return Err(format!("{} {cause}", self.world.atlas.name(thing)));
        }
        let fits_the_ledger = |change: &Change| match *change {
            Change::Goods { from, to, .. } if from.is_none() => {
                self.shards.shell(self.settlement_of(to)).ledger.check(&changes, self.shards.len())
            }
            _ => Ok(()),
        };
        let checked = resolved.and_then(|()| check_changes(self, &changes));
        checked
            .and_then(|()| changes.iter().try_for_each(fits_the_ledger))
            .map_err(|obstacle| self.refusal(obstacle, effects))?;
        Ok(changes)
    }

    /// The things that an effect writes or reads.
    fn named_by(&self, effect: &Effect, with: &Bindings) -> Vec<ThingId> {
        let mut subjects: Vec<&Expr> = effect.writes().into_iter().map(|(subject, _)| subject).collect();
        let names_only_things = match *effect {
            Effect::Move { .. }
            | Effect::Become { .. }
            | Effect::Bequeath { .. }
            | Effect::Goal { .. }
            | Effect::Talk { .. } => true,
            Effect::Set { prop, .. } => self.world.rules.prop(prop).value_type == ValueType::Thing,
            Effect::Goods { .. } | Effect::Remove { .. } | Effect::Emit { .. } => false,
        };
        if names_only_things {
            subjects.extend(effect.expressions());
        }
        // A notable event needs its witnesses awake.
        if let Effect::Emit { what, values } = effect
            && notable_of(&self.world.rules, *what).is_some()
        {
            subjects
                .extend(values.iter().filter(|(_, value_type, _)| *value_type == ValueType::Thing).map(|(.., it)| it));
        }
        let subjects = subjects.into_iter().map(|subject| subject.thing(self, with));
        let read = effect.expressions().into_iter().flat_map(|expr| expr.levers(self, with)).map(|lever| lever.thing());
        subjects.chain(read).filter_map(ThingId::some).collect()
    }

    fn refusal(&self, obstacle: Obstacle, effects: &[(&Effect, Bindings)]) -> String {
        let gone = effects
            .iter()
            .flat_map(|(effect, with)| self.named_by(effect, with))
            .find(|&thing| self.state(thing).is_none() && !self.is_folded(thing))
            .map(Obstacle::Gone);
        gone.unwrap_or(obstacle).describe(&self.world.rules, &|thing| self.world.atlas.name(thing))
    }
}
