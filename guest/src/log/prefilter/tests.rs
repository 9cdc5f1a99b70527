use regex::RegexBuilder;

use super::Prefilter;

fn ignoring_case(pattern: &str) -> Option<Prefilter> {
    Prefilter::for_pattern(pattern, false, &[])
}

#[test]
fn finds_the_fragment_at_every_offset_and_in_every_spelling() {
    let prefilter = ignoring_case("say \"Quokka\"\\s+x").unwrap();
    for spelling in ["QUOKKA", "quokka", "quo\\u006Bka", "\\u0051uokka", "quo\u{212A}ka"] {
        for before in 0..150 {
            let line = format!("say{}{spelling}x", "-".repeat(before));
            assert!(prefilter.may_match(line.as_bytes()), "{spelling} at {before}");
        }
    }
    assert!(!prefilter.may_match(b"quokk quoxka \\u001b[0m say x"));
}

#[test]
fn it_rules_out_what_lacks_the_required_text() {
    for (pattern, passes, is_ruled_out) in [
        (r"\b(quokka|wombat)\b", "a WomBat", "quokk womba"),
        ("квокка", "КвОККА", "кошка и вомбат"),
        ("квокка", "\\u041a", "\\u044f"),
        ("ΟΔΟΣ", "οδος", "οδη"),
        ("straße", "STRA\u{1E9E}E", "strasse"),
        ("日本語", "日本語", "日本人"),
        ("err(or)?: (disk|net(work)?) full", "err: net full", "err: cpu full"),
        ("[Qq]uokka+", "quokka", "uokka"),
    ] {
        let prefilter = ignoring_case(pattern).expect(pattern);
        assert!(prefilter.may_match(passes.as_bytes()), "{pattern} in {passes}");
        assert!(!prefilter.may_match(is_ruled_out.as_bytes()), "{pattern} in {is_ruled_out}");
    }
}

#[test]
fn a_pattern_with_no_required_text_has_no_prefilter() {
    for pattern in ["cat|", "cat|\\d", "x*", "\\d+"] {
        assert!(ignoring_case(pattern).is_none(), "{pattern}");
    }
    assert!(Prefilter::for_pattern("MASK|dog", false, &["[masked:jwt".into()]).is_none());
}

#[test]
fn a_line_that_holds_a_match_always_passes() {
    const LETTERS: [char; 16] =
        ['k', 'K', '\u{212A}', 's', 'ſ', 'в', 'В', 'ᲀ', 'р', 'Р', 'σ', 'ς', 'Σ', ' ', '"', '🦘'];
    const MARKS: [&str; 10] = ["|", "(", ")", "?", "+", "*", "\\b", ".", "(?-i)", "[kр]"];
    let mut random = fastrand::Rng::with_seed(16);
    let mut matches = 0;
    for _ in 0..1500 {
        let piece = |random: &mut fastrand::Rng| match random.u8(..4) {
            0 => random.choice(MARKS).unwrap().to_owned(),
            _ => random.choice(LETTERS).unwrap().to_string(),
        };
        let pattern: String = (0..random.usize(1..6)).map(|_| piece(&mut random)).collect();
        let case_sensitive = random.bool();
        let regex = RegexBuilder::new(&pattern).case_insensitive(!case_sensitive).build();
        let prefilter = Prefilter::for_pattern(&pattern, case_sensitive, &[]);
        let (Ok(regex), Some(prefilter)) = (regex, prefilter) else { continue };
        for _ in 0..20 {
            let text: String = (0..8).map(|_| random.choice(LETTERS).unwrap()).collect();
            let mut line = "-".repeat(random.usize(..100));
            for character in text.chars() {
                if character == '"' || random.u8(..20) == 0 {
                    let mut units = [0; 2];
                    let units = character.encode_utf16(&mut units).iter();
                    line.extend(units.map(|unit| format!("\\u{unit:04x}")));
                } else {
                    line.push(character);
                }
            }
            if regex.is_match(&text) {
                matches += 1;
                assert!(prefilter.may_match(line.as_bytes()), "{pattern} in {line}");
            }
        }
    }
    assert!(matches > 1000, "only {matches} of the lines match");
}
