//! Every key here is made up, and is put together at run time so that no scanner finds one.

use super::*;

/// Letters and digits that look random.
fn noise(length: usize) -> String {
    let mut random = fastrand::Rng::with_seed(length as u64);
    let mut noise = String::from("a1B2");
    noise.extend((4..length).map(|_| random.alphanumeric()));
    noise
}

fn dashed(words: &str) -> String {
    format!("-----{words} PRIVATE KEY-----")
}

#[test]
fn every_vendors_key_is_masked_whole_wherever_it_stands() {
    for rule in RULES {
        let Shape::Key { min_length, .. } = rule.shape else { continue };
        let key = format!("{}{}", rule.clue, noise(min_length + 3));
        for (before, after) in
            [("", ""), ("é ", "."), ("a\\n", "\\n"), ("K_TOKEN=", " x"), ("%3D", "&")]
        {
            let expected = format!("{before}[masked:{}]{after}", rule.kind);
            assert_eq!(masked(&format!("{before}{key}{after}")), expected);
        }
    }
}

#[test]
fn the_value_is_masked_and_what_stands_around_it_is_kept() {
    let jwt = format!("eyJ{}.eyJ{}.{}", noise(17), noise(30), noise(43));
    let long = noise(900);
    for (template, value, kind) in [
        ("Cookie: id=§; path=/", &*jwt, "jwt"),
        ("Authorization: Bearer §", &jwt, "jwt"),
        ("-H 'Authorization: Bearer §' x", "abc123def", "authorization"),
        (r#"{"authorization": "Basic §"}"#, "dXNlcjpwYXNz", "authorization"),
        ("send Bearer § with it", &noise(24), "token"),
        ("psql postgres://app:§@db/shop", "p@ss#word", "password"),
        ("redis://:§@cache:6379", "swordfish", "password"),
        ("https://aws:§@host/simple", &long, "password"),
        ("export DEPLOY_TOKEN=§ && make", "swordfish", "token"),
        ("DB_PASSWORD=§\nDB_USER=app", "12345678", "password"),
        ("DB_PASSWORD='§'", "correct horse battery", "password"),
        ("DB_PASS=§", "a&b!c#d$", "password"),
        ("JWT_SECRET=\"§\"", "my-secret-phrase", "secret"),
        ("aws_secret_access_key = §", &format!("/{}", noise(39)), "key"),
        ("  password: §", "hunter2x", "password"),
        (r#"{\"client_secret\":\"§\"}"#, "9fceb02d0ae598e95dc9", "secret"),
        ("const API_TOKEN: &str = \"§\";", "swordfish", "token"),
        ("env['APP_SECRET'] = '§'", "swordfish", "secret"),
        ("login --password § --user me", "Passw0rd1", "password"),
        ("https://host/?access_token=§&page=2", &noise(20), "token"),
        ("-H 'X-Api-Key: §'", &noise(20), "key"),
        ("//registry/:_authToken=§", &long, "token"),
    ] {
        let expected = template.replace('§', &format!("[masked:{kind}]"));
        assert_eq!(masked(&template.replace('§', value)), expected);
        assert_eq!(masked(&expected), expected, "a marker is no secret");
    }
}

#[test]
fn hashes_ids_and_code_are_no_secrets() {
    for text in [
        "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "CACHE_KEY=9fceb02d0ae598e95dc970b74767f19372d61af8",
        "session 5d0c0de5-0000-4000-8000-000000000001, call toolu_01A9bC3dE5fG7hI9jK1lM3nO",
        "task-9fceb02d0ae598e95dc970b74767f19372d61af8",
        "npm_config_user_agent_and_a_long_tail_of_words",
        "sk-ant-your-key-goes-right-here",
        "ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx",
        "cursor eyJwYWdlIjoyLCJzaXplIjo1MH0.",
        "GITHUB_TOKEN=$TOKEN_2 NPM_TOKEN=${NPM_TOKEN} API_TOKEN= make build2",
        "GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}",
        "API_TOKEN=<your token> API_KEY=your_api_key_here",
        "API_TOKEN=os.environ['API_TOKEN']",
        "API_KEY = process.env.API_KEY_2 ?? fallback",
        "const ENV_TOKEN = \"GITHUB_TOKEN\";",
        "token = lexer.next_token(); let secret = base64Decode(s); Token::Word2",
        "accessToken: accessToken2, password: string, token: Optional[str]",
        "max_tokens=100000 MAX_TOKEN=100000 eos_token=\"</s>\"",
        "\"password\": \"Password must have 8 characters\"",
        "CLIENT_SECRET=/run/secrets/client.json",
        "<li key=\"item1234\"> sortKey: 'name2desc'",
        "Authorization: Bearer ${token}, `Authorization: Bearer <token>`",
        "Authorization: Bearer YOUR_TOKEN, or Bearer authentication",
        "headers.authorization = buildHeader2(user)",
        "postgres://user:password@host/db postgres://app:${DB_PASSWORD}@db",
        "http://localhost:3000?to=a@b.c ssh://git@host:22/repo",
    ] {
        assert_eq!(masked(text), text);
    }
}

#[test]
fn a_private_key_is_masked_from_either_of_its_ends() {
    let [begin, end] = [dashed("BEGIN RSA"), dashed("END RSA")];
    let lines = [noise(64), noise(65), "Zm9v==".into()];
    for separator in ["\n", "\\n", "\n    12→", "\n+", "\"\n    \""] {
        let body = lines.join(separator);
        let cut_body = lines[..2].join(separator);
        for text in [
            format!("{begin}{separator}{body}{separator}{end}"),
            format!("{begin}{separator}{cut_body}"),
            format!("{body}{separator}{end}"),
        ] {
            let masked = masked(&text);
            assert!(lines.iter().all(|line| !masked.contains(&line[..4])), "{masked}");
            assert_eq!(masked.matches("[masked:private-key]").count(), 1, "{masked}");
        }
    }
    let code = format!("pem.replace('{begin}', '').replace('{end}', '')");
    assert_eq!(masked(&code), code);
}

#[test]
fn an_argument_is_judged_with_its_name() {
    assert_eq!(masked_member("password", "hunter2x"), "[masked:password]");
    assert_eq!(
        masked_member("Authorization", "Basic dXNlcjpwYXNz"),
        "Basic [masked:authorization]"
    );
    assert_eq!(masked_member("user", "hunter2x"), "hunter2x");
    assert_eq!(masked_member("page_token", "next"), "next");
}

#[test]
fn any_mix_of_clues_and_characters_is_survived_and_masked_once() {
    let marks =
        ["=", ":", " ", "\"", "'", "\\", "@", ".", "é", "😀", "\n", "-----", "BEGIN ", "END "];
    let mut random = fastrand::Rng::with_seed(14);
    for _ in 0..5000 {
        let mut text = String::new();
        for _ in 0..random.usize(..12) {
            match random.u8(..4) {
                0 => text.push_str(RULES[random.usize(..RULES.len())].clue),
                1 => text.push_str(&noise(random.usize(4..220))),
                _ => text.push_str(marks[random.usize(..marks.len())]),
            }
        }
        assert_eq!(masked(&text) != text, has_secret(&text), "{text}");
    }
}
