//! All the files of a repository, each loaded when the linker first needs it.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::*;

use super::evaluate::Evaluator;
use super::unit::{GlobalKey, Unit};
use super::{Change, Linked};
use crate::lang::layout::{Layout, Manifests, PackageFacts, Project};
use crate::lang::{Facts, Family};

pub struct Program<'a> {
    pub(super) layout: Layout<'a>,
    families: Vec<FamilyInUse>,
    /// For each file, its place in `families`.
    family_of: Vec<usize>,
    units: Vec<Slot>,
    load: &'a (dyn Fn(u32) -> Facts + Sync),
    declarers: Declarers,
}

#[derive(Default)]
struct Slot {
    unit: OnceLock<Box<Unit>>,
    /// Whether another file has consulted it since the last eviction.
    is_in_demand: AtomicBool,
}

/// The files that declare each key, in order.
#[derive(Default)]
struct Declarers {
    keys: Vec<u32>,
    files: Vec<u32>,
}

struct FamilyInUse {
    family: &'static Family,
    project: Box<dyn Project>,
    prelude: OnceLock<Unit>,
}

impl<'a> Program<'a> {
    /// `paths` are sorted, and `family_of` has an item for each. `load` gives the facts of the file
    /// with that place among them.
    pub fn new(
        paths: &'a [&'a str],
        family_of: impl Iterator<Item = &'static Family>,
        manifests: &dyn Manifests,
        load: &'a (dyn Fn(u32) -> Facts + Sync),
    ) -> Self {
        let mut families: Vec<FamilyInUse> = Vec::new();
        let place_of = |family: &'static Family| {
            families.iter().position(|used| std::ptr::eq(used.family, family)).unwrap_or_else(
                || {
                    families.push(FamilyInUse {
                        family,
                        project: (family.project)(manifests),
                        prelude: OnceLock::new(),
                    });
                    families.len() - 1
                },
            )
        };
        let family_of = family_of.map(place_of).collect();
        let units = paths.iter().map(|_| Slot::default()).collect();
        Self {
            layout: Layout::new(paths),
            families,
            family_of,
            units,
            load,
            declarers: Declarers::default(),
        }
    }

    /// Must be given each key that [`super::declared_keys`] gives, with its file, before any file
    /// is linked.
    pub fn register(&mut self, mut declared: Vec<(u32, u32)>) {
        declared.par_sort_unstable();
        (self.declarers.keys, self.declarers.files) = declared.into_iter().unzip();
    }

    /// What the edit that replaced some facts with a file's present ones means for other files.
    pub fn change(&self, file: u32, old: Option<Facts>) -> Change {
        Change::between(old.map(|facts| self.unit_of(file, facts)).as_ref(), self.unit(file))
    }

    pub fn link(&self, file: u32) -> Linked {
        Evaluator::new(self, self.unit(file)).link()
    }

    pub fn facts(&self, file: u32) -> &Facts {
        &self.unit(file).facts
    }

    pub fn packages(&self) -> Vec<PackageFacts> {
        let finder = self.layout.finder();
        let mut packages: Vec<_> =
            self.families.iter().flat_map(|used| used.project.packages(&finder)).collect();
        packages.sort_by(|a, b| a.folder.cmp(&b.folder));
        packages
    }

    /// Frees the facts that no other file has consulted since the last call. They are loaded again
    /// if one does.
    pub fn evict(&mut self) {
        self.units.par_iter_mut().with_min_len(64).for_each(|slot| {
            if !std::mem::take(slot.is_in_demand.get_mut()) {
                slot.unit.take();
            }
        });
    }

    pub(super) fn unit(&self, file: u32) -> &Unit {
        self.units[file as usize].unit.get_or_init(|| self.unit_of(file, (self.load)(file)).into())
    }

    pub(super) fn demand(&self, file: u32) {
        self.units[file as usize].is_in_demand.store(true, Ordering::Relaxed);
    }

    fn unit_of(&self, file: u32, facts: Facts) -> Unit {
        let used = &self.families[self.family_of[file as usize]];
        Unit::new(file, used.family, facts, &*used.project, &self.layout)
    }

    pub(super) fn prelude_for(&self, file: u32) -> &Unit {
        let used = &self.families[self.family_of[file as usize]];
        used.prelude.get_or_init(|| Unit::prelude(u32::MAX, used.family, used.family.prelude()))
    }

    pub(super) fn project_for(&self, file: u32) -> &dyn Project {
        &*self.families[self.family_of[file as usize]].project
    }

    pub(super) fn declarers(&self, key: GlobalKey) -> &[u32] {
        let Declarers { keys, files } = &self.declarers;
        let first = keys.partition_point(|&known| known < key.short());
        if keys.get(first) != Some(&key.short()) {
            return &[];
        }
        &files[first..][..keys[first..].partition_point(|&known| known == key.short())]
    }
}
