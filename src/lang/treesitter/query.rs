//! Query files, in a subset of tree-sitter's query syntax.
//!
//! tree-sitter's own query engine finds every match anywhere in a tree, and its compiler analyses
//! the whole grammar on each start. The walker asks something far cheaper: what is this one node?
//! So patterns are filed by the kind of their root, and the first that fits wins.

use std::iter::Peekable;

use smallvec::SmallVec;
use tree_sitter::Language;

use super::roles::{Part, Role};
use super::tree::Node;

pub struct Query {
    patterns: Vec<(Role, Pattern)>,
    /// For each kind of node, its patterns in order.
    by_kind: Vec<Vec<usize>>,
}

/// Each with the index of its node. Most nodes have few, and a match is made for every node.
type Parts = SmallVec<[(Part, u32); 6]>;

/// A node with its role and its parts.
pub struct Match<'t> {
    pub node: Node<'t>,
    pub role: Role,
    parts: Parts,
}

#[derive(Default)]
struct Pattern {
    /// Empty for any named node.
    kinds: Vec<u16>,
    alternatives: Vec<Pattern>,
    children: Vec<Pattern>,
    absent_fields: Vec<u16>,
    /// A part, and the texts that it may have. One that is not captured is the node itself.
    texts: Vec<(Part, Vec<String>)>,
    /// Whether a node's kind alone decides.
    is_plain: bool,
    field: u16,
    is_optional: bool,
    repeats: bool,
    captures: Vec<String>,
    parts: Vec<Part>,
}

impl Query {
    pub fn new(language: &Language, text: &str) -> Result<Self, String> {
        let mut parser = QueryParser { language, tokens: tokens(text).into_iter().peekable() };
        let mut query =
            Self { patterns: Vec::new(), by_kind: vec![Vec::new(); language.node_kind_count()] };
        while parser.tokens.peek().is_some() {
            let pattern = parser.pattern()?;
            let role = pattern.captures.last().and_then(|name| Role::named(name));
            let role = role.ok_or_else(|| {
                format!("pattern {} has no role: {:?}", query.patterns.len() + 1, pattern.captures)
            })?;
            // Each alternative is filed by itself, so that a node is tried only against its own.
            let is_list = !pattern.alternatives.is_empty();
            for pattern in if is_list { pattern.alternatives } else { vec![pattern] } {
                for kind in pattern.root_kinds() {
                    query.by_kind[usize::from(kind)].push(query.patterns.len());
                }
                query.patterns.push((role, pattern));
            }
        }
        Ok(query)
    }

    pub fn classify<'t>(&self, node: Node<'t>) -> Match<'t> {
        let mut parts = Parts::new();
        let mut patterns = self
            .by_kind
            .get(usize::from(node.kind_id()))
            .into_iter()
            .flatten()
            .map(|&entry| &self.patterns[entry]);
        let role = patterns
            .find(|(_, pattern)| pattern.fits(node, &mut parts))
            .map_or(Role::Other, |entry| entry.0);
        Match { node, role, parts }
    }
}

impl<'t> Match<'t> {
    /// For a dialect to fill, where no pattern can tell a node's parts.
    pub fn new(node: Node<'t>, role: Role) -> Self {
        Self { node, role, parts: Parts::new() }
    }

    pub fn with(mut self, part: Part, nodes: impl IntoIterator<Item = Node<'t>>) -> Self {
        self.parts.extend(nodes.into_iter().map(|node| (part, node.index)));
        self
    }

    pub fn get(&self, part: Part) -> Option<Node<'t>> {
        self.all(part).next()
    }

    pub fn all(&self, part: Part) -> impl Iterator<Item = Node<'t>> + Clone {
        self.parts
            .iter()
            .filter(move |captured| captured.0 == part)
            .map(|captured| self.node.at(captured.1))
    }
}

impl Pattern {
    fn root_kinds(&self) -> Vec<u16> {
        self.kinds
            .iter()
            .copied()
            .chain(self.alternatives.iter().flat_map(Self::root_kinds))
            .collect()
    }

    #[inline]
    fn fits(&self, node: Node<'_>, parts: &mut Parts) -> bool {
        if !self.may_fit(node) {
            return false;
        }
        let before = parts.len();
        let fits = self.is_plain || self.fits_inside(node, parts);
        if fits {
            self.parts.iter().for_each(|&part| parts.push((part, node.index)));
        } else {
            parts.truncate(before);
        }
        fits
    }

    #[inline]
    fn may_fit(&self, node: Node<'_>) -> bool {
        match self.kinds[..] {
            [] => node.is_named() || !self.alternatives.is_empty(),
            ref kinds => kinds.contains(&node.kind_id()),
        }
    }

