//! Every colour.

use aggregator::State;

/// 0xRRGGBB.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Rgb(pub u32);

pub struct Theme {
    pub background: Rgb,
    /// Bars and cards, which lie on the background.
    pub surface: Rgb,
    pub button: Rgb,
    pub line: Rgb,
    pub text: Rgb,
    pub muted: Rgb,
    pub accent: Rgb,
    pub on_accent: Rgb,
    /// For words, which need more contrast than shapes do.
    pub states: Palette,
    pub signs: Palette,
}

/// A colour for each state.
pub struct Palette {
    pub idle: Rgb,
    pub working: Rgb,
    pub stalled: Rgb,
    pub your_turn: Rgb,
    pub failed: Rgb,
    pub needs_input: Rgb,
}

impl Theme {
    pub const LIGHT: Theme = Theme {
        background: Rgb(0xffffff),
        surface: Rgb(0xf8f9fb),
        button: Rgb(0xffffff),
        line: Rgb(0xdadde4),
        text: Rgb(0x181b22),
        muted: Rgb(0x5f6675),
        accent: Rgb(0x4655e0),
        on_accent: Rgb(0xffffff),
        states: Palette {
            idle: Rgb(0x6b7280),
            working: Rgb(0x1f6bd6),
            stalled: Rgb(0x8546d0),
            your_turn: Rgb(0x117d45),
            failed: Rgb(0xcc2f38),
            needs_input: Rgb(0xb45a00),
        },
        signs: Palette::MID_TONES,
    };

    pub const DARK: Theme = Theme {
        background: Rgb(0x17191f),
        surface: Rgb(0x1f222a),
        button: Rgb(0x2b2f3a),
        line: Rgb(0x363a46),
        text: Rgb(0xeceef3),
        muted: Rgb(0x9da4b3),
        accent: Rgb(0x5865ec),
        on_accent: Rgb(0xffffff),
        states: Palette::BRIGHT,
        signs: Palette::BRIGHT,
    };
}

impl Palette {
    const BRIGHT: Palette = Palette {
        idle: Rgb(0x8b92a1),
        working: Rgb(0x62a8ff),
        stalled: Rgb(0xbb95f7),
        your_turn: Rgb(0x48cf8b),
        failed: Rgb(0xff7378),
        needs_input: Rgb(0xf8b042),
    };

    /// These show on light and dark alike, and a tray does not say which it is.
    pub const MID_TONES: Palette = Palette {
        idle: Rgb(0x858c99),
        working: Rgb(0x3b8df5),
        stalled: Rgb(0xa46df0),
        your_turn: Rgb(0x1fa862),
        failed: Rgb(0xf0484f),
        needs_input: Rgb(0xe58500),
    };

    pub fn of(&self, state: State) -> Rgb {
        match state {
            State::Idle => self.idle,
            State::Working => self.working,
            State::Stalled => self.stalled,
            State::YourTurn => self.your_turn,
            State::Failed => self.failed,
            State::NeedsInput => self.needs_input,
        }
    }
}

impl Rgb {
    pub fn channels(self) -> [u8; 3] {
        let [_, red, green, blue] = self.0.to_be_bytes();
        [red, green, blue]
    }

    /// This colour with a `share` of the other, from 0 to 1.
    pub fn mix(self, other: Rgb, share: f32) -> Rgb {
        let (from, to) = (self.0.to_be_bytes(), other.0.to_be_bytes());
        let channel =
            |i: usize| (f32::from(from[i]) * (1.0 - share) + f32::from(to[i]) * share).round() as u8;
        Rgb(u32::from_be_bytes(std::array::from_fn(channel)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// As WCAG 2 defines it.
    fn contrast(a: Rgb, b: Rgb) -> f32 {
        let luminance = |colour: Rgb| {
            let [red, green, blue] =
                colour.channels().map(|c| ((f32::from(c) / 255.0 + 0.055) / 1.055).powf(2.4));
            0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05
        };
        let ratio = luminance(a) / luminance(b);
        ratio.max(ratio.recip())
    }

    #[test]
    fn text_is_legible_in_both_themes() {
        for theme in [Theme::LIGHT, Theme::DARK] {
            let Palette { idle, working, stalled, your_turn, failed, needs_input } = theme.states;
            for ink in [theme.text, theme.muted, idle, working, stalled, your_turn, failed, needs_input] {
                for paper in [theme.background, theme.surface] {
                    assert!(contrast(ink, paper) >= 4.5, "{ink:x?} on {paper:x?}");
                }
            }
            assert!(contrast(theme.on_accent, theme.accent) >= 4.5);
        }
    }
}
