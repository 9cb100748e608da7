//! macOS starts no second process when the user opens the app again. It tells the first one.

use objc2::rc::Retained;
use objc2::{AnyThread, DefinedClass, define_class, msg_send, sel};
use objc2_foundation::{NSAppleEventDescriptor, NSAppleEventManager, NSObject};

use crate::surfaces::desktop::messages::{Action, Event, Events};

define_class!(
    // SAFETY: NSObject asks nothing of a subclass, and this one has no `Drop`.
    #[unsafe(super(NSObject))]
    #[name = "YourturnReopenHandler"]
    #[ivars = Events]
    struct Handler;

    impl Handler {
        #[unsafe(method(handle:reply:))]
        fn handle(&self, _: Option<&NSAppleEventDescriptor>, _: Option<&NSAppleEventDescriptor>) {
            self.ivars().send(Event::Asked(Action::ShowList));
        }
    }
);

/// Shows the list from now on. Call it after the launch, at which AppKit installs a handler of its own.
pub fn listen(events: &Events) {
    let (class, reopen) = (u32::from_be_bytes(*b"aevt"), u32::from_be_bytes(*b"rapp"));
    let handler = Handler::alloc().set_ivars(events.clone());
    // SAFETY: `init` is NSObject's, and the selector is that of `handle`, whose arguments are the two that the
    // manager passes. The manager does not retain its handler, so that is never released.
    unsafe {
        let handler: Retained<Handler> = msg_send![super(handler), init];
        let manager = NSAppleEventManager::sharedAppleEventManager();
        manager.setEventHandler_andSelector_forEventClass_andEventID(
            &handler,
            sel!(handle:reply:),
            class,
            reopen,
        );
        std::mem::forget(handler);
    }
}
