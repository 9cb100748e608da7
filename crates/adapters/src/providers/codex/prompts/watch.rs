//! Weighs the witnesses of one thread, and keeps each prompt under one name for as long as it stands.

use std::time::Duration;

use jiff::Timestamp;
use watcher::{Now, Steady, elapsed};

use super::commands::Family;
use super::dialog::{Dialog, subject};
use super::ledger::{Ledger, SAME_EVENT};
use super::steps::Launches;
use crate::evidence::{Evidence, Status};
use crate::ids::{Mark, Pid};
use crate::pace::Pace;
use crate::providers::codex::rollout::{Due, StepId, Thread};
use crate::providers::codex::terminals::{Activity, Shown};
use crate::turn::Ask;

/// Most calls have returned before the first look, and so cost none.
const QUICKEST_TITLE: Duration = Duration::from_millis(400);
const SLOWEST_TITLE: Duration = Duration::from_millis(1600);
/// A command that needs no leave can begin to run this long after its neighbour's prompt was seen.
const NEIGHBOUR_START: Duration = Duration::from_secs(1);

/// What a watch may ask, when it needs to.
pub(super) trait Witnesses {
    fn title(&mut self) -> Shown;
    fn still_asks(&self, terminal: Pid) -> bool;
    fn screen(&self, terminal: Pid) -> Option<String>;
    fn processes(&mut self) -> Option<Family>;
    fn log(&self) -> &Ledger;
}

#[derive(Default)]
pub(super) struct Watch {
    launches: Launches,
    /// None while no prompt can stand.
    title: Option<TitleWatch>,
    prompt: Option<Prompt>,
    /// What the log says of the time before this is known to be over.
    settled: Timestamp,
    /// The step of the last prompt, and how many it has had.
    asked: Option<(StepId, usize)>,
    is_contradicted: bool,
    needs_processes: bool,
}

struct TitleWatch {
    from: Timestamp,
    pace: Pace,
    shown: Option<Shown>,
    /// When it last showed the thread at work.
    worked: Option<Timestamp>,
}

struct Prompt {
    ask: Ask,
    step: StepId,
    witness: Witness,
    seen: Timestamp,
    /// How many steps its script had finished by then.
    laps: usize,
    /// Its command was running already, as when it asks for a host.
    had_started: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Witness {
    Title,
    Processes,
    Log,
}

impl Watch {
    pub(super) fn update(&mut self, thread: Thread, due: &[Due], witnesses: &mut dyn Witnesses) {
        let (policy, now) = (thread.rollout.policy, thread.now);
        self.launches.follow(due, policy, now);
        self.end_prompt_if(|prompt| has_passed(prompt, due), now.wall);
        self.follow_title(thread, due, now);
        if let Some(title) = &mut self.title {
            title.look(self.prompt.is_some(), witnesses, now);
        }
        // While the title says that a lone step waits, it will also tell of the answer.
        self.needs_processes = self.activity() != Some(Activity::Asking) || due.len() > 1;
        if self.needs_processes {
            self.launches.look(due, policy, now, || witnesses.processes());
        }
        let was_allowed = |prompt: &Prompt| !prompt.had_started && self.has_started(&prompt.step, due);
        let is_over =
            self.activity() == Some(Activity::Working) || self.prompt.as_ref().is_some_and(was_allowed);
        self.end_prompt_if(|_| is_over, now.wall);
        if let Some(answered) = witnesses.log().last_answer(thread.id()).filter(|_| self.activity().is_none())
        {
            self.end_prompt_if(|it| it.witness != Witness::Processes && it.ask.since < answered, answered);
        }
        self.follow_title(thread, due, now);
        self.is_contradicted =
            self.activity() == Some(Activity::Working) && self.launches.withheld(due, policy).is_some();
        if self.prompt.is_none() {
            self.prompt = self.find_prompt(thread, due, witnesses, now.wall);
        }
    }

    /// Whether only the title tells of its prompt, and still shows it. Only a yes counts as the title's look.
    pub(super) fn stands(&mut self, now: Steady, still_asks: impl Fn(Pid) -> bool) -> bool {
        let is_up_to_the_title = self.prompt.is_some() && !self.needs_processes;
        let Some(TitleWatch { shown: Some(Shown::In(terminal, Activity::Asking)), pace, .. }) =
            self.title.as_mut().filter(|_| is_up_to_the_title)
        else {
            return false;
        };
        !pace.next_look(now).is_zero() || still_asks(*terminal) && pace.take_turn(now)
    }

    /// Since when it could be asking.
    pub(super) fn open_since(&self) -> Option<Timestamp> {
        self.title.as_ref().map(|title| title.from)
    }

    /// Whether it could be asking, and its title does not tell.
    pub(super) fn needs_log(&self) -> bool {
        self.title.as_ref().is_some_and(|title| title.shown.is_some()) && self.activity().is_none()
    }

    pub(super) fn may_be_asking(&self) -> bool {
        self.title.is_some() && self.activity() != Some(Activity::Working)
    }

    pub(super) fn yielded(&self, now: Now) -> impl Iterator<Item = (StepId, Timestamp)> {
        self.launches.yielded(now)
    }

    pub(super) fn is_asking(&self) -> bool {
        self.prompt.is_some()
    }

