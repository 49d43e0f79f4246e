//! The effects that the host or a plot commands. They may reach into any settlement and onto the roads, and they override
//! claims.

use loci_rules::attempt::check_changes;
use loci_rules::syntax::SyntaxError;
use loci_rules::{
    Bindings, Change, Changes, Compound, Effect, Expr, Facts, Geography, Luck, Obstacle, ThingId, ValueType,
};

use super::admission::{Scope, admit};
use super::preview::preview;
use super::routing;
use crate::effects::{fits_ledger, notable_of};
use crate::news;
use crate::query::compile::HostEffect;
use crate::realm::{Footprint, Realm};
use crate::shard::Depth;

pub fn carry_out(
    realm: &mut Realm,
    compile: impl FnOnce(&Realm) -> Result<HostEffect, SyntaxError>,
) -> Result<(), String> {
    let HostEffect { effects, texts } = compile(realm).map_err(|error| error.to_string())?;
    let effects: Vec<_> = effects.iter().map(|effect| (effect, Bindings::NOBODY)).collect();
    let changes = prepare(realm, &effects).map_err(|cause| format!("this effect cannot apply: {cause}"))?;
    realm.add_texts(&texts);
    routing::apply_all(realm, changes);
    Ok(())
}

/// What effects come to, for [`routing::apply_all`], or why they cannot apply.
pub fn prepare(realm: &mut Realm, effects: &[(&Effect, Bindings)]) -> Result<Changes, String> {
    prepare_after(realm, effects, Scope::default(), |_| Ok(Changes::new()))
}

/// The same, for effects that follow on changes which bear on a `scope` of their own.
pub(super) fn prepare_after(
    realm: &mut Realm,
    effects: &[(&Effect, Bindings)],
    scope: Scope,
    first: impl Fn(&Realm) -> Result<Changes, String>,
) -> Result<Changes, String> {
    realm.settle_for(None, |footprint| trace(footprint, effects));
    let named = all_named_by(realm, effects);
    if let Some(&thing) = named.iter().find(|&&thing| !realm.has_had(thing)) {
        return Err(format!("{} has not been spawned", realm.world.atlas.name(thing)));
    }
    let scope = named.iter().fold(scope, |scope, &thing| {
        scope.with(realm.settlement_of(thing), Depth::Landed).with_clutter(realm, thing, Depth::Landed)
    });
    let settlements: Vec<_> = scope.settlements.keys().copied().collect();
    admit(realm, scope, |realm| resolve(realm, &preview(realm, &settlements), effects, first(realm)?))?;
    let changes = resolve(realm, realm, effects, first(realm)?);
    debug_assert!(changes.is_ok(), "the preview let in what the truth refuses: {changes:?}");
    let changes = changes?;
    let addressees = addressees(realm, effects);
    if addressees.is_empty() || !realm.news.has_letters(&realm.shards) {
        return Ok(changes);
    }
    // Now that they cannot be refused, they come after what was written earlier and is still under way.
    news::publish_at_once(realm, addressees);
    Ok(resolve(realm, realm, effects, first(realm)?).unwrap_or(changes))
}

/// Reads all that effects rest on.
fn trace(footprint: &Footprint, effects: &[(&Effect, Bindings)]) {
    let named = all_named_by(footprint.realm, effects);
    if named.iter().all(|&thing| footprint.about(thing).has_had(thing)) {
        if !addressees(footprint.realm, effects).is_empty() {
            footprint.everywhere();
        }
        _ = resolve(footprint.realm, footprint, effects, Changes::new());
    }
}

/// Those of the things that effects name to which any settlement could have written.
fn addressees(realm: &Realm, effects: &[(&Effect, Bindings)]) -> Vec<ThingId> {
    let (world, mut named) = (&realm.world, all_named_by(realm, effects));
    named.retain(|&thing| world.publicity.gets_letters(&world.atlas, thing, realm.kind_of(thing)));
    named
}

