//! A snapshot and a question in, a typed answer out, and that answer as text.
