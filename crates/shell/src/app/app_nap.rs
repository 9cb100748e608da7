//! macOS slows the timers of an app that shows no window, by many seconds. That is fine only while no session
//! can hand over.

use aggregator::{Snapshot, State};

use crate::pipeline::Monitor;

pub(super) async fn prevent_while_needed(monitor: &Monitor, stop: impl Future<Output = ()>) {
    let mut views = monitor.view();
    let follow = async {
        while views.wait_for(|view| needs_timers(&view.snapshot)).await.is_ok() {
            #[cfg(target_os = "macos")]
            let _activity = macos::Activity::begin();
            views.wait_for(|view| !needs_timers(&view.snapshot)).await.ok();
        }
    };
    tokio::select! {
        () = follow, if cfg!(target_os = "macos") => {}
        () = stop => {}
    }
}

fn needs_timers(snapshot: &Snapshot) -> bool {
    snapshot.sessions.iter().any(|session| session.live == Some(true) || session.state != State::Idle)
}

#[cfg(target_os = "macos")]
mod macos {
    use objc2::rc::Retained;
    use objc2::runtime::{NSObjectProtocol, ProtocolObject};
    use objc2_foundation::{NSActivityOptions, NSProcessInfo, ns_string};

    pub struct Activity(Retained<ProtocolObject<dyn NSObjectProtocol>>);

    impl Activity {
        pub fn begin() -> Activity {
            let options = NSActivityOptions::UserInitiatedAllowingIdleSystemSleep;
            Activity(
                NSProcessInfo::processInfo()
                    .beginActivityWithOptions_reason(options, ns_string!("Watching agents")),
            )
        }
    }

    impl Drop for Activity {
        fn drop(&mut self) {
            // SAFETY: This is what beginning the activity returned, and it is ended once.
            unsafe { NSProcessInfo::processInfo().endActivity(&self.0) };
        }
    }
}

#[cfg(test)]
mod tests {
    use adapters::{Provider, SessionId};
    use aggregator::Session;

    use super::*;

    #[test]
    fn only_sessions_that_have_ended_allow_a_nap() {
        for (state, live, expected) in [
            (State::Idle, Some(false), false),
            (State::Idle, None, false),
            (State::Idle, Some(true), true),
            (State::Working, None, true),
        ] {
            let session =
                Session::new(Provider::ALL[0], SessionId::new("a"), state, jiff::Timestamp::UNIX_EPOCH);
            let snapshot =
                Snapshot { sessions: vec![Session { live, ..session }.into()], ..Snapshot::default() };
            assert_eq!(needs_timers(&snapshot), expected, "{state} {live:?}");
        }
    }
}
