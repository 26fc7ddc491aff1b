//! Where long work can be watched and stopped.
//!
//! The loops that can run for long call [`checkpoint`]. It does nothing unless the crate is built for
//! Python, whose binding listens, and stops the work by unwinding. In JavaScript a worker is ended instead.

/// Notes that about `work` outcomes were visited, or are about to be.
#[inline(always)]
pub(crate) fn checkpoint(_work: usize) {
    #[cfg(feature = "python")]
    listening::count(_work);
}

/// Tells a listener how far the work has got.
#[inline(always)]
pub(crate) fn reached(_progress: f64) {
    #[cfg(feature = "python")]
    listening::tell(Some(_progress));
}

#[cfg(feature = "python")]
pub(crate) mod listening {
    use std::cell::Cell;

    /// Is called now and then, with the progress if there is news of it.
    pub(crate) type Listener = Box<dyn FnMut(Option<f64>)>;

    /// The work between two calls of the listener.
    const STRIDE: usize = 20_000;

    thread_local! {
        static WORK: Cell<usize> = const { Cell::new(0) };
        static LISTENER: Cell<Option<Listener>> = const { Cell::new(None) };
    }

    /// Sets or removes this thread's listener.
    pub(crate) fn listen(listener: Option<Listener>) {
        LISTENER.set(listener);
    }

    #[inline]
    pub(super) fn count(work: usize) {
        WORK.set(WORK.get() + work);
        if WORK.get() >= STRIDE {
            WORK.set(0);
            tell(None);
        }
    }

    /// The listener is taken out while it runs, so it may start other work that has its own.
    #[cold]
    pub(super) fn tell(progress: Option<f64>) {
        if let Some(mut listener) = LISTENER.take() {
            listener(progress);
            LISTENER.set(Some(listener));
        }
    }
}
