//! The tokens of users other than the owner. Only their hashes are kept.
//!
//! A token is 256 random bits, so a fast hash is enough, and the time that a look-up takes tells
//! nothing about it.

use jiff::Timestamp;

use super::{OWNER, Store, sha256};
use crate::{ErrorKind, Result};

const MAX_NAME_CHARS: usize = 128;

/// Lets people and secret scanners tell what a token is.
const PREFIX: &str = "subwatch_";

/// A user who has a token.
pub struct Holder {
    pub user: String,
    /// Microseconds since the epoch.
    pub created_at: i64,
}

impl Store {
    pub(crate) fn add_token(&self, user: &str) -> Result<String> {
        check_user(user)?;
        if user == OWNER {
            return Err(ErrorKind::InvalidArgument.because(
                "the name owner is taken: its token is MCP_AUTH_TOKEN, or the one that \
                 `subwatch serve` prints. Choose another name.",
            ));
        }
        let token = format!("{PREFIX}{}", secret()?);
        let holder = Holder { user: user.into(), created_at: Timestamp::now().as_microsecond() };
        if self.backend()?.add_token(&holder, &sha256(&token))? {
            return Ok(token);
        }
        Err(ErrorKind::InvalidArgument.because(format!(
            "{user} has a token already. To replace it, run `subwatch token revoke {user}` first."
        )))
    }

    /// The user's journal and sessions stay, and a new token of that name reaches them.
    pub(crate) fn revoke_token(&self, user: &str) -> Result<()> {
        check_user(user)?;
        if self.backend()?.remove_token(user)? {
            return Ok(());
        }
        Err(ErrorKind::NotFound
            .because(format!("{user} has no token. Run `subwatch token list` to see who has.")))
    }

    pub(crate) fn token_holders(&self) -> Result<Vec<Holder>> {
        self.backend()?.token_holders()
    }

    pub(crate) fn user_of_token(&self, token: &str) -> Result<Option<String>> {
        if !token.starts_with(PREFIX) {
            return Ok(None);
        }
        self.backend()?.user_of_token(&sha256(token))
    }
}

/// 256 random bits, in hexadecimal.
pub fn secret() -> Result<String> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).map_err(|error| {
        ErrorKind::Internal.because(format!("the system gave no random bytes: {error}."))
    })?;
    Ok(hex::encode(bytes))
}

pub fn check_user(name: &str) -> Result<()> {
    if (1..=MAX_NAME_CHARS).contains(&name.chars().count()) && !name.contains(char::is_control) {
        return Ok(());
    }
    Err(ErrorKind::InvalidArgument.because(format!(
        "that is no user's name. Pass 1 to {MAX_NAME_CHARS} characters, with no control \
         characters."
    )))
}
