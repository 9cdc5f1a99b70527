use super::{Progress, effects};

#[test]
fn what_commands_write() {
    for (command, expected) in [
        ("echo hi > a.txt; echo more >>'b c.txt'", "/app/a.txt /app/b c.txt"),
        ("make 2>&1 >/dev/null 2>err.log &> all.log >&2", "/app/err.log /app/all.log"),
        ("echo 'a > b' \"c > d\" e\\>f # > g", ""),
        ("sed -i 's/a/b/' x.yml y.yml && sed -n 1p z", "/app/x.yml /app/y.yml"),
        ("sed -i '' -e 's/a/b/' x; sed -Ei.bak s/a/b/ y", "/app/x /app/y"),
        ("ls | sudo tee -a /etc/hosts", "/etc/hosts"),
        ("cp a b; cp c d lib/; mv old new", "/app/b /app/lib/c /app/lib/d /app/new /app/old"),
        ("rm -rf -- build -x; git rm gone; git rm --cached kept", "/app/build /app/-x /app/gone"),
        ("cd sub && touch a; (cd /tmp; rm b); rm ../c", "/app/sub/a /tmp/b /app/c"),
        ("cd $DIR && rm a /b; rm \"$FILE\"", "/b"),
        ("cat > out <<'EOF'\nrm inner > no\nEOF\nrm after", "/app/out /app/after"),
        ("git commit -m \"$(cat <<'EOF'\n1) a -> b, \"c > d\"\nEOF\n)\"", ""),
        ("[[ $a > b && c > d ]] && (( n > 3 )) && diff <(ls) x < in", ""),
        ("bash -lc 'cd lib && touch a'; touch b", "/app/lib/a /app/b"),
        ("Set-Content -Path notes.txt -Value 'a b'", "/app/notes.txt"),
        ("python -c 'print(1 > 0)'; find . -exec rm {} \\;", ""),
    ] {
        assert_eq!(effects(command, "/app").writes.join(" "), expected, "{command}");
    }
}

#[test]
fn saving_a_programs_output_is_no_edit() {
    for command in [
        "pytest > out.log 2>&1; tail -5 out.log",
        "make test 2>&1 | tee build.log",
        "make | cat > build.log",
        "(make; make test) > all.log",
        "cargo test > out; echo \"exit $?\" >> out",
        "echo hi > /dev/null",
    ] {
        assert_eq!(effects(command, "/app").progress, Progress::None, "{command}");
    }
    for command in [
        "cat > a.py <<EOF\nx = 1\nEOF",
        "cat <<EOF | sudo tee /etc/app.conf\nx\nEOF",
        "make || echo 'x = 1' >> a.py",
        "sed -i s/a/b/ \"$FILE\"",
        "mv a b",
    ] {
        assert_eq!(effects(command, "/app").progress, Progress::Certain, "{command}");
    }
}

#[test]
fn a_program_that_the_agent_wrote_out_may_edit() {
    for command in ["python3 - <<'EOF'\nfix()\nEOF", "perl -0pi -e s/a/b/ x", "git apply fix.diff"]
    {
        assert_eq!(effects(command, "/app").progress, Progress::IfNew, "{command}");
    }
    assert_eq!(effects("cat <<EOF\nhello\nEOF", "/app").progress, Progress::None);
}

#[test]
fn a_patch_is_applied_where_the_shell_is() {
    let patch = "apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: a.js\n+1\n*** End Patch\nEOF";
    for command in [format!("cd web && {patch}"), format!("bash -lc \"cd web; {patch}\"")] {
        assert_eq!(effects(&command, "/app").patched, ["/app/web/a.js"], "{command}");
    }
    assert!(effects(&patch.replace("apply_patch", "cat"), "/app").patched.is_empty());
}

#[test]
fn only_the_last_program_makes_a_probe() {
    assert!(effects("cd src && rg TODO\n", "").is_probe);
    assert!(!effects("rg TODO; make", "").is_probe);
}

#[test]
fn what_commands_wait() {
    assert!(effects("Start-Sleep -Seconds 30", "").waits);
    assert!(effects("sleep 5 && curl -s localhost", "").waits);
    assert!(effects("until test -f done; do sleep 1; done", "").waits);
    assert!(!effects("grep sleep notes.txt", "").waits);
}
