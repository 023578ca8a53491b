//! Finds the code in the markup of each kind of template.

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    Erb,
    Blade,
    Twig,
    /// Django's templates too.
    Jinja,
    Thymeleaf,
    Razor,
    Angular,
}

impl Dialect {
    pub fn of(path: &str, text: &str) -> Self {
        match path.rsplit('.').next().unwrap_or_default() {
            "erb" => Self::Erb,
            "php" => Self::Blade,
            "twig" => Self::Twig,
            "cshtml" | "razor" => Self::Razor,
            "html" if path.ends_with(".component.html") || !path.contains("templates/") => {
                Self::Angular
            }
            "html" if text.contains(" th:") => Self::Thymeleaf,
            _ => Self::Jinja,
        }
    }

    /// The family of languages whose strings and comments its code has.
    pub fn family(self) -> &'static str {
        match self {
            Self::Erb => "ruby",
            Self::Razor => "csharp",
            _ => "php",
        }
    }

    /// Each piece of code, with the number of lines above it.
    pub fn expressions(self, text: &str) -> Vec<(&str, u32)> {
        let (mut all, mut rest, mut above) = (Vec::new(), text, 0);
        let lines = |text: &str| text.matches('\n').count() as u32;
        while let Some(start) = rest.find(['<', '{', '@', '$', '*', '(', '[']) {
            above += lines(&rest[..start]);
            rest = &rest[start..];
            let Some((opening, closing)) = self.delimiters(rest) else {
                rest = &rest[1..];
                continue;
            };
            above += lines(&rest[..opening]);
            let code = &rest[opening..];
            let code = &code[..code.find(closing).unwrap_or(code.len())];
            let is_comment = matches!(closing, "-->" | "*@" | "#}")
                || code.starts_with("--")
                || self == Self::Erb && code.starts_with('#');
            if !is_comment {
                all.push((code, above));
            }
            above += lines(code);
            rest = &rest[opening + code.len()..];
        }
        all
    }

    /// If code or a comment starts here: the length of what opens it, and what closes it.
    fn delimiters(self, text: &str) -> Option<(usize, &'static str)> {
        let pairs: &[(&str, &str)] = match self {
            Self::Erb => &[("<%", "%>")],
            Self::Blade => &[("{{", "}}"), ("{!!", "!!}"), ("@", "\n")],
            Self::Twig | Self::Jinja => &[("{{", "}}"), ("{%", "%}"), ("{#", "#}")],
            Self::Thymeleaf => &[("${", "}"), ("*{", "}"), ("<!--", "-->")],
            Self::Razor => &[("@*", "*@"), ("@(", ")"), ("@if", "\n"), ("@foreach", "\n")],
            Self::Angular => {
                &[("{{", "}}"), ("<!--", "-->"), ("@if", "{"), ("@for", "{"), ("@switch", "{")]
            }
        };
        let pair = pairs.iter().find(|it| text.starts_with(it.0)).map(|it| (it.0.len(), it.1));
        pair.or_else(|| match self {
            Self::Angular => Some((binding(text)?, "\"")),
            Self::Razor => Some((1, implicit_end(text.strip_prefix('@')?))),
            _ => None,
        })
    }
}

/// The length of `(click)="`, `[value]="` or `*ngIf="`.
fn binding(text: &str) -> Option<usize> {
    let name = text.strip_prefix(['(', '[', '*'])?;
    let length = name.find(|c: char| !c.is_alphanumeric() && !"()[].-_".contains(c))?;
    name[length..].starts_with("=\"").then_some(length + 3)
}

/// Razor's `@Model.Name` goes on for as long as it reads like a member.
fn implicit_end(code: &str) -> &'static str {
    let end = code.chars().find(|c| c.is_whitespace() || "<\"".contains(*c));
    match end {
        Some('<') => "<",
        Some('"') => "\"",
        Some(' ') => " ",
        _ => "\n",
    }
}
