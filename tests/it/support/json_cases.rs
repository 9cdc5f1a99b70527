//! Seeded texts that are JSON, or nearly. They hold no LF, no lone surrogate and no invalid UTF-8,
//! which are where a log reader differs from serde_json on purpose.

use fastrand::Rng;

const IN_STRINGS: [&str; 16] = [
    "a",
    "type",
    " ",
    "é",
    "😀",
    "\\n",
    "\\t",
    "\\r",
    "\\b",
    "\\f",
    "\\\"",
    "\\\\",
    "\\/",
    "\\u0074",
    "\\u20AC",
    "plain text of some length, ",
];
const SCALARS: [&str; 10] = [
    "null",
    "true",
    "false",
    "0",
    "-0.0",
    "17",
    "-3.25",
    "1e+9",
    "2.5e-3",
    "123456789012345678901234567890",
];
const DAMAGE: [char; 20] = [
    '"', '\\', ',', ':', '{', '}', '[', ']', ' ', '\t', '\u{1}', '\u{7F}', '0', '-', '.', 'e', 'u',
    'x', 'n', '/',
];

pub fn text(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let mut chars: Vec<char> = value(&mut rng, 4).chars().collect();
    for _ in 0..[0, 1, 1, 2][rng.usize(..4)] {
        let (place, damage) = (rng.usize(..chars.len()), DAMAGE[rng.usize(..DAMAGE.len())]);
        match rng.u8(..3) {
            0 if chars.len() > 1 => _ = chars.remove(place),
            1 => chars[place] = damage,
            _ => chars.insert(place, damage),
        }
    }
    chars.into_iter().collect()
}

fn value(rng: &mut Rng, depth: u8) -> String {
    let space = ["", "", "", "", " ", "\t "][rng.usize(..6)];
    let text = match rng.u8(..if depth == 0 { 2 } else { 5 }) {
        0 => SCALARS[rng.usize(..SCALARS.len())].to_owned(),
        1 => string(rng, 40),
        2 => format!(
            "[{space}{}]",
            (0..rng.u8(..4)).map(|_| value(rng, depth - 1)).collect::<Vec<_>>().join(",")
        ),
        _ => {
            let members = (0..rng.u8(..4))
                .map(|_| format!("{}{space}:{}", string(rng, 3), value(rng, depth - 1)));
            format!("{{{space}{}}}", members.collect::<Vec<_>>().join(","))
        }
    };
    format!("{space}{text}{space}")
}

fn string(rng: &mut Rng, most_pieces: usize) -> String {
    let pieces: String =
        (0..rng.usize(..=most_pieces)).map(|_| IN_STRINGS[rng.usize(..IN_STRINGS.len())]).collect();
    format!("\"{pieces}\"")
}
