//! What the rules imply about each other, worked out once they are all in place.

mod journeys;
mod makers;
mod watchfulness;

use std::collections::{BTreeMap, BTreeSet};

use crate::model::expr::Slot;
use crate::model::habit::GoalUtility;
use crate::{
    Activity, ActivityId, Addition, Candidates, Clause, Compound, Condition, Effect, Expr, GoalId, GoodId, Interaction,
    InteractionId, Key, KindId, Role, Rulebook, Step, Writer,
};
use watchfulness::find_what_is_watchful;

/// A key that preparing an interaction may have to change, and whether by taking away, if that is known.
type Prerequisite = (Key, Option<bool>);

fn keys_read(condition: &Condition) -> Vec<Key> {
    let mut keys = Vec::new();
    // No interaction's own effects change what somebody knows, though that is announced as a change of place.
    let is_of_the_world = |node: &&Expr| !matches!(node, Expr::Memory(_));
    condition
        .expr
        .walk(&mut |node| keys.extend(Some(node).filter(is_of_the_world).and_then(Expr::reads).map(|(_, key)| key)));
    keys
}

/// Whether a node's value may change as the actor walks.
fn reads_whereabouts(node: &Expr) -> bool {
    match node {
        Expr::Has(pair) => pair[0] != Expr::Participant(Slot::ACTOR),
        node => matches!(node, Expr::Distance(_) | Expr::Sees(_) | Expr::Nearest(_)),
    }
}

pub fn cross_reference(rules: &mut Rulebook) {
    let in_use = goals_in_use(rules);
    let activities: Vec<&Activity> =
        in_use.iter().flat_map(|&goal| &rules.goal(goal).served_by).map(|&id| rules.activity(id)).collect();
    let standing = in_use.iter().flat_map(|&goal| rules.goal(goal).conditions());
    let standing: Vec<&Condition> = standing.chain(activities.iter().flat_map(|activity| &activity.maintain)).collect();
    let mut read_by_goals: Vec<Key> = standing.iter().copied().flat_map(keys_read).collect();
    read_by_goals.sort_unstable();
    find_what_is_watchful(rules, &in_use);
    let holds = rules.kinds.iter().flat_map(|kind| kind.holds.iter().filter(|&&(good, _)| kind.is_limited(good)));
    let backdrop = Backdrop {
        read_by_goals,
        read_of_others: keys_read_of_others(rules),
        limited: holds.map(|&(good, _)| good).collect(),
        access_is_timed: rules.kinds.iter().flat_map(|kind| &kind.accessible).any(|open| open.timed),
    };
    let needs: Vec<_> =
        (0..rules.interactions.len()).map(|id| relate(rules, InteractionId::at(id), &backdrop)).collect();
    rules.writers.sort_unstable();
    rules.writers.dedup();
    let first = |key| rules.writers.partition_point(|writer| rules.key_position(writer.key) < key);
    rules.first_writers = (0..rules.props.len() + rules.goods.len() + 2).map(first).collect();
    find_matters_of_taste(rules, &needs);
    find_what_mends(rules);
    rank_activities(rules);
    find_what_moves(rules);
    find_what_is_read(rules);
    share_clauses(rules, &in_use);
    makers::find_what_is_made(rules);
    journeys::find_what_travels(rules);
    rules.has_timings = rules.interactions.iter().any(|rule| rule.timing.is_some());
    rules.has_hopes = !rules.spawnings.is_empty()
        || !rules.becomings.is_empty()
        || rules.interactions.iter().any(|rule| rule.gambles);
    rules.has_help = rules.goals.iter().any(|goal| goal.need.is_some());
    // A turn by habit would leave no episode, and ask for no help.
    for kind in (0..rules.kinds.len()).filter(|_| rules.retention.span.is_none() && !rules.has_help) {
        rules.kinds[kind].utilities = GoalUtility::all_of(rules, &rules.kinds[kind]);
    }
    rules.has_habits = rules.kinds.iter().any(|kind| !kind.utilities.is_empty());
}

/// What holds of all the rules, and bears on each interaction.
struct Backdrop {
    /// Both sorted.
    read_by_goals: Vec<Key>,
    read_of_others: Vec<Key>,
    /// The goods of which some kind holds only so much.
    limited: BTreeSet<GoodId>,
    access_is_timed: bool,
}

