//! A snapshot and a tool call in, a verdict out.
