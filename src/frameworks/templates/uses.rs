//! The functions and members that a template uses.
//!
//! A template's variables have no declared types. So a variable is taken to hold the class that it
//! is named after, and only if that class is the one of its name and has the member.

use super::expressions::Dialect;
use crate::base::model::{FileKind, LeadKind, SymbolKind};
use crate::frameworks::application::{classes, member};
use crate::frameworks::findings::Lead;
use crate::frameworks::leads::lead;
use crate::frameworks::syntax::{Token, places};
use crate::snapshot::{File, Symbol};

/// The class that Razor's `@model` or Thymeleaf's only `th:object` names.
pub fn model(text: &str) -> Option<&str> {
    let mut objects = text.split("th:object=\"${").skip(1).filter_map(|it| it.split('}').next());
    let object = objects.next().filter(|first| objects.all(|other| other == *first));
    let mut lines = text.trim_start_matches('\u{feff}').lines();
    object
        .or_else(|| lines.find_map(|line| line.strip_prefix("@model "))?.trim().rsplit('.').next())
}

/// `offset` is the number of lines above the tokens.
pub fn leads(
    tokens: &[Token<'_>],
    offset: u32,
    dialect: Dialect,
    model: Option<&str>,
) -> Vec<Lead> {
    let is_dot = |token: &Token<'_>| [".", "?.", "->"].iter().any(|dot| token.is(dot));
    let used = |(before, from): (&[Token<'_>], &[Token<'_>])| {
        let (name, line) = (from[0].word()?, offset + from[0].line);
        let is_next = |mark| from.get(1).is_some_and(|next| next.is(mark));
        let receiver = match before {
            [.., receiver, mark, dot]
                if is_dot(dot) && ["&", "?", "!"].iter().any(|it| mark.is(it)) =>
            {
                receiver.word()?
            }
            [.., receiver, dot] if is_dot(dot) => receiver.word()?,
            [.., mark] if ["::", "@", "|", "#"].iter().any(|it| mark.is(it)) => return None,
            [] if dialect == Dialect::Thymeleaf && from.len() == 1 => model?,
            _ => {
                let is_bare = matches!(dialect, Dialect::Erb | Dialect::Angular | Dialect::Razor);
                let is_used = is_next("(") || is_bare && !is_next(":") && !is_next("=");
                return is_used.then(|| lead(line, LeadKind::Helper, "", name));
            }
        };
        let class = if receiver == "Model" { model? } else { receiver };
        Some(lead(line, LeadKind::Member, class.trim_start_matches('$'), name))
    };
    places(tokens).filter_map(used).collect()
}

/// What a helper's or a member's lead means.
pub fn used<'a>(template: File<'a>, lead: &Lead) -> Option<Symbol<'a>> {
    let families: &[&str] = match template.path().rsplit('.').next()? {
        "erb" => &["ruby"],
        "php" | "twig" => &["php"],
        "cshtml" | "razor" => &["csharp"],
        _ if component(template).is_some() => &["script"],
        _ => &["python", "java"],
    };
    let is_visible = |it: &Symbol<'_>| {
        families.contains(&it.file().language().family) && it.file().kind() != FileKind::Test
    };
    let named = |name: &str| template.graph.symbols_named(name).filter(is_visible);
    if lead.kind == LeadKind::Helper {
        let is_helper = |it: &Symbol<'_>| match it.file().language().family {
            "php" => template.path().ends_with(".php") && it.kind() == SymbolKind::Function,
            "ruby" => it.kind().is_callable() && it.file().path().contains("app/helpers/"),
            _ => false,
        };
        let own = component(template).and_then(|class| member(class, &lead.key));
        return own.or_else(|| only(named(&lead.key).filter(is_helper)));
    }
    let class = capitalised(lead.manner.trim_start_matches("current_"));
    let class = only(named(&class).filter(|it| it.kind().is_type()))?;
    // Twig and Thymeleaf read a property through its getter.
    let getters = ["get", "is"].map(|verb| format!("{verb}{}", capitalised(&lead.key)));
    let has_getters =
        template.path().ends_with(".twig") || class.file().language().family == "java";
    let getter = getters.iter().filter(|_| has_getters).find_map(|name| member(class, name));
    let predicate = || member(class, &format!("{}?", lead.key));
    getter.or_else(|| member(class, &lead.key)).or_else(predicate)
}

/// The class beside an Angular template or behind a Razor component, whose members are in scope.
fn component(template: File<'_>) -> Option<Symbol<'_>> {
    let path = match template.path().rsplit_once('.')? {
        (stem, "html") => format!("{stem}.ts"),
        (stem, "razor") => format!("{stem}.razor.cs"),
        _ => return None,
    };
    let file = template.graph.file_at(&path)?;
    classes(file).find(|it| it.decorators().any(|it| it == "Component")).or(classes(file).next())
}

fn only<'a>(mut all: impl Iterator<Item = Symbol<'a>>) -> Option<Symbol<'a>> {
    all.next().filter(|_| all.next().is_none())
}

/// `order_line` and `orderLine` become `OrderLine`.
fn capitalised(name: &str) -> String {
    let word = |word: &str| {
        let mut letters = word.chars();
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect::<String>()
    };
    name.split('_').map(word).collect()
}
