//! Source text in, one file's facts out. No IO.
