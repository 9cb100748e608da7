//! `yourturn` with no command: the monitor that stays.

use std::sync::Arc;

use anyhow::Result;

use crate::app::app_nap;
use crate::app::control::{Instance, Server};
use crate::app::runtime::block_on;
use crate::pipeline::{Mode, Monitor, ThisMachine};
use crate::storage::folders::Folders;
use crate::storage::settings::Settings;
use crate::storage::{files, logs, roots, state};
use crate::surfaces::screen::{Backstage, Screen};
use crate::surfaces::{commands, terminal};
use crate::system::search_path;
use crate::system::stop::Stop;

pub fn run(folders: Folders, instance: Instance) -> Result<()> {
    prepare_process(&folders);
    let _logging =
        logs::start(folders.logs(), || crate::pipeline::current_part().map(|part| part.to_string()));
    tracing::info!("yourturn {} starts", env!("CARGO_PKG_VERSION"));
    prepare_files(&folders);

    #[cfg(feature = "desktop")]
    return crate::surfaces::desktop::host(|host| {
        block_on(serve(folders, instance, async |monitor, backstage, stop| {
            crate::surfaces::desktop::present(host, monitor, backstage, stop.asked()).await;
        }))
    });
    #[cfg(not(feature = "desktop"))]
    block_on(serve(folders, instance, async |_, backstage, stop| {
        drop(backstage);
        stop.asked().await;
    }))
}

/// Runs the pipeline, the surfaces and the control socket. Whichever way the user quits, each winds down.
async fn serve(
    folders: Folders,
    mut instance: Instance,
    desktop: impl AsyncFnOnce(Monitor, Backstage, Stop),
) -> Result<()> {
    let (stop, settings) = (Stop::on_signals()?, Settings::load(&folders));
    let start = Monitor::start(Mode::Resident, folders, settings, Arc::<ThisMachine>::default());
    let monitor = tokio::select! {
        started = start => started?,
        () = stop.asked() => return Ok(()),
    };
    let (screen, backstage) = Screen::new();
    let tmux = terminal::TmuxServers::default();
    let terminals = terminal::run(monitor.clone(), tmux.clone(), screen.reach(), stop.clone());
    let server = Server { monitor: monitor.clone(), screen, tmux, stop: stop.clone() };
    let commands = tokio::spawn(commands::run(monitor.clone(), stop.asked()));
    let (listened, ..) = tokio::join!(
        stop.after(server.listen(&mut instance)),
        stop.after(desktop(monitor.clone(), backstage, stop.clone())),
        commands,
        app_nap::prevent_while_needed(&monitor, stop.asked()),
        terminals,
    );
    monitor.save().await;
    monitor.stop().await;
    tracing::info!("yourturn quits");
    listened
}

/// Call this before any other thread has started.
fn prepare_process(folders: &Folders) {
    // glibc would keep a heap for each thread, and the half megabyte that it takes to send the tray an icon.
    // SAFETY: The calls take plain numbers, and no other thread has started.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1);
        libc::mallopt(libc::M_MMAP_THRESHOLD, 128 << 10);
    }
    if cfg!(target_os = "macos") {
        let completed =
            search_path::with_usual_folders(&std::env::var_os("PATH").unwrap_or_default(), &folders.home);
        // SAFETY: No other thread has started.
        unsafe { std::env::set_var("PATH", completed) };
    }
    #[cfg(windows)]
    crate::system::console::close_own();
}

/// None of this is needed for alerts, so a failure is only logged.
fn prepare_files(folders: &Folders) {
    files::remove_abandoned_drafts(&folders.state());
    let outcomes = [
        state::carry_over(&folders.state_file()),
        roots::remember(&folders.roots_file(), &folders.moved_roots),
    ];
    outcomes.into_iter().filter_map(Result::err).for_each(|error| tracing::warn!("{error:#}"));
}
