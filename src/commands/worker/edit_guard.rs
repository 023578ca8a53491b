//! After an edit: the uses in other files of a symbol whose signature changed, or which is gone.

use std::collections::{BTreeMap, BTreeSet};
use std::iter;

use crate::base::model::{ContentHash, EdgeKind, ImportFlags, Lines, SymbolFlags, SymbolKind};
use crate::base::state;
use crate::base::text::around_word;
use crate::graph::edges;
use crate::lang::{self, SymbolFacts};
use crate::render::Page;
use crate::render::page::{clip, count, some_of};
use crate::render::source::Quoter;
use crate::snapshot::{File, Graph, Import, Site, Symbol};
use crate::steer::access::with_graph;
use crate::steer::rule::{Decision, HookOutput, Rule, require};
use crate::workspace::Workspace;

const MOST_CHARS: usize = 2500;
const MOST_QUOTED: usize = 12;
const LONGEST_SIGNATURE: usize = 200;

/// What an edit did to the symbols that other files can use.
pub struct Edit {
    path: String,
    changes: Vec<Change>,
}

struct Change {
    /// With its owners.
    name: String,
    old: SymbolFacts,
    fate: Fate,
    /// From the snapshot of before the edit, unless a refresh has already replaced it.
    former_uses: Option<Vec<FormerUse>>,
}

#[derive(Debug, PartialEq)]
enum Fate {
    NewSignature { from: String, to: String },
    Renamed(String),
    Hidden,
    Removed,
}

struct FormerUse {
    path: String,
    hash: ContentHash,
    line: u32,
    /// As written there.
    name: String,
    is_import: bool,
}

/// Overloads and merged declarations share a name.
type Declarations<'a> = BTreeMap<String, Vec<&'a SymbolFacts>>;

impl Edit {
    /// To be called before the refresh: only the old snapshot knows who used what is now gone.
    pub fn examine(workspace: &Workspace, path: &str, before: &str) -> Result<Self, Rule> {
        let after = state::read_text(&workspace.root.join(path)).ok_or(Rule::NotIndexed)?;
        // In a half-typed file, symbols only seem to be gone.
        let symbols = |text: &str| {
            lang::symbols(path, text.trim_start_matches('\u{feff}')).ok_or(Rule::PartlyParsed)
        };
        let mut changes = changes(&symbols(before)?, &symbols(&after)?);
        require(!changes.is_empty(), Rule::SameSignatures)?;
        let _ = with_graph(workspace, |graph| {
            let file = graph.file_at(path).ok_or(Rule::NotIndexed)?;
            changes.iter_mut().for_each(|change| change.former_uses = former_uses(file, change));
            Ok(())
        });
        Ok(Self { path: path.into(), changes })
    }
}

fn declarations(symbols: &[SymbolFacts]) -> Declarations<'_> {
    let mut declarations = Declarations::new();
    for symbol in symbols.iter().filter(|symbol| !symbol.flags.contains(SymbolFlags::LOCAL)) {
        let owners = iter::successors(Some(symbol), |inner| symbols.get(inner.owner? as usize))
            .take(symbols.len());
        let mut parts: Vec<&str> = owners.flat_map(|it| [it.name.as_str(), &it.receiver]).collect();
        parts.retain(|part| !part.is_empty());
        parts.reverse();
        declarations.entry(parts.join(".")).or_default().push(symbol);
    }
    declarations
}

fn changes(before: &[SymbolFacts], after: &[SymbolFacts]) -> Vec<Change> {
    let (before, after) = (declarations(before), declarations(after));
    let owner_of = |name: &str| name.rsplit_once('.').map(|(owner, _)| owner.to_owned());
    let mut changes = Vec::new();
    for (name, olds) in &before {
        let (old, owner) = (olds[0], owner_of(name));
        let fate = match after.get(name) {
            Some(news) => surviving_fate(olds, news),
            // Its owner's uses say it all.
            None if owner
                .as_ref()
                .is_some_and(|owner| before.contains_key(owner) && !after.contains_key(owner)) =>
            {
                None
            }
            None => {
                let mut added = after
                    .iter()
                    .filter(|(name, _)| !before.contains_key(*name) && owner_of(name) == owner);
                let heir =
                    added.find(|(_, news)| news[0].kind == old.kind && news[0].lines == old.lines);
                Some(heir.map_or(Fate::Removed, |(name, _)| Fate::Renamed(name.clone())))
            }
        };
        changes.extend(fate.map(|fate| Change {
            name: name.clone(),
            old: old.clone(),
            fate,
            former_uses: None,
        }));
    }
    changes
}

