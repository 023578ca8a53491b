//! Tells an application from a library by its manifest. Nothing outside imports an application, so
//! it has no public API, and a public name can be dead there.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use crate::base::paths::{folders_above, join, parent};
use crate::base::state;
use crate::graph::Context;
use crate::snapshot::File;
use crate::workspace::DenyRules;

pub struct Applications<'a> {
    cx: Context<'a>,
    deny: DenyRules,
    /// By family and folder. `None` for a folder without a manifest of that family.
    known: RefCell<FxHashMap<(&'a str, &'a str), Option<bool>>>,
}

impl<'a> Applications<'a> {
    pub fn new(cx: Context<'a>) -> Self {
        Self { cx, deny: cx.workspace.deny_rules(), known: RefCell::default() }
    }

    /// The nearest manifest decides, and without one the code may be a library.
    pub fn holds(&self, file: File<'a>) -> bool {
        let family = file.language().family;
        let mut known = self.known.borrow_mut();
        let mut verdicts = folders_above(file.path()).filter_map(|folder| {
            *known.entry((family, folder)).or_insert_with(|| self.verdict(family, folder))
        });
        // Go lets no other module import what lies below `internal`.
        family == "go" && file.path().split('/').any(|part| part == "internal")
            || verdicts.next().unwrap_or(false)
    }

    fn verdict(&self, family: &str, folder: &str) -> Option<bool> {
        let read = |name: &str| self.read(folder, name);
        let says = |text: String, marks: &[&str]| {
            let text = text.replace([' ', '\t'], "");
            marks.iter().any(|mark| text.contains(mark))
        };
        match family {
            "go" => read("go.mod").map(|_| self.is_go_program(folder)),
            "rust" => read("Cargo.toml").map(|text| {
                read("src/lib.rs").is_none() && !text.contains("[lib]")
                    || says(text, &["publish=false"])
            }),
            "php" => read("composer.json").map(|text| says(text, &["\"type\":\"project\""])),
            "ruby" if self.named_with(folder, ".gemspec").is_some() => Some(false),
            "ruby" => read("Gemfile").map(|_| true),
            "python" if read("manage.py").is_some() => Some(true),
            "python" => (read("pyproject.toml")
                .map(|text| says(text, &["package=false", "package-mode=false", "Private::"])))
            .or_else(|| read("setup.py").map(|_| false)),
            "java" => (read("pom.xml")
                .or_else(|| read("build.gradle"))
                .or_else(|| read("build.gradle.kts")))
            .map(|text| {
                says(
                    text,
                    &[
                        "spring-boot-maven-plugin",
                        "<packaging>war",
                        "bootJar",
                        "mainClass",
                        "com.android.application",
                    ],
                )
            }),
            "csharp" => read(&self.named_with(folder, ".csproj")?).map(|text| {
                says(text, &["Sdk.Web", "Sdk.Worker", "Sdk.BlazorWebAssembly", "Exe</OutputType>"])
            }),
            "script" => read("package.json").map(|text| says(text, &["\"private\":true"])),
            _ => None,
        }
    }

    /// A library has code at the top of its module or in `pkg`, whatever programs it ships.
    fn is_go_program(&self, folder: &str) -> bool {
        let files = || self.cx.graph.files_under(folder).filter(|it| it.language().family == "go");
        let mut top = files().filter(|file| parent(file.path()) == folder).peekable();
        let has_public_folder = || {
            join(folder, "pkg").is_some_and(|pkg| self.cx.graph.files_under(&pkg).next().is_some())
        };
        match top.peek() {
            Some(_) => top.any(File::has_main),
            None => {
                files().any(|it| it.has_main() && it.path().contains("cmd/"))
                    && !has_public_folder()
            }
        }
    }

    fn read(&self, folder: &str, name: &str) -> Option<String> {
        let path = join(folder, name).filter(|path| !self.deny.denies(path))?;
        state::read_text(&self.cx.workspace.root.join(path))
    }

    fn named_with(&self, folder: &str, ending: &str) -> Option<String> {
        let entries = std::fs::read_dir(self.cx.workspace.root.join(folder)).ok()?;
        let names = entries.flatten().filter_map(|entry| entry.file_name().into_string().ok());
        names.filter(|name| name.ends_with(ending)).min()
    }
}
