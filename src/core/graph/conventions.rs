//! Code that runs though no line names it: by a language's protocol, through a library's interface,
//! or under a name that is put together at run time.

use super::{Context, edges};
use crate::base::model::{SymbolFlags, SymbolKind};
use crate::base::text::is_name_char;
use crate::snapshot::{Site, Symbol};

/// A language or its standard library calls a member of this name.
const PROTOCOL_MEMBERS: &str = "toString toJSON valueOf then handleEvent equals hashCode compareTo readObject writeObject \
     readResolve writeReplace finalize ToString Equals GetHashCode Dispose DisposeAsync \
     GetEnumerator GetAwaiter Deconstruct initialize initialize_copy method_missing \
     respond_to_missing? inherited included extended prepended const_missing to_s to_str to_a \
     to_ary to_h to_hash to_i to_proc to_param to_json as_json inspect each call hash eql? coerce";
/// Python's own base classes, whose code calls no member that a subclass makes up.
const INERT_BASES: &str = "object ABC Generic Protocol Exception ValueError RuntimeError \
                           NamedTuple TypedDict Mapping MutableMapping Sequence Iterable Iterator \
                           dict list str";
/// `dict(mapping)` and `**mapping` call these.
const MAPPING_MEMBERS: &[&str] = &["keys", "items"];
/// These look up a member by a name that is a value.
const REFLECTION: &[&str] =
    &["getattr", "send", "public_send", "getMethod", "GetMethod", "MethodByName"];

/// Whether whoever holds an instance may run this member without naming it.
pub fn is_called_unnamed<'a>(cx: &Context<'a>, member: Symbol<'a>) -> bool {
    (member.owner().is_some() || member.receiver().is_some())
        && (is_protocol(member) || may_serve_library(member) || is_dispatched_by_name(cx, member))
}

pub fn is_protocol(symbol: Symbol<'_>) -> bool {
    let name = symbol.name();
    let is_dunder = name.starts_with("__") && symbol.kind() != SymbolKind::Constructor;
    let is_operator =
        !name.trim_start_matches('#').trim_end_matches(['?', '!', '=']).chars().all(is_name_char);
    is_dunder
        || is_operator
        || name.starts_with('=')
        || PROTOCOL_MEMBERS.split_whitespace().any(|known| known == name)
}

/// A Go type satisfies an interface without naming it, so any exported method may be a library's to
/// call, unless its signature has a type of this repository, which no library can know.
pub fn may_serve_library(member: Symbol<'_>) -> bool {
    let names_own_type = || {
        let signature = member.signature().split_once(member.name()).unwrap_or_default().1;
        let words: Vec<&str> = signature.split(|c| !is_name_char(c)).collect();
        Site::within(member.file(), member.lines()).any(|site| {
            site.to().is_some_and(|to| to.kind().is_type())
                && site.line() == member.line()
                && Some(site.name()) != member.receiver()
                && words.contains(&site.name())
        })
    };
    member.flags().contains(SymbolFlags::CALLED_FROM_OUTSIDE) && !has_only_inert_bases(member)
        || member.file().language().family == "go"
            && member.receiver().is_some()
            && member.name().starts_with(char::is_uppercase)
            && !names_own_type()
}

/// Whether the only bases outside the index are of those that call nothing but protocol members.
fn has_only_inert_bases(member: Symbol<'_>) -> bool {
    let Some(class) = member.owner().filter(|it| it.kind() == SymbolKind::Class) else {
        return false;
    };
    let lineage: Vec<_> = [class].into_iter().chain(edges::supertypes(class)).collect();
    let is_inert = |base: &str| INERT_BASES.split_whitespace().any(|known| known == base);
    let mut foreign = lineage
        .iter()
        .flat_map(|it| listed_bases(it.signature()))
        .filter(|&base| lineage.iter().all(|it| it.name() != base))
        .peekable();
    foreign.peek().is_some() && foreign.all(is_inert) && !MAPPING_MEMBERS.contains(&member.name())
}

/// The names in `class A(b.B[T, U], C)`, without their modules and arguments.
fn listed_bases(signature: &str) -> Vec<&str> {
    let list = signature.split_once('(').unwrap_or_default().1;
    let mut bases = Vec::new();
    let mut depth = 0;
    for item in list.split(',') {
        if depth == 0 {
            let path = item.split(['[', ')']).next().unwrap_or_default().trim();
            bases.extend(path.rsplit('.').next().filter(|name| !name.is_empty()));
        }
        depth += item.matches('[').count() as isize - item.matches(']').count() as isize;
    }
    bases
}

/// Whether its class or a base builds the name, as a visitor does with `"visit_" + kind`.
fn is_dispatched_by_name<'a>(cx: &Context<'a>, member: Symbol<'a>) -> bool {
    let Some(class) = member.owner().filter(|owner| owner.kind().is_type()) else { return false };
    [class].into_iter().chain(edges::supertypes(class)).any(|class| {
        Site::within(class.file(), class.lines()).any(|site| REFLECTION.contains(&site.name()))
            && class.file().read(&cx.workspace.root).is_none_or(|it| assembles(&it, member.name()))
    })
}

/// Whether a text holds the start or the end of a name and completes it at run time, as in
/// `"visit_%s"`, `` `on${event}` `` or `"#{kind}_path"`.
pub fn assembles(source: &str, name: &str) -> bool {
    const QUOTES: [char; 3] = ['"', '\'', '`'];
    let borders = || {
        let is_border =
            |&(at, c): &(usize, char)| at > 1 && (c.is_uppercase() || name[..at].ends_with('_'));
        name.char_indices().filter(is_border).map(|(at, _)| at)
    };
    let has_start = |start: &str| {
        source.match_indices(start).any(|(at, _)| {
            let rest = &source[at + start.len()..];
            let is_joined =
                rest.strip_prefix(QUOTES).is_some_and(|it| it.trim_start().starts_with(['+', '.']));
            source[..at].ends_with(QUOTES) && (is_joined || rest.starts_with(['%', '{', '$', '#']))
        })
    };
    let has_end = |end: &str| {
        source.match_indices(end).any(|(at, _)| {
            let before = source[..at].trim_end_matches('_');
            let is_joined =
                before.strip_suffix(QUOTES).is_some_and(|it| it.trim_end().ends_with(['+', '.']));
            source[at + end.len()..].starts_with(QUOTES)
                && (is_joined || before.ends_with('}') || before.ends_with("%s"))
        })
    };
    // A name in camel case is often put together in snake case first.
    let in_snake_case = |start: &str| {
        let letters = start
            .chars()
            .flat_map(|c| c.is_uppercase().then_some('_').into_iter().chain(c.to_lowercase()));
        String::from_iter(letters.chain(['_']))
    };
    borders().any(|at| {
        has_start(&name[..at]) || has_start(&in_snake_case(&name[..at])) || has_end(&name[at..])
    })
}

#[cfg(test)]
mod tests {
    use super::assembles;

    #[test]
    fn a_name_is_assembled_from_either_end() {
        for source in
            ["'visit_%s' % kind", "'visit_' + kind", "f\"visit_{kind}\"", "\"#{verb}_call\""]
        {
            assert!(assembles(source, "visit_call"), "{source}");
        }
        assert!(assembles("camel('sort_by_' . $term)", "sortByLastSeen"));
        for source in ["'visit_'", "revisit_{", "'a call'"] {
            assert!(!assembles(source, "visit_call"), "{source}");
        }
    }
}
