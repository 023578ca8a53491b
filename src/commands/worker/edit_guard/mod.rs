//! After an edit: the uses of a symbol whose signature changed, or which is gone.

#[cfg(test)]
mod tests;
mod text;

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use crate::base::model::{ContentHash, EdgeKind, Lines};
use crate::base::state;
use crate::commands::versions;
use crate::graph::diff::{self, Change, Declaration, Fate};
use crate::graph::uses::{self, Possible, Sought};
use crate::graph::{Context, barrels, edges};
use crate::lang::Language;
use crate::render::source::Quoter;
use crate::snapshot::{File, Graph, Site, Symbol};
use crate::steer::access::with_graph;
use crate::steer::rule::{Decision, HookOutput, Rule, require};
use crate::workspace::Workspace;

/// What an edit did to the symbols that other code can use.
pub struct Edit {
    path: String,
    /// The text of the file before the edit.
    before: String,
    is_deleted: bool,
    changes: Vec<TrackedChange>,
}

struct TrackedChange {
    change: Change,
    /// From the snapshot of before the edit, unless a refresh has already replaced it.
    former_uses: Option<Vec<FormerUse>>,
}

struct FormerUse {
    path: String,
    hash: ContentHash,
    line: u32,
    /// As written there.
    name: String,
    is_import: bool,
}

type Place<'a> = (File<'a>, u32);

/// The lines that one change leaves to be looked at.
struct Fallout<'a, 'e> {
    change: &'e Change,
    broken: BTreeSet<Place<'a>>,
    /// Uses that still compile, as they now reach an inherited or embedded namesake.
    diverted: BTreeMap<Place<'a>, Symbol<'a>>,
    possible: Vec<Possible<'a>>,
}

impl Fallout<'_, '_> {
    fn len(&self) -> usize {
        self.broken.len() + self.diverted.len() + self.possible.len()
    }
}

impl Edit {
    /// To be called before the refresh: only the old snapshot knows who used what is now gone.
    pub fn examine(workspace: &Workspace, path: &str, before: &str) -> Result<Self, Rule> {
        let after = state::read_text(&workspace.root.join(path));
        let is_deleted = !workspace.root.join(path).exists();
        // No later snapshot can tell whether a deleted file was denied.
        let is_known = after.is_some() || is_deleted && !workspace.deny_rules().denies(path);
        require(is_known, Rule::NotIndexed)?;
        let declared = |text: &str| versions::declarations_at(workspace, path, text);
        let old = declared(before).ok_or(Rule::PartlyParsed)?;
        let new = after.as_deref().map_or(Some(Vec::new()), declared).ok_or(Rule::PartlyParsed)?;
        let track = |change| TrackedChange { change, former_uses: None };
        let mut changes: Vec<_> = diff::changes(&old, &new).into_iter().map(track).collect();
        require(!changes.is_empty(), Rule::SameSignatures)?;
        let _ = with_graph(workspace, |graph| {
            let file = graph.file_at(path).ok_or(Rule::NotIndexed)?;
            for tracked in &mut changes {
                tracked.former_uses = former_uses(file, &tracked.change);
            }
            Ok(())
        });
        Ok(Self { path: path.into(), before: before.into(), is_deleted, changes })
    }
}

fn symbols_of<'a>(file: File<'a>, old: &Declaration) -> Vec<Symbol<'a>> {
    let is_it =
        |it: &Symbol<'_>| it.name() == old.name && it.qualified_name() == old.qualified_name;
    file.symbols().filter(is_it).collect()
}

fn sites_of<'a>(symbols: &[Symbol<'a>]) -> impl Iterator<Item = Site<'a>> {
    let links = symbols.iter().flat_map(|&symbol| edges::own_links(symbol));
    links.map(|link| link.site).filter(|site| !site.is_request())
}

