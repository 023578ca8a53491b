//! Accounts for every line that holds a symbol's name, beyond those that an edge confirms.
//!
//! A scan of the text finds the lines, and the snapshot explains what it can. A line is left out
//! only when it provably means something else. What remains is a possible use, or prose.

mod classify;
mod lexer;
mod medium;
mod scan;

use std::cmp::Reverse;

use classify::{Class, Classifier};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Serialize, Serializer};

use super::diff::Declaration;
use super::{Context, edges};
use crate::base::model::{EdgeKind, FileKind, SymbolFlags, SymbolKind};
use crate::base::paths::shared_folders;
use crate::snapshot::{File, Site, Symbol};

/// Why a line may use a symbol, though no edge says so.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reason {
    /// The linker saw the name and could not follow it.
    Unresolved(&'static str),
    PartlyParsed,
    /// Code that the linker has no record of, such as the body of a macro.
    Unlinked,
    NotIndexed,
    Template,
    Key,
    /// It declares a member that the symbol overrides.
    BaseDeclaration,
    /// It leads to another override of the same member.
    Sibling,
    /// It leads to another overload of the same function.
    Overload,
    Directive,
    Config,
    String,
}

impl Reason {
    pub fn name(self) -> &'static str {
        match self {
            Self::Unresolved(reason) => reason,
            Self::PartlyParsed => "partly parsed",
            Self::Unlinked => "not linked",
            Self::NotIndexed => "not indexed",
            Self::Template => "template",
            Self::Key => "key",
            Self::BaseDeclaration => "base declaration",
            Self::Sibling => "sibling override",
            Self::Overload => "other overload",
            Self::Directive => "doc tag",
            Self::Config => "config file",
            Self::String => "string",
        }
    }

    /// Whether such a line can reach the symbol. The others only share its fate in a rename.
    pub fn may_reach(self) -> bool {
        !matches!(self, Self::BaseDeclaration | Self::Sibling | Self::Overload)
    }
}

impl Serialize for Reason {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_str(self.name())
    }
}

/// A name whose lines are to be accounted for, with what tells its uses from those of others.
pub struct Sought<'a> {
    pub name: String,
    /// The file that declares it, or did.
    pub path: String,
    pub family: &'a str,
    /// Whether it belongs to a type or an object, and so is written after a receiver or as a key.
    pub is_member: bool,
    /// Whether other files cannot name it in code.
    pub is_file_local: bool,
    /// Whether only a name that scopes and imports lead to another symbol counts as another's. It
    /// is
    /// for a verdict that must hold even where the linker has erred.
    pub is_wary: bool,
    /// Its declarations, which are none once it has been removed.
    pub symbols: Vec<Symbol<'a>>,
    /// The lines that are accounted for already.
    pub confirmed: FxHashSet<(File<'a>, u32)>,
}

impl<'a> Sought<'a> {
    /// `symbols` are the declarations of one name in one file.
    pub fn of(first: Symbol<'a>, symbols: &[Symbol<'a>]) -> Self {
        let named = called_as(first);
        let file = first.file();
        let is_member = named.receiver().is_some()
            || named.owner().is_some_and(|owner| has_members(owner.kind()));
        // A file with exports is a module, whose other names nobody else sees. The underscore of a
        // Python name hides nothing, and there every name is among the exports.
        let is_unexported = file.exports().next().is_some()
            && named.owner().is_none()
            && !named.is_exported()
            && file.exports().all(|export| export.name != named.name());
        let links = symbols.iter().flat_map(|&symbol| edges::links_to(symbol));
        Self {
            name: named.name().into(),
            path: file.path().into(),
            family: file.language().family,
            is_member,
            is_file_local: !is_member
                && (is_unexported || named.flags().contains(SymbolFlags::LOCAL)),
            is_wary: false,
            symbols: symbols.to_vec(),
            confirmed: links.map(|link| (link.site.file(), link.site.line())).collect(),
        }
    }

    /// For a symbol that the file at `path` declared and no longer does.
    pub fn gone(path: &str, family: &'a str, old: &Declaration) -> Self {
        Self {
            name: old.name.clone(),
            path: path.into(),
            family,
            is_member: old.is_member,
            is_file_local: false,
            is_wary: false,
            symbols: Vec::new(),
            confirmed: FxHashSet::default(),
        }
    }

    /// The word to look for. Ruby's `total=` is written `total = 1`.
    fn word(&self) -> &str {
        let setter = self.name.strip_suffix('=').filter(|it| it.ends_with(char::is_alphanumeric));
        setter.unwrap_or(&self.name)
    }
}

