//! The list as a screen reader meets it.

use accesskit::{Action, Role, Toggled};
use jiff::Timestamp;

use super::layout::{DISMISS_ALL, Note, QUIT, Target};
use super::lines::Line;
use super::{List, details};
use crate::surfaces::desktop::draw::Rect;
use crate::surfaces::desktop::window::view::outline::Element;

pub fn list(list: &List, now: Timestamp) -> Vec<Element<Target>> {
    let layout = list.layout();
    let mut filter = Element::new("filter", Role::SearchInput, "Filter", layout.filter);
    filter.node.set_value(&*list.filter);
    filter.has_focus = list.selection().is_none();
    let mut alerts = Element::new("alerts", Role::Switch, "Alerts", layout.alerts).clickable(Target::Alerts);
    alerts.node.set_toggled(if list.is_paused() { Toggled::False } else { Toggled::True });
    let mut rows = Element::new("sessions", Role::ListBox, &list.inbox.summary(), layout.body);
    rows.children =
        list.placed(layout.body).filter_map(|(line, area)| self::line(list, line, area, now)).collect();

    let button = |label, area, target| Element::new(label, Role::Button, label, area).clickable(target);
    let mut elements = vec![filter];
    elements.extend(list.any_waiting().then(|| button(DISMISS_ALL, layout.dismiss_all, Target::DismissAll)));
    elements.extend([alerts, button(QUIT, layout.quit, Target::Quit), rows]);
    elements.extend(layout.notes.iter().enumerate().map(|(place, (note, area))| {
        let element = Element::new((place, note.text()), Role::Label, note.text(), *area);
        if matches!(note, Note::Notice(_)) { element.clickable(Target::Notice).announced() } else { element }
    }));
    elements
}

fn line(list: &List, line: &Line, area: Rect, now: Timestamp) -> Option<Element<Target>> {
    let row = match line {
        Line::Heading(group, _) => {
            let heading = group.to_string();
            return Some(Element::new(&heading, Role::Label, &heading, area));
        }
        line => line.row()?,
    };
    let session = &row.session;
    let name = (session.provider, &session.id, &session.host);
    let mut option = Element::new(name, Role::ListBoxOption, &row.line(now), area)
        .clickable(Target::Row(session.thread()));
    option.has_focus = list.is_selected(row);
    option.node.set_selected(option.has_focus);
    option.node.set_description(details::of(row, now).join(", "));
    option.node.add_action(Action::Focus);
    Some(option)
}
