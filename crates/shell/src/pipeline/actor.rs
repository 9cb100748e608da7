//! The one ractor shell, in which every stage runs.

use std::any::Any;
use std::cell::LazyCell;
use std::marker::PhantomData;
use std::sync::Arc;

use parking_lot::Mutex;
use ractor::{Actor, ActorCell, ActorProcessingErr, ActorRef, SpawnErr};
use tokio::task::JoinHandle;
use watcher::{Now, Steady};

use super::part::Part;
use super::wiring::Wiring;

pub(super) trait Stage: Send + 'static {
    type Message: Send + 'static;

    fn handle(&mut self, message: Self::Message, now: Now);

    /// Does whatever is due, and returns when to be called again. It runs at the start and after each
    /// message too, so a timer that fires late or twice does no harm.
    fn advance(&mut self, now: Now) -> Option<Steady>;
}

/// Reaches whichever actor plays a part now. Messages sent while it is down are lost, so a stage that
/// starts asks its neighbours to say everything again.
pub(super) struct Address<M>(Slot, PhantomData<fn(M)>);

type Slot = Arc<Mutex<Option<ActorRef<Envelope>>>>;

/// None is the timer. A message's type is left to its [`Address`], so that all stages share the shell's code.
type Envelope = Option<Box<dyn Any + Send>>;

/// A stage, ready for the shell.
pub(super) struct Script {
    slot: Slot,
    step: Box<dyn FnMut(Envelope, Now) -> Option<Steady> + Send>,
}

/// A background task that ends with its owner.
pub(super) struct Task(JoinHandle<()>);

tokio::task_local! {
    static PART: Part;
}

/// The actor on whose behalf this code runs.
pub fn current_part() -> Option<Part> {
    PART.try_with(Part::clone).ok()
}

impl Script {
    /// `start` runs inside the new actor, so the supervisor survives a panic in it.
    pub(super) fn new<S: Stage>(
        address: &Address<S::Message>,
        start: impl FnOnce() -> S + Send + 'static,
    ) -> Script {
        let mut stage = LazyCell::new(start);
        let step = move |envelope: Envelope, now| {
            if let Some(Ok(message)) = envelope.map(|message| message.downcast()) {
                stage.handle(*message, now);
            }
            stage.advance(now)
        };
        Script { slot: address.0.clone(), step: Box::new(step) }
    }

    pub(super) async fn spawn(
        self,
        part: Part,
        wiring: Arc<Wiring>,
        supervisor: ActorCell,
    ) -> Result<ActorCell, SpawnErr> {
        let slot = self.slot.clone();
        let (actor, _) = Actor::spawn_linked(None, Shell { part, wiring }, self, supervisor).await?;
        *slot.lock() = Some(actor.clone());
        actor.send_message(None).ok();
        Ok(actor.get_cell())
    }
}

struct Shell {
    part: Part,
    wiring: Arc<Wiring>,
}

struct State {
    script: Script,
    timer: Option<(Steady, Task)>,
}

impl Actor for Shell {
    type Msg = Envelope;
    type State = State;
    type Arguments = Script;

    async fn pre_start(&self, _: ActorRef<Envelope>, script: Script) -> Result<State, ActorProcessingErr> {
        Ok(State { script, timer: None })
    }

    async fn handle(
        &self,
        myself: ActorRef<Envelope>,
        envelope: Envelope,
        state: &mut State,
    ) -> Result<(), ActorProcessingErr> {
        let running = state.timer.take().filter(|_| envelope.is_some());
        let deadline = PART.sync_scope(self.part.clone(), || {
            self.wiring.rim.before_message(&self.part);
            (state.script.step)(envelope, self.wiring.now())
        });
        state.timer = running.filter(|(set, _)| Some(*set) == deadline).or_else(|| {
            let sleep = tokio::time::sleep(deadline?.since(self.wiring.now().steady));
            let ring = async move {
                sleep.await;
                myself.send_message(None).ok();
            };
            Some((deadline?, Task::spawn(ring)))
        });
        Ok(())
    }
}

impl<M: Send + 'static> Address<M> {
    pub(super) fn send(&self, message: M) {
        if let Some(actor) = &*self.0.lock() {
            actor.send_message(Some(Box::new(message))).ok();
        }
    }
}

impl<M> Default for Address<M> {
    fn default() -> Self {
        Address(Slot::default(), PhantomData)
    }
}

impl<M> Clone for Address<M> {
    fn clone(&self) -> Self {
        Address(self.0.clone(), PhantomData)
    }
}

impl Task {
    pub(super) fn spawn(work: impl Future<Output = ()> + Send + 'static) -> Task {
        Task(tokio::spawn(work))
    }
}

impl Drop for Task {
    fn drop(&mut self) {
        self.0.abort();
    }
}
