//! Translates PowerShell's reads and searches into the commands of a POSIX shell that do the same,
//! by a strict allow-list. Any other line has no translation, and so is never denied.

use crate::render::page::quoted;

struct Word {
    /// Without its quotes.
    text: String,
    is_bare: bool,
}

/// A cmdlet's arguments, which are taken out as they are understood.
struct Arguments {
    /// The name of each parameter in lower case, with its value unless it is a switch.
    named: Vec<(String, String)>,
    positional: std::vec::IntoIter<String>,
}

const SWITCHES: [&str; 6] = ["raw", "recurse", "file", "casesensitive", "simplematch", "list"];

pub fn to_posix(line: &str) -> Option<String> {
    let (mut script, mut stages, mut words) = (String::new(), Vec::new(), Vec::new());
    let mut rest = line.trim();
    while !rest.is_empty() {
        let separator = ["&&", ";", "|"].into_iter().find(|it| rest.starts_with(it));
        match separator {
            None => words.push(word(&mut rest)?),
            Some(separator) => {
                rest = &rest[separator.len()..];
                stages.push(std::mem::take(&mut words));
                if separator != "|" {
                    script += &format!("{} {separator} ", pipeline(&std::mem::take(&mut stages))?);
                }
            }
        }
        rest = rest.trim_start_matches([' ', '\t']);
    }
    stages.push(words);
    Some(script + &pipeline(&stages)?)
}

fn word(rest: &mut &str) -> Option<Word> {
    let first = rest.chars().next()?;
    let is_bare = !matches!(first, '\'' | '"');
    let (text, after) = match is_bare {
        true => rest.split_at(rest.find([' ', '\t', ';', '|', '&']).unwrap_or(rest.len())),
        false => rest[1..].split_once(first)?,
    };
    let is_plain = match first {
        // PowerShell takes typographic quotes for plain ones.
        _ if text.contains(|c| ('\u{2018}'..='\u{201e}').contains(&c)) => false,
        '\'' => true,
        '"' => !text.contains(['$', '`']),
        _ => {
            !text.is_empty()
                && text.chars().all(|c| c.is_alphanumeric() || "_-./\\:=,*".contains(c))
        }
    };
    let is_whole = after.is_empty() || after.starts_with([' ', '\t', ';', '|', '&']);
    *rest = after;
    (is_plain && is_whole).then(|| Word { text: text.into(), is_bare })
}

fn pipeline(stages: &[Vec<Word>]) -> Option<String> {
    let (first, mut rest) = stages.split_first()?;
    let (program, words) = first.split_first().filter(|(program, _)| program.is_bare)?;
    let command = match program.text.to_lowercase().as_str() {
        "set-location" | "sl" | "cd" => {
            Arguments::read(words, |it| Some(format!("cd {}", it.path()?)))
        }
        "get-content" | "gc" | "cat" | "type" => Arguments::read(words, get_content),
        "select-string" | "sls" => {
            Arguments::read(words, |it| Some(format!("grep {} {}", select_string(it)?, it.path()?)))
        }
        "get-childitem" | "gci" | "ls" | "dir" => {
            let (search, later) = rest.split_first()?;
            rest = later;
            let search = cmdlet(search, &["select-string", "sls"], select_string)?;
            Some(format!("grep {search} {}", Arguments::read(words, get_child_item)?))
        }
        "rg" | "git" => {
            // No shell expands a glob for a program here, and a comma would make a list.
            let plain = |word: &Word| {
                (!word.is_bare || !word.text.contains(',')).then(|| quoted(&word.text).into_owned())
            };
            Some(first.iter().map(plain).collect::<Option<Vec<_>>>()?.join(" "))
        }
        _ => None,
    }?;
    let [filter] = rest else { return rest.is_empty().then_some(command) };
    cmdlet(filter, &["select-object", "select"], |it| {
        let skipped: u32 = it.take(&["skip"]).map_or(Some(0), |it| it.parse().ok())?;
        let count: u32 = it.take(&["first"])?.parse().ok()?;
        match command.starts_with("cat ") {
            true => {
                let (start, end) = (skipped.checked_add(1)?, skipped.checked_add(count)?);
                Some(format!("{command} | sed -n {start},{end}p"))
            }
            false => (skipped == 0).then(|| format!("{command} | head -n {count}")),
        }
    })
}

fn cmdlet(
    words: &[Word],
    names: &[&str],
    read: impl FnOnce(&mut Arguments) -> Option<String>,
) -> Option<String> {
    let (name, arguments) = words.split_first()?;
    names.contains(&name.text.to_lowercase().as_str()).then(|| Arguments::read(arguments, read))?
}

fn get_content(arguments: &mut Arguments) -> Option<String> {
    arguments.take(&["raw"]);
    arguments.take(&["encoding"]);
    let path = arguments.path()?;
    Some(match arguments.take(&["totalcount", "head", "first"]) {
        Some(count) => format!("head -n {} {path}", count.parse::<u32>().ok()?),
        None => format!("cat {path}"),
    })
}

