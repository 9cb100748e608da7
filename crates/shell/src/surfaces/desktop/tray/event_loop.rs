//! The tray on macOS and Windows. There it needs a running event loop, and on macOS that must have the
//! main thread.

use std::panic::{self, AssertUnwindSafe};
use std::thread;

use anyhow::Result;
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, DeviceEvents, EventLoop, EventLoopProxy};
use winit::window::WindowId;

use super::Model;
use super::native::Native;
use crate::surfaces::desktop::messages::Events;

/// The way to the tray's thread.
pub struct Host(EventLoopProxy<Order>);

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
    event_loop.listen_device_events(DeviceEvents::Never);
    let (host, exit) = (Host(event_loop.create_proxy()), event_loop.create_proxy());
    let core = thread::Builder::new().name("core".into()).spawn(move || {
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| core(host)));
        let _ = exit.send_event(Order::Exit);
        outcome
    })?;
    event_loop.run_app(&mut Native::default())?;
    core.join().flatten().unwrap_or_else(|panic| panic::resume_unwind(panic))
}

impl Host {
    /// What the user does with it comes back through `events`.
    pub(super) fn show(&mut self, model: Model, events: &Events) {
        let _ = self.0.send_event(Order::Show(model, events.clone()));
    }

    /// The icon lasts as long as the login does.
    pub(super) fn renew(&mut self) {}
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
