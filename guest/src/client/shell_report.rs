//! How Gemini CLI reports a command, and so does Qwen Code, which began as a fork of it.
//!
//! ```text
//! Command: make            only from Qwen Code, as are the lines that say (none)
//! Output: what it printed
//! Error: (none)
//! Exit Code: 2             Gemini CLI leaves it out for 0
//! Signal: (none)
//! Process Group PGID: 48
//! ```

use super::usual_tools::{Command, Printed};

/// How the report of a command begins that the client ended for taking too long.
const TIMEOUT_STARTS: [&str; 2] = ["Command was automatically cancelled", "Command timed out"];

/// A shell adds the number of a signal to this, for the exit code of a command that it killed.
const SIGNAL_BASE: i64 = 128;

pub fn read(text: &str) -> Printed<'_> {
    let text = unwrapped(text);
    let Some((mut rest, _)) = text.rsplit_once("\nProcess Group PGID: ") else {
        return Printed { output: text, command: Command::Unknown };
    };
    take_last_line(&mut rest, "Background PIDs: ");
    let signal = take_last_line(&mut rest, "Signal: ").filter(|signal| *signal != "(none)");
    let exit_code = take_last_line(&mut rest, "Exit Code: ");
    let exit_code = match (signal, exit_code) {
        (Some(signal), _) => signal.parse::<u8>().ok().map(|it| SIGNAL_BASE + i64::from(it)),
        (None, Some(code)) => code.parse().ok(),
        (None, None) => Some(0),
    };
    let rest = rest.strip_suffix("\nError: (none)").unwrap_or(rest);
    let after_heading = || Some(rest.split_once("\nOutput: ")?.1);
    let output = rest.strip_prefix("Output: ").or_else(after_heading).unwrap_or(rest);
    Printed { output, command: exit_code.map_or(Command::Unknown, Command::Exited) }
}

/// The clients call such a command a success.
pub fn tells_of_failure(text: &str) -> bool {
    let Printed { output, command } = read(text);
    let is_timeout = || TIMEOUT_STARTS.iter().any(|start| output.starts_with(start));
    command.has_failed() || (command == Command::Unknown && is_timeout())
}

fn unwrapped(text: &str) -> &str {
    let text = text.strip_prefix("<untrusted_context>\n").unwrap_or(text);
    text.strip_suffix("\n</untrusted_context>").unwrap_or(text)
}

/// Takes off the last line if it has this label, and returns its value.
fn take_last_line<'t>(text: &mut &'t str, label: &str) -> Option<&'t str> {
    let (before, last_line) = text.rsplit_once('\n')?;
    let value = last_line.strip_prefix(label)?;
    *text = before;
    Some(value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_output_and_the_exit_code_are_told_from_the_rest() {
        let long_form = "Command: make\nDirectory: (root)\nOutput: Exit Code: 9\nError: (none)\n\
                         Exit Code: 0\nSignal: (none)\nBackground PIDs: 7\nProcess Group PGID: 7";
        for (text, output, command) in [
            ("Output: a\nb\nProcess Group PGID: 4", "a\nb", Command::Exited(0)),
            (
                "<untrusted_context>\nOutput: no\nExit Code: 3\nProcess Group PGID: 4\n\
                 </untrusted_context>",
                "no",
                Command::Exited(3),
            ),
            ("Output: a\nSignal: 9\nProcess Group PGID: 4", "a", Command::Exited(137)),
            ("Output: a\nExit Code: (none)\nProcess Group PGID: 4", "a", Command::Unknown),
            (long_form, "Exit Code: 9", Command::Exited(0)),
            ("It is in the background.", "It is in the background.", Command::Unknown),
        ] {
            let printed = read(text);
            assert_eq!((printed.output, printed.command), (output, command), "{text}");
        }
    }

    #[test]
    fn a_timeout_is_a_failure_and_output_that_only_speaks_of_one_is_not() {
        assert!(tells_of_failure("Command timed out after 5000ms before it could complete."));
        assert!(!tells_of_failure("Output: Command timed out\nProcess Group PGID: 4"));
    }
}
