//! The English that frameworks use to get from one name to another.

const IRREGULAR: [(&str, &str); 8] = [
    ("shelf", "shelves"),
    ("leaf", "leaves"),
    ("half", "halves"),
    ("life", "lives"),
    ("quiz", "quizzes"),
    ("person", "people"),
    ("child", "children"),
    ("man", "men"),
];
const UNCOUNTABLE: [&str; 6] = ["news", "series", "species", "information", "equipment", "data"];

pub fn plural(name: &str) -> String {
    let (start, word) = name.split_at(name.rfind('_').map_or(0, |at| at + 1));
    if let Some((_, plural)) = IRREGULAR.iter().find(|it| it.0 == word) {
        return format!("{start}{plural}");
    }
    match name.strip_suffix('y') {
        _ if UNCOUNTABLE.contains(&word) => name.into(),
        Some(stem) if !stem.ends_with(['a', 'e', 'o', 'u']) => format!("{stem}ies"),
        _ if ["ss", "us", "x", "ch", "sh"].iter().any(|it| name.ends_with(it)) => {
            format!("{name}es")
        }
        _ if name.ends_with('s') => name.into(),
        _ => format!("{name}s"),
    }
}

/// The first of the likely forms whose plural it is.
pub fn singular(name: &str) -> String {
    let endings = [("ies", "y"), ("sses", "ss"), ("tuses", "tus"), ("xes", "x"), ("ches", "ch")];
    let irregular = IRREGULAR.map(|it| (it.1, it.0)).into_iter();
    let forms = irregular.chain(endings).chain([("shes", "sh"), ("s", "")]);
    let mut forms =
        forms.filter_map(|(old, new)| Some(format!("{}{new}", name.strip_suffix(old)?)));
    forms
        .find(|form| plural(form) == name)
        .filter(|_| !UNCOUNTABLE.contains(&name))
        .unwrap_or_else(|| name.into())
}

/// `OrderLine` becomes `order_line` with `_` as the joint.
pub fn lower_with(joint: char, name: &str) -> String {
    let mut text = String::new();
    let mut follows_lower = false;
    for letter in name.chars() {
        text.extend((letter.is_uppercase() && follows_lower).then_some(joint));
        text.extend(letter.to_lowercase());
        follows_lower = letter.is_lowercase() || letter.is_ascii_digit();
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plurals_lead_back_to_their_singulars() {
        let pairs = "story stories,day days,address addresses,status statuses,box boxes,\
                     sales_person sales_people,news news,order_line order_lines";
        for (one, many) in pairs.split(',').filter_map(|pair| pair.split_once(' ')) {
            assert_eq!((plural(one), singular(many)), (many.into(), one.into()));
        }
    }
}
