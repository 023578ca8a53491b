//! The old text format of property lists, in which Xcode writes its projects.

use rustc_hash::FxHashMap;

/// A project nests five deep. The limit keeps a damaged one from using up the stack.
const DEEPEST: u32 = 32;

pub enum Plist<'t> {
    /// Escapes are left as they are written.
    Text(&'t str),
    List(Vec<Plist<'t>>),
    Dictionary(FxHashMap<&'t str, Plist<'t>>),
}

impl<'t> Plist<'t> {
    pub fn parse(text: &'t str) -> Option<Self> {
        Parser { rest: text }.value(0)
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        if let Self::Dictionary(entries) = self { entries.get(key) } else { None }
    }

    pub fn text(&self, key: &str) -> Option<&'t str> {
        self.get(key)?.as_text()
    }

    /// The texts in the list under a key.
    pub fn texts(&self, key: &str) -> impl Iterator<Item = &'t str> + use<'_, 't> {
        let items = if let Some(Self::List(items)) = self.get(key) { &items[..] } else { &[] };
        items.iter().filter_map(Self::as_text)
    }

    fn as_text(&self) -> Option<&'t str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}

struct Parser<'t> {
    rest: &'t str,
}

impl<'t> Parser<'t> {
    fn value(&mut self, depth: u32) -> Option<Plist<'t>> {
        if depth > DEEPEST {
            return None;
        }
        if self.eat('{') {
            let mut entries = FxHashMap::default();
            while !self.eat('}') {
                let key = self.text()?;
                self.eat('=').then_some(())?;
                entries.insert(key, self.value(depth + 1)?);
                self.eat(';').then_some(())?;
            }
            return Some(Plist::Dictionary(entries));
        }
        if self.eat('(') {
            let mut items = Vec::new();
            while !self.eat(')') {
                items.push(self.value(depth + 1)?);
                self.eat(',');
            }
            return Some(Plist::List(items));
        }
        self.text().map(Plist::Text)
    }

    fn text(&mut self) -> Option<&'t str> {
        if self.eat('"') {
            let mut is_escaped = false;
            let closes = |it: char| {
                let closes = it == '"' && !is_escaped;
                is_escaped = it == '\\' && !is_escaped;
                closes
            };
            let (text, rest) = self.rest.split_once(closes)?;
            self.rest = rest;
            return Some(text);
        }
        let end = self.rest.find(|it: char| it.is_whitespace() || "{}()=;,".contains(it))?;
        let (text, rest) = self.rest.split_at(end);
        self.rest = rest;
        Some(text).filter(|text| !text.is_empty())
    }

    /// Passes over blanks and comments, and then over this character if it comes next.
    fn eat(&mut self, wanted: char) -> bool {
        loop {
            self.rest = self.rest.trim_start();
            let end = match self.rest.get(..2) {
                Some("//") => "\n",
                Some("/*") => "*/",
                _ => break,
            };
            self.rest = self.rest.split_once(end).map_or("", |parts| parts.1);
        }
        self.rest.strip_prefix(wanted).map(|rest| self.rest = rest).is_some()
    }
}
