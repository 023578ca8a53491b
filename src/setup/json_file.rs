//! Somebody else's JSON file: edited in place, with every byte that is not ours left as it was.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstObject, CstRootNode};

use super::change::{FileChange, read};

const NO_OBJECT: &str = ": the top level is not a JSON object; fix or remove the file";
const BOM: char = '\u{feff}';
/// A byte that is not UTF-8 is held as this private-use character plus its value, and so is written
/// back unchanged.
const STRAY_BYTES: u32 = 0x10FE00;

pub struct JsonFile {
    pub path: PathBuf,
    /// `None` for a file that does not exist yet.
    bytes: Option<Vec<u8>>,
    encoding: Encoding,
    text: String,
    /// The syntax tree of `text`, without its byte-order mark.
    tree: CstRootNode,
    unedited: String,
    syntax: Syntax,
}

/// What the file's client accepts.
#[derive(Clone, Copy)]
pub struct Syntax {
    pub client: &'static str,
    pub has_comments: bool,
}

#[derive(Clone, Copy)]
enum Encoding {
    /// UTF-8, Latin-1 or any other in which ASCII is itself.
    Bytes,
    Utf16 {
        big_endian: bool,
    },
}

impl JsonFile {
    /// A missing or blank file is an empty object. Anything but strict JSON is an error, as it is
    /// to Claude Code.
    pub fn open(path: &Path) -> Result<Self> {
        Self::open_as(path, Syntax { client: "Claude Code", has_comments: false })
    }

    pub fn open_as(path: &Path, syntax: Syntax) -> Result<Self> {
        let bytes = read(path)?;
        let stored = bytes.as_deref().unwrap_or_default();
        let encoding = Encoding::of(stored);
        let text = encoding.decode(stored);
        ensure!(
            encoding.encode(&text) == stored,
            "{} is not whole text; save it as UTF-8",
            path.display()
        );
        let json = text.strip_prefix(BOM).unwrap_or(&text);
        let json = if json.trim().is_empty() { "{}\n" } else { json };
        let tree = parse(json, syntax).map_err(|fault| anyhow!("{}{fault}", path.display()))?;
        Ok(Self {
            path: path.to_owned(),
            unedited: json.into(),
            bytes,
            encoding,
            text,
            tree,
            syntax,
        })
    }

    pub fn root(&self) -> CstObject {
        self.tree.object_value_or_set()
    }

    fn is_edited(&self) -> bool {
        self.tree.to_string() != self.unedited
    }

    /// The edits, not yet written.
    pub fn change(&self) -> Result<FileChange> {
        let path = self.path.display();
        parse(&self.tree.to_string(), self.syntax)
            .map_err(|fault| anyhow!("the edit would damage {path}{fault}"))?;
        let after = if self.is_edited() {
            Some(self.encoding.encode(&self.edited_text()))
        } else {
            self.bytes.clone()
        };
        Ok(FileChange {
            path: self.path.clone(),
            before: self.bytes.clone(),
            after,
            is_ours: false,
        })
    }

    fn edited_text(&self) -> String {
        self.text
            .chars()
            .take(1)
            .filter(|&first| first == BOM)
            .chain(self.tree.to_string().chars())
            .collect()
    }
}

/// The error is written to follow the file's path.
fn parse(json: &str, syntax: Syntax) -> Result<CstRootNode, String> {
    if syntax.has_comments {
        return parse_with_comments(json);
    }
    let value: serde_json::Value = serde_json::from_str(json).map_err(|error| {
        let line = json.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
        let is_comment = line.as_bytes().get(error.column().saturating_sub(1)) == Some(&b'/');
        let message = error.to_string();
        let cause = if is_comment {
            "a comment"
        } else {
            message.split(" at line ").next().unwrap_or(&message)
        };
        format!(
            ", line {}: {cause}. {} ignores a file that is not strict JSON; fix that line",
            error.line(),
            syntax.client
        )
    })?;
    if !value.is_object() {
        return Err(NO_OBJECT.into());
    }
    CstRootNode::parse(json, &ParseOptions::default()).map_err(|error| format!(": {error}"))
}

fn parse_with_comments(json: &str) -> Result<CstRootNode, String> {
    let options = ParseOptions {
        allow_loose_object_property_names: false,
        allow_trailing_commas: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        ..ParseOptions::default()
    };
    let tree =
        CstRootNode::parse(json, &options).map_err(|error| format!(": {error}; fix that"))?;
    tree.object_value().ok_or(NO_OBJECT)?;
    Ok(tree)
}

impl Encoding {
    fn of(bytes: &[u8]) -> Self {
        match bytes {
            [0xFF, 0xFE, ..] | [1..0x80, 0, ..] => Self::Utf16 { big_endian: false },
            [0xFE, 0xFF, ..] | [0, 1..0x80, ..] => Self::Utf16 { big_endian: true },
            _ => Self::Bytes,
        }
    }

    fn decode(self, bytes: &[u8]) -> String {
        let stray = |&byte: &u8| char::from_u32(STRAY_BYTES + u32::from(byte));
        match self {
            Self::Bytes => {
                let chunks = bytes.utf8_chunks();
                chunks
                    .flat_map(|chunk| {
                        chunk.valid().chars().chain(chunk.invalid().iter().filter_map(stray))
                    })
                    .collect()
            }
            Self::Utf16 { big_endian } => {
                let unit = if big_endian { u16::from_be_bytes } else { u16::from_le_bytes };
                String::from_utf16_lossy(
                    &bytes.as_chunks().0.iter().map(|pair| unit(*pair)).collect::<Vec<_>>(),
                )
            }
        }
    }

    fn encode(self, text: &str) -> Vec<u8> {
        match self {
            Self::Bytes => {
                let mut bytes = Vec::with_capacity(text.len());
                for c in text.chars() {
                    match u8::try_from(u32::from(c).wrapping_sub(STRAY_BYTES)) {
                        Ok(stray) => bytes.push(stray),
                        Err(_) => bytes.extend(c.encode_utf8(&mut [0; 4]).bytes()),
                    }
                }
                bytes
            }
            Self::Utf16 { big_endian } => text
                .encode_utf16()
                .flat_map(if big_endian { u16::to_be_bytes } else { u16::to_le_bytes })
                .collect(),
        }
    }
}
