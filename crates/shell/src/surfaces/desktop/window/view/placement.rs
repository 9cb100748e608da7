//! Where the windows go, so that the panel never covers the list. Lengths are logical pixels from the top
//! left of the primary screen.

use serde::{Deserialize, Serialize};

use crate::surfaces::desktop::draw::{Point, Rect};

/// Every alert has the same size, so the buttons never move.
pub const PANEL: Rect = Rect::new(0.0, 0.0, 500.0, 132.0);
pub const LIST: Rect = Rect::new(0.0, 0.0, 860.0, 560.0);
pub const SMALLEST_LIST: Rect = Rect::new(0.0, 0.0, 520.0, 340.0);

const MARGIN: f32 = 12.0;
/// About as tall as the systems make it.
const TITLE_BAR: f32 = 32.0;

/// A place for the panel. The first is clear of most systems' banners, and of a prompt being typed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Spot {
    #[default]
    Top,
    TopLeft,
    TopRight,
    BottomRight,
    BottomLeft,
}

/// What the list leaves for the panel.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Room {
    At(Spot),
    None,
}

impl Spot {
    /// `usable` is the screen without the desktop's own bars.
    pub fn area(self, usable: Rect) -> Rect {
        let mut free = usable.inset(MARGIN, MARGIN);
        let mut band = match self {
            Spot::Top | Spot::TopLeft | Spot::TopRight => free.cut_top(PANEL.height),
            Spot::BottomRight | Spot::BottomLeft => free.cut_bottom(PANEL.height),
        };
        match self {
            Spot::Top => band.centred(PANEL.width, PANEL.height),
            Spot::TopLeft | Spot::BottomLeft => band.cut_left(PANEL.width),
            Spot::TopRight | Spot::BottomRight => band.cut_right(PANEL.width),
        }
    }
}

impl Room {
    pub fn beside(list: Rect, usable: Rect) -> Room {
        let spots = [Spot::Top, Spot::TopLeft, Spot::TopRight, Spot::BottomRight, Spot::BottomLeft];
        spots.into_iter().find(|spot| spot.area(usable).within(list).is_none()).map_or(Room::None, Room::At)
    }
}

impl Default for Room {
    fn default() -> Room {
        Room::At(Spot::default())
    }
}

/// The top left of the list's frame: in the middle, or as far below that as clears the panel, if it fits.
pub fn list_corner(usable: Rect) -> Point {
    let frame = usable.centred(LIST.width, LIST.height + TITLE_BAR);
    let below_panel = Spot::Top.area(usable).bottom() + MARGIN;
    let y = if below_panel + frame.height <= usable.bottom() { frame.y.max(below_panel) } else { frame.y };
    (frame.x.max(usable.x), y.max(usable.y))
}

/// AppKit measures upwards, from the bottom left of the primary screen.
#[cfg(any(target_os = "macos", test))]
pub fn from_appkit(area: Rect, primary_height: f32) -> Rect {
    Rect { y: primary_height - area.bottom(), ..area }
}

#[cfg(test)]
mod tests {
    use super::*;

    const XFCE: Rect = Rect::new(0.0, 33.0, 1280.0, 767.0);

    #[test]
    fn a_list_that_has_just_opened_leaves_the_panel_its_place() {
        // A 14-inch MacBook Pro with its Dock, and Windows at 1920 by 1080 with its taskbar.
        let macbook = from_appkit(Rect::new(0.0, 76.0, 1512.0, 868.0), 982.0);
        assert_eq!(Spot::Top.area(macbook), Rect::new(506.0, 50.0, 500.0, 132.0));
        for usable in [XFCE, macbook, Rect::new(0.0, 0.0, 1920.0, 1032.0)] {
            let (x, y) = list_corner(usable);
            let frame = Rect::new(x, y, LIST.width, LIST.height + TITLE_BAR);
            assert_eq!((frame.within(usable), Room::beside(frame, usable)), (Some(frame), Room::default()));
        }
    }

    #[test]
    fn the_panel_moves_aside_for_the_list() {
        for (list, room) in [
            (Rect::new(600.0, 40.0, 600.0, 400.0), Room::At(Spot::TopLeft)),
            (Rect::new(100.0, 40.0, 860.0, 560.0), Room::At(Spot::BottomRight)),
            (Rect::new(1300.0, 0.0, 860.0, 560.0), Room::At(Spot::Top)),
            (XFCE, Room::None),
        ] {
            assert_eq!(Room::beside(list, XFCE), room, "beside {list:?}");
        }
    }
}
