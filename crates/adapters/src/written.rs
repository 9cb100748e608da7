//! When the files were written whose change led to a report. An alert's wait counts from then.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use jiff::Timestamp;

use crate::evidence::{Reading, Role};
use crate::ids::SessionId;
use crate::source::modified;

#[derive(Debug, Clone, Default)]
pub struct Written {
    /// Each conversation's own file, which tells nothing of another.
    pub own: BTreeMap<SessionId, Timestamp>,
    /// The last of the other files, any of which may have handed any session over.
    pub shared: Option<Timestamp>,
}

impl Written {
    pub(crate) fn of(changed: &BTreeSet<PathBuf>, reading: &Reading) -> Written {
        let mut written = Written::default();
        for (file, time) in changed.iter().filter_map(|file| Some((file, modified(file)?))) {
            let conversations = reading.evidence.iter().filter(|it| it.role == Role::Conversation);
            let mut tellers = conversations.filter(|it| it.file.as_ref() == Some(file));
            match (tellers.next(), tellers.next()) {
                (Some(only), None) => _ = written.own.insert(only.id.clone(), time),
                _ => written.shared = written.shared.max(Some(time)),
            }
        }
        written
    }

    /// The last write that can concern this session.
    pub fn last_for(&self, session: &SessionId) -> Option<Timestamp> {
        self.shared.max(self.own.get(session).copied())
    }
}
