//! The wish that the monitor should end, from whomever it comes.

use std::io;

use tokio::sync::watch;

#[derive(Clone, Default)]
pub struct Stop(watch::Sender<bool>);

impl Stop {
    /// One that Ctrl-C and `kill` also ask for. A hang-up does not: the agents outlive their terminal too.
    pub fn on_signals() -> io::Result<Stop> {
        let (stop, signalled) = (Stop::default(), signalled()?);
        let asker = stop.clone();
        tokio::spawn(async move { asker.after(signalled).await });
        Ok(stop)
    }

    pub fn ask(&self) {
        self.0.send_replace(true);
    }

    /// Asks for it when `work` has ended.
    pub async fn after<T>(&self, work: impl Future<Output = T>) -> T {
        let outcome = work.await;
        self.ask();
        outcome
    }

    pub fn asked(&self) -> impl Future<Output = ()> + Send + use<> {
        let mut is_asked = self.0.subscribe();
        async move { drop(is_asked.wait_for(|&is_asked| is_asked).await) }
    }
}

#[cfg(unix)]
fn signalled() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    // The handler stays for the life of the process. Unlike ignoring the signal, children do not inherit it.
    drop(signal(SignalKind::hangup())?);
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(windows)]
fn signalled() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
    })
}
