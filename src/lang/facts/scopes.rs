//! Finds a file's declarations by scope and name.

use std::hash::{BuildHasher, Hasher};

use rustc_hash::FxBuildHasher;

use super::{DeclId, Facts, Name, Shape};

/// Rebuilt from the facts when they are loaded, which is quicker than storing it.
#[derive(Default)]
pub struct Scopes {
    name_hashes: Vec<u64>,
    /// Where each declaration's children start in `children`.
    starts: Vec<u32>,
    /// A one-word Bloom filter of the names in each scope. Most lookups walk through scopes that
    /// lack the name, and this spares them the binary search.
    bloom_filters: Vec<u32>,
    /// The hash of the name, and the declaration, sorted within each scope.
    children: Vec<(u32, DeclId)>,
    /// A bit for each scope that may give a name which it does not declare.
    open: Vec<u64>,
    /// For each scope, the nearest at or around it that is no plain block.
    past_blocks: Vec<DeclId>,
    /// A Bloom filter of the names that plain blocks declare. Each local opens such a block, and a
    /// lookup of any other name jumps over them all.
    names_in_blocks: Vec<u32>,
}

/// A name that can be compared across files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Word<'a> {
    pub hash: u64,
    pub text: &'a str,
}

impl<'a> Word<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut hasher = FxBuildHasher.build_hasher();
        hasher.write(text.as_bytes());
        Self { hash: hasher.finish(), text }
    }
}

fn bit(hash: u32) -> u32 {
    1 << (hash % u32::BITS)
}

fn slot(hash: u32, count: usize) -> usize {
    ((u64::from(hash) * count as u64) >> 32) as usize
}

impl Scopes {
    pub fn of(facts: &Facts) -> Self {
        let names = 0..facts.name_ends.len() as u32;
        let name_hashes: Vec<u64> =
            names.map(|name| Word::new(facts.name(Name(name))).hash).collect();
        let hash = |id: DeclId| name_hashes[facts.decl(id).name.0 as usize] as u32;
        let named = facts.decl_ids().filter(|&id| facts.decl(id).name != Name::default());
        let named: Vec<_> = named.map(|id| (facts.decl(id).parent, hash(id), id)).collect();
        let mut starts = vec![0; facts.decls.len() + 1];
        let mut bloom_filters = vec![0; facts.decls.len()];
        for (parent, hash, _) in &named {
            bloom_filters[parent.0 as usize] |= bit(*hash);
            starts[parent.0 as usize + 1] += 1;
        }
        for at in 1..starts.len() {
            starts[at] += starts[at - 1];
        }
        // A counting sort by scope leaves only short runs to be sorted by hash.
        let (mut children, mut next) = (vec![(0, DeclId::FILE); named.len()], starts.clone());
        for &(parent, hash, id) in &named {
            children[next[parent.0 as usize] as usize] = (hash, id);
            next[parent.0 as usize] += 1;
        }
        for run in starts.windows(2).filter(|run| run[1] - run[0] > 1) {
            children[run[0] as usize..run[1] as usize].sort_unstable();
        }
        let mut past_blocks: Vec<DeclId> = facts.decl_ids().collect();
        let mut is_special = vec![false; facts.decls.len()];
        for scope in facts.wildcards.iter().map(|open| open.0).chain([DeclId::FILE, facts.exports])
        {
            is_special[scope.0 as usize] = true;
        }
        for (at, decl) in facts.decls.iter().enumerate() {
            if decl.shape == Shape::Block && decl.traits.is_empty() && !is_special[at] {
                past_blocks[at] = past_blocks[decl.parent.0 as usize];
            }
        }
        let mut open = vec![0; facts.decls.len().div_ceil(64)];

        for (at, decl) in facts.decls.iter().enumerate() {
            let is_closed = decl.shape == Shape::Function || past_blocks[at].0 as usize != at;
            if is_special[at] || !is_closed {
                open[at / 64] |= 1 << (at % 64);
            }
        }
        let mut names_in_blocks = vec![0; 1 + facts.decls.len() / 2];
        for &(_, hash, _) in named.iter().filter(|it| past_blocks[it.0.0 as usize] != it.0) {
            let at = slot(hash, names_in_blocks.len());
            names_in_blocks[at] |= bit(hash);
        }
        Self { open, past_blocks, names_in_blocks, starts, bloom_filters, children, name_hashes }
    }

    pub fn word<'a>(&self, facts: &'a Facts, name: Name) -> Word<'a> {
        Word { hash: self.name_hashes[name.0 as usize], text: facts.name(name) }
    }

    /// The scopes from one out to the file, less blocks that cannot hold a name.
    pub fn outwards<'a>(
        &'a self,
        facts: &'a Facts,
        from: DeclId,
        word: Word<'_>,
    ) -> impl Iterator<Item = DeclId> + use<'a> {
        let (hash, filter) = (word.hash as u32, &self.names_in_blocks);
        let may_be_local = filter[slot(hash, filter.len())] & bit(hash) != 0;
        let first_at =
            move |id: DeclId| if may_be_local { id } else { self.past_blocks[id.0 as usize] };
        let next =
            move |&id: &DeclId| (id != DeclId::FILE).then(|| first_at(facts.decl(id).parent));
        std::iter::successors(Some(first_at(from)), next)
    }

    /// A no proves that a search for the name passes through the scope.
    #[inline]
    pub fn may_give(&self, scope: DeclId, word: Word<'_>) -> bool {
        let at = scope.0 as usize;
        self.bloom_filters[at] & bit(word.hash as u32) != 0
            || self.open[at / 64] >> (at % 64) & 1 != 0
    }

    /// The declarations of a name directly in a scope, in source order.
    #[inline]
    pub fn named<'a>(
        &'a self,
        facts: &'a Facts,
        scope: DeclId,
        word: Word<'a>,
    ) -> impl Iterator<Item = DeclId> + Clone + use<'a> {
        let hash = word.hash as u32;
        let all = if self.bloom_filters[scope.0 as usize] & bit(hash) == 0 {
            &[]
        } else {
            self.rows(scope)
        };
        let alike = all[all.partition_point(|child| child.0 < hash)..]
            .iter()
            .take_while(move |child| child.0 == hash);
        alike
            .map(|child| child.1)
            .filter(move |&id| self.name_hashes[facts.decl(id).name.0 as usize] == word.hash)
    }

    /// The named declarations directly in a scope, in no useful order.
    pub fn children(&self, scope: DeclId) -> impl Iterator<Item = DeclId> + '_ {
        self.rows(scope).iter().map(|child| child.1)
    }

    fn rows(&self, scope: DeclId) -> &[(u32, DeclId)] {
        &self.children
            [self.starts[scope.0 as usize] as usize..self.starts[scope.0 as usize + 1] as usize]
    }
}
