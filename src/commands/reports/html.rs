//! Puts a page together. Text from the repository enters it only as JSON, and the scripts add it
//! only as text nodes.

use anyhow::Result;
use serde::Serialize;

use crate::graph::Context;

/// Should a script ever mistake a name for markup, the browser still loads and sends nothing.
const POLICY: &str = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; \
                      img-src data:; base-uri 'none'; form-action 'none'";
const SHARED_STYLE: &str = include_str!("pages/page.css");
const SHARED_SCRIPT: &str = include_str!("pages/page.js");
const SHORT_HASH: usize = 9;

pub struct Template {
    pub style: &'static str,
    /// ES modules, each after those that it imports. They are joined into one, so no two may
    /// declare the same name.
    pub scripts: &'static [&'static str],
}

/// What every page says of its subject.
#[derive(Serialize)]
struct Project<'a> {
    name: &'a str,
    commit: Option<String>,
}

impl Template {
    /// Each block is an element's id, and text from [`json`] or in base64.
    pub fn fill(&self, cx: &Context<'_>, blocks: &[(&str, &str)]) -> Result<String> {
        let folder = cx.workspace.root.file_name().unwrap_or_default().to_string_lossy();
        let package = cx
            .graph
            .packages()
            .find(|package| package.folder.is_empty() && !package.name.is_empty());
        let project = json(&Project {
            name: package.map_or(&folder, |package| package.name),
            commit: cx
                .workspace
                .head_commit()
                .map(|commit| commit.chars().take(SHORT_HASH).collect()),
        })?;
        let mut html = format!(
            "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<meta \
             http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\">\n<meta \
             name=\"viewport\" content=\"width=device-width, \
             initial-scale=1\">\n<title>codegraph</title>\n<link rel=\"icon\" \
             href=\"data:,\">\n<style>\n{SHARED_STYLE}{}</style>\n<body>\n<noscript>This page \
             needs JavaScript.</noscript>\n",
            self.style
        );
        for (id, text) in [("project", &*project)].iter().chain(blocks) {
            html.extend([
                "<script type=\"application/json\" id=\"",
                id,
                "\">",
                text,
                "</script>\n",
            ]);
        }
        html += "<script type=\"module\">\n";
        for script in [SHARED_SCRIPT].iter().chain(self.scripts) {
            html.extend(without_imports(script).flat_map(|line| [line, "\n"]));
        }
        Ok(html + "</script>\n</html>\n")
    }
}

/// The scripts share one scope in the page. An import may be spread over several lines.
fn without_imports(script: &str) -> impl Iterator<Item = &str> {
    let mut is_open = false;
    script.lines().filter(move |line| {
        let is_import = is_open || line.starts_with("import ");
        is_open = is_import && !line.ends_with(';');
        !is_import
    })
}

/// On one line, and without the one character that could end a script element or open a comment in
/// it.
pub fn json(value: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string(value)?.replace('<', "\\u003c"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn markup_survives_as_text() {
        let text = "</script><!--\n\\u003c";
        let json = super::json(&text).unwrap();
        assert!(!json.contains(['<', '\n']), "{json}");
        assert_eq!(serde_json::from_str::<String>(&json).unwrap(), text);
    }
}
