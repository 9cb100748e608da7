//! Follows the user from one graphical login to the next, and back when that one ends first.

use super::system::{Vitals, vitals};
use crate::system::login::Login;

#[derive(Default)]
pub struct Logins {
    /// The most recent is last.
    earlier: Vec<Login>,
}

const MOST_EARLIER: usize = 4;

impl Logins {
    /// Whether the monitor should move to `login`, in which the user has started the program.
    pub async fn calls_for_a_move(login: &Login) -> bool {
        let here = Login::here();
        is_better(vitals(login).await, vitals(&here).await, here.is_same_desktop(login))
    }

    /// The last of the earlier logins that is still there.
    pub async fn way_back(&mut self) -> Option<Login> {
        while let Some(login) = self.earlier.pop() {
            if vitals(&login).await.display_answers {
                return Some(login);
            }
        }
        None
    }

    pub fn enter(&mut self, login: &Login) {
        let here = Login::here();
        self.earlier.retain(|earlier| *earlier != here && earlier != login);
        self.earlier.push(here);
        self.earlier.drain(..self.earlier.len().saturating_sub(MOST_EARLIER));
        login.enter();
    }
}

/// A shell in tmux can have the variables of a login that ended long ago, and must not lead the monitor there.
fn is_better(there: Vitals, here: Vitals, is_same_desktop: bool) -> bool {
    there.display_answers && (there > here || (there.is_whole && !is_same_desktop))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_monitor_moves_only_to_a_login_that_is_alive_and_no_worse() {
        let alive = Vitals { display_answers: true, is_whole: true, variables: 6 };
        let (ended, stale) =
            (Vitals { display_answers: false, ..alive }, Vitals { is_whole: false, ..alive });
        for (case, there, here, is_same_desktop, moves) in [
            ("a first login", alive, Vitals::default(), false, true),
            ("a second login beside the first", alive, alive, false, true),
            ("a new login with the old one's names", alive, stale, true, true),
            ("a monitor that a timer started", alive, Vitals { variables: 2, ..alive }, true, true),
            ("the same login", alive, alive, true, false),
            ("SSH", Vitals::default(), alive, false, false),
            ("an old shell whose display has ended", ended, ended, false, false),
            ("an old shell whose display is now another's", stale, alive, false, false),
        ] {
            assert_eq!(is_better(there, here, is_same_desktop), moves, "{case}");
        }
    }
}
