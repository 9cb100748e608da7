use std::fmt;

use adapters::Provider;
use aggregator::Host;

/// Names an actor, and its log.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Reminders,
    Aggregator,
    Parser(Provider),
    Watcher(Provider),
    Remote(Host),
    /// Watches our own files.
    Settings,
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Part::Reminders => write!(f, "reminders"),
            Part::Aggregator => write!(f, "aggregator"),
            Part::Parser(provider) => write!(f, "parser-{provider}"),
            Part::Watcher(provider) => write!(f, "watcher-{provider}"),
            Part::Remote(host) => write!(f, "remote-{host}"),
            Part::Settings => write!(f, "settings"),
        }
    }
}
