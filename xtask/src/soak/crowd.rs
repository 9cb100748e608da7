//! Sessions that do random things, which a seed repeats.

use std::ops::Range;
use std::time::Duration;

use adapters::Provider;
use aggregator::{Key, State};
use anyhow::Result;
use fastrand::Rng;

use super::audit::Audit;
use crate::agents::{Action, Agent, PROMPT, Stage, Traits};

pub struct Crowd {
    pub audit: Audit,
    members: Vec<Member>,
    pace: Pace,
    random: Rng,
}

pub struct Pace {
    /// The time between two moves within a turn. The monitor must keep up with the shortest.
    pub step: Range<Duration>,
    /// The same between turns.
    pub rest: Range<Duration>,
}

struct Member {
    agent: Agent,
    phase: Phase,
    due: Duration,
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Closed,
    AtPrompt,
    Working,
    Calling,
    Blocked,
}

/// How often it is chosen, what is done, where that leads, and the handoff that it is.
type Move = (usize, Action, Phase, Option<State>);

impl Phase {
    fn moves(self) -> &'static [Move] {
        use Action::*;
        use Phase::*;
        match self {
            Closed => &[(1, Prompts, Working, None)],
            AtPrompt => {
                &[(20, Prompts, Working, None), (4, KeepsBooks, AtPrompt, None), (1, Exits, Closed, None)]
            }
            Working => &[
                (20, Thinks, Working, None),
                (20, Calls, Calling, None),
                (15, AsksPermission, Blocked, Some(State::NeedsInput)),
                (8, AsksQuestion, Blocked, Some(State::NeedsInput)),
                (60, Completes, AtPrompt, Some(State::YourTurn)),
                (5, Fails, AtPrompt, Some(State::Failed)),
                (5, IsInterrupted, AtPrompt, None),
                (1, IsKilled, Closed, Some(State::Failed)),
            ],
            Calling => &[(1, Returns, Working, None)],
            Blocked => &[(9, IsAnswered, Calling, None), (1, IsInterrupted, AtPrompt, None)],
        }
    }
}

impl Crowd {
    pub fn new(size: usize, pace: Pace, seed: u64, stage: &mut dyn Stage) -> Result<Crowd> {
        let mut random = Rng::with_seed(seed);
        let member = |seat| {
            let due = within(Duration::ZERO..pace.rest.end, &mut random);
            Ok(Member { agent: open_session(seat, stage)?, phase: Phase::AtPrompt, due })
        };
        let members = (0..size).map(member).collect::<Result<_>>()?;
        Ok(Crowd { audit: Audit::new(pace.step.start), members, pace, random })
    }

    /// The time of the next move.
    pub fn due(&self) -> Duration {
        self.members.iter().map(|member| member.due).min().unwrap_or(Duration::MAX)
    }

    /// Makes the next move. If that is the user's acknowledgement, it is returned for the caller to give.
    pub fn play(&mut self, stage: &mut dyn Stage, now: Duration) -> Result<Option<(String, Key)>> {
        let Crowd { audit, members, pace, random } = self;
        let next = members.iter_mut().enumerate().min_by_key(|(_, member)| member.due);
        let Some((seat, member)) = next else { return Ok(None) };
        audit.check_overdue(now)?;
        let id = member.agent.id.clone();
        if random.u8(..8) == 0
            && let Some(key) = audit.acknowledge(&id, now)
        {
            member.due = now + within(pace.step.clone(), random);
            return Ok(Some((id, key)));
        }
        let weighted = member
            .phase
            .moves()
            .iter()
            .filter(|step| member.agent.can(step.1))
            .flat_map(|step| std::iter::repeat_n(step, step.0));
        let weighted: Vec<&Move> = weighted.collect();
        let &(_, action, phase, handoff) = weighted[random.usize(..weighted.len())];
        member.agent.does(stage, action, PROMPT)?;
        if action != Action::KeepsBooks {
            audit.moved(&id, handoff, now)?;
        }
        member.phase = phase;
        if action == Action::Exits {
            (member.agent, member.phase) = (open_session(seat, stage)?, Phase::AtPrompt);
        }
        let gap = if matches!(phase, Phase::AtPrompt | Phase::Closed) { &pace.rest } else { &pace.step };
        member.due = now + within(gap.clone(), random);
        Ok(None)
    }

    /// The user comes back to every session and closes it. Call it once the last move has been seen.
    pub fn leave(&mut self, stage: &mut dyn Stage, now: Duration) -> Result<()> {
        for Member { agent, .. } in &mut self.members {
            agent.does(stage, Action::Prompts, "Goodbye")?;
            agent.does(stage, Action::IsInterrupted, "")?;
            agent.does(stage, Action::Exits, "")?;
            self.audit.moved(&agent.id, None, now)?;
        }
        Ok(())
    }
}

/// The providers take the seats in turn. Each seat has a folder of its own, since the processes of some
/// agents cannot be told apart if they start in one folder at one moment.
fn open_session(seat: usize, stage: &mut dyn Stage) -> Result<Agent> {
    let provider = Provider::ALL[seat % Provider::ALL.len()];
    let project = format!("project-{seat}");
    let mut agent = Agent::new(provider, &project, Traits::default(), stage.now());
    agent.does(stage, Action::Opens, "")?;
    Ok(agent)
}

fn within(range: Range<Duration>, random: &mut Rng) -> Duration {
    Duration::from_millis(random.u64(range.start.as_millis() as u64..range.end.as_millis() as u64))
}
