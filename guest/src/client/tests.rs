//! What clients make of their lines, and what the transcript makes of that.

mod background;
mod busy_writers;
mod calls;
mod codex_stream;
mod conformance;
mod context_window;
mod copilot;
mod costs;
mod endings;
mod events;
mod gemini;
mod ledger;
mod loops;
mod opencode;
mod pi;
mod processes;
mod prompts;
mod qwen;
mod recognition;
mod scripts;
mod teams;
mod threads;
mod windows_paths;
