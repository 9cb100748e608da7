//! `teams/<team>/config.json`, which names a team's lead and says which of its members are at work.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use watcher::Steady;

use crate::ids::SessionId;
use crate::jsonl::{self, Object};
use crate::source::{World, file_name, modified};

pub(super) const FILE: &str = "config.json";
pub(super) const LEAD: &str = "team-lead";

#[derive(Default)]
pub(super) struct Teams(BTreeMap<PathBuf, Team>);

struct Team {
    lead: SessionId,
    /// When the last of its other members stopped. None while one is at work, or if it has none.
    resting_since: Option<Steady>,
}

impl Teams {
    pub(super) fn read(&mut self, path: &Path, world: &World) {
        let changed = modified(path).map_or(world.now.steady, |time| world.now.place(time));
        let since = self.0.get(path).and_then(|team| team.resting_since).unwrap_or(changed);
        match jsonl::read_document(path, |config| Team::parse(config, since)) {
            Ok(Some(team)) => drop(self.0.insert(path.to_owned(), team)),
            Err(error) if error.kind() == ErrorKind::NotFound => drop(self.0.remove(path)),
            Ok(None) | Err(_) => {}
        }
    }

    pub(super) fn lead_of(&self, name: &str) -> Option<&SessionId> {
        let is_named = |path: &Path| path.parent().is_some_and(|folder| file_name(folder) == name);
        self.0.iter().find(|(path, _)| is_named(path)).map(|(_, team)| &team.lead)
    }

    pub(super) fn resting_since(&self, lead: &SessionId) -> Option<Steady> {
        self.0.values().find(|team| team.lead == *lead)?.resting_since
    }
}

impl Team {
    fn parse(config: &Object, since: Steady) -> Option<Team> {
        let members = config.objects("members");
        let mut others = members.iter().filter(|member| member.word("name") != LEAD).peekable();
        let rests = others.peek().is_some() && others.all(|member| member.get("isActive") == Some(false));
        Some(Team { lead: config.get("leadSessionId")?, resting_since: rests.then_some(since) })
    }
}
