//! The system's tray icon. It stays on the thread that made it, and its calls block.

use std::sync::Arc;

use anyhow::Result;
use tracing::warn;
use tray_icon::menu::{
    CheckMenuItem, IsMenuItem, Menu, MenuEvent, MenuItem, MenuItemKind, PredefinedMenuItem, Submenu,
};
use tray_icon::{Icon, MouseButton, MouseButtonState, TrayIcon, TrayIconBuilder, TrayIconEvent};

use super::Model;
use super::menu::{self, Entry};
use crate::inbox::text::escape_markup;
use crate::surfaces::desktop::draw::icon::{self, Face};
use crate::surfaces::desktop::messages::{Event, Events, Gesture};
use crate::system::login::FREEDESKTOP;

const MACOS: bool = cfg!(target_os = "macos");

/// The system takes one size, and Xfce does not enlarge it: these are two or three times the usual sizes of
/// a menu bar, a panel and a taskbar.
const ICON_SIZE: u32 = if MACOS {
    36
} else if FREEDESKTOP {
    48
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
    /// By their numbers.
    items: Vec<MenuItemKind>,
    model: Model,
}

/// Reports what the user does with the icon and its menu, from any thread.
fn listen(events: &Events) {
    events.send(Event::IconShown);
    #[cfg(target_os = "macos")]
    super::reopen::listen(events);
    let events = events.clone();
    let hear = move |gesture| events.send(Event::Tray(gesture));
    let hear_choice = hear.clone();
    MenuEvent::set_event_handler(Some(Arc::new(move |event: MenuEvent| {
        if let Ok(number) = event.id.0.parse() {
            hear_choice(Gesture::Chose(number));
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
        let (menu, items) = build_menu(&model.entries)?;
        let builder = TrayIconBuilder::new().with_id("yourturn").with_tooltip(tooltip(&model));
        let builder = builder.with_menu(Box::new(menu)).with_menu_on_left_click(MACOS);
        #[cfg(target_os = "macos")]
        let builder = builder.with_icon_templated(draw(&model.face)?);
        // On macOS a title would be written beside the icon.
        #[cfg(not(target_os = "macos"))]
        let builder = builder.with_icon(draw(&model.face)?).with_title("yourturn");
        Ok(Shown { tray: builder.build()?, items, model })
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
            self.items.iter().zip(menu::numbered(&model.entries)).for_each(|(item, entry)| edit(item, entry));
        } else {
            let (menu, items) = build_menu(&model.entries)?;
            self.tray.set_menu(Some(Box::new(menu)));
            self.items = items;
        }
        self.model = model;
        Ok(())
    }
}

fn draw(face: &Face) -> Result<Icon> {
    Ok(Icon::from_rgba(icon::draw(face, ICON_SIZE, MACOS).take_demultiplied(), ICON_SIZE, ICON_SIZE)?)
}

fn tooltip(model: &Model) -> String {
    if FREEDESKTOP { escape_markup(&model.tooltip) } else { model.tooltip.clone() }
}

/// The menu, and every item in it. An item's id is its number.
fn build_menu(entries: &[Entry]) -> Result<(Menu, Vec<MenuItemKind>)> {
    let (menu, mut items) = (Menu::new(), Vec::new());
    fill(entries, &mut items, &|item| Ok(menu.append(item)?))?;
    Ok((menu, items))
}

fn fill(
    entries: &[Entry],
    items: &mut Vec<MenuItemKind>,
    append: &dyn Fn(&dyn IsMenuItem) -> Result<()>,
) -> Result<()> {
    for entry in entries {
        let number = items.len();
        let item: &dyn IsMenuItem = match entry {
            Entry::Item(text, action) => &MenuItem::with_id(number, literal(text), action.is_some(), None),
            Entry::Check(text, on, _) => &CheckMenuItem::with_id(number, literal(text), true, *on, None),
            Entry::Submenu(text, _) => &Submenu::with_id(number, text, true),
            Entry::Separator => &PredefinedMenuItem::separator(),
        };
        items.push(item.kind());
        if let (Entry::Submenu(_, children), MenuItemKind::Submenu(submenu)) = (entry, item.kind()) {
            fill(children, items, &|child| Ok(submenu.append(child)?))?;
        }
        append(item)?;
    }
    Ok(())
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
