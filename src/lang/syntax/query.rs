//! Query files, in a subset of tree-sitter's query syntax.
//!
//! tree-sitter's own query engine finds every match anywhere in a tree, and its compiler analyses
//! the whole grammar on each start. The walker asks something far cheaper: what is this one node?
//! So patterns are filed by the kind of their root, and the first that fits wins.

use std::iter::Peekable;

use tree_sitter::Language;

use super::roles::{Part, Role};
use super::tree::Node;

pub struct Query {
    rules: Vec<(Role, Pattern)>,
    /// For each kind of node, its rules in order.
    by_kind: Vec<Vec<usize>>,
}

/// A node with its role and its parts.
pub struct Match<'t> {
    pub node: Node<'t>,
    pub role: Role,
    parts: Vec<(Part, Node<'t>)>,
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
    field: u16,
    is_optional: bool,
    repeats: bool,
    captures: Vec<String>,
    parts: Vec<Part>,
}

impl Query {
    pub fn new(language: &Language, text: &str) -> Result<Self, String> {
        let mut reader = Reader { language, tokens: tokens(text).into_iter().peekable() };
        let mut query =
            Self { rules: Vec::new(), by_kind: vec![Vec::new(); language.node_kind_count()] };
        while reader.tokens.peek().is_some() {
            let pattern = reader.pattern()?;
            let role = pattern.captures.last().and_then(|name| Role::named(name));
            let role = role.ok_or_else(|| {
                format!("pattern {} has no role: {:?}", query.rules.len() + 1, pattern.captures)
            })?;
            for kind in pattern.root_kinds() {
                query.by_kind[usize::from(kind)].push(query.rules.len());
            }
            query.rules.push((role, pattern));
        }
        Ok(query)
    }

    pub fn classify<'t>(&self, node: Node<'t>) -> Match<'t> {
        let mut parts = Vec::new();
        let mut rules = self
            .by_kind
            .get(usize::from(node.kind_id()))
            .into_iter()
            .flatten()
            .map(|&rule| &self.rules[rule]);
        let role = rules
            .find(|(_, pattern)| pattern.fits(node, &mut parts))
            .map_or(Role::Other, |rule| rule.0);
        Match { node, role, parts }
    }
}

impl<'t> Match<'t> {
    pub fn get(&self, part: Part) -> Option<Node<'t>> {
        self.all(part).next()
    }

    pub fn all(&self, part: Part) -> impl Iterator<Item = Node<'t>> + Clone {
        self.parts.iter().filter(move |captured| captured.0 == part).map(|captured| captured.1)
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

    fn fits<'t>(&self, node: Node<'t>, parts: &mut Vec<(Part, Node<'t>)>) -> bool {
        let before = parts.len();
        let fits = if self.alternatives.is_empty() {
            (if self.kinds.is_empty() {
                node.is_named()
            } else {
                self.kinds.contains(&node.kind_id())
            }) && self.children_fit(node, parts)
        } else {
            self.alternatives.iter().any(|alternative| alternative.fits(node, parts))
        };
        if fits {
            parts.extend(self.parts.iter().map(|&part| (part, node)));
        } else {
            parts.truncate(before);
        }
        fits
    }

    /// A child with a field name may stand anywhere. Those without one are matched from left to
    /// right.
    fn children_fit<'t>(&self, node: Node<'t>, parts: &mut Vec<(Part, Node<'t>)>) -> bool {
        let (before, mut rest) = (parts.len(), node.tokens());
        for wanted in &self.children {
            let (mut candidates, mut found) =
                (if wanted.field == 0 { rest.clone() } else { node.tokens() }, false);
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
            texts.iter().any(|text| text == captured.map_or(node, |captured| captured.1).text())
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

struct Reader<'q> {
    language: &'q Language,
    tokens: Peekable<std::vec::IntoIter<&'q str>>,
}

impl<'q> Reader<'q> {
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
        if let Some(quantifier) = self.tokens.next_if(|token| matches!(*token, "?" | "*" | "+")) {
            (pattern.is_optional, pattern.repeats) = (quantifier != "+", quantifier != "?");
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
