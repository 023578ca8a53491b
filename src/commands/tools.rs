//! The MCP tools, and how a command is offered through one.
//!
//! A tool's schema is paid for in every conversation, so a few tools stand for many commands. The
//! type of each field, and whether it is required, come from the command's own arguments.

pub const INSTRUCTIONS: &str = "\
A fresh index of this repository's code. Use it before grep or reading whole files: explore for a \
                                question, find for a name or text, show for source, trace before \
                                a change, project for the architecture, recall for notes, \
                                history, rules and insights. A symbol is name, Class.method, \
                                path:name or path:line. Every tool takes root (another worktree, \
                                or a dependency's folder) and budget (tokens; 0 for all).";

#[derive(PartialEq)]
pub struct Tool {
    pub name: &'static str,
    pub description: &'static str,
    /// The field that says which of its commands is meant.
    pub selector: Option<&'static str>,
    /// A field whose name speaks for itself has no description.
    pub field_descriptions: &'static [(&'static str, &'static str)],
    /// Claude Code shows only the names of the other tools, until the agent asks for one.
    pub is_always_loaded: bool,
    /// Whether it leaves the user's files, notes and labels as they are.
    pub is_read_only: bool,
    /// Whether `install` lets it run without a prompt, on the same terms as a command.
    pub is_pre_allowed: bool,
}

/// One way to reach a command through a tool.
pub struct Offer {
    pub tool: &'static Tool,
    pub choice: Choice,
    /// The offer applies only when this field is set, and then wins over one without a condition.
    pub only_with: Option<&'static str>,
    /// What follows the command's name in every such call: a subcommand, or flags.
    pub words: &'static [&'static str],
    pub fields: &'static [Field],
}

/// The value of the tool's selector that leads to an offer.
#[derive(Clone, Copy)]
pub enum Choice {
    /// The tool has no selector.
    Always,
    Named(&'static str),
    /// This one is also meant when the selector is left out.
    Default(&'static str),
    /// Any value of the command's argument with this id, which then receives it.
    ValueOf(&'static str),
}

/// A field of a tool, and the id of the command's argument that it sets.
pub struct Field {
    pub name: &'static str,
    pub argument: &'static str,
    pub is_list: bool,
    /// The values to advertise, where the argument accepts more spellings than it lists.
    pub values: &'static [&'static str],
}

pub const fn one(name: &'static str, argument: &'static str) -> Field {
    Field { name, argument, is_list: false, values: &[] }
}

pub const fn list(name: &'static str, argument: &'static str) -> Field {
    Field { is_list: true, ..one(name, argument) }
}

impl Tool {
    const PLAIN: Self = Self {
        name: "",
        description: "",
        selector: None,
        field_descriptions: &[],
        is_always_loaded: false,
        is_read_only: true,
        is_pre_allowed: true,
    };

    pub const fn offer(&'static self, choice: Choice, fields: &'static [Field]) -> Offer {
        Offer { tool: self, choice, only_with: None, words: &[], fields }
    }
}

impl Offer {
    pub const fn with_words(self, words: &'static [&'static str]) -> Self {
        Self { words, ..self }
    }

    pub const fn only_with(self, field: &'static str) -> Self {
        Self { only_with: Some(field), ..self }
    }
}

pub const EXPLORE: Tool = Tool {
    name: "explore",
    description: "Answer a question about the code in one call: the symbols that matter, the call \
                  path between them, their source and tests.",
    field_descriptions: &[("question", "A plain question, an area or some names")],
    is_always_loaded: true,
    ..Tool::PLAIN
};

pub const FIND: Tool = Tool {
    name: "find",
    description: "Find symbols by name or part of one (default) or by meaning, or regex hits in \
                  the text by enclosing symbol.",
    selector: Some("by"),
    field_descriptions: &[
        ("query", "Omit to list all that pass the filters"),
        ("path", "Only this folder or file"),
        ("kinds", "By name: function, class, type…"),
        ("globs", "By text"),
        ("source", "By text: each enclosing symbol whole"),
        ("context", "By text: lines around a hit"),
    ],
    is_always_loaded: true,
    ..Tool::PLAIN
};

pub const SHOW: Tool = Tool {
    name: "show",
    description: "A symbol's numbered source with its callers, callees and tests, or a file's \
                  source.",
    field_descriptions: &[
        ("target", "Symbol, path or path:start-end"),
        ("targets", "Several in one call"),
        ("outline", "Only line ranges of symbols, headings or keys"),
    ],
    is_always_loaded: true,
    ..Tool::PLAIN
};

pub const TRACE: Tool = Tool {
    name: "trace",
    description: "Follow the graph: a symbol's callers, callees or refs (every use), the impact \
                  of changing it (dependents, tests, routes), the call path to another with its \
                  source, or a file's deps (imports and importers).",
    selector: Some("relation"),
    field_descriptions: &[
        ("target", "Symbol, or file for deps and impact"),
        ("to", "Where the path ends"),
        ("depth", "Hops of calls, 1-5"),
        ("since", "Impact of all changes since this git ref"),
        ("kinds", "Of refs: call, import, write…"),
        ("unresolved", "Callees that are not indexed"),
        ("tests", "Of impact, only the test files"),
    ],
    is_always_loaded: true,
    ..Tool::PLAIN
};

pub const PROJECT: Tool = Tool {
    name: "project",
    description: "The repository as a whole: summary (entry points, modules, key abstractions), \
                  files, import cycles, HTTP routes, usage stats, the index's status, or reindex \
                  (rebuild it; other calls refresh it by themselves). map and dashboard write an \
                  HTML page for the user to open, and give its path.",
    selector: Some("report"),
    field_descriptions: &[
        ("filter", "For files, a folder or glob; for routes, part of the path"),
        ("all", "For cycles: count type-only and lazy imports too"),
    ],
    ..Tool::PLAIN
};

pub const RECALL: Tool = Tool {
    name: "recall",
    description: "What the code does not say: saved notes, git history (exact to a symbol's \
                  lines), the architecture rules that bind a path, their violations, domain \
                  labels, a batch of unclassified symbols to label, and insights (all in brief, \
                  or hubs, pipelines, bridges, cycles, layers, api or dead code).",
    selector: Some("what"),
    field_descriptions: &[
        ("target", "Only this file or folder; for notes and history, also a symbol"),
        ("query", "For notes: words to search for"),
        ("tag", "For notes"),
        ("since", "For history: a git ref"),
        ("application", "For dead: nothing imports this repository, so judge public names too"),
    ],
    ..Tool::PLAIN
};

pub const REMEMBER: Tool = Tool {
    name: "remember",
    description: "Store or remove a note that outlives the conversation, or the domain label of \
                  some code.",
    selector: Some("action"),
    field_descriptions: &[
        ("text", "The note"),
        ("on", "The symbol or file that the note is about, and is shown with"),
        ("id", "Of the note to remove"),
        ("domain", "One of the config's domains"),
        ("targets", "The symbols, files or folders to label"),
    ],
    is_read_only: false,
    is_pre_allowed: false,
    ..Tool::PLAIN
};

pub const LOGS: Tool = Tool {
    name: "logs",
    description: "Search the log files that the config names, with each hit tied to the symbol \
                  that wrote it.",
    field_descriptions: &[
        ("pattern", "A regular expression"),
        ("level", "This level and above"),
        ("since", "An age such as 2h, or a date"),
    ],
    is_pre_allowed: false,
    ..Tool::PLAIN
};
