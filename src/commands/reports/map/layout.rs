//! Which cards and links make a legible picture, and where they go.
//!
//! Real import graphs are too dense to draw whole. The picture holds the most connected cards and
//! their heaviest links; the page lists the other cards below it, and draws all links of a card
//! once it is selected.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use dagre::graph::{Graph, GraphOptions};
use dagre::{EdgeLabel, LayoutOptions, NodeLabel};

use super::compact::compact;
use super::geometry::{CARD_GAP, LINK_GAP, Layout, Link, Point, Size};
use super::rows;

/// The most that a picture holds.
#[derive(Clone, Copy)]
pub struct Room {
    cards: usize,
    in_a_row: usize,
    links: usize,
}

pub const WHOLE_WIDTH: Room = Room { cards: 16, in_a_row: 4, links: 18 };
/// For each of two pictures that stand side by side.
pub const HALF_WIDTH: Room = Room { cards: 10, in_a_row: 2, links: 10 };

/// `links` come heaviest first. `None` when there is no link to draw.
pub fn of(
    links: &[Link],
    may_draw: impl Fn(usize) -> bool,
    card: Size,
    room: Room,
) -> Option<Layout> {
    let drawable =
        links.iter().copied().enumerate().filter(|(_, link)| may_draw(link.0) && may_draw(link.1));
    let chosen = backbone(&among_the_busiest(&drawable.collect::<Vec<_>>(), room), room);
    let mut layout = (!chosen.is_empty()).then(|| arrange(&chosen, links, card, room))?;
    compact(&mut layout, links, card);
    Some(layout)
}

/// Cards are admitted link by link, so none is in the picture without one.
fn among_the_busiest(links: &[(usize, Link)], room: Room) -> Vec<(usize, Link)> {
    let mut traffic: BTreeMap<usize, u32> = BTreeMap::new();
    for &(_, Link(from, to, weight, _)) in links {
        *traffic.entry(from).or_default() += weight;
        *traffic.entry(to).or_default() += weight;
    }
    let mut ranked = links.to_vec();
    ranked.sort_by_key(|(_, Link(from, to, weight, _))| {
        Reverse((*weight, traffic[from].min(traffic[to])))
    });
    let mut cards: Vec<usize> = Vec::new();
    let mut admitted = Vec::new();
    for (at, link @ Link(from, to, ..)) in ranked {
        let new: Vec<usize> = [from, to].into_iter().filter(|card| !cards.contains(card)).collect();
        if cards.len() + new.len() <= room.cards {
            cards.extend(new);
            admitted.push((at, link));
        }
    }
    admitted
}

/// Gives a maximum spanning forest by Kruskal's algorithm, and then the heaviest of the other
/// links.
fn backbone(links: &[(usize, Link)], room: Room) -> Vec<(usize, Link)> {
    let mut component: BTreeMap<usize, usize> =
        links.iter().flat_map(|&(_, Link(from, to, ..))| [(from, from), (to, to)]).collect();
    let mut chosen = Vec::new();
    let mut spare = Vec::new();
    for &(at, link @ Link(from, to, ..)) in links {
        let kept = component[&from];
        let merged = component[&to];
        if kept == merged {
            spare.push((at, link));
            continue;
        }
        chosen.push((at, link));
        for member in component.values_mut().filter(|it| **it == merged) {
            *member = kept;
        }
    }
    chosen.extend(spare.into_iter().take(room.links.saturating_sub(chosen.len())));
    chosen
}

fn arrange(links: &[(usize, Link)], all: &[Link], card: Size, room: Room) -> Layout {
    let rows =
        rows::assign(&links.iter().map(|&(_, link)| link).collect::<Vec<_>>(), all, room.in_a_row);
    let mut graph: Graph<NodeLabel, EdgeLabel> =
        Graph::with_options(GraphOptions { directed: true, multigraph: true, compound: false });
    for id in rows.keys() {
        let node = NodeLabel {
            width: card.width.into(),
            height: card.height.into(),
            ..Default::default()
        };
        graph.set_node(id.to_string(), Some(node));
    }
    let points_up = |Link(from, to, ..)| rows[&from] < rows[&to];
    let ends = |link: Link| {
        if points_up(link) { [link.1, link.0] } else { [link.0, link.1] }.map(|it| it.to_string())
    };
    for &(at, link) in links {
        let edge = EdgeLabel {
            minlen: rows[&link.0].abs_diff(rows[&link.1]) as i32,
            ..Default::default()
        };
        let [upper, lower] = ends(link);
        graph.set_edge(upper, lower, Some(edge), Some(&at.to_string()));
    }
    let options =
        LayoutOptions { nodesep: CARD_GAP.into(), edgesep: LINK_GAP.into(), ..Default::default() };
    dagre::layout(&mut graph, Some(options));

    let centre = |&id: &usize| {
        let node = graph.node(&id.to_string())?;
        Some((id, (node.x? as i32, node.y? as i32)))
    };
    let route = |&(at, link): &(usize, Link)| {
        let [upper, lower] = ends(link);
        let points = &graph.edge(&upper, &lower, Some(&at.to_string()))?.points;
        // After the start, the points lie by turns between two rows and in one.
        let in_rows = points.get(2..points.len().checked_sub(1)?)?.iter().step_by(2);
        let mut via: Vec<Point> = in_rows.map(|point| (point.x as i32, point.y as i32)).collect();
        if points_up(link) {
            via.reverse();
        }
        Some((at, via))
    };
    let centres = rows.keys().filter_map(centre).collect();
    let routes = links.iter().filter_map(route).collect();
    Layout { size: card, centres, routes }
}
