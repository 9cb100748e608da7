//! What will take a conversation up again without the user: background agents, monitors and schedules.

use super::prompts::Asker;
use crate::ids::Mark;
use crate::jsonl::Object;
use crate::turn::{Event, Turn};

/// More than a session has at once. It bounds memory.
const MOST_REMEMBERED: usize = 64;

#[derive(Debug, Clone, Default)]
pub(super) struct Sequel {
    /// The background agents launched since the user's last prompt that have not reported back.
    agents: Vec<String>,
    /// The schedules that are known, and whether each fires more than once.
    schedules: Vec<(String, bool)>,
    /// The schedule that is about to start a turn fires more than once.
    fires_again: bool,
    /// Nobody has typed anything in this turn.
    is_untyped: bool,
    /// Another turn will start by itself.
    is_followed: bool,
}

impl Sequel {
    /// What the end of the turn would mean now.
    pub(super) fn ending(&self, mark: Mark) -> Event {
        if self.agents.is_empty() { Event::Completed(mark) } else { Event::Delegated }
    }

    pub(super) fn recurs(&self) -> bool {
        self.is_untyped && self.is_followed
    }

    pub(super) fn note_prompt(&mut self, asker: Asker, text: &str) {
        // A monitor's last report has a status, and those before it have only an event.
        let is_monitor_event = text.starts_with("<task-notification>") && text.contains("<event>");
        self.is_untyped = asker == Asker::Itself;
        self.is_followed = std::mem::take(&mut self.fires_again) || is_monitor_event;
        self.note_report(text);
        if !self.is_untyped {
            self.forget_agents();
        }
    }

    pub(super) fn note_report(&mut self, text: &str) {
        if text.starts_with("<task-notification>") {
            self.agents.retain(|agent| !text.contains(&format!("<task-id>{agent}</task-id>")));
            self.is_followed &= !text.split("<event>").next().is_some_and(|head| head.contains("<status>"));
        }
    }

    /// A prompt that is typed during a turn becomes part of that turn.
    pub(super) fn note_attachment(&mut self, record: &Object, turn: &Turn) {
        if self.is_untyped && turn.phase.is_running() {
            let attachment = record.object("attachment");
            self.is_untyped =
                attachment.word("type") != "queued_command" || attachment.word("commandMode") != "prompt";
        }
    }

    pub(super) fn note_firing(&mut self, firing: &Object) {
        let id = firing.word("taskId").into_owned();
        let known = self.schedules.iter().find(|(known, _)| *known == id).map(|&(_, recurs)| recurs);
        // One that was made out of sight recurs if it steps through its times, or once it fires again.
        self.fires_again = known.unwrap_or_else(|| firing.word("cron").contains(['/', ',', '-']));
        if known.is_none() {
            self.remember(id, true);
        }
    }

    pub(super) fn note_result(&mut self, record: &Object, calls: &[Mark], turn: &Turn) {
        // It repeats the tool's whole output, so it is read only where it can matter.
        let result = || record.object("toolUseResult");
        for call in turn.calls.iter().filter(|call| calls.contains(&call.mark)) {
            match &*call.tool {
                "Agent" | "Task" if result().word("status") == "async_launched" => {
                    self.agents.extend(result().string("agentId"));
                    self.agents.drain(..self.agents.len().saturating_sub(MOST_REMEMBERED));
                }
                "TaskOutput" => self.forget_agents(),
                "TaskStop" => (self.agents, self.is_followed) = Default::default(),
                "ScheduleWakeup" => self.is_followed = result().get::<u64>("scheduledFor") > Some(0),
                "CronCreate" => self.remember(result().word("id").into(), result().is_true("recurring")),
                "CronDelete" => self.is_followed = false,
                _ => {}
            }
        }
    }

    pub(super) fn forget_agents(&mut self) {
        self.agents.clear();
    }

    fn remember(&mut self, schedule: String, recurs: bool) {
        self.schedules.drain(..self.schedules.len().saturating_sub(MOST_REMEMBERED));
        self.schedules.push((schedule, recurs));
    }
}
