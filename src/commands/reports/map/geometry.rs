//! The values that the steps of a layout hand to each other.

use std::collections::BTreeMap;

use serde::Serialize;

pub const CARD_GAP: u32 = 24;
pub const LINK_GAP: u32 = 14;

#[derive(Clone, Copy, Serialize)]
pub struct Size {
    pub width: u32,
    pub height: u32,
}

/// From a card, to a card, the number of pairs of files that it stands for, and what joins them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Link(pub usize, pub usize, pub u32, pub Tie);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Tie {
    Import,
    Request,
}

pub type Point = (i32, i32);

#[derive(Serialize)]
pub struct Layout {
    #[serde(flatten)]
    pub size: Size,
    /// The centre of each card that is in the picture.
    pub centres: BTreeMap<usize, Point>,
    /// For each link that is drawn, where it passes the rows of cards between its ends.
    pub routes: BTreeMap<usize, Vec<Point>>,
}
