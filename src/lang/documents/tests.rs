use super::*;

/// Each section as its depth in dots, its name and its lines, and then the line of any error.
fn outline(path: &str, text: &str) -> String {
    let read = |text: &str| {
        let contents = Format::of(path).unwrap().read(text);
        let row = |it: &Section| format!("{}{} {}", ".".repeat(it.depth), it.name, it.lines);
        let fault = contents.faulty_line.map(|line| format!("error {line}"));
        Vec::from_iter(contents.sections.iter().map(row).chain(fault)).join(", ")
    };
    assert_eq!(read(&text.replace('\n', "\r\n")), read(text), "with CRLF");
    read(text)
}

#[test]
fn a_heading_lasts_until_the_next_of_its_level() {
    let text = "---\ntoken: hunter2\n---\n# Shop\n\n### The `till`\n```sh\n# no heading\n```\n\n\
                Prices\n------\nText.\n\n# Läger\n";
    assert_eq!(outline("a.md", text), "Shop 4-13, .The till 6-9, .Prices 11-13, Läger 15");
}

#[test]
fn json_gives_keys_and_the_places_of_nested_items() {
    let text = "{\n  // A remark.\n  \"name\": \"a: b\",\n  \"tills\": [\n    \"x\",\n    \
                {\"id\": 1,\n     \"open\": true},\n  ],\n  \"tax\": {}\n}\n";
    assert_eq!(outline("a.json", text), "name 3, tills 4-8, .[1] 6-7, ..id 6, ..open 7, tax 9");
}

#[test]
fn yaml_gives_the_keys_of_each_document() {
    let text = "on: [push]\njobs:\n  test:\n    steps:\n      - run: |\n          a: b\n\n      \
                - uses: x\n        with:\n\n# Next.\nenv: {é: 1}\n---\nkind: Till\n";
    assert_eq!(
        outline("a.yml", text),
        "on 1, jobs 2-9, .test 3-9, ..steps 4-9, ...[0] 5-6, ....run 5-6, ...[1] 8-9, \
         ....uses 8, ....with 9, env 12, .é 12, kind 14"
    );
}

#[test]
fn toml_gives_tables_in_the_order_of_the_text() {
    let text = "z = '''\na = 1\n'''\n\n[tool.till]\nopen = true\n\n[[bin]]\nname = 'a'\n[[bin]]\n\
                name = 'b'\n";
    assert_eq!(
        outline("a.toml", text),
        "z 1-3, tool 5-6, .till 5-6, ..open 6, bin 8-11, .[0] 8-9, ..name 9, .[1] 10-11, ..name 11"
    );
}

#[test]
fn a_syntax_error_keeps_the_keys_before_it_and_gives_away_no_value() {
    assert_eq!(outline("a.json", "{\"a\": 1,\n\"b\": \"x\" \"secret\": 2}"), "a 1, b 2, error 2");
    assert_eq!(outline("a.json", "{\"a\": [\n1"), "a 1-2, error 2");
    assert_eq!(outline("a.yaml", "a: 1\nb: 'secret\n"), "a 1, b 2, error 2");
    assert_eq!(outline("a.toml", "a = 1\nb = 'x\nsecret = 2'\n"), "a 1, error 2");
}

#[test]
fn no_depth_of_nesting_overflows_the_stack() {
    let nested = format!("{}1{}", "[".repeat(50_000), "]".repeat(50_000));
    assert_eq!(Format::Json.read(&nested).sections.len(), 49_999);
    assert!(Format::Yaml.read(&nested).faulty_line.is_some());
    assert!(Format::Toml.read(&format!("a = {nested}")).faulty_line.is_some());
}
