//! The AND/OR graph of an actor's goals, after Devigne, Mathieu and Routier, *Interaction-Based Approach for Game
//! Agents*. A sub-goal that several goals or actions need is one node.
//!
//! It is built only to explain. Keeping one up to date costs more than it saves the planner.

mod expand;
mod prospects;

use std::collections::BTreeMap;
use std::sync::Arc;

use loci_rules::{Bindings, Expr, GoalId, Step};
use smallvec::SmallVec;

use crate::goals::Means;
use crate::planner::{self, Aim, Arena, Owner};

/// A graph stops growing here.
const GRAPH_NODES_MAX: usize = 2048;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Join {
    /// It holds already, and has no children.
    Met,
    /// All its children are needed.
    And,
    /// Any child will do. With none there is no way.
    #[default]
    Or,
    /// There is no way to it as things stand, but it comes later in a way that the mind has found.
    NotYet,
}

/// A way to a goal that the mind has in hand or has found. It need not be on offer here and now.
#[derive(Clone, Copy, Debug)]
pub struct Way<'a> {
    pub goal: GoalId,
    pub means: Means,
    pub with: Bindings,
    /// For one that is under way, the steps that are left.
    pub ahead: Option<&'a [Step]>,
}

impl Way<'_> {
    /// The node that stands for it.
    fn aim(&self) -> Aim {
        if let Means::Activity(id) = self.means { Aim::Activity(id, self.with) } else { Aim::Goal(self.goal) }
    }
}

#[derive(Clone, Debug)]
pub struct Node {
    pub aim: Aim,
    pub join: Join,
    pub children: SmallVec<[u32; 4]>,
    /// It is a goal or an activity that is under way.
    pub in_hand: bool,
    /// For a condition, the whole expression that it is a part of.
    source: Option<Arc<Expr>>,
}

impl Node {
    /// For a condition, its expression.
    pub fn expr(&self) -> Option<&Expr> {
        let (Aim::Condition { address, .. }, mut found) = (self.aim, None) else { return None };
        self.source
            .as_ref()?
            .walk(&mut |part| found = found.or(Some(part).filter(|&part| planner::address(part) == address)));
        found
    }
}

#[derive(Clone, Debug, Default)]
pub struct Graph {
    nodes: Vec<Node>,
    roots: usize,
    index: BTreeMap<Aim, u32>,
}

impl Graph {
    /// The goals come first among its nodes. Of the ways, those that are under way come first.
    pub fn of(owner: Owner, goals: impl Iterator<Item = GoalId>, ways: &[Way]) -> Self {
        let (mut graph, mut arena, mut done) = (Self::default(), Arena::default(), 0);
        goals.for_each(|goal| _ = graph.node_for(Aim::Goal(goal), None));
        graph.roots = graph.nodes.len();
        while let Some(node) = graph.nodes.get(done) {
            let expand::Expansion { join, children: wanted } = expand::expand(node, owner, ways, &mut arena);
            let (aim, count) = (node.aim, wanted.len());
            let children: SmallVec<_> =
                wanted.into_iter().filter_map(|(aim, source)| graph.node_for(aim, source)).collect();
            let node = &mut graph.nodes[done];
            // One whose children the graph has no room for is no dead end.
            node.join = if children.is_empty() && count > 0 { Join::And } else { join };
            node.children = children;
            node.in_hand =
                ways.iter().any(|way| way.ahead.is_some() && [way.aim(), Aim::Goal(way.goal)].contains(&aim));
            done += 1;
        }
        let found = ways.iter().filter_map(|way| graph.index.get(&way.aim()).copied()).collect();
        prospects::excuse_dead_ends(&mut graph.nodes, found);
        graph
    }

    /// How many of the first nodes are the goals that it was made of.
    pub fn roots(&self) -> usize {
        self.roots
    }

    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    fn node_for(&mut self, aim: Aim, source: Option<Arc<Expr>>) -> Option<u32> {
        if let Some(&id) = self.index.get(&aim) {
            return Some(id);
        }
        let id = (self.nodes.len() < GRAPH_NODES_MAX).then_some(self.nodes.len() as u32)?;
        self.nodes.push(Node { aim, join: Join::Or, children: SmallVec::new(), in_hand: false, source });
        self.index.insert(aim, id);
        Some(id)
    }
}
