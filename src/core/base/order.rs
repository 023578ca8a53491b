//! Sorting the short lists that hooks show.

use std::cmp::Ordering;

/// A stable sort that computes each key once. The standard library's adds some 7 KB to a binary
/// for each place that calls it. Here all share one copy, and pay an indirect call to compare.
pub fn sort_by_key<T, K: Ord>(items: &mut [T], key: impl FnMut(&T) -> K) {
    let keys: Vec<K> = items.iter().map(key).collect();
    let swaps = swaps_to_sort(keys.len(), &|a, b| keys[a].cmp(&keys[b]));
    for (at, other) in swaps.into_iter().enumerate() {
        items.swap(at, other);
    }
}

/// For each place in turn, the place that it trades with.
fn swaps_to_sort(length: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut sources = Vec::from_iter(0..length);
    sources.sort_unstable_by(|&a, &b| compare(a, b).then(a.cmp(&b)));
    for at in 0..length {
        // An earlier swap has moved the item that stood before this place.
        while sources[at] < at {
            sources[at] = sources[sources[at]];
        }
    }
    sources
}

#[cfg(test)]
mod tests {
    #[test]
    fn it_agrees_with_the_standard_library() {
        let mut random = fastrand::Rng::with_seed(3);
        for length in 0..100 {
            let mut ours: Vec<(u8, usize)> = (0..length).map(|at| (random.u8(..9), at)).collect();
            let mut theirs = ours.clone();
            super::sort_by_key(&mut ours, |it| it.0);
            theirs.sort_by_key(|it| it.0);
            assert_eq!(ours, theirs);
        }
    }
}