    #[inline(never)]
    fn fits_inside(&self, node: Node<'_>, parts: &mut Parts) -> bool {
        match self.alternatives.is_empty() {
            true => self.children_fit(node, parts),
            false => self.alternatives.iter().any(|alternative| alternative.fits(node, parts)),
        }
    }

    /// A child with a field name may stand anywhere. Those without one are matched from left to
    /// right.
    fn children_fit(&self, node: Node<'_>, parts: &mut Parts) -> bool {
        let before = parts.len();
        let mut rest = node.tokens();
        for wanted in &self.children {
            let mut candidates = if wanted.field == 0 { rest.clone() } else { node.tokens() };
            let mut found = false;
            while let Some(child) = candidates.next().filter(|_| !found || wanted.repeats) {
                if (wanted.field == 0 || child.field_id() == wanted.field)
                    && wanted.fits(child, parts)
                {
                    found = true;
                    if wanted.field == 0 {
                        rest = candidates.clone();
                    }
                }
            }
            if !found && !wanted.is_optional {
                return false;
            }
        }
        let has_text = |(part, texts): &(Part, Vec<String>)| {
            let captured = parts[before..].iter().find(|captured| captured.0 == *part);
            texts
                .iter()
                .any(|text| text == captured.map_or(node, |captured| node.at(captured.1)).text())
        };
        self.texts.iter().all(has_text)
            && self
                .absent_fields
                .iter()
                .all(|&field| node.tokens().all(|child| child.field_id() != field))
    }
}

fn tokens(text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let length = match first {
            ';' => rest.find('\n').unwrap_or(rest.len()),
            '"' => rest[1..].find('"').map_or(rest.len(), |end| end + 2),
            '(' | ')' | '[' | ']' | '*' | '+' | '?' => 1,
            _ => {
                rest.find(|c: char| c.is_whitespace() || "()[]*+".contains(c)).unwrap_or(rest.len())
            }
        };
        tokens.extend(Some(&rest[..length]).filter(|_| first != ';'));
        rest = rest[length..].trim_start();
    }
    tokens
}

struct QueryParser<'q> {
    language: &'q Language,
    tokens: Peekable<std::vec::IntoIter<&'q str>>,
}

impl<'q> QueryParser<'q> {
    fn next(&mut self) -> Result<&'q str, String> {
        self.tokens.next().ok_or_else(|| "the query ends too soon".into())
    }

    fn pattern(&mut self) -> Result<Pattern, String> {
        let mut pattern = Pattern::default();
        if let Some(field) = self.tokens.next_if(|token| token.ends_with(':')) {
            pattern.field = self.field(field.trim_end_matches(':'))?;
        }
        match self.next()? {
            "[" => {
                while self.tokens.next_if_eq(&"]").is_none() {
                    pattern.alternatives.push(self.part()?);
                }
            }
            "(" => self.node(&mut pattern)?,
            quoted if quoted.starts_with('"') => {
                pattern.kinds = self.kinds(quoted.trim_matches('"'), false)?
            }
            other => return Err(format!("unexpected {other}")),
        }
        pattern.is_plain = pattern.alternatives.is_empty()
            && pattern.children.is_empty()
            && pattern.absent_fields.is_empty()
            && pattern.texts.is_empty();
        if let Some(quantifier) = self.tokens.next_if(|token| matches!(*token, "?" | "*" | "+")) {
            pattern.is_optional = quantifier != "+";
            pattern.repeats = quantifier != "?";
        }
        while let Some(capture) = self.tokens.next_if(|token| token.starts_with('@')) {
            pattern.captures.push(capture[1..].to_owned());
        }
        Ok(pattern)
    }

    /// A pattern inside another, whose captures are parts.
    fn part(&mut self) -> Result<Pattern, String> {
        let mut pattern = self.pattern()?;
        pattern.parts =
            pattern.captures.iter().map(|name| part_named(name)).collect::<Result<_, _>>()?;
        Ok(pattern)
    }

    fn node(&mut self, pattern: &mut Pattern) -> Result<(), String> {
        match self.next()? {
            "_" => {}
            kind => pattern.kinds = self.kinds(kind, true)?,
        }
        while self.tokens.next_if_eq(&")").is_none() {
            let mut ahead = self.tokens.clone();
            if let Some(absent) = self.tokens.next_if(|token| token.starts_with('!')) {
                pattern.absent_fields.push(self.field(&absent[1..])?);
            } else if ahead.next() == Some("(") && matches!(ahead.next(), Some("#eq?" | "#any-of?"))
            {
                self.tokens = ahead;
                let part = part_named(self.next()?.trim_start_matches('@'))?;
                let texts = self.tokens.by_ref().take_while(|token| *token != ")");
                pattern
                    .texts
                    .push((part, texts.map(|text| text.trim_matches('"').to_owned()).collect()));
            } else {
                pattern.children.push(self.part()?);
            }
        }
        Ok(())
    }

    fn kinds(&self, name: &str, is_named: bool) -> Result<Vec<u16>, String> {
        match self.language.id_for_node_kind(name, is_named) {
            0 => Err(format!("the grammar has no node {name}")),
            id => Ok(vec![id]),
        }
    }

    fn field(&self, name: &str) -> Result<u16, String> {
        self.language
            .field_id_for_name(name)
            .map(u16::from)
            .ok_or_else(|| format!("the grammar has no field {name}"))
    }
}

