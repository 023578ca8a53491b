//! What became of the symbols of a file between two versions of it.

use std::collections::BTreeMap;

use crate::base::model::{Lines, SymbolFlags, SymbolKind};
use crate::base::text::is_name_char;

/// A symbol of some version of a file, which need not be the indexed one.
#[derive(Clone, Debug)]
pub struct Declaration {
    pub name: String,
    /// With its owners in front, as [`Symbol::qualified_name`](crate::snapshot::Symbol) gives it.
    pub qualified_name: String,
    pub kind: SymbolKind,
    /// Whether it belongs to a type or an object.
    pub is_member: bool,
    pub flags: SymbolFlags,
    pub lines: Lines,
    pub signature: String,
}

impl Declaration {
    /// The qualified name of what it belongs to.
    pub fn owner(&self) -> Option<&str> {
        self.qualified_name.strip_suffix(&self.name)?.strip_suffix('.')
    }

    /// Its signature without what is no matter to a caller: a formatter's line breaks and trailing
    /// commas, and the name that a Go method gives its receiver.
    fn contract(&self) -> String {
        let receiver = self.signature.strip_prefix("func (").filter(|_| self.owner().is_some());
        let unnamed = receiver.map(|rest| {
            let after_name = rest.trim_start_matches(is_name_char);
            if after_name.starts_with([' ', '*']) { after_name } else { rest }
        });
        unnamed.unwrap_or(&self.signature).replace(char::is_whitespace, "").replace(",)", ")")
    }
}

/// Something that happened to a symbol, and that its users may have to follow.
#[derive(Clone, Debug)]
pub struct Change {
    pub old: Declaration,
    pub fate: Fate,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Fate {
    NewSignature {
        from: String,
        to: String,
    },
    /// With the new qualified name.
    Renamed(String),
    /// It is no longer exported.
    Hidden,
    Removed,
}

impl Fate {
    pub fn is_gone(&self) -> bool {
        matches!(self, Self::Renamed(_) | Self::Removed)
    }
}

/// Overloads and merged declarations share a name.
type ByName<'d> = BTreeMap<&'d str, Vec<&'d Declaration>>;

/// Leaves out locals, new bodies, and the members that went with their owner.
pub fn changes(before: &[Declaration], after: &[Declaration]) -> Vec<Change> {
    let before = by_name(before);
    let after = by_name(after);
    let is_gone = |name: &str| before.contains_key(name) && !after.contains_key(name);
    let added: Vec<&Declaration> =
        after.iter().filter(|(name, _)| !before.contains_key(*name)).map(|it| it.1[0]).collect();
    let mut changes = Vec::new();
    for (name, olds) in &before {
        let old = olds[0];
        let fate = match after.get(name) {
            Some(news) => surviving_fate(olds, news),
            None if old.owner().is_some_and(is_gone) => None,
            None => {
                let successor = added.iter().find(|new| {
                    new.owner() == old.owner() && new.kind == old.kind && new.lines == old.lines
                });
                Some(successor.map_or(Fate::Removed, |it| Fate::Renamed(it.qualified_name.clone())))
            }
        };
        changes.extend(fate.map(|fate| Change { old: old.clone(), fate }));
    }
    changes
}

fn by_name(declarations: &[Declaration]) -> ByName<'_> {
    let mut by_name = ByName::new();
    for declaration in declarations.iter().filter(|it| !it.flags.contains(SymbolFlags::LOCAL)) {
        by_name.entry(&declaration.qualified_name).or_default().push(declaration);
    }
    by_name
}

fn surviving_fate(olds: &[&Declaration], news: &[&Declaration]) -> Option<Fate> {
    let is_exported =
        |all: &[&Declaration]| all.iter().any(|it| it.flags.contains(SymbolFlags::EXPORTED));
    let is_narrowed = olds[0].owner().is_none() && is_exported(olds) && !is_exported(news);
    let lacking = |these: &[&Declaration], those: &[&Declaration]| {
        let missing =
            these.iter().find(|it| those.iter().all(|other| other.contract() != it.contract()));
        missing.map(|it| it.signature.clone())
    };
    // What a type extends or holds is no matter to the places that name it.
    let matters = is_narrowed || !olds[0].kind.is_type() && olds[0].kind != SymbolKind::Namespace;
    // A signature that states its reach, as `pub(crate)` does, may well still reach the other
    // files.
    let Some(from) = lacking(olds, news).filter(|_| matters) else {
        return is_narrowed.then_some(Fate::Hidden);
    };
    let to = lacking(news, olds).unwrap_or_else(|| news[0].signature.clone());
    Some(Fate::NewSignature { from, to })
}
