//! Somebody else's JSON file: edited in place, with every byte that is not ours left as it was.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, iter};

use anyhow::{Context, Result, anyhow, bail, ensure};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstObject, CstRootNode};

use crate::model::nanoseconds;
use crate::workspace::{resolve, state};

const BOM: char = '\u{feff}';
/// A byte that is not UTF-8 is held as this private-use character plus its value, and so is written back unchanged.
const STRAY_BYTES: u32 = 0x10FE00;
const MOST_LINKS: usize = 40;

pub struct JsonFile {
    pub path: PathBuf,
    /// `None` for a file that does not exist yet.
    bytes: Option<Vec<u8>>,
    encoding: Encoding,
    text: String,
    /// Of `text`, without its byte-order mark.
    tree: CstRootNode,
    unedited: String,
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
    /// A missing or blank file is an empty object. Anything but strict JSON is an error, as it is to Claude Code.
    pub fn open(path: &Path) -> Result<Self> {
        let bytes = read(path).with_context(|| format!("cannot read {}", path.display()))?;
        let stored = bytes.as_deref().unwrap_or_default();
        let encoding = Encoding::of(stored);
        let text = encoding.decode(stored);
        ensure!(encoding.encode(&text) == stored, "{} is not whole text; save it as UTF-8", path.display());
        let json = text.strip_prefix(BOM).unwrap_or(&text);
        let json = if json.trim().is_empty() { "{}\n" } else { json };
        let tree = parse(json).map_err(|fault| anyhow!("{}{fault}", path.display()))?;
        Ok(Self { path: path.to_owned(), unedited: json.into(), bytes, encoding, text, tree })
    }

    pub fn root(&self) -> CstObject {
        self.tree.object_value_or_set()
    }

    pub fn is_edited(&self) -> bool {
        self.tree.to_string() != self.unedited
    }

    pub fn diff(&self) -> String {
        let name = self.path.display().to_string();
        similar::TextDiff::from_lines(&self.text, self.edited_text()).unified_diff().header(&name, &name).to_string()
    }

    /// Replaces the file by a rename, through any symlink. Gives the path of the backup, if there was a file.
    pub fn save(&self) -> Result<Option<PathBuf>> {
        let path = self.path.display();
        parse(&self.tree.to_string()).map_err(|fault| anyhow!("the edit would damage {path}{fault}"))?;
        let target = link_target(&self.path);
        let metadata = fs::metadata(&target).ok();
        if metadata.as_ref().is_some_and(|metadata| metadata.permissions().readonly()) {
            bail!("{path} is read-only; make it writable, or apply the diff from --dry-run by hand");
        }
        let backup = self.bytes.as_deref().map(|bytes| back_up(&self.path, bytes)).transpose()?;
        let draft = draft(&target, &self.encoding.encode(&self.edited_text()), metadata.as_ref());
        let draft = draft.with_context(|| format!("cannot write beside {}", target.display()))?;
        ensure!(read(&self.path)? == self.bytes, "another program has just changed {path}; run the command again");
        draft.persist(&target).map_err(|failure| failure.error).with_context(|| format!("cannot replace {path}"))?;
        Ok(backup)
    }

    fn edited_text(&self) -> String {
        self.text.chars().take(1).filter(|&first| first == BOM).chain(self.tree.to_string().chars()).collect()
    }
}

fn read(path: &Path) -> io::Result<Option<Vec<u8>>> {
    match fs::metadata(path) {
        Ok(metadata) if metadata.is_file() => fs::read(path).map(Some),
        Ok(_) => Err(io::Error::other("it is not a regular file")),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error),
    }
}

/// The error is written to follow the file's path.
fn parse(json: &str) -> Result<CstRootNode, String> {
    let value: serde_json::Value = serde_json::from_str(json).map_err(|error| {
        let line = json.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
        let is_comment = line.as_bytes().get(error.column().saturating_sub(1)) == Some(&b'/');
        let message = error.to_string();
        let cause = if is_comment { "a comment" } else { message.split(" at line ").next().unwrap_or(&message) };
        format!(", line {}: {cause}. Claude Code ignores a file that is not strict JSON; fix that line", error.line())
    })?;
    if !value.is_object() {
        return Err(": the top level is not a JSON object; fix or remove the file".into());
    }
    CstRootNode::parse(json, &ParseOptions::default()).map_err(|error| format!(": {error}"))
}

/// Where a chain of symlinks ends, even if nothing is there yet.
fn link_target(path: &Path) -> PathBuf {
    let next = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    resolve(&iter::successors(Some(path.to_owned()), next).take(MOST_LINKS).last().unwrap_or_default())
}

/// Backups stay out of the repository, and private: settings may hold keys.
fn back_up(path: &Path, bytes: &[u8]) -> Result<PathBuf> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let moment = nanoseconds(SystemTime::now()) / 1_000;
    let backup = state::data_home().join("backups").join(format!("{moment}-{}", name.trim_start_matches('.')));
    state::replace_private(&backup, bytes).with_context(|| {
        format!("cannot write the backup {}; set CODEGRAPH_HOME to a writable folder", backup.display())
    })?;
    Ok(backup)
}

fn draft(target: &Path, bytes: &[u8], like: Option<&fs::Metadata>) -> io::Result<tempfile::NamedTempFile> {
    let folder = target.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(bytes)?;
    if let Some(like) = like {
        // Under sudo the file must stay the user's. Anyone else may not give it away, and need not.
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            let _ = fchown(draft.as_file(), Some(like.uid()), Some(like.gid()));
        }
        draft.as_file().set_permissions(like.permissions())?;
    }
    draft.as_file().sync_all()?;
    Ok(draft)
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
                chunks.flat_map(|chunk| chunk.valid().chars().chain(chunk.invalid().iter().filter_map(stray))).collect()
            }
            Self::Utf16 { big_endian } => {
                let unit = if big_endian { u16::from_be_bytes } else { u16::from_le_bytes };
                String::from_utf16_lossy(&bytes.as_chunks().0.iter().map(|pair| unit(*pair)).collect::<Vec<_>>())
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
            Self::Utf16 { big_endian } => {
                text.encode_utf16().flat_map(if big_endian { u16::to_be_bytes } else { u16::to_le_bytes }).collect()
            }
        }
    }
}
