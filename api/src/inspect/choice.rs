//! What a player is offered, in words that a player can read.

use loci_engine::Realm;
use loci_engine::query::{actors, offers};
use loci_rules::expr::Comparison;
use loci_rules::{Bindings, Expr, Facts, InteractionId, Obstacle, Reason, ThingId, ValueType};

use crate::{Prop, Thing};

/// Like an [`Offer`](crate::Offer), for a menu: it quotes no expression, and leaves out what is not the actor's to do.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Choice<'a> {
    /// The interaction.
    pub what: &'a str,
    /// What stands in the way, in words. `None` if it can be requested now.
    pub obstacle: Option<String>,
}

impl<'a> Choice<'a> {
    /// What an actor could do to a thing. Those that come with a role that it does not hold are left out.
    pub fn all(actor: &Thing<'a>, target: &Thing) -> Vec<Self> {
        let (realm, rules) = (actor.names.realm, &actor.names.realm.world().rules);
        let (roles, with) = (actors::roles(realm, actor.id), Bindings::new(actor.id, target.id));
        let is_its_own = |id: InteractionId| {
            !rules.kind(actor.state.kind).borrows(id)
                || roles.iter().any(|held| rules.interaction(id).lenders.contains(&held.role))
        };
        let offered = offers::offers(realm, actor.id, target.id).into_iter();
        let choices = offered.filter(|(id, cast)| cast.is_ok() || is_its_own(*id)).map(|(id, cast)| Self {
            what: &rules.interaction(id).name,
            obstacle: cast.err().map(|reason| Wording { realm, with }.reason(reason)),
        });
        choices.collect()
    }
}

struct Wording<'a> {
    realm: &'a Realm,
    with: Bindings,
}

impl Wording<'_> {
    fn reason(&self, reason: Reason) -> String {
        let (rules, name) = (&self.realm.world().rules, |thing| self.name(thing));
        match reason {
            Reason::Obstacle { interaction, target_kind, obstacle: Obstacle::Unmet(position) } => {
                let additions = rules.kind(target_kind).suffering(interaction).unwrap_or_default();
                let unmet = rules.interaction(interaction).conditions(additions).nth(position.into());
                unmet.and_then(|it| self.fault(&it.expr, true)).unwrap_or("this is not the moment for it".into())
            }
            Reason::Obstacle { obstacle, .. } => obstacle.describe(rules, &name),
            other => other.describe(rules, &name),
        }
    }

    fn name(&self, thing: ThingId) -> String {
        self.realm.world().atlas.name(thing)
    }

    fn thing(&self, expr: &Expr) -> Option<String> {
        expr.thing(self.realm, &self.with).some().map(|thing| self.name(thing))
    }

    /// How things stand, for a condition that does not have the wanted value. `None` if that has no plain words.
    fn fault(&self, expr: &Expr, wanted: bool) -> Option<String> {
        let (rules, not) = (&self.realm.world().rules, if wanted { "not " } else { "" });
        Some(match expr {
            Expr::Not(inner) => self.fault(inner, !wanted)?,
            Expr::All(parts) | Expr::Any(parts) => {
                let mut wrong = parts.iter().filter(|part| part.holds(self.realm, &self.with) != wanted);
                wrong.find_map(|part| self.fault(part, wanted))?
            }
            Expr::Prop(owner, prop) => {
                let words = rules.prop(*prop).name.replace('_', " ");
                let verb = words.split_once(' ').filter(|(verb, _)| ["is", "was", "has", "can"].contains(verb));
                let (verb, rest) = verb.unwrap_or(("is", &words));
                format!("{} {verb} {not}{rest}", self.thing(owner)?)
            }
            Expr::Has(pair) => {
                let verb = if wanted { "does not have" } else { "has" };
                format!("{} {verb} {}", self.thing(&pair[0])?, self.thing(&pair[1])?)
            }
            Expr::Compare(comparison, pair) => {
                let (subject, value_type) = self.quantity(&pair[0])?;
                let [is, other] = pair.each_ref().map(|side| side.value(self.realm, &self.with));
                let spell = |value: f64| (!value.is_nan()).then(|| Prop::of_type(self.realm, value_type, value));
                let bound = match comparison {
                    Comparison::Less => "below ",
                    Comparison::AtMost => "at most ",
                    Comparison::Greater => "above ",
                    Comparison::AtLeast => "at least ",
                    Comparison::Equal | Comparison::Same | Comparison::Meets => "",
                    _ => "other than ",
                };
                let must = if wanted { "must be" } else { "must not be" };
                format!("{subject} is {}, and {must} {bound}{}", spell(is)?, spell(other)?)
            }
            _ => return None,
        })
    }

    fn quantity(&self, expr: &Expr) -> Option<(String, ValueType)> {
        let rules = self.realm.rules();
        Some(match expr {
            Expr::Prop(owner, prop) => {
                let prop = rules.prop(*prop);
                (format!("the {} of {}", prop.name.replace('_', " "), self.thing(owner)?), prop.value_type)
            }
            Expr::Stock(holder, good) => {
                (format!("the amount of {} that {} has", rules.good(*good), self.thing(holder)?), ValueType::Number)
            }
            _ => return None,
        })
    }
}
