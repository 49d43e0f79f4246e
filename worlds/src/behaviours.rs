//! Interactions, goals and the conditions of kinds and paths, compiled into the rulebook.

use std::collections::BTreeMap;

use loci_rules::expr::{PARTICIPANTS_MAX, Slot};
use loci_rules::syntax::{Compiled, Compiler, Lexicon, Participant, SelectorHead, SyntaxError};
use loci_rules::{
    Activity, ActivityId, Addition, Candidates, Condition, Dice, DurationRange, Effect, Expr, Goal, GoalId,
    Interaction, InteractionId, KindId, NameId, RoleId, Rulebook, Selector, SpecialistId, Step, TextId, ThingId,
    VOCABULARY_MAX, Window,
};

use crate::Texts;
use crate::document::Document;
use crate::fields::Fields;
use crate::format::minds::CHANCE;
use crate::format::rules::{ALSO, GOAL, GOOD, INTERACTION, TILES};
use crate::format::{NOT_NEGATIVE, files};
use crate::kinds::KindNotes;
use crate::node::{Entry, Node, Value};
use crate::problem::Report;
use crate::scopes::Flat;
use loci_rules::expr::Comparison;
use loci_rules::extension::Extensions;
use loci_rules::syntax::Alias;
use loci_rules::{PropId, Reach};

/// Enters every rule's name, so that rules can refer to each other in any order. `None` past a limit.
pub fn name_everything(
    document: &Document,
    rules: &mut Rulebook,
    host: &mut BTreeMap<String, String>,
    report: &Report,
) -> Option<()> {
    let root = &document.root;
    for entries in files::RULES.iter().map(|table| root.under(table.name)) {
        entries.iter().for_each(|entry| report.check_name(&entry.key, entry.key_span, false));
        if let Some(entry) = entries.get(VOCABULARY_MAX) {
            report.error(entry.key_span, format!("a world may have at most {VOCABULARY_MAX} of these"), None);
            return None;
        }
    }
    for good in root.under("goods") {
        host.extend(Fields::new(&good.node, &GOOD, report).host().map(|data| (format!("goods.{}", good.key), data)));
    }
    let names = |table| root.under(table).iter().map(|entry| entry.key.clone());
    rules.goods = names("goods").collect();
    rules.interactions = names("interaction").map(|name| Interaction { name, ..Interaction::default() }).collect();
    rules.activities = names("activity").map(|name| Activity { name, ..Activity::default() }).collect();
    rules.goals = names("goal").map(Goal::named).collect();
    crate::roles::name_them(root, rules, report)
}

