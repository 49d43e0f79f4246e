//! Which transitions can ever have their tokens, taking every wait to end. The search is Karp and Miller's
//! coverability tree, so it sees that two branches which exclude each other can never be joined.

use std::collections::HashSet;

use loci_rules::plot::{PlaceIndex, Plot, Transition};

/// Stands for as many tokens as are wanted.
const MANY: u32 = u32::MAX;
/// Past this many token counts read, it is enough that each of a transition's places can get a token at some time.
const WORK_MAX: usize = 20_000_000;

/// Whether anything that it does can go wrong, then or later.
fn can_fail(transition: &Transition) -> bool {
    transition.fills().next().is_some() || !transition.then.is_empty() || !transition.join.is_empty()
}

fn outcomes(transition: &Transition) -> impl Iterator<Item = &Vec<PlaceIndex>> {
    [&transition.to].into_iter().chain(transition.otherwise.iter().filter(|_| can_fail(transition)))
}

/// For each transition, whether it can be enabled. Those that are `barred` never fire.
pub fn can_be_enabled(plot: &Plot, barred: &[bool]) -> Vec<bool> {
    cover(plot, barred).unwrap_or_else(|| {
        let filled = can_be_filled(plot, |index| !barred[index]);
        plot.transitions.iter().map(|transition| transition.from.iter().all(|&place| filled[place])).collect()
    })
}

/// For each place, whether it starts with a token or can get one from the transitions that may fire.
pub fn can_be_filled(plot: &Plot, may_fire: impl Fn(usize) -> bool) -> Vec<bool> {
    let (mut filled, mut new) = (vec![false; plot.places.len()], plot.start.clone());
    while !new.is_empty() {
        new.drain(..).for_each(|place| filled[place] = true);
        for (index, transition) in plot.transitions.iter().enumerate() {
            if may_fire(index) && transition.from.iter().all(|&place| filled[place]) {
                let failed = can_fail(transition).then_some(&plot.failed);
                new.extend(outcomes(transition).flatten().chain(failed).filter(|&&place| !filled[place]));
            }
        }
    }
    filled
}

/// `None` if the net is too large.
fn cover(plot: &Plot, barred: &[bool]) -> Option<Vec<bool>> {
    let marking = |places: &[PlaceIndex]| {
        let mut tokens = vec![0; plot.places.len()];
        places.iter().for_each(|&place| tokens[place] += 1);
        tokens
    };
    // Each marking, and the one that it came from.
    let mut tree: Vec<(Vec<u32>, Option<usize>)> = vec![(marking(&plot.start), None)];
    let (mut seen, mut enabled) = (HashSet::from([tree[0].0.clone()]), vec![false; plot.transitions.len()]);
    let (mut node, mut work) = (0, 0);
    while node < tree.len() {
        for (index, transition) in plot.transitions.iter().enumerate() {
            work += transition.from.len();
            if !transition.is_enabled(&tree[node].0) {
                continue;
            }
            enabled[index] = true;
            if barred[index] {
                continue;
            }
            let mut next = Vec::new();
            next.extend(can_fail(transition).then(|| (marking(&[plot.failed]), None)));
            for to in outcomes(transition) {
                let mut tokens = tree[node].0.clone();
                transition.from.iter().for_each(|&place| tokens[place] -= u32::from(tokens[place] != MANY));
                to.iter().for_each(|&place| tokens[place] = tokens[place].saturating_add(1));
                for ancestor in std::iter::successors(Some(node), |&node| tree[node].1) {
                    let before = &tree[ancestor].0;
                    if tokens.iter().zip(before).all(|(now, then)| now >= then) {
                        tokens
                            .iter_mut()
                            .zip(before)
                            .filter(|(now, then)| **now > **then)
                            .for_each(|(now, _)| *now = MANY);
                    }
                    work += tokens.len();
                }
                next.push((tokens, Some(node)));
            }
            if work > WORK_MAX {
                return None;
            }
            tree.extend(next.into_iter().filter(|(tokens, _)| seen.insert(tokens.clone())));
        }
        node += 1;
    }
    Some(enabled)
}
