//! What the queue wants done, since it does nothing itself.

use std::collections::BTreeSet;
use std::sync::Arc;

use adapters::Provider;
use aggregator::{Key, Session};

use crate::alert::Notice;
use crate::history::Entry;

#[derive(Debug, Default)]
pub struct Effects {
    pub notices: Vec<Notice>,
    /// To be added to the history.
    pub entries: Vec<Entry>,
    /// Their files are to be looked at once more. The answer goes to `Queue::looked`.
    pub looks: BTreeSet<Provider>,
    /// Is the user in their panes? The answers go to `Queue::set_presence`.
    pub questions: Vec<(Key, Arc<Session>)>,
}
