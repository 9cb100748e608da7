//! The alarm panel and the session list. Each runs in a short-lived process of its own.

pub mod protocol;
