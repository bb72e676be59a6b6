"""How large an input may be. docs/options.md lists these for users."""

MIB = 1024 * 1024

TASK_BYTES = 1 * MIB
REPLY_BYTES = 4 * MIB
TEST_BYTES = 1 * MIB  # a reviewer's
TESTS_IN_A_REPLY = 50
DIFF_BYTES = 32 * MIB
DIFF_LINES = 1_000_000
YAML_BYTES = 2 * MIB
YAML_DEPTH = 50
YAML_VALUES = 200_000  # counted with every alias expanded
HUGE_FILE_BYTES = 50 * MIB
CHECK_LOG_BYTES = 256 * MIB
KEY_FILE_BYTES = MIB // 8  # a larger file is not read for keys
KEY_SEARCH_ENTRIES = 100_000  # files and folders that are looked through for such files
DIFF_FILES = 10_000  # listed in place of a diff that is past its limit
MERGED_FILE_BYTES = 2 * MIB  # a larger file is compared and restored only as a whole
WATCHED_FILES = 5_000  # ignored files that a run looks after, one by one
WATCHED_FOLDER_FILES = 1_000  # an ignored folder with more is looked after only as a whole
COPIED_FILE_BYTES = 16 * MIB
COPIED_BYTES = 64 * MIB
COPYING_SECONDS = 0.5
UNAPPROVED_RUNS = 50  # how many a new run looks back on
ALWAYS_COPIED_FILES = 200  # however slow the disk
