"""In bash, a stage that fails makes its pipeline fail, as in `pytest | tail`.

`pipefail` will not do. It fails `seq 200000 | head -1`, whose first stage only lost its reader
(141), and for the same reason passes `! seq 200000 | grep -q 1`. So a trap looks at the stages
after each command.
"""

import os
import re

from mam_invoke.checks.script import is_complete
from mam_invoke.system import programs

_PIPE = re.compile(r"(?<!\|)\|(?!\|)")
# Such a check sees to its own stages. Bash 3.2 also crashes if both we and it read PIPESTATUS.
_OWN_HANDLING = re.compile("PIPESTATUS|pipefail")
_MESSAGE = (
    "mam: stage %s of %s of the pipeline in line %s exited with %s. If that stage may fail, write "
    "it as `{ COMMAND || true; }`. To allow all, start the check with `set +o pipefail;`"
)
# A subshell goes on to its end, and only then fails: its output may be what the check judges.
# The arguments are the status and each stage's, then the next line, and `$_`, which thus survives.
_WATCH = f"""
exec 97>&2;
mam_depth=0 mam_failed=0 mam_line=1;
mam_watch() {{
    local IFS=' ' status=$1 stages=$(($# - 3)) stage=1 code;
    if [ "$BASH_SUBSHELL" != "$mam_depth" ]; then
        mam_depth=$BASH_SUBSHELL mam_failed=0;
        trap '{{ mam_watch $? "${{PIPESTATUS[@]}}" 0 ""; }} 2>/dev/null;
            [ "$mam_failed" = 0 ] || exit "$mam_failed"' EXIT;
    fi;
    shift;
    if [ "$status$mam_failed${{!stages}}" = 000 ]; then
        for code in "${{@:1:stages}}"; do
            case $code in 0|141) stage=$((stage + 1));; *)
                printf '\\n{_MESSAGE}\\n' "$stage" "$stages" "$mam_line" "$code" >&97;
                [ "$mam_depth" != 0 ] || exit "$code";
                mam_failed=$code;
                break;;
            esac;
        done;
    fi;
    shift "$stages";
    mam_line=$1;
}};
set -T;
trap '{{ mam_watch $? "${{PIPESTATUS[@]}}" "$LINENO" "$_"; }} 2>/dev/null' DEBUG RETURN;
"""


def failing_at_any_stage(script: str) -> str:
    """Each line keeps its number, which the shell's messages give."""
    is_bash = os.path.basename(programs.shell()) == "bash"
    if not (is_bash and _PIPE.search(script)) or _OWN_HANDLING.search(script):
        return script
    # One more command lets the trap see the last pipeline. It must not complete a broken one.
    last_line = "\n\nexit" if is_complete(script) else ""
    return f"{' '.join(_WATCH.split())} {script}{last_line}"
