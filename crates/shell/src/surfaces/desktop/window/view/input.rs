//! What the user does, in terms that need no window system.

use jiff::{SignedDuration, Timestamp};
use winit::event::{ElementState, Ime, KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{Key, ModifiersState, NamedKey};

use crate::surfaces::desktop::draw::Point;
use crate::surfaces::desktop::draw::parts::Touch;

/// Lengths are in logical pixels.
#[derive(Debug, Clone, PartialEq)]
pub enum Input {
    Resized(f32, f32),
    /// `None` once it has left the window.
    Pointer(Option<Point>),
    Press,
    Release,
    /// Positive is towards the end.
    Scroll(f32),
    Key(NamedKey),
    Text(String),
    Close,
    Quit,
}

/// Makes clicks out of presses and releases: both must be on the same target.
pub struct Pointer<Target> {
    pub position: Option<Point>,
    pub pressed: Option<Target>,
}

/// Whether a press is too soon after a change to be meant for it: it was aimed at what was there before,
/// or is the second half of a double click.
pub fn is_reflex(changed: Timestamp, pressed: Timestamp) -> bool {
    // Either way, so that setting the clock back does not lock the buttons.
    pressed.duration_since(changed).abs() < SignedDuration::from_millis(500)
}

const WHEEL_STEP: f32 = 56.0;

impl Input {
    pub fn from_event(event: WindowEvent, scale: f64, modifiers: ModifiersState) -> Option<Input> {
        Some(match event {
            WindowEvent::CursorMoved { position, .. } => {
                Input::Pointer(Some(position.to_logical::<f32>(scale).into()))
            }
            WindowEvent::CursorLeft { .. } => Input::Pointer(None),
            WindowEvent::MouseInput { button: MouseButton::Left, state, .. } => match state {
                ElementState::Pressed => Input::Press,
                ElementState::Released => Input::Release,
            },
            WindowEvent::MouseWheel { delta, .. } => Input::Scroll(match delta {
                MouseScrollDelta::LineDelta(_, lines) => -lines * WHEEL_STEP,
                MouseScrollDelta::PixelDelta(pixels) => -pixels.to_logical::<f32>(scale).y,
            }),
            // A synthetic press is a key that was already down when the window got the keyboard, such
            // as the Enter that started it.
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } if event.state.is_pressed() => {
                return Input::from_key(event, modifiers);
            }
            WindowEvent::Ime(Ime::Commit(text)) => Input::Text(text),
            WindowEvent::CloseRequested => Input::Close,
            _ => return None,
        })
    }

    fn from_key(event: KeyEvent, modifiers: ModifiersState) -> Option<Input> {
        let shortcut = modifiers.control_key() || modifiers.super_key();
        match event.logical_key {
            Key::Character(letter) if shortcut && letter == "q" => Some(Input::Quit),
            Key::Character(letter) if shortcut => (letter == "w").then_some(Input::Close),
            Key::Named(NamedKey::Enter | NamedKey::Delete | NamedKey::Escape) if event.repeat => None,
            Key::Named(key) if key != NamedKey::Space => Some(Input::Key(key)),
            _ => event.text.map(|text| Input::Text(text.into())),
        }
    }
}

impl<Target: PartialEq> Pointer<Target> {
    /// The target that was clicked, given the one that is `under` the pointer now.
    pub fn release(&mut self, under: Option<Target>) -> Option<Target> {
        self.pressed.take().filter(|pressed| under.as_ref() == Some(pressed))
    }

    pub fn touch(&self, target: &Target, under: Option<&Target>) -> Touch {
        match (under == Some(target), self.pressed.as_ref() == Some(target)) {
            (true, true) => Touch::Pressed,
            (true, false) => Touch::Hovered,
            (false, _) => Touch::None,
        }
    }
}

impl<Target> Default for Pointer<Target> {
    fn default() -> Self {
        Pointer { position: None, pressed: None }
    }
}
