//! Exact lengths between the nodes of a graph whose edges go both ways.
//!
//! Each node has a label: a few *hubs* with its length to each, such that any two nodes share a hub on a shortest path
//! between them. A graph whose labels would take too long to find is searched instead, with the same answers.

use std::cell::Cell;
use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use super::{Millitiles, UNREACHED};
use crate::lists::Lists;

/// Labelling is given up after this many reads of an entry or an edge, which take a few seconds.
pub const WORK_MAX: u64 = 1 << 30;
/// What one node of a flood counts as, for the queue and for memory that is not in the cache. Each entry of a label
/// takes a visit, so this also keeps the labels within 64 MiB.
const WORK_OF_A_VISIT: u64 = 128;

/// An edge of the graph, or an entry of a label.
#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub to: u32,
    pub length: Millitiles,
}

#[derive(Debug)]
pub enum Distances {
    Labelled(Lists<Edge>),
    Searched(Lists<Edge>),
}

thread_local! {
    /// All `UNREACHED` between queries, so that a query clears only what it wrote.
    static LENGTHS: Cell<Vec<Millitiles>> = const { Cell::new(Vec::new()) };
}

/// The lengths to one target.
pub struct Toward<'a> {
    labels: Option<&'a Lists<Edge>>,
    /// By hub if there are labels, and otherwise by node.
    lengths: &'a [Millitiles],
}

impl Toward<'_> {
    /// Whether a node is this far from the target, given that it is no nearer and would then be on a shortest path.
    #[inline]
    pub fn is(&self, node: u32, length: Millitiles) -> bool {
        match self.labels {
            Some(labels) => labels.get(node).iter().any(|&hub| by_way_of(hub, self.lengths) == length),
            None => self.lengths[node as usize] == length,
        }
    }
}

#[inline]
fn by_way_of(edge: Edge, lengths: &[Millitiles]) -> Millitiles {
    edge.length.saturating_add(lengths[edge.to as usize])
}

#[inline]
fn least(edges: &[Edge], lengths: &[Millitiles]) -> Millitiles {
    edges.iter().fold(UNREACHED, |least, &edge| least.min(by_way_of(edge, lengths)))
}

impl Distances {
    pub fn new(graph: Lists<Edge>, work_max: u64) -> Self {
        Labelling::new(&graph).finish(work_max).map_or(Self::Searched(graph), Self::Labelled)
    }

    /// Lends the lengths to a target that lies beyond the `ends`, and the shortest from a start before the `starts`.
    /// `estimate` is never more than a node's length from that start.
    pub fn measure<T>(
        &self,
        starts: &[Edge],
        ends: &[Edge],
        estimate: impl Fn(u32) -> Millitiles,
        read: impl FnOnce(&Toward, Millitiles) -> T,
    ) -> T {
        let (Self::Labelled(lists) | Self::Searched(lists)) = self;
        let mut lengths = LENGTHS.take();
        lengths.resize(lengths.len().max(lists.len()), UNREACHED);
        let answer = match self {
            Self::Labelled(labels) => {
                for end in ends {
                    for hub in labels.get(end.to) {
                        let known = &mut lengths[hub.to as usize];
                        *known = hub.length.saturating_add(end.length).min(*known);
                    }
                }
                let by_start = |start: &Edge| least(labels.get(start.to), &lengths).saturating_add(start.length);
                let shortest = starts.iter().map(by_start).min().unwrap_or(UNREACHED);
                let answer = read(&Toward { labels: Some(labels), lengths: &lengths }, shortest);
                ends.iter().flat_map(|end| labels.get(end.to)).for_each(|hub| lengths[hub.to as usize] = UNREACHED);
                answer
            }
            Self::Searched(graph) => {
                let reached = search(graph, starts, ends, estimate, &mut lengths);
                let answer = read(&Toward { labels: None, lengths: &lengths }, least(starts, &lengths));
                reached.into_iter().for_each(|node| lengths[node as usize] = UNREACHED);
                answer
            }
        };
        LENGTHS.set(lengths);
        answer
    }
}

/// A* from the ends, run until every node of every shortest path is exact. Returns the nodes that it gave a length.
fn search(
    graph: &Lists<Edge>,
    starts: &[Edge],
    ends: &[Edge],
    estimate: impl Fn(u32) -> Millitiles,
    lengths: &mut [Millitiles],
) -> Vec<u32> {
    let (mut reached, mut open, mut shortest) = (Vec::new(), BinaryHeap::new(), UNREACHED);
    let (mut edges, mut so_far): (_, Millitiles) = (ends, 0);
    loop {
        for edge in edges {
            let length = so_far.saturating_add(edge.length);
            if length < lengths[edge.to as usize] {
                lengths[edge.to as usize] = length;
                reached.push(edge.to);
                open.push(Reverse((length.saturating_add(estimate(edge.to)), edge.to, length)));
            }
        }
        let mut nearest = std::iter::from_fn(|| open.pop()).take_while(|&Reverse((total, ..))| total <= shortest);
        let Some(Reverse((_, node, length))) = nearest.find(|&Reverse((_, node, was))| was == lengths[node as usize])
        else {
            return reached;
        };
        if let Some(start) = starts.iter().find(|start| start.to == node) {
            shortest = shortest.min(length.saturating_add(start.length));
        }
        (edges, so_far) = (graph.get(node), length);
    }
}