fn surviving_fate(olds: &[&SymbolFacts], news: &[&SymbolFacts]) -> Option<Fate> {
    let is_exported =
        |all: &[&SymbolFacts]| all.iter().any(|it| it.flags.contains(SymbolFlags::EXPORTED));
    let is_narrowed = olds[0].owner.is_none() && is_exported(olds) && !is_exported(news);
    // A formatter's line breaks and trailing commas change nothing.
    let shape =
        |symbol: &SymbolFacts| symbol.signature.replace(char::is_whitespace, "").replace(",)", ")");
    let lacking = |these: &[&SymbolFacts], those: &[&SymbolFacts]| {
        these
            .iter()
            .find(|it| !those.iter().any(|other| shape(other) == shape(it)))
            .map(|it| it.signature.clone())
    };
    // What a type extends or holds is no matter to the places that name it.
    let matters = is_narrowed || !olds[0].kind.is_type() && olds[0].kind != SymbolKind::Namespace;
    // A signature that states its reach, as `pub(crate)` does, may well still reach the other
    // files.
    let Some(from) = lacking(olds, news).filter(|_| matters) else {
        return is_narrowed.then_some(Fate::Hidden);
    };
    Some(Fate::NewSignature {
        from,
        to: lacking(news, olds).unwrap_or_else(|| news[0].signature.clone()),
    })
}

fn symbols_of<'a>(file: File<'a>, change: &Change) -> Vec<Symbol<'a>> {
    file.symbols()
        .filter(|symbol| symbol.name() == change.old.name && symbol.qualified_name() == change.name)
        .collect()
}

fn sites_of<'a>(symbols: &[Symbol<'a>]) -> Vec<Site<'a>> {
    let links = symbols.iter().flat_map(|&symbol| edges::links_to(symbol));
    links.filter(|link| link.through.is_none()).map(|link| link.site).collect()
}

fn former_uses(file: File<'_>, change: &Change) -> Option<Vec<FormerUse>> {
    let mut symbols = symbols_of(file, change);
    match &change.fate {
        Fate::NewSignature { from, .. } => symbols.retain(|symbol| symbol.signature() == from),
        Fate::Hidden => symbols.retain(|symbol| symbol.is_exported()),
        Fate::Renamed(_) | Fate::Removed => {}
    }
    let former = |site: Site<'_>| {
        let (file, is_import) = (site.file(), site.kind() == EdgeKind::Import);
        FormerUse {
            path: file.path().into(),
            hash: file.hash(),
            line: site.line(),
            name: site.name().into(),
            is_import,
        }
    };
    (!symbols.is_empty()).then(|| sites_of(&symbols).into_iter().map(former).collect())
}

/// `graph` is from after the edit, so it holds no denied file.
pub fn report(workspace: &Workspace, graph: Graph<'_>, edit: &Edit) -> Decision {
    let edited = graph.file_at(&edit.path).ok_or(Rule::NotIndexed)?;
    let mut broken = Vec::new();
    for change in &edit.changes {
        let mut uses = match &change.fate {
            Fate::NewSignature { to, .. } => outdated_uses(graph, edited, change, to),
            _ => dangling_uses(workspace, graph, edited, change),
        };
        uses.retain(|(file, _)| *file != edited);
        broken.extend((!uses.is_empty()).then_some((change, uses)));
    }
    require(!broken.is_empty(), Rule::NoOtherUses)?;
    let are_few = broken.iter().map(|(_, uses)| uses.len()).sum::<usize>() <= MOST_QUOTED;
    let mut quoter = are_few.then(|| Quoter::new(&workspace.root));
    let text = Page::render(MOST_CHARS, |page| {
        page.line(format_args!("codegraph: this edit to {} affects other files.", edit.path));
        for (done, (change, uses)) in broken.iter().enumerate() {
            page.line(change.headline(uses.len()));
            let share = (90 / (broken.len() - done)).max(20);
            page.part(share, |page| write_uses(page, uses, &change.old.name, quoter.as_mut()));
            match doubtful_calls(graph, edited, &change.old.name, uses) {
                0 => {}
                calls => page.line(format_args!(
                    " and perhaps {} of that name",
                    count(calls, "unresolved call")
                )),
            }
        }
        if page.is_cut() {
            page.line("`codegraph grep -w NAME` lists every use of a name.");
        }
    });
    Ok(HookOutput::new(Rule::BrokenUses, text))
}

