//! All the files of a repository, each loaded when the linker first needs it.

use std::sync::OnceLock;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Linked;
use super::evaluate::Evaluator;
use super::unit::{GlobalKey, Unit};
use crate::lang::layout::{Layout, Manifests, PackageFacts, Project};
use crate::lang::{Facts, Family, Language};

pub struct Program<'a> {
    pub(super) layout: Layout<'a>,
    families: Vec<FamilyInUse>,
    /// For each file, its place in `families`.
    family_of: Vec<usize>,
    units: Vec<OnceLock<Unit>>,
    load: &'a (dyn Fn(u32) -> Facts + Sync),
    /// The files that declare each key, in order.
    declarers: FxHashMap<u32, Vec<u32>>,
}

struct FamilyInUse {
    family: &'static Family,
    project: Box<dyn Project>,
    prelude: OnceLock<Unit>,
}

impl<'a> Program<'a> {
    /// `paths` are sorted and all in known languages. `load` gives the facts of the file with that
    /// place among them.
    pub fn new(
        paths: &'a [&'a str],
        manifests: &dyn Manifests,
        load: &'a (dyn Fn(u32) -> Facts + Sync),
    ) -> Self {
        let mut families: Vec<FamilyInUse> = Vec::new();
        let mut place_of = |family: &'static Family| {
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
        let family_of = paths
            .iter()
            .filter_map(|path| Language::of(path))
            .map(|it| place_of(it.family))
            .collect();
        let units = paths.iter().map(|_| OnceLock::new()).collect();
        Self {
            layout: Layout::new(paths),
            families,
            family_of,
            units,
            load,
            declarers: FxHashMap::default(),
        }
    }

    /// The repository-wide names that a file declares, for [`Self::register`].
    pub fn declared_keys(&self, file: u32) -> Vec<u32> {
        self.unit(file).declared_keys()
    }

    /// Every file must be registered, in order, before any is linked. Its keys may come from an
    /// earlier run.
    pub fn register(&mut self, file: u32, keys: impl Iterator<Item = u32>) {
        for key in keys {
            self.declarers.entry(key).or_default().push(file);
        }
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

    /// Frees the facts on every core, which is a real part of a cold build's time.
    pub fn release(self) {
        self.units.into_par_iter().for_each(drop);
    }

    pub(super) fn unit(&self, file: u32) -> &Unit {
        let used = &self.families[self.family_of[file as usize]];
        self.units[file as usize].get_or_init(|| {
            Unit::new(file, used.family, (self.load)(file), &*used.project, &self.layout)
        })
    }

    pub(super) fn prelude_for(&self, file: u32) -> &Unit {
        let used = &self.families[self.family_of[file as usize]];
        used.prelude.get_or_init(|| Unit::prelude(u32::MAX, used.family, used.family.prelude()))
    }

    pub(super) fn project_for(&self, file: u32) -> &dyn Project {
        &*self.families[self.family_of[file as usize]].project
    }

    pub(super) fn declarers(&self, key: GlobalKey) -> &[u32] {
        self.declarers.get(&key.short()).map_or(&[], Vec::as_slice)
    }
}
