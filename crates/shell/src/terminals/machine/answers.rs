//! Recent answers, so that many who have the same question ask it once.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

/// Nobody accepts an answer that is older.
const KEPT: Duration = Duration::from_secs(30);

pub struct Answers<Q, A>(Mutex<Vec<(Q, Slot<A>)>>);

/// Empty while the question is out. Then it has the answer, and when that came.
type Slot<A> = Arc<OnceLock<(Option<A>, Instant)>>;

impl<Q: Clone + PartialEq, A: Clone> Answers<Q, A> {
    pub const fn new() -> Self {
        Answers(Mutex::new(Vec::new()))
    }

    /// Waits for a question that is already out, and holds up no other. With a `max_age` of zero it
    /// neither uses an answer nor keeps one.
    pub fn get(&self, question: &Q, max_age: Duration, ask: impl FnOnce() -> Option<A>) -> Option<A> {
        if max_age.is_zero() {
            return ask();
        }
        let slot = {
            let mut slots = self.0.lock();
            slots.retain(|(asked, slot)| {
                let limit = if asked == question { max_age } else { KEPT };
                slot.get().is_none_or(|(_, came)| came.elapsed() < limit)
            });
            match slots.iter().find(|(asked, _)| asked == question) {
                Some((_, slot)) => slot.clone(),
                None => slots.push_mut((question.clone(), Slot::default())).1.clone(),
            }
        };
        slot.get_or_init(|| (ask(), Instant::now())).0.clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_serves_the_same_question_while_it_is_young_enough() {
        let (answers, long) = (Answers::new(), Duration::from_secs(3600));
        assert_eq!(answers.get(&'a', long, || Some(1)), Some(1));
        assert_eq!(answers.get(&'a', long, || Some(2)), Some(1));
        assert_eq!(answers.get(&'a', Duration::ZERO, || Some(3)), Some(3));
        std::thread::sleep(Duration::from_millis(2));
        assert_eq!(answers.get(&'a', Duration::from_millis(1), || Some(4)), Some(4));
        // A terminal that does not answer is not asked again for each of its panes.
        assert_eq!(answers.get(&'b', long, || None), None);
        assert_eq!(answers.get(&'b', long, || Some(5)), None);
    }
}
