//! `yourturn` with no command: the monitor that stays.

use std::sync::Arc;

use anyhow::Result;
use tokio::sync::Notify;

use crate::control::{Instance, Server};
use crate::folders::Folders;
use crate::pipeline::{Mode, Monitor, ThisMachine};
use crate::runtime::block_on;
use crate::settings::Settings;
use crate::{hooks, logs};

pub fn run(folders: Folders, instance: Instance) -> Result<()> {
    #[cfg(target_os = "linux")]
    crate::memory::start_small();
    let settings = Settings::load(&folders)?;
    logs::start(folders.logs());
    tracing::info!("yourturn {} starts", env!("CARGO_PKG_VERSION"));
    #[cfg(windows)]
    crate::console::close_own();
    let start = async move {
        let monitor =
            Monitor::start(Mode::Resident, folders, settings, Arc::<ThisMachine>::default()).await?;
        let show_list = Arc::new(Notify::new());
        Server { monitor: monitor.clone(), show_list: show_list.clone() }.listen(&instance)?;
        tokio::spawn(hooks::run(monitor.clone()));
        #[cfg(target_os = "linux")]
        tokio::spawn(crate::memory::release_code_after_alerts(monitor.clone()));
        anyhow::Ok((monitor, show_list, instance))
    };
    #[cfg(feature = "desktop")]
    return crate::desktop::host(|host| {
        block_on(async {
            let stop = asked_to_stop()?;
            let (monitor, show_list, _instance) = start.await?;
            crate::desktop::present(host, monitor, show_list, stop).await;
            Ok(())
        })
    });
    #[cfg(not(feature = "desktop"))]
    block_on(async {
        let (stop, _running) = (asked_to_stop()?, start.await?);
        anstream::eprintln!("yourturn: built without a desktop, so running with no tray and no pop-ups.");
        stop.await;
        Ok(())
    })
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