fn part_named(name: &str) -> Result<Part, String> {
    Part::named(name).ok_or_else(|| format!("there is no part @{name}"))
}

#[cfg(test)]
mod tests {
    use super::super::tree::{Tree, Vocabulary};
    use super::*;

    /// The role and the parts of the first node of this kind in a Python text.
    fn matched(query: &str, source: &str, kind: &str) -> String {
        let language = tree_sitter_python::LANGUAGE.into();
        let vocabulary = Vocabulary::of(&language);
        let tree = Tree::parse(&language, &vocabulary, source).unwrap();
        let node = tree.root().descendants().find(|node| node.kind() == kind).unwrap();
        let found = Query::new(&language, query).unwrap().classify(node);
        let parts =
            found.parts.iter().map(|&(part, at)| format!(" {part:?}={}", node.at(at).text()));
        format!("{:?}{}", found.role, parts.collect::<String>())
    }

    #[test]
    fn the_first_pattern_that_fits_wins() {
        let query = r#"(call function: (_) @text (#eq? @text "super")) @super
                       (call function: (_) @callee) @call"#;
        assert_eq!(matched(query, "super()", "call"), "Super Text=super");
        assert_eq!(matched(query, "pay()", "call"), "Call Callee=pay");
        assert_eq!(matched(query, "pay()", "identifier"), "Other");
    }

    #[test]
    fn quantifiers_say_how_many_children_are_needed_and_taken() {
        let list = |quantifier: &str, source| {
            matched(&format!("(list (integer){quantifier} @value) @list"), source, "list")
        };
        assert_eq!(list("*", "[1, a, 2]"), "List Value=1 Value=2");
        assert_eq!(list("*", "[]"), "List");
        assert_eq!(list("+", "[]"), "Other");
        assert_eq!(list("?", "[1, 2]"), "List Value=1");
        assert_eq!(list("", "[a]"), "Other");
    }

    #[test]
    fn children_without_a_field_match_in_order_and_fields_anywhere() {
        let ordered = "(list (integer) @name (identifier) @value) @list";
        assert_eq!(matched(ordered, "[1, a]", "list"), "List Name=1 Value=a");
        assert_eq!(matched(ordered, "[a, 1]", "list"), "Other");
        let fields = "(assignment right: (_) @value left: (_) @target) @assign";
        assert_eq!(matched(fields, "a = 1", "assignment"), "Assign Value=1 Target=a");
    }

    #[test]
    fn a_failed_alternative_leaves_no_captures_behind() {
        let query = "[(list (integer) @name (string)) (list (_)* @value)] @list ; a comment";
        assert_eq!(matched(query, "[1, 2]", "list"), "List Value=1 Value=2");
    }

    #[test]
    fn absent_fields_and_tokens_narrow_a_pattern() {
        let query = r#"(assignment !type) @assign (binary_operator "|") @either"#;
        assert_eq!(matched(query, "a = 1", "assignment"), "Assign");
        assert_eq!(matched(query, "a: int = 1", "assignment"), "Other");
        assert_eq!(matched(query, "a | b", "binary_operator"), "Either");
        assert_eq!(matched(query, "a + b", "binary_operator"), "Other");
    }

    #[test]
    fn a_faulty_query_names_its_fault() {
        let fault = |query| Query::new(&tree_sitter_python::LANGUAGE.into(), query).err().unwrap();
        assert_eq!(fault("(no_such) @call"), "the grammar has no node no_such");
        assert_eq!(fault("(call no_such: (_)) @call"), "the grammar has no field no_such");
        assert_eq!(fault("(call (_) @no_such) @call"), "there is no part @no_such");
        assert_eq!(fault("(call"), "the query ends too soon");
        assert!(fault("(call)").starts_with("pattern 1 has no role"));
    }
}
