//! `yourturn` with no command: the monitor that stays.

use std::sync::Arc;

use anyhow::Result;

use crate::app::control::{Instance, Server};
use crate::app::runtime::block_on;
use crate::pipeline::{Mode, Monitor, ThisMachine};
use crate::storage::folders::Folders;
use crate::storage::logs;
use crate::storage::settings::Settings;
use crate::surfaces::commands;
use crate::surfaces::screen::Screen;

pub fn run(folders: Folders, instance: Instance) -> Result<()> {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    keep_one_heap();
    let settings = Settings::load(&folders);
    let _logging =
        logs::start(folders.logs(), || crate::pipeline::current_part().map(|part| part.to_string()));
    tracing::info!("yourturn {} starts", env!("CARGO_PKG_VERSION"));
    #[cfg(windows)]
    crate::system::console::close_own();
    let start = async move {
        let monitor =
            Monitor::start(Mode::Resident, folders, settings, Arc::<ThisMachine>::default()).await?;
        let (screen, backstage) = Screen::new();
        Server { monitor: monitor.clone(), screen }.listen(&instance)?;
        tokio::spawn(commands::run(monitor.clone()));
        anyhow::Ok((monitor, backstage, instance))
    };
    #[cfg(feature = "desktop")]
    return crate::surfaces::desktop::host(|host| {
        block_on(async {
            let stop = asked_to_stop()?;
            let (monitor, backstage, _instance) = start.await?;
            crate::surfaces::desktop::present(host, monitor, backstage, stop).await;
            Ok(())
        })
    });
    #[cfg(not(feature = "desktop"))]
    block_on(async {
        let (stop, (_monitor, backstage, _instance)) = (asked_to_stop()?, start.await?);
        drop(backstage);
        anstream::eprintln!("yourturn: built without a desktop, so running with no tray and no pop-ups.");
        stop.await;
        Ok(())
    })
}

/// glibc would keep a heap for each thread, and the half megabyte that it takes to send the tray an icon.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn keep_one_heap() {
    // SAFETY: The calls take plain numbers, and no other thread has started.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1);
        libc::mallopt(libc::M_MMAP_THRESHOLD, 128 << 10);
    }
}

#[cfg(unix)]
fn asked_to_stop() -> Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(windows)]
fn asked_to_stop() -> Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
    })
}
