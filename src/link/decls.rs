//! The declarations that one name leads to.

use std::ops::{Deref, DerefMut};
use std::rc::Rc;

use super::value::DeclRef;

/// There is nearly always one, which then takes no allocation. Several are shared between clones.
#[derive(Clone)]
pub enum Decls<'a> {
    One(DeclRef<'a>),
    Other(Option<Rc<Vec<DeclRef<'a>>>>),
}

impl Default for Decls<'_> {
    fn default() -> Self {
        Self::Other(None)
    }
}

impl<'a> Decls<'a> {
    #[inline]
    pub fn push(&mut self, decl: DeclRef<'a>) {
        match self {
            Self::Other(None) => *self = Self::One(decl),
            Self::One(first) => {
                // Overloads and reassignments seldom stop at two.
                let mut all = Vec::with_capacity(8);
                all.extend([*first, decl]);
                *self = Self::Other(Some(Rc::new(all)));
            }
            Self::Other(Some(all)) => Rc::make_mut(all).push(decl),
        }
    }

    pub fn append(&mut self, others: &[DeclRef<'a>]) {
        others.iter().for_each(|&other| self.push(other));
    }

    #[inline]
    pub fn retain(&mut self, mut is_kept: impl FnMut(&DeclRef<'a>) -> bool) {
        match self {
            Self::One(only) if !is_kept(only) => *self = Self::default(),
            Self::Other(Some(all)) => Rc::make_mut(all).retain(is_kept),
            _ => {}
        }
    }

    /// Keeps the better ones, unless there are none.
    #[inline]
    pub fn prefer(&mut self, is_better: impl Fn(DeclRef<'a>) -> bool) {
        if self.len() > 1 && self.iter().any(|&decl| is_better(decl)) {
            self.retain(|&decl| is_better(decl));
        }
    }
}

impl<'a> Deref for Decls<'a> {
    type Target = [DeclRef<'a>];

    #[inline]
    fn deref(&self) -> &Self::Target {
        match self {
            Self::One(only) => std::slice::from_ref(only),
            Self::Other(None) => &[],
            Self::Other(Some(all)) => all,
        }
    }
}

impl DerefMut for Decls<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        match self {
            Self::One(only) => std::slice::from_mut(only),
            Self::Other(None) => &mut [],
            Self::Other(Some(all)) => Rc::make_mut(all).as_mut_slice(),
        }
    }
}

impl<'a> FromIterator<DeclRef<'a>> for Decls<'a> {
    #[inline]
    fn from_iter<I: IntoIterator<Item = DeclRef<'a>>>(decls: I) -> Self {
        let mut all = Self::default();
        decls.into_iter().for_each(|decl| all.push(decl));
        all
    }
}
