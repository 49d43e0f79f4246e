//! The AND/OR graph of an expanded actor's goals, after Devigne, Mathieu and Routier, *Interaction-Based Approach for
//! Game Agents*. A sub-goal that several goals or actions need is one node.
//!
//! Each node is expanded from beliefs alone and records what it read. When a belief changes, only the nodes that read it
//! are expanded again, so the graph always equals one built afresh. The planner takes a condition's options from here
//! instead of finding them again. The graph is thus a cache: it is never saved, and changes no history.

mod expand;
mod reads;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use loci_rules::{Dice, Expr, GoalId};
use petgraph::adj::UnweightedList;
use petgraph::visit::{Dfs, Visitable, Walker};
use smallvec::SmallVec;

use crate::beliefs::{Beliefs, Trace};
use crate::planner::{self, Aim, Arena, Draft, Owner, Store, Stored};
use reads::Readings;

/// A graph stops growing here. The planner then finds what it lacks for itself.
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
    /// Positions among the graph's readings.
    reads: Vec<u32>,
    /// It read the clock, a drift or something in passing, and is expanded again at every repair.
    volatile: bool,
    stored: Option<Stored>,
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
    /// The nodes of the goals, in the order that they were given in.
    roots: Vec<u32>,
    readings: Readings,
    /// A digest of what things have become. No belief records what a thing is, so no reading could tell of a change.
    kinds: u64,
    overgrown: bool,
    trace: Trace,
    arena: Arena,
}

/// A graph during one thought. Most thoughts need no search, so it is repaired only once one does.
pub struct KeptGraph<'a> {
    graph: &'a mut Graph,
    /// The active goals, until the graph has been repaired for them.
    pub goals: Option<SmallVec<[GoalId; 8]>>,
}

impl<'a> KeptGraph<'a> {
    pub fn new(graph: &'a mut Graph) -> Self {
        Self { graph, goals: None }
    }
}

impl Store for KeptGraph<'_> {
    fn options(&mut self, owner: Owner, aim: Aim, draft: &Draft) -> Option<&Stored> {
        if let Some(goals) = self.goals.take() {
            self.graph.repair(owner, goals.into_iter());
        }
        let stored = self.graph.nodes[*self.graph.index.get(&aim)? as usize].stored.as_ref()?;
        let has_moved = draft.here != owner.beliefs.view.here;
        (!(draft.may_have_written(stored.filter) || stored.located && has_moved)).then_some(stored)
    }
}

impl Graph {
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// Brings the graph in line with the actor's beliefs and with its active goals. Returns how many nodes that expanded.
    pub fn repair(&mut self, owner: Owner, goals: impl Iterator<Item = GoalId>) -> usize {
        let became = owner.beliefs.view.became.iter();
        let kinds =
            became.fold(Dice(0), |sum, (thing, kind)| sum.with(thing.to_value().to_bits()).with(kind.0.into())).0;
        if self.overgrown || kinds != self.kinds {
            *self = Self { kinds, ..Self::default() };
        }
        // The graph reads through a trace of its own, so that keeping it is no thought of the actor's.
        let trace = RefCell::new(std::mem::take(&mut self.trace));
        trace.borrow_mut().thorough = true;
        let owner = Owner { beliefs: Beliefs { trace: &trace, ..owner.beliefs }, ..owner };
        let changed = self.readings.refresh(&owner.beliefs);
        let touched = |node: &Node| {
            node.volatile || !changed.is_empty() && node.reads.iter().any(|read| changed.binary_search(read).is_ok())
        };
        let mut todo: Vec<u32> = (0..).zip(&self.nodes).filter(|(_, node)| touched(node)).map(|(id, _)| id).collect();
        let roots: Vec<u32> = goals.filter_map(|goal| self.node_for(Aim::Goal(goal), None, &mut todo)).collect();
        let mut reshaped = roots != self.roots;
        self.roots = roots;
        let mut done = 0;
        while let Some(&id) = todo.get(done) {
            reshaped |= self.expand(id, owner, &mut todo);
            done += 1;
        }
        if reshaped {
            self.sweep();
        }
        self.trace = trace.into_inner();
        done
    }

    /// True if the node's children have changed.
    fn expand(&mut self, id: u32, owner: Owner, todo: &mut Vec<u32>) -> bool {
        owner.beliefs.trace.borrow_mut().clear();
        let expansion = expand::expand(&self.nodes[id as usize], owner, &mut self.arena);
        let (reads, volatile) = self.readings.record(&owner.beliefs);
        let children =
            expansion.children.into_iter().filter_map(|(aim, source)| self.node_for(aim, source, todo)).collect();
        let node = &mut self.nodes[id as usize];
        (node.join, node.reads, node.volatile, node.stored) =
            (expansion.join, reads, volatile, expansion.stored.filter(|_| !volatile));
        std::mem::replace(&mut node.children, children) != node.children
    }

    fn node_for(&mut self, aim: Aim, source: Option<Arc<Expr>>, todo: &mut Vec<u32>) -> Option<u32> {
        if let Some(&id) = self.index.get(&aim) {
            return Some(id);
        }
        self.overgrown |= self.nodes.len() == GRAPH_NODES_MAX;
        let id = (!self.overgrown).then_some(self.nodes.len() as u32)?;
        self.nodes.push(Node {
            aim,
            join: Join::Or,
            children: SmallVec::new(),
            source,
            reads: Vec::new(),
            volatile: false,
            stored: None,
        });
        self.index.insert(aim, id);
        todo.push(id);
        Some(id)
    }

    /// Drops the nodes that no goal leads to any more, and the readings that only they had.
    fn sweep(&mut self) {
        let mut edges = UnweightedList::<u32>::with_capacity(self.nodes.len());
        self.nodes
            .iter()
            .for_each(|node| _ = edges.add_node_from_edges(node.children.iter().map(|&child| (child, ()))));
        let mut live = vec![false; self.nodes.len()];
        Dfs::from_parts(self.roots.clone(), edges.visit_map()).iter(&edges).for_each(|id| live[id as usize] = true);
        if !live.contains(&false) {
            return;
        }
        let new_ids = renumber(&live);
        let mut is_live = live.iter();
        self.nodes.retain(|_| is_live.next() == Some(&true));
        self.index.retain(|_, id| live[std::mem::replace(id, new_ids[*id as usize]) as usize]);
        let children = self.nodes.iter_mut().flat_map(|node| &mut node.children);
        children.chain(&mut self.roots).for_each(|id| *id = new_ids[*id as usize]);
        self.readings.keep_only(self.nodes.iter_mut().flat_map(|node| &mut node.reads).collect());
    }

    /// Each node by its aim, with its join, its children's aims and its options: all that two graphs can differ in.
    pub fn shape(&self) -> impl PartialEq + std::fmt::Debug + use<> {
        let aims = |ids: &[u32]| ids.iter().map(|&id| self.nodes[id as usize].aim).collect::<Vec<_>>();
        let described = |node: &Node| {
            (node.aim, (node.join, aims(&node.children), node.stored.as_ref().map(|stored| stored.options.clone())))
        };
        (aims(&self.roots), self.nodes.iter().map(described).collect::<BTreeMap<_, _>>())
    }
}

/// Each position's new number once those that are not kept are gone.
fn renumber(kept: &[bool]) -> Vec<u32> {
    kept.iter().scan(0, |next, &kept| Some(std::mem::replace(next, *next + u32::from(kept)))).collect()
}