/// Fills in what follows for one interaction, and adds its writers.
fn relate(rules: &mut Rulebook, id: InteractionId, backdrop: &Backdrop) -> Vec<Prerequisite> {
    let Backdrop { read_by_goals, read_of_others, limited, access_is_timed } = backdrop;
    let rule = rules.interaction(id);
    let additions: Vec<Addition> = rules.additions_to(id).cloned().collect();
    let effects = rule.then.iter().chain(additions.iter().flat_map(|addition| &addition.then));
    let effects = effects.flat_map(Effect::with_inner);
    let is_compound = effects.clone().any(|effect| effect.compound().is_some());
    let gambles = effects.clone().any(|effect| matches!(effect.compound(), Some(Compound::If { by_chance: true, .. })));
    let is_unforeseen =
        rule.fumble.is_some() || is_compound || effects.clone().any(|effect| effect.writes().is_empty());
    let handles =
        effects.clone().any(|effect| !matches!(effect, Effect::Set { .. } | Effect::Talk { .. } | Effect::Emit { .. }));
    let treats_targets_alike = additions.iter().all(|it| it.then.is_empty()) && rule.then.iter().all(ignores_target);
    let moves_one = effects.clone().filter(|effect| matches!(effect, Effect::Move { .. })).count() == 1;
    let writers: Vec<Writer> = effects.flat_map(|effect| writers_in((id, rule), effect, moves_one)).collect();
    let read: Vec<Key> = rule.conditions(&additions).flat_map(keys_read).collect();
    let tests_hidden = read.iter().any(|&key| rules.may_hide(key));
    let is_limited = |key| matches!(key, Key::Stock(good) if limited.contains(&good));
    let implied = writers.iter().filter(|writer| writer.takes_away || is_limited(writer.key));
    let stated = read.into_iter().map(|key| (key, None));
    let needs = stated.chain(implied.map(|writer| (writer.key, Some(!writer.takes_away)))).collect();
    let mut minds_the_walk = *access_is_timed || is_compound;
    for condition in rule.conditions(&additions) {
        minds_the_walk |= condition.timed;
        condition.expr.walk(&mut |node| minds_the_walk |= reads_whereabouts(node));
    }
    let rule = &mut rules.interactions[id.index()];
    rule.stated = rule.conditions(&[]).cloned().collect();
    (rule.minds_the_walk, rule.handles, rule.gambles) = (minds_the_walk, handles, gambles);
    (rule.tests_hidden, rule.treats_targets_alike) = (tests_hidden, treats_targets_alike);
    rule.stirs_goals = is_unforeseen || writers.iter().any(|writer| read_by_goals.binary_search(&writer.key).is_ok());
    let is_private = |writer: &Writer| {
        writer.subject == Some(Slot::ACTOR)
            && writer.key != Key::Place
            && read_of_others.binary_search(&writer.key).is_err()
    };
    rule.shows = is_unforeseen || !writers.iter().all(is_private);
    rules.writers.extend(writers);
    needs
}

/// But as the holder of goods that it moves.
fn ignores_target(effect: &Effect) -> bool {
    let is_target =
        |node: &Expr| matches!(node, Expr::Participant(Slot::FOCUS) | Expr::Named { seen_from: Slot::FOCUS, .. });
    let is_holder = |expr: &Expr| matches!((effect, expr), (Effect::Goods { .. }, Expr::Participant(_)));
    effect.expressions().into_iter().all(|expr| is_holder(expr) || !expr.contains(is_target))
}

/// All but the goals of the roles that nobody hands out. The host can post any other, so the rest all count.
fn goals_in_use(rules: &Rulebook) -> Vec<GoalId> {
    let mut in_use = vec![true; rules.goals.len()];
    rules.roles.iter().flat_map(|role| &role.goals).for_each(|goal| in_use[goal.index()] = false);
    let steps = rules.activities.iter().flat_map(Activity::all_steps);
    let named = steps.flat_map(|step| if let Step::Post(goal) = step { vec![*goal] } else { step.sub_goals() });
    let posted = rules
        .effects_in_rules()
        .filter_map(|effect| if let Effect::Goal { goal, .. } = effect { Some(*goal) } else { None });
    let held = rules
        .personas
        .iter()
        .flat_map(|persona| &persona.goals)
        .chain(rules.roles_in_use().flat_map(|role| &role.goals));
    held.copied().chain(named).chain(posted).for_each(|goal| in_use[goal.index()] = true);
    (0..rules.goals.len()).filter(|&goal| in_use[goal]).map(GoalId::at).collect()
}

fn find_what_is_read(rules: &mut Rulebook) {
    let mut read = Vec::new();
    for expr in rules.expressions() {
        expr.walk(&mut |node| {
            read.extend(if let Expr::Prop(_, prop) | Expr::Tie(_, prop) = node { Some(*prop) } else { None })
        });
    }
    read.into_iter().for_each(|prop| rules.props[prop.index()].is_read = true);
    for activity in &mut rules.activities {
        let is_chosen = |node: &Expr| {
            matches!(*node, Expr::Participant(slot) | Expr::Named { seen_from: slot, .. }
            if activity.participants.iter().any(|selector| selector.slot == slot))
        };
        // With nothing to match, an `each` has nothing to do, which says more than that it is not on offer.
        activity.is_offered_by_site =
            activity.each == 0 && activity.when.as_ref().is_some_and(|when| !when.expr.contains(is_chosen));
    }
}