/// A node that a flood reached by a path that no hub covers yet.
#[derive(Clone, Copy)]
struct Visit {
    node: u32,
    length: Millitiles,
    /// The position of the visit before it on that path.
    parent: u32,
}

/// Pruned landmark labelling: one node after another becomes a hub of those that need it.
struct Labelling<'a> {
    graph: &'a Lists<Edge>,
    /// Hubs are numbered in the order chosen, so that those in most labels lie together.
    labels: Vec<Vec<Edge>>,
    to_hubs: Vec<Millitiles>,
    to_nodes: Vec<Millitiles>,
    work: u64,
}

impl<'a> Labelling<'a> {
    fn new(graph: &'a Lists<Edge>) -> Self {
        let unreached = vec![UNREACHED; graph.len()];
        Self { graph, labels: vec![Vec::new(); graph.len()], to_hubs: unreached.clone(), to_nodes: unreached, work: 0 }
    }

    /// Labels are short if the early hubs lie on many paths, so each is the busiest node of a trial flood.
    fn finish(mut self, work_max: u64) -> Option<Lists<Edge>> {
        let mut scattered: Vec<u32> = (0..self.graph.len() as u32).collect();
        scattered.sort_unstable_by_key(|node| node.wrapping_mul(0x9E37_79B1));
        let (mut roots, mut is_hub, mut hubs) = (VecDeque::from(scattered), vec![false; self.graph.len()], 0);
        while let Some(root) = roots.pop_front() {
            if is_hub[root as usize] {
                continue;
            }
            if self.work >= work_max {
                return None;
            }
            let mut visits = self.flood(root);
            let hub = busiest(&visits);
            if hub != root {
                roots.push_back(root);
                visits = self.flood(hub);
            }
            for Visit { node, length, .. } in visits {
                self.labels[node as usize].push(Edge { to: hubs, length });
            }
            (is_hub[hub as usize], hubs) = (true, hubs + 1);
        }
        Some(self.labels.into_iter().collect())
    }

    /// Dijkstra's search, which goes no further wherever the labels so far already give the length.
    fn flood(&mut self, root: u32) -> Vec<Visit> {
        let Self { graph, labels, to_hubs, to_nodes, work } = self;
        labels[root as usize].iter().for_each(|hub| to_hubs[hub.to as usize] = hub.length);
        to_nodes[root as usize] = 0;
        let (mut visits, mut reached, mut open) = (Vec::new(), vec![root], BinaryHeap::from([Reverse((0, root, 0))]));
        while let Some(Reverse((length, node, parent))) = open.pop() {
            if length > to_nodes[node as usize] {
                continue;
            }
            let (label, edges) = (&labels[node as usize], graph.get(node));
            *work += WORK_OF_A_VISIT + (label.len() + edges.len()) as u64;
            if label.iter().any(|&hub| by_way_of(hub, to_hubs) <= length) {
                continue;
            }
            for edge in edges {
                let farther = edge.length.saturating_add(length);
                if farther < to_nodes[edge.to as usize] {
                    to_nodes[edge.to as usize] = farther;
                    reached.push(edge.to);
                    open.push(Reverse((farther, edge.to, visits.len() as u32)));
                }
            }
            visits.push(Visit { node, length, parent });
        }
        labels[root as usize].iter().for_each(|hub| to_hubs[hub.to as usize] = UNREACHED);
        reached.into_iter().for_each(|node| to_nodes[node as usize] = UNREACHED);
        visits
    }
}

/// The node of a flood's tree that lies on the most paths away from the root: those from above it to below it.
fn busiest(visits: &[Visit]) -> u32 {
    let (mut above, mut below) = (vec![1_u64; visits.len()], vec![1; visits.len()]);
    let children = || visits.iter().map(|visit| visit.parent as usize).enumerate().skip(1);
    children().for_each(|(child, parent)| above[child] += above[parent]);
    children().rev().for_each(|(child, parent)| below[parent] += below[child]);
    visits[(0..visits.len()).rev().max_by_key(|&position| above[position] * below[position]).unwrap_or(0)].node
}
