//! Telling a dead end from a step whose time has not come.
//!
//! Each node is judged on present beliefs. So a later step can lack what an earlier one, or another actor, will bring.

use super::{Join, Node};

/// For each node, whether some way leads from it to what can be done now.
fn open_nodes(nodes: &[Node]) -> Vec<bool> {
    let mut is_open = vec![false; nodes.len()];
    loop {
        let mut has_changed = false;
        for (id, node) in nodes.iter().enumerate().rev() {
            let mut children = node.children.iter().map(|&child| is_open[child as usize]);
            let opens = if node.join == Join::Or { children.any(|it| it) } else { children.all(|it| it) };
            has_changed |= opens != std::mem::replace(&mut is_open[id], opens);
        }
        if !has_changed {
            return is_open;
        }
    }
}

/// The mind has a way through each of the `found` nodes, so the dead ends that seem to bar those are only not yet open.
pub fn excuse_dead_ends(nodes: &mut [Node], mut found: Vec<u32>) {
    let mut is_seen_to = open_nodes(nodes);
    while let Some(id) = found.pop() {
        if std::mem::replace(&mut is_seen_to[id as usize], true) {
            continue;
        }
        let node = &mut nodes[id as usize];
        if node.join == Join::Or && node.children.is_empty() {
            node.join = Join::NotYet;
        }
        found.extend(&node.children);
    }
}
