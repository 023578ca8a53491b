//! Strongly connected components of a graph of numbered nodes.

/// The strongly connected components of two or more nodes, each sorted. Tarjan's algorithm, without
/// recursion.
pub fn strongly_connected(edges: &[Vec<usize>]) -> Vec<Vec<usize>> {
    const UNSEEN: usize = 0;
    const DONE: usize = usize::MAX;
    // A node's number is its height on the stack of open nodes, and falls to the lowest that it can
    // reach.
    let mut low = vec![UNSEEN; edges.len()];
    let (mut open, mut components) = (Vec::new(), Vec::new());
    for start in 0..edges.len() {
        let mut path = Vec::new();
        let mut entering = Some(start).filter(|&start| low[start] == UNSEEN);
        loop {
            if let Some(node) = entering.take() {
                open.push(node);
                low[node] = open.len();
                path.push((node, open.len(), edges[node].iter().peekable()));
            }
            let Some((node, height, targets)) = path.last_mut() else { break };
            if let Some(&&target) = targets.peek() {
                if low[target] == UNSEEN {
                    entering = Some(target);
                } else {
                    low[*node] = low[*node].min(low[target]);
                    targets.next();
                }
                continue;
            }
            if low[*node] == *height {
                let mut component = open.split_off(*height - 1);
                component.iter().for_each(|&member| low[member] = DONE);
                component.sort_unstable();
                components.extend(Some(component).filter(|component| component.len() > 1));
            }
            path.pop();
        }
    }
    components
}

#[cfg(test)]
mod tests {
    use super::strongly_connected;
    use crate::graph::edges::closure;

    #[test]
    fn components_are_exactly_the_nodes_that_reach_each_other() {
        let mut dice = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let size = dice.usize(1..12);
            let edges: Vec<Vec<usize>> = (0..size)
                .map(|_| (0..dice.usize(0..3)).map(|_| dice.usize(0..size)).collect())
                .collect();
            let reaches = |a: usize, b: usize| {
                a == b || closure(a, |node| edges[node].iter().copied()).contains(&b)
            };
            let component_of =
                |a| (0..size).filter(|&b| reaches(a, b) && reaches(b, a)).collect::<Vec<_>>();
            let mut expected: Vec<Vec<usize>> =
                (0..size).map(component_of).filter(|component| component.len() > 1).collect();
            expected.sort();
            expected.dedup();
            let mut found = strongly_connected(&edges);
            found.sort();
            assert_eq!(found, expected, "{edges:?}");
        }
    }

    #[test]
    fn a_long_ring_needs_no_deep_stack() {
        let ring: Vec<Vec<usize>> = (1..=100_000).map(|next| vec![next % 100_000]).collect();
        assert_eq!(strongly_connected(&ring)[0].len(), 100_000);
    }
}