/// Returns the names of things that the rules use, in the order of their ids.
pub fn compile(
    document: &Document,
    rules: &mut Rulebook,
    kinds: &[KindNotes],
    texts: &mut Texts,
    flat: &Flat,
    extensions: &Extensions,
    report: &Report,
) -> Vec<String> {
    let mut author =
        Author { rules, kinds, names: Names { flat, texts, used: Vec::new() }, aliases: Vec::new(), report };
    let root = &document.root;
    let (interactions, casts): (Vec<_>, Vec<_>) = root
        .under("interaction")
        .iter()
        .enumerate()
        .map(|(id, entry)| author.interaction(InteractionId::at(id), entry))
        .unzip();
    let acts = |kind: &KindId| !author.rules.kind(*kind).performs.is_empty() || !kinds[kind.index()].goals.is_empty();
    let mut actors: Vec<KindId> = (0..kinds.len()).map(KindId::at).filter(acts).collect();
    actors.extend(flat.declarations.iter().filter(|declared| declared.persona.is_some()).map(|declared| declared.kind));
    actors.extend(author.rules.roles.iter().flat_map(|role| &author.rules.kind(role.kind).family));
    actors.sort_unstable();
    actors.dedup();
    let actor = participant("actor", Slot::ACTOR, actors);
    let mut goals: Vec<Goal> = root.under("goal").iter().map(|entry| author.goal(entry, &actor)).collect();
    for id in (0..goals.len()).map(GoalId::at) {
        for rival in goals[id.index()].conflicts.clone() {
            goals[rival.index()].conflicts.push(id);
        }
    }
    root.under("belief")
        .iter()
        .zip(&author.rules.beliefs)
        .for_each(|(table, belief)| author.check_belief(table, belief, &actor));
    let specialists = (0..)
        .map(SpecialistId)
        .zip(root.under("specialist"))
        .map(|(id, table)| author.specialist(id, table, extensions))
        .collect();
    let roles = (0..).map(RoleId).zip(root.under("role")).map(|(id, table)| author.role(id, table)).collect();
    let activities = root
        .under("activity")
        .iter()
        .enumerate()
        .map(|(id, entry)| author.activity(ActivityId::at(id), entry, &actor, &mut goals))
        .collect();
    let mut compiled = author.rules.kinds.clone();
    for (kind, notes) in compiled.iter_mut().zip(kinds) {
        let cast = [actor.clone(), participant("self", Slot::FOCUS, kind.family.clone())];
        [kind.passable, kind.accessible] =
            [&notes.passable, &notes.accessible].map(|node| author.condition(node.as_ref(), &cast, Slot::FOCUS));
        // What bars the way for some and not for others, as a river does, is nothing that stands in the way of the eye.
        let mut reads_self = false;
        kind.passable.iter().for_each(|passable| {
            passable.expr.walk(&mut |node| {
                reads_self |= matches!(node, Expr::Participant(Slot::FOCUS) | Expr::Constant(0.0) | Expr::Named { .. })
            })
        });
        kind.transparent = notes.transparent.unwrap_or(!reads_self);
        for (id, node) in &notes.also {
            let addition = author.addition(node, &casts[id.index()], &kind.family);
            kind.suffers
                .iter_mut()
                .filter(|(suffered, _)| suffered == id)
                .for_each(|(_, additions)| additions.push(addition.clone()));
        }
    }
    let motives = root.under("motivation").iter().map(|entry| author.motive(entry, &actor, extensions)).collect();
    let sensors = root.under("sensor").iter().map(|entry| author.sensor(entry, &actor, extensions)).collect();
    let outlines = root.under("notable").iter().zip(&author.rules.notables);
    let notables = outlines.map(|(entry, outline)| author.notable(entry, outline, &actor)).collect();
    let never = || Condition::constant(false);
    let tolls = flat
        .tolls
        .iter()
        .map(|when| author.condition(Some(when), std::slice::from_ref(&actor), Slot::FOCUS).unwrap_or_else(never))
        .collect();
    let used = author.names.used;
    (rules.interactions, rules.goals, rules.activities, rules.kinds, rules.tolls) =
        (interactions, goals, activities, compiled, tolls);
    (rules.motives, rules.sensors, rules.specialists, rules.roles) = (motives, sensors, specialists, roles);
    rules.notables = notables;
    used
}

pub fn participant(name: &str, slot: Slot, kinds: Vec<KindId>) -> Participant {
    Participant { name: name.into(), slot, kinds }
}

/// It holds for a kind that simply performs the interaction, and so lacks the prop.
fn has_learned(prop: PropId, interaction: &str) -> Condition {
    let unlearned = [Expr::Prop(Box::new(Expr::Participant(Slot::ACTOR)), prop), Expr::Constant(0.0)];
    let expr = Expr::Not(Box::new(Expr::Compare(Comparison::Same, Box::new(unlearned))));
    Condition { expr: expr.into(), text: format!("actor.can_{interaction}").into(), timed: false }
}

/// The names of things, in whichever scope has them. Which one a rule means is settled for each actor.
struct Names<'a> {
    flat: &'a Flat,
    texts: &'a mut Texts,
    used: Vec<String>,
}

impl Lexicon for Names<'_> {
    fn thing(&mut self, name: &str, seen_from: Slot) -> Option<(Expr, Vec<KindId>)> {
        let Flat { directory, templates, declarations, particulars, .. } = self.flat;
        let found = directory.listings.iter().zip(templates).filter_map(|(listing, template)| {
            Some(template.entities.get(directory.find(listing, 0, name)?).declaration as usize)
        });
        let found: Vec<usize> = found.collect();
        let all_known = found.iter().all(|&declared| particulars[declared].has_kind);
        let kinds = found.iter().filter(|_| all_known).map(|&declared| declarations[declared].kind).collect();
        found.first()?;
        let id = self.used.iter().position(|used| used == name).unwrap_or_else(|| {
            self.used.push(name.into());
            self.used.len() - 1
        });
        Some((Expr::Named { name: NameId::at(id), seen_from }, kinds))
    }

    fn things_like(&self, name: &str) -> Vec<String> {
        let directory = &self.flat.directory;
        directory.listings.iter().flat_map(|listing| directory.names_like(listing, name, false)).collect()
    }

    fn text(&mut self, text: &str) -> TextId {
        TextId(self.texts.intern(text))
    }
}

