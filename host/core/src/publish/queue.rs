//! Whose turn it is to be published, when several packages may be under way at once.

use std::{collections::BTreeSet, num::NonZeroUsize};

use petgraph::{algo::kosaraju_scc, graph::DiGraph};

use crate::plan::workspace::Workspace;

/// Every package of the workspace passes through it, so that one which has nothing to do still makes
/// its dependents wait for its dependencies.
pub struct Queue<'a> {
    order: &'a [usize],
    ranks: Vec<usize>,
    /// How many packages each one still waits for.
    awaited: Vec<usize>,
    dependents: Vec<Vec<usize>>,
    is_sociable: Vec<bool>,
    /// The ranks of those that wait for nothing: first those that run alone, then the sociable ones.
    ready: [BTreeSet<usize>; 2],
    under_way: usize,
    jobs: usize,
    /// Whether the one that is under way runs alone.
    is_closed: bool,
}

impl<'a> Queue<'a> {
    /// A package that `is_sociable` may be under way beside other such ones, up to `jobs` in all.
    pub fn new(
        workspace: &'a Workspace,
        jobs: NonZeroUsize,
        is_sociable: impl Fn(usize) -> bool,
    ) -> Self {
        let (order, ranks) = (&workspace.order, super::ranks(workspace));
        let (mut awaited, mut dependents) = (vec![0; order.len()], vec![Vec::new(); order.len()]);
        for (one, other) in ties(workspace, &ranks) {
            let (first, second) =
                if ranks[one] < ranks[other] { (one, other) } else { (other, one) };
            awaited[second] += 1;
            dependents[first].push(second);
        }
        let mut queue = Self {
            order,
            ranks,
            awaited,
            dependents,
            is_sociable: (0..order.len()).map(is_sociable).collect(),
            ready: Default::default(),
            under_way: 0,
            jobs: jobs.get(),
            is_closed: false,
        };
        (0..order.len()).for_each(|position| queue.admit(position));
        queue
    }

    /// The position of a package that may start now. With one job, they come in the workspace's order.
    pub fn start(&mut self) -> Option<usize> {
        if self.is_closed || self.under_way == self.jobs {
            return None;
        }
        let open = &mut self.ready[usize::from(self.under_way > 0)..];
        let first =
            open.iter_mut().filter(|it| !it.is_empty()).min_by_key(|it| it.first().copied());
        let position = self.order[first?.pop_first()?];
        self.under_way += 1;
        self.is_closed = !self.is_sociable[position];
        Some(position)
    }

    /// Call it when a package that has started is out.
    pub fn end(&mut self, position: usize) {
        self.under_way -= 1;
        self.is_closed = false;
        for dependent in std::mem::take(&mut self.dependents[position]) {
            self.awaited[dependent] -= 1;
            self.admit(dependent);
        }
    }

    fn admit(&mut self, position: usize) {
        if self.awaited[position] == 0 {
            self.ready[usize::from(self.is_sociable[position])].insert(self.ranks[position]);
        }
    }
}

/// The pairs of packages that must go one after the other, in the workspace's order.
fn ties(workspace: &Workspace, ranks: &[usize]) -> BTreeSet<(usize, usize)> {
    // A development dependency sets no order, but one's build may read the files that the other's writes.
    let edges = workspace.edges.iter().filter_map(|edge| Some((edge.dependent?, edge.dependency)));
    let mut ties = BTreeSet::from_iter(edges);

    let dependencies = super::dependencies(workspace);
    let needs =
        dependencies.iter().enumerate().flat_map(|(at, all)| all.iter().map(move |&it| (at, it)));
    let mut graph = DiGraph::<(), (), usize>::default();
    (0..ranks.len()).for_each(|_| _ = graph.add_node(()));
    graph.extend_with_edges(needs.clone());
    // No member of a cycle can be installed before all are out. So they go in turn, and whoever needs
    // one waits for the last. A package in no cycle is its own last.
    let mut last = vec![0; ranks.len()];
    for mut members in kosaraju_scc(&graph) {
        members.sort_by_key(|member| ranks[member.index()]);
        ties.extend(members.windows(2).map(|pair| (pair[0].index(), pair[1].index())));
        members.iter().for_each(|member| last[member.index()] = members[members.len() - 1].index());
    }
    ties.extend(needs.flat_map(|(at, other)| [(at, other), (at, last[other])]));
    ties.retain(|(one, other)| one != other);
    ties
}

#[cfg(test)]
mod tests {
    use std::collections::VecDeque;

    use super::*;
    use crate::testing::workspace;

    /// Ends the one that started first whenever none can start. A capital letter is an end.
    fn turns(packages: &[&str], jobs: usize, alone: &str) -> String {
        let (_, workspace) = workspace(packages);
        let id = |at: usize| workspace.packages[at].id();
        let mut queue =
            Queue::new(&workspace, jobs.try_into().unwrap(), |at| !alone.contains(id(at)));
        let (mut said, mut under_way) = (String::new(), VecDeque::new());
        loop {
            while let Some(at) = queue.start() {
                said += id(at);
                under_way.push_back(at);
            }
            let Some(at) = under_way.pop_front() else { return said };
            said += &id(at).to_uppercase();
            queue.end(at);
        }
    }

    #[test]
    fn a_package_starts_once_its_dependencies_are_out_and_there_is_room() {
        let packages = ["a 1.0.0", "b 1.0.0 a:^1", "c 1.0.0", "d 1.0.0", "e 1.0.0 b:^1 d:^1"];
        for (jobs, alone, want) in [
            (1, "", "aAbBcCdDeE"),
            (2, "", "acAbCdBDeE"),
            (9, "", "acdAbCDBeE"),
            (9, "a", "aAbcdBCDeE"),
            (9, "c", "adAbDBcCeE"),
            (9, "abcde", "aAbBcCdDeE"),
        ] {
            assert_eq!(turns(&packages, jobs, alone), want, "{jobs} jobs, alone: {alone}");
        }
    }

    #[test]
    fn a_cycle_goes_in_turn_and_its_dependents_wait_for_all_of_it() {
        let packages = ["a 1.0.0 b:^1", "b 1.0.0 a:^1", "c 1.0.0 a:^1"];
        assert_eq!(turns(&packages, 9, ""), "aAbBcC");
    }
}
