//! The graph in the formats of other programs. A repository's text stays text in each of them.

use std::io;
use std::io::BufWriter;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::commands::arguments::Run;
use crate::commands::ask::{Reply, Request};

mod lines;
mod neo4j;
mod picture;

pub use lines::write_json_lines;
pub use neo4j::Tables;
pub use picture::Picture;

/// No format here needs a control character, and each would have its own way to misread one.
fn printable(text: &str) -> impl Iterator<Item = char> {
    text.chars().map(|c| if c.is_control() { ' ' } else { c })
}

/// The graph as JSON Lines, as a picture for Graphviz or Mermaid, or as CSV files for Neo4j
#[derive(clap::Args)]
pub struct Arguments {
    #[arg(long, value_enum, default_value_t = Format::Jsonl)]
    format: Format,
    /// For a picture: only this folder or glob
    #[arg(long = "in", value_name = "PATH")]
    within: Option<String>,
    /// For a picture: a box for each file, where over 40 would be drawn as modules
    #[arg(long)]
    files: bool,
    /// For a picture of modules: every arrow, where over 60 would be thinned to the heaviest
    #[arg(long)]
    all_arrows: bool,
    /// For neo4j: where the files go [default: the current folder]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// For neo4j: the repository's name in ids and file names [default: that of its folder]
    #[arg(long)]
    name: Option<String>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// The whole graph as JSON Lines
    Jsonl,
    /// A picture of the imports, for Graphviz
    Dot,
    /// The same for Markdown
    Mermaid,
    /// The whole graph as CSV files for neo4j-admin
    Neo4j,
}

impl Run for Arguments {
    fn run(self, request: Request<'_>) -> Result<Reply> {
        let Self { format, within, files, all_arrows, out, name } = self;
        let is_picture = matches!(format, Format::Dot | Format::Mermaid);
        ensure!(
            is_picture || within.is_none() && !files && !all_arrows,
            "--in, --files and --all-arrows need --format dot or mermaid"
        );
        ensure!(
            format == Format::Neo4j || out.is_none() && name.is_none(),
            "--out and --name need --format neo4j; the other formats go to standard output"
        );
        let session = request.session()?;
        for warning in session.workspace.config.problems.iter().chain(&session.refreshed.caveat) {
            request.observer.warn(warning);
        }
        let cx = session.context()?;
        match format {
            Format::Jsonl => {
                // The whole graph is too large to hold as one reply.
                write_json_lines(
                    cx.graph,
                    &mut BufWriter::with_capacity(1 << 16, io::stdout().lock()),
                )?;
                Ok(Reply::default())
            }
            Format::Dot | Format::Mermaid => {
                let whole = Picture::of(&cx, within.as_deref(), files)?;
                let picture = if all_arrows { whole } else { whole.legible() };
                let picture =
                    if format == Format::Dot { picture } else { picture.within_mermaids_limit() };
                let text = if format == Format::Dot { picture.dot() } else { picture.mermaid() };
                Ok(Reply { text, warnings: picture.warnings, is_negative: false })
            }
            Format::Neo4j => {
                let folder = out.as_deref().unwrap_or(Path::new("."));
                request.tell(&Tables::write(&cx, folder, name.as_deref())?)
            }
        }
    }
}
