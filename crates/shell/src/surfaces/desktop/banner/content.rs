//! Which banners there are, and what each says. It is plain text, for each system to escape in its own way.

use aggregator::{Key, State};
use strum::{EnumString, IntoStaticStr};
use tokio::time::Instant;

use crate::inbox::text::cut;
use crate::inbox::{Card, words};
use crate::surfaces::desktop::messages::{Action, Event, PopUp};
use crate::surfaces::desktop::system::BannerService;

#[derive(Debug, Clone, PartialEq)]
pub struct Content {
    pub(super) slot: Slot,
    pub(super) headline: String,
    pub(super) body: String,
    /// That of its most urgent alert. A notice has none.
    pub(super) kind: Option<State>,
    /// The system is to play its own sound for it.
    pub(super) sounds: bool,
    cards: Vec<Card>,
}

/// A banner is replaced where it stands for as long as its slot is wanted.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Slot {
    Alert(Key),
    /// Every finished turn.
    Finished,
    /// All that there is no room for.
    Rest,
    Notice(Instant),
}

/// Converts to and from the id of its button.
#[derive(Debug, Clone, Copy, EnumString, IntoStaticStr)]
pub enum Choice {
    Open,
    Snooze,
    Dismiss,
}

const GNOME_KEEPS: usize = 3;
const MOST_LINES: usize = 5;
const LABEL_WIDTH: usize = 40;
const LINE_WIDTH: usize = 200;
/// It has no width, so only a daemon's comparison sees it.
const TWIN_MARK: char = '\u{200b}';

/// One banner for each alert, but one for all the finished turns, and no more than `service` keeps.
/// `notice` is a sentence that is no alert, and when it was said.
pub fn arrange(
    cards: Vec<Card>,
    notice: Option<(Instant, String)>,
    service: BannerService,
    sounds: bool,
) -> Vec<Content> {
    let (finished, others): (Vec<_>, Vec<_>) =
        cards.into_iter().partition(|card| card.kind == State::YourTurn && card.thread.is_some());
    let mut slots: Vec<_> =
        others.into_iter().map(|card| (Slot::Alert(card.key.clone()), vec![card])).collect();
    slots.extend((!finished.is_empty()).then_some((Slot::Finished, finished)));

    let room = GNOME_KEEPS - usize::from(notice.is_some());
    if service == BannerService::Gnome && slots.len() > room {
        let rest = slots.drain(room - 1..).flat_map(|(_, cards)| cards).collect();
        slots.push((Slot::Rest, rest));
    }
    let alerts = slots.into_iter().map(|(slot, cards)| {
        let (headline, body) = match &cards[..] {
            [card] => one(card),
            cards => several(cards),
        };
        Content { slot, headline, body, kind: cards.iter().map(|card| card.kind).max(), sounds, cards }
    });
    let notice = notice.map(|(said, body)| Content {
        slot: Slot::Notice(said),
        headline: "yourturn".to_owned(),
        body,
        kind: None,
        sounds: false,
        cards: Vec::new(),
    });
    alerts.chain(notice).collect()
}

/// The label is in the headline, since GNOME can show that alone.
fn one(card: &Card) -> (String, String) {
    let label = card.label.as_deref();
    match label.filter(|_| card.thread.is_some()) {
        Some(label) => (format!("{}: {}", cut(label, LABEL_WIDTH), card.headline), lines(card.text())),
        None => (card.headline.clone(), lines(card.text().into_iter().chain(label))),
    }
}

fn several(cards: &[Card]) -> (String, String) {
    let what = if cards.iter().all(|card| card.kind == State::YourTurn) { "finished" } else { "need you" };
    let labels: Vec<_> = cards.iter().filter_map(|card| card.label.as_deref()).collect();
    if labels.is_empty() {
        return (format!("{} background coding sessions {what}", cards.len()), String::new());
    }
    let line = |card: &Card| {
        let label = cut(card.label.as_deref().unwrap_or(&card.headline), LABEL_WIDTH);
        let text = card.text().unwrap_or(words::status(card.kind, None));
        format!("{label}: {}", cut(text, LINE_WIDTH / 2))
    };
    let mut listed: Vec<_> = cards.iter().map(line).collect();
    if listed.len() > MOST_LINES {
        let more = listed.drain(MOST_LINES - 1..).len();
        listed.push(format!("and {more} more"));
    }
    (format!("{} sessions {what}: {}", cards.len(), cut(&labels.join(", "), LABEL_WIDTH)), listed.join("\n"))
}

fn lines<'a>(texts: impl IntoIterator<Item = &'a str>) -> String {
    texts.into_iter().map(|text| cut(text, LINE_WIDTH)).collect::<Vec<_>>().join("\n")
}

impl Content {
    /// Daemons such as dunst merge banners that say the same, and closing one then closes both.
    pub(super) fn told_apart_from(mut self, standing: &[Content]) -> Content {
        let (own, others): (Vec<_>, Vec<_>) = standing.iter().partition(|shown| shown.slot == self.slot);
        // It keeps its marks when a twin goes, or it would be shown anew.
        if let Some(own) = own.first().filter(|own| own.headline.trim_end_matches(TWIN_MARK) == self.headline)
        {
            self.headline.clone_from(&own.headline);
        }
        while others.iter().any(|other| other.headline == self.headline && other.body == self.body) {
            self.headline.push(TWIN_MARK);
        }
        self
    }

    /// Whether it is worth showing again to a user who has closed `earlier`.
    pub(super) fn has_news_since(&self, earlier: &Content) -> bool {
        self.cards.iter().any(|card| !earlier.cards.iter().any(|shown| card.continues(shown)))
    }

    pub(super) fn keys(&self) -> Vec<Key> {
        self.cards.iter().map(|card| card.key.clone()).collect()
    }

    /// Each button's id and label.
    pub(super) fn buttons(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        let open =
            if matches!(self.action(Choice::Open), Some(Action::Open(..))) { "Open" } else { "Show list" };
        [(Choice::Open, open), (Choice::Snooze, "Snooze"), (Choice::Dismiss, "Dismiss")]
            .into_iter()
            .filter(|_| !self.cards.is_empty())
            .map(|(choice, label)| (choice.into(), label))
    }

    pub(super) fn action(&self, choice: Choice) -> Option<Action> {
        match (choice, &self.cards[..]) {
            (Choice::Open, [card]) => Some(Action::open_card(card)),
            (Choice::Open, _) => Some(Action::ShowList),
            (_, []) => None,
            (Choice::Snooze, _) => Some(Action::Snooze(self.keys())),
            (Choice::Dismiss, _) => Some(Action::Dismiss(self.keys())),
        }
    }

    /// What takes its message to another surface.
    pub(super) fn failure(&self) -> Event {
        match self.slot {
            Slot::Notice(_) => Event::ListNotice(self.body.clone()),
            _ => Event::Failed(PopUp::Banner, self.keys()),
        }
    }
}
