use super::*;
use crate::steer::call::{Dialect, Search};

const UNDERSTOOD: [&str; 11] = [
    "git grep -n alpha -- src",
    "nl -ba a.ts | sed -n 1,9p",
    "cat a.ts; sed -n 1,9p b.ts && grep -n alpha c.ts",
    "cat src/a.ts",
    "cd src && cat -n a.ts 2>/dev/null",
    "sed -n 10,20p src/a.ts",
    "grep -rn alpha src",
    "grep -rnw --include=*.ts -A 3 alpha src lib 2>&1 | head -n 20",
    "rg -t ts -e alpha",
    "cd lib && rg -n alpha . | head",
    "egrep -R -- alpha .",
];

fn search(line: &str) -> Search {
    match understand(line) {
        Ok(Placed { call: Call::Search(search), .. }) => search,
        other => panic!("{line}: {other:?}"),
    }
}

#[test]
fn flags_may_be_joined_split_or_late() {
    let expected = Search {
        pattern: "class A".into(),
        paths: vec!["my src".into()],
        globs: vec!["*.ts".into(), "!dist/".into()],
        recursive: true,
        numbered: true,
        lines_after: 20,
        head: Some(5),
        ..Search::default()
    };
    for line in [
        "grep -rnA20 --exclude-dir=dist --include=*.ts 'class A' 'my src' | head -5",
        "grep \"class A\" my\\ src -rn -A 20 --include '*.ts' --exclude-dir dist|head -n5",
        "grep --recursive --line-number \\\n --after-context=20 --include=\"*.ts\" \
         --exclude-dir=dist -e class\\ A my' 'src | head -n 5\n",
    ] {
        assert_eq!(search(line), expected, "{line}");
    }
}

#[test]
fn each_program_has_its_own_flags() {
    assert_eq!(search("rg alpha").dialect, Dialect::Extended);
    assert_eq!(search("rg alpha").paths, ["."]);
    // To ripgrep, `-r` replaces text and `-E` names an encoding.
    for line in [
        "rg -rn alpha",
        "rg -E alpha src",
        "grep -r -g '*.ts' alpha",
        "grep alpha",
        "grep -r --n alpha",
    ] {
        assert_eq!(understand(line), Err(Rule::UnknownArgument), "{line}");
    }
}

#[test]
fn git_grep_takes_paths_or_patterns_of_names_but_not_both() {
    let search = search("git grep -nw alpha -- '*.go' '*.ts'");
    assert_eq!(
        (search.globs, search.paths),
        (vec!["*.go".into(), "*.ts".into()], vec![".".into()])
    );
    for line in ["git grep alpha -- '*.go' src", "git grep alpha ':!vendor'", "git grep --cached a"]
    {
        assert_eq!(understand(line), Err(Rule::UnknownArgument), "{line}");
    }
}

#[test]
fn a_chain_keeps_each_part_in_its_own_folder() {
    let read = |path: &str, lines| Part::Read {
        path: PathBuf::from_iter(path.split('/')).display().to_string(),
        lines,
    };
    let parts = vec![
        read("a.ts", None),
        Part::Echo("--- b".into()),
        read("lib/b.ts", Some(Lines { start: 1, end: 5 })),
    ];
    assert_eq!(
        understand("cat a.ts; echo --- b && cd lib && head -5 b.ts").unwrap().call,
        Call::Chain(parts)
    );
    for line in
        ["cat a.ts || cat b.ts", "cat a.ts; ls", "head a.ts; head b.ts", "cat a.ts; echo -e x"]
    {
        assert_eq!(understand(line), Err(Rule::SeveralCommands), "{line}");
    }
}

#[test]
fn a_search_is_found_among_other_commands() {
    let found = searches_in("cd a && ls; cd b\ngit grep -n x *.ts | grep -v y").unwrap();
    assert_eq!(
        found,
        [RanSearch { folder: "a/b".into(), operands: vec!["x".into(), "*.ts".into()] }]
    );
    assert_eq!(searches_in("npm test | grep x"), Err(Rule::OtherProgram));
}

#[test]
fn nothing_that_writes_runs_or_substitutes_is_understood() {
    let hazards = [
        " > out ",
        " >> out ",
        " < in ",
        " <<EOF ",
        " $(id) ",
        " `id` ",
        " $HOME ",
        " \"$x\" ",
        " \"`id`\" ",
        " & id ",
        " <(id) ",
        " ; touch x ; ",
        "\ntouch x\n",
        " && touch x && ",
        " || touch x ",
        " | tee x ",
        " 2>err ",
        " 1>&2 ",
    ];
    for line in UNDERSTOOD {
        assert!(understand(line).is_ok(), "{line}");
        for at in line.match_indices(' ').map(|(at, _)| at).chain([0, line.len()]) {
            for hazard in hazards {
                let spoilt = format!("{}{hazard}{}", &line[..at], &line[at..]);
                assert!(understand(&spoilt).is_err(), "{spoilt:?}");
            }
        }
    }
}

fn damaged(random: &mut fastrand::Rng) -> String {
    let alphabet: Vec<char> = "'\"\\ \t\n\r\0;|&<>$`(){}[]*?~#!=-,/2nrpé語".chars().collect();
    let mut chars: Vec<char> = if random.u8(..4) == 0 {
        vec![]
    } else {
        random.choice(UNDERSTOOD).unwrap().chars().collect()
    };
    for _ in 0..random.usize(1..8) {
        let at = random.usize(..=chars.len());
        match random.u8(..8) {
            0 => chars.truncate(at),
            1 | 2 if at < chars.len() => drop(chars.remove(at)),
            _ => chars.insert(at, *random.choice(&alphabet).unwrap()),
        }
    }
    chars.into_iter().collect()
}

#[test]
fn damaged_input_is_refused_or_holds_no_bare_operator() {
    let mut random = fastrand::Rng::with_seed(7);
    let mut understood = 0;
    for line in (0..30_000).map(|_| damaged(&mut random)) {
        let _ = searches_in(&line);
        if understand(&line).is_ok() {
            understood += 1;
            let bare = line
                .replace("2>/dev/null", "")
                .replace("2> /dev/null", "")
                .replace("2>&1", "")
                .replace("&&", "");
            let is_quoted = line.contains(['\'', '"', '\\']);
            assert!(
                is_quoted || !bare.contains(['<', '>', '&', '$', '`', '(', ')', '#', '!']),
                "{line:?}"
            );
        }
    }
    assert!(understood > 500, "only {understood} lines reached the assertion");
}

/// The shell itself is the judge. It is only given words that are understood, as the arguments of
/// its own `printf`.
#[cfg(unix)]
#[test]
fn words_are_split_as_the_shell_splits_them() {
    let mut random = fastrand::Rng::with_seed(11);
    let alphabet = ['a', 'b', ' ', '\'', '"', '\\', '$', '=', 'é'];
    let (mut script, mut expected) = (String::new(), String::new());
    for _ in 0..20_000 {
        let text: String =
            (0..random.usize(1..9)).map(|_| random.choice(alphabet).unwrap()).collect();
        let line = format!("printf '<%s>' {text} end");
        if let Some([Pipeline { stages, .. }]) = words::split(&line).as_deref() {
            script += &format!("{line}\n");
            expected.extend(stages[0][2..].iter().map(|word| format!("<{}>", word.text)));
        }
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, script).unwrap();
    let output =
        std::process::Command::new("/bin/sh").arg(file.path()).env_clear().output().unwrap();
    assert!(expected.len() > 10_000);
    assert_eq!(String::from_utf8_lossy(&output.stdout), expected);
}