fn resolve(
    realm: &Realm,
    facts: &impl Facts,
    effects: &[(&Effect, Bindings)],
    mut changes: Changes,
) -> Result<Changes, String> {
    let (world, cast) = (&realm.world, effects.first().map_or(Bindings::NOBODY, |&(_, with)| with));
    let luck = &mut Luck::at(realm.seed, realm.now, &cast);
    let resolved = effects.iter().try_for_each(|(effect, with)| effect.resolve(facts, with, luck, &mut changes));
    for actor in
        changes.iter().filter_map(|change| if let Change::Goal { actor, .. } = *change { Some(actor) } else { None })
    {
        let thinks = if realm.is_folded(actor) {
            world.atlas.is_actor(actor)
        } else {
            realm.state(actor).is_none() || realm.is_actor(actor)
        };
        if world.rules.kind(realm.kind_of(actor)).player && realm.state(actor).is_some() {
            return Err(format!("{} is a player, and has no goals", world.atlas.name(actor)));
        } else if !thinks {
            return Err(format!("{} is not an actor", world.atlas.name(actor)));
        }
    }
    // What is made is entered in the ledger of the settlement where it appears.
    let made_in = changes.iter().filter_map(|change| match *change {
        Change::Goods { from, to, .. } if from.is_none() => Some(realm.settlement_of(to)),
        _ => None,
    });
    let mut ledgers = made_in.map(|id| &realm.shards.shell(id).state.ledger);
    let valid = resolved.and_then(|()| check_changes(facts, &changes));
    valid
        .and_then(|()| ledgers.try_for_each(|ledger| fits_ledger(world, ledger, &changes)))
        .map_err(|obstacle| refusal(realm, obstacle, effects))?;
    Ok(changes)
}

fn all_named_by(realm: &Realm, effects: &[(&Effect, Bindings)]) -> Vec<ThingId> {
    effects.iter().flat_map(|(effect, with)| named_by(realm, effect, with)).collect()
}

/// The things that an effect writes or reads.
fn named_by(realm: &Realm, effect: &Effect, with: &Bindings) -> Vec<ThingId> {
    let mut subjects: Vec<&Expr> = effect.writes().into_iter().map(|(subject, _)| subject).collect();
    let names_only_things = match *effect {
        Effect::Move { .. }
        | Effect::Become { .. }
        | Effect::Bequeath { .. }
        | Effect::Goal { .. }
        | Effect::Talk { .. } => true,
        Effect::Set { prop, .. } => realm.world.rules.prop(prop).value_type == ValueType::Thing,
        Effect::Compound(ref compound) => return named_by_compound(realm, compound, with),
        Effect::Goods { .. } | Effect::Remove { .. } | Effect::Emit { .. } => false,
    };
    if names_only_things {
        subjects.extend(effect.expressions());
    }
    // A notable event needs its witnesses awake.
    if let Effect::Emit { what, values } = effect
        && notable_of(&realm.world.rules, *what).is_some()
    {
        subjects.extend(values.iter().filter(|(_, value_type, _)| *value_type == ValueType::Thing).map(|(.., it)| it));
    }
    let subjects = subjects.into_iter().map(|subject| subject.thing(realm, with));
    let read = effect.expressions().into_iter().flat_map(|expr| expr.levers(realm, with)).map(|lever| lever.thing());
    subjects.chain(read).filter_map(ThingId::some).collect()
}

/// With all that the effects in it could name, whichever way things turn out.
fn named_by_compound(realm: &Realm, compound: &Compound, with: &Bindings) -> Vec<ThingId> {
    let read = compound.expressions().into_iter().flat_map(|expr| expr.levers(realm, with));
    let mut named: Vec<_> = read.map(|lever| lever.thing()).collect();
    let mut cases = vec![*with];
    match compound {
        Compound::Spawn { holder, .. } => named.extend(holder.thing(realm, with).some()),
        Compound::Tie { owner, other, .. } => {
            named.extend([owner, other].iter().flat_map(|it| it.thing(realm, with).some()))
        }
        Compound::Each { members: Expr::Count(set), .. } => {
            cases = set.candidates(realm, with).into_iter().map(|member| with.and(set.slot, member)).collect()
        }
        _ => {}
    }
    named.extend(cases.iter().flat_map(|with| compound.inner().flat_map(move |effect| named_by(realm, effect, with))));
    named
}

fn refusal(realm: &Realm, obstacle: Obstacle, effects: &[(&Effect, Bindings)]) -> String {
    let gone = all_named_by(realm, effects)
        .into_iter()
        .find(|&thing| realm.state(thing).is_none() && !realm.is_folded(thing))
        .map(Obstacle::Gone);
    gone.unwrap_or(obstacle).describe(&realm.world.rules, &|thing| realm.world.atlas.name(thing))
}
