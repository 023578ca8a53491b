//! Finds the declarations of a repository-wide name, in whichever files they are.

use super::evaluate::Evaluator;
use super::unit::{GlobalKey, Unit, registry};
use super::value::*;
use crate::base::paths::shared_folders;
use crate::lang::facts::scopes::Word;
use crate::lang::facts::*;
use crate::lang::layout::ImportTarget;

/// A class or a module that many files reopen is the same in each, so the nearest few will do.
const NEAREST_FILES: usize = 8;
/// Functions of one name are all different. With more files than this, none is chosen.
const MOST_RIVAL_FILES: usize = 512;

impl<'a> Evaluator<'a> {
    pub fn in_namespace(
        &mut self,
        namespace: GlobalKey,
        word: Word<'a>,
        space: Space,
    ) -> Option<Lookup<'a>> {
        let key = namespace.child(word);
        let mut decls = self.declared_as(key, NEAREST_FILES);
        if self.program.declarers(key).len() > NEAREST_FILES
            && decls.iter().any(|it| !it.shape().has_members())
        {
            let Some(all) = self.all_declared_as(key) else { return Some(Lookup::UNKNOWN) };
            decls = all;
        }
        decls.prefer(|it| self.is_built_with(self.unit, it.unit));
        self.select(decls, &Env::default(), space).or_else(|| {
            (space != Space::Callee && self.has_namespace(key))
                .then_some(Lookup::Value(Value::Namespace(key)))
        })
    }

    pub fn is_built_with(&self, user: &Unit, declarer: &Unit) -> bool {
        let path = |unit: &Unit| self.program.layout.path(unit.number);
        user.number == declarer.number
            || self.program.project_for(user.number).is_built_with(path(user), path(declarer))
    }

    fn has_namespace(&mut self, key: GlobalKey) -> bool {
        let marker = key.named(registry::NAMESPACE);
        self.sought_keys.insert(marker.short());
        !self.program.declarers(marker).is_empty()
    }

    /// Every declaration of a key, or `None` when there are too many to look at.
    pub fn all_declared_as(&mut self, key: GlobalKey) -> Option<Decls<'a>> {
        if self.program.declarers(key).len() > MOST_RIVAL_FILES {
            self.sought_keys.insert(key.short());
            self.has_hit_limit = true;
            self.cuts += 1;
            return None;
        }
        Some(self.declared_as(key, MOST_RIVAL_FILES))
    }

    /// The declarations of a key in at most `most` files, the nearest first.
    pub fn declared_as(&mut self, key: GlobalKey, most: usize) -> Decls<'a> {
        self.sought_keys.insert(key.short());
        let all = self.program.declarers(key);
        if all.is_empty() {
            return Decls::default();
        }
        let own = self.unit.number;
        // Files are numbered by path, so the nearest are around this one.
        let first = all
            .partition_point(|&file| file < own)
            .saturating_sub(most / 2)
            .min(all.len().saturating_sub(most));
        let mut files = all[first..all.len().min(first + most)].to_vec();
        let layout = &self.program.layout;
        files.sort_by_key(|&file| {
            let is_imported = self.unit.targets.contains(&ImportTarget::File(file));
            let nearness = shared_folders(layout.path(file), layout.path(own));
            (file != own, !is_imported, std::cmp::Reverse(nearness))
        });
        let units: Vec<&'a Unit> = files.into_iter().map(|file| self.consult(file)).collect();
        let mut decls: Decls<'a> = units
            .into_iter()
            .flat_map(|unit| unit.declared_as(key).map(move |id| DeclRef { unit, id }))
            .collect();
        let project = self.program.project_for(own);
        let path = |file| self.program.layout.path(file);
        decls.retain(|it| {
            !it.is(Traits::PACKAGE_PRIVATE)
                || project.sees_internals(path(own), path(it.unit.number))
        });
        decls.prefer(|decl| decl.unit.number == own || !decl.is(Traits::UNSHARED));
        decls
    }

    /// A name that another file or a manifest imports on behalf of a whole package.
    pub fn through_shared_imports(
        &mut self,
        unit: &'a Unit,
        word: Word<'a>,
        space: Space,
    ) -> Option<Lookup<'a>> {
        let program = self.program;
        let project = program.project_for(unit.number);
        let package_of = |unit: &Unit| project.package_of(program.layout.path(unit.number));
        for sharer in self.all_declared_as(unit.root.named(protocol::SHARED_IMPORTS))?.iter() {
            if package_of(sharer.unit) == package_of(unit)
                && let found @ Some(_) =
                    self.in_scope(sharer.parent(), word, &Env::default(), space)
            {
                return found;
            }
        }
        project.implicit_namespaces(program.layout.path(unit.number)).iter().find_map(|path| {
            let namespace = path.split('.').fold(unit.root, GlobalKey::named);
            self.in_namespace(namespace, word, space)
        })
    }

    /// The imported folder whose files call their package by this name.
    pub fn imported_package(&mut self, unit: &'a Unit, word: Word<'a>) -> Option<Lookup<'a>> {
        unit.targets.iter().find_map(|target| {
            let ImportTarget::Folder(path) = target else { return None };
            let package = unit.root.named(path).named(protocol::PACKAGE).child(word);
            self.has_namespace(package).then(|| Lookup::Value(self.module_at(target)))
        })
    }
}