fn former_uses(file: File<'_>, change: &Change) -> Option<Vec<FormerUse>> {
    let mut symbols = symbols_of(file, &change.old);
    match &change.fate {
        Fate::NewSignature { from, .. } => symbols.retain(|symbol| symbol.signature() == from),
        Fate::Hidden => symbols.retain(|symbol| symbol.is_exported()),
        Fate::Renamed(_) | Fate::Removed => {}
    }
    let former = |site: Site<'_>| FormerUse {
        path: site.file().path().into(),
        hash: site.file().hash(),
        line: site.line(),
        name: site.name().into(),
        is_import: site.kind() == EdgeKind::Import,
    };
    (!symbols.is_empty()).then(|| sites_of(&symbols).map(former).collect())
}

/// `graph` is from after the edit, so it holds no denied file.
pub fn report(workspace: &Workspace, graph: Graph<'_>, edit: &Edit) -> Decision {
    let cx = Context { graph, workspace };
    let edited = graph.file_at(&edit.path);
    require(edited.is_some() || edit.is_deleted, Rule::NotIndexed)?;
    let family = edited.map(|file| file.language().family);
    let family =
        family.or_else(|| Some(Language::of(&edit.path)?.family.name)).ok_or(Rule::NotIndexed)?;
    let text = edited.and_then(|file| file.read(&workspace.root)).unwrap_or_default();
    let aftermath = Aftermath { cx, edit, edited, family, text: &text };
    let sought: Vec<_> = edit.changes.iter().map(|change| aftermath.sought(change)).collect();
    let accounts = uses::account(&cx, &sought);
    let mut fallouts = Vec::new();
    for (tracked, account) in edit.changes.iter().zip(accounts) {
        let fallout = match &tracked.change.fate {
            Fate::NewSignature { to, .. } => aftermath.outdated(tracked, to, account.possible),
            _ => aftermath.dangling(tracked, account.possible),
        };
        if fallout.len() > 0 {
            fallouts.push(fallout);
        }
    }
    require(!fallouts.is_empty(), Rule::NoOtherUses)?;
    let text = text::render(&edit.path, &fallouts, Quoter::new(&workspace.root));
    Ok(HookOutput::new(Rule::BrokenUses, text))
}

/// An edit, seen from the snapshot that followed it.
struct Aftermath<'a, 'e> {
    cx: Context<'a>,
    edit: &'e Edit,
    /// `None` when the edit deleted it.
    edited: Option<File<'a>>,
    family: &'a str,
    /// The text of the file after the edit.
    text: &'e str,
}

