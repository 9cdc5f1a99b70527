mod brief;
mod checks;
mod conversation;
