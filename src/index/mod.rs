//! A refresh: sweep, parse what changed, link, verify, publish.