/// Without a quoter, each file gets one line.
fn write_uses<'a>(page: &mut Page, uses: &Uses<'a>, name: &str, quoter: Option<&mut Quoter<'a>>) {
    let uses = Vec::from_iter(uses.iter().copied());
    if let Some(quoter) = quoter {
        for (file, line) in uses {
            page.line(format_args!(" {}:{line}: {}", file.path(), quoter.quote(file, line, name)));
        }
    } else {
        for in_file in uses.chunk_by(|a, b| a.0 == b.0) {
            let lines = some_of(in_file.iter().map(|(_, line)| line), MOST_QUOTED);
            page.line(format_args!(" {}:{lines}", in_file[0].0.path()));
        }
    }
}

/// The calls of that name whose target is unknown, and so may be more of the same.
fn doubtful_calls<'a>(graph: Graph<'a>, edited: File<'a>, name: &str, uses: &Uses<'a>) -> usize {
    let calls = graph
        .unresolved_named(name)
        .filter(|site| site.kind() == EdgeKind::Call && site.file() != edited);
    calls.filter(|site| !uses.contains(&(site.file(), site.line()))).count()
}

impl Change {
    fn headline(&self, uses: usize) -> String {
        let (name, uses) = (&self.name, count(uses, "use"));
        match &self.fate {
            Fate::NewSignature { from, to } => {
                let (from, to) = (clip(from, LONGEST_SIGNATURE), clip(to, LONGEST_SIGNATURE));
                format!("{name} changed from `{from}` to `{to}`. Check {uses}:")
            }
            Fate::Renamed(new) => {
                format!("{name} is now {new}. Still to fix, {uses} of the old name:")
            }
            Fate::Hidden => format!("{name} is no longer exported. Still to fix, {uses}:"),
            Fate::Removed => format!("{name} is gone from this file. Still to fix, {uses}:"),
        }
    }
}

type Uses<'a> = BTreeSet<(File<'a>, u32)>;

/// Where overloads are chosen by their arguments, an old call now leads to another one or nowhere.
fn outdated_uses<'a>(graph: Graph<'a>, edited: File<'a>, change: &Change, to: &str) -> Uses<'a> {
    let mut symbols = symbols_of(edited, change);
    if symbols.iter().any(|symbol| symbol.signature() == to) {
        symbols.retain(|symbol| symbol.signature() == to);
    }
    let present = sites_of(&symbols).into_iter().filter(|site| site.kind() != EdgeKind::Import);
    let former = change.former_uses.iter().flatten().filter(|former| !former.is_import).filter_map(
        |former| {
            Some((
                graph.file_at(&former.path).filter(|file| file.hash() == former.hash)?,
                former.line,
            ))
        },
    );
    // Once a refresh has replaced the old snapshot, only their name is left to find such calls by.
    let is_orphan = |site: &Site<'a>| {
        change.former_uses.is_none()
            && site.kind() == EdgeKind::Call
            && site.guess().is_some_and(|it| symbols.contains(&it))
    };
    let orphans = graph.unresolved_named(&change.old.name).filter(is_orphan);
    present.chain(orphans).map(|site| (site.file(), site.line())).chain(former).collect()
}