pub struct Author<'a> {
    pub rules: &'a Rulebook,
    kinds: &'a [KindNotes],
    names: Names<'a>,
    pub aliases: Vec<Alias>,
    pub report: &'a Report,
}

impl Author<'_> {
    /// Compiles a text from byte `from` on, and reports a mistake at its place in the file.
    pub fn run<T>(
        &mut self,
        node: &Node,
        from: usize,
        cast: &[Participant],
        seen_from: Slot,
        compile: impl FnOnce(&mut Compiler, &str) -> Compiled<T>,
    ) -> Option<T> {
        let text = self.report.text(node)?;
        let mut compiler = Compiler {
            rules: self.rules,
            lexicon: &mut self.names,
            participants: cast,
            aliases: &self.aliases,
            seen_from,
        };
        let fault = |error: SyntaxError| {
            let span = self.report.narrow(node.span, text, from + error.span.start..from + error.span.end);
            self.report.error(span, error.message, error.help);
        };
        compile(&mut compiler, &text[from..]).map_err(fault).ok()
    }

    pub fn condition(&mut self, node: Option<&Node>, cast: &[Participant], seen_from: Slot) -> Option<Condition> {
        if let Value::Truth(truth) = node?.value {
            return Some(Condition::constant(truth));
        }
        self.run(node?, 0, cast, seen_from, |compiler, text| compiler.condition(text))
    }

    pub fn number(&mut self, node: Option<&Node>, cast: &[Participant]) -> Option<Expr> {
        match node?.number() {
            Some(_) => self.report.number(node?, NOT_NEGATIVE).map(Expr::Constant),
            None => self.run(node?, 0, cast, Slot::ACTOR, |compiler, text| compiler.number(text)),
        }
    }

    pub fn effects(&mut self, nodes: &[Node], cast: &[Participant], seen_from: Slot) -> Vec<Effect> {
        nodes
            .iter()
            .filter_map(|node| self.run(node, 0, cast, seen_from, |compiler, text| compiler.effects(text)))
            .flatten()
            .collect()
    }

    /// Adds participants to a cast. A filter may name any of them, and an expression only those who were there before.
    pub fn selectors<'n>(
        &mut self,
        entries: impl IntoIterator<Item = (&'n str, &'n Entry)>,
        cast: &mut Vec<Participant>,
    ) -> Vec<Selector> {
        let (earlier, mut heads) = (cast.clone(), Vec::new());
        for (name, entry) in entries {
            let slot = if name == "site" {
                Slot::FOCUS
            } else {
                Slot(cast.iter().map(|member| member.slot.0).max().unwrap_or(0).max(1) + 1)
            };
            if usize::from(slot.0) == PARTICIPANTS_MAX {
                self.report.error(
                    entry.key_span,
                    format!("a rule may have at most {} further participants", PARTICIPANTS_MAX - 2),
                    None,
                );
                break;
            }
            if cast.iter().any(|member| member.name == name) {
                self.report.error(entry.key_span, format!("`{name}` is a participant already"), None);
            }
            let head = self.run(&entry.node, 0, &earlier, Slot::ACTOR, |compiler, text| compiler.selector(text));
            cast.push(participant(name, slot, head.as_ref().map_or(Vec::new(), |head| head.kinds.clone())));
            heads.push((name, slot, entry, head));
        }
        let finish = |(name, slot, entry, head): (&str, Slot, &Entry, Option<SelectorHead>)| {
            let from = head.as_ref().and_then(|head| head.filter_at);
            let filter = from.and_then(|from| {
                self.run(&entry.node, from, cast, Slot::ACTOR, |compiler, text| compiler.condition(text))
            });
            Selector {
                name: name.into(),
                slot,
                candidates: head.map_or(Candidates::OfKind(KindId(0)), |head| head.candidates),
                filter,
            }
        };
        heads.into_iter().map(finish).collect()
    }

    pub fn named<'n>(&self, entries: &'n [Entry]) -> Vec<(&'n str, &'n Entry)> {
        entries.iter().for_each(|entry| self.report.check_name(&entry.key, entry.key_span, true));
        entries.iter().filter(|entry| entry.key != "site").map(|entry| (entry.key.as_str(), entry)).collect()
    }

    /// The interaction, and its cast for the kinds that add to it.
    fn interaction(&mut self, id: InteractionId, entry: &Entry) -> (Interaction, Vec<Participant>) {
        let fields = Fields::new(&entry.node, &INTERACTION, self.report);
        let rules = self.rules;
        let lenders = rules.roles.iter().map(|role| rules.kind(role.kind)).filter(|role| role.performs(id));
        let performers = (0..rules.kinds.len()).map(KindId::at).filter(|&kind| rules.kind(kind).performs(id));
        let performers = performers.chain(lenders.flat_map(|role| role.family.clone())).collect();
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
        let interaction = Interaction {
            dice: Dice::named(&entry.key),
            with: self.selectors(self.named(fields.table("with")), &mut cast),
            when: self.condition(fields.get("when"), &cast, Slot::ACTOR),
            reach: fields.get("reach").and_then(|reach| self.reach(reach)).unwrap_or(Reach::BESIDE),
            noise_tiles: fields.whole("noise").unwrap_or(0) as u32,
            learned: self.ability(id),
            fumble: self.number(fumble, &cast),
            on_fumble: self.effects(fields.list("on_fumble"), &cast, Slot::ACTOR),
            takes: fields.parsed("takes", DurationRange::parse).unwrap_or_default(),
            then: self.effects(fields.list("then"), &cast, Slot::ACTOR),
            finish: fields.truth("finish").unwrap_or(false),
            from_others: fields.truth("from_others").unwrap_or(false),
            host: fields.host(),
            ..blank
        };
        (interaction, cast)
    }

    /// What an actor needs, beyond its kind, to perform an interaction that some kind learns or some role lends.
    fn ability(&self, id: InteractionId) -> Option<Condition> {
        let (rules, actor) = (self.rules, || Box::new(Expr::Participant(Slot::ACTOR)));
        let learned = rules.props.iter().position(|prop| prop.skill == Some(id));
        let learned = learned.map(|prop| has_learned(PropId::at(prop), &rules.interaction(id).name));
        let lenders = rules.roles_in_use().filter(|role| rules.kind(role.kind).performs(id));
        let (mut ways, mut texts): (Vec<Expr>, Vec<String>) = lenders
            .map(|role| {
                let pair = [Expr::Prop(actor(), role.tells.at), Expr::Constant(ThingId::NONE.to_value())];
                (Expr::Compare(Comparison::Different, Box::new(pair)), format!("actor.{}_at != none", role.name))
            })
            .unzip();
        if ways.is_empty() {
            return learned;
        }
        let own = |kind: &KindId| rules.kind(*kind).performs(id) && !self.kinds[kind.index()].lent.contains(&id);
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

    fn addition(&mut self, node: &Node, cast: &[Participant], family: &[KindId]) -> Addition {
        let fields = Fields::new(node, &ALSO, self.report);
        let mut cast = cast.to_vec();
        cast[1].kinds = family.to_vec();
        cast.push(participant("self", Slot::FOCUS, family.to_vec()));
        Addition {
            when: self.condition(fields.get("when"), &cast, Slot::FOCUS),
            then: self.effects(fields.list("then"), &cast, Slot::FOCUS),
        }
    }

    fn goal(&mut self, entry: &Entry, actor: &Participant) -> Goal {
        let (fields, cast) = (Fields::new(&entry.node, &GOAL, self.report), std::slice::from_ref(actor));
        let want = self.condition(fields.get("want"), cast, Slot::ACTOR).map(Step::Achieve);
        let deed = fields
            .get("do")
            .and_then(|node| self.run(node, 0, cast, Slot::ACTOR, |compiler, text| compiler.deed(text)));
        if let Some((_, deed)) = fields.get("want").zip(fields.get("do")) {
            self.report.error(deed.span, "a goal has `want` or `do`, not both", None);
        }
        let (rules, report) = (self.rules, self.report);
        let conflicts = fields
            .list("conflicts")
            .iter()
            .filter_map(|name| report.known(name, "goal", rules.goals.iter().map(|goal| goal.name.as_str())));
        Goal {
            own_step: want.or(deed),
            when: self.condition(fields.get("when"), cast, Slot::ACTOR),
            during: fields.parsed("during", Window::parse),
            priority: self.number(fields.get("priority"), cast).unwrap_or(Expr::Constant(1.0)),
            trigger: self.condition(fields.get("trigger"), cast, Slot::ACTOR),
            conflicts: conflicts.map(GoalId::at).collect(),
            host: fields.host(),
            ..Goal::named(entry.key.clone())
        }
    }
}