/// Whether what is declared inside a symbol of this kind is reached through a receiver.
pub fn has_members(kind: SymbolKind) -> bool {
    !kind.is_callable() && kind != SymbolKind::Namespace
}

/// The symbol whose name is written to use this one: the class, for a constructor.
pub fn called_as(symbol: Symbol<'_>) -> Symbol<'_> {
    symbol.owner().filter(|_| symbol.kind() == SymbolKind::Constructor).unwrap_or(symbol)
}

pub struct Possible<'a> {
    pub path: String,
    /// `None` for a file that is not indexed.
    pub file: Option<File<'a>>,
    pub line: u32,
    pub reason: Reason,
    /// The unresolved use on that line, if the linker saw one.
    pub site: Option<Site<'a>>,
    /// Whether the name is followed by arguments.
    pub is_called: bool,
    /// The line as it is written.
    pub text: String,
}

impl Possible<'_> {
    /// Whether a new signature could matter to it. An import, a string or a key passes nothing.
    pub fn may_pass_arguments(&self) -> bool {
        match self.reason {
            Reason::Template | Reason::BaseDeclaration => true,
            Reason::String | Reason::Overload => false,
            _ => self.site.map_or(self.is_called, |site| site.kind() != EdgeKind::Import),
        }
    }
}

/// The lines that hold a name and are neither confirmed nor another's.
#[derive(Default)]
pub struct Account<'a> {
    /// The likeliest files first.
    pub possible: Vec<Possible<'a>>,
    pub prose_lines: usize,
    /// Strings and keys of a word that many types use, in files that do not touch this one.
    pub remote_lines: usize,
}

/// Gives an account for each name, in one scan of the tree.
pub fn account<'a>(cx: &Context<'a>, sought: &[Sought<'a>]) -> Vec<Account<'a>> {
    let mut askers: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
    // An anonymous default export is used under any name but this one.
    for (at, one) in
        sought.iter().enumerate().filter(|(_, it)| !matches!(it.word(), "" | "default"))
    {
        askers.entry(one.word()).or_default().push(at);
    }
    let (words, askers): (Vec<&str>, Vec<Vec<usize>>) = askers.into_iter().unzip();
    let classifiers: Vec<_> = sought.iter().map(|one| Classifier::new(cx.graph, one)).collect();
    let mut accounts: Vec<Account<'a>> = sought.iter().map(|_| Account::default()).collect();
    for scanned in scan::scan(cx, &words) {
        let declared = classify::declarations(&scanned);
        for mention in &scanned.mentions {
            for &at in &askers[mention.name] {
                match classifiers[at].classify(&scanned, &declared, mention) {
                    Class::Settled => {}
                    Class::Prose => accounts[at].prose_lines += 1,
                    Class::Remote => accounts[at].remote_lines += 1,
                    Class::Possible(reason, site) => accounts[at].possible.push(Possible {
                        path: scanned.path.clone(),
                        file: scanned.file,
                        line: mention.line,
                        reason,
                        site,
                        is_called: mention.is_called,
                        text: mention.text.clone(),
                    }),
                }
            }
        }
    }
    for (account, one) in accounts.iter_mut().zip(sought) {
        rank(cx, one, &mut account.possible);
    }
    accounts
}

/// Code comes before text. Within each, generated code and examples go last. Otherwise there come
/// first the files that are known to use the symbol, then those that import its file, and then the
/// nearest.
fn rank<'a>(cx: &Context<'a>, sought: &Sought<'a>, possible: &mut [Possible<'a>]) {
    if possible.len() < 2 {
        return;
    }
    let home = cx.graph.file_at(&sought.path);
    let owners = sought.symbols.iter().filter_map(|symbol| symbol.owner());
    let users: FxHashSet<File<'a>> = (sought.confirmed.iter().map(|&(file, _)| file))
        .chain(owners.flat_map(Symbol::incoming).map(Site::file))
        .chain(home)
        .collect();
    let importers: FxHashSet<File<'a>> =
        home.into_iter().flat_map(File::importers).map(|import| import.from).collect();
    // The sort is stable, so that the lines of a file stay together and in order.
    possible.sort_by_cached_key(|line| {
        let is_among =
            |files: &FxHashSet<File<'a>>| line.file.is_some_and(|it| files.contains(&it));
        (
            line.reason >= Reason::Directive,
            !line.reason.may_reach(),
            line.file.is_some_and(|file| file.kind() == FileKind::Other),
            Reverse((is_among(&users), is_among(&importers))),
            Reverse(shared_folders(&line.path, &sought.path)),
        )
    });
}
