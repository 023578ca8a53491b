//! `codegraph export`.

use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};

use super::{Global, print, warn};
use crate::commands::reports::export;
use crate::commands::reports::export::{Picture, Tables};

#[derive(Args)]
pub struct Export {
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

#[derive(Clone, Copy, PartialEq, ValueEnum)]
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

impl Export {
    pub fn run(self, global: &Global) -> Result<ExitCode> {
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
        let session = global.with_progress(|request| request.session())?;
        session.workspace.config.problems.iter().chain(&session.refreshed.caveat).for_each(warn);
        let cx = session.context()?;
        match format {
            Format::Jsonl => {
                export::write_json_lines(
                    cx.graph,
                    &mut BufWriter::with_capacity(1 << 16, io::stdout().lock()),
                )?;
            }
            Format::Dot | Format::Mermaid => {
                let whole = Picture::of(&cx, within.as_deref(), files)?;
                let picture = if all_arrows { whole } else { whole.legible() };
                let picture =
                    if format == Format::Dot { picture } else { picture.within_mermaids_limit() };
                picture.warnings.iter().for_each(warn);
                print(&if format == Format::Dot { picture.dot() } else { picture.mermaid() })?;
            }
            Format::Neo4j => {
                return global.tell(&Tables::write(
                    &cx,
                    out.as_deref().unwrap_or(Path::new(".")),
                    name.as_deref(),
                )?);
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}
