//! The system's tray icon. It stays on the thread that made it, and its calls block.

use std::sync::Arc;

use anyhow::Result;
use tracing::warn;
use tray_icon::menu::{CheckMenuItem, Menu, MenuEvent, MenuItem, MenuItemKind, PredefinedMenuItem};
use tray_icon::{Icon, MouseButton, MouseButtonState, TrayIcon, TrayIconBuilder, TrayIconEvent};

use super::menu::Entry;
use super::{Gesture, Model};
use crate::inbox::text::escape_markup;
use crate::surfaces::desktop::event::{Event, Events};
use crate::surfaces::desktop::icon::{self, Face};
use crate::surfaces::desktop::system;

const MACOS: bool = cfg!(target_os = "macos");

/// The system takes one size, and Xfce does not enlarge it: these are twice the usual sizes of a menu bar,
/// a panel and a taskbar.
const ICON_SIZE: u32 = if MACOS {
    36
} else if system::FREEDESKTOP {
    44
} else {
    32
};

/// The icon appears with the first model, so a second start of the program never flashes one.
#[derive(Default)]
pub enum Native {
    #[default]
    NotYet,
    Shown(Box<Shown>),
    Unavailable,
}

pub struct Shown {
    tray: TrayIcon,
    menu: Menu,
    model: Model,
}

/// Reports what the user does with the icon and its menu, from any thread.
fn listen(events: &Events) {
    let events = events.clone();
    let hear = move |gesture| events.send(Event::Tray(gesture));
    let hear_choice = hear.clone();
    #[cfg(all(unix, not(target_os = "macos")))]
    std::thread::spawn({
        let hear = hear.clone();
        move || {
            super::visits::watch(hear)
                .map_err(|error| warn!(target: "desktop", "rows may move in the open menu: {error}"))
        }
    });
    MenuEvent::set_event_handler(Some(Arc::new(move |event: MenuEvent| {
        if let Ok(place) = event.id.0.parse() {
            hear_choice(Gesture::Chose(place));
        }
    })));
    TrayIconEvent::set_event_handler(Some(move |event| {
        let TrayIconEvent::Click { button, button_state, .. } = event else { return };
        let opens_menu = button == MouseButton::Right || (MACOS && button == MouseButton::Left);
        match (button, button_state) {
            (_, MouseButtonState::Down) if opens_menu => hear(Gesture::MenuOpened),
            (MouseButton::Left, MouseButtonState::Up) if !opens_menu => hear(Gesture::Click),
            (MouseButton::Middle, MouseButtonState::Up) => hear(Gesture::MiddleClick),
            _ => {}
        }
    }));
}

impl Native {
    pub fn show(&mut self, model: Model, events: &Events) {
        let shown = match self {
            Native::Shown(shown) => shown.update(model),
            Native::Unavailable => Ok(()),
            Native::NotYet => {
                *self = Native::Unavailable;
                Shown::new(model)
                    .map(|shown| *self = Native::Shown(Box::new(shown)))
                    .inspect(|()| listen(events))
            }
        };
        if let Err(error) = shown {
            warn!(target: "desktop", "cannot show the tray icon: {error:#}");
        }
    }
}

impl Shown {
    fn new(model: Model) -> Result<Shown> {
        let menu = build_menu(&model.entries)?;
        let builder = TrayIconBuilder::new().with_id("yourturn").with_tooltip(tooltip(&model));
        let builder = builder.with_menu(Box::new(menu.clone())).with_menu_on_left_click(MACOS);
        #[cfg(target_os = "macos")]
        let builder = builder.with_icon_templated(draw(&model.face)?);
        // On macOS a title would be written beside the icon.
        #[cfg(not(target_os = "macos"))]
        let builder = builder.with_icon(draw(&model.face)?).with_title("yourturn");
        Ok(Shown { tray: builder.build()?, menu, model })
    }

    fn update(&mut self, model: Model) -> Result<()> {
        if model.face != self.model.face {
            #[cfg(target_os = "macos")]
            self.tray.set_icon_templated(Some(draw(&model.face)?))?;
            #[cfg(not(target_os = "macos"))]
            self.tray.set_icon(Some(draw(&model.face)?))?;
        }
        if model.tooltip != self.model.tooltip {
            self.tray.set_tooltip(Some(tooltip(&model)))?;
        }
        // An open menu survives new text, but not new rows.
        let shape = |model: &Model| model.entries.iter().map(std::mem::discriminant).collect::<Vec<_>>();
        if shape(&model) == shape(&self.model) {
            self.menu.items().iter().zip(&model.entries).for_each(|(item, entry)| edit(item, entry));
        } else {
            self.menu = build_menu(&model.entries)?;
            self.tray.set_menu(Some(Box::new(self.menu.clone())));
        }
        self.model = model;
        Ok(())
    }
}

fn draw(face: &Face) -> Result<Icon> {
    Ok(Icon::from_rgba(icon::draw(face, ICON_SIZE, MACOS).take_demultiplied(), ICON_SIZE, ICON_SIZE)?)
}

fn tooltip(model: &Model) -> String {
    if system::FREEDESKTOP { escape_markup(&model.tooltip) } else { model.tooltip.clone() }
}

/// An item's id is its place.
fn build_menu(entries: &[Entry]) -> Result<Menu> {
    let menu = Menu::new();
    for (place, entry) in entries.iter().enumerate() {
        match entry {
            Entry::Item(text, action) => {
                menu.append(&MenuItem::with_id(place, literal(text), action.is_some(), None))
            }
            Entry::Check(text, on, _) => {
                menu.append(&CheckMenuItem::with_id(place, literal(text), true, *on, None))
            }
            Entry::Separator => menu.append(&PredefinedMenuItem::separator()),
        }?;
    }
    Ok(menu)
}

fn edit(item: &MenuItemKind, entry: &Entry) {
    match (item, entry) {
        (MenuItemKind::MenuItem(item), Entry::Item(text, action)) => {
            item.set_text(literal(text));
            item.set_enabled(action.is_some());
        }
        (MenuItemKind::Check(item), Entry::Check(_, on, _)) => item.set_checked(*on),
        _ => {}
    }
}

/// A single `&` would mark a shortcut key.
fn literal(text: &str) -> String {
    text.replace('&', "&&")
}