    pub(super) fn add_to(&self, evidence: &mut Evidence) {
        evidence.disagreement = self.is_contradicted.then_some("at work while a prompt was inferred");
        let Some(Prompt { ask, witness, .. }) = &self.prompt else { return };
        evidence.status_source = match witness {
            Witness::Title => "its terminal's title",
            Witness::Log => "its log",
            Witness::Processes => return evidence.approval = Some(ask.clone()),
        };
        evidence.status = Some(Status::Waiting(ask.clone()));
    }

    pub(super) fn next_look(&self, now: Now) -> Option<Duration> {
        let title = self.title.as_ref().filter(|title| title.is_worth_a_look(self.prompt.is_some()));
        let processes = self.launches.next_look(now).filter(|_| self.needs_processes);
        title.map(|title| title.pace.next_look(now.steady)).into_iter().chain(processes).min()
    }

    fn activity(&self) -> Option<Activity> {
        if let Shown::In(_, activity) = self.title.as_ref()?.shown? { Some(activity) } else { None }
    }

    /// In a script that branches, the step that asked can be any of its steps.
    fn has_started(&self, asked: &StepId, due: &[Due]) -> bool {
        let could_be_it = |step: &&Due| step.id == *asked || !step.is_certain && step.id.call == asked.call;
        due.iter().filter(could_be_it).any(|step| self.launches.has_started(&step.id))
    }

    /// Each new step starts the watch afresh, unless a prompt stands.
    fn follow_title(&mut self, thread: Thread, due: &[Due], now: Now) {
        if self.prompt.is_none() {
            let open = due.iter().filter(|step| self.launches.may_ask(step, thread.rollout.policy));
            let from = open.map(|step| step.since).max();
            let known = self.title.take().filter(|title| Some(title.from) == from);
            self.title = known.or_else(|| from.map(|from| TitleWatch::new(from, self.settled, now)));
        }
    }

    fn end_prompt_if(&mut self, is_over: impl FnOnce(&Prompt) -> bool, at: Timestamp) {
        if self.prompt.take_if(|prompt| is_over(prompt)).is_some() {
            self.settled = at;
            self.title.take_if(|title| matches!(title.shown, Some(Shown::In(_, Activity::Asking))));
        }
    }

    fn find_prompt(
        &mut self,
        thread: Thread,
        due: &[Due],
        witnesses: &dyn Witnesses,
        seen: Timestamp,
    ) -> Option<Prompt> {
        let (policy, title) = (thread.rollout.policy, self.title.as_ref()?);
        let open: Vec<_> = due.iter().filter(|step| self.launches.may_ask(step, policy)).collect();
        let is_news = |at: &Timestamp| {
            let is_after = |earlier: Timestamp| at.checked_add(SAME_EVENT).is_ok_and(|at| at >= earlier);
            open.iter().any(|step| is_after(step.since))
                && title.worked.is_none_or(is_after)
                && *at > self.settled
        };
        let logged = witnesses.log().prompt(thread.id()).filter(is_news);
        let (witness, since, dialog, suspects) = match (title.shown?, self.launches.withheld(due, policy)) {
            (Shown::In(_, Activity::Working), _) => return None,
            (Shown::In(terminal, Activity::Asking), _) => {
                let dialog = witnesses.screen(terminal).and_then(|screen| Dialog::on(&screen));
                (Witness::Title, title.worked.unwrap_or(title.from), dialog, open)
            }
            (_, Some(step)) => {
                (Witness::Processes, step.since, None, if step.is_certain { vec![step] } else { open })
            }
            _ => (Witness::Log, logged?, None, open),
        };
        let (step, reason, excerpt) = subject(&suspects, dialog.as_ref())?;
        let round = self.asked.take().filter(|(asked, _)| *asked == step.id).map_or(0, |(_, count)| count);
        self.asked = Some((step.id.clone(), round + 1));
        let mark = Mark::new(format!("{}-{}-{}-{round}", step.id.call, step.id.place, step.laps));
        let had_started = self.has_started(&step.id, due);
        Some(Prompt {
            ask: Ask { mark, reason, since, excerpt },
            step: step.id.clone(),
            witness,
            seen,
            laps: step.laps,
            had_started,
        })
    }
}

impl TitleWatch {
    /// The title can be a moment behind an answer, so the first look keeps its distance from the last one.
    fn new(from: Timestamp, answered: Timestamp, now: Now) -> TitleWatch {
        let pace = Pace::new(now.place(from.max(answered)), QUICKEST_TITLE..=SLOWEST_TITLE);
        TitleWatch { from, pace, shown: None, worked: None }
    }

    fn look(&mut self, has_prompt: bool, witnesses: &mut dyn Witnesses, now: Now) {
        if self.is_worth_a_look(has_prompt) && self.pace.take_turn(now.steady) {
            if !matches!(self.shown, Some(Shown::In(terminal, Activity::Asking)) if witnesses.still_asks(terminal))
            {
                self.shown = Some(witnesses.title());
            }
            if matches!(self.shown, Some(Shown::In(_, Activity::Working))) {
                self.worked = Some(now.wall);
            }
        }
    }

    fn is_worth_a_look(&self, has_prompt: bool) -> bool {
        has_prompt || self.shown != Some(Shown::Nowhere)
    }
}

/// Whether the rollout shows that the script has got past the prompt.
fn has_passed(prompt: &Prompt, due: &[Due]) -> bool {
    due.iter().find(|step| step.id == prompt.step).is_none_or(|step| {
        let has_run_since = step.lap_began.is_some_and(|began| elapsed(prompt.seen, began) > NEIGHBOUR_START);
        step.laps > prompt.laps && has_run_since
    })
}
