"""How large an input may be. docs/guarantees.md lists these for users."""

MIB = 1024 * 1024

TASK_BYTES = 1 * MIB
REPLY_BYTES = 4 * MIB
DIFF_BYTES = 32 * MIB
YAML_BYTES = 2 * MIB
YAML_DEPTH = 50
YAML_VALUES = 200_000  # counted with every alias expanded
HUGE_FILE_BYTES = 50 * MIB
CHECK_LOG_BYTES = 256 * MIB
DIFF_FILES = 10_000  # listed in place of a diff that is past its limit
