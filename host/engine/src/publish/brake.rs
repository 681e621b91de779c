//! Keeps packages from starting once another has failed.

use std::{
    cell::Cell,
    sync::{Mutex, MutexGuard},
};

/// One for the whole run.
#[derive(Default)]
pub struct Brake(Mutex<bool>);

/// A package's hold on the [`Brake`].
pub struct Lever<'a> {
    brake: &'a Brake,
    held: Cell<Option<MutexGuard<'a, bool>>>,
}

impl Brake {
    pub fn lever(&self) -> Lever<'_> {
        Lever { brake: self, held: Cell::default() }
    }

    /// Waits while a lever is held.
    pub fn is_on(&self) -> bool {
        *self.lock()
    }

    fn lock(&self) -> MutexGuard<'_, bool> {
        self.0.lock().expect("no thread panics")
    }
}

impl Lever<'_> {
    /// Makes the others wait. A command has failed, and that may yet turn out to be no failure of
    /// the run: the registry may have the version, or ask for another try.
    pub fn hold(&self) {
        self.held.set(Some(self.held.take().unwrap_or_else(|| self.brake.lock())));
    }

    pub fn let_go(&self) {
        self.held.take();
    }

    pub fn pull(&self) {
        *self.held.take().unwrap_or_else(|| self.brake.lock()) = true;
    }
}
