//! Decides what one line that holds a name says about one symbol of that name.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::medium::Medium;
use super::scan::{Form, Mention, ScannedFile, is_ordinary};
use super::{Reason, Sought};
use crate::base::model::{Doubt, EdgeKind, Lines, Resolution};
use crate::graph::edges;
use crate::snapshot::{File, Graph, Site, Symbol};

/// With so many namesakes among members, a word alone says nothing of which one it means.
const LEAST_RIVALS: usize = 3;

pub enum Class<'a> {
    /// It is confirmed, the symbol's own declaration, or provably another's.
    Settled,
    Possible(Reason, Option<Site<'a>>),
    Prose,
    /// It holds a word that several types use for a member, as text or as a key, in a file that has
    /// nothing to do with this type.
    Remote,
}

/// The symbols of a file by the line of their name.
pub type Declarations<'a> = FxHashMap<u32, Vec<Symbol<'a>>>;

pub fn declarations<'a>(scanned: &ScannedFile<'a>) -> Declarations<'a> {
    let lines: FxHashSet<u32> = scanned.mentions.iter().map(|mention| mention.line).collect();
    let mut declarations = Declarations::default();
    for symbol in scanned.file.into_iter().flat_map(File::symbols) {
        if lines.contains(&symbol.line()) {
            declarations.entry(symbol.line()).or_default().push(symbol);
        }
    }
    declarations
}

pub struct Classifier<'a, 's> {
    graph: Graph<'a>,
    sought: &'s Sought<'a>,
    relatives: OnceCell<FxHashMap<Symbol<'a>, Reason>>,
    vicinity: OnceCell<Option<FxHashSet<File<'a>>>>,
}

impl<'a, 's> Classifier<'a, 's> {
    pub fn new(graph: Graph<'a>, sought: &'s Sought<'a>) -> Self {
        Self { graph, sought, relatives: OnceCell::new(), vicinity: OnceCell::new() }
    }

