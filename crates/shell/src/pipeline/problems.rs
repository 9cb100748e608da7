//! What is wrong with the monitor itself, in sentences for the user.

use std::collections::BTreeMap;
use std::sync::Arc;

use adapters::Provider;
use parking_lot::Mutex;

use super::address::Outlet;
use super::part::Part;

/// What a problem is about. A later word on the same topic replaces it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Topic {
    Down(Part),
    Starting(Provider),
    Slow(Part),
    Watching(Part),
    Settings,
    Loading,
    Saving,
    /// One that is raised from outside the pipeline, under a name of its own.
    Outside(&'static str),
}

#[derive(Clone)]
pub struct Problems {
    standing: Arc<Mutex<BTreeMap<Topic, String>>>,
    outlet: Outlet<Vec<String>>,
}

impl Problems {
    pub fn new(outlet: Outlet<Vec<String>>) -> Problems {
        Problems { standing: Arc::default(), outlet }
    }

    /// Shows a problem to the user, or with None takes it back.
    pub fn set(&self, topic: Topic, problem: Option<String>) {
        let mut standing = self.standing.lock();
        if standing.get(&topic) == problem.as_ref() {
            return;
        }
        match problem {
            Some(problem) => {
                tracing::warn!("{problem}");
                standing.insert(topic, problem)
            }
            None => standing.remove(&topic),
        };
        // One cause often troubles neighbours, such as a watcher and its parser.
        let mut sentences: Vec<String> = standing.values().cloned().collect();
        sentences.dedup();
        self.outlet.send(sentences);
    }

    /// Takes back all that was said about a part which is no longer played.
    pub fn forget(&self, part: &Part) {
        for topic in [Topic::Down, Topic::Slow, Topic::Watching] {
            self.set(topic(part.clone()), None);
        }
    }

    pub fn sentences(&self) -> Vec<String> {
        self.outlet.last().unwrap_or_default()
    }
}
