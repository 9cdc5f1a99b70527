#!/bin/sh
# Tells the person what to do when the plugin has no program to start. This is said once: the other
# hooks end in `exit 0`, which sh and PowerShell both know, so they stay quiet after each call.

if ! command -v subwatch >/dev/null; then
    echo '{"systemMessage": "The subwatch plugin does nothing yet, because there is no subwatch on the PATH. Install the program as docs/installing.md in its repository says, check that subwatch doctor runs in a new terminal, and start Claude Code again from there."}'
fi
