//! The thread on which the tray lives. It is never the monitor's, so a hung panel cannot delay an alert.

use anyhow::Result;

use super::Model;
use super::native::Native;
use crate::surfaces::desktop::event::Events;

/// The way to the tray's thread.
pub struct Host(Box<dyn Fn((Model, Events)) + Send>);

impl Host {
    /// What the user does with it comes back through `events`.
    pub(in crate::surfaces::desktop) fn show(&self, model: Model, events: &Events) {
        self.0((model, events.clone()));
    }
}

/// Runs `core` beside a tray, and returns what it does. Call it on the main thread.
#[cfg(all(unix, not(target_os = "macos")))]
pub fn host(core: impl FnOnce(Host) -> Result<()> + Send + 'static) -> Result<()> {
    let (models, queue) = std::sync::mpsc::channel();
    // It is not waited for: the icon goes when the process does.
    std::thread::Builder::new().name("tray".into()).spawn(move || {
        let mut tray = Native::default();
        while let Ok(order) = queue.recv() {
            let (model, events) = queue.try_iter().last().unwrap_or(order);
            tray.show(model, &events);
        }
    })?;
    core(Host(Box::new(move |order| drop(models.send(order)))))
}

#[cfg(any(windows, target_os = "macos"))]
pub use event_loop::host;

/// Here a tray needs a running event loop, and on macOS that must have the main thread.
#[cfg(any(windows, target_os = "macos"))]
mod event_loop {
    use std::panic::{self, AssertUnwindSafe};
    use std::thread;

    use winit::application::ApplicationHandler;
    use winit::event::WindowEvent;
    use winit::event_loop::{ActiveEventLoop, EventLoop};
    use winit::window::WindowId;

    use super::{Events, Host, Model, Native, Result};

    enum Order {
        Show(Model, Events),
        Exit,
    }

    /// Runs `core` beside a tray, and returns what it does. Call it on the main thread.
    pub fn host(core: impl FnOnce(Host) -> Result<()> + Send + 'static) -> Result<()> {
        let mut builder = EventLoop::with_user_event();
        #[cfg(target_os = "macos")]
        {
            use winit::platform::macos::{ActivationPolicy, EventLoopBuilderExtMacOS};
            // No Dock icon and no menu bar of our own, and starting does not take the keyboard.
            builder.with_activation_policy(ActivationPolicy::Accessory);
            builder.with_default_menu(false).with_activate_ignoring_other_apps(false);
        }
        let event_loop = builder.build()?;
        // Otherwise every movement of the mouse, anywhere, wakes the loop.
        event_loop.listen_device_events(winit::event_loop::DeviceEvents::Never);
        let (models, exit) = (event_loop.create_proxy(), event_loop.create_proxy());
        let host = Host(Box::new(move |(model, events)| drop(models.send_event(Order::Show(model, events)))));
        let core = thread::Builder::new().name("core".into()).spawn(move || {
            let outcome = panic::catch_unwind(AssertUnwindSafe(|| core(host)));
            let _ = exit.send_event(Order::Exit);
            outcome
        })?;
        event_loop.run_app(&mut Native::default())?;
        core.join().flatten().unwrap_or_else(|panic| panic::resume_unwind(panic))
    }

    impl ApplicationHandler<Order> for Native {
        fn user_event(&mut self, event_loop: &ActiveEventLoop, order: Order) {
            match order {
                Order::Show(model, events) => self.show(model, &events),
                Order::Exit => {
                    // Windows keeps a dead icon in the taskbar unless it is removed.
                    *self = Native::Unavailable;
                    event_loop.exit();
                }
            }
        }

        // This loop has no window.
        fn resumed(&mut self, _: &ActiveEventLoop) {}
        fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, _: WindowEvent) {}
    }
}