/// The flags and the pattern.
fn select_string(arguments: &mut Arguments) -> Option<String> {
    let pattern = arguments.take(&["pattern"]).or_else(|| arguments.positional.next());
    // Outside quotes a comma would have made several patterns.
    let pattern = pattern.filter(|pattern| !pattern.contains(','))?;
    let mut flags = String::from("-n");
    flags += if arguments.take(&["simplematch"]).is_some() { " -F" } else { " -E" };
    flags += if arguments.take(&["casesensitive"]).is_some() { "" } else { " -i" };
    if let Some(context) = arguments.take(&["context"]) {
        let (before, after) = context.split_once(',').unwrap_or((&context, &context));
        flags += &format!(" -B {} -A {}", before.parse::<u32>().ok()?, after.parse::<u32>().ok()?);
    }
    Some(format!("{flags} -e {}", quoted(&pattern)))
}

/// What `grep` needs to search the files that it lists.
fn get_child_item(arguments: &mut Arguments) -> Option<String> {
    arguments.take(&["recurse"])?;
    arguments.take(&["file"]);
    let names = arguments.take(&["filter", "include"]).unwrap_or_default();
    let includes = names.split_terminator(',').map(|it| format!("--include={} ", quoted(it)));
    let has_path = arguments.positional.len() > 0 || !arguments.named.is_empty();
    let path = if has_path { arguments.path()? } else { ".".into() };
    Some(format!("-r {}{path}", String::from_iter(includes)))
}

impl Arguments {
    /// `None` unless `read` takes every one of them.
    fn read(words: &[Word], read: impl FnOnce(&mut Self) -> Option<String>) -> Option<String> {
        let (mut named, mut positional) = (Vec::new(), Vec::new());
        let mut words = words.iter();
        while let Some(word) = words.next() {
            match word.text.strip_prefix('-').filter(|_| word.is_bare).map(str::to_lowercase) {
                Some(name) if SWITCHES.contains(&name.as_str()) => {
                    named.push((name, String::new()))
                }
                Some(name) => named.push((name, words.next()?.text.clone())),
                None => positional.push(word.text.clone()),
            }
        }
        let mut arguments = Self { named, positional: positional.into_iter() };
        read(&mut arguments)
            .filter(|_| arguments.named.is_empty() && arguments.positional.len() == 0)
    }

    fn take(&mut self, names: &[&str]) -> Option<String> {
        let at = self.named.iter().position(|(name, _)| names.contains(&name.as_str()))?;
        Some(self.named.remove(at).1)
    }

    /// One path with no wildcard, quoted for the shell.
    fn path(&mut self) -> Option<String> {
        let path = self.take(&["path", "literalpath"]).or_else(|| self.positional.next())?;
        let is_single = !path.contains(['*', '?', '[', ',']) && !path.starts_with('~');
        is_single.then(|| quoted(&path.replace('\\', "/")).into_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::super::understand;
    use super::*;

    #[test]
    fn reads_and_searches_mean_what_their_posix_twins_do() {
        for (line, twin) in [
            (r"Get-Content .\src\a.ts -Raw", "cat ./src/a.ts"),
            (r"gc -LiteralPath 'C:\my app\a.ts' -TotalCount 5", "head -n 5 'C:/my app/a.ts'"),
            ("type a.ts | Select-Object -Skip 9 -First 11", "sed -n 10,20p a.ts"),
            ("cd src && cat a.ts", "cd src && cat a.ts"),
            ("Select-String -Path a.ts -Pattern 'class A'", "grep -niE 'class A' a.ts"),
            (
                r#"Get-ChildItem src -Recurse -Include *.ts | sls "pay\(" -CaseSensitive -Context 0,3"#,
                r"grep -rnE -A3 --include=*.ts 'pay\(' src",
            ),
            ("gci -Recurse | sls pay -SimpleMatch | select -First 9", "grep -rniF pay . | head -9"),
            ("rg -n -g *.ts 'a|b' src", "rg -n -g '*.ts' 'a|b' src"),
        ] {
            let posix = to_posix(line).unwrap_or_else(|| panic!("{line}"));
            assert_eq!(understand(&posix), Ok(understand(twin).unwrap()), "{line}");
        }
    }

    #[test]
    fn whatever_might_do_more_has_no_translation() {
        for line in [
            "Get-Content a.ts > b.ts",
            "Get-Content a.ts | Set-Content b.ts",
            "Get-Content a.ts; Remove-Item a.ts",
            "Get-Content a.ts\nRemove-Item a.ts",
            "Get-Content a.ts || exit",
            "Get-Content a.ts &",
            "Get-Content $file",
            "Get-Content \"$(ls)\"",
            "Get-Content a.ts,b.ts",
            "Get-Content *.ts",
            "Get-Content a.ts -Tail 5",
            "Get-Content a.ts -Wait",
            "Get-Content 'it''s.ts'",
            "Select-String pay a.ts -NotMatch",
            "Select-String pay a.ts -List",
            "Get-ChildItem | Select-String pay",
            "(Get-Content a.ts).Count",
            "",
        ] {
            assert_eq!(to_posix(line), None, "{line}");
        }
    }
}
