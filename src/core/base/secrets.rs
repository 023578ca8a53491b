//! Keeps credentials out of what is stored and printed.

const SHORTEST_TOKEN: usize = 20;

/// Replaces tokens in the well-known shapes of credentials, and passwords in URLs.
pub fn masked(text: String) -> String {
    const MASK: &str = "[masked]";
    let is_token_part = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-');
    // Nearly every text has neither a long token nor a login.
    let mut run = 0;
    let is_suspect = |byte: u8| {
        run = (run + 1) * usize::from(is_token_part(byte.into()));
        run >= SHORTEST_TOKEN || byte == b'@'
    };
    if !text.bytes().any(is_suspect) {
        return text;
    }
    let mut secrets: Vec<&str> =
        text.split(|c| !is_token_part(c)).filter(|token| is_secret(token)).collect();
    for (at, _) in text.match_indices("://") {
        let authority = text[at + 3..].split(['/', ' ']).next().unwrap_or_default();
        let password = authority
            .rsplit_once('@')
            .and_then(|(login, _)| login.split_once(':'))
            .map(|login| login.1);
        secrets.extend(password.filter(|password| !password.is_empty()));
    }
    if secrets.is_empty() {
        return text;
    }
    secrets.iter().fold(text.clone(), |text, secret| text.replace(secret, MASK))
}

fn is_secret(token: &str) -> bool {
    const PREFIXES: [&str; 22] = [
        "AKIA",
        "ASIA",
        "AIza",
        "ghp_",
        "gho_",
        "ghu_",
        "ghs_",
        "ghr_",
        "github_pat_",
        "glpat-",
        "sk-",
        "sk_live_",
        "sk_test_",
        "rk_live_",
        "whsec_",
        "xoxb-",
        "xoxp-",
        "xoxa-",
        "npm_",
        "pypi-",
        "hf_",
        "eyJ",
    ];
    if token.len() < SHORTEST_TOKEN {
        return false;
    }
    let digits = token.bytes().filter(u8::is_ascii_digit).count();
    let is_access_key = token.len() == 20 && token.starts_with("AKIA");
    let is_random = token.len() >= 32 && digits * 6 >= token.len() && !token.contains('_');
    is_access_key
        || is_random
        || digits > 0 && PREFIXES.iter().any(|prefix| token.starts_with(prefix))
}
