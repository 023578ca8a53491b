//! The tool calls and results in a request to the Messages API, as places in its bytes.
//!
//! Nothing is ever serialised again: a change replaces one JSON string, and every other byte goes
//! on as it came.

use std::fmt;
use std::ops::Range;

use rustc_hash::FxHashMap;
use serde::de::{SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

pub struct History<'a> {
    body: &'a str,
    /// They stand in the order of the request.
    pub exchanges: Vec<Exchange<'a>>,
    /// Tells this conversation from any other, and stays the same when it is resumed under a new
    /// session id.
    pub fingerprint: blake3::Hash,
    /// Whether the API is asked to drop old results, among which may be the one that a stub would
    /// name.
    pub is_cleared_upstream: bool,
    /// Whether the API is asked to drop thinking whose history has changed. Then no 400 would warn
    /// of that.
    pub drops_thinking_silently: bool,
}

/// A tool call with its result.
pub struct Exchange<'a> {
    pub id: &'a str,
    pub tool: &'a str,
    /// The call's arguments, as JSON.
    pub input: &'a str,
    /// The result, as JSON strings with their quotes. Empty unless all of it is text.
    pub texts: Vec<&'a str>,
    pub is_error: bool,
    /// Whether a thinking block follows, whose signature is bound to all that comes before it.
    pub is_bound: bool,
    /// How many compaction blocks come before it. The model sees nothing from before the last.
    pub compactions: usize,
}

#[derive(Deserialize)]
struct Request<'a> {
    #[serde(borrow)]
    messages: Vec<Message<'a>>,
    context_management: Option<&'a RawValue>,
    thinking: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Message<'a> {
    #[serde(borrow, default, deserialize_with = "blocks")]
    content: Vec<Block<'a>>,
}

/// Every field is raw, since a block of an unknown type may use these names for anything.
#[derive(Deserialize)]
struct Block<'a> {
    #[serde(borrow, rename = "type")]
    kind: Option<&'a RawValue>,
    id: Option<&'a RawValue>,
    name: Option<&'a RawValue>,
    input: Option<&'a RawValue>,
    tool_use_id: Option<&'a RawValue>,
    content: Option<&'a RawValue>,
    text: Option<&'a RawValue>,
    is_error: Option<&'a RawValue>,
}

impl<'a> History<'a> {
    /// Gives `None` for anything but a request with tool results.
    pub fn parse(body: &'a [u8]) -> Option<Self> {
        let body = str::from_utf8(body).ok()?;
        let Request { messages, context_management, thinking } = serde_json::from_str(body).ok()?;
        let mut calls = FxHashMap::default();
        let mut exchanges = Vec::new();
        let mut bound = 0;
        let mut compactions = 0;
        for block in messages.iter().flat_map(|message| &message.content) {
            match word(block.kind) {
                "tool_use" => {
                    calls.insert(word(block.id), block);
                }
                "tool_result" => {
                    let id = word(block.tool_use_id);
                    exchanges.extend(calls.remove(id).map(|call| Exchange {
                        id,
                        tool: word(call.name),
                        input: raw(call.input),
                        texts: texts(raw(block.content)).unwrap_or_default(),
                        is_error: raw(block.is_error) == "true",
                        is_bound: false,
                        compactions,
                    }));
                }
                "thinking" | "redacted_thinking" => bound = exchanges.len(),
                "compaction" => compactions += 1,
                _ => {}
            }
        }
        for exchange in &mut exchanges[..bound] {
            exchange.is_bound = true;
        }
        // Some gateways number their calls from zero in every conversation, so an id alone will not
        // do.
        let opening = messages.first()?.content.iter().map(|block| raw(block.text));
        let parts: Vec<&str> =
            opening.chain([exchanges.first()?.id, exchanges.first()?.input]).collect();
        let fingerprint = blake3::hash(parts.concat().as_bytes());
        let is_cleared_upstream = raw(context_management).contains("clear_tool_uses");
        let drops_thinking_silently = raw(thinking).contains("drop_block");
        Some(Self { body, exchanges, fingerprint, is_cleared_upstream, drops_thinking_silently })
    }

    /// The request with a new text for some results, which must come in order. `None` when there
    /// are none.
    pub fn with_texts<'b>(
        &self,
        changes: impl IntoIterator<Item = (usize, &'b str)>,
    ) -> Option<Vec<u8>> {
        let mut body = Vec::new();
        let mut copied = 0;
        for (at, text) in changes {
            body.reserve(self.body.len() - copied);
            // The API refuses an empty text block, and removing one could take a cache marker with
            // it.
            for (old, new) in self.exchanges[at]
                .texts
                .iter()
                .zip([text].into_iter().chain(std::iter::repeat("…")))
            {
                let place = self.place_of(old);
                body.extend_from_slice(&self.body.as_bytes()[copied..place.start]);
                serde_json::to_writer(&mut body, new).ok()?;
                copied = place.end;
            }
        }
        body.extend_from_slice(self.body.as_bytes().get(copied..).filter(|_| copied > 0)?);
        Some(body)
    }

    fn place_of(&self, part: &str) -> Range<usize> {
        let start = part.as_ptr().addr() - self.body.as_ptr().addr();
        start..start + part.len()
    }
}

impl Exchange<'_> {
    /// Gives how many of the request's bytes the result takes.
    pub fn size(&self) -> usize {
        self.texts.iter().map(|text| text.len()).sum()
    }

    /// Gives the text of a result that came in one piece.
    pub fn text(&self) -> Option<String> {
        serde_json::from_str(self.texts.first().filter(|_| self.texts.len() == 1)?).ok()
    }
}

fn texts(content: &str) -> Option<Vec<&str>> {
    if content.starts_with('"') {
        return Some(vec![content]);
    }
    let blocks: Vec<Block<'_>> = serde_json::from_str(content).ok()?;
    let text = |block: &Block<'_>| word(block.kind) == "text" && raw(block.text).starts_with('"');
    blocks.iter().all(text).then(|| blocks.iter().map(|block| raw(block.text)).collect())
}

fn raw(value: Option<&RawValue>) -> &str {
    value.map_or("", RawValue::get)
}

/// A string that needs no escapes, such as a type or an id.
fn word(value: Option<&RawValue>) -> &str {
    raw(value).trim_matches('"')
}

/// A message's content is a list of blocks or a plain string. This reads either in one pass.
fn blocks<'de, D: Deserializer<'de>>(content: D) -> Result<Vec<Block<'de>>, D::Error> {
    struct Blocks;
    impl<'de> Visitor<'de> for Blocks {
        type Value = Vec<Block<'de>>;

        fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
            out.write_str("a string or a list of blocks")
        }

        fn visit_bytes<E>(self, _: &[u8]) -> Result<Self::Value, E> {
            Ok(Vec::new())
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
            std::iter::from_fn(|| list.next_element().transpose()).collect()
        }
    }
    // As bytes, a string may hold half of a surrogate pair, which JavaScript leaves where it cuts a
    // text.
    content.deserialize_bytes(Blocks)
}
