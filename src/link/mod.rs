//! Every file's facts in, edges out.
