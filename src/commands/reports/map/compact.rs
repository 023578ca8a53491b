//! Dagre buys straight lines with width. This keeps its order in each row, and fits the rows into a
//! window.

use std::collections::BTreeMap;

use super::geometry::{CARD_GAP, LINK_GAP, Layout, Link, Point, Size};

/// The canvas in a laptop's window, less the neighbours.
const WINDOW: Size = Size { width: 1040, height: 640 };
const LEAST_ROW_GAP: u32 = 56;
const MOST_ROW_GAP: u32 = 84;
const SWEEPS: usize = 24;

/// A card, or a link where it passes a row.
struct Slot<'a> {
    point: &'a mut Point,
    width: i32,
    /// The slots that it is joined to.
    neighbours: Vec<usize>,
}

pub fn compact(layout: &mut Layout, links: &[Link], card: Size) {
    let cards: BTreeMap<usize, usize> = layout.centres.keys().copied().zip(0..).collect();
    let slot = |point, width: u32| Slot { point, width: width as i32, neighbours: Vec::new() };
    let mut slots: Vec<Slot<'_>> =
        layout.centres.values_mut().map(|it| slot(it, card.width + CARD_GAP)).collect();
    for (&at, route) in &mut layout.routes {
        let Link(from, to, ..) = links[at];
        let first = slots.len();
        slots.extend(route.iter_mut().map(|it| slot(it, LINK_GAP)));
        let chain: Vec<usize> =
            [cards[&from]].into_iter().chain(first..slots.len()).chain([cards[&to]]).collect();
        for pair in chain.windows(2) {
            slots[pair[0]].neighbours.push(pair[1]);
            slots[pair[1]].neighbours.push(pair[0]);
        }
    }
    let mut order: Vec<usize> = (0..slots.len()).collect();
    order.sort_by_key(|&at| (slots[at].point.1, slots[at].point.0));
    let rows: Vec<&[usize]> =
        order.chunk_by(|&a, &b| slots[a].point.1 == slots[b].point.1).collect();

    let fullest =
        rows.iter().map(|row| row.iter().map(|&at| slots[at].width).sum()).max().unwrap_or(0);
    let room = fullest.max(WINDOW.width as i32);
    for row in rows.iter().cycle().take(SWEEPS * rows.len()) {
        let middle = |neighbours: &[usize]| {
            neighbours.iter().map(|&it| slots[it].point.0).sum::<i32>()
                / neighbours.len().max(1) as i32
        };
        let preferred: Vec<(i32, i32)> =
            row.iter().map(|&at| (middle(&slots[at].neighbours), slots[at].width)).collect();
        for (&at, x) in row.iter().zip(line_up(&preferred, room)) {
            slots[at].point.0 = x;
        }
    }

    let left = slots.iter().map(|slot| slot.point.0 - slot.width / 2).min().unwrap_or(0);
    let right = slots.iter().map(|slot| slot.point.0 + slot.width / 2).max().unwrap_or(0);
    let pitch = (WINDOW.height / rows.len() as u32)
        .clamp(card.height + LEAST_ROW_GAP, card.height + MOST_ROW_GAP);
    for (row, y) in rows.iter().zip((card.height as i32 / 2..).step_by(pitch as usize)) {
        for &at in *row {
            *slots[at].point = (slots[at].point.0 - left, y);
        }
    }
    layout.size = Size {
        width: (right - left) as u32,
        height: (rows.len() as u32 - 1) * pitch + card.height,
    };
}

/// Gives centres near the preferred ones, in their order and without overlap. Each entry is a
/// centre and a width.
fn line_up(preferred: &[(i32, i32)], room: i32) -> Vec<i32> {
    let widths = || preferred.iter().map(|&(_, width)| width);
    let packed: Vec<i32> =
        widths().scan(0, |end, it| Some(std::mem::replace(end, *end + it) + it / 2)).collect();
    // From being packed to the left, each moves right by no less than the one before it.
    let shifts: Vec<i32> =
        preferred.iter().zip(&packed).map(|(&(centre, _), packed)| centre - packed).collect();
    let shift = |at: usize| {
        let before = shifts[..=at].iter().max();
        let after = shifts[at..].iter().min();
        (before.into_iter().chain(after).sum::<i32>() / 2).min(room - widths().sum::<i32>()).max(0)
    };
    packed.iter().enumerate().map(|(at, packed)| packed + shift(at)).collect()
}
