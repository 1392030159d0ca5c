//! Data-flow analysis of a region. A *slot* is one of the guest's registers or flags. This finds
//! which slots are worth keeping in the host's registers, which must be written back to memory, and
//! where the cycle budget is tested.

use super::region::{ControlTransfer, Region, RegionNode, TransferKind};
use crate::cpu::lift::{Outcome, SlotSet, Terms};

/// The most cycles that compiled code runs between two tests of its budget.
pub const MOST_UNCHECKED_CYCLES: u32 = 128;

/// What is known at the start of a node.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Facts {
    /// Whether control can get here in more than one way, or from outside.
    pub is_merge: bool,
    /// Whether the budget is tested here.
    pub tests_budget: bool,
    /// The slots that may be read before their next write or the next call.
    live: SlotSet,
    /// The slots whose values matter: those that may be used, or seen by the interpreter or another
    /// region, before they are next written.
    pub visible: SlotSet,
    /// The slots that are in the host's registers.
    pub held: SlotSet,
    /// The slots in `held` whose values in memory may be out of date.
    pub dirty: SlotSet,
}

/// The facts of each node of a region.
pub fn analyse(region: &Region, terms: &Terms) -> Vec<Facts> {
    let order = reverse_postorder(region);
    let mut facts = vec![Facts::default(); region.nodes.len()];
    place_merges_and_tests(region, terms, &order, &mut facts);
    until_stable(&mut facts, |facts| {
        order.iter().rev().for_each(|&node| look_ahead(&region.nodes[node], node, terms, facts));
    });
    until_stable(&mut facts, |facts| {
        order.iter().for_each(|&node| pass_on(&region.nodes[node], facts[node], facts));
    });
    facts
}

fn until_stable(facts: &mut [Facts], pass: impl Fn(&mut [Facts])) {
    loop {
        let before = facts.to_vec();
        pass(facts);
        if before == facts {
            return;
        }
    }
}

fn endings(node: &RegionNode) -> impl Iterator<Item = (&Outcome, &ControlTransfer)> {
    node.instruction.lifted.outcomes.iter().zip(&node.transfers)
}

/// The nodes, each before its successors except where a loop closes.
fn reverse_postorder(region: &Region) -> Vec<usize> {
    let successors = |node: usize| {
        let transfers = region.nodes[node].transfers.iter();
        transfers.flat_map(|transfer| transfer.expected.iter().map(|&(_, next)| next))
    };
    let mut is_seen = vec![false; region.nodes.len()];
    is_seen[0] = true;
    let mut order = Vec::new();
    let mut path = vec![(0, successors(0))];
    while let Some((node, rest)) = path.last_mut() {
        if let Some(next) = rest.find(|&next| !is_seen[next]) {
            is_seen[next] = true;
            path.push((next, successors(next)));
        } else {
            order.push(*node);
            path.pop();
        }
    }
    order.reverse();
    order
}

/// Marks the nodes where paths merge. Also places budget tests: in each loop, after each call and
/// entry, and wherever a path would otherwise exceed [`MOST_UNCHECKED_CYCLES`].
fn place_merges_and_tests(region: &Region, terms: &Terms, order: &[usize], facts: &mut [Facts]) {
    let mut is_reached = vec![false; facts.len()];
    let mut is_done = vec![false; facts.len()];
    let mut unchecked = vec![0; facts.len()];
    for &index in order {
        let node = &region.nodes[index];
        let cycles = endings(node).map(|(it, _)| terms.mask(it.cycles)).max().unwrap_or(0);
        facts[index].is_merge |= node.is_entry;
        facts[index].tests_budget |= node.is_entry;
        facts[index].tests_budget |= unchecked[index] + cycles > MOST_UNCHECKED_CYCLES;
        let after = cycles + if facts[index].tests_budget { 0 } else { unchecked[index] };
        is_done[index] = true;
        for transfer in &node.transfers {
            for &(_, next) in &transfer.expected {
                facts[next].is_merge |= is_reached[next];
                is_reached[next] = true;
                facts[next].tests_budget |= is_done[next] || transfer.kind == TransferKind::Call;
                unchecked[next] = unchecked[next].max(after);
            }
        }
    }
}

/// One step of liveness analysis: which registers and flags may be read after this node, inside the
/// region (`live`) or after an exit from it (`visible`).
fn look_ahead(node: &RegionNode, index: usize, terms: &Terms, facts: &mut [Facts]) {
    let lifted = &node.instruction.lifted;
    let may_exit = lifted.may_exit || node.is_hookable || facts[index].tests_budget;
    let mut live = lifted.reads;
    let mut visible = if may_exit { SlotSet::MAX } else { lifted.reads };
    for (outcome, transfer) in endings(node) {
        let kept = !outcome.written();
        let is_fixed = terms.value(outcome.next).is_some() && !transfer.expected.is_empty();
        if transfer.kind != TransferKind::Jump || !is_fixed {
            visible |= kept;
        }
        for &(_, next) in transfer.expected.iter().filter(|_| transfer.kind == TransferKind::Jump) {
            live |= facts[next].live & kept;
            visible |= facts[next].visible & kept;
        }
    }
    facts[index].live = live;
    facts[index].visible = visible;
}

/// Adds a node's held and dirty slots to those of its successors. A merge takes only live slots.
fn pass_on(node: &RegionNode, before: Facts, facts: &mut [Facts]) {
    for (outcome, transfer) in endings(node).filter(|(_, it)| it.kind == TransferKind::Jump) {
        for &(_, next) in &transfer.expected {
            let next = &mut facts[next];
            let taken = if next.is_merge { next.live } else { SlotSet::MAX };
            next.held |= (before.held | node.instruction.lifted.reads | outcome.written()) & taken;
            next.dirty |= (before.dirty | outcome.written()) & taken;
        }
    }
}
