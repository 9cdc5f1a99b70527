//! What counts as a secret. To teach subwatch another vendor's keys, add a row.

pub struct Rule {
    /// What its marker calls it.
    pub kind: &'static str,
    /// The text that gives it away, of three bytes or more.
    pub clue: &'static str,
    pub shape: Shape,
}

#[derive(Clone, Copy)]
pub enum Shape {
    /// The clue is a prefix. At least so many letters, digits and `marks` follow.
    Key {
        min_length: usize,
        marks: &'static str,
    },
    /// Three parts in base64, with dots between them.
    WebToken,
    UrlPassword,
    /// A token follows, with no name before it.
    Bearer,
    /// The clue names a header, whose value may begin with a scheme.
    Authorization,
    /// The clue ends a name, and a value is given to that name.
    NamedValue,
    /// The clue ends the line before a key's base64, or the line after it.
    PrivateKey,
}

impl Rule {
    /// Such a rule's clue is written in small letters.
    pub const fn ignores_case(&self) -> bool {
        matches!(self.shape, Shape::Bearer | Shape::Authorization | Shape::NamedValue)
    }
}

const fn rule(kind: &'static str, clue: &'static str, shape: Shape) -> Rule {
    Rule { kind, clue, shape }
}

const fn key(kind: &'static str, clue: &'static str, min: usize, marks: &'static str) -> Rule {
    rule(kind, clue, Shape::Key { min_length: min, marks })
}

/// Of rules that fit at one place, the first wins. There is room for 64.
pub const RULES: &[Rule] = &[
    key("anthropic-key", "sk-ant-", 20, "-_"),
    key("openai-key", "sk-proj-", 20, "-_"),
    key("openai-key", "sk-svcacct-", 20, "-_"),
    key("openai-key", "sk-admin-", 20, "-_"),
    key("openrouter-key", "sk-or-v1-", 32, ""),
    key("api-key", "sk-", 32, ""),
    key("github-token", "ghp_", 20, ""),
    key("github-token", "gho_", 20, ""),
    key("github-token", "ghu_", 20, ""),
    key("github-token", "ghs_", 20, ""),
    key("github-token", "ghr_", 20, ""),
    key("github-token", "github_pat_", 22, "_"),
    key("gitlab-token", "glpat-", 20, "-_."),
    key("aws-key", "AKIA", 16, ""),
    key("aws-key", "ASIA", 16, ""),
    key("google-key", "AIza", 30, "-_"),
    key("google-token", "ya29.", 30, "-_."),
    key("google-secret", "GOCSPX-", 20, "-_"),
    key("slack-token", "xoxb-", 20, "-"),
    key("slack-token", "xoxp-", 20, "-"),
    key("slack-token", "xoxa-", 20, "-"),
    key("slack-token", "xoxs-", 20, "-"),
    key("slack-token", "xapp-", 20, "-"),
    key("slack-webhook", "hooks.slack.com/services/", 30, "/"),
    key("stripe-key", "sk_live_", 16, ""),
    key("stripe-key", "sk_test_", 16, ""),
    key("stripe-key", "rk_live_", 16, ""),
    key("webhook-secret", "whsec_", 24, "+/"),
    key("npm-token", "npm_", 36, ""),
    key("pypi-token", "pypi-AgE", 40, "-_"),
    key("rubygems-key", "rubygems_", 48, ""),
    key("docker-token", "dckr_pat_", 20, "-_"),
    key("huggingface-token", "hf_", 30, ""),
    key("groq-key", "gsk_", 40, ""),
    key("xai-key", "xai-", 40, ""),
    key("perplexity-key", "pplx-", 40, ""),
    key("sendgrid-key", "SG.", 60, "-_."),
    key("digitalocean-token", "dop_v1_", 60, ""),
    key("shopify-token", "shpat_", 32, ""),
    key("supabase-key", "sb_secret_", 20, "-_"),
    key("linear-key", "lin_api_", 32, ""),
    key("vault-token", "hvs.", 24, "-_"),
    key("age-key", "AGE-SECRET-KEY-", 50, ""),
    rule("jwt", "eyJ", Shape::WebToken),
    rule("private-key", "PRIVATE KEY", Shape::PrivateKey),
    rule("password", "://", Shape::UrlPassword),
    rule("authorization", "authorization", Shape::Authorization),
    rule("token", "bearer ", Shape::Bearer),
    rule("token", "token", Shape::NamedValue),
    rule("secret", "secret", Shape::NamedValue),
    rule("password", "password", Shape::NamedValue),
    rule("password", "passwd", Shape::NamedValue),
    rule("password", "passphrase", Shape::NamedValue),
    rule("password", "_pass", Shape::NamedValue),
    rule("password", "_pwd", Shape::NamedValue),
    rule("key", "key", Shape::NamedValue),
];

/// Most names that end in `key` are those of maps and caches. With one of these before it, the key
/// opens something.
pub const KINDS_OF_KEY: [&str; 10] = [
    "api",
    "access",
    "secret",
    "private",
    "auth",
    "encryption",
    "signing",
    "master",
    "account",
    "license",
];

/// A value that holds one of these shows where a secret would go.
pub const PLACEHOLDER_WORDS: [&str; 9] =
    ["your", "example", "xxxx", "placeholder", "redacted", "changeme", "dummy", "...", "***"];