    pub fn classify(
        &self,
        scanned: &ScannedFile<'a>,
        declarations: &Declarations<'a>,
        mention: &Mention,
    ) -> Class<'a> {
        let class = self.classify_anywhere(scanned, declarations, mention);
        let is_weak = match class {
            Class::Possible(_, Some(site)) => site.stored_doubt() == Some(Doubt::Key),
            Class::Possible(reason, _) => {
                matches!(reason, Reason::String | Reason::Config | Reason::Key)
            }
            _ => false,
        };
        let is_remote = || {
            self.vicinity().is_some_and(|near| scanned.file.is_none_or(|it| !near.contains(&it)))
        };
        if is_weak && is_remote() { Class::Remote } else { class }
    }

    /// For a member whose name is an ordinary word that other members bear too: the files that use
    /// its type or any member of that. For any other symbol every file counts.
    fn vicinity(&self) -> Option<&FxHashSet<File<'a>>> {
        let vicinity = self.vicinity.get_or_init(|| {
            let Sought { symbols, is_member, is_wary, confirmed, .. } = self.sought;
            let first = *symbols.first()?;
            let is_rival = |other: &Symbol<'a>| {
                other.owner().is_some()
                    && !symbols.contains(other)
                    && !self.relatives().contains_key(other)
            };
            if !is_member
                || *is_wary
                || !is_ordinary(first.name())
                || first.namesakes().filter(is_rival).count() < LEAST_RIVALS
            {
                return None;
            }
            let holders = edges::holders(self.graph, first);
            let types = holders.iter().flat_map(|&it| edges::subtypes(it).into_iter().chain([it]));
            let parts = types.chain(holders.iter().flat_map(|it| it.members()));
            let users = parts.flat_map(Symbol::incoming).map(Site::file);
            Some(users.chain(confirmed.iter().map(|it| it.0)).chain([first.file()]).collect())
        });
        vicinity.as_ref()
    }

    fn classify_anywhere(
        &self,
        scanned: &ScannedFile<'a>,
        declarations: &Declarations<'a>,
        mention: &Mention,
    ) -> Class<'a> {
        let in_text = |form: Form| match (form, scanned.medium) {
            (Form::Prose | Form::Keyword, _) => None,
            (Form::Directive, _) => Some(Reason::Directive),
            (_, Medium::Template) => Some(Reason::Template),
            (_, Medium::Config) => Some(Reason::Config),
            (Form::Text, _) => Some(Reason::String),
            _ => Some(Reason::NotIndexed),
        };
        let reason = match scanned.file {
            None => mention.forms.iter().filter_map(|&form| in_text(form)).min(),
            Some(file) if self.sought.confirmed.contains(&(file, mention.line)) => {
                return Class::Settled;
            }
            Some(file) => {
                let line = self.line(file, declarations, mention);
                if let Some(class) = self.by_sites(&line) {
                    return class;
                }
                let reason = |&form: &Form| match form {
                    Form::Text if line.is_text_explained(scanned.medium, mention) => None,
                    Form::Text | Form::Directive | Form::Prose => in_text(form),
                    Form::Keyword => None,
                    _ => self.in_code(&line, mention, form),
                };
                mention.forms.iter().filter_map(reason).min()
            }
        };
        match reason {
            Some(reason) => Class::Possible(reason, None),
            None if mention.forms.iter().all(|&form| form == Form::Prose) => Class::Prose,
            None => Class::Settled,
        }
    }

    fn line(&self, file: File<'a>, declarations: &Declarations<'a>, mention: &Mention) -> Line<'a> {
        let number = mention.line;
        // In Ruby, `paid?` and `paid!` hold the word `paid` and are other names.
        let is_alike = |name: &str| {
            name.strip_prefix(self.sought.word())
                .is_some_and(|end| matches!(end, "" | "?" | "!" | "="))
        };
        let is_trusted = |site: &Site<'a>| {
            !self.sought.is_wary
                || matches!(site.resolution(), Resolution::Exact | Resolution::Unknown)
        };
        let sites = Site::within(file, Lines { start: number, end: number });
        let declared = declarations.get(&number).into_iter().flatten().copied();
        Line {
            file,
            number,
            sites: sites.filter(|site| is_alike(site.name()) && is_trusted(site)).collect(),
            declared: declared.filter(|symbol| is_alike(symbol.name())).collect(),
        }
    }

    /// What the linker saw on the line counts for more than how the line looks.
    fn by_sites(&self, line: &Line<'a>) -> Option<Class<'a>> {
        if line.declared.iter().any(|symbol| self.sought.symbols.contains(symbol)) {
            return Some(Class::Settled);
        }
        let unresolved = line.sites.iter().copied().filter(|site| {
            self.doubt(*site).is_some() && site.name().trim_end_matches('=') == self.sought.word()
        });
        if let Some(site) = unresolved.min_by_key(|site| site.kind() != EdgeKind::Call)
            && self.is_visible_in(line.file)
        {
            let reason =
                self.doubt(site).map_or(Reason::Unlinked, |it| Reason::Unresolved(it.reason()));
            return Some(Class::Possible(reason, Some(site)));
        }
        let relative = |symbol: Symbol<'a>| self.relatives().get(&symbol).copied();
        let declares = line.declared.iter().copied().filter_map(relative);
        let uses =
            line.sites.iter().filter_map(|site| relative(site.to()?)).map(|reason| {
                if reason == Reason::BaseDeclaration { Reason::Sibling } else { reason }
            });
        declares.chain(uses).next().map(|reason| Class::Possible(reason, None))
    }

    /// Once a symbol is gone, the snapshot takes the faint doubts about its name for settled.
    fn doubt(&self, site: Site<'a>) -> Option<Doubt> {
        let is_gone = self.sought.symbols.is_empty();
        let doubt = if is_gone { site.stored_doubt() } else { site.doubt() };
        // A name that stands alone, in a language where members need a receiver, is no member.
        doubt.filter(|&doubt| match doubt {
            Doubt::Undeclared => !self.sought.is_member,
            Doubt::Key => self.sought.is_member,
            _ => true,
        })
    }

    /// Code in another language family has names of its own, save that any may call into C.
    fn is_visible_in(&self, file: File<'a>) -> bool {
        let Sought { family, path, is_member, is_file_local, .. } = self.sought;
        let is_foreign_function = *family == "c" && !is_member;
        (file.language().family == *family || is_foreign_function)
            && (!is_file_local || file.path() == path)
    }

    fn in_code(&self, line: &Line<'a>, mention: &Mention, form: Form) -> Option<Reason> {
        let name = self.sought.word();
        if !self.is_visible_in(line.file) {
            return None;
        }
        let explained = line.sites.len() + line.declared.len();
        let is_code = |form: &&Form| !matches!(form, Form::Text | Form::Directive | Form::Prose);
        let is_all_explained = explained >= mention.forms.iter().filter(is_code).count();
        let reason = match form {
            _ if is_all_explained => return None,
            // In `{ total: order.total }` the site is the member's, and says nothing of the key.
            Form::Key | Form::Shorthand if self.sought.is_member && line.declared.is_empty() => {
                let is_parameter = form == Form::Key && line.is_in_signature(name);
                return (!is_parameter).then_some(Reason::Key);
            }
            Form::Key => return None,
            _ if explained > 0 => return None,
            Form::Member => Reason::Unlinked,
            _ if self.sought.is_wary => Reason::Unlinked,
            _ if line.file.has_other_meaning(name) => return None,
            _ if line.file.language().definition_keywords().any(|it| it == name) => return None,
            _ if self.names_a_module(line) || line.continues_declaration(name) => return None,
            _ => Reason::Unlinked,
        };
        Some(if line.file.fault().is_some() { Reason::PartlyParsed } else { reason })
    }

    /// In `from shop.cart import x` or `package cart`, the word is a module's name.
    fn names_a_module(&self, line: &Line<'a>) -> bool {
        let name = self.sought.word();
        line.file.imports().any(|import| {
            import.line == line.number
                && import.specifier.split(['.', '/', ':']).any(|part| part == name)
                && import.to.is_some()
        })
    }

    /// The namesakes that a rename must treat alike, though their uses do not reach the symbol.
    fn relatives(&self) -> &FxHashMap<Symbol<'a>, Reason> {
        self.relatives.get_or_init(|| {
            let symbols = &self.sought.symbols;
            let mut relatives = FxHashMap::default();
            for &symbol in symbols {
                let bases = edges::overridden(symbol);
                let siblings = bases.iter().flat_map(|&base| edges::overriders(base));
                relatives.extend(siblings.map(|it| (it, Reason::Sibling)));
                relatives.extend(bases.into_iter().map(|it| (it, Reason::BaseDeclaration)));
                let namesakes = self.graph.symbols_named(symbol.name());
                let overloads = namesakes.filter(|&other| edges::are_overloads(symbol, other));
                relatives.extend(overloads.map(|it| (it, Reason::Overload)));
            }
            relatives.retain(|relative, _| !symbols.contains(relative));
            relatives
        })
    }
}

