//! Reading and checking one agent's work.

mod brief;
mod conversation;
mod last_checks;
mod todo;

#[cfg(test)]
mod tests;
