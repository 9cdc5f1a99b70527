//! How large an agent's context window is. Few logs say, so it is mostly assumed.

use crate::notes::WindowBasis;
use crate::price::Price;
use crate::transcript::WindowSigns;

/// The sizes that windows come in, for when neither the log nor the price file fits.
const SMALL: u64 = 200_000;
const LARGE: u64 = 1_000_000;

/// A client compacts a window when it is at least this full.
const FULL_PERCENT: u64 = 75;

#[derive(Clone, Copy)]
pub struct WindowSize {
    pub tokens: u64,
    /// `None` if the log states it.
    pub assumed_by: Option<WindowBasis>,
}

/// One size for all of an agent's phases. `stated` is the size that the log gives for its model.
pub fn of(signs: WindowSigns, stated: Option<u64>, price: Option<Price>) -> WindowSize {
    let assumed = |tokens, basis| WindowSize { tokens, assumed_by: Some(basis) };
    let stated = stated.or(signs.chosen);
    let was_full_as_small = signs.full_at.is_some_and(|it| it >= SMALL / 100 * FULL_PERCENT);
    if was_full_as_small
        && signs.peak.max(signs.full_at.unwrap_or(0)) <= SMALL
        && stated != Some(SMALL)
    {
        return assumed(SMALL, WindowBasis::Compaction);
    }
    if let Some(tokens) = stated {
        return WindowSize { tokens, assumed_by: None };
    }
    let fits = |tokens: &u64| *tokens >= signs.peak;
    let listed = price.into_iter().flat_map(|it| [it.default_context_window, it.context_window]);
    match listed.flatten().find(fits) {
        Some(tokens) => assumed(tokens, WindowBasis::PriceList),
        None => assumed(
            [SMALL, LARGE].into_iter().find(fits).unwrap_or(signs.peak),
            WindowBasis::UsualSizes,
        ),
    }
}
