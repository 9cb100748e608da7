//! What makes a stage an actor: its mailbox, and its one timer.

use std::sync::Arc;

use ractor::{Actor, ActorCell, ActorProcessingErr, ActorRef, SpawnErr};
use tokio::task::JoinHandle;
use watcher::{Now, Steady};

use super::address::Address;
use super::clock::Clock;
use super::part::Part;
use super::rim::Rim;

/// One actor's behaviour. It is handed the time, and never sleeps.
pub trait Stage: Send + Sized + 'static {
    type Message: Send + 'static;
    /// The handles and the [`Kept`] state that the supervisor gives to each actor that plays this part.
    type Setup: Clone + Send + Sync + 'static;
    /// The message that the timer sends.
    const TICK: Self::Message;

    fn start(setup: Self::Setup) -> impl Future<Output = Self> + Send;

    fn handle(&mut self, message: Self::Message, now: Now) -> impl Future<Output = ()> + Send;

    /// Does whatever is due, and returns when to be called again. It runs after each message, so a timer
    /// that fires late or twice does no harm.
    fn advance(&mut self, now: Now) -> impl Future<Output = Option<Steady>> + Send;
}

/// State that outlives a crash. The supervisor keeps it, and lends it to one actor at a time.
pub type Kept<T> = Arc<tokio::sync::Mutex<T>>;
/// [`Kept`] state in an actor's hands. It goes back however the actor ends.
pub type Lent<T> = tokio::sync::OwnedMutexGuard<T>;

/// All that it takes to start an actor, and to start it again.
pub struct Role<S: Stage> {
    pub address: Address<S::Message>,
    pub setup: S::Setup,
}

/// A background task that ends with its owner.
pub struct Task(JoinHandle<()>);

tokio::task_local! {
    pub static PART: Part;
}

/// The actor on whose behalf this code runs.
pub fn current_part() -> Option<Part> {
    PART.try_with(Part::clone).ok()
}

impl<S: Stage> Role<S> {
    pub async fn spawn(
        &self,
        part: Part,
        rim: Arc<dyn Rim>,
        clock: Clock,
        supervisor: ActorCell,
    ) -> Result<ActorCell, SpawnErr> {
        let player = Player::<S> { part, setup: self.setup.clone(), rim, clock };
        let (actor, _) = Actor::spawn_linked(None, player, (), supervisor).await?;
        self.address.attach(actor.clone());
        self.address.send(S::TICK);
        Ok(actor.get_cell())
    }
}

struct Player<S: Stage> {
    part: Part,
    setup: S::Setup,
    rim: Arc<dyn Rim>,
    clock: Clock,
}

struct Playing<S> {
    /// It is started with the first message, where the supervisor survives a panic.
    stage: Option<S>,
    timer: Option<(Steady, Task)>,
}

impl<S: Stage> Actor for Player<S> {
    type Msg = S::Message;
    type State = Playing<S>;
    type Arguments = ();

    async fn pre_start(&self, _: ActorRef<S::Message>, (): ()) -> Result<Playing<S>, ActorProcessingErr> {
        Ok(Playing { stage: None, timer: None })
    }

    async fn handle(
        &self,
        myself: ActorRef<S::Message>,
        message: S::Message,
        Playing { stage, timer }: &mut Playing<S>,
    ) -> Result<(), ActorProcessingErr> {
        let deadline = PART.scope(self.part.clone(), self.step(stage, message)).await;
        timer.take_if(|(set, task)| Some(*set) != deadline || task.is_finished());
        if let (None, Some(deadline)) = (&timer, deadline) {
            let sleep = tokio::time::sleep(deadline.since(self.clock.now().steady));
            let ring = async move {
                sleep.await;
                myself.send_message(S::TICK).ok();
            };
            *timer = Some((deadline, Task::spawn(ring)));
        }
        Ok(())
    }
}

impl<S: Stage> Player<S> {
    async fn step(&self, stage: &mut Option<S>, message: S::Message) -> Option<Steady> {
        self.rim.crash_point();
        let stage = match stage {
            Some(stage) => stage,
            None => stage.insert(S::start(self.setup.clone()).await),
        };
        stage.handle(message, self.clock.now()).await;
        self.rim.crash_point();
        stage.advance(self.clock.now()).await
    }
}

impl Task {
    pub fn spawn(work: impl Future<Output = ()> + Send + 'static) -> Task {
        Task(tokio::spawn(work))
    }

    pub fn is_finished(&self) -> bool {
        self.0.is_finished()
    }
}

impl Drop for Task {
    fn drop(&mut self) {
        self.0.abort();
    }
}
