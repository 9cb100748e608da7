use adapters::{Provider, SessionId};
use aggregator::{Key, Session, State, Thread};
use jiff::SignedDuration;
use notifier::Alert;

use super::*;
use crate::inbox::samples;
use crate::surfaces::desktop::messages::Appearance;
use crate::surfaces::desktop::window::view::outline;

enum Step {
    Queue(&'static [&'static str]),
    Wait(i64),
    Over(Button),
    Do(Input),
}
use Step::{Do, Over, Queue, Wait};

const PRESS: Step = Do(Input::Press);
const RELEASE: Step = Do(Input::Release);

/// What the resident is told.
fn told(steps: impl IntoIterator<Item = Step>) -> Vec<Action> {
    let (mut panel, mut now) = (Panel::new(0.0), Timestamp::UNIX_EPOCH);
    let session = Session::new(Provider::ALL[0], SessionId::new("id"), State::YourTurn, now);
    let mut told = Vec::new();
    for step in steps {
        match step {
            Queue(keys) => {
                panel.receive(queue(keys, &session), now);
                assert_eq!(panel.is_wanted(), !keys.is_empty());
            }
            Wait(milliseconds) => now += SignedDuration::from_millis(milliseconds),
            Over(button) => {
                let (_, area) = BUTTONS.iter().find(|(other, _)| *other == button).unwrap();
                panel.handle(Input::Pointer(Some(area.centre())), now);
            }
            Do(input) => match panel.handle(input, now) {
                Some(Reaction::Ask(message)) => told.push(message),
                other => assert_eq!(other, None),
            },
        }
    }
    told
}

fn queue(keys: &[&str], session: &Session) -> ToWindow {
    let alert = keys.first().map(|key| Box::new(Alert::new(Key::new(key), session, true)));
    ToWindow::Alert {
        alert,
        others: keys.len().saturating_sub(1),
        spot: Default::default(),
        theme: Appearance::System,
    }
}

fn dismiss(key: &str) -> Action {
    Action::Dismiss(vec![Key::new(key)])
}

#[test]
fn each_button_names_the_visible_alert() {
    let click = |button| told([Queue(&["a", "b"]), Wait(500), Over(button), PRESS, RELEASE]);
    let thread = Thread { provider: Provider::ALL[0], id: SessionId::new("id"), host: None };
    assert_eq!(click(Button::Dismiss), [dismiss("a")]);
    assert_eq!(click(Button::Snooze), [Action::Snooze(vec![Key::new("a")])]);
    assert_eq!(click(Button::Others), [Action::ShowList]);
    assert_eq!(told([Queue(&["a"]), Wait(500), Over(Button::Others), PRESS, RELEASE]), []);
    assert_eq!(click(Button::Open), [Action::Open(thread, Some(Key::new("a")))]);
}

#[test]
fn a_click_aimed_at_one_alert_never_lands_on_its_successor() {
    let after = |steps: Vec<Step>| {
        told([Queue(&["a", "b"]), Wait(900), Over(Button::Dismiss)].into_iter().chain(steps))
    };
    assert_eq!(after(vec![Queue(&["b"]), Wait(499), PRESS, Wait(100), RELEASE]), []);
    assert_eq!(after(vec![PRESS, Queue(&["b"]), Wait(900), RELEASE]), []);
    assert_eq!(after(vec![Queue(&[]), Wait(50), Queue(&["b"]), Over(Button::Dismiss), PRESS, RELEASE]), []);
    assert_eq!(after(vec![PRESS, RELEASE, Queue(&["b"]), Wait(150), PRESS, RELEASE]), [dismiss("a")]);
    assert_eq!(after(vec![Queue(&["b"]), Wait(500), PRESS, RELEASE]), [dismiss("b")]);
}

#[test]
fn a_growing_queue_does_not_disturb_a_click() {
    let steps = [Queue(&["a"]), Wait(500), Over(Button::Dismiss), PRESS, Queue(&["a", "b"]), RELEASE];
    assert_eq!(told(steps), [dismiss("a")]);
}

#[test]
fn sliding_off_a_button_cancels_it() {
    assert_eq!(
        told([Queue(&["a"]), Wait(500), Over(Button::Dismiss), PRESS, Over(Button::Open), RELEASE]),
        []
    );
}

#[test]
fn setting_the_clock_back_does_not_lock_the_buttons() {
    assert_eq!(
        told([Queue(&["a"]), Wait(-3_600_000), Over(Button::Dismiss), PRESS, RELEASE]),
        [dismiss("a")]
    );
}

#[test]
fn a_screen_reader_hears_the_alert_and_presses_only_its_own_buttons() {
    let (mut panel, now) = (Panel::new(0.0), samples::NOW);
    let session = samples::session("claude/id", State::NeedsInput, 0, "shop", "Bash: make");
    panel.receive(queue(&["a", "b"], &session), now);
    let nodes = outline::tree("Panel", panel.outline(now), 1.0).nodes;
    let labels: Vec<_> = nodes.iter().filter_map(|(_, node)| node.label()).collect();
    assert_eq!(
        labels,
        ["shop: Claude needs input: Bash: make", "+1 waiting", "Dismiss", "Snooze", "Open", "Panel"]
    );

    let (dismiss, _) = nodes[2];
    assert_eq!(outline::target_of(dismiss, panel.outline(now)), Some(Button::Dismiss));
    panel.receive(queue(&["b"], &session), now);
    assert_eq!(outline::target_of(dismiss, panel.outline(now)), None);
}