/// What the snapshot holds of one name on one line.
struct Line<'a> {
    file: File<'a>,
    number: u32,
    sites: Vec<Site<'a>>,
    declared: Vec<Symbol<'a>>,
}

impl Line<'_> {
    /// A name in the path of an import is a file's. In a component file, where all counts as text,
    /// the script's names have their sites.
    fn is_text_explained(&self, medium: Medium, mention: &Mention) -> bool {
        let explained = self.sites.len() + self.declared.len();
        let is_specifier =
            |specifier: &str| !specifier.is_empty() && mention.text.contains(specifier);
        explained >= mention.forms.len()
            || medium == Medium::Template && explained > 0
            || self.file.imports().any(|it| it.line == self.number && is_specifier(it.specifier))
    }

    /// Whether `name:` or `name=` declares a parameter of the function that starts above.
    fn is_in_signature(&self, name: &str) -> bool {
        self.file.has_other_meaning(name)
            && self.file.symbol_at(self.number).is_some_and(|symbol| {
                let signature = symbol.signature();
                let is_near =
                    self.number <= symbol.line() + signature.matches(',').count() as u32 + 1;
                let heads = [format!("({name}"), format!(", {name}")];
                symbol.kind().is_callable()
                    && (self.number == symbol.line() || is_near && self.is_before_body(symbol))
                    && heads.iter().any(|head| signature.contains(head.as_str()))
            })
    }

    fn is_before_body(&self, function: Symbol<'_>) -> bool {
        let head = Lines { start: function.line() + 1, end: self.number };
        Site::within(self.file, head).all(|site| site.kind() != EdgeKind::Call)
    }

    /// Overloads, accessors and the like are one symbol with the line of the first.
    fn continues_declaration(&self, name: &str) -> bool {
        self.file.symbol_at(self.number).is_some_and(|symbol| symbol.name() == name)
    }
}
