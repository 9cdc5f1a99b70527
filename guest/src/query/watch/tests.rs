mod board;
mod hook;
mod until;