/// Finds the parts that the `when`s of several goals have in common.
fn share_clauses(rules: &mut Rulebook, goals: &[GoalId]) {
    fn clauses(expr: &Expr) -> Vec<&Expr> {
        if let Expr::All(parts) = expr { parts.iter().flat_map(clauses).collect() } else { vec![expr] }
    }
    let mut users = BTreeMap::<String, Vec<GoalId>>::new();
    for &goal in goals {
        for clause in rules.goal(goal).when.iter().flat_map(|when| clauses(&when.expr)) {
            users.entry(format!("{clause:?}")).or_default().push(goal);
        }
    }
    // Sharing pays only within one mind.
    let meet = |goals: &Vec<GoalId>| {
        let lists =
            rules.personas.iter().map(|persona| &persona.goals).chain(rules.roles_in_use().map(|role| &role.goals));
        goals.len() > 1
            && lists.into_iter().any(|list| goals.iter().filter(|goal| list.binary_search(goal).is_ok()).count() > 1)
    };
    let numbers: BTreeMap<String, u32> =
        users.into_iter().filter(|(_, goals)| meet(goals)).map(|(text, _)| text).zip(0..).collect();
    for goal in &mut rules.goals {
        let Some(when) = &goal.when else { continue };
        let clause = |expr: &Expr| Clause {
            condition: Condition { expr: expr.clone().into(), text: "".into(), timed: when.timed },
            shared: numbers.get(&format!("{expr:?}")).copied(),
        };
        let parts: Vec<Clause> = clauses(&when.expr).into_iter().map(clause).collect();
        if parts.iter().any(|clause| clause.shared.is_some()) {
            goal.clauses = parts;
        }
    }
}

/// The keys that some rule reads or takes of anybody but the actor whose turn it is, sorted.
fn keys_read_of_others(rules: &Rulebook) -> Vec<Key> {
    let is_other = |owner: &Expr| *owner != Expr::Participant(Slot::ACTOR);
    let mut keys = Vec::new();
    for expr in rules.expressions() {
        expr.walk(&mut |node| keys.extend(node.reads().filter(|(owner, _)| is_other(owner)).map(|(_, key)| key)));
    }
    let in_turn = rules.interactions.iter().flat_map(|rule| rule.then.iter().chain(&rule.on_fumble));
    let in_turn = in_turn.chain(rules.all_additions().flat_map(|addition| &addition.then));
    let in_turn: Vec<&Effect> = in_turn.flat_map(Effect::with_inner).collect();
    let writes = in_turn.iter().copied().flat_map(Effect::writes);
    keys.extend(writes.filter(|(subject, _)| is_other(subject)).map(|(_, key)| key));
    // Roles and reactions can come in the middle of their own actor's stretch. Plots have it land first.
    let reactions = || rules.notables.iter().flat_map(|notable| &notable.reactions);
    let orders = rules.specialists.iter().filter(|it| it.in_use).flat_map(|specialist| &specialist.orders);
    let out_of_turn: Vec<&Effect> = (rules.roles_in_use().flat_map(Role::effects))
        .chain(orders.flat_map(|(_, effects)| effects))
        .chain(reactions().flat_map(|(_, effects)| effects))
        .flat_map(Effect::with_inner)
        .collect();
    keys.extend(out_of_turn.iter().copied().flat_map(Effect::writes).map(|(_, key)| key));
    // It names no good, and hands over all of them.
    if in_turn.iter().chain(&out_of_turn).any(|effect| matches!(effect, Effect::Bequeath { .. })) {
        keys.extend((0..rules.goods.len()).map(GoodId::at).map(Key::Stock));
    }
    let read_out_of_turn = (rules.roles_in_use().flat_map(Role::expressions))
        .chain(reactions().flat_map(|(when, _)| when).map(|when| &*when.expr))
        .chain(out_of_turn.iter().copied().flat_map(Effect::expressions));
    for expr in read_out_of_turn {
        expr.walk(&mut |node| keys.extend(node.reads().map(|(_, key)| key)));
    }
    keys.sort_unstable();
    keys
}

fn rank_activities(rules: &mut Rulebook) {
    for goal in &mut rules.goals {
        let fixed =
            |&id: &ActivityId| Some((rules.activities[id.index()].fixed_suitability().filter(|&it| it > 0.0)?, id));
        goal.by_suitability = goal.served_by.iter().map(fixed).collect();
        goal.by_suitability.iter_mut().for_each(|turns| turns.sort_by(|a, b| b.0.total_cmp(&a.0)));
    }
}

