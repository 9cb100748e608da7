//! How messages find an actor that may have been restarted.

use std::sync::{Arc, Weak};
use std::time::Duration;

use anyhow::{Result, bail};
use parking_lot::Mutex;
use ractor::ActorRef;
use tokio::sync::{oneshot, watch};

/// A request that meets an actor while it restarts is repeated this often, this far apart.
const ATTEMPTS: usize = 20;
const BETWEEN_ATTEMPTS: Duration = Duration::from_millis(50);

/// Reaches whichever actor plays a part now. What is sent while it is down is lost, unless it went
/// through an [`Outlet`].
pub struct Address<M> {
    actor: Arc<Mutex<Option<ActorRef<M>>>>,
    outlets: Arc<Mutex<Vec<Weak<dyn Replay>>>>,
}

/// Sends whole messages, each of which replaces the one before, and gives the last to a restarted reader.
#[derive(Clone)]
pub struct Outlet<T>(Arc<Line<T>>);

struct Line<T> {
    last: watch::Sender<Option<T>>,
    sends: watch::Sender<()>,
    deliver: Box<dyn Fn(T) + Send + Sync>,
}

trait Replay: Send + Sync {
    fn replay(&self);
}

impl<M: Send + 'static> Address<M> {
    pub fn send(&self, message: M) {
        if let Some(actor) = &*self.actor.lock() {
            actor.send_message(message).ok();
        }
    }

    /// Sends a request that does no harm if it arrives twice, and waits for the reply.
    pub async fn call<T>(&self, request: impl Fn(oneshot::Sender<T>) -> M) -> Result<T> {
        for _ in 0..ATTEMPTS {
            let (reply, answer) = oneshot::channel();
            self.send(request(reply));
            match answer.await {
                Ok(answer) => return Ok(answer),
                Err(_) => tokio::time::sleep(BETWEEN_ATTEMPTS).await,
            }
        }
        bail!("a part of the monitor is down; see `yourturn doctor`")
    }

    /// Outlets are replayed in the order in which they were made.
    pub fn outlet<T: Clone + Send + Sync + 'static>(
        &self,
        wrap: impl Fn(T) -> M + Send + Sync + 'static,
    ) -> Outlet<T> {
        let reader = self.clone();
        let deliver = Box::new(move |content| reader.send(wrap(content)));
        let line = Arc::new(Line { last: watch::Sender::new(None), sends: watch::Sender::new(()), deliver });
        let mut outlets = self.outlets.lock();
        outlets.retain(|outlet| outlet.strong_count() > 0);
        outlets.push(Arc::<Line<T>>::downgrade(&line));
        Outlet(line)
    }

    pub fn attach(&self, actor: ActorRef<M>) {
        *self.actor.lock() = Some(actor);
        self.outlets.lock().iter().filter_map(Weak::upgrade).for_each(|outlet| outlet.replay());
    }
}

impl<T: Clone + PartialEq> Outlet<T> {
    /// The reader is not woken for what it has already.
    pub fn send(&self, content: T) {
        if self.0.last.borrow().as_ref() != Some(&content) {
            self.replace(content);
        }
        self.0.sends.send_replace(());
    }

    /// Speaks for a sender that has said nothing yet, so that the reader need not wait for it.
    pub fn send_if_silent(&self, content: T) {
        if self.last().is_none() {
            self.replace(content);
        }
    }

    pub fn last(&self) -> Option<T> {
        self.0.last.borrow().clone()
    }

    /// For others than the reader, who want to know too.
    pub fn changes(&self) -> watch::Receiver<Option<T>> {
        self.0.last.subscribe()
    }

    /// Completes when the sender itself next sends something, be it new or not.
    pub fn next_send(&self) -> impl Future<Output = ()> + use<T> {
        let mut sends = self.0.sends.subscribe();
        async move { sends.changed().await.unwrap_or_default() }
    }

    fn replace(&self, content: T) {
        self.0.last.send_replace(Some(content.clone()));
        (self.0.deliver)(content);
    }
}

impl<T: Clone + Send + Sync> Replay for Line<T> {
    fn replay(&self) {
        let last = self.last.borrow().clone();
        last.into_iter().for_each(&self.deliver);
    }
}

impl<M> Default for Address<M> {
    fn default() -> Self {
        Address { actor: Arc::default(), outlets: Arc::default() }
    }
}

impl<M> Clone for Address<M> {
    fn clone(&self) -> Self {
        Address { actor: self.actor.clone(), outlets: self.outlets.clone() }
    }
}

#[cfg(test)]
mod tests {
    use std::pin::pin;
    use std::task::{Context, Waker};

    use super::*;

    #[test]
    fn speaking_for_a_late_sender_does_not_end_the_wait_for_it() {
        let outlet = Address::default().outlet(|number: u8| number);
        let mut wait = pin!(outlet.next_send());
        let mut is_over = || wait.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_ready();
        outlet.send_if_silent(0);
        assert_eq!((outlet.last(), is_over()), (Some(0), false));
        outlet.send(1);
        outlet.send_if_silent(0);
        assert_eq!((outlet.last(), is_over()), (Some(1), true));
    }
}