/// No edge leads to what is gone, so its uses come from the old snapshot and from the imports that
/// still name it.
fn dangling_uses<'a>(
    workspace: &Workspace,
    graph: Graph<'a>,
    edited: File<'a>,
    change: &Change,
) -> Uses<'a> {
    let name = change.old.name.as_str();
    let mut named: BTreeSet<(File<'a>, u32, &str)> = BTreeSet::new();
    let mut to_scan: BTreeSet<(File<'a>, &str)> = BTreeSet::new();
    for former in change.former_uses.iter().flatten() {
        match graph.file_at(&former.path) {
            Some(file) if file.hash() == former.hash => {
                named.insert((file, former.line, &former.name));
            }
            Some(file) => drop(to_scan.insert((file, &former.name))),
            None => {}
        }
    }
    let imports = imports_reaching(edited);
    if change.name == name {
        let is_known = |file: File<'a>| named.iter().any(|(known, ..)| *known == file);
        let naming = imports.iter().filter(|import| !is_known(import.from) && import.lists(name));
        to_scan.extend(naming.map(|import| (import.from, name)));
    }
    if change.former_uses.is_none() {
        let can_see = |site: &Site<'a>| imports.iter().any(|import| import.from == site.file());
        named.extend(
            graph
                .unresolved_named(name)
                .filter(can_see)
                .map(|site| (site.file(), site.line(), name)),
        );
    }
    for (file, name) in to_scan {
        let text = file.read(&workspace.root).unwrap_or_default();
        let is_use = |line: &str| {
            around_word(&without_quoted(line), name)
                .is_some_and(|(before, _)| !opens_comment(before))
        };
        named.extend(
            text.lines()
                .zip(1..)
                .filter(|(line, _)| is_use(line))
                .map(|(_, number)| (file, number, name)),
        );
    }
    let leads_elsewhere = |site: Site<'a>, name: &str| {
        site.name() == name
            && site.to().is_some_and(|to| to.file() != edited || change.fate != Fate::Hidden)
    };
    named.retain(|&(file, line, name)| {
        let imported = file
            .sites()
            .filter(|site| site.kind() == EdgeKind::Import && change.old.owner.is_none());
        !Site::within(file, Lines { start: line, end: line })
            .chain(imported)
            .any(|site| leads_elsewhere(site, name))
    });
    named.into_iter().map(|(file, line, _)| (file, line)).collect()
}

fn opens_comment(before: &str) -> bool {
    before.contains("//")
        || ["/*", "* ", "# "].iter().any(|mark| before.trim_start().starts_with(mark))
}

/// The imports of a file, and of the files that re-export it.
fn imports_reaching(file: File<'_>) -> Vec<Import<'_>> {
    let (mut imports, mut pending, mut seen) = (Vec::new(), vec![file], BTreeSet::from([file]));
    while let Some(file) = pending.pop() {
        for import in file.importers() {
            if import.flags.contains(ImportFlags::REEXPORT) && seen.insert(import.from) {
                pending.push(import.from);
            }
            imports.push(import);
        }
    }
    imports
}

/// A name in a string or in a specifier is no use of it.
fn without_quoted(line: &str) -> String {
    line.split(['"', '\'']).step_by(2).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fates(before: &str, after: &str) -> Vec<(String, Fate)> {
        let symbols = |text| lang::symbols("a.ts", text).unwrap();
        changes(&symbols(before), &symbols(after))
            .into_iter()
            .map(|change| (change.name, change.fate))
            .collect()
    }

    #[test]
    fn bodies_layout_and_additions_change_nothing() {
        let before = "export function pay(a: number, b: string) { function inner() {} }\nexport \
                      class Till {}";
        let after = "export const fee = 1\nexport function pay(\n  a: number,\n  b: string,\n) \
                     {}\nexport class Till extends Error {}";
        assert_eq!(fates(before, after), []);
    }

    #[test]
    fn a_class_that_goes_takes_its_members_along() {
        assert_eq!(fates("export class Till { open() {} }", ""), [("Till".into(), Fate::Removed)]);
    }

    #[test]
    fn a_new_name_in_the_same_place_is_a_rename() {
        let renamed = fates("export class Till { open() {} }", "export class Till { start() {} }");
        assert_eq!(renamed, [("Till.open".into(), Fate::Renamed("Till.start".into()))]);
    }
}
