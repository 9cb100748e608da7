//! Starting the monitor in the background, and ending it.

use std::env;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use tokio::time::{Instant, sleep};

use crate::app::control::{Client, Instance, Request};
use crate::app::runtime::block_on;
use crate::pipeline::Mode;
use crate::storage::folders::Folders;
use crate::system::children;
use crate::system::login::Login;

/// Long enough for the first look at a large history, and for a monitor to make its socket again.
const START_WITHIN: Duration = Duration::from_secs(15);
const QUIT_WITHIN: Duration = Duration::from_secs(5);
const BETWEEN_LOOKS: Duration = Duration::from_millis(10);
const UNREACHABLE: &str = "a monitor runs, but does not answer; end it with `yourturn quit`";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Started {
    Now,
    Already,
}

/// Makes this process the monitor. None if another one is, and listens. One that is just starting or
/// quitting is waited for.
pub fn claim(folders: &Folders) -> Result<Option<Instance>> {
    let deadline = Instant::now() + START_WITHIN;
    loop {
        if let Some(instance) = Instance::claim(folders)? {
            return Ok(Some(instance));
        }
        if block_on(async { Ok(client(folders).finds_monitor().await) })? {
            return Ok(None);
        }
        ensure!(Instant::now() < deadline, UNREACHABLE);
        std::thread::sleep(BETWEEN_LOOKS);
    }
}

/// Starts a monitor that outlives this terminal, unless one runs. Returns once it answers.
pub async fn start(folders: &Folders) -> Result<Started> {
    let mut client = client(folders);
    if client.finds_monitor().await {
        client.ask::<()>(Request::Follow(Login::here())).await?;
        return Ok(Started::Already);
    }
    let mut command = children::detached(env::current_exe()?);
    // Our own folder may be on a disk that the user wants to eject. So a root that was relative to it is spelt out.
    command.current_dir(&folders.home);
    for root in &folders.moved_roots {
        let how = root.provider.root();
        command.envs(how.value_for(&root.folder).map(|value| (how.variable, value)));
    }
    let mut monitor = command.spawn().context("cannot start the monitor")?;
    let deadline = Instant::now() + START_WITHIN;
    while !client.finds_monitor().await {
        // It also ends, and successfully, if another start was quicker.
        if monitor.try_wait()?.is_some_and(|status| !status.success()) || Instant::now() > deadline {
            ensure!(!Instance::is_claimed(folders), UNREACHABLE);
            bail!("the monitor did not start; run `yourturn` to see why");
        }
        sleep(BETWEEN_LOOKS).await;
    }
    Ok(Started::Now)
}

/// Returns once the monitor has gone, and whether there was one. One that is frozen is killed.
pub async fn quit(folders: &Folders) -> Result<bool> {
    let mut client = client(folders);
    let mut is_there = async || client.finds_monitor().await || !Instance::is_claimed(folders);
    ensure!(
        within(START_WITHIN, &mut is_there).await,
        "a monitor runs, but cannot be reached; end its process"
    );
    if !client.finds_monitor().await {
        return Ok(false);
    }
    let process = client.monitor_process().await;
    // The answer does not matter, only the end. A monitor that does not know the request is killed too.
    let _connection = client.send(Request::Quit).await;
    let mut has_gone = async || !Instance::is_claimed(folders);
    if !within(QUIT_WITHIN, &mut has_gone).await {
        children::kill(process.context("the monitor does not answer; end its process")?)?;
        ensure!(within(QUIT_WITHIN, &mut has_gone).await, "the monitor cannot be ended");
    }
    Ok(true)
}

fn client(folders: &Folders) -> Client {
    Client::new(folders.clone(), Mode::Once)
}

async fn within(limit: Duration, holds: &mut impl AsyncFnMut() -> bool) -> bool {
    let deadline = Instant::now() + limit;
    while !holds().await {
        if Instant::now() > deadline {
            return false;
        }
        sleep(BETWEEN_LOOKS).await;
    }
    true
}
