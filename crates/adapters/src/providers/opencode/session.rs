//! One session that is followed.

use std::collections::BTreeMap;
use std::path::Path;

use super::message::{Progress, Tool};
use super::store::{Head, Version};
use crate::activity::Activity;
use crate::details::{Client, Context, Details};
use crate::evidence::{Evidence, Role, Status};
use crate::ids::Mark;
use crate::lag::Lag;
use crate::launch::Launch;
use crate::owner::{Owner, Sighting};
use crate::source::World;
use crate::turn::Ask;

pub(super) const SESSION_VARIABLE: &str = "OPENCODE_SESSION_ID";

pub(super) struct Session {
    pub(super) head: Head,
    pub(super) progress: Progress,
    pub(super) owner: Owner,
    pub(super) activity: Activity,
    lag: Lag,
    /// Who asked for this turn, where a process has shown it.
    pub(super) asker: Option<Asker>,
    /// Version 1: the last request that the log has for each running tool.
    pub(super) requests: BTreeMap<Mark, Ask>,
    /// Version 2: the wait for each command's process.
    pub(super) launches: BTreeMap<Mark, Launch>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Asker {
    Person(Client),
    Script,
}

impl Session {
    pub(super) fn new(head: Head, progress: Progress, world: &World) -> Session {
        let mut activity = Activity::new(world);
        activity.note_event(progress.turn.heard.unwrap_or(head.created), world);
        let (owner, lag, asker, requests, launches) = Default::default();
        Session { head, progress, owner, activity, lag, asker, requests, launches }
    }

    pub(super) fn renew(&mut self, head: Head, progress: Progress, world: &World) {
        // An earlier last event means that a message was taken back, and not that one has arrived.
        if let Some(heard) = progress.turn.heard.filter(|&heard| Some(heard) > self.progress.turn.heard) {
            self.lag.witness(heard, world.now.wall);
            self.activity.note_event(self.lag.corrected(heard), world);
        }
        let context = progress.context.or(self.progress.context);
        (self.head, self.progress) = (head, Progress { context, ..progress });
        self.requests.retain(|call, _| self.progress.turn.is_calling(call));
        self.launches.retain(|call, _| self.progress.turn.is_calling(call));
    }

    pub(super) fn observe(&mut self, sighting: Sighting, world: &World) {
        let owner = self.owner.after(sighting, world.now.wall);
        self.activity.note_owner(self.owner, owner, world);
        self.owner = owner;
    }

    pub(super) fn evidence(&self, root: &Path) -> Evidence {
        let Session { head, progress, .. } = self;
        let role = match (&head.parent, self.asker) {
            (Some(parent), _) => Role::Subagent { parent: Some(parent.clone()) },
            (None, Some(Asker::Script)) => Role::Automation,
            (None, None) if head.denies_questions => Role::Automation,
            (None, _) => Role::Conversation,
        };
        let mut evidence = Evidence {
            id: head.id.clone(),
            role,
            is_archived: head.is_archived,
            turn: progress.turn.clone(),
            owner: self.activity.credible(self.owner),
            status: self.logged_request().map(Status::Waiting),
            status_source: "its log",
            approval: self.withheld_call(),
            session_variable: (head.format == Version::Two).then_some(SESSION_VARIABLE),
            details: Details {
                title: head.title.clone(),
                cwd: Some(head.folder.clone()),
                context: progress.context.map(|tokens| Context { tokens, window: None }),
                client: if let Some(Asker::Person(client)) = self.asker { client } else { Client::Terminal },
                version: head.release.clone(),
                root: root.to_owned(),
                ..Details::default()
            },
            ..Evidence::default()
        };
        self.lag.correct(&mut evidence);
        evidence
    }

    /// No line records the answer. Most tools show it only by ending.
    fn logged_request(&self) -> Option<Ask> {
        let has_gone_ahead = |tool: &Tool| tool.has_output && matches!(&*tool.call.tool, "bash" | "task");
        let waiting = self.progress.running_tools().filter(|tool| !has_gone_ahead(tool));
        waiting.filter_map(|tool| self.requests.get(&tool.call.mark)).min_by_key(|ask| ask.since).cloned()
    }

    /// Version 2 records no request at all.
    fn withheld_call(&self) -> Option<Ask> {
        let mut tools = self.progress.running_tools().filter(|_| self.head.format == Version::Two);
        let tool = tools.find(|tool| {
            tool.touches_secrets || self.launches.get(&tool.call.mark).is_some_and(Launch::is_withheld)
        })?;
        Some(tool.permission(tool.call.mark.clone(), tool.call.since))
    }
}
