//! The one ractor shell, in which every stage runs.

use std::fmt;
use std::marker::PhantomData;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use adapters::Provider;
use aggregator::Host;
use ractor::{Actor, ActorCell, ActorProcessingErr, ActorRef, SpawnErr};
use tokio::task::JoinHandle;
use watcher::{Now, Steady};

use super::wiring::Wiring;

/// Names an actor, and its log.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Reminders,
    Aggregator,
    Parser(Provider),
    Watcher(Provider),
    Remote(Host),
    /// Watches our own files.
    Settings,
}

pub(super) trait Stage: Send + 'static {
    type Message: Send + 'static;

    fn handle(&mut self, message: Self::Message, now: Now);

    /// Does whatever is due, and returns when to be called again. It runs at the start and after each
    /// message too, so a timer that fires late or twice does no harm.
    fn advance(&mut self, now: Now) -> Option<Steady>;
}

/// Reaches whichever actor plays a part now. Messages sent while it is down are lost, so a stage that
/// starts asks its neighbours to say everything again.
pub(super) struct Address<M>(Arc<Mutex<Option<ActorRef<Envelope<M>>>>>);

enum Envelope<M> {
    Message(M),
    Timer,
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

/// `start` runs inside the new actor, so the supervisor survives a panic in it.
pub(super) async fn spawn<S: Stage>(
    part: Part,
    address: &Address<S::Message>,
    wiring: &Arc<Wiring>,
    supervisor: ActorCell,
    start: impl FnOnce(Arc<Wiring>) -> S + Send + 'static,
) -> Result<ActorCell, SpawnErr> {
    let shell = Shell { part, wiring: wiring.clone(), stage: PhantomData };
    let state = State { start: Some(Box::new(start)), stage: None, timer: None };
    let (actor, _) = Actor::spawn_linked(None, shell, state, supervisor).await?;
    *lock(&address.0) = Some(actor.clone());
    actor.send_message(Envelope::Timer).ok();
    Ok(actor.get_cell())
}

struct Shell<S> {
    part: Part,
    wiring: Arc<Wiring>,
    stage: PhantomData<fn(S)>,
}

struct State<S> {
    start: Option<Box<dyn FnOnce(Arc<Wiring>) -> S + Send>>,
    stage: Option<S>,
    timer: Option<(Steady, Task)>,
}

impl<S: Stage> Actor for Shell<S> {
    type Msg = Envelope<S::Message>;
    type State = State<S>;
    type Arguments = State<S>;

    async fn pre_start(
        &self,
        _: ActorRef<Self::Msg>,
        state: State<S>,
    ) -> Result<State<S>, ActorProcessingErr> {
        Ok(state)
    }

    async fn handle(
        &self,
        myself: ActorRef<Self::Msg>,
        envelope: Self::Msg,
        state: &mut State<S>,
    ) -> Result<(), ActorProcessingErr> {
        let deadline = PART.sync_scope(self.part.clone(), || {
            self.wiring.rim.before_message(&self.part);
            if let Some(start) = state.start.take() {
                state.stage = Some(start(self.wiring.clone()));
            }
            let (stage, now) = (state.stage.as_mut()?, self.wiring.now());
            match envelope {
                Envelope::Message(message) => stage.handle(message, now),
                Envelope::Timer => state.timer = None,
            }
            stage.advance(now)
        });
        if let Some(deadline) =
            deadline.filter(|deadline| state.timer.as_ref().is_none_or(|(set, _)| deadline < set))
        {
            let sleep = tokio::time::sleep(deadline.since(self.wiring.now().steady));
            let ring = async move {
                sleep.await;
                myself.send_message(Envelope::Timer).ok();
            };
            state.timer = Some((deadline, Task::spawn(ring)));
        }
        Ok(())
    }
}

impl<M: Send + 'static> Address<M> {
    pub(super) fn send(&self, message: M) {
        if let Some(actor) = &*lock(&self.0) {
            actor.send_message(Envelope::Message(message)).ok();
        }
    }
}

impl<M> Default for Address<M> {
    fn default() -> Self {
        Address(Arc::default())
    }
}

impl<M> Clone for Address<M> {
    fn clone(&self) -> Self {
        Address(self.0.clone())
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

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Part::Reminders => write!(f, "reminders"),
            Part::Aggregator => write!(f, "aggregator"),
            Part::Parser(provider) => write!(f, "parser-{provider}"),
            Part::Watcher(provider) => write!(f, "watcher-{provider}"),
            Part::Remote(host) => write!(f, "remote-{host}"),
            Part::Settings => write!(f, "settings"),
        }
    }
}

/// What is shared is meant to outlive a panic, so poison is ignored.
pub(super) fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
