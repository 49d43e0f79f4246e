//! The AND/OR graph of an actor's goals, after Devigne, Mathieu and Routier, *Interaction-Based Approach for Game
//! Agents*. A sub-goal that several goals or actions need is one node.
//!
//! It is built only to explain. Keeping one up to date costs more than it saves the planner.

mod expand;

use std::collections::BTreeMap;
use std::sync::Arc;

use loci_rules::{Expr, GoalId};
use smallvec::SmallVec;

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
}

#[derive(Clone, Debug)]
pub struct Node {
    pub aim: Aim,
    pub join: Join,
    pub children: SmallVec<[u32; 4]>,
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
    index: BTreeMap<Aim, u32>,
}

impl Graph {
    /// The goals come first among its nodes.
    pub fn of(owner: Owner, goals: impl Iterator<Item = GoalId>) -> Self {
        let (mut graph, mut arena, mut done) = (Self::default(), Arena::default(), 0);
        goals.for_each(|goal| _ = graph.node_for(Aim::Goal(goal), None));
        while let Some(node) = graph.nodes.get(done) {
            let expand::Expansion { join, children } = expand::expand(node, owner, &mut arena);
            let children = children.into_iter().filter_map(|(aim, source)| graph.node_for(aim, source)).collect();
            (graph.nodes[done].join, graph.nodes[done].children) = (join, children);
            done += 1;
        }
        graph
    }

    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    fn node_for(&mut self, aim: Aim, source: Option<Arc<Expr>>) -> Option<u32> {
        if let Some(&id) = self.index.get(&aim) {
            return Some(id);
        }
        let id = (self.nodes.len() < GRAPH_NODES_MAX).then_some(self.nodes.len() as u32)?;
        self.nodes.push(Node { aim, join: Join::Or, children: SmallVec::new(), source });
        self.index.insert(aim, id);
        Some(id)
    }
}
