use super::Quoter::{Masking, Verbatim};
use super::*;

#[test]
fn cuts_count_characters() {
    assert_eq!(&*Masking.head("상태는 좋다", 6), "상태는 좋다");
    assert_eq!(&*Masking.head("상태는 좋다", 3), "상태…");
    assert_eq!(&*Masking.one_line("  two\n\n words ", 20), "two words");
    assert_eq!(&*Masking.one_line(&*format!("a{}b", " ".repeat(50)), 10), "a b");
    assert_eq!(&*Masking.ends("/a/very/long/path/main.rs", 16), "/a/very/…main.rs");
    assert_eq!(&*around("one two\nthree four five", 8..13, 4), "…two three fou…");
}

#[test]
fn pages_join_up_to_the_whole_text() {
    let pages = [0, 2, 4].map(|offset| Verbatim.page("añb¢d", offset, 2));
    let pages = pages.map(|page| (page.content.to_string(), page.is_cut));
    assert_eq!(pages, [("añ".into(), true), ("b¢".into(), true), ("d".into(), false)]);
}

/// Whatever the place of a cut, it gives what a cut of the text that was masked whole gives.
#[test]
fn masking_comes_before_every_cut() {
    let noise = |length: usize| "Zq7Kd2Wm9Xv4".repeat(length / 12);
    let end_of_key = ["-----END", "PRIVATE KEY-----"].join(" ");
    for secret in [
        format!("{}_{}", "ghp", noise(36)),
        format!("https://app:{}@host", noise(600)),
        format!("eyJ{}.{}.{}", noise(400), noise(60), noise(24)),
        format!("{}{end_of_key}", format!("{}\n", noise(60)).repeat(12)),
        "DB_PASSWORD='correct horse battery staple'".into(),
    ] {
        let text = format!("{}{secret}{}", "- - ".repeat(8), " and so on".repeat(40));
        let masked = secrets::masked(&text);
        assert!(!masked.contains("Zq7") && !masked.contains("horse"), "{masked}");
        for max in 1..120 {
            assert_eq!(Masking.head(&*text, max), Verbatim.head(&*masked, max));
            assert_eq!(Masking.one_line(&*text, max), Verbatim.one_line(&*masked, max));
            assert_eq!(Masking.ends(&text, max), Verbatim.ends(&masked, max));
            let page = Masking.page(&*text, max, 7).content;
            assert_eq!(page, Verbatim.page(&*masked, max, 7).content);
        }
    }
}
