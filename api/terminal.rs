//! What must not reach a terminal, for the command lines of both sides.

use alloc::format;
use alloc::string::String;

/// Controls, the marks that change the direction of text, and the separators of lines.
pub fn steers_a_terminal(character: char) -> bool {
    character.is_control()
        || matches!(
            character,
            '\u{061C}' | '\u{200E}' | '\u{200F}' | '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}'
        )
}

/// The text with each such character as `\uXXXX`. Compact JSON then still holds the same value.
pub fn escaped_for_a_terminal(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if steers_a_terminal(character) {
            escaped += &format!("\\u{:04x}", u32::from(character));
        } else {
            escaped.push(character);
        }
    }
    escaped
}
