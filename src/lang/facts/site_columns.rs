//! How sites are serialised. They are the most numerous facts, and each is much like the one before
//! it, so they are stored column by column as differences, which compress well.

use std::num::NonZeroU32;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Name, SiteFacts, TermId};
use crate::base::model::EdgeKind;

#[derive(Serialize, Deserialize)]
struct Columns {
    /// Twice the kind, plus one for a key.
    kinds: Vec<u8>,
    names: Vec<Name>,
    terms: Vec<i32>,
    lines: Vec<i32>,
    owners: Vec<i32>,
}

pub fn serialize<S: Serializer>(sites: &[SiteFacts], serializer: S) -> Result<S::Ok, S::Error> {
    let differences = |field: fn(&SiteFacts) -> u32| {
        let before = std::iter::once(0).chain(sites.iter().map(field));
        let pairs = sites.iter().map(field).zip(before);
        pairs.map(|(value, before)| value.wrapping_sub(before).cast_signed()).collect()
    };
    let columns = Columns {
        kinds: sites.iter().map(|site| site.kind as u8 * 2 + u8::from(site.is_key)).collect(),
        names: sites.iter().map(|site| site.name).collect(),
        terms: differences(|site| site.term.0),
        lines: differences(|site| site.line),
        owners: differences(|site| site.from.map_or(0, NonZeroU32::get)),
    };
    columns.serialize(serializer)
}

pub fn deserialize<'d, D: Deserializer<'d>>(deserializer: D) -> Result<Vec<SiteFacts>, D::Error> {
    let Columns { kinds, names, terms, lines, owners } = Columns::deserialize(deserializer)?;
    let mut sites = Vec::with_capacity(kinds.len());
    let rows = kinds.into_iter().zip(names).zip(sums(terms)).zip(sums(lines)).zip(sums(owners));
    for ((((kind, name), term), line), owner) in rows {
        sites.push(SiteFacts {
            kind: EdgeKind::from_stored(u32::from(kind / 2)),
            is_key: kind % 2 == 1,
            term: TermId(term),
            name,
            line,
            from: NonZeroU32::new(owner),
        });
    }
    Ok(sites)
}

fn sums(differences: Vec<i32>) -> impl Iterator<Item = u32> {
    differences.into_iter().scan(0_u32, |sum, difference| {
        *sum = sum.wrapping_add_signed(difference);
        Some(*sum)
    })
}
