//! One session's evidence, from all that its root knows.
//!
//! The registry says whether a session is busy, waiting or at its prompt. The transcript says why.

use std::time::Duration;

use watcher::Steady;

use super::about::FIRST_WITH_SHELL_STATUS;
use super::asks::Waiting;
use super::entrypoint::Entrypoint;
use super::prompts::Asker;
use super::records::Records;
use super::registry::Entry;
use super::source::Sessions;
use crate::details::Client;
use crate::evidence::{Evidence, Role, Status};
use crate::ids::SessionId;
use crate::owner::Owner;
use crate::source::World;
use crate::transcript::{Conversation, Transcript};
use crate::turn::{Ask, Phase, Turn};

/// A teammate that has stopped tells its lead so within this, and that starts the lead's next turn.
const TIME_TO_REPORT: Duration = Duration::from_secs(3);

impl Sessions {
    pub(super) fn join(&self, records: &Records, evidence: &mut Evidence, world: &World) {
        let entry = self.registry.entry_of(&evidence.id).filter(|_| evidence.owner != Owner::Unknown);
        self.add_details(records, entry, evidence);
        self.add_role(records, entry, evidence);
        let last_input = self.history.summary.last_input(&evidence.id);
        evidence.visited = last_input.max(entry.and_then(|entry| entry.visited));
        if let Some(entry) = entry {
            evidence.status = self.status(entry, records, &mut evidence.turn, world);
            evidence.status_source = "its registry";
        }
    }

    /// The registry's ask or, in the middle of a turn, its dialog.
    pub(super) fn waiting<'a>(&'a self, entry: &'a Entry) -> Option<Waiting<'a>> {
        let own =
            || self.transcripts_of(&entry.session).map(Transcript::summary).max_by_key(|it| it.turn().heard);
        let ask = match entry.status.as_ref()? {
            Status::Waiting(ask) => ask.clone(),
            Status::InDialog(ask) if own()?.turn().phase == Phase::Open => ask.clone(),
            _ => return None,
        };
        let children = self.children_of(&entry.session).map(Transcript::summary);
        let children = children.filter(|child| child.turn().phase == Phase::Open).collect();
        Some(Waiting { entry, ask, own: own(), children })
    }

    /// Until when a teammate that has stopped may yet start its lead's next turn.
    pub(super) fn report_due(&self, lead: &SessionId) -> Option<Steady> {
        let teammates = self.children_of(lead).filter(|child| child.summary().asker == Some(Asker::Teammate));
        let last = teammates.map(Transcript::active).chain(self.teams.resting_since(lead)).max()?;
        Some(last + TIME_TO_REPORT)
    }

    fn add_details(&self, records: &Records, entry: Option<&Entry>, evidence: &mut Evidence) {
        let entrypoint = entry.and_then(|entry| entry.entrypoint).or(records.about.entrypoint);
        let details = &mut evidence.details;
        details.root.clone_from(&self.root);
        details.client = entrypoint.map(Entrypoint::client).unwrap_or_default();
        if let Some(entry) = entry {
            details.cwd = details.cwd.take().or_else(|| entry.cwd.clone());
            details.version = entry.version.clone().or(details.version.take());
            details.title = entry.name.clone().or(details.title.take());
            details.client_id.clone_from(&entry.desktop_id);
        }
        if let Some((record, is_archived)) = self.desktop.record_of(&evidence.id) {
            details.title = record.title.clone().or(details.title.take());
            (details.client_id, evidence.is_archived) = (record.id.clone(), is_archived);
        }
        // A terminal can resume a conversation that the app began.
        if details.client_id.is_some() && !entry.is_some_and(Entry::is_terminal) {
            details.client = Client::Desktop;
        }
    }

    /// Who asked for the last turn decides whether this is a human's conversation.
    fn add_role(&self, records: &Records, entry: Option<&Entry>, evidence: &mut Evidence) {
        if evidence.role != Role::Conversation || evidence.details.client == Client::Desktop {
            return;
        }
        let entrypoint = entry.and_then(|entry| entry.entrypoint).or(records.about.entrypoint);
        match (records.asker, &records.about.team) {
            (Some(Asker::Teammate) | None, Some(team)) => {
                evidence.role = Role::Subagent { parent: self.teams.lead_of(team).cloned() }
            }
            // A script can take a turn in a session that is open in a terminal.
            (Some(Asker::Script), _) if entry.is_some_and(Entry::is_terminal) => evidence.turn.recurs = true,
            (Some(Asker::Script), _) => evidence.role = Role::Automation,
            (None, _) if entrypoint == Some(Entrypoint::Automation) => evidence.role = Role::Automation,
            _ if records.about.is_old_print_run() => evidence.role = Role::Automation,
            // An editor that runs Claude through its SDK.
            _ if entrypoint == Some(Entrypoint::Automation) => evidence.details.client = Client::Editor,
            _ => {}
        }
    }

    /// The registry's status in the light of the transcript. None where it is known to mislead.
    fn status(&self, entry: &Entry, records: &Records, turn: &mut Turn, world: &World) -> Option<Status> {
        let described = |ask: Ask| self.waiting(entry).map_or(ask, |waiting| self.asks.describe(waiting));
        let awaits_report = || self.report_due(&entry.session).is_some_and(|due| world.now.steady < due);
        match (entry.status.clone()?, &turn.phase) {
            (Status::Waiting(ask), _) => Some(Status::Waiting(described(ask))),
            (Status::InDialog(ask), _) => Some(Status::InDialog(described(ask))),
            // A team's lead confirms no end. It is idle between a teammate's end and its report.
            (status, Phase::Answered(_)) if awaits_report() => {
                turn.phase = Phase::Delegated;
                Some(status)
            }
            // It stays busy for as long as a teammate has a pane.
            (Status::Busy { .. }, Phase::Answered(mark))
                if self.teams.resting_since(&entry.session).is_some() =>
            {
                turn.phase = Phase::Completed(mark.clone());
                None
            }
            // Older versions stay busy for as long as a background shell runs, such as a dev server.
            (Status::Busy { since }, phase)
                if records.about.is_before(FIRST_WITH_SHELL_STATUS)
                    && !phase.is_running()
                    && turn.heard > Some(since) =>
            {
                None
            }
            // Editors and apps draw the question themselves, and may leave the registry busy.
            (Status::Busy { since }, _)
                if !entry.is_terminal() && turn.asks.first().is_some_and(|asked| asked.since > since) =>
            {
                None
            }
            (status @ Status::AtPrompt { .. }, Phase::Open) if !entry.is_terminal() => {
                turn.phase = records.answers.unmarked.clone().map_or(Phase::Open, Phase::Answered);
                Some(status)
            }
            (status, _) => Some(status),
        }
    }

    fn children_of(&self, session: &SessionId) -> impl Iterator<Item = &Transcript<Records>> {
        let is_child = move |records: &Records| match (&records.role, &records.about.team) {
            (Role::Subagent { parent }, _) => parent.as_ref() == Some(session),
            (_, Some(team)) => self.teams.lead_of(team) == Some(session),
            _ => false,
        };
        self.transcripts.files.values().filter(move |transcript| is_child(transcript.summary()))
    }
}
