//! Which rules make things of a kind, and which do away with them.

use std::collections::BTreeSet;

use crate::model::expr::Slot;
use crate::{Candidates, Effect, InteractionId, KindId, Maker, Rulebook};

pub(super) fn find_what_is_made(rules: &mut Rulebook) {
    let made = |by_spawning: bool| {
        let effects = rules.effects_in_rules().filter(|effect| effect.compound().is_some() == by_spawning);
        effects.filter_map(Effect::makes).collect::<BTreeSet<_>>().into_iter().collect()
    };
    (rules.becomings, rules.spawnings) = (made(false), made(true));
    rules.makers = (0..rules.interactions.len()).flat_map(|id| makers_in(rules, InteractionId::at(id))).collect();
}

fn makers_in(rules: &Rulebook, interaction: InteractionId) -> Vec<Maker> {
    let rule = rules.interaction(interaction);
    let own = rule.then.iter().map(|effect| (effect, &rule.targets[..]));
    let added = rule.targets.iter().flat_map(|kind| {
        let additions = rules.kind(*kind).suffering(interaction).unwrap_or_default();
        additions.iter().flat_map(|addition| &addition.then).map(|effect| (effect, std::slice::from_ref(kind)))
    });
    let maker = |effect: &Effect, targets: &[KindId]| {
        let (makes, Effect::Remove { thing } | Effect::Become { thing, .. }) = (effect.makes(), effect) else {
            return Some(Maker { interaction, subject: None, makes: Some(effect.makes()?), unmakes: Some(Vec::new()) });
        };
        let subject = rule.slot_of(thing);
        let unmakes = match rule.with.iter().find(|it| Some(it.slot) == subject).map(|it| &it.candidates) {
            Some(Candidates::OfKind(kind)) => Some(rules.kind(*kind).family.clone()),
            _ => (subject == Some(Slot::FOCUS)).then(|| targets.to_vec()),
        };
        Some(Maker { interaction, subject, makes, unmakes })
    };
    let all = own.chain(added).flat_map(|(outer, targets)| outer.with_inner().into_iter().map(move |it| (it, targets)));
    all.filter_map(|(effect, targets)| maker(effect, targets)).collect()
}