impl<'a, 'e> Aftermath<'a, 'e> {
    fn symbols_now(&self, old: &Declaration) -> Vec<Symbol<'a>> {
        self.edited.map(|file| symbols_of(file, old)).unwrap_or_default()
    }

    fn sought(&self, tracked: &TrackedChange) -> Sought<'a> {
        let old = &tracked.change.old;
        let symbols = self.symbols_now(old);
        match symbols.first() {
            Some(&first) if tracked.change.fate != Fate::Hidden => Sought::of(first, &symbols),
            _ => Sought { symbols, ..Sought::gone(&self.edit.path, self.family, old) },
        }
    }

    /// Gives where a former use stands now. In the edited file that is every line with its text,
    /// and in another file that has changed since, it is not known.
    fn places_now(&self, former: &FormerUse) -> Vec<Place<'a>> {
        if former.path != self.edit.path {
            let file = self.cx.graph.file_at(&former.path).filter(|it| it.hash() == former.hash);
            return file.map(|file| (file, former.line)).into_iter().collect();
        }
        let old_line = self.edit.before.lines().nth((former.line as usize).saturating_sub(1));
        let old_line = old_line.map(str::trim).filter(|line| line.contains(&former.name));
        let alike = self.text.lines().zip(1..).filter(|(line, _)| Some(line.trim()) == old_line);
        alike.filter_map(|(_, number)| Some((self.edited?, number))).collect()
    }

    /// Where overloads are chosen by their arguments, an old call now leads to another one or
    /// nowhere.
    fn outdated(
        &self,
        tracked: &'e TrackedChange,
        signature: &str,
        mut possible: Vec<Possible<'a>>,
    ) -> Fallout<'a, 'e> {
        let mut symbols = self.symbols_now(&tracked.change.old);
        if symbols.iter().any(|symbol| symbol.signature() == signature) {
            symbols.retain(|symbol| symbol.signature() == signature);
        }
        let present = sites_of(&symbols).filter(|site| site.kind() != EdgeKind::Import);
        let mut broken: BTreeSet<_> = present.map(|site| (site.file(), site.line())).collect();
        for former in tracked.former_uses.iter().flatten().filter(|former| !former.is_import) {
            broken.extend(self.places_now(former));
        }
        // What this very edit wrote has the new signature in mind.
        let old_lines: FxHashSet<&str> = self.edit.before.lines().map(str::trim).collect();
        let new_lines: Vec<&str> = self.text.lines().map(str::trim).collect();
        let is_new = |file: Option<File<'a>>, line: u32| {
            let text = new_lines.get((line as usize).wrapping_sub(1));
            file.is_some()
                && file == self.edited
                && text.is_some_and(|text| !old_lines.contains(text))
        };
        broken.retain(|&(file, line)| !is_new(Some(file), line));
        possible.retain(|it| it.may_pass_arguments() && !is_new(it.file, it.line));
        possible.retain(|it| it.file.is_none_or(|file| !broken.contains(&(file, it.line))));
        Fallout { change: &tracked.change, broken, diverted: BTreeMap::new(), possible }
    }

    /// No edge leads to what is gone. Its uses come from the old snapshot, from the imports that
    /// still name it, and from the lines that hold its name and are not known to be another's.
    fn dangling(&self, tracked: &'e TrackedChange, possible: Vec<Possible<'a>>) -> Fallout<'a, 'e> {
        let Change { old, fate } = &tracked.change;
        let mut fallout = Fallout {
            change: &tracked.change,
            broken: BTreeSet::new(),
            diverted: BTreeMap::new(),
            possible: Vec::new(),
        };
        // In these files, a use of the name that leads nowhere is surely one of this symbol.
        let mut users = FxHashSet::default();
        for former in tracked.former_uses.iter().flatten() {
            let places = self.places_now(former);
            if places.is_empty() {
                users.extend(self.cx.graph.file_at(&former.path));
            }
            for (file, line) in places {
                let sites = Site::within(file, Lines { start: line, end: line });
                let target = sites.filter(|site| site.name() == former.name).find_map(Site::to);
                match target {
                    Some(to) if Some(to.file()) == self.edited && *fate == Fate::Hidden => {
                        fallout.broken.insert((file, line));
                    }
                    Some(to) if old.is_member && to.qualified_name() != old.qualified_name => {
                        fallout.diverted.insert((file, line), to);
                    }
                    // It has moved, and the use has followed.
                    Some(_) => {}
                    None => {
                        fallout.broken.insert((file, line));
                    }
                }
            }
        }
        if let Some(edited) = self.edited.filter(|_| !old.is_member) {
            let imports = barrels::imports_reaching(edited);
            users.extend(imports.filter(|it| it.lists(&old.name)).map(|import| import.from));
        }
        for line in possible {
            let place = line.file.map(|file| (file, line.line));
            match place {
                Some(place) if fallout.diverted.contains_key(&place) => {}
                Some(place)
                    if fallout.broken.contains(&place)
                        || line.site.is_some() && users.contains(&place.0) =>
                {
                    fallout.broken.insert(place);
                }
                // The name still exists, so text that holds it is as right as before.
                _ if *fate == Fate::Hidden && line.site.is_none() => {}
                _ => fallout.possible.push(line),
            }
        }
        if *fate == Fate::Hidden {
            fallout.broken.retain(|&(file, _)| Some(file) != self.edited);
        }
        fallout
    }
}
