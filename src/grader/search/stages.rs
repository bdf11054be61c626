//! Steps a search through its stages, and counts the inputs that each stage draws.

pub struct Stages<T> {
    /// The last one is the current stage.
    remaining: Vec<T>,
    has_started: bool,
    draws: usize,
}

impl<T> Stages<T> {
    /// The stages are taken from the last to the first.
    pub fn new(remaining: Vec<T>) -> Self {
        Self { remaining, has_started: false, draws: 0 }
    }

    /// Starts the next stage. Returns false if there is none.
    pub fn advance(&mut self) -> bool {
        if std::mem::replace(&mut self.has_started, true) {
            self.remaining.pop();
        }
        self.draws = 0;
        !self.remaining.is_empty()
    }

    pub fn current(&self) -> Option<&T> {
        self.remaining.last()
    }

    /// The current stage and the size of its next input, unless it has already drawn `most_draws` inputs.
    pub fn draw(&mut self, most_draws: usize, sizes: &[usize]) -> Option<(&T, usize)> {
        let stage = self.remaining.last().filter(|_| self.draws < most_draws)?;
        let size = sizes[self.draws % sizes.len()];
        self.draws += 1;
        Some((stage, size))
    }

    /// Makes the current stage draw no more inputs.
    pub fn stop_drawing(&mut self) {
        self.draws = usize::MAX;
    }
}
