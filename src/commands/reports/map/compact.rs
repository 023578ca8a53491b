//! Dagre buys straight lines with width. This keeps its order in each row, and fits the rows into a
//! window.

use std::collections::BTreeMap;

use super::layout::{CARD_GAP, LINK_GAP, Layout, Link, Point, Size};

/// The canvas in a laptop's window, less the neighbours.
const WINDOW: Size = Size { width: 1040, height: 640 };
/// The least and the most.
const ROW_GAP: (u32, u32) = (56, 84);
const SWEEPS: usize = 24;

/// A card, or a link where it passes a row.
struct Slot<'a> {
    point: &'a mut Point,
    width: i32,
    /// The slots that it is joined to.
    ties: Vec<usize>,
}

pub fn compact(layout: &mut Layout, links: &[Link], card: Size) {
    let cards: BTreeMap<usize, usize> = layout.centres.keys().copied().zip(0..).collect();
    let slot = |point, width: u32| Slot { point, width: width as i32, ties: Vec::new() };
    let mut slots: Vec<Slot<'_>> =
        layout.centres.values_mut().map(|it| slot(it, card.width + CARD_GAP)).collect();
    for (&at, route) in &mut layout.routes {
        let (Link(from, to, _), first) = (links[at], slots.len());
        slots.extend(route.iter_mut().map(|it| slot(it, LINK_GAP)));
        let chain: Vec<usize> =
            [cards[&from]].into_iter().chain(first..slots.len()).chain([cards[&to]]).collect();
        for pair in chain.windows(2) {
            slots[pair[0]].ties.push(pair[1]);
            slots[pair[1]].ties.push(pair[0]);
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
        let middle = |ties: &[usize]| {
            ties.iter().map(|&it| slots[it].point.0).sum::<i32>() / ties.len().max(1) as i32
        };
        let wishes: Vec<(i32, i32)> =
            row.iter().map(|&at| (middle(&slots[at].ties), slots[at].width)).collect();
        row.iter().zip(line_up(&wishes, room)).for_each(|(&at, x)| slots[at].point.0 = x);
    }

    let left = slots.iter().map(|slot| slot.point.0 - slot.width / 2).min().unwrap_or(0);
    let right = slots.iter().map(|slot| slot.point.0 + slot.width / 2).max().unwrap_or(0);
    let pitch =
        (WINDOW.height / rows.len() as u32).clamp(card.height + ROW_GAP.0, card.height + ROW_GAP.1);
    for (row, y) in rows.iter().zip((card.height as i32 / 2..).step_by(pitch as usize)) {
        row.iter().for_each(|&at| *slots[at].point = (slots[at].point.0 - left, y));
    }
    layout.size = Size {
        width: (right - left) as u32,
        height: (rows.len() as u32 - 1) * pitch + card.height,
    };
}

/// Centres near the wished ones, in their order and without overlap. Each wish is a centre and a
/// width.
fn line_up(wishes: &[(i32, i32)], room: i32) -> Vec<i32> {
    let widths = || wishes.iter().map(|&(_, width)| width);
    let packed: Vec<i32> =
        widths().scan(0, |end, it| Some(std::mem::replace(end, *end + it) + it / 2)).collect();
    // From being packed to the left, each moves right by no less than the one before it.
    let shifts: Vec<i32> =
        wishes.iter().zip(&packed).map(|(&(centre, _), packed)| centre - packed).collect();
    let shift = |at: usize| {
        let (before, after) = (shifts[..=at].iter().max(), shifts[at..].iter().min());
        (before.into_iter().chain(after).sum::<i32>() / 2).min(room - widths().sum::<i32>()).max(0)
    };
    packed.iter().enumerate().map(|(at, packed)| packed + shift(at)).collect()
}
