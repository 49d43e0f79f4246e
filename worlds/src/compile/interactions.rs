//! Interactions and what kinds add to them, compiled into the rulebook.

use loci_rules::expr::{Comparison, Slot};
use loci_rules::syntax::Participant;
use loci_rules::{
    Addition, Condition, Dice, DurationRange, Expr, Interaction, InteractionId, KindId, Reach, Role, RoleId, Rulebook,
    ThingId, ValueType,
};

use super::{RuleCompiler, participant};
use crate::format::minds::CHANCE;
use crate::format::rules::{ALSO, INTERACTION, TILES};
use crate::kinds::props::skill_prop;
use crate::parse::{Entry, Fields, Node, lookup};

/// `None` if no kind learns the interaction. It holds for a kind that simply performs it, and so lacks the prop.
fn has_learned(id: InteractionId, rules: &Rulebook) -> Option<Condition> {
    let name = skill_prop(rules, id);
    let prop = lookup::prop(&name, ValueType::Truth, rules).filter(|&prop| rules.prop(prop).skill == Some(id))?;
    let unlearned = [Expr::Prop(Box::new(Expr::Participant(Slot::ACTOR)), prop), Expr::Constant(0.0)];
    let expr = Expr::Not(Box::new(Expr::Compare(Comparison::Same, Box::new(unlearned))));
    Some(Condition { expr: expr.into(), text: format!("actor.{name}").into(), timed: false })
}

/// Whether a `takes` is meant as an expression, and is not merely a duration that is misspelt.
fn is_worked_out(text: &str) -> bool {
    let reads_a_prop = text.split('.').skip(1).any(|after| after.starts_with(char::is_alphabetic));
    DurationRange::parse(text).is_err() && (reads_a_prop || text.contains(['*', '/', '+', '(']))
}

impl RuleCompiler<'_> {
    /// The interaction, and its cast for the kinds that add to it.
    pub fn interaction(
        &mut self,
        id: InteractionId,
        entry: &Entry,
        performers: &[KindId],
    ) -> (Interaction, Vec<Participant>) {
        let fields = Fields::new(&entry.node, &INTERACTION, self.report);
        let rules = self.rules;
        let lenders = rules.roles.iter().map(|role| rules.kind(role.kind)).filter(|role| role.performs(id));
        let performers = performers.iter().copied().chain(lenders.flat_map(|role| role.family.clone())).collect();
        if let Some(on_fumble) = fields.get("on_fumble").filter(|_| fields.get("fumble").is_none()) {
            self.report.error(
                on_fumble.span,
                "this is never fumbled",
                Some("add a chance, such as `fumble = 0.1`".into()),
            );
        }
        let fumble =
            fields.get("fumble").filter(|node| node.number().is_none() || self.report.number(node, CHANCE).is_some());
        let blank = self.rules.interaction(id).clone();
        let mut cast = vec![
            participant("actor", Slot::ACTOR, performers),
            participant("target", Slot::FOCUS, blank.targets.clone()),
        ];
        let with = self.selectors(self.named(fields.table("with")), &mut cast);
        let formula = fields.get("takes").filter(|takes| takes.text().is_some_and(is_worked_out));
        let timing = formula.and_then(|it| self.run(it, 0, &cast, Slot::ACTOR, |compiler, text| compiler.timing(text)));
        let interaction = Interaction {
            dice: Dice::named(&entry.key),
            with,
            timing: timing.map(Box::new),
            when: self.condition(fields.get("when"), &cast, Slot::ACTOR),
            reach: fields.get("reach").and_then(|reach| self.reach(reach)).unwrap_or(Reach::BESIDE),
            noise_tiles: fields.whole("noise").unwrap_or(0) as u32,
            learned: self.ability(id),
            lenders: self.lenders(id).collect(),
            fumble: self.number(fumble, &cast),
            on_fumble: self.effects(fields.list("on_fumble"), &cast, Slot::ACTOR),
            takes: formula.map_or_else(|| fields.parsed("takes", DurationRange::parse), |_| None).unwrap_or_default(),
            then: self.effects(fields.list("then"), &cast, Slot::ACTOR),
            finish: fields.truth("finish").unwrap_or(false),
            from_others: fields.truth("from_others").unwrap_or(false),
            host: fields.host(),
            ..blank
        };
        (interaction, cast)
    }

    fn lenders(&self, id: InteractionId) -> impl Iterator<Item = RoleId> {
        let rules = self.rules;
        let lends = move |role: &Role| rules.specialist(role.specialist).in_use && rules.kind(role.kind).performs(id);
        (0..).map(RoleId).zip(&rules.roles).filter(move |(_, role)| lends(role)).map(|(role, _)| role)
    }

    /// What an actor needs, beyond its kind, to perform an interaction that some kind learns or some role lends.
    fn ability(&self, id: InteractionId) -> Option<Condition> {
        let (rules, actor) = (self.rules, || Box::new(Expr::Participant(Slot::ACTOR)));
        let learned = has_learned(id, rules);
        let lenders = self.lenders(id).map(|role| rules.role(role));
        let (mut ways, mut texts): (Vec<Expr>, Vec<String>) = lenders
            .map(|role| {
                let pair = [Expr::Prop(actor(), role.tells.at), Expr::Constant(ThingId::NONE.to_value())];
                (Expr::Compare(Comparison::Different, Box::new(pair)), format!("actor.{}_at != none", role.name))
            })
            .unzip();
        if ways.is_empty() {
            return learned;
        }
        let own = |kind: &KindId| rules.kind(*kind).performs(id) && !rules.kind(*kind).borrows(id);
        let own: Box<[KindId]> = (0..rules.kinds.len()).map(KindId::at).filter(own).collect();
        if !own.is_empty() {
            texts.extend(learned.iter().map(|learned| learned.text.to_string()));
            ways.push(Expr::All(
                [Expr::Is(actor(), own)].into_iter().chain(learned.map(|learned| (*learned.expr).clone())).collect(),
            ));
        }
        Some(Condition { expr: Expr::Any(ways).into(), text: texts.join(" or ").into(), timed: false })
    }

    /// The greatest distance, or `[least, greatest]`.
    fn reach(&self, node: &Node) -> Option<Reach> {
        let (least, most) = match node.items() {
            [most] => (0, most),
            [least, most] => (self.report.whole(least, 0..=200)?, most),
            _ => return self.report.mismatch(node, "a number of tiles, or [least, greatest]"),
        };
        Some(Reach {
            least: least as u32,
            most: self.report.whole(most, least..=if least > 0 { 200 } else { *TILES.end() })? as u32,
        })
    }

    pub fn addition(&mut self, node: &Node, cast: &[Participant], family: &[KindId]) -> Addition {
        let fields = Fields::new(node, &ALSO, self.report);
        let mut cast = cast.to_vec();
        cast[1].kinds = family.to_vec();
        cast.push(participant("self", Slot::FOCUS, family.to_vec()));
        Addition {
            when: self.condition(fields.get("when"), &cast, Slot::FOCUS),
            then: self.effects(fields.list("then"), &cast, Slot::FOCUS),
        }
    }
}