fn find_what_mends(rules: &mut Rulebook) {
    for index in 0..rules.goals.len() {
        let is_open_to_others = |node: &Expr| {
            let of_another = node.reads().filter(|(owner, _)| **owner != Expr::Participant(Slot::ACTOR));
            of_another.is_some_and(|(_, key)| !rules.writers_of(key).is_empty())
        };
        let goal = &rules.goals[index];
        let when = goal.when.as_ref().filter(|_| goal.own_step.is_none() && goal.trigger.is_none());
        rules.goals[index].mends = when.is_some_and(|when| when.expr.contains(is_open_to_others));
    }
}

fn find_what_moves(rules: &mut Rulebook) {
    let mut moving = BTreeSet::<KindId>::new();
    for writer in rules.writers_of(Key::Place) {
        let rule = rules.interaction(writer.interaction);
        match rule
            .with
            .iter()
            .find(|selector| Some(selector.slot) == writer.subject)
            .map(|selector| &selector.candidates)
        {
            Some(Candidates::OfKind(kind)) => moving.extend(&rules.kind(*kind).family),
            None if writer.subject == Some(Slot::FOCUS) => moving.extend(&rule.targets),
            _ => {}
        }
    }
    // The members of a set are no participants.
    for effect in rules.effects_of_actors() {
        if let Some(Compound::Each { members: Expr::Count(set), .. }) = effect.compound() {
            let moves_it = |inner: &&Effect| inner.writes().contains(&(&Expr::Participant(set.slot), Key::Place));
            moving.extend(rules.kind(set.kind).family.iter().filter(|_| effect.with_inner().iter().any(moves_it)));
        }
    }
    for (id, kind) in rules.kinds.iter_mut().enumerate() {
        kind.moves = !kind.performs.is_empty() || moving.contains(&KindId::at(id));
    }
}

/// `needs` has a list for each interaction.
fn find_matters_of_taste(rules: &mut Rulebook, needs: &[Vec<Prerequisite>]) {
    let on_the_way: Vec<_> = rules.barriers().flat_map(keys_read).map(|key| (key, None)).collect();
    for index in 0..rules.personas.len() {
        let profiles = rules.personas[index].profiles.iter().flatten();
        let tasted: Vec<_> =
            profiles.flat_map(|&profile| &rules.profiles[profile].tastes).map(|(id, _)| id.index()).collect();
        let mut touched = vec![false; if tasted.is_empty() { 0 } else { needs.len() }];
        tasted.into_iter().for_each(|id| touched[id] = true);
        let leads_there = |touched: &[bool], &(key, takes_away): &Prerequisite| {
            let mut writers =
                rules.writers_of(key).iter().filter(|writer| takes_away.is_none_or(|way| way == writer.takes_away));
            writers.any(|writer| touched[writer.interaction.index()])
        };
        let next = |touched: &[bool]| {
            (0..touched.len())
                .find(|&id| !touched[id] && needs[id].iter().chain(&on_the_way).any(|need| leads_there(touched, need)))
        };
        while let Some(id) = next(&touched) {
            touched[id] = true;
        }
        let any_way = !touched.is_empty() && on_the_way.iter().any(|need| leads_there(&touched, need));
        let step_matters = |step: &Step| match step {
            Step::Do { interaction, .. } => touched[interaction.index()],
            Step::Achieve(condition) => keys_read(condition).into_iter().any(|key| leads_there(&touched, &(key, None))),
            _ => false,
        };
        let goal_matters = |id: GoalId| {
            let (goal, steps) = (rules.goal(id), |&activity| &rules.activity(activity).steps);
            any_way || goal.served_by.iter().flat_map(steps).chain(&goal.own_step).any(step_matters)
        };
        rules.personas[index].goals_of_taste =
            (0..if touched.is_empty() { 0 } else { rules.goals.len() }).map(GoalId::at).map(goal_matters).collect();
        rules.personas[index].matters_of_taste = touched;
    }
}

fn writers_in<'a>(
    (interaction, rule): (InteractionId, &'a Interaction),
    effect: &'a Effect,
    moves_one: bool,
) -> impl Iterator<Item = Writer> + 'a {
    effect.writes().into_iter().map(move |(subject, key)| {
        let takes_away = matches!(effect, Effect::Goods { from: Some(from), .. } if std::ptr::eq(from, subject));
        let subject = rule.slot_of(subject);
        let puts_in_target = moves_one && matches!(effect, Effect::Move { to: Expr::Participant(Slot::FOCUS), .. });
        Writer { key, interaction, subject, takes_away, puts_in_target }
    })
}
