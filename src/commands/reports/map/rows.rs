//! The row of each card. Left to itself, dagre makes a row as wide as a hub has importers.

use std::collections::BTreeMap;

use super::geometry::Link;

/// Rows are counted from the bottom. Linked cards never share a row, and where links form a cycle,
/// the lightest points up.
///
/// `links` come heaviest first. Where they leave a choice, what is mostly imported in `all` goes
/// below what mostly imports.
pub fn assign(links: &[Link], all: &[Link], most_in_a_row: usize) -> BTreeMap<usize, usize> {
    let downward = without_cycles(links);
    let below = |card| downward.iter().filter(move |link| link.0 == card).map(|link| link.1);
    let above = |card| downward.iter().filter(move |link| link.1 == card).map(|link| link.0);
    let has_room = |rows: &BTreeMap<usize, usize>, row| {
        rows.values().filter(|&&it| it == row).count() < most_in_a_row
    };

    let mut rows = BTreeMap::new();
    let mut placed = Vec::new();
    let mut cards: Vec<usize> =
        downward.iter().flat_map(|&(upper, lower)| [lower, upper]).collect();
    cards.sort_by_cached_key(|&card| percent_importing(card, all));
    while let Some(&card) = cards
        .iter()
        .find(|it| !rows.contains_key(*it) && below(**it).all(|it| rows.contains_key(&it)))
    {
        let lowest = below(card).map(|it| rows[&it] + 1).max().unwrap_or(0);
        rows.insert(card, (lowest..).find(|&row| has_room(&rows, row)).unwrap_or(lowest));
        placed.push(card);
    }
    // A card that is more imported than importing has shorter links near its importers.
    for card in placed.into_iter().rev().filter(|&card| above(card).count() > below(card).count()) {
        let ceiling = above(card).map(|it| rows[&it]).min().unwrap_or(0);
        if let Some(row) = (rows[&card] + 1..ceiling).rev().find(|&row| has_room(&rows, row)) {
            rows.insert(card, row);
        }
    }
    rows
}

fn percent_importing(card: usize, links: &[Link]) -> u64 {
    let weight = |end: fn(&Link) -> usize| {
        links.iter().filter(|it| end(it) == card).map(|it| u64::from(it.2)).sum()
    };
    let (imports, importers): (u64, u64) = (weight(|link| link.0), weight(|link| link.1));
    100 * imports / (imports + importers).max(1)
}

/// Turns round each link that would close a cycle.
fn without_cycles(links: &[Link]) -> Vec<(usize, usize)> {
    let mut downward: Vec<(usize, usize)> = Vec::new();
    for &Link(from, to, ..) in links {
        let mut reached = vec![to];
        while let Some(link) =
            downward.iter().find(|link| reached.contains(&link.0) && !reached.contains(&link.1))
        {
            reached.push(link.1);
        }
        downward.push(if reached.contains(&from) { (to, from) } else { (from, to) });
    }
    downward
}
